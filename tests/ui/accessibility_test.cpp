#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "ui/window/file_actions.h"

namespace gac::test {

/// Tests keyboard operation and accessible names.
class AccessibilityTest : public QObject {
    Q_OBJECT

    /// Returns a description of each visible control in `window` that has no accessible name or does not accept Tab
    /// focus.
    static StringList listInaccessibleControls(const QWidget& window) {
        StringList failures;
        for (const QWidget* widget : window.findChildren<QWidget*>()) {
            // Screen readers use the name of the composite widget for its internal children.
            const QWidget* parent = widget->parentWidget();
            if (!widget->isVisible() || widget->focusProxy() == parent || parent->inherits("QAbstractSpinBox") ||
                parent->inherits("QAbstractItemView"))
                continue;
            const bool acceptsTabFocus = (widget->focusPolicy() & Qt::TabFocus) != 0;
            const bool requiresTabFocus = std::ranges::any_of(
                std::array{"QAbstractButton", "QSlider", "QComboBox", "QLineEdit", "QAbstractSpinBox", "gac::PlotView"},
                [&](const char* className) { return widget->inherits(className); });
            const std::string name = widget->accessibleName().toStdString();
            if (acceptsTabFocus && name.empty())
                failures.push_back(concat(widget->metaObject()->className(), " has no accessible name"));
            if (requiresTabFocus && !acceptsTabFocus)
                failures.push_back(concat(widget->metaObject()->className(), ' ', name, " does not accept Tab focus"));
        }
        return failures;
    }

private slots:
    void tourStartsWithinFiveTabPressesAndEnter() {
        WindowDriver driver({1280, 720}, startupPresetKey);
        auto* tourButton = driver.findWidget<QPushButton>("Next step");
        QCOMPARE(tourButton->text(), "Start the tour");
        for (int pressCount = 0; pressCount < 5 && !tourButton->hasFocus(); ++pressCount)
            QTest::keyClick(driver.window.windowHandle(), Qt::Key_Tab);
        QVERIFY(tourButton->hasFocus());
        QTest::keyClick(driver.window.windowHandle(), Qt::Key_Return);
        QCOMPARE(driver.window.document().lesson().preset(), &getPreset("lesson-tour"));
    }

    void everyMainWindowControlIsAccessible() {
        WindowDriver driver;
        for (const ModelFamily* family : getFamilies()) {
            driver.selectItem("Model family", toQString(family->label));
            for (const char* section : {"More model settings", "More data settings", "Sweep settings"})
                driver.expandSection(section);
            QCOMPARE(listInaccessibleControls(driver.window), StringList());
        }
        driver.pressShortcut(Qt::Key_F11);
        QCOMPARE(listInaccessibleControls(driver.window), StringList());
    }

    void everyDialogControlIsAccessible_data() {
        addCases<std::string>({{"Ctrl+E"}, {"Ctrl+G"}, {"Ctrl+I"}, {"Ctrl+K"}, {"Ctrl+M"}, {"F1"}, {"F2"}});
    }
    void everyDialogControlIsAccessible() {
        WindowDriver driver;
        const auto [shortcut] = getCurrentCase<std::string>();
        driver.pressShortcut(QKeySequence(toQString(shortcut))[0]);
        const auto* dialog = driver.window.findChild<QDialog*>();
        QVERIFY(dialog && dialog->isVisible());
        QCOMPARE(listInaccessibleControls(*dialog), StringList());
    }

    void everyTableDialogControlIsAccessible() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        driver.dropFile(directory.write("table.csv", "a,b,y\n7,2,3\n2,1,4\n3,5,1\n2,4,7\n5,2,2\n"));
        QVERIFY(WindowDriver::waitUntil([&] { return driver.findWidget<QPushButton>("Import")->isEnabled(); }));
        QCOMPARE(listInaccessibleControls(*driver.window.findChild<QDialog*>()), StringList());
    }

    void arrowKeysInSingleFitPanelMoveCurrentValue() {
        WindowDriver driver({1280, 720}, startupPresetKey);
        for (const auto& [key, expectedTermCount] :
             {std::pair{Qt::Key_Right, 9.0}, {Qt::Key_Up, 10.0}, {Qt::Key_Left, 9.0}, {Qt::Key_Down, 8.0}}) {
            QVERIFY(driver.waitUntilIdle());
            QTest::keyClick(&driver.getPlot(0), key);
            QCOMPARE(driver.experiment().settings.getNumber("model.terms"), expectedTermCount);
        }
    }

    void arrowKeyChangesCurrentValueOfPanelExperiment() {
        WindowDriver driver({1280, 720}, "figure3");
        QVERIFY(driver.waitUntilIdle());
        const Experiment firstExperiment = driver.experiment();
        QTest::keyClick(&driver.getPlot(2), Qt::Key_Left);
        QCOMPARE(driver.experiment().name, "forest");
        const double treeCount = driver.experiment().settings.getNumber("model.trees");
        driver.selectItem("Selected experiment", driver.findWidget<QComboBox>("Selected experiment")->itemText(0));
        QVERIFY(driver.waitUntilIdle());
        QTest::keyClick(&driver.getPlot(2), Qt::Key_Right);
        QCOMPARE(driver.experiment().name, "forest");
        QCOMPARE(driver.experiment().settings.getNumber("model.trees"), treeCount + 1);
        QVERIFY(driver.window.document().study().experiments.front() == firstExperiment);
    }
};

const bool accessibilityRegistered = registerSuite<AccessibilityTest>();

} // namespace gac::test

#include "accessibility_test.moc"
