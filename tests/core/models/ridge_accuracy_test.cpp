#include "core/data/sampling.h"
#include "core/math/double_double.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <numbers>
#include <qd/qd_real.h>

namespace gac::test {

/// Compares the results of random ill-conditioned ridge problems with dense formulas in quad-double precision (62
/// decimal digits). Each MeasureResult must have a relative error of at most 1e-4, or be missing with a Diagnostic.
class RidgeAccuracyTest : public QObject {
    Q_OBJECT

    using Quad = qd_real;
    using QuadMatrix = MatrixX<Quad>;

    /// Evaluates the basis functions of the series family at `rows`. Legendre polynomials use the binomial sum, so that
    /// the reference is independent of the recurrence under test.
    static QuadMatrix evaluateBasis(const Settings& settings, const Matrix& train, const Matrix& rows) {
        const double maxAbsInput = std::max(1.0, train.col(0).cwiseAbs().maxCoeff());
        return QuadMatrix::NullaryExpr(rows.rows(), Index(settings.getNumber("model.terms")), [&](Index i, Index k) {
            const Quad u = std::clamp<Quad>(Quad(rows(i, 0)) / maxAbsInput, -1, 1);
            Quad legendre = 0, summand = 1;
            for (Index j = 0; j <= k; ++j) {
                legendre += summand;
                summand *= (u - 1) / 2 * double((k - j) * (k + j + 1)) / double((j + 1) * (j + 1));
            }
            const Quad term =
                settings.getText("model.basis") == "cosine" ? cos(double(k) * Quad::_pi * (u + 1) / 2) : legendre;
            return term * std::pow(1 + double(k), -settings.getNumber("model.decay"));
        });
    }

    /// Returns the feature matrix of `rows`. The phase and direction of each Fourier feature come from a separate
    /// random stream.
    static QuadMatrix computeExactFeatures(const Settings& settings, const Dataset& data, const Matrix& rows) {
        if (settings[keys::family] == "series")
            return evaluateBasis(settings, data.x.train, rows);
        QuadMatrix features(rows.rows(), Index(settings.getNumber("model.features")));
        for (Index j = 0; j < features.cols(); ++j) {
            RandomStream stream(data.seed, RandomStreamId::RandomFeatures, j);
            const double phase = 2 * std::numbers::pi * stream.generateUniform();
            const Vector direction = stream.generateNormalVector(rows.cols()) / settings[keys::lengthScale];
            for (Index i = 0; i < rows.rows(); ++i)
                features(i, j) = cos(phase + rows.row(i).cast<Quad>().dot(direction.cast<Quad>()));
        }
        return features * sqrt(Quad(2) / double(features.cols()));
    }

    /// Inverts `matrix` by Gauss-Jordan elimination without pivoting.
    static QuadMatrix invertMatrix(QuadMatrix matrix) {
        const QuadMatrix identity = QuadMatrix::Identity(matrix.rows(), matrix.rows());
        QuadMatrix inverse = identity;
        for (Index j = 0; j < matrix.rows(); ++j) {
            const VectorX<Quad> factors = (matrix.col(j) - identity.col(j)) / matrix(j, j);
            inverse -= factors.lazyProduct(inverse.row(j)).eval();
            matrix -= factors.lazyProduct(matrix.row(j)).eval();
        }
        return inverse;
    }

    static Quad evaluateExactKernel(const Settings& settings, const Vector& a, const Vector& b) {
        const std::string& family = settings[keys::family];
        if (family == "linear" || family == "polynomial")
            return npwr(1 + a.cast<Quad>().dot(b.cast<Quad>()), int(settings.getNumberOr("model.degree", 1)));
        const Quad r = (a.cast<Quad>() - b.cast<Quad>()).norm() / settings[keys::lengthScale], z = sqrt(Quad(3)) * r;
        if (family == "matern") // This is the closed form of the Matérn kernel for smoothness ν = 1.5.
            return (1 + z) * exp(-z);
        return exp(family == "laplace" ? -r : -r * r / 2);
    }

