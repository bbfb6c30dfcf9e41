#include "core/analysis/complexity_match.h"
#include "core/export/caption.h"
#include "core/measures/runs_report.h"
#include "core/models/runs/checkpoint.h"
#include "core/panels/compose.h"
#include "core/panels/runs_study.h"
#include "core/study/edit/edits.h"
#include "core/study/json/study_file.h"
#include "core/sweep/statistics/results_csv.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

namespace gac::test {

class RunsTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;
    int fileCount_ = 0;

    /// Writes a 3 × 3 kernel whose GAC is `percent` / 100 to the file k<percent>.txt, and returns the file name.
    std::string writeCheckpoint(int percent) {
        const std::string cosine = formatExactNumber(std::sqrt(1 - percent / 100.0)),
                          name = concat('k', percent, ".txt");
        directory_.write(
            name, concat("1 ", cosine, ' ', cosine, '\n', cosine, " 1 ", cosine, '\n', cosine, ' ', cosine, " 1\n"));
        return name;
    }

    Settings writeRunTable(const std::string& bytes) {
        const Settings data{{keys::source, "runs"},
                            {keys::path, directory_.write(concat(++fileCount_, ".csv"), bytes).string()}};
        return applyDefaults(data, getSourceKind(data).parameters);
    }

    static OptionalDataShape getRunTableShape(const Settings& data) {
        return getSourceCache().openSource(data)->getShape(data);
    }
    static Study makeStudyFromTable(const Settings& data) {
        return makeRunsStudy(data, *getRunTableShape(data)->runs, TableGrowth::None);
    }
    std::vector<StringList> computeReportRows(const std::string& bytes) {
        return parseCsv(makeRunsReport(*getSourceCache().openSource(writeRunTable(bytes)), false).csv);
    }
    static double parseCell(const std::string& cell) { return parseNumber(cell).value_or(notANumber); }

    Path writeArray(const std::string& shape, bool isColumnMajor, const std::vector<double>& values) {
        return directory_.write(concat(++fileCount_, ".npy"),
                                makeNpyBytes("<f8", isColumnMajor, shape, viewAsBytes(std::span(values))));
    }

    const std::string widthRunsCsv_ =
        "file,kind,width,weights,seed,test_error\n"
        "k10.txt,kernel,2,40,41,0.5\nk20.txt,kernel,4,90,41,0.3\nk40.txt,kernel,8,200,41,0.2\n"
        "k30.txt,kernel,2,40,42,0.7\nk40.txt,kernel,4,90,42,0.1\n";

    /// Returns a k-NN study with the imported runs of `widthRunsCsv_` as its second experiment.
    Study makeMergedStudy() {
        Study study =
            parseStudy("'data': {'target': 'halves', 'd': 3}, 'model': {'family': 'knn'},"
                       "'sweep': {'parameter': 'model.neighbors', 'values': [1, 3]}, 'panels': [{'kind': 'fit'}]");
        mergeRunsStudy(study, makeStudyFromTable(writeRunTable(widthRunsCsv_)));
        return study;
    }

private slots:
    void initTestCase() {
        for (int percent = 10; percent < 100; percent += 10)
            writeCheckpoint(percent);
    }

    void runGacAppliesEquation2InStepOrder() {
        const auto rows = computeReportRows("file,kind,step,loss,test_mse,lr\n"
                                            "k90.txt,kernel,100,1,0.25,0.1\n,,0,9,,0.1\nk10.txt,kernel,5,3,2,0.1\n"
                                            "k50.txt,kernel,20,4,1,0.1\nk70.txt,kernel,7,,3,0.2\n");
        QCOMPARE(rows[0], (StringList{"lr", "seed", "gac", "gac_final", "test_mse", "gac_se", "note"}));
        VERIFY_NEAR(parseCell(rows[1][2]), (6 * 0.1 + 3 * 0.9) / 9, 1e-12);
        VERIFY_NEAR(parseCell(rows[1][3]), 0.9, 1e-12);
        QCOMPARE(rows[1][4], "0.25");
        VERIFY_NEAR(parseCell(rows[2][2]), 0.7, 1e-12); // A run with a single checkpoint does not require a loss.
    }

