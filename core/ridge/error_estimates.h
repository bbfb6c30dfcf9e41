#pragma once

#include "core/math/double_double.h"
#include "core/math/random.h"

// This header defines first-order rounding error estimates from norms that the ridge solvers supply. docs/numerics.md
// derives each formula in the same notation.
namespace gac {

/// The largest estimated relative error at which a result is accepted. The documented accuracy is 1e-4, which leaves a
/// safety factor of 100.
inline constexpr double maxRelativeError = 1e-6;

/// A computed value with its estimated relative error.
template <class V>
struct ValueWithError {
    V value;
    double relativeError;
};

/// Returns `absoluteError` / `norm`, or 0 if `absoluteError` is 0, even if `norm` is 0.
inline double toRelativeError(double norm, double absoluteError) {
    return absoluteError == 0 ? 0 : absoluteError / norm;
}

/// Returns `value` with the relative error `absoluteError` / ‖value‖, but at least `minRelativeError`. The error is not
/// finite if ‖value‖ is not finite.
inline ValueWithError<Matrix> makeEstimate(Matrix value, double absoluteError, double minRelativeError = 0) {
    const double valueNorm = value.norm();
    const double relativeError = std::isfinite(valueNorm) ? toRelativeError(valueNorm, absoluteError) : valueNorm;
    return {std::move(value), std::max(relativeError, minRelativeError)};
}

/// The norms that determine the rounding error of a factorization of H.
struct Conditioning {
    double roundoff;               ///< The unit roundoff u.
    double norm = 1;               ///< The norm ‖H‖ of the factorized matrix.
    double inverseNorm = HUGE_VAL; ///< The norm ‖H⁻¹‖ of the inverse.

    double getRelativeError() const { return roundoff * norm * inverseNorm; }
    /// Returns the absolute error of the prediction k·α divided by max |kⱼ|, where k is a test kernel row, and α has
    /// `rowCount` rows and the norm `solutionNorm`.
    double computeErrorPerKernelEntry(double solutionNorm, Index rowCount) const {
        return getRelativeError() * solutionNorm * std::sqrt(double(rowCount));
    }

    /// Returns the absolute error of tr XGXᵀ, which is ‖S*‖² in feature space. `squaredNorm` is ‖X‖², and `gramNorm` is
    /// an upper bound on ‖G‖.
    double estimateGramWeightError(double squaredNorm, double gramNorm) const {
        return roundoff * std::min(norm, gramNorm) * squaredNorm;
    }
};

/// Returns the iterates of two steps of inverse iteration (the probes) from a fixed random vector, for each of
/// `matrixCount` matrices H. `solve` applies H⁻¹ to one column per matrix. For any B, ‖B × probes‖ estimates ‖BH⁻¹‖,
/// and the norm of the second probe estimates ‖H⁻¹‖.
template <class T, class Solve>
std::array<MatrixX<T>, 2> computeProbes(Index rowCount, Index matrixCount, Solve solve) {
    const MatrixX<T> firstProbes = solve(RandomStream(Seed(), RandomStreamId::Probe)
                                             .generateNormalVector(rowCount)
                                             .template cast<T>()
                                             .replicate(1, matrixCount));
    const VectorX<T> norms = toDouble(firstProbes).colwise().norm().template cast<T>();
    return {firstProbes, solve(firstProbes * norms.cwiseInverse().asDiagonal())};
}

/// Rounding error estimates for the dual system Ha = sy, where H = s(K + λI)s and s is a diagonal scaling.
struct KernelErrorModel {
    Conditioning conditioning;
    double solutionNorm, responseNorm, testKernelNorm; ///< The norms ‖a‖, ‖sy‖ and ‖K*s‖, respectively.

    double estimateRelativeNormError(double norm) const {
        return solutionNorm == 0 ? 0 : conditioning.roundoff * solutionNorm * solutionNorm / std::abs(norm);
    }
    /// Returns the absolute error of the test predictions. `gain` is ‖K*sH⁻¹‖ or computeGainBound().
    double estimateTestPredictionError(double gain) const {
        const double productErrorScale =
            testKernelNorm * (solutionNorm + std::sqrt(conditioning.inverseNorm) * responseNorm);
        return conditioning.roundoff * (productErrorScale + gain * solutionNorm);
    }
    double computeGainBound() const { return testKernelNorm * conditioning.inverseNorm; }
};

/// Rounding error estimates for the primal system Ha = sΦᵀy, where H = s(ΦᵀΦ + λI)s. TridiagonalSolver uses s = 1, and
/// also `featureNorm` = 1 if it factorizes the kernel matrix.
struct GramErrorModel {
    Conditioning conditioning;
    double solutionNorm, responseNorm, featureNorm; ///< The norms ‖a‖, ‖y‖ and ‖Φs‖, respectively.

    double estimateResidualNorm() const {
        return conditioning.roundoff * (conditioning.norm * solutionNorm + featureNorm * responseNorm);
    }
    double estimateTrainPredictionError() const { return estimateResidualNorm() * std::sqrt(conditioning.inverseNorm); }
    /// Returns the absolute error of the product of a matrix B and the solution a, where `norm` is ‖B‖.
    double estimateErrorFromNorm(double norm) const { return estimateResidualNorm() * conditioning.inverseNorm * norm; }
    /// Returns a tighter estimate than estimateErrorFromNorm() of the absolute error of Ba, where `gain` is ‖BH⁻¹‖.
    double estimateErrorFromGain(double gain) const { return estimateResidualNorm() * gain; }
    /// Returns the absolute error of the squared RKHS norm aᵀKa.
    double estimateKernelNormError() const { return estimateResidualNorm() * solutionNorm; }
    /// Returns the absolute error of BQa that is due to the matrix products alone, where `norm` is ‖B‖.
    double estimateProductError(double norm) const { return conditioning.roundoff * norm * solutionNorm; }
};

/// Rounding error estimates for the QR factorization AD = QR, where D scales the columns of A to unit norm and the
/// weights are computed with W = DR⁻¹.
struct OrthogonalErrorModel {
    double basisError; ///< The estimated error η = u‖R⁻¹‖ of Q.
    bool isWide;
    double wNorm; ///< The norm ‖W‖ of W = DR⁻¹.

    /// Returns the absolute error of the weights. `inputNorm` is ‖Wᵀy‖ if `isWide`, and ‖y‖ otherwise.
    double estimateWeightError(double inputNorm) const { return basisError * inputNorm * (isWide ? 1 : wNorm); }
    double estimateTrainResidualError(double inputNorm, double ridge) const {
        return isWide ? basisError * inputNorm * ridge * wNorm : basisError * inputNorm;
    }
    /// Returns the absolute error of the test predictions. `testNorm` is ‖Φ*‖ if `isWide`, and ‖Φ*W‖ otherwise.
    double estimateTestPredictionError(double inputNorm, double testNorm) const {
        return basisError * inputNorm * testNorm;
    }
    double estimateTestSmootherError(double testNorm) const {
        return basisError * (isWide ? testNorm * wNorm : testNorm);
    }
};

} // namespace gac
