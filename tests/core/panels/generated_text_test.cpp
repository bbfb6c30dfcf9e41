#include "core/data/source.h"
#include "core/panels/compose.h"
#include "core/study/edit/edits.h"
#include "core/study/edit/labels.h"
#include "core/study/edit/study_diff.h"
#include "core/study/presets.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

namespace gac::test {

class GeneratedTextTest : public QObject {
    Q_OBJECT

    static inline const DataShape shape{.trainRowCount = 50, .testRowCount = 50, .featureCount = 3};

    /// Returns a description of the first mismatch between `label` and `experiment`, or an empty string. Every family
    /// name in `label`, and every number that is labeled with a parameter name or symbol, must match the settings.
    static std::string findLabelMismatch(const std::string& label, const Experiment& experiment) {
        const Settings settings = applyDefaults(experiment.settings);
        // The name of a target, such as "Linear boundary", may contain the name of a family.
        const QString labelWithoutTarget = QString::fromStdString(label).remove(QRegularExpression("target [^,:]*"));
        for (const ModelFamily* family : getFamilies())
            if (family != &getFamily(settings) &&
                labelWithoutTarget.contains(QString::fromStdString(std::string(family->label))))
                return label + " names a different model family";
        for (const Parameter* parameter : getDeclaredParameters(settings)) {
            const std::string name = toMidSentenceCase(parameter->label), number = "([-+.e0-9]+)";
            const std::string pattern = !parameter->singularLabel.empty()
                                            ? concat(number, " (?:", name, '|', parameter->singularLabel, ')')
                                        : !parameter->symbol.empty() ? concat(parameter->symbol, " = ", number)
                                                                     : concat(name, ' ', number);
            const QRegularExpressionMatch match =
                QRegularExpression(QString::fromStdString(concat("(?:^|, )", pattern, "(?:$|[,:])")))
                    .match(QString::fromStdString(label));
            if (!parameter->isNumeric() || !match.hasMatch())
                continue;
            const double value = match.captured(1).toDouble();
            if (std::abs(value - settings.getNumberOr(parameter->key, HUGE_VAL)) > 1e-3 * value)
                return concat(label, " has an incorrect value for ", parameter->key);
        }
        return {};
    }

    /// Returns the active experiment of `study` after each type of sidebar edit, paired with whether the edit changes
    /// only the current value of a swept parameter in `study.sliders`.
    static std::vector<std::pair<Experiment, bool>> generateEdits(const Study& study) {
        const Experiment& original = study.activeExperiment();
        std::vector<std::pair<Experiment, bool>> edits;
        for (const ModelFamily* family : getFamilies())
            if (family != &getFamily(original.settings))
                changeFamily(edits.emplace_back(original, false).first, *family, shape);
        changeData(edits.emplace_back(original, false).first, {{keys::source, "table"}, {keys::path, "/data/user.csv"}},
                   shape);
        for (const Parameter* parameter : getDeclaredParameters(original.settings)) {
            if (!parameter->isNumeric())
                continue;
            const bool movesSweptSlider =
                isKeySwept(original, parameter->key) && std::ranges::count(study.sliders, sweptSliderKey) > 0;
            const double maxValue = parameter->slider.high;
            const bool isAtMax = applyDefaults(original.settings).getNumberOr(parameter->key, 0) == maxValue;
            setValue(edits.emplace_back(original, movesSweptSlider).first, parameter->key,
                     isAtMax ? parameter->slider.low : maxValue, shape);
        }
        return edits;
    }

    static void verifyLabelsMatchSettings(const Study& study) {
        const StringList labels = makeLegendLabels(study.experiments);
        QCOMPARE(std::set(labels.begin(), labels.end()).size(), labels.size());
        for (std::size_t i = 0; i < labels.size(); ++i)
            QCOMPARE(findLabelMismatch(labels[i], study.experiments[i]), "");
        for (const Panel& panel : study.panels)
            QCOMPARE(findLabelMismatch(getPanelTitle(study, panel),
                                       study.experiments[getPanelExperiments(study, panel).front()]),
                     "");
    }

    /// Returns the fit panel of a table with the features Mass and Bill and three classes.
    static Figure composeTableFitFigure() {
        const TemporaryDirectory directory;
        std::string csv = "Mass,Bill,Kind\n";
        for (int i = 0; i < 30; ++i)
            csv +=
                concat(3000 + 50 * i, ',', 30 + i % 7, ',', std::array{"Gentoo", "Adelie", "Chinstrap"}[i % 3], '\n');
        const Study study = parseStudy(
            concat("'model': {'family': 'knn'}, 'panels': [{'kind': 'fit'}], 'data': {'source': 'table', 'path': '",
                   directory.write("birds.csv", csv), "'}"));
        return composeFitFigure(study, study.panels[0], getSourceCache());
    }

private slots:
    void presetTextMatchesSettingsAfterAnyEdit_data() {
        std::vector<std::tuple<std::string>> cases;
        for (const Preset& preset : getPresets())
            cases.emplace_back(preset.key);
        addCases(cases);
    }
    void presetTextMatchesSettingsAfterAnyEdit() {
        for (Study baseline : loadPreset(std::get<0>(getCurrentCase<std::string>()))) {
            for (baseline.activeIndex = 0; baseline.activeIndex < baseline.experiments.size(); ++baseline.activeIndex) {
                for (const auto& [edited, movesSweptSlider] : generateEdits(baseline)) {
                    Study study = baseline;
                    study.activeExperiment() = edited;
                    updatePanelTitles(baseline, study);
                    QCOMPARE(listStudyChanges(baseline, study).empty(), movesSweptSlider);
                    verifyLabelsMatchSettings(study);
                    study.activeExperiment() = baseline.activeExperiment();
                    updatePanelTitles(baseline, study);
                    QVERIFY(study == baseline);
                }
            }
        }
    }

