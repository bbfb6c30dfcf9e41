#include "core/models/kernel/stationary.h"

#include "core/math/distances.h"
#include "core/math/elementwise.h"
#include "core/models/kernel/ridge_fitter.h"

namespace gac {
namespace {

constexpr Index highDimensionThreshold = 100;

/// Returns whether GAC is computed from the solver's stored kernel matrix for `rowCount` samples with `featureCount`
/// features. Otherwise it is computed from 256 × 256 blocks whose distances are recomputed for each length scale, which
/// dominates the cost if `featureCount` > highDimensionThreshold.
bool shouldStoreFullKernel(Index rowCount, Index featureCount) {
    return rowCount <= (featureCount > highDimensionThreshold ? 6000 : 2048);
}

FitCost estimateStationarySolveCost(Index rowCount, Index testRowCount) {
    const auto n = double(rowCount), m = double(testRowCount);
    return estimateSolveCost(n * n * (n + 2 * m) / gemmFlopsPerSecond, 8 * n * (4 * n + 3 * m));
}

/// Caches the squared distances and the row groups, which do not depend on the hyperparameters.
class DistanceCache {
public:
    explicit DistanceCache(const Dataset& data)
        : data(data), storesFullKernel(shouldStoreFullKernel(data.trainRowCount(), data.featureCount())) {}

    template <class T>
    MatrixX<T> computeDistances(Split split) const {
        if constexpr (std::is_same_v<T, DoubleDouble>)
            return computeDirectSquaredDistances<DoubleDouble>(data.x[split], data.x.train);
        else
            return computeSquaredDistances(data.x[split], data.x.train);
    }

    template <class T>
    const MatrixX<T>& getDistances(Split split) const {
        return distances_.get<T>(split, [&] { return computeDistances<T>(split); });
    }

    const RowGroups& getRowGroups() const {
        return rowGroups_.get([&] { return RowGroups(makeMatrixView(data.x.train)); });
    }

    const Dataset& data;
    const bool storesFullKernel;
    bool storesDistances = false;

private:
    LazyMatrices distances_;
    Lazy<RowGroups> rowGroups_;
};

class StationaryKernel : public KernelForm {
public:
    StationaryKernel(const DistanceCache& distanceCache, DecayFunction decay, double lengthScale)
        : KernelForm(Mask::Ones(distanceCache.data.trainRowCount()), Structure::Semidefinite,
                     distanceCache.storesFullKernel ? distanceCache.data.trainRowCount() : 256),
          distanceCache_(distanceCache), decay_(std::move(decay)), lengthScale_(lengthScale) {}

    template <class T>
    const MatrixX<T>& getKernelMatrix(Split split) const {
        return matrices_.get<T>(split, [&] {
            if (!distanceCache_.storesDistances) {
                MatrixX<T> values = distanceCache_.computeDistances<T>(split);
                computeKernelValues(values, values);
                return values;
            }
            const MatrixX<T>& distances = distanceCache_.getDistances<T>(split);
            MatrixX<T> values = allocateMatrix<T>(distances.rows(), distances.cols());
            computeKernelValues(distances, values);
            return values;
        });
    }

    Matrix computeBlock(IndexRange rows, IndexRange cols) const override {
        if (distanceCache_.storesFullKernel)
            return evaluateInParallel(
                getKernelMatrix<double>(Split::Train).block(rows.start, cols.start, rows.size, cols.size));
        Matrix entries = computeBlockDistances(rows, cols);
        computeKernelValues(entries, entries);
        return entries;
    }

    /// Returns `rows` of the test kernel over the first `trainRowCount` training rows, each divided by its largest
    /// entry.
    Matrix computeNormalizedTestRows(const std::vector<Index>& rows, Index trainRowCount) const {
        const TrainTestMatrices& x = distanceCache_.data.x;
        Matrix entries =
            computeSquaredDistances(Matrix(x.test(rows, Eigen::indexing::all)), x.train.topRows(trainRowCount));
        computeExponents<double>(entries, entries);
        entries.colwise() -= entries.rowwise().minCoeff().eval();
        applyNegativeExp(std::span(entries.data(), entries.size()));
        return entries;
    }

