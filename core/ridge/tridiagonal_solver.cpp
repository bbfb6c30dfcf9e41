#include "core/base/lazy.h"
#include "core/math/gemm.h"
#include "core/math/householder.h"
#include "core/ridge/solver.h"

#include <cassert>
#include <numeric>

namespace gac {
namespace {

using BatchArray = Eigen::ArrayXXd; ///< An array with one row per λ, so that operations vectorize across λ.
using BatchVector = Eigen::ArrayXd;

/// The state that is shared by all values of λ: the tridiagonalization G = QTQᵀ, where G is K or ΦᵀΦ, and the test
/// matrix B, which is the test kernel or the test features.
struct TridiagonalProblem {
    TridiagonalProblem(Matrix gram, std::optional<MatrixView> features, std::function<MatrixView()> getTestMatrix)
        : decomposition(std::move(gram)), features(std::move(features)), getTestMatrix(std::move(getTestMatrix)),
          norm(decomposition.diagonal.lpNorm<Eigen::Infinity>() +
               2 * decomposition.offDiagonal.lpNorm<Eigen::Infinity>()),
          featuresNorm(this->features ? this->features->norm() : 1) {}

    Index size() const { return decomposition.diagonal.size(); }

    TridiagonalDecomposition decomposition;
    std::optional<MatrixView> features;
    std::function<MatrixView()> getTestMatrix;
    double norm;         ///< An upper bound on ‖T‖.
    double featuresNorm; ///< The norm ‖Φ‖ of `features`, or 1 if G is a kernel.
    Lazy<double> testNorm;
};

/// The factorizations H = T + λI = LDLᵀ for a batch of λ values, where L is unit lower bidiagonal.
class RidgeBatch {
public:
    /// The solutions for all λ values of the batch. The matrices have one block of columns per output, with one column
    /// per λ.
    struct Solution {
        Matrix weights;
        TrainTestMatrices predictions; ///< The predictions; `train` is empty unless the problem has explicit features.
        BatchVector squaredNorms, quadraticForms; ///< The values ‖a‖² and aᵀTa, where a solves Ha = Qᵀy or Ha = QᵀΦᵀy.
    };

    struct TestWeights {
        BatchVector squaredNorms, quadraticForms; ///< The values ‖X‖² and tr XTXᵀ for each λ, where X = BQH⁻¹.
    };

    RidgeBatch(const TridiagonalProblem& problem, std::vector<double> ridgeValues)
        : problem(problem), ridgeValues(std::move(ridgeValues)), inversePivots_(ridgeCount(), size()),
          multipliers_(BatchArray::Zero(ridgeCount(), size())) {
        const BatchVector ridges = toEigenVector(this->ridgeValues);
        const Vector &diagonal = problem.decomposition.diagonal, &offDiagonal = problem.decomposition.offDiagonal;
        inversePivots_.col(0) = (diagonal[0] + ridges).inverse();
        for (Index i = 1; i < size(); ++i) {
            multipliers_.col(i - 1) = offDiagonal[i - 1] * inversePivots_.col(i - 1);
            inversePivots_.col(i) = (diagonal[i] + ridges - offDiagonal[i - 1] * multipliers_.col(i - 1)).inverse();
        }
        // Compute the tridiagonal part of H⁻¹ backward from its last entry (Takahashi's recurrence).
        BatchVector entry = BatchVector::Zero(ridgeCount()), inverseTraces = entry, directTraces = entry;
        Eigen::ArrayX<bool> isDefinite = entry == 0;
        for (Index i = size(); i-- > 0;) {
            isDefinite = isDefinite && inversePivots_.col(i) > 0;
            if (i + 1 < size())
                directTraces -= 2 * offDiagonal[i] * multipliers_.col(i) * entry;
            entry = inversePivots_.col(i) + multipliers_.col(i).square() * entry;
            inverseTraces += entry;
            directTraces += diagonal[i] * entry;
        }
        // To avoid cancellation, use `directTraces` if λ exceeds `problem.norm`, and n − λ tr H⁻¹ otherwise.
        hatTraces = (ridges > problem.norm).select(directTraces, double(size()) - ridges * inverseTraces);
        inverseTraces_ = isDefinite.select(inverseTraces, notANumber);
    }

    Index ridgeCount() const { return std::ssize(ridgeValues); }
    Index size() const { return problem.size(); }

