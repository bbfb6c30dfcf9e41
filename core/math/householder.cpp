#include "core/math/householder.h"

#include "core/math/gemm.h"

#include <Eigen/Householder>

namespace gac {
namespace {

/// Adds to `sum` the contribution of `columns` to the product Ax, where the symmetric matrix A is stored in the lower
/// triangle of `lower`. Each entry of `lower` is read once.
void addSymmetricProduct(double* __restrict sum, const MatrixRef& lower, const double* __restrict x,
                         IndexRange columns) {
    const Index n = lower.rows();
    for (Index j = columns.start; j < columns.end(); j += 4) {
        const Index diagonalBlockEnd = std::min(j + 4, n);
        for (Index k = j; k < diagonalBlockEnd; ++k) {
            sum[k] += lower(k, k) * x[k];
            for (Index i = k + 1; i < diagonalBlockEnd; ++i) {
                sum[i] += lower(i, k) * x[k];
                sum[k] += lower(i, k) * x[i];
            }
        }
        if (diagonalBlockEnd == n)
            return;
        const double *a = lower.col(j).data(), *b = lower.col(j + 1).data(), *c = lower.col(j + 2).data(),
                     *d = lower.col(j + 3).data();
        // Accumulate explicit partial sums in `dotProducts`, because the compiler might otherwise split the sums by
        // address alignment, which changes the rounding.
        constexpr Index simdWidth = 8;
        Eigen::Array<double, simdWidth, 4> dotProducts = Eigen::Array<double, simdWidth, 4>::Zero();
        const auto addRow = [&](Index i, Index simdIndex) {
            sum[i] += (a[i] * x[j] + b[i] * x[j + 1]) + (c[i] * x[j + 2] + d[i] * x[j + 3]);
            dotProducts(simdIndex, 0) += a[i] * x[i];
            dotProducts(simdIndex, 1) += b[i] * x[i];
            dotProducts(simdIndex, 2) += c[i] * x[i];
            dotProducts(simdIndex, 3) += d[i] * x[i];
        };
        Index i = diagonalBlockEnd;
        for (; i + simdWidth <= n; i += simdWidth)
#pragma omp simd
            for (Index simdIndex = 0; simdIndex < simdWidth; ++simdIndex)
                addRow(i + simdIndex, simdIndex);
        for (; i < n; ++i)
            addRow(i, 0);
        Eigen::Array4d::Map(sum + j) += dotProducts.colwise().sum().transpose();
    }
}

/// Sets `result` to the product of the symmetric matrix `lower` and `x`. `partialSums` is workspace with one column per
/// block, which makes the rounding independent of the thread count.
void multiplySymmetric(Eigen::Ref<Vector> result, const MatrixRef& lower, const double* x, Matrix& partialSums) {
    const Index n = lower.rows();
    const Index width = std::max(countBlocks(n, 4 * partialSums.cols()), countBlocks(getColumnsPerTask(n), 4)) * 4;
    const Index blockCount = countBlocks(n, width);
    forEachBlockInParallel(blockCount, 1, [&](IndexRange task) {
        // Consecutive calls decrease n by 1. Alternate the block order with the parity of n, so that each call starts
        // with the blocks of `lower` that are still in the CPU cache.
        const IndexRange block = getBlockSpan(n % 2 == 0 ? task.start : blockCount - 1 - task.start, n, width);
        auto partialSum = partialSums.col(block.start / width).head(n);
        partialSum.setZero();
        addSymmetricProduct(partialSum.data(), lower, x, block);
    });
    result = partialSums.col(0).head(n);
    for (Index block = 1; block < blockCount; ++block)
        result += partialSums.col(block).head(n);
}

} // namespace

/// Converts `vector_` to the Householder vector in place. Returns β, where the reflector maps the original `vector_` to
/// βe₁.
double HouseholderReflector::computeReflector() {
    auto v = vector_.head(size_);
    // Rescale `v` if `maxAbsValue` is outside [1e-100, 1e100], because underflow or overflow of the squared entries
    // would make the reflector non-orthogonal.
    const double maxAbsValue = v.lpNorm<Eigen::Infinity>();
    const double scale =
        maxAbsValue > 0 && (maxAbsValue < 1e-100 || maxAbsValue > 1e100) ? std::ldexp(1, std::ilogb(maxAbsValue)) : 1;
    if (scale != 1)
        v /= scale;
    double beta = 0;
    v.makeHouseholderInPlace(coefficient_, beta);
    v[0] = 1;
    return scale * beta;
}

void HouseholderReflector::applyFromLeft(MatrixRef block) {
    auto innerProducts = scratch_.head(block.cols());
    innerProducts.noalias() = coefficient_ * block.transpose() * vector();
    block.noalias() -= vector() * innerProducts.transpose();
}

void HouseholderReflector::applyFromRight(MatrixRef block) {
    auto innerProducts = scratch_.head(block.rows());
    innerProducts.noalias() = coefficient_ * block * vector();
    block.noalias() -= innerProducts * vector().transpose();
}

void HouseholderReflector::applyFromBothSides(MatrixRef lower) {
    auto w = scratch_.head(size_);
    w.noalias() = lower.selfadjointView<Eigen::Lower>() * vector();
    w *= coefficient_;
    w -= (coefficient_ / 2 * w.dot(vector())) * vector();
    lower.selfadjointView<Eigen::Lower>().rankUpdate(vector(), w, -1);
}

BlockReflector::BlockReflector(Matrix vectors, const Vector& coefficients) : v(std::move(vectors)) {
    // Compute Y = VT with an upper triangular T, which is the compact WY form of Schreiber and Van Loan.
    const Matrix innerProducts = computeProduct(Matrix(v.transpose()), v);
    Matrix t = coefficients.asDiagonal();
    for (Index j = 1; j < t.cols(); ++j)
        t.col(j).head(j).noalias() = -coefficients[j] * t.topLeftCorner(j, j) * innerProducts.col(j).head(j);
    y = computeProduct(v, t, TriangularStructure::UpperRight);
}

void BlockReflector::multiplyRows(const MatrixRef& rows) const {
    multiplyMatrices<double>(rows, computeProduct(rows, y), v.transpose(), UpdateMode::Subtract);
}

void BlockReflector::multiplyRowsByInverse(const MatrixRef& rows) const {
    multiplyMatrices<double>(rows, computeProduct(rows, v), y.transpose(), UpdateMode::Subtract);
}

void BlockReflector::multiplyColumnsByInverse(const MatrixRef& columns) const {
    multiplyMatrices<double>(columns, v, computeProduct(y.transpose(), columns), UpdateMode::Subtract);
}

BlockReflector factorizeQrInPlace(MatrixRef columns) {
    const Index rowCount = columns.rows(), reflectorCount = std::min(rowCount, columns.cols());
    Matrix vectors = Matrix::Zero(rowCount, reflectorCount);
    Vector coefficients(reflectorCount);
    HouseholderReflector reflector(std::max(rowCount, columns.cols()));
    for (Index j = 0; j < reflectorCount; ++j) {
        reflector.annihilateTail(columns.col(j).tail(rowCount - j));
        reflector.applyFromLeft(columns.bottomRightCorner(rowCount - j, columns.cols() - j - 1));
        vectors.col(j).tail(rowCount - j) = reflector.vector();
        coefficients[j] = reflector.coefficient();
    }
    return {std::move(vectors), coefficients};
}

// The algorithm follows LAPACK's dsytrd. Each reflector subtracts vwᵀ + wvᵀ from the trailing matrix, and the updates
// of a panel are deferred to a single matrix product.
TridiagonalDecomposition::TridiagonalDecomposition(Matrix matrix) : offDiagonal(matrix.rows() - 1) {
    constexpr Index maxBlockCount = 32;
    const Index n = matrix.rows(), panelWidth = n < 300 ? 8 : 24, reflectorsPerFactor = n < 300 ? 24 : 96;
    Vector coefficients(n - 1), innerProducts(2 * panelWidth);
    Matrix leftFactor(n, 2 * panelWidth), rightFactor(n, 2 * panelWidth), partialSums(n, maxBlockCount);
    HouseholderReflector reflector(n);
    forEachBlock(n - 1, panelWidth, [&](IndexRange panel) {
        for (Index j = panel.start; j < panel.end(); ++j) {
            throwIfCancelled();
            const Index deferredColumnCount = 2 * (j - panel.start), size = n - j - 1;
            matrix.col(j).tail(size + 1).noalias() -= leftFactor.bottomLeftCorner(size + 1, deferredColumnCount) *
                                                      rightFactor.row(j).head(deferredColumnCount).transpose();
            auto v = matrix.col(j).tail(size), w = leftFactor.col(deferredColumnCount + 1).tail(size);
            reflector.annihilateTail(v);
            offDiagonal[j] = v[0];
            coefficients[j] = reflector.coefficient();
            v = reflector.vector();
            multiplySymmetric(w, matrix.bottomRightCorner(size, size), v.data(), partialSums);
            innerProducts.head(deferredColumnCount).noalias() =
                rightFactor.bottomLeftCorner(size, deferredColumnCount).transpose() * v;
            w.noalias() -=
                leftFactor.bottomLeftCorner(size, deferredColumnCount) * innerProducts.head(deferredColumnCount);
            w *= coefficients[j];
            w -= (coefficients[j] / 2 * w.dot(v)) * v;
            leftFactor.col(deferredColumnCount).tail(size) = v;
            rightFactor.col(deferredColumnCount).tail(size) = w;
            rightFactor.col(deferredColumnCount + 1).tail(size) = v;
        }
        const Index trailingSize = n - panel.end();
        multiplyMatrices<double>(matrix.bottomRightCorner(trailingSize, trailingSize),
                                 leftFactor.bottomLeftCorner(trailingSize, 2 * panel.size),
                                 rightFactor.bottomLeftCorner(trailingSize, 2 * panel.size).transpose(),
                                 UpdateMode::Subtract, TriangularStructure::LowerResult);
    });
    diagonal = matrix.diagonal();
    forEachBlock(n - 1, reflectorsPerFactor, [&](IndexRange reflectorSpan) {
        const auto storedVectors =
            matrix.block(reflectorSpan.start + 1, reflectorSpan.start, n - reflectorSpan.start - 1, reflectorSpan.size);
        factors_.emplace_back(storedVectors.triangularView<Eigen::Lower>(),
                              coefficients.segment(reflectorSpan.start, reflectorSpan.size));
    });
}

Matrix TridiagonalDecomposition::multiplyByQ(Matrix rows) const {
    for (const BlockReflector& factor : factors_)
        factor.multiplyRows(rows.rightCols(factor.v.rows()));
    return rows;
}

Matrix TridiagonalDecomposition::multiplyByInverseQ(Matrix rows) const {
    for (auto factorIndex = factors_.size(); factorIndex-- > 0;)
        factors_[factorIndex].multiplyRowsByInverse(rows.rightCols(factors_[factorIndex].v.rows()));
    return rows;
}

} // namespace gac
