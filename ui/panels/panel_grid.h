#pragma once

#include "ui/panels/panel_view.h"

class QGridLayout;

namespace gac {

/// A grid of the study's panels, which scrolls if it has more than two rows.
class PanelGrid : public QScrollArea {
    Q_OBJECT

public:
    PanelGrid(Document& document, Session& session);

    /// Restores the grid layout. Returns whether a panel was maximized.
    bool showAllPanels();
    void setLectureMode(bool enabled);

signals:
    void exportRequested(int panelNumber);
    void rebuilt();

private:
    void refresh();
    void updateLayout();

    Document& document_;
    Session& session_;
    QGridLayout* grid_;
    /// The views, indexed by panel. Unused views are hidden instead of deleted, because a view's own menu can remove
    /// its panel.
    std::vector<PanelView*> views_;
    std::pair<std::size_t, int> gridShape_; ///< The panel count and column count of the current layout.
    std::optional<std::size_t> maximizedIndex_;
    bool isLectureMode_ = false;
    bool spansFirstPanel_ = false; ///< Whether panel 0 spans both grid rows.
};

} // namespace gac
