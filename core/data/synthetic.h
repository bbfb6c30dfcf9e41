#pragma once

#include "core/math/matrix.h"
#include "core/params/settings.h"

namespace gac {

// This header declares the properties of synthetic data from which the model families compute theoretical results.

/// Returns the scale factor of each feature j = 1, 2, …: `data.scale` × j^(−decay/2).
Vector computeInputScales(const Settings& settings);

/// A target of the form y = x·β + noise, where β is `weights`.
struct LinearTarget {
    Vector weights;
    double noiseStdDev;
};

/// Returns the linear target that `settings` select, or std::nullopt if the target is not linear.
std::optional<LinearTarget> findLinearTarget(const Settings& settings);

/// Returns whether the synthetic target in `settings` samples its first two features along curves (moons or spirals).
bool hasCurveInputs(const Settings& settings);

/// Returns the number of features that the synthetic target in `settings` depends on, or std::nullopt if it depends on
/// all `data.d` features.
std::optional<Index> findTargetFeatureCount(const Settings& settings);

/// Returns the initial data settings that the GUI applies for the synthetic target named `target`.
Settings makeSyntheticSettings(const std::string& target);

} // namespace gac
