#include "core/math/elementwise.h"

#include "core/math/matrix.h"
#include "core/math/multiply_add.h"

#include <bit>
#include <numbers>

namespace gac {
namespace {

/// Adding this constant rounds a double to an integer, which is stored in the low mantissa bits of the sum.
constexpr double roundingShift = 0x1.8p52;

constexpr auto taylorCoefficients = [] {
    std::array<double, 22> inverses{1};
    double factorial = 1;
    for (std::size_t k = 1; k < inverses.size(); ++k)
        inverses[k] = 1 / (factorial *= double(k));
    return inverses;
}();

/// Evaluates 1/First! + x/(First + Step)! + x²/(First + 2 Step)! + …, up to the term with Last!.
template <std::size_t First, std::size_t Step, std::size_t Last>
double evaluateTaylorSeries(double x) {
    if constexpr (First == Last)
        return taylorCoefficients[Last];
    else
        return multiplyAdd(evaluateTaylorSeries<First + Step, Step, Last>(x), x, taylorCoefficients[First]);
}

/// The largest |x| for which the range reduction cos x = ±sin r, with r = x − (k − ½)π, is accurate. The first three
/// `piParts` have at most 25 significant bits, so their products with k − ½ are exact up to this limit.
constexpr double maxReducibleAngle = 1e8;
constexpr std::array piParts{0x1.921fb5p1, 0x1.110b46p-25, 0x1.1a6263p-53, 0x1.8a2e03707344ap-80};

double evaluateCosine(double x) {
    const double shiftedQuotient = multiplyAdd(x, std::numbers::inv_pi, 0.5) + roundingShift,
                 piMultiple = 0.5 - (shiftedQuotient - roundingShift);
    double r = x;
#pragma GCC unroll 4
    for (const double part : piParts)
        r = multiplyAdd(piMultiple, part, r);
    const double negativeSquare = -r * r,
                 sine = multiplyAdd(r * negativeSquare, evaluateTaylorSeries<3, 2, 21>(negativeSquare), r);
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(sine) ^
                                 (std::bit_cast<std::uint64_t>(shiftedQuotient) << 63));
}

/// Returns exp(−x), computed as 2ᵏ exp(r) with r = −x − k ln 2.
double evaluateNegativeExp(double x) {
    constexpr double underflowThreshold = 700, ln2High = 0x1.62e42fefa2p-1, ln2Low = 0x1.9ef35793c7673p-41;
    const double shiftedQuotient = multiplyAdd(x, -std::numbers::log2e, roundingShift + 1023),
                 k = shiftedQuotient - (roundingShift + 1023);
    const double r = multiplyAdd(k, -ln2Low, multiplyAdd(k, -ln2High, -x));
    const auto powerOfTwo = std::bit_cast<double>(std::bit_cast<std::uint64_t>(shiftedQuotient) << 52);
    const double result = powerOfTwo * evaluateTaylorSeries<0, 1, 13>(r);
    return x >= underflowThreshold ? 0 : result;
}

} // namespace

[[gnu::flatten]] void applyCosine(std::span<double> values) {
    if (Vector::Map(values.data(), std::ssize(values)).lpNorm<Eigen::Infinity>() <= maxReducibleAngle)
        for (double& x : values)
            x = evaluateCosine(x);
    else
        for (double& x : values)
            x = std::abs(x) <= maxReducibleAngle ? evaluateCosine(x) : std::cos(x);
}

[[gnu::flatten]] void applyNegativeExp(std::span<double> values) {
    for (double& x : values)
        x = evaluateNegativeExp(x);
}

} // namespace gac
