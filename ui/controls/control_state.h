#pragma once

#include "ui/document/session.h"

#include <QLineEdit>

namespace gac {

/// The state of the active experiment that the parameter controls display. All settings include default values.
struct ControlState {
    ControlState(const Document& document, const Session& session);

    OptionalDataShape shape;
    Settings currentSettings;    ///< The settings at the current sweep point.
    Settings experimentSettings; ///< The settings stored in the experiment.
    Settings baselineSettings;   ///< The settings that the reset buttons restore.
};

/// Returns the index of the sweep of `experiment` that varies `key`, if any.
std::optional<std::size_t> findSweepAxis(const Experiment& experiment, std::string_view key);

/// Sets `parameter` of the active experiment to `value`, or unsets it, as an undo step.
void commitParameterValue(Document& document, const Session& session, const Parameter& parameter,
                          std::optional<SettingValue> value, EditMode editMode = EditMode::Discrete);

/// Returns a line edit for the value of `parameter`. The line edit is frameless if `parameter` is numeric.
QLineEdit* makeParameterField(Document& document, const Session& session, const Parameter& parameter);
void refreshParameterField(QLineEdit* field, const Parameter& parameter, const ControlState& state);

/// Returns a tooltip with the help, key and constraint of `parameter`.
QString makeParameterToolTip(const Parameter& parameter);

} // namespace gac
