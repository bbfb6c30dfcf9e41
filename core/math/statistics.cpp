#include "core/math/statistics.h"

#include <cassert>
#include <numeric>

namespace gac {
namespace {

double interpolateQuantile(std::span<const double> sorted, double probability) {
    assert(!sorted.empty());
    assert(probability >= 0 && probability <= 1);
    const double position = probability * double(sorted.size() - 1);
    const auto lowerIndex = std::size_t(position);
    return std::lerp(sorted[lowerIndex], sorted[std::min(lowerIndex + 1, sorted.size() - 1)],
                     position - double(lowerIndex));
}

} // namespace

SummaryStatistics computeSummary(std::span<double> values, int seedCount) {
    const int count = int(values.size());
    if (count == 0 || 10 * count < 9 * seedCount)
        return {.count = count};
    std::ranges::sort(values);
    return {.count = count,
            .mean = count == seedCount ? computeMean(values) : notANumber,
            .median = interpolateQuantile(values, 0.5),
            .q10 = interpolateQuantile(values, 0.1),
            .q25 = interpolateQuantile(values, 0.25),
            .q75 = interpolateQuantile(values, 0.75),
            .q90 = interpolateQuantile(values, 0.9)};
}

double computeMean(std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / double(values.size());
}

double computeStandardError(std::span<const double> values) {
    if (values.size() < 2)
        return 0;
    const double mean = computeMean(values), count = double(values.size());
    double sumOfSquares = 0;
    for (const double value : values)
        sumOfSquares += (value - mean) * (value - mean);
    return std::sqrt(sumOfSquares / (count - 1) / count);
}

double computeMedian(std::span<double> values) {
    assert(!values.empty());
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return values.size() % 2 == 1 ? *middle : std::midpoint(*std::max_element(values.begin(), middle), *middle);
}

} // namespace gac
