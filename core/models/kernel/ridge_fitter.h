#pragma once

#include "core/models/kernel/ridge_fit.h"

namespace gac {

/// Base class for the fitters of the kernel and feature families. Caches the model while only `model.ridge`, the
/// responses or `data.n` change, and the solvers while only the responses change.
class RidgeFitter : public Fitter {
public:
    std::unique_ptr<Fit> fit(const Settings& settings, const RecordingOptions&) final;
    std::unique_ptr<Fit> fitOnRidgePath(const Settings& settings, const std::vector<double>& sweepValues) final;
    std::unique_ptr<Fit> fitOnSampleSizePath(const Settings& settings, const std::vector<double>& sweepValues,
                                             const Dataset& prefixData) final;
    /// Does nothing, because each RidgeFit stores the solutions that depend on the responses.
    void invalidateResponses() final {}

protected:
    explicit RidgeFitter(const Dataset& data) : data_(data) {}

    /// Returns the model for `settings`. The previous model is already destroyed, so an override may modify the caches
    /// that it referenced.
    virtual std::unique_ptr<RidgeModel> makeModel(const Settings& settings) = 0;

    const Dataset& data_;

private:
    /// State that is valid until the kernel settings or the input scale change.
    struct ModelCache {
        std::vector<std::pair<std::string, SettingValue>> settings; ///< The model settings, excluding the ridge.
        double inputScale = 1;
        std::unique_ptr<RidgeModel> model;
        Lazy<RidgePath> ridgePath;
        Lazy<Vector> precedingAlignments;
    };
    /// State that is valid until the model or the ridge changes.
    struct RidgeCache {
        double ridge = 0; ///< The regularization λ divided by RidgeModel::weight.
        Lazy<SampleSizePath> sampleSizePath;
        Lazy<SolverChain> standaloneChain, ridgePathChain;
    };

    void updateCaches(const Settings& settings);
    PathPoint makePathPoint(double value, const std::vector<double>& sweepValues) const;
    std::unique_ptr<RidgeSolver> makeStandaloneSolver(int level) const;

    ModelCache modelCache_;
    std::optional<RidgeCache> ridgeCache_;
};

} // namespace gac
