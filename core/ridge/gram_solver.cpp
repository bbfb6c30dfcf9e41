#include "core/ridge/scaled_cholesky.h"

#include <cassert>

namespace gac {
namespace {

/// Solves the primal ridge problem by a Cholesky factorization of ΦᵀΦ + λI.
class GramSolver : public RidgeSolver {
public:
    using RowPrefixMap = Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>;

    /// Constructs a solver for the first `rowCounts` rows of `features` and `testFeatures`. `gram` is ΦᵀΦ of those
    /// training rows.
    GramSolver(const MatrixView& features, const MatrixView& testFeatures, RowCounts rowCounts, Matrix gram,
               double ridge)
        : features_(features.data(), rowCounts.train, features.cols(), features.rows()),
          testFeatures_(testFeatures.data(), rowCounts.test, features.cols(), testFeatures.rows()),
          gram_(std::move(gram)), factor_(gram_, ridge) {}

    bool isUsable() const { return factor_.isUsable(); }

    RidgeSolution solve(const TrainTestMatrices& responses) const override {
        const TrainTestMatrices y = takeFirstRows(responses, {features_.rows(), testFeatures_.rows()});
        const Eigen::DiagonalMatrix<double, Eigen::Dynamic> scales(factor_.scales());
        const Matrix scaledSolution = factor_.solve(scales * computeTransposedProduct(features_, y.train));
        const Matrix weights = scales * scaledSolution;

        Matrix predictions = computeProduct(testFeatures_, weights);
        Matrix trainResiduals = y.train - computeProduct(features_, weights), testResiduals = y.test - predictions;

        const GramErrorModel errorModel{factor_.conditioning(), scaledSolution.norm(), y.train.norm(),
                                        (scales * gram_.diagonal().cwiseSqrt()).norm()};
        double testError =
            errorModel.estimateErrorFromNorm(testNorm_.get([&] { return (testFeatures_ * scales).norm(); }));
        double weightError = errorModel.estimateErrorFromNorm(factor_.scales().maxCoeff());
        if (testError > maxRelativeError * testResiduals.norm() || weightError > maxRelativeError * weights.norm()) {
            const Matrix probes = scales * factor_.getProbes();
            testError = errorModel.estimateErrorFromGain(computeProduct(testFeatures_, probes).norm());
            weightError = errorModel.estimateErrorFromGain(probes.norm());
        }
        const double minRelativeError = factor_.getRelativeError();
        return {{makeEstimate(std::move(trainResiduals), errorModel.estimateTrainPredictionError(), minRelativeError),
                 makeEstimate(std::move(testResiduals), testError, minRelativeError)},
                {weights.squaredNorm(), std::max(toRelativeError(weights.norm(), weightError), minRelativeError)},
                {std::move(predictions), testError}};
    }

    ValueWithError<double> computeTrace() const override {
        return {factor_.computeHatTrace(gram_), factor_.getRelativeError()};
    }

    ValueWithError<double> computeTestWeight() const override {
        const Eigen::DiagonalMatrix<double, Eigen::Dynamic> scales(factor_.scales());
        Matrix weightMap = factor_.multiplyByInverse(evaluateInParallel(testFeatures_ * scales));
        const double error = factor_.conditioning().estimateGramWeightError(
            weightMap.squaredNorm(), factor_.scales().cwiseAbs2().dot(gram_.diagonal()));
        assignInParallel(weightMap, weightMap * scales);
        const double weight = computeProduct(weightMap, gram_).cwiseProduct(weightMap).sum();
        return {weight, std::max(toRelativeError(std::abs(weight), error), factor_.getRelativeError())};
    }

private:
    RowPrefixMap features_, testFeatures_;
    Matrix gram_;
    ScaledCholesky<double> factor_;
    Lazy<double> testNorm_;
};

/// Creates the solvers of a sample-size sweep with explicit features. It factorizes the kernel matrix if the sample
/// count is at most `features_.cols()`, and otherwise the running sum ΦᵀΦ in `gram_`.
class FeatureSampleSizePath {
public:
    FeatureSampleSizePath(const MatrixView& features, const MatrixView& testFeatures, double ridge)
        : features_(features), testFeatures_(testFeatures), ridge_(ridge) {}

    std::unique_ptr<RidgeSolver> makeSolver(const PathPoint& point, Index testRowCount) {
        assert(point.indexInBatch >= 0 && point.indexInBatch < std::ssize(point.batchValues));
        const RowCounts rowCounts{Index(point.batchValues[point.indexInBatch]), testRowCount};
        assert(rowCounts.train <= features_.rows() && rowCounts.test <= testFeatures_.rows());
        if (rowCounts.train <= features_.cols())
            return kernelPath_.get([&] { return makeKernelPath(); })(point, testRowCount);
        const auto prefixFeatures = features_.topRows(rowCounts.train);
        return discardIfUnusable(std::make_unique<GramSolver>(
            features_, testFeatures_, rowCounts,
            gram_(prefixFeatures.transpose(), prefixFeatures, TriangularStructure::LowerResult), ridge_));
    }

private:
    SampleSizePath makeKernelPath() {
        const auto prefixFeatures = features_.topRows(features_.cols());
        kernels_ = {computeGramMatrix(prefixFeatures), computeProduct(testFeatures_, prefixFeatures.transpose())};
        return makeSampleSizePath(kernels_.train, [this] { return makeMatrixView(kernels_.test); }, ridge_);
    }

    MatrixView features_, testFeatures_;
    double ridge_;
    TrainTestMatrices kernels_;
    Lazy<SampleSizePath> kernelPath_;
    IncrementalProduct gram_;
};

} // namespace

std::unique_ptr<RidgeSolver> makeGramSolver(const MatrixView& features, const MatrixView& testFeatures, double ridge) {
    assert(features.cols() == testFeatures.cols());
    return discardIfUnusable(std::make_unique<GramSolver>(features, testFeatures,
                                                          RowCounts{features.rows(), testFeatures.rows()},
                                                          computeGramMatrix(features.transpose()), ridge));
}

SampleSizePath makeSampleSizePath(const MatrixView& features, const MatrixView& testFeatures, double ridge) {
    const auto path = std::make_shared<FeatureSampleSizePath>(features, testFeatures, ridge);
    return [path](const PathPoint& point, Index testRowCount) { return path->makeSolver(point, testRowCount); };
}

} // namespace gac