    /// Returns the reference values of enp, genp_v, norm, train_mse and test_mse, in that order.
    static std::array<Quad, 5> computeExactResults(const Settings& settings, const Dataset& data) {
        const auto& [x, testX] = data.x;
        const bool hasExplicitFeatures =
            settings[keys::family] == "random_features" || settings[keys::family] == "series";
        const QuadMatrix features = hasExplicitFeatures ? computeExactFeatures(settings, data, x) : QuadMatrix();
        const Quad ridge = settings[keys::ridge];
        const QuadMatrix y = data.y.train.cast<Quad>(), testY = data.y.test.cast<Quad>();
        const auto trainCount = double(x.rows()), testCount = double(testX.rows());
        const auto invertWithRidge = [&](QuadMatrix gram) {
            gram.diagonal().array() += ridge;
            return invertMatrix(gram);
        };
        if (hasExplicitFeatures && features.cols() < x.rows()) {
            const QuadMatrix pseudoinverse =
                invertWithRidge(features.transpose().lazyProduct(features)).lazyProduct(features.transpose());
            const QuadMatrix weights = pseudoinverse.lazyProduct(y),
                             testFeatures = computeExactFeatures(settings, data, testX);
            return {pseudoinverse.lazyProduct(features).trace() / trainCount,
                    testFeatures.lazyProduct(pseudoinverse).squaredNorm() / testCount, weights.squaredNorm(),
                    (y - features.lazyProduct(weights)).squaredNorm() / trainCount,
                    (testY - testFeatures.lazyProduct(weights)).squaredNorm() / testCount};
        }
        const auto computeCrossKernel = [&](const Matrix& samples) -> QuadMatrix {
            if (hasExplicitFeatures)
                return computeExactFeatures(settings, data, samples).lazyProduct(features.transpose());
            return QuadMatrix::NullaryExpr(samples.rows(), x.rows(), [&](Index i, Index j) {
                return evaluateExactKernel(settings, samples.row(i), x.row(j));
            });
        };
        const QuadMatrix inverse = invertWithRidge(computeCrossKernel(x)), alpha = inverse.lazyProduct(y),
                         testKernel = computeCrossKernel(testX);
        return {1 - ridge * inverse.trace() / trainCount, testKernel.lazyProduct(inverse).squaredNorm() / testCount,
                alpha.cwiseProduct(y).sum() - ridge * alpha.squaredNorm(),
                ridge * ridge * alpha.squaredNorm() / trainCount,
                (testY - testKernel.lazyProduct(alpha)).squaredNorm() / testCount};
    }

    /// Returns the training and test misclassification rates of kernel ridge regression, for three or more classes.
    static std::array<double, 2> computeExactErrorRates(const Settings& settings, const Dataset& data) {
        const auto computeKernel = [&](const Matrix& rows) -> QuadMatrix {
            return QuadMatrix::NullaryExpr(rows.rows(), data.trainRowCount(), [&](Index i, Index j) {
                return evaluateExactKernel(settings, rows.row(i), data.x.train.row(j));
            });
        };
        QuadMatrix gram = computeKernel(data.x.train);
        gram.diagonal().array() += Quad(settings[keys::ridge]);
        const QuadMatrix alpha = invertMatrix(gram).lazyProduct(data.y.train.cast<Quad>());
        const auto computeErrorRate = [&](Split split) {
            const QuadMatrix scores = computeKernel(data.x[split]).lazyProduct(alpha);
            double errorCount = 0;
            for (Index i = 0; i < scores.rows(); ++i) {
                const VectorX<Quad> row = scores.row(i);
                errorCount += data.y[split](i, std::max_element(row.begin(), row.end()) - row.begin()) == 0;
            }
            return errorCount / double(scores.rows());
        };
        return {computeErrorRate(Split::Train), computeErrorRate(Split::Test)};
    }

    /// Returns whether `result` is within a relative error of 1e-4 of `expected`, or is missing with a Diagnostic.
    static bool isAccurateOrMissing(const MeasureResult& result, const Quad& expected) {
        return result.hasValue() ? abs(result.value() - expected) <= 1e-4 * expected : bool(result.diagnostic());
    }

