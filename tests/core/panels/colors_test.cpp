#include "core/panels/compose.h"
#include "core/plot/measure_style.h"
#include "core/study/presets.h"
#include "tests/support/suite.h"

namespace gac::test {

class ColorsTest : public QObject {
    Q_OBJECT

    static std::set<Color> collectMeasureColors(const Study& study) {
        std::set<Color> colors;
        for (const Experiment& experiment : study.experiments)
            for (const Measure* measure : experiment.measures)
                colors.insert(getMeasureStyle(*measure).color);
        return colors;
    }

private slots:
    void measureColorsAreUniqueExceptForMisclassificationRates() {
        std::set<PaletteColor> colors;
        for (const Measure* measure : getMeasureRegistry())
            if (measure != &trainErrorMeasure && measure != &testErrorMeasure)
                QVERIFY2(colors.insert(getMeasureStyle(*measure).color).second, std::string(measure->key).c_str());
    }

    void misclassificationRateAndMseShareColor() {
        QVERIFY(getMeasureStyle(trainErrorMeasure).color == getMeasureStyle(trainMseMeasure).color);
        QVERIFY(getMeasureStyle(testErrorMeasure).color == getMeasureStyle(testMseMeasure).color);
    }

    void measuresModelsAndClassesHaveDistinctColorsInEveryPreset() {
        for (const Preset& preset : getPresets()) {
            for (const Study& study : loadPreset(preset.key)) {
                const StudyColors studyColors(study);
                std::set<Color> usedColors = collectMeasureColors(study);
                usedColors.insert({PaletteColor::Selection, PaletteColor::Text});
                for (std::size_t i = 0; i < study.experiments.size() + study.references.size(); ++i)
                    QVERIFY2(usedColors.insert(studyColors.getModelColor(i)).second,
                             concat(preset.key, ", model ", i).c_str());
                // Only single-fit panels use class colors.
                if (std::ranges::none_of(study.panels,
                                         [](const Panel& panel) { return getPanelKind(panel).showsSingleFit(); }))
                    continue;
                for (const std::size_t i : {0U, 1U})
                    QVERIFY2(usedColors.insert(studyColors.listClassColors().at(i)).second,
                             concat(preset.key, ", class ", i).c_str());
            }
        }
    }

    void fitPanelAvoidsColorsOfPlottedMeasures_data() {
        addCases<std::string>({"'d': 1, 'target': 'sine'", "'d': 2, 'target': 'sectors'"});
    }
    void fitPanelAvoidsColorsOfPlottedMeasures() {
        const Study study =
            parseStudy("'data': {'n': 24, " + std::get<0>(getCurrentCase<std::string>()) +
                       "}, 'model': {'family': 'knn'}, 'seeds': 1, "
                       "'sweep': {'parameter': 'model.neighbors', 'values': [1, 3]}, 'measures': ['gac', 'vne', 'enp', "
                       "'train_mse', 'test_mse'], "
                       "'panels': [{'kind': 'fit'}, {'kind': 'monotonicity'}, {'kind': 'double_descent'}]");
        const std::vector<Figure> figures = composePageFigures(study, runStudySweeps(study), getSourceCache());
        std::set<Color> measureColors;
        for (const Figure& figure : std::span(figures).subspan(1))
            for (const Series& series : figure.series)
                measureColors.insert(series.color);
        measureColors.erase(PaletteColor::Text); // Theoretical curves and sample markers share PaletteColor::Text.
        QCOMPARE(measureColors.size(), 5U);
        QVERIFY(!figures[0].series.empty());
        for (const Series& series : figures[0].series)
            QVERIFY2(!measureColors.contains(series.color), series.name.c_str());
    }
};

const bool colorsRegistered = registerSuite<ColorsTest>();

} // namespace gac::test

#include "colors_test.moc"
