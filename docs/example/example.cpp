#include <core/kernels/complexity.h>
#include <core/kernels/feature_kernel.h>
#include <iostream>

int main() {
    const gac::Matrix gradients{{1, 0}, {0, 1}, {1, 1}}; // a row for each example
    const gac::FeatureKernel kernel(gac::blocksOf(gradients), {});
    std::cout << "GAC " << gac::gradientAlignmentComplexity(kernel) << '\n';
}
