#pragma once

// Common standard headers. A file that includes this header does not include them again.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace gac {

using Index = std::ptrdiff_t; ///< A signed index or size, identical to Eigen::Index.
using StringList = std::vector<std::string>;
using Path = std::filesystem::path;
using SettingValue =
    std::variant<double, bool, std::string, std::vector<double>, StringList>; ///< The value of a setting.

inline constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

/// The closed interval [low, high].
struct Interval {
    double low = 0;
    double high = std::numeric_limits<double>::max();

    bool contains(double value) const { return value >= low && value <= high; }
    bool operator==(const Interval&) const = default;
};

} // namespace gac
