#include "core/models/trees/tree_grower.h"

#include <cassert>
#include <numeric>
#include <queue>

namespace gac {
namespace {

struct SplitCandidate {
    double gain = -1; ///< The decrease in squared error. During the search it is divided by the node's weight.
    Index column = 0;
    RowId lastLeft = 0, firstRight = 0;
};

struct TreeNode {
    RowId leaf = 0;
    Index depth = 0;
    IndexRange inBag;   ///< The node's index range in every ordering of the in-bag rows.
    IndexRange heldOut; ///< The node's index range in the out-of-bag and test rows, which do not affect the splits.
    SplitCandidate bestSplit;
    double weight = 0; ///< The sum of the bootstrap counts of the node's rows.

    bool operator<(const TreeNode& other) const {
        return std::pair(bestSplit.gain, other.leaf) < std::pair(other.bestSplit.gain, leaf);
    }
};

/// Stably partitions `rows` by `goesLeft`, and returns the number of left rows. The loop is branchless, because a
/// branch on `goesLeft` would often be mispredicted.
template <class GoesLeft>
Index partitionRows(RowId* rows, Index rowCount, RowId* scratch, GoesLeft goesLeft) {
    Index leftCount = 0;
    for (Index i = 0; i < rowCount; ++i) {
        const RowId row = rows[i];
        rows[leftCount] = row;
        scratch[i - leftCount] = row;
        leftCount += goesLeft(row);
    }
    std::copy_n(scratch, rowCount - leftCount, rows + leftCount);
    return leftCount;
}

class TreeGrower {
public:
    TreeGrower(const RankedFeatures& features, const Matrix& responses, const Vector& counts, const TreeLimits& limits,
               RandomStream featureStream)
        : features_(features), responses_(responses.transpose()), limits_(limits), featureStream_(featureStream),
          trainRowCount_(RowId(counts.size())), centered_(responses.cols() + 1, counts.size()), isLeft_(counts.size()),
          rowScratch_(counts.size() + features.x.test.rows() + 1, maxBlockCount), columns_(features.x.train.cols()) {
        centered_.row(0) = counts;
        for (RowId row = 0; row < trainRowCount_ + features.x.test.rows(); ++row)
            if (row < trainRowCount_ && counts[row] > 0)
                inBagRows_.push_back(row);
            else
                heldOutRows_.push_back(row);
        std::iota(columns_.begin(), columns_.end(), 0);
        if (limits.maxFeatures < std::ssize(columns_))
            return;
        std::erase_if(columns_, [&](Index column) { return features.getDistinctCount(column) < 2; });
        sortedRows_.resize(std::ssize(inBagRows_), std::ssize(columns_));
        const MatrixX<RowId>& presorted = features.getPresortedRows();
        forEachBlockInParallel(sortedRows_.cols(), getColumnsPerTask(trainRowCount_), [&](IndexRange columnBlock) {
            for (Index k = columnBlock.start; k < columnBlock.end(); ++k) {
                const auto order = presorted.col(columns_[k]);
                if (sortedRows_.rows() == trainRowCount_)
                    sortedRows_.col(k) = order;
                else
                    std::ranges::copy_if(order, sortedRows_.col(k).data(), [&](RowId row) { return counts[row] > 0; });
            }
        });
        isPresorted_ = true;
    }

    Tree grow() {
        tree_.leafIndices = {std::vector<RowId>(trainRowCount_), std::vector<RowId>(features_.x.test.rows())};
        addPendingNode({.inBag = {0, std::ssize(inBagRows_)}, .heldOut = {0, std::ssize(heldOutRows_)}});
        findBestSplits();
        while (!frontier_.empty() && tree_.leafCount() < limits_.maxLeaves) {
            throwIfCancelled();
            // With a finite `limits_.maxDepth`, every node in `frontier_` is eventually split, so split them all at
            // once to let findBestSplits() search the entire level in parallel.
            do {
                splitNode(frontier_.top());
                frontier_.pop();
            } while (limits_.maxDepth < TreeLimits::unlimited && !frontier_.empty() &&
                     tree_.leafCount() < limits_.maxLeaves);
            findBestSplits();
        }
        return std::move(tree_);
    }

private:
    static constexpr Index maxBlockCount = 32;
    /// The factor by which a split's gain must exceed the best gain, so that the first split is selected if gains
    /// differ only by rounding error.
    static constexpr double minGainRatio = 1 + 1e-12;

