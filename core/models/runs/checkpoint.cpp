#include "core/models/runs/checkpoint.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/io/array/array_file.h"
#include "core/io/array/matrix_file.h"
#include "core/io/file/file_kind.h"
#include "core/kernels/feature_kernel.h"
#include "core/kernels/stored_kernel.h"
#include "core/math/statistics.h"
#include "core/models/trees/leaf_kernel.h"
#include "core/platform/resource_limits.h"

namespace gac {
namespace {

using BlockSourcePtr = std::shared_ptr<const BlockSource>;

/// The sum of the n × n slices of `array` that `sliceOffsets` selects. `array` has more than two axes, and each offset
/// is the column index of a slice's first entry.
class SummedSlices : public BlockSource {
public:
    SummedSlices(BlockSourcePtr array, std::vector<Index> sliceOffsets)
        : BlockSource(array->rows(), array->rows()), array_(std::move(array)), sliceOffsets_(std::move(sliceOffsets)) {}

    Matrix readBlock(IndexRange rows, IndexRange cols) const override {
        constexpr Index maxEntriesPerRead = 1 << 20;
        const Index stride = array_->getInnerAxes()[0].stride;
        Matrix sum = Matrix::Zero(rows.size, cols.size);
        const IndexRange columnRange{cols.start * stride,
                                     (cols.size - 1) * stride + 1 + std::ranges::max(sliceOffsets_)};
        forEachBlock(rows.size, std::max<Index>(maxEntriesPerRead / columnRange.size, 1), [&](IndexRange rowRange) {
            throwIfCancelled();
            const Matrix values = array_->readBlock({rows.start + rowRange.start, rowRange.size}, columnRange);
            for (const Index slice : sliceOffsets_)
                sum.middleRows(rowRange.start, rowRange.size) +=
                    values(Eigen::indexing::all, Eigen::seqN(slice, cols.size, stride));
        });
        return sum;
    }

private:
    BlockSourcePtr array_;
    std::vector<Index> sliceOffsets_;
};

/// Trees built from a matrix of leaf IDs. It is a base class of SharedLeafKernel so that the trees are constructed
/// before the LeafKernel that references them.
struct ImportedTrees {
    explicit ImportedTrees(const BlockSource& leaves) {
        const Index rowCount = leaves.rows();
        const Matrix leafIds = leaves.readBlock({0, rowCount}, {0, leaves.cols()});
        trees.reserve(leafIds.cols());
        for (const auto& column : leafIds.colwise()) {
            throwIfCancelled();
            Tree tree;
            std::map<double, RowId> leafIndexById;
            for (const double leafId : column)
                tree.leafIndices.train.push_back(
                    leafIndexById.try_emplace(leafId, RowId(leafIndexById.size())).first->second);
            tree.parents.resize(leafIndexById.size());
            matrix.trees.push_back(
                &trees.emplace_back(tree, tree.leafCount(), Vector::Ones(rowCount), Matrix(rowCount, 0)));
        }
        matrix.trainRowCount = rowCount;
        for (const double leafId : std::span(leafIds.data(), std::size_t(leafIds.size())))
            if (!nonIntegerId && leafId != std::round(leafId))
                nonIntegerId = leafId;
    }

    std::vector<LeafPartition> trees;
    LeafMatrix matrix{.weighting = LeafWeighting::Uniform};
    std::optional<double> nonIntegerId; ///< The first leaf ID that is not an integer.
};

struct SharedLeafKernel : ImportedTrees, LeafKernel {
    explicit SharedLeafKernel(const BlockSource& leaves) : ImportedTrees(leaves), LeafKernel(matrix) {}
};

/// Returns the row and column of an entry of the normalized `kernel` that differs from its transposed entry by more
/// than 1e-3, the float16 rounding error, or nullopt if there is none.
std::optional<std::pair<Index, Index>> findAsymmetricEntry(const KernelForm& kernel) {
    constexpr Index blockSize = 512;
    constexpr double tolerance = 1e-3;
    for (Index i = 0; i < countBlocks(kernel.rows(), blockSize); ++i) {
        for (Index j = i; j < countBlocks(kernel.rows(), blockSize); ++j) {
            throwIfCancelled();
            const IndexRange upper = getBlockSpan(i, kernel.rows(), blockSize),
                             lower = getBlockSpan(j, kernel.rows(), blockSize);
            const Matrix difference = kernel.computeBlock(upper, lower) - kernel.computeBlock(lower, upper).transpose();
            if (Index row = 0, column = 0; difference.cwiseAbs().maxCoeff(&row, &column) > tolerance)
                return std::minmax({upper.start + row, lower.start + column});
        }
    }
    return std::nullopt;
}

class CheckpointFile {
public:
    CheckpointFile(const Checkpoint& checkpoint, const Settings& layout)
        : path_(checkpoint.path), kind_(checkpoint.kind), file_(openMatrix(path_, layout)) {
        // In files written by the recorder, the array name identifies the content type.
        const StringList arrays = detectFileKind(path_) == FileKind::Npz ? listNpzArrayNames(path_) : StringList();
        isSketch_ = arrays == StringList{"gac_sketches"};
        isGram_ = isSketch_ || arrays == StringList{"gac_kernel"};
        if (isGram_)
            kind_ = Checkpoint::Kind::Kernel;
        else if (arrays == StringList{"gac_leaves"})
            kind_ = Checkpoint::Kind::Leaves;
        else if (!checkpoint.hasExplicitKind && resemblesKernel())
            throwInputError(DiagnosticCode::MissingSetting,
                            formatText("the {} × {} matrix is square and symmetric, so its type is ambiguous; add a "
                                       "column \"kind\" to the run table to specify kernel or gradients",
                                       file_.values->rows(), file_.values->cols()));
    }

