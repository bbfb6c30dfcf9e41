#pragma once

#include "core/sweep/statistics/sweep_results.h"

namespace gac {

/// A model family with the hyperparameters that minimize the validation error, or the constant predictor.
struct ModelCandidate {
    std::string key, label;
    /// The candidate's experiment. Its current point has the selected capacity, and its sweep covers all evaluated
    /// capacities.
    Experiment experiment;
    std::string settingArguments, settingDescription; ///< The hyperparameters in --set syntax, and as display text.
    double validationError = notANumber, complexity = notANumber, testError = notANumber, testSe = notANumber;
    std::shared_ptr<const SweepResults> results; ///< The results at the current point only. Null if fitting failed.
    Diagnostics notes;                           ///< Reasons for missing values, and warnings about the result.
};

inline constexpr const char* constantKey = "constant";

/// A comparison of all model families on one sampled dataset. Tuning and ranking use cross-validation on the training
/// set only. Each family is then refitted to the whole training set and evaluated once on the test set.
struct ModelComparison {
    DataShape shape;
    int foldCount = 0;
    Index validationRowCount = 0;
    /// The number of candidates in the complete comparison, including the constant predictor.
    std::size_t expectedCandidateCount = 0;
    std::string dataSummary;
    Diagnostics warnings;
    std::vector<ModelCandidate> candidates; ///< The finished candidates, sorted by increasing validation error.
    std::size_t latestIndex = 0;            ///< The index in `candidates` of the most recently finished candidate.

    bool isComplete() const { return candidates.size() == expectedCandidateCount; }
};

/// Compares all model families on the dataset of the first seed of `experiment`. Calls `onProgress` with the partial
/// comparison after each candidate. Throws InputError if the data source is invalid, is a run table, or has fewer than
/// 10 training samples.
ModelComparison compareFamilies(const Experiment& experiment, SourceCache& sources,
                                const std::function<void(const ModelComparison&)>& onProgress = {});

/// Returns a description of the validation and test procedure.
std::string describeComparisonMethod(const ModelComparison& comparison);
/// Returns a summary of the ranking. Requires a complete `comparison`.
std::string describeComparisonResult(const ModelComparison& comparison);

/// Returns `candidate.settingDescription`, followed by the diagnostics in `candidate.notes`.
std::string describeCandidate(const ModelCandidate& candidate);

std::string formatComparisonCsv(const ModelComparison& comparison);

} // namespace gac
