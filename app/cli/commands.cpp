#include "app/cli/commands.h"

#include "core/base/format.h"
#include "core/io/file/file_registry.h"
#include "core/study/json/study_file.h"
#include "core/sweep/sweep_runner.h"

#include <csignal>

namespace gac {
namespace {

std::atomic<bool> interrupted = false;

extern "C" void handleInterruptSignal(int signal) {
    interrupted = true;
    std::signal(signal, SIG_DFL); // A second signal terminates the process immediately.
}

} // namespace

CommandScope::CommandScope(const CommandLineOptions& options)
    : scope_({}, options.threadCount),
      watcher_(startPeriodicTimer(std::chrono::milliseconds(10), [this] { exitIfInterrupted(); })) {
    std::signal(SIGINT, handleInterruptSignal);
    std::signal(SIGTERM, handleInterruptSignal);
}

void CommandScope::setInterruptHandler(std::function<std::string()> handler) {
    const std::scoped_lock lock(mutex_);
    interruptHandler_ = std::move(handler);
}

// Exits without joining the worker threads, because deallocating a fit's matrices can take seconds.
void CommandScope::exitIfInterrupted() {
    if (!interrupted)
        return;
    const std::scoped_lock lock(mutex_);
    printToStderr("gac-explorer: " + (interruptHandler_ ? interruptHandler_() : "interrupted"));
    TemporaryFile::removeAllFiles();
    std::_Exit(1);
}

void printDataReport(const std::string& summary, const Diagnostics& warnings) {
    // Experiments often share a dataset, so `reported` suppresses repeated lines.
    static std::set<std::string> reported;
    StringList lines = formatWarnings(warnings);
    lines.insert(lines.begin(), summary);
    for (const std::string& line : lines)
        if (!line.empty() && reported.insert(line).second)
            printToStderr(line);
}

double parseNumberOption(AnyKey option, const std::string& argument, Interval allowedRange) {
    return std::get<double>(Parameter{.key = option, .domain = allowedRange}.parseValue(argument));
}

void applyPageOptions(const CommandLineOptions& options, Study& study, const DisplayBackend& display) {
    PageSetup& page = study.page;
    if (options.slide)
        page.applySlideFormat();
    page.width = options.width ? options.width : page.width;
    page.height = options.height ? options.height : page.height;
    page.fontSize = options.fontSize.value_or(page.fontSize);
    page.dpi = options.dpi.value_or(page.dpi);
    page.dark = page.dark || options.dark;
    page.embedsStudy = page.embedsStudy && !options.noEmbedStudy;
    page.solidLines = (page.solidLines && !options.dashes) || options.solidLines;
    const int panelCount = int(study.panels.size());
    if (!options.panel.empty())
        page.panelNumber = int(parseNumberOption(SettingKey<Index>("--panel"), options.panel, {1, double(panelCount)}));
    if (page.panelNumber > panelCount)
        page.panelNumber = 0;
    if (const auto path = findOutputPath(options, imageExport.option); path && panelCount > 0)
        display.checkImage(page.panelNumber > 0 ? 1 : panelCount, page, study.columnCount, *path);
}

std::optional<Path> findOutputPath(const CommandLineOptions& options, std::string_view option) {
    const auto found = options.outputs.find(option);
    return found == options.outputs.end() ? std::nullopt : std::optional(found->second);
}

void writeExports(const CommandLineOptions& options, const ExportSource& source, const ExportFormat* skippedFormat) {
    for (const ExportFormat* format : getExportFormats())
        if (const auto path = findOutputPath(options, format->option); path && format != skippedFormat)
            format->write(source, *path);
}

void checkOutputs(const CommandLineOptions& options, FileRole inputRole) {
    for (const std::string& input : options.files)
        FileRegistry::getCurrentRegistry().registerInput(input, inputRole);
    for (const auto& [option, path] : options.outputs) {
        const auto format = std::ranges::find(getExportFormats(), option, &ExportFormat::option);
        if (option == studyExport.option)
            checkStudyPath(path);
        checkWritable(path, format == getExportFormats().end() ? FileRole::Result : (*format)->use);
        for (const auto& [otherOption, otherPath] : options.outputs)
            if (otherOption < option && isSameOutput(path, otherPath))
                throw InputError(DiagnosticCode::ConflictingSettings,
                                 formatText("{} and {} must not specify the same output file, got {} for both", option,
                                            otherOption, path));
    }
}

} // namespace gac
