#pragma once

#include "core/sweep/statistics/sweep_results.h"

namespace gac {

/// Returns a figure caption that describes the settings of panel `study.page.panelNumber`, or of all panels if
/// `panelNumber` is 0. `results` must be complete.
std::string buildCaption(const Study& study, const SweepResultsList& results);

} // namespace gac
