#pragma once

#include "core/study/presets.h"

namespace gac {

/// The editable state of a lesson: its steps, the baseline of each step, and the current step index. A single study is
/// a lesson with one step. The class has value semantics, so the undo stack stores copies of it.
class OpenLesson {
public:
    /// Creates a lesson from `steps`, which must not be empty. `preset` is null for a user-defined lesson.
    explicit OpenLesson(Lesson steps, const Preset* preset = nullptr);

    Study& study() { return steps_[stepIndex_].study; }
    const Study& study() const { return steps_[stepIndex_].study; }
    const Preset* preset() const { return preset_; }
    std::size_t stepIndex() const { return stepIndex_; }
    std::size_t stepCount() const { return steps_.size(); }

    /// Returns the study of step `index` as of its creation or the last updateBaselines() call. setNote() also edits
    /// it.
    const Study& getBaseline(std::size_t index) const { return *steps_[index].baseline; }
    const Study& baseline() const { return getBaseline(stepIndex_); }
    /// Returns `edited`, a copy of the current step. If the step is a preset that differs from its baseline, the list
    /// of changes is appended to `edited.description`, because the baseline is not saved.
    Study annotateChanges(Study edited) const;

    /// Returns whether the current step is a preset that differs from its baseline at most in the current sweep points.
    bool isUneditedPreset() const;

    /// Returns all steps of a user-defined lesson, or only the current step of a preset.
    Lesson getStepsToSave() const;

    /// Sets the current step index to `index`. For a preset, also resets every step to its baseline.
    void goToStep(std::size_t index);
    /// Resets the current step to its baseline, but preserves `Study::activeIndex` if it is in range.
    void restoreBaseline();
    /// Converts a preset to a user-defined lesson. setNote(), insertStep(), moveStep() and removeStep() require this.
    void detachFromPreset() { preset_ = nullptr; }
    /// Sets `title`, `description` and `sliders` in the current step and in its baseline.
    void setNote(const std::string& title, const std::string& description, const StringList& sliders);
    /// Inserts the current study as a new step after the current step, which is reset to its baseline.
    void insertStep();
    /// Moves the current step to `index`.
    void moveStep(std::size_t index);
    /// Removes the current step. Requires stepCount() > 1.
    void removeStep();
    /// Sets the baseline of each step to its current study. Does nothing for a preset.
    void updateBaselines();

private:
    struct Step {
        explicit Step(Study initialStudy);

        Study study;
        std::shared_ptr<const Study> baseline;
    };

    std::vector<Step> steps_;
    std::size_t stepIndex_ = 0;
    const Preset* preset_;
};

} // namespace gac
