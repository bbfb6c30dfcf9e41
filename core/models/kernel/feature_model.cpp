#include "core/models/kernel/feature_model.h"

#include "core/math/gemm.h"
#include "core/ridge/factor.h"

namespace gac {
namespace {

constexpr double maxMonomialCount = 600;

/// Returns the explicit features of (φ·φ′)^`power`, where φ is a row of `baseFeatures`: each monomial times the square
/// root of its multinomial coefficient.
template <class T>
MatrixX<T> computeMonomials(MatrixX<T> baseFeatures, int power) {
    using std::sqrt;
    if (power == 1)
        return baseFeatures;
    std::vector<MatrixX<T>> powers(power + 1, MatrixX<T>::Ones(baseFeatures.rows(), baseFeatures.cols()));
    for (int k = 1; k <= power; ++k)
        powers[k] = powers[k - 1].cwiseProduct(baseFeatures);

    MatrixX<T> result(baseFeatures.rows(), Index(countMonomials(double(baseFeatures.cols()), power)));
    Index nextColumn = 0;
    // Recursively distributes `remainingPower` over the columns starting at `firstColumn`.
    const auto appendMonomials = [&](const auto& self, const VectorX<T>& partialProduct, T multinomial,
                                     Index firstColumn, int remainingPower) -> void {
        throwIfCancelled();
        if (remainingPower == 0)
            result.col(nextColumn++) = partialProduct * sqrt(multinomial);
        for (Index j = firstColumn; remainingPower > 0 && j < baseFeatures.cols(); ++j) {
            if (j + 1 == baseFeatures.cols())
                return self(self, partialProduct.cwiseProduct(powers[remainingPower].col(j)), multinomial, j + 1, 0);
            T binomial = 1;
            for (int k = 1; k <= remainingPower; ++k) {
                binomial = binomial * double(remainingPower - k + 1) / double(k);
                self(self, partialProduct.cwiseProduct(powers[k].col(j)), multinomial * binomial, j + 1,
                     remainingPower - k);
            }
        }
    };
    appendMonomials(appendMonomials, VectorX<T>::Ones(baseFeatures.rows()), T(1), 0, power);
    return result;
}

class FeatureModel : public RidgeModel {
public:
    FeatureModel(const Dataset& data, FeatureMap featureMap)
        : data_(data), featureMap_(std::move(featureMap)), baseFeatures_(featureMap_.getValues(Split::Train)),
          monomialCount_(countMonomials(double(baseFeatures_.cols()), featureMap_.power)) {
        precisionHint = featureMap_.precisionHint;
        weight = featureMap_.weight;
        errorFactor = featureMap_.errorFactor;
    }

    const KernelForm& getKernel() override {
        return kernel_.get([&] {
            const Matrix* precomputedGram = baseFeatures_.cols() >= baseFeatures_.rows() ? &getTrainGram() : nullptr;
            return FeatureKernel(blocksOf(baseFeatures_), {featureMap_.power, weight, precomputedGram});
        });
    }

    std::unique_ptr<RidgeSolver> makeSolver(int level, double ridge) override {
        const bool isTall = monomialCount_ < double(featureMap_.getRowGroups().size());
        const bool canExpandFeatures = isTall || featureMap_.power == 1 || monomialCount_ <= maxMonomialCount;
        if (level == 0)
            return isTall ? makeGramSolver(getExplicitFeatures(Split::Train), getExplicitFeatures(Split::Test), ridge)
                          : makeDualSolver<double>(ridge);
        if (level == 1)
            return canExpandFeatures ? makeQrSolver<double>(ridge) : nullptr;
        if (!isTall)
            requireDistinguishableRows(data_, baseFeatures_, ridge / computeMaxDiagonal(data_.trainRowCount()));
        const DataShape shape{.trainRowCount = data_.trainRowCount(), .testRowCount = data_.x.test.rows()};
        requireDoubleDoubleMemory(
            estimateFeatureModelCost(double(baseFeatures_.cols()), featureMap_.power, shape, {.needsSolution = true}));
        if (level == 2)
            return !isTall && !(canExpandFeatures && getRowSpace(ridge)) ? makeDualSolver<DoubleDouble>(ridge)
                                                                         : nullptr;
        return canExpandFeatures ? makeQrSolver<DoubleDouble>(ridge) : nullptr;
    }

    RidgePath buildRidgePath() override {
        if (monomialCount_ < double(data_.trainRowCount()))
            return makeRidgePath(getExplicitFeatures(Split::Train), getExplicitFeatures(Split::Test));
        return makeRidgePath(getKernelMatrix<double>(Split::Train),
                             [this] { return makeMatrixView(getKernelMatrix<double>(Split::Test)); });
    }

    SampleSizePath buildSampleSizePath(double ridge) override {
        if (monomialCount_ < double(data_.trainRowCount()))
            return makeSampleSizePath(getExplicitFeatures(Split::Train), getExplicitFeatures(Split::Test), ridge);
        const auto getTestKernel = [this] { return makeMatrixView(getKernelMatrix<double>(Split::Test)); };
        return makeSampleSizePath(getKernelMatrix<double>(Split::Train), getTestKernel, ridge);
    }

    ScoreScales computeScoreScales(Split split, RowCounts rowCounts, double ridge) override {
        return {
            Vector::Constant(rowCounts[split], ridge > 0 ? 1 / (1 + ridge / computeMaxDiagonal(rowCounts.train)) : 1)};
    }

private:
    /// Returns the largest K(x, x) of the first `rowCount` training rows, excluding the factor `weight`.
    double computeMaxDiagonal(Index rowCount) const {
        const Vector& squaredNorms = squaredRowNorms_.get([&] { return computeRowSquaredNorms(baseFeatures_); });
        return std::pow(squaredNorms.head(rowCount).maxCoeff(), featureMap_.power);
    }

