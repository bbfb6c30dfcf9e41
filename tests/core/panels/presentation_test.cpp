#include "core/export/caption.h"
#include "core/panels/compose.h"
#include "core/panels/figure_styling.h"
#include "core/panels/panel_edits.h"
#include "core/plot/typeset.h"
#include "core/study/edit/edits.h"
#include "core/study/json/study_file.h"
#include "tests/support/suite.h"

namespace gac::test {

class PresentationTest : public QObject {
    Q_OBJECT

    static Study makeRandomFeaturesStudy(const StringList& overrides = {}) {
        return parseStudy(
            "'data': {'n': 20, 'd': 5, 'target': 'fading', 'noise': 0.3}, 'model': {'family': 'random_features', "
            "'ridge': 1, 'length_scale': 2}, 'sweep': {'parameter': 'model.features', 'values': [5, 20, 80]}, "
            "'seeds': 4, 'panels': [{'kind': 'double_descent'}]",
            overrides);
    }

    /// Returns a study whose panel has one curve per value of model.ridge.
    static Study makeRidgeCurvesStudy() {
        Study study = makeRandomFeaturesStudy();
        setCurveParameter(study, 0, keys::ridge, {});
        return study;
    }

    /// Returns a study whose second curve, labeled "fast", diverges during training.
    static Study makeDivergingStudy() {
        return parseStudy("'data': {'n': 20}, 'model': {'family': 'mlp', 'epochs': 60}, "
                          "'panels': [{'kind': 'double_descent', 'each_value': true}], "
                          "'sweep': [{'parameter': 'model.width', 'values': [2, 4]}, "
                          "{'parameter': 'model.learning_rate', 'values': [0.01, 1000]}]",
                          {"panels.1.curves.learning rate 1000.label=fast"});
    }

    static Study makeStyledStudy() {
        return makeRandomFeaturesStudy({"panels.1.title=2", "panels.1.x_label=$p$", "panels.1.y_range=0.1,2",
                                        "panels.1.legend=top_left", "panels.1.curves.Test MSE.colour=#00A0ff",
                                        "panels.1.curves.Test MSE.line=dotted",
                                        "panels.1.curves.Test MSE.label=New rows", "panels.2.kind=fit", "panels=2,1",
                                        "page.letters=true", "page.subtitles=false", "page.panel=2"});
    }

    static Figure composeFirstFigure(const Study& study) {
        return composePageFigures(study, runStudySweeps(study), getSourceCache()).front();
    }

    static StringList getLegendLabels(const Figure& figure) {
        StringList labels;
        for (const Series& entry : figure.makeLegendEntries())
            labels.push_back(entry.getLegendLabel());
        return labels;
    }

    static const Series& findSeries(const Figure& figure, const std::string& name) {
        return figure.series.at(std::ranges::find(figure.series, name, &Series::name) - figure.series.begin());
    }

private slots:
    void typesetConvertsTexSubset() {
        const auto makeSubscript = [](const char* label) { return concat(subscriptMarker, label, baselineMarker); };
        const auto makeSuperscript = [](const char* label) { return concat(superscriptMarker, label, baselineMarker); };
        QCOMPARE(typesetLabel(R"($\sigma_\lambda^2$ at 10^{-3})"),
                 "σ" + makeSubscript("λ") + makeSuperscript("2") + " at 10" + makeSuperscript("−3"));
        QCOMPARE(typesetLabel(R"(\Omega, $L_{\mathrm{max}}$, \$1)"), "Ω, L" + makeSubscript("max") + ", $1");
    }

    void typesetLeavesPlainTextUnchanged() {
        for (const char* label :
             {"body_mass_g", "x^2", "$5 or $10", "$5-$10", R"(C:\data\pit)", "<b>&amp;", "a_{b", "$", "\\", "é_"})
            QCOMPARE(typesetLabel(label), label);
    }

    void curveParameterAddsLegendEntryPerValue() {
        const Figure figure = composeFirstFigure(makeRidgeCurvesStudy());
        QCOMPARE(getLegendLabels(figure),
                 (StringList{"λ = 0", "λ = 0.01", "λ = 1", "Train MSE", "Test MSE", "Interpolation threshold"}));
        QVERIFY(findSeries(figure, "Test MSE, λ = 0.01").color == Color(RampColor{0.5}));
    }

