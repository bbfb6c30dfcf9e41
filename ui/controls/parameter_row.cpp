#include "ui/controls/parameter_row.h"

#include "core/study/edit/labels.h"
#include "ui/controls/parameter_slider.h"
#include "ui/controls/play_button.h"

#include <QCheckBox>

namespace gac {

ParameterRow::ParameterRow(Document& document, Session& session, const Parameter& parameter)
    : document_(document), session_(session), parameter_(parameter),
      resetButton_(
          new IconButton("reset", "Reset " + toQString(parameter.label), [this] { commitValue(baselineValue_); })) {
    setToolTip(makeParameterToolTip(parameter));
    resetButton_->setObjectName(toQString(concat(parameter.key, ":reset")));
    retainSizeWhenHidden(resetButton_);
    QLabel* label = makePlainLabel(toQString(parameter.label));
    label->setMinimumWidth(1); // The column names of a run table can be of any length.
    if (parameter.isNumeric()) {
        layOutSlider(label);
        return;
    }
    QWidget* control = assignAccessibleName(makeControl(), label->text());
    control->setObjectName(toQString(parameter.key));
    if (auto* box = qobject_cast<QComboBox*>(control)) {
        box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        box->setMinimumWidth(7 * fontMetrics().height());
        box->setMaximumWidth(12 * fontMetrics().height());
    } else if (!qobject_cast<QCheckBox*>(control) && !qobject_cast<QLabel*>(control)) {
        control->setFixedWidth(9 * fontMetrics().height());
    }
    setLayout(removeMargins(makeHBox({{label, 1}, {resetButton_}, {control}}), 2));
}

void ParameterRow::layOutSlider(QWidget* label) {
    auto* slider = new ParameterSlider(document_, session_, parameter_);
    QLineEdit* field = makeParameterField(document_, session_, parameter_);
    field->setFixedWidth(fontMetrics().horizontalAdvance("8.8e-88") + 14);
    auto* playButton = new PlayButton(*slider, session_, PlayButton::Appearance::OnHover);
    setLayout(removeMargins(makeVBox({{makeHBox({{label, 1}, {resetButton_}, {playButton}, {field}})}, {slider}}), 0));
    updateControl_ = [=, this](const ControlState& state) {
        slider->refresh(state);
        refreshParameterField(field, parameter_, state);
    };
}

QWidget* ParameterRow::makeControl() {
    const AnyKey key = parameter_.key;
    if (parameter_.key.type == ValueType::Flag) {
        auto* box = new QCheckBox;
        connect(box, &QCheckBox::clicked, this, [this](bool checked) { commitValue(checked); });
        updateControl_ = [=](const ControlState& state) {
            box->setChecked(state.currentSettings.at(key) == SettingValue(true));
        };
        return box;
    }
    if (!parameter_.choices.empty()) {
        QComboBox* box = makeComboBox({});
        for (const std::string& choice : parameter_.choices)
            box->addItem(toQString(parameter_.formatValueLabel(choice)));
        connect(box, &QComboBox::activated, this, [this](int index) { commitValue(parameter_.choices[index]); });
        updateControl_ = [=, this](const ControlState& state) {
            box->setCurrentText(toQString(parameter_.formatValueLabel(state.currentSettings.getText(key))));
        };
        return box;
    }
    if (parameter_.isPath()) {
        auto* button = new QPushButton;
        button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        connect(button, &QPushButton::clicked, button, [this, button] {
            if (const auto path = promptForOpenPath(button->window(), toQString(parameter_.label)))
                commitValue(path->string());
        });
        updateControl_ = [=](const ControlState& state) {
            const QString name = escapeMnemonics(Path(state.currentSettings.getText(key)).filename().string());
            button->setText(name.isEmpty() ? "Choose…" : button->fontMetrics().elidedText(name, Qt::ElideMiddle, 130));
        };
        return button;
    }
    if (key == keys::points) {
        QLabel* countLabel = makePlainLabel();
        countLabel->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        updateControl_ = [=](const ControlState& state) {
            countLabel->setText(!state.currentSettings.hasKey(key) ? "none"
                                : state.shape                      ? toQString(concat(state.shape->trainRowCount))
                                                                   : "");
        };
        return countLabel;
    }
    QLineEdit* field = makeParameterField(document_, session_, parameter_);
    updateControl_ = [=, this](const ControlState& state) { refreshParameterField(field, parameter_, state); };
    return field;
}

void ParameterRow::refresh(const ControlState& state) {
    updateControl_(state);
    const AnyKey key = parameter_.key;
    baselineValue_ = state.baselineSettings.hasKey(key) ? std::optional(state.baselineSettings.at(key)) : std::nullopt;
    const bool isModified =
        !parameter_.isRequired() && state.experimentSettings.getText(key) != state.baselineSettings.getText(key);
    resetButton_->setVisible(isModified);
    if (isModified)
        resetButton_->setToolTip(escapeToolTip("Reset to " + formatSettingLabel(parameter_, state.baselineSettings)));
}

} // namespace gac
