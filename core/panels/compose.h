#pragma once

#include "core/panels/panel_kind.h"

namespace gac {

/// Returns the figure of the sweep panel `panel`. `results` has one entry, possibly null, per experiment of `study`.
/// This function fits no models, so it can run on the GUI thread.
Figure composeSweepFigure(const Study& study, const Panel& panel, const SweepResultsList& results);

/// Returns the figure of the single-fit panel `panel`, which shows the first seed's fit at the current point. This
/// function fits the model, so call it on a worker thread. During training, `onPartialFigure` receives intermediate
/// figures. If `resumable` is not null, it stores the Inspection between calls, so that training resumes from the
/// previous step.
Figure composeFitFigure(const Study& study, const Panel& panel, SourceCache& sources,
                        const PartialFigureCallback& onPartialFigure = {},
                        std::shared_ptr<Inspection>* resumable = nullptr);

/// Returns the styled figure of panel `study.page.panelNumber`, or the figures of all panels if `panelNumber` is 0.
std::vector<Figure> composePageFigures(const Study& study, const SweepResultsList& results, SourceCache& sources);

/// Returns `panel.title` if it is set. Otherwise generates a title from the panel kind and, if the study's panels show
/// different experiments, from the experiment's label.
std::string getPanelTitle(const Study& study, const Panel& panel);

} // namespace gac
