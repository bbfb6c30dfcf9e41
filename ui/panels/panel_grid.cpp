#include "ui/panels/panel_grid.h"

#include "ui/common/widgets.h"
#include "ui/plot/plot_view.h"
#include "ui/style/theme.h"

#include <QGridLayout>

namespace gac {

PanelGrid::PanelGrid(Document& document, Session& session) : document_(document), session_(session) {
    setWidget(new QWidget);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    grid_ = new QGridLayout(widget());
    grid_->setContentsMargins({});
    grid_->setSpacing(cardSpacing);
    useCanvasBackground(widget());
    connect(&session, &Session::updated, this, &PanelGrid::refresh);
    refresh();
}

void PanelGrid::refresh() {
    const Study& study = document_.study();
    // If a two-row grid has one empty cell and panel 0 is a single-fit panel, panel 0 spans both rows, because the size
    // of a square heat map is limited by the row height.
    const bool spansFirstPanel = study.columnCount > 1 && std::ssize(study.panels) == 2 * study.columnCount - 1 &&
                                 getPanelKind(study.panels[0]).showsSingleFit();
    const std::pair requestedShape(study.panels.size(), study.columnCount);
    if (gridShape_ != requestedShape)
        maximizedIndex_.reset();
    if (gridShape_ != requestedShape || spansFirstPanel_ != spansFirstPanel) {
        gridShape_ = requestedShape;
        spansFirstPanel_ = spansFirstPanel;
        updateLayout();
    }
    for (std::size_t i = 0; i < study.panels.size(); ++i)
        views_[i]->refresh();
}

void PanelGrid::setLectureMode(bool enabled) {
    isLectureMode_ = enabled;
    updateLayout();
}

bool PanelGrid::showAllPanels() {
    const bool wasMaximized = std::exchange(maximizedIndex_, std::nullopt).has_value();
    updateLayout();
    return wasMaximized;
}

void PanelGrid::updateLayout() {
    const auto [panelCount, columnCount] = gridShape_;
    while (views_.size() < panelCount) {
        views_.push_back(new PanelView(document_, session_, views_.size()));
        connect(views_.back(), &PanelView::exportRequested, this, &PanelGrid::exportRequested);
        connect(views_.back(), &PanelView::maximizeToggled, this, [this, index = views_.size() - 1] {
            maximizedIndex_ = maximizedIndex_ ? std::nullopt : std::optional(index);
            updateLayout();
        });
    }
    const bool needsScrolling = !maximizedIndex_ && int(panelCount) > 2 * columnCount;
    for (int i = 0; i < std::ssize(views_); ++i) {
        const bool shouldShow = maximizedIndex_ ? std::cmp_equal(*maximizedIndex_, i) : i < int(panelCount);
        grid_->removeWidget(views_[i]);
        const int cell = maximizedIndex_ ? 0 : spansFirstPanel_ && i >= columnCount ? i + 1 : i;
        if (shouldShow)
            grid_->addWidget(views_[i], cell / columnCount, cell % columnCount,
                             spansFirstPanel_ && i == 0 && !maximizedIndex_ ? 2 : 1, 1);
        views_[i]->setVisible(shouldShow);
        views_[i]->setMinimumSize(250, needsScrolling ? 280 : 185);
        views_[i]->updateMaximizeButton(maximizedIndex_.has_value());
        views_[i]->setLectureMode(isLectureMode_);
        views_[i]->plot().wheelRequiresCtrl = needsScrolling;
    }
    emit rebuilt();
}

} // namespace gac

#include "moc_panel_grid.cpp"
