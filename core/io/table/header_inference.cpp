#include "core/base/format.h"
#include "core/io/table/text_sample.h"

namespace gac {
namespace {

using Row = TextSample::Row;

constexpr std::size_t maxPreambleRowCount = 200, maxComparedRowCount = 50, edgeColumnCount = 100;

bool isTextValue(std::string_view cell) {
    return !isMissingMarker(cell) && !isNumberOrDate(cell);
}

bool isIntegerLiteral(std::string_view cell) {
    return cell.find_first_of(".,") == std::string_view::npos;
}

std::optional<double> parseAnyDecimalNumber(std::string_view cell) {
    const auto value = parseCellNumber(cell, DecimalSeparator::Point);
    return value ? value : parseCellNumber(cell, DecimalSeparator::Comma);
}

Index countNonEmptyCells(const StringList& cells) {
    return std::ranges::count_if(cells, [](const std::string& cell) { return !cell.empty(); });
}

bool isMonotone(const std::vector<double>& values) {
    return std::ranges::adjacent_find(values, std::greater_equal()) == values.end() ||
           std::ranges::adjacent_find(values, std::less_equal()) == values.end();
}

/// Returns whether each difference of adjacent `values` is within 10% of the mean difference, as for years or rounded
/// wavelengths.
bool isEvenlySpaced(const std::vector<double>& values) {
    const double step = (values.back() - values.front()) / double(values.size() - 1);
    const auto deviatesFromStep = [&](double a, double b) { return !(std::abs(b - a - step) < 0.1 * std::abs(step)); };
    return std::ranges::adjacent_find(values, deviatesFromStep) == values.end();
}

/// The result of comparing each cell of a row with the cells of the subsequent rows in the same column.
struct RowComparison {
    /// The count of cells that recur in a text column, and of text values that recur in a numeric column (such as
    /// "5more"). The other fields exclude these cells.
    Index recurringCount = 0;
    Index textOverNumbersCount = 0; ///< The count of text values whose column is numeric.
    Index newTextCount = 0;         ///< The count of text values whose column is not numeric.
    Index newCategoryCount = 0;     ///< The subset of `newTextCount` whose column has repeated text values.
    std::vector<double> numbers;    ///< The numeric values of the row, excluding recurring cells.
    Index atypicalNumberCount = 0;  ///< The count of outliers, numbers in text columns and integers in float columns.
    bool hasOnlyIntegerLiterals = true;

    bool isAllText() const { return textOverNumbersCount > 0 && numbers.empty(); }
    bool differsFromData() const { return isAllText() || atypicalNumberCount > 0 || newCategoryCount > 0; }
};

bool hasTrailingSeparators(const TextSample& sample, const Row& header) {
    return std::ranges::all_of(sample.rows,
                               [&](const Row& row) { return row.line <= header.line || row.cells.back().empty(); });
}

class HeaderFinder {
public:
    HeaderFinder(const TextSample& sample, const Settings& settings) : sample_(sample), rows_(sample.rows) {
        const double firstLine = settings.getNumberOr(keys::firstLine, HUGE_VAL);
        candidateRowCount_ =
            std::size_t(std::ranges::count_if(rows_, [&](const Row& row) { return double(row.line) < firstLine; }));
    }

    /// Returns the index of the header: the last row of names, excluding unit rows, before the first complete data row.
    std::optional<std::size_t> findHeaderRow() const {
        std::optional<std::size_t> headerIndex;
        std::size_t examinedCount = 0;
        for (std::size_t i = findTableStart(); i < candidateRowCount_ && examinedCount < maxPreambleRowCount; ++i) {
            const StringList names = extractColumnNames(rows_[i], sample_);
            if (names.empty() || isTitleRow(rows_[i]) || (isCommentRow(rows_[i]) && !isLastCommentRow(i)))
                continue;
            ++examinedCount;
            const RowComparison comparison = compareWithRowsBelow(i);
            if (!isHeaderCandidate(comparison, names)) {
                if (isCompleteRow(rows_[i]))
                    break;
            } else if (!headerIndex || isBetterHeader(i, comparison, *headerIndex)) {
                headerIndex = i;
            }
        }
        return headerIndex;
    }

