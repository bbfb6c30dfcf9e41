#include "core/math/gemm.h"
#include "core/models/network/network.h"
#include "core/panels/compose.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

namespace gac::test {

class NetworkTest : public QObject {
    Q_OBJECT

    using Layers = std::vector<Matrix>;
    using enum OptimizerOptions::Algorithm;

    /// Returns encoded class labels with one column per sample. Sample i has class i % `classCount`.
    static Matrix makeClassLabels(Index classCount, Index sampleCount) {
        return encodeClasses(Vector::NullaryExpr(sampleCount, [&](Index i) { return double(i % classCount); }),
                             classCount)
            .transpose();
    }

    static Matrix computeProbabilities(const Matrix& logits) {
        const Eigen::ArrayXXd odds = logits.array().exp();
        return logits.rows() == 1 ? Matrix(odds / (1 + odds)) : Matrix(odds.rowwise() / odds.colwise().sum());
    }

    static Layers getLayers(const Network& network, Index depth) {
        Layers layers;
        for (Index l = 0; l <= depth; ++l)
            layers.push_back(network.getLayerWeights(l));
        return layers;
    }

    static Matrix computeOutputs(const Layers& layers, const Matrix& x, Network::Activation activation) {
        Matrix values = x.transpose();
        for (const Matrix& layer : layers) {
            values = Matrix((layer.leftCols(values.rows()) * values).colwise() + layer.col(values.rows()));
            if (&layer != &layers.back())
                values = activation == Network::Activation::Relu ? Matrix(values.cwiseMax(0))
                                                                 : Matrix(values.array().tanh());
        }
        return values;
    }

    /// Calls `callback` with the layer index, the weight index and the derivative of the outputs with respect to that
    /// weight, computed by central differences.
    static void forEachWeightDerivative(Layers layers, const Matrix& x, Network::Activation activation,
                                        const std::function<void(std::size_t, Index, const Matrix&)>& callback) {
        constexpr double step = 1e-6;
        for (std::size_t l = 0; l < layers.size(); ++l) {
            for (Index i = 0; i < layers[l].size(); ++i) {
                layers[l](i) += step;
                const Matrix upperOutputs = computeOutputs(layers, x, activation);
                layers[l](i) -= 2 * step;
                callback(l, i, (upperOutputs - computeOutputs(layers, x, activation)) / (2 * step));
                layers[l](i) += step;
            }
        }
    }

    static Experiment makeCrossEntropyExperiment(const StringList& overrides = {}) {
        return parseExperiment(
            "'data': {'target': 'sectors', 'd': 2}, 'measures': ['train_mse', 'test_error', 'genp_rx'],"
            "'model': {'family': 'mlp', 'loss': 'cross_entropy', 'optimizer': 'adam'}",
            overrides);
    }

private slots:
    /// Each case specifies the activation (true for ReLU, false for tanh), the depth, and whether the network is
    /// trained with Adam on the cross-entropy loss.
    void tangentKernelMatchesFiniteDifferences_data() {
        addCases<bool, Index, bool>({{true, 1, false},
                                     {true, 2, false},
                                     {true, 3, false},
                                     {false, 1, false},
                                     {false, 2, false},
                                     {false, 3, false},
                                     {true, 1, true},
                                     {false, 3, true}});
    }
    void tangentKernelMatchesFiniteDifferences() {
        const Matrix x = makeRandomMatrix(7, 4), y = makeClassLabels(3, 7);
        const auto [usesRelu, depth, usesAdam] = getCurrentCase<bool, Index, bool>();
        const auto activation = usesRelu ? Network::Activation::Relu : Network::Activation::Tanh;
        Network network({4, 9, depth, 3, activation}, Seed(depth), usesAdam ? 2 : 1);
        const OptimizerOptions descent =
            usesAdam ? OptimizerOptions{0.01F, 0.9F, 0.5F, Adam, Loss::CrossEntropy} : OptimizerOptions{0.1F, 0};
        for (int step = 0; step < 5; ++step) // Train for 5 steps to make the biases nonzero.
            network.runTrainingStep(makeBatch(x), y.cast<float>(), descent);
        Matrix expected = Matrix::Zero(7, 7);
        forEachWeightDerivative(
            getLayers(network, depth), x, activation,
            [&](std::size_t, Index, const Matrix& derivative) { expected += derivative.transpose() * derivative; });
        VERIFY_NEAR((network.computeTangentKernel(makeBatch(x)) - expected).norm() / expected.norm(), 0, 1e-5);
    }