    static StringList makeRandomProblem(const std::string& family, int problemIndex, RandomStream& random) {
        const auto sampleLogUniform = [&](double minExponent, double maxExponent) {
            return formatExactNumber(std::pow(10, std::lerp(minExponent, maxExponent, random.generateUniform())));
        };
        const bool isDotProduct = family == "linear" || family == "polynomial",
                   hasLengthScale = !isDotProduct && family != "series";
        StringList overrides{"model.family=" + family,
                             concat("seed=", problemIndex),
                             concat("data.n=", 4 + random.generateIndex(24)),
                             concat("data.d=", 1 + random.generateIndex(family == "linear" ? 30 : 3)),
                             "data.noise=" + sampleLogUniform(-9, 0),
                             "data.scale=" + (family == "linear" ? sampleLogUniform(-6, 6) : sampleLogUniform(-2, 0.5)),
                             "model.ridge=" +
                                 (!isDotProduct && problemIndex % 3 == 0 ? "0" : sampleLogUniform(-16, -4))};
        if (family == "polynomial")
            overrides.push_back(concat("model.degree=", 2 + random.generateIndex(14)));
        if (hasLengthScale)
            overrides.push_back("model.length_scale=" + sampleLogUniform(-1.5, family == "random_features" ? 0.5 : 3));
        if (family == "series")
            overrides.insert(overrides.end(), {concat("model.terms=", 1 + random.generateIndex(40)),
                                               concat("model.decay=", random.generateIndex(3)),
                                               problemIndex % 2 == 0 ? "model.basis=legendre" : "model.basis=cosine"});
        if (family == "random_features")
            overrides.push_back(concat("model.features=", 2 + random.generateIndex(30)));
        return overrides;
    }

private slots:
    /// Each case specifies the model family, the reuse strategy of the sweep, and the maximum number of missing values
    /// among 300 results.
    void resultsAreAccurateToFourDigits_data() {
        std::vector<std::tuple<std::string, std::string, int>> cases;
        for (const auto& [family, maxMissingCount] : std::map<std::string, int>{{"linear", 0},
                                                                                {"polynomial", 0},
                                                                                {"gaussian", 45},
                                                                                {"laplace", 0},
                                                                                {"matern", 0},
                                                                                {"random_features", 30},
                                                                                {"series", 30}})
            for (const std::string strategyName : {"none", "ridge", "rows"})
                if (strategyName != "rows" || getDescriptor(getFamilies(), family, "").capabilities.hasSampleSizePath)
                    cases.emplace_back(family, strategyName, maxMissingCount);
        addCases(cases);
    }
    void resultsAreAccurateToFourDigits() {
        const auto [family, strategyName, maxMissingCount] = getCurrentCase<std::string, std::string, int>();
        const auto [strategy, sweep] =
            std::map<std::string, std::pair<ReuseStrategy, Sweep>>{
                {"none", {ReuseStrategy::None, ValueListSweep{keys::testRowCount, {6}}}},
                {"ridge",
                 {ReuseStrategy::RidgePath, ValueListSweep{keys::ridge, {1e-15, 1e-12, 1e-10, 1e-8, 1e-5, 1e7}}}},
                {"rows", {ReuseStrategy::RowsPath, ValueListSweep{keys::trainRowCount, {3, 5, 8, 13, 19, 26}}}}}
                .at(strategyName);
        RandomStream random(Seed(computeStableHash(family, int(strategy))), RandomStreamId::Probe);
        int missingCount = 0;
        for (int problemIndex = 0, checkedPointCount = 0; checkedPointCount < 60; ++problemIndex) {
            const StringList overrides = makeRandomProblem(family, problemIndex, random);
            Experiment experiment = parseExperiment("'data': {'target': 'linear', 'n_test': 6}, "
                                                    "'measures': ['enp', 'genp_v', 'norm', 'train_mse', 'test_mse']",
                                                    overrides);
            experiment.sweeps = {sweep};
            const SweepResults results = test::runSweep(experiment, 1);
            QCOMPARE(results.plan().reuseStrategy, strategy);
            for (int pointIndex = 0; pointIndex < results.plan().pointCount(); ++pointIndex, ++checkedPointCount) {
                const Settings& settings = results.plan().points[pointIndex].settings;
                const auto expected =
                    computeExactResults(settings, sampleDataset(*results.plan().source->makeSampler(Seed(problemIndex)),
                                                                settings, Seed(problemIndex)));
                for (std::size_t i = 0; i < expected.size(); ++i) {
                    const MeasureResult result = results.table().at({pointIndex, 0})[i];
                    const std::string failureMessage =
                        concat(experiment.measures[i]->key, " is ", formatExactNumber(result.value()), ", expected ",
                               formatExactNumber(to_double(expected[i])), ", at point ", pointIndex, " of ",
                               joinStrings(overrides, " "));
                    QVERIFY2(!result.hasValue() || abs(result.value() - expected[i]) <= 1e-4 * expected[i],
                             failureMessage.c_str());
                    missingCount += !result.hasValue();
                }
            }
        }
        QCOMPARE_LE(missingCount, maxMissingCount);
    }

