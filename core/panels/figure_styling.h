#pragma once

#include "core/plot/figure.h"

namespace gac {

/// Returns `figure` with the custom labels, limits, colors and line styles of panel `panelIndex` applied. This function
/// recomputes no data, so it can run on the GUI thread.
Figure applyPanelStyle(Figure figure, const Study& study, std::size_t panelIndex);

/// Returns the title of panel `panelIndex`, prefixed with the panel letter if `study.page.showsLetters` is true.
std::string getPanelHeading(const Study& study, std::size_t panelIndex);

/// Returns the letter of panel `panelIndex` in parentheses, such as "(a)" for index 0.
std::string formatPanelLetter(std::size_t panelIndex);

} // namespace gac
