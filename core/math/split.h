#pragma once

#include "core/math/matrix.h"

namespace gac {

enum class Split { Train, Test };

/// A pair of values, for the training set and the test set.
template <class T>
struct PerSplit {
    T train{}, test{};

    const T& operator[](Split split) const { return split == Split::Train ? train : test; }
    T& operator[](Split split) { return split == Split::Train ? train : test; }
};

using TrainTestMatrices = PerSplit<Matrix>;
using RowCounts = PerSplit<Index>;

inline TrainTestMatrices takeFirstRows(const TrainTestMatrices& matrices, RowCounts rowCounts) {
    return {matrices.train.topRows(rowCounts.train), matrices.test.topRows(rowCounts.test)};
}

} // namespace gac
