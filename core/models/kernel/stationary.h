#pragma once

#include "core/math/double_double.h"
#include "core/models/family.h"
#include "core/models/fit.h"

namespace gac {

/// Defines a kernel k = exp(−h(q)) of q = r²/2l². Storing the exponent h rather than k avoids cancellation in 1 − k.
struct DecayFunction {
    /// `computeExponents(values)` must replace each q with h(q), for spans of double and of DoubleDouble.
    template <class Function>
    explicit DecayFunction(Function computeExponents)
        : applyDouble(computeExponents), applyDoubleDouble(computeExponents) {}

    std::function<void(std::span<double>)> applyDouble;
    std::function<void(std::span<DoubleDouble>)> applyDoubleDouble;
};

using DecayFactory = DecayFunction (*)(const Settings&);

/// Returns a fitter for the stationary kernel that `makeDecay` defines. `data` must outlive the fitter.
std::unique_ptr<Fitter> makeStationaryFitter(const Dataset& data, DecayFactory makeDecay);

/// Returns `family` with the hyperparameters, capabilities, trends and cost that all stationary kernels share.
ModelFamily makeStationaryFamily(ModelFamily family);

} // namespace gac
