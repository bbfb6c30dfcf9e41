#include "core/data/sampling.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <Eigen/LU>

namespace gac::test {

class DataTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;

    /// Writes `contents` to a CSV file, and returns the JSON members of "data" that load it. Each file has a unique
    /// name, because a rewrite within the timestamp resolution does not change the modification time.
    std::string writeTable(const std::string& contents) {
        static int fileCount = 0;
        return concat("'source': 'table', 'path': '", directory_.write(concat(++fileCount, ".csv"), contents).string(),
                      '\'');
    }

    std::string writeThreeClassTable() {
        std::string csv = "x,kind\n";
        for (int i = 0; i < 3000; ++i)
            csv += concat(std::sin(i), ',', char('a' + i % 3), '\n');
        return writeTable(csv) + ", 'n': 2000";
    }

private slots:
    void manualPointCountMayExceedClassificationTableRowCount() {
        const TemporaryDirectory directory;
        const Path path =
            directory.write("t.csv", makeCsv("x,y", 8, [](int row) { return concat(row, ".5,c", row % 2); }));
        Experiment experiment = parseExperiment(
            "'data': {'source': 'table'}, 'model': {'family': 'knn', 'neighbors': 1}, "
            "'measures': ['train_error'], 'sweep': {'parameter': 'data.label_noise', 'values': [0, 0.2]}",
            {concat("data.path=", path)});
        std::vector<double> points;
        for (int row = 0; row < 500; ++row)
            points.insert(points.end(), {double(row), double(row % 2)});
        experiment.settings.set(keys::points, points);
        QCOMPARE(getMeans(runSweep(experiment), "train_error"), (std::vector<double>{0, 0}));
    }

    void smallerDatasetIsSubmatrixOfLarger() {
        const Dataset small = makeDataset("'n': 10, 'd': 2"), large = makeDataset("'n': 50, 'd': 6");
        QVERIFY(large.x.train.topLeftCorner(10, 2) == small.x.train);
        QVERIFY(large.y.test.topRows(10) == small.y.test);
        QVERIFY(large.x.train != large.x.test);
    }

    void modularSumSplitsAllPairsIntoTrainAndTest() {
        const Dataset data = makeDataset("'target': 'modular', 'modulus': 7, 'n': 30");
        std::set<std::pair<Index, Index>> pairs;
        for (const Split split : {Split::Train, Split::Test}) {
            for (Index i = 0; i < data.x[split].rows(); ++i) {
                const auto row = data.x[split].row(i);
                const Index a = decodeClass(row.head(7)), b = decodeClass(row.tail(7));
                QCOMPARE(row.sum(), 2);
                QCOMPARE(decodeClass(data.y[split].row(i)), (a + b) % 7);
                pairs.emplace(a, b);
            }
        }
        QCOMPARE(pairs.size(), 49U);
        QVERIFY(makeDataset("'target': 'modular', 'modulus': 7, 'n': 10").x.train == data.x.train.topRows(10));
    }

    void modularTargetRejectsSampleCountWithoutTestSample() {
        const Diagnostic error = catchInputError([] { makeDataset("'target': 'modular', 'modulus': 7, 'n': 49"); });
        QCOMPARE(error.code, DiagnosticCode::LimitExceeded);
        VERIFY_CONTAINS(error.message, "48");
    }

    void labelNoiseChangesOnlyTrainingClasses() {
        const std::string table = writeThreeClassTable();
        const Dataset clean = makeDataset(table), noisy = makeDataset(table + ", 'label_noise': 0.2");
        QVERIFY(noisy.x.train == clean.x.train);
        QVERIFY(noisy.y.test == clean.y.test);
        VERIFY_NEAR((noisy.y.train - clean.y.train).squaredNorm() / 2 / 2000, 0.2, 0.03);
    }

    void sweptLabelNoiseMatchesSingleFit() {
        const std::string modelJson = "'model': {'family': 'linear'}, 'data': {" + writeThreeClassTable() + "}";
        const std::vector<double> sweptErrors =
            getMeans(runSweep(parseExperiment(modelJson +
                                              ", 'sweep': {'parameter': 'data.label_noise', 'values': [0.4, 0, 0.2]}")),
                     "train_mse");
        QCOMPARE(sweptErrors[2],
                 getMeans(runSweep(parseExperiment(modelJson, {"data.label_noise=0.2"})), "train_mse")[0]);
    }

    void labelNoiseRequiresClassificationTarget() {
        const Diagnostic error = catchInputError(
            [&] { makeDataset(writeTable("x,y\n1,0.5\n2,1.7\n3,2.1\n4,0.3\n") + ", 'label_noise': 0.1"); });
        QCOMPARE(error.code, DiagnosticCode::ConflictingSettings);
        VERIFY_CONTAINS(error.message, "data.label_noise");
    }

    void standardizationUsesTrainingStatistics() {
        const Dataset raw = makeDataset("'n': 30, 'scale': 7"),
                      standardized = makeDataset("'n': 30, 'scale': 7, 'standardize': true");
        const double mean = raw.x.train.mean(),
                     standardDeviation = std::sqrt((raw.x.train.array() - mean).square().mean());
        QVERIFY(standardized.x.test.isApprox(((raw.x.test.array() - mean) / standardDeviation).matrix()));
    }

