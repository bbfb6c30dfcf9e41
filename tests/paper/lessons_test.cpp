#include "core/panels/compose.h"
#include "core/study/edit/edits.h"
#include "core/study/presets.h"
#include "tests/support/suite.h"

namespace gac::test {

class LessonsTest : public QObject {
    Q_OBJECT

    /// The results of the active experiment of one lesson step.
    struct LessonStep {
        LessonStep(const char* preset, std::size_t step)
            : study(loadPreset(preset).at(step)), results(runSweep(study.activeExperiment())) {}

        double getValue(int pointIndex, std::string_view measure) const {
            return results.getCentralValue(pointIndex, getMeasure(measure), study.panels.front().statistic);
        }
        double getCurrentValue(std::string_view measure) const {
            return getValue(results.plan().findCurrentIndices(study.activeExperiment().settings)[0], measure);
        }
        int getLastIndex() const { return results.plan().pointCount() - 1; }
        TrendDirection getTrend(std::string_view measure) const {
            return results.getTrendAnalysis(getMeasure(measure), 0, study.panels.front().statistic)
                .value_or(TrendAnalysis())
                .trend;
        }

        /// Returns the index of the point that maximizes `sign` × `measure`.
        int findExtremumIndex(std::string_view measure, double sign) const {
            int bestIndex = 0;
            for (int pointIndex = 0; pointIndex <= getLastIndex(); ++pointIndex)
                bestIndex =
                    sign * getValue(pointIndex, measure) > sign * getValue(bestIndex, measure) ? pointIndex : bestIndex;
            return bestIndex;
        }

        bool hasSecondDescent() const {
            const int peak = findExtremumIndex("test_mse", 1);
            return peak > 0 && getValue(getLastIndex(), "test_mse") < 0.8 * getValue(peak, "test_mse");
        }

        Study study;
        SweepResults results;
    };
    using enum TrendDirection;

    /// Returns the first finding of each "complexity" panel in `steps`.
    static StringList collectComplexityFindings(const Lesson& steps) {
        StringList findings;
        for (const Study& step : steps) {
            const SweepResultsList results = runStudySweeps(step);
            for (const Panel& panel : step.panels)
                if (panel.kind == "complexity")
                    findings.push_back(composeSweepFigure(step, panel, results).findings.at(0).text);
        }
        return findings;
    }
    static constexpr const char* gacRisesFinding = "GAC rises during the second descent";
    static constexpr const char* gacFallsFinding = "GAC falls during the second descent";

private slots:
    void tourIsFirstLesson() { QCOMPARE(getPreset("lesson-tour").lessonNumber, 1); }

    void tourIntroducesKeyTermsWithin200Words() {
        const Lesson tour = loadPreset("lesson-tour");
        constexpr std::size_t answerStep = 4;
        std::string text;
        for (std::size_t step = 0; step <= answerStep; ++step)
            text += tour.at(step).description + ' ';
        QCOMPARE_LT(int(std::ranges::count(text, ' ')), 200);
        for (const char* term : {"underfitting", "overfitting", "double descent", "(GAC)", "Its answer"})
            VERIFY_CONTAINS(text, term);
    }

    void tourShowsUnderfittingOverfittingAndSecondDescent() {
        const LessonStep underfit("lesson-tour", 0), overfit("lesson-tour", 1), secondDescent("lesson-tour", 2);
        const double minError = underfit.getValue(underfit.findExtremumIndex("test_mse", -1), "test_mse");
        QCOMPARE_GT(underfit.getCurrentValue("test_mse"), 3 * minError);
        VERIFY_NEAR(overfit.getCurrentValue("train_mse"), 0, 1e-9);
        QCOMPARE_GT(overfit.getCurrentValue("test_mse"), 1000 * underfit.getCurrentValue("test_mse"));
        QCOMPARE_LT(secondDescent.getCurrentValue("test_mse"), 1.2 * minError);
    }

    void tourGacIncreasesDuringSecondDescent() {
        const Lesson answerStep(1, loadPreset("lesson-tour").at(4));
        QCOMPARE(collectComplexityFindings(answerStep), StringList(1, gacRisesFinding));
    }

