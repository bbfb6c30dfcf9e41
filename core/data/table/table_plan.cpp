#include "core/data/table/table_plan.h"

#include "core/base/format.h"
#include "core/data/table/plan_diagnostics.h"
#include "core/platform/thread_pool.h"

namespace gac {
namespace {

using Column = TablePlan::Column;

class TablePlanner {
public:
    TablePlanner(const RawTable& table, const Settings& settings)
        : table_(table), settings_(settings), columnLookup_(table.makeColumnLookup()),
          plan_{.table = &table,
                .settings = settings,
                .dropsRows = settings.getValueOr(keys::missing) == "drop",
                .warnings = table.warnings,
                .parseSettings = table.layout} {}

    TablePlan makePlan() {
        assignColumnRoles();
        chooseTarget();
        chooseTask();
        if (plan_.task == TaskType::Classification)
            excludeLeakingColumns();
        for (Column& column : plan_.columns)
            if (column.isUsed())
                column.error = findColumnError(plan_, column);
        appendDiagnostics(plan_.warnings, listPlanWarnings(plan_));
        recordRoles();
        recordCellRules();
        return std::move(plan_);
    }

private:
    Column& getTargetColumn() { return plan_.columns[plan_.targetIndex]; }

    void assignColumnRoles() {
        const std::vector<bool> ignored = columnLookup_.makeColumnMask(settings_, keys::ignore),
                                numbers = columnLookup_.makeColumnMask(settings_, keys::numbers),
                                categories = columnLookup_.makeColumnMask(settings_, keys::categories);
        if (settings_.hasKey(keys::targetColumn))
            explicitTargetIndex_ = columnLookup_.getColumnIndex(settings_[keys::targetColumn], keys::targetColumn);
        if (settings_.hasKey(keys::groupColumn))
            plan_.groupColumn = columnLookup_.getColumnIndex(settings_[keys::groupColumn], keys::groupColumn);
        if (explicitTargetIndex_ && explicitTargetIndex_ == plan_.groupColumn)
            throw InputError(DiagnosticCode::ConflictingSettings,
                             formatText("{} and {} must name different columns, but both are {}", keys::groupColumn,
                                        keys::targetColumn, quoteText(settings_[keys::groupColumn])));
        const bool othersAreNumbers = settings_.getValueOr(keys::otherColumns) == "numbers";
        const CellRules cellRules(settings_);
        for (std::size_t j = 0; j < table_.columns.size(); ++j) {
            const TimeParsing timeParsing = j == plan_.groupColumn ? TimeParsing::Never
                                            : numbers[j]           ? TimeParsing::IfMajority
                                            : categories[j]        ? TimeParsing::Never
                                                                   : TimeParsing::IfNearlyAll;
            Column& column = plan_.columns.emplace_back(Column{{table_.columns[j], cellRules, timeParsing}});
            if (j == plan_.groupColumn || (ignored[j] && j != explicitTargetIndex_))
                column.usage = {.role = ColumnRole::Excluded,
                                .reason = j == plan_.groupColumn ? "the group column" : "",
                                .isInferred = false};
            else if (numbers[j] || categories[j])
                column.usage = {.role = numbers[j] ? ColumnRole::Number : ColumnRole::Category, .isInferred = false};
            else if (othersAreNumbers && !ignored[j])
                column.usage = {.isInferred = false, .hasUnexpectedText = column.values.textCount > 0};
            else
                column.usage = inferColumnRole(column.values, table_, plan_.dropsRows);
            if (ignored[j] && numbers[j] && j != explicitTargetIndex_)
                plan_.warnings.push_back(
                    {DiagnosticCode::KeyWithoutEffect,
                     formatText("data.numbers has no effect on {}, because the column is in data.ignore",
                                quoteText(column.name())),
                     "", keys::numbers});
            if (numbers[j] && column.isUsed())
                explicitNumericColumns_.push_back(column.name());
        }
    }

