#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "ui/common/elided_label.h"
#include "ui/dialogs/gallery.h"
#include "ui/window/file_actions.h"

namespace gac::test {

class LessonUiTest : public QObject {
    Q_OBJECT

    static constexpr QSize laptopScreenSize{1366, 768};

    static QString getDescriptionText(const WindowDriver& driver) {
        return driver.findWidget<QLabel>("description")->text();
    }
    static QString getStepText(const WindowDriver& driver) { return driver.findWidget<QLabel>("step")->text(); }

    static std::string getChangesText(const WindowDriver& driver) {
        return driver.findWidget<ElidedLabel>("changes")->getFullText().toStdString();
    }

    static bool importTwoFeatureTable(WindowDriver& driver, const TemporaryDirectory& directory) {
        driver.dropFile(directory.write("t.csv", "a,b,y\n7,2,3\n2,1,4\n3,5,1\n2,4,7\n5,2,2\n"));
        if (!WindowDriver::waitUntil([&] {
                return QApplication::activeModalWidget() && driver.findWidget<QPushButton>("Import")->isEnabled();
            }))
            return false;
        driver.clickButton("Import");
        return true;
    }

private slots:
    void settingsEditPreservesNoteAndListsChanges() {
        WindowDriver driver(laptopScreenSize, startupPresetKey);
        const QString initialNote = getDescriptionText(driver);
        QVERIFY(initialNote.contains("Gradient Alignment Complexity"));
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(getChangesText(driver), "");
        const QRect plot = driver.getPlot(0).geometry().translated(driver.getPlot(0).mapToGlobal(QPoint()));
        driver.typeText("model.ridge:value", "0.1");
        QCOMPARE(getDescriptionText(driver), initialNote);
        VERIFY_CONTAINS(getChangesText(driver), "Changed: λ = 0.1");
        driver.selectItem("Model family", "Decision tree");
        QCOMPARE(getDescriptionText(driver), initialNote);
        VERIFY_CONTAINS(getChangesText(driver), "Changed: Decision tree");
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(driver.getPlot(0).geometry().translated(driver.getPlot(0).mapToGlobal(QPoint())), plot);
    }

    void restoreResetsSettingsAndClearsChangeMarker() {
        WindowDriver driver(laptopScreenSize, startupPresetKey);
        const Study initialStudy = driver.window.document().study();
        driver.typeText("model.ridge:value", "0.1");
        driver.selectItem("Model family", "Decision tree");
        driver.clickButton("Restore");
        QVERIFY(driver.window.document().study() == initialStudy);
        QCOMPARE(getChangesText(driver), "");
        QVERIFY(!driver.isWidgetVisible("Restore"));
        QVERIFY(!driver.window.document().isModified());
    }

    void familyChangePreservesUserDefinedNote() {
        WindowDriver driver;
        Lesson lesson = loadPreset("features");
        lesson[0].description = "A user-written note.";
        driver.window.document().openLesson(lesson);
        driver.selectItem("Model family", "Decision tree");
        QCOMPARE(driver.window.document().lesson().getStepsToSave().front().description, lesson[0].description);
        QCOMPARE(getDescriptionText(driver), toQString(lesson[0].description));
    }

    void multiFeatureTableSelectsMultivariateFamily() {
        const TemporaryDirectory directory;
        WindowDriver driver(laptopScreenSize, startupPresetKey);
        QVERIFY(importTwoFeatureTable(driver, directory));
        QCOMPARE(driver.experiment().settings[keys::family], "random_features");
    }

    void univariateFamilyWarnsAboutIgnoredFeatures() {
        const TemporaryDirectory directory;
        WindowDriver driver(laptopScreenSize, startupPresetKey);
        QVERIFY(importTwoFeatureTable(driver, directory));
        driver.selectItem("Model family", "Basis regression");
        QVERIFY(driver.waitUntilIdle());
        VERIFY_CONTAINS(driver.findWidget<DiagnosticList>("Data warnings")->diagnostics().at(0).message,
                        "only the first of the 2 features");
    }

