#include "core/base/format.h"
#include "core/data/row_pool.h"
#include "core/data/table/table_checks.h"
#include "core/data/table/table_migration.h"
#include "core/data/table/table_plan.h"
#include "core/io/table/text_layout.h"

#include <cassert>

namespace gac {
namespace {

using Column = TablePlan::Column;

/// Returns whether `column` has no value in `row`. Text in a numeric column counts as missing.
bool isValueMissing(const Column& column, std::size_t row) {
    return column.usage.role == ColumnRole::Number ? std::isnan(column.values.getNumber(row))
                                                   : column.values.isMissing(row);
}

std::string formatColumnTitle(const Column& column) {
    const std::string& unit = column.values.raw().unit;
    return unit.empty() ? column.name() : concat(column.name(), " (", unit, ')');
}

class TableSource : public RowPool {
public:
    explicit TableSource(const TablePlan& plan) {
        for (const Column& column : plan.columns)
            if (column.error)
                throw InputError(column.error);
        warnings = plan.warnings;
        parseSettings = plan.parseSettings;
        const std::vector<std::size_t> rows = selectUsableRows(plan);
        encodeFeatures(plan, rows);
        encodeTarget(plan, rows);
        summary = formatSummary(plan);
        for (std::size_t j = 0; j < plan.columns.size(); ++j)
            if (!plan.columns[j].isUsed() && j != plan.groupColumn)
                ignoredPositions.push_back(formatColumnPosition(j));
        const EncodedTable encoded{plan, rows, features_, responses_, names.classes, testFileRowCount_};
        const std::vector<Index> groups = computeRowGroups(encoded);
        configureSplit(plan.settings, groups);
        const Diagnostics validityWarnings = checkTestValidity(encoded, groups);
        warnings.insert(warnings.begin(), validityWarnings.begin(), validityWarnings.end());
        const auto getBytes = [](const auto& matrix) { return viewAsBytes(std::span(matrix.data(), matrix.size())); };
        fingerprint = formatHex(computeStableHash(
            getBytes(features_), computeStableHash(getBytes(responses_), classCount_ + 1000 * testFileRowCount_)));
    }

private:
    /// Formats the number of missing values among `rows` for each used column of `plan`, or only for the target if
    /// `onlyTarget` is true.
    static std::string formatMissingCounts(const TablePlan& plan, const std::vector<std::size_t>& rows,
                                           bool onlyTarget) {
        constexpr std::size_t maxListedCount = 5;
        StringList counts;
        for (const Column& column : plan.columns) {
            throwIfCancelled();
            if (!column.isUsed() || (onlyTarget && &column != &plan.columns[plan.targetIndex]))
                continue;
            if (const auto missingCount =
                    std::ranges::count_if(rows, [&](std::size_t row) { return isValueMissing(column, row); }))
                counts.push_back(formatText("{} in {}", missingCount, quoteText(column.name())));
        }
        return formatList(counts, maxListedCount);
    }

    std::vector<std::size_t> selectUsableRows(const TablePlan& plan) {
        const RawTable& table = *plan.table;
        std::vector<bool> isDropped(table.rowCount());
        for (const Column& column : plan.columns) {
            throwIfCancelled();
            const bool dropsRowIfMissing =
                plan.dropsRows ? column.isUsed() : &column == &plan.columns[plan.targetIndex];
            for (std::size_t row = 0; dropsRowIfMissing && row < table.rowCount(); ++row)
                isDropped[row] = isDropped[row] || isValueMissing(column, row);
        }
        std::vector<std::size_t> rows, droppedRows;
        StringList lines;
        for (std::size_t row = 0; row < table.rowCount(); ++row) {
            if (isDropped[row]) {
                droppedRows.push_back(row);
                lines.push_back(concat(table.lineNumbers[row], table.isTestRow(row) ? " of the test file" : ""));
            } else {
                rows.push_back(row);
                testFileRowCount_ += table.isTestRow(row);
            }
        }
        const std::string dropMessage =
            formatText("{} of {} rows {} dropped because of missing values ({})", droppedRows.size(), table.rowCount(),
                       droppedRows.size() == 1 ? "is" : "are", formatMissingCounts(plan, droppedRows, !plan.dropsRows));
        if (!droppedRows.empty())
            warnings.push_back(
                {DiagnosticCode::MissingValues,
                 concat(dropMessage, droppedRows.size() == 1 ? ": line " : ": lines ", formatList(lines)),
                 plan.dropsRows ? "set data.missing=fill to keep the rows that have a target value" : "",
                 keys::missing});
        if (const std::string imputedCounts = formatMissingCounts(plan, rows, false); !imputedCounts.empty()) {
            warnings.push_back({DiagnosticCode::MissingValues,
                                formatText("Missing feature values are imputed: {}", imputedCounts),
                                "set data.missing=drop to drop these rows",
                                keys::missing,
                                {{"Drop incomplete rows", keys::missing, "drop"}}});
            imputesMissingValues = true;
        }
        if (rows.size() < 3 || (table.testRowCount > 0 && testFileRowCount_ == 0))
            throw InputError(DiagnosticCode::TooFewSamples,
                             formatText("{}: at least 2 training samples and 1 test sample are required, but {}",
                                        table.path.string(),
                                        droppedRows.empty()
                                            ? formatText("the file has {}", formatCount(Index(rows.size()), "row"))
                                            : dropMessage));
        return rows;
    }

