#pragma once

#include "core/math/split.h"
#include "core/ridge/error_estimates.h"
#include "core/ridge/row_groups.h"

namespace gac {

/// A solver's predictions for the test samples, with their error estimates.
struct TestPredictions {
    Matrix values;
    double error = 0; ///< The estimated absolute error of `values` in the Frobenius norm.
    // Only solvers that factorize the kernel set the following members.
    Matrix coefficients; ///< The dual coefficients α, with one row for each training sample.
    /// The bound on the absolute error of a test sample's prediction, divided by that sample's largest kernel entry.
    double errorPerKernelEntry = 0;
};

struct RidgeSolution {
    PerSplit<ValueWithError<Matrix>> residuals;
    ValueWithError<double> squaredNorm;
    TestPredictions testPredictions;
};

/// One factorization of a ridge problem, which is one level of the solver fallback chain.
class RidgeSolver {
public:
    virtual ~RidgeSolver() = default;

    virtual RidgeSolution solve(const TrainTestMatrices& responses) const = 0;
    /// Returns tr S, where S is the training smoother matrix.
    virtual ValueWithError<double> computeTrace() const = 0;
    /// Returns ‖S*‖², where S* is the test smoother matrix.
    virtual ValueWithError<double> computeTestWeight() const = 0;
};

/// The kernel matrix between test and training samples: `left`, or `left` × `right`ᵀ if `right` is not empty.
template <class T>
struct TestKernel {
    MatrixViewX<T> left;
    MatrixViewX<T> right{nullptr, 0, 0};
};

/// Specifies whether the caller requires a dense TestKernel or also accepts a product of two factors.
enum class TestKernelFormat { Dense, DenseOrFactored };
template <class T>
using TestKernelFactory = std::function<TestKernel<T>(TestKernelFormat)>;

// The following factories return null if the estimated relative error of the factorization exceeds `maxRelativeError`.
// The arguments that are passed by reference must outlive the solver.

/// Returns a solver that uses the Cholesky factorization of K + λI, where K is `kernel` and λ is `ridge`.
template <class T>
std::unique_ptr<RidgeSolver> makeKernelSolver(const MatrixX<T>& kernel, TestKernelFactory<T> makeTestKernel,
                                              const RowGroups& groups, double ridge);

/// Returns a solver that uses the Cholesky factorization of ΦᵀΦ + λI, where Φ is `features` and λ is `ridge`. Use this
/// solver if `features` has fewer columns than rows.
std::unique_ptr<RidgeSolver> makeGramSolver(const MatrixView& features, const MatrixView& testFeatures, double ridge);

/// Returns a solver that uses the QR factorization of [Φ; √λ I] or [Φᵀ; √λ I], where Φ is `features` and λ is `ridge`.
/// QR is slower than Cholesky, but its error grows with √κ instead of κ, the condition number of ΦᵀΦ + λI.
template <class T>
std::unique_ptr<RidgeSolver> makeOrthogonalSolver(const MatrixX<T>& features,
                                                  const std::function<MatrixX<T>()>& makeTestFeatures,
                                                  const RowGroups& groups, double ridge);

/// Identifies one λ or sample size in a batch that a RidgePath or SampleSizePath solves together. Batching replaces one
/// memory-bound matrix-vector product per element of `batchValues` by a single matrix product.
struct PathPoint {
    std::vector<double> batchValues; ///< The λ values or sample sizes of the batch, in ascending order.
    Index indexInBatch;
};

// A RidgePath or SampleSizePath creates the solvers of a sweep from one factorization, and must outlive those solvers.
// Each factory has two overloads: one for `kernel`, and one for `features` with fewer columns than rows.

/// A function that creates the solver for each λ in O(n²) time from one tridiagonalization.
using RidgePath = std::function<std::unique_ptr<RidgeSolver>(const PathPoint&)>;
RidgePath makeRidgePath(const Matrix& kernel, std::function<MatrixView()> getTestKernel);
RidgePath makeRidgePath(const MatrixView& features, const MatrixView& testFeatures);

/// A function that creates the solvers for prefixes of the training and test samples, from leading blocks of one
/// Cholesky factor or from a running sum of ΦᵀΦ. RidgeSolver::solve() takes the responses of all samples, not only of
/// the prefix.
using SampleSizePath = std::function<std::unique_ptr<RidgeSolver>(const PathPoint&, Index testRowCount)>;
SampleSizePath makeSampleSizePath(const Matrix& kernel, std::function<MatrixView()> getTestKernel, double ridge);
SampleSizePath makeSampleSizePath(const MatrixView& features, const MatrixView& testFeatures, double ridge);

/// Caches one T for each of the three most recently added response matrices, because all points of a RidgePath or
/// SampleSizePath solve for the same responses.
template <class T>
class ResponseCache {
public:
    template <class Make>
    const T& get(const Matrix& responses, Make make) const {
        for (const auto& [cachedResponses, value] : entries_)
            if (cachedResponses.cols() == responses.cols() && cachedResponses == responses)
                return value;
        if (entries_.size() == 3)
            entries_.erase(entries_.begin());
        return entries_.emplace_back(responses, make()).second;
    }

private:
    mutable std::vector<std::pair<Matrix, T>> entries_;
};

template <class Solver>
std::unique_ptr<RidgeSolver> discardIfUnusable(std::unique_ptr<Solver> solver) {
    return solver->isUsable() ? std::move(solver) : nullptr;
}

} // namespace gac
