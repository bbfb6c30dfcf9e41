#include "core/plot/ticks.h"

namespace gac {
namespace {

std::vector<double> listMultiples(Interval range, double step) {
    std::vector<double> values;
    for (double k = std::ceil(range.low / step); k * step <= range.high && values.size() < 100; ++k)
        values.push_back(k == 0 ? 0 : roundToSignificantDigits(k * step, 13));
    return values;
}

std::vector<double> listDecadeTicks(Interval range, const std::vector<double>& mantissas, int stride) {
    std::vector<double> values;
    const int minExponent = int(std::floor(std::log10(std::max(range.low, 1e-300))));
    for (int exponent = minExponent; exponent <= std::log10(std::min(range.high, 1e300)); ++exponent)
        for (const double mantissa : mantissas)
            if (const double value = roundToSignificantDigits(mantissa * std::pow(10, exponent), 3);
                exponent % stride == 0 && range.contains(value))
                values.push_back(value);
    return values;
}

/// Returns the logit-scale ticks in `range`: 0.5, and the values v and 1 − v, where v is one of `mantissas` times a
/// power of ten whose exponent is a multiple of `stride`.
std::vector<double> listLogitTicks(Interval range, const std::vector<double>& mantissas, int stride) {
    std::vector<double> values =
        listDecadeTicks({std::max(range.low, 1e-15), std::min(range.high, 0.45)}, mantissas, stride);
    if (range.contains(0.5))
        values.push_back(0.5);
    const std::vector<double> complements =
        listDecadeTicks({std::max(1 - range.high, 1e-15), std::min(1 - range.low, 0.45)}, mantissas, stride);
    std::transform(complements.rbegin(), complements.rend(), std::back_inserter(values),
                   [](double complement) { return 1 - complement; });
    return values;
}

std::string formatPowerOfTen(double value) {
    constexpr std::array digits{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    const int exponent = int(std::floor(std::log10(std::abs(value)) + 1e-9));
    const std::string mantissa = formatNumber(value / std::pow(10, exponent), 6);
    std::string label = mantissa == "1" ? "10" : mantissa + "×10";
    for (const char c : std::to_string(exponent))
        label += c == '-' ? "⁻" : digits[c - '0'];
    return label;
}

} // namespace

std::vector<std::vector<double>> listTickCandidates(AxisScale scale, Interval range, bool isInteger) {
    std::vector<std::vector<double>> candidates;
    if (scale != AxisScale::Linear) {
        const auto listTicks = scale == AxisScale::Log ? listDecadeTicks : listLogitTicks;
        if (listTicks(range, {1, 2, 5}, 1).size() >= 3) {
            if (isInteger)
                range.low = std::max(range.low, 0.99);
            for (const std::vector<double>& mantissas : {std::vector<double>{1, 2, 5}, std::vector<double>{1, 3}})
                candidates.push_back(listTicks(range, mantissas, 1));
            for (const int stride : {1, 2, 3, 5, 10, 20, 50, 100})
                candidates.push_back(listTicks(range, {1}, stride));
            // If `range` contains at least 4 powers of ten, discard the two lists with intermediate mantissas.
            if (candidates[2].size() >= 4)
                candidates.erase(candidates.begin(), candidates.begin() + 2);
            return candidates;
        }
    }
    const double unit = std::pow(10, std::floor(std::log10((range.high - range.low) / 12)));
    for (const double factor : {1, 2, 5, 10, 20, 50, 100})
        if (std::isnormal(unit) && (!isInteger || unit * factor >= 1))
            candidates.push_back(listMultiples(range, unit * factor));
    return candidates;
}

std::vector<double> computeMinorTicks(AxisScale scale, Interval range) {
    if (scale != AxisScale::Log || range.high > 1e7 * range.low)
        return {};
    return listDecadeTicks(range, {1, 2, 3, 4, 5, 6, 7, 8, 9}, 1);
}

std::string formatTick(double value, AxisScale scale) {
    if (value < 0)
        return "−" + formatTick(-value, AxisScale::Linear);
    if (scale == AxisScale::Logit && value < 1 && 1 - value < 0.9e-4)
        return "1−" + formatPowerOfTen(roundToSignificantDigits(1 - value, 3));
    return value == 0 || (value > 0.99e-3 && value < (scale == AxisScale::Log ? 1e4 : 1e6)) ? formatNumber(value, 10)
                                                                                            : formatPowerOfTen(value);
}

} // namespace gac