    Conditioning estimateConditioning(Index indexInBatch) const {
        Conditioning result{machineEpsilon<double>, problem.norm + ridgeValues[indexInBatch],
                            std::min(inverseTraces_[indexInBatch], 1 / ridgeValues[indexInBatch])};
        if (result.getRelativeError() > maxRelativeError / 100)
            result.inverseNorm =
                std::max(getProbes()[1].col(indexInBatch).norm(), inverseTraces_[indexInBatch] / double(size()));
        return result;
    }

    /// Returns an estimate of ‖BQH⁻¹‖ for the λ at `indexInBatch`.
    double estimateGain(Index indexInBatch) const {
        return std::sqrt(squaredGains_.get([&] {
            Vector squaredNorms = Vector::Zero(ridgeCount());
            for (const Matrix& probe : getProbes())
                squaredNorms +=
                    computeProduct(problem.getTestMatrix(), computeWeights(probe.transpose())).colwise().squaredNorm();
            return squaredNorms;
        })[indexInBatch]);
    }

    const Solution& getSolution(const Matrix& responses) const {
        return solutions_.get(responses, [&] {
            const Matrix rhs = problem.features ? computeTransposedProduct(*problem.features, responses) : responses;
            const Matrix rotated = problem.decomposition.multiplyByQ(rhs.transpose());
            Solution batchSolution{.squaredNorms = BatchVector::Zero(ridgeCount()),
                                   .quadraticForms = BatchVector::Zero(ridgeCount())};
            Matrix solutions(ridgeCount() * responses.cols(), size());
            for (Index outputIndex = 0; outputIndex < responses.cols(); ++outputIndex) {
                const BatchArray a = multiplyByInverse(rotated.row(outputIndex).replicate(ridgeCount(), 1));
                for (Index i = 0; i < size(); ++i) {
                    batchSolution.squaredNorms += a.col(i).square();
                    for (Index ridgeIndex = 0; ridgeIndex < ridgeCount(); ++ridgeIndex)
                        batchSolution.quadraticForms[ridgeIndex] +=
                            computeQuadraticFormTerms(i, a(ridgeIndex, i), a(ridgeIndex, std::min(i + 1, size() - 1)));
                }
                solutions.middleRows(outputIndex * ridgeCount(), ridgeCount()) = a;
            }
            batchSolution.weights = computeWeights(std::move(solutions));
            batchSolution.predictions = {problem.features ? computeProduct(*problem.features, batchSolution.weights)
                                                          : Matrix(),
                                         computeProduct(problem.getTestMatrix(), batchSolution.weights)};
            return batchSolution;
        });
    }

    const TestWeights& getTestWeights() const {
        return testWeights_.get([&] {
            constexpr Index rowBlockSize = 6 * packSize;
            const MatrixView testMatrix = problem.getTestMatrix();
            std::vector<TestWeights> partialSums(countBlocks(testMatrix.rows(), rowBlockSize));
            forEachBlockInParallel(testMatrix.rows(), rowBlockSize, [&](IndexRange rowBlock) {
                partialSums[rowBlock.start / rowBlockSize] = computeTestWeights(
                    problem.decomposition.multiplyByQ(testMatrix.middleRows(rowBlock.start, rowBlock.size)));
            });
            for (std::size_t i = 1; i < partialSums.size(); ++i)
                partialSums[0] = {partialSums[0].squaredNorms + partialSums[i].squaredNorms,
                                  partialSums[0].quadraticForms + partialSums[i].quadraticForms};
            return partialSums[0];
        });
    }

    const TridiagonalProblem& problem;
    const std::vector<double> ridgeValues;
    BatchVector hatTraces; ///< The trace of the hat matrix TH⁻¹ for each λ.

private:
    static constexpr Index packSize = 32; // The number of test samples that fit in the SIMD registers.
    struct alignas(64) TestRowPack : std::array<double, packSize> {};

    BatchArray multiplyByInverse(BatchArray x) const {
        for (Index i = 1; i < size(); ++i)
            x.col(i) -= multipliers_.col(i - 1) * x.col(i - 1);
        x *= inversePivots_;
        for (Index i = size() - 1; i-- > 0;)
            x.col(i) -= multipliers_.col(i) * x.col(i + 1);
        return x;
    }

