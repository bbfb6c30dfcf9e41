#include "core/data/table/table_checks.h"

#include "core/base/format.h"
#include "core/data/table/target_leakage.h"
#include "core/io/table/cell_parsing.h"
#include "core/math/statistics.h"
#include "core/platform/thread_pool.h"

#include <cassert>
#include <numeric>

namespace gac {
namespace {

/// Returns, for each row of `table`, the index of the first row with the same features and, if `comparesTargets` is
/// true, the same target.
std::vector<Index> findFirstOccurrences(const EncodedTable& table, bool comparesTargets) {
    const auto getBytes = [&](Index row) {
        return viewAsBytes(std::span(&table.features(row, 0), table.features.cols()));
    };
    const auto getTarget = [&](Index row) { return comparesTargets ? table.responses[row] : 0; };
    std::vector<Index> firstOccurrences(table.features.rows());
    // `slots` is an open-addressing hash table, which avoids the allocation per row of a node-based map.
    std::vector<Index> slots(std::bit_ceil(2 * firstOccurrences.size()), -1);
    for (Index row = 0; row < std::ssize(firstOccurrences); ++row) {
        throwIfCancelled();
        std::size_t slot =
            computeStableHash(getBytes(row), std::bit_cast<std::uint64_t>(getTarget(row))) % slots.size();
        while (slots[slot] >= 0 && (getTarget(slots[slot]) != getTarget(row) || getBytes(slots[slot]) != getBytes(row)))
            slot = (slot + 1) % slots.size();
        firstOccurrences[row] = slots[slot] = slots[slot] >= 0 ? slots[slot] : row;
    }
    return firstOccurrences;
}

class ValidityChecker {
public:
    ValidityChecker(const EncodedTable& table, const std::vector<Index>& groups)
        : table_(table), plan_(table.plan), groups_(groups), rowCount_(table.responses.size()),
          trainRowCount_(table.getTrainFileRowCount()) {}

    Diagnostics runChecks() {
        checkTestClasses();
        checkLeakage();
        checkDuplicates();
        checkSharedGroups();
        checkIdentifiers();
        checkDates();
        checkRareClasses();
        checkOutliers();
        return std::move(warnings_);
    }

private:
    bool hasTestFile() const { return table_.testFileRowCount > 0; }
    Index getLineNumber(Index row) const { return plan_.table->lineNumbers[table_.rows[row]]; }
    std::string describeLine(Index row) const {
        return formatText("line {}{}", getLineNumber(row), row < trainRowCount_ ? "" : " of the test file");
    }

    std::vector<Index> countRowsPerClass(Index begin, Index end) const {
        std::vector<Index> counts(table_.classNames.size());
        for (Index row = begin; !counts.empty() && row < end; ++row)
            ++counts[std::size_t(table_.responses[row])];
        return counts;
    }

    void checkTestClasses() {
        const std::vector<Index> trainCounts = countRowsPerClass(0, trainRowCount_),
                                 testCounts = countRowsPerClass(trainRowCount_, rowCount_);
        StringList trainClasses, unseenClasses;
        Index unseenRowCount = 0;
        for (std::size_t c = 0; c < trainCounts.size(); ++c) {
            (trainCounts[c] > 0 ? trainClasses : unseenClasses).push_back(table_.classNames[c]);
            unseenRowCount += trainCounts[c] > 0 ? 0 : testCounts[c];
        }
        if (unseenClasses.empty())
            return;
        const char* const hint = "use the same class names in both files";
        if (unseenRowCount == table_.testFileRowCount)
            throw InputError(Diagnostic{DiagnosticCode::UnseenTestClass,
                                        formatText("{}: at least 1 test class must occur in the training file, but the "
                                                   "test classes are {} and the training classes are {}",
                                                   plan_.table->testPath, formatQuotedList(unseenClasses),
                                                   formatQuotedList(trainClasses)),
                                        hint, keys::testPath});
        warnings_.push_back({DiagnosticCode::UnseenTestClass,
                             formatText("The training file does not contain the class of {}: {}",
                                        formatCount(unseenRowCount, "test row"), formatQuotedList(unseenClasses)),
                             hint, keys::testPath});
    }

