#pragma once

#include "core/data/dataset.h"
#include "core/params/settings.h"

namespace gac {

/// A Gaussian distribution over a function's values at a finite set of inputs.
struct GaussianProcess {
    Vector mean;
    Matrix covariance;
    double roundingError = 0; ///< The estimated absolute error of an entry of `covariance`.

    /// Returns `pathCount` sample paths, one per column. Equal seeds use the same standard normal variates.
    Matrix samplePaths(Seed seed, Index pathCount) const;

    /// Returns this process converted from standardized units to the original units of the first output in `units`.
    GaussianProcess convertToOriginalUnits(const ResponseScaling& units) const;
};

/// Returns the prior N(0, K) at `inputs`. The family in `settings` must have ModelCapabilities::hasCovariance.
GaussianProcess computePriorProcess(const Settings& settings, const Dataset& data, const Matrix& inputs);

/// Returns the posterior of the first output at `inputs`, with `model.ridge` as the noise variance. Throws
/// MeasureUnavailableError if the relative error of the Cholesky factorization exceeds 100 × maxRelativeError.
GaussianProcess computePosteriorProcess(const Settings& settings, const Dataset& data, const Matrix& inputs);

/// Returns the GAC of the covariance of `process`, which measures the complexity of the sample paths rather than of the
/// model. Throws MeasureUnavailableError if a variance is below 10000 × `process.roundingError`.
double computeCovarianceComplexity(const GaussianProcess& process);

} // namespace gac