    void resetRestoresPresetValue() {
        WindowDriver driver;
        driver.expandSection("More data settings");
        driver.typeText("data.d:value", "3");
        driver.clickButton("data.d:reset");
        QCOMPARE(driver.experiment().settings[keys::inputDimension], 10);
    }

    void emptyPanelOffersQuickFix() {
        WindowDriver driver(laptopScreenSize);
        driver.selectMenuItem("Add or remove measures", {toQString(gacMeasure.getLegendLabel())});
        driver.selectMenuItem("Type of panel 1", {"Training"});
        for (const int panel : {3, 0}) {
            QVERIFY(driver.waitUntilIdle());
            QVERIFY(!driver.getPlot(panel).figure().message.empty());
            driver.clickButton(QString("Fix for panel %1").arg(panel + 1));
            QVERIFY(driver.waitUntilIdle());
            QCOMPARE(driver.getPlot(panel).figure().message, "");
        }
    }

    void axisRangesAreConstantDuringSliderDrag() {
        WindowDriver driver(laptopScreenSize, startupPresetKey);
        QVERIFY(driver.waitUntilIdle());
        const PlotView& plot = driver.getPlot(1);
        QVERIFY(WindowDriver::waitUntil([&] { return plot.getCurrentFrame().y == plot.figure().y; }));
        const Figure before = plot.figure();
        auto* slider = driver.findWidget<QSlider>("model.ridge");
        QTest::mousePress(slider, Qt::LeftButton, {}, WindowDriver::getSliderPosition(slider, 0));
        for (const double fraction : {0.3, 0.5, 0.7}) {
            WindowDriver::dragMouse(slider, WindowDriver::getSliderPosition(slider, fraction));
            QVERIFY(driver.waitUntilIdle());
            QVERIFY(plot.getCurrentFrame().y == before.y);
        }
        QVERIFY(plot.getCurrentFrame().series.at(1).isPrevious);
        QCOMPARE(plot.getCurrentFrame().series.at(1).y, before.series.at(1).y);
        QTest::mouseRelease(slider, Qt::LeftButton);
        QVERIFY(plot.figure().y != before.y);
        // The axis range includes the previous curves until a discrete edit removes them.
        QVERIFY(WindowDriver::waitUntil(
            [&] { return plot.getCurrentFrame().y == before.y.expandToInclude(plot.figure().y); }));
        driver.clickButton("Resample");
        QVERIFY(driver.waitUntilIdle());
        QVERIFY(plot.figure().y != before.y);
        QVERIFY(WindowDriver::waitUntil([&] { return plot.getCurrentFrame().y == plot.figure().y; }));
    }

    void selectedRowPairIsSharedByAllPanels() {
        WindowDriver driver(laptopScreenSize, "lesson-gac");
        driver.clickButton("Next step");
        QVERIFY(driver.waitUntilIdle());
        const Series rows = driver.getPlot(0).figure().series.back();
        for (const int row : {2, 4})
            QTest::mouseClick(&driver.getPlot(0), Qt::LeftButton, {},
                              driver.getPlot(0).mapToPixel(rows.x[row], rows.y[row]));
        QVERIFY(driver.waitUntilIdle());
        const double cosine = std::exp(-std::pow((rows.x[2] - rows.x[4]) / 0.25, 2) / 2);
        VERIFY_NEAR(driver.getPlot(1).figure().gradientPair.value_or(GradientPair{0}).cosine, cosine, 1e-12);
        VERIFY_NEAR(driver.getPlot(3).figure().highlights.at(0).x, cosine * cosine, 0.025);
        const Highlight cell = driver.getPlot(2).figure().highlights.at(0);
        const std::vector<double> kernel = driver.getPlot(2).figure().heatMap.value_or(HeatMap()).values;
        VERIFY_NEAR(kernel.at(std::size_t(30 * (cell.y - 1) + cell.x - 1)), cosine, 1e-12);

        QTest::mouseClick(&driver.getPlot(2), Qt::LeftButton, {}, driver.getPlot(2).mapToPixel(12, 9));
        QVERIFY(driver.waitUntilIdle());
        VERIFY_NEAR(driver.getPlot(1).figure().gradientPair.value_or(GradientPair{0}).cosine, kernel.at(30 * 8 + 11),
                    1e-12);
        QVERIFY(!driver.experiment().settings.hasKey(keys::points));
    }

