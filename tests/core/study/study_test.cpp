#include "core/export/help_pages.h"
#include "core/panels/panel_kind.h"
#include "core/study/edit/edits.h"
#include "core/study/json/study_file.h"
#include "core/study/presets.h"
#include "core/sweep/statistics/results_csv.h"
#include "tests/support/suite.h"

#ifdef Q_OS_UNIX
#include <csignal>
#include <sys/resource.h>
#endif

namespace gac::test {

class StudyTest : public QObject {
    Q_OBJECT

    static std::vector<double> expandSweepValues(const std::string& sweepJson) {
        const Experiment experiment =
            parseExperiment("'model': {'family': 'polynomial'}, 'sweep': {" + sweepJson + "}");
        std::vector<double> values;
        for (const Settings& point : getSweepPoints(experiment.sweeps[0], experiment.settings))
            values.push_back(std::get<double>(point.begin()->second));
        return values;
    }

    static Study makeDefaultsExplicit(Study study) {
        for (Experiment& experiment : study.experiments)
            experiment.settings = applyDefaults(experiment.settings);
        return study;
    }

private slots:
    void sweepExpandsToExpectedValues() {
        QCOMPARE(expandSweepValues(
                     "'parameter': 'model.ridge', 'from': 0.001, 'to': 1, 'steps': 4, 'spacing': 'log', 'also': 0"),
                 (std::vector<double>{0, 0.001, 0.01, 0.1, 1}));
        QCOMPARE(expandSweepValues("'parameter': 'model.degree', 'from': 1, 'to': 3, 'steps': 9"),
                 (std::vector<double>{1, 2, 3}));
        QCOMPARE(expandSweepValues("'parameter': 'model.offset', 'values': [2.0000000000000004, 1]"),
                 (std::vector<double>{2.0000000000000004, 1}));
    }

    void invalidStudyErrorNamesCause_data() {
        using enum DiagnosticCode;
        addCases<std::string, DiagnosticCode, std::string>(
            {{"'model': {'family': 'gausian'}", UnknownName, "\"gaussian\""},
             {"'model': {'family': 'gaussian', 'lengthscale': 1}", UnknownName, "\"model.length_scale\""},
             {"'model': {'family': 'gaussian', 'famly': 'knn'}", UnknownName, "\"model.family\""},
             {"'model': {'family': 'knn'}, 'seedz': 2", UnknownName, "\"seeds\""},
             {"'model': {'family': 'gaussian', 'ridge': -1}", InvalidValue, "model.ridge"},
             {"'model': {'family': 'knn', 'neighbors': 2.5}", InvalidValue, "model.neighbors"},
             {"'model': {'family': 'knn'}, 'measures': ['gax']", UnknownName, "\"gac\""},
             {"'model': {'family': 'knn'}, 'sweep': {'parameter': 'data.target', 'values': [1]}", InvalidValue,
              "data.target cannot be swept"},
             {"'model': {'family': 'knn'}, 'sweep': {'parameter': 'data.noise', 'from': 0, 'to': 1, 'spacing': 'log'}",
              InvalidValue, "\"from\""},
             {"'model': {'family': 'knn'}, 'data': {'source': 'table'}", MissingSetting, "data.path"},
             {"'model': {'family': 'knn'},,", MalformedFile, "line 1, column"},
             {"'model': {'family': 'knn', 'neighbors': 2, 'neighbors': 3}", DuplicateName, "\"neighbors\""},
             {"'format': 4, 'novelty': 1", UnsupportedFormat, "format 4"},
             {"", MissingSetting, "model.family"}});
    }
    void invalidStudyErrorNamesCause() {
        const auto [json, expectedCode, expectedSubject] = getCurrentCase<std::string, DiagnosticCode, std::string>();
        const Diagnostic error = catchInputError([&json = json] { parseStudy(json); });
        QCOMPARE(error.code, expectedCode);
        VERIFY_CONTAINS(error.message, expectedSubject);
    }

    void overridesApplyToMatchingExperiments() {
        const Study study =
            loadPreset("figure3", {"seeds=3", "model.bootstrap=false", "knn:data.n=30", "tree:sweep.values=2,4"})
                .front();
        QCOMPARE(study.experiments[2].seedCount, 3);
        QCOMPARE(study.experiments[2].settings.getText("model.bootstrap"), "false");
        QCOMPARE(study.experiments[0].settings.getNumber("data.n") - study.experiments[1].settings.getNumber("data.n"),
                 10.0);
        QVERIFY(study.experiments[1].sweeps[0] == Sweep(ValueListSweep{"model.max_leaves", {2, 4}}));
    }

    void overrideOfUnknownKeyIsRejected() {
        const Diagnostic error = catchInputError([] { loadPreset("figure3", {"model.ridge=1"}); });
        QCOMPARE(error.code, DiagnosticCode::UnknownName);
        VERIFY_CONTAINS(error.message, "\"model.ridge\"");
    }

