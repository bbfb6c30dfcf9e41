#pragma once

#include "core/params/key.h"

// Keys that select the input file and its layout. getLayoutParameters() and the data sources document each key.
namespace gac::keys {

inline constexpr SettingKey<Path> path{"data.path"}, testPath{"data.test_path"};
inline constexpr SettingKey<std::string> separator{"data.separator"}, hashLines{"data.hash_lines"},
    decimal{"data.decimal"}, sheet{"data.sheet"}, groupColumn{"data.group_column"};
inline constexpr SettingKey<Index> headerLine{"data.header_line"}, firstLine{"data.first_line"},
    lastLine{"data.last_line"};
inline constexpr SettingKey<std::vector<double>> skipLines{"data.skip_lines"};
inline constexpr SettingKey<StringList> arrays{"data.arrays"}, testLayout{"data.test_layout"}, ignore{"data.ignore"},
    numbers{"data.numbers"};

/// Keys that locate the table in one specific file, and are therefore invalid for another file.
inline constexpr auto fileSpecificKeys =
    std::to_array<AnyKey>({sheet, separator, headerLine, firstLine, lastLine, skipLines});
/// The layout keys of text files, in the order in which dialogs display them.
inline constexpr auto textLayoutKeys =
    std::to_array<AnyKey>({separator, decimal, hashLines, headerLine, firstLine, lastLine, skipLines});

} // namespace gac::keys