    [[noreturn]] void throwInputError(DiagnosticCode code, const std::string& message) const {
        throw InputError(code, concat(path_, ": ", message));
    }

    /// Returns the warnings for this file. `kernel` must be the result of makeKernel().
    Diagnostics listWarnings(const KernelForm& kernel) const {
        Diagnostics warnings = file_.warnings;
        if (kind_ == Checkpoint::Kind::Gradients && resemblesKernel())
            warnings.push_back(
                {DiagnosticCode::InferredLayout,
                 formatText(
                     "The {} × {} matrix is loaded as gradients, but is square and symmetric, so it may be a kernel",
                     file_.values->rows(), file_.values->cols())});
        if (const auto entry =
                kind_ == Checkpoint::Kind::Kernel && !isGram_ ? findAsymmetricEntry(kernel) : std::nullopt)
            warnings.push_back({DiagnosticCode::AsymmetricKernel,
                                formatText("The kernel is not symmetric: the normalized entry in row {}, column {} is "
                                           "{}, but its transposed entry is {}",
                                           entry->first + 1, entry->second + 1,
                                           kernel.computeBlock({entry->first, 1}, {entry->second, 1}).value(),
                                           kernel.computeBlock({entry->second, 1}, {entry->first, 1}).value()),
                                "GAC uses both triangles; if the file contains gradients, pass --gradients"});
        return warnings;
    }

    /// Returns the dimension of the square matrix whose spectrum is computed for vNE.
    double getSpectrumSize() const {
        const BlockSourcePtr& array = file_.values;
        return double(kind_ == Checkpoint::Kind::Gradients ? std::min(array->rows(), array->cols()) : array->rows());
    }

    std::unique_ptr<KernelForm> makeKernel() const {
        if (kind_ == Checkpoint::Kind::Gradients)
            return std::make_unique<FeatureKernel>(file_.values, FeatureKernel::Options());
        return kind_ == Checkpoint::Kind::Leaves ? makeLeafKernel() : makeStoredKernel(getSliceOffsets());
    }

    /// Returns the jackknife error of `complexity` over the independent sketches, which combines their standard error
    /// and bias. Returns nullopt if the file is not sketched.
    std::optional<double> estimateSketchError(double complexity) const {
        if (!isSketch_)
            return std::nullopt;
        std::vector<double> leaveOneOutValues;
        for (Index omittedIndex = 0; omittedIndex < std::ssize(getSliceOffsets()); ++omittedIndex) {
            std::vector<Index> remainingOffsets = getSliceOffsets();
            remainingOffsets.erase(remainingOffsets.begin() + omittedIndex);
            leaveOneOutValues.push_back(gradientAlignmentComplexity(*makeStoredKernel(remainingOffsets)));
        }
        return double(leaveOneOutValues.size() - 1) *
               std::hypot(computeStandardError(leaveOneOutValues), computeMean(leaveOneOutValues) - complexity);
    }

private:
    bool resemblesKernel() const {
        const BlockSourcePtr& array = file_.values;
        const IndexRange corner{0, std::min<Index>(array->rows(), 8)};
        if (array->rows() != array->cols() || array->rows() < 4)
            return false;
        const Matrix entries = array->readBlock(corner, corner);
        return entries.isApprox(entries.transpose(), 1e-5) && !entries.isDiagonal();
    }

    /// Returns the column offsets of the slices that sum to the kernel: one diagonal slice per output, or one slice per
    /// sketch.
    std::vector<Index> getSliceOffsets() const {
        const Index rowCount = file_.values->rows();
        const auto axes = file_.values->getInnerAxes();
        const bool hasOutputAxes = axes.size() == 3 && axes[1].size == axes[2].size;
        const bool hasSketchAxis = isSketch_ && axes.size() == 2 && axes[1].size > 1;
        if (!isSketch_ && file_.values->cols() == rowCount)
            return {0};
        if (axes[0].size != rowCount || !(isSketch_ ? hasSketchAxis : hasOutputAxes)) {
            std::string shape = concat(rowCount);
            for (const auto& axis : axes)
                shape += concat(" × ", axis.size);
            throwInputError(DiagnosticCode::InvalidData,
                            formatText("a kernel must have shape n × n or n × n × outputs × outputs, got {}", shape));
        }
        std::vector<Index> offsets(axes[1].size);
        for (Index slice = 0; slice < std::ssize(offsets); ++slice)
            offsets[slice] = slice * (axes[1].stride + (hasOutputAxes ? axes[2].stride : 0));
        return offsets;
    }

