#pragma once

#include "core/panels/panel_kind.h"

namespace gac {

/// Returns a fix that enables `measure` in the panel's experiments and clears the panel's explicit measure list.
PanelFix makeEnableMeasureFix(const Measure& measure);
PanelFix makeAxisMeasureFix(const Measure& measure);
PanelFix makePanelKindFix(const PanelKind& kind);
PanelFix makeSecondSweepFix();

/// Returns a fix that applies the first quick fix of `diagnostic` to the panel's primary experiment, or nullopt if
/// `diagnostic` has no quick fixes.
std::optional<PanelFix> makePanelFix(const Diagnostic& diagnostic);

} // namespace gac
