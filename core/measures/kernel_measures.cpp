#include "core/base/format.h"
#include "core/kernels/complexity.h"
#include "core/measures/measure.h"
#include "core/models/fit.h"

namespace gac {
namespace {

constexpr Measure::CapabilityRequirement historyRequirement{&ModelCapabilities::hasHistory,
                                                            "this family's kernel is constant during training"};

/// Returns `KernelFunction` of the fit's kernel or, if the family records a training history, the loss-weighted mean
/// (Equation 2) of `HistorySeries`.
template <double (*KernelFunction)(const KernelForm&), std::vector<double> TrainingHistory::* HistorySeries>
double computeKernelMeasure(const FittedModel& model) {
    if (!model.family.capabilities.hasHistory)
        return KernelFunction(model.fit.getKernel());
    return aggregateOverTraining(model.fit.getHistory(), model.fit.getHistory().*HistorySeries);
}

/// Returns the maximum GAC of the last `stepCount` steps in `history`. Throws MeasureUnavailableError if the GAC of any
/// of those steps is NaN.
double findMaxRecentGac(const TrainingHistory& history, std::size_t stepCount) {
    const auto values = std::span(history.complexities).last(stepCount);
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); }))
        throw MeasureUnavailableError(history.lastMissingValueReason);
    return std::ranges::max(values);
}

Diagnostic makeKernelNote(const FittedModel& model) {
    if (model.family.capabilities.hasHistory)
        return model.fit.getHistory().isSketched
                   ? Diagnostic{DiagnosticCode::SketchedGradients, std::string(sketchedNote)}
                   : Diagnostic();
    const Index excludedRowCount = model.data.trainRowCount() - model.fit.getKernel().countNonzeroRows();
    return excludedRowCount > 0
               ? Diagnostic{DiagnosticCode::ZeroKernel,
                            formatText("excluded {} with K(x, x) = 0", formatCount(excludedRowCount, "sample"))}
               : Diagnostic();
}

} // namespace

extern const Measure gacMeasure{
    .key = "gac",
    .label = "GAC",
    .fullName = "Gradient Alignment Complexity",
    .meaning = "How different the gradients of the training samples are: 0 if all are parallel, and 1 if all are "
               "orthogonal, so that each sample can be fitted without affecting the others.",
    .formula = "1 − mean of K̄ᵢⱼ² over i ≠ j",
    .help =
        "For networks and boosting GAC is the mean over training steps, weighted by the loss decrease of each step.",
    .isBounded = true,
    .prefersLogitScale = true,
    .fitRequirements = {},
    .invalidationStage = InvalidationStage::Kernel,
    .compute = computeKernelMeasure<gradientAlignmentComplexity, &TrainingHistory::complexities>,
    .makeNote = makeKernelNote,
};

extern const Measure vneMeasure{
    .key = "vne",
    .label = "vNE",
    .fullName = "Von Neumann entropy",
    .meaning = "How evenly the gradients of the training samples are distributed over directions, from 0 to 1. It "
               "depends on the sample count.",
    .formula = "−Σ sᵢ log sᵢ / log n",
    .help = "The sᵢ are the singular values of K̄, normalized to sum to 1.",
    .isBounded = true,
    .fitRequirements = {.needsSpectrum = true},
    .invalidationStage = InvalidationStage::Kernel,
    .compute = computeKernelMeasure<computeVonNeumannEntropy, &TrainingHistory::entropies>,
    .makeNote = makeKernelNote,
};

extern const Measure gacMaxMeasure{
    .key = "gac_max",
    .label = "GAC max",
    .fullName = "Maximum GAC during training",
    .meaning = "The maximum GAC over all recorded training steps.",
    .formula = "maxₜ GACₜ",
    .isBounded = true,
    .familyRequirement = historyRequirement,
    .compute =
        [](const FittedModel& model) {
            return findMaxRecentGac(model.fit.getHistory(), model.fit.getHistory().steps.size());
        },
    .makeNote = makeKernelNote,
};

extern const Measure gacFinalMeasure{
    .key = "gac_final",
    .label = "GAC final",
    .fullName = "GAC after training",
    .meaning = "The GAC at the last training step. In a sweep over epochs, plot the errors against this measure.",
    .formula = "GAC at the last step",
    .isBounded = true,
    .prefersLogitScale = true,
    .familyRequirement = historyRequirement,
    .compute = [](const FittedModel& model) { return findMaxRecentGac(model.fit.getHistory(), 1); },
    .makeNote = makeKernelNote,
};

} // namespace gac
