#pragma once

#include "core/plot/axis_animator.h"
#include "ui/plot/plot_part.h"

#include <QTimer>
#include <QVariantAnimation>
#include <QWidget>

namespace gac {

class Renderer;
struct Overlay;

/// A widget that displays a Figure. It stores no settings: it reports user actions as signals, and its owner responds
/// by setting a new figure.
class PlotView : public QWidget {
    Q_OBJECT

public:
    PlotView();
    ~PlotView() override;

    /// Displays `figure`. The axes are animated from those of the previous figure, unless they are held.
    void setFigure(Figure figure);
    const Figure& figure() const { return animator_.figure(); }
    /// Returns the figure as currently drawn, with its previous curves and interpolated axes.
    const Figure& getCurrentFrame() const;

    void holdAxesForDrag();
    void releaseAxesAfterDrag();
    void holdAxesForLessonStep();
    /// Resumes automatic axis scaling and clears the previous curves. Call this function for any change other than a
    /// drag or a lesson step.
    void releaseAxes();

    void setCurrentIndices(std::optional<std::array<int, 2>> sweepIndices);

    /// Displays `warning`, the reason why the figure is outdated, and dims the figure if `isDimmed` is true. An empty
    /// `warning` clears the text.
    void setWarning(const QString& warning, bool isDimmed);

    /// Returns the widget coordinates of the data point (`x`, `y`).
    QPoint mapToPixel(double x, double y) const;

    /// Returns the displayed limits of `axis`, in data units.
    Interval getAxisLimits(PlotPart::Kind axis) const;
    /// Returns the editable part at the widget coordinates `pixel`, if any.
    std::optional<PlotPart> findPart(QPointF pixel) const;

    bool editable = false;          ///< Whether tooltips explain how to edit the plot.
    bool showsCaption = true;       ///< Whether the findings and the caption are drawn above the plot.
    bool dashed = false;            ///< Whether curves use dash patterns. A change takes effect at the next redraw.
    bool wheelRequiresCtrl = false; ///< Whether zooming requires Ctrl, so that the wheel can scroll the panels.
    int newPointClassIndex = 0;     ///< The class index of samples that are added to a classification map.

signals:
    void redrawn();
    /// Emitted when the plot is pressed. `experimentIndex` is set if the press selects an experiment.
    void pressed(std::optional<std::size_t> experimentIndex);
    void editRequested(const gac::PlotPart& part);
    /// Emitted when the user selects a sweep point. An index of −1 leaves the current value of that sweep unchanged.
    void currentPointChanged(int firstIndex, int secondIndex);
    /// Emitted for an arrow key. One coordinate of `step` is ±1, and y points up.
    void stepRequested(QPoint step);
    void rangesChanged(std::optional<gac::Interval> x, std::optional<gac::Interval> y);
    /// Emitted when the user edits the training samples. `points` has the format of `data.points`.
    void pointsEdited(const std::vector<double>& points);
    void rowPicked(int row);
    void pairPicked(gac::RowPair rows);
    void interactionFinished();

private:
    struct DragState;

    bool event(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void changeEvent(QEvent* event) override;

    bool isZoomed() const { return figure().xRange || figure().yRange; }
    void transformView(QPointF shift, double factor, QPointF center);
    void selectPointAtPixel(QPointF pixel);
    /// Updates the target axes and returns true if an animation was started.
    bool startAxisAnimation();
    void drawFrame();
    void updateOverlay(const std::function<void(Overlay&)>& change);

    Renderer* plot_;
    std::unique_ptr<Overlay> overlay_;
    std::unique_ptr<DragState> drag_;
    AxisAnimator animator_;
    QVariantAnimation animation_;
    QTimer releaseTimer_;
    bool isHeldForDrag_ = false;
};

} // namespace gac
