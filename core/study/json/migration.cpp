#include "core/study/json/migration.h"

#include "core/data/table/table_migration.h"
#include "core/io/file/input_file.h"
#include "core/study/edit/labels.h"

#include <QRegularExpression>

namespace gac {

namespace {

/// Returns the current form of `label`, a format 2 label of a swept value such as "ridge 0.1", if `experiment` sweeps
/// that parameter.
std::optional<std::string> migrateValueLabel(const std::string& label, const Experiment& experiment) {
    static const std::map<std::string, std::string> format2Labels{{"data.n", "rows"},
                                                                  {"data.n_test", "test rows"},
                                                                  {"data.d", "inputs"},
                                                                  {"data.scale", "input scale"},
                                                                  {"data.decay", "input decay"},
                                                                  {"model.ridge", "ridge"},
                                                                  {"model.features", "features"},
                                                                  {"model.terms", "terms"},
                                                                  {"model.columns", "columns used"},
                                                                  {"model.neighbors", "neighbours"},
                                                                  {"model.gac_every", "gac every"},
                                                                  {"model.gac_samples", "gac rows"}};
    for (const std::string& key : getSweptKeys(experiment)) {
        const Parameter& parameter = getDeclaredParameter(experiment.settings, key);
        const bool wasRenamed = format2Labels.contains(key) && !usesImportedRuns(experiment.settings);
        const std::string prefix = (wasRenamed ? format2Labels.at(key) : toLowerCase(parameter.label)) + ' ';
        if (const auto value = label.starts_with(prefix) ? parseNumber(label.substr(prefix.size())) : std::nullopt)
            return formatLabeledNumber(parameter, *value);
    }
    return std::nullopt;
}

/// Returns the current style key of the curve that had `key` in formats 1 and 2.
std::string migrateCurveKey(const std::string& key, const std::vector<Experiment>& experiments) {
    static const std::vector<std::pair<QRegularExpression, QString>> renamedCurves{
        {QRegularExpression("^(Train|Test) error$"), "\\1 misclassification rate"},
        {QRegularExpression("^(Training|Test|Pairs of|.*, test) rows$"), "\\1 samples"},
        {QRegularExpression("^(Interpolation|Near interpolation|Parameters = rows)$"), "Interpolation threshold"},
        {QRegularExpression("^Class boundary$"), "Decision boundary"},
        {QRegularExpression("^Mean .* 1 − GAC$"), "Mean"},
        {QRegularExpression("^Mean in theory$"), "Theoretical mean"},
        {QRegularExpression("^Mean ± 2 deviations$"), "Mean ± 2 SD"},
        {QRegularExpression("^Ridge .*, with \\d+ above it$"), "Regularization λ"},
        {QRegularExpression("^Share of the loss's fall$"), "Fraction of loss decrease"},
        {QRegularExpression("^(Singular values of the) normalised kernel$"), "\\1 normalized kernel"},
        {QRegularExpression("^The route$"), "Sweep path"}};
    if (std::ranges::count(experiments, key, &Experiment::name) > 0)
        return key;
    QString name = QString::fromStdString(key);
    for (const auto& [pattern, replacement] : renamedCurves)
        if (name.contains(pattern))
            return name.replace(pattern, replacement).toStdString();
    for (const Experiment& experiment : experiments) {
        const StringList parts = splitString(key, ',');
        StringList migratedParts;
        for (const std::string& part : parts)
            if (const auto migrated = migrateValueLabel(part, experiment))
                migratedParts.push_back(*migrated);
        if (migratedParts.size() == parts.size())
            return joinStrings(migratedParts, ", ");
    }
    return key;
}

} // namespace

void migratePanelStyles(Study& study) {
    for (Panel& panel : study.panels)
        for (const auto& [key, style] : std::exchange(panel.style.curves, {}))
            panel.style.curves.emplace(migrateCurveKey(key, study.experiments), style);
}

void migrateExperiment(Experiment& experiment, int format) {
    // The table parsing rules of older formats depend on the contents of the data file, so "data.rules" only records
    // the format, and the loader applies the rules.
    const Settings format2Defaults{{"data.rules", "format2"}};
    const Settings format1Defaults{
        {"data.standardize_target", false},
        {"data.missing", "drop"},
        {"data.missing_marks", getFormat2MissingMarkers()},
        {"data.hash_lines", "rows"},
        {"data.constant_inputs", "keep"},
        {"data.rules", "format1"},
        {"model.kernel", "weights"},
    };
    for (const auto& [key, value] : format == 1 ? format1Defaults : format2Defaults)
        if (findParameter(experiment.settings, key) && !experiment.settings.hasKey(key))
            experiment.settings.set(key, value);
}

Path resolveFormat1Path(const Path& path) {
    std::error_code ignoredError;
    return std::filesystem::exists(path, ignoredError) ? normalizePath(path) : path.lexically_normal();
}

} // namespace gac