    std::unique_ptr<KernelForm> makeStoredKernel(const std::vector<Index>& sliceOffsets) const {
        const bool isSquare = file_.values->cols() == file_.values->rows();
        auto kernel = std::make_unique<StoredKernel>(
            isSquare ? file_.values : std::make_shared<SummedSlices>(file_.values, sliceOffsets),
            isGram_ ? KernelForm::Structure::Semidefinite : KernelForm::Structure::General);
        if (Index row = 0; kernel->computeDiagonal().minCoeff(&row) < 0)
            throwInputError(DiagnosticCode::InvalidData,
                            formatText("invalid kernel: the diagonal entry in row {} must not be negative, got {}",
                                       row + 1, kernel->computeDiagonal().minCoeff()));
        return kernel;
    }

    std::unique_ptr<KernelForm> makeLeafKernel() const {
        const double requiredBytes = 48 * double(file_.values->rows()) * double(file_.values->cols());
        if (requiredBytes > getFreeBytes())
            throwInputError(DiagnosticCode::LimitExceeded,
                            formatText("the {} × {} matrix of leaf indices requires about {} of memory, but only {} is "
                                       "available; use fewer samples",
                                       file_.values->rows(), file_.values->cols(), formatByteCount(requiredBytes),
                                       formatByteCount(getFreeBytes())));
        auto kernel = std::make_unique<SharedLeafKernel>(*file_.values);
        if (kernel->nonIntegerId)
            throwInputError(DiagnosticCode::InvalidData,
                            formatText("leaf indices must be integers, one per sample and tree, got {}",
                                       formatExactNumber(*kernel->nonIntegerId)));
        return kernel;
    }

    Path path_;
    Checkpoint::Kind kind_;
    MatrixFile file_;
    bool isSketch_, isGram_;
};

} // namespace

CheckpointMeasures measureCheckpoint(const Checkpoint& checkpoint, const CheckpointOptions& options) {
    constexpr int angleBinCount = 40;
    const CheckpointFile file(checkpoint, options.layout);
    if (const double requiredBytes = 32 * std::pow(file.getSpectrumSize(), 2), freeBytes = getFreeBytes();
        options.computesEntropy && requiredBytes > freeBytes)
        file.throwInputError(
            DiagnosticCode::LimitExceeded,
            formatText("vNE requires about {} of memory, but only {} is available; use at most {} samples, or "
                       "compute only GAC, which has no such limit",
                       formatByteCount(requiredBytes), formatByteCount(freeBytes),
                       std::floor(std::sqrt(freeBytes / 32))));
    const auto kernel = file.makeKernel();
    CheckpointMeasures measures{.path = checkpoint.path,
                                .rowCount = kernel->countNonzeroRows(),
                                .excludedRowCount = kernel->rows() - kernel->countNonzeroRows(),
                                .warnings = file.listWarnings(*kernel)};
    ComplexityEstimate& complexity = measures.complexity;
    try {
        complexity = estimateComplexity(*kernel);
        measures.sketchError = file.estimateSketchError(complexity.value);
    } catch (const MeasureUnavailableError& reason) {
        file.throwInputError(reason.diagnostic().code, reason.what());
    }
    if (complexity.value < -1e-5)
        file.throwInputError(
            DiagnosticCode::InvalidData,
            formatText(
                "invalid kernel: its entries violate K(i, j)² <= K(i, i) K(j, j), which gives a negative GAC of {}",
                formatNumber(complexity.value, 3)));
    complexity.value = std::max(complexity.value, 0.0); // Float32 rounding can make a rank-one kernel's GAC negative.
    if (complexity.standardError && measures.sketchError)
        complexity.standardError = std::hypot(*complexity.standardError, *measures.sketchError);
    try {
        if (options.computesEntropy)
            measures.entropy = computeVonNeumannEntropy(*kernel);
    } catch (const MeasureUnavailableError& reason) {
        measures.missingEntropyReason = reason.diagnostic();
    }
    if (options.computesAngles)
        measures.angles = computeSquaredCosineHistogram(*kernel, angleBinCount);
    return measures;
}

std::unique_ptr<KernelForm> loadCheckpointKernel(const Checkpoint& checkpoint) {
    return CheckpointFile(checkpoint, {}).makeKernel();
}

} // namespace gac
