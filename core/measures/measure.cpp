#include "core/measures/measure.h"

#include "core/base/format.h"
#include "core/data/runs/run_table.h"
#include "core/data/source.h"
#include "core/models/fit.h"

#include <mutex>

namespace gac {
namespace {

std::string_view findUnsupportedReason(const Measure& measure, const ModelFamily& family, TaskType task, bool hasSignal,
                                       const RunTable* runs) {
    if (const std::string_view reason = getUnsupportedReason(measure, family); !reason.empty())
        return reason;
    if (runs && measure.role == MeasureRole::Error && std::ranges::count(runs->errorColumns, measure.key) == 0)
        return "the run table has no column for this measure";
    if (measure.dataRequirement == DataRequirement::Classification && task != TaskType::Classification)
        return "this measure requires a classification task, got regression";
    if (measure.dataRequirement == DataRequirement::TrueFunction && !hasSignal)
        return "this measure requires sampled synthetic regression data, whose true function is known";
    return {};
}

} // namespace

const Registry<Measure>& getMeasureRegistry() {
    static const Registry<Measure> registry{
        GAC_KIND(Measure, gacMeasure),     GAC_KIND(Measure, vneMeasure),        GAC_KIND(Measure, enpMeasure),
        GAC_KIND(Measure, genpVMeasure),   GAC_KIND(Measure, genpRxMeasure),     GAC_KIND(Measure, normMeasure),
        GAC_KIND(Measure, gacMaxMeasure),  GAC_KIND(Measure, gacFinalMeasure),   GAC_KIND(Measure, trainMseMeasure),
        GAC_KIND(Measure, testMseMeasure), GAC_KIND(Measure, trainErrorMeasure), GAC_KIND(Measure, testErrorMeasure),
        GAC_KIND(Measure, bias2Measure),   GAC_KIND(Measure, varianceMeasure),   GAC_KIND(Measure, testSeMeasure),
    };
    return registry;
}

MeasureResult::MeasureResult(double value, const Diagnostic& diagnostic) : value_(value) {
    if (!diagnostic)
        return;
    static std::mutex mutex;
    static std::map<std::pair<DiagnosticCode, std::string>, Diagnostic> interned;
    const std::scoped_lock lock(mutex);
    diagnostic_ = &interned.try_emplace({diagnostic.code, diagnostic.formatReason()}, diagnostic).first->second;
}

const Diagnostic& MeasureResult::diagnostic() const {
    static const Diagnostic none;
    return diagnostic_ ? *diagnostic_ : none;
}

std::string formatMeasureNotes(const Measures& measures, std::span<const MeasureResult> results) {
    StringList notes;
    for (std::size_t i = 0; i < results.size(); ++i) {
        const Diagnostic& note = results[i].diagnostic();
        if (!note || std::ranges::count(results.first(i), note, &MeasureResult::diagnostic) > 0)
            continue;
        StringList keys;
        for (std::size_t j = i; j < results.size(); ++j)
            if (results[j].diagnostic() == note)
                keys.emplace_back(measures[j]->key);
        notes.push_back(concat(joinStrings(keys, ", "), ": ", note.formatReason()));
    }
    return joinStrings(notes, " | ");
}

FitRequirements getFitRequirements(const Measures& measures) {
    FitRequirements combined;
    for (const Measure* measure : measures)
        combined = {combined.needsSolution || measure->fitRequirements.needsSolution,
                    combined.needsSpectrum || measure->fitRequirements.needsSpectrum};
    return combined;
}

std::string_view getUnsupportedReason(const Measure& measure, const ModelFamily& family) {
    const auto& [capability, reason] = measure.familyRequirement;
    return capability && !(family.capabilities.*capability) ? reason : "";
}

std::string_view getUnsupportedReason(const Measure& measure, const Settings& settings, const DataShape& shape) {
    const bool hasSignal = getSourceKind(settings).evaluateTrueFunction && shape.task == TaskType::Regression &&
                           !settings.hasKey(keys::points);
    return findUnsupportedReason(measure, getFamily(settings), shape.task, hasSignal,
                                 usesImportedRuns(settings) ? shape.runs.get() : nullptr);
}

MeasureResult evaluateMeasure(const Measure& measure, const FittedModel& model) {
    const std::string_view unsupportedReason = findUnsupportedReason(measure, model.family, model.data.task,
                                                                     model.data.hasSignal(), model.data.runTable.get());
    if (!unsupportedReason.empty())
        return MeasureResult::makeMissing({DiagnosticCode::NotApplicable, std::string(unsupportedReason)});
    try {
        const bool isReported = !model.family.capabilities.canPredict && measure.role == MeasureRole::Error;
        const double value = isReported ? model.fit.getReportedError(measure.key) : measure.compute(model);
        if (!std::isfinite(value))
            return MeasureResult::makeMissing(
                {DiagnosticCode::OutOfRange,
                 formatText("{} must be finite in double precision, got {}", measure.key, value)});
        return MeasureResult(value, measure.makeNote ? measure.makeNote(model) : Diagnostic());
    } catch (const MeasureUnavailableError& reason) {
        return MeasureResult::makeMissing(reason.diagnostic());
    }
}

} // namespace gac
