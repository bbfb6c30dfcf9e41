#pragma once

#include "core/math/matrix.h"

namespace gac {

using ConstMatrixRef = Eigen::Ref<const Matrix>;

/// Returns the squared Euclidean distances between the rows of `a` and `b`, computed from coordinate differences. Exact
/// ties are preserved.
template <class T>
MatrixX<T> computeDirectSquaredDistances(const ConstMatrixRef& a, const ConstMatrixRef& b);

/// Returns the squared Euclidean distances between the rows of `a` and `b`, with a relative error of about 16 ε. Uses a
/// matrix product if `a.cols()` ≥ 8.
Matrix computeSquaredDistances(const ConstMatrixRef& a, const ConstMatrixRef& b);

} // namespace gac
