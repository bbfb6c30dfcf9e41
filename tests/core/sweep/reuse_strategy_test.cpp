#include "core/platform/thread_pool.h"
#include "core/sweep/statistics/results_csv.h"
#include "core/sweep/storage/result_cache.h"
#include "core/sweep/sweep_runner.h"
#include "tests/support/suite.h"

namespace gac::test {

/// Verifies that each ReuseStrategy and the result cache preserve the documented accuracy, and that the output of a
/// study is byte-identical in any evaluation order.
class ReuseStrategyTest : public QObject {
    Q_OBJECT

    static constexpr const char* ridgeSweepJson =
        "{'parameter': 'model.ridge', 'values': [1e9, 1, 0.1, 0.01, 1e-3, 1e-4]}";
    static constexpr const char* sampleSizeSweepJson = "{'parameter': 'data.n', 'values': [230, 2, 9, 40, 200]}";

    static Experiment makeSweepExperiment(const std::string& model, const std::string& sweepJson,
                                          const StringList& overrides = {}) {
        Experiment experiment =
            parseExperiment(concat("'data': {'n': 70, 'd': 8, 'target': 'waves'}, 'seeds': 2, 'model': {", model,
                                   "}, 'sweep': ", sweepJson),
                            overrides);
        experiment.measures = getMeasureRegistry();
        return experiment;
    }

private slots:
    void reuseStrategyResultsMatchIndependentFits_data() {
        std::vector<std::tuple<std::string, std::string, std::string>> cases;
        for (const char* model :
             {"'family': 'gaussian', 'length_scale': 2", "'family': 'gaussian', 'length_scale': 0.1",
              "'family': 'linear'", "'family': 'linear', 'columns': 1, 'offset': 0",
              "'family': 'polynomial', 'degree': 2", "'family': 'polynomial', 'degree': 4",
              "'family': 'random_features', 'features': 30",
              "'family': 'random_features', 'features': 300, 'activation': 'relu'"}) {
            cases.emplace_back(model, ridgeSweepJson, "waves");
            cases.emplace_back(model, sampleSizeSweepJson, "sectors");
        }
        cases.emplace_back("'family': 'laplace'", ridgeSweepJson, "sectors");
        cases.emplace_back("'family': 'knn'", sampleSizeSweepJson, "sectors");
        for (const std::string& family : getKeys(getFamilies())) {
            const std::string model = "'family': '" + family + (family == "mlp" ? "', 'epochs': 10" : "'");
            cases.emplace_back(model, "{'parameter': 'data.n_test', 'values': [1, 90, 20]}", "waves");
            if (getDescriptor(getFamilies(), family, "").capabilities.supportsInputScale)
                cases.emplace_back(model, "{'parameter': 'data.scale', 'values': [0.3, 1, 0.7]}", "waves");
        }
        cases.emplace_back("'family': 'laplace'",
                           concat('[', sampleSizeSweepJson, ", {'parameter': 'data.noise', 'values': [0, 1]}]"),
                           "waves");
        addCases(cases);
    }
    void reuseStrategyResultsMatchIndependentFits() {
        const auto [model, sweepJson, target] = getCurrentCase<std::string, std::string, std::string>();
        Experiment experiment = makeSweepExperiment(model, sweepJson, {"data.target=" + target});
        if (getFamily(experiment.settings).capabilities.hasRidgePath)
            experiment.settings.set(keys::ridge, 0.01);
        const double tolerance = experiment.settings[keys::family] == "mlp" ? 1e-5 : 1e-7; // Networks use float32.
        const SweepResults reused = runSweep(experiment, 3);
        QVERIFY(reused.plan().reuseStrategy != ReuseStrategy::None ||
                reused.plan().samplingOverrides.hasKey(keys::inputScale));
        for (int pointIndex = 0; pointIndex < reused.plan().pointCount(); ++pointIndex) {
            const SweepResults independent = runSweep({.settings = reused.plan().points[pointIndex].settings,
                                                       .firstSeed = 1,
                                                       .measures = experiment.measures});
            for (const Measure* measure : experiment.measures) {
                const MeasureResult &actual = reused.getMeasureResult({pointIndex, 1}, measure),
                                    &expected = independent.getMeasureResult({0, 0}, measure);
                QCOMPARE(actual.diagnostic().message, expected.diagnostic().message);
                if (expected.hasValue())
                    VERIFY_NEAR(actual.value(), expected.value(), tolerance * expected.value() + 1e-15);
            }
        }

        // Recompute the sweep points individually, in reverse order and on one thread, to simulate sharding and
        // resumption.
        const auto table = std::make_shared<ResultTable>(makeSweepPlan(experiment));
        const ThreadPoolScope scope({}, 1);
        for (int pointIndex = reused.plan().pointCount(); pointIndex-- > 0;)
            runTrials({table}, [pointIndex](std::size_t, TrialIndex trial) { return trial.pointIndex == pointIndex; });
        QCOMPARE(formatRawCsv({table.get()}), formatRawCsv({&reused.table()}));
    }

