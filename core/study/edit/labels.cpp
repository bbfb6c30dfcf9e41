#include "core/study/edit/labels.h"

#include "core/base/format.h"
#include "core/data/source.h"
#include "core/io/table/cell_parsing.h"

namespace gac {
namespace {

std::string formatModelLabel(const Experiment& experiment) {
    const Settings& settings = experiment.settings;
    if (usesImportedRuns(settings) && settings[keys::path].stem() != runsFamily.key)
        return sanitizeUtf8(settings[keys::path].stem().string());
    return usesConstantModel(experiment) ? constantLabel : getFamily(settings).label;
}

/// The fields of an experiment that can appear in its label.
struct LabelFields {
    explicit LabelFields(const Experiment& experiment)
        : settings(applyDefaults(experiment.settings)), sweptKeys(getSweptKeys(experiment)),
          firstSeed(experiment.firstSeed), seedCount(experiment.seedCount), model(formatModelLabel(experiment)),
          data(usesImportedRuns(settings) ? "" : formatDataLabel(settings)) {}

    bool sweepsParameter(const Parameter& parameter) const { return std::ranges::count(sweptKeys, parameter.key) > 0; }

    /// Returns whether the value of `parameter` distinguishes this experiment from `other`.
    bool hasDifferentValue(const Parameter& parameter, const LabelFields& other) const {
        const bool comparable = parameter.key.name.starts_with(dataPrefix) ? data == other.data : model == other.model;
        return comparable && !sweepsParameter(parameter) &&
               (other.sweepsParameter(parameter) ||
                settings.getText(parameter.key) != other.settings.getText(parameter.key));
    }

    Settings settings;
    StringList sweptKeys;
    std::uint64_t firstSeed;
    int seedCount;
    std::string model, data;
};

StringList listDifferences(const LabelFields& fields, const std::vector<LabelFields>& peers) {
    constexpr std::size_t maxPartCount = 3;
    const auto matchesAnyPeer = [&](auto predicate) { return std::ranges::any_of(peers, predicate); };
    StringList parts;
    if (matchesAnyPeer([&](const LabelFields& other) { return other.data != fields.data && !other.data.empty(); }) &&
        !fields.data.empty())
        parts.push_back(fields.data);
    const auto hasDifferentTarget = [&](const LabelFields& other) {
        return other.data == fields.data &&
               other.settings.getText(keys::targetColumn) != fields.settings.getText(keys::targetColumn);
    };
    if (fields.settings.hasKey(keys::targetColumn) && matchesAnyPeer(hasDifferentTarget))
        parts.push_back("target " + fields.settings[keys::targetColumn]);
    for (const Parameter* parameter : getDeclaredParameters(fields.settings))
        if (!parameter->isParsingOption && !parameter->isPath() && parameter->appliesTo(fields.settings) &&
            matchesAnyPeer([&](const LabelFields& other) { return fields.hasDifferentValue(*parameter, other); }))
            parts.push_back(formatSettingLabel(*parameter, fields.settings));
    if (matchesAnyPeer([&](const LabelFields& other) { return other.firstSeed != fields.firstSeed; }))
        parts.push_back(formatText("from seed {}", fields.firstSeed));
    if (parts.empty() && matchesAnyPeer([&](const LabelFields& other) {
            return other.model == fields.model && other.seedCount != fields.seedCount;
        }))
        parts.push_back(formatCount(fields.seedCount, "repeat"));
    if (parts.size() > maxPartCount) {
        parts.resize(maxPartCount);
        parts.emplace_back("…");
    }
    return parts;
}

} // namespace

std::string toMidSentenceCase(const std::string& label) {
    const std::string firstWord = label.substr(0, label.find(' '));
    const bool isProperName = firstWord == "Gaussian" || firstWord == "Laplace" || firstWord == "Matérn";
    const bool keepsCase = label.empty() || isProperName || toLowerCase(firstWord.substr(1)) != firstWord.substr(1);
    return keepsCase ? label : toLowerCase(label.substr(0, 1)) + label.substr(1);
}

bool usesConstantModel(const Experiment& experiment) {
    const std::string& leaves = treeFamily.capacityKey;
    return &getFamily(experiment.settings) == &treeFamily && experiment.settings.getNumberOr(leaves, 0) == 1 &&
           !isKeySwept(experiment, leaves);
}

std::string formatLabeledNumber(const Parameter& parameter, double value, int digits) {
    const std::string number = formatNumber(value, digits), name = toMidSentenceCase(parameter.label);
    if (!parameter.singularLabel.empty())
        return concat(number, ' ', value == 1 ? parameter.singularLabel : name);
    return parameter.symbol.empty() ? concat(name, ' ', number) : concat(parameter.symbol, " = ", number);
}

std::string formatSettingLabel(const Parameter& parameter, const Settings& settings) {
    std::string name = toMidSentenceCase(parameter.label);
    if (!settings.hasKey(parameter.key))
        return concat(name, ": ", parameter.unsetDescription);
    if (parameter.key == keys::points)
        return name;
    if (parameter.isNumeric())
        return formatLabeledNumber(parameter, settings.getNumber(parameter.key));
    return concat(name, ' ', parameter.formatValueLabel(settings.at(parameter.key)));
}

std::string formatDataLabel(const Settings& settings) {
    const SourceKind& source = getSourceKind(settings);
    return source.readsFile() ? settings[keys::path].filename().string() : toLowerCase(source.label) + " data";
}

StringList makeLegendLabels(const std::vector<Experiment>& experiments) {
    StringList labels;
    if (std::ranges::none_of(experiments, &Experiment::autoLabel)) { // Skip the quadratic comparison of settings.
        std::ranges::transform(experiments, std::back_inserter(labels), &Experiment::name);
        return labels;
    }
    const std::vector<LabelFields> allFields(experiments.begin(), experiments.end());
    const bool isSingleFamily =
        std::ranges::count(allFields, allFields.front().model, &LabelFields::model) == std::ssize(allFields);
    for (std::size_t i = 0; i < allFields.size(); ++i) {
        StringList parts = experiments[i].autoLabel ? listDifferences(allFields[i], allFields) : StringList();
        if (!isSingleFamily || parts.empty())
            parts.insert(parts.begin(), allFields[i].model);
        const std::string label = experiments[i].autoLabel ? joinStrings(parts, ", ") : experiments[i].name;
        std::string uniqueLabel = label;
        for (int suffix = 2; std::ranges::count(labels, uniqueLabel) > 0; ++suffix)
            uniqueLabel = experiments[i].pinned && suffix == 2 ? label + ", pinned" : concat(label, " (", suffix, ')');
        labels.push_back(uniqueLabel);
    }
    return labels;
}

std::string makeTitleLabel(const Study& study, std::size_t experimentIndex) {
    if (!study.experiments[experimentIndex].autoLabel)
        return study.experiments[experimentIndex].name;
    const LabelFields fields(study.experiments[experimentIndex]);
    std::vector<LabelFields> peers;
    for (const Experiment& other : study.experiments)
        if (!other.pinned && &getFamily(other.settings) == &getFamily(fields.settings))
            peers.emplace_back(other);
    StringList parts = listDifferences(fields, peers);
    parts.insert(parts.begin(), fields.model);
    return joinStrings(parts, ", ");
}

} // namespace gac
