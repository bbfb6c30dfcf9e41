#include "ui/plot/plot_view.h"

#include "core/plot/typeset.h"
#include "ui/common/widgets.h"
#include "ui/plot/heading.h"
#include "ui/plot/overlay.h"

namespace gac {
namespace {

void setEditablePoint(Figure::EditablePoints& points, std::size_t row, double x, double y) {
    const bool isClass = points.featureCount == 1 && !points.classes.empty();
    points.values[row * (points.featureCount + 1)] = roundToSignificantDigits(x, 6);
    points.values[row * (points.featureCount + 1) + 1] =
        isClass ? std::clamp(std::round(y), 0.0, double(points.classes.size()) - 1) : roundToSignificantDigits(y, 6);
}

/// Returns the end of the color range of `heatMap` that is farther from the prediction at `pixel`. The result is used
/// as the target value of a sample added to a regression map, where `pixel` determines only the features.
double computeOppositeResponse(const Renderer& plot, const HeatMap& heatMap, QPointF pixel) {
    const double predicted = heatMap.values[findHeatMapCell(plot, heatMap, pixel)];
    return roundToSignificantDigits(
        heatMap.colorAxis.mapToValue(heatMap.colorAxis.mapToPosition(predicted) < 0.5 ? 1 : 0), 3);
}

} // namespace

/// The state of a mouse drag. `x` and `y` are copies of the axes at the mouse press, because the figure's axes may
/// change during the drag.
struct PlotView::DragState {
    QPointF lastPixel;
    Axis x, y;
    Figure::EditablePoints points;
    std::optional<int> row; ///< The 1-based number of the dragged training sample, if any.
    bool isPanning = false, hasMoved = false;
};

PlotView::PlotView() : plot_(new Renderer(this)), overlay_(std::make_unique<Overlay>()) {
    setLayout(removeMargins(makeHBox({{plot_}})));
    plot_->setAttribute(Qt::WA_TransparentForMouseEvents);
    plot_->setFocusPolicy(Qt::NoFocus);
    plot_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    new PaintedLayer(plot_, "overlay", [this](QPainter& painter) { overlay_->paint(painter, *plot_); });
    connect(plot_, &QCustomPlot::afterReplot, this, &PlotView::redrawn);
    animation_.setStartValue(0.0);
    animation_.setEndValue(1.0);
    animation_.setDuration(300);
    animation_.setEasingCurve(QEasingCurve::InOutQuad);
    connect(&animation_, &QVariantAnimation::valueChanged, this, &PlotView::drawFrame);
    releaseTimer_.setSingleShot(true);
    connect(&releaseTimer_, &QTimer::timeout, this, [this] {
        isHeldForDrag_ = false;
        animator_.releaseAxes();
        if (startAxisAnimation() || std::ranges::any_of(getCurrentFrame().series, &Series::isPrevious))
            drawFrame();
    });
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(240, 150);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setAccessibleName("Plot");
    setFigure({.message = " "});
}

PlotView::~PlotView() = default;

const Figure& PlotView::getCurrentFrame() const {
    return plot_->figure();
}

QPoint PlotView::mapToPixel(double x, double y) const {
    return plot_->mapValueToPixel(x, y).toPoint();
}

Interval PlotView::getAxisLimits(PlotPart::Kind axis) const {
    const Figure& currentFrame = getCurrentFrame();
    const bool isXAxis = axis == PlotPart::Kind::XAxis,
               isRightAxis = axis == PlotPart::Kind::RightAxis && currentFrame.getRightAxis();
    const QCPRange view =
        isRightAxis && !currentFrame.right ? QCPRange(0, 1) : (isXAxis ? plot_->xAxis : plot_->yAxis)->range();
    const Axis& figureAxis = isXAxis ? currentFrame.x : isRightAxis ? *currentFrame.getRightAxis() : currentFrame.y;
    return {figureAxis.mapToValue(view.lower), figureAxis.mapToValue(view.upper)};
}

std::optional<PlotPart> PlotView::findPart(QPointF pixel) const {
    return plot_->findPart(pixel);
}

void PlotView::setFigure(Figure figure) {
    setAccessibleDescription(toQString(figure.message.empty() ? formatCaptionLine(figure, true)
                                                              : formatFigureMessage(figure, RenderTarget::Screen)));
    animator_.setFigure(std::move(figure));
    startAxisAnimation();
    drawFrame();
}

bool PlotView::startAxisAnimation() {
    if (!animator_.updateTargetAxes())
        return false;
    const QSignalBlocker blocker(animation_);
    animation_.stop();
    animation_.start();
    return true;
}

void PlotView::drawFrame() {
    const double progress =
        animation_.state() == QAbstractAnimation::Running ? animation_.currentValue().toDouble() : 1;
    const double zoom = QFontInfo(font()).pointSizeF() / QFontInfo(QApplication::font()).pointSizeF();
    plot_->setFigure(animator_.makeFrame(progress),
                     {.theme = Theme::getCurrent(), .dashed = dashed, .showsCaption = showsCaption, .zoom = zoom});
    plot_->replot(QCustomPlot::rpQueuedRefresh);
}

void PlotView::holdAxesForDrag() {
    releaseTimer_.stop();
    if (!std::exchange(isHeldForDrag_, true))
        animator_.holdAxes(AxisAnimator::HoldMode::Fixed);
}

void PlotView::releaseAxesAfterDrag() {
    // The axes stay fixed for `releaseDelayMs`, so that the remaining repeats can finish and consecutive key presses
    // count as one drag.
    constexpr int releaseDelayMs = 700;
    if (isHeldForDrag_)
        releaseTimer_.start(releaseDelayMs);
}

void PlotView::holdAxesForLessonStep() {
    releaseTimer_.stop();
    isHeldForDrag_ = false;
    animator_.holdAxes(AxisAnimator::HoldMode::ExpandOnly);
}

void PlotView::releaseAxes() {
    animator_.clearPreviousCurves();
    // Defer the release to the event loop, so that a subsequent holdAxesForLessonStep() can cancel it.
    releaseTimer_.start(0);
}

void PlotView::updateOverlay(const std::function<void(Overlay&)>& change) {
    const Overlay before = *overlay_;
    change(*overlay_);
    if (*overlay_ != before)
        plot_->layer("overlay")->replot();
}

void PlotView::setCurrentIndices(std::optional<std::array<int, 2>> sweepIndices) {
    updateOverlay([&](Overlay& overlay) { overlay.currentIndices = sweepIndices; });
}

void PlotView::setWarning(const QString& warning, bool isDimmed) {
    updateOverlay([&](Overlay& overlay) {
        overlay.warning = warning;
        overlay.isDimmed = isDimmed;
    });
}

void PlotView::selectPointAtPixel(QPointF pixel) {
    if (!figure().message.empty())
        return;
    if (const auto& heatMap = figure().heatMap; heatMap && !heatMap->rows.empty()) {
        const std::size_t cellIndex = findHeatMapCell(*plot_, *heatMap, pixel), rowCount = heatMap->rows.size();
        if (cellIndex / rowCount != cellIndex % rowCount)
            emit pairPicked({heatMap->rows[cellIndex / rowCount], heatMap->rows[cellIndex % rowCount]});
    } else if (const auto sweepIndices = findSweepIndices(*plot_, pixel); sweepIndices[0] >= 0) {
        emit currentPointChanged(sweepIndices[0], sweepIndices[1]);
    }
}

/// Scales the view by `factor` about the position `center`, and translates it by `shift`, a fraction of its size.
void PlotView::transformView(QPointF shift, double factor, QPointF center) {
    if (figure().heatMap || figure().gradientPair || !figure().message.empty())
        return;
    const auto transformRange = [&](const Axis& axis, const QCPRange& current, double offset, double pivot) {
        const auto transformPosition = [&](double position) {
            return axis.mapToValue(pivot + (position - pivot) * factor + offset * current.size());
        };
        const Interval range{transformPosition(current.lower), transformPosition(current.upper)};
        const bool isValid =
            current.size() * factor > 1e-5 && range.low < range.high && std::isfinite(range.high - range.low);
        return isValid ? range : Interval{axis.mapToValue(current.lower), axis.mapToValue(current.upper)};
    };
    if (std::min(plot_->xAxis->range().size(), plot_->yAxis->range().size()) * factor > 3)
        return;
    emit rangesChanged(transformRange(getCurrentFrame().x, plot_->xAxis->range(), shift.x(), center.x()),
                       transformRange(getCurrentFrame().y, plot_->yAxis->range(), shift.y(), center.y()));
}

bool PlotView::event(QEvent* event) {
    if (event->type() == QEvent::FocusIn || event->type() == QEvent::FocusOut) {
        const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
        const bool isFromKeyboard = reason == Qt::TabFocusReason || reason == Qt::BacktabFocusReason;
        updateOverlay(
            [&](Overlay& overlay) { overlay.hasFocusRing = isFromKeyboard && event->type() == QEvent::FocusIn; });
    }
    const auto* helpEvent = event->type() == QEvent::ToolTip ? static_cast<QHelpEvent*>(event) : nullptr;
    const std::optional<PlotPart> part = helpEvent ? findPart(helpEvent->pos()) : std::nullopt;
    if (!part)
        return QWidget::event(event);
    StringList lines;
    for (const Series& entry : figure().makeLegendEntries())
        if (entry.getStyleKey() == part->key) // The legend may have elided the label.
            lines.push_back(stripScriptMarkers(entry.getLegendLabel()));
    if (editable)
        lines.emplace_back(part->isOnTickLabels ? "Double-click to type the limits" : "Double-click to edit");
    QToolTip::showText(helpEvent->globalPos(), escapeToolTip(joinStrings(lines, "\n")), this, part->box.toRect());
    return true;
}

void PlotView::mousePressEvent(QMouseEvent* event) {
    emit pressed(findExperimentAtPixel(*plot_, event->position()));
    if (findPart(event->position()))
        return;
    Figure::EditablePoints points = figure().editablePoints.value_or(Figure::EditablePoints());
    const auto row = findTrainingRow(*plot_, event->position());
    if (const auto valuesPerRow = Index(points.featureCount) + 1; event->button() == Qt::RightButton) {
        if (!row || std::ssize(points.values) <= 2 * valuesPerRow)
            return;
        const auto first = points.values.begin() + (*row - 1) * valuesPerRow;
        points.values.erase(first, first + valuesPerRow);
        emit pointsEdited(points.toSettingValues());
        return;
    }
    const bool isPanning =
        isZoomed() || event->button() == Qt::MiddleButton || event->modifiers().testFlag(Qt::ShiftModifier);
    drag_ = std::make_unique<DragState>(event->position(), getCurrentFrame().x, getCurrentFrame().y, std::move(points),
                                        row, isPanning);
    if (!row && !isPanning && plot_->plotArea().contains(event->position()))
        selectPointAtPixel(event->position());
}

void PlotView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF pixel = event->position();
    updateOverlay([&](Overlay& overlay) { overlay.mousePosition = drag_ ? std::nullopt : std::optional(pixel); });
    if (!drag_)
        setCursor(findTrainingRow(*plot_, pixel) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    if (!drag_ || (!drag_->hasMoved && (pixel - drag_->lastPixel).manhattanLength() < 3))
        return;
    drag_->hasMoved = true;
    const QPointF delta = pixel - std::exchange(drag_->lastPixel, pixel), position = plot_->mapPixelToPosition(pixel);
    if (const auto row = drag_->row; row && !drag_->points.values.empty()) {
        setEditablePoint(drag_->points, *row - 1, drag_->x.mapToValue(position.x()), drag_->y.mapToValue(position.y()));
        emit pointsEdited(drag_->points.toSettingValues());
    } else if (drag_->isPanning) {
        transformView({-delta.x() / plot_->plotArea().width(), delta.y() / plot_->plotArea().height()}, 1, {});
    } else {
        selectPointAtPixel(pixel);
    }
}

void PlotView::mouseReleaseEvent(QMouseEvent* event) {
    if (const auto drag = std::move(drag_); drag && !drag->hasMoved) {
        if (const auto row = drag->row)
            emit rowPicked(*row);
        else if (drag->isPanning)
            selectPointAtPixel(event->position());
    }
    emit interactionFinished();
}

void PlotView::mouseDoubleClickEvent(QMouseEvent* event) {
    std::optional<Figure::EditablePoints> points = figure().editablePoints;
    if (const auto part = findPart(event->position())) {
        emit editRequested(*part);
    } else if (isZoomed()) {
        emit rangesChanged(std::nullopt, std::nullopt);
    } else if (points && event->button() == Qt::LeftButton && plot_->plotArea().contains(event->position())) {
        const QPointF position = plot_->mapPixelToPosition(event->position());
        const std::size_t row = points->values.size() / (points->featureCount + 1);
        const auto& heatMap = figure().heatMap;
        const bool usesOppositeResponse = heatMap && points->classes.empty();
        points->values.resize((row + 1) * (points->featureCount + 1),
                              usesOppositeResponse ? computeOppositeResponse(*plot_, *heatMap, event->position())
                                                   : newPointClassIndex);
        setEditablePoint(*points, row, getCurrentFrame().x.mapToValue(position.x()),
                         getCurrentFrame().y.mapToValue(position.y()));
        emit pointsEdited(points->toSettingValues());
    }
}

void PlotView::wheelEvent(QWheelEvent* event) {
    if (wheelRequiresCtrl && !event->modifiers().testFlag(Qt::ControlModifier))
        return event->ignore();
    transformView({}, std::pow(0.85, event->angleDelta().y() / 120.0), plot_->mapPixelToPosition(event->position()));
}

void PlotView::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const QPoint arrow((key == Qt::Key_Right) - (key == Qt::Key_Left), (key == Qt::Key_Up) - (key == Qt::Key_Down));
    const QPointF center = plot_->mapPixelToPosition(plot_->plotArea().center());
    if (!arrow.isNull() && !event->modifiers().testFlag(Qt::ShiftModifier))
        emit stepRequested(arrow);
    else if (!arrow.isNull())
        transformView(QPointF(arrow) / 10, 1, {});
    else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus)
        transformView({}, key == Qt::Key_Minus ? 1.25 : 0.8, center);
    else if (key == Qt::Key_0)
        emit rangesChanged(std::nullopt, std::nullopt);
    else if (key == Qt::Key_Return || key == Qt::Key_Space)
        emit pressed(std::nullopt);
    else
        return QWidget::keyPressEvent(event);
    emit interactionFinished();
}

void PlotView::leaveEvent(QEvent*) {
    updateOverlay([](Overlay& overlay) { overlay.mousePosition.reset(); });
}

void PlotView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::FontChange ||
        (event->type() == QEvent::PaletteChange && plot_->plotStyle().theme != Theme::getCurrent()))
        drawFrame();
}

} // namespace gac

#include "moc_plot_view.cpp"
