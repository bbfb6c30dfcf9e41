#include "core/math/distances.h"
#include "core/math/double_double.h"
#include "core/math/elementwise.h"
#include "core/math/gemm.h"
#include "core/math/householder.h"
#include "core/math/nearest_rows.h"
#include "core/math/spectrum.h"
#include "core/models/kernel/matern.h"
#include "core/ridge/factor.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <boost/math/special_functions/bessel.hpp>
#include <numbers>
#include <qd/qd_real.h>

namespace gac::test {

class MathTest : public QObject {
    Q_OBJECT

    /// Returns the norm of the difference between multiplyMatrices<T>() and Eigen's product of an `m` × `k` and a `k` ×
    /// `n` matrix. `variant` selects the TriangularStructure, the UpdateMode and which operands are transposed.
    template <class T>
    static double computeProductError(Index m, Index n, Index k, int variant) {
        const Matrix a = makeRandomMatrix(m, k), initialResult = makeRandomMatrix(m, n, 2);
        const auto triangle = TriangularStructure(variant % 4);
        const auto update = UpdateMode(variant % 3);
        Matrix b = makeRandomMatrix(k, n, 1);
        if (triangle == TriangularStructure::UpperRight)
            b = Matrix(b.triangularView<Eigen::Upper>());
        if (triangle == TriangularStructure::LowerRight)
            b = Matrix(b.triangularView<Eigen::Lower>());
        const MatrixX<T> left = a.cast<T>(), right = b.cast<T>(), leftT = left.transpose(), rightT = right.transpose();
        MatrixX<T> result = initialResult.cast<T>();
        multiplyMatrices<T>(result, variant % 5 < 2 ? MatrixOperand<T>(left) : leftT.transpose(),
                            variant % 7 < 4 ? MatrixOperand<T>(right) : rightT.transpose(), update, triangle);
        const Matrix expected = (update == UpdateMode::Assign ? 0 : 1) * initialResult +
                                (update == UpdateMode::Subtract ? -1 : 1) * a.lazyProduct(b);
        const Matrix error = result.unaryExpr([](const T& value) { return toDouble(value); }) - expected;
        return triangle == TriangularStructure::LowerResult ? Matrix(error.triangularView<Eigen::Lower>()).norm()
                                                            : error.norm();
    }

    static double evaluateMaternExponent(double nu, double q) {
        computeMaternExponents<double>(nu, {&q, 1});
        return q;
    }

    /// Returns test arguments for the elementwise functions: a geometric sequence, multiples of π/2, and the edge cases
    /// 0, 700 and 1e300.
    static std::vector<double> makeElementwiseArguments() {
        std::vector<double> arguments{0, 700, 1e300};
        for (int step = 0; step < 2000; ++step)
            arguments.insert(arguments.begin(), {1e-9 * std::pow(1.021, step), step * std::numbers::pi / 2});
        return arguments;
    }

private slots:
    void productMatchesReferenceForRandomSizes() {
        RandomStream sizeStream(Seed(1), RandomStreamId::Probe);
        for (int variant = 0; variant < 420; ++variant) {
            const Index maxSize = variant % 41 == 0 ? 450 : 60;
            const Index m = 1 + sizeStream.generateIndex(maxSize), n = 1 + sizeStream.generateIndex(maxSize),
                        k = 1 + sizeStream.generateIndex(maxSize);
            VERIFY_NEAR(computeProductError<double>(m, n, k, variant), 0, 1e-10);
            VERIFY_NEAR(computeProductError<float>(m, n, k, variant), 0, 2e-2);
            VERIFY_NEAR(computeProductError<DoubleDouble>(m % 50 + 1, n % 50 + 1, k, variant), 0, 1e-10);
        }
    }

    void productIsIndependentOfThreadCount() {
        const Matrix a = makeRandomMatrix(320, 200), b = makeRandomMatrix(200, 800),
                     singleThreaded = computeProduct(a, b);
        const ThreadPoolScope scope({}, 4);
        QVERIFY(computeProduct(a, b) == singleThreaded);
    }

