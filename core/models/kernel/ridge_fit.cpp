#include "core/models/kernel/ridge_fit.h"

#include "core/base/format.h"
#include "core/math/gemm.h"

namespace gac {

namespace {

/// Increases the error estimates of `solution` to at least the effect of one rounding error in each response, which
/// standardization causes. The estimates of a double-double solver assume exact responses.
void addResponseRounding(RidgeSolution& solution, const RidgeSolver& solver, const TrainTestMatrices& responses) {
    // Equal responses have equal rounding errors, so derive the sign of the perturbation from a hash of `value`.
    const auto applyPseudorandomSign = [](double value) {
        return computeStableHash(viewAsBytes(std::span(&value, 1))) % 2 == 0 ? value : -value;
    };
    const RidgeSolution perturbation = solver.solve(
        {responses.train.unaryExpr(applyPseudorandomSign), responses.test.unaryExpr(applyPseudorandomSign)});
    const auto increaseError = [](double& relativeError, double norm, double perturbationNorm) {
        relativeError = std::max(relativeError, toRelativeError(norm, machineEpsilon<double> / 2 * perturbationNorm));
    };
    for (const Split split : {Split::Train, Split::Test})
        increaseError(solution.residuals[split].relativeError, solution.residuals[split].value.norm(),
                      perturbation.residuals[split].value.norm());
    increaseError(solution.squaredNorm.relativeError, std::sqrt(std::abs(solution.squaredNorm.value)),
                  std::sqrt(std::abs(perturbation.squaredNorm.value)));
}

} // namespace

template <class Evaluate>
auto RidgeFit::trySolvers(Evaluate evaluate) {
    for (int level = 0; level < SolverChain::levelCount; ++level)
        if (const auto& solver = solverChain_.levels[level].solver.get([&] { return solverChain_.makeSolver(level); }))
            if (auto result = evaluate(level, *solver))
                return result;
    throw MeasureUnavailableError(
        makeRidgeDiagnostic(DiagnosticCode::InsufficientPrecision,
                            formatText("no ridge solver meets the relative error limit of {}, so rounding error would "
                                       "leave fewer than four significant digits",
                                       maxRelativeError),
                            model_.precisionHint));
}

template <class GetEstimate>
const auto& RidgeFit::selectAccurateValue(GetEstimate getEstimate) {
    return trySolvers([&](int level, const RidgeSolver& solver) {
               const auto* estimate = getEstimate(level, solver);
               return estimate->relativeError * model_.errorFactor <= maxRelativeError ? estimate : nullptr;
           })
        ->value;
}

const RidgeSolution& RidgeFit::getSolution(int level, const RidgeSolver& solver, ResponseKind target) const {
    constexpr int firstFallbackLevel = 2;
    return solutions_[level][target].get([&] {
        RidgeSolution solution = solver.solve(data_.getResponses(target));
        if (level >= firstFallbackLevel && data_.responseScaling[target].mean.size() > 0)
            addResponseRounding(solution, solver, data_.getResponses(target));
        return solution;
    });
}

ClassIndices RidgeFit::predictClasses(const Dataset& data, Split split) {
    // The error estimates bound the norm over all rows, so the per-row `safetyFactor` is 10 instead of the default 100.
    const double safetyFactor = 10 * model_.errorFactor;
    const ScoreScales scales = model_.computeScoreScales(split, data.rowCounts(), solverChain_.ridge);
    return *trySolvers([&](int level, const RidgeSolver& solver) -> std::optional<ClassIndices> {
        const RidgeSolution& ridgeSolution = getSolution(level, solver, ResponseKind::Observed);
        ClassScores scores{.scales = scales.scores};
        if (split == Split::Train) {
            const auto& [residuals, relativeError] = ridgeSolution.residuals.train;
            const double error = residuals.isZero(0) ? 0 : safetyFactor * relativeError * residuals.norm();
            scores.values = data.getResponses(ResponseKind::Observed).train - residuals;
            scores.errors.setConstant(residuals.rows(), error + machineEpsilon<double>);
        } else {
            const TestPredictions& predictions = ridgeSolution.testPredictions;
            scores.values = predictions.values;
            scores.errors.setConstant(scores.values.rows(), safetyFactor * predictions.error);
            if (scales.maxKernelEntries.size() > 0) {
                const Vector rowErrors = safetyFactor * predictions.errorPerKernelEntry * scales.maxKernelEntries;
                scores.errors = scores.errors.cwiseMin(rowErrors);
                scores.errors(scales.rescaledRows) = rowErrors(scales.rescaledRows);
            }
            if (!scales.rescaledRows.empty())
                scores.values(scales.rescaledRows, Eigen::indexing::all) =
                    computeProduct(scales.rescaledKernel, predictions.coefficients);
        }
        if (!scores.values.allFinite() || !scores.errors.allFinite())
            return std::nullopt;
        return decideClasses(scores, data.responseScaling.observed);
    });
}

const Matrix& RidgeFit::getResiduals(ResponseKind target, Split split) {
    return selectAccurateValue(
        [&](int level, auto& solver) { return &getSolution(level, solver, target).residuals[split]; });
}

double RidgeFit::computeSquaredNorm() {
    const auto getEstimate = [&](int level, auto& solver) {
        return &getSolution(level, solver, ResponseKind::Observed).squaredNorm;
    };
    return selectAccurateValue(getEstimate) / model_.weight;
}

double RidgeFit::computeSmootherTrace() {
    return selectAccurateValue([&](int level, auto& solver) {
        return &solverChain_.levels[level].trace.get([&] { return solver.computeTrace(); });
    });
}

double RidgeFit::computeTestSmootherSquaredNorm() {
    return selectAccurateValue([&](int level, auto& solver) {
        return &solverChain_.levels[level].testWeight.get([&] { return solver.computeTestWeight(); });
    });
}

} // namespace gac
