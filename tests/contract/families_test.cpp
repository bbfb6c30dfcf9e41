#include "core/platform/thread_pool.h"
#include "core/study/edit/edits.h"
#include "core/sweep/statistics/results_csv.h"
#include "core/sweep/sweep_runner.h"
#include "tests/support/suite.h"

namespace gac::test {

class FamiliesTest : public QObject {
    Q_OBJECT

    static inline const DataShape shape{
        .trainRowCount = 40, .testRowCount = 40, .featureCount = 3, .typicalDistance = 2.4};

    static void addFamilyCases() {
        const StringList familyKeys = getKeys(getFamilies());
        addCases<std::string>({familyKeys.begin(), familyKeys.end()});
    }

    /// Returns an experiment that sweeps the capacity hyperparameter of `family` and computes every measure.
    static Experiment makeFamilyExperiment(const std::string& family = std::get<0>(getCurrentCase<std::string>())) {
        Experiment experiment = parseExperiment(
            "'data': {'n': 40, 'd': 3, 'target': 'waves', 'noise': 0.3}, 'model': {'family': 'knn'}, 'seeds': 2");
        changeFamily(experiment, getDescriptor(getFamilies(), family, ""), shape);
        std::get<RangeSweep>(experiment.sweeps[0]).stepCount = 5;
        for (const char* key : {"model.epochs", "model.stages"})
            if (findParameter(experiment.settings, key))
                experiment.settings.set(key, 12.0);
        experiment.measures = getMeasureRegistry();
        return experiment;
    }

    static std::string serializeResults(std::span<const MeasureResult> results) {
        std::string serialized;
        for (const MeasureResult& result : results)
            serialized += concat(formatExactNumber(result.value()), ' ', result.diagnostic().message, ", ");
        return serialized;
    }

    /// Returns a description of the contract violations in `results`, or an empty string. Each MeasureResult must be
    /// non-negative and finite (at most 1 if `isBounded`) or have a Diagnostic, and each applicable measure must have a
    /// value at one or more sweep points.
    static std::string findContractViolations(const SweepResults& results) {
        std::string violations;
        const SweepPoint& firstPoint = results.plan().points[0];
        for (const Measure* measure : results.plan().experiment.measures) {
            const bool isApplicable = getUnsupportedReason(*measure, firstPoint.settings, firstPoint.shape).empty();
            bool hasAnyValue = false;
            for (int pointIndex = 0; pointIndex < results.plan().pointCount(); ++pointIndex) {
                const MeasureResult& result = results.getMeasureResult({pointIndex, 0}, measure);
                const Interval range{0, measure->isBounded ? 1 + 1e-6 : 1e308};
                if (result.hasValue() ? !isApplicable || !range.contains(result.value()) : !result.diagnostic())
                    violations += concat(measure->key, " has the invalid value ", result.value(), " at ");
                hasAnyValue =
                    hasAnyValue || result.hasValue() || result.diagnostic().code == DiagnosticCode::TrainingDiverged;
            }
            if (isApplicable && !hasAnyValue)
                violations +=
                    concat(measure->key, " is missing (", results.getMissingReason(0, measure).message, ") at ");
        }
        return violations;
    }

private slots:
    void reusedFitterMatchesNewFitter_data() { addFamilyCases(); }
    void reusedFitterMatchesNewFitter() {
        for (const Parameter* parameter : getDeclaredParameters(makeFamilyExperiment().settings)) {
            if (!parameter->isNumeric())
                continue;
            Experiment experiment = makeFamilyExperiment();
            RangeSweep range = makeDefaultRange(experiment.settings, *parameter, shape, 4);
            range.to = std::min(range.to, parameter->key == "model.features" ? 500.0 : 60.0);
            experiment.sweeps = {range};
            const SweepResults results = runSweep(experiment, 1);
            // Skip sweeps with `samplingOverrides`: they share one dataset between sweep points, so their rounding
            // errors differ from those of a single fit. ReuseStrategyTest covers these sweeps.
            if (results.plan().samplingOverrides != Settings())
                continue;
            for (int pointIndex = 0; pointIndex < results.plan().pointCount(); ++pointIndex) {
                const Experiment singlePoint{.settings = results.plan().points[pointIndex].settings,
                                             .firstSeed = 1,
                                             .measures = experiment.measures};
                QCOMPARE(concat(parameter->key, serializeResults(results.table().at({pointIndex, 1}))),
                         concat(parameter->key, serializeResults(runSweep(singlePoint).table().at({0, 0}))));
            }
        }
    }