    void equivalentTableFormatsProduceSameReport_data() {
        addCases<std::string>(
            {{"File;Kind;Step;Loss;Test "
              "Error;lr\r\n;;0;2,5;;0,1\r\nk10.txt;Kernel;1;1,5;0,5;0,1\r\n\r\nk50.txt;KERNEL;2;0,5;0,25;0,1\r\n"},
             {"My "
              "runs\n\nfile\tkind\tstep\tloss\ttest_error\tlr\n\t\t0\t2.5\t\t0.1\n.\\k10.txt\tkernel\t1\t1.5\t50%\t0."
              "1\nk50.txt\tkernel\t2\t0.5\t25%\t1e-1\n"},
             {",file,kind,step,loss,test_error,lr\n0,,,,2.5,NaN,0.1\n1,k10.txt,kernel,1.0,1.5,0.5,0.1\n2,k50.txt,"
              "kernel,2.0,0.5,0.25,0.1\n"},
             {"file,kind,loss,test_error,lr\n,,2.5,,0.1\nk10.txt,kernel,1.5,0.5,0.1\nk50.txt,kernel,0.5,0.25,0.1\nk90."
              "txt,ker"},
             {"file,kind,step,loss,test_error,lr\n,,0,7,,0.1\nk90.txt,kernel,1,3,1,0.1\nk90.txt,kernel,2,2,1,0.1\nk90."
              "txt,kernel,3,1,1,0.1\n"
              ",,0,2.5,,0.1\nk10.txt,kernel,1,1.5,0.5,0.1\nk50.txt,kernel,2,0.5,0.25,0.1\n"}});
    }
    void equivalentTableFormatsProduceSameReport() {
        const auto [bytes] = getCurrentCase<std::string>();
        QCOMPARE(computeReportRows(bytes),
                 computeReportRows("file,kind,step,loss,test_error,lr\n,,0,2.5,,0.1\nk10.txt,kernel,1,1.5,0.5,"
                                   "0.1\nk50.txt,kernel,2,0.5,0.25,0.1\n"));
    }

    void duplicateRecordReplacesEarlierRow() {
        for (const char* bytes :
             {"file,kind\nk10.txt,kernel\nk30.txt,kernel\n", "file,kind,step\nk10.txt,kernel,\nk30.txt,kernel,\n"})
            VERIFY_NEAR(parseCell(computeReportRows(bytes).at(1).at(1)), 0.3, 1e-12);
    }

    void symmetricMatrixRequiresExplicitKind() {
        directory_.write("square.txt", "2 1 0 0\n1 2 1 0\n0 1 2 1\n0 0 1 2\n");
        VERIFY_CONTAINS(computeReportRows("file,width\nsquare.txt,1\n").at(1).back(), "square and symmetric");
        QCOMPARE(computeReportRows("file,width,kind\nsquare.txt,1,gradients\n").at(1).back(), "");
    }

    void invalidTableErrorIdentifiesCause_data() {
        using enum DiagnosticCode;
        addCases<std::string, DiagnosticCode, std::string>(
            {{"path,width\nk10.txt,2\n", InvalidData, "\"file\""},
             {"file,width\n", InvalidData, "no data rows"},
             {"file,kind\nk10.txt,weights\n", InvalidData, "line 2, kind"},
             {"file,kind\nk10.txt,weights\n", InvalidData, "\"weights\""},
             {"file,loss\nk10.txt,1\nk20.txt,low\n", InvalidData, "line 3, loss"},
             {"file,loss\nk10.txt,1\nk20.txt,low\n", InvalidData, "\"low\""},
             {"file,test_error\nk10.txt,12.5\n", InvalidData, "line 2, test_error"},
             {"file,seed,Seed\nk10.txt,1,2\n", DuplicateName, "\"Seed\""}});
    }
    void invalidTableErrorIdentifiesCause() {
        const auto [bytes, expectedCode, expectedSubject] = getCurrentCase<std::string, DiagnosticCode, std::string>();
        const Diagnostic error = catchInputError([&, &bytes = bytes] { computeReportRows(bytes); });
        QCOMPARE(error.code, expectedCode);
        VERIFY_CONTAINS(error.message, expectedSubject);
    }

