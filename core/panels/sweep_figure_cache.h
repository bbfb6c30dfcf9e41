#pragma once

#include "core/panels/panel_kind.h"
#include "core/plot/measure_style.h"

namespace gac {

/// Composes the figures of sweep panels, and reuses each figure until its inputs change.
class SweepFigureCache {
public:
    /// Returns the figure of panel `panelIndex`, which must not be a single-fit panel. `results` and `errors` have one
    /// entry per experiment of `study`: its latest results (or null), and the Diagnostic of its failure (if any).
    std::shared_ptr<const Figure> getFigure(const Study& study, std::size_t panelIndex, const SweepResultsList& results,
                                            const Diagnostics& errors);

private:
    /// The inputs that determine a figure.
    struct Inputs {
        Panel panel;
        SweepResultsList results; ///< The results of each experiment, or null if the panel does not show it.
        std::vector<ReferenceGac> references;
        StudyColors colors;
        /// The current sweep indices of each experiment. An index that does not affect the figure is stored as 0.
        std::vector<std::array<int, 2>> currentIndices;
        StringList failedLabels; ///< The labels of the experiments that failed.
        Diagnostic failure;      ///< The error of the first failed experiment.

        bool operator==(const Inputs&) const = default;
    };
    struct Entry {
        Inputs inputs;
        std::shared_ptr<const Figure> figure;
    };

    static Inputs collectInputs(const Study& study, const Panel& panel, const SweepResultsList& results,
                                const Diagnostics& errors);
    static Figure composeFigure(const Study& study, const Inputs& inputs);

    std::map<std::size_t, Entry> entries_; ///< The cached figure for each panel index.
};

} // namespace gac
