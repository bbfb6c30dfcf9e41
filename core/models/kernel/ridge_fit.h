#pragma once

#include "core/models/fit.h"
#include "core/models/kernel/ridge_model.h"

namespace gac {

/// The fallback chain of solvers for one ridge problem, in order of increasing cost. Each solver is created on first
/// use.
struct SolverChain {
    /// The number of solver levels. Level 0 uses the factorization that a sweep shares; RidgeModel::makeSolver creates
    /// the solvers of the other levels.
    static constexpr int levelCount = 1 + RidgeModel::levelCount;

    struct SolverCacheEntry {
        Lazy<std::unique_ptr<RidgeSolver>> solver;
        Lazy<ValueWithError<double>> trace, testWeight;
    };

    double ridge; ///< The regularization λ divided by RidgeModel::weight.
    std::function<std::unique_ptr<RidgeSolver>(int level)> makeSolver;
    std::array<SolverCacheEntry, levelCount> levels;
};

/// A ridge fit that takes each result from the first solver whose estimated relative error is at most maxRelativeError.
/// The constructor's arguments must outlive the fit.
class RidgeFit : public Fit {
public:
    RidgeFit(const Dataset& data, RidgeModel& model, const SolverChain& solverChain)
        : data_(data), model_(model), solverChain_(solverChain) {}

    const KernelForm& getKernel() override { return model_.getKernel(); }
    const Matrix& getResiduals(ResponseKind target, Split split) override;
    ClassIndices predictClasses(const Dataset& data, Split split) override;
    double computeSmootherTrace() override;
    double computeTestSmootherSquaredNorm() override;
    double computeSquaredNorm() override;

private:
    /// Returns the first non-empty result of `evaluate(level, solver)`. Throws MeasureUnavailableError if there is
    /// none.
    template <class Evaluate>
    auto trySolvers(Evaluate evaluate);
    /// Returns the value of the first ValueWithError from `getEstimate(level, solver)` whose relative error, multiplied
    /// by RidgeModel::errorFactor, is at most maxRelativeError.
    template <class GetEstimate>
    const auto& selectAccurateValue(GetEstimate getEstimate);
    const RidgeSolution& getSolution(int level, const RidgeSolver& solver, ResponseKind target) const;

    const Dataset& data_;
    RidgeModel& model_;
    const SolverChain& solverChain_;
    std::array<PerResponseKind<Lazy<RidgeSolution>>, SolverChain::levelCount> solutions_;
};

} // namespace gac
