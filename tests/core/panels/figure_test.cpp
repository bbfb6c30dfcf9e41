#include "core/io/file/csv_writer.h"
#include "core/panels/compose.h"
#include "core/plot/curve_geometry.h"
#include "core/study/edit/edits.h"
#include "core/study/presets.h"
#include "tests/support/suite.h"

namespace gac::test {

class FigureTest : public QObject {
    Q_OBJECT

    static StringList getTickLabels(const Axis& axis) {
        StringList labels;
        for (const Tick& tick : axis.computeTicks(axis.getViewRange({}), 8))
            if (!tick.label.empty())
                labels.push_back(tick.label);
        return labels;
    }

private slots:
    void axisHasTicksAndBoundedPositionsForExtremeValues() {
        for (const AxisScale scale : {AxisScale::Linear, AxisScale::Log, AxisScale::Logit}) {
            for (const std::vector<double>& values :
                 {std::vector<double>{}, std::vector<double>{0, 0}, std::vector<double>{1, 1},
                  std::vector<double>{0, 1e-300, 0.5, 1, 1e280, HUGE_VAL, notANumber},
                  std::vector<double>{-3, 0.3, 0.3 + 1e-15}}) {
                const Axis axis("", scale, values);
                for (const double value : {0.0, -1.0, 1e20, HUGE_VAL})
                    QCOMPARE_LE(std::abs(axis.mapToPosition(value)), 1e3);
                QVERIFY(!getTickLabels(axis).empty());
            }
        }
    }

    void tickLabelsAreRoundValuesIncludingEndpoints() {
        QCOMPARE(getTickLabels({"", AxisScale::Linear, {0, 1}}), (StringList{"0", "0.2", "0.4", "0.6", "0.8", "1"}));
        QCOMPARE(getTickLabels({"", AxisScale::Log, {0, 1e-4, 1}}),
                 (StringList{"0", "10⁻⁴", "0.001", "0.01", "0.1", "1"}));
        QCOMPARE(getTickLabels({"", AxisScale::Logit, {0.5, 0.9995, 1}}),
                 (StringList{"1", "0.5", "0.9", "0.99", "0.999"}));
    }

    void interpolationThresholdEqualsSampleCount() {
        const Study study = loadPreset("features", {"seeds=2", "data.n=70"}).front();
        VERIFY_NEAR(composeSweepFigure(study, study.panels[1], runStudySweeps(study)).referenceLines.at(0).value, 70,
                    1e-9);
    }

    void pointListTickShowsAllCoordinates() {
        const Study study = loadPreset("forest", {"seeds=1"}).front();
        QVERIFY(std::ranges::count(getTickLabels(composeSweepFigure(study, study.panels[0], runStudySweeps(study)).x),
                                   "150 / 1") == 1);
    }

    void everyPanelHasDataOrMessageForEveryFamily_data() {
        std::vector<std::tuple<std::string, std::string>> cases;
        for (const ModelFamily* family : getFamilies())
            for (const char* data :
                 {"'d': 1, 'target': 'sine'", "'d': 2, 'target': 'sectors'", "'d': 5, 'target': 'halves'"})
                cases.emplace_back(family->key, data);
        addCases(cases);
    }
    void everyPanelHasDataOrMessageForEveryFamily() {
        const auto [key, data] = getCurrentCase<std::string, std::string>();
        const ModelFamily& family = getDescriptor(getFamilies(), key, "");
        Study study =
            parseStudy("'data': {'n': 24, " + data + "}, 'model': {'family': 'knn'}, 'seeds': 2, 'panels': [{}]");
        changeFamily(study.activeExperiment(), family, DataShape{.trainRowCount = 24, .featureCount = 2});
        study.activeExperiment().sweeps = {ValueListSweep{family.capacityKey, {1, 2, 3}},
                                           ValueListSweep{"data.scale", {1, 2}}};
        const SweepResultsList results = runStudySweeps(study);
        StringList emptyPanelKinds, expected;
        if (!family.capabilities.hasHistory)
            expected = {"training"};
        if (!family.capabilities.hasCovariance)
            expected.insert(expected.end(), {"prior", "posterior"});
        for (const PanelKind* kind : getPanelKinds()) {
            study.panels[0].kind = kind->key;
            const Figure figure = composePageFigures(study, results, getSourceCache()).front();
            QCOMPARE(parseCsv(formatFigureCsv(figure)).size() > 1, figure.message.empty());
            if (!figure.message.empty())
                emptyPanelKinds.emplace_back(kind->key);
        }
        QCOMPARE(emptyPanelKinds, expected);
    }

    void polylineIsClippedToPlotBounds() {
        QCOMPARE(clipPolyline({{0, 0}, {1, 2}, {2, 2}, {3, 0}, {4, 0}}, {0, 4}, {0, 1}),
                 (std::vector<Polyline>{{{0, 0}, {0.5, 1}}, {{2.5, 1}, {3, 0}, {4, 0}}}));
    }

    void csvWriterEscapesFormulas() {
        CsvWriter csv;
        csv << "=1+1" << "a,\"b\"" << -1.5 << notANumber << 0.1;
        QCOMPARE(csv.takeText(), "\"'=1+1\",\"a,\"\"b\"\"\",-1.5,,0.1");
    }

    void axisLabelIndicatesLogitScale_data() { addCases<std::string>({"stretched", "linear"}); }
    void axisLabelIndicatesLogitScale() {
        const auto [scale] = getCurrentCase<std::string>();
        const Study study = parseStudy(
            "'data': {'n': 20}, 'model': {'family': 'gaussian'}, 'seeds': 1, 'measures': ['gac', 'test_mse'], "
            "'sweep': [{'parameter': 'model.length_scale', 'values': [0.1, 1]}, {'parameter': 'model.ridge', 'values': "
            "[0.1, 1]}], "
            "'panels': [{'kind': 'complexity'}, {'kind': 'monotonicity'}, {'kind': 'map', 'measure': 'gac'}]",
            {"panels.1.x_scale=" + scale, "panels.2.y_scale=" + scale, "panels.3.y_scale=" + scale});
        const std::vector<Figure> figures = composePageFigures(study, runStudySweeps(study), getSourceCache());
        for (const std::string& label :
             {figures[0].x.label, figures[1].y.label, figures[2].heatMap.value_or(HeatMap()).colorAxis.label}) {
            VERIFY_CONTAINS(label, "GAC");
            QCOMPARE(label.ends_with(" (logit scale)"), scale == "stretched");
        }
    }

    void logAxisRangeExcludesNearZeroTrainingMse() {
        const Study study = loadPreset("opening", {"seeds=3"}).front();
        const Figure figure = composeSweepFigure(study, study.panels[1], runStudySweeps(study));
        const auto trainError = std::ranges::find(figure.series, "Train MSE", &Series::name);
        QVERIFY(trainError != figure.series.end());
        const Interval view = figure.y.getViewRange({});
        QVERIFY(view.contains(figure.y.mapToPosition(trainError->y.front())));
        QCOMPARE_LT(trainError->y.back(), 1e-15);
        QCOMPARE_LT(figure.y.mapToPosition(trainError->y.back()), view.low);
        for (const std::string& label : getTickLabels(figure.y))
            QVERIFY2(!label.starts_with("≤"), label.c_str());
    }
};

const bool figureRegistered = registerSuite<FigureTest>();

} // namespace gac::test

#include "figure_test.moc"