    void tourEnpSaturatesAtInterpolationThreshold() {
        const LessonStep step("lesson-tour", 5);
        constexpr int thresholdIndex = 14; // The sweep index of model.terms = 15.
        QCOMPARE_LT(step.getValue(thresholdIndex - 1, "enp"), 0.95);
        for (int pointIndex = thresholdIndex; pointIndex <= step.getLastIndex(); ++pointIndex) {
            VERIFY_NEAR(step.getValue(pointIndex, "enp"), 1, 1e-4);
            QCOMPARE_GT(step.getValue(pointIndex, "gac"), step.getValue(pointIndex - 1, "gac"));
        }
    }

    void tourGenpRxAndTestMsePeakAtSameIndex() {
        const LessonStep step("lesson-tour", 6);
        QCOMPARE(step.getTrend("genp_rx"), NonMonotonic);
        QCOMPARE(step.findExtremumIndex("genp_rx", 1), step.findExtremumIndex("test_mse", 1));
    }

    void tourRegularizationRemovesPeakWithoutChangingGac() {
        const LessonStep unregularized("lesson-tour", 6), regularized("lesson-tour", 7);
        const int peakIndex = unregularized.findExtremumIndex("test_mse", 1);
        QCOMPARE_LT(regularized.getValue(peakIndex, "test_mse"), 0.15);
        for (const char* measure : {"enp", "genp_rx"})
            QCOMPARE_LT(regularized.getValue(peakIndex, measure), unregularized.getValue(peakIndex, measure) - 0.2);
        for (int pointIndex = 0; pointIndex <= regularized.getLastIndex(); ++pointIndex)
            QCOMPARE(regularized.getValue(pointIndex, "gac"), unregularized.getValue(pointIndex, "gac"));
    }

    void basisRegressionTestErrorHasDoubleDescent() {
        const LessonStep startupPreset("opening", 0);
        const auto getTestError = [&](int termCount) { return startupPreset.getValue(termCount - 1, "test_mse"); };
        QCOMPARE_GT(getTestError(2), 3 * getTestError(8));
        QCOMPARE_GT(getTestError(15), 1000 * getTestError(2));
        QCOMPARE_LT(getTestError(30), 1.2 * getTestError(8));
    }

    void gacIncreasesWithBasisFunctionCount() {
        const LessonStep startupPreset("opening", 0);
        for (int pointIndex = 1; pointIndex <= startupPreset.getLastIndex(); ++pointIndex)
            QCOMPARE_GT(startupPreset.getValue(pointIndex, "gac"), startupPreset.getValue(pointIndex - 1, "gac"));
    }

    void regularizationRemovesInterpolationPeak() {
        const std::vector<double> regularized =
            getMeans(runSweep(loadPreset("opening", {"model.ridge=0.1"}).front().activeExperiment()), "test_mse");
        QCOMPARE_LT(regularized.at(14), LessonStep("opening", 0).getValue(1, "test_mse"));
    }

    void gradientCosineDecreasesToZeroAcrossLessonSteps() {
        const auto computeGradientCosine = [](std::size_t step) {
            const Study study = loadPreset("lesson-gac").at(step);
            return composeFitFigure(study, study.panels[1], getSourceCache())
                .gradientPair.value_or(GradientPair{notANumber})
                .cosine;
        };
        QCOMPARE_GT(computeGradientCosine(0), 0.98);
        VERIFY_NEAR(computeGradientCosine(1), 0.5, 0.1);
        VERIFY_NEAR(computeGradientCosine(2), 0, 1e-6);
    }

    void gacIncreasesAcrossLessonSteps() {
        QCOMPARE_LT(LessonStep("lesson-gac", 0).getCurrentValue("gac"), 0.2);
        QCOMPARE_GT(LessonStep("lesson-gac", 2).getCurrentValue("gac"), 0.97);
        QCOMPARE(LessonStep("lesson-gac", 3).getTrend("gac"), Increasing);
    }

    void regularizationChangesEnpButNotGac() {
        const LessonStep unregularized("lesson-function", 0), regularized("lesson-function", 1);
        QCOMPARE_GT(unregularized.getCurrentValue("gac"), 0.85);
        QCOMPARE_GT(unregularized.getCurrentValue("enp"), 0.85);
        QCOMPARE(regularized.getCurrentValue("gac"), unregularized.getCurrentValue("gac"));
        QCOMPARE_LT(regularized.getCurrentValue("enp"), 0.1);
    }

