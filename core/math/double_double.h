#pragma once

#include "core/math/matrix.h"
#include "core/math/multiply_add.h" // Must precede the QD header.

#include <qd/dd_real.h>

template <>
struct Eigen::NumTraits<dd_real> : GenericNumTraits<dd_real> {
    static constexpr int IsSigned = 1; // NOLINT(readability-identifier-naming): Eigen's name
    static int digits10() { return 31; }
};

namespace gac {

/// A double-double number, with about 32 significant digits. Code that uses it must be compiled with -ffp-contract=off.
using DoubleDouble = dd_real;

/// The machine epsilon of T: 2⁻⁵² for double, and 2⁻¹⁰⁴ for DoubleDouble as documented by QD.
template <class T>
inline constexpr double machineEpsilon = std::is_same_v<T, DoubleDouble> ? 4.9e-32 : 2.2e-16;

inline double toDouble(double value) {
    return value;
}

inline double toDouble(const DoubleDouble& value) {
    return value._hi();
}

template <class Derived>
Matrix toDouble(const Eigen::MatrixBase<Derived>& values) {
    return evaluateInParallel(values.unaryExpr([](const typename Derived::Scalar& value) { return toDouble(value); }));
}

/// Adds `factor` × `term[i]` to `sum[i]` for each i < `size` (BLAS axpy). The loop is vectorized for both double and
/// DoubleDouble.
void addScaledVector(DoubleDouble* sum, const DoubleDouble* term, DoubleDouble factor, Index size);

inline void addScaledVector(double* sum, const double* term, double factor, Index size) {
    Eigen::Map<Vector>(sum, size) += factor * Eigen::Map<const Vector>(term, size);
}

/// A segment of 16 DoubleDouble values, stored as separate arrays `high` and `low` so that a matrix product can hold
/// them in vector registers.
struct alignas(64) DoubleDoublePack {
    static constexpr Index size = 16;

    /// Loads `count` elements from `source`, `stride` elements apart, and sets the remaining elements to 0.
    void load(const DoubleDouble* source, Index count, Index stride);
    void store(DoubleDouble* destination, Index count) const;
    /// Adds `sign` × Σₖ `terms[k]` × `factors[k * stride]` to this pack.
    void addProducts(std::span<const DoubleDoublePack> terms, const DoubleDouble* factors, Index stride, double sign);

    std::array<double, size> high, low;
};

// These are the DoubleDouble overloads of the functions in elementwise.h. The equivalent QD functions contain branches
// and are about 100 times slower.
void applyNegativeExp(std::span<DoubleDouble> values);
void applyCosine(std::span<DoubleDouble> values);

/// Returns the squared Frobenius norm of `values`, in double precision.
template <class Derived>
double computeSquaredNorm(const Eigen::MatrixBase<Derived>& values) {
    if constexpr (std::is_same_v<typename Derived::Scalar, double>)
        return values.squaredNorm();
    else
        return values.unaryExpr([](const DoubleDouble& value) { return toDouble(value); }).squaredNorm();
}

/// Returns the Frobenius norm of `values`, in double precision.
template <class Derived>
double computeNorm(const Eigen::MatrixBase<Derived>& values) {
    return std::sqrt(computeSquaredNorm(values));
}

} // namespace gac
