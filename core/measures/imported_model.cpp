#include "core/measures/imported_model.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/io/file/csv_writer.h"
#include "core/kernels/training_history.h"
#include "core/measures/measure.h"

namespace gac {
namespace {

/// Returns whether `first` precedes `second` lexicographically but not numerically. A shell glob sorts step100 before
/// step5 or step10, so the file order would not match the order of the losses.
bool isMisorderedLexically(std::string_view first, std::string_view second) {
    constexpr std::string_view digits = "0123456789";
    const auto mismatchIndex = std::size_t(std::ranges::mismatch(first, second).in1 - first.begin());
    const std::size_t start = first.substr(0, mismatchIndex).find_last_not_of(digits) + 1;
    const auto extractNumber = [&](std::string_view name) {
        return name.substr(start, name.find_first_not_of(digits, start) - start);
    };
    const std::string_view larger = extractNumber(first), smaller = extractNumber(second);
    const bool isFraction =
        start > 1 && first[start - 1] == '.' && digits.find(first[start - 2]) != std::string_view::npos;
    return !isFraction && !smaller.empty() && parseNumber(larger) > parseNumber(smaller) &&
           (larger < smaller || larger.starts_with(smaller));
}

} // namespace

ModelMeasures measureModel(const ModelFiles& files, const std::function<void(double)>& onProgress) {
    if (!files.losses.empty() && files.losses.size() != files.paths.size() + 1)
        throw InputError(DiagnosticCode::ConflictingSettings,
                         formatText("expected {} losses for {} (the loss before training, then one per file), got {}",
                                    files.paths.size() + 1, formatCount(std::ssize(files.paths), "file"),
                                    files.losses.size()));
    for (std::size_t i = 1; !files.losses.empty() && i < files.paths.size(); ++i)
        if (isMisorderedLexically(files.paths[i - 1].string(), files.paths[i].string()))
            throw InputError(DiagnosticCode::InvalidValue,
                             formatText("the files must be in training order to match their losses, but {} is listed "
                                        "before {}; sort them, for example with $(ls -v PATTERN)",
                                        files.paths[i - 1].string(), files.paths[i].string()));
    try {
        if (!files.losses.empty())
            computeLossWeights(files.losses);
    } catch (const MeasureUnavailableError& reason) {
        throw InputError(reason.diagnostic());
    }
    ModelMeasures measures{.losses = files.losses};
    std::vector<double> complexities, entropies;
    for (const Path& path : files.paths) {
        if (onProgress)
            onProgress(double(complexities.size()) / double(files.paths.size()));
        const auto& checkpoint =
            measures.checkpoints.emplace_back(measureCheckpoint({path, files.kind}, files.options));
        complexities.push_back(checkpoint.complexity.value);
        if (checkpoint.entropy)
            entropies.push_back(*checkpoint.entropy);
    }
    if (!files.losses.empty())
        measures.totalComplexity = computeLossWeightedMean(complexities, files.losses);
    if (!files.losses.empty() && entropies.size() == complexities.size())
        measures.totalEntropy = computeLossWeightedMean(entropies, files.losses);
    return measures;
}

std::vector<double> parseLosses(std::string_view list) {
    std::vector<double> losses;
    for (const std::string& item : splitString(list, ',')) {
        const auto loss = parseNumber(item);
        if (!loss || !std::isfinite(*loss))
            throw InputError(DiagnosticCode::InvalidValue,
                             formatText("each loss must be a finite number, got {}", quoteText(item)));
        losses.push_back(*loss);
    }
    return losses;
}

StringList listModelWarnings(const ModelMeasures& measures) {
    StringList warnings;
    for (const CheckpointMeasures& checkpoint : measures.checkpoints) {
        const std::string prefix = checkpoint.path.string() + ": ";
        for (const Diagnostic& warning : checkpoint.warnings)
            warnings.push_back(prefix + warning.formatWarning());
        if (checkpoint.excludedRowCount > 0)
            warnings.push_back(formatText("{}excluded {} with K(x, x) = 0.", prefix,
                                          formatCount(checkpoint.excludedRowCount, "sample")));
        if (checkpoint.sketchError)
            warnings.push_back(formatText(
                "{}GAC is estimated from sketched gradients; its standard error includes a sketch error of {}.", prefix,
                formatNumber(*checkpoint.sketchError, 2)));
        if (!checkpoint.complexity.standardError)
            warnings.push_back(
                formatText("{}the standard error requires at least 3 samples, got {}.", prefix, checkpoint.rowCount));
        if (checkpoint.missingEntropyReason)
            warnings.push_back(
                formatText("{}vNE is unavailable: {}.", prefix, checkpoint.missingEntropyReason.formatReason()));
    }
    return warnings;
}

std::string formatModelCsv(const ModelMeasures& measures, bool withEntropy) {
    CsvWriter csv;
    const bool hasSketch =
        std::ranges::any_of(measures.checkpoints, [](const auto& entry) { return entry.sketchError.has_value(); });
    const auto finishRow = [&](const auto& entropy, std::string_view note) {
        if (withEntropy)
            csv << entropy;
        if (hasSketch)
            csv << note;
        csv.endRow();
    };
    csv << "file" << "n" << "gac" << "gac_se";
    finishRow("vne", "note");
    for (const CheckpointMeasures& checkpoint : measures.checkpoints) {
        csv << checkpoint.path.string() << double(checkpoint.rowCount) << checkpoint.complexity.value
            << checkpoint.complexity.standardError;
        finishRow(checkpoint.entropy, checkpoint.sketchError ? sketchedNote : "");
    }
    if (measures.totalComplexity) {
        csv << "total" << "" << measures.totalComplexity << "";
        finishRow(measures.totalEntropy, sketchedNote);
    }
    return csv.takeText();
}

} // namespace gac
