#pragma once

#include "core/base/diagnostic.h"

#include <bit>

namespace gac {

/// The losses and measures that are recorded during one training run. `losses` starts with the initial loss, so it has
/// one more element than `steps`.
struct TrainingHistory {
    std::vector<double> losses;
    std::vector<double> steps; ///< The epoch or boosting stage of each record.
    std::vector<double> complexities;
    std::vector<double> entropies;  ///< The vNE of each record; empty unless the vNE is requested.
    std::vector<double> testErrors; ///< The test error of each record (NaN if not evaluated); empty unless requested.

    // The following members are set only for imported runs, in which `losses` may be empty and an element of
    // `complexities` or `entropies` may be NaN.
    std::vector<double> standardErrors;
    Diagnostic missingLossReason, lastMissingValueReason;
    bool isSketched = false;
};

/// Returns whether plots include the record at `recordIndex`. Indices below 32 are always included, and larger indices
/// are subsampled evenly on a log scale.
inline bool isPlottedRecord(std::size_t recordIndex) {
    return recordIndex % std::bit_floor(recordIndex / 32 + 1) == 0;
}

/// Returns each step's fraction of the total decrease in `losses`. Throws MeasureUnavailableError if the loss never
/// decreases.
std::vector<double> computeLossWeights(std::span<const double> losses);

/// Returns the mean of the per-step `values`, weighted by computeLossWeights(losses), as in Equation 2 of
/// arXiv:2605.21167. The value of a step with zero weight may be NaN.
double computeLossWeightedMean(std::span<const double> values, std::span<const double> losses);

/// Returns the mean of `values`, which has one element per record of `history`, weighted by the decreases in
/// `history.losses`. If `history.losses` is empty, `values` must have one element, which is returned. Throws
/// MeasureUnavailableError if it does not, or if the mean is NaN.
double aggregateOverTraining(const TrainingHistory& history, const std::vector<double>& values);

} // namespace gac
