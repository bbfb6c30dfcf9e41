#pragma once

#include "core/kernels/feature_kernel.h"
#include "core/models/kernel/ridge_fitter.h"

namespace gac {

/// Defines the kernel weight × (φ·φ′)^power by its explicit features φ.
struct FeatureMap {
    std::function<MatrixView(Split)> getValues;
    /// Returns the features of a split in double-double precision.
    std::function<MatrixX<DoubleDouble>(Split)> computePreciseValues;
    /// Returns the Gram matrix ΦΦᵀ for the training split, or Φ*Φᵀ for the test split.
    std::function<Matrix(Split)> computeGram;
    std::function<const RowGroups&()> getRowGroups;
    int power = 1;
    double weight = 1;
    double errorFactor = 1;         ///< The features' rounding error, as in RidgeModel::errorFactor.
    bool mayBeCollinear = true;     ///< Whether the features can be exactly linearly dependent.
    const char* precisionHint = ""; ///< The hint that is reported if no solver meets maxRelativeError.
};

/// Returns the ridge model for `featureMap`. `data` must outlive the model.
std::unique_ptr<RidgeModel> makeFeatureModel(const Dataset& data, FeatureMap featureMap);

/// Returns the number of monomials of degree `power` in `featureCount` variables.
double countMonomials(double featureCount, double power);

/// Returns the cost of fitting the kernel (φ·φ′)^power with `featureCount` features.
FitCost estimateFeatureModelCost(double featureCount, double power, const DataShape& shape,
                                 FitRequirements requirements);

} // namespace gac
