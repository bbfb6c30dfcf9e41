#pragma once

#include "core/kernels/kernel_form.h"

namespace gac {

// The functions in this header throw MeasureUnavailableError if fewer than two rows of `kernel` have K(x, x) > 0.

/// Returns the GAC of `kernel`: 1 − the mean of K̄ᵢⱼ² over i ≠ j.
double gradientAlignmentComplexity(const KernelForm& kernel);

/// Returns the vNE of `kernel`: the entropy of K̄'s normalized singular values, divided by the maximum entropy log n.
/// Throws MeasureUnavailableError if the vNE is below 1e-8, unless the GAC is exactly 0.
double computeVonNeumannEntropy(const KernelForm& kernel);

/// Returns the vNE of `kernel` with an absolute error of about 1e-12, which suffices for a term of an average. Unlike
/// computeVonNeumannEntropy(), this function does not throw if the vNE is below 1e-8.
double computeApproximateEntropy(const KernelForm& kernel);

struct ComplexityEstimate {
    double value = 0;
    std::optional<double>
        standardError; ///< The jackknife standard error of `value`; nullopt if there are fewer than 3 nonzero rows.
};

/// Returns the GAC of `kernel` with its standard error.
ComplexityEstimate estimateComplexity(const KernelForm& kernel);

/// A histogram of K̄ᵢⱼ² over the pairs i ≠ j, with equal-width bins on [0, 1].
struct CosineHistogram {
    std::vector<double> fractions;
    double mean = 0;
    Index sampledRowCount = 0; ///< The number of kernel rows in the histogram; at most 2048.
};

CosineHistogram computeSquaredCosineHistogram(const KernelForm& kernel, int binCount);

} // namespace gac
