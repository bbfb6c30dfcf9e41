#pragma once

#include "core/base/types.h"

namespace gac {

enum class TaskType { Regression, Classification };

struct RunTable;

/// The dimensions and other seed-independent properties of a dataset.
struct DataShape {
    Index trainRowCount = 0, testRowCount = 0, featureCount = 0, outputCount = 1;
    Index maxTrainRowCount = 0; ///< The maximum `data.n` that leaves 1 test sample; 0 if there is no limit.
    TaskType task = TaskType::Regression;
    double typicalDistance = 1; ///< The estimated RMS distance between two samples after preprocessing.
    double targetVariance = 1;  ///< The approximate target variance in original units; 0 if unknown.

    std::shared_ptr<const RunTable> runs; ///< The table of imported runs, or null for a dataset of samples.

    bool operator==(const DataShape&) const = default;
};

/// A DataShape that is empty until the data has been loaded.
using OptionalDataShape = std::optional<DataShape>;

} // namespace gac
