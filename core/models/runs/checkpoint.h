#pragma once

#include "core/data/runs/run_table.h"
#include "core/kernels/complexity.h"

namespace gac {

// A checkpoint file is NPY, NPZ or delimited text. If it is invalid, the functions below throw an InputError that names
// the file and the cause.

struct CheckpointOptions {
    bool computesEntropy = false, computesAngles = false;
    Settings layout; ///< The settings that specify the layout of the checkpoint file.
};

struct CheckpointMeasures {
    Path path;
    Index rowCount = 0, excludedRowCount = 0;
    ComplexityEstimate complexity;     ///< The GAC estimate, whose standard error includes `sketchError`.
    std::optional<double> sketchError; ///< The GAC error due to sketching, or nullopt if the file is not sketched.
    std::optional<double> entropy;
    Diagnostic missingEntropyReason;
    std::optional<CosineHistogram> angles;
    Diagnostics warnings; ///< The warnings about the inferred file layout and an asymmetric kernel.
};

/// Loads `checkpoint` and computes its GAC, and the other measures that `options` requests.
CheckpointMeasures measureCheckpoint(const Checkpoint& checkpoint, const CheckpointOptions& options);

std::unique_ptr<KernelForm> loadCheckpointKernel(const Checkpoint& checkpoint);

} // namespace gac
