#include "core/panels/compose.h"
#include "tests/support/suite.h"

namespace gac::test {

class StyleMigrationTest : public QObject {
    Q_OBJECT

    /// Loads a study in file format `format` that assigns a custom color to `curveKey`, and returns the style keys of
    /// the series and reference lines with that color. `panelJson` contains the panel's other JSON members.
    static StringList findColoredCurves(int format, const std::string& experimentJson, const std::string& panelJson,
                                        const std::string& curveKey) {
        const Study study = parseStudy(concat("'format': ", format, ", ", experimentJson, ", 'panels': [{", panelJson,
                                              ", 'curves': {'", curveKey, "': {'colour': '#123456'}}}]"));
        const Figure figure = composePageFigures(study, runStudySweeps(study), getSourceCache()).front();
        const Color customColor = Rgb(0x123456);
        std::set<std::string> curveKeys;
        for (const Series& series : figure.series)
            if (series.color == customColor)
                curveKeys.insert(series.getStyleKey());
        for (const ReferenceLine& referenceLine : figure.referenceLines)
            if (referenceLine.color == customColor)
                curveKeys.insert(referenceLine.name);
        return {curveKeys.begin(), curveKeys.end()};
    }

    /// Returns an experiment that sweeps the number of random features and then `secondSweep`, if it is not empty.
    static std::string makeFeaturesJson(const std::string& secondSweep = "") {
        return concat("'data': {'n': 20, 'd': 3, 'target': 'fading'}, 'model': {'family': 'random_features', 'ridge': "
                      "0.1}, 'seeds': 1, "
                      "'sweep': [{'parameter': 'model.features', 'values': [5, 20, 100]}",
                      secondSweep.empty() ? "" : ", ", secondSweep, ']');
    }

private slots:
    void format2StyleAppliesToRenamedCurve_data() {
        QTest::addColumn<std::string>("experimentJson");
        QTest::addColumn<std::string>("panelJson");
        QTest::addColumn<std::string>("expectedKey");
        const auto addCase = [](const char* oldKey, const std::string& expectedKey, const std::string& experimentJson,
                                const std::string& kind, const std::string& options = "") {
            QTest::newRow(oldKey) << experimentJson << concat("'kind': '", kind, '\'', options) << expectedKey;
        };
        const std::string features = makeFeaturesJson(), eachValue = ", 'each_value': true";
        const std::string classifier =
            "'data': {'n': 20, 'd': 3, 'target': 'halves'}, 'model': {'family': 'knn'}, 'seeds': 1, "
            "'measures': ['train_error', 'test_error'], 'sweep': {'parameter': 'model.neighbors', 'values': [1, 3]}";
        const std::string network =
            "'data': {'n': 20}, 'model': {'family': 'mlp', 'width': 4, 'epochs': 10}, 'seeds': 1";
        const auto makeGridJson = [](const std::string& family, const std::string& secondSweep) {
            return concat("'data': {'n': 20}, 'model': {'family': '", family,
                          "'}, 'seeds': 1, 'sweep': [{'parameter': 'data.noise', 'values': [0.1, 1]}, ", secondSweep,
                          ']');
        };
        addCase("Train error", "Train misclassification rate", classifier, "double_descent");
        addCase("Test error", "Test misclassification rate", classifier, "double_descent");
        addCase("Training rows", "Training samples", features, "fit");
        addCase("Test rows", "Test samples", features, "fit");
        addCase("Pairs of rows", "Pairs of samples", features, "angles");
        for (const char* oldKey : {"Interpolation", "Near interpolation", "Parameters = rows"})
            addCase(oldKey, "Interpolation threshold", features, "double_descent");
        addCase("Class boundary", "Decision boundary", classifier, "fit");
        addCase("Mean 0.25 = 1 − GAC", "Mean", features, "angles");
        addCase("Mean ± 2 deviations", "Mean ± 2 SD", "'data': {'n': 20}, 'model': {'family': 'gaussian'}, 'seeds': 1",
                "prior");
        addCase("Ridge 0.1, with 7 above it", "Regularization λ", features, "spectrum");
        addCase("Share of the loss\\u0027s fall", "Fraction of loss decrease", network, "training");
        addCase("Singular values of the normalised kernel", "Singular values of the normalized kernel", classifier,
                "spectrum");
        addCase("Mean in theory", "Theoretical mean",
                "'data': {'n': 20, 'd': 5, 'target': 'linear'}, 'model': {'family': 'linear'}, 'seeds': 1, "
                "'sweep': {'parameter': 'model.ridge', 'values': [0.1, 1]}",
                "double_descent");
        addCase("ridge 0.1", "λ = 0.1", makeFeaturesJson("{'parameter': 'model.ridge', 'values': [0.1, 1]}"),
                "double_descent", eachValue);
        addCase("rows 10", "10 training samples", makeFeaturesJson("{'parameter': 'data.n', 'values': [10, 20]}"),
                "double_descent", eachValue);
        addCase("inputs 1", "1 feature", makeFeaturesJson("{'parameter': 'data.d', 'values': [1, 3]}"),
                "double_descent", eachValue);
        addCase("length scale 2", "length scale 2",
                makeFeaturesJson("{'parameter': 'model.length_scale', 'values': [1, 2]}"), "double_descent", eachValue);
        addCase("features 100", "100 random features",
                makeGridJson("random_features", "{'parameter': 'model.features', 'values': [5, 100]}"),
                "double_descent", eachValue);
        addCase("trees 3", "3 trees", makeGridJson("forest", "{'parameter': 'model.trees', 'values': [1, 3]}"),
                "double_descent", eachValue);
        addCase("neighbours 3", "3 neighbors",
                makeGridJson("knn", "{'parameter': 'model.neighbors', 'values': [1, 3]}"), "fit", eachValue);
        addCase("Class 1, test rows", "Class 1, test samples", classifier, "fit");
        addCase(
            "The route", "Sweep path",
            concat(
                "'experiments': [{'name': 'grid', ",
                makeGridJson("knn", "{'parameter': 'model.neighbors', 'values': [1, 3]}"),
                "}, {'name': 'path', 'auto_label': true, 'model': {'family': 'knn'}, 'seeds': 1, 'sweep': {'points': "
                "[{'data.noise': 0.1, 'model.neighbors': 1}, {'data.noise': 1, 'model.neighbors': 3}]}}]"),
            "map", ", 'measure': 'gac', 'experiments': ['grid', 'path']");
    }
    void format2StyleAppliesToRenamedCurve() {
        QFETCH(std::string, experimentJson);
        QFETCH(std::string, panelJson);
        QFETCH(std::string, expectedKey);
        QCOMPARE(findColoredCurves(2, experimentJson, panelJson, QTest::currentDataTag()), StringList{expectedKey});
    }

    void experimentNameIsNotMigrated() {
        const std::string experiments = concat("'experiments': [{'name': 'Test error', ", makeFeaturesJson(),
                                               "}, {'name': 'other', 'seed': 1, ", makeFeaturesJson(), "}]");
        QCOMPARE(findColoredCurves(2, experiments, "'kind': 'double_descent', 'experiments': ['Test error', 'other']",
                                   "Test error"),
                 StringList{"Test error"});
    }

    void format3StyleKeyIsNotMigrated() {
        QCOMPARE(findColoredCurves(3, makeFeaturesJson(), "'kind': 'fit'", "Training rows"), StringList());
    }
};

const bool styleMigrationRegistered = registerSuite<StyleMigrationTest>();

} // namespace gac::test

#include "style_migration_test.moc"
