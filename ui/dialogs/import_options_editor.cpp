#include "ui/dialogs/import_options_editor.h"

#include "core/base/text.h"
#include "core/io/table/text_layout.h"
#include "ui/common/widgets.h"

namespace gac {
ImportOptionsEditor::ImportOptionsEditor(const Parameters& parameters, std::span<const AnyKey> keys, int columnCount) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    for (int keyIndex = 0; keyIndex < std::ssize(keys); ++keyIndex) {
        const Parameter& parameter = *findParameter(parameters, keys[keyIndex]);
        StringList choices = parameter.choices;
        if (parameter.key == keys::separator)
            for (const auto& [name, separator] : getNamedSeparators())
                choices.push_back(name);
        QWidget* control = choices.empty() ? makeOptionField(parameter) : makeChoiceBox(parameter, choices);
        assignAccessibleName(control, toQString(parameter.label))->setObjectName(toQString(parameter.key));
        control->setToolTip(escapeToolTip(concat(parameter.help, '\n', parameter.key)));
        grid->addWidget(makePlainLabel(toQString(parameter.label)), keyIndex / columnCount,
                        2 * (keyIndex % columnCount), Qt::AlignRight);
        grid->addWidget(control, keyIndex / columnCount, 2 * (keyIndex % columnCount) + 1);
        grid->setColumnStretch(2 * (keyIndex % columnCount) + 1, 1);
    }
}

QWidget* ImportOptionsEditor::makeChoiceBox(const Parameter& parameter, StringList choices) {
    QComboBox* box = makeComboBox({});
    const bool isInferred = !parameter.defaultValue;
    if (isInferred)
        choices.insert(choices.begin(), "auto");
    for (const std::string& choice : choices)
        box->addItem(toQString(choice));
    connect(box, &QComboBox::activated, this, [=, this, &parameter](int index) {
        emit edited(parameter.key, index == 0 && isInferred
                                       ? std::nullopt
                                       : std::optional<SettingValue>(box->itemText(index).toStdString()));
    });
    controlUpdaters_.emplace_back([=, &parameter](const Settings& explicitSettings, const Settings& inferred) {
        const QString value = toQString(explicitSettings.getText(parameter.key)),
                      inferredValue = toQString(inferred.getText(parameter.key));
        if (isInferred)
            box->setItemText(0, value.isEmpty() && !inferredValue.isEmpty() ? "auto: " + inferredValue : "auto");
        // A study file can specify a `value` that is not in `choices`, such as a custom separator.
        if (!value.isEmpty() && box->findText(value) < 0)
            box->addItem(value);
        box->setCurrentIndex(std::max(box->findText(value), 0));
    });
    return box;
}

QWidget* ImportOptionsEditor::makeOptionField(const Parameter& parameter) {
    QLineEdit* field = makeTextField({}, [this, &parameter](const std::string& input) {
        runWithErrorDialog(window(), toQString(parameter.label), [&] {
            emit edited(parameter.key, input.empty() ? std::nullopt : std::optional(parameter.parseValue(input)));
        });
    });
    controlUpdaters_.emplace_back([field, &parameter](const Settings& explicitSettings, const Settings& inferred) {
        std::string inferredValue = inferred.getText(parameter.key);
        if (parameter.key == keys::headerLine && inferredValue == "0")
            inferredValue = "none";
        if (parameter.key == keys::lastLine && inferredValue == "0")
            inferredValue = "last line";
        field->setPlaceholderText(inferredValue.empty() ? "auto" : "auto: " + toQString(inferredValue));
        updateFieldText(field, explicitSettings.getText(parameter.key));
    });
    return field;
}

/// Consumes Return in a text field, so that it commits the value without also accepting the dialog.
void ImportOptionsEditor::keyPressEvent(QKeyEvent* event) {
    event->setAccepted(qobject_cast<QLineEdit*>(focusWidget()) &&
                       (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter));
}

void ImportOptionsEditor::showSettings(const Settings& explicitSettings, const Settings& inferred) {
    for (const auto& updateControl : controlUpdaters_)
        updateControl(explicitSettings, inferred);
}

void setImportOption(Settings& settings, const std::string& key, const std::optional<SettingValue>& value) {
    if (key == keys::headerLine)
        settings.erase(keys::firstLine);
    // The line number options apply to one sheet only, so they are unset when the sheet changes.
    if (key == keys::sheet)
        for (const AnyKey layoutKey : keys::fileSpecificKeys)
            settings.erase(layoutKey);
    settings.set(key, value);
}

} // namespace gac

#include "moc_import_options_editor.cpp"
