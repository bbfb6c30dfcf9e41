#pragma once

#include "core/analysis/inspection.h"
#include "core/plot/figure.h"

namespace gac {

/// Presents the data of an Inspection with the original column names and units, and with one color per class.
class DataView {
public:
    static constexpr Index maxPlottedSampleCount = 1500;

    explicit DataView(const Inspection& inspection);

    /// Returns `pointCount` evenly spaced values over the range of feature `featureIndex`, in standardized units.
    Vector makeFeatureGrid(Index featureIndex, Index pointCount) const;
    std::vector<double> convertToOriginalUnits(Index featureIndex, const Vector& values) const;
    /// Returns the range of the targets, padded by the fraction `margin` on each side. Test samples are included so
    /// that the range is stable while training samples are dragged.
    Interval computeResponseRange(double margin) const;

    std::string getFeatureName(Index featureIndex) const;
    std::string getTargetName() const;
    /// Returns the axis label for predictions. A binary classifier predicts a score for the second class.
    std::string getPredictionLabel() const;
    /// Returns the class names, or an empty list for regression.
    const StringList& classes() const { return classes_; }
    /// Returns one color per class, or an empty list if the class count exceeds the size of `Inspection::classColors`.
    std::vector<PaletteColor> getClassColors() const;

    /// Adds the training samples at the coordinates (`x`, `y`) and highlights the selected pair of samples.
    void addTrainingRows(Figure& figure, const std::vector<double>& x, const std::vector<double>& y) const;
    void addTestRows(Figure& figure, const std::vector<double>& x, const std::vector<double>& y) const;
    /// Makes the training samples in `figure` draggable, unless there are more than `maxPlottedSampleCount`.
    void makeSamplesEditable(Figure& figure) const;

private:
    void addRows(Figure& figure, Split split, const std::vector<double>& x, const std::vector<double>& y) const;

    const Inspection& inspection_;
    const Dataset& data_;
    const DataNames& names_;
    StringList classes_;
};

/// Returns one value per row of `outputs`: the row's only element if `outputs` has one column, and otherwise the row's
/// class index.
Vector reduceToVector(const Matrix& outputs);

/// Returns the label for the GAC of `inspection.getKernel()`. That GAC is computed from one repeat and, for an
/// iteratively trained model, from one step, so it differs from the aggregated `gacMeasure` of a sweep.
std::string getKernelGacLabel(const Inspection& inspection);

/// Formats the results of `measures` as in "GAC 0.81, ENP 0.59". Measures without a value are omitted.
std::string formatMeasureResults(Inspection& inspection, const Measures& measures);

} // namespace gac
