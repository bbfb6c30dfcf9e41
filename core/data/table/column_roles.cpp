#include "core/data/table/column_roles.h"

#include "core/base/text.h"

#include <cassert>

namespace gac {
namespace {

/// A comparable cell value: (token index, 0) for text, or (-1, value) for a number.
using CellValueKey = std::pair<int, double>;

CellValueKey getCellValueKey(const ColumnValues& column, std::size_t row) {
    return {column.getTokenIndex(row), column.getTokenIndex(row) < 0 ? column.getNumber(row) : 0};
}

/// Splits `name` into lowercase tokens at non-letters and camel-case boundaries. For example, "PatientID_no" gives
/// "patient", "id" and "no".
StringList tokenizeColumnName(const std::string& name) {
    std::string spaced;
    for (char previous = 0; const char c : name) {
        const bool isUpper = c >= 'A' && c <= 'Z', isLower = c >= 'a' && c <= 'z';
        if (isUpper && previous >= 'a' && previous <= 'z')
            spaced += ' ';
        spaced += isUpper || isLower ? c : ' ';
        previous = c;
    }
    StringList tokens = splitString(toLowerCase(spaced), ' ');
    std::erase(tokens, "");
    return tokens;
}

bool containsRowLabels(const ColumnValues& column, const RawTable& table) {
    // An unsorted column with fewer than `minShuffledCounterSize` values could be a permutation of a counter by chance.
    constexpr std::size_t minShuffledCounterSize = 20;
    const RawColumn& raw = column.raw();
    const IdentifierTraits traits = computeIdentifierTraits(column, table);
    if (!traits.isInteger)
        return false;
    const bool isFirst = &raw == table.columns.data(), hasOtherFeatures = table.columns.size() > 2;
    // pandas and R write row labels in an unnamed first column. After a round trip, pandas names it "Unnamed: 0".
    if ((table.hasHeader && !raw.hasName && isFirst) || raw.name.starts_with("Unnamed: 0"))
        return true;
    if (isIdentifierName(raw.name))
        return traits.isUnique;
    const bool startsAtZeroOrOne = traits.minValue == 0 || traits.minValue == 1,
               mayBeAnyIdentifier = isFirst && !isTimeName(raw.name);
    const bool isCounter = traits.isCounter && (traits.isMonotone || column.getValueCount() >= minShuffledCounterSize);
    return hasOtherFeatures && ((isCounter && (startsAtZeroOrOne || mayBeAnyIdentifier)) ||
                                (mayBeAnyIdentifier && traits.isMonotone && traits.minValue >= 1e5));
}

ColumnUsage inferTextRole(const ColumnValues& column, const RawTable& table) {
    constexpr std::size_t smallCategoryCount = 100, maxEncodedCellCount = 100'000'000;
    const std::size_t distinctCount =
                          column.distinctTokens.size() + column.countDistinctNumbers(RawColumn::maxTokenCount),
                      valueCount = column.getValueCount();
    const bool isMostlyUnique =
        (distinctCount == valueCount && valueCount > 3) || (distinctCount > 10 && 2 * distinctCount > valueCount);
    if (isMostlyUnique && !(column.raw().isCategory && distinctCount <= smallCategoryCount))
        return {ColumnRole::Excluded, "names or free text"};
    if (distinctCount > RawColumn::maxTokenCount ||
        (distinctCount > smallCategoryCount && distinctCount * table.rowCount() > maxEncodedCellCount))
        return {ColumnRole::Excluded, "text with too many values to one-hot encode"};
    return {ColumnRole::Category};
}

} // namespace

ColumnUsage inferColumnRole(const ColumnValues& column, const RawTable& table, bool dropsRows) {
    // The maximum number of distinct integer codes in a categorical column that mixes numbers with text, such as 2, 3
    // and "5more".
    constexpr std::size_t maxCodeCount = 10;
    const std::size_t valueCount = column.getValueCount();
    if (2 * valueCount < table.rowCount()) {
        // A missing value can be a category, so a text column with more than 50% missing values is still used if its
        // tokens occur at least twice on average.
        const bool hasRepeatedTokens =
            column.numberCount == 0 && valueCount > 0 && 2 * column.distinctTokens.size() <= valueCount;
        if (dropsRows || !hasRepeatedTokens)
            return {ColumnRole::Excluded, "more than half empty"};
    }
    if (column.raw().isCategory)
        return inferTextRole(column, table);
    if (column.textCount == 0)
        return containsRowLabels(column, table) ? ColumnUsage{ColumnRole::Excluded, "row labels"} : ColumnUsage();
    const bool isMostlyNumbers = column.numberCount >= column.textCount &&
                                 (column.distinctTokens.size() <= 5 || 10 * column.textCount <= valueCount);
    if (!isMostlyNumbers)
        return inferTextRole(column, table);
    if (!column.timeOrder && column.textCount >= 2 * column.distinctTokens.size() &&
        column.countDistinctNumbers(maxCodeCount) <= maxCodeCount && column.hasOnlyIntegers())
        return {ColumnRole::Category, "a few integers mixed with text"};
    return {.hasUnexpectedText = true};
}

IdentifierTraits computeIdentifierTraits(const ColumnValues& column, const RawTable& table) {
    if (column.dateCount + column.durationCount > 0 || !column.hasOnlyIntegers())
        return {};
    std::vector<double> values;
    for (std::size_t row = 0; row < table.rowCount() - table.testRowCount; ++row)
        if (!std::isnan(column.getNumber(row)))
            values.push_back(column.getNumber(row));
    if (values.size() < 4)
        return {};
    const auto [low, high] = std::ranges::minmax(values);
    const auto count = double(values.size());
    IdentifierTraits traits{.isInteger = true, .minValue = low};
    // Skip the sort if the range [`low`, `high`] has too few integers for 95% of the values to be distinct.
    if (high - low + 1 < 0.95 * count)
        return traits;
    traits.isMonotone = std::ranges::adjacent_find(values, std::greater_equal()) == values.end() ||
                        std::ranges::adjacent_find(values, std::less_equal()) == values.end();
    std::ranges::sort(values);
    const auto distinctCount = double(std::unique(values.begin(), values.end()) - values.begin());
    traits.isUnique = distinctCount >= 0.95 * count || (count >= 10 && distinctCount + 1 == count);
    traits.isCounter = distinctCount == count && high - low + 1 <= 1.1 * double(table.rowCount() - table.testRowCount);
    return traits;
}

bool isIdentifierName(const std::string& name) {
    static const std::set<std::string> suffixTokens{"id", "no", "nr", "number", "key", "uid"};
    const StringList tokens = tokenizeColumnName(name);
    return isRowLabelName(name) ||
           (!tokens.empty() && (tokens.front() == "id" || suffixTokens.contains(tokens.back())));
}

bool isTimeName(const std::string& name) {
    static const std::set<std::string> timeTokens{
        "t",  "time", "timestamp", "date",    "day",     "days",     "week", "month", "quarter", "year",
        "yr", "hour", "hours",     "minutes", "seconds", "duration", "age",  "when",  "period"};
    return std::ranges::any_of(tokenizeColumnName(name),
                               [](const std::string& token) { return timeTokens.contains(token); });
}

bool isSortedByClass(const ColumnValues& target, const RawTable& table) {
    std::set<CellValueKey> seen;
    std::optional<CellValueKey> previous;
    for (std::size_t row = 0; row < table.rowCount() - table.testRowCount; ++row) {
        if (target.isMissing(row))
            continue;
        if (const CellValueKey label = getCellValueKey(target, row);
            std::exchange(previous, label) != label && !seen.insert(label).second)
            return false;
    }
    return true;
}

bool duplicatesTargetClasses(const ColumnValues& column, const ColumnValues& target) {
    assert(column.raw().numbers.size() == target.raw().numbers.size());
    std::map<CellValueKey, CellValueKey> forward, backward;
    std::size_t comparedCount = 0;
    for (std::size_t row = 0; row < target.raw().numbers.size(); ++row) {
        if (column.isMissing(row) || target.isMissing(row))
            continue;
        const CellValueKey columnLabel = getCellValueKey(column, row), targetLabel = getCellValueKey(target, row);
        if (forward.try_emplace(columnLabel, targetLabel).first->second != targetLabel ||
            backward.try_emplace(targetLabel, columnLabel).first->second != columnLabel)
            return false;
        ++comparedCount;
    }
    return comparedCount >= 30 && comparedCount >= 4 * forward.size();
}

} // namespace gac
