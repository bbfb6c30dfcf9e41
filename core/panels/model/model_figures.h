#pragma once

#include "core/measures/imported_model.h"
#include "core/plot/figure.h"

namespace gac {

// These functions build figures for both single-fit panels and imported models.

/// Returns a bar chart of `histogram`. `rowCount` is the sample count before subsampling, and `gacLabel` is the label
/// for the kernel's GAC.
Figure makeAnglesFigure(const CosineHistogram& histogram, Index rowCount, const Color& color,
                        const std::string& gacLabel);

/// Returns the angle histogram of checkpoint `checkpointIndex` if it was computed, followed by the GAC training curve
/// if `measures` has at least 2 checkpoints.
std::vector<Figure> makeImportedModelFigures(const ModelMeasures& measures, std::size_t checkpointIndex);

} // namespace gac
