#pragma once

#include "core/math/matrix.h"

namespace gac {

/// Overwrites the lower triangle of H, the top n × n block of `augmented`, with L, where LLᵀ = H. Returns the size k of
/// the largest leading block of H that is positive definite in precision T; only the first k columns are valid.
///
/// If `augmented` is the 2n × n matrix [H; I], the identity block is overwritten with U = L⁻ᵀ.
template <class T>
Index factorCholesky(MatrixX<T>& augmented);

/// Returns U = L⁻ᵀ for the leading `size` × `size` block L of `lower`.
template <class T>
MatrixX<T> invertCholesky(const MatrixX<T>& lower, Index size);

/// Returns L⁻¹ × `rhs`, where L is the leading block of `lower` with as many rows as `rhs`.
template <class T>
MatrixX<T> solveLower(const MatrixX<T>& lower, MatrixX<T> rhs);
/// Returns L⁻ᵀ × `rhs`, where L is the leading block of `lower` with as many rows as `rhs`.
template <class T>
MatrixX<T> solveUpper(const MatrixX<T>& lower, MatrixX<T> rhs);

/// The factors of A = QR from modified Gram–Schmidt. If the columns of A have unit norm, ‖QᵀQ − I‖ is about
/// `machineEpsilon<T>` × ‖R⁻¹‖.
template <class T>
struct OrthogonalFactors {
    MatrixX<T> qTransposed;
    MatrixX<T> rInverse;
};

/// Returns the QR factors of A. `transposed` is Aᵀ, so that the inner loops access contiguous memory. Returns nullopt
/// as soon as a pivot is at most `machineEpsilon<T>` / `maxRelativeError`.
template <class T>
std::optional<OrthogonalFactors<T>> factorQr(MatrixX<T> transposed);

/// Returns an orthonormal basis of the row space of `matrix` if it is rank deficient, as with one-hot columns and a
/// constant column. Returns nullopt if `matrix` has full rank, or if the rank is ambiguous because a normalized QR
/// pivot is between 1e-13 and 1e-6.
std::optional<Matrix> findDeficientRowSpace(const Matrix& matrix);

} // namespace gac
