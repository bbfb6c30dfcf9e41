#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "ui/window/file_actions.h"

namespace gac::test {

/// Tests slider playback and the playground preset.
class PlaybackTest : public QObject {
    Q_OBJECT

private slots:
    void playContinuesFromCurrentPosition() {
        WindowDriver driver({1280, 720}, startupPresetKey);
        driver.typeText("model.terms:value", "20");
        QVERIFY(driver.waitUntilIdle());
        const auto* slider = driver.findWidget<QSlider>("model.terms");
        const int startPosition = slider->value();
        driver.clickButton("model.terms:play");
        QCOMPARE(slider->value(), startPosition);
        QVERIFY(WindowDriver::waitUntil([&] { return slider->value() != startPosition; }));
        QCOMPARE_GT(slider->value(), startPosition);
    }

    void changingSweptParameterStopsPlayback() {
        WindowDriver driver;
        driver.window.files().openPreset("lesson-gac");
        driver.clickButton("Next step");
        driver.pressShortcut(Qt::Key_F5);
        QVERIFY(WindowDriver::waitUntil(
            [&] { return driver.experiment().settings.getNumber("model.length_scale") > 0.25; }));
        driver.selectMenuItem("Swept parameter", {"Regularization λ"});
        QVERIFY(!driver.window.session().isPlaying());
        QVERIFY(!driver.findWidget<QSlider>("model.length_scale")->isSliderDown());
    }

    void playbackShowsOnlyCompleteResults() {
        WindowDriver driver;
        driver.setRepeatCount(4);
        QVERIFY(driver.waitUntilIdle());
        StringList captions;
        connect(&driver.getPlot(1), &PlotView::redrawn, this,
                [&] { captions.push_back(driver.getPlot(1).figure().caption); });
        driver.expandSection("More data settings");
        driver.clickButton("data.noise:play");
        QVERIFY(WindowDriver::waitUntil([&] { return driver.experiment().settings.getNumber("data.noise") > 0.2; }));
        driver.getPlot(1).disconnect(this);
        driver.pressShortcut(Qt::Key_Escape);
        QVERIFY(!driver.window.session().isPlaying() && !captions.empty());
        for (const std::string& caption : captions)
            QCOMPARE(caption, "median of 4 repeats, with quartiles");
    }

    void playgroundPresetStartsPlaybackAndAppendsCurvePoints() {
        WindowDriver driver;
        QVERIFY(driver.waitUntilIdle());
        driver.window.files().openPreset("playground");
        const Session& session = driver.window.session();
        QVERIFY(session.isPlaying());
        QVERIFY(WindowDriver::waitUntil([&] { return driver.experiment().settings.getNumber("model.epochs") > 1; }));
        const auto countDrawnPoints = [&] {
            return std::ranges::count_if(driver.getPlot(1).figure().series.at(0).y,
                                         [](double value) { return !std::isnan(value); });
        };
        const auto initialCount = countDrawnPoints();
        QCOMPARE_GT(initialCount, 0);
        QVERIFY(WindowDriver::waitUntil([&] { return countDrawnPoints() > initialCount || !session.isPlaying(); }));
        QVERIFY(session.isPlaying());
        QCOMPARE(double(countDrawnPoints()), driver.experiment().settings.getNumber("model.epochs"));
    }

    void playgroundHeatMapIsSquare() {
        WindowDriver driver({1280, 720}, "playground");
        const PlotView& plot = driver.getPlot(0);
        QVERIFY(WindowDriver::waitUntil([&] { return plot.figure().heatMap.has_value(); }));
        for (const QSize size : {QSize(1280, 720), QSize(1000, 900)}) {
            driver.window.resize(size);
            QApplication::processEvents();
            const Figure& frame = plot.getCurrentFrame();
            const QPoint diagonal = plot.mapToPixel(frame.x.mapToValue(1), frame.y.mapToValue(0)) -
                                    plot.mapToPixel(frame.x.mapToValue(0), frame.y.mapToValue(1));
            QCOMPARE_GT(diagonal.x(), 100);
            VERIFY_NEAR(diagonal.x(), diagonal.y(), 1);
        }
    }
};

const bool playbackRegistered = registerSuite<PlaybackTest>();

} // namespace gac::test

#include "playback_test.moc"
