#pragma once

#include "core/data/dataset.h"
#include "core/data/source.h"

namespace gac {

/// A data source for cross-validation on the training rows of one sampled dataset. Seed `seed + k` selects fold k. A
/// fold's test rows are held-out training rows; the dataset's actual test rows are never used.
///
/// A group is never divided between the training and validation rows of a fold. With `data.split=ordered`, the
/// validation rows are consecutive blocks counted from the end, and a fold trains only on the rows before its block.
class CrossValidationSource : public DataSource {
public:
    /// Throws an InputError if no fold has at least 2 training samples and 1 validation sample.
    CrossValidationSource(const DataSource& source, const Settings& settings, Seed seed);

    /// The maximum total number of validation rows. Folds beyond this total are dropped to save computation time,
    /// except that the first fold is always used.
    static constexpr Index sufficientValidationRowCount = 600;

    int getFoldCount() const { return int(folds_.size()); }
    Index getValidationRowCount() const;

    /// Returns the minimum training and validation row counts over all folds.
    DataShape getShape(const Settings&) const override { return shape_; }
    std::unique_ptr<Sampler> makeSampler(Seed seed) const override;

private:
    using FoldRows = PerSplit<std::vector<Index>>;
    class FoldSampler;

    void makeRandomFolds(Seed seed);
    void makeGroupFolds(Seed seed);
    void makeOrderedFolds();

    Dataset data_;
    DataShape shape_;
    std::vector<FoldRows> folds_;
};

} // namespace gac
