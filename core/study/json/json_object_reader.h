#pragma once

#include "core/base/format.h"
#include "core/io/file/json_parser.h"
#include "core/study/study.h"

namespace gac {

/// Formats `value` for an error message. Strings and values longer than 60 bytes are quoted and truncated by
/// quoteText().
inline std::string formatJsonValue(const Json& value) {
    const std::string serialized = value.dump(-1, ' ', false, Json::error_handler_t::replace);
    return value.is_string()        ? quoteText(value.get<std::string>())
           : serialized.size() > 60 ? quoteText(serialized)
                                    : serialized;
}

template <class Option>
StringList getOptionKeys() {
    StringList keys;
    for (const auto& name : getOptionNames<Option>())
        keys.emplace_back(name.key);
    return keys;
}

/// Typed access to one JSON object of a study file. An unknown key or a value of the wrong type causes an InputError
/// that names the key. If `knownKeys` is empty, all keys are accepted.
class JsonObjectReader {
public:
    JsonObjectReader(const Json& object, std::string name, const StringList& knownKeys)
        : object_(object), name_(std::move(name)) {
        if (!object.is_object())
            throw InputError(DiagnosticCode::InvalidValue,
                             formatText("{} must be a JSON object, got {}", name_.empty() ? "the file" : name_,
                                        formatJsonValue(object)));
        for (const auto& [key, value] : object.items())
            if (!knownKeys.empty() && std::ranges::count(knownKeys, key) == 0)
                throw InputError(
                    DiagnosticCode::UnknownName,
                    formatText("unknown key {}{}", quoteText(getQualifiedKey(key)), formatSuggestion(key, knownKeys)));
    }

    bool hasKey(const std::string& key) const { return object_.contains(key) && !object_[key].is_null(); }

    const Json& at(const std::string& key) const {
        if (!hasKey(key))
            throw InputError(DiagnosticCode::MissingSetting,
                             formatText("required key {} is missing", getQualifiedKey(key)));
        return object_[key];
    }

    [[noreturn]] void throwInvalidValue(const std::string& key, const std::string& rule) const {
        throw InputError(DiagnosticCode::InvalidValue,
                         formatText("{} must be {}, got {}", getQualifiedKey(key), rule, formatJsonValue(at(key))));
    }

    double getNumber(const std::string& key) const {
        if (!at(key).is_number())
            throwInvalidValue(key, "a number");
        return at(key).get<double>();
    }

    double getInteger(const std::string& key, double fallback, Interval allowedRange) const {
        const double value = !hasKey(key) ? fallback : at(key).is_number() ? getNumber(key) : allowedRange.low - 1;
        if (!allowedRange.contains(value) || value != std::trunc(value))
            throwInvalidValue(key, formatText("an integer from {} to {}", allowedRange.low, allowedRange.high));
        return value;
    }

    std::string getString(const std::string& key, const std::string& fallback = "") const {
        if (hasKey(key) && !at(key).is_string())
            throwInvalidValue(key, "a string");
        return hasKey(key) ? at(key).get<std::string>() : fallback;
    }

    bool getBool(const std::string& key, bool fallback = false) const {
        if (hasKey(key) && !at(key).is_boolean())
            throwInvalidValue(key, "true or false");
        return hasKey(key) ? at(key).get<bool>() : fallback;
    }

    /// Returns the list at `key`, or an empty list if `key` is absent.
    template <class Item>
    std::vector<Item> getList(const std::string& key) const {
        constexpr bool isNumberList = std::is_same_v<Item, double>, isStringList = std::is_same_v<Item, std::string>;
        const auto hasItemType = [](const Json& item) {
            return isNumberList ? item.is_number() : !isStringList || item.is_string();
        };
        if (hasKey(key) && (!at(key).is_array() || !std::all_of(at(key).begin(), at(key).end(), hasItemType)))
            throwInvalidValue(key, isNumberList ? "a list of numbers" : isStringList ? "a list of strings" : "a list");
        return hasKey(key) ? at(key).get<std::vector<Item>>() : std::vector<Item>();
    }

    /// Returns the enumerator that the string at `key` names, or the first option if `key` is absent.
    template <class Option>
    Option getOption(const std::string& key) const {
        for (const auto& name : getOptionNames<Option>())
            if (!hasKey(key) || name.key == getString(key))
                return name.option;
        throwInvalidValue(key, "one of " + joinStrings(getOptionKeys<Option>(), ", "));
    }

private:
    std::string getQualifiedKey(const std::string& key) const { return name_.empty() ? key : name_ + "." + key; }

    const Json& object_;
    std::string name_;
};

/// Applies `assignment`, which is "KEY=VALUE" or "EXPERIMENT:KEY=VALUE", to the JSON object `study`.
void applyOverride(Json& study, const std::string& assignment);

} // namespace gac
