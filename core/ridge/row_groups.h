#pragma once

#include "core/math/double_double.h"

namespace gac {

/// Groups identical training samples, which would make the kernel matrix singular. Each group is merged into one sample
/// with the weight √(group size) and the mean response, which leaves the fit unchanged.
class RowGroups {
public:
    explicit RowGroups(const MatrixView& inputs);
    /// Creates one group for each of `rowCount` samples. Duplicate samples are then not merged, which leaves the fit
    /// unchanged but increases the condition number of K + λI.
    explicit RowGroups(Index rowCount);

    Index size() const { return std::ssize(firstRows_); }
    const std::vector<Index>& firstRows() const { return firstRows_; }

    /// Returns the square root of each group's size.
    template <class T>
    VectorX<T> computeWeights() const {
        if (groupSizes_.size() == std::ssize(groupIndices_))
            return VectorX<T>::Ones(size());
        return groupSizes_.cast<T>().cwiseSqrt();
    }

    /// Returns the first row of each group in `rows`.
    template <class T>
    MatrixX<T> selectDistinctRows(const MatrixViewX<T>& rows) const {
        return evaluateInParallel(
            MatrixX<T>::NullaryExpr(size(), rows.cols(), [&](Index i, Index j) { return rows(firstRows_[i], j); }));
    }

    /// Returns the mean of `responses` in each group, multiplied by the square root of the group's size.
    template <class T>
    MatrixX<T> mergeResponses(const Matrix& responses) const {
        return computeWeights<T>().asDiagonal() * computeMeans<T>(responses);
    }

    /// Returns the residual of each row of `responses`, given the `residuals` of the merged problem.
    template <class T>
    Matrix expandResiduals(const MatrixX<T>& residuals, const Matrix& responses) const {
        if (size() == responses.rows())
            return toDouble(residuals);
        const MatrixX<T> unweighted = computeWeights<T>().cwiseInverse().asDiagonal() * residuals;
        const MatrixX<T> withinGroupResiduals =
            responses.cast<T>() - computeMeans<T>(responses)(groupIndices_, Eigen::indexing::all);
        return toDouble(withinGroupResiduals + unweighted(groupIndices_, Eigen::indexing::all));
    }

private:
    /// Returns the mean of `responses` in each group. Sums offsets from the group's first response, so that the mean of
    /// equal responses is exact.
    template <class T>
    MatrixX<T> computeMeans(const Matrix& responses) const {
        MatrixX<T> result = responses(firstRows_, Eigen::indexing::all).cast<T>();
        for (Index i = 0; size() < responses.rows() && i < responses.rows(); ++i) {
            const Index group = groupIndices_[i];
            result.row(group) +=
                (responses.row(i).cast<T>() - responses.row(firstRows_[group]).cast<T>()) / T(groupSizes_[group]);
        }
        return result;
    }

    std::vector<Index> firstRows_, groupIndices_;
    Vector groupSizes_;
};

} // namespace gac
