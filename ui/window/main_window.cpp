#include "ui/window/main_window.h"

#include "core/study/preferences.h"
#include "ui/controls/data_section.h"
#include "ui/controls/sidebar.h"
#include "ui/controls/sweep_bar.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/dialogs/model_dialog.h"
#include "ui/dialogs/note_dialog.h"
#include "ui/panels/panel_grid.h"
#include "ui/style/theme.h"
#include "ui/window/banner.h"
#include "ui/window/file_actions.h"
#include "ui/window/toast.h"

namespace gac {

MainWindow::MainWindow(AppContext& context, const Preset& preset)
    : document_(preset), session_(document_, context), recovery_(document_),
      files_(new FileActions(document_, session_, recovery_, this)), sidebar_(new Sidebar(document_, session_)),
      sweepBar_(new SweepBar(document_, session_)), banner_(new Banner(document_)),
      grid_(new PanelGrid(document_, session_)) {
    plotArea_->setLayout(removeMargins(makeVBox({{banner_}, {grid_, 1}, {sweepBar_}}), cardSpacing));
    plotArea_->layout()->setContentsMargins(pageMargin, cardSpacing, pageMargin, cardSpacing);
    useCanvasBackground(plotArea_);
    toast_ = new Toast(sweepBar_);
    auto* splitter = new QSplitter;
    splitter->addWidget(sidebar_);
    splitter->addWidget(plotArea_);
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    splitter->setStretchFactor(1, 1);
    splitter->setSizes({sidebar_->minimumWidth(), 900});
    setCentralWidget(splitter);
    header_ = buildHeader();
    setMenuWidget(header_);
    setAcceptDrops(true);

    connect(&document_, &Document::changed, this, &MainWindow::updateWindowTitle);
    connect(&document_, &Document::changed, this, [this](EditMode editMode) {
        if (editMode == EditMode::Discrete)
            toast_->hide();
    });
    connect(&document_, &Document::editRejected, toast_, &Toast::showMessage);
    connect(&session_, &Session::dataChanged, this,
            [this] { toast_->showMessage("The data file has changed and is being reloaded."); });
    connect(&session_, &Session::sliderMoved, this, &MainWindow::handleSliderMoved);
    connect(&sidebar_->dataSection(), &DataSection::sourceChosen, files_, &FileActions::chooseSource);
    connect(&sidebar_->dataSection(), &DataSection::columnsRequested, this,
            [this] { files_->chooseColumns(document_.experiment().settings.filterByPrefix(dataPrefix)); });
    connect(files_, &FileActions::presetOpened, this, [this] {
        lastSliderKey_.clear();
        // Start playback if the preset sweeps training steps and its current sweep index is 0.
        if (const Experiment& experiment = document_.experiment();
            sweepsTrainingSteps(experiment) && findNearestSweepIndex(experiment.sweeps[0], experiment.settings) == 0)
            togglePlayback();
    });
    connect(banner_, &Banner::presetSelected, this, [this](const Preset& preset) { files_->openPreset(preset.key); });
    connect(banner_, &Banner::editRequested, this, [this] { showNoteDialog(document_, this); });
    connect(banner_, &Banner::lectureExitRequested, lectureAction_, &QAction::trigger);
    connect(grid_, &PanelGrid::exportRequested, this, &MainWindow::openExportDialog);
    connect(sidebar_, &Sidebar::rebuilt, this, &MainWindow::updateTabOrder);
    connect(sweepBar_, &SweepBar::rebuilt, this, &MainWindow::updateTabOrder);
    connect(grid_, &PanelGrid::rebuilt, this, &MainWindow::updateTabOrder);
    updateWindowTitle();
    updateTabOrder();
    banner_->setFocus(); // Makes the buttons of `banner_` the first targets of the Tab key.
}

void MainWindow::updateTabOrder() {
    orderTabsByLayout({banner_, sweepBar_, sidebar_, grid_, header_});
}

void MainWindow::showFittedToScreen() {
    constexpr QSize preferredSize(1440, 900);
    resizeToFitScreen(*this, preferredSize);
    if (size() == preferredSize)
        show();
    else
        showMaximized();
}

// The child widgets refer to `document_` and `session_`, so they must be deleted before those members are destroyed.
MainWindow::~MainWindow() {
    session_.setPlaying(false);
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    document_.disconnect();
    session_.disconnect();
    for (QObject* child : std::initializer_list<QObject*>{centralWidget(), header_, files_})
        delete child;
}

void MainWindow::handleSliderMoved(const Parameter& parameter) {
    lastSliderKey_ = parameter.key;
    if (!parameter.statusMessage.empty() && !session_.isPlaying())
        toast_->showMessage(toQString(parameter.statusMessage));
}

void MainWindow::togglePlayback() {
    if (session_.isPlaying())
        return session_.setPlaying(false);
    StringList keys = getSweptKeys(document_.experiment());
    keys.insert(keys.begin(), lastSliderKey_);
    for (const std::string& key : keys)
        for (QToolButton* button : findChildren<QToolButton*>(toQString(key + ":play")))
            if (button->isVisible())
                return button->click();
}

void MainWindow::setLectureMode(bool enabled) {
    // The lecture view enlarges only the font, because plot line widths scale with the font size.
    QFont font;
    if (enabled)
        font.setPointSizeF(QFontInfo(font).pointSizeF() * std::clamp(screen()->size().height() / 620.0, 1.2, 2.4));
    plotArea_->setFont(font);
    header_->setHidden(enabled);
    sidebar_->setHidden(enabled);
    banner_->setLectureMode(enabled);
    sweepBar_->setLectureMode(enabled);
    grid_->setLectureMode(enabled);
    setWindowState(windowState().setFlag(Qt::WindowFullScreen, enabled));
}

void MainWindow::keyPressEvent(QKeyEvent* event) {
    if (event->key() != Qt::Key_Escape)
        return QMainWindow::keyPressEvent(event);
    if (session_.isPlaying())
        return session_.setPlaying(false);
    if (grid_->showAllPanels())
        return;
    if (lectureAction_->isChecked())
        lectureAction_->trigger();
    else
        session_.stopComputation();
}

void MainWindow::updateWindowTitle() {
    const std::string name = !document_.path().empty() ? document_.path().filename().string() : document_.study().title;
    setWindowTitle(toQString(name.empty() ? "Untitled" : name).replace("[*]", "[*][*]") + "[*]");
    setWindowModified(document_.isModified());
}

void MainWindow::openExportDialog(int panelNumber) {
    (new ExportDialog(document_, session_, panelNumber, this))->open();
}

void MainWindow::showModelDialog(const QStringList& files) {
    auto* dialog = new ModelDialog(this);
    connect(dialog, &ModelDialog::referenceChosen, this, [this](const ReferenceGac& reference) {
        document_.editStudy("Draw a model's GAC", [&](Study& study) { study.references.push_back(reference); });
    });
    connect(dialog, &ModelDialog::runsChosen, files_, &FileActions::openFile);
    dialog->show();
    dialog->setFiles(files);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(files_->confirmClose());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    const QList<QUrl> urls = event->mimeData()->urls();
    if (!urls.isEmpty() && std::ranges::all_of(urls, &QUrl::isLocalFile))
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    QStringList files;
    for (const QUrl& url : event->mimeData()->urls())
        files << url.toLocalFile();
    // Open `files` after dropEvent() returns, so that a modal dialog does not block the drag source application.
    QTimer::singleShot(0, this, [this, files] {
        if (files.size() == 1)
            files_->openFile(toPath(files[0]));
        else
            showModelDialog(files);
    });
}

} // namespace gac

#include "moc_main_window.cpp"
