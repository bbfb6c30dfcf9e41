#include "core/base/format.h"
#include "core/kernels/stored_kernel.h"
#include "core/models/network/network.h"
#include "core/models/training.h"

#include <numeric>

namespace gac {
namespace keys {
constexpr SettingKey<Index> width{"model.width"}, depth{"model.depth"}, epochs{"model.epochs"},
    batches{"model.batches"}, gacEvery{"model.gac_every"}, gacSamples{"model.gac_samples"};
constexpr SettingKey<double> weightDecay{"model.weight_decay"}, initScale{"model.init_scale"};
constexpr SettingKey<std::string> optimizer{"model.optimizer"};
constexpr SettingKey<std::vector<double>> warmStartWidths{"model.warm_start_widths"};
} // namespace keys

namespace {

struct NetworkOptions {
    explicit NetworkOptions(const Settings& settings)
        : width(settings[keys::width]), depth(settings[keys::depth]), epochCount(settings[keys::epochs]),
          batchCount(settings[keys::batches]), gacInterval(settings[keys::gacEvery]),
          gacSampleCount(settings[keys::gacSamples]), initScale(settings[keys::initScale]),
          optimizer{float(settings[keys::learningRate]), float(settings[keys::momentum]),
                    float(settings[keys::weightDecay]),
                    settings[keys::optimizer] == "adam" ? OptimizerOptions::Algorithm::Adam
                                                        : OptimizerOptions::Algorithm::Momentum,
                    settings[keys::loss] == "mse" ? Loss::SquaredError : Loss::CrossEntropy},
          activation(settings[keys::activation] == "relu" ? Network::Activation::Relu : Network::Activation::Tanh),
          warmStartWidths(settings.getValueOr(keys::warmStartWidths)) {}

    Network::Architecture makeArchitecture(Index inputCount, Index outputCount) const {
        return {inputCount, width, depth, outputCount, activation};
    }
    auto operator<=>(const NetworkOptions&) const = default;

    Index width, depth, epochCount, batchCount, gacInterval, gacSampleCount;
    double initScale;
    OptimizerOptions optimizer;
    Network::Activation activation;
    std::vector<double> warmStartWidths;
};

std::unique_ptr<KernelForm> makeTangentKernel(Network& network, const SampleBatch& samples) {
    return std::make_unique<StoredKernel>(blocksOf(network.computeTangentKernel(samples)),
                                          KernelForm::Structure::Semidefinite);
}

class NetworkTrainer : public Trainer {
public:
    using Batches = PerSplit<MatrixX<float>>;

    NetworkTrainer(std::shared_ptr<Network> network, const Batches& x, const Dataset& data, ResponseKind target,
                   const NetworkOptions& options)
        : network_(std::move(network)), x_(x), y_(data.getResponses(target)), seed_(data.seed), options_(options) {
        const bool usesCrossEntropy = options.optimizer.loss == Loss::CrossEntropy;
        if (usesCrossEntropy && data.task != TaskType::Classification)
            throw MeasureUnavailableError(
                Diagnostic{DiagnosticCode::NotApplicable,
                           "model.loss = cross_entropy requires a classification task, got regression",
                           "set model.loss = mse",
                           keys::loss,
                           {{"Use MSE loss", keys::loss, "mse"}}});
        if (usesCrossEntropy && target != ResponseKind::Observed)
            throw MeasureUnavailableError(
                DiagnosticCode::NotApplicable,
                "model.loss = cross_entropy requires class labels, but this measure fits a noise target");
        responses_ = (usesCrossEntropy ? data.y : y_).train.transpose().cast<float>();
        if (usesCrossEntropy)
            responseMean_ = data.responseScaling.observed.mean;
        if (options.batchCount > data.trainRowCount())
            throw MeasureUnavailableError(DiagnosticCode::TooFewSamples,
                                          formatText("{} = {} exceeds the number of training samples, {}",
                                                     keys::batches, options.batchCount, data.trainRowCount()));
        history_.losses = {computeTrainingLoss()};
    }

    void trainToStep(Index epochCount, const RecordingOptions& recording) override {
        // An uninterrupted run records only multiples of `gacInterval`, so remove the previous call's final record.
        if (epoch_ < epochCount && epoch_ % options_.gacInterval != 0)
            removeLastRecord();
        const Index rowCount = responses_.cols(), batchCount = options_.batchCount;
        while (epoch_ < epochCount) {
            throwIfCancelled();
            for (Index batch = 0; batch < batchCount; ++batch) {
                const Index start = batch * rowCount / batchCount, size = (batch + 1) * rowCount / batchCount - start;
                network_->runTrainingStep(x_.train.middleCols(start, size), responses_.middleCols(start, size),
                                          options_.optimizer);
            }
            ++epoch_;
            if (epoch_ % options_.gacInterval == 0 || epoch_ == epochCount)
                recordStep(
                    "epoch", epoch_, computeTrainingLoss(), [this] { return makeSubsampledKernel(); }, recording);
        }
        if (onTrained)
            onTrained();
    }

