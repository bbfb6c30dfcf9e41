#pragma once

#include "core/kernels/training_history.h"
#include "core/plot/figure.h"

namespace gac {

/// Aggregates training runs into median curves of GAC, the loss and the test error per training step.
class TrainingCurves {
public:
    explicit TrainingCurves(std::string stepLabel, const Measure* error = &testMseMeasure)
        : stepLabel_(std::move(stepLabel)), errorMeasure_(error) {}

    void addRun(const TrainingHistory& history);
    /// Records a run that failed with `reason`.
    void addFailure(const Diagnostic& reason);
    Figure buildFigure() const;

private:
    /// The values of all runs at one training step.
    struct StepValues {
        std::vector<double> complexity, lossFraction, loss, error;
    };

    Series computeMedianSeries(std::vector<double> StepValues::* values, Series series, bool withBand) const;

    std::string stepLabel_;
    const Measure* errorMeasure_;
    std::map<double, StepValues> steps_;
    std::vector<double> overallComplexities_;
    int runCount_ = 0, failureCount_ = 0;
    bool isSketched_ = false;
    Diagnostic missingOverallReason_, missingValueReason_, failureReason_;
};

} // namespace gac
