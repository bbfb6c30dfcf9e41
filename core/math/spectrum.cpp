#include "core/math/spectrum.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/math/band_reduction.h"
#include "core/math/gemm.h"

#include <cassert>

// NOLINTBEGIN(readability-identifier-naming): LAPACK's names
extern "C" void dsterf_(const int* n, double* diagonal, double* offDiagonal, int* info);
extern "C" void dlasq1_(const int* n, double* diagonal, double* offDiagonal, double* work, int* info);
// NOLINTEND(readability-identifier-naming)

namespace gac {
namespace {

/// A tridiagonal or bidiagonal matrix, with LAPACK's status code. LAPACK overwrites `diagonal` with the spectrum.
struct CondensedMatrix {
    Vector diagonal, offDiagonal;
    int info = 0;
};

Vector computeCondensedSpectrum(const Vector& diagonal, const Vector& offDiagonal,
                                void (*solve)(int, CondensedMatrix&)) {
    constexpr Index maxSynchronousSize = 800; // LAPACK takes about 10 ms for a matrix of this size.
    if (!diagonal.allFinite() || !offDiagonal.allFinite())
        throw MeasureUnavailableError(
            DiagnosticCode::OutOfRange,
            "the spectrum requires finite values, but the kernel matrix overflows double precision (maximum 1.8e308)",
            "reduce the scale of the features");
    const auto condensed = std::make_shared<CondensedMatrix>(CondensedMatrix{diagonal, Vector::Zero(diagonal.size())});
    condensed->offDiagonal.head(offDiagonal.size()) = offDiagonal;
    const auto runSolver = [condensed, solve] { solve(int(condensed->diagonal.size()), *condensed); };
    if (diagonal.size() <= maxSynchronousSize)
        runSolver();
    else
        runCancellable(runSolver);
    if (condensed->info != 0)
        throw MeasureUnavailableError(
            DiagnosticCode::InsufficientPrecision,
            formatText(
                "the LAPACK eigenvalue solver did not converge for the kernel matrix (expected info = 0, got {})",
                condensed->info));
    std::ranges::sort(condensed->diagonal, std::greater());
    return condensed->diagonal;
}

/// Returns the pivoted Cholesky factor of `matrix`, truncated when no residual diagonal entry exceeds `tolerance`.
/// Returns nullopt if the rank exceeds `maxRank`.
std::optional<Matrix> computePivotedCholesky(const Matrix& matrix, double tolerance, Index maxRank) {
    assert(matrix.rows() == matrix.cols());
    Matrix root(matrix.rows(), maxRank);
    Vector residualDiagonal = matrix.diagonal();
    Index rank = 0;
    for (Index pivot = 0; residualDiagonal.maxCoeff(&pivot) > tolerance; ++rank) {
        throwIfCancelled();
        if (rank == maxRank)
            return std::nullopt;
        auto column = root.col(rank);
        column = matrix.col(pivot);
        column.noalias() -= root.leftCols(rank) * root.row(pivot).head(rank).transpose();
        column /= std::sqrt(residualDiagonal[pivot]);
        residualDiagonal -= column.cwiseAbs2();
        residualDiagonal[pivot] = 0;
    }
    return root.leftCols(rank);
}

} // namespace

Vector computeSymmetricSpectrum(Matrix matrix) {
    if (matrix.rows() < 2)
        return matrix.diagonal();
    reduceToTridiagonal(matrix);
    return computeCondensedSpectrum(matrix.diagonal(), matrix.diagonal(-1), [](int n, CondensedMatrix& d) {
        dsterf_(&n, d.diagonal.data(), d.offDiagonal.data(), &d.info);
    });
}

Vector computeSingularValues(Matrix matrix) {
    if (matrix.rows() < 2)
        return matrix.diagonal().cwiseAbs();
    reduceToBidiagonal(matrix);
    return computeCondensedSpectrum(matrix.diagonal(), matrix.diagonal(1), [](int n, CondensedMatrix& d) {
        Vector work(4 * Index(n));
        dlasq1_(&n, d.diagonal.data(), d.offDiagonal.data(), work.data(), &d.info);
    });
}

Matrix computeSemidefiniteRoot(const Matrix& matrix, double tolerance) {
    return computePivotedCholesky(matrix, tolerance, matrix.rows()).value_or(Matrix());
}

Vector computeSemidefiniteSpectrum(Matrix matrix) {
    constexpr double relativeTolerance = 4e-15; // The tolerance is about 20 ε times the largest diagonal entry.
    const Index n = matrix.rows(), maxCholeskyRank = std::min(3 * n / 4, 40 + n / 16);
    const auto root = computePivotedCholesky(matrix, relativeTolerance * matrix.diagonal().maxCoeff(), maxCholeskyRank);
    return computeSymmetricSpectrum(root ? computeGramMatrix(root->transpose()) : std::move(matrix)).cwiseMax(0);
}

} // namespace gac
