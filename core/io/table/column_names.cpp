#include "core/io/table/column_names.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/io/table/cell_parsing.h"
#include "core/platform/thread_pool.h"

#include <unordered_map>

namespace gac {

StringList makeUniqueNames(const StringList& names) {
    StringList uniqueNames;
    std::unordered_map<std::string, int> occurrenceCounts;
    for (const std::string& originalName : names) {
        throwIfCancelled();
        const std::string baseName =
            originalName.empty() ? formatText("column {}", uniqueNames.size() + 1) : originalName;
        std::string name = baseName;
        for (int& occurrenceCount = occurrenceCounts[normalizeSpelling(baseName)]; ++occurrenceCount > 1;) {
            name = concat(baseName, " (", occurrenceCount, ')');
            // Try the next suffix if another column already has the suffixed name.
            if (occurrenceCounts.try_emplace(normalizeSpelling(name), 1).second)
                break;
        }
        uniqueNames.push_back(std::move(name));
    }
    return uniqueNames;
}

ColumnLookup::ColumnLookup(StringList names, std::string fileName)
    : names_(std::move(names)), fileName_(std::move(fileName)) {
    for (std::size_t j = 0; j < names_.size(); ++j) {
        throwIfCancelled();
        indexByName_.emplace(normalizeSpelling(names_[j]), j);
    }
}

std::optional<std::size_t> ColumnLookup::findColumnIndex(const std::string& name) const {
    for (const std::string& candidate : {std::string(trimWhitespace(name)), "column " + name})
        if (const auto entry = indexByName_.find(normalizeSpelling(candidate)); entry != indexByName_.end())
            return entry->second;
    const double position = name.starts_with('#') ? parseNumber(name.substr(1)).value_or(0) : 0;
    if (position >= 1 && position <= double(names_.size()) && position == std::trunc(position))
        return std::size_t(position) - 1;
    return std::nullopt;
}

std::size_t ColumnLookup::getColumnIndex(const std::string& name, std::string_view key) const {
    if (const auto index = findColumnIndex(name))
        return *index;
    throw InputError(DiagnosticCode::UnknownName, formatText("{} must name a column of {}, got {}{}", key, fileName_,
                                                             quoteText(name), formatSuggestion(name, names_)));
}

std::vector<bool> ColumnLookup::makeColumnMask(const Settings& settings, SettingKey<StringList> key) const {
    std::vector<bool> mask(names_.size());
    for (const std::string& name : settings.getValueOr(key))
        mask[getColumnIndex(name, key)] = true;
    return mask;
}

std::string formatColumnPosition(std::size_t index) {
    return concat('#', index + 1);
}

bool isRowLabelName(const std::string& name) {
    static const std::set<std::string> commonNames{"id", "index", "idx", "row", "rowid",     "rownames",
                                                   "no", "no.",   "nr",  "#",   "unnamed: 0"};
    const std::string lowercaseName = toLowerCase(name);
    return commonNames.contains(lowercaseName) || lowercaseName.ends_with("_id") || lowercaseName.ends_with(" id") ||
           name.ends_with("Id") || name.ends_with("ID");
}

} // namespace gac
