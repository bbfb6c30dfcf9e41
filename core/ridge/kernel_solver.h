#pragma once

#include "core/ridge/scaled_cholesky.h"

namespace gac {

/// Solves the dual ridge problem by a Cholesky factorization of K + λI in precision T, after merging duplicate training
/// samples with RowGroups.
template <class T>
class KernelSolver : public RidgeSolver {
public:
    KernelSolver(const MatrixX<T>& kernel, TestKernelFactory<T> makeTestKernel, RowGroups groups, double ridge)
        : fullSolver_(*this), rowGroups_(std::move(groups)), ridge_(ridge),
          rowCounts_{kernel.rows(), std::numeric_limits<Index>::max()}, makeTestKernel_(std::move(makeTestKernel)),
          mergedKernel_(hasDuplicateRows() ? mergeKernelRows(kernel) : MatrixX<T>()),
          kernel_(hasDuplicateRows() ? mergedKernel_ : kernel), factor_(kernel_, ridge) {}

    /// Constructs the solver for the first `rowCounts` samples of `fullSolver`, which must have no merged samples and a
    /// dense test kernel.
    KernelSolver(const KernelSolver& fullSolver, RowCounts rowCounts, ScaledCholesky<T> leadingFactor)
        : fullSolver_(fullSolver), rowGroups_(rowCounts.train), ridge_(fullSolver.ridge_), rowCounts_(rowCounts),
          makeTestKernel_(fullSolver.makeTestKernel_), kernel_(fullSolver.kernel_), factor_(std::move(leadingFactor)) {}

    bool isUsable() const { return factor_.isUsable(); }

    const ScaledCholesky<T>& factor() const { return factor_; }

    RidgeSolution solve(const TrainTestMatrices& responses) const override {
        const MatrixX<T> scaledSolution =
            factor_.solve(factor_.scales().asDiagonal() * rowGroups_.mergeResponses<T>(responses.train));
        return makeSolution(responses, scaledSolution, predictTestRows(scaledSolution));
    }

    /// Returns the residuals, the squared RKHS norm and their error estimates, given `scaledSolution`, which is the
    /// solution a of Ha = sy, and the test `predictions`.
    RidgeSolution makeSolution(const TrainTestMatrices& responses, const MatrixX<T>& scaledSolution,
                               const MatrixX<T>& predictions) const {
        const MatrixX<T> y = rowGroups_.mergeResponses<T>(responses.train);
        const MatrixX<T> alpha = factor_.scales().asDiagonal() * scaledSolution;

        const double squaredNorm =
            toDouble(factor_.isRidgeDominant() ? computeProduct(getLeadingKernel(), alpha).cwiseProduct(alpha).sum()
                                               : alpha.cwiseProduct(y).sum() - ridge_ * alpha.cwiseAbs2().sum());
        Matrix testResiduals = toDouble(responses.test.cast<T>() - predictions);

        const KernelErrorModel errorModel{factor_.conditioning(), computeNorm(scaledSolution),
                                          computeNorm(factor_.scales().asDiagonal() * y), estimateTestKernelNorm()};
        double testError = errorModel.estimateTestPredictionError(errorModel.computeGainBound());
        if (testError > maxRelativeError * testResiduals.norm())
            testError = errorModel.estimateTestPredictionError(computeNorm(predictTestRows(factor_.getProbes())));
        const double minRelativeError = factor_.getRelativeError();
        return {{makeEstimate(rowGroups_.expandResiduals<T>(T(ridge_) * alpha, responses.train), 0, minRelativeError),
                 makeEstimate(std::move(testResiduals), testError, minRelativeError)},
                {squaredNorm, std::max(errorModel.estimateRelativeNormError(squaredNorm), minRelativeError)},
                {toDouble(predictions), testError, toDouble(computeCoefficients(scaledSolution)),
                 errorModel.conditioning.computeErrorPerKernelEntry(computeNorm(alpha), rowCounts_.train)}};
    }

    ValueWithError<double> computeTrace() const override {
        return {factor_.computeHatTrace(getLeadingKernel()), factor_.getRelativeError()};
    }

