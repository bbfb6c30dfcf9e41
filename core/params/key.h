#pragma once

#include "core/base/types.h"

namespace gac {

enum class ValueType { Real, Integer, Flag, Text, Path, NumberList, NameList };

// clang-format off
template <class T> inline constexpr std::nullptr_t valueTypeTag{};
template <> inline constexpr ValueType valueTypeTag<double> = ValueType::Real;
template <> inline constexpr ValueType valueTypeTag<Index> = ValueType::Integer;
template <> inline constexpr ValueType valueTypeTag<bool> = ValueType::Flag;
template <> inline constexpr ValueType valueTypeTag<std::string> = ValueType::Text;
template <> inline constexpr ValueType valueTypeTag<Path> = ValueType::Path;
template <> inline constexpr ValueType valueTypeTag<std::vector<double>> = ValueType::NumberList;
template <> inline constexpr ValueType valueTypeTag<StringList> = ValueType::NameList;
// clang-format on

/// The name of a setting in files and on the command line, with its value type. Converts implicitly to the name.
struct AnyKey {
    std::string_view name;
    ValueType type = ValueType::Real;

    constexpr operator std::string_view() const { return name; } // NOLINT(google-explicit-constructor)
    operator std::string() const { return std::string(name); }   // NOLINT(google-explicit-constructor)
    bool operator==(const AnyKey& other) const { return name == other.name; }
    bool operator==(std::string_view other) const { return name == other; }
};

/// A key whose value has type T. Each key is declared once, in the namespace `keys`, by the module that interprets it.
template <class T>
struct SettingKey : AnyKey {
    constexpr explicit SettingKey(std::string_view name) : AnyKey{name, valueTypeTag<T>} {}
};

/// The name prefixes of data source keys and of model family keys.
inline constexpr std::string_view dataPrefix = "data.", modelPrefix = "model.";

} // namespace gac
