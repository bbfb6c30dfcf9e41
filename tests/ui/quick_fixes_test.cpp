#include "tests/support/driver.h"
#include "tests/support/suite.h"

namespace gac::test {

/// Tests the diagnostics that the window displays, and their quick-fix buttons.
class QuickFixesTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;

    /// Writes a table whose target, "count", is the sum of two features.
    Path writeTableWithTargetLeakage() const {
        return directory_.write("rentals.csv", makeCsv("wind,casual,registered,count", 45, [](int i) {
                                    return concat(std::sin(i), ',', i * 7 % 31, ',', i * i % 53, ',',
                                                  i * 7 % 31 + i * i % 53);
                                }));
    }

    static bool acceptTableDialog(WindowDriver& driver) {
        WindowDriver::waitUntil([&] { return driver.findWidget<QAbstractButton>("Import")->isEnabled(); });
        driver.clickButton("Import");
        return driver.waitUntilIdle();
    }

private slots:
    void sidebarButtonResolvesDataWarningAsOneUndoStep() {
        WindowDriver driver;
        driver.dropFile(writeTableWithTargetLeakage());
        QVERIFY(acceptTableDialog(driver));
        QCOMPARE(driver.findWidget<DiagnosticList>("Data warnings")->diagnostics().at(0).code,
                 DiagnosticCode::TargetLeakage);
        driver.clickButton("Exclude columns");
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(driver.experiment().settings[keys::ignore], (StringList{"casual", "registered"}));
        QVERIFY(!driver.isWidgetVisible("Data warnings"));
        driver.pressShortcut(Qt::CTRL | Qt::Key_Z);
        QVERIFY(driver.waitUntilIdle());
        QVERIFY(WindowDriver::waitUntil([&] { return driver.isWidgetVisible("Exclude columns"); }));
    }

    void tableDialogAsksForAmbiguousDateOrder() {
        WindowDriver driver;
        driver.dropFile(directory_.write("days.csv", makeCsv("day,a,y", 36, [](int i) {
                                             return concat(i / 12 + 1, '/', i % 12 + 1, "/2026,", std::sin(i), ',',
                                                           std::cos(5 * i));
                                         })));
        QVERIFY(WindowDriver::waitUntil([&] { return driver.isWidgetVisible("Month first"); }));
        QVERIFY(!driver.findWidget<QAbstractButton>("Import")->isEnabled());
        driver.clickButton("Month first");
        QVERIFY(WindowDriver::waitUntil([&] { return driver.isWidgetVisible("Use ordered split"); }));
        driver.clickButton("Use ordered split");
        QVERIFY(acceptTableDialog(driver));
        QCOMPARE(driver.experiment().settings[keys::dateOrder], "month_first");
        QCOMPARE(driver.experiment().settings[keys::split], "ordered");
    }

    void compareDialogRerunsAfterQuickFix() {
        WindowDriver driver;
        driver.dropFile(writeTableWithTargetLeakage());
        QVERIFY(acceptTableDialog(driver));
        driver.pressShortcut(Qt::CTRL | Qt::Key_K);
        QVERIFY(WindowDriver::waitUntil([&] { return driver.isWidgetVisible("Comparison warnings"); }));
        QTest::mouseClick(driver.findWidget<DiagnosticList>("Comparison warnings")->findChild<QPushButton*>(),
                          Qt::LeftButton);
        QVERIFY(WindowDriver::waitUntil([&] { return !driver.isWidgetVisible("Comparison warnings"); }));
        QVERIFY(driver.experiment().settings.hasKey(keys::ignore));
    }

    void panelButtonAppliesQuickFixForDivergence() {
        WindowDriver driver;
        driver.dropFile(
            directory_.write("diverging.json", R"({"model": {"family": "mlp", "learning_rate": 500, "epochs": 10},
            "sweep": {"parameter": "model.width", "values": [20, 40]}})"));
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(driver.getPlot(0).figure().cause.code, DiagnosticCode::TrainingDiverged);
        driver.clickButton("Fix for panel 1");
        QCOMPARE(driver.experiment().settings[keys::learningRate], 50.0);
    }
};

const bool quickFixesRegistered = registerSuite<QuickFixesTest>();

} // namespace gac::test

#include "quick_fixes_test.moc"