    /// Returns the index of the first row after `headerIndex` that is not a unit row.
    std::size_t findFirstRowAfterHeader(std::size_t headerIndex) const {
        constexpr std::size_t maxUnitRowCount = 3;
        std::size_t firstIndex = headerIndex + 1;
        const auto isUnitRow = [&](std::size_t rowIndex) {
            // A row of only missing-value markers is a unit row if the last row of `rows_` has a number or date.
            if (std::ranges::all_of(rows_[rowIndex].cells, isMissingMarker))
                return std::ranges::any_of(rows_.back().cells, isNumberOrDate);
            const RowComparison comparison = compareWithRowsBelow(rowIndex);
            return comparison.isAllText() && comparison.recurringCount == 0;
        };
        while (firstIndex < std::min(rows_.size(), headerIndex + 1 + maxUnitRowCount) && isUnitRow(firstIndex))
            ++firstIndex;
        return firstIndex;
    }

    std::size_t findFirstRowWithoutHeader() const {
        const auto isPreamble = [&](const Row& row) {
            return isCommentRow(row) || isTitleRow(row) || isMetadataRow(row);
        };
        return std::size_t(std::ranges::find_if_not(rows_, isPreamble) - rows_.begin());
    }

    /// Returns whether the row at `rowIndex` could be either a header or data. `isHeader` is its inferred
    /// classification.
    bool isHeaderAmbiguous(std::size_t rowIndex, bool isHeader) const {
        const RowComparison comparison = compareWithRowsBelow(rowIndex);
        if (isHeader)
            return std::ssize(comparison.numbers) > comparison.textOverNumbersCount;
        const bool isAxisScale = comparison.numbers.size() > 2 && isEvenlySpaced(comparison.numbers);
        return comparison.recurringCount == 0 &&
               (isColumnIndexSequence(rows_[rowIndex].cells) || comparison.newCategoryCount > 0 || isAxisScale);
    }

    bool isCommentRow(const Row& row) const { return row.startsWithHash() && !sample_.hasHashPrefixedValues; }

private:
    /// Returns whether the header candidate at `rowIndex` is preferable to the candidate at `earlierIndex`.
    bool isBetterHeader(std::size_t rowIndex, const RowComparison& comparison, std::size_t earlierIndex) const {
        const auto rowsBetween = std::span(rows_).subspan(earlierIndex, rowIndex - earlierIndex);
        const auto containsNumber = [](const Row& other) { return std::ranges::any_of(other.cells, isNumberOrDate); };
        if (isCommentRow(rows_[earlierIndex]))
            return true;
        // If `rowsBetween` contains a number or date, those rows are metadata or a title with a year.
        if (std::ranges::any_of(rowsBetween, containsNumber))
            return comparison.differsFromData() ||
                   (isColumnIndexSequence(rows_[rowIndex].cells) && !isColumnIndexSequence(rows_[earlierIndex].cells));
        if (isCommentRow(rows_[rowIndex]))
            return false;
        // If both candidates are text, the row at `rowIndex` contains units or data, unless the row at `earlierIndex`
        // has fewer non-empty cells or the separator is whitespace, which also splits a title into cells.
        const bool hasMoreValues =
            countNonEmptyCells(rows_[rowIndex].cells) > countNonEmptyCells(rows_[earlierIndex].cells);
        return comparison.isAllText() && (hasMoreValues || sample_.separator == TextDialect::whitespace);
    }

    bool isLastCommentRow(std::size_t i) const { return i + 1 < rows_.size() && !isCommentRow(rows_[i + 1]); }

