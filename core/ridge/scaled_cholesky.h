#pragma once

#include "core/base/lazy.h"
#include "core/math/gemm.h"
#include "core/ridge/factor.h"
#include "core/ridge/solver.h"

#include <cassert>

namespace gac {

/// The Cholesky factorization LLᵀ of H = s(G + λI)s, where s scales H to a unit diagonal, with conditioning estimates.
/// Computing U = L⁻ᵀ, with H⁻¹ = UUᵀ, doubles the cost, so for more than 128 rows it is deferred to getInverseRoot().
template <class T>
class ScaledCholesky {
public:
    using ProbeFactory = std::function<MatrixX<T>()>;

    template <class Gram>
    ScaledCholesky(const Gram& gram, double ridge) : ScaledCholesky(computeFactor(gram, ridge), gram.rows(), {}) {}

    /// Returns the factorization of the leading `size` × `size` block of G. Nothing is refactorized, because L and U of
    /// that block are leading blocks of the factors in `fullFactor_`.
    ScaledCholesky makeLeadingBlock(Index size, ProbeFactory makeProbes) const {
        return {fullFactor_, size, std::move(makeProbes)};
    }
    Index maxBlockSize() const { return fullFactor_->factoredColumnCount; }

    bool isUsable() const { return getRelativeError() <= maxRelativeError; }
    Index size() const { return size_; }
    auto scales() const { return fullFactor_->scales.head(size_); }
    /// Returns U = L⁻ᵀ, computing it on first use.
    auto getInverseRoot() const {
        return fullFactor_->getInverseStorage()
            .bottomRows(fullFactor_->getInverseRowCount())
            .topLeftCorner(size_, size_);
    }
    const Conditioning& conditioning() const { return conditioning_; }
    double getRelativeError() const { return conditioning_.getRelativeError(); }
    /// Returns whether λ exceeds every diagonal entry of G. Formulas that subtract the ridge term then suffer
    /// cancellation.
    bool isRidgeDominant() const { return getMaxDiagonal() < 2 * fullFactor_->ridge; }

    /// Returns H⁻¹ × `rhs`, using the leading block of H with as many rows as `rhs`. If `blockSizes` is not empty,
    /// column j uses the leading block of size `blockSizes[j]` and is zero below it.
    MatrixX<T> solve(const MatrixX<T>& rhs, std::span<const Index> blockSizes = {}) const {
        assert(blockSizes.empty() || std::ssize(blockSizes) == rhs.cols());
        const auto getLeadingInverseRoot = [&] { return getInverseRoot().topLeftCorner(rhs.rows(), rhs.rows()); };
        MatrixX<T> intermediate = fullFactor_->storesInverseInline()
                                      ? computeProduct(getLeadingInverseRoot().transpose(), rhs)
                                      : solveLower(fullFactor_->augmented, rhs);
        for (Index j = 0; j < std::ssize(blockSizes); ++j)
            intermediate.col(j).tail(intermediate.rows() - blockSizes[j]).setZero();
        return fullFactor_->storesInverseInline() ? computeProduct(getLeadingInverseRoot(), intermediate)
                                                  : solveUpper(fullFactor_->augmented, std::move(intermediate));
    }

    template <class Left>
    MatrixX<T> multiplyByInverse(const Left& lhs) const {
        return computeProduct(computeProduct(lhs, getInverseRoot(), TriangularStructure::UpperRight),
                              getInverseRoot().transpose(), TriangularStructure::LowerRight);
    }

    /// Returns tr G(G + λI)⁻¹, the trace of the hat matrix. `gram` is G.
    template <class Gram>
    double computeHatTrace(const Gram& gram) const {
        if (!isRidgeDominant())
            return toDouble(double(size_) - fullFactor_->ridge * fullFactor_->getRootSquaredNorms().head(size_).sum());
        const MatrixX<T> scaledRoot = scales().asDiagonal() * getInverseRoot();
        return toDouble(computeProduct(gram, scaledRoot).cwiseProduct(scaledRoot).sum());
    }

    /// Returns the two inverse-iteration probes of H as columns; see computeProbes().
    const MatrixX<T>& getProbes() const {
        return probes_.get([&] {
            if (makeProbes_)
                return makeProbes_();
            const auto [firstProbe, secondProbe] =
                computeProbes<T>(size_, 1, [&](const MatrixX<T>& rhs) { return solve(rhs); });
            return (MatrixX<T>(size_, 2) << firstProbe, secondProbe).finished();
        });
    }

private:
    struct Factor {
        /// Returns whether U is computed together with L and stored below it in `augmented`.
        bool storesInverseInline() const { return diagonal.size() <= 128; }
        Index getInverseRowCount() const { return storesInverseInline() ? augmented.cols() : factoredColumnCount; }

