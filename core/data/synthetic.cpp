#include "core/data/synthetic.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/data/modular.h"
#include "core/data/sampling.h"

#include <numbers>

namespace gac {
namespace keys {

constexpr SettingKey<double> noise{"data.noise"};
} // namespace keys

namespace {

/// The lazy Eigen expression for a scalar times a matrix.
using ScaledMatrix = decltype(1.0 * std::declval<const Matrix&>());

/// A function that generates synthetic responses.
struct SyntheticTarget {
    std::string key, label, formula;
    Index classCount;                                ///< The number of classes; 0 for regression.
    Vector (*evaluateScaled)(const ScaledMatrix& x); ///< Returns the noiseless value or class index of each row of `x`.
    /// Returns the coefficient vector of a linear target; null for a nonlinear target.
    Vector (*computeLinearWeights)(Index inputs) = nullptr;
    Index featureCount = 0; ///< The number of features that the target depends on; 0 means all features.
    /// Returns the point of class 0 at `position` in [0, 1]; class 1 is its reflection through the origin. This pointer
    /// is set instead of `evaluateScaled` for a target whose samples lie along curves.
    Eigen::RowVector2d (*traceCurve)(double position) = nullptr;

    Vector evaluate(const Matrix& x, double scale) const { return evaluateScaled(scale * x); }

    TaskType getTask() const { return classCount > 0 ? TaskType::Classification : TaskType::Regression; }
};

using std::numbers::pi;
constexpr Index sectorCount = 4;

/// Returns the weights 1, 1/2, …, 1/`featureCount`, normalized to unit length.
Vector computeHarmonicWeights(Index featureCount) {
    return Vector::LinSpaced(featureCount, 1, double(featureCount)).cwiseInverse().normalized();
}

Vector getSecondFeature(const ScaledMatrix& x) {
    return x.cols() > 1 ? Vector(x.col(1)) : Vector::Constant(x.rows(), 0.5);
}

Vector classifyBySector(const ScaledMatrix& x) {
    return x.col(0).binaryExpr(getSecondFeature(x), [](double first, double second) {
        const double angleInTurns = (std::atan2(second, first) + 9 * pi / 4) / (2 * pi);
        return std::fmod(std::floor(angleInTurns * sectorCount), sectorCount);
    });
}

Eigen::RowVector2d traceMoon(double position) {
    return {1.2 * std::cos(pi * position) - 0.6, 1.2 * std::sin(pi * position) - 0.3};
}

Eigen::RowVector2d traceSpiral(double position) {
    const double radius = std::sqrt(std::lerp(0.02, 1, position)); // The square root makes the arc length uniform.
    return {2 * radius * std::cos(3 * pi * radius), 2 * radius * std::sin(3 * pi * radius)};
}

const std::vector<SyntheticTarget>& getSyntheticTargets() {
    using X = const ScaledMatrix&;
    static const std::vector<SyntheticTarget> targets{
        {"noise", "Pure noise", "no signal", 0, [](X x) -> Vector { return Vector::Zero(x.rows()); },
         [](Index d) -> Vector { return Vector::Zero(d); }},
        {"sine", "Sine wave", "sin 2πx₁", 0, [](X x) -> Vector { return (2 * pi * x.col(0).array()).sin(); }, nullptr,
         1},
        {"linear", "Plain sum", "Σ xⱼ / √d", 0,
         [](X x) -> Vector { return x.rowwise().sum() / std::sqrt(double(x.cols())); },
         [](Index d) -> Vector { return Vector::Ones(d).normalized(); }},
        {"fading", "Weighted sum", "Σ wⱼxⱼ, with wⱼ ∝ 1/j", 0,
         [](X x) -> Vector { return x * computeHarmonicWeights(x.cols()); }, computeHarmonicWeights},
        {"waves", "Sum of waves", "Σ wⱼ sin 2xⱼ", 0,
         [](X x) -> Vector { return (2 * x.array()).sin().matrix() * computeHarmonicWeights(x.cols()); }},
        {"steps", "Sum of steps", "Σ wⱼ sign xⱼ", 0,
         [](X x) -> Vector { return x.array().sign().matrix() * computeHarmonicWeights(x.cols()); }},
        {"halves", "Linear boundary", "Σ wⱼxⱼ > 0", 2,
         [](X x) -> Vector { return ((x * computeHarmonicWeights(x.cols())).array() > 0).cast<double>(); }},
        {"disc", "Circle", "x₁² + x₂² < 0.8", 2,
         [](X x) -> Vector {
             return (x.col(0).array().square() + getSecondFeature(x).array().square() < 0.8).cast<double>();
         },
         nullptr, 2},
        {"quadrants", "XOR", "x₁x₂ > 0", 2,
         [](X x) -> Vector { return (x.col(0).array() * getSecondFeature(x).array() > 0).cast<double>(); }, nullptr, 2},
        {"sectors", "Four sectors", "by the angle of (x₁, x₂)", sectorCount, classifyBySector, nullptr, 2},
        {"moons", "Moons", "two interleaved half circles", 2, nullptr, nullptr, 2, traceMoon},
        {"spirals", "Spirals", "two interleaved spirals", 2, nullptr, nullptr, 2, traceSpiral},
        // The modular target has no evaluation function, because modular.cpp generates its data.
        {std::string(modularTarget), "Modular sum", "(a + b) mod m, from one-hot a and b", 2, nullptr},
    };
    return targets;
}

/// Returns `count` values of the golden-ratio low-discrepancy sequence in [−1, 1], with the offset `start` in [0, 1).
Vector makeGoldenRatioSequence(double start, Index count) {
    return Vector::NullaryExpr(
        count, [&](Index i) { return 2 * std::fmod(start + (std::numbers::phi - 1) * double(i), 1.0) - 1; });
}

const SyntheticTarget& getSyntheticTarget(const Settings& settings) {
    return *std::ranges::find(getSyntheticTargets(), settings[keys::target], &SyntheticTarget::key);
}

Index getSyntheticTestRowCount(const Settings& settings) {
    return settings.getValueOr(keys::testRowCount, settings[keys::trainRowCount]);
}

class SyntheticSampler : public Sampler {
public:
    explicit SyntheticSampler(Seed seed) : seed_(seed) {}

