#include "core/study/edit/edits.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

namespace gac::test {

/// Tests the synthetic targets whose samples lie along curves: moons and spirals.
class CurveTargetsTest : public QObject {
    Q_OBJECT

    static void addTargetCases() { addCases<std::string>({"moons", "spirals"}); }
    static std::string makeDataJson(int rowCount) {
        return concat("'target': '", std::get<0>(getCurrentCase<std::string>()),
                      "', 'label_noise': 0, 'n': ", rowCount);
    }

private slots:
    void datasetHasTwoFeaturesAndBalancedClasses_data() { addTargetCases(); }
    void datasetHasTwoFeaturesAndBalancedClasses() {
        const Dataset data = makeDataset(makeDataJson(60));
        QCOMPARE(data.featureCount(), 2);
        for (const Split split : {Split::Train, Split::Test})
            for (const double classIndex : {0.0, 1.0})
                QCOMPARE((data.y[split].array() == classIndex).count(), 30);
    }

    void smallerDatasetIsPrefixOfLarger_data() { addTargetCases(); }
    void smallerDatasetIsPrefixOfLarger() {
        const Dataset smaller = makeDataset(makeDataJson(21)), larger = makeDataset(makeDataJson(80));
        for (const Split split : {Split::Train, Split::Test})
            QVERIFY(smaller.x[split] == larger.x[split].topRows(21) && smaller.y[split] == larger.y[split].topRows(21));
    }

    void nearestNeighborSeparatesClasses_data() { addTargetCases(); }
    void nearestNeighborSeparatesClasses() {
        const Dataset data = makeDataset(makeDataJson(300));
        int errorCount = 0;
        for (Index row = 0; row < data.x.test.rows(); ++row) {
            Index nearestRow = 0;
            QCOMPARE_GT((data.x.train.rowwise() - data.x.test.row(row)).rowwise().squaredNorm().minCoeff(&nearestRow),
                        0);
            errorCount += data.y.train(nearestRow, 0) != data.y.test(row, 0);
        }
        QCOMPARE_LE(errorCount, 9); // 3% of the test sample count.
    }

    void linearModelCannotSeparateClasses_data() { addTargetCases(); }
    void linearModelCannotSeparateClasses() {
        ModelFixture fitted("'model': {'family': 'linear'}, 'data': {" + makeDataJson(300) + "}");
        QCOMPARE_GT(fitted["test_error"].value(), 0.06);
    }

    void singleFeatureIsRejected_data() { addTargetCases(); }
    void singleFeatureIsRejected() {
        const Diagnostic error = catchInputError([] { makeDataset(makeDataJson(20) + ", 'd': 1"); });
        QCOMPARE(error.code, DiagnosticCode::ConflictingSettings);
        VERIFY_CONTAINS(error.message, "data.d");
    }

    void curveTargetsHaveNoTheoreticalGac_data() { addTargetCases(); }
    void curveTargetsHaveNoTheoreticalGac() {
        const auto hasTheoreticalGac = [](const StringList& overrides) {
            const auto plan = makeSweepPlan(parseExperiment(
                concat(
                    "'model': {'family': 'gaussian'}, 'sweep': {'parameter': 'model.length_scale', 'values': [1, 2]}, "
                    "'data': {'d': 2, ",
                    makeDataJson(20), '}'),
                overrides));
            return plan->points[0].knownComplexity.has_value();
        };
        QVERIFY(hasTheoreticalGac({"data.target=halves"}));
        QVERIFY(!hasTheoreticalGac({}));
    }

    void selectingTargetSetsFeatureCount_data() {
        addCases<std::string, int>(
            {{"moons", 2}, {"spirals", 2}, {"disc", 2}, {"quadrants", 2}, {"sectors", 2}, {"sine", 1}, {"halves", 5}});
    }
    void selectingTargetSetsFeatureCount() {
        const auto [target, expected] = getCurrentCase<std::string, int>();
        Experiment experiment = parseExperiment("'data': {'d': 5, 'target': 'fading'}, 'model': {'family': 'knn'}");
        setValue(experiment, keys::target, target, {});
        QCOMPARE(makeSweepPlan(experiment)->points[0].shape.featureCount, expected);
    }

    void twoFeatureTargetSwitchesBasisRegressionToRandomFeatures() {
        Experiment experiment = parseExperiment("'data': {'target': 'sine'}, 'model': {'family': 'series'}");
        setValue(experiment, keys::target, "moons", {});
        QCOMPARE(std::string(getFamily(experiment.settings).key), "random_features");
    }
};

const bool curveTargetsRegistered = registerSuite<CurveTargetsTest>();

} // namespace gac::test

#include "curve_targets_test.moc"
