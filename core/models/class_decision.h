#pragma once

#include "core/data/dataset.h"

namespace gac {

using ClassIndices = std::vector<Index>;

/// A model's predictions for a classification task, with one row for each sample.
struct ClassScores {
    Matrix values; ///< The scores before the class frequencies of a centered target are added back.
    Vector scales; ///< The maximum magnitude of each row's scores: 1, or less under regularization.
    Vector errors; ///< A bound on the absolute error of each row's scores.
};

/// Two scores of row i are tied if they differ by at most this tolerance × `ClassScores::scales[i]`.
inline constexpr double classTieTolerance = 1e-12;

/// Returns the class index of each row of `scores`: the argmax or, with a single output, 1 if the score exceeds 0.5.
/// The class frequencies in `units.mean` are added first. Ties resolve to the lowest class index. Returns nullopt if an
/// error within `scores.errors` could change any class index.
std::optional<ClassIndices> decideClasses(const ClassScores& scores, const ResponseScaling& units);

/// Returns the class index of each row of `split` as decideClasses() does, from `residuals` and without an error bound.
/// Use it for models that average or sum responses, whose rounding error is negligible relative to `classTieTolerance`.
ClassIndices decideClassesFromResiduals(const Dataset& data, Split split, const Matrix& residuals);

} // namespace gac