    void chooseTarget() {
        const auto isSuitable = [&](const Column& column) {
            const ColumnValues& values = column.values;
            const bool varies = values.distinctTokens.size() + values.countDistinctNumbers(1) > 1;
            return column.isUsed() && varies &&
                   (!column.usage.isInferred || 2 * values.getValueCount() >= table_.rowCount());
        };
        const auto lastSuitable = std::find_if(plan_.columns.rbegin(), plan_.columns.rend(), isSuitable);
        if (!explicitTargetIndex_ && lastSuitable == plan_.columns.rend())
            throw InputError(
                DiagnosticCode::InvalidData,
                formatText("{}: the target requires a column that is not excluded, has at least 2 "
                           "distinct values and is at least 50% non-missing, but none of the {} columns qualifies",
                           table_.path, table_.columns.size()));
        plan_.targetIndex = explicitTargetIndex_.value_or(plan_.columns.rend() - lastSuitable - 1);
        if (Column& column = getTargetColumn(); !column.isUsed()) {
            const ColumnValues& values = column.values;
            const bool isText = (values.textCount > 0 && !values.timeOrder) || values.raw().isCategory;
            column.usage = {.role = isText ? ColumnRole::Category : ColumnRole::Number,
                            .hasUnexpectedText = !isText && values.textCount > 0};
        }
    }

    void chooseTask() {
        const std::string requested = settings_.getValueOr(keys::task, "auto");
        const ColumnValues& values = getTargetColumn().values;
        bool isBinary = requested == "auto" && values.countDistinctNumbers(2) == 2;
        for (std::size_t row = 0; isBinary && row < table_.rowCount(); ++row)
            isBinary = std::isnan(values.getNumber(row)) || values.getNumber(row) == 0 || values.getNumber(row) == 1;
        const bool hasClasses =
            requested == "classification" ||
            (requested == "auto" && (getTargetColumn().usage.role == ColumnRole::Category || isBinary));
        plan_.task = hasClasses ? TaskType::Classification : TaskType::Regression;
    }

    /// Excludes each feature column that leaks the target class, unless its role is explicit or it is the only
    /// remaining feature.
    void excludeLeakingColumns() {
        // A table with fewer than `minSortedRowCount` rows could be sorted by chance.
        constexpr std::size_t minSortedRowCount = 8;
        auto featureCount = std::ranges::count_if(plan_.columns, &Column::isUsed) - 1;
        for (Column& column : plan_.columns) {
            throwIfCancelled();
            if (featureCount < 2 || !plan_.isFeature(column) || !column.usage.isInferred)
                continue;
            // In a file that is sorted by class, a monotone first column predicts the class.
            const bool isSortedLabel = &column == plan_.columns.data() && column.values.textCount == 0 &&
                                       table_.rowCount() >= minSortedRowCount && !isTimeName(column.name()) &&
                                       computeIdentifierTraits(column.values, table_).isMonotone &&
                                       isSortedByClass(getTargetColumn().values, table_);
            if (isSortedLabel || duplicatesTargetClasses(column.values, getTargetColumn().values)) {
                column.usage = {ColumnRole::Excluded, isSortedLabel ? "row labels" : "equivalent to the target"};
                --featureCount;
            }
        }
    }

    void recordRoles() {
        std::map<std::string_view, StringList> lists;
        for (std::size_t j = 0; j < plan_.columns.size(); ++j)
            if (const Column& column = plan_.columns[j];
                column.usage.role != ColumnRole::Number && j != plan_.groupColumn)
                lists[column.isUsed() ? keys::categories : keys::ignore].push_back(column.name());
        if (!explicitNumericColumns_.empty())
            lists[keys::numbers] = explicitNumericColumns_;
        for (const auto& [key, names] : lists)
            plan_.parseSettings.set(key, names);
        plan_.parseSettings.set(keys::otherColumns, "numbers");
        plan_.parseSettings.set(keys::targetColumn, getTargetColumn().name());
        plan_.parseSettings.set(keys::task, plan_.task == TaskType::Regression ? "regression" : "classification");
    }

