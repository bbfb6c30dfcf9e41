#pragma once

#include "core/base/lazy.h"
#include "core/kernels/kernel_form.h"
#include "core/math/block_source.h"

#include <cassert>

namespace gac {

/// The kernel K(x, x′) = weight × (φ(x)·φ(x′))^power, where φ(x) is the row of sample x in an n × p matrix Φ of
/// features or gradients. If power = 1 and p < n, sums over the entries of K cost O(np²) instead of O(n²p).
class FeatureKernel : public KernelForm {
public:
    struct Options {
        int power = 1;
        double weight = 1;
        const Matrix* gram = nullptr; ///< The precomputed Gram matrix ΦΦᵀ, or null. The matrix must outlive the kernel.
    };

    FeatureKernel(const std::shared_ptr<const BlockSource>& features, const Options& options);

    Matrix computeBlock(IndexRange rows, IndexRange cols) const override;
    Vector computeDiagonal() const override;
    double computeAlignment() const override;
    Vector computeRowAlignments() const override;
    Vector computePrefixAlignments() const override;
    double computeMisalignment() const override;
    Vector computeSpectrum() const override;

private:
    FeatureKernel(std::shared_ptr<const BlockSource> features, const Options& options, Vector norms);

    Matrix computeSquaredSines(IndexRange rows, IndexRange cols) const override;
    bool hasTallFeatureMatrix() const { return options_.power == 1 && features_->cols() < rows(); }
    /// Returns whether the alignments are computed from the p × p scatter matrix. The limit p ≤ 4096 bounds the memory
    /// use of that matrix.
    bool usesScatterMatrix() const { return hasTallFeatureMatrix() && features_->cols() <= 4096; }
    Matrix readNormalizedRows(IndexRange rows, IndexRange cols) const;
    Matrix computeCosines(IndexRange rows, IndexRange cols) const;
    const Matrix& getScatterMatrix() const;

    std::shared_ptr<const BlockSource> features_;
    Options options_;
    Vector norms_, inverseNorms_;
    Lazy<Matrix> scatter_, fullCosineMatrix_;
};

/// Returns `base` with each element raised to the non-negative `power`, computed by repeated squaring. 0⁰ is 1.
template <class T>
MatrixX<T> computeElementwisePower(MatrixX<T> base, int power) {
    assert(power >= 0);
    forEachBlockInParallel(power == 1 ? 0 : base.size(), 64 * 1024, [&](IndexRange chunk) {
        for (Index start = chunk.start; start < chunk.end(); start += 256) {
            auto values =
                Eigen::Array<T, Eigen::Dynamic, 1>::Map(base.data() + start, std::min<Index>(256, chunk.end() - start));
            Eigen::Array<T, Eigen::Dynamic, 1, 0, 256> squared = values;
            values.setOnes();
            for (int exponent = power; exponent > 0; exponent /= 2) {
                if (exponent % 2 == 1)
                    values *= squared;
                if (exponent > 1)
                    squared *= squared;
            }
        }
    });
    return base;
}

} // namespace gac