        const MatrixX<T>& getInverseStorage() const {
            return storesInverseInline() ? augmented
                                         : inverse.get([&] { return invertCholesky(augmented, factoredColumnCount); });
        }

        /// Returns the squared norm of each column of sU. A prefix sum of these norms gives ‖sU‖² for any leading
        /// block.
        const VectorX<T>& getRootSquaredNorms() const {
            return rootSquaredNorms.get([&] {
                const auto root = getInverseStorage().bottomRows(getInverseRowCount());
                return VectorX<T>::NullaryExpr(
                           factoredColumnCount,
                           [&](Index j) {
                               return scales.head(j + 1).cwiseProduct(root.col(j).head(j + 1)).squaredNorm();
                           })
                    .eval();
            });
        }

        double ridge;
        Vector diagonal;          ///< The diagonal of G + λI.
        Vector lowerSquaredNorms; ///< The squared norm of each row of the strictly lower triangle of H.
        VectorX<T> scales;
        MatrixX<T> augmented;
        Index factoredColumnCount = 0;
        Lazy<MatrixX<T>> inverse;
        Lazy<VectorX<T>> rootSquaredNorms;
    };

    template <class Gram>
    static std::shared_ptr<const Factor> computeFactor(const Gram& gram, double ridge) {
        const Index n = gram.rows();
        const VectorX<T> diagonal = gram.diagonal().array() + T(ridge);
        Factor result{.ridge = ridge, .diagonal = toDouble(diagonal), .lowerSquaredNorms = Vector(n)};
        if (!(result.diagonal.array() > 0).all() || !result.diagonal.allFinite())
            return std::make_shared<Factor>(std::move(result));
        result.scales = diagonal.cwiseSqrt().cwiseInverse();
        result.augmented = allocateMatrix<T>(result.storesInverseInline() ? 2 * n : n, n);
        forEachBlockInParallel(n, getColumnsPerTask(n), [&](IndexRange columnBlock) {
            for (Index j = columnBlock.start; j < columnBlock.end(); ++j) {
                result.augmented.col(j).head(n) = result.scales.cwiseProduct(gram.col(j)) * result.scales[j];
                result.augmented(j, j) = 1;
                result.lowerSquaredNorms[j] = computeSquaredNorm(result.augmented.col(j).head(j));
            }
        });
        if (result.storesInverseInline()) {
            result.augmented.bottomRows(n).setZero();
            result.augmented.bottomRows(n).diagonal().setOnes();
        }
        result.factoredColumnCount = factorCholesky(result.augmented);
        return std::make_shared<Factor>(std::move(result));
    }

    ScaledCholesky(std::shared_ptr<const Factor> fullFactor, Index size, ProbeFactory makeProbes)
        : fullFactor_(std::move(fullFactor)), size_(size), makeProbes_(std::move(makeProbes)) {
        if (size > fullFactor_->factoredColumnCount)
            return;
        conditioning_.norm = 1 + std::sqrt(2 * fullFactor_->lowerSquaredNorms.head(size).sum());
        // First bound ‖H⁻¹‖ by getMaxDiagonal() / λ or by ‖U‖². Call getProbes() only if the resulting relative error
        // exceeds `maxRelativeError` / 100.
        conditioning_.inverseNorm = getMaxDiagonal() / fullFactor_->ridge;
        if (getRelativeError() > maxRelativeError / 100 && fullFactor_->storesInverseInline())
            conditioning_.inverseNorm = std::min(conditioning_.inverseNorm, computeSquaredNorm(getInverseRoot()));
        if (getRelativeError() > maxRelativeError / 100) {
            const double minPivot = toDouble(fullFactor_->augmented.diagonal().head(size)).minCoeff();
            conditioning_.inverseNorm = std::max(computeNorm(getProbes().col(1)), 1 / (minPivot * minPivot));
        }
    }

    double getMaxDiagonal() const { return fullFactor_->diagonal.head(size_).maxCoeff(); }

    std::shared_ptr<const Factor> fullFactor_;
    Index size_;
    ProbeFactory makeProbes_;
    Conditioning conditioning_{machineEpsilon<T>};
    Lazy<MatrixX<T>> probes_;
};

} // namespace gac