    void checkLeakage() {
        const StringList names = findColumnsThatDetermineTarget(table_);
        if (names.empty())
            return;
        const bool isSingleColumn = names.size() == 1;
        Diagnostic& warning = warnings_.emplace_back(Diagnostic{
            DiagnosticCode::TargetLeakage,
            formatText(
                "The target {} is determined by the {} {}, so the test error may not measure predictive performance",
                quoteText(plan_.columns[plan_.targetIndex].name()), isSingleColumn ? "column" : "columns",
                formatQuotedList(names)),
            "use data.ignore to exclude columns", keys::ignore});
        if (std::ranges::count_if(plan_.columns, &TablePlan::Column::isUsed) > std::ssize(names) + 1)
            warning.quickFixes = {
                plan_.makeListFix(isSingleColumn ? "Exclude column" : "Exclude columns", keys::ignore, names)};
    }

    void checkDuplicates() {
        // Duplicates in less than `minFraction` of the rows have a negligible effect on the test error.
        constexpr double minFraction = 0.01;
        const std::vector<Index> firstOccurrences = findFirstOccurrences(table_, true);
        Index duplicateCount = 0, exampleRow = 0;
        for (Index row = hasTestFile() ? trainRowCount_ : 0; row < rowCount_; ++row) {
            const Index firstRow = firstOccurrences[row];
            const bool canCrossSplit = hasTestFile()
                                           ? firstRow < trainRowCount_
                                           : firstRow != row && (groups_.empty() || groups_[firstRow] != groups_[row]);
            if (canCrossSplit && duplicateCount++ == 0)
                exampleRow = row;
        }
        if (double(duplicateCount) < minFraction * double(hasTestFile() ? table_.testFileRowCount : rowCount_))
            return;
        const std::string detail = formatText(", such as {}, which equals {}", describeLine(exampleRow),
                                              describeLine(firstOccurrences[exampleRow]));
        if (hasTestFile())
            warnings_.push_back({DiagnosticCode::DuplicateRows,
                                 formatText("{} of {} test rows are duplicates of training rows{}", duplicateCount,
                                            table_.testFileRowCount, detail),
                                 "", keys::testPath});
        else
            warnings_.push_back(
                {DiagnosticCode::DuplicateRows,
                 formatText("{} of {} rows are duplicates{}. Duplicates in both the training and test "
                            "sets lower the test error",
                            duplicateCount, rowCount_, detail),
                 "set data.duplicates=group or data.group_column to keep duplicate rows in the same set",
                 keys::duplicates,
                 {{"Group duplicates", keys::duplicates, "group"}}});
    }

    void checkSharedGroups() {
        if (!hasTestFile() || !plan_.groupColumn)
            return;
        const Index lastTrainGroup = *std::max_element(groups_.begin(), groups_.begin() + trainRowCount_);
        const auto sharedGroup = std::find_if(groups_.begin() + trainRowCount_, groups_.end(),
                                              [&](Index group) { return group <= lastTrainGroup; });
        if (sharedGroup == groups_.end())
            return;
        const Index row = sharedGroup - groups_.begin();
        const RawColumn& column = plan_.columns[*plan_.groupColumn].values.raw();
        const int tokenId = column.getTokenId(table_.rows[row]);
        const double number = column.numbers[table_.rows[row]];
        const std::string groupValue = tokenId >= 0         ? sanitizeUtf8(column.tokens[tokenId].spelling)
                                       : std::isnan(number) ? std::string()
                                                            : formatExactNumber(number);
        warnings_.push_back({DiagnosticCode::DuplicateRows,
                             formatText("The group {} on {} is also in the training file (data.group_column={})",
                                        quoteText(groupValue), describeLine(row), column.name),
                             "", keys::groupColumn});
    }

    void checkIdentifiers() {
        for (const TablePlan::Column& column : plan_.columns) {
            const std::string& name = column.name();
            const bool isFirst = &column == plan_.columns.data(), hasIdentifierName = isIdentifierName(name);
            if (&column == &plan_.columns[plan_.targetIndex] || !(hasIdentifierName || (isFirst && !isTimeName(name))))
                continue;
            const bool isRequested = std::ranges::count(plan_.parseSettings.getValueOr(keys::numbers), name) > 0;
            const bool isUnique = column.usage.role == ColumnRole::Number &&
                                  computeIdentifierTraits(column.values, *plan_.table).isUnique;
            if (isUnique && !isRequested && rowCount_ >= 10 && table_.features.cols() > 1)
                warnings_.push_back(
                    {DiagnosticCode::IdentifierFeature,
                     formatText("The feature {} contains distinct integers and may be an identifier", quoteText(name)),
                     "add the column to data.ignore to exclude it",
                     keys::ignore,
                     {plan_.makeListFix("Exclude column", keys::ignore, {name})}});
            else if (hasIdentifierName && !hasTestFile() && !plan_.groupColumn && hasRepeatedIdentifiers(column.values))
                warnings_.push_back(
                    {DiagnosticCode::IdentifierFeature,
                     formatText("Rows with the same {} can occur in both the training and test sets", quoteText(name)),
                     formatText("set data.group_column={} to keep rows with the same value in the same set", name),
                     keys::groupColumn,
                     {{"Group by this column", keys::groupColumn, name}}});
        }
    }

