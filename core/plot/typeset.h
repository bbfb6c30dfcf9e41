#pragma once

#include "core/base/types.h"

namespace gac {

// Figure labels delimit subscripts and superscripts with Unicode noncharacters, which are reserved for internal use.
inline constexpr std::string_view subscriptMarker = "\uFDD0", superscriptMarker = "\uFDD1", baselineMarker = "\uFDD2";

/// Converts `markup`, written in a subset of TeX, to a figure label. Supports \lambda, x_{1} and x^{2}, and between
/// dollar signs also x_1 and x^2. Other text, such as body_mass or $5, is unchanged.
std::string typesetLabel(std::string_view markup);

/// Returns `label` without its subscript, superscript and baseline markers.
std::string stripScriptMarkers(std::string label);

} // namespace gac
