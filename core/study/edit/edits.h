#pragma once

#include "core/study/study.h"

namespace gac {

// Edit operations that the window applies to studies and experiments. Each one leaves the study valid.
// `shape` is the shape of the data, if known, and is used to adapt sweep ranges to the data.

/// Returns a sweep over the slider range of `parameter`, with at most `stepCount` steps.
RangeSweep makeDefaultRange(const Settings& settings, const Parameter& parameter, const OptionalDataShape& shape,
                            int stepCount);

/// Sets `key` to `value`, or unsets it if `value` is empty. Sweeps of inapplicable keys are removed. If that removes
/// the last sweep, the family's `capacityKey` is swept instead. Setting `keys::target` to a function of one or two
/// features also sets `keys::inputDimension`.
void setValue(Experiment& experiment, const std::string& key, std::optional<SettingValue> value,
              const OptionalDataShape& shape);

/// Applies `fix` to `settings`. If `fix.operation` is Multiply, `settings` must specify a family, because `fix.key` may
/// be unset and have a family default.
void applyQuickFix(const QuickFix& fix, Settings& settings);

/// Applies `fix`, the quick fix of a data warning, to every experiment of `study` whose data settings equal `data`.
void applyDataQuickFix(const QuickFix& fix, const Settings& data, Study& study);

/// Sets the swept parameter `key` to exactly `value`, and adds `value` to the sweep if it is not one of its points.
void setSweptValue(Experiment& experiment, const std::string& key, double value, const OptionalDataShape& shape);

/// Makes point `pointIndex` of sweep `sweepIndex` the current point. `pointIndex` is clamped to the valid range.
void selectSweepPoint(Experiment& experiment, std::size_t sweepIndex, int pointIndex, const OptionalDataShape& shape);

/// Sweeps `key` in sweep `sweepIndex`: 0 for the first sweep, or 1 for the second sweep of a grid.
void sweepParameter(Experiment& experiment, std::size_t sweepIndex, const std::string& key,
                    const OptionalDataShape& shape);

/// Replaces the second sweep with a ValueListSweep of `key`: up to three values, or all values of a run table column.
void setShortSecondSweep(Experiment& experiment, const std::string& key, const OptionalDataShape& shape);
/// Returns the second sweep if it is a list of at most `maxCurveCount` values, and null otherwise.
const ValueListSweep* findShortSecondSweep(const Experiment& experiment);

/// Adds sweeps of unswept parameters until `experiment` has two sweeps or no sweepable parameter remains.
void addSecondSweep(Experiment& experiment, const OptionalDataShape& shape);
/// Removes the second sweep, if any, and keeps its parameters at their current values.
void removeSecondSweep(Experiment& experiment, const OptionalDataShape& shape);

/// Returns the active experiment of `study` or, if that uses a run table, the first experiment that does not. Returns a
/// new default experiment if all experiments use run tables.
Experiment getBuiltInExperiment(const Study& study);
/// Activates the experiment that getBuiltInExperiment() returns. If the previously active experiment uses a run table,
/// it is pinned so that it stays visible.
void activateBuiltInExperiment(Study& study);

/// Switches `experiment` to `family`, retains the data settings and the transferable numeric model settings, and resets
/// the sweeps. `experiment` must not use a run table.
void changeFamily(Experiment& experiment, const ModelFamily& family, const OptionalDataShape& shape);

/// Replaces the data settings of `experiment` with `data`, and adapts its sweep ranges to `shape`. If
/// `shape->featureCount` > 1 and the family has `usesFirstFeatureOnly` set, the family is changed to random features.
/// `experiment` must not use a run table.
void changeData(Experiment& experiment, const Settings& data, const OptionalDataShape& shape);

void setMeasureEnabled(Experiment& experiment, const Measure* measure, bool enabled);

/// Returns `baseName`, with a numeric suffix if an experiment of `study` already has that name.
std::string makeUniqueName(const Study& study, const std::string& baseName);

/// Adds `experiment` to `study` as a pinned experiment, named after its family and parameter values.
void pinExperiment(Study& study, Experiment experiment, const OptionalDataShape& shape);
/// Removes the experiment at `index`, or only clears its pinned flag if it is the active experiment.
void unpinExperiment(Study& study, std::size_t index);

/// Removes the experiments of `study` that satisfy `shouldRemove`, and the panels that plot only those experiments. At
/// least one experiment must remain.
void removeExperiments(Study& study, const std::function<bool(const Experiment&)>& shouldRemove);

/// Replaces `oldPath` with `newPath` in the path settings of every experiment.
void replaceDataPath(Study& study, const std::string& oldPath, const std::string& newPath);

} // namespace gac
