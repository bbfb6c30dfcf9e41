#include "core/math/elementwise.h"
#include "core/math/gemm.h"
#include "core/models/kernel/feature_model.h"

#include <numbers>

namespace gac {
namespace keys {
constexpr SettingKey<Index> terms{"model.terms"};
constexpr SettingKey<std::string> basis{"model.basis"};
constexpr SettingKey<double> termDecay{"model.decay"};
} // namespace keys

namespace {

/// Returns u: the first column of `inputs`, divided by the maximum magnitude in the first column of `trainInputs` if
/// that exceeds 1, and clamped to [−1, 1].
template <class T>
MatrixX<T> scaleToUnitInterval(const Matrix& trainInputs, const Matrix& inputs) {
    const double maxMagnitude = std::max(1.0, trainInputs.col(0).cwiseAbs().maxCoeff());
    return inputs.col(0).cwiseMax(-maxMagnitude).cwiseMin(maxMagnitude).cast<T>() / T(maxMagnitude);
}

/// Sets column k of `values` to the Legendre polynomial Pₖ(u), using Bonnet's recursion.
template <class T>
void fillLegendreBasis(Eigen::Ref<MatrixX<T>> values, const VectorX<T>& u) {
    values.col(0).setOnes();
    if (values.cols() > 1)
        values.col(1) = u;
    for (Index k = 2; k < values.cols(); ++k) {
        throwIfCancelled();
        const T ratio = T(double(k - 1)) / double(k);
        values.col(k) = (1 + ratio) * u.cwiseProduct(values.col(k - 1)) - ratio * values.col(k - 2);
    }
}

template <class T>
void fillCosineBasis(Eigen::Ref<MatrixX<T>> values, const VectorX<T>& u) {
    using std::acos;
    const VectorX<T> angles = (u.array() + T(1)) * acos(T(0));
    for (Index k = 0; k < values.cols(); ++k) {
        throwIfCancelled();
        values.col(k) = angles * T(double(k));
        applyCosine(std::span(values.col(k).data(), values.rows()));
    }
}

struct SeriesBasis {
    bool isCosine = false;
    double decay = 0;

    bool operator==(const SeriesBasis&) const = default;

    /// Returns the first `termCount` basis functions at `u`, one per column. Column k does not depend on `termCount`.
    template <class T>
    MatrixX<T> evaluateBasis(const MatrixX<T>& u, Index termCount) const {
        constexpr Index rowBlockSize = 512;
        MatrixX<T> values = allocateMatrix<T>(u.rows(), termCount);
        forEachBlockInParallel(u.rows(), rowBlockSize, [&](IndexRange rows) {
            auto block = values.middleRows(rows.start, rows.size);
            (isCosine ? fillCosineBasis<T> : fillLegendreBasis<T>)(block, u.middleRows(rows.start, rows.size));
            for (Index k = 1; decay > 0 && k < termCount; ++k)
                block.col(k) *= T(std::pow(1 + double(k), -decay));
        });
        return values;
    }
};

class SeriesFitter : public RidgeFitter {
public:
    explicit SeriesFitter(const Dataset& data)
        : RidgeFitter(data), u_{scaleToUnitInterval<double>(data.x.train, data.x.train),
                                scaleToUnitInterval<double>(data.x.train, data.x.test)} {}

    void reserveCapacity(const Settings& largestSettings) override {
        reservedTermCount_ = largestSettings[keys::terms];
    }
    Matrix transformInputs(const Matrix& inputs) const override {
        return scaleToUnitInterval<double>(data_.x.train, inputs);
    }

private:
    std::unique_ptr<RidgeModel> makeModel(const Settings& settings) override {
        const Index termCount = settings[keys::terms];
        updateBasisValues({settings[keys::basis] == "cosine", settings[keys::termDecay]}, termCount);
        const auto getValues = [this, termCount](Split split) { return makeMatrixView(values_[split], termCount); };
        const auto computeGram = [this, getValues](Split split) {
            return grams_[split](getValues(split), getValues(Split::Train).transpose(),
                                 split == Split::Train ? TriangularStructure::LowerResult : TriangularStructure::None);
        };
        return makeFeatureModel(
            data_, {.getValues = getValues,
                    .computePreciseValues =
                        [this, termCount](Split split) {
                            return basis_.evaluateBasis(
                                scaleToUnitInterval<DoubleDouble>(data_.x.train, data_.x[split]), termCount);
                        },
                    .computeGram = computeGram,
                    .getRowGroups = [this]() -> const RowGroups& {
                        return rowGroups_.get([&] { return RowGroups(makeMatrixView(data_.x.train, 1)); });
                    },
                    // Basis function k amplifies the rounding error of the input u by a factor of about k.
                    .errorFactor = std::max(1.0, double(termCount) / 30),
                    .mayBeCollinear = false,
                    .precisionHint = "increase model.ridge or decrease model.decay"});
    }

