#include "core/io/table/cell_parsing.h"

#include "core/base/text.h"

#include <QDateTime>

namespace gac {
namespace {

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

void replaceAll(std::string& text, std::string_view from, std::string_view to) {
    for (std::size_t offset = 0; (offset = text.find(from, offset)) != std::string::npos; offset += to.size())
        text.replace(offset, from.size(), to);
}

/// Removes `prefix` and `suffix` from `text` and returns true if both are present. Otherwise returns false and leaves
/// `text` unchanged.
bool stripAffixes(std::string_view& text, std::string_view prefix, std::string_view suffix) {
    if (text.size() < prefix.size() + suffix.size() || !text.starts_with(prefix) || !text.ends_with(suffix))
        return false;
    text = trimWhitespace(text.substr(prefix.size(), text.size() - prefix.size() - suffix.size()));
    return true;
}

/// Returns `number` without thousands separators and with `decimal` replaced by a point, or std::nullopt if the digit
/// grouping is invalid.
std::optional<std::string> removeDigitGrouping(std::string_view number, DecimalSeparator decimal) {
    const char decimalCharacter = decimal == DecimalSeparator::Point ? '.' : ',',
               groupCharacter = decimal == DecimalSeparator::Point ? ',' : '.';
    const auto countLeadingDigits = [&](std::size_t offset) {
        return std::size_t(std::ranges::find_if_not(number.substr(offset), isDigit) - number.begin()) - offset;
    };
    std::size_t offset = countLeadingDigits(0);
    std::string normalized(number.substr(0, offset));
    const bool canHaveGroups = offset >= 1 && offset <= 3 && number[0] != '0';
    for (; canHaveGroups && offset < number.size() &&
           (number[offset] == groupCharacter || number[offset] == ' ' || number[offset] == '\'');
         offset += 4) {
        if (countLeadingDigits(offset + 1) != 3)
            return std::nullopt;
        normalized += number.substr(offset + 1, 3);
    }
    for (const char c : number.substr(offset)) {
        if (c == groupCharacter || (normalized.empty() && c != decimalCharacter))
            return std::nullopt;
        normalized += c == decimalCharacter ? '.' : c == 'D' || c == 'd' ? 'e' : c;
    }
    return normalized;
}

std::optional<double> parseFormattedNumber(std::string cell, DecimalSeparator decimal) {
    for (const auto& [from, to] : {std::pair{"\u2212", "-"},
                                   {"\u2010", "-"},
                                   {"\u2011", "-"},
                                   {"\u2012", "-"},
                                   {"\u2013", "-"},
                                   {"\u2014", "-"},
                                   {"\ufe63", "-"},
                                   {"\uff0d", "-"},
                                   {"\u00a0", " "},
                                   {"\u202f", " "},
                                   {"\u2009", " "},
                                   {"\u2019", "'"}})
        replaceAll(cell, from, to);
    std::string_view remaining = trimWhitespace(cell);
    bool isNegative = stripAffixes(remaining, "(", ")") || stripAffixes(remaining, "-", "");
    for (const char* currency : {"$", "€", "£", "¥"})
        if (stripAffixes(remaining, currency, "") || stripAffixes(remaining, "", currency))
            break;
    // Accounting exports use a trailing minus sign. After a single digit, as in the grade "2-", the dash is not treated
    // as a sign.
    isNegative =
        isNegative || stripAffixes(remaining, "-", "") || (remaining.size() > 2 && stripAffixes(remaining, "", "-"));
    stripAffixes(remaining, "+", "");
    const bool isPercentage = stripAffixes(remaining, "", "%");
    const std::optional<std::string> normalized = removeDigitGrouping(remaining, decimal);
    if (!normalized)
        return std::nullopt;
    std::optional<double> value = parseNumber(isPercentage ? *normalized + "e-2" : *normalized);
    if (const auto exponentOffset = normalized->find_first_of("eE");
        !value && exponentOffset != std::string::npos && !isPercentage) {
        // Map a value that overflows a double to infinity, and a value that underflows to 0.
        const auto exponent = parseNumber(normalized->substr(exponentOffset + 1));
        if (exponent && std::abs(*exponent) > 300 && parseNumber(normalized->substr(0, exponentOffset)))
            value = *exponent > 0 ? HUGE_VAL : 0;
    }
    return value && isNegative ? -*value : value;
}

/// Returns whether `cell` is a spreadsheet error value, possibly localized, such as #DIV/0!, #NAME? or LibreOffice's
/// Err:502.
bool isSpreadsheetError(std::string_view cell) {
    if (cell.starts_with("Err:"))
        return cell.size() == 7 && std::ranges::all_of(cell.substr(4), isDigit);
    if (!cell.starts_with('#') || cell.size() > 24)
        return false;
    const bool isUpperCase = std::ranges::none_of(cell, [](char c) { return c == ' ' || (c >= 'a' && c <= 'z'); });
    return (isUpperCase && cell.size() > 3 && (cell.ends_with('!') || cell.ends_with('?'))) || cell == "#NV" ||
           cell == "#N/D" || cell == "#N/B";
}

} // namespace

std::optional<double> parseCellNumber(std::string_view cell, DecimalSeparator decimal) {
    if (decimal == DecimalSeparator::Point || cell.find('.') == std::string_view::npos)
        if (const auto value = parseNumber(cell))
            return value;
    if (cell.size() > 64 || std::ranges::none_of(cell, isDigit))
        return std::nullopt;
    return parseFormattedNumber(std::string(cell), decimal);
}

std::optional<double> parseCellDate(std::string_view cell) {
    constexpr std::size_t dateLength = 10;
    constexpr double millisecondsPerDay = 864e5;
    if (cell.size() < dateLength || cell.size() > 40 || (cell[4] != '-' && cell[4] != '/') || cell[7] != cell[4] ||
        !isDigit(cell[0]))
        return std::nullopt;
    const QString isoString = QString::fromLatin1(cell.data(), qsizetype(cell.size())).replace('/', '-');
    if (cell.size() == dateLength) {
        const QDate date = QDate::fromString(isoString, Qt::ISODate);
        return date.isValid() ? std::optional(double(QDate(1970, 1, 1).daysTo(date))) : std::nullopt;
    }
    const bool hasZone = cell.find_first_of("Z+-", dateLength) != std::string_view::npos;
    const QDateTime time = QDateTime::fromString(hasZone ? isoString : isoString + 'Z', Qt::ISODateWithMs);
    return time.isValid() ? std::optional(double(time.toMSecsSinceEpoch()) / millisecondsPerDay) : std::nullopt;
}

bool isMissingMarker(std::string_view cell) {
    constexpr auto markers = std::to_array<std::string_view>(
        {"na", "n/a", "n.a.", "nan", "null", "?", "-", "--", ".", "#n/a", "#na", "<na>", "\\n", "–", "—", "\u00a0"});
    return cell.empty() || isSpreadsheetError(cell) ||
           (cell.size() <= 4 && std::ranges::count(markers, toLowerCase(cell)) > 0);
}

bool startsComment(std::string_view cell) {
    return cell.starts_with('#') && !isMissingMarker(cell);
}

std::string normalizeSpelling(std::string_view token) {
    token.remove_suffix(token.size() > 1 && token.ends_with('.'));
    if (std::ranges::all_of(token, [](char c) { return c > ' ' && c < 127; }))
        return toLowerCase(token);
    if (sanitizeUtf8(token) != token)
        return std::string(token);
    return QString::fromUtf8(token).simplified().toCaseFolded().normalized(QString::NormalizationForm_KC).toStdString();
}

std::string sanitizeUtf8(std::string_view bytes) {
    return QString::fromUtf8(bytes).toStdString();
}

} // namespace gac