    void curveOfEachValueMatchesSingleValueSweep() {
        const Figure figure = composeFirstFigure(makeRidgeCurvesStudy());
        const Figure expected = composeFirstFigure(makeRandomFeaturesStudy({"model.ridge=0.01"}));
        QCOMPARE(findSeries(figure, "Test MSE, λ = 0.01").y, findSeries(expected, "Test MSE").y);
        QCOMPARE(findSeries(figure, "Test MSE, λ = 0.01").high, findSeries(expected, "Test MSE").high);
    }

    void captionListsCurveParameterValues() {
        const Study study = makeRidgeCurvesStudy();
        VERIFY_CONTAINS(
            buildCaption(study, runStudySweeps(study)),
            "random features (random features from 5 to 80; length scale 2; regularization λ 0, 0.01 and 1;");
    }

    void everyComparisonPanelSupportsCurveParameter() {
        const Study study = makeRidgeCurvesStudy();
        for (const PanelKind* kind : getPanelKinds()) {
            Study converted = study;
            setPanel(converted, 0, convertPanelKind(converted.panels[0], *kind), {});
            const Figure figure = composeFirstFigure(converted);
            if (kind->canOverlayExperiments() && figure.message.empty())
                QVERIFY2(std::ranges::count(getLegendLabels(figure), "λ = 0.01") == 1, std::string(kind->key).c_str());
        }
    }

    void clearingCurveParameterRemovesSecondSweep() {
        Study study = makeRidgeCurvesStudy();
        setCurveParameter(study, 0, "", {});
        QCOMPARE(study.activeExperiment().sweeps.size(), 1U);
    }

    void pinnedExperimentsHaveDistinctLegendEntries() {
        Study study = makeRandomFeaturesStudy();
        for (int featureCount = 2; featureCount < 22; ++featureCount) {
            pinExperiment(study, study.activeExperiment(), {});
            study.activeExperiment().settings.set(keys::inputDimension, double(featureCount + 4));
        }
        std::set<Color> colors;
        for (const Series& entry : composeFirstFigure(study).makeLegendEntries())
            if (entry.getLegendLabel().ends_with(" features"))
                colors.insert(entry.color);
        QCOMPARE(colors.size(), 21U);
        QVERIFY(!colors.contains(PaletteColor::Text));
    }

    void axisRangeExcludesOutlierCurve() {
        Study study = makeRandomFeaturesStudy();
        pinExperiment(study, study.activeExperiment(), {});
        pinExperiment(study, makeRandomFeaturesStudy({"data.noise=1e5"}).activeExperiment(), {});
        const Figure figure = composeFirstFigure(study);
        QCOMPARE_LT(figure.y.mapToValue(1), 100);
        VERIFY_CONTAINS(formatFootnotes(figure, RenderTarget::Page), "The axis cuts off noise 100000");
    }

    void exportedFootnoteOmitsHint() {
        const Figure figure = composeFirstFigure(makeDivergingStudy());
        VERIFY_CONTAINS(formatFootnotes(figure, RenderTarget::Screen), "decrease model.learning_rate");
        QVERIFY(formatFootnotes(figure, RenderTarget::Page).starts_with("Gaps in fast: training diverged"));
        QVERIFY(formatFootnotes(figure, RenderTarget::Page).find("decrease") == std::string::npos);
    }

    void exportedMessageOmitsHint() {
        Study study = makeDivergingStudy();
        study.panels[0].curvePerValue = false;
        study.activeExperiment().settings.set(keys::learningRate, 1000.0);
        const std::string message = formatFigureMessage(composeFirstFigure(study), RenderTarget::Page);
        VERIFY_CONTAINS(message, "diverged");
        QVERIFY(message.find("decrease") == std::string::npos);
    }

    void styleOverridesApplyToFigure() {
        const Figure figure = composeFirstFigure(makeStyledStudy());
        QCOMPARE((StringList{figure.title, figure.caption, figure.x.label}), (StringList{"(b) 2", "", "p"}));
        QVERIFY(figure.yRange == Interval({0.1, 2}) && figure.legend == LegendPosition::TopLeft);
        const Series& testSeries = findSeries(figure, "Test MSE");
        QVERIFY(testSeries.getLegendLabel() == "New rows" && testSeries.color == Color(Rgb(0x00a0ff)) &&
                testSeries.dashPattern == 2 && testSeries.alwaysDashed);
    }

    void styleRoundTripsThroughJson() {
        const Study study = makeStyledStudy();
        const Study reloaded = parseLesson(serializeStudy(study), "", {}).front();
        QVERIFY(reloaded.panels == study.panels && reloaded.page == study.page);
    }