    void encodeFeatures(const TablePlan& plan, const std::vector<std::size_t>& rows) {
        const std::string path = plan.table->path.string();
        std::vector<std::pair<const ColumnValues*, CategoryEncoding>> featureColumns;
        Index featureCount = 0;
        for (const Column& column : plan.columns) {
            if (&column == &plan.columns[plan.targetIndex] || !column.isUsed())
                continue;
            featureColumns.emplace_back(&column.values, column.usage.role == ColumnRole::Category
                                                            ? encodeCategories(column.values, rows)
                                                            : CategoryEncoding());
            featureCount += std::max(featureColumns.back().second.count, 1);
            addFeatureNames(column, rows, featureColumns.back().second);
        }
        if (featureCount == 0)
            throw InputError(
                DiagnosticCode::InvalidData,
                formatText("{}: at least 1 feature is required, but no feature column remains besides the target {}{}",
                           path, quoteText(plan.columns[plan.targetIndex].name()),
                           warnings.empty() ? "" : ". " + joinStrings(formatWarnings(warnings), " ")));
        const double byteCount = 8.0 * double(featureCount + 1) * double(rows.size());
        if (byteCount > getFreeBytes() / 2)
            throw InputError(DiagnosticCode::LimitExceeded,
                             formatText("{}: one-hot encoding requires {} of memory, but only {} is available; exclude "
                                        "columns with many categories by adding them to data.ignore",
                                        path, formatByteCount(byteCount), formatByteCount(getFreeBytes() / 2)));
        memoryReservation.emplace(byteCount);
        features_.resize(std::ssize(rows), featureCount);
        for (Index i = 0; i < features_.rows(); ++i) {
            throwIfCancelled();
            features_.row(i).setZero();
            Index offset = 0;
            for (const auto& [column, categories] : featureColumns) {
                if (categories.count > 0)
                    features_(i, offset + categories.rowCodes[i]) = 1;
                else
                    features_(i, offset) = column->getNumber(rows[i]);
                offset += std::max(categories.count, 1);
            }
        }
    }

    void addFeatureNames(const Column& column, const std::vector<std::size_t>& rows,
                         const CategoryEncoding& categories) {
        constexpr std::size_t maxNameCount = 2;
        if (names.features.size() == maxNameCount)
            return;
        if (categories.count == 0)
            names.features.push_back(formatColumnTitle(column));
        else
            for (const std::string& category : listCategoryNames(column.values, rows, categories))
                names.features.push_back(formatText("{} is {}", column.name(), category));
        names.features.resize(std::min(names.features.size(), maxNameCount));
    }

    void encodeTarget(const TablePlan& plan, const std::vector<std::size_t>& rows) {
        const Column& target = plan.columns[plan.targetIndex];
        names.target = formatColumnTitle(target);
        if (plan.task == TaskType::Regression) {
            responses_ =
                Vector::NullaryExpr(std::ssize(rows), [&](Index i) { return target.values.getNumber(rows[i]); });
            return;
        }
        const CategoryEncoding classes = encodeCategories(target.values, rows);
        if (classes.count < 2)
            throw InputError(
                DiagnosticCode::InvalidData,
                formatText("{}: the target {} has only one class, {}, but classification requires at least 2",
                           plan.table->path.string(), quoteText(target.name()),
                           formatQuotedList(listCategoryNames(target.values, rows, classes))));
        responses_ = Eigen::VectorXi::Map(classes.rowCodes.data(), std::ssize(rows)).cast<double>();
        classCount_ = classes.count;
        names.classes = listCategoryNames(target.values, rows, classes);
    }

    std::string formatSummary(const TablePlan& plan) const {
        const auto columnCount = std::ranges::count_if(plan.columns, &Column::isUsed) - 1;
        const bool lacksHeader = plan.parseSettings.getValueOr(keys::headerLine, 1) == 0;
        return formatText("Read {}{}: {}{}, {}{}, target {}, {}", plan.table->path.filename().string(),
                          lacksHeader ? ", which has no header" : "",
                          formatCount(features_.rows() - testFileRowCount_, "row"),
                          testFileRowCount_ > 0 ? " and " + formatCount(testFileRowCount_, "test row") : "",
                          formatCount(features_.cols(), "feature"),
                          columnCount != features_.cols() ? " from " + formatCount(columnCount, "column") : "",
                          quoteText(plan.columns[plan.targetIndex].name()),
                          classCount_ > 0 ? formatText("classification into {} classes.", classCount_) : "regression.");
    }

