#include "ui/document/session.h"

#include "core/base/format.h"
#include "core/export/caption.h"
#include "core/sweep/sweep_runner.h"

namespace gac {

using namespace std::chrono_literals;

Session::Session(Document& document, AppContext& context)
    : document_(document), watcher_([this] { reloadData(); }), runsWatcher_([this] { reloadRunsWhenIdle(); }),
      sources_(context.sources), sweeps_(context, getAvailableThreadCount()), inspector_(sources_) {
    snapshot_ = sweeps_.getSnapshot();
    pollTimer_.setTimerType(Qt::PreciseTimer);
    pollTimer_.setInterval(2ms);

    connect(&pollTimer_, &QTimer::timeout, this, &Session::pollWorkers);
    connect(&document, &Document::changed, this, &Session::requestUpdate);
    connect(&document, &Document::dragEnded, this, [this] {
        sweeps_.endDrag();
        inspector_.endDrag();
    });
    requestUpdate(EditMode::Discrete);
    runPollingThread_ = startPeriodicTimer(1s, [this] {
        if (sources_.evictOutdatedSources())
            haveRunsChanged_ = true;
    });
    connect(&runsTimer_, &QTimer::timeout, this, [this] {
        if (haveRunsChanged_.exchange(false))
            reloadRunsWhenIdle();
    });
    runsTimer_.start(500ms);
}

void Session::reloadData() {
    isDataCurrent_ = false;
    resumeComputation();
    emit dataChanged();
}

// A training script can append to a run table continuously. The reload is deferred until isComplete() is true, so that
// it neither cancels a running fit nor restarts a stopped computation.
void Session::reloadRunsWhenIdle() {
    isRunReloadPending_ = std::ranges::any_of(requested_, usesImportedRuns, &Experiment::settings);
    if (isRunReloadPending_ && isComplete()) {
        isRunReloadPending_ = false;
        reloadData();
    }
}

void Session::requestUpdate(EditMode editMode) {
    const auto& experiments = document_.study().experiments;
    const auto isEquivalent = [](const Experiment& a, const Experiment& b) {
        const auto getFingerprint = [](const Experiment& candidate) {
            return candidate.settings.getValueOr(keys::fingerprint);
        };
        return a.name == b.name && getFingerprint(a) == getFingerprint(b) && producesSameResults(a, b);
    };
    if (!std::ranges::equal(experiments, requested_, isEquivalent)) {
        requested_ = experiments;
        const std::uint64_t requestId = sweeps_.submitRequest(experiments, editMode);
        if (!isDataCurrent_)
            firstValidRequest_ = requestId;
        stopped_ = false;
        std::vector<Experiment> runExperiments, otherExperiments;
        std::ranges::partition_copy(experiments, std::back_inserter(runExperiments),
                                    std::back_inserter(otherExperiments), usesImportedRuns, &Experiment::settings);
        watcher_.watchDataFiles(otherExperiments);
        runsWatcher_.watchDataFiles(runExperiments);
    }
    inspector_.requestFigures(document_.study(), editMode, !isDataCurrent_);
    isDataCurrent_ = true;
    updateCurrentFlags();
    if (!pollTimer_.isActive() &&
        (sweeps_.isBusy() || inspector_.isBusy() || sweeps_.getSnapshot() != snapshot_ || inspector_.hasNewFigures()))
        pollTimer_.start();
    emit updated();
}

void Session::pollWorkers() {
    // `pollTimer_` fires every 2 ms to minimize latency. `nextFrameDeadline_` delays the next updated() signal by 12 ms
    // after each new sweep snapshot, so that repaints do not saturate the GUI thread.
    if (!nextFrameDeadline_.hasExpired())
        return;
    // The busy state is read before the snapshot, so that the final result is not missed.
    const bool busy = sweeps_.isBusy() || inspector_.isBusy();
    if (playing_ && busy)
        return;
    const bool hasNewCurves = snapshot_ != sweeps_.getSnapshot(),
               hasUpdate = hasNewCurves || inspector_.hasNewFigures();
    snapshot_ = sweeps_.getSnapshot();
    inspector_.fetchLatestFigures();
    if (!busy)
        pollTimer_.stop();
    if (hasUpdate || !busy) {
        nextFrameDeadline_.setRemainingTime(hasNewCurves ? 12ms : 0ms, Qt::PreciseTimer);
        updateCurrentFlags();
        emit updated();
    }
    if (!busy && isRunReloadPending_)
        reloadRunsWhenIdle();
}

void Session::updateCurrentFlags() {
    const auto& experiments = document_.study().experiments;
    isCurrent_.resize(experiments.size());
    for (std::size_t i = 0; i < experiments.size(); ++i)
        isCurrent_[i] = findOutcome(i) && snapshot_->requestId >= firstValidRequest_ &&
                        producesSameResults(findOutcome(i)->experiment, experiments[i]);
}

const ExperimentOutcome* Session::findOutcome(std::size_t experimentIndex) const {
    const auto& outcomes = snapshot_->outcomes;
    const std::string& name = document_.study().experiments[experimentIndex].name;
    const auto found =
        std::ranges::find(outcomes, name, [](const ExperimentOutcome& candidate) { return candidate.experiment.name; });
    return found == outcomes.end() ? nullptr : &*found;
}

OptionalDataShape Session::getExperimentShape(std::size_t experimentIndex) const {
    const ExperimentOutcome* outcome = findOutcome(experimentIndex);
    if (!outcome || !outcome->results)
        return std::nullopt;
    const SweepPlan& plan = outcome->results->plan();
    const auto [first, second] = plan.findCurrentIndices(document_.study().experiments[experimentIndex].settings);
    return plan.points[plan.getPointIndex(first, second)].shape;
}

OptionalDataShape Session::getBuiltInShape() const {
    const auto& experiments = document_.study().experiments;
    const auto found = std::ranges::find(experiments, getBuiltInExperiment(document_.study()).name, &Experiment::name);
    return found == experiments.end() ? std::nullopt : getExperimentShape(found - experiments.begin());
}

FigureSnapshot Session::getFigureSnapshot(std::size_t panelIndex) {
    const Study& study = document_.study();
    const Panel& panel = study.panels[panelIndex];
    if (getPanelKind(panel).showsSingleFit())
        return inspector_.getFigureSnapshot(panelIndex);
    SweepResultsList results(study.experiments.size());
    Diagnostics errors(study.experiments.size());
    bool areAllCurrent = true;
    for (const std::size_t index : getPanelExperiments(study, panel)) {
        if (const ExperimentOutcome* outcome = findOutcome(index)) {
            results[index] = outcome->results;
            errors[index] = hasCurrentOutcome(index) ? outcome->error : Diagnostic();
        }
        areAllCurrent = areAllCurrent && hasCurrentOutcome(index);
    }
    return {figures_.getFigure(study, panelIndex, results, errors), areAllCurrent};
}

SweepResultsList Session::getCompleteResults() const {
    SweepResultsList results;
    for (std::size_t i = 0; i < isCurrent_.size(); ++i) {
        const ExperimentOutcome* outcome = findOutcome(i);
        if (!outcome || !hasCurrentOutcome(i) || !outcome->results || !outcome->results->isComplete())
            throw outcome && outcome->error ? InputError(outcome->error)
                                            : InputError(DiagnosticCode::IncompleteResults,
                                                         formatText("the sweep of experiment {} has not finished with "
                                                                    "the current settings; wait for it or resume it",
                                                                    quoteText(document_.study().experiments[i].name)));
        results.push_back(outcome->results);
    }
    return results;
}

std::string Session::buildPageCaption(const PageSetup& page) const {
    Study study = document_.study();
    study.page = page;
    return buildCaption(study, getCompleteResults());
}

std::shared_ptr<const DataSource> Session::getSource(std::size_t experimentIndex) const {
    return hasCurrentOutcome(experimentIndex) && findOutcome(experimentIndex)->results
               ? findOutcome(experimentIndex)->results->plan().source
               : nullptr;
}

Study Session::getFingerprintedStudy() const {
    Study study = document_.study();
    for (std::size_t i = 0; i < study.experiments.size(); ++i)
        if (const auto source = getSource(i))
            recordParseSettings(study.experiments[i].settings, *source);
    return study;
}

void Session::setPlaying(bool playing) {
    if (!std::exchange(playing_, playing) || playing)
        return;
    emit playEnded();
    emit updated();
}

void Session::stopComputation() {
    setPlaying(false);
    if (!isBusy())
        return;
    sweeps_.cancel();
    inspector_.cancel();
    stopped_ = true;
    emit updated();
}

void Session::resumeComputation() {
    requested_.clear();
    inspector_.clearRequest();
    requestUpdate(EditMode::Discrete);
}

} // namespace gac

#include "moc_session.cpp"
