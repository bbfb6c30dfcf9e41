#include "core/study/json/study_file.h"
#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "tests/ui/tree_table.h"
#include "ui/dialogs/model_dialog.h"
#include "ui/window/file_actions.h"

namespace gac::test {

/// Tests loading tables, model files and named datasets.
class DataImportTest : public QObject {
    Q_OBJECT

    static QString getDialogMessage(const WindowDriver& driver) {
        QString message;
        for (const QLabel* label :
             driver.window.findChildren<QDialog*>().back()->findChild<QScrollArea*>()->findChildren<QLabel*>())
            message += label->isVisible() ? label->text() : "";
        return message;
    }

private slots:
    void droppedTableRequiresOnlyTargetColumn() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        QVERIFY(driver.importTable(writeTreeTable(directory), "size"));
        VERIFY_CONTAINS(driver.findWidget<QLabel>("Data summary")->text().toStdString(),
                        "60 rows, 3 features from 2 columns, target \"size\", regression");
        VERIFY_CONTAINS(QTextDocumentFragment::fromHtml(driver.findWidget<QLabel>("More warnings")->toolTip())
                            .toPlainText()
                            .toStdString(),
                        concat("1 in \"", markupText, '"'));
        for (const double error : driver.getPlot(1).figure().series.at(1).y)
            QCOMPARE_GT(error, 0);
        for (const QLabel* label : driver.window.findChildren<QLabel*>())
            QVERIFY(!label->text().contains(markupText) || label->textFormat() == Qt::PlainText);
    }

