#include "core/models/kernel/ridge_risk.h"

namespace gac {
namespace {

/// Returns the effective ridge κ that solves κ (n − Σ s/(s + κ)) = `ridge`, where n is `design.rowCount` and s ranges
/// over `design.variances`. If there are more than n features, κ is positive even if `ridge` is 0.
double computeEffectiveRidge(const GaussianDesign& design, double ridge) {
    const auto variances = design.variances.array();
    if (ridge == 0 && double(variances.size()) <= design.rowCount)
        return 0;
    // The left-hand side of the equation is convex in κ, so Newton's method converges monotonically from above to the
    // largest root.
    double kappa = (ridge + variances.sum()) / design.rowCount;
    for (int iteration = 0; iteration < 500; ++iteration) {
        const Eigen::ArrayXd shrinkage = variances / (variances + kappa);
        const double nextKappa =
            (ridge + kappa * (shrinkage * (1 - shrinkage)).sum()) / (design.rowCount - shrinkage.square().sum());
        if (std::exchange(kappa, nextKappa) < nextKappa * (1 + 1e-10))
            break;
    }
    return kappa;
}

/// Returns `term` with its `correction` of order 1/n, extended as a geometric series. The result is exact at λ = 0 for
/// features of equal variance.
double applyRiskCorrection(double term, double correction) {
    return term == 0 ? 0 : term / (1 - correction / term);
}

} // namespace

double computeRidgeRisk(const GaussianDesign& design, double ridge) {
    constexpr double minRowCount = 20, minResidualDf = 3.5;
    const double n = design.rowCount;
    const Eigen::ArrayXd shrinkage =
        design.variances.array() / (design.variances.array() + computeEffectiveRidge(design, ridge));
    const double df2 = shrinkage.square().sum(), df3 = shrinkage.cube().sum(), df4 = shrinkage.square().square().sum();
    const double residualDf = n - df2;
    if (n < minRowCount || !(residualDf >= minResidualDf))
        return notANumber;

    // The corrections are derived from h = (n df₃ − df₂²)/(n − df₂)² and its partial derivatives.
    const double h = (n * df3 - df2 * df2) / (residualDf * residualDf);
    const double slope2 = 2 * (h - df2 / residualDf) / residualDf, slope3 = n / (residualDf * residualDf);
    const double varianceCorrection = (h - 2 * slope2 * (df2 - df3) - 3 * slope3 * (df3 - df4)) / residualDf;
    const Eigen::ArrayXd biasTerms = design.signalVariances.array() * (1 - shrinkage).square();
    const double biasCorrection =
        (biasTerms * (varianceCorrection + shrinkage * (2 * slope2 + 3 * slope3 * shrinkage))).sum();

    const double variance = design.noiseVariance * applyRiskCorrection(df2 / residualDf, varianceCorrection);
    const double bias = applyRiskCorrection(biasTerms.sum() * n / residualDf, biasCorrection);
    return design.noiseVariance + variance + bias;
}

} // namespace gac
