#include "core/math/distances.h"

#include "core/math/double_double.h"
#include "core/math/gemm.h"

#include <cassert>

namespace gac {

template <class T>
MatrixX<T> computeDirectSquaredDistances(const ConstMatrixRef& a, const ConstMatrixRef& b) {
    assert(a.cols() == b.cols());
    constexpr Index rowBlockSize = 128; // A block of `rowBlockSize` rows of `a` fits in the CPU cache.
    MatrixX<T> distances = evaluateInParallel(MatrixX<T>::Zero(a.rows(), b.rows()));
    forEachBlockInParallel(a.rows(), rowBlockSize, [&](IndexRange rows) {
        for (Index j = 0; j < b.rows(); ++j) {
            if (j % 16 == 0)
                throwIfCancelled();
            for (Index k = 0; k < a.cols(); ++k) {
                const double* __restrict aValues = a.col(k).data() + rows.start;
                T* __restrict sums = &distances(rows.start, j);
                const double bValue = b(j, k);
                for (Index i = 0; i < rows.size; ++i)
                    sums[i] += (T(aValues[i]) - bValue) * (T(aValues[i]) - bValue);
            }
        }
    });
    return distances;
}

Matrix computeSquaredDistances(const ConstMatrixRef& a, const ConstMatrixRef& b) {
    assert(a.cols() == b.cols());
    if (a.cols() < 8)
        return computeDirectSquaredDistances<double>(a, b);
    const Eigen::RowVectorXd center = b.colwise().mean();
    const bool isSelfDistance = a.data() == b.data() && a.rows() == b.rows();
    const Matrix left = evaluateInParallel(a.rowwise() - center),
                 right = isSelfDistance ? Matrix() : evaluateInParallel(b.rowwise() - center);
    const Vector leftSquaredNorms = computeRowSquaredNorms(left),
                 rightSquaredNorms = isSelfDistance ? leftSquaredNorms : computeRowSquaredNorms(right);
    Matrix distances = isSelfDistance ? computeGramMatrix(left) : computeProduct(left, right.transpose());
    forEachBlockInParallel(b.rows(), getColumnsPerTask(a.rows()), [&](IndexRange columnSpan) {
        for (Index j = columnSpan.start; j < columnSpan.end(); ++j) {
            const auto squaredNormSums = leftSquaredNorms.array() + rightSquaredNorms[j];
            auto column = distances.col(j).array();
            column = squaredNormSums - 2 * column;
            if (isSelfDistance)
                column[j] = HUGE_VAL; // Exclude the diagonal from the cancellation check.
            if ((16 * column - squaredNormSums).minCoeff() < 0)
                for (Index i = 0; i < a.rows(); ++i) // Recompute the distances that lost precision to cancellation.
                    if (16 * column[i] < squaredNormSums[i])
                        column[i] = (a.row(i) - b.row(j)).squaredNorm();
            if (isSelfDistance)
                column[j] = 0;
        }
    });
    return distances;
}

template Matrix computeDirectSquaredDistances<double>(const ConstMatrixRef&, const ConstMatrixRef&);
template MatrixX<DoubleDouble> computeDirectSquaredDistances<DoubleDouble>(const ConstMatrixRef&,
                                                                           const ConstMatrixRef&);

} // namespace gac
