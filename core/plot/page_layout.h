#pragma once

#include "core/plot/figure.h"

namespace gac {

/// The font size in drawing units. Panels are drawn in these units and then scaled to the page.
inline constexpr double unitsPerEm = 12;

inline constexpr double mmPerInch = 25.4;

/// A boolean page option that also affects the panels on screen.
struct PageToggle {
    const char* label;
    bool PageSetup::* member;
};

inline constexpr auto pageToggles = std::to_array<PageToggle>({{"Panel letters", &PageSetup::showsLetters},
                                                               {"Titles", &PageSetup::showsTitles},
                                                               {"Subtitles", &PageSetup::showsSubtitles},
                                                               {"Solid lines only", &PageSetup::solidLines}});

/// The figures and page settings of an exported image.
struct PageContent {
    std::vector<Figure> figures;
    PageSetup page;
    int columnCount = 2;
    std::string study; ///< The serialized study to embed in the file, or an empty string.
};

struct PageLayout {
    int columnCount, rowCount;
    double width, height; ///< The page size in millimeters.
    double mmPerUnit;
};

/// Returns the layout of `panelCount` panels in at most `maxColumnCount` columns. Throws InputError if a panel would be
/// smaller than 170 × 140 drawing units at `page.fontSize`.
PageLayout computePageLayout(const PageSetup& page, int panelCount, int maxColumnCount);

} // namespace gac
