#include "ui/document/open_lesson.h"

#include "core/base/format.h"
#include "core/panels/panel_edits.h"
#include "core/study/edit/study_diff.h"

#include <cassert>
#include <utility>

namespace gac {

OpenLesson::Step::Step(Study initialStudy) : study(std::move(initialStudy)) {
    addDefaultGuiPanels(study);
    baseline = std::make_shared<const Study>(study);
}

OpenLesson::OpenLesson(Lesson steps, const Preset* preset) : preset_(preset) {
    assert(!steps.empty());
    for (Study& step : steps)
        steps_.emplace_back(std::move(step));
}

Study OpenLesson::annotateChanges(Study edited) const {
    if (const StringList changes = preset_ ? listStudyChanges(baseline(), study()) : StringList(); !changes.empty())
        edited.description +=
            formatText(" (This note describes the settings before these changes: {}.)", formatList(changes));
    return edited;
}

bool OpenLesson::isUneditedPreset() const {
    const auto removeCurrentValues = [](Study copy) {
        for (Experiment& experiment : copy.experiments)
            for (const std::string& key : getSweptKeys(experiment))
                experiment.settings.erase(key);
        return copy;
    };
    return preset_ && removeCurrentValues(study()) == removeCurrentValues(baseline());
}

Lesson OpenLesson::getStepsToSave() const {
    if (preset_)
        return {annotateChanges(study())};
    Lesson studies;
    std::ranges::transform(steps_, std::back_inserter(studies), &Step::study);
    return studies;
}

void OpenLesson::goToStep(std::size_t index) {
    assert(index < steps_.size());
    if (preset_)
        for (Step& step : steps_)
            step = Step(*step.baseline);
    stepIndex_ = index;
}

void OpenLesson::restoreBaseline() {
    const std::size_t activeIndex = study().activeIndex;
    study() = baseline();
    if (activeIndex < study().experiments.size())
        study().activeIndex = activeIndex;
}

void OpenLesson::setNote(const std::string& title, const std::string& description, const StringList& sliders) {
    assert(!preset_);
    Study newBaseline = baseline();
    for (Study* target : {&study(), &newBaseline})
        std::tie(target->title, target->description, target->sliders) = std::tie(title, description, sliders);
    steps_[stepIndex_].baseline = std::make_shared<const Study>(std::move(newBaseline));
}

void OpenLesson::insertStep() {
    assert(!preset_);
    Step step(std::exchange(study(), baseline()));
    steps_.insert(steps_.begin() + Index(++stepIndex_), std::move(step));
}

void OpenLesson::moveStep(std::size_t index) {
    assert(!preset_ && index < steps_.size());
    Step step = std::move(steps_[stepIndex_]);
    steps_.erase(steps_.begin() + Index(stepIndex_));
    steps_.insert(steps_.begin() + Index(index), std::move(step));
    stepIndex_ = index;
}

void OpenLesson::removeStep() {
    assert(!preset_ && steps_.size() > 1);
    steps_.erase(steps_.begin() + Index(stepIndex_));
    stepIndex_ = std::min(stepIndex_, steps_.size() - 1);
}

void OpenLesson::updateBaselines() {
    if (!preset_)
        for (Step& step : steps_)
            step = Step(step.study);
}

} // namespace gac