    void productEntryIsIndependentOfMatrixSize() {
        const Matrix a = makeRandomMatrix(50, 100), b = makeRandomMatrix(100, 9, 1), fullProduct = computeProduct(a, b);
        for (Index rowCount = 1; rowCount < a.rows(); ++rowCount) {
            for (Index columnCount = 1; columnCount < b.cols(); ++columnCount) {
                Matrix partialProduct(rowCount, columnCount);
                multiplyWithTiling<double>(partialProduct, a.topRows(rowCount), b.leftCols(columnCount));
                QVERIFY(partialProduct == fullProduct.topLeftCorner(rowCount, columnCount));
            }
        }
    }

    void exponentialDecayMatchesQuadDouble() {
        const std::vector<double> arguments = makeElementwiseArguments();
        std::vector<double> decays = arguments;
        applyNegativeExp(decays);
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            const double x = arguments[i], expected = x < 700 ? to_double(exp(-qd_real(x))) : 0;
            VERIFY_NEAR(decays[i], expected, 3e-16 * expected);
        }
    }

    void cosineMatchesQuadDouble() {
        const std::vector<double> angles = makeElementwiseArguments();
        std::vector<double> cosines = angles;
        applyCosine(cosines);
        for (std::size_t i = 0; i < angles.size(); ++i)
            if (angles[i] < 1e8) // Angles of 1e8 or more use the C library's cos().
                VERIFY_NEAR(cosines[i], to_double(cos(qd_real(angles[i]))), 3e-16);
    }

    void cosineIsIndependentOfArrayIndex() {
        const std::vector<double> angles = makeElementwiseArguments();
        std::vector<double> cosines = angles;
        applyCosine(cosines);
        for (std::size_t i = 0; i < angles.size(); ++i) {
            std::vector<double> copies(19, angles[i]);
            applyCosine(copies);
            QVERIFY(copies == std::vector<double>(19, cosines[i]));
        }
    }

    void subnormalsAreFlushedOnlyInThreadPoolScope() {
        const auto computeHalfMinNormalBits = [] {
            const volatile double minNormal = std::numeric_limits<double>::min(), half = minNormal / 2;
            return std::bit_cast<std::uint64_t>(double(half));
        };
        {
            const ThreadPoolScope scope({}, 3);
            std::vector<std::uint64_t> halves(300, 1);
            parallelFor(300, [&](Index i) { halves[i] = computeHalfMinNormalBits(); });
            QCOMPARE(std::ranges::max(halves), 0U);
        }
        QVERIFY(computeHalfMinNormalBits() != 0);
    }

    void doubleDoubleProductRetainsExtendedPrecision() {
        const MatrixX<DoubleDouble> third = MatrixX<DoubleDouble>::Constant(20, 3, DoubleDouble(1) / 3);
        QVERIFY(abs(computeProduct(third, third.transpose())(11, 5) - third(0, 0)) < 1e-31);
    }

    void doubleDoubleFunctionsMatchQuadDouble() {
        for (int step = 0; step < 300; ++step) {
            const DoubleDouble x = DoubleDouble(std::pow(1.1, step)) / 4e9; // The maximum of `x` is approximately 600.
            DoubleDouble decay = x, cosine = -1000 * x;
            const qd_real expectedCosine = cos(qd_real(cosine));
            applyNegativeExp(std::span(&decay, 1));
            applyCosine(std::span(&cosine, 1));
            VERIFY_NEAR(to_double(decay / exp(-qd_real(x)) - 1), 0, 1e-31 * (1 + toDouble(x)));
            VERIFY_NEAR(to_double(cosine - expectedCosine), 0, 3e-31 * (1 + 1000 * toDouble(x)));
        }
    }

    void incrementalProductIsIndependentOfPreviousCalls() {
        const Matrix a = makeRandomMatrix(9, 700);
        IncrementalProduct incrementalProduct;
        for (const Index termCount : {5, 400, 401, 700, 192, 3}) {
            const auto leadingColumns = a.leftCols(termCount);
            QVERIFY(incrementalProduct(leadingColumns, leadingColumns.transpose(), TriangularStructure::LowerResult) ==
                    computeGramMatrix(leadingColumns));
        }
    }

