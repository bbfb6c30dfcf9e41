#pragma once

#include "core/kernels/kernel_form.h"
#include "core/math/block_source.h"

#include <cassert>

namespace gac {

/// A kernel whose entries are stored explicitly, in memory or in a file. Tests use it as the reference for the other
/// KernelForm subclasses.
class StoredKernel : public KernelForm {
public:
    StoredKernel(const std::shared_ptr<const BlockSource>& entries, Structure structure)
        : StoredKernel(entries, readDiagonal(*entries), structure) {}

    Matrix computeBlock(IndexRange rows, IndexRange cols) const override {
        return scaleBlock(entries_->readBlock(rows, cols), scales_, rows, cols);
    }

    Vector computeDiagonal() const override { return diagonal_; }

private:
    StoredKernel(std::shared_ptr<const BlockSource> entries, Vector diagonal, Structure structure)
        : KernelForm(diagonal.array() > 0, structure, 1024), entries_(std::move(entries)),
          scales_(computeNormalizationScales(diagonal)), diagonal_(std::move(diagonal)) {}

    static Vector readDiagonal(const BlockSource& entries) {
        assert(entries.rows() == entries.cols());
        constexpr Index tileSize = 64;
        Vector diagonal(entries.rows());
        forEachBlock(entries.rows(), tileSize, [&](IndexRange span) {
            diagonal.segment(span.start, span.size) = entries.readBlock(span, span).diagonal();
        });
        return diagonal;
    }

    std::shared_ptr<const BlockSource> entries_;
    Vector scales_, diagonal_;
};

} // namespace gac
