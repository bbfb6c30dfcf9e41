#pragma once

#include "core/study/study.h"

namespace gac {

// The baseline of a study is its state when it was opened. `Study::title` and `Study::description` describe the
// baseline.

/// Returns one label per setting in which `study` differs from `baseline`, such as "λ = 0.1". Axis ranges, added
/// experiments and added measures are not listed, nor is the current value of a sweep if `baseline.sliders` contains
/// `sweptSliderKey`.
StringList listStudyChanges(const Study& baseline, const Study& study);

/// Copies each panel title of `baseline` to `study` if the panel's experiments still satisfy haveSameStructure(), and
/// clears the title otherwise. User-defined titles are not changed.
void updatePanelTitles(const Study& baseline, Study& study);

/// Returns the settings that the Reset command restores for `experiment`: its settings in `baseline`, adapted to its
/// current data source and family.
Settings getResetSettings(const Study& baseline, const Experiment& experiment, const OptionalDataShape& shape);

/// Returns whether `b` can be drawn on the axes of `a`. Their active experiments must satisfy haveSameStructure(), and
/// their measures and panels must match.
bool canShareAxes(const Study& a, const Study& b);

/// Returns whether `a` and `b` sweep the same parameters of the same family on the same data source.
bool haveSameStructure(const Experiment& a, const Experiment& b);

} // namespace gac
