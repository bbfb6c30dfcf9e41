#include "ui/document/document.h"

#include "core/panels/panel_edits.h"
#include "core/study/edit/study_diff.h"
#include "core/study/json/study_file.h"
#include "ui/common/strings.h"

#include <QCryptographicHash>
#include <QFile>
#include <QScopedValueRollback>

namespace gac {
namespace {

/// Returns the SHA-1 hash of the file at `path`, or an empty string if it cannot be read. Modification times are not
/// used, because their resolution is too low and they can change while the contents do not.
std::string computeFileHash(const Path& path) {
    QFile file(path);
    QCryptographicHash hash(QCryptographicHash::Sha1);
    std::error_code ignoredError;
    const bool wasRead =
        std::filesystem::is_regular_file(path, ignoredError) && file.open(QIODevice::ReadOnly) && hash.addData(&file);
    return wasRead ? hash.result().toStdString() : "";
}

} // namespace

class Document::EditCommand : public QUndoCommand {
public:
    EditCommand(Document& document, const QString& name, UndoState after)
        : QUndoCommand(name), document_(document), mergeId_(document.mergeId_),
          isCurrentValueEdit_(document.isEditingCurrentValue_), before_(document.state_), after_(std::move(after)) {}

    int id() const override { return 1; }
    void undo() override { applyState(before_); }
    void redo() override { applyState(after_); }

    bool mergeWith(const QUndoCommand* command) override {
        const auto& next = *static_cast<const EditCommand*>(command);
        const bool canMerge = next.mergeId_ == mergeId_ || (isCurrentValueEdit_ && next.isCurrentValueEdit_);
        if (!canMerge || next.text() != text())
            return false;
        after_ = next.after_;
        return true;
    }

private:
    void applyState(UndoState state) {
        // If `state` belongs to the open lesson, keep the path of the latest save across undo and redo.
        if (state.saved == document_.state_.saved)
            state.path = document_.state_.path;
        document_.state_ = std::move(state);
        emit document_.changed(std::exchange(document_.pendingEditMode_, EditMode::Discrete));
    }

    Document& document_;
    int mergeId_;
    bool isCurrentValueEdit_;
    UndoState before_, after_;
};

Document::FileState Document::makeUnmodifiedFile(OpenLesson lesson) {
    auto saved = std::make_shared<SavedState>(SavedState{lesson.getStepsToSave()});
    return {.lesson = std::move(lesson), .saved = std::move(saved)};
}

Document::Document(const Preset& preset) : state_{makeUnmodifiedFile(OpenLesson(loadPreset(preset.key), &preset))} {}

void Document::editStudy(const QString& name, const std::function<void(Study&)>& change, EditMode editMode) {
    UndoState next = state_;
    try {
        change(next.lesson.study());
        validateExperiment(next.lesson.study().activeExperiment());
    } catch (const InputError& error) {
        emit editRejected(toQString(capitalizeMessage(error.what())));
        return;
    }
    if (lesson().preset())
        updatePanelTitles(lesson().baseline(), next.lesson.study());
    if (next.lesson.study() == study())
        return;
    resetStaleAxes(study(), next.lesson.study());
    pushState(name, std::move(next), editMode);
}

void Document::pushState(const QString& name, UndoState next, EditMode editMode) {
    // Incrementing `mergeId_` before and after a discrete edit prevents it from merging with adjacent undo commands.
    const int idIncrement = editMode == EditMode::Discrete ? 1 : 0;
    mergeId_ += idIncrement;
    pendingEditMode_ = editMode;
    undoStack_.push(new EditCommand(*this, name, std::move(next)));
    mergeId_ += idIncrement;
}

void Document::editExperiment(const QString& name, const std::function<void(Experiment&)>& change, EditMode editMode) {
    editStudy(name, [&](Study& study) { change(study.activeExperiment()); }, editMode);
}

void Document::editCurrentValue(const std::function<void(Study&)>& change) {
    const QScopedValueRollback flagGuard(isEditingCurrentValue_, true);
    editStudy("Change current value", change, EditMode::Drag);
}

void Document::endDrag() {
    ++mergeId_;
    emit dragEnded();
}

void Document::openLesson(Lesson lesson, const Path& path, bool isUnsaved) {
    FileState next = makeUnmodifiedFile(OpenLesson(std::move(lesson)));
    next.path = path;
    next.saved->fileHash = computeFileHash(path);
    if (isUnsaved) {
        next.saved->lesson.clear();
        openedUnsaved_.push_back(std::make_shared<const FileState>(next));
    }
    replaceFile("Open", std::move(next));
}

void Document::openPreset(const Preset& preset, Lesson lesson) {
    replaceFile("Open", makeUnmodifiedFile(OpenLesson(std::move(lesson), &preset)));
}

void Document::goToStep(std::size_t index) {
    const bool sharesAxes = canShareAxes(study(), lesson().getBaseline(index));
    UndoState next = state_;
    next.lesson.goToStep(index);
    if (lesson().preset()) // Each step of a preset is saved as a separate study.
        replaceFile("Go to step", makeUnmodifiedFile(std::move(next.lesson)));
    else
        pushState("Go to step", std::move(next));
    emit stepChanged(sharesAxes);
}

void Document::editLesson(const QString& name, const std::function<void(OpenLesson&)>& change) {
    UndoState next = state_;
    change(next.lesson);
    pushState(name, std::move(next));
}

void Document::replaceFile(const QString& name, FileState next) {
    UndoState after{std::move(next), state_.hiddenFiles};
    std::erase_if(after.hiddenFiles,
                  [&](const auto& candidate) { return candidate->saved == after.saved || !candidate->isModified(); });
    if (isModified())
        after.hiddenFiles.push_back(std::make_shared<const FileState>(state_));
    pushState(name, std::move(after));
}

std::vector<std::shared_ptr<const Document::FileState>> Document::findHiddenFiles() const {
    auto studies = state_.hiddenFiles;
    for (const auto& candidate : openedUnsaved_) {
        const bool isInState =
            candidate->saved == state_.saved || std::ranges::count(studies, candidate->saved, &FileState::saved) > 0;
        if (!isInState && candidate->saved->lesson.empty())
            studies.push_back(candidate);
    }
    std::erase_if(studies, [](const auto& study) { return !study->isModified(); });
    return studies;
}

std::vector<Lesson> Document::getHiddenLessons() const {
    std::vector<Lesson> studies;
    std::ranges::transform(findHiddenFiles(), std::back_inserter(studies),
                           [](const auto& file) { return file->lesson.getStepsToSave(); });
    return studies;
}

void Document::reopenHiddenLesson() {
    if (const auto studies = findHiddenFiles(); !studies.empty())
        replaceFile("Back to unsaved study", *studies.back());
}

bool Document::hasFileChanged() const {
    const std::string currentHash = computeFileHash(path());
    return !currentHash.empty() && currentHash != state_.saved->fileHash;
}

void Document::saveLesson(const Study& fingerprintedStudy, const Path& path) {
    UndoState next = state_;
    next.lesson.study() = fingerprintedStudy;
    writeLesson(next.lesson.getStepsToSave(), path);
    next.lesson.updateBaselines();
    next.path = path;
    *next.saved = {next.lesson.getStepsToSave(), computeFileHash(path)};
    state_ = std::move(next);
    emit changed(EditMode::Discrete);
}

} // namespace gac

#include "moc_document.cpp"