    Dataset generateDataset(const Settings& settings) override {
        const SyntheticTarget& target = getSyntheticTarget(settings);
        const Vector scales = computeInputScales(settings);
        Dataset data{.task = target.getTask()};
        for (const Split split : {Split::Train, Split::Test}) {
            const Index rowCount =
                split == Split::Train ? settings[keys::trainRowCount] : getSyntheticTestRowCount(settings);
            const Index featureCount = settings[keys::inputDimension];
            sampleColumns(split, rowCount, featureCount, settings[keys::distribution]);
            data.x[split] =
                evaluateInParallel(featureCache_[split].topLeftCorner(rowCount, featureCount) * scales.asDiagonal());
            trueValues_[split] = target.traceCurve ? sampleCurvePoints(target, split, scales, data.x[split])
                                                   : target.evaluate(data.x[split], 1);
            if (noise_[split].size() != rowCount)
                noise_[split] = sampleUnitNoise(seed_, split, rowCount);
        }
        sampledScale_ = settings[keys::inputScale];
        updateResponses(settings, data);
        return data;
    }

    void updateResponses(const Settings& settings, Dataset& data) override {
        const SyntheticTarget& target = getSyntheticTarget(settings);
        const double previousScale = std::exchange(data.inputScale, settings[keys::inputScale] / sampledScale_);
        for (const Split split : {Split::Train, Split::Test}) {
            if (data.inputScale != previousScale && !target.traceCurve)
                trueValues_[split] = target.evaluate(data.x[split], data.inputScale);
            const Vector& trueValues = trueValues_[split];
            data.noise[split] = noise_[split];
            if (target.classCount > 0) {
                const Vector labels =
                    applyLabelNoise(trueValues, target.classCount, settings[keys::labelNoise], seed_, split);
                data.y[split] = encodeClasses(labels, target.classCount);
                continue;
            }
            data.noiseStdDev = settings[keys::noise];
            data.isPureNoise = target.key == "noise" && data.noiseStdDev > 0;
            data.signal[split] = trueValues;
            data.y[split] = trueValues + data.noiseStdDev * data.noise[split];
        }
    }

private:
    /// Replaces the first two columns of `x` with points on the curves of `target`, plus Gaussian noise and multiplied
    /// by `scales`. Returns the class index of each row.
    Vector sampleCurvePoints(const SyntheticTarget& target, Split split, const Vector& scales, Matrix& x) const {
        constexpr double jitterStdDev = 0.1;
        RandomStream stream(seed_, RandomStreamId::CurvePoints, split == Split::Train ? 0 : 1);
        for (Index row = 0; row < x.rows(); ++row) {
            const Eigen::RowVector2d point = (row % 2 == 0 ? 1 : -1) * target.traceCurve(stream.generateUniform());
            const Vector jitter = stream.generateNormalVector(2);
            for (const Index j : {0, 1})
                x(row, j) = scales[j] * (point[j] + jitterStdDev * jitter[j]);
        }
        return Vector::NullaryExpr(x.rows(), [](Index row) { return double(row % 2); });
    }

