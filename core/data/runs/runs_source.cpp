#include "core/base/format.h"
#include "core/data/dataset.h"
#include "core/data/runs/run_table.h"
#include "core/data/source.h"
#include "core/io/file/file_registry.h"
#include "core/io/file/output_file.h"
#include "core/io/table/raw_run_table.h"

namespace gac {
namespace {

class RunTableSource : public DataSource {
public:
    explicit RunTableSource(const Settings& settings)
        : fileStamps_{{settings[keys::path], getFileStamp(settings[keys::path])}},
          table_(std::make_shared<RunTable>(readRunTable(settings))) {
        std::uint64_t valueHash = computeStableHash(joinStrings(table_->errorColumns, ",")), stampHash = 0;
        Index runCount = 0;
        for (const TrainedModel& model : table_->models) {
            valueHash = computeStableHash(model.settings.toCanonicalString(), valueHash);
            for (const TrainingRun& run : model.runs) {
                ++runCount;
                for (const RunStep& step : run.steps) {
                    const Checkpoint checkpoint = step.checkpoint.value_or(Checkpoint());
                    std::vector<double> numbers{run.seed, step.step, step.loss, double(checkpoint.kind),
                                                double(checkpoint.hasExplicitKind)};
                    numbers.insert(numbers.end(), step.errors.begin(), step.errors.end());
                    valueHash = computeStableHash(concat(viewAsBytes(std::span(numbers)), checkpoint.path.filename()),
                                                  valueHash);
                    stampHash = computeStableHash(concat(checkpoint.path, checkpoint.fileStamp), stampHash);
                    if (!step.checkpoint)
                        continue;
                    fileStamps_.emplace_back(checkpoint.path, checkpoint.fileStamp);
                    // Registering the checkpoint as an input prevents an export from overwriting it, even if it is
                    // never opened.
                    FileRegistry::getCurrentRegistry().registerInput(checkpoint.path, FileRole::Data);
                }
            }
        }
        fingerprint = formatHex(valueHash);
        revision = formatHex(stampHash);
        summary = formatText("Read {}: {} with {}.", settings[keys::path].filename(), formatCount(runCount, "run"),
                             formatCount(std::ssize(fileStamps_) - 1, "checkpoint"));
        warnings = table_->warnings;
        ignoredPositions = table_->ignoredPositions;
    }

    DataShape getShape(const Settings&) const override {
        return {.task = inferTask(), .targetVariance = 0, .runs = table_};
    }

    std::unique_ptr<Sampler> makeSampler(Seed) const override {
        struct ConstantSampler : Sampler {
            Dataset generateDataset(const Settings&) override { return data; }
            Dataset data;
        };
        auto constantSampler = std::make_unique<ConstantSampler>();
        constantSampler->data = {.task = inferTask(), .runTable = table_};
        return constantSampler;
    }

    bool isOutdated() const override {
        return std::ranges::any_of(fileStamps_,
                                   [](const auto& file) { return getFileStamp(file.first) != file.second; });
    }

private:
    TaskType inferTask() const {
        const auto isClassificationError = [](const std::string& errorColumn) {
            return errorColumn.ends_with("_error");
        };
        return std::ranges::any_of(table_->errorColumns, isClassificationError) ? TaskType::Classification
                                                                                : TaskType::Regression;
    }

    /// The path and file stamp of the table file, followed by the path and file stamp of each checkpoint.
    std::vector<std::pair<Path, std::string>> fileStamps_;
    std::shared_ptr<const RunTable> table_;
};

Parameters makeRunTableParameters() {
    Parameters parameters{{.key = keys::path, .label = "File", .help = "The run table, with one row per checkpoint."}};
    for (const Parameter& parameter : getLayoutParameters())
        if (parameter.key != keys::arrays && parameter.key != keys::numbers && parameter.key != keys::ignore)
            parameters.push_back(parameter);
    parameters.push_back({.key = keys::ignore,
                          .label = "Excluded columns",
                          .unsetDescription = "no column",
                          .help = "Columns that are not hyperparameters, such as a time or an accuracy."});
    parameters.push_back(makeFingerprintParameter());
    return parameters;
}

} // namespace

extern const SourceKind runsSource{
    .key = "runs",
    .label = "Run table",
    .help = "Checkpoints of externally trained models, for the model family runs.",
    .parameters = makeRunTableParameters(),
    .open = [](const Settings& settings, const ProgressCallback&) -> std::shared_ptr<const DataSource> {
        return std::make_shared<RunTableSource>(settings);
    },
    .recognizesPath = isRunTableFile,
    .isRunTable = true,
};

} // namespace gac
