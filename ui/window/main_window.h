#pragma once

#include "ui/common/widgets.h"
#include "ui/document/recovery_manager.h"
#include "ui/document/session.h"

#include <QMenuBar>

namespace gac {

class Banner;
class FileActions;

class PanelGrid;
class Sidebar;
class SweepBar;
class Toast;

/// The top-level window. It owns the document, the session and the widgets that display them.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(AppContext& context, const Preset& preset = getPreset(startupPresetKey));
    ~MainWindow() override;

    Document& document() { return document_; }
    Session& session() { return session_; }
    FileActions& files() { return *files_; }

    /// Shows the window at 1440 × 900 pixels, or maximized if that exceeds the available screen area.
    void showFittedToScreen();

private:
    void keyPressEvent(QKeyEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

    void handleSliderMoved(const Parameter& parameter);
    void togglePlayback();
    void setLectureMode(bool enabled);
    void updateTabOrder();
    void updateWindowTitle();
    void openExportDialog(int panelNumber);
    void showModelDialog(const QStringList& files);

    // Defined in menus.cpp.
    QWidget* buildHeader();
    void buildFileMenu(QMenu& menu);
    void buildEditMenu(QMenu& menu);
    void buildViewMenu(QMenu& menu);

    void buildHelpMenu(QMenu& menu);

    Document document_;
    Session session_;
    RecoveryManager recovery_;
    FileActions* files_;
    Sidebar* sidebar_;
    SweepBar* sweepBar_;
    Banner* banner_;
    PanelGrid* grid_;
    QWidget *plotArea_ = new QWidget, *header_ = nullptr;
    Toast* toast_ = nullptr;
    QAction* lectureAction_ = nullptr;
    std::string lastSliderKey_; ///< The key of the most recently moved slider.
};

} // namespace gac