    void updateBasisValues(const SeriesBasis& basis, Index termCount) {
        if (basis == basis_ && termCount <= values_.train.cols())
            return;
        values_ = {};
        grams_ = {};
        basis_ = basis;
        const Index columnCount = std::max(termCount, reservedTermCount_);
        values_ = {basis.evaluateBasis<double>(u_.train, columnCount),
                   basis.evaluateBasis<double>(u_.test, columnCount)};
    }

    TrainTestMatrices u_, values_;
    SeriesBasis basis_;
    Index reservedTermCount_ = 0;
    PerSplit<IncrementalProduct> grams_;
    Lazy<RowGroups> rowGroups_;
};

FitCost estimateSeriesCost(const Settings& settings, const DataShape& shape, FitRequirements requirements) {
    const auto termCount = double(settings[keys::terms]), rowCount = double(shape.trainRowCount + shape.testRowCount);
    return FitCost{1e-9 * termCount * rowCount, 8 * termCount * rowCount} +
           estimateFeatureModelCost(termCount, 1, shape, requirements);
}

constexpr ModelCapabilities seriesCapabilities = [] {
    ModelCapabilities capabilities = ridgeCapabilities;
    // The normalized input u depends on the training rows and the input scale, which rules out both capabilities.
    capabilities.hasSampleSizePath = capabilities.supportsInputScale = false;
    capabilities.usesFirstFeatureOnly = true;
    return capabilities;
}();

} // namespace

extern const ModelFamily seriesFamily{
    .key = "series",
    .label = "Basis regression",
    .formula = "φₖ = Pₖ(u) or cos(kπ(u + 1)/2), over (1 + k)^decay",
    .help = "Ridge regression on the leading Legendre or cosine basis functions of the first feature only. u is that "
            "feature, divided by its largest training magnitude if that exceeds 1, and clamped to ±1. With λ = 0, "
            "the test error peaks where the number of basis functions equals the sample count.",
    .parameters =
        {{.key = keys::terms,
          .label = "Basis functions",
          .singularLabel = "basis function",
          .defaultValue = 8.0,
          .domain = {1, 1e6},
          .slider = makeLogSlider(1, 300),
          .help = "The number of basis functions, in order of increasing degree or frequency.",
          .suggestRange =
              [](const DataShape& shape) {
                  return Interval{1, roundToSignificantDigits(4.0 * double(shape.trainRowCount), 1)};
              }},
         makeRidgeParameter(),
         {.key = keys::basis,
          .label = "Basis",
          .defaultValue = "legendre",
          .choices = {"legendre", "cosine"},
          .choiceLabels = {"Legendre polynomials", "Cosines"},
          .help = "Legendre polynomials, with Pₖ(1) = 1, or cosines."},
         {.key = keys::termDecay,
          .label = "Decay",
          .defaultValue = 0.0,
          .domain = {0, 20},
          .slider = {0, 3},
          .help =
              "Basis function k is divided by (1 + k) to this power, which biases the fit toward smooth functions."}},
    .capacityKey = keys::terms,
    .capabilities = seriesCapabilities,
    .makeFitter = createFitter<SeriesFitter>,
    .estimateCost = estimateSeriesCost,
    .getIncrementalKeys = [](const Settings&) { return StringList{keys::terms}; },
    .countParametersPerOutput = [](const Settings& settings,
                                   const DataShape&) { return double(settings[keys::terms]); },
};

} // namespace gac
