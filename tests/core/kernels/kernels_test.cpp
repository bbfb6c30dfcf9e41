#include "core/kernels/feature_kernel.h"
#include "core/kernels/stored_kernel.h"
#include "core/math/gemm.h"
#include "core/math/spectrum.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

namespace gac::test {

class KernelsTest : public QObject {
    Q_OBJECT

    static StoredKernel makeGeneralKernel(const Matrix& kernel) {
        return {blocksOf(kernel), KernelForm::Structure::General};
    }

private slots:
    void featureKernelMatchesDenseKernel_data() {
        addCases<int, int, int>({{40, 6, 1}, {40, 90, 1}, {300, 4, 3}, {12, 1700, 1}});
    }
    void featureKernelMatchesDenseKernel() {
        const auto [rowCount, columnCount, power] = getCurrentCase<int, int, int>();
        const Matrix features = makeRandomMatrix(rowCount, columnCount),
                     kernel = computeGramMatrix(features).array().pow(power);
        const FeatureKernel featureKernel(blocksOf(features), {.power = power});
        VERIFY_NEAR(gradientAlignmentComplexity(featureKernel), computeReferenceGac(kernel), 1e-13);
        VERIFY_NEAR(computeVonNeumannEntropy(featureKernel), computeVonNeumannEntropy(makeGeneralKernel(kernel)),
                    1e-10);
        VERIFY_NEAR((featureKernel.computeRowAlignments() - makeGeneralKernel(kernel).computeRowAlignments()).norm(), 0,
                    1e-10);
    }

    void gacIsInvariantToGradientScale_data() { addCases<double>({1e-250, 1e250}); }
    void gacIsInvariantToGradientScale() {
        const Matrix gradients = makeRandomMatrix(15, 40);
        const auto [scale] = getCurrentCase<double>();
        VERIFY_NEAR(gradientAlignmentComplexity(FeatureKernel(blocksOf(Matrix(scale * gradients)), {})),
                    computeReferenceGac(computeGramMatrix(gradients)), 1e-14);
    }

    void zeroRowsAreExcluded() {
        Matrix gradients = makeRandomMatrix(10, 3);
        gradients.bottomRows(2).setZero();
        const FeatureKernel featureKernel(blocksOf(gradients), {});
        QCOMPARE(featureKernel.countNonzeroRows(), 8);
        VERIFY_NEAR(gradientAlignmentComplexity(featureKernel),
                    computeReferenceGac(computeGramMatrix(gradients.topRows(8))), 1e-14);
        const auto estimate = estimateComplexity(FeatureKernel(blocksOf(Matrix(gradients.topRows(8))), {}));
        VERIFY_NEAR(estimateComplexity(featureKernel).standardError.value_or(-1), estimate.standardError.value_or(1),
                    1e-14);
    }

    void standardErrorMatchesJackknife() {
        const Index n = 14;
        const Matrix kernel = computeGramMatrix(makeRandomMatrix(n, 5));
        Eigen::ArrayXd leaveOneOutValues(n);
        for (Index excludedIndex = 0; excludedIndex < n; ++excludedIndex) {
            std::vector<Index> remainingIndices;
            for (Index i = 1; i < n; ++i)
                remainingIndices.push_back((excludedIndex + i) % n);
            leaveOneOutValues[excludedIndex] = computeReferenceGac(kernel(remainingIndices, remainingIndices));
        }
        const double jackknife =
            std::sqrt(double(n - 1) * (leaveOneOutValues - leaveOneOutValues.mean()).square().mean());
        VERIFY_NEAR(estimateComplexity(makeGeneralKernel(kernel)).standardError.value_or(-1), jackknife, 1e-13);
    }

    void smallGacRetainsRelativeAccuracy() {
        ModelFixture gaussian("'data': {'n': 30}, 'model': {'family': 'gaussian', 'length_scale': 1e9}");
        const Eigen::ArrayXd x = gaussian.data.x.train.col(0);
        const double meanSquaredDistance = 2 * (x - x.mean()).square().sum() / 29;
        VERIFY_NEAR(gaussian["gac"].value() * 1e18, meanSquaredDistance, 1e-9);
        ModelFixture polynomial("'data': {'n': 30, 'scale': 1e-9}, 'model': {'family': 'polynomial', 'degree': 3}");
        VERIFY_NEAR(polynomial["gac"].value() * 1e18, 3 * meanSquaredDistance, 1e-9);
    }

    void streamedKernelGacMatchesDefinition() {
        ModelFixture model("'data': {'n': 2100, 'd': 9}, 'model': {'family': 'laplace', 'length_scale': 3}");
        const Matrix& x = model.data.x.train;
        const RowMajorMatrix rows = x;
        const Matrix kernel = Matrix::NullaryExpr(
            2100, 2100, [&](Index i, Index j) { return std::exp(-(rows.row(i) - rows.row(j)).norm() / 3); });
        VERIFY_NEAR(model["gac"].value(), computeReferenceGac(kernel), 1e-12);
    }

    void specializedKernelMatchesDenseKernel_data() {
        const std::string forest = "'family': 'forest', 'max_features': 'sqrt', ";
        addCases<std::string>({"'family': 'knn', 'neighbors': 7", "'family': 'tree', 'max_leaves': 9",
                               "'family': 'random_features', 'features': 20",
                               "'family': 'random_features', 'features': 400, 'activation': 'relu'",
                               forest + "'trees': 2, 'max_leaves': 3", forest + "'trees': 30",
                               forest + "'trees': 1, 'kernel': 'proximity'",
                               forest + "'trees': 3, 'max_leaves': 4, 'kernel': 'proximity'",
                               forest + "'trees': 5, 'bootstrap': false, 'max_leaves': 20"});
    }
    void specializedKernelMatchesDenseKernel() {
        const auto [model] = getCurrentCase<std::string>();
        ModelFixture fitted("'data': {'n': 120, 'd': 4}, 'model': {" + model + "}");
        const StoredKernel dense = makeGeneralKernel(fitted.getKernel().toDenseMatrix());
        VERIFY_NEAR(fitted["gac"].value(), gradientAlignmentComplexity(dense), 1e-12);
        VERIFY_NEAR(fitted["vne"].value(), computeVonNeumannEntropy(dense), 1e-10);
        VERIFY_NEAR(computeSquaredCosineHistogram(dense, 10).mean, 1 - fitted["gac"].value(), 1e-12);
    }

    void lossWeightedMeanWeightsByLossDecrease() {
        QCOMPARE(computeLossWeightedMean(std::vector<double>{0.2, 0.9, 0.6}, std::vector<double>{10, 7, 8, 7}), 0.3);
    }

    void lossWeightedMeanRequiresLossDecrease() {
        QVERIFY_THROWS_EXCEPTION(MeasureUnavailableError,
                                 computeLossWeightedMean(std::vector<double>{0.5}, std::vector<double>{1, 2}));
    }
};

const bool kernelsRegistered = registerSuite<KernelsTest>();

} // namespace gac::test

#include "kernels_test.moc"
