#include "core/panels/model/training_curves.h"

#include "core/base/format.h"
#include "core/math/statistics.h"
#include "core/plot/measure_style.h"

namespace gac {

void TrainingCurves::addRun(const TrainingHistory& history) {
    ++runCount_;
    isSketched_ = isSketched_ || history.isSketched;
    if (history.lastMissingValueReason)
        missingValueReason_ = history.lastMissingValueReason;
    std::vector<double> weights;
    try {
        if (!history.losses.empty())
            weights = computeLossWeights(history.losses);
        if (!history.losses.empty() || history.missingLossReason)
            overallComplexities_.push_back(aggregateOverTraining(history, history.complexities));
    } catch (const MeasureUnavailableError& reason) {
        missingOverallReason_ = reason.diagnostic();
    }
    double lossFraction = weights.empty() ? notANumber : 0;
    for (std::size_t recordIndex = 0; recordIndex < history.steps.size(); ++recordIndex) {
        lossFraction += weights.empty() ? 0 : weights[recordIndex];
        if (!isPlottedRecord(recordIndex) && recordIndex + 1 < history.steps.size())
            continue;
        const auto appendUnlessNan = [](std::vector<double>& values, double value) {
            if (!std::isnan(value))
                values.push_back(value);
        };
        StepValues& step = steps_[history.steps[recordIndex]];
        appendUnlessNan(step.complexity, history.complexities[recordIndex]);
        appendUnlessNan(step.lossFraction, lossFraction);
        appendUnlessNan(step.loss, history.losses.empty() ? notANumber : history.losses[recordIndex + 1]);
        appendUnlessNan(step.error, history.testErrors.empty() ? notANumber : history.testErrors[recordIndex]);
    }
}

void TrainingCurves::addFailure(const Diagnostic& reason) {
    if (failureCount_++ == 0)
        failureReason_ = reason;
}

Series TrainingCurves::computeMedianSeries(std::vector<double> StepValues::* values, Series series,
                                           bool withBand) const {
    for (const auto& [stepNumber, step] : steps_) {
        std::vector<double> runValues = step.*values;
        // Skip steps without values, except in the GAC curve, which stores NaN for them.
        if (runValues.empty() && values != &StepValues::complexity)
            continue;
        const SummaryStatistics summary = computeSummary(runValues, int(runValues.size()));
        series.x.push_back(stepNumber);
        series.y.push_back(summary.median);
        if (withBand && runCount_ > 1) {
            series.low.push_back(summary.q25);
            series.high.push_back(summary.q75);
        }
    }
    return series;
}

Figure TrainingCurves::buildFigure() const {
    constexpr std::size_t maxLinearStepCount = 30;
    const Series complexity =
        computeMedianSeries(&StepValues::complexity,
                            {.name = "GAC", .color = getMeasureStyle(gacMeasure).color, .isModelSeries = true}, true);
    const Series lossFraction = computeMedianSeries(
        &StepValues::lossFraction,
        {.name = "Fraction of loss decrease", .dashPattern = 3, .alwaysDashed = true, .isThin = true}, false);
    const Series loss = computeMedianSeries(&StepValues::loss,
                                            {.name = "Loss (right)",
                                             .color = getMeasureStyle(trainMseMeasure).color,
                                             .dashPattern = 2,
                                             .onRightAxis = true},
                                            false);
    const Series error =
        computeMedianSeries(&StepValues::error,
                            {.name = concat(errorMeasure_->label, errorMeasure_->isBounded ? "" : " (right)"),
                             .color = getMeasureStyle(*errorMeasure_).color,
                             .dashPattern = 1,
                             .onRightAxis = !errorMeasure_->isBounded},
                            true);

    Figure figure{.title = "Training"};
    StringList leftLabels{"GAC"}, rightLabels;
    figure.series = {complexity};
    figure.modelAxisLabel = complexity.name;
    for (const auto& [series, axisLabel] : {std::pair{&lossFraction, "fraction"},
                                            {&loss, "Training loss"},
                                            {&error, error.onRightAxis ? "test MSE" : "error rate"}}) {
        if (series->x.empty())
            continue;
        figure.series.push_back(*series);
        (series->onRightAxis ? rightLabels : leftLabels).emplace_back(axisLabel);
    }
    figure.x = Axis(stepLabel_, steps_.size() > maxLinearStepCount ? AxisScale::Log : AxisScale::Linear, complexity.x);
    figure.x.isInteger = true;
    figure.y = Axis(joinStrings(leftLabels, ", "), AxisScale::Linear, {0, 1});
    if (const std::vector<double> values = figure.collectYValues(true); !rightLabels.empty()) {
        // `lowerLimit` bounds the right axis, so that a loss near 0 does not compress the test error curve.
        const double lowerLimit =
            std::max(1e-8 * computeExtent(values).high,
                     error.onRightAxis && !error.x.empty() ? computeExtent(error.y).low / 100 : 0);
        figure.right = Axis(joinStrings(rightLabels, ", "),
                            computeExtent(values).low >= 0 ? AxisScale::Log : AxisScale::Linear, values, lowerLimit);
        figure.right->disableLowerClamp();
    }

    if (std::vector<double> overallComplexities = overallComplexities_;
        std::ssize(overallComplexities) == runCount_ && runCount_ > 0) {
        const double overallComplexity = computeMedian(overallComplexities);
        figure.referenceLines = {
            {"Overall GAC " + formatMeasureValue(overallComplexity), false, overallComplexity, PaletteColor::Blue, 1}};
    }
    if (runCount_ > 1)
        figure.caption = formatText("median of {} repeats, with quartiles", runCount_);
    if (missingValueReason_)
        figure.footnotes.push_back({"Gaps in", {"GAC"}, missingValueReason_});
    if (isSketched_)
        figure.footnotes.push_back(makeSketchFootnote());
    if (missingOverallReason_ && missingOverallReason_ != missingValueReason_)
        figure.footnotes.push_back({"No overall", {"GAC"}, missingOverallReason_});
    if (failureCount_ > 0)
        figure.footnotes.push_back({"The curves leave out", {formatCount(failureCount_, "repeat")}, failureReason_});
    return figure;
}

} // namespace gac
