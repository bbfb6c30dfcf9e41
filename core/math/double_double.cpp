#include "core/math/double_double.h"

#include <bit>
#include <numbers>

namespace gac {
namespace {

/// Returns the table of 1/k! for k = 0, …, 31.
const std::array<DoubleDouble, 32>& getInverseFactorials() {
    static const auto table = [] {
        std::array<DoubleDouble, 32> values{1.0};
        for (std::size_t k = 1; k < values.size(); ++k)
            values[k] = values[k - 1] / double(k);
        return values;
    }();
    return table;
}

/// Evaluates `TermCount` terms of x/Step! + x²/(2 Step)! + … by Horner's rule. The terms after the first
/// `TermCount` / 2 are summed in double precision.
template <int TermCount, int Step>
DoubleDouble evaluateTaylorSum(const DoubleDouble& x, const std::array<DoubleDouble, 32>& coefficients) {
    double tail = 0;
#pragma GCC unroll 16
    for (std::size_t k = TermCount; k > TermCount / 2; --k)
        tail = (tail + coefficients[k * Step]._hi()) * x._hi();
    DoubleDouble sum = tail;
#pragma GCC unroll 16
    for (std::size_t k = TermCount / 2; k > 0; --k)
        sum = (sum + coefficients[k * Step]) * x;
    return sum;
}

/// Returns `x` − `multiple` × c, where c is the sum of the three doubles in `constant`. Using three parts keeps the
/// rounding error of c from being amplified by `multiple`.
DoubleDouble reduceArgument(const DoubleDouble& x, double multiple, const std::array<double, 3>& constant) {
    return x - DoubleDouble::mul(multiple, constant[0]) - DoubleDouble::mul(multiple, constant[1]) -
           multiple * constant[2];
}

} // namespace

[[gnu::flatten]] void addScaledVector(DoubleDouble* __restrict sum, const DoubleDouble* __restrict term,
                                      DoubleDouble factor, Index size) {
    for (Index i = 0; i < size; ++i)
        sum[i] += term[i] * factor;
}

void DoubleDoublePack::load(const DoubleDouble* source, Index count, Index stride) {
    high = low = {};
    for (Index i = 0; i < count; ++i) {
        high[i] = source[i * stride]._hi();
        low[i] = source[i * stride]._lo();
    }
}

[[gnu::flatten]] void DoubleDoublePack::store(DoubleDouble* destination, Index count) const {
    for (Index i = 0; i < count; ++i)
        destination[i] = DoubleDouble::add(high[i], low[i]);
}

// This is the compensated inner product of Ogita, Rump and Oishi: the rounding errors of `high` accumulate in `low`.
[[gnu::flatten]] void DoubleDoublePack::addProducts(std::span<const DoubleDoublePack> terms,
                                                    const DoubleDouble* factors, Index stride, double sign) {
    DoubleDoublePack sum = *this;
    for (const DoubleDoublePack& term : terms) {
        const double factorHigh = sign * factors->_hi(), factorLow = sign * factors->_lo();
        factors += stride;
#pragma omp simd
        for (Index i = 0; i < size; ++i) {
            double productError = 0, sumError = 0;
            const double product = qd::two_prod(term.high[i], factorHigh, productError);
            sum.high[i] = qd::two_sum(sum.high[i], product, sumError);
            sum.low[i] += (productError + sumError) + (term.high[i] * factorLow + term.low[i] * factorHigh);
        }
    }
    *this = sum;
}

// Computes exp(−x) for each x in `values` as 2ᵏ exp(r)¹⁶, where k is an integer and |r| ≤ 0.022.
[[gnu::flatten]] void applyNegativeExp(std::span<DoubleDouble> values) {
    constexpr std::array ln2Parts{std::numbers::ln2, 2.3190468138462996e-17, 5.707708438416212e-34};
    constexpr double underflowThreshold = 700, exponentShift = 0x1p52 + 1023;
    const auto coefficients = getInverseFactorials();
    for (DoubleDouble& value : values) {
        const double underflowMask = value._hi() < underflowThreshold ? 1 : 0;
        const DoubleDouble x = mul_pwr2(value, -underflowMask);
        const double k = std::nearbyint(x._hi() * std::numbers::log2e);
        DoubleDouble expMinusOne =
            evaluateTaylorSum<14, 1>(mul_pwr2(reduceArgument(x, k, ln2Parts), 1.0 / 16), coefficients);
#pragma GCC unroll 4
        for (int squaring = 0; squaring < 4; ++squaring)
            expMinusOne = mul_pwr2(expMinusOne, 2) + sqr(expMinusOne);
        const auto powerOfTwo = std::bit_cast<double>(std::bit_cast<std::uint64_t>(k + exponentShift) << 52);
        value = mul_pwr2(expMinusOne + 1.0, underflowMask * powerOfTwo);
    }
}

// Reduces each angle in `values` to r with |r| ≤ π/16, computes cos r − 1, and applies the double-angle formula four
// times.
[[gnu::flatten]] void applyCosine(std::span<DoubleDouble> values) {
    constexpr std::array twoPi{2 * std::numbers::pi, 2.4492935982947064e-16, -5.989539619436679e-33};
    const auto coefficients = getInverseFactorials();
    for (DoubleDouble& value : values) {
        const DoubleDouble r = mul_pwr2(reduceArgument(value, std::nearbyint(value._hi() / twoPi[0]), twoPi), 1.0 / 16);
        DoubleDouble cosMinusOne = evaluateTaylorSum<12, 2>(-sqr(r), coefficients);
#pragma GCC unroll 4
        for (int doubling = 0; doubling < 4; ++doubling)
            cosMinusOne = mul_pwr2(cosMinusOne, 4) + mul_pwr2(sqr(cosMinusOne), 2);
        value = cosMinusOne + 1.0;
    }
}

} // namespace gac
