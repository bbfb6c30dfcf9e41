#pragma once

#include "core/base/diagnostic.h"
#include "core/params/key.h"

namespace gac {

/// Formats `value` without loss of precision. List items are separated by commas.
std::string formatSettingValue(const SettingValue& value);

/// A map from keys to values. SettingKey<T> gives typed access, and generic code accesses values by key name.
class Settings {
public:
    Settings() = default;
    Settings(std::initializer_list<std::pair<std::string_view, SettingValue>> values)
        : values_(values.begin(), values.end()) {}

    /// Returns the value of `key`, which must be set.
    template <class T>
    decltype(auto) operator[](SettingKey<T> key) const {
        if constexpr (std::is_same_v<T, Index>)
            return Index(getNumber(key));
        else if constexpr (std::is_same_v<T, Path>)
            return Path(std::get<std::string>(at(key)));
        else
            return std::get<T>(at(key));
    }

    template <class T>
    T getValueOr(SettingKey<T> key, const std::type_identity_t<T>& fallback = {}) const {
        return hasKey(key) ? (*this)[key] : fallback;
    }

    bool hasKey(std::string_view key) const { return values_.contains(key); }
    const SettingValue& at(std::string_view key) const;
    double getNumber(std::string_view key) const { return std::get<double>(at(key)); }
    double getNumberOr(std::string_view key, double fallback) const { return hasKey(key) ? getNumber(key) : fallback; }

    /// Sets `key` to `value`, or unsets `key` if `value` is nullopt.
    void set(std::string_view key, std::optional<SettingValue> value);
    void erase(std::string_view key) { set(key, std::nullopt); }

    /// Returns a copy in which the values of `overrides` are added or replace existing values.
    Settings copyWithOverrides(const Settings& overrides) const;

    Settings filterByPrefix(std::string_view keyPrefix) const;
    /// Returns the formatted value of `key`, or an empty string if `key` is unset.
    std::string getText(std::string_view key) const { return hasKey(key) ? formatSettingValue(at(key)) : ""; }

    /// Serializes the settings whose keys start with `keyPrefix`. Equal settings give equal strings, so the result can
    /// be a cache key.
    std::string toCanonicalString(std::string_view keyPrefix = "") const;

    auto begin() const { return values_.begin(); }
    auto end() const { return values_.end(); }
    bool operator==(const Settings&) const = default;

private:
    std::map<std::string, SettingValue, std::less<>> values_;
};

} // namespace gac
