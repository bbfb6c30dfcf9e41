#include "core/base/format.h"
#include "core/panels/model/data_view.h"
#include "core/panels/panel_kind.h"

namespace gac {
namespace {

template <bool IsPosterior>
Figure buildGaussianProcessFigure(Inspection& inspection, const PartialFigureCallback&) {
    constexpr Index pathCount = 4, gridSize = 200;
    if (!inspection.family.capabilities.hasCovariance)
        throw MeasureUnavailableError(
            DiagnosticCode::NotApplicable,
            formatText("this panel requires a Gaussian process covariance, which {} = {} does not define", keys::family,
                       inspection.family.key));
    inspection.checkRowLimit();
    const Dataset& data = inspection.data;
    Matrix gridPoints = data.x.train.colwise().mean().replicate(gridSize, 1);
    const DataView view(inspection);
    gridPoints.col(0) = view.makeFeatureGrid(0, gridSize);
    const auto computeProcess = [&](const Matrix& inputs) {
        return IsPosterior ? inspection.computePosterior(inputs) : inspection.computePrior(inputs);
    };
    const GaussianProcess process = computeProcess(gridPoints).convertToOriginalUnits(data.responseScaling.observed);
    const Vector bandHalfWidth = 2 * process.covariance.diagonal().cwiseMax(0).cwiseSqrt();
    const std::vector<double> x = view.convertToOriginalUnits(0, gridPoints.col(0));

    Figure figure;
    figure.series = {{.name = "Mean ± 2 SD",
                      .color = inspection.modelColor,
                      .x = x,
                      .y = toStdVector(process.mean),
                      .low = toStdVector(process.mean - bandHalfWidth),
                      .high = toStdVector(process.mean + bandHalfWidth),
                      .isModelSeries = true}};
    const Matrix paths = process.samplePaths(data.seed, pathCount);
    for (Index pathIndex = 0; pathIndex < pathCount; ++pathIndex)
        figure.series.push_back({.name = pathIndex == 0 ? "Sample paths" : concat("Sample path ", pathIndex + 1),
                                 .color = inspection.classColors.front(),
                                 .x = x,
                                 .y = toStdVector(paths.col(pathIndex)),
                                 .isThin = true,
                                 .inLegend = pathIndex == 0});
    if (IsPosterior && data.featureCount() == 1 && data.y.train.cols() == 1) {
        view.makeSamplesEditable(figure);
        view.addTrainingRows(figure, view.convertToOriginalUnits(0, data.x.train), toStdVector(data.y.train.col(0)));
    }
    figure.x = Axis(view.getFeatureName(0) + (data.featureCount() == 1 ? "" : " (others at their mean)"),
                    AxisScale::Linear, x);
    figure.y = Axis("f(x)", AxisScale::Linear, figure.collectYValues(false));
    figure.caption = "model " + formatMeasureResults(inspection, {&gacMeasure});
    if (!IsPosterior) {
        figure.caption += ", which is also that of the prior";
        return figure;
    }
    try {
        const GaussianProcess testProcess = computeProcess(data.x.test.topRows(std::min(data.x.test.rows(), gridSize)));
        figure.caption += ", posterior GAC " + formatMeasureValue(computeCovarianceComplexity(testProcess));
    } catch (const MeasureUnavailableError& error) {
        figure.caption += formatText("; no posterior GAC, since {}", error.what());
    }
    return figure;
}

} // namespace

extern const PanelKind priorPanel{.key = "prior",
                                  .label = "Gaussian process prior",
                                  .buildFitFigure = buildGaussianProcessFigure<false>,
                                  .comparesFits = true};
extern const PanelKind posteriorPanel{.key = "posterior",
                                      .label = "Gaussian process posterior",
                                      .buildFitFigure = buildGaussianProcessFigure<true>,
                                      .comparesFits = true};

} // namespace gac