    void corruptCheckpointYieldsMissingValueUntilRepaired() {
        const std::string completeBytes =
            makeNpyBytes("<f8", false, "2, 2", viewAsBytes(std::span<const double>(std::vector<double>{1, 0, 1, 1})));
        directory_.write("half.npy", completeBytes.substr(0, completeBytes.size() - 9));
        const Settings data =
            writeRunTable("file,kind,width,step,loss,test_mse\nk10.txt,kernel,1,0,3,4\ngone.npy,,1,1,2,"
                          "3\nk20.txt,kernel,1,2,1,2\nhalf.npy,,2,1,1,5\n");
        const Experiment experiment = makeStudyFromTable(data).activeExperiment();
        const SweepResults before = runSweep(experiment);
        QCOMPARE(before.getMissingReason(0, &gacMeasure).message, "gone.npy is missing");
        VERIFY_NEAR(getMeans(before, "gac_final")[0], 0.2, 1e-12);
        QVERIFY(before.getMissingReason(1, &gacMeasure).message.starts_with("half.npy: the array is truncated"));
        QCOMPARE(getMeans(before, "test_mse"), (std::vector<double>{2, 5}));

        directory_.write("half.npy", completeBytes);
        QVERIFY(getSourceCache().evictOutdatedSources());
        const SweepResults after = runSweep(experiment);
        VERIFY_NEAR(getMeans(after, "gac")[1], 0.5, 1e-12);
        QCOMPARE_NE(after.plan().computeHash(), before.plan().computeHash());
    }

    void curvesUseAvailableSeedsPerPoint() {
        const Study study = makeStudyFromTable(writeRunTable(widthRunsCsv_));
        QCOMPARE(getSweptKeys(study.activeExperiment()), StringList{"model.width"});
        const SweepResultsList results = runStudySweeps(study);
        QCOMPARE(results[0]->seedCount(), 2);
        VERIFY_NEAR((toEigenVector(getMeans(*results[0], "gac")) - Eigen::Vector3d(0.2, 0.3, 0.4)).norm(), 0, 1e-12);
        const auto raw = parseCsv(formatRawCsv(getResultTables(results)));
        QCOMPARE(raw.size(), 6U);
        QCOMPARE(raw[5][1], "42");
        const Figure figure = composeSweepFigure(study, study.panels[0], results);
        VERIFY_NEAR(figure.series[0].low[0], 0.15, 1e-12);
        VERIFY_CONTAINS(formatFootnotes(figure, RenderTarget::Page),
                        "in 1 of 2 seeds, the run table has no run with seed index 1");
        QCOMPARE(matchComplexity(study.activeExperiment(), 0.31, getSourceCache()).value, 4);
    }

    void savedStudyIncludesAppendedRuns() {
        const Settings data = writeRunTable(widthRunsCsv_);
        writeLesson({makeStudyFromTable(data)}, directory_ / "saved.gacstudy");
        directory_.write(data[keys::path].filename().string(), widthRunsCsv_ + "k90.txt,kernel,16,500,41,0.1\n");
        VERIFY_NEAR(
            getMeans(runSweep(readLesson(directory_ / "saved.gacstudy").front().activeExperiment()), "gac").at(3), 0.9,
            1e-12);
    }