    /// Returns the terms Tᵢᵢxᵢ² + 2Tᵢ,ᵢ₊₁xᵢxᵢ₊₁ of xᵀTx, where `current` is xᵢ and `next` is xᵢ₊₁.
    double computeQuadraticFormTerms(Index i, double current, double next) const {
        const double offDiagonal = i + 1 < size() ? problem.decomposition.offDiagonal[i] : 0;
        return current * (problem.decomposition.diagonal[i] * current + 2 * offDiagonal * next);
    }

    TestWeights computeTestWeights(const Matrix& rotated) const {
        TestWeights sums{BatchVector::Zero(ridgeCount()), BatchVector::Zero(ridgeCount())};
        const BatchArray pivots = inversePivots_.transpose(), multipliers = multipliers_.transpose();
        std::vector<TestRowPack> rows(size()), x(size() + 1);
        const auto mapAsMatrix = [&](std::vector<TestRowPack>& packs) {
            return Matrix::Map(packs[0].data(), packSize, size());
        };
        forEachBlock(rotated.rows(), packSize, [&](IndexRange rowBlock) {
            mapAsMatrix(rows).setZero();
            mapAsMatrix(rows).topRows(rowBlock.size) = rotated.middleRows(rowBlock.start, rowBlock.size);
            for (Index ridgeIndex = 0; ridgeIndex < ridgeCount(); ++ridgeIndex) {
                sums.squaredNorms[ridgeIndex] +=
                    solvePack(rows, &multipliers(0, ridgeIndex), &pivots(0, ridgeIndex), x.data());
                if (!problem.features)
                    continue;
                TestRowPack quadraticForms{};
                for (Index i = 0; i < size(); ++i)
                    for (Index k = 0; k < packSize; ++k)
                        quadraticForms[k] += computeQuadraticFormTerms(i, x[i][k], x[i + 1][k]);
                sums.quadraticForms[ridgeIndex] += std::reduce(quadraticForms.begin(), quadraticForms.end());
            }
        });
        return sums;
    }

    /// Solves Hx = `rows` like multiplyByInverse(), but vectorized across test samples instead of λ values. Returns
    /// ‖x‖².
    static double solvePack(std::span<const TestRowPack> rows, const double* multipliers, const double* inversePivots,
                            TestRowPack* __restrict x) {
        TestRowPack previous{}, squaredNorms{};
        double multiplier = 0;
        for (std::size_t i = 0; i < rows.size(); multiplier = multipliers[i++]) {
#pragma omp simd
            for (Index k = 0; k < packSize; ++k) {
                previous[k] = rows[i][k] - multiplier * previous[k];
                x[i][k] = previous[k] * inversePivots[i];
            }
        }
        for (std::size_t i = rows.size(); i-- > 0;) {
#pragma omp simd
            for (Index k = 0; k < packSize; ++k) {
                x[i][k] = previous[k] = x[i][k] - multipliers[i] * previous[k];
                squaredNorms[k] += previous[k] * previous[k];
            }
        }
        return std::reduce(squaredNorms.begin(), squaredNorms.end());
    }

    Matrix computeWeights(Matrix solutions) const {
        return problem.decomposition.multiplyByInverseQ(std::move(solutions)).transpose();
    }

    const std::array<Matrix, 2>& getProbes() const {
        const auto solve = [&](const Matrix& rhs) -> Matrix { return multiplyByInverse(rhs.transpose()).transpose(); };
        return probes_.get([&] { return computeProbes<double>(size(), ridgeCount(), solve); });
    }

    BatchArray inversePivots_, multipliers_;
    BatchVector inverseTraces_; ///< The trace of H⁻¹ for each λ; NaN if H is not numerically positive definite.
    ResponseCache<Solution> solutions_;
    Lazy<TestWeights> testWeights_;
    Lazy<std::array<Matrix, 2>> probes_;
    Lazy<Vector> squaredGains_;
};

/// The solver for one λ of a RidgeBatch.
class TridiagonalSolver : public RidgeSolver {
public:
    TridiagonalSolver(std::shared_ptr<const RidgeBatch> batch, Index indexInBatch)
        : batch_(std::move(batch)), indexInBatch_(indexInBatch),
          conditioning_(batch_->estimateConditioning(indexInBatch)) {}

    bool isUsable() const { return conditioning_.getRelativeError() <= maxRelativeError; }

