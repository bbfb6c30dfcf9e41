#include "core/base/lazy.h"
#include "core/math/gemm.h"
#include "core/ridge/factor.h"
#include "core/ridge/solver.h"

namespace gac {
namespace {

/// Solves the ridge problem by a QR factorization AD = QR, where A = [Φ; √λ I] and D scales the columns to unit norm.
/// Let W = DR⁻¹, and let Q₁ be the rows of Q that correspond to Φ. The weights are WQ₁ᵀy.
/// If Φ has at least as many columns as rows (`isWide_`), Φᵀ is factorized instead, and the weights are Q₁Wᵀy.
template <class T>
class OrthogonalSolver : public RidgeSolver {
public:
    OrthogonalSolver(const MatrixX<T>& features, const std::function<MatrixX<T>()>& makeTestFeatures,
                     const RowGroups& groups, double ridge)
        : rowGroups_(groups), ridge_(ridge), isWide_(features.cols() >= groups.size()),
          features_(evaluateInParallel(groups.computeWeights<T>().asDiagonal() *
                                       groups.selectDistinctRows<T>(makeMatrixView(features)))) {
        using std::sqrt;
        const Index minDimension = std::min(features_.rows(), features_.cols());
        const Index maxDimension = std::max(features_.rows(), features_.cols());
        MatrixX<T> transposed =
            evaluateInParallel(MatrixX<T>::Zero(minDimension, maxDimension + (ridge > 0 ? minDimension : 0)));
        if (isWide_)
            assignInParallel(transposed.leftCols(maxDimension), features_);
        else
            assignInParallel(transposed.leftCols(maxDimension), features_.transpose());
        if (ridge > 0)
            transposed.rightCols(minDimension).diagonal().setConstant(sqrt(T(ridge)));
        const Vector inverseNorms = computeRowSquaredNorms(toDouble(transposed)).cwiseSqrt().cwiseInverse();
        if (!inverseNorms.allFinite() || inverseNorms.minCoeff() == 0)
            return;
        const VectorX<T> scales = inverseNorms.cast<T>();
        const auto factors = factorQr<T>(evaluateInParallel(scales.asDiagonal() * transposed));
        if (!factors)
            return;

        testFeatures_ = makeTestFeatures();
        qTransposed_ = evaluateInParallel(factors->qTransposed.leftCols(maxDimension));
        w_ = scales.asDiagonal() * factors->rInverse;
        errorModel_ = {machineEpsilon<T> * computeNorm(factors->rInverse), isWide_, computeNorm(w_)};
    }

    bool isUsable() const { return errorModel_.basisError <= maxRelativeError; }

    RidgeSolution solve(const TrainTestMatrices& responses) const override {
        const MatrixX<T> y = rowGroups_.mergeResponses<T>(responses.train);
        const MatrixX<T> intermediate = isWide_ ? computeProduct(w_.transpose(), y) : computeProduct(qTransposed_, y);
        const MatrixX<T> weights =
            isWide_ ? computeProduct(qTransposed_.transpose(), intermediate) : computeProduct(w_, intermediate);
        const MatrixX<T> residuals = isWide_ ? MatrixX<T>(T(ridge_) * computeProduct(w_, intermediate))
                                             : MatrixX<T>(y - computeProduct(features_, weights));

        const MatrixX<T> predictions = computeProduct(testFeatures_, weights);
        Matrix testResiduals = toDouble(responses.test.cast<T>() - predictions);

        const double inputNorm = computeNorm(isWide_ ? intermediate : y), weightNorm = computeNorm(weights);
        const double testError = errorModel_.estimateTestPredictionError(inputNorm, computeTestNorm());
        return {{makeEstimate(rowGroups_.expandResiduals(residuals, responses.train),
                              errorModel_.estimateTrainResidualError(inputNorm, ridge_)),
                 makeEstimate(std::move(testResiduals), testError)},
                {weightNorm * weightNorm, toRelativeError(weightNorm, errorModel_.estimateWeightError(inputNorm))},
                {toDouble(predictions), testError}};
    }

    ValueWithError<double> computeTrace() const override {
        return {std::pow(computeNorm(qTransposed_), 2), errorModel_.basisError};
    }

    ValueWithError<double> computeTestWeight() const override {
        const double smootherNorm =
            computeNorm(isWide_ ? computeProduct(getSmootherFactor(), w_.transpose(), TriangularStructure::LowerRight)
                                : computeProduct(getSmootherFactor(), qTransposed_));
        return {smootherNorm * smootherNorm,
                toRelativeError(smootherNorm, errorModel_.estimateTestSmootherError(computeTestNorm()))};
    }

private:
    double computeTestNorm() const { return computeNorm(isWide_ ? testFeatures_ : getSmootherFactor()); }

    /// Returns Φ*Q₁ if `isWide_`, and Φ*W otherwise.
    const MatrixX<T>& getSmootherFactor() const {
        return smootherFactor_.get([&] {
            return isWide_ ? computeProduct(testFeatures_, qTransposed_.transpose())
                           : computeProduct(testFeatures_, w_, TriangularStructure::UpperRight);
        });
    }

    const RowGroups& rowGroups_;
    double ridge_;
    bool isWide_;
    MatrixX<T> features_, testFeatures_, qTransposed_, w_;
    OrthogonalErrorModel errorModel_{.basisError = HUGE_VAL};
    Lazy<MatrixX<T>> smootherFactor_;
};

} // namespace

template <class T>
std::unique_ptr<RidgeSolver> makeOrthogonalSolver(const MatrixX<T>& features,
                                                  const std::function<MatrixX<T>()>& makeTestFeatures,
                                                  const RowGroups& groups, double ridge) {
    return discardIfUnusable(std::make_unique<OrthogonalSolver<T>>(features, makeTestFeatures, groups, ridge));
}

template std::unique_ptr<RidgeSolver> makeOrthogonalSolver(const Matrix&, const std::function<Matrix()>&,
                                                           const RowGroups&, double);
template std::unique_ptr<RidgeSolver> makeOrthogonalSolver(const MatrixX<DoubleDouble>&,
                                                           const std::function<MatrixX<DoubleDouble>()>&,
                                                           const RowGroups&, double);

} // namespace gac
