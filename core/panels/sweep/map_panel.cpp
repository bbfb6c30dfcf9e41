#include "core/base/format.h"
#include "core/panels/panel_fixes.h"
#include "core/panels/sweep/sweep_slice.h"
#include "core/plot/curve_geometry.h"
#include "core/plot/ticks.h"

#include <numeric>

namespace gac {
namespace {

std::vector<int> sortSweepIndices(const SweepAxis& sweep) {
    std::vector<int> sweepIndices(sweep.values.size());
    std::iota(sweepIndices.begin(), sweepIndices.end(), 0);
    std::ranges::stable_sort(sweepIndices, {}, [&](int sweepIndex) { return sweep.values[sweepIndex]; });
    return sweepIndices;
}

Axis makeMapAxis(const SweepAxis& sweep, const std::vector<int>& sweepIndices, std::vector<double>& centers) {
    for (const int sweepIndex : sweepIndices)
        centers.push_back(sweep.values[sweepIndex]);
    Axis axis =
        Axis::makeCellCentered(sweep.label + (sweep.names.empty() ? "" : " (index)"), sweep.defaultScale, centers);
    axis.isInteger = sweep.isInteger || !sweep.names.empty();
    return axis;
}

/// Returns, for each cell of `heatMap`, the index of the nearest computed point in `results`. Cells that are not
/// computed yet display the value of that point.
std::vector<int> findNearestComputedPoints(const SweepResults& results, const HeatMap& heatMap) {
    const int columnCount = int(heatMap.xSweepIndices.size()),
              cellCount = columnCount * int(heatMap.ySweepIndices.size());
    std::vector<int> pointIndices(cellCount, -1), queue;
    for (int cell = 0; cell < cellCount; ++cell) {
        if (const int pointIndex = results.plan().getPointIndex(heatMap.xSweepIndices[cell % columnCount],
                                                                heatMap.ySweepIndices[cell / columnCount]);
            results.includesPoint(pointIndex)) {
            pointIndices[cell] = pointIndex;
            queue.push_back(cell);
        }
    }
    for (std::size_t queueIndex = 0; queueIndex < queue.size(); ++queueIndex) {
        const int cell = queue[queueIndex];
        for (const int neighbor : {cell % columnCount > 0 ? cell - 1 : -1, (cell + 1) % columnCount > 0 ? cell + 1 : -1,
                                   cell - columnCount, cell + columnCount}) {
            if (neighbor >= 0 && neighbor < cellCount && pointIndices[neighbor] < 0) {
                pointIndices[neighbor] = pointIndices[cell];
                queue.push_back(neighbor);
            }
        }
    }
    return pointIndices;
}

void addContours(Figure& figure, const HeatMap& heatMap, const std::vector<double>& complexities) {
    const Axis levels("", AxisScale::Logit, complexities);
    int contourCount = 0;
    for (const Tick& tick : levels.computeTicks({0.03, 0.97}, 6)) {
        if (tick.label.empty())
            continue;
        const double level = levels.mapToValue(tick.position);
        Series line =
            traceContour(figure, heatMap, complexities,
                         level > 0.5 ? 1 - roundToSignificantDigits(1 - level, 6) : roundToSignificantDigits(level, 6));
        if (line.x.empty())
            continue;
        line.name = "GAC " + tick.label;
        // Vary the label position along successive contours, so that the labels do not overlap.
        const std::size_t labelIndex = 3 * (line.x.size() / 3 * (1 + contourCount++ % 4) / 5);
        figure.labels.push_back({line.x[labelIndex], line.y[labelIndex], tick.label});
        figure.series.push_back(std::move(line));
    }
    if (contourCount > 0)
        figure.series.push_back({.name = "GAC contours", .isThin = true});
}

void addPointListPaths(Figure& figure, const Study& study, const Panel& panel, const StringList& xKeys,
                       const StringList& yKeys) {
    for (const std::size_t index : getPanelExperiments(study, panel)) {
        const Experiment& experiment = study.experiments[index];
        const auto* pointList =
            experiment.sweeps.size() == 1 ? std::get_if<PointListSweep>(experiment.sweeps.data()) : nullptr;
        if (!pointList || xKeys.size() != 1 || yKeys.size() != 1 || !isKeySwept(experiment, xKeys[0]) ||
            !isKeySwept(experiment, yKeys[0]))
            continue;
        Series line{.name = experiment.autoLabel ? "Sweep path" : experiment.name,
                    .color = PaletteColor::Selection,
                    .hasOutline = true,
                    .hasArrows = true};
        for (const Settings& point : pointList->points) {
            line.x.push_back(point.getNumberOr(xKeys[0], notANumber));
            line.y.push_back(point.getNumberOr(yKeys[0], notANumber));
        }
        figure.series.push_back(std::move(line));
    }
}

Finding describeMaximum(const SweepResults& results, const SweepSlice& slice, const HeatMap& heatMap) {
    const auto cell =
        std::size_t(std::ranges::find(heatMap.values, computeExtent(heatMap.values).high) - heatMap.values.begin());
    return {formatText("maximum at {}, {}", slice.sweep.pointLabels[heatMap.xSweepIndices[cell % heatMap.x.size()]],
                       SweepAxis(results.plan(), 1).pointLabels[heatMap.ySweepIndices[cell / heatMap.x.size()]])};
}

Figure buildMapFigure(const Study& study, const Panel& panel, const SweepResultsList& resultSets) {
    const auto& primary = resultSets[getPanelExperiments(study, panel).front()];
    if (!primary)
        return makeComputingFigure();
    const SweepResults& results = *primary;
    const Measure* measure = panel.measure;
    if (results.plan().experiment.sweeps.size() != 2)
        return {.message = "A map requires a second swept parameter.", .fix = makeSecondSweepFix()};
    if (!results.hasMeasure(measure))
        return {.message = formatText("{} is not selected.", measure->label), .fix = makeEnableMeasureFix(*measure)};
    if (results.includedPointCount() == 0)
        return makeComputingFigure();

    const SweepSlice slice(results, results.plan().findCurrentIndices(results.plan().experiment.settings)[1], panel);
    const SweepAxis yAxis(results.plan(), 1);
    HeatMap heatMap{.xSweepIndices = sortSweepIndices(slice.sweep), .ySweepIndices = sortSweepIndices(yAxis)};
    Figure figure{.caption = slice.formatCaption(false),
                  .isPartial = !results.isComplete(),
                  .x = makeMapAxis(slice.sweep, heatMap.xSweepIndices, heatMap.x),
                  .y = makeMapAxis(yAxis, heatMap.ySweepIndices, heatMap.y)};
    for (const int row : heatMap.ySweepIndices)
        SweepSlice(results, row, panel).addFootnote(figure, measure, std::string(measure->label));
    std::vector<double> complexities;
    for (const int pointIndex : findNearestComputedPoints(results, heatMap)) {
        heatMap.values.push_back(slice.getCentralValue(pointIndex, measure));
        complexities.push_back(results.hasMeasure(&gacMeasure) ? slice.getCentralValue(pointIndex, &gacMeasure)
                                                               : notANumber);
    }
    std::vector<double> validValues = heatMap.values;
    std::erase_if(validValues, [](double value) { return std::isnan(value); });
    if (validValues.empty()) {
        Figure emptyFigure{.fix = measure == &gacMeasure ? std::nullopt : std::optional(makeAxisMeasureFix(gacMeasure)),
                           .footnotes = figure.footnotes};
        emptyFigure.showFootnotesAsMessage();
        return emptyFigure;
    }
    const AxisScale scale = panel.yScale != AxisScale::Automatic ? panel.yScale
                            : measure->isBounded                 ? AxisScale::Linear
                                                                 : AxisScale::Log;
    heatMap.colorAxis = Axis(std::string(measure->label), scale, validValues, std::ranges::max(validValues) * 1e-8);
    if (results.isComplete())
        figure.findings = {describeMaximum(results, slice, heatMap)};
    addContours(figure, heatMap, complexities);
    addPointListPaths(figure, study, panel, slice.sweep.keys, yAxis.keys);
    figure.heatMap = std::move(heatMap);
    return figure;
}

std::optional<Panel> makeDefaultMapPanel(const Experiment& experiment) {
    if (experiment.sweeps.size() < 2)
        return std::nullopt;
    return Panel{.measure = experiment.hasMeasure(&testMseMeasure) ? &testMseMeasure : experiment.measures[0]};
}

} // namespace

extern const PanelKind mapPanel{.key = "map",
                                .label = "Map",
                                .buildSweepFigure = buildMapFigure,
                                .showsGrid = true,
                                .measureChoice = {{"Measure", &testMseMeasure}},
                                .requiredMeasures = {&gacMeasure},
                                .makeDefaultPanel = makeDefaultMapPanel};

} // namespace gac
