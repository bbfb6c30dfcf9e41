#pragma once

#include "ui/controls/sweep_editor.h"

#include <QToolButton>

namespace gac {

/// The footer of the sidebar. It summarizes the sweep, and expands to edit its ranges and the number of repeats.
class SweepSettings : public QWidget {
public:
    SweepSettings(Document& document, const Session& session);

    void refresh();

private:
    void setRepeatCount(const std::string& input);

    Document& document_;
    const Session& session_;
    QToolButton* toggleButton_;
    QWidget *body_ = new QWidget, *repeatsRow_ = new QWidget;
    std::array<SweepEditor*, 2> editors_;
    QLineEdit* repeatsField_;
};

} // namespace gac
