#pragma once

#include "core/params/settings.h"

namespace gac {

/// Returns `names` made unique. A repeated name gets a suffix, as in "size (2)", and an empty name becomes "column 3",
/// for example.
StringList makeUniqueNames(const StringList& names);

/// Resolves the column references in settings: a case-insensitive name, the number of an unnamed column, or a position
/// such as "#3".
class ColumnLookup {
public:
    ColumnLookup(StringList names, std::string fileName);

    bool hasColumn(const std::string& name) const { return findColumnIndex(name).has_value(); }

    /// Returns the index of the column `name`. If no column matches, throws an InputError that names `key` and suggests
    /// the column name with the minimum edit distance.
    std::size_t getColumnIndex(const std::string& name, std::string_view key) const;

    /// Returns, for each column, whether it is listed in `settings[key]`.
    std::vector<bool> makeColumnMask(const Settings& settings, SettingKey<StringList> key) const;

private:
    std::optional<std::size_t> findColumnIndex(const std::string& name) const;

    StringList names_;
    std::string fileName_;
    std::map<std::string, std::size_t> indexByName_;
};

/// Returns the one-based positional reference to the column at `index`, such as "#3" for index 2. The reference does
/// not disclose the column's name.
std::string formatColumnPosition(std::size_t index);

/// Returns whether `name` is a conventional name for a column of row labels, such as "id", "Unnamed: 0" or "user_id".
bool isRowLabelName(const std::string& name);

} // namespace gac
