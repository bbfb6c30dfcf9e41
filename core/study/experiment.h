#pragma once

#include "core/measures/measure.h"

namespace gac {

/// A sweep of one parameter over evenly spaced values from `from` to `to`, inclusive.
struct RangeSweep {
    std::string parameter;
    double from = 0, to = 1;
    int stepCount = 2;
    Spacing spacing = Spacing::Linear;
    std::vector<double> extraValues; ///< Additional swept values, such as an exact 0 or user-entered values.
    bool includesThreshold = false;  ///< Whether the sweep includes the data-dependent interpolation threshold.

    bool operator==(const RangeSweep&) const = default;
};

/// A sweep of one parameter over explicit values.
struct ValueListSweep {
    std::string parameter;
    std::vector<double> values; ///< The swept values. For a run table, an empty list selects all values in the table.

    bool operator==(const ValueListSweep&) const = default;
};

/// A sweep over explicit `points`, each of which assigns values to `keys`. A key that a point omits is unset at that
/// point, regardless of its current value.
struct PointListSweep {
    StringList keys;
    std::vector<Settings> points;

    bool operator==(const PointListSweep& other) const {
        return points == other.points && std::ranges::is_permutation(keys, other.keys);
    }
};

using Sweep = std::variant<RangeSweep, ValueListSweep, PointListSweep>;

/// One model family on one data source, evaluated over up to two sweeps and `seedCount` seeds.
/// The value of a swept key in `settings` selects the current point, and does not affect the results.
struct Experiment {
    std::string name = "main";
    Settings settings;
    std::vector<Sweep> sweeps; ///< Zero to two sweeps. Two sweeps form a grid in which the second varies fastest.
    int seedCount = 1;
    std::uint64_t firstSeed = 0;
    Measures measures{&gacMeasure, &trainMseMeasure, &testMseMeasure};
    bool pinned = false;    ///< Whether this experiment is plotted together with the active experiment.
    bool autoLabel = false; ///< Whether legends show the distinguishing settings instead of `name`.

    bool hasMeasure(const Measure* measure) const { return std::ranges::count(measures, measure) > 0; }
    bool operator==(const Experiment&) const = default;
};

inline constexpr int maxSweepSteps = 10'000, maxSeedCount = 1'000'000;

/// Returns the parameters of the family in `settings`, followed by those of its data source. For a run table whose
/// `shape` is unknown, only the columns that are set are included.
std::vector<const Parameter*> getDeclaredParameters(const Settings& settings, const OptionalDataShape& shape = {});
/// Returns the Parameter for `key` of the family or data source in `settings`, or null if there is none.
const Parameter* findParameter(const Settings& settings, std::string_view key);

/// Returns the Parameter for `key`. If `key` is unknown, throws an InputError that suggests the most similar key.
const Parameter& getDeclaredParameter(const Settings& settings, const std::string& key);

/// Returns `settings` with the defaults of its family and data source filled in.
Settings applyDefaults(Settings settings);

StringList getSweepKeys(const Sweep& sweep);
StringList getSweptKeys(const Experiment& experiment);
bool isKeySwept(const Experiment& experiment, std::string_view key);

/// Returns whether the only sweep of `experiment` is over the training steps of its family, such as epochs.
bool sweepsTrainingSteps(const Experiment& experiment);

/// Returns the values that `sweep` sets at each of its points.
std::vector<Settings> getSweepPoints(const Sweep& sweep, const Settings& settings);

/// Returns `settings` with the keys of `sweep` replaced by their values in `point`. Keys that `point` omits are unset.
Settings applySweepPoint(Settings settings, const Sweep& sweep, const Settings& point);

/// Returns the index of the point of `sweep` that is nearest to `settings` on a log scale.
int findNearestSweepIndex(const Sweep& sweep, const Settings& settings);

/// Returns the settings at the current point of every sweep, with defaults filled in.
Settings getCurrentPointSettings(const Experiment& experiment);

/// Returns a label such as "100 trees" for each of `keys` that is set, with `digits` significant digits.
StringList formatSweptValues(const StringList& keys, const Settings& settings, int digits = 4);

/// Returns whether `a` and `b` differ only in fields that do not affect results: the name, `autoLabel`, `pinned`, the
/// data fingerprint and the current point.
bool producesSameResults(const Experiment& a, const Experiment& b);

/// Returns a KeyWithoutEffect warning for each key of `experiment` that is swept or has a non-default value, but is
/// inapplicable.
Diagnostics findIneffectiveKeys(const Experiment& experiment);

/// Validates the settings, sweeps and measures of `experiment`. Throws an InputError that names the first invalid key
/// or value.
void validateExperiment(const Experiment& experiment);

} // namespace gac
