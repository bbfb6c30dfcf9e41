#pragma once

#include "core/math/matrix.h"

namespace gac {

/// Returns the singular values of the square `matrix`, in descending order.
Vector computeSingularValues(Matrix matrix);

/// Returns the eigenvalues of the symmetric `matrix`, in descending order.
Vector computeSymmetricSpectrum(Matrix matrix);

/// Returns the eigenvalues of the positive semidefinite n × n `matrix`, in descending order. If its rank r is at most
/// min(3n/4, 40 + n/16), this costs O(nr²) instead of O(n³), and the other n − r eigenvalues are omitted.
Vector computeSemidefiniteSpectrum(Matrix matrix);

/// Returns a low-rank factor F with FFᵀ ≈ `matrix`, by pivoted Cholesky factorization. The factorization stops when no
/// residual diagonal entry exceeds `tolerance`.
Matrix computeSemidefiniteRoot(const Matrix& matrix, double tolerance);

} // namespace gac
