#pragma once

#include "core/base/lazy.h"
#include "core/models/standalone_fit.h"

namespace gac {

/// Restricts a fit of any family to a prefix of its test rows. `fullFit` and both datasets must outlive this object.
class TestPrefixFit : public Fit {
public:
    TestPrefixFit(Fit& fullFit, const Settings& settings, const Dataset& prefixData, const Dataset& fullData)
        : fullFit_(fullFit), fullData_(fullData), testRowCount_(prefixData.x.test.rows()),
          hasErrorEstimates_(getFamily(settings).capabilities.hasRidgePath),
          fallbackFit_(settings, prefixData, fullData) {}

    const Matrix& getResiduals(ResponseKind target, Split split) override {
        if (split == Split::Train)
            return fullFit_.getResiduals(target, split);
        return residuals_[target].get([&]() -> Matrix {
            const Matrix& fullResiduals = fullFit_.getResiduals(target, split);
            // The solver's error estimate is relative to the norm of `fullResiduals`, so it is not valid for a prefix
            // whose norm is less than 1/20 of that norm.
            if (hasErrorEstimates_ && 20 * fullResiduals.topRows(testRowCount_).norm() < fullResiduals.norm())
                return fallbackFit_.getFit().getResiduals(target, split);
            return fullResiduals.topRows(testRowCount_);
        });
    }

    ClassIndices predictClasses(const Dataset& data, Split split) override {
        try {
            ClassIndices classes = fullFit_.predictClasses(fullData_, split);
            classes.resize(data.y[split].rows());
            return classes;
        } catch (const MeasureUnavailableError&) {
            // The row whose class is numerically ambiguous may be outside the prefix, so fit the prefix separately.
            return fallbackFit_.getFit().predictClasses(data, split);
        }
    }

    double computeTestSmootherSquaredNorm() override { return fallbackFit_.getFit().computeTestSmootherSquaredNorm(); }

    const KernelForm& getKernel() override { return fullFit_.getKernel(); }
    double computeSmootherTrace() override { return fullFit_.computeSmootherTrace(); }
    double computeSquaredNorm() override { return fullFit_.computeSquaredNorm(); }
    const TrainingHistory& getHistory() override { return fullFit_.getHistory(); }

private:
    Fit& fullFit_;
    const Dataset& fullData_;
    Index testRowCount_;
    bool hasErrorEstimates_;
    StandaloneFit fallbackFit_;
    PerResponseKind<Lazy<Matrix>> residuals_;
};

} // namespace gac
