#include "core/math/gemm.h"

#include "core/math/double_double.h"

#include <cassert>
#include <cstring>

namespace gac {
namespace {

// The tile dimensions are chosen so that a result tile stays in vector registers while a panel of the left operand is
// streamed. AVX-512 and Arm have 32 vector registers, which allows 8 columns.
constexpr int tileRegisterCount = 3, tileColumnCount = EIGEN_ARCH_DEFAULT_NUMBER_OF_REGISTERS >= 32 ? 8 : 4;
constexpr int registerBytes = sizeof(Eigen::internal::packet_traits<double>::type), cacheLineBytes = 64;
constexpr Index depthBlockSize = 192, columnBlockSize = 384, cancellationCheckInterval = 4096;
constexpr Index minRowsPerTask = 96;
constexpr double minWorkPerThread = 1e6; // The minimum multiplication count per thread, which takes about 20 µs.

template <class T>
constexpr Index simdWidth = registerBytes / sizeof(T);

template <class T>
struct GemmTile {
    const T* left;
    Index leftStride;
    const T* right;
    Index rightRowStride, rightColStride;
    T* result;
    Index resultStride, rowCount, depth;
    UpdateMode update;
    bool prefetchesResult; ///< True if the result matrix has more than 65536 elements and so exceeds the L2 cache.
};

template <class T, int RegisterCount, int ColumnCount>
void multiplyTile(const GemmTile<T>& tile) {
    using Packet = typename Eigen::internal::packet_traits<T>::type;
    const auto loadPacket = [](const T* source) { return Eigen::internal::ploadu<Packet>(source); };

    if (tile.prefetchesResult) // Prefetch `tile.result` while the accumulation loop runs.
        for (int j = 0; j < ColumnCount; ++j)
            for (int byte = 0; byte <= RegisterCount * registerBytes; byte += cacheLineBytes)
                __builtin_prefetch(reinterpret_cast<const char*>(tile.result + j * tile.resultStride) + byte, 1);

    Packet sums[ColumnCount][RegisterCount] = {}; // NOLINT(*-avoid-c-arrays): std::array drops the vector attribute
    const T* left = tile.left;
    const T* right = tile.right;
    for (Index k = 0; k < tile.depth; ++k, left += tile.leftStride, right += tile.rightRowStride) {
#pragma GCC unroll 8
        for (int j = 0; j < ColumnCount; ++j) {
            const Packet factor = Eigen::internal::pset1<Packet>(right[j * tile.rightColStride]);
#pragma GCC unroll 3
            for (int r = 0; r < RegisterCount; ++r) // pmadd() is an explicit fused multiply-add; see multiply_add.h.
                sums[j][r] = Eigen::internal::pmadd(loadPacket(left + r * simdWidth<T>), factor, sums[j][r]);
        }
    }

    const T sign = tile.update == UpdateMode::Subtract ? -1 : 1;
    const bool accumulates = tile.update != UpdateMode::Assign;
    const Index rowCount = tile.rowCount, stride = tile.resultStride;
    T* const result = tile.result;
#pragma GCC unroll 8
    for (int j = 0; j < ColumnCount; ++j) {
#pragma GCC unroll 3
        for (int r = 0; r < RegisterCount; ++r) {
            T* const out = result + j * stride + r * simdWidth<T>;
            if (r + 1 < RegisterCount || rowCount == RegisterCount * simdWidth<T>) {
                const Packet value = accumulates ? loadPacket(out) + sign * sums[j][r] : sums[j][r];
                std::memcpy(out, &value, sizeof value);
                continue;
            }
            std::array<T, simdWidth<T>> buffer;
            const Packet value = sign * sums[j][r];
            std::memcpy(buffer.data(), &value, sizeof value);
            const int activeCount = int(rowCount - r * simdWidth<T>);
#pragma omp simd
            for (int i = 0; i < int(simdWidth<T>); ++i) // A fixed-length conditional loop compiles to one masked store.
                if (i < activeCount)
                    out[i] = accumulates ? out[i] + buffer[i] : buffer[i];
        }
    }
}

template <class T, int ColumnCount = tileColumnCount>
void multiplyColumns(GemmTile<T> tile, Index columnCount) {
    if (columnCount >= ColumnCount) {
        if (tile.rowCount > 2 * simdWidth<T>)
            multiplyTile<T, 3, ColumnCount>(tile);
        else if (tile.rowCount > simdWidth<T>)
            multiplyTile<T, 2, ColumnCount>(tile);
        else
            multiplyTile<T, 1, ColumnCount>(tile);
        tile.right += ColumnCount * tile.rightColStride;
        tile.result += ColumnCount * tile.resultStride;
        columnCount -= ColumnCount;
    }
    if constexpr (ColumnCount > 1)
        if (columnCount > 0)
            multiplyColumns<T, ColumnCount / 2>(tile, columnCount);
}

/// Copies the `rows` × `cols` block at `source` into `panel`, zero-padding each column to `Height` elements.
template <int Height, class T>
void packPanel(T* __restrict panel, const T* source, Index rows, Index cols, Index rowStride, Index colStride) {
    for (Index k = 0; k < cols; ++k, panel += Height, source += colStride) {
        if (rowStride == 1 && rows == Height) {
            std::memcpy(panel, source, Height * sizeof(T));
        } else if (rowStride == 1) {
#pragma omp simd
            for (int i = 0; i < Height; ++i)
                panel[i] = i < int(rows) ? source[i] : 0;
        } else {
            std::fill_n(panel, Height, T(0));
            for (Index i = 0; i < rows; ++i)
                panel[i] = source[i * rowStride];
        }
    }
}

/// Returns the subrange of `depth` in which `columns` of the right operand can be nonzero.
IndexRange getNonzeroDepth(IndexRange depth, IndexRange columns, TriangularStructure triangle) {
    const Index start =
        triangle == TriangularStructure::LowerRight ? std::max(depth.start, columns.start) : depth.start;
    const Index end = triangle == TriangularStructure::UpperRight ? std::min(depth.end(), columns.end()) : depth.end();
    return {start, end - start};
}

template <class T>
struct BlockedProduct {
    Eigen::Ref<MatrixX<T>>& result;
    const MatrixOperand<T>& left;
    const MatrixOperand<T>& right;
    TriangularStructure triangle;

