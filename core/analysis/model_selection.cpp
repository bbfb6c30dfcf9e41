#include "core/analysis/model_selection.h"

#include "core/base/format.h"
#include "core/data/folds.h"
#include "core/data/sampling.h"
#include "core/study/edit/edits.h"
#include "core/study/edit/labels.h"
#include "core/sweep/sweep_runner.h"

namespace gac {
namespace {

/// Returns `data` with higher defaults for `data.n` (up to `maxRowCount`) and `data.n_test` (up to `maxTestRowCount`)
/// if `source` reads a file and `data.n_test` is unset. The GUI's lower defaults limit latency, which a model
/// comparison does not require.
Settings increaseRowCounts(Settings data, const DataSource& source) {
    constexpr double maxRowCount = 1000, maxTestRowCount = 2000;
    if (!getSourceKind(data).readsFile() || data.hasKey(keys::testRowCount))
        return data;
    const auto computeShape = [&](const Settings& settings) {
        return source.getShape(applyDefaults(settings, getSourceKind(settings).parameters));
    };
    const DataShape defaultShape = computeShape(data);
    // If the default `trainRowCount` equals `maxTrainRowCount`, `source` has a separate test set.
    if (defaultShape.trainRowCount == defaultShape.maxTrainRowCount)
        return data;
    const double rowCount = data.getNumberOr(
        keys::trainRowCount, std::min(std::floor(2 * double(defaultShape.maxTrainRowCount + 1) / 3), maxRowCount));
    data = data.copyWithOverrides(
        {{keys::trainRowCount, rowCount}, {keys::testRowCount, std::max(rowCount, maxTestRowCount)}});
    return data.copyWithOverrides({{keys::testRowCount, double(computeShape(data).testRowCount)}});
}

/// Returns the ridge values 1 × 10^k and 3 × 10^k, from about 1e-4 × `kernelScale` (negligible regularization) to about
/// 10 × `kernelScale` × `rowCount` (predictions shrink to the mean).
std::vector<double> makeRidgeGrid(double kernelScale, Index rowCount) {
    std::vector<double> ridges;
    const int minExponent = int(std::floor(std::log10(kernelScale))) - 4;
    for (int exponent = minExponent; exponent <= std::log10(10 * kernelScale * double(rowCount)); ++exponent)
        for (const double mantissa : {1, 3})
            ridges.push_back(roundToSignificantDigits(mantissa * std::pow(10, exponent), 1));
    return ridges;
}

/// Tunes, ranks and tests model candidates on one dataset.
class ModelSelection {
public:
    ModelSelection(const Experiment& experiment, SourceCache& sources)
        : source_(sources.openSource(applyDefaults(experiment.settings))), seed_(experiment.firstSeed),
          dataSettings_(increaseRowCounts(experiment.settings.filterByPrefix(dataPrefix), *source_)) {
        constexpr Index minRowCount = 10;
        const Settings resolved = applyDefaults(dataSettings_, getSourceKind(dataSettings_).parameters);
        comparison.shape = computeDataShape(*source_, resolved);
        if (comparison.shape.trainRowCount < minRowCount)
            throw InputError(DiagnosticCode::TooFewSamples,
                             formatText("model comparison requires at least {} training samples, got {}", minRowCount,
                                        comparison.shape.trainRowCount));
        comparison.dataSummary = source_->summary;
        comparison.warnings = listDataWarnings(*source_, dataSettings_);
        errorMeasure_ = getTestErrorMeasure(comparison.shape.task);
        folds_ = std::make_shared<CrossValidationSource>(*source_, resolved, Seed(seed_));
        comparison.foldCount = folds_->getFoldCount();
        comparison.validationRowCount = folds_->getValidationRowCount();
        recordParseSettings(dataSettings_, *source_);
    }

    void addConstantCandidate() {
        ModelCandidate constant = makeCandidate(treeFamily);
        constant.experiment.name = constant.label = constantLabel;
        constant.key = constantKey;
        constant.experiment.settings.set(treeFamily.capacityKey, 1.0);
        addCandidate(std::move(constant), {});
        constantTestError_ = comparison.candidates.front().testError;
    }

