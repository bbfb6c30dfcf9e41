#include "core/study/presets.h"
#include "tests/support/helpers.h"
#include "tests/support/suite.h"

namespace gac::test {

/// Verifies the results that the descriptions of the extension presets state. Each test runs with the preset's seeds,
/// and again with the next `seedCount` seeds.
class ExtensionPresetsTest : public QObject {
    Q_OBJECT

    struct PresetMedians {
        explicit PresetMedians(const char* preset) : results(runSweep(loadPresetExperiment(preset))) {}

        static Experiment loadPresetExperiment(const char* preset) {
            Experiment experiment = loadPreset(preset).front().activeExperiment();
            experiment.firstSeed += std::get<0>(getCurrentCase<int>()) * std::uint64_t(experiment.seedCount);
            return experiment;
        }

        /// Returns the medians of `measure` along the first sweep, at `sliceIndex` of the second sweep.
        std::vector<double> getMedians(std::string_view measure, int sliceIndex = 0) const {
            std::vector<double> values;
            for (const int pointIndex : results.getSlicePoints(sliceIndex))
                values.push_back(results.getCentralValue(pointIndex, getMeasure(measure), Statistic::Median));
            return values;
        }

        SweepResults results;
    };

    static Index findMaxIndex(const std::vector<double>& values, Index startIndex = 0) {
        return std::max_element(values.begin() + startIndex, values.end()) - values.begin();
    }
    static Index findMinIndexBefore(const std::vector<double>& values, Index endIndex) {
        return std::min_element(values.begin(), values.begin() + endIndex) - values.begin();
    }
    static void addSeedBlockCases() { addCases<int>({0, 1}); }

private slots:
    void deepNetworkGacIncreasesDuringSecondDescent_data() { addSeedBlockCases(); }
    void deepNetworkGacIncreasesDuringSecondDescent() {
        const PresetMedians medians("depth");
        const std::vector<double> deep = medians.getMedians("gac", 1), error = medians.getMedians("test_mse", 1),
                                  shallow = medians.getMedians("gac", 0);
        const Index peakIndex = findMaxIndex(error);
        QCOMPARE_GT(peakIndex, 0);
        QCOMPARE_LT(error.back(), 0.8 * error[peakIndex]);
        QCOMPARE_GT(deep.back(), deep[peakIndex] + 0.05);
        QVERIFY(medians.results.getTrendAnalysis(&gacMeasure, 1).value_or(TrendAnalysis()).trend ==
                TrendDirection::Increasing);
        QCOMPARE_LT(shallow.back(), std::ranges::max(shallow) - 0.005);
    }

    void grokkingRequiresWeightDecay_data() { addSeedBlockCases(); }
    void grokkingRequiresWeightDecay() {
        const PresetMedians medians("grokking");
        constexpr int epoch100Index = 5;
        for (const int decayIndex : {0, 1}) {
            QCOMPARE(medians.getMedians("train_error", decayIndex)[epoch100Index], 0);
            QCOMPARE_GT(medians.getMedians("test_error", decayIndex)[epoch100Index], 0.95);
            const std::vector<double> complexity = medians.getMedians("gac_final", decayIndex);
            VERIFY_NEAR(complexity.back() - complexity[epoch100Index], 0.02, 0.018);
        }
        QCOMPARE_GT(medians.getMedians("test_error", 0).back(), 0.95);
        QCOMPARE_LT(medians.getMedians("test_error", 1).back(), 0.05);
        QCOMPARE_GT(medians.getMedians("gac_final", 1).back(), medians.getMedians("gac_final", 0).back());
    }

    void trainingChangesGacOnlyForSmallInitialWeights_data() { addSeedBlockCases(); }
    void trainingChangesGacOnlyForSmallInitialWeights() {
        const PresetMedians medians("lazy");
        const std::vector<double> initialGac = medians.getMedians("gac_final", 0),
                                  finalGac = medians.getMedians("gac_final", 1);
        QCOMPARE_LT(initialGac.front(), 0.1);
        QCOMPARE_GT(finalGac.front(), 0.9);
        VERIFY_NEAR(finalGac.back(), initialGac.back(), 0.01);
        QCOMPARE(std::ranges::max(medians.getMedians("train_error", 1)), 0);
        QCOMPARE_GT(medians.getMedians("test_error", 1).back(), medians.getMedians("test_error", 1).front() + 0.05);
    }

