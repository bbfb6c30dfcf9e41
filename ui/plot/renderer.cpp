#include "ui/plot/renderer.h"

#include "core/plot/curve_geometry.h"
#include "ui/common/strings.h"
#include "ui/plot/gradient_arrows.h"
#include "ui/plot/heading.h"
#include "ui/plot/plot_elements.h"

namespace gac {
namespace {

/// Generates the densest ticks of an Axis whose labels do not overlap.
class FigureAxisTicker : public QCPAxisTicker {
public:
    FigureAxisTicker(Axis axis, const Renderer& plot, bool horizontal, const QFont& font)
        : axis_(std::move(axis)), plot_(plot), horizontal_(horizontal), metrics_(font) {}

    void generate(const QCPRange& range, const QLocale&, QChar, int, QVector<double>& majors, QVector<double>* minors,
                  QVector<QString>* labels) override {
        // The size of the plot area depends on the labels, so estimate the axis length from the panel size.
        const double zoom = plot_.plotStyle().zoom, margins = plot_.figure().right || plot_.figure().heatMap ? 135 : 90;
        const double width = plot_.viewport().width() - zoom * margins - plot_.legend().getSideWidth(),
                     height = plot_.viewport().height() - zoom * (plot_.plotStyle().onPage ? 95 : 65);
        const double length = std::max(40.0, plot_.figure().isSquare ? std::min(width, height)
                                             : horizontal_           ? width
                                                                     : height);
        std::vector<Tick> ticks;
        for (int maxLabelCount =
                 std::clamp(int(length / zoom / (horizontal_ ? 34 : 26)), 2, axis_.hasCategoryNames() ? 12 : 9);
             maxLabelCount >= 2; --maxLabelCount) {
            ticks = axis_.computeTicks({range.lower, range.upper}, maxLabelCount);
            if (!horizontal_ || canFitLabels(ticks, length / range.size()))
                break;
        }
        QVector<double> minorPositions;
        QVector<QString> majorLabels;
        majors.clear();
        for (const Tick& tick : ticks) {
            (tick.label.empty() ? minorPositions : majors).append(tick.position);
            if (!tick.label.empty())
                majorLabels.append(elideLabel(tick.label));
        }
        // Omit the minor ticks if their average spacing is 4 pixels or less, because they would overlap.
        if (minors)
            *minors = double(minorPositions.size()) < length / 4 ? minorPositions : QVector<double>();
        if (labels)
            *labels = majorLabels;
    }

private:
    QString elideLabel(const std::string& label) const {
        return metrics_.elidedText(toQString(label).simplified(), Qt::ElideRight, 8 * metrics_.height());
    }

    bool canFitLabels(std::vector<Tick> ticks, double pixelsPerUnit) const {
        std::erase_if(ticks, [](const Tick& tick) { return tick.label.empty(); });
        std::ranges::sort(ticks, {}, &Tick::position);
        const auto labelsOverlap = [&](const Tick& a, const Tick& b) {
            return metrics_.horizontalAdvance(elideLabel(a.label) + elideLabel(b.label)) / 2 + 7 >
                   (b.position - a.position) * pixelsPerUnit;
        };
        return std::ranges::adjacent_find(ticks, labelsOverlap) == ticks.end();
    }

    Axis axis_;
    const Renderer& plot_;
    bool horizontal_;
    QFontMetricsF metrics_;
};

/// Reserves a row or column, of the thickness that `getThickness` returns, for content that is painted later.
class LayoutSpacer : public QCPLayoutElement {
public:
    LayoutSpacer(QCustomPlot* plot, Qt::Orientation orientation, std::function<double()> getThickness)
        : QCPLayoutElement(plot), isRow_(orientation == Qt::Horizontal), getThickness_(std::move(getThickness)) {}

    QSize minimumOuterSizeHint() const override { return makeSizeHint(0); }
    QSize maximumOuterSizeHint() const override { return makeSizeHint(QWIDGETSIZE_MAX); }

private:
    QSize makeSizeHint(int length) const {
        const QSize row(length, int(std::ceil(getThickness_())));
        return isRow_ ? row : row.transposed();
    }

