#include "core/data/table/plan_diagnostics.h"

#include "core/base/format.h"
#include "core/io/table/cell_parsing.h"

#include <cassert>

namespace gac {
namespace {

/// Returns the file name, line number and content of the text cell in `row` of `column`.
std::string describeCell(const RawTable& table, const RawColumn& column, std::size_t row) {
    const int id = column.getTokenId(row);
    const bool isUntracked = id == int(RawColumn::maxTokenCount) && column.tokens[id].firstRow != row;
    return concat(table.formatRowLocation(row), ": ",
                  isUntracked ? "the value" : quoteText(sanitizeUtf8(column.tokens[id].spelling)));
}

Diagnostic findTargetError(const TablePlan& plan) {
    constexpr std::size_t smallClassCount = 100;
    const TablePlan::Column& target = plan.columns[plan.targetIndex];
    const ColumnValues& values = target.values;
    if (plan.task == TaskType::Regression && target.usage.role == ColumnRole::Category && values.textCount > 0)
        return {DiagnosticCode::InvalidColumn,
                formatText("data.task=regression requires a numeric target, but the target {} contains text",
                           quoteText(target.name())),
                formatText("see {}", describeCell(*plan.table, values.raw(), *values.firstTextRow)),
                keys::task,
                {{"Use classification", keys::task, "classification"}}};
    const std::size_t maxClassCount = std::clamp(values.getValueCount() / 2, smallClassCount, RawColumn::maxTokenCount);
    if (plan.task == TaskType::Classification &&
        values.distinctTokens.size() + values.countDistinctNumbers(maxClassCount) > maxClassCount)
        return {DiagnosticCode::InvalidColumn,
                formatText(
                    "the target {} has more than {} distinct values, which is the limit for data.task=classification",
                    quoteText(target.name()), maxClassCount),
                "", keys::task};
    return {};
}

void addIntegerTargetWarning(const TablePlan& plan, Diagnostics& warnings) {
    constexpr std::size_t maxValueCount = 20;
    const ColumnValues& values = plan.columns[plan.targetIndex].values;
    const std::size_t valueCount = values.countDistinctNumbers(maxValueCount);
    if (plan.task == TaskType::Regression && plan.settings.getValueOr(keys::task, "auto") == "auto" &&
        valueCount <= maxValueCount && 2 * valueCount <= values.getValueCount() && values.hasOnlyIntegers())
        warnings.push_back({DiagnosticCode::InferredColumnType,
                            formatText("The target {} has only {}, but data.task=auto selects regression",
                                       quoteText(plan.columns[plan.targetIndex].name()),
                                       formatCount(Index(valueCount), "distinct integer value")),
                            "set data.task=classification to treat the values as classes",
                            keys::task,
                            {{"Use classification", keys::task, "classification"}}});
}

void addMissingCodeWarning(const TablePlan& plan, Diagnostics& warnings) {
    const bool isInferred = !plan.settings.hasKey(keys::missingMarkers);
    StringList descriptions, markers = plan.settings.getValueOr(keys::missingMarkers);
    for (const TablePlan::Column& column : plan.columns) {
        if (!column.isUsed())
            continue;
        for (const double code : isInferred ? column.values.missingCodes : findMissingValueCodes(column.values.raw())) {
            if (!isInferred && std::ranges::count(column.values.missingCodes, code) > 0)
                continue;
            descriptions.push_back(formatText("{} in {}", formatExactNumber(code), quoteText(column.name())));
            markers.push_back(concat(column.name(), '=', formatExactNumber(code)));
        }
    }
    if (descriptions.empty())
        return;
    warnings.push_back({DiagnosticCode::MissingValueCode,
                        concat(isInferred ? "Numeric codes are treated as missing values: "
                                          : "Possible missing-value codes are treated as numbers: ",
                               formatList(descriptions)),
                        "set data.missing_marks to specify which values are missing",
                        keys::missingMarkers,
                        {{isInferred ? "Keep as a value" : "Treat as missing", keys::missingMarkers,
                          isInferred ? listMissingMarkers(plan, false) : markers}}});
}

} // namespace

Diagnostic findColumnError(const TablePlan& plan, const TablePlan::Column& column) {
    assert(plan.table != nullptr && plan.targetIndex < plan.columns.size());
    assert(column.isUsed());
    const RawTable& table = *plan.table;
    const ColumnValues& values = column.values;
    const std::string columnLabel = "column " + quoteText(column.name()), path = table.path.string();
    const auto makeError = [&](std::string message, std::string hint = {}) {
        Diagnostic error{DiagnosticCode::InvalidColumn, std::move(message), std::move(hint)};
        if (plan.isFeature(column))
            error.quickFixes = {plan.makeListFix("Exclude column", keys::ignore, {column.name()})};
        return error;
    };
    if (const Diagnostic error = plan.isFeature(column) ? Diagnostic() : findTargetError(plan))
        return error;
    if (column.usage.role == ColumnRole::Category) {
        if (values.raw().tokens.size() > RawColumn::maxTokenCount ||
            values.countDistinctNumbers(RawColumn::maxTokenCount) > RawColumn::maxTokenCount)
            return makeError(
                formatText("{}: {} has more than {} distinct values, which is the limit for a categorical column", path,
                           columnLabel, RawColumn::maxTokenCount));
        return {};
    }
    if (column.usage.hasUnexpectedText) {
        Diagnostic error =
            makeError(formatText("{} in {} is not a {}{}", describeCell(table, values.raw(), *values.firstTextRow),
                                 columnLabel, values.dateCount > 0 ? "date" : "number",
                                 values.numberCount > 0 ? ", but must have the same type as the other values" : ""),
                      "correct the cell, or add the column to data.numbers (text is then treated as missing), "
                      "data.categories or data.ignore");
        error.quickFixes.insert(error.quickFixes.begin(),
                                {plan.makeListFix("Treat text as missing", keys::numbers, {column.name()}),
                                 plan.makeListFix("Treat as categorical", keys::categories, {column.name()})});
        error.quickFixes.erase(error.quickFixes.begin(), error.quickFixes.begin() + (values.numberCount == 0 ? 1 : 0));
        return error;
    }
    if (values.numberCount == 0)
        return makeError(
            formatText("{}: {} is treated as numeric and requires at least 1 number, got 0", path, columnLabel));
    if (values.firstOutOfRangeRow)
        return makeError(formatText("{}: {} in {} is infinite or outside the range ±1e100",
                                    table.formatRowLocation(*values.firstOutOfRangeRow),
                                    formatExactNumber(values.getNumber(*values.firstOutOfRangeRow)), columnLabel));
    for (const auto& [count, kind] : {std::pair{values.dateCount, "dates"}, {values.durationCount, "durations"}})
        if (count > 0 && count < values.numberCount)
            return makeError(
                formatText("{}: {} must have a single type, but mixes {} with numbers: {} of {} values are {}", path,
                           columnLabel, kind, count, values.numberCount, kind),
                "correct the column, or add it to data.categories or data.ignore");
    if (const auto row = values.ambiguousClockRow;
        row && std::ranges::count(plan.settings.getValueOr(keys::numbers), column.name()) == 0)
        return {
            DiagnosticCode::InvalidColumn,
            formatText(
                "{} in {} is ambiguous because other times have three fields: its first field may be hours or minutes",
                describeCell(table, values.raw(), *row), columnLabel),
            "for minutes, add the column to data.numbers; for hours, append the seconds",
            keys::numbers,
            {plan.makeListFix("Read as minutes and seconds", keys::numbers, {column.name()})}};
    if (values.ambiguousDateRow)
        return {DiagnosticCode::AmbiguousDateOrder,
                formatText("{} in {} is ambiguous: the day or the month may come first, so data.date_order is required",
                           describeCell(table, values.raw(), *values.ambiguousDateRow), columnLabel),
                "set data.date_order to day_first or month_first",
                keys::dateOrder,
                {{"Day first", keys::dateOrder, "day_first"}, {"Month first", keys::dateOrder, "month_first"}}};
    return {};
}

Diagnostics listPlanWarnings(const TablePlan& plan) {
    assert(plan.table != nullptr && plan.targetIndex < plan.columns.size());
    std::map<std::string, std::vector<const TablePlan::Column*>> excludedByReason;
    StringList codedColumns, mergedSpellings, literalMarkers;
    for (const TablePlan::Column& column : plan.columns) {
        const ColumnValues& values = column.values;
        if (!column.isUsed()) {
            if (column.usage.isInferred)
                excludedByReason[column.usage.reason].push_back(&column);
            continue;
        }
        if (!column.usage.reason.empty())
            codedColumns.push_back(quoteText(column.name()));
        const bool reportsSpellings = column.usage.role == ColumnRole::Category || values.textCount == 0;
        for (std::size_t i = 0; reportsSpellings && i < values.mergedSpellings.size(); i += 2)
            mergedSpellings.push_back(sanitizeUtf8(
                concat(quoteText(values.mergedSpellings[i]), " = ", quoteText(values.mergedSpellings[i + 1]))));
        if (!values.literalMarkers.empty() && !values.raw().isCategory && !plan.settings.hasKey(keys::missingMarkers))
            literalMarkers.push_back(
                formatText("{} in {}", quoteText(values.literalMarkers[0]), quoteText(column.name())));
    }
    Diagnostics warnings;
    for (const auto& [reason, columns] : excludedByReason) {
        StringList names;
        std::ranges::transform(columns, std::back_inserter(names), &TablePlan::Column::name);
        Diagnostic& warning = warnings.emplace_back(Diagnostic{
            DiagnosticCode::ExcludedColumn, formatText("Columns excluded as {}: {}", reason, formatQuotedList(names)),
            "to use a column, add it to data.numbers or data.categories"});
        if (const ColumnValues& values = columns[0]->values;
            columns.size() == 1 && values.textCount == 0 && values.numberCount > 0)
            warning.quickFixes = {plan.makeListFix("Use as a feature", keys::numbers, names)};
    }
    addIntegerTargetWarning(plan, warnings);
    addMissingCodeWarning(plan, warnings);
    const auto addWarning = [&](const char* inference, const StringList& items, const char* hint, AnyKey key,
                                std::vector<QuickFix> fixes = {}) {
        if (!items.empty())
            warnings.push_back({DiagnosticCode::InferredColumnType, concat(inference, ": ", formatList(items)), hint,
                                key, std::move(fixes)});
    };
    addWarning("Columns that mix at most 10 distinct integers with text are treated as categorical", codedColumns,
               "add a column to data.numbers to treat its text values as missing", keys::numbers);
    addWarning("Spelling variants are merged into one value", mergedSpellings,
               "set data.spellings=exact to treat each spelling as a separate value", keys::spellings,
               {{"Keep spellings distinct", keys::spellings, "exact"}});
    addWarning("Possible missing-value markers are treated as categories", literalMarkers,
               "set data.missing_marks to specify which values are missing", keys::missingMarkers);
    return warnings;
}

} // namespace gac