    void testErrorHasSampleWiseDoubleDescent_data() { addSeedBlockCases(); }
    void testErrorHasSampleWiseDoubleDescent() {
        const PresetMedians medians("descent-rows");
        const std::vector<double> error = medians.getMedians("test_mse"), trainError = medians.getMedians("train_mse");
        const Index peakIndex = findMaxIndex(error, 3);
        VERIFY_NEAR(medians.results.plan().points[peakIndex].shape.trainRowCount, 100, 35);
        QCOMPARE_GT(error[peakIndex], 1.3 * error[findMinIndexBefore(error, peakIndex)]);
        QVERIFY(std::is_sorted(error.rbegin(), error.rend() - peakIndex));
        QCOMPARE_LT(trainError[peakIndex], 0.005);
        QCOMPARE_GT(trainError[peakIndex + 2], 0.02);
        const auto [minGac, maxGac] = std::ranges::minmax(medians.getMedians("gac"));
        QCOMPARE_LT(maxGac - minGac, 0.1);
    }

    void weightDecayCausesEpochWiseDoubleDescent_data() { addSeedBlockCases(); }
    void weightDecayCausesEpochWiseDoubleDescent() {
        const PresetMedians medians("descent-epochs");
        for (const int decayIndex : {0, 1}) {
            const std::vector<double> error = medians.getMedians("test_mse", decayIndex),
                                      complexity = medians.getMedians("gac_final", decayIndex);
            const Index peakIndex = findMaxIndex(error, 6), minIndex = findMinIndexBefore(error, peakIndex);
            QCOMPARE_LT(error[minIndex], 0.8 * std::min(error[0], error[peakIndex]));
            QCOMPARE_LT(medians.getMedians("train_mse", decayIndex)[peakIndex], 0.005);
            QCOMPARE(error.back() < 0.85 * error[peakIndex], decayIndex == 1);
            QCOMPARE_GT(complexity[peakIndex] - complexity[minIndex], 0.015);
            VERIFY_NEAR(complexity.back(), complexity[peakIndex], 0.006);
        }
    }

    void forestSecondDescentRequiresMultipleTrees_data() { addSeedBlockCases(); }
    void forestSecondDescentRequiresMultipleTrees() {
        const PresetMedians medians("map-forest");
        const int maxTreesIndex = medians.results.plan().sweepSizes[1] - 1;
        const std::vector<double> oneTreeError = medians.getMedians("test_mse", 0);
        QCOMPARE_GT(oneTreeError.back(), 1.2 * std::ranges::min(oneTreeError));
        VERIFY_NEAR(oneTreeError.back(), std::ranges::max(oneTreeError), 0.002);
        QCOMPARE_LT(medians.getMedians("test_mse", maxTreesIndex).back(), 0.8 * oneTreeError.back());
    }

    void regularizationRemovesPeakWithoutChangingGac_data() { addSeedBlockCases(); }
    void regularizationRemovesPeakWithoutChangingGac() {
        const PresetMedians medians("map-ridge");
        const int maxRidgeIndex = medians.results.plan().sweepSizes[1] - 1;
        QCOMPARE_GT(std::ranges::max(medians.getMedians("test_mse", 0)), 10);
        QCOMPARE_LT(std::ranges::max(medians.getMedians("test_mse", maxRidgeIndex)), 1.5);
        QVERIFY(medians.getMedians("gac", 0) == medians.getMedians("gac", maxRidgeIndex));
    }
};

const bool extensionPresetsRegistered = registerSuite<ExtensionPresetsTest>();

} // namespace gac::test

#include "extension_presets_test.moc"
