#include "core/base/format.h"
#include "core/math/statistics.h"
#include "core/measures/measure.h"
#include "core/measures/test_error.h"
#include "core/models/fit.h"

namespace gac {
namespace {

constexpr Measure::CapabilityRequirement smootherRequirement{&ModelCapabilities::hasSmoother,
                                                             "this family is not a linear smoother"};
constexpr Measure::CapabilityRequirement fixedSmootherRequirement{&ModelCapabilities::isLinearSmoother,
                                                                  "this family's smoother depends on the responses"};

constexpr Measure::CapabilityRequirement predictionsRequirement{&ModelCapabilities::canPredict,
                                                                "a run table contains no predictions"};

/// Converts `square` from squared standardized units to the target's original squared units, as specified by `units`.
/// Throws MeasureUnavailableError if the result underflows to 0.
double rescaleSquare(double square, const ResponseScaling& units) {
    const double rescaled = square * units.stdDev * units.stdDev;
    if (rescaled == 0 && square > 0 && units.stdDev < 1e-100)
        throw MeasureUnavailableError(DiagnosticCode::OutOfRange,
                                      "the MSE or squared norm underflows to 0 in the target's original units; the "
                                      "target's standard deviation must be at least 1e-100",
                                      "express the target in smaller units");
    return rescaled;
}

double computeMeanSquare(const Matrix& residuals, const ResponseScaling& units) {
    return rescaleSquare(residuals.squaredNorm() / double(residuals.size()), units);
}

/// Returns the residuals of `model` for `target` on `split`. Throws MeasureUnavailableError if, relative to the
/// target's magnitude, their RMS is below `minRelativeResidual` and the target's range is below `maxRelativeSpread`, so
/// that rounding error dominates. Ridge families skip the check, because their solvers estimate the rounding error.
const Matrix& getResiduals(const FittedModel& model, ResponseKind target, Split split) {
    constexpr double maxRelativeSpread = 1e-3, minRelativeResidual = 1e-10;
    const Matrix& residuals = model.fit.getResiduals(target, split);
    if (model.family.capabilities.hasRidgePath || residuals.size() == 0)
        return residuals;
    const Matrix& y = model.data.getResponses(target).train;
    const double magnitude = std::abs(y(0, 0)), residual = residuals.norm() / std::sqrt(double(residuals.size()));
    if (residual > 0 && residual < minRelativeResidual * magnitude && y.maxCoeff() > y.minCoeff() &&
        y.maxCoeff() - y.minCoeff() < maxRelativeSpread * magnitude)
        throw MeasureUnavailableError(
            Diagnostic{DiagnosticCode::InsufficientPrecision,
                       "rounding error dominates the residuals: the MSE requires a residual RMS of at least 1e-10, or "
                       "a target range of at least 1e-3, relative to the target's magnitude",
                       "center the target",
                       keys::standardizeTarget,
                       {{"Center the target", keys::standardizeTarget, true}}});
    return residuals;
}

template <ResponseKind TargetKind, Split SplitKind>
double computeMeanSquaredError(const FittedModel& model) {
    return computeMeanSquare(getResiduals(model, TargetKind, SplitKind), model.data.responseScaling[TargetKind]);
}

/// Returns 1 for each row of `y` whose class differs from `predicted`, and 0 for every other row.
std::vector<double> computeZeroOneLosses(const Matrix& y, const ClassIndices& predicted) {
    std::vector<double> losses(y.rows());
    for (Index i = 0; i < y.rows(); ++i)
        losses[i] = double(predicted[i] != decodeClass(y.row(i)));
    return losses;
}

template <Split SplitKind>
double computeMisclassificationRate(const FittedModel& model) {
    return toEigenVector(computeZeroOneLosses(model.data.y[SplitKind], model.fit.predictClasses(model.data, SplitKind)))
        .mean();
}

double computeTestStandardError(const FittedModel& model) {
    if (model.data.x.test.rows() < 2)
        throw MeasureUnavailableError(DiagnosticCode::TooFewSamples,
                                      formatText("test_se requires {} >= 2, got 1", keys::testRowCount));
    if (model.data.task == TaskType::Classification)
        return computeStandardError(
            computeZeroOneLosses(model.data.y.test, model.fit.predictClasses(model.data, Split::Test)));
    const Matrix& residuals = getResiduals(model, ResponseKind::Observed, Split::Test);
    return rescaleSquare(computeStandardError(toStdVector(residuals.rowwise().squaredNorm())),
                         model.data.responseScaling.observed);
}

template <ResponseKind TargetKind>
double computeOptimism(const FittedModel& model) {
    return computeMeanSquaredError<TargetKind, Split::Test>(model) -
           computeMeanSquaredError<TargetKind, Split::Train>(model);
}

double computeRandomXDegreesOfFreedom(const FittedModel& model) {
    const double noiseVariance = model.data.noiseStdDev * model.data.noiseStdDev;
    const double unitNoiseOptimism = model.data.isPureNoise
                                         ? computeOptimism<ResponseKind::Observed>(model) / noiseVariance
                                         : computeOptimism<ResponseKind::Noise>(model);
    const double n = double(model.data.trainRowCount()), omega = std::max(unitNoiseOptimism, 0.0),
                 b = 2 * n - 1 + n * omega;
    const double ratio = omega / b; // Divide omega by b first, because b² overflows at the interpolation threshold.
    return 2 * (n - 1) * ratio / (1 + std::sqrt(1 - 4 * n * (n - 1) * ratio / b));
}

double computePredictionVariance(const FittedModel& model) {
    const double noiseVariance = model.data.noiseStdDev * model.data.noiseStdDev;
    return noiseVariance * model.fit.computeTestSmootherSquaredNorm() / double(model.data.x.test.rows());
}

} // namespace

double computeTestError(const Dataset& data, const Matrix& residuals) {
    return data.task == TaskType::Regression
               ? computeMeanSquare(residuals, data.responseScaling.observed)
               : computeMean(
                     computeZeroOneLosses(data.y.test, decideClassesFromResiduals(data, Split::Test, residuals)));
}

extern const Measure enpMeasure{
    .key = "enp",
    .label = "ENP",
    .legendLabel = "Effective parameters ÷ n (ENP)",
    .fullName = "Effective number of parameters",
    .meaning = "The effective parameter count divided by the sample count: 1 if the model interpolates the training "
               "targets. Regularization decreases it.",
    .formula = "tr S / n",
    .isBounded = true,
    .familyRequirement = smootherRequirement,
    .invalidationStage = InvalidationStage::Smoother,
    .compute =
        [](const FittedModel& model) { return model.fit.computeSmootherTrace() / double(model.data.trainRowCount()); },
};

extern const Measure genpVMeasure{
    .key = "genp_v",
    .label = "GENP-V",
    .fullName = "Generalized ENP, variance-based",
    .meaning = "The variance of the test predictions per unit of noise variance in the training targets.",
    .formula = "‖S*‖² / n_test",
    .help = "GENP-V usually peaks at the same model size as the test error.",
    .familyRequirement = smootherRequirement,
    .invalidationStage = InvalidationStage::Smoother,
    .compute =
        [](const FittedModel& model) {
            return model.fit.computeTestSmootherSquaredNorm() / double(model.data.x.test.rows());
        },
};

extern const Measure genpRxMeasure{
    .key = "genp_rx",
    .label = "GENP-RX",
    .fullName = "Generalized ENP, for random X",
    .meaning = "How much the test error exceeds the training error when the model is fitted to pure noise, scaled from "
               "0 to 1.",
    .formula = "2(n−1)ω / (b + √(b² − 4n(n−1)ω)), b = 2n − 1 + nω",
    .help = "The ENP of the linear model with the same optimism ω = max(test MSE − train MSE, 0) on standard normal "
            "noise.",
    .isBounded = true,
    .familyRequirement = predictionsRequirement,
    .compute = computeRandomXDegreesOfFreedom,
};

extern const Measure normMeasure{
    .key = "norm",
    .label = "Norm",
    .fullName = "Squared norm of the parameters",
    .meaning = "The squared magnitude of the fitted weights.",
    .formula = "‖θ‖², or αᵀKα",
    .help = "The squared norm is summed over all outputs.",
    .familyRequirement = {&ModelCapabilities::hasNorm, "this family has no parameter vector"},
    .compute =
        [](const FittedModel& model) {
            return rescaleSquare(model.fit.computeSquaredNorm(), model.data.responseScaling.observed);
        },
};

extern const Measure trainMseMeasure{
    .key = "train_mse",
    .label = "Train MSE",
    .fullName = "Mean squared error on the training samples",
    .meaning = "The mean squared difference between predictions and targets on the training samples.",
    .formula = "mean (y − ŷ)²",
    .help = "The mean is taken over samples and outputs.",
    .role = MeasureRole::Error,
    .canApproachZero = true,
    .compute = computeMeanSquaredError<ResponseKind::Observed, Split::Train>,
};

extern const Measure testMseMeasure{
    .key = "test_mse",
    .label = "Test MSE",
    .fullName = "Mean squared error on the test samples",
    .meaning = "The mean squared difference between predictions and targets on the test samples.",
    .formula = "mean (y* − ŷ*)²",
    .help = "The mean is taken over samples and outputs.",
    .role = MeasureRole::Error,
    .compute = computeMeanSquaredError<ResponseKind::Observed, Split::Test>,
};

extern const Measure trainErrorMeasure{
    .key = "train_error",
    .label = "Train misclassification rate",
    .fullName = "Misclassified training samples",
    .meaning = "The fraction of training samples that are misclassified.",
    .formula = "fraction of misclassified samples",
    .help = "The class with the highest score is predicted. Ties resolve to the first class in sorted order.",
    .role = MeasureRole::Error,
    .isBounded = true,
    .canApproachZero = true,
    .dataRequirement = DataRequirement::Classification,
    .compute = computeMisclassificationRate<Split::Train>,
};

extern const Measure testErrorMeasure{
    .key = "test_error",
    .label = "Test misclassification rate",
    .fullName = "Misclassified test samples",
    .meaning = "The fraction of test samples that are misclassified.",
    .formula = "fraction of misclassified samples",
    .help = "The class with the highest score is predicted. Ties resolve to the first class in sorted order.",
    .role = MeasureRole::Error,
    .isBounded = true,
    .dataRequirement = DataRequirement::Classification,
    .compute = computeMisclassificationRate<Split::Test>,
};

extern const Measure bias2Measure{
    .key = "bias2",
    .label = "Bias²",
    .fullName = "Squared bias",
    .meaning = "The test error that would remain if there were no noise.",
    .formula = "mean (f(x*) − S* f(X))²",
    .help = "Requires synthetic regression data, whose true function f is known.",
    .role = MeasureRole::Error,
    .canApproachZero = true,
    .familyRequirement = fixedSmootherRequirement,
    .dataRequirement = DataRequirement::TrueFunction,
    .compute = computeMeanSquaredError<ResponseKind::Signal, Split::Test>,
};

extern const Measure varianceMeasure{
    .key = "variance",
    .label = "Variance",
    .fullName = "Variance due to noise",
    .meaning = "The test error that noise in the training targets adds, on average.",
    .formula = "noise² × GENP-V",
    .help = "The mean test MSE over many repeats is bias² + variance + noise². The decomposition does not hold for "
            "medians or for a single repeat.",
    .role = MeasureRole::Error,
    .canApproachZero = true,
    .familyRequirement = fixedSmootherRequirement,
    .dataRequirement = DataRequirement::TrueFunction,
    .compute = computePredictionVariance,
};

extern const Measure testSeMeasure{
    .key = "test_se",
    .label = "Test SE",
    .fullName = "Standard error over the test samples",
    .meaning = "The sampling uncertainty of the test MSE or, for classification, of the misclassification rate.",
    .formula = "standard deviation of the per-sample errors / √n_test",
    .role = MeasureRole::Uncertainty,
    .familyRequirement = predictionsRequirement,
    .compute = computeTestStandardError,
};

} // namespace gac