    void splitsAreDisjoint() {
        std::string table = "x,y\n";
        for (int row = 0; row < 30; ++row)
            table += concat(row, ',', 2 * row, '\n');
        const Dataset data = makeDataset(concat("'source': 'table', 'standardize': false, 'n': 20, 'path': '",
                                                directory_.write("rows.csv", table).string(), '\''));
        std::set<double> distinctValues(data.x.train.data(), data.x.train.data() + 20);
        distinctValues.insert(data.x.test.data(), data.x.test.data() + data.x.test.size());
        QCOMPARE(distinctValues.size(), 30U);
        QCOMPARE(data.x.test.rows(), 10);
        QVERIFY(data.y.train == 2 * data.x.train);
    }

    void standardizedTargetIsReportedInOriginalUnits() {
        const std::string model = "'model': {'family': 'gaussian', 'ridge': 0.1}, 'data': {'n': 20, 'd': 2, 'target': "
                                  "'waves', 'standardize_target': true}";
        ModelFixture fitted(model);
        const Dataset& data = fitted.data;
        const auto computeTrainKernel = [&](const Matrix& rows) {
            return Matrix(Matrix::NullaryExpr(rows.rows(), 20, [&](Index i, Index j) {
                return std::exp(-(rows.row(i) - data.x.train.row(j)).squaredNorm() / 2);
            }));
        };
        const double mean = data.y.train.mean();
        const Matrix inverse = (computeTrainKernel(data.x.train) + 0.1 * Matrix::Identity(20, 20)).inverse();
        const Vector weights = inverse * (data.y.train.array() - mean).matrix();
        const Vector predicted = (computeTrainKernel(data.x.test) * weights).array() + mean;
        QVERIFY(fitted.predict(Split::Test).isApprox(predicted, 1e-10));
        VERIFY_NEAR(fitted["test_mse"].value(), (data.y.test - predicted).squaredNorm() / 20, 1e-10);
        VERIFY_NEAR(fitted["norm"].value(), weights.dot(computeTrainKernel(data.x.train) * weights), 1e-8);
        VERIFY_NEAR(fitted["enp"].value(), (computeTrainKernel(data.x.train) * inverse).trace() / 20, 1e-10);
    }

    /// The k-NN prediction is a mean of targets, so centering the targets must not change the predicted class.
    void targetStandardizationPreservesClassificationError_data() { addCases<std::string>({"halves", "sectors"}); }
    void targetStandardizationPreservesClassificationError() {
        const auto [target] = getCurrentCase<std::string>();
        const std::string model =
            concat("'model': {'family': 'knn', 'neighbors': 4}, 'data': {'d': 2, 'target': '", target, "'}");
        QCOMPARE(ModelFixture(model, {"data.standardize_target=true"})["test_error"].value(),
                 ModelFixture(model)["test_error"].value());
    }

    void testErrorIsInvariantToUnits_data() {
        addCases<double, double, double>({{1e-170, 1, 0}, {1e90, 1, 0}, {1, 1, 273}, {1, 1e6, 0}});
    }
    void testErrorIsInvariantToUnits() {
        const auto [featureUnit, targetUnit, shift] = getCurrentCase<double, double, double>();
        const Matrix values = makeRandomMatrix(40, 2);
        const auto computeTestError = [&](const char* family, double featureScale, double targetScale, double offset) {
            std::string table = "x,total,y\n";
            for (Index i = 0; i < values.rows(); ++i) // The column "total" is 0.3 up to rounding error.
                table += concat(formatExactNumber(featureScale * values(i, 0)), ',',
                                formatExactNumber(featureScale * (i % 3 == 0 ? 0.1 + 0.2 : 0.3)), ',',
                                formatExactNumber(targetScale * values.row(i).sum() + offset), '\n');
            return ModelFixture(
                       concat("'model': {'family': '", family, "'}, 'data': {", writeTable(table), '}'))["test_mse"]
                       .value() /
                   (targetScale * targetScale);
        };
        for (const char* family : {"laplace", "mlp"}) {
            const double baselineError = computeTestError(family, 1, 1, 0);
            QCOMPARE_LT(baselineError, 3);
            VERIFY_NEAR(computeTestError(family, featureUnit, targetUnit, shift), baselineError, 1e-3 * baselineError);
        }
    }

    void missingValueIsImputedWithTrainingMedian() {
        const Path testPath = directory_.write("tests.csv", "x,kind,y\n,oak,1\n100,,2\n");
        const Dataset data =
            makeDataset(concat(writeTable("x,kind,y\n1,oak,1\n2,oak,5\nNA,elm,2\n9,?,3\n4,elm,\n3.5,elm,7\n"),
                               ", 'standardize': false, 'test_path': '", testPath.string(), '\''));
        QCOMPARE(toStdVector(data.x.train.col(0)), (std::vector<double>{1, 2, 2.75, 9, 3.5}));
        QCOMPARE(toStdVector(data.x.test.row(0)), (std::vector<double>{2.75, 0, 1, 0}));
        QCOMPARE(toStdVector(data.x.test.row(1)), (std::vector<double>{100, 0, 0, 1}));
    }

    void constantTrainingFeatureIsBoundedInTestSet() {
        const std::string data = concat(writeTable("x,code,y\n1.5,0,1\n2,0,5\n9,0,3\n"), ", 'test_path': '",
                                        directory_.write("rare.csv", "x,code,y\n1,7111,1\n").string(), '\'');
        QCOMPARE(makeDataset(data).x.test(0, 1), 1.0);
        QCOMPARE(makeDataset(data + ", 'constant_inputs': 'keep'").x.test(0, 1), 7111.0);
    }
};

const bool dataRegistered = registerSuite<DataTest>();

} // namespace gac::test

#include "data_test.moc"
