#include "core/kernels/feature_kernel.h"

#include "core/math/gemm.h"
#include "core/math/spectrum.h"

namespace gac {
namespace {

constexpr Index kernelRowBlockSize = 2048, featureBlockSize = 1536;

/// Returns the Euclidean norm of each row of `features`, even if the squared entries overflow or underflow.
Vector computeStableRowNorms(const BlockSource& features) {
    Vector norms = Vector::Zero(features.rows());
    parallelFor(countBlocks(features.rows(), kernelRowBlockSize / 8), [&](Index blockIndex) {
        const IndexRange rows = getBlockSpan(blockIndex, features.rows(), kernelRowBlockSize / 8);
        forEachBlock(features.cols(), featureBlockSize, [&](IndexRange cols) {
            const Matrix featureBlock = features.readBlock(rows, cols);
            const Vector squaredNorms = computeRowSquaredNorms(featureBlock);
            for (Index i = 0; i < rows.size; ++i) {
                const bool isInSafeRange = squaredNorms[i] > 1e-200 && squaredNorms[i] < 1e200;
                const double blockNorm = isInSafeRange ? std::sqrt(squaredNorms[i]) : featureBlock.row(i).stableNorm();
                double& rowNorm = norms[rows.start + i];
                rowNorm = rowNorm == 0 ? blockNorm : std::hypot(rowNorm, blockNorm);
            }
        });
    });
    return norms;
}

} // namespace

FeatureKernel::FeatureKernel(const std::shared_ptr<const BlockSource>& features, const Options& options)
    : FeatureKernel(features, options,
                    options.gram ? options.gram->diagonal().cwiseSqrt() : computeStableRowNorms(*features)) {}

FeatureKernel::FeatureKernel(std::shared_ptr<const BlockSource> features, const Options& options, Vector norms)
    : KernelForm(norms.array() > (options.power == 0 ? -1 : 0), Structure::Semidefinite,
                 features->cols() < 128 || options.gram ? 256 : kernelRowBlockSize),
      features_(std::move(features)), options_(options), norms_(std::move(norms)),
      inverseNorms_((norms_.array() > 0).select(norms_.cwiseInverse(), 0)) {}

Matrix FeatureKernel::readNormalizedRows(IndexRange rows, IndexRange cols) const {
    Matrix featureBlock = features_->readBlock(rows, cols);
    featureBlock.array().colwise() *= inverseNorms_.segment(rows.start, rows.size).array();
    return featureBlock;
}

Matrix FeatureKernel::computeCosines(IndexRange rows, IndexRange cols) const {
    if (options_.gram)
        return scaleBlock(options_.gram->block(rows.start, cols.start, rows.size, cols.size), inverseNorms_, rows,
                          cols);
    Matrix sum = Matrix::Zero(rows.size, cols.size);
    forEachBlock(features_->cols(), featureBlockSize, [&](IndexRange featureSpan) {
        const Matrix left = readNormalizedRows(rows, featureSpan);
        if (rows == cols)
            multiplyMatrices<double>(sum, left, left.transpose(), UpdateMode::Add, TriangularStructure::LowerResult);
        else
            multiplyMatrices<double>(sum, left, readNormalizedRows(cols, featureSpan).transpose(), UpdateMode::Add);
    });
    if (rows == cols)
        symmetrizeFromLower(sum);
    return sum;
}

Matrix FeatureKernel::computeBlock(IndexRange rows, IndexRange cols) const {
    // Cache the n × n matrix in `fullCosineMatrix_`, because the GAC, the vNE and the angle histogram all request it,
    // and `features_` may be backed by a file.
    const bool isFullMatrix = rows.size == this->rows() && cols == rows && !options_.gram;
    Matrix entries =
        isFullMatrix ? fullCosineMatrix_.get([&] { return computeCosines(rows, cols); }) : computeCosines(rows, cols);
    return computeElementwisePower(std::move(entries), options_.power);
}

Vector FeatureKernel::computeDiagonal() const {
    return options_.weight * computeElementwisePower<double>(norms_.cwiseAbs2(), options_.power);
}

/// Returns the p × p matrix Σ uuᵀ over the normalized rows u of `features_`. If `options_.power` is 1, this matrix has
/// the same nonzero eigenvalues as K̄.
const Matrix& FeatureKernel::getScatterMatrix() const {
    return scatter_.get([&] {
        const IndexRange allFeatures{0, features_->cols()};
        Matrix sum = Matrix::Zero(allFeatures.size, allFeatures.size);
        forEachBlock(rows(), featureBlockSize, [&](IndexRange rowSpan) {
            const Matrix featureBlock = readNormalizedRows(rowSpan, allFeatures);
            multiplyMatrices<double>(sum, featureBlock.transpose(), featureBlock, UpdateMode::Add,
                                     TriangularStructure::LowerResult);
        });
        symmetrizeFromLower(sum);
        return sum;
    });
}

double FeatureKernel::computeAlignment() const {
    return usesScatterMatrix() ? getScatterMatrix().squaredNorm() - double(countNonzeroRows())
                               : KernelForm::computeAlignment();
}

Vector FeatureKernel::computeRowAlignments() const {
    if (!usesScatterMatrix())
        return KernelForm::computeRowAlignments();
    Vector sums(rows());
    forEachBlock(rows(), featureBlockSize, [&](IndexRange rowSpan) {
        const Matrix featureBlock = readNormalizedRows(rowSpan, {0, features_->cols()});
        sums.segment(rowSpan.start, rowSpan.size) =
            computeProduct(featureBlock, getScatterMatrix()).cwiseProduct(featureBlock).rowwise().sum();
    });
    return sums - nonzeroMask().cast<double>().matrix();
}

Vector FeatureKernel::computePrefixAlignments() const {
    if (!usesScatterMatrix())
        return KernelForm::computePrefixAlignments();
    const IndexRange allFeatures{0, features_->cols()};
    Matrix prefixScatter = Matrix::Zero(allFeatures.size, allFeatures.size);
    Vector sums(rows());
    forEachBlock(rows(), 96, [&](IndexRange rowSpan) {
        const Matrix featureBlock = readNormalizedRows(rowSpan, allFeatures);
        sums.segment(rowSpan.start, rowSpan.size) =
            computeProduct(featureBlock, prefixScatter).cwiseProduct(featureBlock).rowwise().sum() +
            sumSquaresAboveDiagonal(computeGramMatrix(featureBlock));
        multiplyMatrices<double>(prefixScatter, featureBlock.transpose(), featureBlock, UpdateMode::Add);
    });
    return sums;
}

Vector FeatureKernel::computeSpectrum() const {
    return hasTallFeatureMatrix() ? computeSemidefiniteSpectrum(getScatterMatrix()) : KernelForm::computeSpectrum();
}

double FeatureKernel::computeMisalignment() const {
    const bool isConstant = options_.power == 0 || features_->cols() == 1;
    return isConstant ? 0 : KernelForm::computeMisalignment();
}

// To avoid cancellation for nearly parallel normalized rows u, this override replaces each u by e = ±u − v, where v is
// the normalized row `referenceRow`. The squared sine of two rows is then g(1 − g/4), where g = ‖e − e′‖².
Matrix FeatureKernel::computeSquaredSines(IndexRange rows, IndexRange cols) const {
    Index referenceRow = 0;
    norms_.maxCoeff(&referenceRow);
    const Vector rowSigns = computeCosines(rows, {referenceRow, 1}).cwiseSign(),
                 colSigns = computeCosines(cols, {referenceRow, 1}).cwiseSign();
    Matrix squaredChords = Matrix::Zero(rows.size, cols.size);
    forEachBlock(features_->cols(), featureBlockSize, [&](IndexRange featureSpan) {
        const Eigen::RowVectorXd center = readNormalizedRows({referenceRow, 1}, featureSpan);
        const Matrix left = (rowSigns.asDiagonal() * readNormalizedRows(rows, featureSpan)).rowwise() - center;
        const Matrix right = (colSigns.asDiagonal() * readNormalizedRows(cols, featureSpan)).rowwise() - center;
        squaredChords -= 2 * computeProduct(left, right.transpose());
        squaredChords.colwise() += left.rowwise().squaredNorm();
        squaredChords.rowwise() += right.rowwise().squaredNorm().transpose();
    });
    const Eigen::ArrayXXd sines = (squaredChords.array() * (1 - squaredChords.array() / 4)).max(0).min(1);
    if (options_.power == 1)
        return sines;
    return -(double(options_.power) * (-sines).log1p()).expm1();
}

} // namespace gac
