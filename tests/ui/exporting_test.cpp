#include "core/sweep/statistics/results_csv.h"
#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "tests/ui/tree_table.h"

namespace gac::test {

/// Tests the export dialog and the clipboard.
class ExportingTest : public QObject {
    Q_OBJECT

    static bool exportInFormat(WindowDriver& driver, const QString& formatLabel, const Path& path) {
        driver.pressShortcut(Qt::CTRL | Qt::Key_E);
        driver.selectItem("Export format", formatLabel);
        driver.clickButton("Also save the study file");
        WindowDriver::answerNextDialog(toQString(path));
        QTest::mouseClick(driver.window.findChild<QDialog*>()->findChild<QAbstractButton*>("Export…"), Qt::LeftButton);
        return WindowDriver::waitUntil([&] { return !driver.window.findChild<QDialog*>(); });
    }

private slots:
    void exportCompletesStoppedSweepBeforeWriting() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        driver.setRepeatCount(40);
        driver.pressShortcut(Qt::Key_Escape);
        QVERIFY(driver.window.session().isStopped());
        QVERIFY(exportInFormat(driver, "Statistics across repeats (CSV)", directory / "out.csv"));
        QCOMPARE(parseCsv(readFile(directory / "out.csv")).at(1).back(), "40");
        QCOMPARE(readFile(directory / "out.csv"), runProgram({"sweep", concat(directory / "out.csv.study.json")}).out);
    }

    void imageExportWritesValidFilesWithoutRecomputing() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        driver.window.document().editStudy("", [](Study& study) { study.panels[0].title = markupText; });
        QVERIFY(driver.waitUntilIdle());
        const auto request = driver.window.session().snapshot().requestId;
        for (const char* name : {"a.svg", "a.pdf", "a.png"})
            QVERIFY(exportInFormat(driver, "Image (PDF, SVG or PNG)", directory / name));
        QCOMPARE(driver.window.session().snapshot().requestId, request);
        QXmlStreamReader svg(QByteArray::fromStdString(readFile(directory / "a.svg")));
        bool hasTitle = false;
        while (!svg.atEnd())
            hasTitle =
                (svg.readNext() == QXmlStreamReader::Characters && svg.text() == QString(markupText)) || hasTitle;
        QVERIFY(hasTitle);
        QVERIFY(!svg.hasError());
        VERIFY_CONTAINS(readFile(directory / "a.pdf"), "/FontName");
        QCOMPARE(QImage(toQString(directory / "a.png")).width(), 2008); // A width of 170 mm at 300 dpi is 2008 pixels.
    }

    void panelMenuCopiesToClipboard() {
        WindowDriver driver;
        QVERIFY(driver.waitUntilIdle());
        driver.selectMenuItem("Options of panel 2", {"Copy numbers"});
        QCOMPARE(QApplication::clipboard()->text().toStdString(), formatFigureCsv(driver.getPlot(1).figure()));
        driver.selectMenuItem("Options of panel 2", {"Copy image"});
        QVERIFY(!QApplication::clipboard()->image().isNull());
    }

    void exportDoesNotOverwriteDataFile() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        const Path data = writeTreeTable(directory);
        const std::string before = readFile(data);
        QVERIFY(driver.importTable(data, "size"));
        driver.saveStudyAs(directory / "trees.gacstudy");
        driver.pressShortcut(Qt::CTRL | Qt::Key_E);
        driver.selectItem("Export format", "Statistics across repeats (CSV)");
        QString suggested;
        QTimer::singleShot(0, this, [&] {
            suggested = QApplication::activeModalWidget()->findChild<QLineEdit*>("fileNameEdit")->text();
            WindowDriver::answerNextDialog(toQString(data));
            WindowDriver::answerNextDialog("Yes");
        });
        QTest::mouseClick(driver.window.findChild<QDialog*>()->findChild<QAbstractButton*>("Export…"), Qt::LeftButton);
        QCOMPARE(suggested, "trees-summary");
        VERIFY_CONTAINS(driver.window.findChildren<QMessageBox*>().back()->text().toStdString(),
                        "would overwrite the input");
        QCOMPARE(readFile(data), before);
    }

    void exportDialogControlsStudyEmbedding() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        QVERIFY(driver.importTable(writeTreeTable(directory), "size"));
        for (const bool embedsStudy : {true, false}) {
            driver.pressShortcut(Qt::CTRL | Qt::Key_E);
            if (!embedsStudy)
                driver.clickButton("Embed the settings in the image");
            QVERIFY(WindowDriver::waitUntil([&] {
                return driver.findWidget<QLabel>("Embedded settings")
                    ->text()
                    .contains(embedsStudy ? "trees.csv" : "no settings");
            }));
            const Path path = directory / (embedsStudy ? "with.svg" : "without.svg");
            WindowDriver::answerNextDialog(toQString(path));
            QTest::mouseClick(driver.window.findChild<QDialog*>()->findChild<QAbstractButton*>("Export…"),
                              Qt::LeftButton);
            QVERIFY(WindowDriver::waitUntil([&] { return !driver.window.findChild<QDialog*>(); }));
            QCOMPARE(readFile(path).find("trees.csv") != std::string::npos, embedsStudy);
        }
    }
};

const bool exportingRegistered = registerSuite<ExportingTest>();

} // namespace gac::test

#include "exporting_test.moc"
