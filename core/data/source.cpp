#include "core/data/source.h"

#include "core/base/format.h"

namespace gac {

Parameters addCommonParameters(Parameters parameters, bool standardize, std::string defaultRowCountDescription) {
    const bool readsFile = !defaultRowCountDescription.empty();
    const auto firstSlider = std::ranges::find_if(parameters, &Parameter::isNumeric);
    parameters.insert(firstSlider,
                      {.key = keys::trainRowCount,
                       .label = "Training samples",
                       .singularLabel = "training sample",
                       .defaultValue = readsFile ? std::nullopt : std::optional<SettingValue>(100.0),
                       .unsetDescription = std::move(defaultRowCountDescription),
                       .domain = {2, 1e8},
                       .slider = makeLogSlider(5, 500),
                       .help = "The number of training samples.",
                       .applies = [](const Settings& settings) { return !settings.hasKey(keys::points); },
                       .suggestRange =
                           [](const DataShape& shape) {
                               const double maxRowCount =
                                   shape.maxTrainRowCount > 0 ? std::min(double(shape.maxTrainRowCount), 2000.0) : 500;
                               return Interval{maxRowCount > 10 ? 5.0 : 2.0, maxRowCount};
                           },
                       .affectsDataShape = true});
    parameters.push_back({.key = keys::testRowCount,
                          .label = "Test samples",
                          .singularLabel = "test sample",
                          .unsetDescription = "as many as training samples",
                          .domain = {1, 1e8},
                          .slider = makeLogSlider(5, 1000),
                          .help = "The number of test samples, limited to the samples that are not used for training.",
                          .invalidationStage = InvalidationStage::Smoother,
                          .isAdvanced = true});
    parameters.push_back(
        {.key = keys::standardize,
         .label = "Standardize",
         .defaultValue = standardize,
         .help = "Standardize each feature with the mean and standard deviation of the training samples."});
    parameters.push_back({.key = keys::standardizeTarget,
                          .label = "Center target",
                          .defaultValue = standardize,
                          .help =
                              "Subtract the training mean from the targets before fitting and, for regression, divide "
                              "them by their standard deviation. Predictions, errors and the norm stay in the target's "
                              "original units. ENP and GENP-V do not include the centering.",
                          .isAdvanced = true});
    parameters.push_back(
        {.key = keys::points,
         .label = "Custom samples",
         .unsetDescription = "sampled",
         .domain = {-1e100, 1e100},
         .help = "Manually specified training samples: each sample's features, followed by its target or class index.",
         .isAdvanced = true});
    if (!readsFile)
        return parameters;
    parameters.push_back(
        {.key = keys::labelNoise,
         .label = "Label noise",
         .defaultValue = 0.0,
         .domain = {0, 1},
         .slider = {0, 0.5},
         .help = "The probability that a training label is replaced by a different class. Test labels are unchanged.",
         .invalidationStage = InvalidationStage::Responses,
         .isAdvanced = true,
         .requiresClassification = true});
    parameters.push_back(
        {.key = keys::split,
         .label = "Split",
         .unsetDescription = "random",
         .choices = {"random", "ordered"},
         .help = "With random, each repeat shuffles the rows. With ordered, the first rows of the file are used for "
                 "training and the last rows for testing, and each fold's validation rows follow its training rows.",
         .isParsingOption = true});
    parameters.push_back(makeFingerprintParameter());
    return parameters;
}

Parameter makeFingerprintParameter() {
    return {.key = keys::fingerprint,
            .label = "Fingerprint",
            .unsetDescription = "unchecked",
            .help = "A hash of the data, saved with the study to detect changed data when the study is opened.",
            .isParsingOption = true};
}

const Registry<SourceKind>& getSourceKinds() {
    static const Registry<SourceKind> registry{
        GAC_KIND(SourceKind, syntheticSource), GAC_KIND(SourceKind, tableSource), GAC_KIND(SourceKind, idxSource),
        GAC_KIND(SourceKind, cifarSource),     GAC_KIND(SourceKind, runsSource),
    };
    return registry;
}

const SourceKind& getSourceKind(const Settings& settings) {
    if (!settings.hasKey(keys::source))
        return *GAC_KIND(SourceKind, syntheticSource);
    return getDescriptor(getSourceKinds(), settings.getText(keys::source), keys::source);
}

const SourceKind& detectSourceKind(const Path& file) {
    for (const SourceKind* kind : getSourceKinds())
        if (kind->recognizesPath && kind->recognizesPath(file))
            return *kind;
    return *GAC_KIND(SourceKind, tableSource);
}

Diagnostics listDataWarnings(const DataSource& source, const Settings& settings) {
    Diagnostics warnings;
    if (settings.getValueOr(keys::fingerprint, source.fingerprint) != source.fingerprint)
        warnings.push_back(
            {DiagnosticCode::DataChanged,
             formatText("The data in {} has changed since the study was saved{}: {} is {}, but the data has {}",
                        settings[keys::path],
                        settings.hasKey(keys::rules) ? ", or was parsed incorrectly at that time"
                                                     : ", or is parsed with different settings",
                        keys::fingerprint, quoteText(settings[keys::fingerprint]), quoteText(source.fingerprint)),
             "", keys::fingerprint});
    appendDiagnostics(warnings, source.warnings);
    return warnings;
}

void recordParseSettings(Settings& settings, const DataSource& source) {
    if (source.fingerprint.empty())
        return;
    // Erase the keys that `source.parseSettings` replaces. A run table infers no column roles, so its keys are
    // preserved.
    if (!getSourceKind(settings).isRunTable)
        for (const AnyKey replacedKey :
             std::to_array<AnyKey>({keys::rules, keys::ignore, keys::numbers, keys::categories}))
            settings.erase(replacedKey);
    settings = settings.copyWithOverrides(source.parseSettings);
    settings.set(keys::fingerprint, source.fingerprint);
}

} // namespace gac
