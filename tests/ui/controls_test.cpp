#include "core/study/json/study_file.h"
#include "core/sweep/statistics/results_csv.h"
#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "ui/common/elided_label.h"
#include "ui/window/file_actions.h"

#include <QSignalSpy>

namespace gac::test {

class ControlsTest : public QObject {
    Q_OBJECT

    /// Drags the noise slider until the plot has been redrawn 25 times, and returns the redraw count before release.
    static qsizetype dragNoiseSlider(const WindowDriver& driver) {
        driver.expandSection("More data settings");
        auto* slider = driver.findWidget<QSlider>("data.noise");
        const QSignalSpy redraws(&driver.getPlot(1), &PlotView::redrawn);
        QTest::mousePress(slider, Qt::LeftButton, {}, WindowDriver::getSliderPosition(slider, 0.2));
        // The mouse moves every 4 ms. If each move canceled the running preview, the redraw count would stay below 25.
        for (int move = 0; move < 5000 && redraws.count() < 25; ++move) {
            WindowDriver::dragMouse(slider, WindowDriver::getSliderPosition(slider, 0.2 + move % 70 / 100.0));
            QTest::qWait(4);
        }
        const qsizetype redrawCount = redraws.count();
        QTest::mouseRelease(slider, Qt::LeftButton);
        return redrawCount;
    }

    static void startLongSweep(const WindowDriver& driver) {
        driver.selectItem("Model family", "Neural network");
        driver.expandSection("More model settings");
        driver.typeText("model.epochs:value", "1e8");
    }

    /// Returns the tooltip of the sidebar row for `measureKey`, which includes the trend over the sweep.
    static std::string getMeasureToolTip(const WindowDriver& driver, const QString& measureKey) {
        const QString html = driver.findWidget<QWidget>(measureKey)->toolTip();
        return QTextDocumentFragment::fromHtml(html).toPlainText().toStdString();
    }

private slots:
    void featuresPresetShowsDoubleDescent() {
        WindowDriver driver;
        QVERIFY(driver.waitUntilIdle());
        const std::vector<double>& error = driver.getPlot(1).figure().series.at(1).y;
        const auto peak = std::ranges::max_element(error);
        const double firstMinimum = *std::min_element(error.begin(), peak);
        QCOMPARE_LT(firstMinimum, error.front());
        QCOMPARE_GT(*peak, 10 * firstMinimum);
        QCOMPARE_LT(error.back(), firstMinimum);
        VERIFY_CONTAINS(getMeasureToolTip(driver, "gac"), "it rises.");
    }

    void sliderDragRedrawsBeforeRelease() {
        WindowDriver driver;
        QVERIFY(driver.waitUntilIdle());
        const qsizetype redrawCount = dragNoiseSlider(driver);
        QCOMPARE_GE(redrawCount, 25);
    }

    void sliderDragResultMatchesCommandLine() {
        WindowDriver driver;
        QVERIFY(driver.waitUntilIdle());
        dragNoiseSlider(driver);
        QVERIFY(driver.waitUntilIdle());
        const TemporaryDirectory directory;
        writeLesson({driver.window.document().study()}, directory / "dragged.json");
        QCOMPARE(formatFigureCsv(driver.getPlot(1).figure()),
                 runProgram({"sweep", concat(directory / "dragged.json"), "--panel", "2", "--panel-csv", "-"}).out);
    }