    void gacDependsOnLengthScaleButNotRegularization() {
        const LessonStep shortScale("lesson-function", 1), longScale("lesson-function", 2),
            weaklyRegularized("lesson-function", 3);
        for (int pointIndex = 0; pointIndex <= longScale.getLastIndex(); ++pointIndex)
            QCOMPARE_LT(longScale.getValue(pointIndex, "gac"), shortScale.getValue(pointIndex, "gac") - 0.1);
        QCOMPARE(weaklyRegularized.getCurrentValue("gac"), longScale.getCurrentValue("gac"));
        QCOMPARE_GT(weaklyRegularized.getCurrentValue("enp"), longScale.getCurrentValue("enp") + 0.4);
    }

    void gacAndEnpRankModelsInOppositeOrder() {
        const LessonStep smooth("lesson-function", 3), rough("lesson-function", 4);
        QCOMPARE_GT(rough.getCurrentValue("gac"), smooth.getCurrentValue("gac"));
        QCOMPARE_LT(rough.getCurrentValue("enp"), smooth.getCurrentValue("enp"));
    }

    void gacIncreasesWithFeatureCountWhileGenpIsNonMonotonic() {
        const LessonStep step("lesson-rivals", 0);
        QCOMPARE(step.getTrend("gac"), Increasing);
        QCOMPARE(step.getTrend("genp_v"), NonMonotonic);
        QCOMPARE(step.getTrend("genp_rx"), NonMonotonic);
        constexpr int thresholdIndex = 48; // 49 features and the intercept, for 50 training samples.
        QCOMPARE(step.findExtremumIndex("genp_v", 1), thresholdIndex);
        QCOMPARE(step.findExtremumIndex("genp_rx", 1), thresholdIndex);
        VERIFY_NEAR(step.getValue(thresholdIndex, "enp"), 1, 1e-3);
        VERIFY_NEAR(step.getValue(55, "enp"), 1, 1e-4);
    }

    void onlyGacIsIndependentOfSampleSize() {
        const LessonStep withoutVne("lesson-rivals", 1), withVne("lesson-rivals", 2);
        for (const Measure* measure : withoutVne.study.activeExperiment().measures)
            QCOMPARE(withoutVne.getTrend(measure->key) == Flat, measure == &gacMeasure);
        QCOMPARE(withVne.getTrend("vne"), Decreasing);
    }

    void gacDecreasesWithLengthScaleWhileGenpAndNormAreNonMonotonic() {
        const LessonStep withoutNorm("lesson-rivals", 3), withNorm("lesson-rivals", 4);
        for (const char* measure : {"gac", "vne", "enp"})
            QCOMPARE(withoutNorm.getTrend(measure), Decreasing);
        for (const char* measure : {"genp_v", "genp_rx"})
            QCOMPARE(withoutNorm.getTrend(measure), NonMonotonic);
        QCOMPARE(withNorm.getTrend("norm"), NonMonotonic);
    }

    void treeCountIncreasesGacButDecreasesGenp() {
        const LessonStep step("lesson-rivals", 5);
        QCOMPARE(step.getTrend("gac"), Increasing);
        QCOMPARE(step.getTrend("genp_v"), Decreasing);
    }

    void regularizationRemovesTestErrorPeak() {
        const LessonStep peak("lesson-ridge", 0), wide("lesson-ridge", 1), smallRidge("lesson-ridge", 3),
            largeRidge("lesson-ridge", 4);
        QCOMPARE_GT(peak.getCurrentValue("test_mse"), 20);
        VERIFY_NEAR(peak.getCurrentValue("enp"), 1, 1e-4);
        QCOMPARE_LT(wide.getCurrentValue("test_mse"), 0.5);
        QCOMPARE_LT(smallRidge.getCurrentValue("test_mse"), peak.getCurrentValue("test_mse") / 8);
        QCOMPARE(largeRidge.getTrend("test_mse"), Decreasing);
        QCOMPARE(largeRidge.getCurrentValue("gac"), peak.getCurrentValue("gac"));
        QCOMPARE_LT(largeRidge.getCurrentValue("enp"), 0.8);
    }

    void minEigenvalueDecreasesByFactorOver200AtInterpolationThreshold() {
        const auto computeMinEigenvalue = [](std::size_t step) {
            const Study study = loadPreset("lesson-ridge").at(step);
            return composeFitFigure(study, study.panels[1], getSourceCache()).series.at(0).y.at(99);
        };
        const double ratio = computeMinEigenvalue(1) / computeMinEigenvalue(2);
        QCOMPARE_GT(ratio, 200);
        QCOMPARE_LT(ratio, 1000);
    }

