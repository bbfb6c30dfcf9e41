#include "ui/panels/panel_view.h"

#include "core/panels/figure_styling.h"
#include "core/panels/panel_edits.h"
#include "core/panels/sweep/sweep_slice.h"
#include "ui/common/elided_label.h"
#include "ui/common/icon_button.h"
#include "ui/common/title_button.h"
#include "ui/plot/plot_view.h"
#include "ui/style/application_style.h"

namespace gac {

PanelView::PanelView(Document& document, Session& session, std::size_t index)
    : document_(document), session_(session), index_(index),
      titleButton_(assignAccessibleName(new TitleButton, QString("Type of panel %1").arg(index + 1))),
      subtitleLabel_(new ElidedLabel),
      maximizeButton_(
          new IconButton("maximize", QString("Maximize panel %1").arg(index + 1), [this] { emit maximizeToggled(); })),
      optionsButton_(new IconButton("more", QString("Options of panel %1").arg(index + 1))),
      classComboBox_(makeComboBox("Class of new samples")),
      fixButton_(makePushButton({}, QString("Fix for panel %1").arg(index + 1), [this] { applyPanelFix(); })),
      plot_(new PlotView) {
    titleButton_->setToolTip("Click to choose what the panel shows, or double-click to edit its title");
    subtitleLabel_->setObjectName(QString("Subtitle %1").arg(index + 1));
    plot_->showsCaption = false;
    connect(titleButton_, &TitleButton::doubleClicked, this, [this] { editPlotPart({PlotPart::Kind::Title}); });
    attachMenus();
    classComboBox_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    classComboBox_->setMaximumWidth(260);
    connect(classComboBox_, &QComboBox::currentIndexChanged, this,
            [this](int selectedIndex) { plot_->newPointClassIndex = std::max(selectedIndex, 0); });
    plot_->setAccessibleName(QString("Plot %1").arg(index + 1));

    auto* fixButtonLayout = new QVBoxLayout;
    fixButtonLayout->addStretch(62);
    fixButtonLayout->addWidget(fixButton_, 38, Qt::AlignHCenter | Qt::AlignTop);
    auto* body = new QGridLayout;
    body->addWidget(plot_, 0, 0);
    body->addLayout(fixButtonLayout, 0, 0);
    QBoxLayout* titleRow =
        makeHBox({{titleButton_}, {subtitleLabel_, 1}, {classComboBox_}, {maximizeButton_}, {optionsButton_}});
    titleRow->insertSpacing(2, 6);
    setLayout(removeMargins(makeVBox({{titleRow}, {body, 1}}), 0));
    fixButton_->raise();
    layout()->setContentsMargins(6, 6, 6, 4);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);

    // During a drag, each figure lags by one frame. `staleTimer_` delays the stale indicator by 120 ms to prevent
    // flicker.
    staleTimer_.setSingleShot(true);
    staleTimer_.setInterval(120);
    connect(&staleTimer_, &QTimer::timeout, this, [this] {
        isStaleDelayElapsed_ = true;
        refresh();
    });
    connectPlotSignals();
}