    void newPointUsesSelectedClass() {
        WindowDriver driver;
        driver.window.document().openLesson({parseStudy(
            "'data': {'d': 2, 'n': 9, 'target': 'sectors'}, 'model': {'family': 'knn'}, 'panels': [{'kind': 'fit'}]")});
        QVERIFY(driver.waitUntilIdle());
        driver.selectItem("Class of new samples", "Add: Class 2");
        QTest::mouseDClick(&driver.getPlot(0), Qt::LeftButton);
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(driver.experiment().settings[keys::points].back(), 2.0);
        QCOMPARE(driver.findWidget<QLabel>("data.points")->text(), "10");
    }

    void pageDownVisitsEveryLessonStep() {
        WindowDriver driver(laptopScreenSize, startupPresetKey);
        for (const Preset& preset : getPresets()) {
            for (std::size_t step = 0; preset.lessonNumber > 0 && step < loadPreset(preset.key).size(); ++step) {
                driver.pressShortcut(Qt::Key_PageDown);
                QCOMPARE(driver.window.document().lesson().preset(), &preset);
                QCOMPARE(driver.window.document().lesson().stepIndex(), step);
            }
        }
        QVERIFY(getDescriptionText(driver).startsWith("The paper's conclusion"));
    }

    void everyPresetHasLightAndDarkThumbnail() {
        for (const Preset& preset : getPresets()) {
            for (const bool isDark : {false, true}) {
                const QString path = ":/thumbnails/" + getThumbnailFileName(preset, Theme{isDark});
                QVERIFY2(!QImage(path).isNull(), qPrintable(path));
            }
        }
    }

    void galleryOpensSelectedPreset() {
        WindowDriver driver(laptopScreenSize, startupPresetKey);
        driver.pressShortcut(Qt::CTRL | Qt::Key_G);
        QVERIFY(!driver.findWidget<QPushButton>("lesson-gac")->findChild<QLabel*>("thumbnail")->pixmap().isNull());
        driver.clickButton("forest");
        QCOMPARE(driver.window.document().lesson().preset(), &getPreset("forest"));
    }

    void lectureModeUsesPresentationLayoutUntilExit() {
        WindowDriver driver(laptopScreenSize, startupPresetKey);
        const PlotView& otherPlot = driver.getPlot(0);
        const int defaultTextHeight = otherPlot.fontMetrics().height();
        driver.clickButton("Maximize panel 2");
        driver.pressShortcut(Qt::Key_F11);
        QCOMPARE_GT(driver.getPlot(1).fontMetrics().height(), defaultTextHeight);
        StringList sliders;
        for (const QSlider* slider : driver.window.findChildren<QSlider*>())
            if (slider->isVisible())
                sliders.push_back(slider->objectName().toStdString());
        QCOMPARE(sliders, (StringList{"model.terms", "model.ridge"}));
        QVERIFY(!otherPlot.isVisible() && driver.waitUntilIdle());
        driver.pressShortcut(Qt::Key_Escape);
        QVERIFY(otherPlot.isVisible());
        driver.pressShortcut(Qt::Key_PageDown);
        QCOMPARE(getStepText(driver), "Step 1 of 8");
        driver.pressShortcut(Qt::Key_F11);
        QCOMPARE(driver.getPlot(0).fontMetrics().height(), defaultTextHeight);
    }

    void lectureModeHidesEditingControlsUntilCloseButtonIsClicked() {
        WindowDriver driver(laptopScreenSize, startupPresetKey);
        const std::array controlNames{"Edit the note and lesson steps", "Maximize panel 1", "Options of panel 1",
                                      "Model family", "Export"};
        driver.pressShortcut(Qt::Key_F11);
        for (const char* name : controlNames)
            QVERIFY2(!driver.isWidgetVisible(name), name);
        driver.clickButton("Leave the lecture view");
        QVERIFY(!driver.window.isFullScreen());
        QVERIFY(driver.isWidgetVisible("description"));
        for (const char* name : controlNames)
            QVERIFY2(driver.isWidgetVisible(name), name);
    }