    /// Each case specifies `width`, `depth`, `outputCount`, `sampleCount` and `copyCount`, the number of times that
    /// each sample is repeated. With `copyCount` = 700, the batch is processed in parallel.
    void momentumStepMatchesFiniteDifferences_data() {
        addCases<Index, Index, Index, Index, Index>(
            {{100, 1, 1, 200, 1}, {5, 3, 2, 30, 1}, {100, 2, 1, 2, 1}, {100, 1, 2, 7, 700}});
    }
    void momentumStepMatchesFiniteDifferences() {
        const auto activation = Network::Activation::Tanh;
        const auto [width, depth, outputCount, sampleCount, copyCount] =
            getCurrentCase<Index, Index, Index, Index, Index>();
        const Matrix x = makeRandomMatrix(sampleCount, 2), y = makeRandomMatrix(outputCount, sampleCount, 1);
        Network network({2, width, depth, outputCount, activation}, Seed(3));
        Layers layers = getLayers(network, depth), velocity = layers;
        for (const double momentum : {0.0, 0.8}) {
            const Matrix residuals = computeOutputs(layers, x, activation) - y;
            forEachWeightDerivative(layers, x, activation, [&](std::size_t l, Index i, const Matrix& derivative) {
                velocity[l](i) = momentum * velocity[l](i) + 2 * residuals.cwiseProduct(derivative).mean();
            });
            network.runTrainingStep(makeBatch(x.replicate(copyCount, 1)), y.replicate(1, copyCount).cast<float>(),
                                    {0.05F, 0.8F});
            for (Index l = 0; l <= depth; ++l)
                VERIFY_NEAR(((layers[l] -= 0.05 * velocity[l]) - network.getLayerWeights(l)).norm(), 0, 1e-5);
        }
    }

    /// Each case specifies the optimizer (true for Adam, false for momentum), the class count for the cross-entropy
    /// loss or 0 for the MSE loss, and the number of copies of the samples.
    void optimizerMatchesReferenceOverFiftySteps_data() {
        addCases<bool, Index, Index>(
            {{true, 0, 1}, {true, 2, 1}, {true, 4, 50}, {false, 0, 1}, {false, 2, 50}, {false, 4, 1}});
    }
    void optimizerMatchesReferenceOverFiftySteps() {
        constexpr double learningRate = 0.01, beta = 0.9, decay = 0.3;
        const auto activation = Network::Activation::Tanh;
        const auto [usesAdam, classCount, copyCount] = getCurrentCase<bool, Index, Index>();
        const Matrix x = makeRandomMatrix(12, 3),
                     y = classCount > 0 ? makeClassLabels(classCount, 12) : makeRandomMatrix(2, 12, 1);
        Network network({3, 5, 2, y.rows(), activation}, Seed(4), 1.5);
        Layers layers = getLayers(network, 2), firstMoments = layers, secondMoments = layers;
        for (Index l = 0; l <= 2; ++l)
            firstMoments[l] = secondMoments[l].setZero();
        for (int step = 1; step <= 50; ++step) {
            const Matrix outputs = computeOutputs(layers, x, activation);
            const Matrix outputGradient = classCount > 0 ? Matrix((computeProbabilities(outputs) - y) / 12)
                                                         : Matrix(2 * (outputs - y) / y.size());
            forEachWeightDerivative(
                Layers(layers), x, activation, [&](std::size_t l, Index i, const Matrix& derivative) {
                    const double gradient = outputGradient.cwiseProduct(derivative).sum();
                    double &m = firstMoments[l](i), &v = secondMoments[l](i);
                    m = beta * m + (usesAdam ? 1 - beta : 1) * gradient;
                    v = 0.98 * v + 0.02 * gradient * gradient;
                    const double update =
                        usesAdam ? m / (1 - std::pow(beta, step)) / (std::sqrt(v / (1 - std::pow(0.98, step))) + 1e-8)
                                 : m;
                    layers[l](i) -= learningRate * (update + decay * layers[l](i));
                });
            network.runTrainingStep(makeBatch(x.replicate(copyCount, 1)), y.replicate(1, copyCount).cast<float>(),
                                    {float(learningRate), float(beta), float(decay), usesAdam ? Adam : Momentum,
                                     classCount > 0 ? Loss::CrossEntropy : Loss::SquaredError});
        }
        for (Index l = 0; l <= 2; ++l)
            VERIFY_NEAR((layers[l] - network.getLayerWeights(l)).norm(), 0, 5e-5);
    }

    void crossEntropyIsAccurateForExtremeLogits() {
        const auto computeCrossEntropy = [](const MatrixX<float>& logits, const MatrixX<float>& y) {
            return computeMeanLoss(Loss::CrossEntropy, logits, y);
        };
        const Matrix logits = makeRandomMatrix(4, 9), y = makeClassLabels(4, 9);
        VERIFY_NEAR(computeCrossEntropy(logits.cast<float>(), y.cast<float>()),
                    -(y.array() * computeProbabilities(logits).array().log()).sum() / 9, 1e-6);
        VERIFY_NEAR(computeCrossEntropy(MatrixX<float>{{60}, {0}, {0}}, MatrixX<float>{{1}, {0}, {0}}) / std::exp(-60),
                    2, 1e-9);
        VERIFY_NEAR(computeCrossEntropy(MatrixX<float>{{-2000, 0}}, MatrixX<float>{{1, 0}}), (2000 + std::log(2)) / 2,
                    1e-9);
    }

