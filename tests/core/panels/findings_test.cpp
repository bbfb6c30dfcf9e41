#include "core/panels/compose.h"
#include "core/panels/sweep/error_phases.h"
#include "core/study/json/study_file.h"
#include "core/study/presets.h"
#include "tests/support/suite.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace gac::test {

/// Tests `Figure::findings` and `Figure::regions` of sweep panels.
class FindingsTest : public QObject {
    Q_OBJECT

    /// Returns the trends.json label, such as "peak", for the TrendAnalysis of `measure` in `slice`.
    static QString classifyShape(const SweepSlice& slice, const Measure* measure) {
        const TrendAnalysis* analysis = slice.findTrend(measure);
        if (!analysis)
            return "missing";
        if ((measure == &testMseMeasure || measure == &testErrorMeasure) && hasDoubleDescent(slice, measure))
            return "double_descent";
        static const std::map<std::string, QString> labelsByShape{{"rises", "rises"},
                                                                  {"mostly rises", "rises"},
                                                                  {"falls", "falls"},
                                                                  {"mostly falls", "falls"},
                                                                  {"peaks", "peak"},
                                                                  {"has a local peak", "peak"},
                                                                  {"is lowest", "valley"},
                                                                  {"is constant", "flat"},
                                                                  {"is nearly constant", "flat"},
                                                                  {"has no significant trend", "noisy"}};
        return labelsByShape.at(formatTrendShape(*analysis));
    }

    /// Returns a description of the mismatch between the TrendAnalysis in `slice` and `curve`, an entry of trends.json.
    /// Returns an empty string if the shape is in "labels" and `mainTurningPoint`, if any, is within "location".
    static std::string findTrendMismatch(const SweepSlice& slice, const QJsonObject& curve) {
        const Measure* measure = getMeasure(curve["measure"].toString().toStdString());
        const QString shape = classifyShape(slice, measure);
        const TrendAnalysis* analysis = slice.findTrend(measure);
        const auto turningPoint = analysis ? analysis->mainTurningPoint : std::nullopt;
        const double location = turningPoint ? slice.sweep.values.at(turningPoint->pointIndex) : notANumber;
        const QJsonArray range = curve["location"].toArray();
        if (curve["labels"].toArray().contains(shape) &&
            (!turningPoint || Interval{range[0].toDouble(), range[1].toDouble()}.contains(location)))
            return {};
        return concat("got ", shape.toStdString(), turningPoint ? concat(" at ", location) : "", ", expected ",
                      QJsonDocument(curve).toJson(QJsonDocument::Compact).toStdString());
    }

    static Figure composeErrorFigure(const Study& study) {
        return composePageFigures(study, runStudySweeps(study), getSourceCache()).front();
    }

    /// Returns the startup preset with `overrides` applied and only its "double_descent" panel.
    static Study loadStartupPreset(const StringList& overrides = {}) {
        Study study = loadPreset("opening", overrides).front();
        std::erase_if(study.panels, [](const Panel& panel) { return panel.kind != "double_descent"; });
        return study;
    }

    /// Returns the startup preset with one curve for λ = 0 and one for λ = 10.
    static Study loadStartupPresetWithTwoCurves() {
        Study study = loadStartupPreset({"measures=test_mse"});
        study.activeExperiment().sweeps.emplace_back(ValueListSweep{keys::ridge, {0, 10}});
        study.panels[0].curvePerValue = true;
        return study;
    }

    static StringList listRegionsFromLeftToRight(Figure figure) {
        std::ranges::sort(figure.regions, {}, [](const Region& region) { return region.x.low; });
        StringList labels;
        std::ranges::transform(figure.regions, std::back_inserter(labels), &Region::label);
        return labels;
    }

private slots:
    void detectedTrendsMatchModelLabelledCurves() {
        constexpr int minAgreementCount = 64;
        const QJsonArray sweeps =
            QJsonDocument::fromJson(QByteArray::fromStdString(readFile(fixtureDirectory / "trends.json")))
                .object()
                .value("sweeps")
                .toArray();
        int curveCount = 0, agreementCount = 0;
        StringList startupPresetMismatches;
        for (const auto& entry : sweeps) {
            const QJsonObject sweep = entry.toObject();
            const std::string name = sweep["name"].toString().toStdString();
            const Study study =
                parseLesson(QJsonDocument(sweep["study"].toObject()).toJson().toStdString(), name, {}).front();
            const SweepResults results = runSweep(study.activeExperiment());
            const Panel panel;
            const QJsonArray curves = sweep["curves"].toArray();
            for (const auto& curve : curves) {
                const std::string disagreement = findTrendMismatch(SweepSlice(results, 0, panel), curve.toObject());
                ++curveCount;
                agreementCount += disagreement.empty();
                if (disagreement.empty())
                    continue;
                qInfo("%s: %s", name.c_str(), disagreement.c_str());
                if (name.starts_with("opening") && curve.toObject().value("measure") == "test_mse")
                    startupPresetMismatches.push_back(name);
            }
        }
        qInfo("%d of %d curves agree with their labels", agreementCount, curveCount);
        QCOMPARE(curveCount, 70);
        QCOMPARE_GE(agreementCount, minAgreementCount);
        QCOMPARE(startupPresetMismatches, StringList());
    }

