#include "core/study/interpolation.h"

#include "core/data/modular.h"
#include "core/data/sampling.h"
#include "core/study/run_sweeps.h"

#include <ranges>

namespace gac {
namespace {

/// Returns the settings at the first point of every sweep. The current point is not used, because it must not affect
/// results.
Settings getFirstPointSettings(const Experiment& experiment) {
    Settings settings = applyDefaults(experiment.settings);
    for (const Sweep& sweep : experiment.sweeps)
        settings = applySweepPoint(settings, sweep, getSweepPoints(sweep, settings).front());
    return settings;
}

/// Returns the parameter count per output minus the sample count. `settings` takes precedence over `shape`, which can
/// be stale during a drag.
double countExcessParameters(const Settings& settings, DataShape shape) {
    if (!settings.hasKey(keys::points))
        shape.trainRowCount = settings.getValueOr(keys::trainRowCount, shape.trainRowCount);
    if (!isModular(settings))
        shape.featureCount = settings.getValueOr(keys::inputDimension, shape.featureCount);
    return getFamily(settings).countParametersPerOutput(settings, shape) - double(shape.trainRowCount);
}

bool requestsThreshold(const Sweep& sweep) {
    const auto* range = std::get_if<RangeSweep>(&sweep);
    return range && range->includesThreshold;
}

} // namespace

std::optional<double> computeInterpolationThreshold(const Experiment& experiment, std::size_t sweepIndex,
                                                    const OptionalDataShape& shape) {
    const auto* range = std::get_if<RangeSweep>(&experiment.sweeps[sweepIndex]);
    if (!range || !getFamily(experiment.settings).countParametersPerOutput ||
        !getDeclaredParameter(experiment.settings, range->parameter).isInteger())
        return std::nullopt;
    // The threshold is not unique if another swept parameter changes the data shape.
    for (const std::string& key : getSweptKeys(experiment))
        if (key != range->parameter && getDeclaredParameter(experiment.settings, key).affectsDataShape)
            return std::nullopt;

    Settings settings = getFirstPointSettings(experiment);
    const auto computeExcess = [&](Index value) {
        settings.set(range->parameter, double(value));
        return countExcessParameters(settings, shape.value_or(DataShape()));
    };
    const Index low = std::llround(std::min(range->from, range->to)),
                high = std::llround(std::max(range->from, range->to));
    const double sign = computeExcess(high) > computeExcess(low) ? 1 : -1;
    const auto values = std::views::iota(low, high + 1);
    const auto found =
        std::ranges::lower_bound(values, 0.0, {}, [&](Index value) { return sign * computeExcess(value); });
    return found != values.end() && computeExcess(*found) == 0 ? std::optional(double(*found)) : std::nullopt;
}

Experiment resolveExperiment(Experiment experiment, const OptionalDataShape& shape) {
    if (const RunTable* table = findRunTable(experiment.settings, shape))
        return resolveExperiment(std::move(experiment), *table);
    for (std::size_t sweepIndex = 0; sweepIndex < experiment.sweeps.size(); ++sweepIndex) {
        if (!requestsThreshold(experiment.sweeps[sweepIndex]))
            continue;
        const std::optional<double> value = computeInterpolationThreshold(experiment, sweepIndex, shape);
        auto& range = std::get<RangeSweep>(experiment.sweeps[sweepIndex]);
        range.includesThreshold = false;
        if (value)
            range.extraValues.push_back(*value);
    }
    return experiment;
}

Experiment resolveExperiment(Experiment experiment, const DataSource& source) {
    if (std::ranges::none_of(experiment.sweeps, requestsThreshold) && !usesImportedRuns(experiment.settings))
        return experiment;
    const DataShape shape = computeDataShape(source, getFirstPointSettings(experiment));
    if (shape.runs)
        checkRunColumns(experiment, *shape.runs);
    return resolveExperiment(std::move(experiment), shape);
}

} // namespace gac