    void invalidHyperparameterOverrideIsRejected() {
        const Path path = directory_ / "overridden.gacstudy";
        writeLesson({makeStudyFromTable(writeRunTable(widthRunsCsv_))}, path);
        const auto getOverrideError = [&](const char* assignment) {
            return catchInputError([&] { runSweep(readLesson(path, {assignment}).front().activeExperiment()); });
        };
        const Diagnostic keyError = getOverrideError("model.widht=2");
        QCOMPARE(keyError.code, DiagnosticCode::UnknownName);
        VERIFY_CONTAINS(keyError.message, "model.width");
        const Diagnostic valueError = getOverrideError("model.weights=many");
        QCOMPARE(valueError.code, DiagnosticCode::InvalidValue);
        VERIFY_CONTAINS(valueError.message, "model.weights");
    }

    void dependentColumnDoesNotFilterSweep() {
        const Settings data = writeRunTable(widthRunsCsv_);
        Experiment experiment = makeStudyFromTable(data).activeExperiment();
        for (const char* key : {"model.weights", "model.width", "model.weights"}) {
            sweepParameter(experiment, 0, key, getRunTableShape(data));
            QCOMPARE(makeSweepPlan(experiment)->pointCount(), 3);
        }
    }

    void generatedStudyCoversHyperparameterGrid() {
        std::string bytes = "file,kind,family,optim.log_rate,width,test_mse\n";
        for (const char* family : {"cnn", "mlp"})
            for (const int rate : {-3, -2})
                for (const int width : {1, 2, 3})
                    bytes += concat('k', 10 * (width + rate + 3 + (family[0] == 'm' ? 5 : 0)), ".txt,kernel,", family,
                                    ',', rate, ',', width, ",1\n");
        const Study study = parseLesson(serializeStudy(makeStudyFromTable(writeRunTable(bytes))), "", {}).front();
        const SweepResultsList results = runStudySweeps(study);
        QCOMPARE(results.size(), 2U);
        QCOMPARE(getSweptKeys(study.activeExperiment()), (StringList{"model.width", "model.optim.log_rate"}));
        VERIFY_NEAR(getMeans(*results[1], "gac").back(), 0.9, 1e-12);
        QCOMPARE(results[0]->plan().findCurrentIndices({{"model.width", 2.0}, {"model.optim.log_rate", -3.0}}),
                 (std::array{1, 0}));
        VERIFY_CONTAINS(buildCaption(study, results), "mlp");
    }

    void singleRunIsSweptOverTrainingSteps() {
        const Study study =
            makeStudyFromTable(writeRunTable("file,kind,step,loss,test_mse,width\nk10.txt,kernel,0,4,3,8\nk20.txt,"
                                             "kernel,1,2,2,8\nk60.txt,kernel,9,0,1,8\n"));
        const SweepResults results = runSweep(study.activeExperiment());
        VERIFY_NEAR((toEigenVector(getMeans(results, "gac")) - Eigen::Vector3d(0.1, 0.2, 0.4)).norm(), 0, 1e-12);
        QCOMPARE(getMeans(results, "test_mse"), (std::vector<double>{3, 2, 1}));
        QCOMPARE(study.panels.back().measure, &gacFinalMeasure);
    }

    void everyPanelHasDataOrMessageForImportedRuns() {
        Study study = makeMergedStudy();
        const SweepResultsList results = runStudySweeps(study);
        for (const PanelKind* kind : getPanelKinds()) {
            study.panels = {{.kind = std::string(kind->key)}};
            const Figure figure = composePageFigures(study, results, getSourceCache()).front();
            const bool needsFittedModel =
                std::ranges::count(StringList{"fit", "prior", "posterior", "map"}, kind->key) > 0;
            QCOMPARE(concat(kind->key, figure.message.empty() != needsFittedModel ? "" : ": " + figure.message),
                     kind->key);
            if (kind->measureChoice && kind->hasCurves)
                QCOMPARE(figure.makeLegendEntries().size(), 2U);
        }
    }

