#pragma once

#include "core/plot/figure.h"

namespace gac {

/// Animates the axes of a panel across figure updates. holdAxes() locks their current range, so that autoscaling does
/// not hide a change in the curves. The axis ranges include `previousCurves_`.
class AxisAnimator {
public:
    enum class HoldMode {
        Fixed,      ///< An axis expands only if under 60% of the values are visible. Used during drags.
        ExpandOnly, ///< The axes expand to include all values and never shrink. Used for lesson steps.
    };

    /// Locks the axes at their current range according to `mode`. When setFigure() next receives different curves, the
    /// replaced curves are saved in `previousCurves_`.
    void holdAxes(HoldMode mode);
    void releaseAxes() { holdMode_.reset(); }
    void clearPreviousCurves();

    void setFigure(Figure figure);
    const Figure& figure() const { return figure_; }

    /// Recomputes `targetAxes_`. Returns true if they changed and differ from `startAxes_`, which requires an
    /// animation.
    bool updateTargetAxes();
    /// Returns the figure with its previous curves, on axes interpolated at `progress` from 0 (start) to 1 (target).
    Figure makeFrame(double progress);

private:
    /// The x, y, right and color axes. Each is absent if the figure does not have it.
    using Axes = std::array<std::optional<Axis>, 4>;

    Axis computeTargetAxis(std::size_t axisIndex, const Axis& figureAxis) const;
    /// Returns whether at least 60% of the values within the range of `figureAxis` are also within the range of `axis`.
    bool coversEnoughValues(std::size_t axisIndex, const Axis& axis, const Axis& figureAxis) const;

    Figure figure_;
    std::optional<HoldMode> holdMode_;
    Axes heldAxes_, startAxes_, currentAxes_, targetAxes_;
    std::vector<Series> previousCurves_;
    Axes previousAxes_; ///< The axes of `previousCurves_`.
    bool capturesPreviousCurves_ = false;
};

} // namespace gac
