
#include "core/base/format.h"
#include "core/math/elementwise.h"
#include "core/math/gemm.h"
#include "core/models/kernel/feature_model.h"

#include <cassert>
#include <numbers>

namespace gac {
namespace keys {
constexpr SettingKey<Index> features{"model.features"};
} // namespace keys

namespace {

constexpr Index randomFeatureBlockSize = 96;

/// Computes and caches the random features of one activation, without the factor √(2/p).
class RandomFeatureCache {
public:
    RandomFeatureCache(const Dataset& data, bool isFourier) : isFourier(isFourier), data_(data) {}

    /// Computes the first `featureCount` features for `lengthScale`. Allocates at least `capacity` columns, which use
    /// no physical memory until they are written.
    void ensureFeatures(double lengthScale, Index featureCount, Index capacity) {
        if (lengthScale != lengthScale_) {
            // A change of `lengthScale` indicates a length scale sweep, so cache the projections for reuse.
            storesProjections_ = lengthScale_ > 0;
            lengthScale_ = lengthScale;
            computedCount_ = 0;
            preciseValues_ = {};
            grams_ = {};
        }
        if (featureCount <= computedCount_)
            return;
        for (const Split split : {Split::Train, Split::Test}) {
            if (values_[split].cols() < featureCount)
                growColumns(values_[split], split, computedCount_, std::max(featureCount, capacity));
            if (storesProjections_ && projections_[split].cols() < featureCount)
                growColumns(projections_[split], split, phases_.size(), std::max(featureCount, capacity));
        }
        if (storesProjections_)
            extendProjections(featureCount);
        forEachBlockInParallel(featureCount - computedCount_, randomFeatureBlockSize,
                               [&](IndexRange block) { addFeatures({computedCount_ + block.start, block.size}); });
        computedCount_ = featureCount;
    }

    MatrixView getFeatures(Split split, Index featureCount) const {
        assert(featureCount <= computedCount_);
        return makeMatrixView(values_[split], featureCount);
    }

    MatrixX<DoubleDouble> computePreciseFeatures(Split split, Index featureCount) {
        MatrixX<DoubleDouble>& cachedValues = preciseValues_[split];
        if (const Index computedCount = cachedValues.cols(); computedCount < featureCount) {
            MatrixX<DoubleDouble> resized = allocateMatrix<DoubleDouble>(data_.x[split].rows(), featureCount);
            assignInParallel(resized, cachedValues);
            const MatrixX<DoubleDouble> inputs = evaluateInParallel(data_.x[split].cast<DoubleDouble>());
            forEachBlockInParallel(featureCount - computedCount, randomFeatureBlockSize, [&](IndexRange block) {
                const Weights weights = sampleWeights({computedCount + block.start, block.size});
                auto values = resized.middleCols(computedCount + block.start, block.size);
                multiplyWithTiling<DoubleDouble>(values, inputs, weights.directions.cast<DoubleDouble>().eval());
                applyActivation<DoubleDouble>(values, values, weights.phases);
            });
            cachedValues = std::move(resized);
        }
        return evaluateInParallel(cachedValues.leftCols(featureCount));
    }

    Matrix computeGram(Split split, Index featureCount) {
        return grams_[split](getFeatures(split, featureCount), getFeatures(Split::Train, featureCount).transpose(),
                             split == Split::Train ? TriangularStructure::LowerResult : TriangularStructure::None);
    }

    const bool isFourier;

private:
    struct Weights {
        Matrix directions;
        Vector phases;
    };

    Weights sampleWeights(IndexRange columns) const {
        Weights weights{Matrix(data_.featureCount(), columns.size), Vector(columns.size)};
        for (Index j = 0; j < columns.size; ++j) {
            RandomStream stream(data_.seed, RandomStreamId::RandomFeatures, columns.start + j);
            weights.phases[j] = isFourier ? 2 * std::numbers::pi * stream.generateUniform() : stream.generateNormal();
            weights.directions.col(j) = stream.generateNormalVector(data_.featureCount());
        }
        return weights;
    }

    void growColumns(Matrix& matrix, Split split, Index copyCount, Index columnCount) const {
        Matrix resized = allocateMatrix(data_.x[split].rows(), columnCount);
        assignInParallel(resized, matrix.leftCols(copyCount));
        matrix = std::move(resized);
    }

