#include "core/plot/axis_animator.h"

namespace gac {
namespace {

enum AnimatedAxis : std::size_t { XAxisIndex, YAxisIndex, RightAxisIndex, ColorAxisIndex };

/// Returns pointers to the axes of `figure` in AnimatedAxis order, with null for absent axes.
std::array<Axis*, 4> getAnimatedAxes(Figure& figure) {
    if (!figure.message.empty())
        return {};
    return {&figure.x, &figure.y, figure.right ? &*figure.right : nullptr,
            figure.heatMap ? &figure.heatMap->colorAxis : nullptr};
}

/// Returns copies of the main curves of `figure`, with `isPrevious` set. Bands and `isThin` lines are omitted.
std::vector<Series> copyMainCurves(const Figure& figure) {
    std::vector<Series> curves;
    for (const Series& series : figure.series)
        if (series.type == Series::Type::Line
                ? series.inLegend && !series.isThin
                : series.type == Series::Type::Dots && figure.series.size() == 1 && series.rows.empty())
            curves.push_back({.name = series.name,
                              .color = series.color,
                              .x = series.x,
                              .y = series.y,
                              .onRightAxis = series.onRightAxis,
                              .inLegend = false,
                              .isPrevious = true});
    return curves;
}

bool haveEqualPoints(const Series& a, const Series& b) {
    return viewAsBytes(std::span(a.x)) == viewAsBytes(std::span(b.x)) &&
           viewAsBytes(std::span(a.y)) == viewAsBytes(std::span(b.y));
}

} // namespace

void AxisAnimator::holdAxes(HoldMode mode) {
    holdMode_ = mode;
    heldAxes_ = targetAxes_;
    capturesPreviousCurves_ = true;
}

void AxisAnimator::clearPreviousCurves() {
    previousCurves_.clear();
    capturesPreviousCurves_ = false;
}

void AxisAnimator::setFigure(Figure figure) {
    if (!figure.x.isCompatibleWith(figure_.x) || !figure.y.isCompatibleWith(figure_.y)) {
        clearPreviousCurves();
    } else if (capturesPreviousCurves_ &&
               !std::ranges::equal(copyMainCurves(figure_), copyMainCurves(figure), haveEqualPoints)) {
        previousCurves_ = copyMainCurves(figure_);
        for (std::size_t axisIndex = 0; const Axis* axis : getAnimatedAxes(figure_))
            previousAxes_[axisIndex++] = axis ? std::optional(*axis) : std::nullopt;
        capturesPreviousCurves_ = false;
    }
    figure_ = std::move(figure);
}

bool AxisAnimator::coversEnoughValues(std::size_t axisIndex, const Axis& axis, const Axis& figureAxis) const {
    constexpr double minVisibleFraction = 0.6;
    const Interval view = axis.getViewRange({});
    std::vector<double> values =
        axisIndex == XAxisIndex ? figure_.collectXValues() : figure_.collectYValues(axisIndex == RightAxisIndex, false);
    if (axisIndex == ColorAxisIndex && figure_.heatMap)
        values = figure_.heatMap->values;
    std::erase_if(values, [&](double value) { return !view.contains(figureAxis.mapToPosition(value)); });
    const auto isVisible = [&](double value) { return view.contains(axis.mapToPosition(value)); };
    return double(std::ranges::count_if(values, isVisible)) >= minVisibleFraction * double(values.size());
}

Axis AxisAnimator::computeTargetAxis(std::size_t axisIndex, const Axis& figureAxis) const {
    const std::optional<Axis>& held = (!holdMode_                     ? previousAxes_
                                       : holdMode_ == HoldMode::Fixed ? targetAxes_
                                                                      : heldAxes_)[axisIndex];
    if ((!holdMode_ && previousCurves_.empty()) || !held || !held->isCompatibleWith(figureAxis))
        return figureAxis;
    return holdMode_ == HoldMode::Fixed && coversEnoughValues(axisIndex, *held, figureAxis)
               ? *held
               : held->expandToInclude(figureAxis);
}

bool AxisAnimator::updateTargetAxes() {
    Axes targets;
    const auto figureAxes = getAnimatedAxes(figure_);
    for (std::size_t axisIndex = 0; axisIndex < figureAxes.size(); ++axisIndex)
        if (figureAxes[axisIndex])
            targets[axisIndex] = computeTargetAxis(axisIndex, *figureAxes[axisIndex]);
    if (targets == targetAxes_)
        return false;
    targetAxes_ = std::move(targets);
    for (std::size_t axisIndex = 0; axisIndex < figureAxes.size(); ++axisIndex) {
        const auto &current = currentAxes_[axisIndex], &to = targetAxes_[axisIndex];
        startAxes_[axisIndex] = current && to && current->isCompatibleWith(*to) ? current : to;
    }
    return startAxes_ != targetAxes_;
}

Figure AxisAnimator::makeFrame(double progress) {
    Figure figure = figure_;
    const auto axes = getAnimatedAxes(figure);
    for (std::size_t axisIndex = 0; axisIndex < axes.size(); ++axisIndex) {
        const auto &from = startAxes_[axisIndex], &to = targetAxes_[axisIndex];
        currentAxes_[axisIndex] = from && to ? std::optional(from->interpolateTo(*to, progress)) : std::nullopt;
        if (const auto& current = currentAxes_[axisIndex]; current && axes[axisIndex])
            *axes[axisIndex] = *current;
    }
    figure.series.insert(figure.series.begin(), previousCurves_.begin(), previousCurves_.end());
    return figure;
}

} // namespace gac
