#pragma once

#include "core/plot/figure.h"
#include "core/sweep/statistics/sweep_results.h"

namespace gac {

class Inspection;

/// Receives intermediate figures while a model is training.
using PartialFigureCallback = std::function<void(Figure)>;

/// Describes a kind of panel. To add a kind, define its descriptor and register it in panel_kind.cpp.
struct PanelKind {
    std::string_view key, label;

    // Exactly one of `buildSweepFigure` and `buildFitFigure` must be non-null.
    Figure (*buildSweepFigure)(const Study&, const Panel&, const SweepResultsList&) = nullptr;
    /// Builds the figure from the first seed's fit at the current point, on a worker thread. Throws
    /// MeasureUnavailableError if the panel does not apply to the model.
    Figure (*buildFitFigure)(Inspection&, const PartialFigureCallback&) = nullptr;

    // The remaining fields are optional.
    bool comparesFits = false;       ///< Whether the figure has a model series, so that fits can be overlaid.
    bool showsTraining = false;      ///< Whether the panel shows the training history (of all seeds for a single fit).
    bool showsCurrentPoints = false; ///< Whether the panel shows only the current point of each experiment.
    bool showsKernel = false;        ///< Whether the panel shows the kernel (at the last step of iterative training).
    bool showsGrid = false;          ///< Whether the panel is a heat map with one sweep on each axis.
    bool showsPair = false;          ///< Whether the panel shows the two samples in `Panel::rows`.
    bool hasCurves = false;          ///< Whether the panel uses the measure list, band, x scale and normalization.
    /// The role of the measures that are drawn if `Panel::measures` is empty.
    MeasureRole defaultMeasureRole = MeasureRole::Error;
    bool offersNormalization = false; ///< Whether the panel menu offers per-measure scaling.
    /// Describes the menu that sets `Panel::measure`.
    struct MeasureChoice {
        std::string_view menuLabel;
        const Measure* defaultMeasure;
        std::optional<MeasureRole> role; ///< If set, the menu lists only measures with this role.
    };
    std::optional<MeasureChoice> measureChoice;
    Measures requiredMeasures; ///< The measures that the GUI enables when this kind is selected.
    /// Returns a title that names the measures that a panel draws. If null, the title is `label`.
    std::string (*makeTitle)(const Measures&) = nullptr;
    /// Returns the default panel of this kind for an experiment, or nullopt. makeDefaultPanels() calls this function.
    std::optional<Panel> (*makeDefaultPanel)(const Experiment&) = nullptr;

    bool showsSingleFit() const { return buildFitFigure != nullptr; }
    /// Returns whether the panel can overlay several experiments or several values of a parameter.
    bool canOverlayExperiments() const { return hasCurves || comparesFits; }
};

const Registry<PanelKind>& getPanelKinds();
/// Returns the descriptor of `panel.kind`. Throws InputError if the kind is unknown; see checkPanels().
const PanelKind& getPanelKind(const Panel& panel);
/// Validates the panel kinds of a newly loaded `study`. Throws an InputError whose message starts with `sourceName`.
void checkPanels(const Study& study, const std::string& sourceName);

/// Returns the indices in `study.experiments` of the experiments that `panel` displays, starting with its primary
/// experiment.
std::vector<std::size_t> getPanelExperiments(const Study& study, const Panel& panel);
/// Returns the index of the first gradient-pair panel that has the same primary experiment as `panel`, if any.
std::optional<std::size_t> findPairPanel(const Study& study, const Panel& panel);
/// Returns a KeyWithoutEffect diagnostic for each key in `panels` that has a non-default value but does not apply to
/// its panel's kind.
Diagnostics findIneffectivePanelKeys(const std::vector<Panel>& panels);

/// Returns the default panels for the measures of each experiment in `study`.
std::vector<Panel> makeDefaultPanels(const Study& study);
/// Adds the GUI's four default panels and the measures that they require, if `study` has no panels.
void addDefaultGuiPanels(Study& study);

} // namespace gac