    void addCandidate(const ModelFamily& family) {
        addCandidate(makeCandidate(family), family.tunedKeys.value_or(StringList{family.capacityKey}));
    }

    double estimateFitSeconds(const ModelFamily& family) const {
        return family
            .estimateCost(applyDefaults(makeCandidate(family).experiment.settings), comparison.shape,
                          {.needsSolution = true})
            .seconds;
    }

    ModelComparison comparison;

private:
    ModelCandidate makeCandidate(const ModelFamily& family) const {
        Experiment experiment{.name = family.label,
                              .settings = dataSettings_,
                              .firstSeed = seed_,
                              .measures = {&gacMeasure,
                                           errorMeasure_ == &testMseMeasure ? &trainMseMeasure : &trainErrorMeasure,
                                           errorMeasure_, &testSeMeasure},
                              .autoLabel = true};
        changeFamily(experiment, family, comparison.shape);
        experiment.settings = experiment.settings.copyWithOverrides(family.comparisonSettings);
        experiment.sweeps.clear();
        return {.key = family.key, .label = family.label, .experiment = std::move(experiment)};
    }

    std::vector<double> makeValueGrid(const Settings& settings, const std::string& key) const {
        constexpr int capacityStepCount = 12, otherStepCount = 8;
        const int stepCount = key == getFamily(settings).capacityKey ? capacityStepCount : otherStepCount;
        std::vector<double> values;
        for (const Settings& point : getSweepPoints(
                 makeDefaultRange(settings, getDeclaredParameter(settings, key), folds_->getShape({}), stepCount),
                 settings))
            values.push_back(point.getNumber(key) == std::trunc(point.getNumber(key))
                                 ? point.getNumber(key)
                                 : roundToSignificantDigits(point.getNumber(key), 2));
        return values;
    }

    void addCandidate(ModelCandidate candidate, const StringList& tunedKeys) {
        Experiment& experiment = candidate.experiment;
        const std::string& capacityKey = getFamily(experiment.settings).capacityKey;
        try {
            // With more than one of `tunedKeys`, fix `capacityKey` at the upper quartile of its grid while the
            // preceding keys are tuned.
            if (tunedKeys.size() > 1) {
                const std::vector<double> capacities = makeValueGrid(experiment.settings, capacityKey);
                experiment.settings.set(capacityKey, capacities[capacities.size() * 3 / 4]);
            }
            for (const std::string& key : tunedKeys.empty() ? StringList{""} : tunedKeys)
                tuneHyperparameter(candidate, key, tunedKeys.empty() || key == tunedKeys.back());
            evaluateTestError(candidate);
            if (candidate.key != constantKey) {
                recordSettingDescriptions(candidate, tunedKeys);
                experiment.sweeps = {ValueListSweep{capacityKey, makeValueGrid(experiment.settings, capacityKey)}};
            }
        } catch (const InputError& error) {
            candidate.notes = {error.diagnostic()};
        }
        const auto getSortKey = [](const ModelCandidate& rankedCandidate) {
            return rankedCandidate.results ? rankedCandidate.validationError : HUGE_VAL;
        };
        auto& ranking = comparison.candidates;
        comparison.latestIndex =
            std::ranges::upper_bound(ranking, getSortKey(candidate), {}, getSortKey) - ranking.begin();
        ranking.insert(ranking.begin() + Index(comparison.latestIndex), std::move(candidate));
    }

