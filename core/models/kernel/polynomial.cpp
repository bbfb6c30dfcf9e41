#include "core/data/synthetic.h"
#include "core/math/gemm.h"
#include "core/models/kernel/feature_model.h"
#include "core/models/kernel/ridge_risk.h"

namespace gac {
namespace keys {
constexpr SettingKey<Index> degree{"model.degree"}, columns{"model.columns"};
constexpr SettingKey<double> offset{"model.offset"};
} // namespace keys

namespace {

/// The hyperparameters of the polynomial and linear families. The linear family has degree 1.
struct PolynomialOptions {
    PolynomialOptions(const Settings& settings, Index featureCount)
        : degree(int(settings.getValueOr(keys::degree, 1))),
          columnCount(std::min(featureCount, settings.getValueOr(keys::columns, featureCount))),
          offset(settings[keys::offset]) {}

    /// Returns `columnCount`, plus 1 for the constant feature if `offset` > 0.
    Index countBaseFeatures() const { return columnCount + (offset > 0 ? 1 : 0); }

    int degree;
    Index columnCount;
    double offset;
};

class PolynomialFitter : public RidgeFitter {
public:
    explicit PolynomialFitter(const Dataset& data) : RidgeFitter(data) {}

private:
    std::unique_ptr<RidgeModel> makeModel(const Settings& settings) override {
        const PolynomialOptions options(settings, data_.featureCount());
        updateBaseFeatures(options);
        const auto computeGram = [this, offset = options.offset](Split split) {
            return evaluateInParallel((offset + scale_ * scale_ * getInnerProducts(split).array()).matrix());
        };
        const auto getRowGroups = [this]() -> const RowGroups& {
            return rowGroups_.get([&] { return RowGroups(makeMatrixView(data_.x.train, columnCount_)); });
        };
        return makeFeatureModel(
            data_,
            {.getValues = [this](Split split) { return makeMatrixView(baseFeatures_[split]); },
             .computePreciseValues =
                 [this](Split split) { return evaluateInParallel(baseFeatures_[split].cast<DoubleDouble>()); },
             .computeGram = computeGram,
             .getRowGroups = getRowGroups,
             .power = options.degree,
             .precisionHint = options.degree > 1 ? "increase model.ridge, or decrease model.degree or the feature scale"
                                                 : "increase model.ridge or enable data.standardize"});
    }

    void updateBaseFeatures(const PolynomialOptions& options) {
        const bool hasSameColumns = std::exchange(columnCount_, options.columnCount) == options.columnCount;
        if (!hasSameColumns) {
            rowGroups_ = {};
            innerProducts_ = {};
        }
        const bool hasSameScale = std::exchange(scale_, data_.inputScale) == data_.inputScale;
        for (const Split split : {Split::Train, Split::Test}) {
            if (!hasSameColumns || !hasSameScale || baseFeatures_[split].cols() != options.countBaseFeatures()) {
                baseFeatures_[split].resize(data_.x[split].rows(), options.countBaseFeatures());
                assignInParallel(baseFeatures_[split].rightCols(columnCount_),
                                 scale_ * data_.x[split].leftCols(columnCount_));
            }
            if (options.offset > 0)
                baseFeatures_[split].col(0).setConstant(std::sqrt(options.offset));
        }
    }

    /// Returns the inner products of the samples in `split` with the training samples, over the first `columnCount_`
    /// unscaled features. They are cached, because they do not depend on the degree, the offset or the input scale.
    const Matrix& getInnerProducts(Split split) {
        return innerProducts_[split].get([&] {
            const auto trainInputs = data_.x.train.leftCols(columnCount_);
            return split == Split::Train ? computeGramMatrix(trainInputs)
                                         : computeProduct(data_.x.test.leftCols(columnCount_), trainInputs.transpose());
        });
    }

