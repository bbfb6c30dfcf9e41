#include "core/base/text.h"

#include "core/base/format.h"

#include <charconv>
#include <cstring>
#include <fast_float/fast_float.h>
#include <numeric>

namespace gac {
namespace {

template <class... Format>
std::string toChars(Format... format) {
    std::array<char, 40> buffer{};
    return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), format...).ptr};
}

std::size_t computeEditDistance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char character : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t minCost = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (character != b[j - 1])});
            diagonal = row[j];
            row[j] = minCost;
        }
    }
    return row.back();
}

bool isIntegerBelow(double value, double limit) {
    return std::abs(value) < limit && value == std::trunc(value);
}

} // namespace

std::string formatExactNumber(double value) {
    return isIntegerBelow(value, 1e15) ? std::to_string(static_cast<long long>(value)) : toChars(value);
}

std::string formatNumber(double value, int significantDigits) {
    if (isIntegerBelow(value, 1e7))
        return formatExactNumber(value);
    std::string result = toChars(value, std::chars_format::general, significantDigits);
    if (const auto exponentIndex = result.find('e'); exponentIndex != std::string::npos)
        result = result.substr(0, exponentIndex + 1) +
                 formatExactNumber(parseNumber(result.substr(exponentIndex + 1)).value_or(0));
    return result;
}

std::string formatMeasureValue(double value) {
    const bool isNearOne = value > 0.99 && value < 1;
    return formatNumber(value, isNearOne ? std::min(2 + int(-std::log10(1 - value)), 8) : 3);
}

std::string formatByteCount(double bytes) {
    if (bytes < 1e9)
        return formatNumber(bytes / 1e6, 3) + " MB";
    return bytes < 1e12 ? formatNumber(bytes / 1e9, 3) + " GB" : formatNumber(bytes / 1e12, 3) + " TB";
}

std::string formatDuration(double seconds) {
    if (seconds < 90)
        return concat(std::ceil(seconds), " s");
    return seconds < 5400 ? formatText("{} min", std::round(seconds / 60))
                          : concat(std::round(seconds / 360) / 10, " h");
}

std::string formatHex(std::uint64_t value) {
    return toChars(value, 16);
}

std::string formatCount(long long count, std::string_view noun) {
    return concat(count, ' ', noun, count == 1 ? "" : "s");
}

std::string quoteText(std::string_view text) {
    std::size_t length = std::min<std::size_t>(text.size(), 60);
    while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) // Do not split a UTF-8 sequence.
        --length;
    std::string excerpt(text.substr(0, length));
    std::ranges::replace_if(excerpt, [](unsigned char c) { return c < ' '; }, ' ');
    return '"' + excerpt + (length < text.size() ? "…\"" : "\"");
}

std::string formatList(const StringList& items, std::size_t maxItemCount) {
    if (items.size() <= maxItemCount)
        return joinStrings(items, ", ");
    return formatText("{} and {} more", joinStrings({items.begin(), items.begin() + Index(maxItemCount)}, ", "),
                      items.size() - maxItemCount);
}

std::string formatQuotedList(const StringList& names) {
    StringList quoted;
    std::ranges::transform(names, std::back_inserter(quoted), quoteText);
    return formatList(quoted);
}

std::optional<double> parseNumber(std::string_view text) {
    if (text.starts_with('+'))
        text.remove_prefix(1);
    double value = 0;
    // Use fast_float, because std::from_chars does not support double before macOS 26.
    const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size())
        return std::nullopt;
    return value;
}

std::string_view trimWhitespace(std::string_view text) {
    const auto isWhitespace = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
    while (!text.empty() && isWhitespace(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && isWhitespace(text.back()))
        text.remove_suffix(1);
    return text;
}

std::string toLowerCase(std::string_view text) {
    std::string result(text);
    for (char& c : result)
        if (c >= 'A' && c <= 'Z')
            c = char(c - 'A' + 'a');
    return result;
}

std::string capitalizeFirstLetter(std::string text) {
    const std::string firstWord = text.substr(0, text.find(' '));
    if (!text.empty() && text[0] >= 'a' && text[0] <= 'z' && toLowerCase(firstWord) == firstWord)
        text[0] = char(text[0] - 'a' + 'A');
    return text;
}

std::string joinWithConjunction(StringList items) {
    if (items.size() < 2)
        return joinStrings(items, "");
    const std::string last = items.back();
    items.pop_back();
    return concat(joinStrings(items, ", "), " and ", last);
}

std::string joinStrings(const StringList& parts, std::string_view separator) {
    std::string result;
    for (std::size_t i = 0; i < parts.size(); ++i)
        result.append(i > 0 ? separator : "").append(parts[i]);
    return result;
}

StringList splitString(std::string_view text, char separator) {
    StringList parts;
    while (!trimWhitespace(text).empty()) {
        const std::size_t end = std::min(text.find(separator), text.size());
        parts.emplace_back(trimWhitespace(text.substr(0, end)));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return parts;
}

std::string formatSuggestion(std::string_view input, const StringList& candidates) {
    if (candidates.empty())
        return "";
    const std::string normalizedInput = toLowerCase(input.substr(0, 100));
    const auto computeDistance = [&](const std::string& name) {
        return computeEditDistance(normalizedInput, toLowerCase(name));
    };
    const std::string& nearest = *std::ranges::min_element(candidates, {}, computeDistance);
    if (computeDistance(nearest) <= 1 + nearest.size() / 2 || candidates.size() > 20)
        return "; did you mean " + quoteText(nearest) + "?";
    return "; the choices are " + joinStrings(candidates, ", ");
}

std::uint64_t computeStableHash(std::string_view bytes, std::uint64_t state) {
    const auto mixWord = [&](std::uint64_t word) {
        state = (state ^ word) * 0x9e3779b97f4a7c15;
        state = (state ^ (state >> 32)) * 0xbf58476d1ce4e5b9;
        state ^= state >> 29;
    };
    mixWord(bytes.size() + 1);
    for (std::size_t offset = 0; offset < bytes.size(); offset += 8) {
        std::uint64_t word = 0;
        std::memcpy(&word, &bytes[offset], std::min<std::size_t>(8, bytes.size() - offset));
        mixWord(word);
    }
    return state;
}

} // namespace gac
