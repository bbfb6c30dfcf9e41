#include "core/models/family.h"

#include "core/base/format.h"
#include "core/data/modular.h"
#include "core/data/synthetic.h"

namespace gac {

const Registry<ModelFamily>& getFamilies() {
    static const Registry<ModelFamily> registry{
        GAC_KIND(ModelFamily, seriesFamily),         GAC_KIND(ModelFamily, linearFamily),
        GAC_KIND(ModelFamily, polynomialFamily),     GAC_KIND(ModelFamily, gaussianFamily),
        GAC_KIND(ModelFamily, laplaceFamily),        GAC_KIND(ModelFamily, maternFamily),
        GAC_KIND(ModelFamily, randomFeaturesFamily), GAC_KIND(ModelFamily, neighborsFamily),
        GAC_KIND(ModelFamily, treeFamily),           GAC_KIND(ModelFamily, forestFamily),
        GAC_KIND(ModelFamily, boostingFamily),       GAC_KIND(ModelFamily, networkFamily),
    };
    return registry;
}

const ModelFamily& getFamily(const Settings& settings) {
    if (!settings.hasKey(keys::family))
        throw InputError(DiagnosticCode::MissingSetting, formatText("the required key {} is missing{}", keys::family,
                                                                    formatSuggestion("", getKeys(getFamilies()))));
    const std::string key = settings.getText(keys::family);
    return key == runsFamily.key ? runsFamily : getDescriptor(getFamilies(), key, keys::family);
}

bool usesImportedRuns(const Settings& settings) {
    return settings.getText(keys::family) == runsFamily.key;
}

std::optional<TheoreticalTrend> findTheoreticalTrend(const Settings& settings, std::string_view key) {
    const ModelFamily& family = getFamily(settings);
    if (const Parameter* parameter = findParameter(family.parameters, key))
        return parameter->theoreticalTrend &&
                       (!parameter->theoreticalTrend->applies || parameter->theoreticalTrend->applies(settings))
                   ? parameter->theoreticalTrend
                   : std::nullopt;
    const auto entry = family.dataTrends.find(key);
    const bool isUnmodifiedData =
        !settings.getValueOr(keys::standardize) && !settings.hasKey(keys::points) && !isModular(settings);
    if (entry == family.dataTrends.end() || !isUnmodifiedData ||
        (entry->second.applies && !entry->second.applies(settings)))
        return std::nullopt;
    return entry->second;
}

bool hasNormalInputs(const Settings& settings) {
    return settings.getValueOr(keys::distribution) == "normal" && !isModular(settings) && !hasCurveInputs(settings) &&
           !settings[keys::standardize] && !settings.hasKey(keys::points);
}

bool hasIsotropicInputs(const Settings& settings) {
    return hasNormalInputs(settings) && settings[keys::inputDecay] == 0;
}

FitCost estimateSpectrumCost(double matrixSize, FitRequirements requirements) {
    if (!requirements.needsSpectrum)
        return {};
    return {1.5e-10 * matrixSize * matrixSize * matrixSize + 3e-8 * matrixSize * matrixSize,
            32 * matrixSize * matrixSize};
}

} // namespace gac
