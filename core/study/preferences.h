#pragma once

#include "core/io/file/input_file.h"

namespace gac {

/// Returns the user preference `key`, or an empty string if it is unset.
std::string getPreference(const std::string& key);
void setPreference(const std::string& key, const std::string& value);

Path getJournalDirectory();
Path getRecoveryDirectory();

} // namespace gac
