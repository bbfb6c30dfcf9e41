#include "core/io/file/output_file.h"
#include "core/study/json/study_file.h"
#include "core/study/preferences.h"
#include "core/sweep/storage/journal.h"
#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "ui/window/file_actions.h"

namespace gac::test {

/// Tests opening, saving and closing studies.
class StudyFilesTest : public QObject {
    Q_OBJECT

private slots:
    void unsupportedStudyFormatLeavesStudyUnchanged() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        const Study before = driver.window.document().study();
        driver.dropFile(directory.write("newer.json", "{\"format\": 9}"));
        VERIFY_CONTAINS(driver.window.findChild<QMessageBox*>()->text().toStdString(), "format 9");
        QVERIFY(driver.window.document().study() == before);
    }

    void studyWithOnlyPinnedExperimentOpens() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        driver.dropFile(directory.write("pinned.json", "{\"model\": {\"family\": \"knn\"}, \"pinned\": true}"));
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(driver.getPlot(0).figure().series.at(0).y.size(), 1U);
    }

    void savePromptsIfFileChangedExternally() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        driver.saveStudyAs(directory / "s.gacstudy");
        driver.setRepeatCount(3);
        driver.pressShortcut(Qt::CTRL | Qt::Key_S); // The file is unchanged on disk, so Save does not prompt.
        QCOMPARE(readLesson(directory / "s.gacstudy").front().activeExperiment().seedCount, 3);
        directory.write("s.gacstudy", "edited elsewhere");
        WindowDriver::answerNextDialog("Cancel");
        driver.pressShortcut(Qt::CTRL | Qt::Key_S);
        QCOMPARE(readFile(directory / "s.gacstudy"), "edited elsewhere");
        WindowDriver::answerNextDialog("Replace");
        driver.pressShortcut(Qt::CTRL | Qt::Key_S);
        QCOMPARE(readLesson(directory / "s.gacstudy").front().activeExperiment().seedCount, 3);
    }

    void savedPresetNoteListsChangedSettings() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        const std::string originalNote = driver.window.document().study().description;
        driver.saveStudyAs(directory / "s.gacstudy");
        QCOMPARE(readLesson(directory / "s.gacstudy").front().description, originalNote);
        driver.typeText("model.ridge:value", "0.1");
        driver.pressShortcut(Qt::CTRL | Qt::Key_S);
        const std::string savedNote = readLesson(directory / "s.gacstudy").front().description;
        QVERIFY(savedNote.starts_with(originalNote));
        VERIFY_CONTAINS(savedNote.substr(originalNote.size()), "λ = 0.1");
    }

    void closePromptsForUnsavedChanges() {
        WindowDriver driver;
        driver.setRepeatCount(2);
        WindowDriver::answerNextDialog("Cancel");
        QVERIFY(!driver.window.close());
        driver.window.files().openPreset("figure2");
        WindowDriver::answerNextDialog("Discard");
        QVERIFY(driver.window.close());
    }

    void closePromptsForPreviouslyOpenedUnsavedStudy() {
        const TemporaryDirectory directory;
        WindowDriver driver;
        driver.setRepeatCount(2);
        driver.window.files().openPreset("process");
        driver.saveStudyAs(directory / "s.gacstudy");
        driver.setRepeatCount(3);
        WindowDriver::answerNextDialog("Save");
        WindowDriver::answerNextDialog("Show");
        QVERIFY(!driver.window.close());
        QCOMPARE(driver.experiment().seedCount, 2);
        QVERIFY(driver.window.isWindowModified());
    }

    void editMenuClearsSavedResults() {
        const Path saved = getJournalDirectory() / "12ab.finished";
        std::filesystem::create_directories(getJournalDirectory());
        writeFile(saved, concat(getBuildId(), "\n1f [0,0,0.5]"));
        const WindowDriver driver;
        auto* bar = driver.window.findChild<QMenuBar*>();
        QTest::mouseClick(bar, Qt::LeftButton, {}, bar->actionGeometry(bar->actions()[1]).center());
        QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_C);
        QVERIFY(!std::filesystem::exists(saved));
        VERIFY_CONTAINS(driver.findWidget<QLabel>("toast")->text().toStdString(), "of saved results");
    }
};

const bool studyFilesRegistered = registerSuite<StudyFilesTest>();

} // namespace gac::test

#include "study_files_test.moc"
