#include "tests/support/models.h"
#include "tests/support/suite.h"

namespace gac::test {

class TrendAnalysisTest : public QObject {
    Q_OBJECT

    using Curve = std::function<double(int point, double noise)>;

    /// Returns synthetic results of `measure` at the sweep values 1 to 21. `curve` receives the sweep value and
    /// standard normal noise for each trial, and returns NaN for a missing value.
    static SweepResults makeSyntheticResults(const char* measure, int seedCount, const Curve& curve,
                                             int noiseSeed = 0) {
        const auto table = std::make_shared<ResultTable>(makeSweepPlan(parseExperiment(
            concat("'model': {'family': 'knn'}, 'seeds': ", seedCount, ", 'measures': ['", measure,
                   "'], 'sweep': {'parameter': 'model.neighbors', 'from': 1, 'to': 21, 'steps': 21}"))));
        const Matrix noise = makeRandomMatrix(21, seedCount, noiseSeed);
        table->forEachTrial([&](TrialIndex trial) {
            const double value = curve(trial.pointIndex + 1, noise(trial.pointIndex, trial.seedIndex));
            table->storeResults(trial, std::vector{std::isnan(value)
                                                       ? MeasureResult::makeMissing(
                                                             {DiagnosticCode::TrainingDiverged, "training diverged"})
                                                       : MeasureResult(value)});
        });
        return SweepResults(table);
    }

    /// Returns test MSE results for 10 seeds. At sweep index i, the first i seeds have missing values and the other
    /// seeds have the value 2.
    static SweepResults makeResultsWithMissingSeeds() {
        int trialCount = 0;
        return makeSyntheticResults("test_mse", 10,
                                    [&](int x, double) { return trialCount++ / 21 < x - 1 ? notANumber : 2.0; });
    }

private slots:
    void trendDoesNotDependOnTargetUnits() {
        const auto describeTrend = [](double unit, const Measure& measure) {
            const SweepResults results = runSweep(parseExperiment(concat(
                "'data': {'noise': ", unit, "}, 'model': {'family': 'tree'}, 'seeds': 20, 'measures': ['", measure.key,
                "'], 'sweep': {'parameter': 'model.max_leaves', 'values': [2, 4, 8, 16, 32, 64]}")));
            return formatTrendAnalysis(*results.getTrendAnalysis(&measure, 0), results.plan());
        };
        for (const double unit : {1.0, 1e-7, 1e-15}) {
            QCOMPARE(describeTrend(unit, trainMseMeasure), "falls");
            QCOMPARE(describeTrend(unit, testMseMeasure), "rises");
        }
    }

    void syntheticCurveHasExpectedTrend_data() {
        QTest::addColumn<QByteArray>("measure");
        QTest::addColumn<int>("seeds");
        QTest::addColumn<Curve>("curve");
        QTest::addColumn<QString>("expected");
        const auto addCase = [](const char* name, const char* measure, int seeds, const Curve& curve,
                                const char* expected) {
            QTest::newRow(name) << QByteArray(measure) << seeds << curve << expected;
        };
        addCase(
            "large increase, 2 seeds", "gac", 2, [](int x, double e) { return 0.07 + 0.038 * x + 0.01 * e; }, "rises");
        addCase("small increase near 1", "gac", 5, [](int x, double) { return 1 - 1e-3 / x; }, "rises");
        addCase(
            "peak, 3 seeds", "test_mse", 3,
            [](int x, double e) { return x == 8 ? 100 * std::exp(e) : 1 + 0.02 * x + 0.01 * e; }, "peaks at 8");
        addCase(
            "local minimum", "test_mse", 20, [](int x, double e) { return 1 + std::abs(x - 5) + 0.05 * e; },
            "is lowest at 5");
        addCase(
            "decrease to rounding error", "train_mse", 1,
            [](int x, double e) { return x < 9 ? 1.0 / x : 1e-28 * std::exp(3 * e); }, "falls");
        addCase(
            "rounding error near 0", "train_mse", 4, [](int x, double e) { return 1e-28 * (1 + x % 2 + 0.01 * e); },
            "is constant");
        addCase("rounding error near 1", "enp", 1, [](int, double e) { return 1 + 1e-9 * e; }, "is constant");
        addCase("constant with noise", "gac", 30, [](int, double e) { return 0.5 + 0.01 * e; }, "is nearly constant");
        addCase(
            "pure noise, 10 seeds", "test_mse", 10, [](int, double e) { return std::exp(e); },
            "has no significant trend");
        addCase(
            "pure noise, 1 seed", "gac", 1, [](int, double e) { return 0.5 + 0.1 * e; }, "has no significant trend");
    }

    void syntheticCurveHasExpectedTrend() {
        QFETCH(QByteArray, measure);
        QFETCH(int, seeds);
        QFETCH(Curve, curve);
        QFETCH(QString, expected);
        int matchCount = 0;
        std::string lastMismatch;
        for (int noiseSeed = 0; noiseSeed < 20; ++noiseSeed) {
            const SweepResults results = makeSyntheticResults(measure, seeds, curve, noiseSeed);
            const std::string actual = formatTrendAnalysis(
                results.getTrendAnalysis(getMeasure(measure.data()), 0).value_or(TrendAnalysis()), results.plan());
            matchCount += actual == expected.toStdString();
            lastMismatch = actual == expected.toStdString() ? lastMismatch : actual;
        }
        QVERIFY2(matchCount >= 18, concat(matchCount, " of 20 trends match; last mismatch: ", lastMismatch).c_str());
    }

    void meanRequiresAllSeeds() {
        const SweepResults results = makeResultsWithMissingSeeds();
        QCOMPARE(results.getSummary(0, &testMseMeasure).mean, 2.0);
        QVERIFY(std::isnan(results.getSummary(1, &testMseMeasure).mean));
    }

    void quantileRequiresNinetyPercentOfSeeds() {
        const SweepResults results = makeResultsWithMissingSeeds();
        QCOMPARE(results.getSummary(1, &testMseMeasure).q90, 2.0);
        QVERIFY(std::isnan(results.getSummary(2, &testMseMeasure).median));
    }

    void missingSeedsAreCounted() {
        const SweepResults results = makeResultsWithMissingSeeds();
        QCOMPARE(results.getSummary(2, &testMseMeasure).count, 8);
        QCOMPARE(results.getMissingReason(2, &testMseMeasure).message, "in 2 of 10 seeds, training diverged");
    }
};

const bool trendAnalysisRegistered = registerSuite<TrendAnalysisTest>();

} // namespace gac::test

#include "trend_analysis_test.moc"