    const Matrix& getTrainGram() const {
        return gram_.get([&] { return featureMap_.computeGram(Split::Train); });
    }

    MatrixView getExplicitFeatures(Split split) const {
        if (featureMap_.power == 1)
            return featureMap_.getValues(split);
        return makeMatrixView(explicitFeatures_[split].get(
            [&] { return computeMonomials<double>(featureMap_.getValues(split), featureMap_.power); }));
    }

    /// Returns a basis of the row space if `ridge` is 0 and the features are collinear, and null otherwise. The
    /// minimum-norm fit must be restricted to that space.
    const Matrix* getRowSpace(double ridge) const {
        if (ridge > 0 || !featureMap_.mayBeCollinear)
            return nullptr;
        const auto& basis = rowSpace_.get([&] {
            return findDeficientRowSpace(
                featureMap_.getRowGroups().selectDistinctRows(getExplicitFeatures(Split::Train)));
        });
        if (basis && basis->cols() == 0)
            throw MeasureUnavailableError(makeRidgeDiagnostic(
                DiagnosticCode::ZeroKernel,
                "model.ridge = 0 requires a nonzero feature, but all features are 0 for all training samples"));
        return basis ? &*basis : nullptr;
    }

    template <class T>
    std::unique_ptr<RidgeSolver> makeQrSolver(double ridge) const {
        const auto computeFeatures = [&](Split split) -> MatrixX<T> {
            if (const Matrix* basis = getRowSpace(ridge))
                return computeProduct(getExplicitFeatures(split), *basis).template cast<T>();
            if constexpr (std::is_same_v<T, DoubleDouble>)
                return computeMonomials<T>(featureMap_.computePreciseValues(split), featureMap_.power);
            else
                return evaluateInParallel(getExplicitFeatures(split));
        };
        return makeOrthogonalSolver<T>(
            computeFeatures(Split::Train), [&] { return computeFeatures(Split::Test); }, featureMap_.getRowGroups(),
            ridge);
    }

    template <class T>
    const MatrixX<T>& getKernelMatrix(Split split) const {
        if constexpr (std::is_same_v<T, double>) {
            if (split == Split::Train && featureMap_.power == 1)
                return getTrainGram();
            return kernels_.get<T>(split, [&] {
                return computeElementwisePower(split == Split::Train ? evaluateInParallel(getTrainGram())
                                                                     : featureMap_.computeGram(split),
                                               featureMap_.power);
            });
        } else {
            return kernels_.get<T>(split, [&] {
                const MatrixX<T> trainFeatures = featureMap_.computePreciseValues(Split::Train);
                MatrixX<T> innerProducts =
                    split == Split::Train
                        ? computeGramMatrix(trainFeatures)
                        : computeProduct(featureMap_.computePreciseValues(split), trainFeatures.transpose());
                return computeElementwisePower(std::move(innerProducts), featureMap_.power);
            });
        }
    }

    template <class T>
    std::unique_ptr<RidgeSolver> makeDualSolver(double ridge) const {
        const auto getTestKernel = [this]([[maybe_unused]] TestKernelFormat format) {
            if constexpr (std::is_same_v<T, double>)
                if (featureMap_.power == 1 && format == TestKernelFormat::DenseOrFactored)
                    return TestKernel<T>{featureMap_.getValues(Split::Test), baseFeatures_};
            return TestKernel<T>{makeMatrixView(getKernelMatrix<T>(Split::Test))};
        };
        return makeKernelSolver<T>(getKernelMatrix<T>(Split::Train), getTestKernel, featureMap_.getRowGroups(), ridge);
    }

    const Dataset& data_;
    FeatureMap featureMap_;
    MatrixView baseFeatures_;
    double monomialCount_;
    Lazy<FeatureKernel> kernel_;
    Lazy<Matrix> gram_;
    Lazy<Vector> squaredRowNorms_;
    PerSplit<Lazy<Matrix>> explicitFeatures_;
    LazyMatrices kernels_;
    Lazy<std::optional<Matrix>> rowSpace_;
};

} // namespace

std::unique_ptr<RidgeModel> makeFeatureModel(const Dataset& data, FeatureMap featureMap) {
    return std::make_unique<FeatureModel>(data, std::move(featureMap));
}

double countMonomials(double featureCount, double power) {
    double count = 1;
    for (int k = 1; k <= power; ++k)
        count = count * (featureCount - 1 + k) / k;
    return count;
}

FitCost estimateFeatureModelCost(double featureCount, double power, const DataShape& shape,
                                 FitRequirements requirements) {
    const auto n = double(shape.trainRowCount), testRowCount = double(shape.testRowCount);
    const double expandedCount = countMonomials(featureCount, power), gramSize = std::min(expandedCount, n);
    const FitCost kernelCost{n * featureCount * (power == 1 ? gramSize : n) / gemmFlopsPerSecond,
                             16 * (n + testRowCount) * featureCount + 8 * gramSize * gramSize * (power == 1)};
    const double columnCount = expandedCount < n || expandedCount <= maxMonomialCount ? expandedCount : n;
    FitCost solveCost = estimateSolveCost(gramSize * gramSize * (n + 2 * testRowCount) / gemmFlopsPerSecond,
                                          8 * (4 * gramSize * gramSize + 4 * (n + testRowCount) * columnCount));
    solveCost.fallbackBytes += 96 * (n + testRowCount) * featureCount; // The QR solver copies the features.
    return kernelCost + estimateSpectrumCost(power == 1 ? gramSize : n, requirements) +
           (requirements.needsSolution ? solveCost : FitCost());
}

} // namespace gac
