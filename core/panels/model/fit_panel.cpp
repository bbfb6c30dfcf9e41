#include "core/base/format.h"
#include "core/panels/model/data_view.h"
#include "core/panels/panel_kind.h"
#include "core/plot/curve_geometry.h"

namespace gac {
namespace {

std::string formatFitMeasures(Inspection& inspection) {
    const Experiment& experiment = inspection.experiment;
    Measures measures{experiment.hasMeasure(&gacFinalMeasure) && !experiment.hasMeasure(&gacMeasure) ? &gacFinalMeasure
                                                                                                     : &gacMeasure};
    if (experiment.hasMeasure(&enpMeasure))
        measures.push_back(&enpMeasure);
    return formatMeasureResults(inspection, measures);
}

Figure buildOneFeatureFigure(Inspection& inspection) {
    constexpr Index gridSize = 400;
    const DataView view(inspection);

    const std::vector<double> x = view.convertToOriginalUnits(0, view.makeFeatureGrid(0, gridSize));
    const Interval yRange = view.computeResponseRange(0.15);
    Figure figure{.x = Axis(view.getFeatureName(0), AxisScale::Linear, x),
                  .y = view.classes().empty() ? Axis(view.getTargetName(), AxisScale::Linear, {yRange.low, yRange.high})
                                              : Axis::makeCategorical(view.getTargetName(), view.classes(), 0, 0.2)};
    view.makeSamplesEditable(figure);
    if (const auto trueFunction = getSourceKind(inspection.settings).evaluateTrueFunction)
        figure.series.push_back({.name = "True function",

                                 .x = x,
                                 .y = trueFunction(inspection.settings, x),
                                 .dashPattern = 1,
                                 .alwaysDashed = true,
                                 .isThin = true});
    const Vector predictions = reduceToVector(inspection.predictOnInputs(view.makeFeatureGrid(0, gridSize)));
    figure.caption = formatFitMeasures(inspection);
    figure.captionListsMeasures = true;
    figure.series.push_back(
        {.name = "Fit", .color = inspection.modelColor, .x = x, .y = toStdVector(predictions), .isModelSeries = true});
    view.addTrainingRows(figure, view.convertToOriginalUnits(0, inspection.data.x.train),
                         toStdVector(reduceToVector(inspection.data.y.train)));
    return figure;
}

/// Sets `heatMap.margins` and adds the decision boundary to `figure`. `outputs` has one row of class scores per cell.
void addDecisionBoundary(Figure& figure, HeatMap& heatMap, const Matrix& outputs) {
    Matrix scores = outputs;
    if (outputs.cols() == 1) { // A binary classifier has one score, that of the second class.
        scores.resize(outputs.rows(), 2);
        scores << 1 - outputs.array(), outputs;
    }
    heatMap.margins.assign(scores.rows(), 0);
    for (Index c = 0; c < scores.cols(); ++c) {
        Matrix otherScores = scores;
        otherScores.col(c).setConstant(-HUGE_VAL);
        const std::vector<double> margins = toStdVector(scores.col(c) - otherScores.rowwise().maxCoeff());
        for (std::size_t cell = 0; cell < margins.size(); ++cell)
            heatMap.margins[cell] = std::max(heatMap.margins[cell], margins[cell]);
        if (c == 0)
            continue; // Each boundary of class 0 is also a boundary of another class.
        figure.series.push_back(traceContour(figure, heatMap, margins, 0));
        figure.series.back().name = "Decision boundary";

        figure.series.back().hasOutline = false;
    }
}

Figure buildTwoFeatureFigure(Inspection& inspection) {
    constexpr Index gridSize = 72;
    const Dataset& data = inspection.data;
    const DataView view(inspection);
    const Vector xGrid = view.makeFeatureGrid(0, gridSize), yGrid = view.makeFeatureGrid(1, gridSize);
    const Interval colorRange =
        view.classes().empty() ? view.computeResponseRange(0) : Interval{0, double(view.classes().size()) - 1};
    Matrix grid(gridSize * gridSize, 2);
    grid << xGrid.replicate(gridSize, 1), yGrid.transpose().replicate(gridSize, 1).reshaped();

    const Matrix outputs = inspection.predictOnInputs(grid);
    HeatMap heatMap{.colorAxis =
                        data.y.train.cols() > 1
                            ? Axis::makeCategorical(view.getPredictionLabel(), view.classes(), 0)
                            : Axis(view.getPredictionLabel(), AxisScale::Linear, {colorRange.low, colorRange.high}),
                    .x = view.convertToOriginalUnits(0, xGrid),
                    .y = view.convertToOriginalUnits(1, yGrid),
                    .values = toStdVector(reduceToVector(outputs)),
                    .classColors = view.getClassColors()};
    Figure figure{.caption = formatFitMeasures(inspection),
                  .x = Axis::makeCellCentered(view.getFeatureName(0), AxisScale::Linear, heatMap.x),
                  .y = Axis::makeCellCentered(view.getFeatureName(1), AxisScale::Linear, heatMap.y)};
    figure.captionListsMeasures = true;
    view.makeSamplesEditable(figure);
    view.addTrainingRows(figure, view.convertToOriginalUnits(0, data.x.train.col(0)),
                         view.convertToOriginalUnits(1, data.x.train.col(1)));
    if (heatMap.classColors.empty())
        figure.series[0].colorValues = toStdVector(reduceToVector(data.y.train).head(std::ssize(figure.series[0].x)));
    else
        addDecisionBoundary(figure, heatMap, outputs);
    figure.isSquare = !heatMap.classColors.empty();
    figure.heatMap = std::move(heatMap);
    return figure;
}

Figure buildPredictedVersusActualFigure(Inspection& inspection) {
    const Dataset& data = inspection.data;
    const DataView view(inspection);
    const bool isClassification = !view.classes().empty(), isMulticlass = data.y.train.cols() > 1;
    Figure figure;
    for (const Split split : {Split::Train, Split::Test}) {
        const Index sampleCount = std::min(data.y[split].rows(), DataView::maxPlottedSampleCount);
        std::vector<double> actual = toStdVector(reduceToVector(data.y[split]).head(sampleCount));
        std::vector<double> predicted = toStdVector(reduceToVector(inspection.predict(split)).head(sampleCount));
        RandomStream jitter(data.seed, RandomStreamId::Probe, split == Split::Train ? 0 : 1);
        // Add random jitter to the class indices, so that samples of the same class do not overlap.
        for (Index i = 0; isClassification && i < sampleCount; ++i) {
            actual[i] += (split == Split::Train ? -0.36 : 0.04) + 0.32 * jitter.generateUniform();
            predicted[i] += isMulticlass ? 0.5 * (jitter.generateUniform() - 0.5) : 0;
        }
        if (split == Split::Train)
            view.addTrainingRows(figure, actual, predicted);
        else
            view.addTestRows(figure, actual, predicted);
    }
    figure.series.back().isModelSeries = !isClassification;
    const auto [low, high] = std::ranges::minmax(figure.collectXValues());
    if (isClassification && !isMulticlass)
        figure.referenceLines = {{"Decision boundary", false, 0.5}};
    else if (!isClassification)
        figure.series.push_back({.name = "Perfect",
                                 .x = {low, high},
                                 .y = {low, high},
                                 .dashPattern = 1,
                                 .alwaysDashed = true,
                                 .isThin = true,
                                 .label = "Perfect prediction"});
    const std::string actual = "Actual " + view.getTargetName(), predicted = view.getPredictionLabel();
    figure.x = isClassification ? Axis::makeCategorical(actual, view.classes(), 0, 0.4)
                                : Axis(actual, AxisScale::Linear, figure.collectXValues());
    figure.y = isMulticlass ? Axis::makeCategorical(predicted, view.classes(), 0, 0.3)
                            : Axis(predicted, AxisScale::Linear, figure.collectYValues(false));
    return figure;
}

Figure buildFitPanelFigure(Inspection& inspection, const PartialFigureCallback&) {
    if (!inspection.family.capabilities.canPredict)
        throw MeasureUnavailableError(
            DiagnosticCode::NotApplicable,
            formatText("this panel requires predictions, which model.family = {} does not provide",
                       inspection.family.key));
    if (inspection.data.featureCount() == 1)
        return buildOneFeatureFigure(inspection);
    return inspection.data.featureCount() == 2 ? buildTwoFeatureFigure(inspection)
                                               : buildPredictedVersusActualFigure(inspection);
}

} // namespace

extern const PanelKind fitPanel{
    .key = "fit", .label = "Fit", .buildFitFigure = buildFitPanelFigure, .comparesFits = true};

} // namespace gac
