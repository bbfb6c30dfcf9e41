#include "core/analysis/family_match.h"

#include "core/base/format.h"
#include "core/study/edit/edits.h"
#include "core/study/interpolation.h"

namespace gac {

MatchedModel evaluateCandidate(const MatchCandidate& candidate, const Measure* errorMeasure, SourceCache& sources) {
    const Experiment& experiment = candidate.experiment;
    const Settings settings = getCurrentPointSettings(resolveExperiment(experiment, candidate.shape));
    const std::vector<double> means =
        computeMeasureMeans(experiment, settings, {&gacMeasure, &enpMeasure, errorMeasure}, sources);
    return {.experiment = experiment,
            .settings = settings,
            .complexity = means[0],
            .ridge = candidate.family->capabilities.hasRidgePath ? settings[keys::ridge] : notANumber,
            .enp = means[1],
            .testError = means[2]};
}

MatchedModel matchCandidate(MatchCandidate candidate, double targetGac, const Measure* errorMeasure,
                            SourceCache& sources) {
    auto& [label, family, experiment, shape] = candidate;
    if (family == &runsFamily) {
        removeSecondSweep(experiment, shape);
    } else {
        experiment.settings = getCurrentPointSettings(resolveExperiment(experiment, shape));
        experiment.sweeps.clear();
        changeFamily(experiment, *family, shape);
        // Sweep the family's capacity parameter, even if the original experiment swept a data parameter.
        sweepParameter(experiment, 0, family->capacityKey, shape);
    }
    const ComplexityMatch match = matchComplexity(experiment, targetGac, sources);
    if (!match.isFound)
        throw InputError(DiagnosticCode::OutOfRange,
                         formatText("no value of {} matches GAC {}: {}", getSweptKeys(experiment).front(), targetGac,
                                    describeMismatch(match)));
    setSweptValue(experiment, getSweptKeys(experiment).front(), match.value, shape);
    return evaluateCandidate(candidate, errorMeasure, sources);
}

} // namespace gac
