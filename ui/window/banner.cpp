#include "ui/window/banner.h"

#include "core/base/format.h"
#include "core/study/edit/study_diff.h"
#include "ui/common/elided_label.h"
#include "ui/common/icon_button.h"

namespace gac {

Banner::Banner(Document& document)
    : document_(document), titleLabel_(makePlainLabel()), stepLabel_(makePlainLabel()), changesLabel_(new ElidedLabel),
      noteStack_(new QStackedLayout),
      restoreButton_(makeLinkButton("Restore", "Restore",
                                    [this] { document_.editLesson("Restore", &OpenLesson::restoreBaseline); })),
      backButton_(makePushButton("Back", "Previous step", [this] { goToPreviousStep(); })),
      nextButton_(makePushButton({}, "Next step", [this] { goToNextStep(); })),
      editButton_(new IconButton("edit", "Edit the note and lesson steps", [this] { emit editRequested(); })),
      closeButton_(new IconButton("close", {}, [this] { handleCloseClicked(); })) {
    titleLabel_->setMinimumWidth(1);
    titleLabel_->setObjectName("title");
    stepLabel_->setObjectName("step");
    stepLabel_->setForegroundRole(QPalette::PlaceholderText);
    changesLabel_->setObjectName("changes");
    nextButton_->setDefault(true);
    nextButton_->setFont(makeHeadingFont());

    QBoxLayout* titleRow = removeMargins(
        makeHBox({{titleLabel_}, {stepLabel_}, {changesLabel_, 1}, {restoreButton_}, {editButton_}, {closeButton_}}),
        8);
    auto* notes = new QWidget;
    notes->setLayout(noteStack_);
    QBoxLayout* noteRow = removeMargins(makeHBox({{notes, 1}, {}, {backButton_}, {nextButton_}}), 8);
    noteRow->insertSpacing(1, 12);
    setLayout(removeMargins(makeVBox({{titleRow}, {noteRow}}), 3));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    connect(&document, &Document::changed, this, &Banner::refresh);
    setLectureMode(false);
}

void Banner::setLectureMode(bool enabled) {
    isLectureMode_ = enabled;
    QFont titleFont = makeHeadingFont();
    titleFont.setPointSizeF(font().pointSizeF() * (enabled ? 1.25 : 1.65));
    titleLabel_->setFont(titleFont);
    noteStack_->parentWidget()->setMaximumWidth(62 * fontMetrics().height());
    editButton_->setHidden(enabled);
    closeButton_->setAccessibleName(enabled ? "Leave the lecture view" : "Hide this note");
    closeButton_->setToolTip(closeButton_->accessibleName());
    refresh();
}

void Banner::handleCloseClicked() {
    if (isLectureMode_) {
        emit lectureExitRequested();
        return;
    }
    dismissedBaseline_ = &document_.lesson().baseline();
    refresh();
}

const Preset* Banner::findNextPreset() const {
    const Preset* preset = document_.lesson().preset();
    return preset && (preset->lessonNumber > 0 || preset->key == startupPresetKey) ? findNextLesson(*preset) : nullptr;
}

void Banner::goToPreviousStep() {
    if (document_.lesson().stepIndex() > 0)
        document_.goToStep(document_.lesson().stepIndex() - 1);
}

void Banner::goToNextStep() {
    if (document_.lesson().stepIndex() + 1 < document_.lesson().stepCount())
        document_.goToStep(document_.lesson().stepIndex() + 1);
    else if (const Preset* next = findNextPreset())
        emit presetSelected(*next);
}

void Banner::refresh() {
    const OpenLesson& lesson = document_.lesson();
    const Study& baseline = lesson.baseline();
    const StringList changes = listStudyChanges(baseline, document_.study());
    titleLabel_->setText(toQString(baseline.title));
    stepLabel_->setText(
        lesson.stepCount() > 1 ? QString("Step %1 of %2").arg(lesson.stepIndex() + 1).arg(lesson.stepCount()) : "");
    if (changes.empty())
        changesLabel_->setText({});
    else
        changesLabel_->setText("This note describes the original settings",
                               toQString("Changed: " + formatList(changes, 3)));
    restoreButton_->setHidden(changes.empty());
    refreshNotes();
    refreshNavigation();
    const bool shouldHide = !isLectureMode_ && (dismissedBaseline_ == &baseline ||
                                                (baseline.description.empty() && lesson.stepCount() == 1));
    if (isHidden() != shouldHide && parentWidget()) // Without a parent, the banner would open as a top-level window.
        setHidden(shouldHide);
}

void Banner::refreshNotes() {
    const int stepCount = int(document_.lesson().stepCount());
    while (noteStack_->count() > stepCount)
        delete noteStack_->widget(stepCount);
    while (noteStack_->count() < stepCount) {
        QLabel* note = makeWrappedLabel();
        note->setObjectName("description");
        note->setAlignment(Qt::AlignTop);
        noteStack_->addWidget(note);
    }
    for (int stepIndex = 0; stepIndex < stepCount; ++stepIndex)
        static_cast<QLabel*>(noteStack_->widget(stepIndex))
            ->setText(toQString(document_.lesson().getBaseline(stepIndex).description).left(1000));
    noteStack_->setCurrentIndex(int(document_.lesson().stepIndex()));
}

void Banner::refreshNavigation() {
    const bool isLesson = document_.lesson().stepCount() > 1,
               isLast = document_.lesson().stepIndex() + 1 == document_.lesson().stepCount();
    backButton_->setVisible(isLesson);
    backButton_->setEnabled(document_.lesson().stepIndex() > 0);
    nextButton_->setVisible(isLesson || findNextPreset());
    nextButton_->setEnabled(!isLast || findNextPreset());
    nextButton_->setText(!isLesson ? "Start the tour" : isLast && findNextPreset() ? "Next lesson" : "Next");
}

} // namespace gac

#include "moc_banner.cpp"