    void format1StudyLoadsAllFields() {
        const Study study = readLesson(fixtureDirectory / "format1.gacstudy").front();
        QVERIFY(study.activeIndex == 1);
        QVERIFY(study.columnCount == 3);
        QVERIFY(study.activeExperiment().pinned);
        QVERIFY(study.experiments[0].firstSeed == 7);
        QVERIFY(study.page ==
                (PageSetup{.width = 175, .height = 70, .fontSize = 7, .dpi = 600, .dark = true, .panelNumber = 2}));
        QVERIFY(study.references == (std::vector<ReferenceGac>{{"My network", 0.75}}));
        QVERIFY(study.panels[1] ==
                (Panel{.measures = {&gacMeasure},
                       .band = QuantileBand::Deciles,
                       .xScale = AxisScale::Linear,
                       .separateScales = true,
                       .style = {.x = {.range = Interval{0, 2}}, .y = {.range = Interval{0.25, 1}}}}));
    }

    void format1StudyRunsWithDataChangedWarning() {
        const SweepResultsList results = runStudySweeps(readLesson(fixtureDirectory / "format1.gacstudy").front());
        QCOMPARE(results[0]->includedPointCount(), 12);
        QVERIFY(containsCode(results[0]->plan().listWarnings(), DiagnosticCode::DataChanged));
    }

    void savedStudyRoundTrips() {
        const TemporaryDirectory directory;
        std::vector<Study> studies{readLesson(fixtureDirectory / "format1.gacstudy").front()};
        for (const Preset& preset : getPresets())
            std::ranges::copy(loadPreset(preset.key), std::back_inserter(studies));
        for (const Study& study : studies) {
            writeLesson({study}, directory / "saved.json");
            QVERIFY2(readLesson(directory / "saved.json").front() == makeDefaultsExplicit(study), study.title.c_str());
        }
    }

    void dataPathIsSavedRelativeToStudy() {
        const TemporaryDirectory directory;
        writeLesson({parseStudy(concat("'model': {'family': 'knn'}, 'data': {'source': 'table', 'path': '",
                                       (directory / "data/t.csv").string(), "'}"))},
                    directory / "s.json");
        VERIFY_CONTAINS(readFile(directory / "s.json"), "\"path\": \"data/t.csv\"");
    }

    void failedWritePreservesExistingFile() {
#ifndef Q_OS_UNIX
        QSKIP("RLIMIT_FSIZE is not available on this platform");
#else
        const TemporaryDirectory directory;
        const Path path = directory.write("study.json", "old");
        rlimit originalLimit{};
        getrlimit(RLIMIT_FSIZE, &originalLimit);
        const rlimit reducedLimit{100, originalLimit.rlim_max};
        std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &reducedLimit);
        std::string message;
        try {
            writeLesson(loadPreset(startupPresetKey), path);
        } catch (const std::runtime_error& error) {
            message = error.what();
        }
        setrlimit(RLIMIT_FSIZE, &originalLimit);
        VERIFY_CONTAINS(message, "study.json could not be written: File too large");
        QCOMPARE(readFile(path), "old");
#endif
    }

    void editsPreserveStudyValidity() {
        Study study = loadPreset("map-forest").front();
        const DataShape shape{.trainRowCount = 300, .testRowCount = 300, .featureCount = 4};
        for (const ModelFamily* family : getFamilies()) {
            changeFamily(study.activeExperiment(), *family, shape);
            for (const Parameter* parameter : getDeclaredParameters(study.activeExperiment().settings)) {
                for (const std::size_t sweep : {0, 1}) {
                    if (parameter->isNumeric())
                        sweepParameter(study.activeExperiment(), sweep, parameter->key, shape);
                    QCOMPARE(catchErrorMessage([&] { validateExperiment(study.activeExperiment()); }), "");
                }
            }
        }
    }

    void sweepIncludesInterpolationThreshold_data() {
        addCases<StringList, std::vector<double>>({{{"data.n=137"}, {137}},
                                                   {{"sweep.also=37"}, {37, 100}},
                                                   {{"sweep.parameter=data.n"}, {308}},
                                                   {{"data.d=1", "data.points=0,1,1,0,2,1"}, {3}},
                                                   {{"data.n=3000"}, {}}});
    }
    void sweepIncludesInterpolationThreshold() {
        const auto [overrides, expectedExtraValues] = getCurrentCase<StringList, std::vector<double>>();
        const auto plan = makeSweepPlan(loadPreset("features", overrides).front().activeExperiment());
        QCOMPARE(std::get<RangeSweep>(plan->experiment.sweeps[0]).extraValues, expectedExtraValues);
    }