    bool isRow_;
    std::function<double()> getThickness_;
};

QCPColorGradient makeViridisGradient() {
    QCPColorGradient gradient;
    for (int i = 0; i <= 10; ++i)
        gradient.setColorStopAt(i / 10.0, sampleViridis(i / 10.0));
    gradient.setNanHandling(QCPColorGradient::nhTransparent);
    return gradient;
}

} // namespace

Renderer::Renderer(QWidget* parent)
    : QCustomPlot(parent),
      sideSpacer_(new LayoutSpacer(this, Qt::Vertical, [this] { return legend().getSideWidth(); })),
      footnoteSpacer_(new LayoutSpacer(
          this, Qt::Horizontal, [this] { return std::max(computeTextMargins().bottom(), minTextMargins_.bottom()); })),
      body_(new QCPLayoutGrid), marginGroup_(new QCPMarginGroup(this)) {
    setPlottingHints(QCP::phCacheLabels);
    // QCustomPlot's legend is unused, and adding a curve to it takes time linear in the curve count.
    setAutoAddPlottableToLegend(false);
    QCPAxisRect* const area = axisRect();
    plotLayout()->take(area);
    plotLayout()->addElement(0, 0, new LayoutSpacer(this, Qt::Horizontal, [this] {
                                 return std::max(computeTextMargins().top(), minTextMargins_.top());
                             }));
    auto* middle = new QCPLayoutGrid;
    plotLayout()->addElement(1, 0, middle);
    plotLayout()->addElement(2, 0, footnoteSpacer_);
    middle->addElement(0, 0, body_);
    middle->addElement(0, 1, sideSpacer_);
    middle->setColumnSpacing(0);
    plotLayout()->setRowSpacing(0);
    body_->addElement(0, 0, area);
    body_->setColumnSpacing(0);

    area->setMarginGroup(QCP::msTop | QCP::msBottom, marginGroup_);
    connect(this, &QCustomPlot::afterLayout, this, &Renderer::shrinkPlotAreaToSquare);
    addLayer("bands", layer("main"), limBelow);

    addLayer("marks", layer("main"), limAbove);
    new PaintedLayer(this, "bands", [this](QPainter& painter) { paintBands(painter, *this); });
    new PaintedLayer(this, "bands", [this](QPainter& painter) {
        legend().paintLeaderLines(painter, *this, sideSpacer_->outerRect());
    });
    new PaintedLayer(this, "marks", [this](QPainter& painter) { paintPlotElements(painter, *this); });
    new PaintedLayer(this, "marks", [this](QPainter& painter) { paintGradientArrows(painter, *this); });
    new PaintedLayer(this, "legend", [this](QPainter& painter) { paintDecorations(painter); });
}

const Legend& Renderer::legend() const {
    if (!legend_ || legend_->panelSize() != viewport().size())
        legend_.emplace(figure_, style_, viewport().size());
    return *legend_;
}

QMarginsF Renderer::computeTextMargins() const {
    return {0, layOutHeading(nullptr, *this, {}) + legend().getTopHeight(), 0, layOutFootnotes(nullptr, *this, {})};
}

// QCustomPlot 2.1.0 does not update its device pixel ratio when the widget moves to another screen.
void Renderer::paintEvent(QPaintEvent* event) {
    if (bufferDevicePixelRatio() != devicePixelRatioF()) {
        setBufferDevicePixelRatio(devicePixelRatioF());
        replot(rpQueuedRefresh);
    }
    QCustomPlot::paintEvent(event);
}

void Renderer::shrinkPlotAreaToSquare() {
    if (!figure_.isSquare)
        return;
    const int excessWidth = axisRect()->width() - axisRect()->height();
    const QMargins excess = QMargins(std::max(excessWidth, 0), std::max(-excessWidth, 0), std::max(excessWidth, 0),
                                     std::max(-excessWidth, 0));
    axisRect()->setOuterRect(axisRect()->outerRect() - excess / 2);
}

void Renderer::paintDecorations(QPainter& painter) {
    const double headingHeight = layOutHeading(&painter, *this, {});
    legendParts_ = legend().paint(painter, *this, {0, headingHeight}, sideSpacer_->outerRect());
    paintAxisLabels(painter, *this);
    layOutFootnotes(&painter, *this, footnoteSpacer_->outerRect().topLeft());
}

std::vector<PlotPart> Renderer::getAxisParts() const {
    using enum PlotPart::Kind;
    if (!figure_.message.empty() || !xAxis->visible())
        return {};
    const QRectF area = plotArea(), bodyRect = getBodyRect();
    std::vector<PlotPart> parts{{.kind = XAxis, .box = {area.bottomLeft(), QPointF(area.right(), bodyRect.bottom())}},
                                {.kind = YAxis, .box = {QPointF(bodyRect.left(), area.top()), area.bottomLeft()}}};
    if (figure_.right || colorScale_)
        parts.push_back({.kind = RightAxis, .box = {area.topRight(), QPointF(bodyRect.right(), area.bottom())}});
    return parts;
}

std::optional<PlotPart> Renderer::findPart(QPointF pixel) const {
    for (const PlotPart& entry : legendParts_)
        if (entry.box.contains(pixel))
            return entry;
    const double labelHeight = style_.getLineHeight() + 6;
    for (PlotPart axis : getAxisParts()) {
        axis.isOnTickLabels =
            getBodyRect()
                .adjusted(labelHeight, 0, axis.kind == PlotPart::Kind::RightAxis ? -labelHeight : 0, -labelHeight)
                .contains(pixel);
        if (axis.box.contains(pixel))
            return axis;
    }
    return std::nullopt;
}

QPointF Renderer::mapValueToPixel(double x, double y, bool onRightAxis) const {
    const Axis& valueAxis = onRightAxis && figure_.right ? *figure_.right : figure_.y;
    return mapPositionToPixel({figure_.x.mapToPosition(x), valueAxis.mapToPosition(y)});
}

void Renderer::setFigure(Figure figure, const PlotStyle& style) {
    figure_ = std::move(figure);
    style_ = style;
    legend_.reset();
    // Enable phFastPolylines only on screen. It draws segments separately, which is faster but restarts the dash
    // pattern at each segment and increases the size of exported files.
    setPlottingHint(QCP::phFastPolylines, !style.onPage);
    setBackground(style.theme.getBackgroundColor());
    clearPlottables();
    body_->setVisible(figure_.message.empty());
    if (colorScale_ && !hasColorBar()) {
        body_->remove(std::exchange(colorScale_, nullptr));
        body_->simplify();
    }
    if (!figure_.message.empty())
        return;

    const Interval yView = figure_.y.getViewRange(figure_.yRange);
    setUpAxis(xAxis, figure_.x, figure_.x.getViewRange(figure_.xRange));
    setUpAxis(yAxis, figure_.y, yView);
    const bool hasAxes = !figure_.gradientPair && !style.isThumbnail;
    xAxis->setVisible(hasAxes);
    yAxis->setVisible(hasAxes);
    yAxis2->setVisible(hasAxes && figure_.right);
    // On screen, the space for region labels is always reserved, so that the plot does not move when they appear.
    const bool hasLabelRow = !figure_.regions.empty() || (!style.onPage && figure_.hasSweepOnX);
    axisRect()->setMinimumMargins(style.isThumbnail ? QMargins(4, 4, 4, 4)
                                                    : QMargins(8, hasLabelRow ? int(style.getLineHeight()) : 7, 18, 4));
    if (figure_.right)
        setUpAxis(yAxis2, *figure_.right, yView);
    if (figure_.heatMap && figure_.heatMap->classColors.empty())
        addHeatMap(*figure_.heatMap);
    for (const Series& series : figure_.series)
        if (series.type == Series::Type::Line && series.x.size() > 1)
            addCurves(series);
}

void Renderer::setUpAxis(QCPAxis* plotAxis, const Axis& axis, Interval view) {
    const QPen framePen(
        style_.onPage ? style_.theme.getMutedColor() : style_.theme.blendWithBackground(PaletteColor::Slate, 0.45), 1);
    const bool horizontal = plotAxis->orientation() == Qt::Horizontal;
    plotAxis->setRange(view.low, view.high);
    plotAxis->setTicker(QSharedPointer<FigureAxisTicker>::create(axis, *this, horizontal, style_.makeFont(0.9)));
    plotAxis->setLabel(" "); // The blank label reserves the space that paintAxisLabels() uses.
    plotAxis->setLabelFont(style_.makeFont());

    plotAxis->setLabelPadding(horizontal ? 3 : 6);
    plotAxis->setPadding(5);
    plotAxis->setTickLabelFont(style_.makeFont(0.9));
    plotAxis->setTickLabelColor(style_.getAxisTextColor());
    plotAxis->setTickLabelPadding(3);
    plotAxis->setNumberFormat("g"); // The default format interprets an "e" in a label as an exponent.
    plotAxis->setBasePen(framePen);
    plotAxis->setTickPen(framePen);
    plotAxis->setSubTickPen(framePen);
    plotAxis->setTickLength(0, 4);
    plotAxis->setSubTickLength(0, 2);
    plotAxis->grid()->setPen(horizontal && !style_.onPage ? QPen(Qt::NoPen) : QPen(style_.theme.getGridColor(), 1));
    plotAxis->grid()->setZeroLinePen(Qt::NoPen);
}

// Clips `series` before adding it, because QCPCurve draws out-of-range segments along the edge of the plot. QCPCurve is
// used because it preserves the point order.
void Renderer::addCurves(const Series& series) {
    const auto addCurve = [&](const Polyline& points, const QPen& pen) {
        auto* curve = new QCPCurve(xAxis, yAxis);
        for (const auto& [x, y] : points)
            curve->addData(x, y);
        curve->setPen(pen);
        return curve;
    };
    // Use one NaN-separated curve, because a contour has thousands of segments and the cost of adding a curve grows
    // with the curve count.
    Polyline polyline;
    for (const CurveSegment& segment : splitIntoSegments(figure_, series)) {
        for (const Polyline& part : clipPolyline(segment.line, figure_.x.getViewRange(figure_.xRange),
                                                 figure_.y.getViewRange(figure_.yRange))) {
            if (!polyline.empty())
                polyline.push_back({qQNaN(), qQNaN()});
            polyline.insert(polyline.end(), part.begin(), part.end());
        }
    }
    addCurve(polyline, style_.makePen(series));
    if (series.hasOutline)
        addCurve(polyline, QPen(style_.theme.getBackgroundColor(), style_.makePen(series).widthF() + 1.4))
            ->setLayer("bands");
}

void Renderer::addHeatMap(const HeatMap& heatMap) {
    if (!colorScale_ && hasColorBar()) {
        colorScale_ = new QCPColorScale(this);
        body_->addElement(0, 1, colorScale_);
        colorScale_->setBarWidth(10);
        colorScale_->setMarginGroup(QCP::msTop | QCP::msBottom, marginGroup_);
        colorScale_->setRangeDrag(false);
        colorScale_->setRangeZoom(false);
        colorScale_->setGradient(makeViridisGradient());
    }
    const int columnCount = int(heatMap.x.size()), rowCount = int(heatMap.y.size());
    const auto getCenterRange = [](int cellCount) {
        return cellCount > 1 ? QCPRange(0.5 / cellCount, 1 - 0.5 / cellCount) : QCPRange(0, 1);
    };
    auto* map = new QCPColorMap(xAxis, yAxis);
    map->setLayer("bands");
    map->setInterpolate(false);
    map->data()->setSize(columnCount, rowCount);
    map->data()->setRange(getCenterRange(columnCount), getCenterRange(rowCount));
    for (int cellIndex = 0; cellIndex < columnCount * rowCount; ++cellIndex)
        map->data()->setCell(cellIndex % columnCount, cellIndex / columnCount,
                             heatMap.colorAxis.mapToPosition(heatMap.values[cellIndex]));
    if (!colorScale_) {
        map->setGradient(makeViridisGradient());
        map->setDataRange({0, 1});
        return;
    }
    colorScale_->setDataRange({0, 1});
    map->setColorScale(colorScale_);
    setUpAxis(colorScale_->axis(), heatMap.colorAxis, {-1e-9, 1 + 1e-9});
}

} // namespace gac
