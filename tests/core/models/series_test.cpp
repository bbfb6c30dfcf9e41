#include "tests/support/models.h"
#include "tests/support/suite.h"

#include <boost/math/special_functions/legendre.hpp>
#include <numbers>

namespace gac::test {

class SeriesTest : public QObject {
    Q_OBJECT

private slots:
    void gacMatchesExplicitFeatureKernel_data() {
        addCases<std::string, double>({{"legendre", 0.5}, {"legendre", 3}, {"cosine", 3}});
    }
    void gacMatchesExplicitFeatureKernel() {
        const auto [basis, scale] = getCurrentCase<std::string, double>();
        ModelFixture fitted(concat("'data': {'n': 12, 'd': 2, 'inputs': 'uniform', 'scale': ", scale,
                                   "}, 'model': {'family': 'series', 'terms': 9, 'decay': 0.7, 'basis': '", basis,
                                   "'}"));
        const Vector x = fitted.data.x.train.col(0), u = x / std::max(1.0, x.cwiseAbs().maxCoeff());
        const bool isCosine = basis == "cosine";
        const Matrix features = Matrix::NullaryExpr(12, 9, [&](Index i, Index k) {
            const double term = isCosine ? std::cos(double(k) * std::numbers::pi * (u[i] + 1) / 2)
                                         : boost::math::legendre_p(int(k), u[i]);
            return term / std::pow(1 + double(k), 0.7);
        });
        VERIFY_NEAR(fitted["gac"].value(), computeReferenceGac(features * features.transpose()), 1e-12);
    }

    void posteriorMeanMatchesExtrapolatedPrediction() {
        ModelFixture fitted(
            "'data': {'n': 10, 'scale': 2, 'target': 'sine'}, 'model': {'family': 'series', 'ridge': 0.1}");
        const Matrix inputs = Vector::LinSpaced(9, -20, 20);
        VERIFY_NEAR((fitted.computePosterior(inputs).mean - fitted.predictOnInputs(inputs)).norm(), 0, 1e-9);
    }

    void evenlySpacedInputsAreNestedAcrossSampleSizes() {
        const Dataset smallSample = makeDataset("'n': 7, 'd': 2, 'inputs': 'even'"),
                      largeSample = makeDataset("'n': 90, 'd': 2, 'inputs': 'even'");
        QVERIFY(largeSample.x.train.topRows(7) == smallSample.x.train);
    }

    void evenSpacingChangesOnlyFirstTrainingFeature() {
        const Dataset even = makeDataset("'n': 90, 'd': 2, 'inputs': 'even'"),
                      uniform = makeDataset("'n': 90, 'd': 2, 'inputs': 'uniform'");
        QVERIFY(even.x.train.col(1) == uniform.x.train.col(1) && even.x.test == uniform.x.test);
    }

    void evenlySpacedInputsAreApproximatelyEquidistant() {
        const Dataset even = makeDataset("'n': 90, 'd': 2, 'inputs': 'even'");
        std::vector<double> sorted = toStdVector(even.x.train.col(0));
        std::ranges::sort(sorted);
        for (std::size_t i = 1; i < sorted.size(); ++i)
            VERIFY_NEAR(sorted[i] - sorted[i - 1], 2.0 / 90, 1.2 / 90);
    }
};

const bool seriesRegistered = registerSuite<SeriesTest>();

} // namespace gac::test

#include "series_test.moc"
