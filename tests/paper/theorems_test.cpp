#include "core/math/gemm.h"
#include "core/math/spectrum.h"
#include "core/models/trees/leaf_kernel.h"
#include "core/study/presets.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <Eigen/LU>

namespace gac::test {

class TheoremsTest : public QObject {
    Q_OBJECT

    static std::vector<double> computeSweepMeans(const std::string& model, const std::string& key,
                                                 const std::string& values, const StringList& overrides = {},
                                                 const char* measure = "gac") {
        const std::string json = concat("'data': {'n': 40}, 'model': {'family': '", model, "'}, 'measures': ['",
                                        measure, "'], 'sweep': {'parameter': '", key, "', 'values': [", values, "]}");
        return getMeans(runSweep(parseExperiment(json, overrides)), measure);
    }

    static bool isStrictlyIncreasing(const std::vector<double>& values) {
        return std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
    }

    static void addSmootherCases() {
        addCases<std::string>({"'family': 'gaussian', 'ridge': 0.1, 'length_scale': 0.3", "'family': 'knn'"});
    }

    /// Returns an experiment with noise variance 0.25 and `overrides`, for the model of the current Qt Test data row.
    static Experiment makeSmootherExperiment(const StringList& overrides = {}) {
        const auto [model] = getCurrentCase<std::string>();
        return parseExperiment(concat("'data': {'n': 30, 'noise': 0.5}, 'seeds': 3000, 'measures': ['genp_v', "
                                      "'test_mse', 'bias2', 'variance'], 'model': {",
                                      model, '}'),
                               overrides);
    }

private slots:
    void proposition1GacEqualsLinearEntropy() {
        ModelFixture model("'data': {'n': 30, 'd': 2}, 'model': {'family': 'matern'}");
        const Vector normalizedSpectrum = computeSymmetricSpectrum(model.getKernel().toDenseMatrix()) / 30;
        VERIFY_NEAR(model["gac"].value(), (1 - normalizedSpectrum.squaredNorm()) / (1 - 1.0 / 30), 1e-13);
    }

    void theorem1GacIncreasesFromZeroToOneWithDegree() {
        const std::vector<double> byDegree =
            computeSweepMeans("polynomial", "model.degree", "0, 1, 2, 5, 30, 1000", {"data.d=3"});
        QVERIFY(isStrictlyIncreasing(byDegree));
        QCOMPARE(byDegree.front(), 0);
        QCOMPARE_GT(byDegree.back(), 0.999);
    }

    void theorem1GacDecreasesFromOneToZeroWithLengthScale() {
        for (const char* family : {"gaussian", "laplace", "matern"}) {
            const std::vector<double> byScale =
                computeSweepMeans(family, "model.length_scale", "1e12, 10, 1, 0.1, 1e-9");
            QVERIFY(isStrictlyIncreasing(byScale));
            QCOMPARE_LT(byScale.front(), 1e-10);
            QCOMPARE(byScale.back(), 1);
        }
    }

    void theorem1DuplicateSamplesReduceGacLimit() {
        // With duplicate samples, GAC tends to 1 − P(x = x′) as model.length_scale tends to 0. In this dataset, 2 of
        // the 12 ordered sample pairs are equal.
        QCOMPARE(computeSweepMeans("gaussian", "model.length_scale", "1e-6", {"data.points=0,0,0,0,1,0,2,0"})[0],
                 1 - 2.0 / 12);
    }

    void theorem2GacIncreasesWithFeatureCount() {
        for (const char* family : {"polynomial", "matern"}) {
            const std::vector<double> byFeatureCount =
                computeSweepMeans(family, "data.d", "1, 3, 10, 100", {"seeds=10"});
            QVERIFY(isStrictlyIncreasing(byFeatureCount));
            QCOMPARE_GT(byFeatureCount.back(), 0.999);
        }
    }

    void theorem2GacVanishesAtSmallInputScale() {
        for (const char* family : {"polynomial", "matern"})
            VERIFY_NEAR(computeSweepMeans(family, "data.scale", "1e-6")[0], 0, 1e-10);
    }

    void theorem2GacReachesLimitAtLargeInputScale() {
        QCOMPARE(computeSweepMeans("matern", "data.scale", "1e9")[0], 1.0);
        VERIFY_NEAR(
            computeSweepMeans("polynomial", "data.scale", "1e6", {"model.degree=2", "data.d=3", "seeds=200"})[0],
            1 - (1.0 / 3) * (3.0 / 5), 2e-3);
    }

    void gaussianGacMatchesClosedForm() {
        VERIFY_NEAR(computeSweepMeans("gaussian", "data.scale", "0.7", {"data.d=3", "seeds=400"})[0],
                    1 - std::pow(1 + 4 * 0.49, -1.5), 5e-3);
    }

    void polynomialGacIsNotMonotoneInInputScale() {
        const std::vector<double> values =
            computeSweepMeans("polynomial", "data.scale", "0.1, 1.63, 10", {"model.degree=1", "seeds=400"});
        VERIFY_NEAR(values[0], 0.019, 0.002);
        VERIFY_NEAR(values[1], 0.500, 0.005);
        VERIFY_NEAR(values[2], 0.205, 0.01);
        const SweepResults results = runSweep(loadPreset("input-scale").front().activeExperiment());
        QCOMPARE(results.getTrendAnalysis(&gacMeasure, 0).value_or(TrendAnalysis()).trend,
                 TrendDirection::NonMonotonic);
    }