    void resultsAreIndependentOfThreadCount_data() { addFamilyCases(); }
    void resultsAreIndependentOfThreadCount() {
        QCOMPARE(formatRawCsv({&runSweep(makeFamilyExperiment(), 5).table()}),
                 formatRawCsv({&runSweep(makeFamilyExperiment(), 1).table()}));
    }

    /// Each case has one seed and a problem size above the threshold at which the loops inside a fit run in parallel.
    void parallelFitMatchesSerialFit_data() {
        addCases<StringList>(
            {StringList{"model.family=gaussian", "measures=genp_v", "data.n_test=800"},
             StringList{"model.family=laplace", "data.n=2100"}, StringList{"model.family=polynomial"},
             StringList{"model.family=polynomial", "model.degree=20", "data.n=600", "measures=gac,enp",
                        "sweep.parameter=data.n", "sweep.values=9,300,600", "model.ridge=1e30"},
             StringList{"model.family=random_features", "model.features=400"},
             StringList{"model.family=knn", "measures=test_mse"}, StringList{"model.family=forest", "model.trees=60"},
             StringList{"model.family=mlp", "model.epochs=2", "model.width=64", "model.gac_samples=400"},
             StringList{"model.family=mlp", "model.epochs=2", "model.width=300", "model.depth=2", "data.n=500"},
             StringList{"model.family=boosting", "model.stages=3", "data.d=400"},
             StringList{"model.family=gaussian", "measures=vne"},
             StringList{"model.family=knn", "measures=vne", "data.d=9"},
             StringList{"model.family=gaussian", "measures=genp_v", "sweep.parameter=model.ridge",
                        "sweep.values=1,2,3,4,5,6"}});
    }
    void parallelFitMatchesSerialFit() {
        const auto [overrides] = getCurrentCase<StringList>();
        const Experiment experiment = parseExperiment("'data': {'n': 400, 'd': 3}, 'measures': ['gac']", overrides);
        const auto table = std::make_shared<ResultTable>(makeSweepPlan(experiment));
        const ThreadPoolScope scope({}, 4);
        runTrials({table});
        QCOMPARE_GT(scope.getStartedWorkerCount(), 0);
        QVERIFY(table->at({0, 0})[0].hasValue());
        QCOMPARE(formatRawCsv({table.get()}), formatRawCsv({&runSweep(experiment, 1).table()}));
    }

    void resultIsIndependentOfOtherPointsAndMeasures_data() { addFamilyCases(); }
    void resultIsIndependentOfOtherPointsAndMeasures() {
        const SweepResults fine = runSweep(makeFamilyExperiment());
        const std::string& key = fine.plan().family->capacityKey;
        for (const Measure* measure : makeFamilyExperiment().measures) {
            Experiment coarse = makeFamilyExperiment();
            coarse.sweeps = {ValueListSweep{
                key, {fine.plan().points[2].settings.getNumber(key), fine.plan().points[1].settings.getNumber(key)}}};
            coarse.measures = {measure};
            QCOMPARE(serializeResults(runSweep(coarse).table().at({0, 1})),
                     serializeResults({&fine.getMeasureResult({2, 1}, measure), 1}));
        }
    }