    void recordCellRules() {
        plan_.parseSettings.set(keys::missingMarkers, settings_.hasKey(keys::missingMarkers)
                                                          ? settings_[keys::missingMarkers]
                                                          : listMissingMarkers(plan_, true));
        for (const Column& column : plan_.columns)
            if (column.isUsed() && column.values.dependsOnDateOrder && !settings_.hasKey(keys::dateOrder))
                plan_.parseSettings.set(keys::dateOrder,
                                        column.values.timeOrder == DateOrder::DayFirst ? "day_first" : "month_first");
    }

    const RawTable& table_;
    const Settings& settings_;
    ColumnLookup columnLookup_;
    std::optional<std::size_t> explicitTargetIndex_;
    StringList explicitNumericColumns_;
    TablePlan plan_;
};

} // namespace

std::string TablePlan::Column::formatDetail() const {
    if (!isUsed())
        return usage.reason;
    const RawColumn& raw = values.raw();
    const bool isNumber = usage.role == ColumnRole::Number;
    const std::size_t categoryCount =
        isNumber ? 0 : values.distinctTokens.size() + values.countDistinctNumbers(RawColumn::maxTokenCount);
    StringList parts;
    if (!isNumber)
        parts.push_back(concat(categoryCount, categoryCount == 1 ? " value" : " values"));
    else if (values.dateCount + values.durationCount > 0)
        parts.emplace_back(values.dateCount > 0 ? "dates, in days" : "durations, in seconds");
    else if (!raw.unit.empty())
        parts.push_back("in " + raw.unit);
    if (usage.hasUnexpectedText)
        parts.push_back(formatCount(Index(values.textCount), "non-numeric value"));
    const std::size_t valueCount = isNumber && !usage.hasUnexpectedText ? values.numberCount : values.getValueCount();
    if (valueCount < raw.numbers.size())
        parts.push_back(formatText("{} missing", raw.numbers.size() - valueCount));
    return joinStrings(parts, ", ");
}

QuickFix TablePlan::makeListFix(std::string label, SettingKey<StringList> key, const StringList& names) const {
    StringList list = settings.getValueOr(key);
    list.insert(list.end(), names.begin(), names.end());
    return {std::move(label), key, list};
}

StringList listMissingMarkers(const TablePlan& plan, bool includesCodes) {
    std::map<std::string, std::set<std::string>> columnsByMarker;
    // `literalMarkers` holds the markers that are non-missing values in at least one column and must therefore be
    // listed per column.
    std::set<std::string> literalMarkers;
    std::set<double> codes;
    for (const Column& column : plan.columns) {
        if (!column.isUsed())
            continue;
        for (const std::string& token : column.values.missingTokens)
            columnsByMarker[toLowerCase(token)].insert(column.name());
        for (const std::string& token : column.values.literalMarkers)
            literalMarkers.insert(toLowerCase(token));
        for (const double code : includesCodes ? column.values.missingCodes : std::vector<double>()) {
            columnsByMarker[formatExactNumber(code)].insert(column.name());
            codes.insert(code);
        }
    }
    for (const Column& column : plan.columns)
        for (std::size_t row = 0; !codes.empty() && column.isUsed() && row < plan.table->rowCount(); ++row)
            if (const double value = column.values.getNumber(row); !std::isnan(value) && codes.contains(value))
                literalMarkers.insert(formatExactNumber(value));
    StringList markers;
    for (const auto& [marker, columnNames] : columnsByMarker) {
        if (!literalMarkers.contains(marker))
            markers.push_back(marker);
        else
            std::ranges::transform(columnNames, std::back_inserter(markers),
                                   [&marker = marker](const std::string& name) { return concat(name, '=', marker); });
    }
    return markers;
}

TablePlan makeTablePlan(const RawTable& table, const Settings& settings) {
    return TablePlanner(table, settings).makePlan();
}

} // namespace gac
