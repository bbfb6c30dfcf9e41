#pragma once

#include "core/panels/panel_kind.h"
#include "core/plot/measure_style.h"
#include "core/sweep/live/latest_task_worker.h"
#include "core/sweep/live/latest_value.h"

namespace gac {

/// A panel's figure, which is cached until its inputs change.
struct FigureSnapshot {
    std::shared_ptr<const Figure> figure;
    /// Whether `figure` was computed from the current settings. It can be true before all repeats have finished.
    bool isCurrent = false;
};

/// Computes the figures of single-fit panels on a worker thread. No method blocks.
class Inspector {
public:
    explicit Inspector(SourceCache& sources) : sources_(sources) {}

    /// Starts computing the figures of `study`, unless their inputs equal those of the previous request. Finished
    /// figures are reused unless `dataChanged` is set.
    void requestFigures(const Study& study, EditMode editMode, bool dataChanged);
    /// Clears the stored request, so that the next requestFigures() call is not skipped.
    void clearRequest() { inputsByPanel_.clear(); }
    void endDrag() { worker_.cancelIfSuperseded(); }
    void cancel() { worker_.cancel(); }
    bool isBusy() const { return worker_.isBusy(); }

    bool hasNewFigures() const { return published_.getLatestValue() != snapshot_; }
    void fetchLatestFigures() { snapshot_ = published_.getLatestValue(); }
    /// Returns the figure of panel `panelIndex` as of the last fetchLatestFigures() call.
    FigureSnapshot getFigureSnapshot(std::size_t panelIndex) const;

private:
    /// The inputs that determine a figure.
    struct FigureInputs {
        Panel panel;
        std::vector<Experiment> experiments;
        std::optional<RowPair> rowPair;
        StudyColors colors;

        bool operator==(const FigureInputs&) const = default;
    };
    struct CachedFigure {
        FigureInputs inputs;
        std::shared_ptr<const Figure> figure;
        bool finished = false;
    };
    using FigureCache = std::map<std::size_t, CachedFigure>;

    SourceCache& sources_;
    std::map<std::size_t, FigureInputs> inputsByPanel_;
    /// The resumable training state, by panel index. Only the worker thread accesses it.
    std::map<std::size_t, std::shared_ptr<Inspection>> resumableByPanel_;
    LatestValue<FigureCache> published_;
    std::shared_ptr<const FigureCache> snapshot_ = published_.getLatestValue();
    LatestTaskWorker worker_{1, std::chrono::milliseconds(150)};
};

} // namespace gac
