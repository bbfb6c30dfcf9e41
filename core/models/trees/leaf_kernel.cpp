#include "core/models/trees/leaf_kernel.h"

#include <cassert>

namespace gac {
namespace {

/// Returns Σᵢⱼ aᵢ bⱼ Mᵢⱼ² times the squared tree count, where M is `matrix`, by forming one row of M at a time. Its
/// cost is linear in the tree count and the leaf size, whereas computeSquareSumByTreePairs() is quadratic in the tree
/// count.
double computeSquareSumByRows(const LeafMatrix& matrix, Split split, const Vector& a, const Vector& b,
                              bool usesDenseScan, Vector* rowSums) {
    Vector row = Vector::Zero(matrix.trainRowCount);
    double sum = 0;
    for (Index i = 0; i < a.size(); ++i) {
        throwIfCancelled();
        for (const LeafPartition* tree : matrix.trees) {
            const double* weights = tree->getWeights(matrix.weighting);
            for (const RowId j : tree->getLeafRows(Split::Train, tree->getLeafIndices(split)[i]))
                row[j] += weights[j];
        }
        const double previousSum = sum;
        if (usesDenseScan) {
            sum += a[i] * row.cwiseAbs2().dot(b);
            row.setZero();
        } else {
            for (const LeafPartition* tree : matrix.trees)
                for (const RowId j : tree->getLeafRows(Split::Train, tree->getLeafIndices(split)[i]))
                    sum += a[i] * b[j] * std::pow(std::exchange(row[j], 0), 2);
        }
        if (rowSums)
            (*rowSums)[i] = sum - previousSum;
    }
    return sum;
}

/// Returns Σᵢⱼ aᵢ bⱼ Mᵢⱼ² times the squared tree count, where M is `matrix`, by expanding the square over pairs of
/// trees. Each pair costs O(n), regardless of leaf size.
double computeSquareSumByTreePairs(const LeafMatrix& matrix, Split split, const Vector& a, const Vector& b,
                                   Vector* rowSums) {
    std::vector<double> intersectionSums(matrix.trainRowCount);
    double sum = 0;
    for (std::size_t t = 0; t < matrix.trees.size(); ++t) {
        throwIfCancelled();
        const LeafPartition& firstTree = *matrix.trees[t];
        for (std::size_t s = 0; s <= t; ++s) {
            const LeafPartition& secondTree = *matrix.trees[s];
            const double *firstWeights = firstTree.getWeights(matrix.weighting),
                         *secondWeights = secondTree.getWeights(matrix.weighting);
            const RowId *trainLeaves = secondTree.getLeafIndices(Split::Train),
                        *queryLeaves = secondTree.getLeafIndices(split);
            double pairSum = 0;
            for (Index leaf = 0; leaf < firstTree.leafCount(); ++leaf) {
                for (const RowId j : firstTree.getLeafRows(Split::Train, leaf))
                    intersectionSums[trainLeaves[j]] += b[j] * firstWeights[j] * secondWeights[j];
                for (const RowId i : firstTree.getLeafRows(split, leaf))
                    pairSum += a[i] * intersectionSums[queryLeaves[i]];
                for (const RowId i : rowSums ? firstTree.getLeafRows(split, leaf) : std::span<const RowId>())
                    (*rowSums)[i] += (s == t ? 1 : 2) * a[i] * intersectionSums[queryLeaves[i]];
                for (const RowId j : firstTree.getLeafRows(Split::Train, leaf))
                    intersectionSums[trainLeaves[j]] = 0;
            }
            sum += s == t ? pairSum : 2 * pairSum;
        }
    }
    return sum;
}

/// Returns whether all rows of each leaf have equal weight, so that `matrix` is symmetric. This holds without
/// bootstrapping.
bool hasUniformLeafWeights(const LeafMatrix& matrix) {
    return matrix.weighting == LeafWeighting::Uniform ||
           std::ranges::all_of(matrix.trees, [&](const LeafPartition* tree) {
               return Vector::Map(tree->getWeights(LeafWeighting::InBag), matrix.trainRowCount).minCoeff() > 0;
           });
}

} // namespace

Vector LeafMatrix::computeDiagonal() const {
    Vector sum = Vector::Zero(trainRowCount);
    for (const LeafPartition* tree : trees)
        sum += Vector::Map(tree->getWeights(weighting), trainRowCount);
    return sum / double(trees.size());
}

double LeafMatrix::computeSquareSum(Split split, const Vector& a, const Vector& b, Vector* rowSums) const {
    assert(!trees.empty() && b.size() == trainRowCount);
    double pairCount = 0;
    for (const LeafPartition* tree : trees)
        pairCount += tree->getPairCount(split);
    const auto treeCount = double(trees.size());
    // A dense scan is vectorized, so it costs about a quarter as much per entry as a scan of the leaf rows.
    const double denseScanCost = double(a.size() * trainRowCount) / 4;
    const double rowMethodCost = pairCount + std::min(pairCount, denseScanCost);
    const double treePairMethodCost = treeCount * (treeCount + 1) * double(2 * trainRowCount + a.size());
    if (rowSums)
        rowSums->setZero(a.size());
    const double sum = rowMethodCost < treePairMethodCost
                           ? computeSquareSumByRows(*this, split, a, b, denseScanCost < pairCount, rowSums)
                           : computeSquareSumByTreePairs(*this, split, a, b, rowSums);
    if (rowSums)
        *rowSums /= treeCount * treeCount;
    return sum / (treeCount * treeCount);
}

LeafKernel::LeafKernel(LeafMatrix matrix, Vector diagonal)
    : KernelForm(diagonal.array() > 0, hasUniformLeafWeights(matrix) ? Structure::Semidefinite : Structure::General),
      matrix_(std::move(matrix)), diagonal_(std::move(diagonal)) {}

Matrix LeafKernel::computeBlock(IndexRange rows, IndexRange cols) const {
    Matrix transposed = Matrix::Zero(cols.size, rows.size);
    for (Index i = 0; i < rows.size; ++i) {
        throwIfCancelled();
        for (const LeafPartition* tree : matrix_.trees) {
            const double* weights = tree->getWeights(matrix_.weighting);
            const auto leafRows = tree->getLeafRows(Split::Train, tree->getLeafIndices(Split::Train)[rows.start + i]);
            for (auto j = std::ranges::lower_bound(leafRows, cols.start); j != leafRows.end() && *j < cols.end(); ++j)
                transposed(*j - cols.start, i) += weights[*j];
        }
    }
    return scaleBlock(transposed.transpose() / double(matrix_.trees.size()), computeNormalizationScales(diagonal_),
                      rows, cols);
}

double LeafKernel::computeAlignment() const {
    const Vector inverse = nonzeroMask().select(diagonal_.cwiseInverse(), 0);
    return std::max(matrix_.computeSquareSum(Split::Train, inverse, inverse) - double(countNonzeroRows()), 0.0);
}

Vector LeafKernel::computeRowAlignments() const {
    if (!isSemidefinite()) // An asymmetric `matrix_` has different row and column sums.
        return KernelForm::computeRowAlignments();
    const Vector inverse = nonzeroMask().select(diagonal_.cwiseInverse(), 0);
    Vector sums;
    matrix_.computeSquareSum(Split::Train, inverse, inverse, &sums);
    return (sums - nonzeroMask().cast<double>().matrix()).cwiseMax(0);
}

// The kernel entries are ratios of sample and tree counts, so a `difference` below 1e-12 × `pairCount` is rounding
// error and is treated as 0.
double LeafKernel::computeMisalignment() const {
    const auto pairCount = double(countNonzeroRows() * (countNonzeroRows() - 1));
    const double difference = pairCount - computeAlignment();
    return std::abs(difference) < 1e-12 * pairCount ? 0 : difference;
}

Vector LeafKernel::computeSpectrum() const {
    const bool isBlockDiagonalOnes =
        matrix_.trees.size() == 1 && (isSemidefinite() || matrix_.weighting == LeafWeighting::InBag);
    if (!isBlockDiagonalOnes)
        return KernelForm::computeSpectrum();
    const LeafPartition& tree = *matrix_.trees.front();
    Vector sizes = Vector::Zero(tree.leafCount());
    for (Index row = 0; row < rows(); ++row)
        sizes[tree.getLeafIndices(Split::Train)[row]] += double(nonzeroMask()[row]);
    return sizes;
}

} // namespace gac
