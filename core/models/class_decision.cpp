#include "core/models/class_decision.h"

#include <cassert>

namespace gac {

std::optional<ClassIndices> decideClasses(const ClassScores& scores, const ResponseScaling& units) {
    assert(scores.scales.size() == scores.values.rows() && scores.errors.size() == scores.values.rows());
    // A single output is the score of class 1, and class 0 has the constant score 0.5.
    const Index outputCount = scores.values.cols(), classCount = std::max<Index>(outputCount, 2);
    Vector offsets = Vector::Constant(classCount, 0.5), rowScores = Vector::Zero(classCount);
    offsets.tail(outputCount) = units.mean.size() > 0 ? Vector(units.mean.transpose()) : Vector::Zero(outputCount);
    // Subtract `offsets` and `rowScores` separately, because their sum would round off scores below machine epsilon.
    const auto computeMargin = [&](Index a, Index b) {
        return (offsets[a] - offsets[b]) + (rowScores[a] - rowScores[b]);
    };

    ClassIndices classes(scores.values.rows());
    for (Index i = 0; i < scores.values.rows(); ++i) {
        rowScores.tail(outputCount) = scores.values.row(i).transpose();
        Index bestClass = 0;
        for (Index c = 1; c < classCount; ++c)
            bestClass = computeMargin(c, bestClass) > 0 ? c : bestClass;
        const double tolerance = classTieTolerance * scores.scales[i];
        classes[i] = bestClass;
        for (Index c = 0; c < classCount; ++c) {
            const double margin = computeMargin(bestClass, c);
            if (c != bestClass && std::abs(margin - tolerance) < 2 * scores.errors[i])
                return std::nullopt;
            if (margin <= tolerance)
                classes[i] = std::min(classes[i], c);
        }
    }
    return classes;
}

ClassIndices decideClassesFromResiduals(const Dataset& data, Split split, const Matrix& residuals) {
    const Index rowCount = residuals.rows();
    const ClassScores scores{data.getResponses(ResponseKind::Observed)[split] - residuals, Vector::Ones(rowCount),
                             Vector::Zero(rowCount)};
    return *decideClasses(scores, data.responseScaling.observed);
}

} // namespace gac
