#pragma once

#include "core/study/study.h"

namespace gac {

/// Returns the minimum and maximum of the `values` within `allowed`, or {∞, −∞} if there are none.
Interval computeExtent(const std::vector<double>& values, Interval allowed = {-HUGE_VAL, HUGE_VAL});

struct Tick {
    double position;
    std::string label; ///< The tick label, or an empty string for a minor tick.
};

/// Maps data values to normalized positions, on which the data spans 0 to 1. Renderers receive only positions, clamped
/// to ±1000, so they need not handle log(0), infinity or overflow.
class Axis {
public:
    Axis() = default;

    /// Creates an axis that spans the finite `values`. On a log scale, values below `lowerLimit` are clamped to a
    /// labeled end of the axis. On a logit scale, values within 1e-7 of 0 or 1 are clamped in the same way, and the
    /// label names the scale.
    Axis(std::string label, AxisScale scale, const std::vector<double>& values, double lowerLimit = 0);

    /// Returns an axis with `names` at the values 0, 1, 2, … and `padding` at each end. The name at `anchorIndex` is
    /// labeled even if other labels are skipped.
    static Axis makeCategorical(std::string label, StringList names, std::size_t anchorIndex, double padding = 0);

    /// Returns an axis that maps the ascending values `centers` to the centers of equally sized cells.
    static Axis makeCellCentered(std::string label, AxisScale scale, std::vector<double> centers);

    double mapToPosition(double value) const;
    double mapToValue(double position) const;

    /// Returns the ticks for the position range `view`, with at most `maxLabelCount` labels.
    std::vector<Tick> computeTicks(Interval view, int maxLabelCount) const;

    /// Returns the position range to display for the value interval `range`. If `range` is unset or invalid, returns
    /// the data range with a margin.
    Interval getViewRange(const std::optional<Interval>& range) const;

    /// Rescales the axis so that the value interval `range` maps to the position interval `view`. This aligns a
    /// secondary axis with the positions of the primary axis.
    void fitRangeToView(Interval range, Interval view);

    /// Returns whether the limits can be set, which is false for categorical and cell-centered axes.
    bool hasAdjustableRange() const { return names_.empty() && cellCenters_.empty(); }
    bool canRepresentValue(double value) const;
    bool hasCategoryNames() const { return !names_.empty(); }
    std::string formatAxisValue(double value) const;

    /// Returns whether `other` has the same label and category names as this axis, and neither axis is cell-centered.
    bool isCompatibleWith(const Axis& other) const;
    /// Returns an axis that spans both this axis and `other`, or `other` if their scales differ.
    Axis computeUnion(const Axis& other) const;
    /// Returns an axis with the scale of this axis that also spans the range of `other`.
    Axis expandToInclude(const Axis& other) const;
    /// Maps values below the constructor's `lowerLimit` to positions outside the axis instead of clamping them. Has no
    /// effect if `lowEndLabel_` is "0", because the clamped values are then exactly 0.
    void disableLowerClamp();
    /// Returns the linear interpolation from this axis to `other` at `fraction`, or `other` if their scales differ.
    Axis interpolateTo(const Axis& other, double fraction) const;

    bool operator==(const Axis&) const = default;

    std::string label;
    bool isInteger = false;

private:
    double applyScale(double value) const;
    double invertScale(double transformed) const;
    double mapToUnclampedPosition(double value) const;
    std::vector<Tick> computeCategoryTicks(Interval view, int maxLabelCount) const;

    AxisScale scale_ = AxisScale::Linear;
    Interval span_{0, 1}; ///< The interval that maps to positions 0 to 1, after applyScale().
    /// The tick labels of the axis ends. A label is empty if no values are clamped to that end.
    std::string lowEndLabel_, highEndLabel_;
    StringList names_;
    std::size_t anchorIndex_ = 0;
    std::vector<double> cellCenters_; ///< The cell centers of a cell-centered axis, after applyScale().
};

} // namespace gac