    void multiplyBlock(IndexRange rowSpan, IndexRange columns, IndexRange depth, UpdateMode update) const {
        constexpr Index height = tileRegisterCount * simdWidth<T>;
        alignas(64) std::array<T, height * depthBlockSize> panel;

        // Pack `right` if `right.rowStride` exceeds 256, to avoid repeating its cache misses for every panel of `left`.
        const bool packsRight = rowSpan.size > 4 * height && right.rowStride > 256;
        VectorX<T> packed(packsRight ? depth.size * columnBlockSize : 0);
        for (Index j = 0; packsRight && j < columns.size; j += tileColumnCount)
            packPanel<tileColumnCount>(&packed[j * depth.size], right.getPointer(depth.start, columns.start + j),
                                       std::min<Index>(tileColumnCount, columns.size - j), depth.size, right.colStride,
                                       right.rowStride);

        for (Index i = rowSpan.start; i < rowSpan.end(); i += height) {
            if (i % cancellationCheckInterval + height >= cancellationCheckInterval)
                throwIfCancelled();
            const Index rowCount = std::min(height, rowSpan.end() - i);
            const bool skipsLeftPacking = left.rowStride == 1 && rowCount % simdWidth<T> == 0 &&
                                          (left.colStride <= 256 || columns.size <= 2 * Index(tileColumnCount));
            if (!skipsLeftPacking)
                packPanel<height>(panel.data(), left.getPointer(i, depth.start), rowCount, depth.size, left.rowStride,
                                  left.colStride);
            const Index end =
                triangle == TriangularStructure::LowerResult ? std::min(columns.end(), i + rowCount) : columns.end();
            for (Index j = columns.start; j < end; j += tileColumnCount) {
                const IndexRange tileSpan{j, std::min<Index>(tileColumnCount, columns.end() - j)};
                const IndexRange nonzeroSpan = getNonzeroDepth(depth, tileSpan, triangle);
                if (nonzeroSpan.size <= 0)
                    continue;
                const Index depthOffset = nonzeroSpan.start - depth.start;
                multiplyColumns<T>(
                    {.left = skipsLeftPacking ? left.getPointer(i, nonzeroSpan.start) : &panel[depthOffset * height],
                     .leftStride = skipsLeftPacking ? left.colStride : height,
                     .right = packsRight ? &packed[(j - columns.start) * depth.size + depthOffset * tileColumnCount]
                                         : right.getPointer(nonzeroSpan.start, j),
                     .rightRowStride = packsRight ? tileColumnCount : right.rowStride,
                     .rightColStride = packsRight ? 1 : right.colStride,
                     .result = &result(i, j),
                     .resultStride = result.outerStride(),
                     .rowCount = rowCount,
                     .depth = nonzeroSpan.size,
                     .update = update,
                     .prefetchesResult = result.outerStride() * result.cols() > 65536},
                    tileSpan.size);
            }
        }
    }

