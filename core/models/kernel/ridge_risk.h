#pragma once

#include "core/math/matrix.h"

namespace gac {

/// A regression problem with independent normal features. docs/numerics.md derives its ridge risk.
struct GaussianDesign {
    double rowCount;
    Vector variances;
    Vector signalVariances; ///< Each feature's variance times its true weight squared.
    double noiseVariance;   ///< The variance of the noise plus any signal that the features do not explain.
};

/// Returns an approximation, with 1/n corrections, of the expected test MSE of ridge regression on `design` with λ =
/// `ridge`. Returns NaN if `design.rowCount` < 20, or if fewer than 3.5 residual degrees of freedom remain, which
/// occurs near the interpolation threshold.
double computeRidgeRisk(const GaussianDesign& design, double ridge);

} // namespace gac
