#include "core/export/help_pages.h"
#include "core/study/preferences.h"
#include "core/sweep/storage/journal.h"
#include "ui/controls/sidebar.h"
#include "ui/dialogs/compare_dialog.h"
#include "ui/dialogs/gallery.h"
#include "ui/dialogs/help_browser.h"
#include "ui/dialogs/match_dialog.h"
#include "ui/dialogs/model_dialog.h"
#include "ui/dialogs/note_dialog.h"
#include "ui/panels/panel_view.h"
#include "ui/style/theme.h"
#include "ui/window/banner.h"
#include "ui/window/file_actions.h"
#include "ui/window/main_window.h"
#include "ui/window/progress_indicator.h"
#include "ui/window/toast.h"

namespace gac {

QWidget* MainWindow::buildHeader() {
    auto* menus = new QMenuBar;
    menus->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Maximum);
    buildFileMenu(*menus->addMenu("&File"));
    buildEditMenu(*menus->addMenu("&Edit"));
    buildViewMenu(*menus->addMenu("&View"));
    buildHelpMenu(*menus->addMenu("&Help"));
    // Add the menu actions to the window, so that their shortcuts work while the lecture view hides the header.
    addActions(menus->actions());

    const auto makeButton = [menus](const char* actionName) {
        auto* button = new QToolButton;
        auto* action = menus->findChild<QAction*>(actionName);
        action->setIconText(action->iconText().remove("…"));
        button->setDefaultAction(action);
        button->setAccessibleName(button->text());
        button->setAutoRaise(true);
        button->setMinimumSize(button->sizeHint() + QSize(12, 6));
        return button;
    };
    QLabel* name = makeHeadingLabel("GAC Explorer");
    QFont nameFont = name->font();
    nameFont.setPointSizeF(1.2 * nameFont.pointSizeF());
    name->setFont(nameFont);
    name->setMinimumWidth(sidebar_->minimumWidth() - 12);
    QBoxLayout* row = removeMargins(makeHBox({{name},
                                              {makeButton("gallery")},
                                              {makeButton("data")},
                                              {makeButton("compare")},
                                              {makeProgressIndicator(document_, session_), 1},
                                              {menus},
                                              {makePushButton("Export", "Export", [this] { openExportDialog(0); })}}),
                                    6);
    row->setContentsMargins(pageMargin, 7, pageMargin, 7);
    auto* header = new QWidget;
    header->setLayout(removeMargins(makeVBox({{row}, {makeSeparator()}}), 0));
    return header;
}

void MainWindow::buildFileMenu(QMenu& menu) {
    const auto openData = [this] {
        if (const auto path = promptForOpenPath(this, "Open a table or images"))
            files_->openFile(*path);
    };
    const auto openGallery = [this] {
        showGallery(this, [this](const Preset& preset) { files_->openPreset(preset.key); });
    };
    menu.addAction("E&xamples…", Qt::CTRL | Qt::Key_G, this, openGallery)->setObjectName("gallery");
    menu.addAction("&Open study…", QKeySequence::Open, files_, &FileActions::promptAndOpenStudy);
    menu.addAction("Open &data…", Qt::CTRL | Qt::Key_D, this, openData)->setObjectName("data");
    menu.addAction("&Measure my model…", Qt::CTRL | Qt::Key_I, this, [this] { showModelDialog({}); });
    menu.addAction("Open my &runs…", this,
                   [this] { files_->chooseSource({{keys::source, GAC_KIND(SourceKind, runsSource)->key}}); });
    menu.addAction("Save &the recorder…", this, [this] { saveRecorder(this); });
    menu.addSeparator();
    menu.addAction("&Save", QKeySequence::Save, files_, &FileActions::saveStudy);
    menu.addAction("Save &as…", Qt::CTRL | Qt::SHIFT | Qt::Key_S, files_, &FileActions::saveStudyAs);
    QAction* backAction = menu.addAction("&Back to unsaved study", &document_, &Document::reopenHiddenLesson);
    connect(&menu, &QMenu::aboutToShow, this,
            [this, backAction] { backAction->setEnabled(!document_.getHiddenLessons().empty()); });
    menu.addAction("&Export…", Qt::CTRL | Qt::Key_E, this, [this] { openExportDialog(0); });
    menu.addSeparator();
    menu.addAction("&Quit", Qt::CTRL | Qt::Key_Q, this, &QWidget::close);
}

