#pragma once

#include "ui/plot/legend.h"

#include <qcustomplot.h>

namespace gac {

/// Draws a Figure. The screen and all exports use this class, so their output is consistent. The QCustomPlot axes are
/// always linear, in the normalized positions of the figure's axes.
class Renderer : public QCustomPlot {
public:
    static constexpr double sideMargin = 8; ///< Horizontal margin of the text above and below the plot.

    explicit Renderer(QWidget* parent = nullptr);

    void setFigure(Figure figure, const PlotStyle& style);
    const Figure& figure() const { return figure_; }
    const PlotStyle& plotStyle() const { return style_; }

    QRectF plotArea() const { return axisRect()->rect(); }
    double getTopMargin() const { return axisRect()->margins().top(); }
    QPointF mapValueToPixel(double x, double y, bool onRightAxis = false) const;

    QPointF mapPositionToPixel(std::array<double, 2> position) const {
        return {xAxis->coordToPixel(position[0]), yAxis->coordToPixel(position[1])};
    }
    /// Returns the normalized axis positions at `pixel`.
    QPointF mapPixelToPosition(QPointF pixel) const {
        return {xAxis->pixelToCoord(pixel.x()), yAxis->pixelToCoord(pixel.y())};
    }

    /// Returns the height of the text above and below the plot at the current size.
    QMarginsF computeTextMargins() const;
    /// Sets the minimum text margins, which align the plot areas in a row of panels.
    void setMinTextMargins(QMarginsF margins) { minTextMargins_ = margins; }

    /// Returns the legend, laid out for the current figure and size.
    const Legend& legend() const;
    /// Returns one PlotPart per visible axis. Each `box` includes the tick labels and the axis label.
    std::vector<PlotPart> getAxisParts() const;
    /// Returns the editable part at `pixel`, based on the most recent paint.
    std::optional<PlotPart> findPart(QPointF pixel) const;

private:
    void paintEvent(QPaintEvent* event) override;
    void paintDecorations(QPainter& painter);
    void shrinkPlotAreaToSquare();
    /// Returns the bounds of the plot area with its axes and color bar.
    QRectF getBodyRect() const { return colorScale_ ? body_->outerRect() : axisRect()->outerRect(); }
    void setUpAxis(QCPAxis* plotAxis, const Axis& axis, Interval view);
    void addCurves(const Series& series);
    void addHeatMap(const HeatMap& heatMap);
    bool hasColorBar() const { return figure_.heatMap && figure_.heatMap->classColors.empty() && !style_.isThumbnail; }

    Figure figure_;
    PlotStyle style_;
    QMarginsF minTextMargins_;
    mutable std::optional<Legend> legend_;
    std::vector<PlotPart> legendParts_;
    QCPLayoutElement *sideSpacer_, *footnoteSpacer_;
    QCPLayoutGrid* body_;
    QCPColorScale* colorScale_ = nullptr;
    QCPMarginGroup* marginGroup_;
};

/// Paints on a layer of a plot by calling a function.
class PaintedLayer : public QCPLayerable {
public:
    PaintedLayer(QCustomPlot* plot, const QString& layer, std::function<void(QPainter&)> paint)
        : QCPLayerable(plot, layer), paint_(std::move(paint)) {}

private:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override {
        painter->setRenderHint(QPainter::Antialiasing);
    }
    void draw(QCPPainter* painter) override { paint_(*painter); }

    std::function<void(QPainter&)> paint_;
};

} // namespace gac