    /// Writes the projections x·w for a length scale of 1 to `columns` of `output`, and returns the phases.
    Vector projectInputs(TrainTestMatrices& output, IndexRange columns) const {
        Weights weights = sampleWeights(columns);
        for (const Split split : {Split::Train, Split::Test})
            multiplyWithTiling<double>(output[split].middleCols(columns.start, columns.size), data_.x[split],
                                       weights.directions);
        return std::move(weights.phases);
    }

    void extendProjections(Index featureCount) {
        const Index computedCount = phases_.size();
        Vector phases(std::max(featureCount, computedCount));
        phases.head(computedCount) = phases_;
        forEachBlockInParallel(phases.size() - computedCount, randomFeatureBlockSize, [&](IndexRange block) {
            phases.segment(computedCount + block.start, block.size) =
                projectInputs(projections_, {computedCount + block.start, block.size});
        });
        phases_ = std::move(phases);
    }

    void addFeatures(IndexRange columns) {
        const Vector phases =
            storesProjections_ ? phases_.segment(columns.start, columns.size) : projectInputs(values_, columns);
        const TrainTestMatrices& projections = storesProjections_ ? projections_ : values_;
        for (const Split split : {Split::Train, Split::Test})
            applyActivation<double>(values_[split].middleCols(columns.start, columns.size),
                                    projections[split].middleCols(columns.start, columns.size), phases);
    }

    template <class T>
    void applyActivation(Eigen::Ref<MatrixX<T>> values, const Eigen::Ref<const MatrixX<T>>& projections,
                         const Vector& phases) const {
        for (Index j = 0; j < values.cols(); ++j) {
            throwIfCancelled();
            auto column = values.col(j);
            column = projections.col(j).array() * (T(1) / lengthScale_) + T(phases[j]);
            if (isFourier)
                applyCosine(std::span(column.data(), column.size()));
            else
                column = column.cwiseMax(T(0));
        }
    }

    const Dataset& data_;
    double lengthScale_ = 0;
    Index computedCount_ = 0;
    TrainTestMatrices values_;
    PerSplit<MatrixX<DoubleDouble>> preciseValues_;
    PerSplit<IncrementalProduct> grams_;
    bool storesProjections_ = false;
    TrainTestMatrices projections_;
    Vector phases_; ///< The phases of the features in `projections_`.
};

class RandomFeaturesFitter : public RidgeFitter {
public:
    explicit RandomFeaturesFitter(const Dataset& data) : RidgeFitter(data) {}

    void reserveCapacity(const Settings& largestSettings) override {
        reservedFeatureCount_ = largestSettings[keys::features];
    }

private:
    std::unique_ptr<RidgeModel> makeModel(const Settings& settings) override {
        const bool isFourier = settings[keys::activation] == "fourier";
        if (!featureCache_ || featureCache_->isFourier != isFourier)
            featureCache_ = std::make_unique<RandomFeatureCache>(data_, isFourier);
        const Index featureCount = settings[keys::features];
        const double lengthScale = settings[keys::lengthScale] / data_.inputScale;
        const double errorFactor = isFourier ? estimatePhaseErrorFactor(lengthScale) : 1;
        featureCache_->ensureFeatures(lengthScale, featureCount, reservedFeatureCount_);
        return makeFeatureModel(
            data_,
            {.getValues = [this, featureCount](Split split) { return featureCache_->getFeatures(split, featureCount); },
             .computePreciseValues =
                 [this, featureCount](Split split) {
                     return featureCache_->computePreciseFeatures(split, featureCount);
                 },
             .computeGram = [this,
                             featureCount](Split split) { return featureCache_->computeGram(split, featureCount); },
             .getRowGroups = [this]() -> const RowGroups& {
                 return rowGroups_.get([&] { return RowGroups(makeMatrixView(data_.x.train)); });
             },
             .weight = 2 / double(featureCount),
             .errorFactor = errorFactor,
             .mayBeCollinear = !isFourier,
             .precisionHint = "increase model.ridge, decrease model.length_scale or use more input features"});
    }

