#include "core/kernels/kernel_form.h"

#include "core/math/spectrum.h"

#include <cassert>

namespace gac {

template <class BlockSum>
double KernelForm::sumOverBlocks(BlockSum sumBlock) const {
    const Index blockCount = countBlocks(rows(), blockSize_);
    if (blockCount == 1)
        return sumBlock({0, rows()}, {0, rows()});
    Vector sums = Vector::Zero(blockCount);
    parallelFor(blockCount, [&](Index reverseIndex) {
        const Index i = blockCount - 1 - reverseIndex; // Schedule large i first, because row i has i + 1 blocks.
        for (Index j = 0; j < (isSemidefinite() ? i + 1 : blockCount); ++j) {
            throwIfCancelled();
            const double multiplicity = isSemidefinite() && i != j ? 2 : 1;
            sums[i] +=
                multiplicity * sumBlock(getBlockSpan(i, rows(), blockSize_), getBlockSpan(j, rows(), blockSize_));
        }
    });
    return sums.sum();
}

double KernelForm::computeAlignment() const {
    return sumOverBlocks([&](IndexRange rows, IndexRange cols) {
        Matrix entries = computeBlock(rows, cols);
        if (rows == cols)
            entries.diagonal().setZero();
        return entries.squaredNorm();
    });
}

double KernelForm::computeMisalignment() const {
    const Vector rowWeights = nonzeroMask_.cast<double>();
    return sumOverBlocks([&](IndexRange rows, IndexRange cols) {
        Matrix sines = scaleBlock(computeSquaredSines(rows, cols), rowWeights, rows, cols);
        if (rows == cols)
            sines.diagonal().setZero();
        return sines.sum();
    });
}

Vector KernelForm::computeRowAlignments() const {
    const Index blockCount = countBlocks(rows(), blockSize_);
    Vector sums = Vector::Zero(rows());
    for (Index i = 0; i < blockCount; ++i) {
        for (Index j = 0; j < (isSemidefinite() ? i + 1 : blockCount); ++j) {
            throwIfCancelled();
            const IndexRange rowSpan = getBlockSpan(i, rows(), blockSize_),
                             columnSpan = getBlockSpan(j, rows(), blockSize_);
            Matrix squares = computeBlock(rowSpan, columnSpan).cwiseAbs2();
            if (i == j)
                squares.diagonal().setZero();
            const double weight = isSemidefinite() && i != j ? 1 : 0.5;
            sums.segment(rowSpan.start, rowSpan.size) += weight * squares.rowwise().sum();
            sums.segment(columnSpan.start, columnSpan.size) += weight * squares.colwise().sum().transpose();
        }
    }
    return sums;
}

Vector KernelForm::computePrefixAlignments() const {
    assert(isSemidefinite());
    Vector sums(rows());
    forEachBlockInParallel(rows(), blockSize_, [&](IndexRange rowSpan) {
        auto blockSums = sums.segment(rowSpan.start, rowSpan.size);
        blockSums = sumSquaresAboveDiagonal(computeBlock(rowSpan, rowSpan));
        forEachBlock(rowSpan.start, blockSize_, [&](IndexRange precedingSpan) {
            blockSums += computeRowSquaredNorms(computeBlock(rowSpan, precedingSpan));
        });
    });
    return sums;
}

Vector KernelForm::computeSpectrum() const {
    Matrix entries = toDenseMatrix();
    if (isSemidefinite())
        return computeSemidefiniteSpectrum(std::move(entries));
    if (entries.isApprox(entries.transpose(), 1e-15))
        return computeSymmetricSpectrum(std::move(entries)).cwiseAbs();
    return computeSingularValues(std::move(entries));
}

} // namespace gac
