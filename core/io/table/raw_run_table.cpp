#include "core/io/table/raw_run_table.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/io/file/file_kind.h"
#include "core/io/table/delimited_file.h"

namespace gac {
namespace {

RawRunTable readRunTableRows(Settings settings) {
    const Path path = settings[keys::path];
    // Default data.header_line to 1, because header inference can fail if all cells are text.
    if (!settings.hasKey(keys::headerLine) && DelimitedFile(path, settings).layout().headerLine == 0)
        settings.set(keys::headerLine, 1.0);
    DelimitedFile file(path, settings);
    RawRunTable table{.columns = file.columns()};
    table.warnings = file.forEachRow([&](const TextRecord& record) {
        table.rows.emplace_back(record.cells.begin(), record.cells.end());
        table.lineNumbers.push_back(record.line);
    });
    return table;
}

} // namespace

RawRunTable readRawRunTable(const Settings& settings) {
    const Path path = settings[keys::path];
    if (detectFileKind(path) != FileKind::Text)
        throw InputError(
            DiagnosticCode::UnsupportedFormat,
            formatText("{}: a run table must be a text file with one row per checkpoint, got an NPY, NPZ or .xlsx file",
                       path));
    try {
        return readRunTableRows(settings);
    } catch (const InputError&) {
        constexpr std::size_t maxFileSize = 1 << 26;
        const std::string bytes = InputFile(path).read(maxFileSize);
        const auto completeLineCount = double(std::ranges::count(bytes, '\n'));
        if (bytes.ends_with('\n') || bytes.size() == maxFileSize || completeLineCount < 2 ||
            settings.hasKey(keys::lastLine))
            throw;
        RawRunTable table = readRunTableRows(settings.copyWithOverrides({{keys::lastLine, completeLineCount}}));
        table.warnings = {
            {DiagnosticCode::IncompleteData,
             formatText("Skipped line {} because it is incomplete: it has no line terminator", completeLineCount + 1)}};
        return table;
    }
}

std::string normalizeColumnName(const std::string& name) {
    std::string normalized = toLowerCase(trimWhitespace(name));
    std::ranges::replace(normalized, ' ', '_');
    std::ranges::replace(normalized, '-', '_');
    return normalized;
}

bool isRunTableFile(const Path& path) {
    constexpr std::size_t sampleLineCount = 12;
    if (std::error_code errorCode; !std::filesystem::is_regular_file(path, errorCode))
        return false;
    try {
        if (detectFileKind(path) != FileKind::Text)
            return false;
        const DelimitedFile file(path, {});
        const auto hasColumn = [&](std::string_view name) {
            return std::ranges::count(file.layout().columns, name,
                                      [](const TextColumn& column) { return normalizeColumnName(column.name); }) > 0;
        };
        const std::string filePrefix = toLowerCase(joinStrings(file.getFirstLines(sampleLineCount), "\n"));
        const auto containsSubstring = [&](const char* substring) {
            return filePrefix.find(substring) != std::string::npos;
        };
        const bool hasCheckpointKind =
            hasColumn("kind") &&
            (containsSubstring("gradients") || containsSubstring("kernel") || containsSubstring("leaves"));
        const bool hasResults = hasColumn("loss") || std::ranges::any_of(runErrorColumns, hasColumn);
        const bool referencesTextFiles = containsSubstring(".txt") || containsSubstring(".csv");
        return hasColumn("file") && (hasCheckpointKind || containsSubstring(".npy") || containsSubstring(".npz") ||
                                     (hasResults && (referencesTextFiles || hasColumn("step"))));
    } catch (const InputError&) { // Ignore the error here, because readTable() reports it when the file is loaded.
        return false;
    }
}

} // namespace gac