    /// Returns the Cartesian product of the grid values of `key` and the ridge values. The first factor is omitted if
    /// `key` is empty, and the second if the family of `model` has no ridge parameter.
    PointListSweep makeSearchGrid(const Settings& model, const std::string& key) const {
        const ModelFamily& family = getFamily(model);
        PointListSweep grid{.keys = key.empty() ? StringList() : StringList{key}};
        for (const double value : key.empty() ? std::vector<double>{0} : makeValueGrid(model, key))
            grid.points.push_back(key.empty() ? Settings() : Settings{{key, value}});
        const Parameter* ridge = findParameter(family.parameters, keys::ridge);
        if (!ridge)
            return grid;
        grid.keys.push_back(keys::ridge);
        for (const Settings& point : std::exchange(grid.points, {})) {
            const double scale =
                family.estimateKernelScale
                    ? family.estimateKernelScale(applyDefaults(model.copyWithOverrides(point)), comparison.shape)
                    : 1;
            for (const double value :
                 makeRidgeGrid(std::min(scale, ridge->domain.high), comparison.shape.trainRowCount))
                if (ridge->domain.contains(value))
                    grid.points.push_back(point.copyWithOverrides({{keys::ridge, value}}));
        }
        return grid;
    }

    /// Appends an OptimumAtRangeEnd diagnostic to `candidate.notes` if the value of `key` in `best` is the minimum or
    /// maximum in `grid` and the parameter's domain extends beyond that value.
    static void warnIfOptimumAtRangeEnd(ModelCandidate& candidate, const PointListSweep& grid, const Settings& best,
                                        const std::string& key) {
        const Parameter& parameter = getDeclaredParameter(candidate.experiment.settings, key);
        Interval gridRange{HUGE_VAL, -HUGE_VAL};
        // The ridge grid depends on the other tuned key, so the ridge range uses only the points where that key has its
        // `best` value.
        for (const Settings& point : grid.points)
            if (key != keys::ridge || grid.keys.size() == 1 || point.at(grid.keys[0]) == best.at(grid.keys[0]))
                gridRange = {std::min(gridRange.low, point.getNumber(key)),
                             std::max(gridRange.high, point.getNumber(key))};
        const double value = best.getNumber(key);
        const bool isLowest = value == gridRange.low && value > parameter.domain.low,
                   isHighest = value == gridRange.high && value < parameter.domain.high;
        if (isLowest || isHighest)
            candidate.notes.push_back(
                {DiagnosticCode::OptimumAtRangeEnd,
                 formatText("{} at the {} end of its range ({} to {})", toMidSentenceCase(parameter.label),
                            isLowest ? "lower" : "upper", gridRange.low, gridRange.high),
                 "", key});
    }

    /// Sets `key` and the ridge parameter, if any, of `candidate` to the values with the lowest validation error. The
    /// ridge value is checked against the ends of its grid only if `isLastStage` is true.
    void tuneHyperparameter(ModelCandidate& candidate, const std::string& key, bool isLastStage) const {
        Settings& settings = candidate.experiment.settings;
        const PointListSweep grid = makeSearchGrid(settings, key);
        Experiment validationExperiment{.settings = settings,
                                        .sweeps = grid.keys.empty() ? std::vector<Sweep>() : std::vector<Sweep>{grid},
                                        .seedCount = comparison.foldCount,
                                        .firstSeed = seed_,
                                        .measures = {&testMseMeasure}};
        // `folds_` already contains the samples of `data.points`, which must not replace the samples of each fold.
        validationExperiment.settings.erase(keys::points);
        setMeasureEnabled(validationExperiment, errorMeasure_, true);
        const auto results = runExperiment(validationExperiment, folds_);

        // Equal misclassification rates can differ by rounding error, so they are rounded to 12 significant digits and
        // the MSE breaks ties.
        const auto computeScore = [&](int pointIndex) {
            const double mean = results->getSummary(pointIndex, errorMeasure_).mean,
                         error = std::isnan(mean) ? HUGE_VAL : roundToSignificantDigits(mean, 12);
            return std::pair(error, results->getSummary(pointIndex, &testMseMeasure).mean);
        };
        const int bestIndex = std::ranges::min(results->getSlicePoints(0), {}, computeScore);
        if (std::isinf(computeScore(bestIndex).first))
            throw InputError(results->getMissingReason(bestIndex, errorMeasure_));
        candidate.validationError = computeScore(bestIndex).first;
        settings = settings.copyWithOverrides(grid.points[bestIndex]);
        for (const std::string& tunedKey : grid.keys)
            if (isLastStage || tunedKey != keys::ridge)
                warnIfOptimumAtRangeEnd(candidate, grid, grid.points[bestIndex], tunedKey);
    }

