#include "core/ridge/factor.h"

#include "core/math/double_double.h"
#include "core/math/gemm.h"
#include "core/ridge/error_estimates.h"

#include <Eigen/Householder>
#include <cassert>
#include <numeric>

namespace gac {
namespace {

constexpr Index substitutionBlockSize = 48;

/// Applies the Cholesky column operations to the augmented matrix [H; I], or to its block H or I. `submatrix` starts at
/// row `rowOffset` of the augmented matrix. Column j of L is followed by the first j + 1 entries of column j of U, so
/// the nonzeros are the n + 1 rows starting at row j.
template <class T>
struct CholeskyElimination {
    MatrixX<T>& submatrix;
    const MatrixX<T>& lower;
    Index rowOffset;

    /// Returns the rows of `submatrix` that lie within the `rowCount` augmented rows starting at `start`.
    IndexRange toLocalRows(Index start, Index rowCount) const {
        const Index localStart = std::max(start - rowOffset, Index(0));
        return {localStart, std::min(start + rowCount - rowOffset, submatrix.rows()) - localStart};
    }

    /// Eliminates `columns` recursively. Returns the first column with a non-positive pivot, or `columns.end()`.
    Index eliminateColumns(IndexRange columns) const {
        using std::sqrt;
        const Index n = submatrix.cols();
        if (columns.size <= 4) {
            for (Index j = columns.start; j < columns.end(); ++j) {
                const IndexRange rows = toLocalRows(j, n + 1);
                for (Index k = columns.start; k < j; ++k)
                    addScaledVector(&submatrix(rows.start, j), &submatrix(rows.start, k), T(-lower(j, k)), rows.size);
                if (!(lower(j, j) > 0))
                    return j;
                submatrix.col(j).segment(rows.start, rows.size) *=
                    T(1 / (rowOffset == 0 ? sqrt(lower(j, j)) : lower(j, j)));
            }
            return columns.end();
        }
        const Index width = std::min<Index>(192, (columns.size + 7) / 8 * 4);
        const IndexRange trailingColumns{columns.start + width, columns.size - width},
            rows = toLocalRows(trailingColumns.start, n);
        if (const Index end = eliminateColumns({columns.start, width}); end < trailingColumns.start)
            return end;
        multiplyMatrices<T>(submatrix.block(rows.start, trailingColumns.start, rows.size, trailingColumns.size),
                            submatrix.block(rows.start, columns.start, rows.size, width),
                            lower.block(trailingColumns.start, columns.start, trailingColumns.size, width).transpose(),
                            UpdateMode::Subtract,
                            rowOffset == 0 ? TriangularStructure::LowerResult : TriangularStructure::None);
        return eliminateColumns(trailingColumns);
    }
};

/// Sequentially orthonormalizes the `panel` range of `rows`, and applies the same operations to the matching columns of
/// `inverse`. Returns false if a pivot is at most `machineEpsilon<T>` / `maxRelativeError`.
template <class T>
bool orthogonalizePanel(MatrixX<T>& rows, MatrixX<T>& inverse, IndexRange panel) {
    using std::sqrt;
    VectorX<T> innerProducts(panel.size), scales(panel.size);
    for (Index j = panel.start; j < panel.end(); ++j) {
        throwIfCancelled();
        const Index trailingCount = panel.end() - j - 1;
        innerProducts.setZero();
        for (Index i = 0; i < rows.cols(); ++i)
            if (rows(j, i) != 0)
                addScaledVector(innerProducts.data(), &rows(j, i), rows(j, i), trailingCount + 1);
        if (!(std::sqrt(toDouble(innerProducts[0])) * maxRelativeError > machineEpsilon<T>))
            return false;
        scales[j - panel.start] = 1 / sqrt(innerProducts[0]);
        innerProducts *= T(-1 / innerProducts[0]);
        for (Index i = 0; trailingCount > 0 && i < rows.cols(); ++i)
            if (rows(j, i) != 0)
                addScaledVector(&rows(j + 1, i), &innerProducts[1], rows(j, i), trailingCount);
        for (Index k = 1; k <= trailingCount; ++k)
            addScaledVector(&inverse(0, j + k), &inverse(0, j), innerProducts[k], j + 1);
    }
    rows.middleRows(panel.start, panel.size).array().colwise() *= scales.array();
    inverse.middleCols(panel.start, panel.size) *= scales.asDiagonal();
    return true;
}

/// Subtracts from each later row of `rows` its projection onto the orthonormalized rows in `panel`, and updates
/// `inverse` to match. Correcting for the loss of orthogonality within `panel` makes this as accurate as unblocked
/// modified Gram–Schmidt (Björck).
template <class T>
void projectOutPanel(MatrixX<T>& rows, MatrixX<T>& inverse, IndexRange panel) {
    const Index trailingCount = rows.rows() - panel.end();
    const auto basis = rows.middleRows(panel.start, panel.size);
    MatrixX<T> innerProducts = computeProduct(rows.bottomRows(trailingCount + panel.size), basis.transpose());
    for (Index j = 1; j < panel.size; ++j)
        for (Index k = 0; k < j; ++k)
            addScaledVector(&innerProducts(panel.size, j), &innerProducts(panel.size, k), T(-innerProducts(j, k)),
                            trailingCount);
    multiplyMatrices<T>(rows.bottomRows(trailingCount), innerProducts.bottomRows(trailingCount), basis,
                        UpdateMode::Subtract);
    multiplyMatrices<T>(inverse.topRightCorner(panel.end(), trailingCount),
                        inverse.block(0, panel.start, panel.end(), panel.size),
                        innerProducts.bottomRows(trailingCount).transpose(), UpdateMode::Subtract);
}

/// The leading rows of R from a Householder QR with column pivoting, in the original column order.
struct PivotedQrRows {
    Matrix rows;
    double nextPivot = 0; ///< The largest norm among the columns that were not pivoted.
};

/// Factorizes `matrix` until a pivot is at most `minPivot`. Eigen's pivoted QR cannot stop early or be cancelled.
PivotedQrRows computePivotedQr(Matrix matrix, double minPivot) {
    const Index maxRank = std::min(matrix.rows(), matrix.cols());
    std::vector<Index> remainingColumns(matrix.cols());
    std::iota(remainingColumns.begin(), remainingColumns.end(), 0);
    Vector columnNorms = matrix.colwise().norm();
    for (Index rank = 0; rank < maxRank; ++rank) {
        const auto pivot = std::ranges::max_element(remainingColumns, {}, [&](Index j) { return columnNorms[j]; });
        if (!(columnNorms[*pivot] > minPivot))
            return {matrix.topRows(rank), columnNorms[*pivot]};
        auto pivotColumn = matrix.col(*pivot).tail(matrix.rows() - rank);
        remainingColumns.erase(pivot);
        Vector householder = pivotColumn;
        double coefficient = 0;
        pivotColumn.setZero();
        householder.makeHouseholderInPlace(coefficient, pivotColumn[0]);
        householder[0] = 1;
        for (const Index j : remainingColumns) {
            throwIfCancelled();
            auto column = matrix.col(j).tail(householder.size());
            column -= coefficient * householder.dot(column) * householder;
            columnNorms[j] = column.tail(column.size() - 1).norm();
        }
    }
    return {matrix.topRows(maxRank)};
}

} // namespace

template <class T>
Index factorCholesky(MatrixX<T>& augmented) {
    assert(augmented.rows() == augmented.cols() || augmented.rows() == 2 * augmented.cols());
    return CholeskyElimination<T>{augmented, augmented, 0}.eliminateColumns({0, augmented.cols()});
}

template <class T>
MatrixX<T> invertCholesky(const MatrixX<T>& lower, Index size) {
    assert(size <= lower.cols());
    MatrixX<T> inverse = evaluateInParallel(MatrixX<T>::Zero(size, size));
    inverse.diagonal().setOnes();
    CholeskyElimination<T>{inverse, lower, size}.eliminateColumns({0, size});
    return inverse;
}

template <class T>
MatrixX<T> solveLower(const MatrixX<T>& lower, MatrixX<T> rhs) {
    assert(rhs.rows() <= lower.cols());
    forEachBlock(rhs.rows(), substitutionBlockSize, [&](IndexRange rowBlock) {
        for (auto x : rhs.colwise()) {
            for (Index j = rowBlock.start; j < rowBlock.end(); ++j) {
                x[j] /= lower(j, j);
                addScaledVector(x.data() + j + 1, lower.col(j).data() + j + 1, T(-x[j]), rowBlock.end() - j - 1);
            }
        }
        const Index trailingRowCount = rhs.rows() - rowBlock.end();
        multiplyMatrices<T>(rhs.bottomRows(trailingRowCount),
                            lower.block(rowBlock.end(), rowBlock.start, trailingRowCount, rowBlock.size),
                            rhs.middleRows(rowBlock.start, rowBlock.size), UpdateMode::Subtract);
    });
    return rhs;
}

template <class T>
MatrixX<T> solveUpper(const MatrixX<T>& lower, MatrixX<T> rhs) {
    assert(rhs.rows() <= lower.cols());
    for (Index blockIndex = countBlocks(rhs.rows(), substitutionBlockSize); blockIndex-- > 0;) {
        const IndexRange rowBlock = getBlockSpan(blockIndex, rhs.rows(), substitutionBlockSize);
        const Index trailingRowCount = rhs.rows() - rowBlock.end();
        multiplyMatrices<T>(rhs.middleRows(rowBlock.start, rowBlock.size),
                            lower.block(rowBlock.end(), rowBlock.start, trailingRowCount, rowBlock.size).transpose(),
                            rhs.bottomRows(trailingRowCount), UpdateMode::Subtract);
        for (auto x : rhs.colwise()) {
            for (Index j = rowBlock.end(); j-- > rowBlock.start;) {
                const Index trailingCount = rowBlock.end() - j - 1;
                x[j] = (x[j] - lower.col(j).segment(j + 1, trailingCount).dot(x.segment(j + 1, trailingCount))) /
                       lower(j, j);
            }
        }
    }
    return rhs;
}

template <class T>
std::optional<OrthogonalFactors<T>> factorQr(MatrixX<T> transposed) {
    constexpr Index panelSize = 48;
    const Index n = transposed.rows();
    MatrixX<T> inverse = MatrixX<T>::Identity(n, n);
    for (Index blockIndex = 0; blockIndex < countBlocks(n, panelSize); ++blockIndex) {
        const IndexRange panel = getBlockSpan(blockIndex, n, panelSize);
        if (!orthogonalizePanel(transposed, inverse, panel))
            return std::nullopt;
        if (panel.end() < n)
            projectOutPanel(transposed, inverse, panel);
    }
    return OrthogonalFactors<T>{std::move(transposed), std::move(inverse)};
}

std::optional<Matrix> findDeficientRowSpace(const Matrix& matrix) {
    constexpr double minIndependentPivot = 1e-6, maxDependentPivot = 1e-13;
    const Vector columnNorms = matrix.colwise().norm();
    const Vector scale = (columnNorms.array() > 0).select(columnNorms.cwiseInverse(), 0);
    const auto [rows, nextPivot] =
        computePivotedQr(evaluateInParallel(matrix * scale.asDiagonal()), minIndependentPivot);
    if (rows.rows() == std::min(matrix.rows(), matrix.cols()) || nextPivot > maxDependentPivot)
        return std::nullopt;
    // Orthogonalize `basis` twice, because one pass leaves an error proportional to the ratio of the column norms.
    Matrix basis = rows * columnNorms.asDiagonal();
    for (int pass = 0; pass < 2; ++pass) {
        auto factors = factorQr<double>(basis.rowwise().normalized());
        if (!factors || computeNorm(factors->rInverse) > 1e9)
            return std::nullopt;
        basis = std::move(factors->qTransposed);
    }
    return basis.transpose();
}

template Index factorCholesky(Matrix&);
template Index factorCholesky(MatrixX<DoubleDouble>&);
template Matrix invertCholesky(const Matrix&, Index);
template MatrixX<DoubleDouble> invertCholesky(const MatrixX<DoubleDouble>&, Index);
template Matrix solveLower(const Matrix&, Matrix);
template MatrixX<DoubleDouble> solveLower(const MatrixX<DoubleDouble>&, MatrixX<DoubleDouble>);
template Matrix solveUpper(const Matrix&, Matrix);
template MatrixX<DoubleDouble> solveUpper(const MatrixX<DoubleDouble>&, MatrixX<DoubleDouble>);
template std::optional<OrthogonalFactors<double>> factorQr(Matrix);
template std::optional<OrthogonalFactors<DoubleDouble>> factorQr(MatrixX<DoubleDouble>);

} // namespace gac