    Matrix computeResiduals(Split split) override {
        MatrixX<float> outputs = network_->predict(x_[split]);
        applyOutputActivation(options_.optimizer.loss, {outputs.data(), outputs.rows(), outputs.cols()});
        Matrix residuals = y_[split] - outputs.transpose().cast<double>();
        if (responseMean_.size() > 0)
            residuals.rowwise() += responseMean_;
        return residuals;
    }

    std::unique_ptr<KernelForm> computeKernel() override { return makeTangentKernel(*network_, x_.train); }

    std::function<void()> onTrained;

private:
    double computeTrainingLoss() const {
        return computeMeanLoss(options_.optimizer.loss, network_->predict(x_.train), responses_);
    }

    std::unique_ptr<KernelForm> makeSubsampledKernel() const {
        std::vector<Index> rows(responses_.cols());
        std::iota(rows.begin(), rows.end(), 0);
        RandomStream stream(seed_, RandomStreamId::KernelRows, epoch_);
        MatrixX<float> samples(x_.train.rows(), std::min(options_.gacSampleCount, responses_.cols()));
        for (Index i = 0; i < samples.cols(); ++i)
            samples.col(i) = x_.train.col(stream.sampleWithoutReplacement(std::span(rows), i));
        return makeTangentKernel(*network_, samples);
    }

    std::shared_ptr<Network> network_;
    const Batches& x_;
    const TrainTestMatrices& y_;
    MatrixX<float> responses_;
    /// The mean that was subtracted from `y_`. It is set only for cross-entropy, whose predictions are not centered.
    Eigen::RowVectorXd responseMean_;
    Seed seed_;
    NetworkOptions options_;
    Index epoch_ = 0;
};

class NetworkFitter : public TrainingFitter {
public:
    explicit NetworkFitter(const Dataset& data)
        : TrainingFitter(keys::epochs), data_(data), x_{makeBatch(data.x.train), makeBatch(data.x.test)} {}

    void invalidateResponses() override {
        TrainingFitter::invalidateResponses();
        warmStarts_ = {};
    }

private:
    bool canResumeTraining(const Settings& settings) const override {
        return NetworkOptions(settings).warmStartWidths.empty();
    }

    std::unique_ptr<Trainer> createTrainer(const Settings& settings, ResponseKind target) override {
        return makeTrainer(NetworkOptions(settings), target);
    }

    std::unique_ptr<Trainer> makeTrainer(const NetworkOptions& options, ResponseKind target) {
        const TrainTestMatrices& y = data_.getResponses(target);
        const auto architecture = options.makeArchitecture(data_.featureCount(), y.train.cols());
        const auto network = std::make_shared<Network>(architecture, data_.seed, options.initScale);
        NetworkOptions narrower = options;
        narrower.width = 0;
        for (const double width : options.warmStartWidths)
            if (Index(width) < options.width)
                narrower.width = std::max(narrower.width, Index(width));
        if (narrower.width > 0 && architecture.countParameters() < double(y.train.size()))
            network->copyWeightsFrom(getWarmStartNetwork(narrower, target));
        auto trainer = std::make_unique<NetworkTrainer>(network, x_, data_, target, options);
        if (std::ranges::count(options.warmStartWidths, double(options.width)) > 0)
            trainer->onTrained = [this, network, options, target] { warmStarts_[target][options] = network; };
        return trainer;
    }

    const Network& getWarmStartNetwork(const NetworkOptions& options, ResponseKind target) {
        if (!warmStarts_[target].contains(options))
            makeTrainer(options, target)->trainToStep(options.epochCount, {});
        return *warmStarts_[target].at(options);
    }

