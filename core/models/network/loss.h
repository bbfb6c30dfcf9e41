#pragma once

#include "core/math/matrix.h"

namespace gac {

/// The training loss. With cross-entropy, the network outputs logits: one for binary classification, otherwise one per
/// class.
enum class Loss { SquaredError, CrossEntropy };

// In the functions below, `outputs` and `responses` have one column per sample.

/// Converts `outputs` to predictions in place. For cross-entropy, logits become probabilities.
void applyOutputActivation(Loss loss, Eigen::Map<MatrixX<float>> outputs);

/// Replaces `outputs` with the gradient of the batch's mean loss with respect to them. `outputs` may be a subset of the
/// batch, which has `batchSize` samples.
void computeLossGradient(Loss loss, Eigen::Map<MatrixX<float>> outputs, const float* responses, Index batchSize);

double computeMeanLoss(Loss loss, const MatrixX<float>& outputs, const MatrixX<float>& responses);

} // namespace gac