    RidgeSolution solve(const TrainTestMatrices& y) const override {
        const TridiagonalProblem& problem = batch_->problem;
        const RidgeBatch::Solution& batchSolution = batch_->getSolution(y.train);
        const auto selectColumns = [&](const Matrix& columns) {
            return columns(Eigen::indexing::all, Eigen::seqN(indexInBatch_, y.train.cols(), batch_->ridgeCount()));
        };
        const double squaredNorm = batchSolution.squaredNorms[indexInBatch_],
                     minRelativeError = conditioning_.getRelativeError();
        const GramErrorModel errorModel{conditioning_, std::sqrt(squaredNorm), y.train.norm(), problem.featuresNorm};

        Matrix predictions = selectColumns(batchSolution.predictions.test), testResiduals = y.test - predictions;
        const double testNorm = problem.testNorm.get([&] { return problem.getTestMatrix().norm(); });
        double testError = errorModel.estimateProductError(testNorm) + errorModel.estimateErrorFromNorm(testNorm);
        if (testError > maxRelativeError * testResiduals.norm())
            testError = errorModel.estimateProductError(testNorm) +
                        errorModel.estimateErrorFromGain(batch_->estimateGain(indexInBatch_));
        const ValueWithError<Matrix> testEstimate = makeEstimate(std::move(testResiduals), testError, minRelativeError);

        if (problem.features)
            return {
                {makeEstimate(y.train - selectColumns(batchSolution.predictions.train),
                              errorModel.estimateTrainPredictionError(), minRelativeError),
                 testEstimate},
                {squaredNorm, std::max(toRelativeError(errorModel.solutionNorm, errorModel.estimateErrorFromNorm(1)),
                                       minRelativeError)},
                {std::move(predictions), testError}};
        const double quadraticForm = batchSolution.quadraticForms[indexInBatch_];
        return {{makeEstimate(batch_->ridgeValues[indexInBatch_] * selectColumns(batchSolution.weights), 0,
                              minRelativeError),
                 testEstimate},
                {quadraticForm, std::max(toRelativeError(std::abs(quadraticForm), errorModel.estimateKernelNormError()),
                                         minRelativeError)},
                {std::move(predictions), testError, selectColumns(batchSolution.weights),
                 conditioning_.computeErrorPerKernelEntry(errorModel.solutionNorm, problem.size())}};
    }

    ValueWithError<double> computeTrace() const override {
        return {batch_->hatTraces[indexInBatch_], conditioning_.getRelativeError()};
    }

    ValueWithError<double> computeTestWeight() const override {
        const double squaredNorm = batch_->getTestWeights().squaredNorms[indexInBatch_],
                     quadraticForm = batch_->getTestWeights().quadraticForms[indexInBatch_];
        if (!batch_->problem.features)
            return {squaredNorm, conditioning_.getRelativeError()};
        return {quadraticForm,
                std::max(toRelativeError(std::abs(quadraticForm),
                                         conditioning_.estimateGramWeightError(squaredNorm, batch_->problem.norm)),
                         conditioning_.getRelativeError())};
    }

private:
    std::shared_ptr<const RidgeBatch> batch_;
    Index indexInBatch_;
    Conditioning conditioning_;
};

RidgePath makeTridiagonalPath(const std::shared_ptr<const TridiagonalProblem>& problem) {
    return [problem, batch = std::shared_ptr<RidgeBatch>()](const PathPoint& point) mutable {
        assert(point.indexInBatch >= 0 && point.indexInBatch < std::ssize(point.batchValues));
        if (!batch || batch->ridgeValues != point.batchValues)
            batch = std::make_shared<RidgeBatch>(*problem, point.batchValues);
        return discardIfUnusable(std::make_unique<TridiagonalSolver>(batch, point.indexInBatch));
    };
}

} // namespace

RidgePath makeRidgePath(const Matrix& kernel, std::function<MatrixView()> getTestKernel) {
    return makeTridiagonalPath(
        std::make_shared<TridiagonalProblem>(evaluateInParallel(kernel), std::nullopt, std::move(getTestKernel)));
}

RidgePath makeRidgePath(const MatrixView& features, const MatrixView& testFeatures) {
    return makeTridiagonalPath(std::make_shared<TridiagonalProblem>(computeGramMatrix(features.transpose()), features,
                                                                    [testFeatures] { return testFeatures; }));
}

} // namespace gac