    void startupPresetReportsDoubleDescentWithPeakAtSampleCount() {
        QCOMPARE(formatFindings(composeErrorFigure(loadStartupPreset())), "Double descent, peak at 15");
    }

    void findingsIncludeCurveLabelsForMultipleCurves() {
        const Figure figure = composeErrorFigure(loadStartupPresetWithTwoCurves());
        QCOMPARE(figure.findings.size(), 2U);
        QCOMPARE(formatFindings(figure), "Double descent for λ = 0; " + figure.findings[1].text + " for λ = 10");
        QVERIFY(figure.findings[1].text.starts_with("test error "));
    }

    void findingsUseLabelOfRenamedCurve() {
        Study study = loadStartupPresetWithTwoCurves();
        study.panels[0].style.curves["λ = 0"].label = "least squares";
        VERIFY_CONTAINS(formatFindings(composeErrorFigure(study)), "Double descent for least squares;");
    }

    void identicalFindingsAreMergedAcrossCurves() {
        Study study = loadStartupPresetWithTwoCurves();
        study.activeExperiment().sweeps[1] = ValueListSweep{"data.noise", {0.05, 0.25}};
        QCOMPARE(formatFindings(composeErrorFigure(study)), "Double descent for all curves");
    }

    void startupPresetRegionsAreOrderedByModelCapacity() {
        QCOMPARE(listRegionsFromLeftToRight(composeErrorFigure(loadStartupPreset())),
                 (StringList{"Underfit", "Good fit", "Overfit", "Second descent"}));
    }

    void startupPresetRegionsContainExpectedBasisFunctionCounts() {
        const Figure figure = composeErrorFigure(loadStartupPreset());
        for (const auto& [basisFunctionCount, expected] : {std::pair{2, "Underfit"},
                                                           {7, "Good fit"},
                                                           {14, "Overfit"},
                                                           {16, "Second descent"},
                                                           {40, "Second descent"}}) {
            StringList labels;
            for (const Region& region : figure.regions)
                if (region.x.contains(basisFunctionCount))
                    labels.push_back(region.label);
            QCOMPARE(labels, StringList{expected});
        }
    }

    void regionOrderIsReversedIfSweepReducesModelCapacity_data() {
        std::vector<std::tuple<std::string, std::string, std::string>> cases;
        for (const char* measures : {"test_mse", "train_mse,test_mse", "gac,test_mse"}) {
            cases.emplace_back("'family': 'gaussian', 'length_scale': 0.1", "'model.ridge', 'from': 1e-5, 'to': 100",
                               measures);
            cases.emplace_back("'family': 'gaussian', 'ridge': 0.1", "'model.length_scale', 'from': 0.005, 'to': 5",
                               measures);
            cases.emplace_back("'family': 'knn'", "'model.neighbors', 'from': 1, 'to': 40", measures);
        }
        addCases(cases);
    }
    void regionOrderIsReversedIfSweepReducesModelCapacity() {
        const auto [model, sweep, measures] = getCurrentCase<std::string, std::string, std::string>();
        const Study study =
            parseStudy(concat("'data': {'n': 40, 'n_test': 100, 'inputs': 'uniform', 'target': 'sine', 'noise': 0.5}, "
                              "'seeds': 20, 'model': {",
                              model, "}, 'sweep': {'parameter': ", sweep,
                              ", 'steps': 15, 'spacing': 'log'}, 'panels': [{'kind': 'double_descent'}]"),
                       {"measures=" + measures});
        QCOMPARE(listRegionsFromLeftToRight(composeErrorFigure(study)),
                 (StringList{"Overfit", "Good fit", "Underfit"}));
    }

    void sampleCountSweepHasNoRegions() {
        Study study = loadStartupPreset({"model.terms=15"});
        study.activeExperiment().sweeps = {ValueListSweep{keys::trainRowCount, {5, 8, 12, 15, 20, 30, 60}}};
        const Figure figure = composeErrorFigure(study);
        VERIFY_CONTAINS(formatFindings(figure), "at 15");
        QVERIFY(figure.regions.empty());
    }
};

const bool findingsRegistered = registerSuite<FindingsTest>();

} // namespace gac::test

#include "findings_test.moc"
