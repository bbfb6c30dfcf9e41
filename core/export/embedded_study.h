#pragma once

#include "core/data/source.h"
#include "core/plot/figure.h"

namespace gac {

/// Returns the data source of the experiment with index `experiment`, or null if the source is not loaded.
using SourceGetter = std::function<std::shared_ptr<const DataSource>(std::size_t experiment)>;

/// Returns the subset of `study` that an image must embed to redraw `figures`, the figures selected by `study.page`.
///
/// The result contains only the panels and experiments that are drawn, and no title or description. Ignored columns are
/// identified by index, and path-valued hyperparameters of runs are replaced by digests. Panel titles, letters and
/// colors are preserved.
Study selectEmbeddedStudy(const Study& study, const std::vector<Figure>& figures, const SourceGetter& getSource);

/// Returns a sentence for the Export dialog that lists the information that `embedded` discloses in an image.
std::string describeEmbeddedStudy(const Study& embedded);

} // namespace gac