    const Dataset& data_;
    NetworkTrainer::Batches x_;
    PerResponseKind<std::map<NetworkOptions, std::shared_ptr<const Network>>> warmStarts_;
};

FitCost estimateNetworkCost(const Settings& settings, const DataShape& shape, FitRequirements) {
    const NetworkOptions options(settings);
    // Increase the output count and the width to account for padding to the SIMD vector length.
    auto architecture = options.makeArchitecture(shape.featureCount, shape.outputCount + 8);
    architecture.width += 16;
    const double weightCount = architecture.countParameters();
    const double stateBytes = options.optimizer.algorithm == OptimizerOptions::Algorithm::Adam ? 12 * weightCount : 0;
    const auto sampleCount = double(std::min(options.gacSampleCount, shape.trainRowCount));
    const double epochSeconds =
        3e-11 * weightCount * double(shape.trainRowCount) + 3e-10 * weightCount * double(options.batchCount);
    const double kernelSeconds =
        1e-5 + 1e-10 * sampleCount * sampleCount * double(architecture.width * architecture.depth);
    return {double(options.epochCount) * (epochSeconds + kernelSeconds / double(options.gacInterval)),
            std::min(84 * weightCount, 24 * weightCount + 7e7) + stateBytes +
                8 * sampleCount * double(architecture.depth + 3) * (sampleCount + double(architecture.width))};
}

Parameter makeIntegerParameter(SettingKey<Index> key, std::string label, double initial, Interval domain,
                               Interval slider, std::string help) {
    return {.key = key,
            .label = std::move(label),
            .defaultValue = initial,
            .domain = domain,
            .slider = {slider.low, slider.high, slider.high > 10 ? Spacing::Log : Spacing::Linear},
            .help = std::move(help)};
}

} // namespace

extern const ModelFamily networkFamily{
    .key = "mlp",
    .label = "Neural network",
    .formula = "K = ⟨∂f(x)/∂θ, ∂f(x′)/∂θ⟩, over all weights and outputs",
    .help = "A fully connected float32 network with linear outputs, trained by gradient descent with momentum or by "
            "Adam. Weights are initialized to N(0, 1/fan-in) times the initial scale, and biases to 0. GAC is computed "
            "from the tangent kernel and averaged over training steps, weighted by the loss decrease of each step.",
    .parameters =
        {makeIntegerParameter(keys::width, "Width", 20, {1, 1e6}, {1, 150},
                              "The number of units in each hidden layer."),
         makeIntegerParameter(keys::depth, "Depth", 1, {1, 100}, {1, 4}, "The number of hidden layers."),
         {.key = keys::epochs,
          .label = "Epochs",
          .singularLabel = "epoch",
          .defaultValue = 500.0,
          .domain = {1, 1e8},
          .slider = makeLogSlider(5, 5000),
          .help = "The number of passes over the training samples.",
          .statusMessage = "GAC is averaged over training, so late epochs barely change it. GAC final is the GAC at "
                           "the last epoch."},
         makeLearningRateParameter(0.01, makeLogSlider(1e-4, 1)),
         makeMomentumParameter(0.9),
         {.key = keys::optimizer,
          .label = "Optimizer",
          .defaultValue = "momentum",
          .choices = {"momentum", "adam"},
          .choiceLabels = {"Momentum", "Adam"},
          .help = "Gradient descent with momentum, or Adam with β₁ = the momentum, β₂ = 0.98, ε = 1e-8 and bias "
                  "correction.",
          .isAdvanced = true},
         {.key = keys::loss,
          .label = "Loss",
          .defaultValue = "mse",
          .choices = {"mse", "cross_entropy"},
          .choiceLabels = {"MSE", "Cross-entropy"},
          .help = "With cross-entropy, the outputs are logits, GAC is weighted by the decrease in "
                  "cross-entropy, and the MSE is computed from the predicted probabilities.",
          .isAdvanced = true,
          .requiresClassification = true},
         {.key = keys::weightDecay,
          .label = "Weight decay",
          .defaultValue = 0.0,
          .domain = {0, 1e6},
          .slider = makeLogSlider(1e-4, 3),
          .help = "Decoupled weight decay, as in AdamW: each step shrinks every weight and bias by the "
                  "fraction learning rate × weight decay.",
          .isAdvanced = true},
         {.key = keys::initScale,
          .label = "Initial scale",
          .defaultValue = 1.0,
          .domain = {1e-6, 1e3},
          .slider = makeLogSlider(0.01, 10),
          .help = "The factor that multiplies every initial weight.",
          .isAdvanced = true},
         makeIntegerParameter(keys::batches, "Batches", 1, {1, 1e8}, {1, 10},
                              "The number of mini-batches per epoch. Each is a contiguous range of training samples."),
         makeIntegerParameter(keys::gacEvery, "GAC interval", 5, {1, 1e8}, {1, 100},
                              "The number of epochs between evaluations of the tangent kernel."),
         makeIntegerParameter(keys::gacSamples, "GAC samples", 20, {2, 1e5}, {5, 100},
                              "The number of random training samples in each evaluation of the tangent kernel."),
         {.key = keys::activation,
          .label = "Activation",
          .defaultValue = "relu",
          .choices = {"relu", "tanh"},
          .choiceLabels = {"ReLU", "tanh"},
          .help = "The activation function of the hidden units."},
         {.key = keys::warmStartWidths,
          .label = "Warm starts",
          .unsetDescription = "none",
          .domain = {1, 1e6},
          .help = "A network with fewer parameters than samples × outputs is initialized from the trained "
                  "network with the largest smaller width in this list."}},
    .capacityKey = keys::width,
    .capabilities = {.hasHistory = true, .requiresFullKernel = true},
    .stepName = "Epoch",
    .stepCountKey = keys::epochs,
    .makeFitter = createFitter<NetworkFitter>,
    .estimateCost = estimateNetworkCost,
    .interactiveDefaults = {{keys::activation, "tanh"}, {keys::learningRate, 0.06}, {keys::momentum, 0.95}},
    .getIncrementalKeys =
        [](const Settings& settings) {
            return StringList{NetworkOptions(settings).warmStartWidths.empty() ? keys::epochs : keys::width};
        },
    .countParametersPerOutput =
        [](const Settings& settings, const DataShape& shape) {
            return NetworkOptions(settings).makeArchitecture(shape.featureCount, shape.outputCount).countParameters() /
                   double(shape.outputCount);
        },
};

} // namespace gac
