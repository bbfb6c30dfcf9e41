#pragma once

#include "core/io/file/input_file.h"
#include "core/sweep/live/latest_task_worker.h"
#include "ui/document/open_lesson.h"

#include <QUndoStack>

namespace gac {

/// Holds the open study, its file path and its undo history. Widgets are stateless: they edit the document, and refresh
/// when it changes.
class Document : public QObject {
    Q_OBJECT

public:
    explicit Document(const Preset& preset);

    const OpenLesson& lesson() const { return state_.lesson; }
    const Study& study() const { return lesson().study(); }
    const Experiment& experiment() const { return study().activeExperiment(); }
    const Path& path() const { return state_.path; }
    QUndoStack& undoStack() { return undoStack_; }

    bool isModified() const { return state_.isModified(); }

    /// Returns the hidden lessons, oldest first. A lesson is hidden if it has unsaved changes and is not the open
    /// lesson.
    std::vector<Lesson> getHiddenLessons() const;

    /// Reopens the most recent hidden lesson as one undo step.
    void reopenHiddenLesson();

    /// Returns whether the file on disk has changed since this document opened or saved it.
    bool hasFileChanged() const;

    /// Applies `change` as an undo step called `name`. Edits with the same `name` during one drag are merged. If
    /// `change` throws an InputError or leaves the study invalid, it is discarded and editRejected() is emitted.
    void editStudy(const QString& name, const std::function<void(Study&)>& change,
                   EditMode editMode = EditMode::Discrete);
    void editExperiment(const QString& name, const std::function<void(Experiment&)>& change,
                        EditMode editMode = EditMode::Discrete);
    /// Applies `change`, which selects a different sweep point. Consecutive calls are merged into one undo command,
    /// even across drags.
    void editCurrentValue(const std::function<void(Study&)>& change);
    void endDrag();

    // Each of the following operations is one undo step.
    void openLesson(Lesson lesson, const Path& path = {}, bool isUnsaved = false);
    /// Opens `preset`. `lesson` contains its steps, with their named datasets already bound.
    void openPreset(const Preset& preset, Lesson lesson);
    void goToStep(std::size_t index);
    void editLesson(const QString& name, const std::function<void(OpenLesson&)>& change);

    /// Writes the lesson to `path`. `fingerprintedStudy` is the current step with the fingerprints of its data.
    void saveLesson(const Study& fingerprintedStudy, const Path& path);

signals:
    void changed(gac::EditMode editMode);
    void dragEnded();
    /// Emitted after changed() when a different lesson step becomes current. `sharesAxes` is true if the plots can keep
    /// their axis ranges.
    void stepChanged(bool sharesAxes);
    void editRejected(const QString& reason);

private:
    class EditCommand;
    /// The last saved lesson and the hash of its file, shared by all undo states of one open lesson.
    struct SavedState {
        Lesson lesson;
        std::string fileHash;
    };
    struct FileState {
        OpenLesson lesson;
        Path path; ///< The lesson's file path, or empty if it has never been saved.
        std::shared_ptr<SavedState> saved;

        /// Returns whether `lesson` differs from `saved->lesson`. Returns false for an unedited preset with an empty
        /// `path`.
        bool isModified() const {
            return !(path.empty() && lesson.isUneditedPreset()) && lesson.getStepsToSave() != saved->lesson;
        }
    };
    struct UndoState : FileState {
        std::vector<std::shared_ptr<const FileState>> hiddenFiles;
    };

    static FileState makeUnmodifiedFile(OpenLesson lesson);
    std::vector<std::shared_ptr<const FileState>> findHiddenFiles() const;
    void pushState(const QString& name, UndoState next, EditMode editMode = EditMode::Discrete);
    void replaceFile(const QString& name, FileState next);

    UndoState state_;
    /// The lessons opened with `isUnsaved` set. They are stored outside `state_`, so that undo does not discard them.
    std::vector<std::shared_ptr<const FileState>> openedUnsaved_;
    bool isEditingCurrentValue_ = false;
    int mergeId_ = 0;
    EditMode pendingEditMode_ = EditMode::Discrete;
    QUndoStack undoStack_;
};

} // namespace gac
