#pragma once

#include "core/math/random.h"

namespace gac {

/// Divides the rows of a file into training and test rows, for each seed.
class RowSplitter {
public:
    RowSplitter() = default;

    /// Creates a splitter for `rowCount` rows, of which the last `testFileRowCount` come from a test file. `groups` is
    /// empty, or contains each row's group index, numbered from 0 in order of first appearance. A group is never
    /// divided by the split. If `isOrdered` is true, the rows are not shuffled.
    RowSplitter(Index rowCount, Index testFileRowCount, bool isOrdered, std::vector<Index> groups);

    Index getMaxTrainCount() const;

    /// Returns the number of test rows that is available for every seed, given `trainCount` training rows.
    Index getMaxTestCount(Index trainCount) const;

    /// Returns the permutation of the row indices for `seed`, which starts with `trainCount` training rows and ends
    /// with the test rows. It is the identity if `shuffles` is false. Without groups, it does not depend on
    /// `trainCount`.
    std::vector<Index> orderRows(Seed seed, Index trainCount, bool shuffles) const;

    /// Returns the group index of each of `rows`, or an empty vector if the rows are not grouped.
    std::vector<Index> getGroups(std::span<const Index> rows) const;

    bool splitsByGroup() const { return !groups_.empty() && testFileRowCount_ == 0; }

private:
    /// Returns the minimum total row count of the training groups. Unless the split is ordered, it is raised from
    /// `trainCount` to 2/3 of `rowCount_`, up to getMaxTrainCount(), so that a small training set spans multiple
    /// groups.
    Index getTrainPoolSize(Index trainCount) const;

    Index rowCount_ = 0, testFileRowCount_ = 0;
    bool isOrdered_ = false;
    std::vector<Index> groups_, groupSizes_;
    Index minGroupSize_ = 1, maxGroupSize_ = 1, groupSizeDivisor_ = 1;
};

} // namespace gac