    std::span<RowId> getNodeRows(const TreeNode& node) {
        return std::span(inBagRows_).subspan(node.inBag.start, node.inBag.size);
    }

    void addPendingNode(TreeNode node) {
        const auto rows = getNodeRows(node);
        const auto matchesFirstResponse = [&](RowId row) { return responses_.col(row) == responses_.col(rows[0]); };
        if (std::ranges::all_of(rows, matchesFirstResponse))
            return;
        if (responses_.rows() == 1)
            centerResponses<1>(node);
        else
            centerResponses<Eigen::Dynamic>(node);
        pendingNodes_.push_back(node);
    }

    template <int OutputCount>
    void centerResponses(TreeNode& node) {
        using Sum = Eigen::Matrix<double, OutputCount, 1>;
        const Index outputCount = responses_.rows();
        Sum sum = Sum::Zero(outputCount);
        for (const RowId row : getNodeRows(node)) {
            sum += centered_(0, row) * Sum::Map(&responses_(0, row), outputCount);
            node.weight += centered_(0, row);
        }
        sum /= node.weight;
        for (const RowId row : getNodeRows(node))
            Sum::Map(&centered_(1, row), outputCount) =
                centered_(0, row) * (Sum::Map(&responses_(0, row), outputCount) - sum);
    }

    void findBestSplits() {
        if (isPresorted_)
            scanAllColumns();
        for (TreeNode& node : pendingNodes_) {
            if (!isPresorted_)
                scanRandomColumns(node);
            node.bestSplit.gain *= node.weight;
            if (node.bestSplit.gain >= 0)
                frontier_.push(node);
        }
        pendingNodes_.clear();
        parentRanges_.clear();
    }

    /// Repartitions each column's sorted rows by the latest splits, and scans the column while it is in the CPU cache.
    void scanAllColumns() {
        Index rowCount = 1;
        for (const TreeNode& node : pendingNodes_)
            rowCount += node.inBag.size;
        const Index blockWidth = std::max(countBlocks(sortedRows_.cols(), maxBlockCount), 1 + 8192 / rowCount);
        candidates_.assign(countBlocks(sortedRows_.cols(), blockWidth) * pendingNodes_.size(), SplitCandidate());
        forEachBlockInParallel(pendingNodes_.empty() ? 0 : sortedRows_.cols(), blockWidth, [&](IndexRange columnBlock) {
            SplitCandidate* const candidates = &candidates_[columnBlock.start / blockWidth * pendingNodes_.size()];
            for (Index k = columnBlock.start; k < columnBlock.end(); ++k) {
                for (const IndexRange range : parentRanges_)
                    partitionRows(&sortedRows_(range.start, k), range.size,
                                  rowScratch_.col(columnBlock.start / blockWidth).data(),
                                  [isLeft = isLeft_.data()](RowId row) { return isLeft[row]; });
                for (std::size_t i = 0; i < pendingNodes_.size(); ++i)
                    scanColumn(columns_[k], &sortedRows_(pendingNodes_[i].inBag.start, k), pendingNodes_[i],
                               candidates[i]);
            }
        });
        for (std::size_t i = 0; i < candidates_.size(); ++i)
            if (SplitCandidate& best = pendingNodes_[i % pendingNodes_.size()].bestSplit;
                candidates_[i].gain > best.gain * minGainRatio)
                best = candidates_[i];
    }

    void scanRandomColumns(TreeNode& node) {
        for (Index k = 0; k < std::ssize(columns_) && (k < limits_.maxFeatures || node.bestSplit.gain < 0); ++k) {
            const Index column = featureStream_.sampleWithoutReplacement(std::span(columns_), k);
            if (features_.sortRows(column, getNodeRows(node), rowScratch_.data(), sortScratch_))
                scanColumn(column, rowScratch_.data(), node, node.bestSplit);
        }
    }

    void scanColumn(Index column, const RowId* rows, const TreeNode& node, SplitCandidate& best) const {
        if (responses_.rows() == 1)
            scanColumn<Eigen::Matrix<double, 1, 1>>(column, {rows, std::size_t(node.inBag.size)}, node.weight, best);
        else
            scanColumn<Vector>(column, {rows, std::size_t(node.inBag.size)}, node.weight, best);
    }