    Index columnCount_ = 0;
    double scale_ = 0;
    TrainTestMatrices baseFeatures_;
    PerSplit<Lazy<Matrix>> innerProducts_;
    Lazy<RowGroups> rowGroups_;
};

/// Returns the limit of GAC as the input scale tends to infinity (Theorem 2), or nullopt unless `sweptKey` is
/// keys::inputScale and `settings` specify isotropic features. In the limit, the offset is negligible and the
/// normalized kernel depends only on the angles between the inputs.
std::optional<TheoreticalValue> computeLargeScaleLimit(const Settings& settings, const DataShape& shape,
                                                       std::string_view sweptKey) {
    if (sweptKey != keys::inputScale || !hasIsotropicInputs(settings))
        return std::nullopt;
    const PolynomialOptions options(settings, shape.featureCount);
    double alignment = 1;
    for (int i = 0; i < options.degree; ++i)
        alignment *= (1.0 + 2 * i) / (double(options.columnCount) + 2 * i);
    return TheoreticalValue{1 - alignment, "GAC as scale → ∞"};
}

std::optional<TheoreticalValue> computeLinearRisk(const Settings& settings, const DataShape& shape) {
    const PolynomialOptions options(settings, shape.featureCount);
    if (options.degree != 1 || !hasNormalInputs(settings) || settings[keys::standardizeTarget])
        return std::nullopt;
    const std::optional<LinearTarget> target = findLinearTarget(settings);
    if (!target)
        return std::nullopt;
    const Vector variances = computeInputScales(settings).array().square();
    const Vector signalVariances = variances.array() * target->weights.array().square();
    // The offset acts as an additional feature with variance `offset` and zero signal.
    GaussianDesign design{.rowCount = double(shape.trainRowCount),
                          .variances = Vector::Constant(options.countBaseFeatures(), options.offset),
                          .signalVariances = Vector::Zero(options.countBaseFeatures()),
                          .noiseVariance = std::pow(target->noiseStdDev, 2) +
                                           signalVariances.tail(shape.featureCount - options.columnCount).sum()};
    design.variances.head(options.columnCount) = variances.head(options.columnCount);
    design.signalVariances.head(options.columnCount) = signalVariances.head(options.columnCount);
    return TheoreticalValue{computeRidgeRisk(design, settings[keys::ridge]), "Theoretical mean"};
}

Parameter makeOffsetParameter(double (*suggestValue)(const DataShape&)) {
    return {.key = keys::offset,
            .label = "Offset",
            .defaultValue = 1.0,
            .domain = {0, 1e100},
            .slider = makeLogSlider(0.01, 100),
            .help = "The constant added to x·x′.",
            .suggestValue = suggestValue};
}

/// Returns max(1, 2 × `shape.typicalDistance`²), rounded to one significant digit. If the offset is less than |x·x′|,
/// the highest-degree monomials dominate the kernel.
double suggestPolynomialOffset(const DataShape& shape) {
    return roundToSignificantDigits(std::max(1.0, 2 * shape.typicalDistance * shape.typicalDistance), 1);
}

ModelFamily makeDotProductFamily(ModelFamily family) {

    family.parameters.push_back(makeRidgeParameter());
    family.capacityKey = family.parameters.front().key;
    family.capabilities = ridgeCapabilities;
    const auto usesAllIsotropicInputs = [](const Settings& settings) {
        return hasIsotropicInputs(settings) && !settings.hasKey(keys::columns);
    };
    family.dataTrends = {{keys::inputDimension,
                          {TrendDirection::Increasing, TheoreticalTrend::Scope::InExpectation, usesAllIsotropicInputs}},
                         {keys::trainRowCount, {TrendDirection::Flat, TheoreticalTrend::Scope::InExpectation}}};
    family.makeFitter = createFitter<PolynomialFitter>;
    family.estimateCost = [](const Settings& settings, const DataShape& shape, FitRequirements requirements) {
        const PolynomialOptions options(settings, shape.featureCount);
        return estimateFeatureModelCost(double(options.countBaseFeatures()), options.degree, shape, requirements);
    };
    family.countParametersPerOutput = [](const Settings& settings, const DataShape& shape) {
        const PolynomialOptions options(settings, shape.featureCount);
        return countMonomials(double(options.countBaseFeatures()), options.degree);
    };
    family.computeExpectedComplexity = computeLargeScaleLimit;
    family.computeExpectedRisk = computeLinearRisk;
    family.estimateKernelScale = [](const Settings& settings, const DataShape& shape) {
        const PolynomialOptions options(settings, shape.featureCount);
        return std::pow(options.offset + shape.typicalDistance * shape.typicalDistance / 2, options.degree);
    };
    return family;
}

} // namespace

extern const ModelFamily linearFamily = makeDotProductFamily({
    .key = "linear",
    .label = "Linear",
    .formula = "K = offset + x·x′",
    .help =
        "Linear ridge regression on the leading features. The test error peaks where the parameter count equals the "
        "sample count. For normal features and a linear target, the theoretical mean test error is also plotted.",
    .parameters = {{.key = keys::columns,
                    .label = "Features used",
                    .singularLabel = "feature used",
                    .unsetDescription = "all",
                    .domain = {1, 1e6},
                    .slider = makeLogSlider(1, 200),
                    .help = "The number of leading features that the model uses.",
                    .suggestRange =
                        [](const DataShape& shape) { return Interval{1, std::max(2.0, double(shape.featureCount))}; }},
                   makeOffsetParameter(nullptr)},
    .tunedKeys = StringList(), // Column order is arbitrary, so model selection does not tune `model.columns`.
});

extern const ModelFamily polynomialFamily = makeDotProductFamily({
    .key = "polynomial",
    .label = "Polynomial kernel",
    .formula = "K = (offset + x·x′)^degree",
    .help = "Ridge regression on all monomials up to a degree. Its GAC is not monotone in the feature scale.",
    .parameters = {{.key = keys::degree,
                    .label = "Degree",
                    .defaultValue = 3.0,
                    .domain = {0, 1000},
                    .slider = {0, 12},
                    .help = "The maximum total degree of the monomials.",
                    .theoreticalTrend =
                        TheoreticalTrend{TrendDirection::Increasing, TheoreticalTrend::Scope::EveryDataset}},
                   makeOffsetParameter(suggestPolynomialOffset)},
});

} // namespace gac