    /// Records in `candidate` the tuned settings and all other settings that differ from their defaults.
    static void recordSettingDescriptions(ModelCandidate& candidate, const StringList& tunedKeys) {
        const Settings settings = applyDefaults(candidate.experiment.settings);
        StringList assignments, labels;
        for (const Parameter& parameter : getFamily(settings).parameters) {
            const bool isTuned = parameter.key == keys::ridge || std::ranges::count(tunedKeys, parameter.key.name) > 0;
            if (!settings.hasKey(parameter.key) || (!isTuned && settings.at(parameter.key) == parameter.defaultValue))
                continue;
            assignments.push_back(concat(parameter.key, '=', settings.getText(parameter.key)));
            labels.push_back(formatSettingLabel(parameter, settings));
        }
        std::ranges::sort(assignments);
        candidate.settingArguments = joinStrings(assignments, " ");
        candidate.settingDescription = joinStrings(labels, ", ");
    }

    void evaluateTestError(ModelCandidate& candidate) const {
        candidate.results = runExperiment(candidate.experiment, source_);
        for (const auto& [value, measure] : {std::pair{&candidate.complexity, &gacMeasure},
                                             {&candidate.testSe, &testSeMeasure},
                                             {&candidate.testError, errorMeasure_}}) {
            *value = candidate.results->getSummary(0, measure).mean;
            if (std::isnan(*value))
                candidate.notes.push_back(
                    candidate.results->getMissingReason(0, measure).copyWithPrefix(concat(measure->label, ": ")));
        }
        if (candidate.testError > constantTestError_ * (1 + 1e-9))
            candidate.notes.insert(
                candidate.notes.begin(),
                {DiagnosticCode::WorseThanConstant,
                 formatText("worse than the constant predictor (test error {} > {})",
                            formatNumber(candidate.testError, 3), formatNumber(constantTestError_, 3))});
    }

    static std::shared_ptr<const SweepResults> runExperiment(const Experiment& experiment,
                                                             std::shared_ptr<const DataSource> source) {
        const ResultTables tables{std::make_shared<ResultTable>(makePlan(experiment, std::move(source)))};
        runTrials(tables);
        return summarizeTables(tables).front();
    }

    std::shared_ptr<const DataSource> source_;
    std::shared_ptr<const CrossValidationSource> folds_;
    double constantTestError_ = notANumber;
    std::uint64_t seed_;
    Settings dataSettings_;
    const Measure* errorMeasure_;
};

} // namespace

ModelComparison compareFamilies(const Experiment& experiment, SourceCache& sources,
                                const std::function<void(const ModelComparison&)>& onProgress) {
    if (usesImportedRuns(experiment.settings))
        throw InputError(DiagnosticCode::NotApplicable,
                         "model comparison requires training data, got a run table (data.source=runs); use the dataset "
                         "that the runs were trained on");
    ModelSelection selection(experiment, sources);
    const auto reportProgress = [&] {
        if (onProgress)
            onProgress(selection.comparison);
    };
    Registry<ModelFamily> familiesByCost = getFamilies();
    std::erase_if(familiesByCost, [&](const ModelFamily* family) {
        return family->capabilities.usesFirstFeatureOnly && selection.comparison.shape.featureCount > 1;
    });
    selection.comparison.expectedCandidateCount = familiesByCost.size() + 1;
    selection.addConstantCandidate();
    reportProgress();
    std::ranges::stable_sort(familiesByCost, {},
                             [&](const ModelFamily* family) { return selection.estimateFitSeconds(*family); });
    for (const ModelFamily* family : familiesByCost) {
        selection.addCandidate(*family);
        reportProgress();
    }
    return selection.comparison;
}

} // namespace gac
