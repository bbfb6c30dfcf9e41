#pragma once

#include "core/study/study.h"

namespace gac {

/// Returns candidate lists of round tick values in `range`, in order of preference. An axis uses the first list whose
/// labels fit.
std::vector<std::vector<double>> listTickCandidates(AxisScale scale, Interval range, bool isInteger);

std::vector<double> computeMinorTicks(AxisScale scale, Interval range);

/// Formats a tick value, such as "0.01", "10⁻⁵", "2×10⁶", or "1−10⁻⁵" on a logit scale.
std::string formatTick(double value, AxisScale scale);

} // namespace gac
