#include "core/base/format.h"
#include "core/base/lazy.h"
#include "core/models/family.h"
#include "core/models/fit.h"
#include "core/models/runs/checkpoint.h"

#include <mutex>

namespace gac {
namespace {

/// Returns the Diagnostic of `error` without the directory of `checkpoint.path`, which exported images must not
/// disclose.
Diagnostic describeCheckpointError(const InputError& error, const Checkpoint& checkpoint) {
    const std::string path = checkpoint.path.string();
    Diagnostic reason = error.diagnostic();
    reason.code = DiagnosticCode::UnreadableCheckpoint;
    if (const std::size_t offset = reason.message.find(path); offset != std::string::npos)
        reason.message.replace(offset, path.size(), checkpoint.path.filename().string());
    return reason;
}

/// Throws an InputError unless `checkpoint.path` is a regular file. Reading a pipe could block indefinitely.
void requireRegularFile(const Checkpoint& checkpoint) {
    if (std::error_code error; !std::filesystem::is_regular_file(checkpoint.path, error))
        throw InputError(DiagnosticCode::UnreadableFile,
                         concat(checkpoint.path, error ? " is missing" : " is not a regular file"));
}

struct CheckpointSummary {
    double complexity = notANumber, standardError = notANumber, entropy = notANumber;
    bool isSketched = false;
    Diagnostic missingValueReason;
};

CheckpointSummary computeCheckpointSummary(const Checkpoint& checkpoint, bool withEntropy) {
    try {
        requireRegularFile(checkpoint);
        const CheckpointMeasures measures = measureCheckpoint(checkpoint, {.computesEntropy = withEntropy});
        return {measures.complexity.value, measures.complexity.standardError.value_or(notANumber),
                measures.entropy.value_or(notANumber), measures.sketchError.has_value(), measures.missingEntropyReason};
    } catch (const InputError& error) {
        return {.missingValueReason = describeCheckpointError(error, checkpoint)};
    }
}

/// Returns the cached summary of `checkpoint`, computing it on first use, so that appending rows to the run table does
/// not reload existing files. A summary is not cached if its `missingValueReason` is transient.
CheckpointSummary getCheckpointSummary(const Checkpoint& checkpoint, bool withEntropy) {
    static std::mutex mutex;
    static std::map<std::string, CheckpointSummary> cache;
    const std::string key = concat(checkpoint.path, '\n', checkpoint.fileStamp, ' ', int(checkpoint.kind),
                                   int(checkpoint.hasExplicitKind), int(withEntropy));
    {
        const std::scoped_lock lock(mutex);
        if (const auto found = cache.find(key); found != cache.end())
            return found->second;
    }
    CheckpointSummary summary = computeCheckpointSummary(checkpoint, withEntropy);
    if (summary.missingValueReason.isTransient())
        return summary;
    const std::scoped_lock lock(mutex);
    return cache[key] = summary;
}

class RunFit : public Fit {
public:
    RunFit(const RunTable& table, std::span<const RunStep> steps, bool withEntropy)
        : table_(table), steps_(steps), withEntropy_(withEntropy) {
        for (const RunStep& step : steps)
            if (step.checkpoint)
                checkpoints_.push_back({step, *step.checkpoint});
    }

    const Matrix& getResiduals(ResponseKind, Split) override { throw makeMissingCapabilityError(); }

    double getReportedError(std::string_view measureKey) override {
        const double value = findReportedError(steps_.back().step, measureKey);
        if (std::isnan(value))
            throw MeasureUnavailableError(
                DiagnosticCode::MissingRunData,
                formatText("{} requires a value in the run table at {} = {}, but it is missing", measureKey, keys::step,
                           steps_.back().step));
        return value;
    }

    const KernelForm& getKernel() override {
        requireCheckpoint();
        const Checkpoint& last = checkpoints_.back().file;
        try {
            requireRegularFile(last);
            return *kernel_.get([&] { return loadCheckpointKernel(last); });
        } catch (const InputError& error) {
            throw MeasureUnavailableError(describeCheckpointError(error, last));
        }
    }

    const TrainingHistory& getHistory() override {
        requireCheckpoint();
        return history_.get([&] { return readHistory(); });
    }

private:
    struct StepCheckpoint {
        const RunStep& row;
        const Checkpoint& file;
    };

    void requireCheckpoint() const {
        if (checkpoints_.empty())
            throw MeasureUnavailableError(
                DiagnosticCode::MissingRunData,
                formatText("a checkpoint file is required at or before {} = {}, but the run has none", keys::step,
                           steps_.empty() ? notANumber : steps_.back().step));
    }

