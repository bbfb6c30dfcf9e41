#include "core/models/training.h"
#include "core/models/trees/leaf_kernel.h"

namespace gac {
namespace keys {
constexpr SettingKey<Index> maxDepth{"model.max_depth"}, stages{"model.stages"};
} // namespace keys

namespace {

struct BoostingOptions {
    TreeLimits limits;
    double learningRate, momentum;
};

class BoostingTrainer : public Trainer {
public:
    BoostingTrainer(const RankedFeatures& features, const TrainTestMatrices& y, const BoostingOptions& options)
        : features_(features), options_(options), counts_(Vector::Ones(y.train.rows())) {
        for (const Split split : {Split::Train, Split::Test}) {
            residuals_[split] = y[split].rowwise() - y.train.colwise().mean();
            velocity_[split].setZero(y[split].cols(), y[split].rows());
        }
        history_.losses = {computeTrainingLoss()};
    }

    void trainToStep(Index stageCount, const RecordingOptions& recording) override {
        for (Index stage = std::ssize(history_.steps) + 1; stage <= stageCount; ++stage) {
            const Tree tree =
                growTree(features_, residuals_.train, counts_, options_.limits, {Seed(), RandomStreamId::SplitColumns});
            lastTree_ = std::make_unique<LeafPartition>(tree, tree.leafCount(), counts_, residuals_.train);
            for (const Split split : {Split::Train, Split::Test}) {
                velocity_[split] *= options_.momentum;
                lastTree_->addPredictions(split, options_.learningRate, velocity_[split]);
                residuals_[split] -= velocity_[split].transpose();
            }
            recordStep("stage", stage, computeTrainingLoss(), [this] { return computeKernel(); }, recording);
        }
    }

    Matrix computeResiduals(Split split) override { return residuals_[split]; }

    std::unique_ptr<KernelForm> computeKernel() override {
        return std::make_unique<LeafKernel>(LeafMatrix{{lastTree_.get()}, LeafWeighting::InBag, counts_.size()});
    }

private:
    double computeTrainingLoss() const { return residuals_.train.squaredNorm() / double(residuals_.train.size()); }

    const RankedFeatures& features_;
    BoostingOptions options_;
    Vector counts_;
    TrainTestMatrices residuals_, velocity_;
    std::unique_ptr<LeafPartition> lastTree_;
};

class BoostingFitter : public TrainingFitter {
public:
    explicit BoostingFitter(const Dataset& data) : TrainingFitter(keys::stages), data_(data), features_(data.x) {}

private:
    std::unique_ptr<Trainer> createTrainer(const Settings& settings, ResponseKind target) override {
        const BoostingOptions options{
            {.maxDepth = settings[keys::maxDepth]}, settings[keys::learningRate], settings[keys::momentum]};
        return std::make_unique<BoostingTrainer>(features_, data_.getResponses(target), options);
    }

    const Dataset& data_;
    RankedFeatures features_;
};

FitCost estimateBoostingCost(const Settings& settings, const DataShape& shape, FitRequirements) {
    const auto entryCount = double(shape.trainRowCount * shape.featureCount);
    const double levelCount = std::min(double(settings[keys::maxDepth]), 1.5 * std::log2(double(shape.trainRowCount)));
    const double stageSeconds =
        levelCount * (1.5e-9 * entryCount * std::sqrt(double(shape.outputCount)) + 3e-8 * double(shape.trainRowCount));
    return {double(settings[keys::stages]) * stageSeconds,
            12 * entryCount + 200 * double(shape.trainRowCount * shape.outputCount)};
}

} // namespace

extern const ModelFamily boostingFamily{
    .key = "boosting",
    .label = "Gradient boosting",
    .formula = "step = momentum × step + rate × (tree fitted to the residual)",
    .help = "Starts from the mean of y and adds one tree per stage. Each stage uses the kernel of its tree. GAC is the "
            "mean over stages, weighted by the loss decrease of each stage.",
    .parameters = {{.key = keys::maxDepth,
                    .label = "Tree depth",
                    .defaultValue = 3.0,
                    .domain = {1, 1e4},
                    .slider = {1, 16},
                    .help = "The maximum depth of each tree.",
                    .suggestRange =
                        [](const DataShape& shape) {
                            return Interval{1, std::ceil(2 * std::log2(double(shape.trainRowCount)))};
                        }},
                   {.key = keys::stages,
                    .label = "Stages",
                    .singularLabel = "stage",
                    .defaultValue = 50.0,
                    .domain = {1, 1e7},
                    .slider = makeLogSlider(1, 500),
                    .help = "The number of trees."},
                   makeLearningRateParameter(0.1, makeLogSlider(0.001, 1)),
                   makeMomentumParameter(0)},
    .capacityKey = keys::maxDepth,
    .capabilities = {.supportsInputScale = true, .hasHistory = true},
    .stepName = "Stage",
    .stepCountKey = keys::stages,
    .makeFitter = createFitter<BoostingFitter>,
    .estimateCost = estimateBoostingCost,
    .getIncrementalKeys = [](const Settings&) { return StringList{keys::stages}; },
};

} // namespace gac