    void smallerRidgeRestoresTestErrorPeakWithoutChangingGac() {
        const LessonStep largeRidge("lesson-ridge", 4), smallRidge("lesson-ridge", 5);
        QVERIFY(smallRidge.hasSecondDescent());
        QCOMPARE(smallRidge.getCurrentValue("gac"), largeRidge.getCurrentValue("gac"));
    }

    void biasVarianceAndNoiseSumToTestError() {
        const LessonStep decomposition("lesson-ridge", 6);
        for (int pointIndex = 0; pointIndex <= decomposition.getLastIndex(); ++pointIndex)
            VERIFY_NEAR(
                (decomposition.getValue(pointIndex, "bias2") + decomposition.getValue(pointIndex, "variance") + 0.09) /
                    decomposition.getValue(pointIndex, "test_mse"),
                1, 0.07);
    }

    void biasAndVarianceIncreaseAtInterpolationThreshold() {
        const LessonStep decomposition("lesson-ridge", 6);
        for (const char* component : {"bias2", "variance"})
            QCOMPARE_GT(decomposition.getCurrentValue(component),
                        decomposition.getValue(
                            decomposition.results.plan().findCurrentIndices({{"model.features", 50.0}})[0], component));
    }

    void complexityPanelReportsGacTrendDuringSecondDescent() {
        const std::string rises = gacRisesFinding, falls = gacFallsFinding;
        QCOMPARE(collectComplexityFindings(loadPreset("lesson-axis")),
                 (StringList{rises, rises, falls, falls, rises, rises, falls, falls}));
    }

    void networkGacDecreasesDuringSecondDescent() {
        const LessonStep network("network", 0);
        QVERIFY(network.hasSecondDescent());
        QCOMPARE_LT(network.getValue(network.getLastIndex(), "gac"),
                    network.getValue(network.findExtremumIndex("gac", 1), "gac") - 0.01);
    }

    /// The default sweep of each family must have no missing values. Its median test MSE must be less than 1e4 at every
    /// sweep point, and must decrease by a factor greater than 1.05 between at least one pair of sweep points.
    void defaultSweepHasBoundedTestErrorForEveryFamily_data() {
        std::vector<std::tuple<std::string, std::string>> cases;
        for (const ModelFamily* family : getFamilies())
            for (const char* preset : {"opening", "features"})
                cases.emplace_back(family->key, preset);
        addCases(cases);
    }
    void defaultSweepHasBoundedTestErrorForEveryFamily() {
        const auto [family, preset] = getCurrentCase<std::string, std::string>();
        Experiment experiment = loadPreset(preset, {"seeds=9", "measures=test_mse"}).front().activeExperiment();
        changeFamily(experiment, getDescriptor(getFamilies(), family, ""), makeSweepPlan(experiment)->points[0].shape);
        const SweepResults results = runSweep(experiment);
        double maxError = 0, maxDecreaseRatio = 1;
        for (int pointIndex = 0; pointIndex < results.plan().pointCount(); ++pointIndex) {
            const SummaryStatistics& error = results.getSummary(pointIndex, &testMseMeasure);
            QCOMPARE(error.count, 9);
            maxError = std::max(maxError, error.median);
            maxDecreaseRatio = std::max(maxDecreaseRatio, maxError / error.median);
        }
        QCOMPARE_LT(maxError, 1e4);
        QCOMPARE_GT(maxDecreaseRatio, 1.05);
    }

    void gacAtMinTestMseIsWithinSameRangeForEachFamily_data() { addCases<int>({0, 1, 2}); }
    void gacAtMinTestMseIsWithinSameRangeForEachFamily() {
        const auto [step] = getCurrentCase<int>();
        const LessonStep family("lesson-compare", step);
        const int bestIndex = family.findExtremumIndex("test_mse", -1);
        QCOMPARE_GT(bestIndex, 0);
        QCOMPARE_LT(bestIndex, family.getLastIndex());
        QCOMPARE(family.getTrend("test_mse"), NonMonotonic);
        VERIFY_NEAR(family.getValue(bestIndex, "gac"), 0.825, 0.125);
    }
};

const bool lessonsRegistered = registerSuite<LessonsTest>();

} // namespace gac::test

#include "lessons_test.moc"
