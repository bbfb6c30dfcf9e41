
#include "core/analysis/model_selection.h"
#include "core/base/format.h"
#include "core/io/file/csv_writer.h"

#include <cassert>

namespace gac {

std::string describeComparisonMethod(const ModelComparison& comparison) {
    const DataShape& shape = comparison.shape;
    return formatText("Tuned and ranked on {} validation samples in {} of the {} training samples, then evaluated on "
                      "{}. Errors are {}.",
                      comparison.validationRowCount, formatCount(comparison.foldCount, "fold"), shape.trainRowCount,
                      formatCount(shape.testRowCount, "test sample"),
                      shape.task == TaskType::Regression ? "mean squared errors" : "misclassification rates");
}

namespace {

std::string describeRanking(const ModelComparison& comparison) {
    assert(std::ranges::count(comparison.candidates, constantKey, &ModelCandidate::key) == 1);
    const ModelCandidate& best = comparison.candidates.front();
    const ModelCandidate& constant = *std::ranges::find(comparison.candidates, constantKey, &ModelCandidate::key);
    if (!best.results)
        return "No model could be fitted.";
    if (&best == &constant)
        return "No model has a lower validation error than the constant predictor.";
    if (containsCode(best.notes, DiagnosticCode::WorseThanConstant))
        return formatText("{} ranks first, but on the test set it is worse than the constant predictor.", best.label);
    const double margin = std::hypot(best.testSe, constant.testSe);
    if (!(best.testError < constant.testError - 2 * margin))
        return formatText("{} ranks first, but on the test set it is not clearly better than the constant predictor.",
                          best.label);
    const auto isClose = [&](const ModelCandidate& other) {
        return &other != &best && std::abs(other.testError - best.testError) <= best.testSe;
    };
    const auto closeCount = std::ranges::count_if(comparison.candidates, isClose);
    return formatText(
        "{} ranks first, with GAC {} and a test error of {} ± {}.{}", best.label, formatMeasureValue(best.complexity),
        formatNumber(best.testError, 3), formatNumber(best.testSe, 2),
        closeCount > 0 ? formatText(" {}{} within one standard error.", formatCount(closeCount, "other model"),
                                    closeCount == 1 ? " is" : " are")
                       : "");
}

} // namespace

std::string describeComparisonResult(const ModelComparison& comparison) {
    if (containsCode(comparison.warnings, DiagnosticCode::TargetLeakage))
        return formatText("This ranking may be invalid, since the features determine the target. {}",
                          describeRanking(comparison));
    if (containsCode(comparison.warnings, DiagnosticCode::DuplicateRows))
        return formatText("These errors may be too low, since the training and test sets share duplicate samples. {}",
                          describeRanking(comparison));
    return describeRanking(comparison);
}

std::string describeCandidate(const ModelCandidate& candidate) {
    StringList parts;
    if (!candidate.settingDescription.empty())
        parts.push_back(candidate.settingDescription);
    std::ranges::transform(candidate.notes, std::back_inserter(parts), &Diagnostic::formatReason);
    return joinStrings(parts, "; ");
}

std::string formatComparisonCsv(const ModelComparison& comparison) {
    CsvWriter csv;
    (csv << "family" << "setting" << "gac" << "validation" << "test" << "test_se").endRow();
    for (const ModelCandidate& candidate : comparison.candidates)
        (csv << candidate.key << candidate.settingArguments << candidate.complexity << candidate.validationError
             << candidate.testError << candidate.testSe)
            .endRow();
    return csv.takeText();
}

} // namespace gac