    Index getFeatureCount(const Settings&) const override { return features_.cols(); }

    RowMajorMatrix getFeatureRows(std::span<const Index> rows, const Settings&) const override {
        return features_(rows, Eigen::indexing::all);
    }

    RowMajorMatrix features_;
};

Parameters makeTableParameters() {
    Parameters parameters{
        {.key = keys::path,
         .label = "File",
         .help = "Delimited text, ARFF or NPY, plain or gzipped; NPZ; or an .xlsx workbook."},
        {.key = keys::testPath,
         .label = "Test file",
         .unsetDescription = "split from the file",
         .help = "Test rows with the same columns. Without data.n, all rows of both files are used, in order.",
         .isAdvanced = true},
        makeInferredParameter(
            keys::targetColumn, "Target column", "The column to predict, by name.",
            {.unsetDescription = "the last used column that is not constant and is at least half non-missing"}),
        makeInferredParameter(
            keys::task, "Task",
            "With auto, the task is classification if the target is categorical or contains only 0 and 1.",
            {.defaultValue = "auto", .choices = {"auto", "regression", "classification"}}),
    };
    parameters.insert(parameters.end(), getLayoutParameters().begin(), getLayoutParameters().end());
    const Parameters cellParameters{
        makeInferredParameter(keys::categories, "Categories",
                              "Columns to read as categories, even if they contain numbers."),
        makeInferredParameter(
            keys::otherColumns, "Other columns",
            "The role of the columns that are not listed in another key. Saving a study sets it to numbers, "
            "so that no role is inferred when the study is opened.",
            {.unsetDescription = "inferred", .choices = {"numbers"}}),
        makeInferredParameter(keys::groupColumn, "Group by",
                              "Rows with the same value in this column are never divided between the training and test "
                              "sets of a split or fold. The column is not a feature.",
                              {.unsetDescription = "no groups"}),
        makeInferredParameter(keys::duplicates, "Duplicates",
                              "With group, rows with identical features are never divided between the training and "
                              "test sets of a split or fold.",
                              {.defaultValue = "split", .choices = {"split", "group"}}),
        makeInferredParameter(
            keys::dateOrder, "Date order",
            "The order of day and month. Required only if all dates in a column are ambiguous, such as 01/02/2026.",
            {.choices = {"day_first", "month_first"}}),
        makeInferredParameter(keys::testLayout, "Test file's layout",
                              "The layout keys of the test file, such as header_line=1."),
        makeInferredParameter(
            keys::missing, "Missing cells",
            "With fill, missing text is a separate category, missing numbers are imputed with the training median, and "
            "only rows without a target are dropped. With drop, every row with a missing value is dropped.",
            {.defaultValue = "fill", .choices = {"fill", "drop"}}),
        makeInferredParameter(
            keys::missingMarkers, "Missing-value markers",
            "The markers that denote a missing value, such as -999, or age=-999 for a single column. Empty "
            "cells are always missing, as are NA, ? and similar markers in numeric columns."),
        makeInferredParameter(
            keys::spellings, "Spellings",
            "With merge, text values that differ only in case, spacing or a final period are one category, "
            "and so are True, yes and 1. With exact, they are distinct.",
            {.defaultValue = "merge", .choices = {"merge", "exact"}}),
        makeInferredParameter(
            keys::rules, "Rules",
            "Set when a study of format 1 or 2 is opened, because those formats infer the column roles and layout with "
            "different rules. Saving replaces this key with the explicit settings that those rules produce.",
            {.unsetDescription = "the current rules", .choices = {"format1", "format2"}}),

        {.key = keys::constantFeatures,
         .label = "Constant features",
         .defaultValue = "clamp",
         .choices = {"clamp", "keep"},
         .help = "A feature that is constant in the training samples has zero standard deviation and cannot be scaled. "
                 "With clamp, its test values are limited to within 1 of the constant. With keep, they stay in their "
                 "original units, so a single sample can dominate the error.",
         .isAdvanced = true},
    };
    parameters.insert(parameters.end(), cellParameters.begin(), cellParameters.end());
    return addCommonParameters(std::move(parameters), true, RowPool::defaultRowCountDescription);
}

} // namespace

std::shared_ptr<const DataSource> encodeTable(const TablePlan& plan) {
    assert(plan.table != nullptr && plan.targetIndex < plan.columns.size());
    return std::make_shared<TableSource>(plan);
}

extern const SourceKind tableSource{
    .key = "table",
    .label = "Table",
    .help = "Tabular data from a file. Categorical columns are one-hot encoded.",
    .parameters = makeTableParameters(),
    .open =
        [](const Settings& originalSettings, const ProgressCallback& progress) {
            Settings settings = originalSettings;
            const RawTable table = readMigratedTable(settings, progress);
            return encodeTable(makeTablePlan(table, settings));
        },
    .hasColumns = true,
};

} // namespace gac
