#include "core/panels/model/model_figures.h"

#include "core/base/format.h"
#include "core/panels/model/training_curves.h"

namespace gac {

Figure makeAnglesFigure(const CosineHistogram& histogram, Index rowCount, const Color& color,
                        const std::string& gacLabel) {
    Series bars{.name = "Pairs of samples", .color = color, .type = Series::Type::Bars, .y = histogram.fractions};
    for (std::size_t bin = 0; bin < bars.y.size(); ++bin)
        bars.x.push_back((double(bin) + 0.5) / double(bars.y.size()));
    const bool isSubsampled = histogram.sampledRowCount < rowCount;
    return {.title = "Angles",
            .caption = isSubsampled ? formatText("{} of {} samples", histogram.sampledRowCount, rowCount) : "",
            .findings = {{formatText("{} {} 1 − mean = {}", gacLabel, isSubsampled ? "≈" : "=",
                                     formatMeasureValue(1 - histogram.mean))}},
            .x = Axis("Squared cosine of the gradients", AxisScale::Linear, {0, 1}),
            .y = Axis("Fraction of pairs", AxisScale::Linear, {0, 1.1 * std::ranges::max(bars.y)}),
            .series = {bars},
            .referenceLines = {
                {.name = "Mean", .value = histogram.mean, .label = "Mean " + formatMeasureValue(histogram.mean)}}};
}

std::vector<Figure> makeImportedModelFigures(const ModelMeasures& measures, std::size_t checkpointIndex) {
    std::vector<Figure> figures;
    if (const CheckpointMeasures& selected = measures.checkpoints[checkpointIndex]; selected.angles) {
        Figure& angles =
            figures.emplace_back(makeAnglesFigure(*selected.angles, selected.rowCount + selected.excludedRowCount,
                                                  PaletteColor::Violet, "GAC of this checkpoint"));
        angles.caption = concat(selected.path.filename().string(), angles.caption.empty() ? "" : ": ", angles.caption);
    }
    TrainingHistory history{.losses = measures.losses};
    for (const CheckpointMeasures& checkpointMeasures : measures.checkpoints) {
        history.steps.push_back(double(history.steps.size() + 1));
        history.complexities.push_back(checkpointMeasures.complexity.value);
    }
    TrainingCurves curves("Checkpoint");
    curves.addRun(history);
    if (history.steps.size() > 1)
        figures.push_back(curves.buildFigure());
    return figures;
}

} // namespace gac
