#pragma once

#include "core/data/dataset.h"
#include "core/data/source.h"

namespace gac {

/// Returns the shape of the dataset that sampleDataset() returns for `settings`.
DataShape computeDataShape(const DataSource& source, const Settings& settings);

/// Returns the model input for `seed`: the dataset of `sampler`, standardized according to `data.standardize` and
/// `data.standardize_target` in `settings`, with the training rows replaced by `data.points` if that key is set.
Dataset sampleDataset(Sampler& sampler, const Settings& settings, Seed seed);

/// Updates the responses of `data`, the most recent dataset of `sampler`, to match `settings`. `settings` may differ
/// from the settings of `data` only in `data.scale` and in parameters that affect only the responses.
void resampleResponses(Sampler& sampler, const Settings& settings, Dataset& data);

/// Returns whether, for `source` and `settings`, the dataset for a smaller `data.n` is a prefix of the dataset for a
/// larger `data.n`.
bool hasNestedRows(const DataSource& source, const Settings& settings);

/// Returns a dataset with the responses of the first `rowCounts` rows of `data` and no feature columns.
Dataset takeLeadingResponses(const Dataset& data, RowCounts rowCounts);

/// Returns the training rows of `data` in the format of `data.points`.
std::vector<double> flattenTrainRows(const Dataset& data);

/// Replaces each class index in `labels` by another of the `classCount` classes with the given `probability`. For a
/// fixed `seed` and `split`, a replaced label remains replaced if `labels` is extended or `probability` increases.
Vector applyLabelNoise(Vector labels, Index classCount, double probability, Seed seed, Split split);

/// Returns `rowCount` standard normal values for `seed` and `split`, which synthetic data uses as its noise. A smaller
/// `rowCount` gives a prefix of the same sequence.
Vector sampleUnitNoise(Seed seed, Split split, Index rowCount);

} // namespace gac
