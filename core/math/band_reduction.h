#pragma once

#include "core/math/matrix.h"

// This header declares in-place, two-stage orthogonal reductions that preserve the spectrum (Bischof, Lang and Sun).
// The O(n³) stage consists of matrix products, whereas a one-stage reduction reads the whole matrix once per column.
namespace gac {

/// Reduces the symmetric `matrix` in place to tridiagonal form, stored in the diagonal and first subdiagonal. Only the
/// lower triangle is read.
void reduceToTridiagonal(Matrix& matrix);

/// Reduces the square `matrix` in place to bidiagonal form, stored in the diagonal and first superdiagonal.
void reduceToBidiagonal(Matrix& matrix);

} // namespace gac
