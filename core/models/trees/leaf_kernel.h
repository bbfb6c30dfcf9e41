#pragma once

#include "core/kernels/kernel_form.h"
#include "core/models/trees/partition.h"

namespace gac {

/// An implicit matrix M defined by `trees`: Mᵢⱼ is the mean over trees of the weight of row j if it is in the same leaf
/// as row i, and of 0 otherwise.
struct LeafMatrix {
    std::vector<const LeafPartition*> trees;
    LeafWeighting weighting;
    Index trainRowCount;

    Vector computeDiagonal() const;

    /// Returns Σᵢⱼ aᵢ bⱼ Mᵢⱼ² without forming M, with i over the rows of `split` and j over the training rows. If
    /// `rowSums` is not null, its entry i receives aᵢ Σⱼ bⱼ Mᵢⱼ².
    double computeSquareSum(Split split, const Vector& a, const Vector& b, Vector* rowSums = nullptr) const;
};

/// The kernel given by a LeafMatrix on the training rows.
class LeafKernel : public KernelForm {
public:
    explicit LeafKernel(const LeafMatrix& matrix) : LeafKernel(matrix, matrix.computeDiagonal()) {}

    Matrix computeBlock(IndexRange rows, IndexRange cols) const override;
    Vector computeDiagonal() const override { return diagonal_; }
    double computeAlignment() const override;
    Vector computeRowAlignments() const override;
    double computeMisalignment() const override;
    Vector computeSpectrum() const override;

private:
    LeafKernel(LeafMatrix matrix, Vector diagonal);

    LeafMatrix matrix_;
    Vector diagonal_;
};

} // namespace gac
