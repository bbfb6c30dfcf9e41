#include "ui/dialogs/note_dialog.h"

#include "ui/common/widgets.h"
#include "ui/dialogs/dialog_helpers.h"
#include "ui/style/theme.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QListWidget>
#include <QPlainTextEdit>

namespace gac {
namespace {

/// Edits a copy of the open lesson. Accepting the dialog replaces the lesson with the copy in one undo step.
class NoteDialog : public QDialog {
public:
    NoteDialog(Document& document, QWidget* parent)
        : QDialog(parent), lesson_(document.lesson()), stepList_(assignAccessibleName(new QListWidget, "Steps")),
          titleField_(assignAccessibleName(new QLineEdit, "Title")),
          descriptionField_(assignAccessibleName(new QPlainTextEdit, "Note")),
          sliderList_(assignAccessibleName(new QListWidget, "Lecture sliders")) {
        setWindowTitle("Note and lesson steps");
        lesson_.detachFromPreset();
        descriptionField_->setTabChangesFocus(true);
        stepList_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        connect(stepList_, &QListWidget::currentRowChanged, this,
                [this](int row) { editSteps([&] { lesson_.goToStep(row); }); });

        auto* form = new QFormLayout;
        form->setContentsMargins(cardSpacing, 0, 0, 0);
        form->addRow("Title", titleField_);
        form->addRow("Note", descriptionField_);
        form->addRow("Lecture sliders", sliderList_);
        QDialogButtonBox* buttons = makeDialogButtons(*this, QDialogButtonBox::Cancel);
        addDialogButton(*buttons, "Apply", [this, &document] {
            storeNote();
            lesson_.updateBaselines();
            document.editLesson("Edit note", [&](OpenLesson& lesson) { lesson = lesson_; });
            accept();
        })->setDefault(true);
        setLayout(
            makeVBox({{makeHBox({{makeVBox({{stepList_}, {makeStepButtons()}}), 2}, {form, 3}}), 1},
                      {makeMutedLabel("A step stores the sliders and panels. To extend a lesson, change them, return "
                                      "here and click Add step. File ▸ Save writes all steps to one file.")},
                      {buttons}}));
        resizeToFitScreen(*this, {860, 460});
        refresh();
        descriptionField_->setFocus();
    }

private:
    QLayout* makeStepButtons() {
        auto* grid = new QGridLayout;
        const auto addButton = [&](const QString& text, const std::function<void()>& change) {
            QPushButton* button = makePushButton(text, text, [this, change] { editSteps(change); });
            button->setAutoDefault(false);
            grid->addWidget(button, grid->count() / 2, grid->count() % 2);
            return button;
        };
        upButton_ = addButton("Move up", [this] { lesson_.moveStep(lesson_.stepIndex() - 1); });
        downButton_ = addButton("Move down", [this] { lesson_.moveStep(lesson_.stepIndex() + 1); });
        addButton_ = addButton("Add step", [this] { lesson_.insertStep(); });
        removeButton_ = addButton("Remove step", [this] { lesson_.removeStep(); });
        return grid;
    }

    void editSteps(const std::function<void()>& change) {
        storeNote();
        change();
        refresh();
    }

    void storeNote() {
        StringList sliders{sweptSliderKey};
        for (int row = 0; row < sliderList_->count(); ++row)
            if (const QListWidgetItem* item = sliderList_->item(row); item->checkState() == Qt::Checked)
                sliders.push_back(item->data(Qt::UserRole).toString().toStdString());
        lesson_.setNote(titleField_->text().trimmed().toStdString(),
                        descriptionField_->toPlainText().trimmed().toStdString(), sliders);
    }

    void refresh() {
        const QSignalBlocker blocker(stepList_);
        while (std::cmp_greater(stepList_->count(), lesson_.stepCount()))
            delete stepList_->takeItem(0);
        for (int index = 0; std::cmp_less(index, lesson_.stepCount()); ++index) {
            if (index == stepList_->count())
                stepList_->addItem("");
            stepList_->item(index)->setText(
                toQString(concat(index + 1, ". ", lesson_.getBaseline(index).description)).simplified().left(200));
        }
        stepList_->setCurrentRow(int(lesson_.stepIndex()));
        titleField_->setText(toQString(lesson_.study().title));
        descriptionField_->setPlainText(toQString(lesson_.study().description));
        upButton_->setEnabled(lesson_.stepIndex() > 0);
        downButton_->setEnabled(lesson_.stepIndex() + 1 < lesson_.stepCount());
        addButton_->setEnabled(lesson_.stepCount() < maxLessonSteps);
        removeButton_->setEnabled(lesson_.stepCount() > 1);
        refreshSliderList();
    }

    /// Lists the numeric parameters. Swept parameters are omitted, because their sliders are always visible.
    void refreshSliderList() {
        const Study& study = lesson_.study();
        const Settings settings = applyDefaults(study.activeExperiment().settings);
        sliderList_->clear();
        for (const Parameter* parameter : getDeclaredParameters(settings)) {
            if (!parameter->isNumeric() || !parameter->appliesTo(settings) ||
                isKeySwept(study.activeExperiment(), parameter->key))
                continue;
            auto* item = new QListWidgetItem(toQString(parameter->label), sliderList_);
            item->setData(Qt::UserRole, toQString(parameter->key));
            item->setCheckState(std::ranges::count(study.sliders, parameter->key) > 0 ? Qt::Checked : Qt::Unchecked);
        }
    }

    OpenLesson lesson_;
    QListWidget* stepList_;
    QLineEdit* titleField_;
    QPlainTextEdit* descriptionField_;
    QListWidget* sliderList_;
    QPushButton *upButton_ = nullptr, *downButton_ = nullptr, *addButton_ = nullptr, *removeButton_ = nullptr;
};

} // namespace

void showNoteDialog(Document& document, QWidget* parent) {
    (new NoteDialog(document, parent))->open();
}

} // namespace gac
