#pragma once

#include "core/data/source.h"
#include "core/data/table/column_roles.h"

namespace gac {

/// The role of each column of a table, taken from the settings or otherwise inferred. The table must outlive the plan.
struct TablePlan {
    struct Column {
        ColumnValues values;
        ColumnUsage usage;
        Diagnostic error; ///< The error that prevents encoding this column; empty if the column is valid.

        const std::string& name() const { return values.raw().name; }
        bool isUsed() const { return usage.role != ColumnRole::Excluded; }
        /// Returns a short description for the user, such as "3 values", "in mm, 6 missing" or "row labels".
        std::string formatDetail() const;
    };

    bool isFeature(const Column& column) const { return column.isUsed() && &column != &columns[targetIndex]; }

    /// Returns a quick fix that adds `names` to the list of columns under `key`.
    QuickFix makeListFix(std::string label, SettingKey<StringList> key, const StringList& names) const;

    const RawTable* table = nullptr;
    Settings settings; ///< The settings that the plan was created from.
    std::vector<Column> columns;
    std::size_t targetIndex = 0;
    std::optional<std::size_t> groupColumn;
    TaskType task = TaskType::Regression;
    bool dropsRows = false; ///< Whether rows with missing values are dropped.
    Diagnostics warnings;   ///< Warnings about uncertain inferences, each with the key that overrides the inference.
    /// The column roles and file layout as explicit settings, with which the file can be parsed again without
    /// inference.
    Settings parseSettings;
};

/// Returns the plan for `table`. Throws an InputError if a key in `settings` names an unknown column, or if there is no
/// valid target.
TablePlan makeTablePlan(const RawTable& table, const Settings& settings);

/// Returns the value of `data.missing_marks` that reproduces the missing cells of the used columns of `plan`. Numeric
/// codes such as −999 are listed only if `includesCodes` is true.
StringList listMissingMarkers(const TablePlan& plan, bool includesCodes);

/// Encodes the columns of `plan` as numbers and returns the data source. Throws the first column error as an
/// InputError.
std::shared_ptr<const DataSource> encodeTable(const TablePlan& plan);

} // namespace gac
