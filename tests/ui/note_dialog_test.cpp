#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "ui/window/file_actions.h"

namespace gac::test {

/// Tests the dialog that edits notes and lesson steps.
class NoteDialogTest : public QObject {
    Q_OBJECT

    static constexpr QSize windowSize{1366, 768};

    static StringList listStepNotes(WindowDriver& driver) {
        const OpenLesson& lesson = driver.window.document().lesson();
        StringList notes;
        notes.reserve(lesson.stepCount());
        for (std::size_t index = 0; index < lesson.stepCount(); ++index)
            notes.push_back(lesson.getBaseline(index).description);
        return notes;
    }

    static void typeNote(const WindowDriver& driver, const QString& note) {
        auto* editor = driver.findWidget<QPlainTextEdit>("Note");
        editor->selectAll();
        QTest::keyClicks(editor, note);
    }

    static void addStep(WindowDriver& driver, const QString& note) {
        driver.pressShortcut(Qt::Key_F2);
        driver.clickButton("Add step");
        typeNote(driver, note);
        driver.clickButton("Apply");
    }

    /// Opens the note dialog and removes, adds and moves a lesson step, without applying the edits.
    static void removeAddAndMoveSteps(WindowDriver& driver) {
        driver.pressShortcut(Qt::Key_F2);
        driver.clickButton("Remove step");
        driver.clickButton("Add step");
        typeNote(driver, "Inserted");
        driver.clickButton("Move down");
    }

private slots:
    void addStepInsertsAfterCurrentStep() {
        WindowDriver driver(windowSize, "lesson-gac");
        StringList expectedNotes = listStepNotes(driver);
        expectedNotes.insert(expectedNotes.begin() + 1, "Inserted");
        addStep(driver, "Inserted");
        QCOMPARE(listStepNotes(driver), expectedNotes);
        QCOMPARE(driver.findWidget<QLabel>("step")->text(), "Step 2 of 5");
    }

    void moveButtonsReorderSteps() {
        WindowDriver driver(windowSize, "lesson-gac");
        const StringList notes = listStepNotes(driver);
        driver.pressShortcut(Qt::Key_F2);
        for (const char* button : {"Move down", "Move down", "Move down", "Move up", "Apply"})
            driver.clickButton(button);
        QCOMPARE(listStepNotes(driver), (StringList{notes[1], notes[2], notes[0], notes[3]}));
    }

    void removeStepDeletesSelectedStep() {
        WindowDriver driver(windowSize, "lesson-gac");
        const StringList notes = listStepNotes(driver);
        driver.pressShortcut(Qt::Key_F2);
        QTest::keyClick(driver.findWidget<QListWidget>("Steps"), Qt::Key_Down);
        driver.clickButton("Remove step");
        driver.clickButton("Apply");
        QCOMPARE(listStepNotes(driver), (StringList{notes[0], notes[2], notes[3]}));
    }

    void appliedEditsAreOneUndoStep() {
        WindowDriver driver(windowSize, "lesson-gac");
        const StringList initialNotes = listStepNotes(driver);
        removeAddAndMoveSteps(driver);
        driver.clickButton("Apply");
        QCOMPARE_NE(listStepNotes(driver), initialNotes);
        QCOMPARE(driver.window.document().undoStack().count(), 1);
        driver.pressShortcut(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(listStepNotes(driver), initialNotes);
        QVERIFY(!driver.window.document().isModified());
    }

    void cancelDiscardsEdits() {
        WindowDriver driver(windowSize, "lesson-gac");
        const StringList initialNotes = listStepNotes(driver);
        removeAddAndMoveSteps(driver);
        driver.clickButton("Cancel");
        QCOMPARE(listStepNotes(driver), initialNotes);
        QCOMPARE(driver.window.document().undoStack().count(), 0);
    }

    void userDefinedLessonRoundTripsThroughFile() {
        const TemporaryDirectory directory;
        const Path file = directory / "class.gacstudy";
        {
            WindowDriver author(windowSize, startupPresetKey);
            author.pressShortcut(Qt::Key_F2);
            typeNote(author, "<b>First</b>");
            author.clickButton("Apply");
            author.expandSection("More data settings");
            author.typeText("data.n:value", "25");
            addStep(author, "More samples");
            author.selectItem("Model family", "Decision tree");
            addStep(author, "A tree");
            WindowDriver::answerNextDialog(toQString(file));
            QVERIFY(author.window.files().saveStudy());
            QVERIFY(!author.window.document().isModified());
        }
        WindowDriver reader;
        reader.window.files().openFile(file);
        QCOMPARE(reader.findWidget<QLabel>("description")->text(), "<b>First</b>");
        QCOMPARE(reader.experiment().settings[keys::trainRowCount], 15);
        reader.clickButton("Next step");
        QCOMPARE(reader.findWidget<QLabel>("step")->text(), "Step 2 of 3");
        QCOMPARE(reader.experiment().settings[keys::trainRowCount], 25);
        VERIFY_CONTAINS(runProgram({"sweep", concat(file), "--step", "3"}).out, "model.max_leaves");
    }
};

const bool noteDialogRegistered = registerSuite<NoteDialogTest>();

} // namespace gac::test

#include "note_dialog_test.moc"
