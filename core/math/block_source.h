#pragma once

#include "core/math/matrix.h"

namespace gac {

/// A matrix that is read in blocks, so it can be backed by a file that is larger than memory.
class BlockSource {
public:
    BlockSource(Index rows, Index cols) : rows_(rows), cols_(cols) {}
    virtual ~BlockSource() = default;

    Index rows() const { return rows_; }
    Index cols() const { return cols_; }

    /// An axis of the underlying array, other than the first. These axes are flattened into the matrix columns.
    struct InnerAxis {
        Index size, stride;
    };
    virtual std::vector<InnerAxis> getInnerAxes() const { return {{cols_, 1}}; }

    /// Returns the block at `rows` and `cols`. Implementations must be thread-safe.
    virtual Matrix readBlock(IndexRange rows, IndexRange cols) const = 0;

private:
    Index rows_, cols_;
};

/// Returns a BlockSource that reads from `entries`. If `entries` is a Matrix, the BlockSource owns it; if it is an
/// Eigen::Map, the mapped data must outlive the BlockSource.
template <class Entries>
std::shared_ptr<const BlockSource> blocksOf(Entries entries) {
    struct InMemorySource : BlockSource {
        explicit InMemorySource(Entries matrix)
            : BlockSource(matrix.rows(), matrix.cols()), storage(std::move(matrix)) {}
        Matrix readBlock(IndexRange rows, IndexRange cols) const override {
            return storage.block(rows.start, cols.start, rows.size, cols.size);
        }
        Entries storage;
    };
    return std::make_shared<InMemorySource>(std::move(entries));
}

} // namespace gac
