#include "core/models/kernel/ridge_model.h"

#include "core/base/format.h"
#include "core/data/dataset.h"
#include "core/platform/resource_limits.h"

namespace gac {

Parameter makeRidgeParameter() {
    return {.key = keys::ridge,
            .label = "Regularization λ",
            .symbol = "λ",
            .defaultValue = 1e-5,
            .domain = {0, 1e100},
            .slider = makeLogSlider(1e-10, 100),
            .help = "λ in (K + λI)⁻¹; 0 gives the minimum-norm fit. It changes the fitted function but not the "
                    "kernel, so GAC is constant.",
            .theoreticalTrend = TheoreticalTrend{TrendDirection::Flat, TheoreticalTrend::Scope::EveryDataset},
            .statusMessage = "Regularization changes the fit but not the kernel, so GAC is constant.",
            .invalidationStage = InvalidationStage::Smoother};
}

double suggestLengthScale(const DataShape& shape) {
    return roundToSignificantDigits(shape.typicalDistance * (shape.featureCount > 2 ? 0.5 : 0.2), 2);
}

Parameter makeLengthScaleParameter(std::optional<TheoreticalTrend> trend, double (*suggestValue)(const DataShape&)) {
    return {.key = keys::lengthScale,
            .label = "Length scale",
            .defaultValue = 1.0,
            .domain = {1e-60, 1e60},
            .slider = makeLogSlider(0.01, 100),
            .help = "The distance l over which the kernel decays.",
            .theoreticalTrend = trend,
            .suggestRange =
                [](const DataShape& shape) {
                    // The nearest-neighbor distance relative to `typicalDistance` decreases with decreasing
                    // `featureCount`.
                    const double minLengthScale = shape.typicalDistance / (20 + 120 / double(shape.featureCount));
                    return Interval{roundToSignificantDigits(minLengthScale, 1),
                                    roundToSignificantDigits(30 * shape.typicalDistance, 1)};
                },
            .suggestValue = suggestValue};
}

FitCost estimateSolveCost(double seconds, double bytes) {
    return {seconds, bytes, 2 * bytes};
}

void requireDoubleDoubleMemory(const FitCost& solveCost) {
    if (const double bytes = solveCost.bytes + solveCost.fallbackBytes; bytes > getUsableBytes())
        throw MeasureUnavailableError(makeRidgeDiagnostic(
            DiagnosticCode::InsufficientMemory,
            formatText("the ridge solver requires double-double precision and about {} of memory, but the limit is {}",
                       formatByteCount(bytes), formatByteCount(getUsableBytes())),
            "increase model.ridge or decrease data.n"));
}

void requireDistinguishableRows(const Dataset& data, const MatrixView& rows, double relativeRidge) {
    constexpr double minRelativeDistance = machineEpsilon<double> / maxRelativeError;
    if (data.featureScaling.empty() || relativeRidge >= minRelativeDistance)
        return;
    const RowMajorMatrix rowMajor = rows;
    for (Index i = 0; i < rowMajor.rows(); ++i) {
        throwIfCancelled();
        const auto row = rowMajor.row(i);
        const auto isClose = [limit = minRelativeDistance * row.lpNorm<Eigen::Infinity>()](double a, double b) {
            return std::abs(a - b) <= limit;
        };
        for (Index k = 0; k < i; ++k)
            if (std::equal(row.begin(), row.end(), rowMajor.row(k).begin(), isClose) && rowMajor.row(k) != row)
                throw MeasureUnavailableError(makeRidgeDiagnostic(
                    DiagnosticCode::InsufficientPrecision,
                    formatText("training samples {} and {} must be equal or differ by more than {} of their magnitude; "
                               "the rounding error of standardization dominates their difference",
                               k + 1, i + 1, formatNumber(minRelativeDistance, 2))));
    }
}

Diagnostic makeRidgeDiagnostic(DiagnosticCode code, std::string message, std::string hint) {
    return {code,
            std::move(message),
            std::move(hint),
            keys::ridge,
            {{"Increase regularization", keys::ridge, 100.0, QuickFix::Operation::Multiply, 1e-6}}};
}

} // namespace gac
