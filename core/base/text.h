#pragma once

#include "core/base/types.h"

#include <type_traits>

namespace gac {

/// Returns the shortest locale-independent representation that parses back to `value`.
std::string formatExactNumber(double value);

/// Formats `value` for display: integers below 1e7 exactly, and other values rounded to `significantDigits`.
std::string formatNumber(double value, int significantDigits = 4);

/// Formats `value` with 3 significant digits, or with up to 8 if 0.99 < `value` < 1, to avoid rounding to 1.
std::string formatMeasureValue(double value);

std::string formatByteCount(double bytes);
std::string formatDuration(double seconds);
std::string formatHex(std::uint64_t value);

/// Returns `count` followed by the singular or plural of `noun`, such as "1 row" or "2 rows".
std::string formatCount(long long count, std::string_view noun);

/// Quotes user input for a message. Control characters become spaces, and `text` is truncated to 60 bytes.
std::string quoteText(std::string_view text);

/// Joins `items` with commas. Items beyond `maxItemCount` are summarized, as in "and 12 more".
std::string formatList(const StringList& items, std::size_t maxItemCount = 10);

/// Quotes each of `names` and joins them with formatList().
std::string formatQuotedList(const StringList& names);

/// Parses all of `text` as a number with a decimal point. Returns nullopt if `text` is not a number.
std::optional<double> parseNumber(std::string_view text);

std::string_view trimWhitespace(std::string_view text);
std::string toLowerCase(std::string_view text);
/// Returns `text` with its first letter in upper case, unless its first word contains an uppercase letter ("vNE").
std::string capitalizeFirstLetter(std::string text);
std::string joinStrings(const StringList& parts, std::string_view separator);
/// Joins `items` in the form "a, b and c".
std::string joinWithConjunction(StringList items);
/// Splits `text` at `separator` and trims each part. A blank final part is dropped.
StringList splitString(std::string_view text, char separator);

/// Returns an error message suffix that suggests the candidate with the minimum edit distance to `input`. If that
/// distance exceeds 1 + half the candidate's length and there are at most 20 `candidates`, the suffix lists them all.
std::string formatSuggestion(std::string_view input, const StringList& candidates);

/// Returns a non-cryptographic hash of `bytes`, seeded with `state`. The hash is identical in every build, so it can be
/// persisted.
std::uint64_t computeStableHash(std::string_view bytes, std::uint64_t state = 0);

template <class T>
std::string_view viewAsBytes(std::span<T> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// Concatenates `parts`, which may be strings, characters, paths or numbers. The result is locale-independent.
template <class... Parts>
std::string concat(const Parts&... parts) {
    std::string result;
    const auto appendPart = [&]<class Part>(const Part& part) {
        if constexpr (std::is_floating_point_v<Part>)
            result += formatNumber(part);
        else if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>)
            result += std::to_string(part);
        else if constexpr (std::is_same_v<Part, Path>)
            result += part.string();
        else
            result += part;
    };
    (appendPart(parts), ...);
    return result;
}

} // namespace gac