void PanelView::connectPlotSignals() {
    connect(&document_, &Document::changed, plot_, [this](EditMode editMode) {
        if (editMode == EditMode::Drag)
            plot_->holdAxesForDrag();
        else
            plot_->releaseAxes();
    });
    connect(&document_, &Document::dragEnded, plot_, &PlotView::releaseAxesAfterDrag);
    connect(&document_, &Document::stepChanged, plot_, [this](bool sharesAxes) {
        if (sharesAxes)
            plot_->holdAxesForLessonStep();
    });
    connect(plot_, &PlotView::pairPicked, this, [this](RowPair rows) { selectRows([&](RowPair) { return rows; }); });
    connect(plot_, &PlotView::rowPicked, this, [this](int row) {
        selectRows([&](RowPair last) { return row == last[1] ? last : RowPair{last[1], row}; });
    });
    connect(plot_, &PlotView::stepRequested, this, &PanelView::stepCurrentPoint);
    connect(plot_, &PlotView::interactionFinished, &document_, &Document::endDrag);
    plot_->editable = true;
    connect(plot_, &PlotView::editRequested, this, &PanelView::editPlotPart);
    connect(plot_, &PlotView::pressed, this, [this](std::optional<std::size_t> hoveredIndex) {
        const std::size_t selectedIndex = hoveredIndex.value_or(
            getPanelKind(getPanel()).showsCurrentPoints ? document_.study().activeIndex : getPrimaryExperimentIndex());
        if (selectedIndex < document_.study().experiments.size())
            document_.editStudy("Select experiment", [&](Study& study) { study.activeIndex = selectedIndex; });
    });
    connect(plot_, &PlotView::currentPointChanged, this, [this](int first, int second) {
        const auto moveCurrentPoint = [&](Study& study) {
            Experiment& experiment = study.experiments[getPrimaryExperimentIndex()];
            for (std::size_t sweep = 0; sweep < experiment.sweeps.size(); ++sweep)
                if (const int sweepIndex = sweep == 0 ? first : second; sweepIndex >= 0)
                    selectSweepPoint(experiment, sweep, sweepIndex, session_.getActiveShape());
        };
        document_.editCurrentValue(moveCurrentPoint);
    });
    connect(plot_, &PlotView::rangesChanged, this, [this](std::optional<Interval> x, std::optional<Interval> y) {
        editPanel(
            "Zoom", [&](Panel& panel) { std::tie(panel.style.x.range, panel.style.y.range) = std::tie(x, y); },
            EditMode::Drag);
    });
    connect(plot_, &PlotView::pointsEdited, this, [this](const std::vector<double>& points) {
        const auto setPoints = [&](Study& study) {
            setValue(study.experiments[getPrimaryExperimentIndex()], keys::points, points, session_.getActiveShape());
        };
        document_.editStudy("Edit samples", setPoints, EditMode::Drag);
    });
}

void PanelView::selectRows(const std::function<RowPair(RowPair)>& updateSelection) {
    if (const auto pairPanelIndex = findPairPanel(document_.study(), getPanel()))
        document_.editStudy(
            "Select samples",
            [&](Study& study) {
                study.panels[*pairPanelIndex].rows = updateSelection(study.panels[*pairPanelIndex].rows);
            },
            EditMode::Drag);
}

void PanelView::applyPanelFix() {
    if (const std::optional<PanelFix> fix = baseFigure_->fix)
        document_.editStudy(toQString(fix->label), [&](Study& study) { fix->apply(study, index_); });
    else
        document_.undoStack().undo();
}

void PanelView::updateMaximizeButton(bool maximized) {
    maximizeButton_->setIconName(maximized ? "restore" : "maximize");
    maximizeButton_->setToolTip(maximized ? "Show all panels (Esc)" : "Maximize this panel");
}

void PanelView::setLectureMode(bool enabled) {
    maximizeButton_->setHidden(enabled);
    optionsButton_->setHidden(enabled);
    titleButton_->showsArrow = !enabled;
}

void PanelView::stepCurrentPoint(QPoint step) {
    const std::size_t experimentIndex = getPrimaryExperimentIndex();
    const ExperimentOutcome* outcome = session_.findOutcome(experimentIndex);
    if (!outcome || !outcome->results || !session_.hasCurrentOutcome(experimentIndex))
        return;
    const SweepPlan& plan = outcome->results->plan();
    const std::size_t sweepIndex = step.y() != 0 && plan.experiment.sweeps.size() == 2 ? 1 : 0;
    if (sweepIndex >= plan.experiment.sweeps.size())
        return;
    const std::vector<double> values = SweepAxis(plan, sweepIndex).values;
    const int offset = (step.x() + step.y()) * (values.front() <= values.back() ? 1 : -1);
    document_.editCurrentValue([&](Study& study) {
        study.activeIndex = experimentIndex;
        Experiment& experiment = study.activeExperiment();
        selectSweepPoint(experiment, sweepIndex, plan.findCurrentIndices(experiment.settings)[sweepIndex] + offset,
                         session_.getExperimentShape(experimentIndex));
    });
}

