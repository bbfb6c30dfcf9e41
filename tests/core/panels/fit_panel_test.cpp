#include "core/panels/compose.h"
#include "core/study/edit/edits.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <Eigen/QR>

namespace gac::test {

class FitPanelTest : public QObject {
    Q_OBJECT

    static Study makeTrainingStudy(const std::string& modelJson, const std::string& stepKey) {
        return parseStudy(concat(
            "'data': {'n': 30, 'target': 'moons'}, 'model': {", modelJson, "}, 'seeds': 1, 'sweep': {'parameter': '",
            stepKey, "', 'from': 1, 'to': 30, 'steps': 30}, 'measures': ['gac_final'], 'panels': [{'kind': 'fit'}]"));
    }

    /// Verifies that resuming training from `resumable` gives the same figure as training from the initial state.
    static void compareResumedWithRetrainedFit(const Study& study, std::shared_ptr<Inspection>& resumable) {
        const Figure resumed = composeFitFigure(study, study.panels[0], getSourceCache(), {}, &resumable),
                     retrained = composeFitFigure(study, study.panels[0], getSourceCache());
        QVERIFY(retrained.heatMap.has_value());
        QCOMPARE(resumed.caption, retrained.caption);
        QVERIFY2(formatFigureCsv(resumed) == formatFigureCsv(retrained), retrained.caption.c_str());
    }

private slots:
    void resumedTrainingMatchesRetrainingInAnyStepOrder_data() {
        addCases<std::string, std::string>(
            {{"'family': 'mlp', 'width': 6, 'optimizer': 'adam', 'gac_every': 7", "model.epochs"},
             {"'family': 'boosting'", "model.stages"}});
    }
    void resumedTrainingMatchesRetrainingInAnyStepOrder() {
        const auto [modelJson, stepKey] = getCurrentCase<std::string, std::string>();
        Study study = makeTrainingStudy(modelJson, stepKey);
        std::shared_ptr<Inspection> resumable, firstInspection;
        for (const int pointIndex : {2, 3, 20, 9, 9, 29, 0}) {
            selectSweepPoint(study.activeExperiment(), 0, pointIndex, {});
            compareResumedWithRetrainedFit(study, resumable);
            firstInspection = firstInspection ? firstInspection : resumable;
            QVERIFY(resumable && resumable == firstInspection);
        }
    }

    void changedHyperparameterRestartsTraining() {
        Study study = makeTrainingStudy("'family': 'mlp', 'width': 6, 'epochs': 10", "model.epochs");
        std::shared_ptr<Inspection> resumable;
        compareResumedWithRetrainedFit(study, resumable);
        setValue(study.activeExperiment(), keys::learningRate, 0.003, {});
        compareResumedWithRetrainedFit(study, resumable);
    }

    void decisionBoundaryOfLinearClassifierHasScoreOneHalf() {
        const std::string dataJson = "'n': 40, 'd': 2, 'target': 'halves'";
        const Dataset data = makeDataset(dataJson);
        Matrix design(data.trainRowCount(), 3);
        design << data.x.train, Vector::Ones(data.trainRowCount());
        const Vector weights = design.householderQr().solve(data.y.train);
        const Study study =
            parseStudy("'data': {" + dataJson +
                       "}, 'model': {'family': 'linear', 'ridge': 0, 'offset': 1}, 'panels': [{'kind': 'fit'}]");
        const Figure figure = composeFitFigure(study, study.panels[0], getSourceCache());
        const auto boundary = std::ranges::find(figure.series, "Decision boundary", &Series::name);
        QVERIFY(boundary != figure.series.end());
        QCOMPARE_GT(boundary->x.size(), 100U);
        for (std::size_t i = 0; i < boundary->x.size(); ++i)
            if (!std::isnan(boundary->x[i])) // NaN separates the line segments.
                VERIFY_NEAR(weights[0] * boundary->x[i] + weights[1] * boundary->y[i] + weights[2], 0.5, 1e-6);
    }
};

const bool fitPanelRegistered = registerSuite<FitPanelTest>();

} // namespace gac::test

#include "fit_panel_test.moc"
