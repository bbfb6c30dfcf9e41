#pragma once

#include <cmath>
#include <type_traits>

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
// QD uses the macro QD_FMS to compute exact products. Defining QD_FMS also removes a branch, so loops over DoubleDouble
// can be vectorized.
#define QD_FMS(a, b, c) std::fma(a, b, -(c))
#endif

namespace gac {

/// Returns a × b + c, using a fused multiply-add if the processor has the instruction. The build sets
/// -ffp-contract=off, because a compiler may contract one copy of a loop and not another, which would make results
/// depend on the code path.
template <class T>
T multiplyAdd(const T& a, const T& b, const T& c) {
#ifdef QD_FMS
    if constexpr (std::is_floating_point_v<T>)
        return std::fma(a, b, c);
#endif
    return a * b + c;
}

} // namespace gac
