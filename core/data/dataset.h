#pragma once

#include "core/math/random.h"
#include "core/math/split.h"
#include "core/params/data_shape.h"

#include <cassert>

namespace gac {

/// Selects the responses that a model is fitted to.
enum class ResponseKind {
    Observed,
    Noise,  ///< Independent standard normal responses, which the GENP-RX measure fits.
    Signal, ///< The noiseless responses, which the bias measure fits. Available only for synthetic regression data.
};

/// Holds one value for each ResponseKind.
template <class T>
struct PerResponseKind {
    T observed{}, noise{}, signal{};

    const T& operator[](ResponseKind target) const {
        return target == ResponseKind::Observed ? observed : target == ResponseKind::Noise ? noise : signal;
    }
    T& operator[](ResponseKind target) { return const_cast<T&>(std::as_const(*this)[target]); }
};

/// The standardization of the responses: original value = `mean` + `stdDev` × standardized value.
struct ResponseScaling {
    Eigen::RowVectorXd mean; ///< Empty if the responses are not standardized.
    double stdDev = 1;

    /// Converts standardized `values` back to the original units.
    Matrix inverseTransform(Matrix values) const {
        assert(mean.size() == 0 || mean.size() == values.cols());
        if (mean.size() > 0)
            values = (stdDev * values).rowwise() + mean;
        return values;
    }
};

/// The standardization of one feature: original value = `mean` + `stdDev` × standardized value.
struct FeatureScaling {
    double mean = 0, stdDev = 1;
};

/// The dataset sampled for one seed, with one row per sample. Two classes are encoded as a single 0/1 output, and more
/// than two are one-hot encoded.
struct Dataset {
    Seed seed{};
    TaskType task = TaskType::Regression;
    TrainTestMatrices x;
    /// The scale factor that the model must still apply to `x`. It is 1 unless the model family supports deferred
    /// scaling.
    double inputScale = 1;
    TrainTestMatrices y; ///< The observed responses in their original units. Models read getResponses() instead.
    TrainTestMatrices standardizedY; ///< The standardized copy of `y`; empty unless `data.standardize_target` is true.
    TrainTestMatrices noise, signal;
    /// The standardization that was applied to each result of getResponses().
    PerResponseKind<ResponseScaling> responseScaling;
    /// The standardization of each column of `x`; empty unless `data.standardize` is true.
    std::vector<FeatureScaling> featureScaling;
    double noiseStdDev = 0;
    bool isPureNoise = false;
    std::vector<Index> trainGroups; ///< The group of each training row; empty if the rows are not grouped.
    /// The table of externally trained models, or null. If it is set, the dataset has no rows.
    std::shared_ptr<const RunTable> runTable;

    Index trainRowCount() const { return x.train.rows(); }
    RowCounts rowCounts() const { return {x.train.rows(), x.test.rows()}; }
    Index featureCount() const { return x.train.cols(); }
    FeatureScaling getFeatureScaling(Index featureIndex) const {
        assert(featureScaling.empty() || (featureIndex >= 0 && featureIndex < std::ssize(featureScaling)));
        return featureScaling.empty() ? FeatureScaling() : featureScaling[featureIndex];
    }
    bool hasSignal() const { return signal.train.size() > 0; }

    /// Returns the responses of kind `target`, standardized if `data.standardize_target` is true.
    const TrainTestMatrices& getResponses(ResponseKind target) const {
        if (target == ResponseKind::Observed)
            return standardizedY.train.size() > 0 ? standardizedY : y;
        return target == ResponseKind::Noise ? noise : signal;
    }

    /// Returns the predictions for `split` in the original units, given the `residuals` of the observed responses.
    Matrix computePredictions(Split split, const Matrix& residuals) const {
        return responseScaling.observed.inverseTransform(getResponses(ResponseKind::Observed)[split] - residuals);
    }
};

/// Returns the number of response columns. `classCount` is 0 for regression.
inline Index getOutputCount(Index classCount) {
    return classCount <= 2 ? 1 : classCount;
}

/// Returns the response matrix for the zero-based class indices in `labels`.
inline Matrix encodeClasses(const Vector& labels, Index classCount) {
    if (classCount <= 2)
        return labels;
    return Matrix::NullaryExpr(labels.size(), classCount,
                               [&](Index i, Index c) { return double(labels[i] == double(c)); });
}

/// Returns the class index that a `row` of responses or predictions encodes.
template <class Row>
Index decodeClass(const Eigen::MatrixBase<Row>& row) {
    Index classIndex = 0;
    if (row.size() == 1)
        return row(0) > 0.5 ? 1 : 0;
    row.maxCoeff(&classIndex);
    return classIndex;
}

} // namespace gac