    void misclassificationRatesAreExact_data() {
        addCases<std::string>({"gaussian", "laplace", "matern", "polynomial"});
    }
    void misclassificationRatesAreExact() {
        const auto [family] = getCurrentCase<std::string>();
        const TemporaryDirectory directory;
        RandomStream random(Seed(computeStableHash(family)), RandomStreamId::Probe);
        int missingCount = 0;
        for (int problemIndex = 0; problemIndex < 12; ++problemIndex) {
            const Path path =
                directory.write(concat(problemIndex, ".csv"), makeCsv("a,b,y", 30, [&](int row) {
                                    return concat(formatExactNumber(random.generateUniform() + row % 3 * 0.2), ',',
                                                  formatExactNumber(random.generateUniform()), ",c", row % 3);
                                }));
            Experiment experiment = parseExperiment(
                "'data': {'source': 'table', 'standardize_target': false}, 'measures': ['train_error', 'test_error']",
                {"model.family=" + family, concat("data.path=", path), "model.ridge=1e-9",
                 family == "polynomial" ? concat("model.degree=", 1 + problemIndex)
                                        : "model.length_scale=" + formatExactNumber(0.1 * std::pow(2, problemIndex))});
            if (problemIndex % 2 == 0)
                experiment.sweeps = {ValueListSweep{keys::ridge, {1e-14, 1e-11, 1e-8, 1e-5, 1, 1e15}}};
            const SweepResults results = test::runSweep(experiment, 1);
            for (int pointIndex = 0; pointIndex < results.plan().pointCount(); ++pointIndex) {
                const Settings& settings = results.plan().points[pointIndex].settings;
                const auto expected = computeExactErrorRates(
                    settings, sampleDataset(*results.plan().source->makeSampler(Seed()), settings, Seed()));
                for (std::size_t i = 0; i < expected.size(); ++i) {
                    const MeasureResult result = results.table().at({pointIndex, 0})[i];
                    QVERIFY2(isAccurateOrMissing(result, expected[i]),
                             concat("problem ", problemIndex, ", point ", pointIndex).c_str());
                    missingCount += !result.hasValue();
                }
            }
        }
        QCOMPARE_LE(missingCount, 8); // At most 8 of the 84 results may be missing.
    }

    void errorEstimateIncludesInputRounding_data() {
        addCases<std::string, double>({{"'family': 'random_features', 'features': 8, 'length_scale': 1e-7", 0.3},
                                       {"'family': 'random_features', 'features': 8, 'length_scale': 1e-14", 0.3},
                                       {"'family': 'series', 'terms': 30, 'ridge': 0", 1e-13},
                                       {"'family': 'series', 'terms': 30, 'ridge': 0, 'basis': 'legendre'", 1e-14}});
    }
    void errorEstimateIncludesInputRounding() {
        const auto [model, pairDistance] = getCurrentCase<std::string, double>();
        const TemporaryDirectory directory;
        const auto writeTable = [&, distance = pairDistance](const char* name, double offset) {
            return directory.write(name, makeCsv("x,y", 10, [&](int row) {
                                       const int pairIndex = row / 2;
                                       return concat(formatExactNumber(offset + 0.7 * pairIndex + row % 2 * distance),
                                                     ',', row * row % 7, ".25");
                                   }));
        };
        const SweepResults results = test::runSweep(parseExperiment(
            "'data': {'source': 'table', 'standardize': false, 'standardize_target': false}, 'measures': ['norm', "
            "'test_mse'], 'model': {" +
                model + "}",
            {concat("data.path=", writeTable("train.csv", 0.3)),
             concat("data.test_path=", writeTable("test.csv", 0.1))}));
        const Settings& settings = results.plan().points[0].settings;
        const auto expected =
            computeExactResults(settings, sampleDataset(*results.plan().source->makeSampler(Seed()), settings, Seed()));
        QVERIFY(isAccurateOrMissing(results.table().at({0, 0})[0], expected[2]));
        QVERIFY(isAccurateOrMissing(results.table().at({0, 0})[1], expected[4]));
    }

    /// If the target is centered, adding an offset that is exactly representable as a double does not change test_mse.
    void largeTargetOffsetDoesNotChangeTestError_data() {
        addCases<std::string>({"gaussian", "series", "knn", "tree"});
    }
    void largeTargetOffsetDoesNotChangeTestError() {
        const auto [family] = getCurrentCase<std::string>();
        const TemporaryDirectory directory;

        for (const double offset : {1e8, 1e11}) {
            const auto computeTestMse = [&, name = family](double addend) {
                const Path path =
                    directory.write(concat(offset, '_', addend, ".csv"), makeCsv("x,y", 90, [&](int row) {
                                        const double x = row * 37 % 91 / 15.0,
                                                     y = std::round(std::sin(x) * 16384) / 16384;
                                        return concat(formatExactNumber(x), ',', formatExactNumber(y + addend));
                                    }));
                return ModelFixture("'data': {'source': 'table', 'standardize_target': true}",
                                    {"model.family=" + name, concat("data.path=", path)})["test_mse"];
            };
            QVERIFY(isAccurateOrMissing(computeTestMse(offset), computeTestMse(0).value()));
        }
    }
};

const bool ridgeAccuracyRegistered = registerSuite<RidgeAccuracyTest>();

} // namespace gac::test

#include "ridge_accuracy_test.moc"
