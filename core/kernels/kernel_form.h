#pragma once

#include "core/math/matrix.h"

#include <cassert>

namespace gac {

/// The interface to a model's kernel matrix K on the training samples. Each subclass stores K in a representation that
/// makes sums over its entries efficient.
///
/// K̄ is K normalized to a unit diagonal. Samples with K(x, x) = 0 are excluded, and their rows of K̄ are zero.
/// Only computeBlock() is pure virtual. The default implementations of the sums process one block at a time and never
/// store the n × n matrix.
class KernelForm {
public:
    using Mask = Eigen::Array<bool, Eigen::Dynamic, 1>;
    enum class Structure { Semidefinite, General };

    virtual ~KernelForm() = default;

    Index rows() const { return nonzeroMask_.size(); }
    Index countNonzeroRows() const { return nonzeroMask_.count(); }
    /// Returns a mask that is true for the rows with K(x, x) > 0.
    const Mask& nonzeroMask() const { return nonzeroMask_; }
    bool isSemidefinite() const { return structure_ == Structure::Semidefinite; }

    /// Returns the block of K̄ at `rows` and `cols`.
    virtual Matrix computeBlock(IndexRange rows, IndexRange cols) const = 0;
    Matrix toDenseMatrix() const { return computeBlock({0, rows()}, {0, rows()}); }

    /// Returns K(x, x) for each training sample x.
    virtual Vector computeDiagonal() const { return nonzeroMask_.cast<double>(); }

    /// Returns the sum of K̄ᵢⱼ² over i ≠ j.
    virtual double computeAlignment() const;

    /// Returns each index i's contribution to computeAlignment(): the mean of the off-diagonal sums of K̄² in row i and
    /// in column i.
    virtual Vector computeRowAlignments() const;

    /// Returns, for each row i, the sum of K̄ᵢⱼ² over j < i. Requires a semidefinite kernel.
    virtual Vector computePrefixAlignments() const;

    /// Returns the sum of 1 − K̄ᵢⱼ² over i ≠ j. Subclasses can avoid the cancellation at K̄ᵢⱼ ≈ ±1 by overriding
    /// computeSquaredSines().
    virtual double computeMisalignment() const;

    /// Returns the singular values of K̄. Singular values that are 0 may be omitted.
    virtual Vector computeSpectrum() const;

protected:
    KernelForm(Mask nonzeroMask, Structure structure, Index blockSize = 256)
        : nonzeroMask_(std::move(nonzeroMask)), structure_(structure), blockSize_(blockSize) {}

    /// Returns the block of 1 − K̄ᵢⱼ² at `rows` and `cols`, for computeMisalignment().
    virtual Matrix computeSquaredSines(IndexRange rows, IndexRange cols) const {
        return 1 - computeBlock(rows, cols).array().square();
    }

private:
    template <class BlockSum>
    double sumOverBlocks(BlockSum sumBlock) const;

    Mask nonzeroMask_;
    Structure structure_;
    Index blockSize_;
};

/// Returns, for each column of the square `matrix`, the sum of the squared entries above the diagonal.
inline Vector sumSquaresAboveDiagonal(const Matrix& matrix) {
    assert(matrix.rows() == matrix.cols());
    return Vector::NullaryExpr(matrix.cols(), [&](Index j) { return matrix.col(j).head(j).squaredNorm(); });
}

/// Returns 1/√K(x, x) for each entry of `diagonal`, or 0 where the entry is not positive.
inline Vector computeNormalizationScales(const Vector& diagonal) {
    return (diagonal.array() > 0).select(diagonal.cwiseSqrt().cwiseInverse(), 0);
}

/// Returns `block` with entry (i, j) multiplied by scales[rows.start + i] × scales[cols.start + j].
inline Matrix scaleBlock(Matrix block, const Vector& scales, IndexRange rows, IndexRange cols) {
    block =
        scales.segment(rows.start, rows.size).asDiagonal() * block * scales.segment(cols.start, cols.size).asDiagonal();
    return block;
}

} // namespace gac
