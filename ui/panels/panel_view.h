#pragma once

#include "ui/common/widgets.h"
#include "ui/document/session.h"

namespace gac {

class ElidedLabel;
class IconButton;
class StyleEditor;
class PlotView;
class TitleButton;
struct PlotPart;

/// The widget for one panel of the study: its plot, its title button and its options menu.
class PanelView : public QWidget {
    Q_OBJECT

public:
    PanelView(Document& document, Session& session, std::size_t index);

    void refresh();
    PlotView& plot() { return *plot_; }
    void updateMaximizeButton(bool maximized);
    /// Hides the editing buttons if `enabled` is true.
    void setLectureMode(bool enabled);

signals:
    void exportRequested(int panelNumber);
    void maximizeToggled();

private:
    void paintEvent(QPaintEvent* event) override;
    const Panel& getPanel() const { return document_.study().panels[index_]; }
    std::size_t getPrimaryExperimentIndex() const { return getPanelExperiments(document_.study(), getPanel()).front(); }
    void editPanel(const QString& name, const std::function<void(Panel&)>& change,
                   EditMode editMode = EditMode::Discrete);
    void connectPlotSignals();
    void selectRows(const std::function<RowPair(RowPair)>& updateSelection);
    void applyPanelFix();
    /// Activates the panel's experiment and moves its current point by `step`, along the x and y axes.
    void stepCurrentPoint(QPoint step);
    void refreshButtons();
    /// Displays `figure`, up to `lastSweepIndex` if that is set.
    void showFigure(const std::shared_ptr<const Figure>& figure, std::optional<int> lastSweepIndex);

    // Defined in panel_editing.cpp.
    void editPlotPart(const PlotPart& part);
    void editStyle(const std::function<void(Panel&)>& change);
    void populateAxisEditor(StyleEditor& editor, const PlotPart& part);
    void populateCurveEditor(StyleEditor& editor, const std::string& key);

    // Defined in panel_menus.cpp.
    void attachMenus();
    void populatePanelKindMenu(QMenu& menu);

    void populateOptionsMenu(QMenu& menu);
    void addExperimentActions(QMenu& menu);
    void addMeasureMenus(QMenu& menu);
    void addCurveKeyActions(QMenu& menu);
    void addScaleActions(QMenu& menu);
    void addStyleMenus(QMenu& menu);
    void addCopyActions(QMenu& menu);
    void addLayoutActions(QMenu& menu);

    template <class Option>
    void addOptionMenu(QMenu& menu, const QString& title, Option Panel::* member);

    Document& document_;
    Session& session_;
    std::size_t index_;
    TitleButton* titleButton_;
    ElidedLabel* subtitleLabel_;
    IconButton *maximizeButton_, *optionsButton_;
    QComboBox* classComboBox_;
    QPushButton* fixButton_;
    StringList classNames_;
    PlotView* plot_;
    /// The figure before the panel style is applied.
    std::shared_ptr<const Figure> baseFigure_;
    /// The panel style, page setup, heading and last sweep index that were last applied to `baseFigure_`.
    std::tuple<PanelStyle, PageSetup, std::string, std::optional<int>> appliedStyle_;
    QTimer staleTimer_;
    bool isCurrent_ = false, isStaleDelayElapsed_ = false, isHighlighted_ = false;
};

/// Adds a checkable action to `menu` for each entry of `pageToggles`. The actions edit the PageSetup of `document`.
void addPageToggles(QMenu& menu, Document& document);

} // namespace gac
