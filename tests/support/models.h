#pragma once

#include "core/analysis/inspection.h"
#include "tests/support/helpers.h"

namespace gac::test {

inline Matrix makeRandomMatrix(Index rowCount, Index columnCount, int seed = 0) {
    return RandomStream(Seed(seed), RandomStreamId::Probe, rowCount * 1000 + columnCount)
        .generateNormalVector(rowCount * columnCount)
        .reshaped(rowCount, columnCount);
}

/// Computes GAC directly from its definition. `kernel` must have a positive diagonal.
inline double computeReferenceGac(const Matrix& kernel) {
    double sum = 0;
    for (Index i = 0; i < kernel.rows(); ++i)
        for (Index j = 0; j < kernel.rows(); ++j)
            sum += i == j ? 0 : kernel(i, j) * kernel(i, j) / (kernel(i, i) * kernel(j, j));
    return 1 - sum / double(kernel.rows() * (kernel.rows() - 1));
}

/// A single model fitted to the dataset of the first seed.
struct ModelFixture : Inspection {
    explicit ModelFixture(const std::string& json, const StringList& overrides = {})
        : Inspection(parseExperiment(json, overrides), getSourceCache()) {}

    MeasureResult operator[](std::string_view measure) { return getMeasureResult(*getMeasure(measure)); }
};

/// Returns the dataset of the first seed. `dataJson` is the study's "data" object without its braces.
inline Dataset makeDataset(const std::string& dataJson) {
    return ModelFixture("'model': {'family': 'linear'}, 'data': {" + dataJson + "}").data;
}

} // namespace gac::test