    void invalidColorIsRejected() {
        const Diagnostic error =
            catchInputError([] { makeRandomFeaturesStudy({"panels.1.curves.GAC.colour=reddish"}); });
        QCOMPARE(error.code, DiagnosticCode::InvalidValue);
        VERIFY_CONTAINS(error.message, "#rrggbb");
    }

    void outOfRangePanelNumberIsRejected() {
        const Diagnostic error = catchInputError([] { makeRandomFeaturesStudy({"panels.3.title=x"}); });
        QCOMPARE(error.code, DiagnosticCode::InvalidValue);
        VERIFY_CONTAINS(error.message, "1 to 2");
    }

    void axisStyleIsResetWhenQuantityChanges() {
        const Study before =
            makeRandomFeaturesStudy({"panels.1.x_label=p", "panels.1.x_range=5,50", "panels.1.y_label=Loss"});
        const auto getStyleAfterEdit = [&](const std::function<void(Study&)>& edit) {
            Study after = before;
            edit(after);
            resetStaleAxes(before, after);
            return after.panels[0].style;
        };
        QVERIFY(getStyleAfterEdit([](Study& study) { setCurveParameter(study, 0, keys::ridge, {}); }) ==
                before.panels[0].style);
        QVERIFY(getStyleAfterEdit([](Study& study) { study.panels[0].measures = {&enpMeasure}; }) ==
                PanelStyle{.x = before.panels[0].style.x});
        const auto selectNewExperiment = [](Study& study) {
            study.experiments.push_back(
                makeRandomFeaturesStudy({"sweep.parameter=data.n", "name=rows"}).activeExperiment());
            study.activeIndex = 1;
        };
        QVERIFY(getStyleAfterEdit(selectNewExperiment) == PanelStyle{.y = {.label = "Loss"}});
    }

    void perPanelExperimentDoesNotAffectOtherPanels() {
        Study study = makeRandomFeaturesStudy({"panels.2.kind=double_descent"});
        const std::vector<double> before = findSeries(composeFirstFigure(study), "Test MSE").y;
        assignNewExperiment(study, 1, getDescriptor(getFamilies(), "tree", ""),
                            DataShape{.trainRowCount = 20, .featureCount = 5});
        QCOMPARE((StringList{getPanelHeading(study, 0), getPanelHeading(study, 1)}),
                 (StringList{"Random features", "Decision tree"}));
        QCOMPARE(findSeries(composeFirstFigure(study), "Test MSE").y, before);
        setExperimentVisible(study, 0, 1, true);
        VERIFY_CONTAINS(formatFootnotes(composeFirstFigure(study), RenderTarget::Page), "No curve for Decision tree");
        setExperimentVisible(study, 0, 1, false);
        setMeasureVisible(study, 1, &enpMeasure, true);
        QVERIFY(study.activeExperiment().hasMeasure(&enpMeasure) && !study.experiments[0].hasMeasure(&enpMeasure));
        removePanel(study, 1, {});
        QCOMPARE(study.experiments.size(), 1U);
        QCOMPARE(study.activeIndex, 0U);
    }

    void selectingXMeasurePreservesMeasuresOfOtherPanels() {
        Study study = makeRandomFeaturesStudy(
            {"measures=gac,test_mse", "panels.2.kind=monotonicity", "panels.3.kind=complexity"});
        Panel edited = study.panels[2];
        setAxisMeasure(edited, &enpMeasure);
        setPanel(study, 2, edited, {});
        QVERIFY(study.activeExperiment().hasMeasure(&enpMeasure));
        QVERIFY(getPanelMeasures(study, study.panels[0]) == Measures{&testMseMeasure});
        QVERIFY(getPanelMeasures(study, study.panels[1]) == Measures{&gacMeasure});
    }

    void addingPanelPreservesMeasuresOfOtherPanels() {
        for (const PanelKind* kind : getPanelKinds()) {
            Study study = makeRandomFeaturesStudy({"measures=enp,test_mse", "panels.2.kind=monotonicity"});
            addPanel(study, 1, *kind, {});
            QVERIFY2(getPanelMeasures(study, study.panels[0]) == Measures{&testMseMeasure} &&
                         getPanelMeasures(study, study.panels[1]) == Measures{&enpMeasure},
                     std::string(kind->key).c_str());
        }
    }
};

const bool presentationRegistered = registerSuite<PresentationTest>();

} // namespace gac::test

#include "presentation_test.moc"