    void figure2LegendReflectsCurrentSettings() {
        const Study study = loadPreset("figure2", {"first:model.length_scale=2.2"}).front();
        const Figure figure = composeFitFigure(study, study.panels[0], getSourceCache());
        VERIFY_CONTAINS(figure.series.at(1).name, "length scale 2.2, λ = 0.0001: GAC");
        VERIFY_CONTAINS(figure.series.at(2).name, "length scale 0.03, λ = 0.65: GAC");
    }

    void userDefinedNamesArePreserved() {
        const Study study = parseStudy("'experiments': [{'name': 'ours', 'model': {'family': 'knn'}}, "
                                       "{'name': 'theirs', 'model': {'family': 'tree'}}]");
        QCOMPARE(makeLegendLabels(study.experiments), (StringList{"ours", "theirs"}));
    }

    void interpolationThresholdIsMarkedOnlyIfSweepCrossesIt_data() {
        addCases<StringList, StringList>(
            {{{"model.ridge=0"}, {"Interpolation threshold"}},
             {{"model.ridge=0.1"}, {"Interpolation threshold"}},
             {{"model.family=laplace", "model.ridge=1e-5", "sweep.parameter=model.length_scale"}, {}}});
    }
    void interpolationThresholdIsMarkedOnlyIfSweepCrossesIt() {
        const auto [overrides, expected] = getCurrentCase<StringList, StringList>();
        const Study study = loadPreset("opening", overrides).front();
        StringList names;
        for (const ReferenceLine& referenceLine :
             composeSweepFigure(study, study.panels[1], runStudySweeps(study)).referenceLines)
            names.push_back(referenceLine.name);
        QCOMPARE(names, expected);
    }

    void tableFitPanelUsesColumnNames() {
        const Figure figure = composeTableFitFigure();
        QCOMPARE((StringList{figure.x.label, figure.y.label}), (StringList{"Mass", "Bill"}));
    }

    void tableFitPanelHasOneSeriesPerClass() {
        const Figure figure = composeTableFitFigure();
        std::set<Color> colors;
        for (const Series& series : figure.series) {
            if (series.name == "Decision boundary")
                continue;
            colors.insert(series.color);
            for (const double mass : series.x)
                QCOMPARE(series.name,
                         (StringList{"Gentoo", "Adelie", "Chinstrap"})[std::lround((mass - 3000) / 50) % 3]);
        }
        QCOMPARE(colors.size(), 3U);
    }

    void tableFitPanelUsesOriginalUnits() {
        const Figure::EditablePoints points = composeTableFitFigure().editablePoints.value_or(Figure::EditablePoints());
        QCOMPARE_GE(points.values.at(0), 3000 - 1e-9);
        QCOMPARE_LT(std::abs(points.toSettingValues().at(0)), 3); // The model receives standardized values.
    }

    void defaultPanelTitlesDoNotContainDoubleDescent() {
        for (const ModelFamily* family : getFamilies()) {
            Study study = parseStudy("'model': {'family': 'knn'}, 'panels': [{}]");
            changeFamily(study.activeExperiment(), *family, shape);
            for (const PanelKind* kind : getPanelKinds()) {
                study.panels[0].kind = kind->key;
                const std::string title = getPanelTitle(study, study.panels[0]);
                QVERIFY2(!title.empty() && toLowerCase(title).find("double descent") == std::string::npos,
                         title.c_str());
            }
        }
    }

    void errorPanelTitleListsPlottedMeasures_data() {
        addCases<std::string, std::string>(
            {{"train_mse,test_mse", "Train and test error"}, {"test_mse", "Test error"}, {"train_mse", "Train error"}});
    }
    void errorPanelTitleListsPlottedMeasures() {
        const auto [measures, expected] = getCurrentCase<std::string, std::string>();
        const Study study =
            parseStudy("'model': {'family': 'knn'}, 'panels': [{'kind': 'double_descent'}]", {"measures=" + measures});
        QCOMPARE(getPanelTitle(study, study.panels[0]), expected);
    }
};

const bool generatedTextRegistered = registerSuite<GeneratedTextTest>();

} // namespace gac::test

#include "generated_text_test.moc"