    /// Returns the value of `measureKey` from the first row of `step` that has one, or NaN.
    double findReportedError(double step, std::string_view measureKey) const {
        const auto column =
            std::size_t(std::ranges::find(table_.errorColumns, measureKey) - table_.errorColumns.begin());
        for (const RunStep& row : std::ranges::equal_range(steps_, step, {}, &RunStep::step))
            if (column < row.errors.size() && !std::isnan(row.errors[column]))
                return row.errors[column];
        return notANumber;
    }

    TrainingHistory readHistory() const {
        std::vector<CheckpointSummary> summaries(checkpoints_.size());
        parallelFor(std::ssize(summaries),
                    [&](Index i) { summaries[i] = getCheckpointSummary(checkpoints_[i].file, withEntropy_); });
        const bool isClassification = std::ranges::count(table_.errorColumns, "test_error") > 0;
        TrainingHistory history{.losses = {std::isnan(steps_[0].loss) ? checkpoints_[0].row.loss : steps_[0].loss}};
        for (std::size_t i = 0; i < summaries.size(); ++i) {
            const RunStep& row = checkpoints_[i].row;
            history.steps.push_back(row.step);
            history.losses.push_back(row.loss);
            history.testErrors.push_back(findReportedError(row.step, isClassification ? "test_error" : "test_mse"));
            history.complexities.push_back(summaries[i].complexity);
            history.standardErrors.push_back(summaries[i].standardError);
            history.entropies.push_back(summaries[i].entropy);
            history.isSketched = history.isSketched || summaries[i].isSketched;
            if (summaries[i].missingValueReason)
                history.lastMissingValueReason = summaries[i].missingValueReason;
            if (std::isnan(row.loss) && !history.missingLossReason)
                history.missingLossReason = {DiagnosticCode::MissingRunData,
                                             formatText("the loss-weighted mean requires a loss at every checkpoint, "
                                                        "but the loss is missing at step {}",
                                                        row.step),
                                             "use GAC final, which does not require losses"};
        }
        if (summaries.size() == 1 || history.missingLossReason)
            history.losses.clear();
        return history;
    }

    const RunTable& table_;
    std::span<const RunStep> steps_;
    bool withEntropy_;
    std::vector<StepCheckpoint> checkpoints_;
    Lazy<std::unique_ptr<KernelForm>> kernel_;
    Lazy<TrainingHistory> history_;
};

/// Looks up a run in the table instead of fitting a model. The dataset's seed is the zero-based index of the run within
/// its model, regardless of the seed values in the table.
class RunLookupFitter : public Fitter {
public:
    explicit RunLookupFitter(const Dataset& data) : table_(*data.runTable), runIndex_(std::size_t(data.seed)) {}

    std::unique_ptr<Fit> fit(const Settings& settings, const RecordingOptions& recording) override {
        const std::vector<const TrainingRun*> runs = table_.findRuns(settings);
        if (runIndex_ >= runs.size())
            throw MeasureUnavailableError(
                DiagnosticCode::MissingRunData,
                runs.empty()
                    ? formatText("the run table must contain a run that matches {} and the hyperparameter columns "
                                 "[{}], but has none",
                                 keys::step, joinStrings(table_.hyperparameterNames, ", "))
                    : formatText("the run table has no run with seed index {}: the model settings match only {}",
                                 runIndex_, formatCount(std::ssize(runs), "run")));
        const std::vector<RunStep>& steps = runs[runIndex_]->steps;
        const auto end = std::ranges::upper_bound(steps, settings.getValueOr(keys::step, HUGE_VAL), {}, &RunStep::step);
        return std::make_unique<RunFit>(table_, std::span(steps.begin(), end), recording.recordsEntropy);
    }

    void invalidateResponses() override {}

private:
    const RunTable& table_;
    std::size_t runIndex_;
};

} // namespace

extern const ModelFamily runsFamily{
    .key = "runs",
    .label = "Imported runs",
    .formula = "K is read from each checkpoint",
    .help = "Models trained in another framework, loaded from the data source runs. Each hyperparameter column of the "
            "table adds a model key. A sweep with an empty value list uses all values in the table, and the seeds also "
            "come from the table.",
    .parameters = {getStepParameter()},
    .capacityKey = keys::step,
    .capabilities = {.canPredict = false, .hasHistory = true},
    .stepName = "Step",
    .stepCountKey = keys::step,
    .makeFitter = createFitter<RunLookupFitter>,
    .estimateCost = [](const Settings&, const DataShape&, FitRequirements) { return FitCost{1e-3, 3e7}; },
};

} // namespace gac
