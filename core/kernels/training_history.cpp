#include "core/kernels/training_history.h"

#include "core/base/error.h"

#include <cassert>
#include <numeric>

namespace gac {

std::vector<double> computeLossWeights(std::span<const double> losses) {
    std::vector<double> weights;

    for (std::size_t step = 1; step < losses.size(); ++step)
        weights.push_back(std::max(losses[step - 1] - losses[step], 0.0));
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    if (!(total > 0))
        throw MeasureUnavailableError(DiagnosticCode::LossNotDecreasing,
                                      "the loss-weighted mean over training requires at least 1 step that decreases "
                                      "the training loss, but the loss never decreased");
    for (double& weight : weights)
        weight /= total;
    return weights;
}

double computeLossWeightedMean(std::span<const double> values, std::span<const double> losses) {
    assert(losses.size() == values.size() + 1);
    const std::vector<double> weights = computeLossWeights(losses);
    double mean = 0, minValue = HUGE_VAL, maxValue = -HUGE_VAL;
    for (std::size_t step = 0; step < weights.size(); ++step) {
        mean += weights[step] > 0 ? weights[step] * values[step] : 0;
        minValue = std::fmin(minValue, values[step]);
        maxValue = std::fmax(maxValue, values[step]);
    }
    // Clamp `mean` to the range of `values`, because `weights` may sum to 1 + ε and would then yield a GAC above 1.
    return std::min(std::max(mean, minValue), maxValue);
}

double aggregateOverTraining(const TrainingHistory& history, const std::vector<double>& values) {
    if (history.losses.empty() && values.size() != 1)
        throw MeasureUnavailableError(history.missingLossReason);
    const double mean = history.losses.empty() ? values[0] : computeLossWeightedMean(values, history.losses);
    if (std::isnan(mean))
        throw MeasureUnavailableError(history.lastMissingValueReason);
    return mean;
}

} // namespace gac
