#pragma once

#include "core/params/parameter.h"

#include <QWidget>

namespace gac {

/// A grid of controls for file import options, generated from their parameter declarations. An unset option displays
/// its inferred value, and clearing a control unsets the option.
class ImportOptionsEditor : public QWidget {
    Q_OBJECT

public:
    /// Creates a control for each of `keys`, `columnCount` per row. The object name of each control is its key.
    ImportOptionsEditor(const Parameters& parameters, std::span<const AnyKey> keys, int columnCount);

    void showSettings(const Settings& explicitSettings, const Settings& inferred);

signals:
    /// Emitted when the user edits the option `key`. `value` is nullopt if the option is to be inferred.
    void edited(const std::string& key, const std::optional<gac::SettingValue>& value);

private:
    void keyPressEvent(QKeyEvent* event) override;
    QWidget* makeChoiceBox(const Parameter& parameter, StringList choices);
    QWidget* makeOptionField(const Parameter& parameter);

    std::vector<std::function<void(const Settings& explicitSettings, const Settings& inferred)>> controlUpdaters_;
};

/// Sets `key` in `settings` to `value`, or unsets it if `value` is nullopt. `keys::headerLine` also unsets
/// `keys::firstLine`, and `keys::sheet` also unsets `keys::fileSpecificKeys`.
void setImportOption(Settings& settings, const std::string& key, const std::optional<SettingValue>& value);

} // namespace gac
