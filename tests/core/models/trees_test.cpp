#include "core/models/trees/leaf_kernel.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

namespace gac::test {

class TreesTest : public QObject {
    Q_OBJECT

    static constexpr const char* forestJson = "'data': {'n': 40, 'd': 2}, 'model': {'family': 'forest', 'trees': 7}";

    /// Returns the minimum squared error of `y` over all single splits of `x`, found by exhaustive search. `counts`
    /// holds the sample weights.
    static double computeMinSplitError(const Matrix& x, const Matrix& y, const Vector& counts) {
        const auto computeSquaredError = [&](const Vector& weights) {
            const Eigen::RowVectorXd mean = weights.transpose() * y / weights.sum();
            return weights.dot((y.rowwise() - mean).rowwise().squaredNorm());
        };
        double minError = HUGE_VAL;
        for (Index column = 0; column < x.cols(); ++column) {
            for (const double threshold : x.col(column)) {
                const Vector leftCounts = (x.col(column).array() <= threshold).select(counts, 0);
                if (leftCounts.sum() > 0 && leftCounts.sum() < counts.sum())
                    minError =
                        std::min(minError, computeSquaredError(leftCounts) + computeSquaredError(counts - leftCounts));
            }
        }
        return minError;
    }

private slots:
    void rootSplitMinimizesSquaredError() {
        for (int seed = 0; seed < 20; ++seed) {
            const TrainTestMatrices x{(2 * makeRandomMatrix(40, 3, seed)).array().round(), makeRandomMatrix(1, 3)};
            const Matrix y = makeRandomMatrix(40, 1 + seed % 3, seed + 100);
            const Vector counts = makeRandomMatrix(40, 1, seed + 200).cwiseAbs().array().round();
            const RankedFeatures inputs(x);
            const LeafPartition tree(growTree(inputs, y, counts, {.maxLeaves = 2}, {Seed(), RandomStreamId::Probe}), 2,
                                     counts, y);
            Matrix residuals = y.transpose();
            tree.addPredictions(Split::Train, -1, residuals);
            VERIFY_NEAR(residuals.colwise().squaredNorm().dot(counts), computeMinSplitError(x.train, y, counts), 1e-9);
        }
    }

    void pureNodeIsNotSplit() {
        const TrainTestMatrices x{Vector{{0, 1, 3, 4}}, Vector{{2, 2.0000001}}};
        const Tree tree =
            growTree(RankedFeatures(x), Vector{{5, 5, 7, 7}}, Vector::Ones(4), {}, {Seed(), RandomStreamId::Probe});
        QCOMPARE(tree.leafCount(), 2);
    }

    void valueAtThresholdIsAssignedToLeftChild() {
        const TrainTestMatrices x{Vector{{0, 1, 3, 4}}, Vector{{2, 2.0000001}}};
        const Tree tree =
            growTree(RankedFeatures(x), Vector{{5, 5, 7, 7}}, Vector::Ones(4), {}, {Seed(), RandomStreamId::Probe});
        QCOMPARE(tree.leafIndices.test, (std::vector<RowId>{0, 1}));
    }

    void zeroGainSplitIsAllowed() {
        const TrainTestMatrices x{Matrix{{0, 0}, {0, 1}, {1, 0}, {1, 1}}, Matrix::Zero(1, 2)};
        QCOMPARE(growTree(RankedFeatures(x), Vector{{0, 1, 1, 0}}, Vector::Ones(4), {}, {Seed(), RandomStreamId::Probe})
                     .leafCount(),
                 4);
    }

    void featureSamplingSkipsConstantFeatures() {
        TrainTestMatrices x{Matrix::Zero(30, 16), Matrix::Zero(1, 16)};
        x.train.col(11) = makeRandomMatrix(30, 1);
        const Tree tree = growTree(RankedFeatures(x), makeRandomMatrix(30, 1, 1), Vector::Ones(30), {.maxFeatures = 1},
                                   {Seed(), RandomStreamId::Probe});
        QCOMPARE(tree.leafCount(), 30);
    }

