#include "core/models/kernel/matern.h"

#include "core/math/double_double.h"

#include <atomic>
#include <bit>
#include <mutex>
#include <numbers>

namespace gac {
namespace {

using std::exp;
using std::log;

template <class T>
constexpr bool isDoubleDouble = std::is_same_v<T, DoubleDouble>;

double computeExpm1(double x) {
    return std::expm1(x);
}

DoubleDouble computeExpm1(const DoubleDouble& x) {
    return abs(x) < 1 ? 2 * exp(x / 2) * sinh(x / 2) : exp(x) - 1;
}

double computeLog1p(double x) {
    return std::log1p(x);
}

DoubleDouble computeLog1p(const DoubleDouble& x) {
    // One Newton step refines the double-precision estimate to double-double precision.
    const DoubleDouble initialEstimate = std::log1p(toDouble(x));
    return initialEstimate - (computeExpm1(initialEstimate) - x) / exp(initialEstimate);
}

/// Evaluates the Matérn kernel as a gamma mixture of Gaussian kernels: k = E exp(−q e⁻ᵗ), where t has a density
/// proportional to exp(ν(t − expm1 t)). The trapezoidal rule converges geometrically for any ν. Unlike the Bessel form,
/// it neither overflows nor loses precision near integer orders.
template <class T>
class GammaMixture {
public:
    explicit GammaMixture(double nu) : nu_(nu) {
        const double step = chooseStepSize(nu);
        std::vector<T> weights, rates;
        forEachNode(0, step, [&](const T& t) {
            const T logWeight = computeLogDensity(t);
            weights.push_back(exp(logWeight));
            rates.push_back(t > -690 ? exp(-t) : T(1e300));
            // `logCutoff` is doubled, because the tail of the density dominates 1 − k.
            return logWeight > -2 * logCutoff;
        });
        weights_ = VectorX<T>::Map(weights.data(), std::ssize(weights));
        rates_ = VectorX<T>::Map(rates.data(), std::ssize(rates));
        logMass_ = log(weights_.sum() * step);
        weights_ /= T(weights_.sum());
    }

    T computeExponent(const T& q) const {
        T complement = 0;
        for (Index j = 0; j < weights_.size(); ++j) {
            const T x = std::min(toDouble(q), 1e7) * toDouble(rates_[j]) > logCutoff ? T(-logCutoff) : -q * rates_[j];
            complement -= weights_[j] * computeExpm1(x);
        }
        return complement < 0.5 ? -computeLog1p(-complement) : computeFarFieldExponent(q);
    }

private:
    static constexpr double logCutoff = isDoubleDouble<T> ? 78 : 40;

    static double chooseStepSize(double curvature) {
        return std::min(isDoubleDouble<T> ? 0.11 : 0.22, (isDoubleDouble<T> ? 0.4 : 0.55) / std::sqrt(curvature));
    }

    template <class Visit>
    static void forEachNode(double start, double step, Visit visitNode) {
        for (double j = 0; visitNode(start + T(step) * j); ++j) {}
        for (double j = -1; visitNode(start + T(step) * j); --j) {}
    }

    T computeLogDensity(const T& t) const { return nu_ * (t - computeExpm1(t)); }

    /// Returns −log k for a `q` at which k <= 0.5. The integrand's maximum can then be outside the precomputed nodes,
    /// so the quadrature is centered on that maximum.
    T computeFarFieldExponent(const T& q) const {
        const double peak = (1 + std::sqrt(1 + 4 * toDouble(q) / nu_)) / 2;
        const double step = chooseStepSize(nu_ * peak + toDouble(q) / peak);
        const auto computeLogTerm = [&](const T& t) { return computeLogDensity(t) - q * exp(-t); };
        const T logPeakValue = computeLogTerm(std::log(peak));
        T sum = 0;
        forEachNode(std::log(peak), step, [&](const T& t) {
            const T logRatio = computeLogTerm(t) - logPeakValue;
            sum += exp(logRatio);
            return logRatio > -logCutoff;
        });
        return logMass_ - logPeakValue - log(sum * step);
    }