    void choleskyFactorSolvesLinearSystems_data() { addCases<Index>({1, 2, 5, 37, 210}); }
    void choleskyFactorSolvesLinearSystems() {
        const auto [n] = getCurrentCase<Index>();
        const Matrix h = computeGramMatrix(makeRandomMatrix(n, n + 3)), identity = Matrix::Identity(n, n),
                     y = makeRandomMatrix(n, 2);
        Matrix stack(2 * n, n), lower = h;
        stack << h, identity;
        QCOMPARE(factorCholesky(stack), n);
        QCOMPARE(factorCholesky(lower), n);
        VERIFY_NEAR((computeGramMatrix(stack.bottomRows(n)) * h - identity).norm(), 0, 1e-9);
        VERIFY_NEAR((computeGramMatrix(invertCholesky(lower, n)) * h - identity).norm(), 0, 1e-9);
        VERIFY_NEAR((h * solveUpper(lower, solveLower(lower, y)) - y).norm(), 0, 1e-9);
    }

    void choleskyStopsAtFirstNonPositivePivot() {
        Matrix indefinite{{1, 0}, {2, 1}};
        QCOMPARE(factorCholesky(indefinite), 1);
    }

    /// Each case is a matrix size `n` and a `rank`. The cases with `n` >= 265 use band reduction, and `n` = 801 uses
    /// LAPACK on a separate thread.
    void decompositionsRecoverPrescribedSpectrum_data() {
        addCases<Index, Index>({{2, 2}, {3, 3}, {30, 1}, {30, 7}, {30, 30}, {265, 265}, {290, 100}, {801, 801}});
    }
    void decompositionsRecoverPrescribedSpectrum() {
        const auto [n, rank] = getCurrentCase<Index, Index>();
        const ThreadPoolScope scope({}, 3);
        Vector values = Vector::Zero(n);
        values.head(rank) = Vector::LinSpaced(rank, 5, 1);
        const Matrix u = factorQr<double>(makeRandomMatrix(n, n)).value().qTransposed;
        const Matrix v = factorQr<double>(makeRandomMatrix(n, n, 1)).value().qTransposed;
        const Matrix scaledBasis = u * values.asDiagonal(), symmetric = computeProduct(scaledBasis, u.transpose());
        VERIFY_NEAR((computeSingularValues(computeProduct(scaledBasis, v)) - values).norm(), 0, 1e-10);
        VERIFY_NEAR((computeSymmetricSpectrum(symmetric) - values).norm(), 0, 1e-10);
        VERIFY_NEAR((computeSemidefiniteSpectrum(symmetric).head(rank) - values.head(rank)).norm(), 0, 1e-10);

        const TridiagonalDecomposition form(symmetric);
        Matrix tridiagonal = form.diagonal.asDiagonal();
        tridiagonal.diagonal(1) = tridiagonal.diagonal(-1) = form.offDiagonal;
        const Matrix rotated = form.multiplyByQ(symmetric);
        VERIFY_NEAR((form.multiplyByQ(rotated.transpose()) - tridiagonal).norm(), 0, 1e-10);
        VERIFY_NEAR((form.multiplyByInverseQ(rotated) - symmetric).norm(), 0, 1e-10);
    }

    void spectrumIsAccurateWhenSquaresUnderflow() {
        const ThreadPoolScope flushToZeroScope({}, 1);
        const Matrix nearlyBlockDiagonal{
            {1, 2e-154, 1.6e-154, 1.4e-154}, {2e-154, 1, 0.5, 0}, {1.6e-154, 0.5, 1, 0}, {1.4e-154, 0, 0, 1}};
        VERIFY_NEAR((computeSymmetricSpectrum(nearlyBlockDiagonal) - Eigen::Vector4d(1.5, 1, 1, 0.5)).norm(), 0, 1e-14);
    }