    /// Returns whether `values` is an integer or text column with a row-label name and at least five distinct values,
    /// each occurring twice or more on average.
    static bool hasRepeatedIdentifiers(const ColumnValues& values) {
        const std::size_t maxCount = std::min(values.getValueCount() / 2, RawColumn::maxTokenCount);
        const std::size_t distinctCount = values.distinctTokens.size() + values.countDistinctNumbers(maxCount);
        return distinctCount >= 5 && distinctCount <= maxCount && values.hasOnlyIntegers() &&
               isRowLabelName(values.raw().name);
    }

    void checkDates() {
        if (hasTestFile() || plan_.settings.hasKey(keys::split))
            return;
        for (const TablePlan::Column& column : plan_.columns) {
            if (column.values.dateCount == 0 || &column == &plan_.columns[plan_.targetIndex])
                continue;
            std::vector<double> dates;
            for (const std::size_t row : table_.rows)
                if (!std::isnan(column.values.getNumber(row)))
                    dates.push_back(column.values.getNumber(row));
            const bool isSorted = std::ranges::is_sorted(dates);
            if (dates.empty() || (isSorted && dates.front() == dates.back()))
                continue;
            Diagnostic& warning = warnings_.emplace_back(Diagnostic{
                DiagnosticCode::ShuffledDates,
                formatText(
                    "The rows have dates in {} but are shuffled, so training samples can be later than test samples",
                    quoteText(column.name())),
                isSorted ? "set data.split=ordered to test on the latest rows"
                         : "sort the file from oldest to newest, and set data.split=ordered",
                keys::split,
                {{"Keep random split", keys::split, "random"}}});
            if (isSorted)
                warning.quickFixes.insert(warning.quickFixes.begin(), {"Use ordered split", keys::split, "ordered"});
            return;
        }
    }

    void checkRareClasses() {
        const std::vector<Index> counts = countRowsPerClass(0, trainRowCount_);
        StringList descriptions;
        for (std::size_t c = 0; c < counts.size(); ++c) {
            const double meanCount = double(trainRowCount_) / double(counts.size());
            const bool isRare =
                double(counts[c]) < meanCount / 20 || (counts[c] < 5 && double(counts[c]) < meanCount / 2);
            if (counts[c] == 0 || !isRare)
                continue;
            const Index firstRow = std::ranges::find(table_.responses, double(c)) - table_.responses.begin();
            descriptions.push_back(concat(quoteText(table_.classNames[c]), " (", formatCount(counts[c], "row"),
                                          counts[c] == 1 ? ", " : ", from ", describeLine(firstRow), ')'));
        }
        if (!descriptions.empty())
            warnings_.push_back(
                {DiagnosticCode::RareClass,
                 formatText("{} can be absent from the training or test set after a split, which the misclassification "
                            "rate does not reveal: {}",
                            descriptions.size() == 1 ? "A rare class" : "Rare classes", formatList(descriptions, 5)),
                 "", keys::targetColumn});
    }

