#pragma once

#include "core/base/types.h"

namespace gac {

enum class DateOrder { DayFirst, MonthFirst };

/// A date in days since 1970, or a duration in seconds. `dayFirst` or `monthFirst` is NaN if the cell is not a valid
/// date in the corresponding DateOrder.
struct CellTime {
    double dayFirst, monthFirst;
    bool isDuration = false;
    bool hasTwoFields = false; ///< True for a value such as 9:30, which is parsed as minutes and seconds.
};

/// Parses the date formats that parseCellDate() does not support: 31/12/2026, 12/31/26 1:05 PM, 31 Dec 2026, 2026-12
/// and 2026-Q4. Also parses durations and times of day: 1:57:24, 57:24, 2 days 01:57:24, 1h 57m and PT1H57M.
std::optional<CellTime> parseCellTime(std::string_view cell);

} // namespace gac
