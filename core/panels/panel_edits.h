#pragma once

#include "core/panels/panel_kind.h"

namespace gac {

// These functions edit the panels of a study. They also enable the measures and sweeps that the edited panel requires
// in its experiments, without changing the measures that other panels draw.

/// Returns `panel` converted to `kind`. Only the settings that are independent of the kind are retained.
Panel convertPanelKind(const Panel& panel, const PanelKind& kind);
void setPanel(Study& study, std::size_t panelIndex, const Panel& panel, const OptionalDataShape& shape);

/// Sets `measure` as the quantity on the x axis of `panel`, or on the color axis of a map. Changing the measure resets
/// the label and limits of that axis.
void setAxisMeasure(Panel& panel, const Measure* measure);

/// Inserts a panel of `kind` after the panel at `previousIndex`, and copies the experiment list from that panel.
void addPanel(Study& study, std::size_t previousIndex, const PanelKind& kind, const OptionalDataShape& shape);
/// Removes panel `panelIndex`, and each of its unpinned experiments that no other panel displays.
void removePanel(Study& study, std::size_t panelIndex, const OptionalDataShape& shape);

/// Makes panel `panelIndex` draw one curve per value of `key`, which becomes the second sweep unless it is already
/// swept. If `key` is empty, the panel draws only the curve for the current value.
void setCurveParameter(Study& study, std::size_t panelIndex, const std::string& key, const OptionalDataShape& shape);

void setMeasureVisible(Study& study, std::size_t panelIndex, const Measure* measure, bool isVisible);
/// Adds `measure` to the active experiment if `isSelected` is true, and otherwise removes it. An added measure is drawn
/// in at least one panel whose `defaultMeasureRole` equals `measure->role`, if there is such a panel.
void setMeasureSelected(Study& study, const Measure* measure, bool isSelected);

/// Returns the measures that `panel` draws. Applies only to panel kinds with `hasCurves` set.
Measures getPanelMeasures(const Study& study, const Panel& panel);

/// Adds experiment `experimentIndex` to panel `panelIndex` if `isVisible` is true, and otherwise removes it from the
/// panel. The panel must retain at least one experiment. An experiment that no panel displays is removed from `study`.
void setExperimentVisible(Study& study, std::size_t panelIndex, std::size_t experimentIndex, bool isVisible);
/// Replaces the experiments of panel `panelIndex` with a new experiment that fits `family` to the same data, and
/// activates the new experiment.
void assignNewExperiment(Study& study, std::size_t panelIndex, const ModelFamily& family,
                         const OptionalDataShape& shape);

/// Resets the custom limits and label of each axis in `after` whose plotted quantity differs from that in `before`.
/// Call this function after every edit of a study.
void resetStaleAxes(const Study& before, Study& after);

} // namespace gac
