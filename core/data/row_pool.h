#pragma once

#include "core/data/dataset.h"
#include "core/data/row_splitter.h"
#include "core/data/source.h"

namespace gac {

/// A source with a finite set of rows loaded from a file. Each seed samples disjoint training and test sets from them.
class RowPool : public DataSource {
public:
    DataShape getShape(const Settings& settings) const final;
    std::unique_ptr<Sampler> makeSampler(Seed seed) const final;

    /// The user-visible description of the default value of `data.n`.
    static constexpr const char* defaultRowCountDescription = "two thirds of the samples, at most 300";

protected:
    /// Initializes the train/test split from `data.split` and `groups`, which is empty or contains each row's group
    /// index. Requires that `responses_` is set.
    void configureSplit(const Settings& settings, std::vector<Index> groups);

    virtual Index getFeatureCount(const Settings& settings) const = 0;
    /// Returns the feature values of `rows`, with NaN for missing values.
    virtual RowMajorMatrix getFeatureRows(std::span<const Index> rows, const Settings& settings) const = 0;

    Vector responses_;           ///< The target value or class index of each row.
    Index classCount_ = 0;       ///< The number of classes; 0 for regression.
    Index testFileRowCount_ = 0; ///< The number of trailing rows that come from a test file.

private:
    class RowSampler;
    DataShape computeDimensions(const Settings& settings) const;

    RowSplitter splitter_;
};

} // namespace gac