    void computeResultBlock(IndexRange rowSpan, IndexRange columns, UpdateMode update) const {
        if (triangle == TriangularStructure::LowerResult && rowSpan.start < columns.start)
            rowSpan = {columns.start, rowSpan.end() - columns.start};
        forEachBlock(rowSpan.size > 0 ? left.cols : 0, depthBlockSize, [&](IndexRange depth) {
            if (getNonzeroDepth(depth, columns, triangle).size > 0)
                multiplyBlock(rowSpan, columns, depth,
                              depth.start > 0 && update == UpdateMode::Assign ? UpdateMode::Add : update);
        });
    }
};

template <>
void BlockedProduct<DoubleDouble>::multiplyBlock(IndexRange rowSpan, IndexRange columns, IndexRange depth,
                                                 UpdateMode update) const {
    std::vector<DoubleDoublePack> panel(depth.size);
    forEachBlock(rowSpan.size, DoubleDoublePack::size, [&](IndexRange packSpan) {
        const Index firstRow = rowSpan.start + packSpan.start;
        for (Index k = 0; k < depth.size; ++k)
            panel[k].load(left.getPointer(firstRow, depth.start + k), packSpan.size, left.rowStride);
        const Index end = triangle == TriangularStructure::LowerResult
                              ? std::min(columns.end(), firstRow + packSpan.size)
                              : columns.end();
        for (Index j = columns.start; j < end; ++j) {
            const IndexRange nonzeroSpan = getNonzeroDepth(depth, {j, 1}, triangle);
            if (nonzeroSpan.size <= 0)
                continue;
            DoubleDoublePack sum;
            sum.load(&result(firstRow, j), update == UpdateMode::Assign ? 0 : packSpan.size, 1);
            sum.addProducts(std::span(panel).subspan(nonzeroSpan.start - depth.start, nonzeroSpan.size),
                            right.getPointer(nonzeroSpan.start, j), right.rowStride,
                            update == UpdateMode::Subtract ? -1 : 1);
            sum.store(&result(firstRow, j), packSpan.size);
        }
    });
}

/// Updates `result` with `left` × `right` for a single-column `right`. Each element of `left` is read once, so tiling
/// has no benefit and Eigen's matrix-vector product is used.
template <class T>
void multiplyVector(Eigen::Ref<MatrixX<T>>& result, const MatrixOperand<T>& left, const MatrixOperand<T>& right,
                    UpdateMode update) {
    const T sign = update == UpdateMode::Subtract ? -1 : 1;
    using StridedMap = Eigen::Map<const MatrixX<T>, 0, Eigen::OuterStride<>>;
    const Eigen::Map<const VectorX<T>> vector(right.data, right.rows);
    const Index height = std::max<Index>(left.rowStride == 1 ? 512 : 16, getColumnsPerTask(left.cols) / 16 * 16);
    forEachBlockInParallel(left.rows, height, [&](IndexRange rows) {
        auto resultSegment = result.col(0).segment(rows.start, rows.size);
        if (update == UpdateMode::Assign)
            resultSegment.setZero();
        if (left.rowStride == 1)
            resultSegment.noalias() +=
                sign * StridedMap(left.getPointer(rows.start, 0), rows.size, left.cols, left.colStride) * vector;
        else
            resultSegment.noalias() +=
                sign * StridedMap(left.getPointer(rows.start, 0), left.cols, rows.size, left.rowStride).transpose() *
                vector;
    });
}

} // namespace

template <class T> // NOLINTNEXTLINE(performance-unnecessary-value-param): a Ref is a view
void multiplyMatrices(std::type_identity_t<Eigen::Ref<MatrixX<T>>> result, MatrixOperand<T> left,
                      MatrixOperand<T> right, UpdateMode update, TriangularStructure triangle) {
    assert(left.cols == right.rows);
    assert(result.rows() == left.rows && result.cols() == right.cols);
    if constexpr (std::is_floating_point_v<T>)
        if (right.cols == 1 && right.rowStride == 1 && left.cols > 0)
            return multiplyVector(result, left, right, update);
    multiplyWithTiling<T>(result, left, right, update, triangle);
}

template <class T>
void multiplyWithTiling(std::type_identity_t<Eigen::Ref<MatrixX<T>>> result, MatrixOperand<T> left,
                        MatrixOperand<T> right, UpdateMode update, TriangularStructure triangle) {
    assert(left.cols == right.rows);
    assert(result.rows() == left.rows && result.cols() == right.cols);
    if (update == UpdateMode::Assign && (left.cols == 0 || triangle == TriangularStructure::LowerRight)) {
        assignInParallel(result, MatrixX<T>::Zero(result.rows(), result.cols()));
        update = UpdateMode::Add;
    }
    if (result.size() == 0 || left.cols == 0)
        return;

    const BlockedProduct<T> blockedProduct{result, left, right, triangle};
    const double work = double(result.size()) * double(left.cols) * (std::is_floating_point_v<T> ? 1 : 8);
    if (work < 2 * minWorkPerThread)
        return forEachBlock(right.cols, columnBlockSize, [&](IndexRange columns) {
            blockedProduct.computeResultBlock({0, left.rows}, columns, update);
        });
    // The summation order of an entry does not depend on how `result` is partitioned, so `targetTaskCount` may depend
    // on getIdleThreadCount(). Without idle threads, `rowBlockCount` = 1 is fastest.
    const Index columnBlockCount = countBlocks(right.cols, columnBlockSize);
    const Index targetTaskCount = std::min(1 + 7 * getIdleThreadCount(), Index(work / minWorkPerThread));
    const Index height =
        countBlocks(countBlocks(left.rows, countBlocks(targetTaskCount, columnBlockCount)), minRowsPerTask) *
        minRowsPerTask;
    const Index rowBlockCount = countBlocks(left.rows, height);
    parallelFor(rowBlockCount * columnBlockCount, [&](Index taskIndex) {
        blockedProduct.computeResultBlock(getBlockSpan(taskIndex % rowBlockCount, left.rows, height),
                                          getBlockSpan(taskIndex / rowBlockCount, right.cols, columnBlockSize), update);
    });
}

Matrix IncrementalProduct::operator()(MatrixOperand<double> left, MatrixOperand<double> right,
                                      TriangularStructure triangle) {
    const auto addTerms = [&](Matrix& sum, IndexRange terms) {
        MatrixOperand<double> leftBlock = left, rightBlock = right;
        leftBlock.data = left.getPointer(0, terms.start);
        rightBlock.data = right.getPointer(terms.start, 0);
        leftBlock.cols = rightBlock.rows = terms.size;
        multiplyMatrices<double>(sum, leftBlock, rightBlock, UpdateMode::Add, triangle);
    };
    const Index fullBlockTermCount = left.cols / depthBlockSize * depthBlockSize;
    if (fullBlockTermCount < summedTermCount_ || sum_.size() == 0) {
        sum_ = evaluateInParallel(Matrix::Zero(left.rows, right.cols));
        summedTermCount_ = 0;
    }
    addTerms(sum_, {summedTermCount_, fullBlockTermCount - summedTermCount_});
    summedTermCount_ = fullBlockTermCount;
    Matrix result = evaluateInParallel(sum_);
    addTerms(result, {fullBlockTermCount, left.cols - fullBlockTermCount});
    if (triangle == TriangularStructure::LowerResult)
        symmetrizeFromLower(result);
    return result;
}

template void multiplyMatrices<float>(Eigen::Ref<MatrixX<float>>, MatrixOperand<float>, MatrixOperand<float>,
                                      UpdateMode, TriangularStructure);
template void multiplyMatrices<double>(Eigen::Ref<Matrix>, MatrixOperand<double>, MatrixOperand<double>, UpdateMode,
                                       TriangularStructure);
template void multiplyMatrices<DoubleDouble>(Eigen::Ref<MatrixX<DoubleDouble>>, MatrixOperand<DoubleDouble>,
                                             MatrixOperand<DoubleDouble>, UpdateMode, TriangularStructure);
template void multiplyWithTiling<double>(Eigen::Ref<Matrix>, MatrixOperand<double>, MatrixOperand<double>, UpdateMode,
                                         TriangularStructure);
template void multiplyWithTiling<DoubleDouble>(Eigen::Ref<MatrixX<DoubleDouble>>, MatrixOperand<DoubleDouble>,
                                               MatrixOperand<DoubleDouble>, UpdateMode, TriangularStructure);

} // namespace gac
