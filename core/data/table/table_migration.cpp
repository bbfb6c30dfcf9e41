// This file implements the inference rules of study formats 1 and 2. The rules must not change, because saved studies
// depend on them.
#include "core/data/table/table_migration.h"

#include "core/base/format.h"
#include "core/data/table/table_plan.h"
#include "core/io/table/text_sample.h"

namespace gac {
namespace {

/// Returns whether `cells` are "0", "1", "2" and so on, with only missing-value markers before and after them.
bool isColumnIndexSequence(const StringList& cells) {
    const auto first = std::ranges::find(cells, "0");
    auto last = first;
    while (last != cells.end() && *last == std::to_string(last - first))
        ++last;
    return last - first > 1 && std::all_of(cells.begin(), first, isMissingMarker) &&
           std::all_of(last, cells.end(), isMissingMarker);
}

/// Returns the `data.header_line` that format 1 infers for `table`, or std::nullopt if it equals the current inference.
/// Format 1 treats a numeric row as the header if and only if it contains the column indices.
std::optional<Index> correctFormat1HeaderLine(const RawTable& table) {
    StringList cells;
    bool hasNumber = false, hasTextAboveNumbers = false;
    for (const RawColumn& column : table.columns) {
        const std::string& cell = cells.emplace_back(!table.hasHeader ? column.examples[0]
                                                     : column.hasName ? column.name
                                                                      : "");
        const bool isAboveNumbers =
            2 * std::ranges::count_if(column.examples, isNumberOrDate) > std::ssize(column.examples);
        hasNumber = hasNumber || (isNumberOrDate(cell) && isAboveNumbers);
        hasTextAboveNumbers =
            hasTextAboveNumbers || (!isNumberOrDate(cell) && !isMissingMarker(cell) && isAboveNumbers);
    }
    if (!table.hasHeader)
        return isColumnIndexSequence(cells) ? std::optional(table.lineNumbers[0]) : std::nullopt;
    const bool isPandasHeader = cells.size() > 2 && cells[0].empty() && cells[1] == "0";
    return hasNumber && !hasTextAboveNumbers && !isPandasHeader && !isColumnIndexSequence(cells)
               ? std::optional<Index>(0)
               : std::nullopt;
}

/// Returns whether the last training-file row of `table` equals the sum of the other rows, within 0.1%, in more than
/// half of the columns with at least 5 nonzero terms. This is the only summary row that format 2 skips.
bool endsWithFormat2TotalRow(const RawTable& table) {
    const std::size_t rowCount = table.rowCount() - table.testRowCount;
    Index voteBalance = 0;
    for (const RawColumn& column : table.columns) {
        const double last = column.numbers[rowCount - 1];
        double sum = 0;
        Index termCount = 0;
        for (const double value : std::span(column.numbers).first(rowCount - 1)) {
            sum += std::isnan(value) ? 0 : value;
            termCount += std::abs(value) > 0;
        }
        if (!std::isnan(last) && termCount >= 5)
            voteBalance += std::abs(last - sum) < 1e-3 * std::abs(sum) ? 1 : -1;
    }
    return voteBalance > 0;
}

class TableMigration {
public:
    TableMigration(Settings& settings, const std::function<void(double)>& progress)
        : settings_(settings), progress_(progress), isFormat1_(settings[keys::rules] == "format1") {
        settings_.erase(keys::rules);
    }

    RawTable migrateTable() {
        migrateLayout();
        migrateMissingMarkers();
        migrateRoles();
        return std::move(table_);
    }

private:
    void reloadTable(const Settings& overrides) {
        settings_ = settings_.copyWithOverrides(overrides);
        table_ = {};
        table_ = readTable(settings_, progress_);
    }

    void migrateLayout() {
        const bool infersSummaryRows = !settings_.hasKey(keys::skipLines);
        reloadTable({{keys::skipLines, settings_.getValueOr(keys::skipLines)}});
        // Only a delimited text file has a separator in its layout.
        if (!table_.layout.hasKey(keys::separator)) {
            if (infersSummaryRows) {
                settings_.erase(keys::skipLines);
                std::erase_if(table_.warnings,
                              [](const Diagnostic& warning) { return warning.key == keys::skipLines; });
            }
        } else if (isFormat1_) {
            if (const auto line = settings_.hasKey(keys::headerLine) ? std::nullopt : correctFormat1HeaderLine(table_))
                reloadTable({{keys::headerLine, double(*line)}});
        } else if (infersSummaryRows && !settings_.hasKey(keys::lastLine) && endsWithFormat2TotalRow(table_)) {
            reloadTable({{keys::skipLines, std::vector<double>{double(
                                               table_.lineNumbers[table_.rowCount() - table_.testRowCount - 1])}}});
        }
        // Formats 1 and 2 do not skip summary rows in a test file.
        StringList testLayout = table_.layout.getValueOr(keys::testLayout);
        const auto skipsLines = [](const std::string& item) {
            return item.starts_with("skip_lines=") && !item.ends_with('=');
        };
        if (const auto item = std::ranges::find_if(testLayout, skipsLines);
            item != testLayout.end() && !settings_.hasKey(keys::testLayout)) {
            *item = "skip_lines=";
            reloadTable({{keys::testLayout, testLayout}});
        }
    }

