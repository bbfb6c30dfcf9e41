#pragma once

#include "core/platform/thread_pool.h"

#include <Eigen/Core>
#include <cassert>

namespace gac {

template <class T>
using MatrixX = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T>
using VectorX = Eigen::Matrix<T, Eigen::Dynamic, 1>;

using Matrix = MatrixX<double>;
using Vector = VectorX<double>;
using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Returns an uninitialized `rows` × `cols` matrix. Calls preferLargePages() on its storage to reduce page faults.
template <class T = double>
MatrixX<T> allocateMatrix(Index rows, Index cols) {
    MatrixX<T> matrix(rows, cols);
    preferLargePages(matrix.data(), matrix.size() * sizeof(T));
    return matrix;
}

/// A non-owning view of contiguous columns of a matrix.
template <class T>
using MatrixViewX = Eigen::Map<const MatrixX<T>>;
using MatrixView = MatrixViewX<double>;

/// Returns a view of the first `cols` columns of `matrix`, or of all columns if `cols` is negative.
template <class T>
MatrixViewX<T> makeMatrixView(const MatrixX<T>& matrix, Index cols = -1) {
    assert(cols <= matrix.cols());
    return {matrix.data(), matrix.rows(), cols < 0 ? matrix.cols() : cols};
}

template <class Derived>
std::vector<double> toStdVector(const Eigen::DenseBase<Derived>& values) {
    const Matrix dense = values;
    return {dense.data(), dense.data() + dense.size()};
}

inline Vector toEigenVector(const std::vector<double>& numbers) {
    return Vector::Map(numbers.data(), std::ssize(numbers));
}

/// The half-open range [start, start + size) of row or column indices.
struct IndexRange {
    Index start = 0;
    Index size = 0;

    Index end() const { return start + size; }
    bool operator==(const IndexRange&) const = default;
};

inline Index countBlocks(Index totalSize, Index blockSize) {
    return (totalSize + blockSize - 1) / blockSize;
}

/// Returns block `blockIndex` of the partition of [0, totalSize) into blocks of `blockSize`. The last block may be
/// smaller.
inline IndexRange getBlockSpan(Index blockIndex, Index totalSize, Index blockSize) {
    return {blockIndex * blockSize, std::min(blockSize, totalSize - blockIndex * blockSize)};
}

/// Calls `visitBlock` for each block of [0, totalSize) in order, checking for cancellation before each block.
template <class Visitor>
void forEachBlock(Index totalSize, Index blockSize, Visitor visitBlock) {
    for (Index blockIndex = 0; blockIndex < countBlocks(totalSize, blockSize); ++blockIndex) {
        throwIfCancelled();
        visitBlock(getBlockSpan(blockIndex, totalSize, blockSize));
    }
}

/// Calls `visitBlock` for each block of [0, totalSize) in unspecified order, using the idle threads.
template <class Visitor>
void forEachBlockInParallel(Index totalSize, Index blockSize, Visitor visitBlock) {
    if (totalSize <= blockSize)
        return forEachBlock(totalSize, blockSize, visitBlock);
    parallelFor(countBlocks(totalSize, blockSize),
                [&](Index blockIndex) { visitBlock(getBlockSpan(blockIndex, totalSize, blockSize)); });
}

/// Returns the sum of `sumBlock` over the blocks of [0, totalSize). The summation order is fixed, so the result does
/// not depend on the thread count.
template <class BlockSum>
double sumOverBlocksInParallel(Index totalSize, Index blockSize, BlockSum sumBlock) {
    Vector sums(countBlocks(totalSize, blockSize));
    forEachBlockInParallel(totalSize, blockSize,
                           [&](IndexRange block) { sums[block.start / blockSize] = sumBlock(block); });
    return sums.sum();
}

/// Returns the minimum number of columns per parallel task for a matrix with `rowCount` rows. A task of that size takes
/// about 50 µs.
inline Index getColumnsPerTask(Index rowCount) {
    return std::max<Index>(1, 131072 / std::max<Index>(1, rowCount));
}

/// Returns the number of columns of `rowCount` doubles that fit in 128 kB, which is half of a 256 kB L2 cache.
inline Index getColumnsPerCacheBlock(Index rowCount) {
    return std::max<Index>(1, 16384 / rowCount);
}

/// Assigns `source` to `destination` in blocks of getColumnsPerTask() columns, which run in parallel and check for
/// cancellation.
template <class Destination, class SourceExpression>
void assignInParallel(Destination&& destination, const SourceExpression& source) {
    forEachBlockInParallel(source.cols(), getColumnsPerTask(source.rows()), [&](IndexRange columnSpan) {
        destination.middleCols(columnSpan.start, columnSpan.size) =
            source.middleCols(columnSpan.start, columnSpan.size);
    });
}

/// Evaluates the Eigen `expression` into a new matrix with assignInParallel().
template <class Expression>
auto evaluateInParallel(const Expression& expression) {
    auto result = allocateMatrix<typename Expression::Scalar>(expression.rows(), expression.cols());
    assignInParallel(result, expression);
    return result;
}

/// Returns the squared norm of each row of `matrix` in one pass. Eigen's rowwise() would traverse `matrix` once per
/// SIMD packet of rows.
template <class Derived>
auto computeRowSquaredNorms(const Eigen::MatrixBase<Derived>& matrix) {
    auto squaredNorms = VectorX<typename Derived::Scalar>::Zero(matrix.rows()).eval();
    for (Index j = 0; j < matrix.cols(); ++j)
        squaredNorms += matrix.col(j).cwiseAbs2();
    return squaredNorms;
}

template <class T>
void symmetrizeFromLower(MatrixX<T>& matrix) {
    assert(matrix.rows() == matrix.cols());
    constexpr Index tileSize = 32; // One tile (8 kB of doubles) stays in the L1 cache during the transposed reads.
    forEachBlockInParallel(matrix.cols(), std::max(tileSize, getColumnsPerTask(matrix.rows())),
                           [&](IndexRange columnSpan) {
                               for (Index start = 0; start < columnSpan.end(); start += tileSize)
                                   for (Index j = columnSpan.start; j < columnSpan.end(); ++j)
                                       for (Index i = start; i < std::min(j, start + tileSize); ++i)
                                           matrix(i, j) = matrix(j, i);
                           });
}

} // namespace gac
