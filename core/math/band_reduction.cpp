#include "core/math/band_reduction.h"

#include "core/math/gemm.h"
#include "core/math/householder.h"

#include <cassert>

namespace gac {
namespace {

constexpr Index bandWidth = 24, minBandReductionSize = 256; // Both constants were tuned by benchmarking.

/// Returns A × `columns`, where A is the symmetric matrix stored in the lower triangle of `lower`.
Matrix multiplySymmetricByPanel(const MatrixRef& lower, const Matrix& columns) {
    const Matrix rows = columns.transpose();
    Matrix result(columns.rows(), columns.cols());
    forEachBlockInParallel(lower.rows(), 96, [&](IndexRange rowSpan) {
        const Index trailingRowCount = lower.rows() - rowSpan.end();
        const Matrix diagonalBlock =
            lower.block(rowSpan.start, rowSpan.start, rowSpan.size, rowSpan.size).selfadjointView<Eigen::Lower>();
        Matrix partialProduct = computeProduct(rows.middleCols(rowSpan.start, rowSpan.size), diagonalBlock);
        multiplyMatrices<double>(partialProduct, rows.rightCols(trailingRowCount),
                                 lower.block(rowSpan.end(), rowSpan.start, trailingRowCount, rowSpan.size),
                                 UpdateMode::Add);
        result.middleRows(rowSpan.start, rowSpan.size) = partialProduct.transpose();
        multiplyMatrices<double>(result.middleRows(rowSpan.start, rowSpan.size),
                                 lower.block(rowSpan.start, 0, rowSpan.size, rowSpan.start),
                                 columns.topRows(rowSpan.start), UpdateMode::Add);
    });
    return result;
}

void reduceToSymmetricBand(Matrix& lower) {
    for (Index start = 0, trailingSize = lower.rows() - bandWidth; trailingSize > 1;
         start += bandWidth, trailingSize -= bandWidth) {
        const BlockReflector q = factorizeQrInPlace(lower.block(start + bandWidth, start, trailingSize, bandWidth));
        // Update the trailing matrix A to QᵀAQ = A − VWᵀ − WVᵀ, where V is `q.v` and W is `w`.
        Matrix w = multiplySymmetricByPanel(lower.bottomRightCorner(trailingSize, trailingSize), q.y);
        multiplyMatrices<double>(w, q.v, Matrix(computeProduct(q.y.transpose(), w) / 2), UpdateMode::Subtract);
        Matrix leftFactor(trailingSize, 2 * w.cols()), rightFactor(2 * w.cols(), trailingSize);
        leftFactor << q.v, w;
        rightFactor << w.transpose(), q.v.transpose();
        multiplyMatrices<double>(lower.bottomRightCorner(trailingSize, trailingSize), leftFactor, rightFactor,
                                 UpdateMode::Subtract, TriangularStructure::LowerResult);
    }
}

void reduceToUpperBand(Matrix& matrix) {
    forEachBlock(matrix.cols(), bandWidth, [&](IndexRange panel) {
        const Index rowCount = matrix.rows() - panel.start, trailingSize = rowCount - panel.size;
        const BlockReflector leftReflector =
            factorizeQrInPlace(matrix.block(panel.start, panel.start, rowCount, panel.size));
        if (trailingSize == 0)
            return;
        leftReflector.multiplyColumnsByInverse(matrix.bottomRightCorner(rowCount, trailingSize));
        auto rowPanel = matrix.block(panel.start, panel.end(), panel.size, trailingSize);
        Matrix transposedPanel = rowPanel.transpose();
        factorizeQrInPlace(transposedPanel).multiplyRows(matrix.bottomRightCorner(trailingSize, trailingSize));
        rowPanel = transposedPanel.transpose();
    });
}

} // namespace

// This function uses bulge chasing: each reflector creates a bulge further down the band, and the next reflector
// eliminates the bulge's first column. If n < `minBandReductionSize`, the bandwidth is n, so one reflector per column
// suffices.
void reduceToTridiagonal(Matrix& matrix) {
    assert(matrix.rows() == matrix.cols());
    const Index n = matrix.rows(), width = n < minBandReductionSize ? n : bandWidth;
    if (width < n)
        reduceToSymmetricBand(matrix);
    HouseholderReflector reflector(n);
    for (Index passIndex = 0; passIndex + 2 < n; ++passIndex) {
        throwIfCancelled();
        for (Index column = passIndex, start = passIndex + 1; start < n; column = std::exchange(start, start + width)) {
            const Index size = std::min(width, n - start), trailingRowCount = std::min(width, n - start - size);
            reflector.annihilateTail(matrix.col(column).segment(start, size));
            reflector.applyFromLeft(matrix.block(start, column + 1, size, start - column - 1));
            reflector.applyFromBothSides(matrix.block(start, start, size, size));
            reflector.applyFromRight(matrix.block(start + size, start, trailingRowCount, size));
        }
    }
}

void reduceToBidiagonal(Matrix& matrix) {
    assert(matrix.rows() == matrix.cols());
    const Index n = matrix.rows(), width = n < minBandReductionSize ? n : bandWidth;
    HouseholderReflector reflector(n);
    const auto eliminateColumn = [&](Index start) {
        const Index size = std::min(width, n - start);
        reflector.annihilateTail(matrix.col(start).segment(start, size));
        reflector.applyFromLeft(matrix.block(start, start + 1, size, std::min(2 * width, n - start) - 1));
    };
    if (width < n)
        reduceToUpperBand(matrix);
    eliminateColumn(0);
    for (Index passIndex = 0; passIndex + 2 < n; ++passIndex) {
        throwIfCancelled();
        for (Index row = passIndex, start = passIndex + 1; start < n; row = std::exchange(start, start + width)) {
            const Index size = std::min(width, n - start);
            reflector.annihilateTail(matrix.row(row).segment(start, size).transpose());
            reflector.applyFromRight(matrix.block(row + 1, start, start + size - row - 1, size));
            eliminateColumn(start);
        }
    }
}

} // namespace gac
