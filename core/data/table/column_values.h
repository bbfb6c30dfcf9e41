#pragma once

#include "core/data/keys.h"
#include "core/io/table/raw_table.h"

namespace gac {

/// The rules for interpreting cells, from `data.missing_marks`, `data.spellings` and `data.date_order`.
class CellRules {
public:
    explicit CellRules(const Settings& settings);

    /// Returns the lowercase missing-value markers for `columnName`, or std::nullopt if they must be inferred.
    std::optional<std::set<std::string>> getMissingMarkers(const std::string& columnName) const;

    bool mergesSpellings;
    std::optional<DateOrder> dateOrder;

private:
    std::optional<std::set<std::string>> sharedMarkers_;
    /// Maps a normalized column name to its missing-value markers, parsed from the COLUMN=MARKER items of
    /// `data.missing_marks`.
    std::multimap<std::string, std::string> markersByColumn_;
};

/// Specifies when dates and durations in formats other than ISO 8601 are converted to numbers.
enum class TimeParsing {
    Never,
    IfNearlyAll, ///< Converts the values if at least 90% of the column's values are dates or durations.
    IfMajority,  ///< Converts the values if at least 50% of the column's values are dates or durations.
};

/// A column in which each cell is resolved to a number, a text token or a missing value. The raw column must outlive
/// this object.
class ColumnValues {
public:
    ColumnValues(const RawColumn& column, const CellRules& rules, TimeParsing timeParsing);

    const RawColumn& raw() const { return *raw_; }

    /// Returns the number in `row`, or NaN if the cell is not numeric.
    double getNumber(std::size_t row) const;

    /// Returns the index in `distinctTokens` of the text in `row`, or −1 if the cell is not text.
    int getTokenIndex(std::size_t row) const {
        return raw_->getTokenId(row) < 0 || !std::isnan(getTime(row)) ? -1
                                                                      : spellings_[raw_->getTokenId(row)].tokenIndex;
    }

    bool isMissing(std::size_t row) const { return std::isnan(getNumber(row)) && getTokenIndex(row) < 0; }

    /// Returns the number of distinct numeric values, capped at `limit` + 1.
    std::size_t countDistinctNumbers(std::size_t limit) const;
    bool hasOnlyIntegers() const;
    /// Returns the number of non-missing cells.
    std::size_t getValueCount() const { return numberCount + textCount; }

    /// The distinct text values, in the normalized form that is used for comparison and sorting.
    StringList distinctTokens;
    std::size_t numberCount = 0, textCount = 0;
    /// The numbers of date cells and duration cells. Both are included in `numberCount`.
    std::size_t dateCount = 0, durationCount = 0;
    std::optional<std::size_t> firstTextRow, firstOutOfRangeRow;
    /// The merged spellings as consecutive pairs, each a canonical spelling followed by a variant that was merged with
    /// it.
    StringList mergedSpellings;
    StringList literalMarkers;        ///< Missing-value markers treated as text, such as "-" in a column with "+".
    StringList missingTokens;         ///< The tokens that denote a missing value in this column.
    std::vector<double> missingCodes; ///< The numbers that denote a missing value, such as −999.

    /// The day/month order used to convert the column's dates and durations to numbers; unset if they are not
    /// converted.
    std::optional<DateOrder> timeOrder;
    bool dependsOnDateOrder = false; ///< Whether swapping day and month would change the column's values.
    /// The first row with an ambiguous date; set only if neither the cells nor the CellRules determine the date order.
    std::optional<std::size_t> ambiguousDateRow;
    /// The first row with a time whose first field may be hours or minutes.
    std::optional<std::size_t> ambiguousClockRow;

private:
    /// The interpretation of one token of the raw column. The token is a missing value if `tokenIndex` is −1 and
    /// `number` is NaN.
    struct TokenInterpretation {
        int tokenIndex = -1;
        double number = notANumber;
    };

    double getTime(std::size_t row) const;
    void resolveTimes(const CellRules& rules, TimeParsing timeParsing);
    void resolveTokens(const CellRules& rules, const std::optional<std::set<std::string>>& markers);
    bool resolveBooleans(const std::vector<int>& tokenIds);

    const RawColumn* raw_;
    std::vector<TokenInterpretation> spellings_;
};

/// Returns the values of `column` that are inferred to be missing-value codes. A code consists of nines, such as −999
/// or 9999. A negative code requires that the other values are non-negative, or that it is below their minimum by more
/// than their range. A positive code must exceed twice their maximum, and exceed the maximum by more than 3 times their
/// range.
std::vector<double> findMissingValueCodes(const RawColumn& column);

/// The maximum absolute value of a cell. Larger values could overflow in sums of squares.
inline constexpr double maxCellMagnitude = 1e100;

/// An integer category code for each selected row. Only categories that occur in those rows get a code: numbers first,
/// then text values, then the missing value.
struct CategoryEncoding {
    std::vector<int> rowCodes;
    int count = 0;
};
CategoryEncoding encodeCategories(const ColumnValues& column, const std::vector<std::size_t>& rows);

/// Returns the name of each category, spelled as in the first of `rows` that contains it.
StringList listCategoryNames(const ColumnValues& column, const std::vector<std::size_t>& rows,
                             const CategoryEncoding& categories);

} // namespace gac
