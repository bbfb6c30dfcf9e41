#include "core/study/presets.h"
#include "tests/support/driver.h"
#include "tests/support/helpers.h"
#include "tests/support/suite.h"

namespace gac::test {

class ImportedRunsTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;
    const std::string twoRunsCsv_ = "file,width,rate,test_mse\nsame.txt,4,0.1,0.9\nhalf.txt,8,0.1,0.5\n";

    static bool dropRunTable(WindowDriver& driver, const Path& table) {
        driver.dropFile(table);
        return WindowDriver::waitUntil([&] { return usesImportedRuns(driver.experiment().settings); }) &&
               driver.waitUntilIdle();
    }

private slots:
    void initTestCase() {
        directory_.write("same.txt", "1 1\n2 2\n");
        directory_.write("half.txt", "1 0\n1 1\n");
    }

    void curvesUpdateWhenRunFilesChange() {
        WindowDriver driver;
        QVERIFY(dropRunTable(driver, directory_.write("growing.csv", twoRunsCsv_)));
        const auto getGacValues = [&] { return driver.getPlot(0).figure().series.at(0).y; };
        QCOMPARE(driver.getPlot(0).figure().series.at(0).x, (std::vector<double>{4, 8}));
        VERIFY_NEAR(getGacValues()[1], 0.5, 1e-12);

        directory_.write("growing.csv", twoRunsCsv_ + "late.txt,16,0.1,0.4\n");
        QVERIFY(WindowDriver::waitUntil([&] { return getGacValues().size() == 3; }) && driver.waitUntilIdle());
        VERIFY_CONTAINS(formatFootnotes(driver.getPlot(0).figure(), RenderTarget::Screen), "late.txt is missing");
        directory_.write("late.txt", "1 0\n0 1\n");
        QVERIFY(WindowDriver::waitUntil([&] { return getGacValues().back() == 1; }));

        QTest::keyClick(driver.findWidget<QSlider>("model.width"), Qt::Key_Left);
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(driver.findWidget<QLabel>("test_mse:value")->text(), "0.5");
        driver.selectMenuItem("Swept parameter", {"rate"});
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(driver.getPlot(1).figure().series.at(0).y, std::vector<double>{0.5});
    }

    void builtInFamilyCanBeMatchedToImportedRuns() {
        WindowDriver driver;
        QVERIFY(dropRunTable(driver, directory_.write("cnn.csv", twoRunsCsv_)));
        driver.selectItem("Model family", "Gaussian kernel");
        QVERIFY(driver.waitUntilIdle());
        StringList legend;
        for (const Series& entry : driver.getPlot(3).figure().makeLegendEntries())
            legend.push_back(entry.getLegendLabel());
        QCOMPARE(legend, (StringList{"Gaussian kernel", "cnn"}));

        driver.selectItem("Selected experiment", "cnn");
        QVERIFY(driver.waitUntilIdle());
        driver.pressShortcut(Qt::CTRL | Qt::Key_M);
        const auto* table = driver.findWidget<QTableWidget>("Matches");
        const int row = getRegistryIndex(getFamilies(), getFamily({{keys::family, "gaussian"}}));
        QVERIFY(WindowDriver::waitUntil([&] { return table->item(row, 2) && table->item(row, 2)->text() == "0.5"; }));
        QCOMPARE(table->item(table->rowCount() - 1, 1)->text(), "width 8");
    }

    void modelDialogSavesRecorderModule() {
        WindowDriver driver;
        driver.pressShortcut(Qt::CTRL | Qt::Key_I);
        WindowDriver::answerNextDialog(toQString((directory_ / recorderFileName).string()));
        driver.clickButton("Save the recorder…");
        QCOMPARE(readFile(directory_ / recorderFileName),
                 readFile(sourceDirectory / "resources/python/gac_recorder.py"));
    }
};

const bool importedRunsRegistered = registerSuite<ImportedRunsTest>();

} // namespace gac::test

#include "imported_runs_test.moc"
