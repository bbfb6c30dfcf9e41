#include "core/analysis/inspection.h"
#include "core/base/format.h"
#include "core/panels/model/training_curves.h"
#include "core/panels/panel_kind.h"

#include <chrono>

namespace gac {
namespace {

Figure buildTrainingFigure(Inspection& inspection, const PartialFigureCallback& onPartialFigure) {
    using namespace std::chrono;
    if (!inspection.family.capabilities.hasHistory)
        throw MeasureUnavailableError(
            DiagnosticCode::NotApplicable,
            formatText("this panel requires a training history, but {} = {} is not trained iteratively", keys::family,
                       inspection.family.key),
            "select a neural network or boosting family");
    TrainingCurves curves(inspection.family.stepName, getTestErrorMeasure(inspection.data.task));
    auto lastUpdateTime = steady_clock::now();
    const auto isUpdateDue = [&] { return onPartialFigure && steady_clock::now() - lastUpdateTime > 100ms; };
    const auto reportCurves = [&](const TrainingCurves& partialCurves) {
        onPartialFigure(partialCurves.buildFigure());
        lastUpdateTime = steady_clock::now();
    };
    const auto reportHistory = [&](const TrainingHistory& history) {
        if (!isUpdateDue())
            return;
        TrainingCurves partialCurves = curves;
        partialCurves.addRun(history);
        reportCurves(partialCurves);
    };
    curves.addRun(inspection.trainWithSeed(0, reportHistory));
    for (int seed = 1; seed < inspection.seedCount; ++seed) {
        if (isUpdateDue() || (onPartialFigure && seed == 1))
            reportCurves(curves);
        try {
            curves.addRun(inspection.trainWithSeed(seed));
        } catch (const MeasureUnavailableError& error) {
            curves.addFailure(error.diagnostic());
        }
    }
    return curves.buildFigure();
}

} // namespace

extern const PanelKind trainingPanel{.key = "training",
                                     .label = "Training",
                                     .buildFitFigure = buildTrainingFigure,
                                     .comparesFits = true,
                                     .showsTraining = true};

} // namespace gac
