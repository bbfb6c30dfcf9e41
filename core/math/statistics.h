#pragma once

#include "core/base/types.h"

namespace gac {

/// Statistics of one measure at one sweep point, over the repeats. Missing values tend to occur in the repeats with
/// extreme results, so `mean` is NaN unless every repeat has a value, and the quantiles are NaN unless at least 90% of
/// the repeats have a value.
struct SummaryStatistics {
    int count = 0;
    double mean = notANumber, median = notANumber;
    double q10 = notANumber, q25 = notANumber, q75 = notANumber, q90 = notANumber;
};

/// Returns the statistics of `values`, the non-missing results of `seedCount` repeats, and may reorder `values`.
/// Quantiles use linear interpolation.
SummaryStatistics computeSummary(std::span<double> values, int seedCount);

double computeMean(std::span<const double> values);

/// Returns the standard error of the mean of `values`, or 0 if there are fewer than two values.
double computeStandardError(std::span<const double> values);

/// Returns the median of `values`, which must not be empty. Reorders `values`.
double computeMedian(std::span<double> values);

} // namespace gac
