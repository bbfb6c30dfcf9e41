#pragma once

#include "ui/controls/control_state.h"

#include <QWidget>

namespace gac {

class IconButton;

/// The widgets that edit one parameter. The object name of the main control is the parameter key; the value field, play
/// button and reset button append ":value", ":play" and ":reset" to it.
class ParameterRow : public QWidget {
public:
    ParameterRow(Document& document, Session& session, const Parameter& parameter);

    const Parameter& parameter() const { return parameter_; }
    void refresh(const ControlState& state);

private:
    void layOutSlider(QWidget* label);
    /// Creates the control for a non-numeric `parameter_`, and sets `updateControl_`.
    QWidget* makeControl();
    void commitValue(std::optional<SettingValue> value) {
        commitParameterValue(document_, session_, parameter_, std::move(value));
    }
    void enterEvent(QEnterEvent*) override { update(); }
    void leaveEvent(QEvent*) override { update(); }

    Document& document_;
    Session& session_;
    const Parameter& parameter_;
    IconButton* resetButton_;
    std::function<void(const ControlState&)> updateControl_;
    std::optional<SettingValue> baselineValue_;
};

} // namespace gac
