#pragma once

#include "core/models/runs/checkpoint.h"

namespace gac {

/// The checkpoint files of one model that was trained in another framework.
struct ModelFiles {

    std::vector<Path> paths;
    Checkpoint::Kind kind = Checkpoint::Kind::Gradients;
    std::vector<double> losses; ///< The loss before training and at each checkpoint, or empty.
    CheckpointOptions options;  ///< The options that are applied to every file in `paths`.
};

/// The measures of each checkpoint of an imported model, and their loss-weighted means over training.
struct ModelMeasures {
    std::vector<CheckpointMeasures> checkpoints;
    std::vector<double> losses;
    std::optional<double> totalComplexity,
        totalEntropy; ///< The loss-weighted means of GAC and vNE (Equation 2 of the paper).
};

/// Measures every checkpoint in `files`, and passes the completed fraction to `onProgress`. Throws an InputError if a
/// file or a loss is invalid.
ModelMeasures measureModel(const ModelFiles& files, const std::function<void(double)>& onProgress = {});

/// Parses `list`, which is comma-separated, such as "1.2, 0.8, 0.5". Throws an InputError unless every item is a finite
/// number.
std::vector<double> parseLosses(std::string_view list);

/// Returns one message for each file parsing warning, each set of excluded rows, each sketch error and each missing
/// value in `measures`.
StringList listModelWarnings(const ModelMeasures& measures);

/// Returns a CSV table with one row per checkpoint in `measures`, and a "total" row if `measures.losses` is not empty.
/// Includes a vNE column if `withEntropy` is true.
std::string formatModelCsv(const ModelMeasures& measures, bool withEntropy);

} // namespace gac