    /// Extends the feature cache to at least `rowCount` × `featureCount`. Each column has a separate random stream, so
    /// a sweep over the number of features reuses the cached columns.
    void sampleColumns(Split split, Index rowCount, Index featureCount, const std::string& distribution) {
        // The row capacity at least doubles, so that a sweep over `data.n` regenerates `cache` only O(log n) times.
        Matrix& cache = featureCache_[split];
        if (cache.rows() < rowCount)
            cache.resize(std::max(rowCount, 2 * cache.rows()), 0);
        const Index cachedCount = cache.cols();
        if (cachedCount < featureCount) {
            Matrix enlarged = allocateMatrix(cache.rows(), featureCount);
            assignInParallel(enlarged, cache);
            cache = std::move(enlarged);
        }
        forEachBlockInParallel(
            featureCount - cachedCount, getColumnsPerCacheBlock(cache.rows()), [&](IndexRange block) {
                for (Index j = cachedCount + block.start; j < cachedCount + block.end(); ++j) {
                    RandomStream stream(
                        seed_, split == Split::Train ? RandomStreamId::TrainInputs : RandomStreamId::TestInputs, j);
                    if (distribution == "normal")
                        cache.col(j) = stream.generateNormalVector(cache.rows());
                    else if (distribution == "even" && split == Split::Train && j == 0)
                        cache.col(j) = makeGoldenRatioSequence(stream.generateUniform(), cache.rows());
                    else
                        std::ranges::generate(cache.col(j), [&] { return 2 * stream.generateUniform() - 1; });
                }
            });
    }

    Seed seed_;
    TrainTestMatrices featureCache_;
    /// The noiseless responses and the unit noise of the most recently generated dataset.
    PerSplit<Vector> trueValues_, noise_;
    double sampledScale_ = 1;
};

/// Returns an order-of-magnitude estimate of the variance of the responses for `settings`.
double estimateTargetVariance(const Settings& settings) {
    const SyntheticTarget& target = getSyntheticTarget(settings);
    if (target.classCount > 0)
        return 1;
    const double scale = settings[keys::inputScale];
    const double signal =
        target.computeLinearWeights ? scale * target.computeLinearWeights(1)[0] : std::min(scale, 1.0);
    return std::pow(std::hypot(signal, settings[keys::noise]), 2);
}

class SyntheticSource : public DataSource {
public:
    DataShape getShape(const Settings& settings) const override {
        const SyntheticTarget& target = getSyntheticTarget(settings);
        if (target.traceCurve && settings[keys::inputDimension] < 2)
            throw InputError(DiagnosticCode::ConflictingSettings,
                             formatText("{} = {} requires {} >= 2, got {}", keys::target, target.key,
                                        keys::inputDimension, settings[keys::inputDimension]));
        const double variance = settings[keys::distribution] == "normal" ? 1 : 1.0 / 3;
        const double totalVariance = settings[keys::standardize]
                                         ? double(settings[keys::inputDimension])
                                         : variance * computeInputScales(settings).squaredNorm();
        return {.trainRowCount = settings[keys::trainRowCount],
                .testRowCount = getSyntheticTestRowCount(settings),
                .featureCount = settings[keys::inputDimension],
                .outputCount = getOutputCount(target.classCount),
                .task = target.getTask(),
                .typicalDistance = std::sqrt(2 * totalVariance),
                .targetVariance = estimateTargetVariance(settings)};
    }

