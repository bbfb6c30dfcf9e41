#pragma once

#include "core/study/experiment.h"

namespace gac {

class SourceCache;

/// The value of an experiment's swept parameter at which the mean GAC equals a target.
struct ComplexityMatch {
    /// A discontinuity that spans the requested GAC.
    struct Jump {
        double value; ///< The parameter value at the discontinuity.
        double gacBefore, gacAfter;
    };

    /// Whether the target GAC was matched. If false, `value` is the parameter value whose GAC is nearest to the target.
    bool isFound = false;
    double value = 0;
    /// The mean GAC at `value`. For an integer parameter, this is the attainable GAC nearest to the target.
    double complexity = 0;
    Interval gacRange; ///< The range of the mean GAC over all evaluated parameter values.
    std::optional<Jump> jump;
};

// The maximum absolute difference from the target GAC that counts as a match, for real and integer parameters.
inline constexpr double realMatchTolerance = 1e-3, integerMatchTolerance = 0.05;

/// Returns why `match.isFound` is false: `match.jump` if it is set, otherwise `match.gacRange`.
std::string describeMismatch(const ComplexityMatch& match);

/// Searches for the value of the swept parameter of `experiment` whose mean GAC is `targetGac`. Evaluates the sweep
/// points, extends the range by up to a factor of 1e4 if the parameter is real and log-scaled, and refines each
/// crossing until one is within `realMatchTolerance` or `integerMatchTolerance`. Throws InputError unless exactly one
/// parameter is swept.
ComplexityMatch matchComplexity(const Experiment& experiment, double targetGac, SourceCache& sources);

/// Returns the mean over seeds of each of `measures`, evaluated at `settings` without a sweep. A missing mean is NaN.
std::vector<double> computeMeasureMeans(Experiment experiment, const Settings& settings, const Measures& measures,
                                        SourceCache& sources);

} // namespace gac
