#include "ui/controls/control_state.h"

#include "core/study/edit/edits.h"
#include "core/study/edit/labels.h"
#include "core/study/edit/study_diff.h"
#include "core/study/interpolation.h"
#include "ui/common/widgets.h"
#include "ui/style/application_style.h"

namespace gac {
namespace {

std::optional<SettingValue> parseParameterText(const Parameter& parameter, const std::string& input) {
    const QString label = toQString(parameter.label);
    if (input.empty())
        return std::nullopt;
    if (parameter.isNumeric())
        return parseNumberField(input, label);
    if (parameter.key.type != ValueType::NumberList)
        return parameter.key.type == ValueType::NameList ? SettingValue(splitString(input, ',')) : SettingValue(input);
    std::vector<double> numbers;
    for (const std::string& item : splitString(input, ','))
        numbers.push_back(parseNumberField(item, label));
    return numbers;
}

QString makeEditName(const Parameter& parameter) {
    return "Change " + toQString(toMidSentenceCase(parameter.label));
}

} // namespace

ControlState::ControlState(const Document& document, const Session& session)
    : shape(session.getActiveShape()), currentSettings(getCurrentPointSettings(session.getResolvedExperiment())),
      experimentSettings(applyDefaults(document.experiment().settings)),
      baselineSettings(getResetSettings(document.lesson().baseline(), document.experiment(), shape)) {}

std::optional<std::size_t> findSweepAxis(const Experiment& experiment, std::string_view key) {
    for (std::size_t axisIndex = 0; axisIndex < experiment.sweeps.size(); ++axisIndex)
        if (std::ranges::count(getSweepKeys(experiment.sweeps[axisIndex]), key) > 0)
            return axisIndex;
    return std::nullopt;
}

void commitParameterValue(Document& document, const Session& session, const Parameter& parameter,
                          std::optional<SettingValue> value, EditMode editMode) {
    const auto applyChange = [&](Experiment& experiment) {
        setValue(experiment, parameter.key, value, session.getActiveShape());
    };
    document.editExperiment(makeEditName(parameter), applyChange, editMode);
}

QLineEdit* makeParameterField(Document& document, const Session& session, const Parameter& parameter) {
    QLineEdit* field = makeTextField(toQString(parameter.label) + " value", [&](const std::string& input) {
        document.editExperiment(makeEditName(parameter), [&](Experiment& experiment) {
            if (const auto value = parseParameterText(parameter, input); value && isKeySwept(experiment, parameter.key))
                setSweptValue(experiment, parameter.key, std::get<double>(*value), session.getActiveShape());
            else
                setValue(experiment, parameter.key, value, session.getActiveShape());
        });
    });
    // Restore the displayed value if the edit was rejected.
    QObject::connect(field, &QLineEdit::editingFinished, field,
                     [&, field] { refreshParameterField(field, parameter, {document, session}); });
    field->setPlaceholderText(!parameter.isNumeric() || parameter.unsetDescription.size() < 10
                                  ? toQString(parameter.unsetDescription)
                                  : "auto");
    if (parameter.isNumeric()) {
        field->setObjectName(toQString(concat(parameter.key, ":value")));
        field->setProperty(isFlatProperty, true);
        field->setAlignment(Qt::AlignRight);
        field->setTextMargins({});
        field->setFont(makeHeadingFont());
    }
    return field;
}

void refreshParameterField(QLineEdit* field, const Parameter& parameter, const ControlState& state) {
    const Settings& settings = state.currentSettings;
    if (!settings.hasKey(parameter.key))
        updateFieldText(field,
                        parameter.key == keys::trainRowCount && state.shape ? concat(state.shape->trainRowCount) : "");
    else
        updateFieldText(field, parameter.isNumeric() ? formatNumber(settings.getNumber(parameter.key))
                                                     : settings.getText(parameter.key));
}

QString makeParameterToolTip(const Parameter& parameter) {
    return escapeToolTip(concat(parameter.help, '\n', parameter.key, ": ", parameter.describeConstraint()));
}

} // namespace gac
