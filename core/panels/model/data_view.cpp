#include "core/panels/model/data_view.h"

#include "core/base/format.h"
#include "core/data/sampling.h"
#include "core/plot/measure_style.h"

namespace gac {
namespace {

Interval computePaddedRange(const Vector& train, const Vector& test, double margin) {
    const double low = std::min(train.minCoeff(), test.minCoeff()), high = std::max(train.maxCoeff(), test.maxCoeff());
    const double padding = high > low ? margin * (high - low) : 1;
    return {low - padding, high + padding};
}

} // namespace

DataView::DataView(const Inspection& inspection)
    : inspection_(inspection), data_(inspection.data), names_(inspection.source->names), classes_(names_.classes) {
    const Index classCount = data_.task == TaskType::Regression ? 0 : std::max<Index>(2, data_.y.train.cols());
    while (std::ssize(classes_) < classCount)
        classes_.push_back(formatText("Class {}", classes_.size()));
}

Vector DataView::makeFeatureGrid(Index featureIndex, Index pointCount) const {
    // For synthetic data with 2 features, both axes use the same range, so that a square plot has an aspect ratio of 1.
    const bool isMap = data_.featureCount() == 2;
    const Interval extent =
        isMap && names_.features.empty()
            ? computePaddedRange(data_.x.train.reshaped(), data_.x.test.reshaped(), 0.04)
            : computePaddedRange(data_.x.train.col(featureIndex), data_.x.test.col(featureIndex), isMap ? 0.04 : 0);
    return Vector::LinSpaced(pointCount, extent.low, extent.high);
}

std::vector<double> DataView::convertToOriginalUnits(Index featureIndex, const Vector& values) const {
    const FeatureScaling units = data_.getFeatureScaling(featureIndex);
    return toStdVector(units.mean + units.stdDev * values.array());
}

Interval DataView::computeResponseRange(double margin) const {
    return computePaddedRange(reduceToVector(data_.y.train), reduceToVector(data_.y.test), margin);
}

std::string DataView::getFeatureName(Index featureIndex) const {
    if (featureIndex < std::ssize(names_.features))
        return names_.features[featureIndex];
    return data_.featureCount() == 1 ? "x" : featureIndex == 0 ? "x₁" : "x₂";
}

std::string DataView::getTargetName() const {
    return !names_.target.empty() ? names_.target : classes_.empty() ? "y" : "class";
}

std::string DataView::getPredictionLabel() const {
    return classes_.size() == 2 ? "Score for " + classes_[1] : "Predicted " + getTargetName();
}

std::vector<PaletteColor> DataView::getClassColors() const {
    const std::vector<PaletteColor>& colors = inspection_.classColors;
    return {colors.begin(), colors.begin() + (classes_.size() <= colors.size() ? std::ssize(classes_) : 0)};
}

void DataView::addRows(Figure& figure, Split split, const std::vector<double>& x, const std::vector<double>& y) const {
    const std::vector<PaletteColor> colors = getClassColors();
    const bool isTraining = split == Split::Train;
    std::vector<Series> groups{{.name = isTraining ? "Training samples" : "Test samples",
                                .color = isTraining ? PaletteColor::Text : getMeasureStyle(testMseMeasure).color,
                                .type = Series::Type::Dots}};
    if (!colors.empty())
        groups.clear();
    for (std::size_t c = 0; c < colors.size(); ++c)
        groups.push_back({.name = isTraining ? classes_[c] : classes_[c] + ", test samples",
                          .color = colors[c],
                          .type = isTraining ? Series::Type::Dots : Series::Type::Rings,
                          .inLegend = isTraining});
    for (Index row = 0; row < std::min(std::ssize(x), maxPlottedSampleCount); ++row) {
        Series& group = groups[colors.empty() ? 0 : decodeClass(data_.y[split].row(row))];
        group.x.push_back(x[row]);
        group.y.push_back(y[row]);
        group.isDense = x.size() > (data_.featureCount() == 2 && !colors.empty() ? 5 : 1) * densePointThreshold;
        group.hasOutline = isTraining && !group.isDense && data_.featureCount() <= 2;
        if (isTraining)
            group.rows.push_back(int(row) + 1);
    }
    std::ranges::move(groups, std::back_inserter(figure.series));
}

void DataView::addTrainingRows(Figure& figure, const std::vector<double>& x, const std::vector<double>& y) const {
    addRows(figure, Split::Train, x, y);
    if (const auto& pair = inspection_.selectedPair)
        for (const int pairIndex : {0, 1})
            if (const Index row = (*pair)[pairIndex]; row < std::ssize(x))
                figure.highlights.push_back({x[row], y[row], pairIndex == 0 ? "A" : "B", PaletteColor::Selection});
}

void DataView::addTestRows(Figure& figure, const std::vector<double>& x, const std::vector<double>& y) const {
    addRows(figure, Split::Test, x, y);
    if (!getClassColors().empty())
        figure.series.push_back({.name = "Test samples", .type = Series::Type::Rings});
}

void DataView::makeSamplesEditable(Figure& figure) const {
    if (data_.trainRowCount() > maxPlottedSampleCount)
        return;
    Figure::EditablePoints points{flattenTrainRows(data_), int(data_.featureCount()), classes_};
    for (Index featureIndex = 0; featureIndex < data_.featureCount(); ++featureIndex) {
        const auto [mean, stdDev] = data_.getFeatureScaling(featureIndex);
        points.means[featureIndex] = mean;
        points.deviations[featureIndex] = stdDev;
        for (Index row = 0; row < data_.trainRowCount(); ++row)
            points.values[row * (data_.featureCount() + 1) + featureIndex] =
                mean + stdDev * data_.x.train(row, featureIndex);
    }
    figure.editablePoints = std::move(points);
}

Vector reduceToVector(const Matrix& outputs) {
    if (outputs.cols() == 1)
        return outputs;
    return Vector::NullaryExpr(outputs.rows(), [&](Index i) { return double(decodeClass(outputs.row(i))); });
}

std::string getKernelGacLabel(const Inspection& inspection) {
    if (!inspection.family.capabilities.hasHistory)
        return "GAC in this repeat";
    return inspection.settings.hasKey(keys::step) ? "GAC at this step" : "GAC at the last step";
}

std::string formatMeasureResults(Inspection& inspection, const Measures& measures) {
    StringList parts;
    for (const Measure* measure : measures)
        if (const MeasureResult result = inspection.getMeasureResult(*measure); result.hasValue())
            parts.push_back(concat(measure->label, ' ', formatMeasureValue(result.value())));
    return joinStrings(parts, ", ");
}

} // namespace gac