    /// Each case specifies `levelCount` (distinct values per feature, which controls the frequency of ties), the
    /// `offset` and `scale` of the features, and `neighborCount`.
    void nearestNeighborsAreSortedByExactDistance_data() {
        addCases<int, double, double, Index>(
            {{1000, 0, 1, 2}, {1000, 1e6, 0.1, 40}, {2, 0, 0.3, 4}, {3, 5, 1e-60, 450}, {2, 0, 1e100, 1}});
    }
    void nearestNeighborsAreSortedByExactDistance() {
        const auto [levelCount, offset, scale, neighborCount] = getCurrentCase<int, double, double, Index>();
        const auto sampleGridPoints = [&](Index rowCount) -> Matrix {
            return scale * (offset + (makeRandomMatrix(rowCount, 70).array().sin().abs() * levelCount).floor());
        };
        TrainTestMatrices x{sampleGridPoints(450), sampleGridPoints(70)};
        x.train.col(3).setConstant(scale);
        x.train.row(9) *= 1e4;
        for (const Split split : {Split::Train, Split::Test}) {
            const NeighborRanking ranking = findNearestRows(x, split, neighborCount);
            const Matrix distancesSquared = computeDirectSquaredDistances<double>(x.train, x[split]);
            for (Index query = 0; query < distancesSquared.cols(); ++query) {
                std::vector<int> order(450);
                std::iota(order.begin(), order.end(), 0);
                std::ranges::stable_sort(order, {}, [&](int row) {
                    return split == Split::Train && row == query ? -1 : distancesSquared(row, query);
                });
                order.resize(neighborCount);
                QCOMPARE(std::vector(ranking.col(query).begin(), ranking.col(query).end()), order);
            }
        }
    }

    void maternMatchesBesselForm_data() { addCases<double>({0.05, 0.5, 1.0, 1.3, 2.0000000000000004, 17.0, 100.0}); }
    void maternMatchesBesselForm() {
        const auto [order] = getCurrentCase<double>();
        if (std::numeric_limits<long double>::digits < 64)
            QSKIP("the Bessel reference requires a long double with at least 64 significand bits");
        const long double nu = order;
        for (int step = 0; step < 50; ++step) {
            const double q = 1e-4 * std::pow(1.4, step);
            const long double z = 2 * std::sqrt(nu * q);
            const auto expected =
                double(-std::log(2 / std::tgamma(nu) * std::pow(z / 2, nu) * boost::math::cyl_bessel_k(nu, z)));
            VERIFY_NEAR(evaluateMaternExponent(order, q), expected, 2e-14 * expected + 1e-16);
        }
    }

    void maternIsAccurateNearZero() {
        VERIFY_NEAR(evaluateMaternExponent(0.5, 1e-20) / std::sqrt(2e-20), 1, 1e-12);
        VERIFY_NEAR(evaluateMaternExponent(2.5, 1e-14) / (5e-14 / 3), 1, 1e-9);
    }

    void doubleDoubleMaternMatchesClosedForm() {
        for (const double q : {1e-3, 0.7, 30.0}) {
            DoubleDouble value = q;
            computeMaternExponents<DoubleDouble>(1.5, {&value, 1});
            const DoubleDouble z = sqrt(DoubleDouble(6) * q);
            QVERIFY(abs(exp(-value) - (1 + z) * exp(-z)) < 1e-29);
        }
    }

    void smallDistancesAreAccurateFarFromOrigin() {
        Matrix points = makeRandomMatrix(20, 12).array() + 1e6;
        points.row(1) = points.row(0);
        points.row(2) = points.row(0).array() + 0x1p-20;
        const Matrix distancesSquared = computeSquaredDistances(points, points);
        QCOMPARE(distancesSquared(0, 1), 0.0);
        VERIFY_NEAR(distancesSquared(0, 2), 12 * 0x1p-40, 1e-24);
        QVERIFY(distancesSquared.isApprox(computeDirectSquaredDistances<double>(points, points), 1e-13));
    }

    void quantilesAreInterpolatedLinearly() {
        std::vector<double> values{5, 1, 4, 2, 3};
        const SummaryStatistics summary = computeSummary(values, int(values.size()));
        QCOMPARE((std::vector<double>{summary.mean, summary.median, summary.q25, summary.q75}),
                 (std::vector<double>{3, 3, 2, 4}));
        QCOMPARE(summary.q10, 1.4);
    }
};

const bool mathRegistered = registerSuite<MathTest>();

} // namespace gac::test

#include "math_test.moc"
