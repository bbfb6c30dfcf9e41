#include "core/data/synthetic.h"
#include "core/models/kernel/matern.h"
#include "core/models/kernel/stationary.h"

namespace gac {
namespace keys {
constexpr SettingKey<double> nu{"model.nu"};
} // namespace keys

namespace {

DecayFunction makeGaussianDecay(const Settings&) {
    return DecayFunction([](auto) {});
}

DecayFunction makeLaplaceDecay(const Settings&) {
    return DecayFunction([](auto values) {
        using std::sqrt;
        for (auto& value : values)
            value = sqrt(2 * value);
    });
}

DecayFunction makeMaternDecay(const Settings& settings) {
    return DecayFunction([nu = settings[keys::nu]](auto values) { computeMaternExponents(nu, values); });
}

std::optional<TheoreticalValue> computeExpectedGaussianComplexity(const Settings& settings, const DataShape&,
                                                                  std::string_view) {
    if (!hasNormalInputs(settings))
        return std::nullopt;
    const Vector ratios = computeInputScales(settings) / settings[keys::lengthScale];
    return TheoreticalValue{-std::expm1(-0.5 * (4 * ratios.array().square()).log1p().sum()), "Exact mean GAC"};
}

} // namespace

extern const ModelFamily gaussianFamily = makeStationaryFamily({
    .key = "gaussian",
    .label = "Gaussian kernel",
    .formula = "K = exp(−r² / 2l²)",
    .help = "Kernel ridge regression with infinitely differentiable functions. For normal features of scale σ, the "
            "expected GAC is 1 − (1 + 4σ²/l²)^(−d/2).",
    .makeFitter = [](const Dataset& data) { return makeStationaryFitter(data, makeGaussianDecay); },
    .computeExpectedComplexity = computeExpectedGaussianComplexity,
});

extern const ModelFamily laplaceFamily = makeStationaryFamily({
    .key = "laplace",
    .label = "Laplace kernel",
    .formula = "K = exp(−r / l)",
    .help =
        "Kernel ridge regression with non-differentiable functions. It interpolates without a peak in the test error.",
    .makeFitter = [](const Dataset& data) { return makeStationaryFitter(data, makeLaplaceDecay); },
});

extern const ModelFamily maternFamily = makeStationaryFamily({
    .key = "matern",
    .label = "Matérn kernel",
    .formula = "K = 2^(1−ν)/Γ(ν) · z^ν K_ν(z), z = √(2ν) r / l",
    .help = "Kernel ridge regression with adjustable smoothness: ν = 0.5 gives the Laplace kernel, and ν → ∞ gives the "
            "Gaussian kernel.",
    .parameters = {{.key = keys::nu,
                    .label = "Smoothness ν",
                    .symbol = "ν",
                    .defaultValue = 1.5,
                    .domain = {0.01, 100},
                    .slider = makeLogSlider(0.5, 100),
                    .help = "Functions have derivatives of every order below ν."}},
    .makeFitter = [](const Dataset& data) { return makeStationaryFitter(data, makeMaternDecay); },
});

} // namespace gac
