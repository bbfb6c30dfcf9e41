#pragma once

#include "core/math/random.h"
#include "core/models/network/loss.h"

namespace gac {

/// A matrix with one column per sample. Its last row is all ones, and multiplies the biases.
using SampleBatch = Eigen::Ref<const MatrixX<float>>;

/// Converts `rows`, which has one row per sample, to the layout of a SampleBatch.
MatrixX<float> makeBatch(const Matrix& rows);

/// The update rule for the weights θ, given the gradient g. Both algorithms also subtract learningRate × weightDecay ×
/// θ from θ.
struct OptimizerOptions {
    enum class Algorithm {
        Momentum, ///< Updates v = momentum × v + g, then θ −= learningRate × v.
        Adam,     ///< Uses β₁ = momentum, β₂ = 0.98, ε = 1e-8 and bias correction.
    };

    float learningRate, momentum, weightDecay = 0;
    Algorithm algorithm = Algorithm::Momentum;
    Loss loss = Loss::SquaredError;

    auto operator<=>(const OptimizerOptions&) const = default;
};

/// A fully connected float32 network with linear outputs, including its optimizer state and work buffers.
class Network {
public:
    enum class Activation { Relu, Tanh };
    struct Architecture {
        Index inputCount, width, depth, outputCount;
        Activation activation;

        double countParameters() const {
            return double(width * (inputCount + 1) + (depth - 1) * width * (width + 1) + outputCount * (width + 1));
        }
    };

    /// Initializes the weights to `scale` × N(0, 1/fan-in) and the biases to 0. For a given `seed`, each unit uses the
    /// same random stream at every width.
    Network(const Architecture& architecture, Seed seed, double scale = 1);

    /// Copies all weights of `narrower` into the first units of this network.
    void copyWeightsFrom(const Network& narrower);

    /// Performs one optimizer step on `batch`. `responses` has one column per sample. Every call on a network must use
    /// the same `optimizer.algorithm`.
    void runTrainingStep(const SampleBatch& batch, const SampleBatch& responses, const OptimizerOptions& optimizer);

    MatrixX<float> predict(const SampleBatch& batch);

    /// Returns the inner products of the Jacobians of the samples in `batch`. They are summed layer by layer, without
    /// forming the Jacobians.
    Matrix computeTangentKernel(const SampleBatch& batch);

    /// Returns the weights of `layer` (0 to depth), with one row per unit and the bias in the last column.
    Matrix getLayerWeights(Index layer) const;

private:
    /// The weights or gradients of a network, as one matrix per layer. A hidden layer has one row per unit, split into
    /// blocks of units that are concatenated horizontally, so that each block is contiguous in memory. The last matrix
    /// is the output layer, with one column per output.
    using Weights = std::vector<MatrixX<float>>;

    /// The buffers for one thread's chunk of a batch. `deltas` holds the gradient of the loss with respect to each
    /// unit's pre-activation.
    struct Workspace {
        std::vector<MatrixX<float>> activations, deltas;
        MatrixX<float> outputs, partialOutputs;
        Weights gradient; ///< The chunk's gradient. It is empty in workspace 0, which accumulates into `gradient_`.
    };

    template <class Visit>
    void forEachChunk(Index sampleCount, Visit visit);
    template <class Visit>
    void forEachUnitBlock(Index layer, Index sampleCount, Visit visit) const;
    SampleBatch getLayerInput(Index layer, const SampleBatch& samples, const Workspace& workspace) const;
    void runForwardPass(const SampleBatch& samples, Workspace& workspace);
    void runBackwardPass(const SampleBatch& samples, Workspace& workspace, Weights& gradient,
                         const OptimizerOptions* firstLayerOptimizer);
    void updateWeights(Index layer, IndexRange entries, const OptimizerOptions& optimizer);
    Index getLayerInputCount(Index layer) const { return 1 + (layer == 0 ? architecture_.inputCount : paddedWidth_); }
    Eigen::Ref<MatrixX<float>> getWeightBlock(Weights& weights, Index layer, IndexRange units) const;
    MatrixX<float> getHiddenWeights(Index layer) const;
    void setHiddenWeights(Index layer, const MatrixX<float>& weights);

    Architecture architecture_;
    Index paddedWidth_; ///< The width, padded to a multiple of the SIMD vector length with zero-weight units.
    Weights weights_;
    Weights gradient_; ///< The accumulated gradient. Between steps it holds the momentum term, or 0 for Adam.
    Weights firstMoments_, secondMoments_; ///< Adam's moving averages of the gradient and its square.
    Index stepCount_ = 0;
    std::vector<Workspace> workspaces_;
};

} // namespace gac