    void standardizationDisablesSampleSizeReuse_data() {
        addCases<std::string>({"data.standardize=true", "data.standardize_target=true"});
    }
    void standardizationDisablesSampleSizeReuse() {
        const auto [assignment] = getCurrentCase<std::string>();
        QCOMPARE(makeSweepPlan(makeSweepExperiment("'family': 'gaussian'", sampleSizeSweepJson, {assignment}))
                     ->reuseStrategy,
                 ReuseStrategy::None);
    }

    /// Each case specifies the first table row (which may have a missing value), data.n_test, and whether a
    /// ReuseStrategy applies to the sweep over data.n.
    void sampleSizeReuseRequiresNestedTableDatasets_data() {
        addCases<std::string, int, bool>({{"1,2,3", 5, true}, {"1,2,3", 15, false}, {"1,,3", 5, false}});
    }
    void sampleSizeReuseRequiresNestedTableDatasets() {
        const auto [row, testRowCount, expectsReuse] = getCurrentCase<std::string, int, bool>();
        const TemporaryDirectory directory;
        std::string table = "a,b,y\n" + row + '\n';
        for (int i = 0; i < 29; ++i)
            table += concat(i % 4, ',', i % 3, ',', std::sin(i), '\n'); // Features a and b have duplicate values.
        const Experiment experiment = parseExperiment(concat(
            "'data': {'source': 'table', 'path': '", directory.write("t.csv", table), "', 'standardize': false, ",
            "'standardize_target': false, 'n_test': ", testRowCount, "}, 'model': {'family': 'gaussian'}, ",
            "'sweep': {'parameter': 'data.n', 'values': [8, 16, 24]}, 'measures': ['test_mse']"));
        const SweepResults results = runSweep(experiment);
        QCOMPARE(results.plan().reuseStrategy == ReuseStrategy::RowsPath, expectsReuse);
        const SweepResults independent =
            runSweep({.settings = results.plan().points[1].settings, .measures = experiment.measures});
        VERIFY_NEAR(getMeans(results, "test_mse")[1], getMeans(independent, "test_mse")[0], 1e-7);
    }

    /// Each case specifies the model family, the changed setting, and the measures that remain cached after the change.
    void editPreservesCacheOfUnaffectedMeasures_data() {
        addCases<std::string, std::string, std::string>({{"gaussian", "model.ridge=0.1", "gac vne"},
                                                         {"gaussian", "data.noise=0.1", "gac vne enp genp_v"},
                                                         {"gaussian", "data.scale=2", ""},
                                                         {"knn", "data.noise=0.1", "gac vne enp genp_v"},
                                                         {"tree", "data.n_test=9", "gac vne"},
                                                         {"tree", "data.noise=0.1", ""}});
    }
    void editPreservesCacheOfUnaffectedMeasures() {
        const auto [family, assignment, expected] = getCurrentCase<std::string, std::string, std::string>();
        const std::string model = "'family': '" + family + "'", sweepJson = "{'parameter': 'data.d', 'values': [2, 3]}";
        ResultCache cache;
        runTrials({cache.makePrefilledTable(makeSweepPlan(makeSweepExperiment(model, sweepJson)))});
        const auto table = cache.makePrefilledTable(makeSweepPlan(makeSweepExperiment(model, sweepJson, {assignment})));
        StringList cachedMeasures;
        for (std::size_t i = 0; i < getMeasureRegistry().size(); ++i)
            if (table->at({1, 1})[i].isComputed())
                cachedMeasures.emplace_back(getMeasureRegistry()[i]->key);
        QCOMPARE(joinStrings(cachedMeasures, " "), expected);
        const ThreadPoolScope scope({}, 2);
        runTrials({table});
        QCOMPARE(formatRawCsv({table.get()}),
                 formatRawCsv({&runSweep(makeSweepExperiment(model, sweepJson, {assignment})).table()}));
    }

    void cacheSeparatesReuseStrategies() {
        ResultCache cache;
        for (const char* sweepJson : {ridgeSweepJson, "{'parameter': 'model.ridge', 'values': [0.01]}",
                                      sampleSizeSweepJson, "{'parameter': 'data.n', 'values': [9, 40, 200]}"}) {
            const Experiment experiment = makeSweepExperiment("'family': 'gaussian', 'length_scale': 3", sweepJson);
            const auto table = cache.makePrefilledTable(makeSweepPlan(experiment));
            const ThreadPoolScope scope({}, 2);
            runTrials({table});
            QCOMPARE(formatRawCsv({table.get()}), formatRawCsv({&runSweep(experiment).table()}));
        }
    }
};

const bool reuseStrategyRegistered = registerSuite<ReuseStrategyTest>();

} // namespace gac::test

#include "reuse_strategy_test.moc"