void PanelView::refreshButtons() {
    const Figure& figure = *baseFigure_;
    const bool isEmpty = isCurrent_ && !figure.message.empty() && !figure.isComputing;
    fixButton_->setText(figure.fix ? escapeMnemonics(figure.fix->label) : "Undo the last change");
    fixButton_->setVisible(isEmpty && (figure.fix || document_.undoStack().canUndo()));

    // With one feature, the y coordinate of a new sample determines its class, so `classComboBox_` is hidden.
    const StringList classes = figure.editablePoints && figure.heatMap ? figure.editablePoints->classes : StringList();
    classComboBox_->setVisible(!classes.empty());
    if (classes.empty() || std::exchange(classNames_, classes) == classes)
        return;
    classComboBox_->clear();
    for (const std::string& name : classes)
        classComboBox_->addItem("Add: " + toQString(name));
}

void PanelView::editPanel(const QString& name, const std::function<void(Panel&)>& change, EditMode editMode) {
    if (index_ >= document_.study().panels.size())
        return;
    Panel changed = getPanel();
    change(changed);
    document_.editStudy(
        name, [&](Study& study) { setPanel(study, index_, changed, session_.getActiveShape()); }, editMode);
}

void PanelView::showFigure(const std::shared_ptr<const Figure>& figure, std::optional<int> lastSweepIndex) {
    const Study& study = document_.study();
    const std::tuple newStyle(getPanel().style, study.page, getPanelHeading(study, index_), lastSweepIndex);
    if (figure == baseFigure_ && newStyle == appliedStyle_)
        return;
    baseFigure_ = figure;
    appliedStyle_ = newStyle;
    titleButton_->setTitle(std::get<std::string>(newStyle), !study.page.showsTitles);
    plot_->dashed = !study.page.solidLines;
    Figure styled = applyPanelStyle(*figure, study, index_);
    if (lastSweepIndex)
        styled.truncateSweep(*lastSweepIndex);
    if (styled.message.empty())
        subtitleLabel_->setText(toQString(formatFindings(styled)), toQString(styled.formatCaption()));
    else
        subtitleLabel_->setText({});
    plot_->setFigure(std::move(styled));
}

void PanelView::refresh() {
    const Study& study = document_.study();
    if (index_ >= study.panels.size())
        return;

    const FigureSnapshot snapshot = session_.getFigureSnapshot(index_);
    const bool isNewFigure = snapshot.figure != baseFigure_;
    if (isNewFigure || snapshot.isCurrent) {
        isStaleDelayElapsed_ = false;
        staleTimer_.stop();
    }
    isCurrent_ = snapshot.isCurrent;
    const bool isStale = !isCurrent_ && snapshot.figure->message.empty();
    if (isStale && !isStaleDelayElapsed_ && !staleTimer_.isActive())
        staleTimer_.start();
    const bool showsStaleStatus = isStale && isStaleDelayElapsed_;
    plot_->setWarning(!showsStaleStatus      ? ""
                      : session_.isStopped() ? "out of date"
                                             : "updating",
                      showsStaleStatus && !session_.isPlaying());

    const ExperimentOutcome* outcome = session_.findOutcome(getPrimaryExperimentIndex());
    const bool isLinked = outcome && outcome->results && !getPanelKind(getPanel()).showsSingleFit() &&
                          getPrimaryExperimentIndex() == study.activeIndex;
    const auto currentIndices =
        isLinked ? std::optional(outcome->results->plan().findCurrentIndices(study.activeExperiment().settings))
                 : std::nullopt;
    plot_->setCurrentIndices(currentIndices);
    // During playback of a sweep over training steps, the curves are truncated at the current sweep index.
    const bool isTraining = currentIndices && session_.isPlaying() && sweepsTrainingSteps(study.activeExperiment());
    showFigure(snapshot.figure, isTraining ? std::optional((*currentIndices)[0]) : std::nullopt);
    refreshButtons();
    const bool hasOtherExperiments = std::ranges::any_of(study.panels, [&](const Panel& other) {
        return getPanelExperiments(study, other).front() != study.activeIndex;
    });
    if (const bool highlighted = hasOtherExperiments && getPrimaryExperimentIndex() == study.activeIndex;
        std::exchange(isHighlighted_, highlighted) != highlighted)
        update();
}

void PanelView::paintEvent(QPaintEvent* event) {
    paintCard(*this, event->rect(), isHighlighted_ ? QPalette::Highlight : QPalette::Mid);
}

} // namespace gac

#include "moc_panel_view.cpp"