    void builtInExperimentIsRestoredAfterMerge() {
        Study study = makeMergedStudy();
        activateBuiltInExperiment(study);
        QCOMPARE(getFamily(study.activeExperiment().settings).key, "knn");
        // The k-NN experiment has no training history, so the training panel selects the runs.
        QCOMPARE(getPanelExperiments(study, {.kind = "training"}).front(), 1U);
    }

    /// Each case is `deviation`, the standard deviation of the random leaf indices. It controls the number of distinct
    /// leaves, which selects the summation algorithm.
    void leafIndicesMatchDenseLeafKernel_data() { addCases<int>({1, 20, 300}); }
    void leafIndicesMatchDenseLeafKernel() {
        const auto [deviation] = getCurrentCase<int>();
        const Matrix leaves = (deviation * makeRandomMatrix(300, 7)).array().round() * 1000;
        const Matrix kernel = Matrix::NullaryExpr(300, 300, [&](Index i, Index j) {
            return double((leaves.row(i).array() == leaves.row(j).array()).count());
        });
        const Checkpoint file{writeArray("300, 7", true, toStdVector(leaves)), Checkpoint::Kind::Leaves};
        const ComplexityEstimate actual = measureCheckpoint(file, {}).complexity;
        VERIFY_NEAR(actual.value, computeReferenceGac(kernel), 1e-12);
        const Checkpoint dense{writeArray("300, 300", true, toStdVector(kernel)), Checkpoint::Kind::Kernel};
        VERIFY_NEAR(actual.standardError.value_or(1), measureCheckpoint(dense, {}).complexity.standardError.value_or(0),
                    1e-12);
    }

    void nonIntegerLeafIndicesAreRejected() {
        const Checkpoint file{writeArray("2, 1", false, {0.5, 1}), Checkpoint::Kind::Leaves};
        QCOMPARE(catchInputError([&] { measureCheckpoint(file, {}); }).code, DiagnosticCode::InvalidData);
    }

    void multiOutputKernelIsReducedByTrace_data() { addCases<bool>({{false}, {true}}); }
    void multiOutputKernelIsReducedByTrace() {
        constexpr Index n = 70, outputCount = 3;
        const auto [isColumnMajor] = getCurrentCase<bool>();
        const Matrix jacobians = makeRandomMatrix(n * outputCount, 5).array() + 1,
                     fullKernel = jacobians * jacobians.transpose();
        std::vector<double> values(fullKernel.size());
        Matrix traced = Matrix::Zero(n, n);
        for (Index row = 0; row < fullKernel.rows(); ++row) {
            for (Index column = 0; column < fullKernel.cols(); ++column) {
                const Index i = row / outputCount, a = row % outputCount, j = column / outputCount,
                            b = column % outputCount;
                values[isColumnMajor ? i + n * (j + n * (a + outputCount * b))
                                     : ((i * n + j) * outputCount + a) * outputCount + b] = fullKernel(row, column);
                traced(i, j) += a == b ? fullKernel(row, column) : 0;
            }
        }
        const auto measureGac = [&, isColumnMajor = isColumnMajor](const char* shape) {
            return measureCheckpoint({writeArray(shape, isColumnMajor, values), Checkpoint::Kind::Kernel}, {})
                .complexity.value;
        };
        VERIFY_NEAR(measureGac("70, 70, 3, 3"), computeReferenceGac(traced), 1e-12);
        const Diagnostic error = catchInputError([&] { measureGac("70, 3, 70, 3"); });
        QCOMPARE(error.code, DiagnosticCode::InvalidData);
        VERIFY_CONTAINS(error.message, "70 × 3 × 70 × 3");
    }
};

const bool runsRegistered = registerSuite<RunsTest>();

} // namespace gac::test

#include "runs_test.moc"
