#pragma once

#include <span>

namespace gac {

// This header declares vectorized in-place functions that are accurate to two rounding errors on every processor. Only
// glibc on x86 provides a vectorized cos() and exp(), and their results depend on the element's index in the array.

/// Replaces each x in `values` by cos x.
void applyCosine(std::span<double> values);

/// Replaces each x in `values` by exp(−x). Requires x ≥ 0.
void applyNegativeExp(std::span<double> values);

} // namespace gac
