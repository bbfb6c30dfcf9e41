#include "core/plot/axis.h"

#include "core/plot/ticks.h"

namespace gac {
namespace {

constexpr double viewMargin = 0.04;
constexpr double logitEpsilon = 1e-7; // Minimum distance from 0 and 1 on a logit scale.

} // namespace

Interval computeExtent(const std::vector<double>& values, Interval allowed) {
    Interval extent{HUGE_VAL, -HUGE_VAL};
    for (const double value : values)
        if (allowed.contains(value))
            extent = {std::min(extent.low, value), std::max(extent.high, value)};
    return extent;
}

Axis::Axis(std::string label, AxisScale scale, const std::vector<double>& values, double lowerLimit)
    : label(std::move(label)), scale_(scale == AxisScale::Automatic ? AxisScale::Linear : scale) {
    const Interval fullRange = computeExtent(values, {-1e300, 1e300});
    const Interval allowed = scale_ == AxisScale::Log     ? Interval{std::max(lowerLimit, 1e-300), 1e300}
                             : scale_ == AxisScale::Logit ? Interval{logitEpsilon, 1 - logitEpsilon}
                                                          : fullRange;
    Interval dataRange = computeExtent(values, allowed);
    if (dataRange.low > dataRange.high) {
        scale_ = AxisScale::Linear;
        dataRange = fullRange.low <= fullRange.high ? fullRange : Interval{0, 1};
    }
    span_ = {applyScale(dataRange.low), applyScale(dataRange.high)};
    const double magnitude = std::max(std::abs(span_.low), std::abs(span_.high));
    if (span_.high - span_.low <= 1e-9 * magnitude) {
        const double padding = scale_ != AxisScale::Linear || magnitude == 0 ? 0.5 : 0.05 * magnitude;
        span_ = {span_.low - padding, span_.high + padding};
    }
    if (scale_ == AxisScale::Linear)
        return;
    if (scale_ == AxisScale::Logit)
        this->label += " (logit scale)";
    const double endSpacing = 0.15 * (span_.high - span_.low);
    if (fullRange.low < allowed.low) {
        const bool hasOnlyZerosBelow = computeExtent(values, {1e-300, allowed.low}).high < 0 && fullRange.low == 0;
        span_.low = hasOnlyZerosBelow ? span_.low - endSpacing
                                      : applyScale(std::pow(10, std::floor(std::log10(allowed.low) + 1e-9)));
        lowEndLabel_ =
            hasOnlyZerosBelow ? "0" : "≤" + formatTick(roundToSignificantDigits(invertScale(span_.low), 1), scale_);
    }
    if (fullRange.high > allowed.high && scale_ == AxisScale::Logit) {
        span_.high += endSpacing;
        highEndLabel_ = "1";
    }
}

Axis Axis::makeCategorical(std::string label, StringList names, std::size_t anchorIndex, double padding) {
    Axis axis(std::move(label), AxisScale::Linear, {-padding, double(names.size()) - 1 + padding});
    axis.anchorIndex_ = anchorIndex;
    axis.names_ = std::move(names);
    return axis;
}

Axis Axis::makeCellCentered(std::string label, AxisScale scale, std::vector<double> centers) {
    Axis axis(std::move(label), scale, centers);
    for (double& center : centers)
        center = std::max(axis.applyScale(center), axis.span_.low);
    axis.cellCenters_ = std::move(centers);
    if (axis.cellCenters_.size() < 2)
        axis.cellCenters_.clear();
    return axis;
}

double Axis::applyScale(double value) const {
    if (scale_ == AxisScale::Log)
        return std::log10(std::max(value, 1e-305));
    if (scale_ != AxisScale::Logit)
        return value;
    value = std::clamp(value, 1e-16, 1 - 1e-16);
    return std::log10(value / (1 - value));
}

double Axis::invertScale(double transformed) const {
    if (scale_ == AxisScale::Log)
        return std::pow(10, transformed);
    return scale_ == AxisScale::Logit ? 1 / (1 + std::pow(10, -transformed)) : transformed;
}

double Axis::mapToUnclampedPosition(double value) const {
    const double t = applyScale(value);
    if (cellCenters_.empty())
        return (t - span_.low) / (span_.high - span_.low);
    const auto above = std::upper_bound(cellCenters_.begin() + 1, cellCenters_.end() - 1, t);
    const double cellFraction = (t - above[-1]) / std::max(*above - above[-1], 1e-300);
    return (double(above - cellCenters_.begin()) - 0.5 + cellFraction) / double(cellCenters_.size());
}

double Axis::mapToPosition(double value) const {
    constexpr double maxPosition = 1e3;
    if (std::isnan(value))
        return value;
    const double low = lowEndLabel_.empty() ? -maxPosition : mapToUnclampedPosition(invertScale(span_.low));
    return std::clamp(mapToUnclampedPosition(value), low, highEndLabel_.empty() ? maxPosition : 1);
}

double Axis::mapToValue(double position) const {
    if (cellCenters_.empty())
        return invertScale(std::lerp(span_.low, span_.high, position));
    const double index = position * double(cellCenters_.size()) - 0.5;
    const auto lowerIndex = std::size_t(std::clamp(index, 0.0, double(cellCenters_.size()) - 2));
    return invertScale(std::lerp(cellCenters_[lowerIndex], cellCenters_[lowerIndex + 1], index - double(lowerIndex)));
}

bool Axis::canRepresentValue(double value) const {
    return scale_ == AxisScale::Linear || (value > 0 && (scale_ == AxisScale::Log || value < 1));
}

void Axis::fitRangeToView(Interval range, Interval view) {
    const double low = canRepresentValue(range.low) ? applyScale(range.low) : span_.low,
                 high = canRepresentValue(range.high) ? applyScale(range.high) : span_.high;
    const double length = (high - low) / (view.high - view.low);
    if (!hasAdjustableRange() || !(length > 0) || std::isinf(length))
        return;
    span_ = {low - view.low * length, low + (1 - view.low) * length};
    lowEndLabel_ = highEndLabel_ = "";
}

Interval Axis::getViewRange(const std::optional<Interval>& range) const {
    if (!cellCenters_.empty())
        return {0, 1};
    if (range) {
        const Interval requested{canRepresentValue(range->low) ? mapToUnclampedPosition(range->low) : -viewMargin,
                                 canRepresentValue(range->high) ? mapToUnclampedPosition(range->high) : 1 + viewMargin};
        if (requested.high - requested.low > 1e-7 && requested.low > -1e3 && requested.high < 1e3)
            return requested;
    }
    return {-viewMargin, 1 + viewMargin};
}

std::string Axis::formatAxisValue(double value) const {
    return names_.empty() ? formatMeasureValue(value)
                          : names_[std::size_t(std::clamp(value + 0.5, 0.0, double(names_.size()) - 1))];
}

bool Axis::isCompatibleWith(const Axis& other) const {
    return label == other.label && names_ == other.names_ && cellCenters_.empty() && other.cellCenters_.empty();
}

Axis Axis::computeUnion(const Axis& other) const {
    if (scale_ != other.scale_)
        return other;
    Axis merged = span_.low <= other.span_.low ? *this : other;
    const Axis& higher = span_.high >= other.span_.high ? *this : other;
    merged.span_.high = higher.span_.high;
    merged.highEndLabel_ = higher.highEndLabel_;
    return merged;
}

Axis Axis::expandToInclude(const Axis& other) const {
    if (scale_ == other.scale_)
        return computeUnion(other);
    Axis expanded = *this;
    if (const double low = other.mapToValue(0); canRepresentValue(low))
        expanded.span_.low = std::min(span_.low, applyScale(low));
    if (const double high = other.mapToValue(1); canRepresentValue(high))
        expanded.span_.high = std::max(span_.high, applyScale(high));
    return expanded;
}

void Axis::disableLowerClamp() {
    if (lowEndLabel_ != "0")
        lowEndLabel_.clear();
}

Axis Axis::interpolateTo(const Axis& other, double fraction) const {
    if (scale_ != other.scale_ || fraction >= 1 || span_ == other.span_)
        return other;
    Axis interpolated = other;
    interpolated.span_ = {std::lerp(span_.low, other.span_.low, fraction),
                          std::lerp(span_.high, other.span_.high, fraction)};
    // A non-empty `lowEndLabel_` enables clamping. Use a blank label, because the limit changes during the animation.
    if (!other.lowEndLabel_.empty() && span_.low != other.span_.low)
        interpolated.lowEndLabel_ = " ";
    return interpolated;
}

std::vector<Tick> Axis::computeCategoryTicks(Interval view, int maxLabelCount) const {
    const auto stride = std::size_t(std::ceil(double(names_.size()) * (view.high - view.low) / maxLabelCount));
    std::vector<Tick> ticks;
    for (std::size_t i = 0; i < names_.size(); ++i)
        if (view.contains(mapToPosition(double(i))))
            ticks.push_back({mapToPosition(double(i)), i % stride == anchorIndex_ % stride ? names_[i] : ""});
    return ticks;
}

std::vector<Tick> Axis::computeTicks(Interval view, int maxLabelCount) const {
    if (!names_.empty())
        return computeCategoryTicks(view, maxLabelCount);
    const double lowEnd = mapToUnclampedPosition(invertScale(span_.low)),
                 minSpacing = (view.high - view.low) / (maxLabelCount + 0.5);
    Interval tickRange = view;
    std::vector<Tick> ticks;
    if (!lowEndLabel_.empty() && view.contains(lowEnd)) {
        ticks.push_back({lowEnd, lowEndLabel_});
        tickRange.low = lowEnd + std::max(0.8 * minSpacing, lowEndLabel_ == "0" && cellCenters_.empty() ? 0.11 : 0);
    }
    if (!highEndLabel_.empty() && view.contains(1)) {
        ticks.push_back({1, highEndLabel_});
        tickRange.high = 1 - std::max(0.8 * minSpacing, 0.11);
    }
    const Interval range{mapToValue(tickRange.low), mapToValue(tickRange.high)};
    if (!(range.low < range.high))
        return ticks;
    for (const std::vector<double>& values : listTickCandidates(scale_, range, isInteger)) {
        const auto areTooClose = [&](double a, double b) { return mapToPosition(b) - mapToPosition(a) < minSpacing; };
        if (std::ranges::adjacent_find(values, areTooClose) != values.end())
            continue;
        for (const double value : values)
            ticks.push_back({mapToPosition(value), formatTick(value, scale_)});
        break;
    }
    // If an integer axis has no ticks, for example because it has a single value, label the integer at its center.
    if (const double middle = std::round(mapToValue(0.5)); ticks.empty() && isInteger && range.contains(middle))
        ticks.push_back({mapToPosition(middle), formatTick(middle, scale_)});
    for (const double value : cellCenters_.empty() ? computeMinorTicks(scale_, range) : std::vector<double>())
        ticks.push_back({mapToPosition(value), ""});
    return ticks;
}

} // namespace gac
