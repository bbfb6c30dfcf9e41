#pragma once

#include "core/math/matrix.h"

namespace gac {

/// A strided view of a matrix or matrix block, which may be transposed.
template <class T>
struct MatrixOperand {
    template <class Derived>
    MatrixOperand(const Eigen::DenseBase<Derived>& matrix) // NOLINT(google-explicit-constructor)
        : data(matrix.derived().data()), rows(matrix.rows()), cols(matrix.cols()),
          rowStride(matrix.derived().rowStride()), colStride(matrix.derived().colStride()) {}

    const T* getPointer(Index row, Index col) const { return data + row * rowStride + col * colStride; }

    const T* data;
    Index rows, cols, rowStride, colStride;
};

enum class UpdateMode { Assign, Add, Subtract };

/// The triangular structure that lets multiplyMatrices() skip multiplications.
enum class TriangularStructure {
    None,
    LowerResult, ///< Only the lower triangle of the result is computed; the other entries are unspecified.
    UpperRight,  ///< The right factor is upper triangular, with its zeros stored.
    LowerRight,
};

/// Assigns `left` × `right` to `result`, or adds or subtracts the product, depending on `update`. T is float, double or
/// DoubleDouble.
///
/// Unlike Eigen's product, this function has negligible setup cost, is cancellable, uses the idle threads of the
/// ThreadPoolScope, and gives identical results for any thread count.
template <class T>
void multiplyMatrices(std::type_identity_t<Eigen::Ref<MatrixX<T>>> result, MatrixOperand<T> left,
                      MatrixOperand<T> right, UpdateMode update = UpdateMode::Assign,
                      TriangularStructure triangle = TriangularStructure::None);

/// Updates `result` with `left` × `right` like multiplyMatrices(), but without the matrix-vector fast path, so the
/// rounding of a result column does not depend on the column count.
template <class T>
void multiplyWithTiling(std::type_identity_t<Eigen::Ref<MatrixX<T>>> result, MatrixOperand<T> left,
                        MatrixOperand<T> right, UpdateMode update = UpdateMode::Assign,
                        TriangularStructure triangle = TriangularStructure::None);

/// Returns `left` × `right`, computed with multiplyMatrices().
template <class Left, class Right>
auto computeProduct(const Eigen::DenseBase<Left>& left, const Eigen::DenseBase<Right>& right,
                    TriangularStructure triangle = TriangularStructure::None) {
    using T = typename Left::Scalar;
    MatrixX<T> result = allocateMatrix<T>(left.rows(), right.cols());
    multiplyMatrices<T>(result, left, right, UpdateMode::Assign, triangle);
    return result;
}

/// Returns `tall`ᵀ × `narrow` without creating a transposed copy of `tall`, which is the larger operand.
template <class Tall>
Matrix computeTransposedProduct(const Eigen::DenseBase<Tall>& tall, const Matrix& narrow) {
    if (narrow.cols() == 1)
        return computeProduct(tall.transpose(), narrow);
    return computeProduct(Matrix(narrow.transpose()), tall).transpose();
}

/// Returns the Gram matrix `rows` × `rows`ᵀ.
template <class Derived>
auto computeGramMatrix(const Eigen::DenseBase<Derived>& rows) {
    auto gram = computeProduct(rows, rows.transpose(), TriangularStructure::LowerResult);
    symmetrizeFromLower(gram);
    return gram;
}

/// Computes `left` × `right` for a sequence of calls in which `left` gains columns and `right` gains rows, reusing the
/// partial sum `sum_`. Terms are summed in blocks of 192, so the rounding does not depend on earlier calls.
class IncrementalProduct {
public:
    /// Returns `left` × `right`. If `triangle` is TriangularStructure::LowerResult, the lower triangle is mirrored to
    /// make the result symmetric.
    Matrix operator()(MatrixOperand<double> left, MatrixOperand<double> right, TriangularStructure triangle);

private:
    Matrix sum_;
    Index summedTermCount_ = 0;
};

} // namespace gac