    void remark3GacIsIndependentOfSampleSize() {
        for (const double value : computeSweepMeans("gaussian", "data.n", "5, 20, 100", {"seeds=1000"}))
            VERIFY_NEAR(value, 1 - 1 / std::sqrt(5.0), 0.015);
    }

    /// This test and treeGacIncreasesWithLeafCount() verify Proposition 2 and Remark 5 of the paper.
    void knnComplexityMatchesClosedForm() {
        const std::vector<double> complexities = computeSweepMeans("knn", "model.neighbors", "1, 14, 40");
        QCOMPARE(complexities, (std::vector<double>{1, 1 - 13.0 / 39, 0}));
        QCOMPARE(computeSweepMeans("knn", "model.neighbors", "1, 8, 40", {}, "enp"),
                 (std::vector<double>{1, 1.0 / 8, 1.0 / 40}));
    }

    void treeGacIncreasesWithLeafCount() {
        const std::vector<double> byLeaves = computeSweepMeans("tree", "model.max_leaves", "1, 2, 3, 4, 10, 39, 40");
        QVERIFY(isStrictlyIncreasing(byLeaves));
        QCOMPARE(byLeaves.front(), 0);
        QCOMPARE(byLeaves.back(), 1);
    }

    /// Theorem 3 is an exact identity if the moments are taken over all sample pairs and trees.
    void theorem3EnsembleGacIncludesTreeDisagreement() {
        constexpr Index n = 30, treeCount = 6;
        const TrainTestMatrices x{makeRandomMatrix(n, 9), makeRandomMatrix(1, 9)};
        const RankedFeatures inputs(x);
        const Matrix y = makeRandomMatrix(n, 1, 5);
        std::vector<LeafPartition> trees;
        trees.reserve(treeCount);
        LeafMatrix forest{{}, LeafWeighting::InBag, n};
        Matrix entries(n * n, treeCount);
        for (Index t = 0; t < treeCount; ++t) {
            const Tree tree = growTree(inputs, y, Vector::Ones(n), {.maxLeaves = 4, .maxFeatures = 2},
                                       {Seed(), RandomStreamId::Probe, t});
            forest.trees.push_back(&trees.emplace_back(tree, 4, Vector::Ones(n), y));
            entries.col(t) =
                (LeafKernel({{&trees.back()}, LeafWeighting::InBag, n}).toDenseMatrix() - Matrix::Identity(n, n))
                    .reshaped();
        }
        const Matrix moments = entries.transpose() * entries / (n * n - n);
        const double mean = entries.sum() / treeCount / (n * n - n), variance = moments.diagonal().mean() - mean * mean;
        const double correlation =
            ((moments.sum() - moments.trace()) / (treeCount * treeCount - treeCount) - mean * mean) / variance;
        QCOMPARE_LT(correlation, 0.9);
        VERIFY_NEAR(gradientAlignmentComplexity(LeafKernel(forest)),
                    1 - moments.diagonal().mean() + (1 - 1.0 / treeCount) * (1 - correlation) * variance, 1e-13);
    }

    void proposition3PosteriorMatchesFeatureSpaceRegression() {
        const ModelFixture model(
            "'data': {'n': 8, 'n_test': 5, 'd': 3, 'target': 'linear'}, 'model': {'family': 'linear', "
            "'offset': 0, 'ridge': 0.5}");
        const Dataset& data = model.data;
        const Matrix weightCovariance =
            (Matrix::Identity(3, 3) + data.x.train.transpose() * data.x.train / 0.5).inverse();
        const GaussianProcess posterior = model.computePosterior(data.x.test);
        QVERIFY(posterior.mean.isApprox(data.x.test * weightCovariance * data.x.train.transpose() * data.y.train / 0.5,
                                        1e-10));
        QVERIFY(posterior.covariance.isApprox(data.x.test * weightCovariance * data.x.test.transpose(), 1e-10));
        QVERIFY(model.computePrior(data.x.test).covariance.isApprox(computeGramMatrix(data.x.test)));
        const Matrix deviations = posterior.samplePaths(Seed(), 20000).colwise() - posterior.mean;
        QVERIFY((computeGramMatrix(deviations) / 20000).isApprox(posterior.covariance, 0.05));
    }

    void proposition4GenpPredictsErrorOnNoise_data() { addSmootherCases(); }
    void proposition4GenpPredictsErrorOnNoise() {
        const SweepResults noise = runSweep(makeSmootherExperiment());
        VERIFY_NEAR(getMeans(noise, "test_mse")[0], 0.25 * (1 + getMeans(noise, "genp_v")[0]), 0.006);
    }

    void testErrorDecomposesIntoBiasVarianceAndNoise_data() { addSmootherCases(); }
    void testErrorDecomposesIntoBiasVarianceAndNoise() {
        const SweepResults signal = runSweep(makeSmootherExperiment({"data.target=sine"}));
        VERIFY_NEAR(getMeans(signal, "test_mse")[0],
                    getMeans(signal, "bias2")[0] + getMeans(signal, "variance")[0] + 0.25, 0.012);
    }

    void figure2GacAndEnpRankModelsInOppositeOrder() {
        const SweepResultsList results = runStudySweeps(loadPreset("figure2").front());
        QCOMPARE_GT(getMeans(*results[1], "gac")[0], getMeans(*results[0], "gac")[0] + 0.1);
        QCOMPARE_LT(getMeans(*results[1], "enp")[0], getMeans(*results[0], "enp")[0] - 0.03);
    }
};

const bool theoremsRegistered = registerSuite<TheoremsTest>();

} // namespace gac::test

#include "theorems_test.moc"
