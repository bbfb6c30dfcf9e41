#include "core/data/modular.h"

#include "core/base/format.h"
#include "core/data/sampling.h"

#include <numeric>

namespace gac {
namespace {

DataShape computeModularShape(const Settings& settings) {
    const Index modulus = settings[keys::modulus], pairCount = modulus * modulus,
                rowCount = settings[keys::trainRowCount];
    if (rowCount >= pairCount)
        throw InputError(
            DiagnosticCode::LimitExceeded,
            formatText(
                "{} = {} exceeds the limit of {} for modulus {}, because at least one pair is required for testing",
                keys::trainRowCount, rowCount, pairCount - 1, modulus));
    return {.trainRowCount = rowCount,
            .testRowCount = std::min(settings.getValueOr(keys::testRowCount, rowCount), pairCount - rowCount),
            .featureCount = 2 * modulus,
            .outputCount = getOutputCount(modulus),
            .maxTrainRowCount = pairCount - 1,
            .task = TaskType::Classification,
            .typicalDistance = settings[keys::standardize] ? 2 * std::sqrt(double(modulus)) : 2};
}

class PairSampler : public Sampler {
public:
    explicit PairSampler(Seed seed) : seed_(seed) {}

    Dataset generateDataset(const Settings& settings) override {
        const DataShape shape = computeModularShape(settings);
        const Index modulus = settings[keys::modulus];
        std::vector<Index> pairs(modulus * modulus);
        std::iota(pairs.begin(), pairs.end(), 0);
        RandomStream stream(seed_, RandomStreamId::TrainOrder);
        for (Index i = 0; i < std::ssize(pairs); ++i)
            stream.sampleWithoutReplacement(std::span(pairs), i);

        Dataset data{.task = shape.task};
        for (const Split split : {Split::Train, Split::Test}) {
            const Index rowCount = split == Split::Train ? shape.trainRowCount : shape.testRowCount;
            data.x[split].setZero(rowCount, shape.featureCount);
            sums_[split].resize(rowCount);
            for (Index i = 0; i < rowCount; ++i) {
                // Test samples come from the end of `pairs`, so that increasing `data.n` does not change them.
                const auto [a, b] = std::div(pairs[split == Split::Train ? i : std::ssize(pairs) - 1 - i], modulus);
                data.x[split](i, a) = data.x[split](i, modulus + b) = 1;
                sums_[split][i] = double((a + b) % modulus);
            }
        }
        updateResponses(settings, data);
        return data;
    }

    void updateResponses(const Settings& settings, Dataset& data) override {
        const Index classCount = settings[keys::modulus];
        for (const Split split : {Split::Train, Split::Test})
            data.y[split] = encodeClasses(
                applyLabelNoise(sums_[split], classCount, settings[keys::labelNoise], seed_, split), classCount);
    }

private:
    Seed seed_;
    PerSplit<Vector> sums_;
};

class ModularSumSource : public DataSource {
public:
    DataShape getShape(const Settings& settings) const override { return computeModularShape(settings); }
    std::unique_ptr<Sampler> makeSampler(Seed seed) const override { return std::make_unique<PairSampler>(seed); }
};

} // namespace

std::shared_ptr<const DataSource> makeModularSumSource() {
    return std::make_shared<ModularSumSource>();
}

} // namespace gac