    /// Returns whether `row` contains text and has fewer than `columnCount` / 2 non-empty cells, or only the first
    /// of 2. Spreadsheets pad a title with empty cells.
    bool isTitleRow(const Row& row) const {
        const Index nonEmptyCount = countNonEmptyCells(row.cells);
        const bool isSparse = 2 * nonEmptyCount < Index(sample_.columnCount) ||
                              (nonEmptyCount == 1 && sample_.columnCount == 2 && !row.cells[0].empty());
        return isSparse && std::ranges::any_of(row.cells, isTextValue);
    }

    /// Returns whether the cell count of `row` differs from `columnCount` and `row` has text in at least 1 cell and in
    /// at least as many cells as numbers. With more numbers, the row is malformed data and must not be skipped.
    bool isMetadataRow(const Row& row) const {
        return row.cells.size() != sample_.columnCount &&
               std::ranges::count_if(row.cells, isTextValue) >=
                   std::max(std::ranges::count_if(row.cells, isNumberOrDate), Index(1));
    }

    /// Returns whether `row` has one cell per column and is neither a comment nor metadata padded with empty cells.
    bool isCompleteRow(const Row& row) const {
        const bool isPadded =
            isTextValue(row.cells[0]) && row.cells.back().empty() && countNonEmptyCells(row.cells) <= 2;
        return row.cells.size() == sample_.columnCount && !isPadded && !isCommentRow(row);
    }

    /// Returns the index of the first row after a leading metadata block, or 0 if there is no such block. The block
    /// ends at an empty line that is followed by a row for which RowComparison::isAllText() is true.
    std::size_t findTableStart() const {
        std::size_t startIndex = 0;
        for (std::size_t i = 1;
             i + 1 < rows_.size() && i < std::min({candidateRowCount_, maxPreambleRowCount, 2 * rows_.size() / 3});
             ++i) {
            const bool followsEmptyLine = rows_[i].line - rows_[i - 1].lastLine > rows_[i + 1].line - rows_[i].lastLine;
            const bool isRepeated = std::ranges::count(std::span(rows_).first(i), rows_[i].cells, &Row::cells) > 0;
            if (followsEmptyLine && !isRepeated && !isCommentRow(rows_[i]) && !isTitleRow(rows_[i]) &&
                compareWithRowsBelow(i).isAllText())
                startIndex = i;
        }
        return startIndex;
    }

    /// Returns whether `names` contains pandas' default column names 0, 1, 2, ..., optionally between non-numeric names
    /// of the row labels and the target.
    static bool isColumnIndexSequence(std::span<const std::string> names) {
        const auto sequenceBegin = std::ranges::find(names, "0");
        const auto sequenceEnd =
            std::ranges::find_if_not(sequenceBegin, names.end(), [number = 0](const std::string& name) mutable {
                return name == std::to_string(number++);
            });
        return sequenceEnd - sequenceBegin > 1 && std::none_of(names.begin(), sequenceBegin, isNumberOrDate) &&
               std::none_of(sequenceEnd, names.end(), isNumberOrDate);
    }

    bool isHeaderCandidate(const RowComparison& comparison, const StringList& names) const {
        const std::vector<double>& numbers = comparison.numbers;
        if (comparison.textOverNumbersCount > 0)
            return comparison.textOverNumbersCount >= std::ssize(numbers) || comparison.hasOnlyIntegerLiterals ||
                   isMonotone(numbers);
        if (numbers.empty())
            return comparison.newTextCount > 0 && comparison.recurringCount == 0;
        // pandas writes an unnamed index column before its default column names.
        if (names[0].empty() && isColumnIndexSequence(names))
            return true;
        return isNumericHeader(comparison, isColumnIndexSequence(names));
    }