    /// Sets `data.missing_marks` to the inferred markers that formats 1 and 2 recognize. Those formats recognize
    /// neither numeric codes nor spreadsheet error values in text columns.
    void migrateMissingMarkers() {
        if (settings_.hasKey(keys::missingMarkers))
            return;
        TablePlan plan{.table = &table_};
        const CellRules rules(settings_);
        const std::vector<bool> ignored = table_.makeColumnLookup().makeColumnMask(settings_, keys::ignore);
        for (std::size_t j = 0; j < table_.columns.size(); ++j) {
            if (ignored[j] || table_.columns[j].tokens.empty())
                continue;
            ColumnValues& values =
                plan.columns.emplace_back(TablePlan::Column{{table_.columns[j], rules, TimeParsing::Never}}).values;
            std::erase_if(values.missingTokens, [](const std::string& token) {
                return std::ranges::count(getFormat2MissingMarkers(), toLowerCase(token)) == 0;
            });
        }
        settings_.set(keys::missingMarkers, listMissingMarkers(plan, false));
    }

    bool containsRowLabels(const RawColumn& column) const {
        std::vector<double> values(column.numbers.begin(), column.numbers.end() - Index(table_.testRowCount));
        if (values.size() < 4 || column.dateCount > 0 ||
            !std::ranges::all_of(values, [](double value) { return value == std::trunc(value); }))
            return false;
        const bool isSorted = std::ranges::is_sorted(values), hasOtherFeatures = table_.columns.size() > 2;
        std::ranges::sort(values);
        const bool isDistinct = std::ranges::adjacent_find(values) == values.end();
        const double count = double(values.size()), range = values.back() - values.front() + 1;
        if (isFormat1_)
            return isDistinct && (isRowLabelName(column.name) || (!column.hasName && hasOtherFeatures && isSorted &&
                                                                  values[0] <= 1 && range == count));
        const bool isIndex = (table_.hasHeader && !column.hasName && &column == table_.columns.data()) ||
                             column.name.starts_with("Unnamed: 0");
        const bool isCounter = values[0] >= 0 && values[0] <= 1 && range <= 1.1 * count && (count >= 20 || isSorted);
        return isIndex || (isDistinct && (isRowLabelName(column.name) || (hasOtherFeatures && isCounter)));
    }

    ColumnRole inferLegacyRole(const ColumnValues& column) const {
        const std::size_t valueCount = column.getValueCount(),
                          distinctCount = column.distinctTokens.size() + column.countDistinctNumbers(100);
        const bool hasRepeatedTokens =
            column.numberCount == 0 && valueCount > 0 && 2 * column.distinctTokens.size() <= valueCount;
        if (2 * valueCount < table_.rowCount() && (settings_.getValueOr(keys::missing) == "drop" || !hasRepeatedTokens))
            return ColumnRole::Excluded;
        const bool isMostlyNumbers = column.numberCount >= column.textCount &&
                                     (column.distinctTokens.size() <= 5 || 10 * column.textCount <= valueCount);
        if (column.raw().isCategory || (isFormat1_ && column.dateCount > 0) || !isMostlyNumbers) {
            const bool isMostlyUnique = (distinctCount == valueCount && valueCount > 3) ||
                                        (distinctCount > 10 && 2 * distinctCount > valueCount);
            return distinctCount <= 100 && (!isMostlyUnique || column.raw().isCategory) ? ColumnRole::Category
                                                                                        : ColumnRole::Excluded;
        }
        if (column.textCount == 0)
            return containsRowLabels(column.raw()) ? ColumnRole::Excluded : ColumnRole::Number;
        const bool isCoded = column.textCount >= 2 * column.distinctTokens.size() &&
                             column.countDistinctNumbers(10) <= 10 && column.hasOnlyIntegers();
        return isCoded ? ColumnRole::Category : ColumnRole::Number;
    }

