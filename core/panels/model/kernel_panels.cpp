#include "core/analysis/inspection.h"
#include "core/base/format.h"
#include "core/math/spectrum.h"
#include "core/panels/model/data_view.h"
#include "core/panels/model/model_figures.h"
#include "core/panels/panel_kind.h"

#include <numeric>

namespace gac {
namespace {

/// Returns a greedy ordering of the rows of `kernel`. It starts with the row of lowest total similarity, and then
/// repeatedly appends the row most similar to the preceding rows, with exponentially decaying weights.
std::vector<Index> sortRowsBySimilarity(const Matrix& kernel) {
    const Matrix similarity = (kernel + kernel.transpose()).cwiseAbs();
    Vector scores = -similarity.rowwise().sum(), visitedPenalty = Vector::Zero(kernel.rows());
    std::vector<Index> order;
    while (std::ssize(order) < kernel.rows()) {
        Index nextRow = 0;
        (scores + visitedPenalty).maxCoeff(&nextRow);
        visitedPenalty[nextRow] = -HUGE_VAL;
        scores = (order.empty() ? 0 : 0.7) * scores + similarity.col(nextRow);
        order.push_back(nextRow);
    }
    return order;
}

Figure buildKernelFigure(Inspection& inspection, const PartialFigureCallback&) {
    constexpr Index maxRowCount = 200;
    const Index rowCount = std::min(inspection.getRowCount(), maxRowCount);
    const Matrix kernel = inspection.getKernel().computeBlock({0, rowCount}, {0, rowCount});
    const bool sortsByFeature = inspection.data.featureCount() == 1;
    std::vector<Index> order = sortRowsBySimilarity(kernel);
    if (sortsByFeature)
        std::ranges::sort(order, {}, [&](Index row) { return inspection.data.x.train(row, 0); });

    const std::vector<double> positions = toStdVector(Vector::LinSpaced(rowCount, 1, double(rowCount)));
    Axis axis =
        Axis::makeCellCentered(sortsByFeature ? "Rank of sample B, by its feature" : "Rank of sample B, by similarity",
                               AxisScale::Linear, positions);
    axis.isInteger = true;
    Figure figure{.caption = rowCount < inspection.getRowCount() ? formatText("the first {} samples", rowCount) : "",
                  .x = axis,
                  .y = axis};
    figure.y.label = "Rank of sample A";
    figure.heatMap = {
        .colorAxis = Axis(inspection.getKernel().isSemidefinite() ? "Cosine of the gradients" : "Normalized kernel",
                          AxisScale::Linear, {0, 1, kernel.minCoeff(), kernel.maxCoeff()}),
        .x = positions,
        .y = positions,
        .values = toStdVector(kernel(order, order).transpose())};
    for (const Index row : order)
        figure.heatMap->rows.push_back(int(row) + 1);
    const auto findRowPosition = [&](Index row) { return double(std::ranges::find(order, row) - order.begin() + 1); };
    if (const auto pair = inspection.selectedPair; pair && std::ranges::max(*pair) < rowCount)
        figure.highlights = {
            {findRowPosition((*pair)[1]), findRowPosition((*pair)[0]), "A, B", PaletteColor::Selection}};
    return figure;
}

Figure buildSpectrumFigure(Inspection& inspection, const PartialFigureCallback&) {
    inspection.checkRowLimit();
    const KernelForm& kernel = inspection.getKernel();
    const bool hasRidge = inspection.family.capabilities.hasCovariance;
    const Vector scales = kernel.computeDiagonal().cwiseSqrt();
    Vector values =
        hasRidge ? computeSemidefiniteSpectrum(scales.asDiagonal() * kernel.toDenseMatrix() * scales.asDiagonal())
                 : kernel.computeSpectrum();
    std::ranges::sort(values, std::greater());
    const Index numericalRank = values.size() == 0 ? 0 : (values.array() > 1e-12 * values[0]).count();

    Figure figure{.caption = numericalRank < kernel.rows()
                                 ? formatText("{} more are numerically 0", kernel.rows() - numericalRank)
                                 : ""};
    figure.series = {{.name = hasRidge ? "Eigenvalues of K" : "Singular values of the normalized kernel",
                      .color = inspection.modelColor,
                      .type = Series::Type::Dots,
                      .x = toStdVector(Vector::LinSpaced(numericalRank, 1, double(numericalRank))),
                      .y = toStdVector(values.head(numericalRank)),
                      .isDense = std::cmp_greater(numericalRank, densePointThreshold),
                      .isModelSeries = true}};
    if (const double ridge = hasRidge ? inspection.settings[keys::ridge] : -1; ridge >= 0) {
        figure.referenceLines = {
            {.name = "Regularization λ", .vertical = false, .value = ridge, .label = "λ = " + formatNumber(ridge, 3)}};
        figure.findings = {{formatText("{} of {} eigenvalues exceed λ",
                                       (values.head(numericalRank).array() > ridge).count(), kernel.rows())}};
    }
    figure.x = Axis("Rank", AxisScale::Linear, {1, double(kernel.rows())});
    figure.x.isInteger = true;
    figure.y = Axis(hasRidge ? "Eigenvalue" : "Singular value", AxisScale::Log, figure.collectYValues(false));
    return figure;
}

Figure buildAnglesPanelFigure(Inspection& inspection, const PartialFigureCallback&) {
    constexpr int binCount = 20;
    Figure figure = makeAnglesFigure(computeSquaredCosineHistogram(inspection.getKernel(), binCount),
                                     inspection.getRowCount(), inspection.modelColor, getKernelGacLabel(inspection));
    if (inspection.selectedPair) {
        const Series& histogramSeries = figure.series.front();
        const auto bin = std::size_t(std::min(binCount * std::pow(inspection.computePairCosine(), 2), binCount - 1.0));
        Series pairBar{.name = "The bar of A and B",
                       .color = PaletteColor::Selection,
                       .type = Series::Type::Bars,
                       .x = histogramSeries.x,
                       .y = std::vector<double>(binCount, notANumber),
                       .inLegend = false};
        pairBar.y[bin] = histogramSeries.y[bin];
        figure.highlights = {{histogramSeries.x[bin], histogramSeries.y[bin], "A, B", PaletteColor::Selection, false}};
        figure.series.push_back(std::move(pairBar));
    }
    return figure;
}

} // namespace

extern const PanelKind kernelPanel{
    .key = "kernel", .label = "Normalized kernel", .buildFitFigure = buildKernelFigure, .showsKernel = true};
extern const PanelKind spectrumPanel{.key = "spectrum",
                                     .label = "Spectrum",
                                     .buildFitFigure = buildSpectrumFigure,
                                     .comparesFits = true,
                                     .showsKernel = true};
extern const PanelKind anglesPanel{
    .key = "angles", .label = "Angles", .buildFitFigure = buildAnglesPanelFigure, .showsKernel = true};

} // namespace gac
