#include "core/data/folds.h"
#include "core/data/sampling.h"
#include "core/panels/comparison_study.h"
#include "core/panels/compose.h"
#include "tests/support/suite.h"

namespace gac::test {

class ComparisonTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;

    /// Returns a CSV table with three standard normal features a, b, c and the target 10 + `signal` × a × b plus
    /// standard normal noise.
    static std::string makeInteractionCsv(int seed, int rowCount, double signal) {
        RandomStream random(Seed(seed), RandomStreamId::Probe);
        std::string csv = "a,b,c,y\n";
        for (int i = 0; i < rowCount; ++i) {
            const Vector x = random.generateNormalVector(4);
            csv += concat(x[0], ',', x[1], ',', x[2], ',', 10 + signal * x[0] * x[1] + x[3], '\n');
        }
        return csv;
    }

    /// Returns a CSV table whose target is a noise-free linear function of the first feature.
    static std::string makeLinearTargetCsv() {
        return makeCsv("a,b,y", 60,
                       [](int i) { return concat(std::sin(i), ',', std::cos(3 * i), ',', 2 * std::sin(i)); });
    }

    Experiment makeTableExperiment(const std::string& fileName, const std::string& csv,
                                   const StringList& overrides = {}) const {
        return parseExperiment(concat("'model': {'family': 'knn'}, 'data': {'source': 'table', 'path': '",
                                      directory_.write(fileName, csv), "'}"),
                               overrides);
    }

    static const ModelCandidate& findCandidate(const ModelComparison& comparison, const std::string& key) {
        return *std::ranges::find(comparison.candidates, key, &ModelCandidate::key);
    }

private slots:
    void noCandidateOutperformsConstantPredictorOnNoise_data() { addCases<int>({{1}, {2}, {3}}); }
    void noCandidateOutperformsConstantPredictorOnNoise() {
        const int seed = std::get<0>(getCurrentCase<int>());
        const ModelComparison comparison = compareFamilies(
            makeTableExperiment(concat("noise", seed, ".csv"), makeInteractionCsv(seed, 150, 0)), getSourceCache());
        QVERIFY(comparison.isComplete());
        for (const ModelCandidate& candidate : comparison.candidates)
            QCOMPARE_GE(candidate.testError + candidate.testSe, findCandidate(comparison, constantKey).testError);
        QVERIFY(describeComparisonResult(comparison).find("GAC") == std::string::npos);
    }

    void progressIsReportedOncePerCandidate() {
        std::size_t reportCount = 0;
        const ModelComparison comparison =
            compareFamilies(makeTableExperiment("progress.csv", makeInteractionCsv(4, 30, 3)), getSourceCache(),
                            [&](const ModelComparison&) { ++reportCount; });
        QCOMPARE(reportCount, comparison.candidates.size());
    }

    void rankingSelectsNonlinearModelForNonlinearTarget() {
        const ModelComparison comparison =
            compareFamilies(makeTableExperiment("ranking.csv", makeInteractionCsv(4, 120, 3)), getSourceCache());
        QVERIFY(std::ranges::is_sorted(comparison.candidates, {}, &ModelCandidate::validationError));
        QCOMPARE_LT(comparison.candidates[0].testError, findCandidate(comparison, "linear").testError / 3);
    }

    void generatedStudyReproducesComparisonValues() {
        const ModelComparison comparison =
            compareFamilies(makeTableExperiment("signal.csv", makeInteractionCsv(4, 120, 3)), getSourceCache());
        const Study study = makeComparisonStudy(comparison);
        const Figure figure = composeSweepFigure(study, study.panels[0], runStudySweeps(study));
        QCOMPARE(study.activeExperiment().name, comparison.candidates[0].label);
        for (const ModelCandidate& candidate : comparison.candidates) {
            const auto point = std::ranges::find(figure.series, candidate.label, &Series::name);
            QVERIFY2(point != figure.series.end(), candidate.label.c_str());
            QCOMPARE((std::vector<double>{point->x[0], point->y[0], point->high[0]}),
                     (std::vector<double>{candidate.complexity, candidate.testError,
                                          candidate.testError + candidate.testSe}));
        }
    }

    void candidatesUseAllFeatures() {
        const ModelComparison comparison =
            compareFamilies(makeTableExperiment("features.csv", makeInteractionCsv(4, 60, 3)), getSourceCache());
        QCOMPARE(std::ranges::count(comparison.candidates, "series", &ModelCandidate::key), 0);
        QVERIFY(!findCandidate(comparison, "linear").experiment.settings.hasKey("model.columns"));
    }

    void candidateLabelListsHyperparameters() {
        const ModelComparison comparison =
            compareFamilies(makeTableExperiment("settings.csv", makeInteractionCsv(4, 60, 3)), getSourceCache());
        VERIFY_CONTAINS(findCandidate(comparison, "polynomial").settingDescription, "offset 10");
        VERIFY_CONTAINS(findCandidate(comparison, "forest").settingDescription, "100 trees");
    }

    void candidateWorseThanConstantPredictorIsFlagged() {
        const ModelComparison comparison =
            compareFamilies(makeTableExperiment("flagged.csv", makeInteractionCsv(4, 60, 3)), getSourceCache());
        for (const ModelCandidate& candidate : comparison.candidates)
            QCOMPARE(containsCode(candidate.notes, DiagnosticCode::WorseThanConstant),
                     candidate.testError > findCandidate(comparison, constantKey).testError * (1 + 1e-9));
    }

