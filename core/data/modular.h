#pragma once

#include "core/data/source.h"

namespace gac {

/// The `data.target` value for modular addition: each row is a pair (a, b) of one-hot encoded integers, and its class
/// is (a + b) mod m.
inline constexpr std::string_view modularTarget = "modular";

inline bool isModular(const Settings& settings) {
    return settings.getValueOr(keys::target) == modularTarget;
}

std::shared_ptr<const DataSource> makeModularSumSource();

} // namespace gac
