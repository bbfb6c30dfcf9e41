#pragma once

#include "core/data/table/table_plan.h"

namespace gac {

// findColumnError() and listPlanWarnings() require that the column roles, the target and the task of `plan` are set.

/// Returns the error that prevents encoding `column` of `plan` in its role, or an empty Diagnostic if there is none.
/// `column` must not be excluded.
Diagnostic findColumnError(const TablePlan& plan, const TablePlan::Column& column);

/// Returns one warning for each type of uncertain inference in `plan`, listing all affected columns.
Diagnostics listPlanWarnings(const TablePlan& plan);

} // namespace gac
