#include "core/panels/panel_fixes.h"

#include "core/base/format.h"
#include "core/panels/panel_edits.h"
#include "core/study/edit/edits.h"

namespace gac {
namespace {

Experiment& getPrimaryExperiment(Study& study, std::size_t panelIndex) {
    return study.experiments[getPanelExperiments(study, study.panels[panelIndex]).front()];
}

} // namespace

PanelFix makeEnableMeasureFix(const Measure& measure) {
    return {formatText("Show {}", measure.label), [&measure](Study& study, std::size_t panelIndex) {
                study.panels[panelIndex].measures.clear();
                for (const std::size_t experimentIndex : getPanelExperiments(study, study.panels[panelIndex]))
                    setMeasureEnabled(study.experiments[experimentIndex], &measure, true);
            }};
}

PanelFix makeAxisMeasureFix(const Measure& measure) {
    return {formatText("Use {} instead", measure.label), [&measure](Study& study, std::size_t panelIndex) {
                Panel changed = study.panels[panelIndex];
                setAxisMeasure(changed, &measure);
                setPanel(study, panelIndex, changed, {});
            }};
}

PanelFix makePanelKindFix(const PanelKind& kind) {
    return {formatText("Show the {} panel instead", kind.label), [&kind](Study& study, std::size_t panelIndex) {
                setPanel(study, panelIndex, convertPanelKind(study.panels[panelIndex], kind), {});
            }};
}

PanelFix makeSecondSweepFix() {
    return {"Add a second sweep",
            [](Study& study, std::size_t panelIndex) { addSecondSweep(getPrimaryExperiment(study, panelIndex), {}); }};
}

std::optional<PanelFix> makePanelFix(const Diagnostic& diagnostic) {
    if (diagnostic.quickFixes.empty())
        return std::nullopt;
    const QuickFix& fix = diagnostic.quickFixes.front();
    return PanelFix{fix.label, [fix](Study& study, std::size_t panelIndex) {
                        applyQuickFix(fix, getPrimaryExperiment(study, panelIndex).settings);
                    }};
}

} // namespace gac
