#pragma once

#include "core/math/matrix.h"

#include <cassert>

namespace gac {

using MatrixRef = Eigen::Ref<Matrix>;

/// A Householder reflector I − τvvᵀ. The constructor allocates workspace for vectors of up to `rows` elements.
class HouseholderReflector {
public:
    explicit HouseholderReflector(Index rows) : vector_(rows), scratch_(rows) {}

    /// Computes the reflector that zeroes all but the first element of `entries`, and applies it to `entries`.
    template <class Entries>
    void annihilateTail(Entries entries) {
        assert(entries.size() > 0 && entries.size() <= vector_.size());
        size_ = entries.size();
        vector_.head(size_) = entries;
        entries.setZero();
        entries[0] = computeReflector();
    }

    auto vector() const { return vector_.head(size_); }
    double coefficient() const { return coefficient_; }

    void applyFromLeft(MatrixRef block);
    void applyFromRight(MatrixRef block);
    /// Replaces the symmetric matrix A in `lower` by HAH, where H is this reflector. Only the lower triangle is read
    /// and written.
    void applyFromBothSides(MatrixRef lower);

private:
    double computeReflector();

    Vector vector_, scratch_;
    Index size_ = 0;
    double coefficient_ = 0;
};

/// A product of Householder reflectors in the WY representation Q = I − YVᵀ. Applying Q takes two matrix products.
struct BlockReflector {
    /// Constructs Q from `vectors`, which has one column v per reflector, and the corresponding τ in `coefficients`.
    BlockReflector(Matrix vectors, const Vector& coefficients);

    void multiplyRows(const MatrixRef& rows) const;                ///< Replaces `rows` by rows × Q.
    void multiplyRowsByInverse(const MatrixRef& rows) const;       ///< Replaces `rows` by rows × Qᵀ.
    void multiplyColumnsByInverse(const MatrixRef& columns) const; ///< Replaces `columns` by Qᵀ × columns.

    Matrix v, y;
};

/// Overwrites `columns` with the R factor of its QR decomposition, and returns Q.
BlockReflector factorizeQrInPlace(MatrixRef columns);

/// The decomposition QTQᵀ of a symmetric matrix, with Q orthogonal and T tridiagonal.
class TridiagonalDecomposition {
public:
    /// Decomposes the symmetric `matrix`. Only the lower triangle is read.
    explicit TridiagonalDecomposition(Matrix matrix);

    Matrix multiplyByQ(Matrix rows) const;
    Matrix multiplyByInverseQ(Matrix rows) const;

    Vector diagonal, offDiagonal;

private:
    std::vector<BlockReflector> factors_; ///< The factors of Q. Each factor acts on the last `v.rows()` coordinates.
};

} // namespace gac
