#pragma once

#include "core/panels/panel_fixes.h"
#include "core/panels/sweep/sweep_slice.h"

namespace gac {

/// Base class for the figure builders of panel kinds with `hasCurves` set. It selects the experiments and measures, and
/// builds the value axes.
///
/// With one slice, colors distinguish the measures. With two or more slices, colors distinguish the slices and dash
/// patterns distinguish the measures.
class CurveFigureBuilder {
public:
    enum class Mode { Measures, Errors, ErrorsVersusComplexity };

protected:
    /// A slice with the legend name, style key and color that identify it in the panel.
    struct NamedSlice : SweepSlice {
        std::string name, key;
        Color color;
        std::size_t experimentIndex;
    };

    /// Selects the slices and measures. Sets `figure_.message` if no point is computed or no required measure is
    /// available.
    CurveFigureBuilder(const Study& study, const Panel& panel, const SweepResultsList& results, Mode mode);

    const NamedSlice& getPrimarySlice() const { return slices_[0]; }
    /// Returns whether `slice` belongs to the primary experiment, whose current point is displayed.
    bool isPrimarySlice(const NamedSlice& slice) const {
        return slice.experimentIndex == getPrimarySlice().experimentIndex;
    }
    bool plotsErrors() const { return mode_ != Mode::Measures; }
    bool usesRightAxis(const Measure* measure) const;
    /// Returns the measure whose curve represents a slice in the legend.
    const Measure* getMainMeasure() const;

    /// Returns the styled curve of `measure` against the sweep of `slice`, and adds a footnote for any missing values.
    Series makeCurve(const NamedSlice& slice, const Measure* measure);
    int getMeasureDashPattern(const Measure* measure) const;
    /// Adds a Finding for each distinct non-empty string that `describeSlice` returns, with the keys of the matching
    /// slices.
    void addSliceFindings(const std::function<std::string(const SweepSlice&)>& describeSlice);
    void addReferenceGacLines(bool vertical, bool onRightAxis);
    /// Returns `figure_`. If it has no values to plot, returns a figure whose message gives the reason.
    Figure finalizeFigure();

    // The following methods are defined in curve_axes.cpp.
    Axis makeValueAxis(bool onRightAxis);
    /// Returns the upper axis limit for `measures`, or infinity if no clipping is needed. `minValue` is the lowest
    /// plotted value. If the largest slice maximum is at least 4 times the median slice maximum (at least 100 times on
    /// a log `scale`), the limit clips the highest slices, and a footnote names them.
    double computeUpperLimit(const Measures& measures, double minValue, AxisScale scale);
    /// Returns the x axis for `panel_.measure`.
    Axis makeComplexityAxis() const;

    const Study& study_;
    const Panel& panel_;
    std::vector<NamedSlice> slices_;
    Measures measures_;
    Figure figure_;

private:
    bool hasComplexityAxis() const { return mode_ == Mode::ErrorsVersusComplexity; }
    bool showsBands() const;
    /// Returns the legend label of `measure` in a panel with one slice.
    std::string getMeasureLabel(const Measure* measure) const;
    void selectSlices(const SweepResultsList& results);
    void selectMeasures();

    Mode mode_;
};

inline bool isErrorMeasure(const Measure* measure) {
    return measure->role == MeasureRole::Error;
}

/// Returns "MSE" or "Misclassification rate" if `measures` are the training and test error in that metric, and
/// otherwise an empty string.
std::string_view findCommonErrorMetric(const Measures& measures);

/// Returns the first measure of `experiment` that has `role`, or null.
const Measure* findFirstMeasure(const Experiment& experiment, MeasureRole role);

} // namespace gac