    std::unique_ptr<Sampler> makeSampler(Seed seed) const override { return std::make_unique<SyntheticSampler>(seed); }
};

Parameter makeTargetParameter() {
    Parameter parameter{
        .key = keys::target, .label = "Target", .defaultValue = "noise", .help = "The function that generates y:"};
    for (const SyntheticTarget& target : getSyntheticTargets()) {
        parameter.help +=
            concat(parameter.choices.empty() ? " " : "; ", target.key, " (", target.label, ", ", target.formula, ")");
        parameter.choices.push_back(target.key);
        parameter.choiceLabels.push_back(target.label);
    }
    parameter.help += '.';
    return parameter;
}

Parameters makeSyntheticParameters() {
    constexpr auto hasRandomInputs = [](const Settings& settings) { return !isModular(settings); };
    const std::string otherTargets = "targets other than modular";
    return {
        makeTargetParameter(),
        {.key = keys::modulus,
         .label = "Modulus",
         .defaultValue = 23.0,
         .domain = {2, 1000},
         .slider = {11, 60},
         .help = "The number of classes, m. Training and test samples are disjoint subsets of the m² pairs.",
         .applies = isModular,
         .applicabilityDescription = "the modular target",
         .suggestRange =
             [](const DataShape& shape) {
                 const double minModulus = std::ceil(std::sqrt(double(shape.trainRowCount + 1)));
                 return Interval{minModulus, std::max(3 * minModulus, 60.0)};
             },
         .affectsDataShape = true},
        {.key = keys::noise,
         .label = "Noise",
         .defaultValue = 1.0,
         .domain = {0, 1e50},
         .slider = {0, 2},
         .help = "The standard deviation of the noise added to y.",
         .applies = [](const Settings& settings) { return getSyntheticTarget(settings).classCount == 0; },
         .applicabilityDescription = "regression targets; use data.label_noise for classification",
         .invalidationStage = InvalidationStage::Responses},
        {.key = keys::labelNoise,
         .label = "Label noise",
         .defaultValue = 0.1,
         .computeDefault = [](const Settings& settings) { return isModular(settings) ? 0 : 0.1; },
         .domain = {0, 1},
         .slider = {0, 0.5},
         .help =
             "The probability that a label is replaced by a different class. The default for the modular target is 0.",
         .applies = [](const Settings& settings) { return getSyntheticTarget(settings).classCount > 0; },
         .applicabilityDescription = "classification targets; use data.noise for regression",
         .invalidationStage = InvalidationStage::Responses},
        {.key = keys::inputDimension,
         .label = "Features",
         .singularLabel = "feature",
         .defaultValue = 1.0,
         .computeDefault = [](const Settings& settings) { return hasCurveInputs(settings) ? 2.0 : 1.0; },
         .domain = {1, 1e6},
         .slider = makeLogSlider(1, 200),
         .help = "The number of features, d. The default for moons and spirals is 2, and further features are "
                 "uninformative.",
         .applies = [](const Settings& settings) { return !settings.hasKey(keys::points) && !isModular(settings); },
         .applicabilityDescription = otherTargets,
         .affectsDataShape = true},
        {.key = keys::inputScale,
         .label = "Feature scale",
         .defaultValue = 1.0,
         .domain = {1e-50, 1e50},
         .slider = makeLogSlider(0.01, 100),
         .help = "The factor by which every feature is multiplied.",
         .applies = hasRandomInputs,
         .applicabilityDescription = otherTargets},
        {.key = keys::inputDecay,
         .label = "Feature decay",
         .defaultValue = 0.0,
         .domain = {0, 20},
         .slider = {0, 4},
         .help = "Feature j is multiplied by j^(−decay/2), so that the feature variances follow a power law.",
         .applies = hasRandomInputs,
         .applicabilityDescription = otherTargets,
         .isAdvanced = true},
        {.key = keys::distribution,
         .label = "Distribution",
         .defaultValue = "normal",
         .choices = {"normal", "uniform", "even"},
         .choiceLabels = {"Normal", "Uniform", "Quasi-random"},
         .help = "The features are standard normal, or uniform on [−1, 1]. With even, the first feature of training "
                 "sample i is 2 frac(u + 0.618… i) − 1 for a single uniform u, and all other values are uniform.",
         .applies = hasRandomInputs,
         .applicabilityDescription = otherTargets},
    };
}

} // namespace

Vector computeInputScales(const Settings& settings) {
    const double scale = settings[keys::inputScale], decay = settings[keys::inputDecay];
    return Vector::NullaryExpr(settings[keys::inputDimension],
                               [&](Index j) { return decay == 0 ? scale : scale * std::pow(j + 1, -decay / 2); });
}

bool hasCurveInputs(const Settings& settings) {
    return getSyntheticTarget(settings).traceCurve != nullptr;
}

std::optional<Index> findTargetFeatureCount(const Settings& settings) {
    const Index featureCount = getSyntheticTarget(settings).featureCount;
    return featureCount > 0 ? std::optional(featureCount) : std::nullopt;
}

Settings makeSyntheticSettings(const std::string& target) {
    const SourceKind& source = getSourceKind({});
    Settings settings = source.initialSettings.copyWithOverrides({{keys::source, source.key}, {keys::target, target}});
    if (const auto featureCount = findTargetFeatureCount(settings))
        settings.set(keys::inputDimension, double(*featureCount));
    return settings;
}

std::optional<LinearTarget> findLinearTarget(const Settings& settings) {
    const auto computeWeights = getSyntheticTarget(settings).computeLinearWeights;
    if (!computeWeights)
        return std::nullopt;
    return LinearTarget{computeWeights(settings[keys::inputDimension]), settings[keys::noise]};
}

extern const SourceKind syntheticSource{
    .key = "synthetic",
    .label = "Synthetic",
    .help = "Randomly sampled features, with targets generated by a known function.",
    .parameters = addCommonParameters(makeSyntheticParameters(), false, ""),
    .open = [](const Settings& settings, const ProgressCallback&) -> std::shared_ptr<const DataSource> {
        return isModular(settings) ? makeModularSumSource() : std::make_shared<SyntheticSource>();
    },
    .initialSettings = {{keys::target, "fading"}, {keys::inputDimension, 10.0}, {keys::noise, 0.3}},
    .evaluateTrueFunction =
        [](const Settings& settings, const std::vector<double>& inputs) {
            return toStdVector(getSyntheticTarget(settings).evaluate(toEigenVector(inputs), 1));
        },
};

} // namespace gac
