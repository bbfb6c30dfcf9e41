#pragma once

#include "core/data/keys.h"
#include "core/params/parameter.h"

namespace gac {

/// A file that an external framework wrote for a model at one training step.
struct Checkpoint {
    enum class Kind { Gradients, Kernel, Leaves };

    Path path;
    Kind kind = Kind::Gradients;
    bool hasExplicitKind = true;
    /// The file's size and modification time when the table was loaded; empty if the file was missing.
    std::string fileStamp;
};

/// One row of a run table. NaN represents an empty cell.
struct RunStep {
    double step = notANumber, loss = notANumber;
    std::vector<double> errors; ///< The value of each error measure in RunTable::errorColumns.
    std::optional<Checkpoint> checkpoint;
};

/// One training run of a model.
struct TrainingRun {
    double seed = 0;
    std::vector<RunStep> steps; ///< The run's table rows, sorted by training step.
};

/// The runs that share their hyperparameters and differ only in the seed.
struct TrainedModel {
    Settings settings; ///< The hyperparameters, as `model.` keys. An empty cell leaves its key unset.
    std::vector<TrainingRun> runs;

    /// Returns whether every hyperparameter in `filter` has the same value in this model.
    bool matchesSettings(const Settings& filter) const;
};

/// Externally trained models, in order of first appearance in the file.
struct RunTable {
    StringList hyperparameterNames, hyperparameterKeys; ///< The column names and the corresponding setting keys.
    StringList errorColumns;                            ///< The error measures that have a column in the table.
    /// The parameter descriptors of the hyperparameters and `model.step`. The list has static lifetime.
    const Parameters* parameters = nullptr;
    std::vector<TrainedModel> models;
    Diagnostics warnings;
    StringList ignoredPositions; ///< The columns in `data.ignore`, formatted by formatColumnPosition().

    /// Returns the runs of the model that matches `settings`. If multiple models match, the one with the minimum number
    /// of hyperparameters set is used. If `model.step` is set, only runs with a checkpoint at that step are returned.
    std::vector<const TrainingRun*> findRuns(const Settings& settings) const;

    /// Returns the distinct numeric values of `key`, a hyperparameter or the step, among the models that match
    /// `settings`, in ascending order.
    std::vector<double> listParameterValues(std::string_view key, const Settings& settings = {}) const;
};

/// Loads the run table at `data.path`, using the layout keys in `settings`. Does not open the checkpoint files.
RunTable readRunTable(const Settings& settings);

const Parameter& getStepParameter();
/// Returns the parameter for the hyperparameter column with `key` and `type`, and registers it on first use. The
/// reference remains valid until the program exits.
const Parameter& registerHyperparameter(std::string_view key, ValueType type);
/// Returns whether `key` is a `model.` key other than `model.step` and `model.family`.
bool isHyperparameter(std::string_view key);

} // namespace gac