    double computeAlignment() const override {
        return distanceCache_.storesFullKernel ? 2 * computePrefixAlignments().sum() : KernelForm::computeAlignment();
    }

    Vector computePrefixAlignments() const override {
        return distanceCache_.storesFullKernel ? sumSquaresAboveDiagonal(getKernelMatrix<double>(Split::Train))
                                               : KernelForm::computePrefixAlignments();
    }

private:
    Matrix computeSquaredSines(IndexRange rows, IndexRange cols) const override {
        Matrix exponents = computeBlockDistances(rows, cols);
        computeExponents<double>(exponents, exponents);
        return -(-2 * exponents.array()).expm1();
    }

    Matrix computeBlockDistances(IndexRange rows, IndexRange cols) const {
        const Matrix& x = distanceCache_.data.x.train;
        return computeSquaredDistances(x.middleRows(rows.start, rows.size), x.middleRows(cols.start, cols.size));
    }

    template <class T, class Distances>
    void computeExponents(const Distances& distances, Eigen::Ref<MatrixX<T>> output) const {
        output = distances * T(0.5 / (T(lengthScale_) * lengthScale_));
        if constexpr (std::is_same_v<T, DoubleDouble>)
            decay_.applyDoubleDouble({output.data(), std::size_t(output.size())});
        else
            decay_.applyDouble({output.data(), std::size_t(output.size())});
    }

    template <class T>
    void computeKernelValues(const MatrixX<T>& distances, MatrixX<T>& output) const {
        forEachBlockInParallel(output.cols(), getColumnsPerCacheBlock(output.rows()), [&](IndexRange columnBlock) {
            computeExponents<T>(distances.middleCols(columnBlock.start, columnBlock.size),
                                output.middleCols(columnBlock.start, columnBlock.size));
            applyNegativeExp(std::span(&output(0, columnBlock.start), columnBlock.size * output.rows()));
        });
    }

    const DistanceCache& distanceCache_;
    DecayFunction decay_;
    double lengthScale_;
    LazyMatrices matrices_;
};

class StationaryModel : public RidgeModel {
public:
    StationaryModel(const DistanceCache& distanceCache, DecayFunction decay, double lengthScale)
        : distanceCache_(distanceCache), kernel_(distanceCache, std::move(decay), lengthScale) {
        precisionHint = "increase model.ridge or decrease model.length_scale";
    }

    const KernelForm& getKernel() override { return kernel_; }

    std::unique_ptr<RidgeSolver> makeSolver(int level, double ridge) override {
        if (level == 0)
            return makeCholeskySolver<double>(ridge);
        if (level > 1)
            return nullptr;
        requireDistinguishableRows(distanceCache_.data, makeMatrixView(distanceCache_.data.x.train), ridge);
        requireDoubleDoubleMemory(estimateStationarySolveCost(kernel_.rows(), distanceCache_.data.x.test.rows()));
        return makeCholeskySolver<DoubleDouble>(ridge);
    }

    ScoreScales computeScoreScales(Split split, RowCounts rowCounts, double ridge) override {
        Vector maxEntries = Vector::Constant(rowCounts[split], split == Split::Train ? 1 : 0);
        for (Index j = 0; split == Split::Test && j < rowCounts.train; ++j)
            maxEntries = maxEntries.cwiseMax(getTestKernel<double>().col(j).head(rowCounts.test));
        constexpr double minEntry = 1e-150;
        ScoreScales scales{maxEntries.cwiseMax(minEntry) / (1 + ridge), maxEntries.cwiseMax(minEntry)};
        for (Index row = 0; row < maxEntries.size(); ++row)
            if (maxEntries[row] < minEntry)
                scales.rescaledRows.push_back(row);
        if (!scales.rescaledRows.empty())
            scales.rescaledKernel = minEntry * kernel_.computeNormalizedTestRows(scales.rescaledRows, rowCounts.train);
        return scales;
    }

