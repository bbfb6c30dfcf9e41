#include "core/plot/axis_animator.h"
#include "core/plot/curve_geometry.h"
#include "tests/support/suite.h"

namespace gac::test {

class AxisAnimatorTest : public QObject {
    Q_OBJECT

    static Figure makeCurveFigure(const std::vector<double>& yValues, AxisScale yScale = AxisScale::Linear) {
        return {.x = Axis("x", AxisScale::Linear, {0, 2}),
                .y = Axis("y", yScale, yValues),
                .series = {{.name = "curve", .x = {0, 1, 2}, .y = yValues}}};
    }

    /// Passes a curve with `yValues` to `animator`, and returns the y-axis maximum at `progress` in [0, 1].
    static double animateAndGetYMax(AxisAnimator& animator, const std::vector<double>& yValues, double progress = 1) {
        animator.setFigure(makeCurveFigure(yValues));
        animator.updateTargetAxes();
        return animator.makeFrame(progress).y.mapToValue(1);
    }

private slots:
    void axesAreFixedUntilDragEnds() {
        AxisAnimator animator;
        QCOMPARE(animateAndGetYMax(animator, {0, 100, 1}), 100.0);
        animator.holdAxes(AxisAnimator::HoldMode::Fixed);
        QCOMPARE(animateAndGetYMax(animator, {0, 50, 1}), 100.0);
        QCOMPARE(animateAndGetYMax(animator, {0, 2, 1}), 100.0);
        QCOMPARE(animator.makeFrame(1).series.at(0).y, (std::vector<double>{0, 100, 1}));
        QVERIFY(animator.makeFrame(1).series.at(0).isPrevious && animator.figure().series.size() == 1);
        animator.releaseAxes();
        animator.clearPreviousCurves();
        QCOMPARE(animateAndGetYMax(animator, {0, 2, 1}, 0.5), 51.0);
        QCOMPARE(animator.makeFrame(1).y.mapToValue(1), 2.0);
    }

    void axisSpansPreviousAndCurrentCurvesAfterDrag_data() {
        using enum AxisScale;
        addCases<AxisScale, AxisScale>({{Linear, Linear}, {Log, Linear}, {Linear, Log}});
    }
    void axisSpansPreviousAndCurrentCurvesAfterDrag() {
        const auto [previousScale, currentScale] = getCurrentCase<AxisScale, AxisScale>();
        AxisAnimator animator;
        animator.setFigure(makeCurveFigure({5, 1000, 10}, previousScale));
        animator.updateTargetAxes();
        animator.holdAxes(AxisAnimator::HoldMode::Fixed);
        animator.setFigure(makeCurveFigure({0.1, 2, 1}, currentScale));
        animator.updateTargetAxes();
        animator.releaseAxes();
        animator.updateTargetAxes();
        const Figure frame = animator.makeFrame(1);
        QCOMPARE(frame.series.size(), 2U);
        VERIFY_NEAR(frame.y.mapToValue(0), 0.1, 1e-9);
        VERIFY_NEAR(frame.y.mapToValue(1), 1000, 1e-9);
    }

    void fixedAxisExpandsWhenTooFewValuesAreVisible() {
        AxisAnimator animator;
        animateAndGetYMax(animator, {0, 1, 1});
        animator.holdAxes(AxisAnimator::HoldMode::Fixed);
        QCOMPARE(animateAndGetYMax(animator, {0, 9, 1}), 1.0);
        QCOMPARE(animateAndGetYMax(animator, {5, 9, 7}), 9.0);
    }

    void expandOnlyAxisNeverShrinksBelowHeldRange() {
        AxisAnimator animator;
        animateAndGetYMax(animator, {0, 10, 1});
        animator.holdAxes(AxisAnimator::HoldMode::ExpandOnly);
        // The y axis expands to 30 for this frame only. The next frame returns to the held maximum of 10.
        QCOMPARE(animateAndGetYMax(animator, {0, 30, 1}), 30.0);
        QCOMPARE(animateAndGetYMax(animator, {0, 2, 1}), 10.0);
    }

    void selfOverlappingBandHasConsistentWinding() {
        const Polyline high{{0, 1}, {1, 1}, {2, 1}, {1, 1.5}, {3, 1.5}},
            low{{0, 0}, {1, 0}, {2, 0}, {1, 0.5}, {3, 0.5}};
        std::vector<double> areas;
        for (const Polyline& polygon : makeBandPolygons(high, low)) {
            const Polyline shape = clipPolygon(polygon, {0.5, 9}, {-9, 9});
            double& area = areas.emplace_back();
            for (std::size_t i = 0; i < shape.size(); ++i) {
                const auto &from = shape[i], &to = shape[(i + 1) % shape.size()];
                area += (to[0] - from[0]) * (to[1] + from[1]) / 2;
            }
        }
        QCOMPARE(areas, (std::vector<double>{1.5, 1, 2}));
    }
};

const bool axisAnimatorRegistered = registerSuite<AxisAnimatorTest>();

} // namespace gac::test

#include "axis_animator_test.moc"
