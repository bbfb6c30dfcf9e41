#include "core/params/settings.h"

#include "core/base/format.h"

#include <stdexcept>

namespace gac {

std::string formatSettingValue(const SettingValue& value) {
    struct ValueFormatter {
        std::string operator()(double number) const { return formatExactNumber(number); }
        std::string operator()(bool flag) const { return flag ? "true" : "false"; }
        std::string operator()(const std::string& stringValue) const { return stringValue; }
        std::string operator()(const StringList& names) const { return joinStrings(names, ", "); }
        std::string operator()(const std::vector<double>& numbers) const {
            StringList names;
            for (const double number : numbers)
                names.push_back(formatExactNumber(number));
            return (*this)(names);
        }
    };
    return std::visit(ValueFormatter(), value);
}

const SettingValue& Settings::at(std::string_view key) const {
    const auto found = values_.find(key);
    if (found == values_.end())
        throw std::logic_error(formatText("Settings::at() requires the key {}, which is not set", key));
    return found->second;
}

void Settings::set(std::string_view key, std::optional<SettingValue> value) {
    if (value)
        values_.insert_or_assign(std::string(key), std::move(*value));
    else
        values_.erase(std::string(key));
}

Settings Settings::copyWithOverrides(const Settings& overrides) const {
    Settings result = *this;
    for (const auto& [key, value] : overrides)
        result.set(key, value);
    return result;
}

Settings Settings::filterByPrefix(std::string_view keyPrefix) const {
    Settings result = *this;
    std::erase_if(result.values_, [&](const auto& entry) { return !entry.first.starts_with(keyPrefix); });
    return result;
}

std::string Settings::toCanonicalString(std::string_view keyPrefix) const {
    std::string result;
    for (const auto& [key, value] : values_) {
        if (!key.starts_with(keyPrefix))
            continue;
        const auto* names = std::get_if<StringList>(&value);
        result.append(key)
            .append("=")
            .append(names ? joinStrings(*names, "\x1f") : formatSettingValue(value))
            .append("\x1e");
    }
    return result;
}

} // namespace gac
