#pragma once

#include "core/panels/sweep_figure_cache.h"
#include "core/study/edit/edits.h"
#include "core/study/interpolation.h"
#include "core/sweep/live/live_sweeps.h"
#include "ui/document/document.h"
#include "ui/document/file_watcher.h"
#include "ui/document/inspector.h"

#include <QDeadlineTimer>
#include <atomic>

namespace gac {

/// Submits the document's experiments to the workers, and holds their latest results.
/// It polls the workers with a timer that runs only while they are busy.
class Session : public QObject {
    Q_OBJECT

public:
    Session(Document& document, AppContext& context);

    SourceCache& sources() { return sources_; }
    FigureSnapshot getFigureSnapshot(std::size_t panelIndex);

    /// Returns the latest outcome of experiment `experimentIndex`, even if its settings have since changed, or null if
    /// there is none.
    const ExperimentOutcome* findOutcome(std::size_t experimentIndex) const;
    bool hasCurrentOutcome(std::size_t experimentIndex) const { return isCurrent_[experimentIndex]; }
    const SweepSnapshot& snapshot() const { return *snapshot_; }

    OptionalDataShape getExperimentShape(std::size_t experimentIndex) const;
    /// Returns the data shape of the active experiment, if known.
    OptionalDataShape getActiveShape() const { return getExperimentShape(document_.study().activeIndex); }

    /// Returns the active experiment with its data-dependent sweep values resolved.
    Experiment getResolvedExperiment() const { return resolveExperiment(document_.experiment(), getActiveShape()); }

    /// Returns the data shape of the experiment that getBuiltInExperiment() returns, if known.
    OptionalDataShape getBuiltInShape() const;

    bool isBusy() const { return pollTimer_.isActive(); }
    bool isStopped() const { return stopped_; }
    bool isComplete() const { return !isBusy() && !stopped_; }

    /// Returns the results of all experiments. Throws an InputError if an experiment failed or is incomplete.
    SweepResultsList getCompleteResults() const;

    /// Returns the caption for the panels on `page`. Throws an InputError if an experiment failed or is incomplete.
    std::string buildPageCaption(const PageSetup& page) const;

    /// Returns the study with the fingerprint and table plan of the data that each experiment was computed on.
    Study getFingerprintedStudy() const;

    /// Returns the data source of experiment `experimentIndex`, or null if its results are outdated or missing.
    std::shared_ptr<const DataSource> getSource(std::size_t experimentIndex) const;

    /// Sets whether a slider is being animated. While `playing` is true, partial results are not published.
    void setPlaying(bool playing);
    bool isPlaying() const { return playing_; }

    void stopComputation();
    void resumeComputation();

signals:
    void updated();
    void dataChanged();
    void playEnded();
    /// Emitted by the slider of `parameter` when it moves.
    void sliderMoved(const gac::Parameter& parameter);

private:
    void requestUpdate(EditMode editMode);
    void reloadData();
    void reloadRunsWhenIdle();
    void pollWorkers();
    void updateCurrentFlags();

    Document& document_;
    std::vector<Experiment> requested_;

    std::shared_ptr<const SweepSnapshot> snapshot_;

    std::vector<bool> isCurrent_;
    SweepFigureCache figures_;
    std::uint64_t firstValidRequest_ = 0;
    bool playing_ = false, stopped_ = false, isDataCurrent_ = true, isRunReloadPending_ = false;
    QTimer pollTimer_, runsTimer_;
    std::atomic<bool> haveRunsChanged_ = false; ///< Set by `runPollingThread_`, and polled by `runsTimer_`.
    QDeadlineTimer nextFrameDeadline_;
    FileWatcher watcher_, runsWatcher_;

    SourceCache& sources_;
    LiveSweeps sweeps_;
    Inspector inspector_;
    /// The thread that polls for new checkpoints, because cluster file systems send no change notifications.
    std::jthread runPollingThread_;
};

} // namespace gac
