#pragma once

#include "core/data/dataset.h"

namespace gac {

/// Returns the test MSE for regression, or the misclassification rate for classification. `residuals` are the residuals
/// of the observed responses on the test rows of `data`.
double computeTestError(const Dataset& data, const Matrix& residuals);

} // namespace gac