    void crossEntropyGradientIsAccurateForConfidentPrediction() {
        MatrixX<float> logits{{30}, {0}, {0}}, labels{{1}, {0}, {0}};
        gac::computeLossGradient(Loss::CrossEntropy, {logits.data(), 3, 1}, labels.data(), 1);
        VERIFY_NEAR(logits(0) / std::exp(-30), -2, 1e-5);
    }

    void targetStandardizationDoesNotChangeProbabilities() {
        const SweepResults plain = runSweep(makeCrossEntropyExperiment()),
                           standardized = runSweep(makeCrossEntropyExperiment({"data.standardize_target=true"}));
        VERIFY_NEAR(getMeans(standardized, "train_mse")[0], getMeans(plain, "train_mse")[0], 1e-12);
        QCOMPARE(getMeans(standardized, "test_error"), getMeans(plain, "test_error"));
        QCOMPARE_LT(getMeans(plain, "test_error")[0], 0.35);
    }

    void crossEntropyRejectsNoiseTargetMeasure() {
        const Diagnostic reason = runSweep(makeCrossEntropyExperiment()).getMissingReason(0, getMeasure("genp_rx"));
        QCOMPARE(reason.code, DiagnosticCode::NotApplicable);
        VERIFY_CONTAINS(reason.message, "noise target");
    }

    void crossEntropyRejectsRegressionTask() {
        const Diagnostic reason =
            runSweep(makeCrossEntropyExperiment({"data.target=sine"})).getMissingReason(0, &trainMseMeasure);
        QCOMPARE(reason.code, DiagnosticCode::NotApplicable);
        VERIFY_CONTAINS(reason.message, "classification task");
    }

    void trainingCurveFinalValueEqualsSweepMedian() {
        const Study study =
            parseStudy("'data': {'target': 'halves', 'd': 3}, 'model': {'family': 'mlp', 'epochs': 1003}, 'seeds': 5,"
                       "'measures': ['gac_final', 'test_error'], 'panels': [{'kind': 'training'}]");
        const SweepResults results = runSweep(study.activeExperiment());
        const Figure figure = composeFitFigure(study, study.panels[0], getSourceCache());
        for (const auto& [name, measure] :
             {std::pair{"GAC", &gacFinalMeasure}, {"Test misclassification rate", &testErrorMeasure}}) {
            const Series& series = *std::ranges::find(figure.series, name, &Series::name);
            QCOMPARE(series.x.back(), 1003);
            QCOMPARE(series.y.back(), results.getSummary(0, measure).median);
            QCOMPARE(series.low.back(), results.getSummary(0, measure).q25);
        }
    }

    void warmStartCopiesWeightsOfNarrowerNetwork() {
        const Network narrow({3, 4, 2, 2, Network::Activation::Relu}, Seed(1));
        Network wide({3, 20, 2, 2, Network::Activation::Relu}, Seed(2));
        wide.copyWeightsFrom(narrow);
        QVERIFY(wide.getLayerWeights(0).topRows(4) == narrow.getLayerWeights(0));
        QVERIFY(wide.getLayerWeights(2).leftCols(4) == narrow.getLayerWeights(2).leftCols(4));
    }

    void warmStartAppliesOnlyBelowInterpolationThreshold() {
        const std::string json = "'data': {'n': 40, 'd': 2}, 'model': {'family': 'mlp', 'epochs': 20},"
                                 "'sweep': {'parameter': 'model.width', 'values': [2, 6, 30]}";
        const std::vector<double> coldStartMse = getMeans(runSweep(parseExperiment(json)), "train_mse");
        const std::vector<double> warmStartMse =
            getMeans(runSweep(parseExperiment(json, {"model.warm_start_widths=2,4,6"})), "train_mse");
        QCOMPARE(warmStartMse[0], coldStartMse[0]);
        QCOMPARE_NE(warmStartMse[1], coldStartMse[1]);
        QCOMPARE(warmStartMse[2], coldStartMse[2]);
        QCOMPARE(
            getMeans(runSweep(parseExperiment(json, {"model.warm_start_widths=2,4,6", "sweep.values=6"})), "train_mse"),
            std::vector<double>{warmStartMse[1]});
    }

    void divergenceDiagnosticIncludesEpoch() {
        const SweepResults results =
            runSweep(parseExperiment("'data': {'n': 30, 'd': 5}, 'model': {'family': 'mlp', 'learning_rate': 50}"));
        QCOMPARE(results.getSummary(0, &testMseMeasure).count, 0);
        const Diagnostic reason = results.getMissingReason(0, &gacMeasure);
        QCOMPARE(reason.code, DiagnosticCode::TrainingDiverged);
        VERIFY_CONTAINS(reason.formatReason(), "by epoch 5");
    }
};

const bool networkRegistered = registerSuite<NetworkTest>();

} // namespace gac::test

#include "network_test.moc"
