#include "core/kernels/complexity.h"

#include "core/base/error.h"
#include "core/base/format.h"

#include <cassert>

namespace gac {
namespace {

void requireTwoNonzeroRows(const KernelForm& kernel) {
    if (kernel.countNonzeroRows() < 2)
        throw MeasureUnavailableError(
            DiagnosticCode::ZeroKernel,
            formatText("the GAC and the vNE require at least 2 samples with K(x, x) > 0, got {}",
                       kernel.countNonzeroRows()));
}

double convertAlignmentToComplexity(const KernelForm& kernel, double alignment) {
    constexpr double cancellationThreshold = 1e-6;
    requireTwoNonzeroRows(kernel);
    const double rowCount = double(kernel.countNonzeroRows()), pairCount = rowCount * (rowCount - 1),
                 complexity = 1 - alignment / pairCount;
    if (!std::isfinite(complexity))
        throw MeasureUnavailableError(
            DiagnosticCode::OutOfRange,
            "the GAC requires finite values, but the kernel matrix overflows double precision (maximum 1.8e308)",
            "reduce the scale of the features");
    const bool hasCancellation = std::abs(complexity) < cancellationThreshold;
    return hasCancellation ? kernel.computeMisalignment() / pairCount : std::min(complexity, 1.0);
}

} // namespace

double gradientAlignmentComplexity(const KernelForm& kernel) {
    return convertAlignmentToComplexity(kernel, kernel.computeAlignment());
}

double computeApproximateEntropy(const KernelForm& kernel) {
    requireTwoNonzeroRows(kernel);
    Eigen::ArrayXd probabilities = kernel.computeSpectrum();
    probabilities /= probabilities.sum();
    const double entropy = (probabilities > 0).select(-probabilities * probabilities.log(), 0).sum();
    return std::clamp(entropy / std::log(double(kernel.countNonzeroRows())), 0.0, 1.0);
}

double computeVonNeumannEntropy(const KernelForm& kernel) {
    constexpr double minReliableEntropy = 1e-8;
    if (const double entropy = computeApproximateEntropy(kernel); entropy >= minReliableEntropy)
        return entropy;
    if (gradientAlignmentComplexity(kernel) == 0)
        return 0;
    throw MeasureUnavailableError(
        DiagnosticCode::InsufficientPrecision,
        "the von Neumann entropy is below the minimum of 1e-8 and is dominated by rounding error");
}

ComplexityEstimate estimateComplexity(const KernelForm& kernel) {
    const Eigen::ArrayXd alignments = kernel.computeRowAlignments();
    ComplexityEstimate estimate{.value = convertAlignmentToComplexity(kernel, alignments.sum())};
    const auto n = double(kernel.countNonzeroRows());
    if (n > 2) {
        // Leaving out row i reduces the total alignment by 2 × alignments[i].
        const double sumOfSquaredDeviations =
            kernel.nonzeroMask().select(alignments - alignments.sum() / n, 0).square().sum();
        estimate.standardError = 2 / ((n - 1) * (n - 2)) * std::sqrt((n - 1) / n * sumOfSquaredDeviations);
    }
    return estimate;
}

CosineHistogram computeSquaredCosineHistogram(const KernelForm& kernel, int binCount) {
    assert(binCount > 0);
    constexpr Index maxRowCount = 2048, segmentCount = 8;
    requireTwoNonzeroRows(kernel);
    std::vector<IndexRange> segments{{0, kernel.rows()}};
    if (kernel.rows() > maxRowCount) {
        segments.clear();
        for (Index segmentIndex = 0; segmentIndex < segmentCount; ++segmentIndex)
            segments.push_back({segmentIndex * kernel.rows() / segmentCount, maxRowCount / segmentCount});
    }
    CosineHistogram histogram{.fractions = std::vector<double>(binCount),
                              .sampledRowCount = std::min(kernel.rows(), maxRowCount)};
    double pairCount = 0;
    for (const IndexRange rowSpan : segments) {
        for (const IndexRange columnSpan : segments) {
            throwIfCancelled();
            const Matrix squaredCosines = kernel.computeBlock(rowSpan, columnSpan).cwiseAbs2();
            for (Index j = columnSpan.start; j < columnSpan.end(); ++j) {
                for (Index i = rowSpan.start; i < rowSpan.end(); ++i) {
                    if (i == j || !kernel.nonzeroMask()[i] || !kernel.nonzeroMask()[j])
                        continue;
                    const double squaredCosine = squaredCosines(i - rowSpan.start, j - columnSpan.start);
                    ++histogram.fractions[squaredCosine < 1 ? int(squaredCosine * binCount) : binCount - 1];
                    histogram.mean += squaredCosine;
                    ++pairCount;
                }
            }
        }
    }
    for (double& fraction : histogram.fractions)
        fraction /= pairCount;
    histogram.mean /= pairCount;
    return histogram;
}

} // namespace gac