    void currentPointDoesNotAffectPointListPlan() {
        Experiment experiment =
            parseExperiment("'model': {'family': 'forest', 'trees': 3}, 'sweep': {'points': ["
                            "{'model.max_leaves': 2}, {'model.max_leaves': 5}, {'model.trees': 9}]}");
        const auto originalPlan = makeSweepPlan(experiment);
        QCOMPARE(originalPlan->points[1].settings.getNumber("model.trees"), 3.0);
        QVERIFY(!originalPlan->points[2].settings.hasKey("model.max_leaves"));
        for (const int pointIndex : {2, 0, 1}) {
            selectSweepPoint(experiment, 0, pointIndex, std::nullopt);
            const Experiment saved =
                parseLesson(serializeStudy({.experiments = {experiment}}), "", {}).front().activeExperiment();
            QCOMPARE(makeSweepPlan(saved)->computeHash(), originalPlan->computeHash());
            QCOMPARE(findNearestSweepIndex(saved.sweeps[0], saved.settings), pointIndex);
        }
    }

    void ineffectiveKeysAreReported() {
        const Study study = parseStudy("'model': {'family': 'knn'}, 'data': {'target': 'disc', 'noise': 3}, 'panels': "
                                       "[{'kind': 'fit', 'own_scales': true}]");
        VERIFY_CONTAINS(joinStrings(formatWarnings(findIneffectiveKeys(study.activeExperiment())), ""),
                        "data.noise = 3 has no effect");
        VERIFY_CONTAINS(joinStrings(formatWarnings(findIneffectivePanelKeys(study.panels)), ""),
                        "panels.own_scales has no effect");
    }

    void explicitDefaultsAreNotReportedAsIneffective() {
        QVERIFY(
            findIneffectiveKeys(makeDefaultsExplicit(loadPreset(startupPresetKey).front()).activeExperiment()).empty());
    }

    /// The study file and the expected values were generated by the release that wrote study file format 1.
    void format1StudyReproducesResults() {
        const Path directory = fixtureDirectory / "format1";
        const std::vector<StringList> expected = parseCsv(readFile(directory / "values.csv"));
        const TemporaryDirectory outputDirectory;
        Study study = readLesson(directory / "saved.gacstudy").front();
        for (const bool isResaved : {false, true}) {
            const SweepResultsList results = runStudySweeps(study);
            const std::vector<StringList> rows = parseCsv(formatRawCsv(getResultTables(results)));
            QCOMPARE(rows.size(), expected.size());
            for (std::size_t i = 1; i < rows.size(); ++i)
                for (const std::size_t j : {2, 3})
                    QVERIFY2(std::abs(parseNumber(rows[i][j]).value_or(0) / parseNumber(expected[i][j]).value_or(0) -
                                      1) < 1e-7,
                             rows[i][0].c_str());
            for (std::size_t i = 0; i < results.size(); ++i) {
                const Experiment& experiment = study.experiments[i];
                QCOMPARE(experiment.settings.getValueOr(keys::fingerprint), results[i]->plan().source->fingerprint);
                QVERIFY(!isResaved || !experiment.settings.hasKey("data.rules"));
                recordParseSettings(study.experiments[i].settings, *results[i]->plan().source);
            }
            writeLesson({study}, outputDirectory / "again.gacstudy");
            study = readLesson(outputDirectory / "again.gacstudy").front();
        }
    }

    void relativePathsResolveThroughSymlinks() {
        const TemporaryDirectory directory;
        const Path dataPath = directory.write("real/t.csv", "x"), siblingPath = directory.write("t.csv", "x");
        directory.write(
            "real/runs/s.json",
            "{\"model\": {\"family\": \"knn\"}, \"data\": {\"source\": \"table\", \"path\": \"../t.csv\"}}");
        std::error_code symlinkError;
        std::filesystem::create_directory_symlink("real/runs", directory / "runs", symlinkError);
        if (symlinkError)
            QSKIP("symbolic links are not supported on this platform");
        Study study = readLesson(directory / "runs/s.json").front();
        QVERIFY(std::filesystem::equivalent(study.activeExperiment().settings[keys::path], dataPath));
        study.activeExperiment().settings.set("data.path", siblingPath.string());
        writeLesson({study}, directory / "runs/s.json");
        QVERIFY(std::filesystem::equivalent(
            readLesson(directory / "runs/s.json").front().activeExperiment().settings[keys::path], siblingPath));
    }

    void referenceManualMatchesGeneratedText() {
        QVERIFY2(readFile(sourceDirectory / "docs/reference.md") == buildReferenceManual(),
                 "docs/reference.md is outdated; run: ./run list parameters > docs/reference.md");
    }
};

const bool studyRegistered = registerSuite<StudyTest>();

} // namespace gac::test

#include "study_test.moc"
