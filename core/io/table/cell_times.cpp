#include "core/io/table/cell_times.h"

#include <QDate>
#include <QLocale>
#include <QRegularExpression>

namespace gac {
namespace {

constexpr double secondsPerDay = 86400;

QRegularExpression compileAnchoredPattern(const QString& pattern) {
    return QRegularExpression(QRegularExpression::anchoredPattern(pattern), QRegularExpression::CaseInsensitiveOption);
}

/// Returns the day count from 1970-01-01 to the date `yearDigits`-`month`-`day`, or NaN if the date is invalid. A
/// two-digit `yearDigits` denotes a year from 1969 to 2068, as in POSIX.
double countDaysSince1970(const QString& yearDigits, int month, int day) {
    const int year = yearDigits.toInt();
    const QDate date(yearDigits.size() > 2 ? year : year + (year < 69 ? 2000 : 1900), month, day);
    return date.isValid() ? double(QDate(1970, 1, 1).daysTo(date)) : notANumber;
}

/// Returns the number (1 to 12) of the first month whose English name starts with `name`, or 0 if there is none.
int parseMonthName(const QString& name) {
    for (int month = 1; month <= 12; ++month)
        if (QLocale::c().monthName(month).startsWith(name, Qt::CaseInsensitive))
            return month;
    return 0;
}

/// Parses `cell` as a colon-separated time, and returns seconds. Two fields mean hours and minutes if `isTimeOfDay` is
/// true or AM/PM follows, and minutes and seconds otherwise.
std::optional<double> parseClockTime(const QString& cell, bool isTimeOfDay) {
    static const auto pattern =
        compileAnchoredPattern(R"((\d+):([0-5]\d)(?::([0-5]\d))?(?:[.,](\d+))?\s*([ap]\.?m\.?)?)");
    const auto match = pattern.match(cell);
    if (!match.hasMatch())
        return std::nullopt;
    const bool hasMeridiem = match.hasCaptured(5);
    double first = match.captured(1).toDouble();
    if (hasMeridiem)
        first = std::fmod(first, 12) + (match.captured(5).startsWith('p', Qt::CaseInsensitive) ? 12 : 0);
    const double seconds = 60 * first + match.captured(2).toDouble(), fraction = ("0." + match.captured(4)).toDouble();
    const bool startsWithHours = isTimeOfDay || hasMeridiem || match.hasCaptured(3);
    return (startsWithHours ? 60 * seconds + match.captured(3).toDouble() : seconds) + fraction;
}

std::optional<double> parseDuration(const QString& cell) {
    static const auto daysAndClockPattern = compileAnchoredPattern(R"((-?\d+) days?,? \+?(.+))");
    static const auto unitsPattern = compileAnchoredPattern(
        R"(P?(?:(\d+) ?d(?:ays?)?)? ?T?(?:(\d+) ?h(?:rs?|ours?)?)? ?(?:(\d+) ?m(?:ins?)?)? ?(?:(\d+(?:\.\d+)?) ?s(?:ecs?)?)?)");
    if (const auto match = daysAndClockPattern.match(cell); match.hasMatch())
        if (const auto seconds = parseClockTime(match.captured(2), true))
            return secondsPerDay * match.captured(1).toDouble() + *seconds;
    // A single unit suffix is ambiguous: "5m" may be meters, "3D" a category and "90s" a decade.
    const auto match = unitsPattern.match(cell);
    const int fieldCount =
        int(std::ranges::count_if(std::array{1, 2, 3, 4}, [&](int field) { return match.hasCaptured(field); }));
    if (match.hasMatch() && fieldCount >= (cell.startsWith("PT") ? 1 : 2))
        return secondsPerDay * match.captured(1).toDouble() + 3600 * match.captured(2).toDouble() +
               60 * match.captured(3).toDouble() + match.captured(4).toDouble();
    const bool isNegative = cell.startsWith('-');
    const auto seconds = parseClockTime(cell.mid(isNegative ? 1 : 0), false);
    return seconds && isNegative ? -*seconds : seconds;
}

std::optional<CellTime> parseDate(const QString& cell) {
    // Without slashes, a two-digit year requires zero-padded fields, because 1.2.10 is a version number.
    static const auto yearLastPattern = compileAnchoredPattern(
        R"((?|(\d\d?)(/)(\d\d?)/(\d\d|\d{4})|(\d\d?)([-.]) ?(\d\d?)\2 ?(\d{4})|(\d\d)([-.])(\d\d)\2(\d\d)))");
    if (const auto match = yearLastPattern.match(cell); match.hasMatch()) {
        const int first = match.captured(1).toInt(), second = match.captured(3).toInt();
        const double dayFirst = countDaysSince1970(match.captured(4), second, first),
                     monthFirst = countDaysSince1970(match.captured(4), first, second);
        return CellTime{dayFirst, match.captured(2) == "." && !std::isnan(dayFirst) ? notANumber : monthFirst};
    }
    static const std::array unambiguousPatterns{
        compileAnchoredPattern(R"((?<y>[12]\d{3})([-/.])(?<m>\d\d?)\2(?<d>\d\d?))"),
        compileAnchoredPattern(R"((?<y>[12]\d{3})(?:[-/]|-?M)(?<m>\d\d?))"),
        compileAnchoredPattern(R"((?<m>\d\d?)[-/](?<y>[12]\d{3}))"),
        compileAnchoredPattern(R"((?<y>[12]\d{3})[- ]?Q(?<q>[1-4]))"),
        compileAnchoredPattern(R"(Q(?<q>[1-4])[-/ ](?<y>[12]\d{3}))"),
        compileAnchoredPattern(R"((?<d>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<name>[a-z]{3,9})\.?,?[-/ ]?(?<y>\d\d|\d{4}))"),
        compileAnchoredPattern(R"((?<name>[a-z]{3,9})\.?[-/ ](?:(?<d>\d\d?)(?:st|nd|rd|th)?,?[-/ ])?(?<y>\d{4}))"),
        compileAnchoredPattern(R"((?<y>\d{4})[-/ ](?<name>[a-z]{3,9})(?:[-/ ](?<d>\d\d?))?)")};
    for (const QRegularExpression& pattern : unambiguousPatterns) {
        const auto match = pattern.match(cell);
        if (!match.hasMatch())
            continue;
        const int month = match.hasCaptured(u"name") ? parseMonthName(match.captured(u"name"))
                          : match.hasCaptured(u"q")  ? 3 * match.captured(u"q").toInt() - 2
                                                     : match.captured(u"m").toInt();
        const double days =
            countDaysSince1970(match.captured(u"y"), month, match.hasCaptured(u"d") ? match.captured(u"d").toInt() : 1);
        return CellTime{days, days};
    }
    return std::nullopt;
}

} // namespace

std::optional<CellTime> parseCellTime(std::string_view cell) {
    if (cell.size() > 40 || cell.find_first_of("0123456789") == std::string_view::npos)
        return std::nullopt;
    const QString simplifiedCell = QString::fromUtf8(cell).simplified();
    static const auto dateAndClockPattern = compileAnchoredPattern(R"((.+?),? (\d\d?:.+))");
    const auto parts = dateAndClockPattern.match(simplifiedCell);
    const std::optional<double> clock = parts.hasMatch() ? parseClockTime(parts.captured(2), true) : 0;
    const std::optional<CellTime> date = parseDate(parts.hasMatch() ? parts.captured(1) : simplifiedCell);
    if (date && clock && !(std::isnan(date->dayFirst) && std::isnan(date->monthFirst)))
        return CellTime{date->dayFirst + *clock / secondsPerDay, date->monthFirst + *clock / secondsPerDay};
    const std::optional<double> seconds = parseDuration(simplifiedCell);
    static const auto twoFieldPattern = compileAnchoredPattern(R"(\d+:\d\d)");
    return seconds ? std::optional(CellTime{*seconds, *seconds, true, twoFieldPattern.match(simplifiedCell).hasMatch()})
                   : std::nullopt;
}

} // namespace gac
