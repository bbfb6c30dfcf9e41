#include "core/sweep/sweep_plan.h"

#include "core/base/format.h"
#include "core/data/runs/run_table.h"
#include "core/data/sampling.h"
#include "core/study/interpolation.h"
#include "core/sweep/reuse_strategy.h"

#include <cassert>

namespace gac {
namespace {

constexpr double maxResultCount = 5e7;
constexpr double bytesPerResult = 64; // The estimated memory per measure result, including its CSV text.

/// Returns the storage size of `experiment` in measure results, counting each point's settings as 100 results. Throws
/// InputError if the size exceeds maxResultCount.
double estimateResultCount(const Experiment& experiment) {
    double pointCount = 1;
    for (const Sweep& sweep : experiment.sweeps)
        pointCount *= double(getSweepPoints(sweep, experiment.settings).size());
    const double resultCount =
        pointCount * (double(experiment.seedCount) * double(experiment.measures.size() + 1) + 100);
    if (resultCount > maxResultCount)
        throw InputError(DiagnosticCode::LimitExceeded,
                         formatText("{} points with {} exceed the size limit of a sweep ({} results, got {}); use at "
                                    "most {}% of the points, or fewer seeds",
                                    pointCount, formatCount(experiment.seedCount, "seed"), maxResultCount, resultCount,
                                    roundToSignificantDigits(maxResultCount / resultCount * 95, 2)));
    return resultCount;
}

FitCost estimateTrialCost(const SweepPlan& plan, const Settings& settings, const DataShape& shape) {
    const double entryCount =
        double(shape.trainRowCount + shape.testRowCount) * double(shape.featureCount + 3 * shape.outputCount);
    return plan.family->estimateCost(settings, shape, getFitRequirements(plan.experiment.measures)) +
           FitCost{3e-6, 16 * entryCount};
}

void checkFitMemory(const SweepPlan& plan, const SweepPoint& point) {
    const double limitBytes = getFreeBytes();
    if (point.cost.bytes <= limitBytes)
        return;
    Index maxRowCount = 0;
    for (Index step = Index(1) << 40; step > 0; step /= 2) {
        DataShape reducedShape = point.shape;
        reducedShape.trainRowCount = maxRowCount + step;
        reducedShape.testRowCount = std::min(reducedShape.testRowCount, reducedShape.trainRowCount);
        if (reducedShape.trainRowCount < point.shape.trainRowCount &&
            estimateTrialCost(plan, point.settings, reducedShape).bytes <= limitBytes)
            maxRowCount += step;
    }
    const bool canComputeGac =
        plan.family->estimateCost(point.settings, point.shape, FitRequirements()).bytes < limitBytes / 2;
    throw InputError(
        DiagnosticCode::LimitExceeded,
        formatText(
            "with {} training and {} test samples, one fit requires about {} of memory, but only {} is available; {}{}",
            point.shape.trainRowCount, point.shape.testRowCount, formatByteCount(point.cost.bytes),
            formatByteCount(limitBytes),
            maxRowCount >= 2
                ? formatText("reduce {} and {} to at most {}", keys::trainRowCount, keys::testRowCount, maxRowCount)
                : "choose a model with fewer parameters",
            canComputeGac && plan.experiment.measures.size() > 1
                ? ", or compute only GAC, which requires less than half of the available memory"
                : ""));
}

void setTheoreticalValues(const SweepPlan& plan, SweepPoint& point) {
    const Experiment& experiment = plan.experiment;
    if (experiment.sweeps.empty())
        return;
    if (plan.family->computeExpectedComplexity && experiment.hasMeasure(&gacMeasure))
        if (const StringList firstSweepKeys = getSweepKeys(experiment.sweeps[0]); firstSweepKeys.size() == 1)
            point.knownComplexity =
                plan.family->computeExpectedComplexity(point.settings, point.shape, firstSweepKeys[0]);
    if (plan.family->computeExpectedRisk && experiment.hasMeasure(&testMseMeasure))
        point.knownRisk = plan.family->computeExpectedRisk(point.settings, point.shape);
}

void addPoint(SweepPlan& plan, Settings settings) {
    SweepPoint point{.settings = std::move(settings)};
    // The hash uses the source fingerprint instead of file paths, so that shards from different machines match.
    Settings settingsWithoutPaths = point.settings;
    for (const Parameter& parameter : getSourceKind(settingsWithoutPaths).parameters)
        if (parameter.isPath())
            settingsWithoutPaths.erase(parameter.key);
    point.dataKey = computeStableHash(settingsWithoutPaths.toCanonicalString(dataPrefix),
                                      computeStableHash(plan.source->fingerprint + plan.source->revision));
    point.settingsKey = computeStableHash(point.settings.toCanonicalString(modelPrefix), point.dataKey);
    const bool hasSameData = !plan.points.empty() && plan.points.back().dataKey == point.dataKey;
    point.shape = hasSameData ? plan.points.back().shape : computeDataShape(*plan.source, point.settings);
    point.cost = estimateTrialCost(plan, point.settings, point.shape);
    setTheoreticalValues(plan, point);
    if (point.shape.runs) {
        point.recordedSeeds.emplace();
        for (const TrainingRun* run : point.shape.runs->findRuns(point.settings))
            point.recordedSeeds->push_back(run->seed);
    }
    plan.points.push_back(std::move(point));
}

} // namespace

std::array<int, 2> SweepPlan::findCurrentIndices(const Settings& settings) const {
    // Copy only the swept keys, because `settings` may already specify a different family than this plan.
    Settings currentSettings = experiment.settings;
    for (const std::string& key : getSweptKeys(experiment))
        currentSettings.set(key, settings.hasKey(key) ? std::optional(settings.at(key)) : std::nullopt);
    std::array<int, 2> indices{};
    for (std::size_t sweepNumber = 0; sweepNumber < experiment.sweeps.size(); ++sweepNumber)
        indices[sweepNumber] = findNearestSweepIndex(experiment.sweeps[sweepNumber], currentSettings);
    return indices;
}

std::optional<double> SweepPlan::findInterpolationThreshold(int secondIndex) const {
    const auto computeLogRatio = [&](int sweepIndex) {
        const SweepPoint& point = points[getPointIndex(sweepIndex, secondIndex)];
        return std::log(family->countParametersPerOutput(point.settings, point.shape) /
                        double(point.shape.trainRowCount));
    };
    for (int sweepIndex = 0; family->countParametersPerOutput && sweepIndex + 1 < sweepSizes[0]; ++sweepIndex)
        if (const double currentRatio = computeLogRatio(sweepIndex), nextRatio = computeLogRatio(sweepIndex + 1);
            currentRatio * nextRatio <= 0 && currentRatio != nextRatio)
            return sweepIndex + currentRatio / (currentRatio - nextRatio);
    return std::nullopt;
}

Diagnostics SweepPlan::listWarnings() const {
    Diagnostics warnings = listDataWarnings(*source, experiment.settings);
    if (family->capabilities.usesFirstFeatureOnly && points.back().shape.featureCount > 1)
        warnings.insert(warnings.begin(),
                        {DiagnosticCode::NotApplicable, formatText("{} uses only the first of the {} features",
                                                                   family->label, points.back().shape.featureCount)});
    return warnings;
}

double SweepPlan::getSeedId(int pointIndex, int seedIndex) const {
    assert(pointIndex >= 0 && pointIndex < pointCount());
    assert(seedIndex >= 0);
    const auto& recorded = points[pointIndex].recordedSeeds;
    return recorded && seedIndex < std::ssize(*recorded) ? (*recorded)[seedIndex]
                                                         : double(experiment.firstSeed + seedIndex);
}

std::uint64_t SweepPlan::computeHash() const {
    std::string hashInput = concat(experiment.seedCount, ' ', experiment.firstSeed);
    for (const Measure* measure : experiment.measures)
        hashInput += measure->key;
    for (const SweepPoint& point : points)
        hashInput += formatHex(point.settingsKey);
    return computeStableHash(hashInput);
}

double SweepPlan::estimateSeconds() const {
    double seconds = 0;
    for (const SweepPoint& point : points)
        seconds += point.cost.seconds;
    return seconds * experiment.seedCount;
}

void ResultMemoryBudget::reserveMemory(const Experiment& experiment) {
    const double bytes = bytesPerResult * estimateResultCount(experiment), limitBytes = getAvailableBytes() / 2;
    if (reservedBytes_ + bytes > limitBytes)
        throw InputError(
            DiagnosticCode::LimitExceeded,
            formatText("including experiment {}, the study's results require about {} of memory, but only {} is "
                       "available; use fewer experiments, points or seeds",
                       quoteText(experiment.name), formatByteCount(reservedBytes_ + bytes),
                       formatByteCount(limitBytes)));
    reservedBytes_ += bytes;
}

void checkFitMemory(const SweepPlan& plan) {
    for (const SweepPoint& point : plan.points)
        checkFitMemory(plan, point);
}

std::shared_ptr<const SweepPlan> makePlan(const Experiment& experiment, SourceCache& sources,
                                          const ProgressCallback& progress) {
    return makePlan(experiment, sources.openSource(applyDefaults(experiment.settings), progress));
}

std::shared_ptr<const SweepPlan> makePlan(const Experiment& experiment, std::shared_ptr<const DataSource> source) {
    assert(source != nullptr);
    assert(experiment.sweeps.size() <= 2);
    auto plan = std::make_shared<SweepPlan>();
    plan->source = std::move(source);
    plan->experiment = resolveExperiment(experiment, *plan->source);
    ResultMemoryBudget().reserveMemory(plan->experiment);
    Settings base = applyDefaults(plan->experiment.settings);
    plan->family = &getFamily(base);

    std::array<std::vector<Settings>, 2> pointsPerSweep{{{Settings()}, {Settings()}}};
    for (std::size_t sweepNumber = 0; sweepNumber < experiment.sweeps.size(); ++sweepNumber) {
        pointsPerSweep[sweepNumber] = getSweepPoints(plan->experiment.sweeps[sweepNumber], base);
        plan->sweepSizes[sweepNumber] = int(pointsPerSweep[sweepNumber].size());
    }
    for (const std::string& key : getSweptKeys(experiment))
        base.erase(key);
    // Parsing options are excluded from the hashes, because the source fingerprint already covers them.
    for (const Parameter& parameter : getSourceKind(base).parameters)
        if (parameter.isParsingOption)
            base.erase(parameter.key);
    for (const Settings& first : pointsPerSweep[0]) {
        for (const Settings& second : pointsPerSweep[1]) {
            throwIfCancelled();
            addPoint(*plan, base.copyWithOverrides(first).copyWithOverrides(second));
        }
    }
    checkFitMemory(*plan);
    planReuse(*plan);
    return plan;
}

} // namespace gac
