#include "core/data/table/column_values.h"

#include "core/base/text.h"
#include "core/io/table/cell_parsing.h"
#include "core/platform/thread_pool.h"

#include <cassert>
#include <cctype>

namespace gac {
namespace {

bool isPunctuationOnly(std::string_view token) {
    return std::ranges::all_of(token, [](char c) { return c > ' ' && c < 127 && std::isalnum(c) == 0; });
}

bool isTwoLetterCode(std::string_view token) {
    return token.size() == 2 && std::ranges::all_of(token, [](char c) { return c >= 'A' && c <= 'Z'; });
}

/// Returns whether the standard missing-value `marker` is inferred to be a category, given the column's `otherTokens`:
/// "-" with only punctuation such as "+", "-" with a single other token, or "NA" with only two-letter codes such as
/// "EU". The last two cases require that `hasNumbers` is false.
bool resemblesOtherTokens(const std::string& marker, const std::vector<std::string_view>& otherTokens,
                          bool hasNumbers) {
    if (otherTokens.empty())
        return false;
    if (marker == "NA")
        return !hasNumbers && std::ranges::all_of(otherTokens, isTwoLetterCode);
    const bool isDash = marker == "-" || marker == "--" || marker == "–";
    return isDash && (std::ranges::all_of(otherTokens, isPunctuationOnly) || (!hasNumbers && otherTokens.size() == 1));
}

std::optional<bool> parseBoolean(std::string_view token) {
    static const std::map<std::string, bool> spellings{
        {"true", true}, {"false", false}, {"t", true},    {"f", false},      {"yes", true},  {"no", false},
        {"y", true},    {"n", false},     {"wahr", true}, {"falsch", false}, {"vrai", true}, {"faux", false}};
    const auto found = spellings.find(normalizeSpelling(token));
    return found == spellings.end() ? std::nullopt : std::optional(found->second);
}

bool isAllNines(double value) {
    constexpr std::array negativeCodes{-99.0,   -99.9,   -99.99,   -999.0,   -999.25,   -999.9,    -999.99,
                                       -9999.0, -9999.9, -9999.99, -99999.0, -999999.0, -9999999.0};
    constexpr std::array positiveCodes{999.0, 999.9, 999.99, 9999.0, 9999.9, 99999.0, 999999.0, 9999999.0, 99999999.0};
    return value <= -99 ? std::ranges::count(negativeCodes, value) > 0
                        : value >= 999 && std::ranges::binary_search(positiveCodes, value);
}

/// Returns the first row with a two-field time such as 9:30, if `times` also has values such as 9:30:15. Returns
/// std::nullopt if a value such as 57:24 shows that the two fields are minutes and seconds.
std::optional<std::size_t> findAmbiguousClockRow(const std::vector<CellTime>& times) {
    constexpr double maxHoursAsSeconds = 24 * 60;
    const auto first = std::ranges::find_if(times, &CellTime::hasTwoFields);
    const auto isOtherDurationFormat = [](const CellTime& time) { return time.isDuration && !time.hasTwoFields; };
    const auto hasMinutes = [](const CellTime& time) { return time.hasTwoFields && time.dayFirst > maxHoursAsSeconds; };
    if (first == times.end() || std::ranges::none_of(times, isOtherDurationFormat) ||
        std::ranges::any_of(times, hasMinutes))
        return std::nullopt;
    return first - times.begin();
}

} // namespace

CellRules::CellRules(const Settings& settings)
    : mergesSpellings(settings.getValueOr(keys::spellings, "merge") == "merge") {
    if (settings.hasKey(keys::dateOrder))
        dateOrder = settings[keys::dateOrder] == "day_first" ? DateOrder::DayFirst : DateOrder::MonthFirst;
    if (!settings.hasKey(keys::missingMarkers))
        return;
    sharedMarkers_.emplace();
    for (const std::string& marker : settings[keys::missingMarkers]) {
        const std::size_t separatorIndex = marker.rfind('=');
        if (separatorIndex > 0 && separatorIndex < marker.size() - 1)
            markersByColumn_.emplace(normalizeSpelling(marker.substr(0, separatorIndex)),
                                     toLowerCase(trimWhitespace(marker.substr(separatorIndex + 1))));
        else
            sharedMarkers_->insert(toLowerCase(marker));
    }
}

std::optional<std::set<std::string>> CellRules::getMissingMarkers(const std::string& columnName) const {
    assert(sharedMarkers_.has_value() || markersByColumn_.empty());
    std::optional<std::set<std::string>> markers = sharedMarkers_;
    for (auto [entry, end] = markersByColumn_.equal_range(normalizeSpelling(columnName)); entry != end; ++entry)
        markers->insert(entry->second);
    return markers;
}

std::vector<double> findMissingValueCodes(const RawColumn& column) {
    std::set<double> candidates;
    Interval otherRange{HUGE_VAL, -HUGE_VAL};
    for (const double value : column.numbers) {
        if (isAllNines(value))
            candidates.insert(value);
        else if (!std::isnan(value))
            otherRange = {std::min(otherRange.low, value), std::max(otherRange.high, value)};
    }
    const double rangeWidth = otherRange.high - otherRange.low;
    std::vector<double> codes;
    std::ranges::copy_if(candidates, std::back_inserter(codes), [&](double code) {
        const bool isOutside = code < 0 ? otherRange.low >= 0 || otherRange.low - code > rangeWidth
                                        : code > 2 * otherRange.high && code - otherRange.high > 3 * rangeWidth;
        return isOutside && rangeWidth > 0 && !column.isCategory && column.dateCount == 0;
    });
    return codes;
}

ColumnValues::ColumnValues(const RawColumn& column, const CellRules& rules, TimeParsing timeParsing)
    : dateCount(column.dateCount), raw_(&column), spellings_(column.tokens.size()) {
    throwIfCancelled();
    const std::optional<std::set<std::string>> markers = rules.getMissingMarkers(column.name);
    if (!markers)
        missingCodes = findMissingValueCodes(column);
    for (const std::string& marker : markers.value_or(std::set<std::string>()))
        if (const auto number = parseNumber(marker); number && !std::isnan(*number))
            missingCodes.push_back(*number);
    if (timeParsing != TimeParsing::Never && column.timeCount > 0)
        resolveTimes(rules, timeParsing);
    for (std::size_t row = 0; row < column.numbers.size(); ++row) {
        const double value = getNumber(row);
        numberCount += !std::isnan(value);
        if (std::abs(value) > maxCellMagnitude && !firstOutOfRangeRow)
            firstOutOfRangeRow = row;
    }
    if (!column.tokens.empty())
        resolveTokens(rules, markers);
}

void ColumnValues::resolveTimes(const CellRules& rules, TimeParsing timeParsing) {
    std::size_t valueCount = std::ranges::count_if(raw_->numbers, [](double value) { return !std::isnan(value); });
    for (const RawColumn::Token& token : raw_->tokens)
        valueCount += isMissingMarker(token.spelling) ? 0 : token.occurrenceCount;
    if (double(raw_->timeCount + raw_->dateCount) <
        (timeParsing == TimeParsing::IfMajority ? 0.5 : 0.9) * double(valueCount))
        return;
    // Count the cells that are valid dates only in day-first order, and only in month-first order.
    std::size_t dayFirstCount = 0, monthFirstCount = 0;
    std::optional<std::size_t> firstAmbiguousRow;
    for (std::size_t row = 0; row < raw_->times.size(); ++row) {
        const CellTime& time = raw_->times[row];
        dayFirstCount += !std::isnan(time.dayFirst) && std::isnan(time.monthFirst);
        monthFirstCount += std::isnan(time.dayFirst) && !std::isnan(time.monthFirst);
        if (!firstAmbiguousRow && std::abs(time.dayFirst - time.monthFirst) > 0)
            firstAmbiguousRow = row;
    }
    const std::optional<DateOrder> explicitOrder = raw_->dateOrder ? raw_->dateOrder : rules.dateOrder;
    dependsOnDateOrder = dayFirstCount + monthFirstCount > 0 || firstAmbiguousRow;
    if (dayFirstCount + monthFirstCount > 0)
        timeOrder = dayFirstCount >= monthFirstCount ? DateOrder::DayFirst : DateOrder::MonthFirst;
    else
        timeOrder = explicitOrder.value_or(DateOrder::DayFirst);
    if (dayFirstCount + monthFirstCount == 0 && !explicitOrder)
        ambiguousDateRow = firstAmbiguousRow;
    for (std::size_t row = 0; row < raw_->times.size(); ++row)
        if (!std::isnan(getTime(row)))
            ++(raw_->times[row].isDuration ? durationCount : dateCount);
    if (durationCount > 0)
        ambiguousClockRow = findAmbiguousClockRow(raw_->times);
}

void ColumnValues::resolveTokens(const CellRules& rules, const std::optional<std::set<std::string>>& markers) {
    // Cells that are parsed as times do not count as text.
    std::vector<std::size_t> rowCounts(raw_->tokens.size());
    for (std::size_t row = 0; row < raw_->tokenIds.size(); ++row)
        if (raw_->getTokenId(row) >= 0 && std::isnan(getTime(row)))
            ++rowCounts[raw_->getTokenId(row)];
    const auto isListed = [&](const std::string& spelling) {
        return markers && markers->contains(toLowerCase(spelling));
    };
    std::vector<std::string_view> otherTokens;
    std::size_t otherCount = 0;
    for (std::size_t id = 0; id < rowCounts.size(); ++id) {
        if (const std::string& spelling = raw_->tokens[id].spelling;
            rowCounts[id] > 0 && !isListed(spelling) && !isMissingMarker(spelling)) {
            otherTokens.push_back(spelling);
            otherCount += rowCounts[id];
        }
    }
    const auto denotesMissingValue = [&](const std::string& spelling) {
        if (isListed(spelling))
            return true;
        if (raw_->isCategory || !isMissingMarker(spelling))
            return false;
        return (numberCount > 0 && numberCount >= otherCount) ||
               (!markers && !resemblesOtherTokens(spelling, otherTokens, numberCount > 0));
    };
    std::vector<int> tokenIds;
    for (int id = 0; id < std::ssize(rowCounts); ++id) {
        if (rowCounts[id] > 0 && denotesMissingValue(raw_->tokens[id].spelling))
            missingTokens.push_back(raw_->tokens[id].spelling);
        else if (rowCounts[id] > 0)
            tokenIds.push_back(id);
    }
    if (rules.mergesSpellings && !raw_->isCategory && !timeOrder && resolveBooleans(tokenIds))
        return;

    // Maps each normalized token to the ID of its first spelling.
    std::map<std::string, int> firstIds;
    for (const int id : tokenIds) {
        const std::string& spelling = raw_->tokens[id].spelling;
        textCount += rowCounts[id];
        if (isMissingMarker(spelling))
            literalMarkers.push_back(spelling);
        // Declared categories are never merged, but they sort by their normalized form like other tokens.
        const std::string normalizedToken =
            rules.mergesSpellings ? concat(normalizeSpelling(spelling), '\0', raw_->isCategory ? spelling : "")
                                  : spelling;
        const auto [first, isNew] = firstIds.emplace(normalizedToken, id);
        spellings_[id].tokenIndex = isNew ? int(distinctTokens.size()) : spellings_[first->second].tokenIndex;
        if (isNew)
            distinctTokens.push_back(normalizedToken);
        else
            mergedSpellings.insert(mergedSpellings.end(), {raw_->tokens[first->second].spelling, spelling});
    }
    for (std::size_t row = 0; textCount > 0 && !firstTextRow; ++row)
        if (getTokenIndex(row) >= 0)
            firstTextRow = row;
}

/// Converts the tokens in `tokenIds` to 1 and 0 if the column mixes Boolean spellings, such as True, 1 and yes. Returns
/// whether the tokens were converted.
bool ColumnValues::resolveBooleans(const std::vector<int>& tokenIds) {
    std::array<std::set<std::string>, 2> spellingsByValue;
    bool hasMultiLetterToken = false;
    for (const int id : tokenIds) {
        const std::string& spelling = raw_->tokens[id].spelling;
        const std::optional<bool> value = parseBoolean(spelling);
        if (!value)
            return false;
        spellingsByValue[*value].insert(normalizeSpelling(spelling));
        hasMultiLetterToken = hasMultiLetterToken || spelling.size() > 1;
    }
    for (std::size_t row = 0; row < raw_->numbers.size(); ++row)
        if (const double value = getNumber(row); !std::isnan(value) && value != 0 && value != 1)
            return false;
    // A column with only single-letter tokens, such as "y" and "n", may contain category codes instead of Booleans.
    if (tokenIds.empty() || (numberCount == 0 && !(hasMultiLetterToken && std::max(spellingsByValue[0].size(),
                                                                                   spellingsByValue[1].size()) > 1)))
        return false;
    for (const int id : tokenIds) {
        const RawColumn::Token& token = raw_->tokens[id];
        spellings_[id].number = *parseBoolean(token.spelling) ? 1 : 0;
        numberCount += token.occurrenceCount;
        mergedSpellings.insert(mergedSpellings.end(), {formatExactNumber(spellings_[id].number), token.spelling});
    }
    return true;
}

double ColumnValues::getTime(std::size_t row) const {
    if (!timeOrder || row >= raw_->times.size())
        return notANumber;
    return timeOrder == DateOrder::DayFirst ? raw_->times[row].dayFirst : raw_->times[row].monthFirst;
}

double ColumnValues::getNumber(std::size_t row) const {
    if (const int id = raw_->getTokenId(row); id >= 0)
        return timeOrder ? getTime(row) : spellings_[id].number;
    const double value = raw_->numbers[row];
    return std::ranges::find(missingCodes, value) == missingCodes.end() ? value : notANumber;
}

std::size_t ColumnValues::countDistinctNumbers(std::size_t limit) const {
    std::set<double> seen;
    for (std::size_t row = 0; row < raw_->numbers.size() && seen.size() <= limit; ++row)
        if (const double value = getNumber(row); !std::isnan(value))
            seen.insert(value);
    return seen.size();
}

bool ColumnValues::hasOnlyIntegers() const {
    for (std::size_t row = 0; row < raw_->numbers.size(); ++row)
        if (const double value = getNumber(row); !std::isnan(value) && value != std::trunc(value))
            return false;
    return true;
}

CategoryEncoding encodeCategories(const ColumnValues& column, const std::vector<std::size_t>& rows) {
    throwIfCancelled();
    std::map<double, int> codesByNumber;
    std::map<std::string_view, int> indicesByToken;
    std::vector<int> tokenCodes(column.distinctTokens.size(), -1);
    for (const std::size_t row : rows) {
        if (const int tokenIndex = column.getTokenIndex(row);
            tokenIndex >= 0 && std::exchange(tokenCodes[tokenIndex], 0) < 0)
            indicesByToken[column.distinctTokens[tokenIndex]] = tokenIndex;
        else if (const double value = column.getNumber(row); !std::isnan(value))
            codesByNumber.try_emplace(value);
    }
    int codeCount = 0;
    for (auto& [value, code] : codesByNumber)
        code = codeCount++;
    for (const auto& [spelling, tokenIndex] : indicesByToken)
        tokenCodes[tokenIndex] = codeCount++;
    CategoryEncoding categories{.count = codeCount};
    for (const std::size_t row : rows) {
        if (column.isMissing(row)) {
            categories.rowCodes.push_back(codeCount);
            categories.count = codeCount + 1;
        } else {
            categories.rowCodes.push_back(column.getTokenIndex(row) < 0 ? codesByNumber[column.getNumber(row)]
                                                                        : tokenCodes[column.getTokenIndex(row)]);
        }
    }
    return categories;
}

StringList listCategoryNames(const ColumnValues& column, const std::vector<std::size_t>& rows,
                             const CategoryEncoding& categories) {
    assert(categories.rowCodes.size() == rows.size());
    StringList names(categories.count);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        std::string& name = names[categories.rowCodes[i]];
        if (!name.empty())
            continue;
        if (column.raw().getTokenId(rows[i]) >= 0 && !column.isMissing(rows[i]))
            name = sanitizeUtf8(column.raw().tokens[column.raw().getTokenId(rows[i])].spelling);
        else
            name = column.isMissing(rows[i]) ? "missing" : formatNumber(column.getNumber(rows[i]));
    }
    return names;
}

} // namespace gac