    void resumedSweepMatchesUninterruptedSweep_data() { addFamilyCases(); }
    void resumedSweepMatchesUninterruptedSweep() {
        const auto table = std::make_shared<ResultTable>(makeSweepPlan(makeFamilyExperiment()));
        {
            std::stop_source stopSource;
            const ThreadPoolScope scope(stopSource.get_token(), 1);
            const auto cancelAfterThirdPoint = [&](std::size_t, TrialIndex) {
                if (table->isTrialDone({2, 0}))
                    stopSource.request_stop();
                return true;
            };
            QVERIFY_THROWS_EXCEPTION(CancelledError, runTrials({table}, cancelAfterThirdPoint));
        }
        QVERIFY(!table->grid()->isComplete());
        const ThreadPoolScope scope({}, 2);
        runTrials({table});
        QCOMPARE(formatRawCsv({table.get()}), formatRawCsv({&runSweep(makeFamilyExperiment()).table()}));
    }

    void sliderLimitsProduceValidResults_data() { addFamilyCases(); }
    void sliderLimitsProduceValidResults() {
        for (const Parameter* parameter : getDeclaredParameters(makeFamilyExperiment().settings)) {
            const Interval slider = parameter->getSliderRange(shape);
            std::vector<SettingValue> limits(parameter->choices.begin(), parameter->choices.end());
            if (parameter->isNumeric())
                limits = {slider.low, slider.high, parameter->domain.contains(0) ? 0 : slider.low};
            if (parameter->key.type == ValueType::Flag)
                limits = {true, false};
            for (const SettingValue& limit : limits) {
                Experiment experiment = makeFamilyExperiment();
                experiment.seedCount = 1;
                std::get<RangeSweep>(experiment.sweeps[0]).stepCount = 2;
                experiment.settings.set(parameter->key, limit);
                if (parameter->requiresClassification) {
                    experiment.settings.set(keys::target, "halves");
                    std::erase(experiment.measures, getMeasure("genp_rx"));
                }
                QCOMPARE(concat(findContractViolations(runSweep(experiment)), parameter->key, ' ',
                                formatSettingValue(limit)),
                         concat(parameter->key, ' ', formatSettingValue(limit)));
            }
        }
    }

    void gacFollowsTheoreticalTrend_data() {
        std::vector<std::tuple<std::string, std::string>> cases;
        for (const ModelFamily* family : getFamilies()) {
            const Settings settings = applyDefaults(makeFamilyExperiment(family->key).settings);
            for (const Parameter* parameter : getDeclaredParameters(settings))
                if (findTheoreticalTrend(settings, parameter->key))
                    cases.emplace_back(family->key, parameter->key);
        }
        addCases(cases);
    }
    void gacFollowsTheoreticalTrend() {
        const auto [family, key] = getCurrentCase<std::string, std::string>();
        Experiment experiment = makeFamilyExperiment(family);
        const TheoreticalTrend theory = *findTheoreticalTrend(applyDefaults(experiment.settings), key);
        const bool holdsOnAverage = theory.scope == TheoreticalTrend::Scope::InExpectation;
        RangeSweep range = makeDefaultRange(experiment.settings, getDeclaredParameter(experiment.settings, key), shape,
                                            holdsOnAverage ? 3 : 12);
        range.to = std::min(range.to, 60.0);
        experiment = {.settings = experiment.settings,
                      .sweeps = {range},
                      .seedCount = holdsOnAverage ? 300 : 1,
                      .measures = {&gacMeasure}};
        std::vector<double> values = getMeans(runSweep(experiment), "gac");
        if (theory.trend == TrendDirection::Decreasing)
            std::ranges::reverse(values);
        for (std::size_t i = 1; i < values.size(); ++i)
            QCOMPARE_GE(values[i], values[i - 1] - (holdsOnAverage ? 0.02 : 1e-14));
        if (theory.trend == TrendDirection::Flat)
            VERIFY_NEAR(values.back(), values.front(), holdsOnAverage ? 0.02 : 0);
        else
            QCOMPARE_GT(values.back(), values.front() + 0.02);
    }
};

const bool familiesRegistered = registerSuite<FamiliesTest>();

} // namespace gac::test

#include "families_test.moc"
