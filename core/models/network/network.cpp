#include "core/models/network/network.h"

#include "core/math/gemm.h"

#include <bit>
#include <cassert>

namespace gac {
namespace {

// The forward and backward passes process blocks of `unitBlockSize` units and `sampleBlockSize` samples, so that each
// block's output is still in the CPU cache when it is read.
constexpr Index unitBlockSize = 96, sampleBlockSize = 192;
constexpr Index vectorLength = 16;

/// The minimum number of arithmetic operations per thread, which take about 10 µs.
constexpr double minOperationsPerThread = 1e6;
constexpr double maxChunkCount = 16, maxGradientEntryCount = 16e6;

using FloatMatrixRef = Eigen::Ref<MatrixX<float>>;

/// Multiplies `values` elementwise by the derivative of `activation`, which is computed from its outputs `activations`.
template <class Values, class Activations>
void multiplyByActivationDerivative(Values&& values, const Activations& activations, Network::Activation activation) {
    using T = typename Activations::Scalar;
    for (Index j = 0; j < values.cols(); ++j) {
        T* __restrict value = &values(0, j);
        const T* __restrict output = activations.col(j).data();
        for (Index i = 0; i < values.rows(); ++i)
            value[i] *= activation == Network::Activation::Relu ? T(output[i] > 0) : 1 - output[i] * output[i];
    }
}

std::vector<MatrixX<float>> makeZeroWeights(const std::vector<MatrixX<float>>& layers) {
    std::vector<MatrixX<float>> zeros(layers.size());
    for (std::size_t l = 0; l < layers.size(); ++l)
        zeros[l] = evaluateInParallel(MatrixX<float>::Zero(layers[l].rows(), layers[l].cols()));
    return zeros;
}

} // namespace

MatrixX<float> makeBatch(const Matrix& rows) {
    MatrixX<float> batch = evaluateInParallel(MatrixX<float>::Ones(rows.cols() + 1, rows.rows()));
    assignInParallel(batch.topRows(rows.cols()), rows.transpose().cast<float>());
    return batch;
}

Network::Network(const Architecture& architecture, Seed seed, double scale)
    : architecture_(architecture), paddedWidth_(countBlocks(architecture.width, vectorLength) * vectorLength),
      weights_(architecture.depth + 1) {
    const auto sampleWeights = [&](Index layer, Index unit, Index fanIn) -> VectorX<float> {
        throwIfCancelled();
        RandomStream stream(seed, RandomStreamId::Weights, layer << 32 | unit);
        return (scale * stream.generateNormalVector(fanIn) / std::sqrt(double(fanIn))).cast<float>();
    };
    for (Index l = 0; l < architecture.depth; ++l) {
        MatrixX<float> weights = evaluateInParallel(MatrixX<float>::Zero(paddedWidth_, getLayerInputCount(l)));
        const Index fanIn = l == 0 ? architecture.inputCount : architecture.width;
        for (Index unit = 0; unit < architecture.width; ++unit)
            weights.row(unit).head(fanIn) = sampleWeights(l, unit, fanIn);
        setHiddenWeights(l, weights);
    }
    weights_.back().setZero(paddedWidth_ + 1, architecture.outputCount);
    for (Index output = 0; output < architecture.outputCount; ++output)
        weights_.back().col(output).head(architecture.width) =
            sampleWeights(architecture.depth, output, architecture.width);
    gradient_ = makeZeroWeights(weights_);
}

FloatMatrixRef Network::getWeightBlock(Weights& weights, Index layer, IndexRange units) const {
    return weights[layer].block(0, units.start / unitBlockSize * getLayerInputCount(layer), units.size,
                                getLayerInputCount(layer));
}

MatrixX<float> Network::getHiddenWeights(Index layer) const {
    MatrixX<float> weights = allocateMatrix<float>(paddedWidth_, getLayerInputCount(layer));
    forEachBlock(paddedWidth_, unitBlockSize, [&](IndexRange units) {
        weights.middleRows(units.start, units.size) =
            weights_[layer].block(0, units.start / unitBlockSize * weights.cols(), units.size, weights.cols());
    });
    return weights;
}

void Network::setHiddenWeights(Index layer, const MatrixX<float>& weights) {
    weights_[layer] = evaluateInParallel(MatrixX<float>::Zero(
        std::min(paddedWidth_, unitBlockSize), countBlocks(paddedWidth_, unitBlockSize) * weights.cols()));
    forEachBlock(paddedWidth_, unitBlockSize, [&](IndexRange units) {
        getWeightBlock(weights_, layer, units) = weights.middleRows(units.start, units.size);
    });
}

void Network::copyWeightsFrom(const Network& narrower) {
    assert(narrower.architecture_.width <= architecture_.width);
    assert(narrower.architecture_.depth == architecture_.depth);
    const Index width = narrower.architecture_.width;
    for (Index l = 0; l < architecture_.depth; ++l) {
        const Index fanIn = l == 0 ? architecture_.inputCount : width;
        const MatrixX<float> trained = narrower.getHiddenWeights(l);
        MatrixX<float> weights = getHiddenWeights(l);
        weights.topLeftCorner(width, fanIn) = trained.topLeftCorner(width, fanIn);
        weights.topRightCorner(width, 1) = trained.topRightCorner(width, 1);
        setHiddenWeights(l, weights);
    }
    weights_.back().topRows(width) = narrower.weights_.back().topRows(width);
    weights_.back().bottomRows(1) = narrower.weights_.back().bottomRows(1);
}

/// Splits `sampleCount` samples into chunks that run in parallel, and calls `visit(chunkIndex, sampleRange)` for each
/// block of each chunk. The chunk count depends only on `sampleCount` and the parameter count, so that sums over
/// samples round identically for any thread count.
template <class Visit>
void Network::forEachChunk(Index sampleCount, Visit visit) {
    // A chunk needs `minChunkSize` samples to amortize the cost of summing the per-chunk gradients.
    constexpr double minChunkSize = 240;
    const double weightCount = architecture_.countParameters();
    const double chunkLimit =
        std::min({maxChunkCount, double(sampleCount) / minChunkSize, maxGradientEntryCount / weightCount,
                  weightCount * double(sampleCount) / minOperationsPerThread});
    const auto chunkCount = Index(std::bit_floor(unsigned(std::max(chunkLimit, 1.0))));
    while (std::ssize(workspaces_) < chunkCount) {
        Workspace& workspace = workspaces_.emplace_back();
        workspace.activations.assign(architecture_.depth,
                                     MatrixX<float>::Ones(paddedWidth_ + vectorLength, sampleBlockSize));
        workspace.deltas.resize(architecture_.depth);
        for (Index l = 1; l < architecture_.depth; ++l)
            workspace.deltas[l].resize(paddedWidth_, sampleBlockSize);
        workspace.outputs.resize(architecture_.outputCount, sampleBlockSize);
        workspace.partialOutputs.resize(workspace.outputs.size(), countBlocks(paddedWidth_, unitBlockSize));
    }
    const Index chunkSize = countBlocks(sampleCount, chunkCount);
    forEachBlockInParallel(sampleCount, chunkSize, [&](IndexRange chunk) {
        forEachBlock(chunk.size, countBlocks(chunk.size, countBlocks(chunk.size, sampleBlockSize)),
                     [&](IndexRange range) {
                         visit(chunk.start / chunkSize, IndexRange{chunk.start + range.start, range.size});
                     });
    });
}

template <class Visit>
void Network::forEachUnitBlock(Index layer, Index sampleCount, Visit visit) const {
    if (double(weights_[layer].size() * sampleCount) > 2 * minOperationsPerThread && getIdleThreadCount() > 0)
        forEachBlockInParallel(paddedWidth_, unitBlockSize, visit);
    else
        forEachBlock(paddedWidth_, unitBlockSize, visit);
}

SampleBatch Network::getLayerInput(Index layer, const SampleBatch& samples, const Workspace& workspace) const {
    if (layer == 0)
        return samples;
    return workspace.activations[layer - 1].topLeftCorner(paddedWidth_ + 1, samples.cols());
}

void Network::runForwardPass(const SampleBatch& samples, Workspace& workspace) {
    assert(samples.rows() == architecture_.inputCount + 1 && samples.cols() <= sampleBlockSize);
    const Index sampleCount = samples.cols(), outputCount = architecture_.outputCount;
    for (Index l = 0; l < architecture_.depth; ++l) {
        const SampleBatch input = getLayerInput(l, samples, workspace);
        forEachUnitBlock(l, sampleCount, [&](IndexRange units) {
            auto values = workspace.activations[l].block(units.start, 0, units.size, sampleCount);
            multiplyMatrices<float>(values, getWeightBlock(weights_, l, units), input);
            if (architecture_.activation == Activation::Relu)
                values = values.cwiseMax(0.0F);
            else
                values = values.array().tanh();
            if (l + 1 < architecture_.depth)
                return;
            const auto readout = weights_.back().middleRows(units.start, units.size);
            float* const partial = workspace.partialOutputs.col(units.start / unitBlockSize).data();
            if (outputCount == 1)
                multiplyMatrices<float>(MatrixX<float>::Map(partial, sampleCount, 1), values.transpose(), readout);
            else
                multiplyMatrices<float>(MatrixX<float>::Map(partial, outputCount, sampleCount), readout.transpose(),
                                        values);
        });
    }
    auto sums = VectorX<float>::Map(workspace.outputs.data(), outputCount * sampleCount);
    workspace.outputs.leftCols(sampleCount).colwise() = weights_.back().row(paddedWidth_).transpose();
    for (const auto& partial : workspace.partialOutputs.colwise())
        sums += partial.head(sums.size());
}

/// Backpropagates the output gradient in `workspace.outputs`, and adds the weight gradients to `gradient`. If
/// `firstLayerOptimizer` is not null, updates the first layer while it is in the CPU cache. This is safe because
/// backpropagation does not read that layer's weights.
void Network::runBackwardPass(const SampleBatch& samples, Workspace& workspace, Weights& gradient,
                              const OptimizerOptions* firstLayerOptimizer) {
    const Index sampleCount = samples.cols();
    const auto outputGradient = workspace.outputs.leftCols(sampleCount);
    for (Index l = architecture_.depth - 1; l >= 0; --l) {
        const SampleBatch input = getLayerInput(l, samples, workspace);
        forEachUnitBlock(l, sampleCount, [&](IndexRange units) {
            const auto getUnitRows = [&](MatrixX<float>& matrix) { return matrix.middleRows(units.start, units.size); };
            const auto values = workspace.activations[l].block(units.start, 0, units.size, sampleCount);
            Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, 0, unitBlockSize, sampleBlockSize> localDeltas(
                units.size, sampleCount);
            FloatMatrixRef deltas = l == 0 ? FloatMatrixRef(localDeltas)
                                           : FloatMatrixRef(getUnitRows(workspace.deltas[l]).leftCols(sampleCount));
            if (l + 1 == architecture_.depth) {
                multiplyMatrices<float>(deltas, getUnitRows(weights_.back()), outputGradient);
                multiplyMatrices<float>(getUnitRows(gradient.back()), values, outputGradient.transpose(),
                                        UpdateMode::Add);
            } else {
                forEachBlock(paddedWidth_, unitBlockSize, [&](IndexRange nextUnits) {
                    multiplyMatrices<float>(
                        deltas,
                        getWeightBlock(weights_, l + 1, nextUnits).middleCols(units.start, units.size).transpose(),
                        workspace.deltas[l + 1].block(nextUnits.start, 0, nextUnits.size, sampleCount),
                        nextUnits.start == 0 ? UpdateMode::Assign : UpdateMode::Add);
                });
            }
            multiplyByActivationDerivative(deltas, values, architecture_.activation);
            multiplyMatrices<float>(getWeightBlock(gradient, l, units), deltas, input.transpose(), UpdateMode::Add);
            if (l == 0 && firstLayerOptimizer)
                updateWeights(0, {units.start * input.rows(), weights_[0].rows() * input.rows()}, *firstLayerOptimizer);
        });
    }
    gradient.back().bottomRows(1) += outputGradient.rowwise().sum().transpose();
}

void Network::updateWeights(Index layer, IndexRange entries, const OptimizerOptions& optimizer) {
    const auto mapEntries = [&](Weights& layers) {
        return VectorX<float>::Map(layers[layer].data() + entries.start, entries.size);
    };
    for (Workspace& workspace : workspaces_) {
        if (workspace.gradient.empty())
            continue;
        mapEntries(gradient_) += mapEntries(workspace.gradient);
        mapEntries(workspace.gradient).setZero();
    }
    float* __restrict weight = mapEntries(weights_).data();
    float* __restrict gradient = mapEntries(gradient_).data();
    const float decayFactor = 1 - optimizer.learningRate * optimizer.weightDecay, learningRate = optimizer.learningRate,
                momentum = optimizer.momentum;
    if (optimizer.algorithm == OptimizerOptions::Algorithm::Momentum) {
        for (Index i = 0; i < entries.size; ++i) {
            weight[i] = decayFactor * weight[i] - learningRate * gradient[i];
            gradient[i] *= momentum;
        }
        return;
    }
    constexpr float beta2 = 0.98F, epsilon = 1e-8F;
    const auto computeBiasCorrection = [&](double beta) { return float(1 / (1 - std::pow(beta, double(stepCount_)))); };
    const float stepSize = learningRate * computeBiasCorrection(momentum),
                secondMomentCorrection = computeBiasCorrection(beta2);
    float* __restrict mean = mapEntries(firstMoments_).data();
    float* __restrict meanSquare = mapEntries(secondMoments_).data();
#pragma omp simd
    for (Index i = 0; i < entries.size; ++i) {
        mean[i] += (1 - momentum) * (gradient[i] - mean[i]);
        meanSquare[i] += (1 - beta2) * (gradient[i] * gradient[i] - meanSquare[i]);
        weight[i] = decayFactor * weight[i] -
                    stepSize * mean[i] / (std::sqrt(secondMomentCorrection * meanSquare[i]) + epsilon);
        gradient[i] = 0;
    }
}

void Network::runTrainingStep(const SampleBatch& batch, const SampleBatch& responses,
                              const OptimizerOptions& optimizer) {
    assert(responses.rows() == architecture_.outputCount && responses.cols() == batch.cols());
    if (++stepCount_ == 1 && optimizer.algorithm == OptimizerOptions::Algorithm::Adam)
        firstMoments_ = secondMoments_ = makeZeroWeights(weights_);
    assert(firstMoments_.empty() == (optimizer.algorithm == OptimizerOptions::Algorithm::Momentum));
    const bool isSingleBlock = batch.cols() <= sampleBlockSize;
    forEachChunk(batch.cols(), [&](Index chunkIndex, IndexRange range) {
        Workspace& workspace = workspaces_[chunkIndex];
        if (chunkIndex > 0 && workspace.gradient.empty())
            workspace.gradient = makeZeroWeights(weights_);
        const auto samples = batch.middleCols(range.start, range.size);
        runForwardPass(samples, workspace);
        computeLossGradient(optimizer.loss, {workspace.outputs.data(), architecture_.outputCount, range.size},
                            responses.col(range.start).data(), batch.cols());
        runBackwardPass(samples, workspace, chunkIndex == 0 ? gradient_ : workspace.gradient,
                        isSingleBlock ? &optimizer : nullptr);
    });
    for (Index l = isSingleBlock ? 1 : 0; l <= architecture_.depth; ++l)
        forEachBlockInParallel(weights_[l].size(), getColumnsPerCacheBlock(1),
                               [&](IndexRange entries) { updateWeights(l, entries, optimizer); });
}

MatrixX<float> Network::predict(const SampleBatch& batch) {
    MatrixX<float> predictions(architecture_.outputCount, batch.cols());
    forEachChunk(batch.cols(), [&](Index chunkIndex, IndexRange range) {
        runForwardPass(batch.middleCols(range.start, range.size), workspaces_[chunkIndex]);
        predictions.middleCols(range.start, range.size) = workspaces_[chunkIndex].outputs.leftCols(range.size);
    });
    return predictions;
}

Matrix Network::getLayerWeights(Index layer) const {
    assert(layer >= 0 && layer <= architecture_.depth);
    const Index width = architecture_.width, fanIn = layer == 0 ? architecture_.inputCount : width;
    const auto removePadding = [&](const auto& padded) {
        Matrix weights = allocateMatrix(padded.rows(), fanIn + 1);
        assignInParallel(weights, padded.leftCols(fanIn).template cast<double>());
        weights.rightCols(1) = padded.rightCols(1).template cast<double>();
        return weights;
    };
    return layer < architecture_.depth ? removePadding(getHiddenWeights(layer).topRows(width))
                                       : removePadding(weights_.back().transpose());
}

// Each layer adds (the inner product of its inputs) × (the inner product of the output gradients with respect to its
// units) to the tangent kernel.
Matrix Network::computeTangentKernel(const SampleBatch& batch) {
    const Index depth = architecture_.depth, width = architecture_.width, sampleCount = batch.cols();
    std::vector<Matrix> activations(depth, Matrix(sampleCount, width));
    forEachChunk(sampleCount, [&](Index chunkIndex, IndexRange range) {
        runForwardPass(batch.middleCols(range.start, range.size), workspaces_[chunkIndex]);
        for (Index l = 0; l < depth; ++l)
            activations[l].middleRows(range.start, range.size) =
                workspaces_[chunkIndex].activations[l].topLeftCorner(width, range.size).transpose().cast<double>();
    });
    std::vector<Matrix> inputProducts{computeGramMatrix(Matrix(batch.transpose().cast<double>()))};
    for (const Matrix& layer : activations)
        inputProducts.emplace_back(computeGramMatrix(layer).array() + 1);

    const Matrix readout = weights_.back().topRows(width).cast<double>();
    const auto computeLastLayerDeltas = [&](const Vector& outgoingWeights) {
        Matrix deltas = outgoingWeights.transpose().replicate(sampleCount, 1);
        multiplyByActivationDerivative(deltas, activations.back(), architecture_.activation);
        return deltas;
    };
    // In the last hidden layer, the sum over outputs reduces to the norm of each unit's outgoing weights.
    Matrix kernel =
        double(architecture_.outputCount) * inputProducts[depth] +
        inputProducts[depth - 1].cwiseProduct(computeGramMatrix(computeLastLayerDeltas(readout.rowwise().norm())));
    std::vector<Matrix> upperWeights;
    for (Index l = 1; l < depth; ++l)
        upperWeights.push_back(getLayerWeights(l));
    for (Index output = 0; depth > 1 && output < architecture_.outputCount; ++output) {
        Matrix deltas = computeLastLayerDeltas(readout.col(output));
        for (Index l = depth - 2; l >= 0; --l) {
            deltas = computeProduct(deltas, upperWeights[l].leftCols(width));
            multiplyByActivationDerivative(deltas, activations[l], architecture_.activation);
            kernel += inputProducts[l].cwiseProduct(computeGramMatrix(deltas));
        }
    }
    return kernel;
}

} // namespace gac
