#include "core/data/sampling.h"
#include "core/panels/compose.h"
#include "core/study/presets.h"
#include "tests/support/suite.h"

namespace gac::test {

class RiskTest : public QObject {
    Q_OBJECT

    static Study makeLinearStudy(const StringList& overrides) {
        return parseStudy(
            "'data': {'n': 40, 'target': 'linear', 'noise': 0.5}, 'model': {'family': 'linear', 'ridge': 0}, "
            "'sweep': {'parameter': 'data.d', 'values': [3, 12, 25, 32, 47, 55, 80, 160]}, 'seeds': 200, "
            "'measures': ['test_mse'], 'panels': [{'kind': 'double_descent'}]",
            overrides);
    }

    static std::vector<double> getTheoreticalRiskCurve(const Study& study, const SweepResultsList& results) {
        const Figure figure = composeSweepFigure(study, study.panels[0], results);
        const auto series = std::ranges::find(figure.series, "Theoretical mean", &Series::name);
        return series == figure.series.end() ? std::vector<double>() : series->y;
    }

private slots:
    void theoreticalRiskMatchesSampleMean_data() {
        addCases<StringList>(
            {{{"model.ridge=0"}},
             {{"model.ridge=2"}},
             {{"model.offset=0", "data.target=noise"}},
             {{"data.decay=1", "data.target=fading"}},
             {{"data.decay=2", "model.ridge=0.05", "data.scale=3"}},
             {{"sweep.parameter=model.columns", "data.d=200", "data.target=fading", "data.decay=0.5"}}});
    }
    void theoreticalRiskMatchesSampleMean() {
        const Study study = makeLinearStudy(std::get<0>(getCurrentCase<StringList>()));
        const SweepResultsList results = runStudySweeps(study);
        const std::vector<double> theory = getTheoreticalRiskCurve(study, results);
        QCOMPARE(theory.size(), 8U);
        for (int pointIndex = 0; pointIndex < 8; ++pointIndex) {
            std::vector<double> errors(200);
            for (int seed = 0; seed < 200; ++seed)
                errors[seed] = results[0]->getMeasureResult({pointIndex, seed}, &testMseMeasure).value();
            VERIFY_NEAR(theory[pointIndex], computeMean(errors), 3 * computeStandardError(errors));
        }
    }

    void presetTheoreticalRiskMatchesSampleMean() {
        for (const StringList& overrides : {StringList(), StringList{"data.noise=2", "data.decay=4"},
                                            StringList{"data.noise=0.05", "data.decay=0"}}) {
            const auto results = runStudySweeps(loadPreset("risk", overrides).front()).front();
            std::vector<double> relativeErrors;
            for (int pointIndex = 0; pointIndex < results->plan().pointCount(); ++pointIndex)
                if (const double theory =
                        results->plan().points[pointIndex].knownRisk.value_or(TheoreticalValue()).value;
                    !std::isnan(theory))
                    relativeErrors.push_back(
                        std::abs(theory / results->getSummary(pointIndex, &testMseMeasure).mean - 1));
            QCOMPARE_GT(relativeErrors.size(), 80U);
            QCOMPARE_LT(std::ranges::max(relativeErrors), 0.2);
            QCOMPARE_LT(computeMedian(relativeErrors), 0.03);
        }
    }

    void ridgelessRiskMatchesClosedForm() {
        const Study study = makeLinearStudy({"model.offset=0", "seeds=1"});
        const std::vector<double> theory = getTheoreticalRiskCurve(study, runStudySweeps(study));
        VERIFY_NEAR(theory.at(2), 0.25 * (1 + 25.0 / (40 - 25 - 1)), 1e-9);
        VERIFY_NEAR(theory.at(6), 1 - 40.0 / 80 + 0.25 * (1 + 40.0 / (80 - 40 - 1)), 1e-9);
    }

    void theoreticalRiskIsOmittedOutsideAssumptions() {
        for (const char* assignment : {"data.target=sine", "data.inputs=uniform", "data.standardize=true",
                                       "data.standardize_target=true", "data.n=10", "sweep.values=38,39,40"}) {
            const Study study = makeLinearStudy({assignment, "seeds=1"});
            QVERIFY2(getTheoreticalRiskCurve(study, runStudySweeps(study)).empty(), assignment);
        }
    }

    void featureDecayScalesFeatureByPowerOfIndex() {
        const auto sampleTestInputs = [](const StringList& overrides) {
            const Settings settings =
                applyDefaults(parseExperiment("'data': {'d': 9}, 'model': {'family': 'knn'}", overrides).settings);
            return sampleDataset(*getSourceCache().openSource(settings)->makeSampler(Seed(3)), settings, Seed(3))
                .x.test;
        };
        const Matrix plain = sampleTestInputs({}), decaying = sampleTestInputs({"data.decay=3"});
        QVERIFY(decaying.col(0) == plain.col(0));
        QVERIFY(decaying.col(8).isApprox(plain.col(8) / 27));
    }

    void expectedGaussianGacAccountsForFeatureDecay() {
        const SweepResults results = runSweep(
            parseExperiment("'data': {'d': 6, 'decay': 1.5}, 'model': {'family': 'gaussian'}, 'seeds': 100, "
                            "'measures': ['gac'], 'sweep': {'parameter': 'model.length_scale', 'values': [2]}"));
        VERIFY_NEAR(results.plan().points[0].knownComplexity.value_or(TheoreticalValue()).value,
                    getMeans(results, "gac")[0], 0.005);
    }
};

const bool riskRegistered = registerSuite<RiskTest>();

} // namespace gac::test

#include "risk_test.moc"