    /// Returns whether the numeric row that `comparison` describes is a header. Its values must be monotone, and either
    /// `isIndexSequence` must be true or `atypicalNumberCount` must exceed half of their count.
    static bool isNumericHeader(const RowComparison& comparison, bool isIndexSequence) {
        constexpr std::size_t minSequenceLength = 8;
        const std::vector<double>& numbers = comparison.numbers;
        if (!isMonotone(numbers) || comparison.recurringCount > 0)
            return false;
        if (isIndexSequence)
            return comparison.differsFromData() || numbers.size() >= minSequenceLength;
        const bool isAxisScale = numbers.size() >= minSequenceLength || (numbers.size() > 2 && isEvenlySpaced(numbers));
        const bool hasName = comparison.newCategoryCount > 0 || (comparison.newTextCount > 0 && numbers.size() > 1);
        return 2 * comparison.atypicalNumberCount > std::ssize(numbers) && (isAxisScale || hasName);
    }

    RowComparison compareWithRowsBelow(std::size_t rowIndex) const {
        const StringList names = extractColumnNames(rows_[rowIndex], sample_);
        std::vector<const StringList*> rowsBelow;
        for (const Row& other : std::span(rows_).subspan(rowIndex + 1))
            if (other.cells.size() >= names.size() && !isCommentRow(other) && other.cells != rows_[rowIndex].cells)
                rowsBelow.push_back(&other.cells);
        RowComparison comparison;
        for (std::size_t j = 0; j < names.size(); ++j)
            if ((j < edgeColumnCount || j + edgeColumnCount >= names.size()) && !isMissingMarker(names[j]))
                compareCell(names[j], j, rowsBelow, comparison);
        return comparison;
    }

    static void compareCell(const std::string& cell, std::size_t columnIndex,
                            std::span<const StringList* const> rowsBelow, RowComparison& comparison) {
        Index numberCount = 0, textCount = 0, integerCount = 0;
        Interval range{HUGE_VAL, -HUGE_VAL};
        std::set<std::string_view> distinctTokens;
        for (const StringList* row : rowsBelow.first(std::min(rowsBelow.size(), maxComparedRowCount))) {
            const std::string& other = (*row)[columnIndex];
            if (isTextValue(other)) {
                ++textCount;
                distinctTokens.insert(other);
            } else if (!isMissingMarker(other)) {
                const double value = parseAnyDecimalNumber(other).value_or(0);
                range = {std::min(range.low, value), std::max(range.high, value)};
                integerCount += isIntegerLiteral(other);
                ++numberCount;
            }
        }
        const bool isNumericColumn = numberCount > textCount;
        const auto recursInColumn = [&] {
            return std::ranges::any_of(rowsBelow, [&](const StringList* row) { return (*row)[columnIndex] == cell; });
        };
        if (!isTextValue(cell) && (isNumericColumn || (numberCount == 0 && textCount >= 4 && !recursInColumn()))) {
            const double value = parseAnyDecimalNumber(cell).value_or(0), rangeWidth = range.high - range.low;
            const bool isOutlier =
                numberCount >= 5 && (value < range.low - rangeWidth || value > range.high + rangeWidth);
            comparison.atypicalNumberCount +=
                !isNumericColumn || isOutlier || (isIntegerLiteral(cell) && integerCount == 0 && numberCount >= 2);
            comparison.numbers.push_back(value);
            comparison.hasOnlyIntegerLiterals = comparison.hasOnlyIntegerLiterals && isIntegerLiteral(cell);
        } else if (recursInColumn()) {
            ++comparison.recurringCount;
        } else if (isNumericColumn) {
            ++comparison.textOverNumbersCount;
        } else if (isTextValue(cell)) {
            ++comparison.newTextCount;
            comparison.newCategoryCount += textCount >= 4 && 2 * std::ssize(distinctTokens) <= textCount;
        }
    }

    const TextSample& sample_;
    const std::vector<Row>& rows_;

