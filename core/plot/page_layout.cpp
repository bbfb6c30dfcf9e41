#include "core/plot/page_layout.h"

#include "core/base/format.h"

#include <cassert>

namespace gac {

PageLayout computePageLayout(const PageSetup& page, int panelCount, int maxColumnCount) {
    assert(panelCount > 0 && maxColumnCount > 0);
    constexpr double minPanelWidth = 170, minPanelHeight = 140;
    PageLayout layout{.columnCount = std::min(maxColumnCount, panelCount),
                      .mmPerUnit = page.fontSize * mmPerInch / 72 / unitsPerEm};
    layout.rowCount = (panelCount + layout.columnCount - 1) / layout.columnCount;
    layout.width =
        page.width.value_or(PageSetup::oneColumnWidth * layout.columnCount * page.fontSize / PageSetup().fontSize);
    const double panelWidth = layout.width / layout.columnCount;
    layout.height = page.height.value_or(layout.rowCount * std::max(0.8 * panelWidth, 250 * layout.mmPerUnit));
    if (panelWidth < minPanelWidth * layout.mmPerUnit ||
        layout.height / layout.rowCount < minPanelHeight * layout.mmPerUnit)
        throw InputError(DiagnosticCode::ConflictingSettings,
                         formatText("at a font size of {} pt, the panels require a page of at least {} × {} mm, got {} "
                                    "× {} mm; increase the page size, reduce the font size, or export one panel",
                                    page.fontSize, std::ceil(minPanelWidth * layout.mmPerUnit * layout.columnCount),
                                    std::ceil(minPanelHeight * layout.mmPerUnit * layout.rowCount),
                                    std::floor(layout.width), std::floor(layout.height)));

    return layout;
}

} // namespace gac