    void forestMatchesSmootherMatrix_data() { addCases<int>({3, 100}); }
    void forestMatchesSmootherMatrix() {
        const auto [maxLeafCount] = getCurrentCase<int>();
        ModelFixture forest(
            concat("'data': {'n': 60, 'd': 2}, 'model': {'family': 'forest', 'kernel': 'weights', 'trees': "
                   "25, 'max_leaves': ",
                   maxLeafCount, '}'));
        Dataset& data = forest.data;
        // Use the training samples as test samples, so that the test smoother matrix S* equals the training smoother
        // matrix S.
        data.x.test = data.x.train;
        const KernelForm& kernel = forest.getKernel();
        const Vector sqrtDiagonal = kernel.computeDiagonal().cwiseSqrt();
        const Matrix smoother = sqrtDiagonal.asDiagonal() * kernel.toDenseMatrix() * sqrtDiagonal.asDiagonal();
        QVERIFY(smoother.rowwise().sum().isApproxToConstant(1));
        QVERIFY(forest.predict(Split::Train).isApprox(smoother * data.y.train));
        VERIFY_NEAR(forest["enp"].value(), smoother.trace() / 60, 1e-13);
        VERIFY_NEAR(forest["genp_v"].value(), smoother.squaredNorm() / 60, 1e-13);
    }

    void singleLeafForestHasZeroGac() {
        QCOMPARE(ModelFixture(forestJson, {"model.max_leaves=1"})["gac"].value(), 0.0);
    }

    void singleTreeKernelIndicatesSharedLeaf_data() { addCases<int>({2, 5, 100}); }
    void singleTreeKernelIndicatesSharedLeaf() {
        const auto [maxLeafCount] = getCurrentCase<int>();
        // Two samples share a leaf if and only if their predictions are equal.
        ModelFixture tree(forestJson, {concat("model.max_leaves=", maxLeafCount), "model.trees=1"});
        const Vector predicted = tree.predict(Split::Train);
        const Matrix expected = Matrix::NullaryExpr(
            40, 40, [&](Index i, Index j) { return double(std::abs(predicted[i] - predicted[j]) < 1e-12); });
        QVERIFY(tree.getKernel().toDenseMatrix() == expected);
    }

    void forestKernelIsFractionOfTreesWithSharedLeaf_data() { addCases<int>({2, 5, 100}); }
    void forestKernelIsFractionOfTreesWithSharedLeaf() {
        const auto [maxLeafCount] = getCurrentCase<int>();
        ModelFixture forest(forestJson, {concat("model.max_leaves=", maxLeafCount)});
        const Matrix kernel = forest.getKernel().toDenseMatrix(), sharedLeafCounts = 7 * kernel;
        QVERIFY(sharedLeafCounts.isApprox(sharedLeafCounts.array().round().matrix()));
        QVERIFY(sharedLeafCounts.isApprox(sharedLeafCounts.transpose()));
        VERIFY_NEAR(forest["gac"].value(), computeReferenceGac(kernel), 1e-13);
    }

    void neighborsAreInvariantToFeatureScale() {
        ModelFixture model(
            "'data': {'points': [0,1, 7e-170,2, 1e-170,4, 9e-170,8]}, 'model': {'family': 'knn', 'neighbors': 2}");
        QVERIFY(model.predict(Split::Train).isApprox(Vector{{2.5, 5, 2.5, 5}}));
    }

    void neighborTiesResolveBySelfThenRowOrder() {
        ModelFixture model("'data': {'points': [0,1, 0,2, 0,4, 0,8]}, 'model': {'family': 'knn', 'neighbors': 2}");
        QVERIFY(model.predict(Split::Train).isApprox(Vector{{1.5, 1.5, 2.5, 4.5}}));
    }
};

const bool treesRegistered = registerSuite<TreesTest>();

} // namespace gac::test

#include "trees_test.moc"
