#include "core/ridge/kernel_solver.h"

#include <cassert>

namespace gac {
namespace {

/// Solves the ridge problem for a batch of sample sizes from the leading blocks of one Cholesky factor. The solution
/// has one block of columns per sample size.
class LeadingBlockBatch {
public:
    struct Solution {
        Matrix scaledSolution, predictions;
    };

    LeadingBlockBatch(const ScaledCholesky<double>& factor, std::function<MatrixView()> getTestKernel,
                      std::vector<double> sampleSizes)
        : sampleSizes(std::move(sampleSizes)), factor_(factor), getTestKernel_(std::move(getTestKernel)) {}

    const Solution& getSolution(const Matrix& responses) const {
        return solutions_.get(responses, [&] {
            const std::vector<Index> blockSizes = getBlockSizes(responses.cols());
            const auto scales = factor_.scales().head(blockSizes.back()).asDiagonal();
            const Matrix rhs = scales * responses.topRows(blockSizes.back());
            Matrix scaledSolution = factor_.solve(rhs.replicate(1, std::ssize(sampleSizes)), blockSizes);
            Matrix predictions =
                computeProduct(getTestKernel_().leftCols(blockSizes.back()), Matrix(scales * scaledSolution));
            return Solution{std::move(scaledSolution), std::move(predictions)};
        });
    }

    Matrix getProbes(Index indexInBatch) const {
        const auto& [firstProbes, secondProbes] = probes_.get([&] {
            const std::vector<Index> blockSizes = getBlockSizes(1);
            return computeProbes<double>(blockSizes.back(), std::ssize(blockSizes),
                                         [&](const Matrix& rhs) { return factor_.solve(rhs, blockSizes); });
        });
        const auto rowCount = Index(sampleSizes[indexInBatch]);
        return (Matrix(rowCount, 2) << firstProbes.col(indexInBatch).head(rowCount),
                secondProbes.col(indexInBatch).head(rowCount))
            .finished();
    }

    const std::vector<double> sampleSizes;

private:
    std::vector<Index> getBlockSizes(Index outputCount) const {
        std::vector<Index> blockSizes;
        for (const double sampleSize : sampleSizes)
            blockSizes.insert(blockSizes.end(), outputCount, std::min(Index(sampleSize), factor_.maxBlockSize()));
        return blockSizes;
    }

    const ScaledCholesky<double>& factor_;
    std::function<MatrixView()> getTestKernel_;
    ResponseCache<Solution> solutions_;
    Lazy<std::array<Matrix, 2>> probes_;
};

/// The solver for one sample size of a LeadingBlockBatch.
class LeadingBlockSolver : public KernelSolver<double> {
public:
    LeadingBlockSolver(const KernelSolver& fullSolver, const std::shared_ptr<const LeadingBlockBatch>& batch,
                       Index indexInBatch, RowCounts rowCounts)
        : KernelSolver(
              fullSolver, rowCounts,
              fullSolver.factor().makeLeadingBlock(rowCounts.train, [=] { return batch->getProbes(indexInBatch); })),
          batch_(batch), indexInBatch_(indexInBatch), rowCounts_(rowCounts) {}

    RidgeSolution solve(const TrainTestMatrices& responses) const override {
        const auto& [scaledSolution, predictions] = batch_->getSolution(responses.train);
        const Index outputCount = responses.train.cols();
        return makeSolution(takeFirstRows(responses, rowCounts_),
                            scaledSolution.block(0, indexInBatch_ * outputCount, rowCounts_.train, outputCount),
                            predictions.block(0, indexInBatch_ * outputCount, rowCounts_.test, outputCount));
    }

private:
    std::shared_ptr<const LeadingBlockBatch> batch_;
    Index indexInBatch_;
    RowCounts rowCounts_;
};

} // namespace

SampleSizePath makeSampleSizePath(const Matrix& kernel, std::function<MatrixView()> getTestKernel, double ridge) {
    const auto makeDenseTestKernel = [getTestKernel](TestKernelFormat) { return TestKernel<double>{getTestKernel()}; };
    const auto fullSolver =
        std::make_shared<KernelSolver<double>>(kernel, makeDenseTestKernel, RowGroups(kernel.rows()), ridge);
    return [fullSolver, getTestKernel = std::move(getTestKernel),
            batch = std::shared_ptr<LeadingBlockBatch>()](const PathPoint& point, Index testRowCount) mutable {
        assert(point.indexInBatch >= 0 && point.indexInBatch < std::ssize(point.batchValues));
        assert(std::ranges::is_sorted(point.batchValues));
        if (!batch || batch->sampleSizes != point.batchValues)
            batch = std::make_shared<LeadingBlockBatch>(fullSolver->factor(), getTestKernel, point.batchValues);
        return discardIfUnusable(std::make_unique<LeadingBlockSolver>(
            *fullSolver, batch, point.indexInBatch,
            RowCounts{Index(point.batchValues[point.indexInBatch]), testRowCount}));
    };
}

} // namespace gac
