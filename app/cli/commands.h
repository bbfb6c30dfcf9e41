#pragma once

#include "app/cli/command_line.h"
#include "core/io/file/output_file.h"
#include "core/platform/thread_pool.h"
#include "core/plot/page_layout.h"

#include <thread>

namespace gac {

void runSweepCommand(const CommandLineOptions& options, const DisplayBackend& display, AppContext& context);
void runMergeCommand(const CommandLineOptions& options, const DisplayBackend& display, AppContext& context);
void runCompareCommand(const CommandLineOptions& options, const DisplayBackend& display, AppContext& context);
void runMatchCommand(const CommandLineOptions& options, const DisplayBackend& display, AppContext& context);
void runMeasureCommand(const CommandLineOptions& options, const DisplayBackend& display, AppContext& context);
void runRecorderCommand(const CommandLineOptions& options, const DisplayBackend& display, AppContext& context);
void runClearCacheCommand(const CommandLineOptions& options, const DisplayBackend& display, AppContext& context);
void runListCommand(const CommandLineOptions& options, const DisplayBackend& display, AppContext& context);

inline constexpr std::string_view anglesOption = "--angles";

/// Loads the file or preset in `options`, and applies --set, --step, --only, --data and --each. For a data file,
/// returns a study with a default experiment.
Study loadStudy(const CommandLineOptions& options, SourceCache& sources);

/// Returns the lesson that --save-study writes to `path`. If `path` is the input file, `study` replaces the selected
/// step of that file's lesson. Throws an InputError if the replacement would drop any of the step's experiments.
Lesson makeLessonToSave(const CommandLineOptions& options, const Study& study, const Path& path);

/// Returns an experiment on the data file or directory `path`, with `overrides` applied. `overrides` must set the model
/// family.
Experiment makeExperimentForData(const Path& path, StringList overrides);

/// Prints `summary` and `warnings` on standard error, each at most once.
void printDataReport(const std::string& summary, const Diagnostics& warnings);

/// Writes every output in `options.outputs` from `source`, except `skippedFormat`, which the caller has already
/// written.
void writeExports(const CommandLineOptions& options, const ExportSource& source,
                  const ExportFormat* skippedFormat = nullptr);

/// Sets the thread count to `options.threadCount` and handles SIGINT and SIGTERM. Either signal removes the temporary
/// output files and terminates the process with exit status 1.
class CommandScope {
public:
    explicit CommandScope(const CommandLineOptions& options);

    /// Sets the function that saves partial results after a signal. `handler` runs on another thread, and returns the
    /// message to print before the process exits.
    void setInterruptHandler(std::function<std::string()> handler);

private:
    void exitIfInterrupted();

    std::mutex mutex_;
    std::function<std::string()> interruptHandler_;
    ThreadPoolScope scope_;
    std::jthread watcher_;
};

/// Parses `argument` as the numeric value of `option`. Throws an InputError if it is invalid or outside `allowedRange`.
double parseNumberOption(AnyKey option, const std::string& argument, Interval allowedRange);

/// Applies the image options in `options` to `study.page`. Throws an InputError if `display.checkImage` rejects the
/// page setup or the --plot path.
void applyPageOptions(const CommandLineOptions& options, Study& study, const DisplayBackend& display);

/// Returns the path given for the output `option`, or nullopt if the option was not given.
std::optional<Path> findOutputPath(const CommandLineOptions& options, std::string_view option);
/// Throws an InputError if an output is not writable, or would overwrite an input or another output. Registers
/// `options.files` as inputs with the role `inputRole`. Call this function again after opening the data source, which
/// registers more inputs.
void checkOutputs(const CommandLineOptions& options, FileRole inputRole);

} // namespace gac