    /// Updates `best` if a split of `rows` on `column` has a higher gain. With centered responses, the gain of a split
    /// is ‖left sum‖² × `weight` / (left weight × right weight).
    template <class Sum>
    void scanColumn(Index column, std::span<const RowId> rows, double weight, SplitCandidate& best) const {
        constexpr bool isSingleOutput = Sum::SizeAtCompileTime == 1;
        const RowId* ranks = features_.getRanks(column);
        const double* const centered = centered_.data();
        const Index stride = isSingleOutput ? 2 : centered_.rows();
        Sum sum = Sum::Zero(responses_.rows());
        double leftWeight = 0, gainThreshold = best.gain * minGainRatio;
        for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
            const double* entry = centered + rows[i] * stride;
            leftWeight += entry[0];
            sum += Sum::Map(entry + 1, stride - 1);
            const auto isBoundary = [&] { return ranks[rows[i]] != ranks[rows[i + 1]]; };
            const auto improvesGain = [&] {
                return sum.squaredNorm() > gainThreshold * (leftWeight * (weight - leftWeight));
            };
            // Evaluate the cheaper test first: improvesGain() for a single output, and isBoundary() otherwise.
            if (isSingleOutput ? improvesGain() && isBoundary() : isBoundary() && improvesGain()) [[unlikely]] {
                best = {sum.squaredNorm() / (leftWeight * (weight - leftWeight)), column, rows[i], rows[i + 1]};
                gainThreshold = best.gain * minGainRatio;
            }
        }
    }

    void splitNode(const TreeNode& node) {
        const auto train = features_.x.train.col(node.bestSplit.column),
                   test = features_.x.test.col(node.bestSplit.column);
        const double low = train[node.bestSplit.lastLeft], high = train[node.bestSplit.firstRight];
        const double midpoint = std::midpoint(low, high) < high ? std::midpoint(low, high) : low;
        const auto newLeaf = RowId(tree_.leafCount());
        tree_.parents.push_back(node.leaf);

        const auto assignLeaf = [&](RowId row) {
            const bool isTest = row >= trainRowCount_;
            const bool left = (isTest ? test[row - trainRowCount_] : train[row]) <= midpoint;
            RowId& leaf = isTest ? tree_.leafIndices.test[row - trainRowCount_] : tree_.leafIndices.train[row];
            leaf = left ? node.leaf : newLeaf;
            return left;
        };
        const Index leftInBagCount = partitionRows(getNodeRows(node).data(), node.inBag.size, rowScratch_.data(),
                                                   [&](RowId row) { return isLeft_[row] = assignLeaf(row); });
        const Index leftHeldOutCount =
            partitionRows(heldOutRows_.data() + node.heldOut.start, node.heldOut.size, rowScratch_.data(), assignLeaf);
        if (node.depth + 1 >= limits_.maxDepth || tree_.leafCount() >= limits_.maxLeaves || node.inBag.size == 2)
            return;

        parentRanges_.push_back(node.inBag);
        addPendingNode(
            {node.leaf, node.depth + 1, {node.inBag.start, leftInBagCount}, {node.heldOut.start, leftHeldOutCount}});
        addPendingNode({newLeaf,
                        node.depth + 1,
                        {node.inBag.start + leftInBagCount, node.inBag.size - leftInBagCount},
                        {node.heldOut.start + leftHeldOutCount, node.heldOut.size - leftHeldOutCount}});
    }

    const RankedFeatures& features_;
    const Matrix responses_; ///< The training responses, with one column per sample.
    TreeLimits limits_;
    RandomStream featureStream_;
    RowId trainRowCount_;
    Matrix centered_; ///< One column per sample that holds its bootstrap count, then count × (response − node mean).
    std::vector<std::uint8_t> isLeft_;
    std::vector<RowId> inBagRows_, heldOutRows_;
    MatrixX<RowId> rowScratch_; ///< The scratch buffer for row indices, with one column per block of features.
    std::vector<Index> columns_;
    bool isPresorted_ = false;
    MatrixX<RowId> sortedRows_;
    std::vector<std::uint64_t> sortScratch_;
    std::vector<IndexRange> parentRanges_;   ///< The in-bag ranges of the most recently split nodes.
    std::vector<TreeNode> pendingNodes_;     ///< The new nodes whose best splits are not yet computed.
    std::vector<SplitCandidate> candidates_; ///< The best split per block of features and pending node.
    std::priority_queue<TreeNode> frontier_;
    Tree tree_;
};

} // namespace

Tree growTree(const RankedFeatures& features, const Matrix& responses, const Vector& counts, const TreeLimits& limits,
              RandomStream featureStream) {
    assert(responses.rows() == features.x.train.rows() && counts.size() == responses.rows());
    return TreeGrower(features, responses, counts, limits, featureStream).grow();
}

} // namespace gac
