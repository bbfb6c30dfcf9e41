#include "core/data/sampling.h"

#include "core/base/format.h"

#include <cassert>

namespace gac {
namespace {

/// Subtracts the mean of `train` from `train` and `test`, and returns that mean.
double centerColumn(Eigen::Ref<Vector> train, Eigen::Ref<Vector> test) {
    assert(train.size() > 0);
    // `relativeTolerance` covers the rounding error of sums and of the 15 significant digits that spreadsheets store.
    constexpr double relativeTolerance = 1e-13;
    const double firstValue = train[0], tolerance = relativeTolerance * std::abs(firstValue);
    if ((train.array() - firstValue).abs().maxCoeff() > tolerance) {
        const double mean = train.mean();
        train.array() -= mean;
        test.array() -= mean;
        // If `mean` exceeds the centered values by a factor of 1000, its rounding error is significant, so center the
        // column again.
        if (std::abs(mean) > 1e3 * train.cwiseAbs().maxCoeff()) {
            const double remainder = train.mean();
            train.array() -= remainder;
            test.array() -= remainder;
        }
        return mean;
    }
    // The column is constant within `tolerance`. Set it to exactly 0, because scaling would amplify its rounding errors
    // to unit variance.
    train.setZero();
    test = ((test.array() - firstValue).abs() > tolerance).select(test.array() - firstValue, 0);
    return firstValue;
}

/// Divides the centered columns `train` and `test` by the standard deviation of `train`, and returns the divisor (1 for
/// a constant column).
double scaleColumn(Eigen::Ref<Vector> train, Eigen::Ref<Vector> test) {
    const double maxMagnitude = train.cwiseAbs().maxCoeff();
    if (maxMagnitude == 0)
        return 1;
    // Dividing by a power of two is exact and prevents the squares from underflowing.
    const double powerOfTwo = std::ldexp(1, std::ilogb(maxMagnitude));
    const double stdDev = powerOfTwo * std::sqrt((train.array() / powerOfTwo).square().mean());
    train /= stdDev;
    test /= stdDev;
    return stdDev;
}

std::vector<FeatureScaling> standardizeFeatures(TrainTestMatrices& x, bool clampsConstants) {
    std::vector<FeatureScaling> scaling(x.train.cols());
    forEachBlockInParallel(x.train.cols(), getColumnsPerCacheBlock(x.train.rows()), [&](IndexRange block) {
        for (Index j = block.start; j < block.end(); ++j) {
            scaling[j].mean = centerColumn(x.train.col(j), x.test.col(j));
            scaling[j].stdDev = scaleColumn(x.train.col(j), x.test.col(j));
            if (clampsConstants && x.train.col(j).isZero(0))
                x.test.col(j) = x.test.col(j).cwiseMax(-1).cwiseMin(1);
        }
    });
    return scaling;
}

ResponseScaling standardizeResponses(TrainTestMatrices& y, TaskType task) {
    ResponseScaling scaling{Eigen::RowVectorXd(y.train.cols())};
    for (Index j = 0; j < y.train.cols(); ++j)
        scaling.mean[j] = centerColumn(y.train.col(j), y.test.col(j));
    if (task == TaskType::Regression)
        scaling.stdDev = scaleColumn(y.train.col(0), y.test.col(0));
    return scaling;
}

/// Standardizes the observed responses of `data`, and also its noise and signal responses, because the GENP-RX and bias
/// measures fit the same model to those responses.
void standardizeTargets(Dataset& data) {
    data.standardizedY = data.y;
    data.responseScaling.observed = standardizeResponses(data.standardizedY, data.task);
    data.responseScaling.noise = standardizeResponses(data.noise, TaskType::Regression);
    if (data.hasSignal())
        data.responseScaling.signal = standardizeResponses(data.signal, TaskType::Regression);
}

Eigen::Map<const RowMajorMatrix> getManualRows(const Settings& settings, Index featureCount) {
    const auto& points = settings[keys::points];
    const Index columnCount = featureCount + 1;
    if (std::ssize(points) % columnCount != 0 || std::ssize(points) < 2 * columnCount)
        throw InputError(DiagnosticCode::InvalidValue,
                         formatText("data.points requires at least 2 samples of {} numbers each, got {} numbers",
                                    columnCount, points.size()));
    return {points.data(), std::ssize(points) / columnCount, columnCount};
}

/// Applies `data.points` to the responses of `data`, generates its noise responses, and standardizes all responses if
/// `data.standardize_target` is true in `settings`.
void finalizeResponses(Dataset& data, const Settings& settings) {
    if (settings.hasKey(keys::points)) {
        data.y.train = encodeClasses(getManualRows(settings, data.featureCount()).rightCols(1), data.y.test.cols());
        data.signal.train = {};
        data.isPureNoise = false;
    }
    for (const Split split : {Split::Train, Split::Test})
        if (data.noise[split].rows() != data.x[split].rows())
            data.noise[split] = sampleUnitNoise(data.seed, split, data.x[split].rows());
    if (settings[keys::standardizeTarget])
        standardizeTargets(data);
}

} // namespace

DataShape computeDataShape(const DataSource& source, const Settings& settings) {
    DataShape shape = source.getShape(settings);
    if (!settings.hasKey(keys::points))
        return shape;
    const auto manualRows = getManualRows(settings, shape.featureCount);
    shape.trainRowCount = manualRows.rows();
    const auto labels = manualRows.col(shape.featureCount).array();
    const double classCount = double(std::max<Index>(shape.outputCount, 2));
    for (Index row = 0; shape.task == TaskType::Classification && row < labels.size(); ++row)
        if (const double label = labels(row); !(label >= 0 && label < classCount && label == std::round(label)))
            throw InputError(DiagnosticCode::InvalidValue,
                             formatText("the last value of each sample in data.points must be a class index from 0 to "
                                        "{}, got {} in sample {}",
                                        classCount - 1, label, row + 1));
    return shape;
}

Dataset sampleDataset(Sampler& sampler, const Settings& settings, Seed seed) {
    Dataset data = sampler.generateDataset(settings);
    data.seed = seed;
    if (data.runTable)
        return data;
    if (settings[keys::standardize])
        data.featureScaling = standardizeFeatures(data.x, settings.getValueOr(keys::constantFeatures) == "clamp");
    if (settings.hasKey(keys::points))
        data.x.train = getManualRows(settings, data.featureCount()).leftCols(data.featureCount());
    finalizeResponses(data, settings);
    return data;
}

void resampleResponses(Sampler& sampler, const Settings& settings, Dataset& data) {
    sampler.updateResponses(settings, data);
    finalizeResponses(data, settings);
}

bool hasNestedRows(const DataSource& source, const Settings& settings) {
    return !source.imputesMissingValues && !source.hasGroups && !settings[keys::standardize] &&
           !settings[keys::standardizeTarget] && !settings.hasKey(keys::points);
}

Dataset takeLeadingResponses(const Dataset& data, RowCounts rowCounts) {
    Dataset prefix{.seed = data.seed,
                   .task = data.task,
                   .inputScale = data.inputScale,
                   .responseScaling = data.responseScaling,
                   .featureScaling = data.featureScaling,
                   .noiseStdDev = data.noiseStdDev,
                   .isPureNoise = data.isPureNoise};
    for (const Split split : {Split::Train, Split::Test}) {
        prefix.x[split].resize(rowCounts[split], 0);
        for (const auto member : {&Dataset::y, &Dataset::standardizedY, &Dataset::noise, &Dataset::signal})
            if (const Matrix& values = (data.*member)[split]; values.size() > 0)
                (prefix.*member)[split] = values.topRows(rowCounts[split]);
    }
    return prefix;
}

std::vector<double> flattenTrainRows(const Dataset& data) {
    std::vector<double> points;
    for (Index i = 0; i < data.trainRowCount(); ++i) {
        points.insert(points.end(), data.x.train.row(i).begin(), data.x.train.row(i).end());
        const auto response = data.y.train.row(i);
        points.push_back(data.task == TaskType::Regression ? response[0] : double(decodeClass(response)));
    }
    return points;
}

Vector applyLabelNoise(Vector labels, Index classCount, double probability, Seed seed, Split split) {
    assert(classCount >= 2);
    RandomStream stream(seed, split == Split::Train ? RandomStreamId::TrainNoise : RandomStreamId::TestNoise, 1);
    for (double& label : labels) {
        const Index otherClass = (Index(label) + 1 + stream.generateIndex(classCount - 1)) % classCount;
        if (stream.generateUniform() < probability)
            label = double(otherClass);
    }
    return labels;
}

Vector sampleUnitNoise(Seed seed, Split split, Index rowCount) {
    return RandomStream(seed, split == Split::Train ? RandomStreamId::TrainNoise : RandomStreamId::TestNoise)
        .generateNormalVector(rowCount);
}

} // namespace gac
