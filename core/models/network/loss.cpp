#include "core/models/network/loss.h"

namespace gac {

void applyOutputActivation(Loss loss, Eigen::Map<MatrixX<float>> outputs) {
    if (loss == Loss::SquaredError)
        return;
    auto values = VectorX<float>::Map(outputs.data(), outputs.size()).array();
    if (outputs.rows() == 1) {
        values = (1 + (-values).exp()).inverse();
        return;
    }
    for (auto logits : outputs.colwise())
        logits.array() -= logits.maxCoeff();
    values = values.exp();
    for (auto probabilities : outputs.colwise())
        probabilities *= 1 / probabilities.sum();
}

// The gradient p − 1 of the true class is computed as minus the sum of the other probabilities. In float32, p − 1 would
// round to 0 while those probabilities are still nonzero, and Adam would amplify the resulting error in the gradient's
// direction.
void computeLossGradient(Loss loss, Eigen::Map<MatrixX<float>> outputs, const float* responses, Index batchSize) {
    auto values = VectorX<float>::Map(outputs.data(), outputs.size()).array();
    const auto y = VectorX<float>::Map(responses, values.size()).array();
    if (loss == Loss::SquaredError) {
        values = (values - y) * (2 / float(batchSize * outputs.rows()));
    } else if (outputs.rows() == 1) {
        values *= 1 - 2 * y;
        applyOutputActivation(loss, outputs);
        values *= (1 - 2 * y) / float(batchSize);
    } else {
        applyOutputActivation(loss, outputs);
        values *= (1 - y) / float(batchSize);
        for (Index sampleIndex = 0; sampleIndex < outputs.cols(); ++sampleIndex)
            outputs.col(sampleIndex) -=
                outputs.col(sampleIndex).sum() * y.segment(sampleIndex * outputs.rows(), outputs.rows()).matrix();
    }
}

double computeMeanLoss(Loss loss, const MatrixX<float>& outputs, const MatrixX<float>& responses) {
    if (loss == Loss::SquaredError)
        return (outputs - responses).cast<double>().squaredNorm() / double(responses.size());
    // A margin is an incorrect class's logit minus the true class's logit. A sample's loss is log(1 + Σ exp(margin)),
    // which is evaluated with log1p to avoid cancellation near 0.
    Eigen::ArrayXXd margins = outputs.cast<double>();
    if (outputs.rows() == 1) {
        margins *= 1 - 2 * responses.cast<double>().array();
    } else {
        margins.rowwise() -= (margins * responses.cast<double>().array()).colwise().sum().eval();
        margins = (responses.array() > 0).select(-HUGE_VAL, margins);
    }
    const Eigen::Array<double, 1, Eigen::Dynamic> maxMargins = margins.colwise().maxCoeff().max(0);
    margins.rowwise() -= maxMargins;
    margins = margins.exp();
    return (maxMargins + (margins.colwise().sum() + (-maxMargins).expm1()).log1p()).mean();
}

} // namespace gac
