#pragma once

#include "ui/common/widgets.h"
#include "ui/document/document.h"

#include <QStackedLayout>

namespace gac {

class ElidedLabel;
class IconButton;

/// Displays `Study::title`, `Study::description`, the changes from the baseline, and the lesson navigation buttons.
class Banner : public QWidget {
    Q_OBJECT

public:
    explicit Banner(Document& document);

    /// Goes to the previous step, if there is one.
    void goToPreviousStep();
    /// Goes to the next step or, after the last step, to the next lesson. Does nothing if neither exists.
    void goToNextStep();
    /// If `enabled` is true, the banner is always visible and read-only, and its close button emits
    /// lectureExitRequested().
    void setLectureMode(bool enabled);

signals:
    void presetSelected(const gac::Preset& preset);
    void editRequested();
    void lectureExitRequested();

private:
    void refresh();
    void refreshNotes();
    void refreshNavigation();
    void handleCloseClicked();
    const Preset* findNextPreset() const;

    Document& document_;
    bool isLectureMode_ = false;
    const Study* dismissedBaseline_ = nullptr; ///< The baseline for which the user closed the banner, or null.
    QLabel *titleLabel_, *stepLabel_;
    ElidedLabel* changesLabel_;
    /// One description label per step. They are stacked so that the banner's height is the same for every step.
    QStackedLayout* noteStack_;
    QToolButton* restoreButton_;
    QPushButton *backButton_, *nextButton_;
    IconButton *editButton_, *closeButton_;
};

} // namespace gac
