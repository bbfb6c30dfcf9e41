#include "core/study/preferences.h"

#include <QSettings>
#include <QStandardPaths>

namespace gac {
namespace {

Path getApplicationDirectory(QStandardPaths::StandardLocation location) {
    if (const QString homeOverride = qEnvironmentVariable("GAC_HOME"); !homeOverride.isEmpty())
        return homeOverride.toStdString();
    return Path(QStandardPaths::writableLocation(location).toStdString()) / "gac-explorer";
}

/// Opens the preferences file. The INI format is used on every platform instead of the Windows registry, so that
/// GAC_HOME can relocate the file.
QSettings openPreferences() {
    const Path file = getApplicationDirectory(QStandardPaths::GenericConfigLocation) / "gac-explorer.conf";
    return {QString::fromStdString(file.string()), QSettings::IniFormat};
}

} // namespace

std::string getPreference(const std::string& key) {
    return openPreferences().value(QString::fromStdString(key)).toString().toStdString();
}

void setPreference(const std::string& key, const std::string& value) {
    openPreferences().setValue(QString::fromStdString(key), QString::fromStdString(value));
}

Path getJournalDirectory() {
    return getApplicationDirectory(QStandardPaths::GenericCacheLocation) / "checkpoints";
}

Path getRecoveryDirectory() {
    return getApplicationDirectory(QStandardPaths::GenericDataLocation) / "recovery";
}

} // namespace gac