    void sliderDragIsOneUndoStep() {
        WindowDriver driver;
        QVERIFY(driver.waitUntilIdle());
        dragNoiseSlider(driver);
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(driver.window.document().undoStack().count(), 1);
        driver.pressShortcut(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(driver.findWidget<QLineEdit>("data.noise:value")->text(), "0.3");
        driver.pressShortcut(Qt::CTRL | Qt::Key_Y);
        QCOMPARE_NE(driver.experiment().settings.getNumber("data.noise"), 0.3);
    }

    void movingCurrentPointUpdatesViewsWithoutNewSweep() {
        WindowDriver driver;
        QVERIFY(driver.waitUntilIdle());
        const auto request = driver.window.session().snapshot().requestId;
        QTest::mouseClick(&driver.getPlot(1), Qt::LeftButton, {}, driver.getPlot(1).mapToPixel(100, 1));
        QCOMPARE(driver.findWidget<QLineEdit>("model.features:value")->text(), "100");
        QCOMPARE(driver.findWidget<QLabel>("enp:value")->text(), "1");
        QTest::keyClick(driver.findWidget<QSlider>("model.features"), Qt::Key_Home);
        QTest::keyClick(&driver.getPlot(0), Qt::Key_Right);
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(driver.findWidget<QLabel>("enp:value")->text(), "0.03");
        VERIFY_CONTAINS(driver.getPlot(2).figure().caption, "3 random features");
        QCOMPARE(driver.window.session().snapshot().requestId, request);
    }

    void sweepBarMenuChangesSweptParameter() {
        WindowDriver driver({1280, 720}, startupPresetKey);
        driver.selectMenuItem("Swept parameter", {"Noise"});
        QCOMPARE(getSweptKeys(driver.experiment()), StringList{"data.noise"});
        QCOMPARE(driver.findWidget<QAbstractButton>("Swept parameter")->text(), "Noise");
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(driver.getPlot(1).figure().x.label, "Noise");
    }

    void sweepEditorSetsSweepValues() {
        WindowDriver driver;
        driver.selectItem("Model family", "Matérn kernel");
        driver.selectMenuItem("Swept parameter", {"Regularization λ"});
        driver.expandSection("Sweep settings");
        driver.typeText("Sweep from", "0,01");
        driver.typeText("Sweep to", "1");
        driver.typeText("Sweep steps", "3");
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(driver.getPlot(0).figure().series.at(0).x, (std::vector<double>{0.01, 0.1, 1}));
        VERIFY_CONTAINS(getMeasureToolTip(driver, "gac"), "it is constant.");
        driver.typeText("model.ridge:value", "0.5");
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(driver.getPlot(0).figure().series.at(0).x, (std::vector<double>{0.01, 0.1, 0.5, 1}));
    }

    void sweepIncludesInterpolationThresholdAfterValueEntry() {
        WindowDriver driver;
        const auto getPoints = [&] {
            return driver.waitUntilIdle() ? driver.getPlot(1).figure().series.at(1).x : std::vector<double>();
        };
        QVERIFY(driver.waitUntilIdle());
        const double peak = std::ranges::max(driver.getPlot(1).figure().series.at(1).y);
        VERIFY_CONTAINS(getMeasureToolTip(driver, "test_mse"), "peaks at 100.");
        driver.typeText("model.features:value", "37");
        QCOMPARE(std::ranges::count(getPoints(), 37), 1);
        QCOMPARE(std::ranges::max(driver.getPlot(1).figure().series.at(1).y), peak);
        driver.typeText("data.n:value", "57");
        QCOMPARE(std::ranges::count(getPoints(), 37), 1);
        VERIFY_CONTAINS(getMeasureToolTip(driver, "test_mse"), "peaks at 57.");
        QTest::mouseClick(&driver.getPlot(1), Qt::LeftButton, {}, driver.getPlot(1).mapToPixel(57, 1));
        QCOMPARE(driver.findWidget<QLineEdit>("model.features:value")->text(), "57");
    }

    void selectingPointWithOmittedKeysDoesNotRestartSweep() {
        WindowDriver driver;
        driver.window.document().openLesson(
            {parseStudy("'model': {'family': 'forest', 'trees': 3}, 'sweep': {'points': ["
                        "{'model.max_leaves': 2}, {'model.max_leaves': 5}, {'model.trees': 9}]}")});
        QVERIFY(driver.waitUntilIdle());
        const auto request = driver.window.session().snapshot().requestId;
        for (const auto& [key, expectedText] : {std::pair{Qt::Key_Home, "2 / 3"}, {Qt::Key_End, "∞ / 9"}}) {
            QTest::keyClick(driver.findWidget<QSlider>("model.max_leaves"), key);
            QVERIFY(driver.waitUntilIdle());
            QCOMPARE(driver.findWidget<QLineEdit>("model.max_leaves:value")->text(), expectedText);
        }
        QCOMPARE(driver.window.session().snapshot().requestId, request);
    }

    void largeContourPlotHasBoundedObjectCount() {
        WindowDriver driver;
        driver.window.document().openLesson(
            {parseStudy("'data': {'n': 8}, 'model': {'family': 'gaussian'}, 'measures': ['gac'], "
                        "'panels': [{'kind': 'map'}], 'sweep': ["
                        "{'parameter': 'model.length_scale', 'from': 0.1, 'to': 10, 'steps': "
                        "60}, {'parameter': 'model.ridge', 'from': 1, 'to': 2, 'steps': 60}]")});
        QVERIFY(driver.waitUntilIdle());
        QVERIFY(!driver.getPlot(0).figure().labels.empty());
        QVERIFY(driver.getPlot(0).findChildren<QObject*>().size() < 150); // The contours have over 300 segments.
    }

    void invalidEntryIsRejectedWithReason_data() {
        addCases<std::string, std::string>(
            {{"-4", "integer from 2"}, {"many", "not a number"}, {"1,000", "is ambiguous"}});
    }
    void invalidEntryIsRejectedWithReason() {
        WindowDriver driver;
        const Study before = driver.window.document().study();
        const auto [input, expectedMessage] = getCurrentCase<std::string, std::string>();
        driver.typeText("data.n:value", input.c_str());
        VERIFY_CONTAINS(driver.findWidget<QLabel>("toast")->text().toStdString(), expectedMessage);
        QCOMPARE(driver.findWidget<QLineEdit>("data.n:value")->text(), "100");
        QVERIFY(driver.window.document().study() == before);
    }

    void staleSnapshotIsMarkedOutdated() {
        WindowDriver driver;
        QVERIFY(driver.waitUntilIdle());
        startLongSweep(driver);
        QVERIFY(!driver.window.session().getFigureSnapshot(0).isCurrent);
        QVERIFY(!driver.findWidget<QLabel>("gac:value")->isEnabled());
    }

    void stopButtonCancelsRunningSweep() {
        WindowDriver driver;
        QVERIFY(driver.waitUntilIdle());
        startLongSweep(driver);
        QVERIFY(driver.clickStopButton());
        QVERIFY(driver.waitUntilIdle());
        QVERIFY(driver.findWidget<ElidedLabel>("progress")->getFullText().startsWith("Stopped"));
    }

    void progressIndicatorIsHiddenAfterSweepFinishes() {
        WindowDriver driver;
        driver.setRepeatCount(100'000);
        QVERIFY(WindowDriver::waitUntil([&] { return driver.isWidgetVisible("progress"); }));
        driver.setRepeatCount(1);
        QVERIFY(driver.waitUntilIdle());
        QVERIFY(!driver.isWidgetVisible("progress"));
        QVERIFY(!driver.isWidgetVisible("Stop or resume"));
    }

    void circleDatasetSetsTwoFeatures() {
        WindowDriver driver({1280, 720}, startupPresetKey);
        QCOMPARE(driver.experiment().settings[keys::inputDimension], 1);
        driver.selectItem("Dataset", "Circle");
        QCOMPARE(driver.experiment().settings[keys::inputDimension], 2);
        QVERIFY(driver.waitUntilIdle());
        QVERIFY(driver.getPlot(0).figure().heatMap.has_value());
    }

    void measureAddedInSidebarIsDrawn() {
        WindowDriver driver({1280, 720}, "process");
        const auto countCurves = [&] {
            return std::ranges::count(driver.getPlot(2).figure().series, "vNE", &Series::name);
        };
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(countCurves(), 0);
        driver.selectMenuItem("Add or remove measures", {"vNE"});
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(countCurves(), 1);
        QCOMPARE_GT(driver.findWidget<QLabel>("vne:value")->text().toDouble(), 0);
    }

    void pinnedCurvePersistsAcrossEdits() {
        WindowDriver driver;
        driver.setRepeatCount(3);
        QVERIFY(driver.waitUntilIdle());
        const std::vector<double> before = driver.getPlot(0).figure().series.at(0).y;
        driver.pressShortcut(Qt::CTRL | Qt::Key_P);
        driver.clickButton("Resample");
        QVERIFY(driver.waitUntilIdle());
        const auto& series = driver.getPlot(0).figure().series;
        QVERIFY(series.at(0).y != before);
        QCOMPARE(std::ranges::count(series, before, &Series::y), 1);
        driver.selectItem("Model family", "Decision tree");
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(driver.getPlot(3).figure().series.size(), 2U); // The complexity panel shows both families.
    }

    void sliderMovesDoNotEvictUndoHistory() {
        WindowDriver driver;
        driver.setRepeatCount(2);
        driver.window.files().openPreset("figure2");
        driver.window.files().openPreset("process");
        auto* slider = driver.findWidget<QSlider>("model.length_scale");
        for (int move = 0; move < 520; ++move) {
            QTest::keyClick(slider, move % 2 == 0 ? Qt::Key_Left : Qt::Key_Right);
            driver.window.document().endDrag();
        }
        for (int step = 0; step < 3; ++step)
            driver.pressShortcut(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(driver.experiment().seedCount, 2);
    }

    void pinnedCurvesRemainAfterExperimentFails() {
        WindowDriver driver;
        driver.setRepeatCount(2);
        driver.pressShortcut(Qt::CTRL | Qt::Key_P);
        driver.typeText("data.n:value", "1e8");
        QVERIFY(driver.waitUntilIdle());
        const Figure& figure = driver.getPlot(0).figure();
        QCOMPARE(figure.message, "");
        QCOMPARE_GT(figure.series.at(0).y.size(), 40U);
        VERIFY_CONTAINS(formatFootnotes(figure, RenderTarget::Screen),
                        "No curve for Random features. Cause: with 100000000 training");
        QCOMPARE(formatFootnotes(figure, RenderTarget::Page), "No curve for Random features.");
    }

    void doubleClickResetsZoomedAndPannedRange() {
        WindowDriver driver;
        QVERIFY(driver.waitUntilIdle());
        PlotView& plot = driver.getPlot(0);
        QTest::keyClick(&plot, Qt::Key_Plus);
        const Interval zoomed = plot.figure().xRange.value_or(Interval());
        QCOMPARE_GT(zoomed.low, 2);
        QCOMPARE_LT(zoomed.high, 2000);
        QTest::mousePress(&plot, Qt::LeftButton, {}, plot.rect().center());
        WindowDriver::dragMouse(&plot, plot.rect().center() - QPoint(40, 0));
        QTest::mouseRelease(&plot, Qt::LeftButton);
        QCOMPARE_GT(plot.figure().xRange.value_or(Interval()).low, zoomed.low);
        QTest::mouseDClick(&plot, Qt::LeftButton);
        QVERIFY(!plot.figure().xRange);
    }

    void mapPanelAddsSecondSweep() {
        WindowDriver driver;
        driver.setRepeatCount(1);
        driver.selectMenuItem("Type of panel 4", {"Map"});
        driver.selectMenuItem("Options of panel 4", {"Measure", "Effective parameters ÷ n (ENP)"});
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(getSweptKeys(driver.experiment()), (StringList{"model.features", "model.ridge"}));
        QTest::mouseClick(&driver.getPlot(3), Qt::LeftButton, {}, driver.getPlot(3).mapToPixel(100, 100));
        QCOMPARE(driver.experiment().settings.getNumber("model.ridge"), 100.0);
        VERIFY_CONTAINS(driver.getPlot(0).figure().caption, "λ = 100");
    }

    void trainingPointsAreEditableWithMouse() {
        WindowDriver driver;
        driver.window.document().openLesson({parseStudy(
            "'data': {'points': [-1,0, 0,1, 1,0]}, 'model': {'family': 'gaussian'}, 'panels': [{'kind': 'fit'}]")});
        QVERIFY(driver.waitUntilIdle());
        PlotView& plot = driver.getPlot(0);
        const auto getPoints = [&] {
            return driver.waitUntilIdle() ? driver.experiment().settings.getValueOr(keys::points)
                                          : std::vector<double>();
        };
        QTest::mouseDClick(&plot, Qt::LeftButton, {}, plot.mapToPixel(0.5, -1));
        QCOMPARE(getPoints().size(), 8U);
        VERIFY_NEAR(getPoints()[7], -1, 0.05);
        QTest::mousePress(&plot, Qt::LeftButton, {}, plot.mapToPixel(0, 1));
        WindowDriver::dragMouse(&plot, plot.mapToPixel(-0.5, 0.5));
        QTest::mouseRelease(&plot, Qt::LeftButton);
        VERIFY_NEAR(getPoints()[2], -0.5, 0.05);
        QTest::mouseClick(&plot, Qt::RightButton, {}, plot.mapToPixel(-1, 0));
        QCOMPARE(getPoints().size(), 6U);
    }

    void clickingPanelSelectsItsExperiment() {
        WindowDriver driver;
        driver.window.files().openPreset("figure3");
        QVERIFY(driver.waitUntilIdle());
        QTest::mouseClick(&driver.getPlot(2), Qt::LeftButton);
        QCOMPARE(driver.findWidget<QComboBox>("Model family")->currentText(), "Random forest");
    }

    void nextStepButtonAppliesLessonSettings() {
        WindowDriver driver;
        driver.window.files().openPreset("lesson-gac");
        driver.clickButton("Next step");
        QCOMPARE(driver.experiment().settings.getNumber("model.length_scale"), 0.25);
    }
};

const bool controlsRegistered = registerSuite<ControlsTest>();

} // namespace gac::test

#include "controls_test.moc"
