#include "core/io/file/output_file.h"
#include "core/study/json/study_file.h"
#include "core/study/preferences.h"
#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "ui/window/file_actions.h"

namespace gac::test {

/// Tests the recovery of unsaved studies after a crash.
class RecoveryTest : public QObject {
    Q_OBJECT

    static QFileInfoList listRecoveryFiles() {
        return QDir(toQString(getRecoveryDirectory())).entryInfoList({"*.json"});
    }

private slots:
    void recoveryRestoresStudiesAfterCrash() {
        {
            WindowDriver crashedDriver;
            crashedDriver.setRepeatCount(7);
            crashedDriver.window.files().openPreset("process");
            crashedDriver.setRepeatCount(5);
            crashedDriver.window.files().openPreset("figure2");
            QVERIFY(WindowDriver::waitUntil([&] { return listRecoveryFiles().size() == 2; }));
            // The recovery files are not orphaned while the window of `crashedDriver` exists.
            QVERIFY(RecoveryManager::findOrphanedCopies().empty());
            for (const QFileInfo& copy : listRecoveryFiles())
                std::filesystem::copy(copy.filesystemFilePath(),
                                      getRecoveryDirectory() /
                                          (QString(32, 'a') + '.' + copy.completeSuffix()).toStdString());
        }
        WindowDriver driver;
        WindowDriver::answerNextDialog("Recover");
        driver.window.files().offerRecovery();
        QCOMPARE(driver.experiment().seedCount, 5);
        QVERIFY(driver.window.isWindowModified());
        QVERIFY(WindowDriver::waitUntil(
            [] { return RecoveryManager::findOrphanedCopies().empty() && listRecoveryFiles().size() == 2; }));
        driver.pressShortcut(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(driver.experiment().seedCount, 7);
    }

    void closePromptsAfterUndoingRecovery() {
        std::filesystem::create_directories(getRecoveryDirectory());
        writeLesson(loadPreset("process", {"seeds=7"}), getRecoveryDirectory() / (std::string(32, 'b') + ".json"));
        WindowDriver driver;
        WindowDriver::answerNextDialog("Recover");
        driver.window.files().offerRecovery();
        driver.pressShortcut(Qt::CTRL | Qt::Key_Z);
        QCOMPARE_NE(driver.experiment().seedCount, 7);
        QVERIFY(WindowDriver::waitUntil(
            [] { return RecoveryManager::findOrphanedCopies().empty() && listRecoveryFiles().size() == 1; }));
        WindowDriver::answerNextDialog("Show");
        QVERIFY(!driver.window.close());
        QCOMPARE(driver.experiment().seedCount, 7);
    }

    void discardPreservesUnrelatedFilesInRecoveryDirectory() {
        std::filesystem::create_directories(getRecoveryDirectory());
        const Path recoveryFile = getRecoveryDirectory() / (std::string(32, 'c') + ".json");
        const std::array foreignFiles{getRecoveryDirectory() / "thesis.json",
                                      getRecoveryDirectory() / (std::string(32, 'd') + ".json")};
        writeLesson(loadPreset("process"), recoveryFile);
        writeLesson(loadPreset("process"), foreignFiles[0]);
        writeFile(foreignFiles[1], "{\"weights\": []}");
        WindowDriver driver;
        WindowDriver::answerNextDialog("Discard");
        driver.window.files().offerRecovery();
        QVERIFY(!std::filesystem::exists(recoveryFile));
        QVERIFY(RecoveryManager::findOrphanedCopies().empty());
        for (const Path& path : foreignFiles)
            QVERIFY(std::filesystem::remove(path));
    }
};

const bool recoveryRegistered = registerSuite<RecoveryTest>();

} // namespace gac::test

#include "recovery_test.moc"
