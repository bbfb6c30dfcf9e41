#include "core/math/gemm.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <Eigen/LU>

namespace gac::test {

class RidgeTest : public QObject {
    Q_OBJECT

    /// Returns the kernel matrix of `fitted` over the training samples followed by the test samples.
    static Matrix computeJointKernel(const ModelFixture& fitted) {
        const TrainTestMatrices& x = fitted.data.x;
        Matrix allRows(x.train.rows() + x.test.rows(), x.train.cols());
        allRows << x.train, x.test;
        return fitted.computePrior(allRows).covariance;
    }

private slots:
    void zeroFeaturesGiveZeroKernelDiagnostic() {
        ModelFixture zeroKernelFit(
            "'data': {'points': [0,1, 0,2]}, 'model': {'family': 'linear', 'offset': 0, 'ridge': 0}");
        QCOMPARE(zeroKernelFit["test_mse"].diagnostic().code, DiagnosticCode::ZeroKernel);
    }

    void measuresMatchDenseFormulas_data() {
        addCases<std::string>({"'family': 'linear'", "'family': 'linear', 'offset': 0, 'columns': 2",
                               "'family': 'polynomial', 'degree': 2",
                               "'family': 'polynomial', 'degree': 5, 'offset': 3", "'family': 'matern', 'nu': 0.8",
                               "'family': 'random_features', 'features': 12",
                               "'family': 'random_features', 'features': 250, 'activation': 'relu'"});
    }
    void measuresMatchDenseFormulas() {
        const auto [model] = getCurrentCase<std::string>();
        for (const double ridge : {0.05, 1e9}) {
            ModelFixture fitted(concat("'data': {'n': 25, 'n_test': 17, 'd': 3, 'target': 'sectors'}, 'model': {",
                                       model, ", 'ridge': ", ridge, '}'));
            const Matrix jointKernel = computeJointKernel(fitted), kernel = jointKernel.topLeftCorner(25, 25);
            const Matrix inverse = (kernel + ridge * Matrix::Identity(25, 25)).inverse();
            const TrainTestMatrices& y = fitted.data.y;
            const Matrix alpha = inverse * y.train, testSmoother = jointKernel.bottomLeftCorner(17, 25) * inverse;
            for (const auto& [measure, expected] : {std::pair{"enp", (kernel * inverse).trace() / 25},
                                                    {"genp_v", testSmoother.squaredNorm() / 17},
                                                    {"norm", (alpha.transpose() * kernel * alpha).trace()},
                                                    {"train_mse", (ridge * alpha).squaredNorm() / 100},
                                                    {"test_mse", (y.test - testSmoother * y.train).squaredNorm() / 68}})
                VERIFY_NEAR(fitted[measure].value() / expected, 1, 1e-7);
        }
    }

    void zeroRidgeMatchesSmallRidgeForCollinearFeatures() {
        const TemporaryDirectory directory;
        std::string table = "kind,x,y\n";
        for (int row = 0; row < 40; ++row)
            table += concat(StringList{"ash", "elm", "oak"}[row % 3], ',', std::sin(row), ',', std::cos(3 * row), '\n');
        const std::string json = concat("'data': {'source': 'table', 'path': '",
                                        directory.write("t.csv", table).string(), "'}, 'model': {'family': 'linear'}");
        ModelFixture zeroRidgeFit(json, {"model.ridge=0"}), smallRidgeFit(json, {"model.ridge=1e-9"});
        // The design matrix (three one-hot columns, x and the intercept) has rank 4.
        VERIFY_NEAR(zeroRidgeFit["enp"].value() * 26, 4, 1e-9);
        for (const char* measure : {"norm", "genp_v", "test_mse"})
            VERIFY_NEAR(zeroRidgeFit[measure].value() / smallRidgeFit[measure].value(), 1, 1e-6);
    }

    /// In the training set, one feature is the sum of the other two. The test samples lie outside the row space of the
    /// training matrix.
    void genpVOfCollinearFeaturesConvergesAsRidgeDecreases() {
        const TemporaryDirectory directory;
        std::string train = "a,b,c,y\n";
        for (int row = 0; row < 200; ++row)
            train += concat(formatExactNumber(std::sin(row)), ',', formatExactNumber(std::cos(3 * row)), ',',
                            formatExactNumber(std::sin(row) + std::cos(3 * row)), ',', std::cos(row), '\n');
        const std::string json =
            concat("'data': {'source': 'table', 'path': '", directory.write("train.csv", train), "', 'test_path': '",
                   directory.write("test.csv", "a,b,c,y\n1,-1,3,0\n0.5,2,0,1\n"), "'}, 'model': {'family': 'linear'}");
        const double limit = ModelFixture(json, {"model.ridge=0"})["genp_v"].value();
        for (const char* ridge : {"model.ridge=1e-4", "model.ridge=1e-5", "model.ridge=1e-6"})
            VERIFY_NEAR(ModelFixture(json, {ridge})["genp_v"].value() / limit, 1, 1e-5);
    }

    void polynomialEnpIsBoundedByKernelRank() {
        const SweepResults results = runSweep(
            parseExperiment("'data': {'n': 50}, 'model': {'family': 'polynomial'}, 'seeds': 10, 'measures': ['enp'],"
                            "'sweep': {'parameter': 'model.degree', 'from': 1, 'to': 30, 'steps': 30}"));
        results.table().forEachTrial([&](TrialIndex trial) {
            QVERIFY(results.getMeasureResult(trial, &enpMeasure).value() <= (trial.pointIndex + 2.0) / 50 + 1e-9);
        });
    }

    void illConditionedKernelReportsInsufficientPrecision() {
        ModelFixture illConditionedFit(
            "'data': {'n': 50}, 'model': {'family': 'gaussian', 'ridge': 0, 'length_scale': 3}");
        QVERIFY(!illConditionedFit["test_mse"].hasValue());
        QCOMPARE(illConditionedFit["test_mse"].diagnostic().code, DiagnosticCode::InsufficientPrecision);
        QVERIFY(illConditionedFit["gac"].hasValue());
    }

    void kernelOverflowGivesMissingValue() {
        ModelFixture overflowingFit(
            "'data': {'n': 20, 'scale': 1e40}, 'model': {'family': 'polynomial', 'degree': 30}");
        QVERIFY(!overflowingFit["enp"].hasValue());
    }
};

const bool ridgeRegistered = registerSuite<RidgeTest>();

} // namespace gac::test

#include "ridge_test.moc"
