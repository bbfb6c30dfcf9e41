#include "core/models/class_decision.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

namespace gac::test {

class ClassDecisionTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;

    Experiment makeClassificationExperiment(const std::string& trainCsv, const std::string& testCsv,
                                            const std::string& json) const {
        return parseExperiment("'data': {'source': 'table', 'standardize': false, 'standardize_target': false}, "
                               "'measures': ['test_error'], " +
                                   json,
                               {concat("data.path=", directory_.write("train.csv", trainCsv)),
                                concat("data.test_path=", directory_.write("test.csv", testCsv))});
    }

private slots:
    void classIsUndeterminedWhenMarginIsWithinErrorBound() {
        const Matrix scores{{1e-30, 3e-30, 2e-30}, {0.5, 0.1, 0.5 + 1e-15}};
        const Vector scales{{3e-30, 1}};
        QVERIFY(decideClasses({scores, scales, Vector{{1e-40, 1e-15}}}, {}) == (ClassIndices{1, 0}));
        QVERIFY(!decideClasses({scores, scales, Vector{{1e-30, 1e-15}}}, {}));
    }

    /// As model.length_scale tends to 0, kernel ridge regression becomes the 1-nearest-neighbor classifier. At
    /// model.length_scale = 0.003, the kernel values underflow in double precision.
    void smallLengthScalePredictsNearestNeighborClass() {
        const auto makeTable = [](double offset) {
            return makeCsv("x,y", 12, [&](int row) { return concat(row + offset, ",c", row % 3); });
        };
        const Experiment experiment = makeClassificationExperiment(
            makeTable(0.5), makeTable(0.8),
            "'model': {'family': 'gaussian'}, "
            "'sweep': {'parameter': 'model.length_scale', 'values': [0.1, 0.03, 0.01, 0.003]}");
        QCOMPARE(getMeans(runSweep(experiment), "test_error"), (std::vector<double>{0, 0, 0, 0}));
    }

    /// The data is symmetric, so the classes "b" and "c" have equal scores at x = 0.
    void tieResolvesToFirstClassForAnyRowOrderOrSweep() {
        StringList rows{"-1.5,c", "1.5,b", "-2.5,c", "2.5,b", "-9.5,a", "9.5,a"};
        for (const char* family : {"gaussian", "laplace", "matern"}) {
            for (int permutation = 0; permutation < 12; ++permutation) {
                std::swap(rows[permutation % 6], rows[permutation * permutation % 5]);
                for (const char* ridges : {"0.01", "0.001, 0.01, 0.1, 0.2, 0.5, 1, 2, 5"}) {
                    const Experiment experiment = makeClassificationExperiment(
                        "x,y\n" + joinStrings(rows, "\n"), "x,y\n0,b\n0,b\n",
                        concat("'model': {'family': '", family, "'}, 'sweep': {'parameter': 'model.ridge', 'values': [",
                               ridges, "]}"));
                    for (const double error : getMeans(runSweep(experiment), "test_error"))
                        QCOMPARE(error, 0);
                }
            }
        }
    }
};

const bool classDecisionRegistered = registerSuite<ClassDecisionTest>();

} // namespace gac::test

#include "class_decision_test.moc"
