#include "core/models/kernel/row_prefix_fit.h"

#include "core/models/standalone_fit.h"

namespace gac {
namespace {

class RowPrefixKernel : public KernelForm {
public:
    RowPrefixKernel(const SampleSizeSweepState& sweepState, Index prefixSize, StandaloneFit& fallbackFit)
        : KernelForm(sweepState.model.getKernel().nonzeroMask().head(prefixSize), Structure::Semidefinite),
          sweepState_(sweepState), fallbackFit_(fallbackFit) {}

    double computeAlignment() const override { return 2 * sweepState_.getPrecedingAlignments().head(rows()).sum(); }

    Matrix computeBlock(IndexRange rows, IndexRange cols) const override {
        return fallbackFit_.getFit().getKernel().computeBlock(rows, cols);
    }
    Vector computeDiagonal() const override { return fallbackFit_.getFit().getKernel().computeDiagonal(); }
    double computeMisalignment() const override { return fallbackFit_.getFit().getKernel().computeMisalignment(); }
    Vector computeSpectrum() const override { return fallbackFit_.getFit().getKernel().computeSpectrum(); }

private:
    const SampleSizeSweepState& sweepState_;
    StandaloneFit& fallbackFit_;
};

class RowPrefixFit : public Fit {
    template <class Evaluate>
    decltype(auto) evaluateWithFallback(Evaluate evaluate) {
        try {
            return evaluate(pathFit_);
        } catch (const MeasureUnavailableError&) {
            return evaluate(fallbackFit_.getFit());
        }
    }

public:
    RowPrefixFit(const Settings& settings, const Dataset& prefixData, SampleSizeSweepState sweepState)
        : sweepState_(std::move(sweepState)), rowCount_(prefixData.trainRowCount()),
          solverChain_{sweepState_.ridge,
                       [this](int level) { return level == 0 ? sweepState_.makeSolver() : nullptr; }},
          pathFit_(sweepState_.data, sweepState_.model, solverChain_),
          fallbackFit_(settings, prefixData, sweepState_.data) {}

    const KernelForm& getKernel() override {
        return kernel_.get([&] { return RowPrefixKernel(sweepState_, rowCount_, fallbackFit_); });
    }

    const Matrix& getResiduals(ResponseKind target, Split split) override {
        return evaluateWithFallback([&](Fit& fit) -> const Matrix& { return fit.getResiduals(target, split); });
    }

    ClassIndices predictClasses(const Dataset& data, Split split) override {
        return evaluateWithFallback([&](Fit& fit) { return fit.predictClasses(data, split); });
    }
    double computeSmootherTrace() override { return evaluateWithFallback(std::mem_fn(&Fit::computeSmootherTrace)); }
    double computeTestSmootherSquaredNorm() override {
        return evaluateWithFallback(std::mem_fn(&Fit::computeTestSmootherSquaredNorm));
    }
    double computeSquaredNorm() override { return evaluateWithFallback(std::mem_fn(&Fit::computeSquaredNorm)); }

private:
    SampleSizeSweepState sweepState_;
    Index rowCount_;
    SolverChain solverChain_;
    RidgeFit pathFit_;
    StandaloneFit fallbackFit_;
    Lazy<RowPrefixKernel> kernel_;
};

} // namespace

std::unique_ptr<Fit> makeRowPrefixFit(const Settings& settings, const Dataset& prefixData,
                                      SampleSizeSweepState sweepState) {
    return std::make_unique<RowPrefixFit>(settings, prefixData, std::move(sweepState));
}

} // namespace gac