    void optimumAtSearchBoundaryIsFlagged() {
        const ModelComparison comparison =
            compareFamilies(makeTableExperiment("range_end.csv", makeLinearTargetCsv()), getSourceCache());
        const Diagnostics& notes = findCandidate(comparison, "linear").notes;
        QCOMPARE(notes.at(0).code, DiagnosticCode::OptimumAtRangeEnd);
        QCOMPARE(notes.at(0).key, "model.ridge");
    }

    void randomFeatureLengthScaleIsTuned() {
        const ModelComparison comparison =
            compareFamilies(makeTableExperiment("length_scale.csv", makeLinearTargetCsv()), getSourceCache());
        // Without tuning, model.length_scale would be 0.4.
        QCOMPARE_GT(findCandidate(comparison, "random_features").experiment.settings[keys::lengthScale], 2);
    }

    void groupingDuplicatesRestoresChanceErrorOnRandomLabels() {
        RandomStream random(Seed(1), RandomStreamId::Probe);
        const std::string csv = makeCsv("", 40, [&](int) {
            return concat(random.generateNormal(), ',', random.generateNormal(),
                          random.generateUniform() < 0.5 ? ",ill" : ",well");
        });
        const std::string table = concat("a,b,y\n", csv, csv, csv, csv);
        const ModelComparison ungrouped = compareFamilies(makeTableExperiment("copies.csv", table), getSourceCache());
        QVERIFY(containsCode(ungrouped.warnings, DiagnosticCode::DuplicateRows));
        QCOMPARE_LT(ungrouped.candidates[0].validationError, 0.15);
        const ModelComparison grouped =
            compareFamilies(makeTableExperiment("copies.csv", table, {"data.duplicates=group"}), getSourceCache());
        QVERIFY(grouped.warnings.empty());
        QCOMPARE_GT(grouped.candidates[0].validationError, 0.2);
        QCOMPARE_GT(grouped.candidates[0].testError, 0.2);
    }

    void testSetDoesNotAffectModelSelection() {
        const auto compareWithTestFile = [&](const std::string& fileName, const std::string& testCsv) {
            return compareFamilies(
                makeTableExperiment("train.csv", makeInteractionCsv(5, 50, 2),
                                    {concat("data.test_path=", directory_.write(fileName, testCsv))}),
                getSourceCache());
        };
        const ModelComparison first = compareWithTestFile("one.csv", makeInteractionCsv(6, 30, 2)),
                              second = compareWithTestFile("other.csv", makeInteractionCsv(7, 40, -5));
        for (std::size_t rank = 0; rank < first.candidates.size(); ++rank) {
            QCOMPARE(first.candidates[rank].key + first.candidates[rank].settingArguments,
                     second.candidates[rank].key + second.candidates[rank].settingArguments);
            QCOMPARE(first.candidates[rank].validationError, second.candidates[rank].validationError);
            QCOMPARE_NE(first.candidates[rank].testError, second.candidates[rank].testError);
        }
    }

    void smallTrainingSetDoesNotTruncateTestFile() {
        const StringList overrides{
            concat("data.test_path=", directory_.write("tests.csv", makeInteractionCsv(8, 30, 1))), "data.n=19"};
        QCOMPARE(
            compareFamilies(makeTableExperiment("few.csv", makeInteractionCsv(9, 20, 1), overrides), getSourceCache())
                .shape.testRowCount,
            30);
    }

    void constantCandidatePredictsTrainingMean() {
        const Experiment experiment = parseExperiment("'data': {'n': 20, 'n_test': 50}, 'model': {'family': 'knn'}");
        const Settings settings = applyDefaults(experiment.settings);
        const Dataset data =
            sampleDataset(*getSourceCache().openSource(settings)->makeSampler(Seed(0)), settings, Seed(0));
        const Eigen::ArrayXd losses = (data.y.test.array() - data.y.train.mean()).square();
        const ModelComparison comparison = compareFamilies(experiment, getSourceCache());
        VERIFY_NEAR(findCandidate(comparison, constantKey).testError, losses.mean(), 1e-12);
        VERIFY_NEAR(findCandidate(comparison, constantKey).testSe,
                    std::sqrt((losses - losses.mean()).square().sum() / 49 / 50), 1e-12);
    }

    void trainingSampleCountBelowTenIsRejected() {
        const Experiment experiment = parseExperiment("'data': {'n': 9}, 'model': {'family': 'knn'}");
        const Diagnostic error = catchInputError([&] { compareFamilies(experiment, getSourceCache()); });
        QCOMPARE(error.code, DiagnosticCode::TooFewSamples);
        VERIFY_CONTAINS(error.message, "10");
    }

    void foldsHoldOutEachTrainingSampleOnce() {
        const Settings settings =
            applyDefaults(parseExperiment("'data': {'n': 35}, 'model': {'family': 'knn'}").settings);
        const auto source = getSourceCache().openSource(settings);
        const std::vector<double> trainTargets =
            toStdVector(source->makeSampler(Seed(7))->generateDataset(settings).y.train);
        const auto folds = std::make_unique<CrossValidationSource>(*source, settings, Seed(7));
        std::vector<double> validationTargets;
        for (int fold = 0; fold < folds->getFoldCount(); ++fold) {
            const Dataset data = folds->makeSampler(Seed(7 + fold))->generateDataset(settings);
            std::vector<double> allTargets = toStdVector(data.y.train);
            std::ranges::copy(toStdVector(data.y.test), std::back_inserter(allTargets));
            std::ranges::copy(toStdVector(data.y.test), std::back_inserter(validationTargets));
            QVERIFY(std::ranges::is_permutation(allTargets, trainTargets));
        }
        QVERIFY(std::ranges::is_permutation(validationTargets, trainTargets));
    }
};

const bool comparisonRegistered = registerSuite<ComparisonTest>();

} // namespace gac::test

#include "comparison_test.moc"
