#pragma once

#include "core/analysis/complexity_match.h"

namespace gac {

/// A model family, or an experiment on imported runs, whose capacity is to be matched to a GAC.
struct MatchCandidate {
    std::string label;
    const ModelFamily* family;
    /// The experiment on imported runs or, for a model family, the experiment that supplies the data settings.
    Experiment experiment;
    OptionalDataShape shape;
};

/// The result of evaluating a MatchCandidate at one capacity. The measures are means over the seeds, and a missing
/// value is NaN.
struct MatchedModel {
    Experiment experiment; ///< The candidate's experiment, with its current point at the evaluated capacity.
    Settings settings;
    double complexity, ridge, enp, testError;
};

/// Evaluates `candidate` at its current point. `errorMeasure` gives the test error.
MatchedModel evaluateCandidate(const MatchCandidate& candidate, const Measure* errorMeasure, SourceCache& sources);

/// Evaluates `candidate` at the capacity whose mean GAC is `targetGac`. Throws an InputError if no capacity matches.
MatchedModel matchCandidate(MatchCandidate candidate, double targetGac, const Measure* errorMeasure,
                            SourceCache& sources);

} // namespace gac