    double nu_;
    VectorX<T> weights_, rates_;
    T logMass_;
};

/// A piecewise Chebyshev approximation of −log k with four intervals per octave of q. The leading bits of q index the
/// intervals, and each interval is built on first use.
template <class T>
class MaternTable {
public:
    explicit MaternTable(double nu)
        : mixture_(nu), valuesToChebyshev_(termCount, termCount),
          chebyshevToMonomial_(MatrixX<T>::Identity(termCount, termCount)) {
        for (int k = 2; k < termCount; ++k) {
            chebyshevToMonomial_.col(k) = -chebyshevToMonomial_.col(k - 2);
            chebyshevToMonomial_.col(k).tail(termCount - 1) +=
                T(2) * chebyshevToMonomial_.col(k - 1).head(termCount - 1);
        }
        for (int j = 0; j < termCount; ++j) {
            if constexpr (isDoubleDouble<T>)
                nodes_[j] = cos(DoubleDouble::_pi * (j + 0.5) / double(termCount));
            else
                nodes_[j] = std::cos(std::numbers::pi * (j + 0.5) / termCount);
            T previousPolynomial = nodes_[j], polynomial = 1;
            for (int k = 0; k < termCount; ++k) {
                valuesToChebyshev_(k, j) = polynomial * (k == 0 ? 1.0 : 2.0) / double(termCount);
                previousPolynomial = std::exchange(polynomial, 2 * nodes_[j] * polynomial - previousPolynomial);
            }
        }
    }

    T computeExponent(const T& q) {
        const auto bits = std::bit_cast<std::uint64_t>(toDouble(q)) >> pieceShift;
        if (bits - firstPiece >= pieceCount)
            return q == 0 ? T(0) : bits < firstPiece ? mixture_.computeExponent(q) : T(underflowExponent);
        Piece& piece = pieces_[bits - firstPiece];
        if (!piece.isReady.load(std::memory_order_acquire))
            buildPiece(piece, bits);
        const T x = (q - piece.center) * piece.inverseRadius;
        T sum = piece.coefficients[termCount - 1];
        for (int k = termCount - 2; k >= 0; --k)
            sum = multiplyAdd(sum, x, piece.coefficients[k]);
        return sum;
    }

private:
    static constexpr int termCount = isDoubleDouble<T> ? 26 : 13;
    static constexpr int pieceShift = 50;
    static constexpr std::uint64_t firstPiece = std::bit_cast<std::uint64_t>(0x1p-100) >> pieceShift;
    static constexpr std::uint64_t pieceCount = (std::bit_cast<std::uint64_t>(0x1p24) >> pieceShift) - firstPiece;
    static constexpr double underflowExponent = 800; // exp(−800) underflows to 0.

    struct Piece {
        std::atomic<bool> isReady = false;
        double center = 0, inverseRadius = 0;
        std::array<T, termCount> coefficients{};
    };

    void buildPiece(Piece& piece, std::uint64_t bits) {
        throwIfCancelled();
        const std::scoped_lock lock(mutex_);
        if (piece.isReady)
            return;
        const auto low = std::bit_cast<double>(bits << pieceShift),
                   high = std::bit_cast<double>((bits + 1) << pieceShift);
        piece.center = (low + high) / 2;
        piece.inverseRadius = 2 / (high - low);
        VectorX<T> values(termCount);
        for (int j = 0; j < termCount; ++j)
            values[j] = mixture_.computeExponent(piece.center + nodes_[j] / piece.inverseRadius);
        // Subtract `baseValue` before the transform, so that its rounding error affects only the constant coefficient.
        const T baseValue = values[termCount / 2];
        const VectorX<T> chebyshev = valuesToChebyshev_ * (values.array() - baseValue).matrix();
        VectorX<T>::Map(piece.coefficients.data(), termCount) = chebyshevToMonomial_ * chebyshev;
        piece.coefficients[0] += baseValue;
        piece.isReady.store(true, std::memory_order_release);
    }

    GammaMixture<T> mixture_;
    std::array<T, termCount> nodes_{};
    MatrixX<T> valuesToChebyshev_, chebyshevToMonomial_;
    std::array<Piece, pieceCount> pieces_;
    std::mutex mutex_;
};

template <class T>
std::shared_ptr<MaternTable<T>> getMaternTable(double nu) {
    constexpr std::size_t maxCachedTableCount = 128;
    static std::mutex mutex;
    static std::map<double, std::shared_ptr<MaternTable<T>>> tables;
    const std::scoped_lock lock(mutex);
    if (tables.size() >= maxCachedTableCount && !tables.contains(nu))
        tables.clear();
    auto& table = tables[nu];
    if (!table)
        table = std::make_shared<MaternTable<T>>(nu);
    return table;
}

} // namespace

template <class T>
void computeMaternExponents(double nu, std::span<T> values) {
    const auto table = getMaternTable<T>(nu);
    for (T& value : values)
        value = table->computeExponent(value);
}

template void computeMaternExponents(double, std::span<double>);
template void computeMaternExponents(double, std::span<DoubleDouble>);

} // namespace gac