    void malformedTableLeavesStudyUnchanged() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        const Study before = driver.window.document().study();
        driver.dropFile(directory.write("ragged.csv", "a,b\n1,2\n3,4\n5\n6,7\n"));
        QVERIFY(WindowDriver::waitUntil([&] { return getDialogMessage(driver).contains("line 4"); }));
        QVERIFY(!driver.findWidget<QAbstractButton>("Import")->isEnabled());
        driver.clickButton("Cancel");
        QVERIFY(driver.window.document().study() == before);
    }

    void tableDialogCorrectionsAreSaved() {
        const TemporaryDirectory directory;
        std::string rows = "1;2;3\n";
        for (int row = 0; row < 30; ++row)
            rows += concat(row + 1, ';', row % 4, ';', row * row % 7, '\n');
        WindowDriver driver;
        const auto waitForMessage = [&](const char* expectedText) {
            return WindowDriver::waitUntil([&] { return getDialogMessage(driver).contains(expectedText); });
        };
        const auto setColumnRole = [&](int column, int role) {
            const auto* columnList = driver.findWidget<QTableView>("Columns");
            QTest::mouseClick(columnList->viewport(), Qt::LeftButton, {},
                              columnList->visualRect(columnList->model()->index(column, 1)).center());
            auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
            menu->setActiveAction(menu->actions()[role]);
            QTest::keyClick(menu, Qt::Key_Return);
        };
        driver.dropFile(directory.write("coded.csv", rows + "Rows;30\n"));
        QVERIFY(waitForMessage("line 32 has 2 cells"));
        driver.typeText("data.last_line", "31");
        QVERIFY(waitForMessage("31 rows, 2 features"));
        driver.typeText("data.header_line", "1");
        QVERIFY(waitForMessage("30 rows, 1 feature,"));
        setColumnRole(0, 0);
        QVERIFY(waitForMessage("2 features"));
        setColumnRole(1, 1);
        QVERIFY(waitForMessage("5 features from 2 columns"));
        driver.selectItem("data.task", "classification");
        QVERIFY(waitForMessage("classification into 4 classes"));
        driver.clickButton("Import");
        QVERIFY(driver.waitUntilIdle());
        driver.saveStudyAs(directory / "coded.gacstudy");
        const Experiment saved = readLesson(directory / "coded.gacstudy").front().activeExperiment();
        QCOMPARE(saved.settings.getText("data.separator"), "semicolon");
        QCOMPARE(saved.settings.getNumber("data.first_line"), 2.0);
        VERIFY_CONTAINS(makeSweepPlan(saved)->source->summary,
                        "30 rows, 5 features from 2 columns, target \"3\", classification");
    }

    void relocatedDataWithChangedContentsTriggersWarning() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        QVERIFY(driver.importTable(writeTreeTable(directory), "kind"));
        WindowDriver::answerNextDialog(toQString(directory / "study"));
        driver.pressShortcut(Qt::CTRL | Qt::Key_S);
        QVERIFY(!driver.window.isWindowModified());

        directory.write("moved.csv", readFile(directory / "trees.csv") + "last;1;1;oak\n");
        driver.window.files().openPreset("figure2");
        std::filesystem::remove(directory / "trees.csv");
        WindowDriver::answerNextDialog("Locate…");
        WindowDriver::answerNextDialog(toQString(directory / "moved.csv"));
        driver.dropFile(directory / "study.gacstudy");
        QVERIFY(WindowDriver::waitUntil(
            [&] { return driver.experiment().settings.getText("data.path").ends_with("moved.csv"); }));
        QVERIFY(driver.waitUntilIdle());
        QVERIFY(containsCode(driver.findWidget<DiagnosticList>("Data warnings")->diagnostics(),
                             DiagnosticCode::DataChanged));
    }

    void everyLessonStepPromptsForMovedDataFile() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        QVERIFY(driver.importTable(writeTreeTable(directory), "kind"));
        Lesson lesson{driver.window.document().study()};
        driver.selectItem("Model family", "Decision tree");
        lesson.push_back(driver.window.document().study());
        driver.window.files().openPreset("figure2");
        QVERIFY(driver.waitUntilIdle());
        std::filesystem::rename(directory / "trees.csv", directory / "moved.csv");

        const auto isFound = [&] { return driver.experiment().settings.getText("data.path").ends_with("moved.csv"); };
        WindowDriver::answerNextDialog("Locate…");
        WindowDriver::answerNextDialog(toQString(directory / "moved.csv"));
        driver.window.document().openLesson(lesson, {});
        QVERIFY(WindowDriver::waitUntil(isFound));
        WindowDriver::answerNextDialog("Locate…");
        WindowDriver::answerNextDialog(toQString(directory / "moved.csv"));
        driver.clickButton("Next step");
        QVERIFY(WindowDriver::waitUntil(isFound));
        QCOMPARE(getFamily(driver.experiment().settings).label, "Decision tree");
    }

    void importedModelAddsReferenceLineForGacMatching() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        driver.setRepeatCount(2);
        driver.selectItem("Model family", "Nearest neighbors");
        driver.pressShortcut(Qt::CTRL | Qt::Key_I);
        driver.window.findChild<ModelDialog*>()->setFiles({toQString(directory.write("g.csv", "1,0\n0,1\n1,1\n"))});
        QVERIFY(WindowDriver::waitUntil(
            [&] { return driver.findWidget<QAbstractButton>("Add reference line")->isEnabled(); }));
        driver.clickButton("Add reference line");
        driver.clickButton("Close");
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(driver.getPlot(0).figure().referenceLines.at(0).value, 2.0 / 3);

        driver.pressShortcut(Qt::CTRL | Qt::Key_M);
        driver.selectItem("Reference model", "My model");
        const QTableWidget* matches = driver.findWidget<QTableWidget>("Matches");
        QVERIFY(WindowDriver::waitUntil([&] { return matches->item(7, 1)->text() != "Searching…"; }));
        QCOMPARE(matches->item(7, 1)->text(), "34 neighbors");
        QCOMPARE(matches->item(3, 2)->text(), "0.667");
    }

    void modelDialogOverridesInferredLayout() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        driver.pressShortcut(Qt::CTRL | Qt::Key_I);
        driver.window.findChild<ModelDialog*>()->setFiles(
            {toQString(directory.write("g.csv", "1,1\n1,0\n0,1\n1,1\n"))});
        const auto waitForMessage = [&](const char* expectedText) {
            return WindowDriver::waitUntil(
                [&] { return driver.findWidget<QLabel>("status")->text().contains(expectedText); });
        };
        QVERIFY(waitForMessage("4 rows"));
        driver.typeText("data.header_line", "1");
        QVERIFY(waitForMessage("3 rows"));
    }

    void figure4WithoutDataDefaultsToOfflinePreset() {
        WindowDriver driver;
        QString defaultChoice;
        QTimer::singleShot(0, this, [&] {
            auto* prompt = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
            QVERIFY(prompt);
            defaultChoice = prompt->defaultButton()->text();
            QTest::keyClick(prompt, Qt::Key_Return);
        });
        driver.window.files().openPreset("figure4");
        QCOMPARE(defaultChoice, "Open the small version");
        QCOMPARE(driver.window.document().lesson().preset(), &getPreset(offlinePresetKey));
    }
};

const bool dataImportRegistered = registerSuite<DataImportTest>();

} // namespace gac::test

#include "data_import_test.moc"
