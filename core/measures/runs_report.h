#pragma once

#include "core/data/source.h"

namespace gac {

struct RunsReport {
    std::string csv; ///< The CSV table, with the hyperparameters, seed, GAC and final errors of each run.
    StringList missingValueMessages; ///< One message for each run that has a missing value.
};

/// Measures every run in `source`, which must be a run table. Includes vNE if `withEntropy` is true.
RunsReport makeRunsReport(const DataSource& source, bool withEntropy);

} // namespace gac