    /// Returns the error factor of Fourier features: the absolute error of cos(w·x + b) grows with the phase, which is
    /// about ‖x‖ / `lengthScale`. Throws MeasureUnavailableError if a training phase exceeds `maxPhase`, because GAC
    /// would then have fewer than four significant digits.
    double estimatePhaseErrorFactor(double lengthScale) const {
        constexpr double maxPhase = 1e8, maxUnscaledPhase = 30;
        const auto& maxNorms = maxInputNorms_.get([&] {
            return PerSplit<double>{std::sqrt(computeRowSquaredNorms(data_.x.train).maxCoeff()),
                                    std::sqrt(computeRowSquaredNorms(data_.x.test).maxCoeff())};
        });
        if (maxNorms.train / lengthScale > maxPhase)
            throw MeasureUnavailableError(
                DiagnosticCode::InsufficientPrecision,
                formatText("the Fourier phases exceed the limit of {} at model.length_scale = {}, so "
                           "rounding error dominates the random features",
                           maxPhase, lengthScale * data_.inputScale),
                "increase model.length_scale or enable data.standardize");
        return std::max(1.0, std::max(maxNorms.train, maxNorms.test) / lengthScale / maxUnscaledPhase);
    }

    Lazy<PerSplit<double>> maxInputNorms_;
    Index reservedFeatureCount_ = 0;
    std::unique_ptr<RandomFeatureCache> featureCache_;
    Lazy<RowGroups> rowGroups_;
};

/// Returns the suggested `model.length_scale` for `shape`. For synthetic data it approximates the nearest-neighbor
/// distance, because random features of low-dimensional inputs interpolate only at that length scale.
double suggestFeatureLengthScale(const DataShape& shape) {
    if (shape.maxTrainRowCount > 0)
        return suggestLengthScale(shape);
    const double spacing = std::pow(double(shape.trainRowCount), -1 / double(shape.featureCount));
    return roundToSignificantDigits(shape.typicalDistance * std::min(0.5, spacing), 2);
}

FitCost estimateRandomFeaturesCost(const Settings& settings, const DataShape& shape, FitRequirements requirements) {
    const auto featureCount = double(settings[keys::features]),
               rowCount = double(shape.trainRowCount + shape.testRowCount);
    const FitCost generationCost{featureCount * rowCount * (1e-9 + double(shape.featureCount) / 5e10),
                                 8 * featureCount * rowCount};
    return generationCost + estimateFeatureModelCost(featureCount, 1, shape, requirements);
}

} // namespace

extern const ModelFamily randomFeaturesFamily{
    .key = "random_features",
    .label = "Random features",
    .formula = "φ = √(2/p) cos(w·x + b) or √(2/p) max(w·x + b, 0), w ~ N(0, I/l²)",
    .help = "Ridge regression on p random features. Increasing p retains the existing features, and Fourier features "
            "converge to the Gaussian kernel. The test error peaks where p equals the sample count.",
    .parameters = {{.key = keys::features,
                    .label = "Random features",
                    .singularLabel = "random feature",
                    .defaultValue = 100.0,
                    .domain = {1, 1e7},
                    .slider = makeLogSlider(2, 2000),
                    .help = "The number of random features, p.",
                    .theoreticalTrend =
                        TheoreticalTrend{TrendDirection::Increasing, TheoreticalTrend::Scope::InExpectation},
                    .suggestRange =
                        [](const DataShape& shape) {
                            return Interval{2, roundToSignificantDigits(20.0 * double(shape.trainRowCount), 1)};
                        }},
                   makeLengthScaleParameter(std::nullopt, suggestFeatureLengthScale),
                   makeRidgeParameter(),
                   {.key = keys::activation,
                    .label = "Activation",
                    .defaultValue = "fourier",
                    .choices = {"fourier", "relu"},
                    .choiceLabels = {"Cosine (Fourier)", "ReLU"},
                    .help = "Cosines with b ~ U(0, 2π), or ReLUs with b ~ N(0, 1)."}},
    .capacityKey = keys::features,
    .capabilities = ridgeCapabilities,
    .dataTrends = {{keys::trainRowCount, {TrendDirection::Flat, TheoreticalTrend::Scope::InExpectation}}},
    .makeFitter = createFitter<RandomFeaturesFitter>,
    .estimateCost = estimateRandomFeaturesCost,
    .tunedKeys = StringList{keys::lengthScale, keys::features},
    .getIncrementalKeys = [](const Settings&) { return StringList{keys::features}; },
    .countParametersPerOutput = [](const Settings& settings,
                                   const DataShape&) { return double(settings[keys::features]); },
};

} // namespace gac