    std::size_t candidateRowCount_; ///< The count of leading rows that may be the header.
};

std::string formatLineRange(Index firstLine, Index lastLine) {
    return firstLine == lastLine ? formatText("line {}", firstLine) : formatText("lines {} to {}", firstLine, lastLine);
}

} // namespace

StringList extractColumnNames(const Row& row, const TextSample& sample) {
    StringList names = row.cells;
    // Remove the # that numpy.savetxt writes before the header.
    if (names[0] == "#" && names.size() == sample.columnCount + 1)
        names.erase(names.begin());
    else if (names[0].starts_with("# "))
        names[0].erase(0, 2);
    while (names.size() > sample.columnCount && names.back().empty())
        names.pop_back();
    if (names.size() + 1 == sample.columnCount &&
        (std::ranges::none_of(names, isNumberOrDate) || hasTrailingSeparators(sample, row))) {
        // Insert the missing name first, because R omits the name of the row label column. If the rows have trailing
        // separators, insert it last.
        names.emplace(hasTrailingSeparators(sample, row) ? names.end() : names.begin());
    }
    return names.size() == sample.columnCount ? names : StringList();
}

void inferHeaderAndFirstLine(const TextSample& sample, const Settings& settings, TextLayout& layout) {
    const auto& rows = sample.rows;
    const HeaderFinder finder(sample, settings);
    const bool isHeaderLineSet = settings.hasKey(keys::headerLine), isFirstLineSet = settings.hasKey(keys::firstLine);
    std::optional<std::size_t> headerIndex;
    if (isHeaderLineSet) {
        layout.headerLine = settings[keys::headerLine];
        if (const auto headerRow = std::ranges::find(rows, layout.headerLine, &Row::line); headerRow != rows.end())
            headerIndex = headerRow - rows.begin();
    } else {
        headerIndex = finder.findHeaderRow();
        layout.headerLine = headerIndex ? rows[*headerIndex].line : 0;
    }
    const std::size_t firstIndex =
        headerIndex ? finder.findFirstRowAfterHeader(*headerIndex) : finder.findFirstRowWithoutHeader();
    const Index lineAfterSkipped = firstIndex > 0 ? rows[firstIndex - 1].lastLine + 1 : 1;
    layout.firstLine = isFirstLineSet ? settings[keys::firstLine] : std::max(lineAfterSkipped, layout.headerLine + 1);

    const auto preambleRows = std::span(rows).first(headerIndex.value_or(firstIndex));
    const auto addWarning = [&](std::string message, std::string hint, AnyKey key, std::vector<QuickFix> fixes = {}) {
        layout.warnings.push_back(
            {DiagnosticCode::InferredLayout, std::move(message), std::move(hint), key, std::move(fixes)});
    };
    if (!isHeaderLineSet && !isFirstLineSet &&
        !std::ranges::all_of(preambleRows, [&](const Row& row) { return finder.isCommentRow(row); }))
        addWarning(formatText("Skipped {} as a title",
                              formatLineRange(preambleRows.front().line, preambleRows.back().lastLine)),
                   "set data.header_line and data.first_line to change where the table starts", keys::headerLine);
    if (!isFirstLineSet && headerIndex && firstIndex > *headerIndex + 1)
        addWarning(formatText("Skipped {} as units",
                              formatLineRange(rows[*headerIndex + 1].line, rows[firstIndex - 1].lastLine)),
                   "set data.first_line to change where the data starts", keys::firstLine,
                   {{"Read as data", keys::firstLine, double(rows[*headerIndex + 1].line)}});
    if (!isHeaderLineSet && headerIndex && finder.isHeaderAmbiguous(*headerIndex, true))
        addWarning(formatText("Line {} contains numbers, but is read as the header", layout.headerLine),
                   "set data.header_line=0 to read the line as data", keys::headerLine,
                   {{"Read as data", keys::headerLine, 0.0}});
    if (!isHeaderLineSet && !isFirstLineSet && !headerIndex && firstIndex < rows.size() &&
        finder.isHeaderAmbiguous(firstIndex, false))
        addWarning(formatText("Line {} is read as data, but may be a header", rows[firstIndex].line),
                   formatText("set data.header_line={} to read the line as the header", rows[firstIndex].line),
                   keys::headerLine, {{"Use as header", keys::headerLine, double(rows[firstIndex].line)}});
}

} // namespace gac