    RidgePath buildRidgePath() override {
        return makeRidgePath(kernel_.getKernelMatrix<double>(Split::Train), [this] { return getTestKernel<double>(); });
    }

    SampleSizePath buildSampleSizePath(double ridge) override {
        return makeSampleSizePath(
            kernel_.getKernelMatrix<double>(Split::Train), [this] { return getTestKernel<double>(); }, ridge);
    }

private:
    template <class T>
    MatrixViewX<T> getTestKernel() const {
        return makeMatrixView(kernel_.getKernelMatrix<T>(Split::Test));
    }

    template <class T>
    std::unique_ptr<RidgeSolver> makeCholeskySolver(double ridge) const {
        const auto makeTestKernel = [this](TestKernelFormat) { return TestKernel<T>{getTestKernel<T>()}; };
        return makeKernelSolver<T>(kernel_.getKernelMatrix<T>(Split::Train), makeTestKernel,
                                   distanceCache_.getRowGroups(), ridge);
    }

    const DistanceCache& distanceCache_;
    StationaryKernel kernel_;
};

class StationaryFitter : public RidgeFitter {
public:
    StationaryFitter(const Dataset& data, DecayFactory makeDecay)
        : RidgeFitter(data), distanceCache_(data), makeDecay_(makeDecay) {}

private:
    std::unique_ptr<RidgeModel> makeModel(const Settings& settings) override {
        // Cache the distances if the fitter has already created a model, or if the feature count exceeds
        // `highDimensionThreshold`, above which they dominate the cost.
        distanceCache_.storesDistances =
            std::exchange(hasCreatedModel_, true) || data_.featureCount() > highDimensionThreshold;
        return std::make_unique<StationaryModel>(distanceCache_, makeDecay_(settings),
                                                 settings[keys::lengthScale] / data_.inputScale);
    }

    DistanceCache distanceCache_;
    DecayFactory makeDecay_;
    bool hasCreatedModel_ = false;
};

FitCost estimateStationaryCost(const Settings&, const DataShape& shape, FitRequirements requirements) {
    const auto n = double(shape.trainRowCount);
    const double kernelBytes =
        shouldStoreFullKernel(shape.trainRowCount, shape.featureCount) && !requirements.needsSolution ? 16 * n * n : 0;
    const FitCost summationCost{n * n * (5e-10 + 2e-11 * double(shape.featureCount)), std::max(8e7, kernelBytes)};
    return summationCost + estimateSpectrumCost(n, requirements) +
           (requirements.needsSolution ? estimateStationarySolveCost(shape.trainRowCount, shape.testRowCount)
                                       : FitCost());
}

} // namespace

std::unique_ptr<Fitter> makeStationaryFitter(const Dataset& data, DecayFactory makeDecay) {
    return std::make_unique<StationaryFitter>(data, makeDecay);
}

ModelFamily makeStationaryFamily(ModelFamily family) {
    using enum TheoreticalTrend::Scope;
    family.parameters.insert(family.parameters.begin(),
                             makeLengthScaleParameter(TheoreticalTrend{TrendDirection::Decreasing, EveryDataset}));
    family.parameters.push_back(makeRidgeParameter());
    family.capacityKey = keys::lengthScale;
    family.capabilities = ridgeCapabilities;
    family.dataTrends = {{keys::inputScale, {TrendDirection::Increasing, EveryDataset}},
                         {keys::inputDimension, {TrendDirection::Increasing, EveryDataset}},
                         {keys::trainRowCount, {TrendDirection::Flat, InExpectation}}};
    family.estimateCost = estimateStationaryCost;
    return family;
}

} // namespace gac