    /// Returns up to three rows of `values` whose distance from the median is more than ten times the distance of every
    /// other row.
    std::vector<Index> findOutlierRows(const ColumnValues& values) const {
        constexpr double minRatio = 10;
        std::vector<double> sample;
        for (Index row = 0; row < rowCount_; row += rowCount_ / 100 + 1)
            if (const double value = values.getNumber(table_.rows[row]); !std::isnan(value))
                sample.push_back(value);
        if (sample.size() < 10)
            return {};
        const double median = computeMedian(sample);
        // Holds the (distance, row) pairs of the rows farthest from `median`, sorted by descending distance.
        std::array<std::pair<double, Index>, 4> farthest{};
        for (Index row = 0; row < rowCount_; ++row) {
            if (const double distance = std::abs(values.getNumber(table_.rows[row]) - median);
                distance > farthest.back().first) {
                farthest.back() = {distance, row};
                std::ranges::sort(farthest, std::greater());
            }
        }
        // If more than half of `sample` equals `median`, as in sparse counts or pixels, the column has no outliers.
        const bool isSparse = 2 * std::ranges::count(sample, median) > std::ssize(sample);
        std::vector<Index> rows;
        for (std::size_t count = farthest.size() - 1; !isSparse && rows.empty() && count > 0; --count)
            if (farthest[count - 1].first > minRatio * farthest[count].first)
                std::ranges::transform(std::span(farthest).first(count), std::back_inserter(rows),
                                       &std::pair<double, Index>::second);
        return rows;
    }

    void checkOutliers() {
        StringList descriptions;
        std::set<double> lines;
        for (const TablePlan::Column& column : plan_.columns) {
            throwIfCancelled();
            if (column.usage.role != ColumnRole::Number ||
                (!plan_.isFeature(column) && plan_.task == TaskType::Classification))
                continue;
            for (const Index row : findOutlierRows(column.values)) {
                descriptions.push_back(formatText("{} in {} on {}", column.values.getNumber(table_.rows[row]),
                                                  quoteText(column.name()), describeLine(row)));
                if (row < trainRowCount_)
                    lines.insert(double(getLineNumber(row)));
            }
        }
        if (descriptions.empty())
            return;
        Diagnostic& warning = warnings_.emplace_back(Diagnostic{
            DiagnosticCode::Outlier, formatText("{} can dominate the mean squared error: {}",
                                                descriptions.size() == 1 ? "An extreme outlier" : "Extreme outliers",
                                                formatList(descriptions, 5))});
        if (lines.empty() || !plan_.parseSettings.hasKey(keys::skipLines))
            return;
        const char* const label = lines.size() == 1 ? "Skip row" : "Skip rows";
        lines.insert(plan_.parseSettings[keys::skipLines].begin(), plan_.parseSettings[keys::skipLines].end());
        warning.hint = "correct the file, or skip rows with data.skip_lines";
        warning.key = keys::skipLines;
        warning.quickFixes = {{label, keys::skipLines, std::vector<double>(lines.begin(), lines.end())}};
    }

    const EncodedTable& table_;
    const TablePlan& plan_;
    const std::vector<Index>& groups_;
    Index rowCount_, trainRowCount_;
    Diagnostics warnings_;
};

} // namespace

std::vector<Index> computeRowGroups(const EncodedTable& table) {
    assert(std::ssize(table.rows) == table.responses.size() && table.features.rows() == table.responses.size());
    const bool groupsDuplicates = table.plan.settings.getValueOr(keys::duplicates) == "group";
    if (!groupsDuplicates && !table.plan.groupColumn)
        return {};
    // `parents` is a disjoint-set forest in which the root of each group is the group's first row.
    std::vector<Index> parents(table.rows.size());
    std::iota(parents.begin(), parents.end(), 0);
    if (groupsDuplicates)
        parents = findFirstOccurrences(table, false);
    const auto findRoot = [&](Index row) {
        while (parents[row] != row)
            row = parents[row] = parents[parents[row]];
        return row;
    };
    if (table.plan.groupColumn) {
        const CategoryEncoding values =
            encodeCategories(table.plan.columns[*table.plan.groupColumn].values, table.rows);
        std::vector<Index> firstRows(values.count, -1);
        for (Index row = 0; row < std::ssize(parents); ++row) {
            Index& firstRow = firstRows[values.rowCodes[row]];
            firstRow = firstRow < 0 ? row : firstRow;
            const auto [earlier, later] = std::minmax({findRoot(firstRow), findRoot(row)});
            parents[later] = earlier;
        }
    }
    std::vector<Index> groups(parents.size());
    for (Index row = 0, groupCount = 0; row < std::ssize(groups); ++row)
        groups[row] = findRoot(row) == row ? groupCount++ : groups[findRoot(row)];
    return groups;
}

Diagnostics checkTestValidity(const EncodedTable& table, const std::vector<Index>& groups) {
    assert(groups.empty() || groups.size() == table.rows.size());
    return ValidityChecker(table, groups).runChecks();
}

} // namespace gac