    void migrateRoles() {
        const ColumnLookup index = table_.makeColumnLookup();
        const std::vector<bool> ignored = index.makeColumnMask(settings_, keys::ignore),
                                numbers = index.makeColumnMask(settings_, keys::numbers),
                                categories = index.makeColumnMask(settings_, keys::categories);
        std::optional<std::size_t> target;
        if (settings_.hasKey(keys::targetColumn))
            target = index.getColumnIndex(settings_[keys::targetColumn], keys::targetColumn);
        const CellRules rules(settings_);
        for (std::size_t j = 0; j < table_.columns.size(); ++j) {
            TablePlan::Column& column =
                columns_.emplace_back(TablePlan::Column{{table_.columns[j], rules, TimeParsing::Never}});
            const bool isIgnored = ignored[j] && j != target;
            column.usage.isInferred = !isIgnored && !numbers[j] && !categories[j];
            column.usage.role = isIgnored       ? ColumnRole::Excluded
                                : numbers[j]    ? ColumnRole::Number
                                : categories[j] ? ColumnRole::Category
                                                : inferLegacyRole(column.values);
        }
        for (std::size_t j = columns_.size(); !target && j-- > 0;) {
            const ColumnValues& values = columns_[j].values;
            const bool varies = isFormat1_ || values.distinctTokens.size() + values.countDistinctNumbers(1) > 1;
            if (columns_[j].isUsed() && varies &&
                (!columns_[j].usage.isInferred || 2 * values.getValueCount() >= table_.rowCount()))
                target = j;
        }
        if (target)
            migrateTarget(columns_[*target]);
        recordRoles();
    }

    void migrateTarget(TablePlan::Column& target) {
        const ColumnValues& values = target.values;
        if (!target.isUsed())
            target.usage.role =
                values.textCount > 0 || values.raw().isCategory ? ColumnRole::Category : ColumnRole::Number;
        settings_.set(keys::targetColumn, target.name());
        bool isBinary = values.countDistinctNumbers(2) == 2;
        for (std::size_t row = 0; isBinary && row < table_.rowCount(); ++row)
            isBinary = std::isnan(values.getNumber(row)) || values.getNumber(row) == 0 || values.getNumber(row) == 1;
        const std::string task = settings_.getValueOr(keys::task, "auto");
        if (task == "regression" || (task == "auto" && target.usage.role != ColumnRole::Category && !isBinary))
            return;
        auto usedCount = std::ranges::count_if(columns_, &TablePlan::Column::isUsed);
        for (TablePlan::Column& column : columns_) {
            if (usedCount > 2 && &column != &target && column.isUsed() && column.usage.isInferred &&
                duplicatesTargetClasses(column.values, values)) {
                column.usage.role = ColumnRole::Excluded;
                --usedCount;
            }
        }
    }

    void recordRoles() {
        StringList ignored, categories, inferredIgnored;
        for (const TablePlan::Column& column : columns_) {
            if (column.usage.role != ColumnRole::Number)
                (column.isUsed() ? categories : ignored).push_back(column.name());
            if (!column.isUsed() && column.usage.isInferred)
                inferredIgnored.push_back(column.name());
        }
        settings_ = settings_.copyWithOverrides(
            {{keys::ignore, ignored}, {keys::categories, categories}, {keys::otherColumns, "numbers"}});
        if (!inferredIgnored.empty())
            table_.warnings.push_back({DiagnosticCode::ExcludedColumn,
                                       formatText("The inference rules of study file format {} exclude the columns {}",
                                                  isFormat1_ ? 1 : 2, formatQuotedList(inferredIgnored)),
                                       "to use a column, add it to data.numbers or data.categories"});
    }

    Settings& settings_;
    const std::function<void(double)>& progress_;
    bool isFormat1_;
    RawTable table_;
    std::vector<TablePlan::Column> columns_;
};

} // namespace

RawTable readMigratedTable(Settings& settings, const std::function<void(double)>& progress) {
    return settings.hasKey(keys::rules) ? TableMigration(settings, progress).migrateTable()
                                        : readTable(settings, progress);
}

const StringList& getFormat2MissingMarkers() {
    static const StringList markers{"na", "n/a",  "n.a.", "nan",  "null", "?", "-", "--",
                                    ".",  "#n/a", "#na",  "<na>", "\\n",  "–", "—", "\u00a0"};
    return markers;
}

} // namespace gac