    ValueWithError<double> computeTestWeight() const override {
        const TestKernel<T> testMatrix = makeTestKernel_(TestKernelFormat::Dense);
        const auto leadingTestKernel = getLeadingTestKernel(testMatrix.left);
        const VectorX<T> scales = computeRowScales();
        factor_.getInverseRoot(); // Compute the lazy inverse root before the parallel loop reads it.
        const double weight =
            sumOverBlocksInParallel(leadingTestKernel.rows(), testRowBlockSize, [&](IndexRange rowBlock) {
                MatrixX<T> entries = allocateMatrix<T>(rowBlock.size, rowGroups_.size());
                for (Index j = 0; j < entries.cols(); ++j)
                    entries.col(j) =
                        leadingTestKernel.col(rowGroups_.firstRows()[j]).segment(rowBlock.start, rowBlock.size) *
                        scales[j];
                return computeSquaredNorm(factor_.multiplyByInverse(entries) * factor_.scales().asDiagonal());
            });
        return {weight, factor_.getRelativeError()};
    }

private:
    static constexpr Index testRowBlockSize = 768;

    bool hasDuplicateRows() const { return rowGroups_.size() < rowCounts_.train; }
    auto getLeadingKernel() const { return kernel_.topLeftCorner(factor_.size(), factor_.size()); }
    auto getLeadingTestKernel(const MatrixViewX<T>& testMatrix) const {
        return testMatrix.topLeftCorner(std::min(rowCounts_.test, testMatrix.rows()), rowCounts_.train);
    }

    MatrixX<T> mergeKernelRows(const MatrixX<T>& kernel) const {
        const VectorX<T> weights = rowGroups_.computeWeights<T>();
        MatrixX<T> merged = allocateMatrix<T>(rowGroups_.size(), rowGroups_.size());
        for (Index j = 0; j < merged.cols(); ++j) {
            throwIfCancelled();
            merged.col(j) =
                weights.cwiseProduct(kernel(rowGroups_.firstRows(), rowGroups_.firstRows()[j])) * weights[j];
        }
        return merged;
    }

    VectorX<T> computeRowScales() const { return rowGroups_.computeWeights<T>().cwiseProduct(factor_.scales()); }

    /// Converts `scaledSolution`, which solves the scaled problem with merged samples, to the dual coefficients of the
    /// original training samples.
    MatrixX<T> computeCoefficients(const MatrixX<T>& scaledSolution) const {
        MatrixX<T> expanded = MatrixX<T>::Zero(rowCounts_.train, scaledSolution.cols());
        expanded(rowGroups_.firstRows(), Eigen::indexing::all) = computeRowScales().asDiagonal() * scaledSolution;
        return expanded;
    }

    MatrixX<T> predictTestRows(const MatrixX<T>& scaledSolution) const {
        const TestKernel<T> testMatrix = makeTestKernel_(TestKernelFormat::DenseOrFactored);
        if (testMatrix.right.cols() == 0)
            return computeProduct(getLeadingTestKernel(testMatrix.left), computeCoefficients(scaledSolution));
        return computeProduct(
            testMatrix.left,
            MatrixX<T>(computeProduct(computeCoefficients(scaledSolution).transpose(), testMatrix.right).transpose()));
    }

    /// Returns ‖K*s‖, the norm of the scaled test kernel, or an upper bound on that norm. The bound holds because the
    /// rows of s × TestKernel::right have norm at most 1, and the test samples of `fullSolver_` include the test
    /// samples of this solver.
    double estimateTestKernelNorm() const {
        const TestKernel<T> testMatrix = makeTestKernel_(TestKernelFormat::DenseOrFactored);
        const Vector& squaredNorms = fullSolver_.testSquaredNorms_.get([&] {
            return Vector::NullaryExpr(testMatrix.left.cols(),
                                       [&](Index j) { return computeSquaredNorm(testMatrix.left.col(j)); });
        });
        if (testMatrix.right.cols() > 0)
            return std::sqrt(squaredNorms.sum() * double(rowGroups_.size()));
        const Vector scales = toDouble(computeCoefficients(VectorX<T>::Ones(rowGroups_.size())));
        return std::sqrt(squaredNorms.head(rowCounts_.train).dot(scales.cwiseAbs2()));
    }

    const KernelSolver& fullSolver_;
    RowGroups rowGroups_;
    double ridge_;
    RowCounts rowCounts_;
    TestKernelFactory<T> makeTestKernel_;
    MatrixX<T> mergedKernel_;
    const MatrixX<T>& kernel_;
    ScaledCholesky<T> factor_;
    Lazy<Vector> testSquaredNorms_; ///< The squared norm of each column of TestKernel::left.
};

} // namespace gac
