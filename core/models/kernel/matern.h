#pragma once

#include <span>

namespace gac {

/// Replaces each q = r²/2l² in `values` with −log k, where k is the Matérn kernel of order `nu`. T is double or
/// DoubleDouble. The error bound on −log k is relative, so 1 − k can be computed from it without cancellation.
template <class T>
void computeMaternExponents(double nu, std::span<T> values);

} // namespace gac