void MainWindow::buildEditMenu(QMenu& menu) {
    const auto pinCurves = [this] {
        document_.editStudy(
            "Pin", [this](Study& study) { pinExperiment(study, study.activeExperiment(), session_.getActiveShape()); });
    };
    menu.addAction(document_.undoStack().createUndoAction(this));
    menu.addAction(document_.undoStack().createRedoAction(this));
    menu.actions()[0]->setShortcut(QKeySequence::Undo);
    menu.actions()[1]->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
    menu.addSeparator();
    menu.addAction("Compare mode&ls…", Qt::CTRL | Qt::Key_K, this,
                   [this] { showCompareDialog(document_, session_, this); })
        ->setObjectName("compare");
    menu.addAction("&Pin curves", Qt::CTRL | Qt::Key_P, this, pinCurves);
    menu.addAction("&Match complexity…", Qt::CTRL | Qt::Key_M, this,
                   [this] { showMatchDialog(document_, session_, this); });
    menu.addAction("Copy c&aption", this, [this] {
        runWithErrorDialog(this, "Copy", [this] {
            QApplication::clipboard()->setText(toQString(session_.buildPageCaption(document_.study().page)));
        });
    });
    menu.addAction("&Note and lesson steps…", Qt::Key_F2, this, [this] { showNoteDialog(document_, this); });
    menu.addSeparator();
    // Esc is not registered as a shortcut, because that would intercept it in open popup lists.
    menu.addAction("&Stop computing\tEsc", &session_, &Session::stopComputation);
    menu.addAction("&Clear saved results", this, [this] {
        toast_->showMessage(
            toQString("Removed " + formatByteCount(Journal::removeFinishedJournals()) + " of saved results."));
    });
}

void MainWindow::buildViewMenu(QMenu& menu) {
    menu.addAction("&Play the last slider", Qt::Key_F5, this, &MainWindow::togglePlayback);
    menu.addAction("&Next step", banner_, &Banner::goToNextStep)
        ->setShortcuts({Qt::Key_PageDown, Qt::ALT | Qt::Key_Right});
    menu.addAction("P&revious step", banner_, &Banner::goToPreviousStep)
        ->setShortcuts({Qt::Key_PageUp, Qt::ALT | Qt::Key_Left});
    menu.addSeparator();
    lectureAction_ = menu.addAction("&Lecture view", Qt::Key_F11, this, &MainWindow::setLectureMode);
    lectureAction_->setCheckable(true);
    QMenu* columnsMenu = menu.addMenu("&Columns of panels");
    for (int columnCount = 1; columnCount <= 4; ++columnCount)
        columnsMenu->addAction(QString("&%1").arg(columnCount), this, [this, columnCount] {
            document_.editStudy("Columns", [&](Study& study) { study.columnCount = columnCount; });
        });
    QMenu* panelsMenu = menu.addMenu("&All panels");
    connect(panelsMenu, &QMenu::aboutToShow, this, [this, panelsMenu] {
        panelsMenu->clear();
        addPageToggles(*panelsMenu, document_);
    });
    QAction* darkThemeAction = menu.addAction("&Dark theme", Qt::CTRL | Qt::Key_T, this, [this](bool checked) {
        Theme{checked}.applyToApplication();
        setPreference("theme", checked ? "dark" : "light");
        emit session_.updated();
    });
    darkThemeAction->setCheckable(true);
    darkThemeAction->setChecked(Theme::getCurrent().isDark);
}

void MainWindow::buildHelpMenu(QMenu& menu) {
    menu.addAction("&Manual", QKeySequence::HelpContents, this, [this] { showHelp(this, ""); });
    menu.addAction("This model &family", this,
                   [this] { showHelp(this, getFamily(document_.experiment().settings).key); });
    menu.addAction("My &own models", this, [this] { showHelp(this, "own-model"); });
    menu.addAction("&Measures", this, [this] { showHelp(this, std::string(gacMeasure.key)); });
    menu.addAction("How to &cite", this, [this] { showHelp(this, buildCitationPage().key); });
    menu.addAction("&About", this, [this] {
        QMessageBox::about(this, "About",
                           "GAC Explorer " GAC_VERSION
                           "\n\nGradient Alignment Complexity is defined in arXiv:2605.21167v1.\n"
                           "This program is free software under the GPL, version 3 or later, and has no warranty.");
    });
}

} // namespace gac
