#pragma once

#include "core/plot/figure.h"
#include "ui/common/widgets.h"

namespace gac {

/// A popup that edits the style of a title, an axis or a legend entry. Each change is reported immediately. Enter or a
/// click outside closes the popup, and Esc cancels the changes.
class StyleEditor : public QFrame {
    Q_OBJECT

public:
    explicit StyleEditor(QWidget* parent);

    /// Adds a text field that shows `defaultText` if `customText` is empty. `onChange` receives an empty string for the
    /// default.
    void addTextField(const std::string& customText, const std::string& defaultText,
                      const std::function<void(const std::string&)>& onChange);
    /// Adds fields for the lower and upper limit of `axis`. An empty field uses the limit of `visibleRange`, and
    /// `onChange` receives nullopt if both fields are empty.
    void addLimitFields(const Axis& axis, std::optional<Interval> selected, Interval visibleRange, bool focused,
                        const std::function<void(std::optional<Interval>)>& onChange);
    void addColorField(const std::optional<Color>& selected, const std::function<void(std::optional<Color>)>& onChange);
    void addLineStyleField(LineStyle selected, const std::function<void(LineStyle)>& onChange);

    /// Shows the popup next to `anchorRect`, in global coordinates, without covering it.
    void showBeside(const QRect& anchorRect);

signals:
    void canceled();
    void closed();

private:
    void keyPressEvent(QKeyEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    /// Runs `action`, and displays the message of any InputError that it throws until a later action succeeds.
    void runAndShowError(const std::function<void()>& action);

    QFormLayout* form_;
    QLabel* errorLabel_;
    QLineEdit* focusField_ = nullptr;
};

} // namespace gac
