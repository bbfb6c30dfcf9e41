#include "core/models/kernel/gaussian_process.h"

#include "core/base/format.h"
#include "core/kernels/complexity.h"
#include "core/kernels/stored_kernel.h"
#include "core/math/spectrum.h"
#include "core/models/family.h"
#include "core/models/fit.h"
#include "core/models/kernel/ridge_model.h"
#include "core/ridge/scaled_cholesky.h"

namespace gac {

Matrix GaussianProcess::samplePaths(Seed seed, Index pathCount) const {
    const Matrix covarianceRoot =
        computeSemidefiniteRoot(covariance, std::max(1e-10 * covariance.diagonal().maxCoeff(), 100 * roundingError));
    Matrix paths(mean.size(), pathCount);
    for (Index pathIndex = 0; pathIndex < pathCount; ++pathIndex)
        paths.col(pathIndex) =
            mean +
            covarianceRoot *
                RandomStream(seed, RandomStreamId::SamplePaths, pathIndex).generateNormalVector(covarianceRoot.cols());
    return paths;
}

GaussianProcess GaussianProcess::convertToOriginalUnits(const ResponseScaling& units) const {
    const double variance = units.stdDev * units.stdDev, shift = units.mean.size() > 0 ? units.mean[0] : 0;
    return {units.stdDev * mean.array() + shift, variance * covariance, variance * roundingError};
}

GaussianProcess computePriorProcess(const Settings& settings, const Dataset& data, const Matrix& inputs) {
    const ModelFamily& family = getFamily(settings);
    const Matrix transformedInputs = family.makeFitter(data)->transformInputs(inputs);
    const Dataset inputData{.seed = data.seed, .x = {transformedInputs, transformedInputs.topRows(1)}};
    const auto fitter = family.makeFitter(inputData);
    const auto fit = fitter->fit(settings, {});
    const Vector deviations = fit->getKernel().computeDiagonal().cwiseSqrt();
    GaussianProcess prior{Vector::Zero(inputs.rows()),
                          deviations.asDiagonal() * fit->getKernel().toDenseMatrix() * deviations.asDiagonal()};
    if (!prior.covariance.allFinite())
        throw MeasureUnavailableError(
            DiagnosticCode::OutOfRange,
            formatText("the kernel matrix overflows double precision (maximum 1.8e308) with {} = {}", keys::family,
                       family.key),
            "reduce the scale of the features");
    return prior;
}

GaussianProcess computePosteriorProcess(const Settings& settings, const Dataset& data, const Matrix& inputs) {
    const Index n = data.trainRowCount(), m = inputs.rows();
    Matrix stackedInputs(n + m, data.featureCount());
    stackedInputs << data.x.train, inputs;
    const Matrix kernel = computePriorProcess(settings, data, stackedInputs).covariance;
    const ScaledCholesky<double> factor(kernel.topLeftCorner(n, n), settings[keys::ridge]);
    // The tolerance is 100 × maxRelativeError, because the posterior is only plotted.
    if (!(factor.getRelativeError() <= 100 * maxRelativeError))
        throw MeasureUnavailableError(makeRidgeDiagnostic(
            DiagnosticCode::InsufficientPrecision,
            formatText("the kernel matrix is too ill-conditioned to compute the posterior with {} "
                       "= {}: the relative error of its Cholesky factorization must be at most {}, got {}",
                       keys::ridge, settings[keys::ridge], 100 * maxRelativeError,
                       formatNumber(factor.getRelativeError(), 2)),
            "increase model.ridge, which is the noise variance"));

    const Matrix inverseFactor = factor.scales().asDiagonal() * factor.getInverseRoot();
    const Matrix whitenedCrossKernel =
        computeProduct(kernel.bottomLeftCorner(m, n), inverseFactor, TriangularStructure::UpperRight);
    const double maxSquaredGain =
        computeProduct(whitenedCrossKernel, factor.getInverseRoot().transpose()).rowwise().squaredNorm().maxCoeff();
    return {whitenedCrossKernel * (inverseFactor.transpose() * data.getResponses(ResponseKind::Observed).train.col(0)),
            kernel.bottomRightCorner(m, m) - computeGramMatrix(whitenedCrossKernel),
            4 * machineEpsilon<double> * (kernel.diagonal().tail(m).maxCoeff() + maxSquaredGain)};
}

double computeCovarianceComplexity(const GaussianProcess& process) {
    if (process.covariance.diagonal().minCoeff() < 1e4 * process.roundingError)
        throw MeasureUnavailableError(DiagnosticCode::InsufficientPrecision,
                                      formatText("GAC requires each variance of the Gaussian process to be at least "
                                                 "10000 times the rounding error of {}, got {}",
                                                 formatNumber(process.roundingError, 2),
                                                 formatNumber(process.covariance.diagonal().minCoeff(), 2)));
    return gradientAlignmentComplexity(
        StoredKernel(blocksOf(makeMatrixView(process.covariance)), KernelForm::Structure::Semidefinite));
}

} // namespace gac