    void cancelingPresetDialogPreservesLessonStep() {
        WindowDriver driver(laptopScreenSize, "lesson-ridge");
        driver.clickButton("Next step");
        WindowDriver::answerNextDialog("Cancel");
        driver.window.files().openPreset("figure4");
        driver.clickButton("Next step");
        QVERIFY(getStepText(driver).startsWith("Step 3 of"));
    }

    void undoShortcutWorksInTextField() {
        WindowDriver driver;
        driver.typeText("data.n:value", "90");
        auto* field = driver.findWidget<QLineEdit>("data.n:value");
        QTest::keyClick(field, Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(field->text(), "100");
    }

    void mouseWheelDoesNotChangeControlValues() {
        WindowDriver driver;
        driver.findWidget<QLineEdit>("data.n:value")->setFocus();
        for (QWidget* control : std::initializer_list<QWidget*>{driver.findWidget<QSlider>("data.n"),
                                                                driver.findWidget<QComboBox>("Model family")}) {
            QWheelEvent wheel(QPointF(5, 5), control->mapToGlobal(QPointF(5, 5)), {}, {0, -120}, {}, {},
                              Qt::NoScrollPhase, false);
            QApplication::sendEvent(control, &wheel);
            QVERIFY(!wheel.isAccepted() && !driver.window.document().isModified());
        }
    }

    void escapeStopsSweepOnlyWithoutOpenPopup() {
        WindowDriver driver;
        auto* field = driver.findWidget<QLineEdit>("data.n:value");
        driver.setRepeatCount(100'000);
        auto* comboBox = driver.findWidget<QComboBox>("Model family");
        comboBox->showPopup();
        QTest::keyClick(comboBox->view(), Qt::Key_Escape);
        QVERIFY(!comboBox->view()->isVisible() && !driver.window.session().isStopped());
        QTest::keyClick(field, Qt::Key_Escape);
        QVERIFY(driver.window.session().isStopped());
    }

    void exportShortcutOpensDialogFromTextField() {
        WindowDriver driver;
        auto* field = driver.findWidget<QLineEdit>("data.n:value");
        QTest::keyClick(field, Qt::Key_E, Qt::ControlModifier);
        QVERIFY(QApplication::activeModalWidget());
    }

    /// A 1920 × 1080 screen at 200% scaling has 960 × 540 logical pixels, including the title bar.
    void windowAndDialogsFitSmallScreen() {
        WindowDriver driver(laptopScreenSize, startupPresetKey);
        QCOMPARE_LE(driver.window.minimumSizeHint().width(), laptopScreenSize.width() / 2);
        const auto fitsSmallScreen = [](const QWidget& window) {
            return QRect(0, 0, 950, 500).contains(QRect({}, window.minimumSizeHint()));
        };
        QVERIFY(fitsSmallScreen(driver.window));
        const TemporaryDirectory directory;
        driver.window.files().openFile(directory.write("t.csv", "a,b\n1,2\n3,4\n5,7\n"));
        for (const QKeyCombination keys :
             std::array<QKeyCombination, 6>{Qt::CTRL | Qt::Key_E, Qt::CTRL | Qt::Key_I, Qt::CTRL | Qt::Key_M,
                                            Qt::CTRL | Qt::Key_G, Qt::Key_F1, Qt::Key_F2}) {
            for (QDialog* dialog : driver.window.findChildren<QDialog*>()) {
                QVERIFY2(fitsSmallScreen(*dialog), qPrintable(dialog->windowTitle()));
                delete dialog;
            }
            driver.pressShortcut(keys);
        }
        QVERIFY(fitsSmallScreen(*driver.window.findChild<QDialog*>()));
    }
};

const bool lessonUiRegistered = registerSuite<LessonUiTest>();

} // namespace gac::test

#include "lesson_ui_test.moc"
