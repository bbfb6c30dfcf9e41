#include "app/cli/commands.h"
#include "core/base/format.h"
#include "core/sweep/storage/journal.h"

#include <CLI/CLI.hpp>

namespace gac {
namespace {

double parseLengthMm(const std::string& option, const std::string& argument) {
    const std::string normalized = toLowerCase(argument);
    if (normalized == "one-column" || normalized == "two-columns")
        return normalized == "one-column" ? PageSetup::oneColumnWidth : PageSetup::twoColumnWidth;
    double length = parseNumber(normalized).value_or(0);
    for (const auto& [unit, mmPerUnit] : {std::pair{"mm", 1.0}, {"cm", 10.0}, {"in", mmPerInch}})
        if (normalized.ends_with(unit))
            length = mmPerUnit * parseNumber(trimWhitespace(normalized.substr(0, normalized.size() - 2))).value_or(0);
    if (!PageSetup::lengthRange.contains(length))
        throw InputError(
            DiagnosticCode::InvalidValue,
            formatText(
                "{} must be a length from {} to {} mm (such as 85mm or 3.3in), one-column or two-columns, got {}",
                option, PageSetup::lengthRange.low, PageSetup::lengthRange.high, quoteText(normalized)));
    return length;
}

/// Throws an InputError if GAC_INSTRUCTION_SET differs from the instruction set of this build. In a package, the
/// launcher has already selected the matching build; a source build supports only one instruction set.
void checkInstructionSet() {
    const char* const requested = std::getenv("GAC_INSTRUCTION_SET");
    if (requested && *requested != 0 && requested != getInstructionSet())
        throw InputError(DiagnosticCode::InvalidValue, formatText("GAC_INSTRUCTION_SET is {}, but this build supports "
                                                                  "only {}; unset the variable or use a packaged build",
                                                                  quoteText(requested), getInstructionSet()));
}

/// Declares the commands and options, and parses their values into a CommandLineOptions.
class CommandLineParser {
public:
    CommandLineParser() {
        program_.get_formatter()->column_width(34);
        program_.footer("Run a command with --help to list its options. The exit status is 0 for success, 2 for "
                        "invalid input and 1 for any other error.");
        program_.require_subcommand(0, 1)->allow_extras();
        program_.allow_windows_style_options(false); // Parse /data/a.csv as a path on Windows too.
        program_.set_version_flag("--version", concat("gac-explorer " GAC_VERSION " for ", getInstructionSet()));
        addFileArguments("FILE", "Open a study, a table or an exported image in the window");
        addOption("--preset", "NAME", options_.preset, "Open a preset in the window");

        addCommand("sweep", "Run a study without a display", runSweepCommand);
        addStudyOptions();
        addOption("--each", "KEY=VALUE,...", options_.eachAssignment, "Plot one curve for each value of KEY");
        addOption("--shard", "I/N", options_.shard, "Compute only shard I of N, for --raw");
        addExportOptions();

        addCommand("merge", "Merge the shards of a sweep", runMergeCommand);
        addFileArguments("RAW", "The --raw output file of each shard");
        addThreadsOption();
        addExportOptions();

        addCommand("compare", "Tune and rank all model families on a dataset", runCompareCommand);
        addStudyOptions("A table or a study that specifies the dataset");
        group_ = "Outputs (- is standard output, where the table is written without --csv)";
        addOutputOption(summaryExport.option, "The ranked table");
        addOutputOption(studyExport.option, "The tuned models, as a study");
        addOutputOption(captionExport.option, captionExport.help);
        addOutputOption(imageExport.option, imageExport.help);
        addPageOptions();

        addCommand("match", "Find the swept parameter's value for a target mean GAC", runMatchCommand);
        addStudyOptions();
        addNumberOption(SettingKey<double>("--gac"), "VALUE", {0, 1}, options_.targetGac, "The target mean GAC");

        addCommand("measure", "Compute the GAC of a model from another framework", runMeasureCommand);
        addFileArguments("FILE", "One file per checkpoint in training order, or one run table");
        addFlag("--gradients", options_.gradients, "The files contain gradients, one row per sample");
        addFlag("--kernel", options_.kernel, "The files contain kernel matrices");
        addFlag("--leaves", options_.leaves,
                "The files contain leaf indices, one row per sample and one column per tree");
        addFlag("--runs", options_.runs, "The file is a run table, one row per checkpoint");
        addOption("--losses", "L0,L1,...", options_.losses,
                  "The loss before training and at each checkpoint, for the total GAC");
        addFlag("--vne", options_.entropy, "Also compute vNE");
        addOption("--set", "KEY=VALUE", options_.overrides,
                  "Set a file layout key, such as data.header_line=0, or with --runs any study key");
        addThreadsOption();
        group_ = "Outputs (- is standard output, where the table is written without --csv)";
        addOutputOption(summaryExport.option, "The GAC of each file or run");
        addOutputOption(studyExport.option, "With --runs, a study that reads the run table");
        addOutputOption(anglesOption, "The histogram of squared cosines");
        addOutputOption(imageExport.option, imageExport.help);
        addPageOptions();

        addCommand("recorder", "Save the Python module that records a model's checkpoints", runRecorderCommand);
        addFileArguments("FILE", "The output path (default: gac_recorder.py); - is standard output");

        addCommand("list", "List families, measures, presets or parameters", runListCommand);
        addFileArguments("TOPIC", "families, measures, presets or parameters");

        addCommand("clear-cache", "Remove the cached results of long sweeps", runClearCacheCommand);
    }

    CommandLineOptions parseArguments(int argc, char** argv) {
        try {
            program_.parse(argc, argv);
        } catch (const CLI::Success& request) { // CLI11 throws CLI::Success for --help and --version.
            std::ostringstream stream;
            program_.exit(request, stream);
            return {.command = [output = stream.str()](const CommandLineOptions&, const DisplayBackend&, AppContext&) {
                writeFile("-", output);
            }};
        } catch (const CLI::ArgumentMismatch& error) {
            // CLI11's message ends with "received N", unless the option has no value.
            const std::string detail = error.what();
            throw InputError(
                DiagnosticCode::InvalidValue,
                formatText("{} requires exactly one value, got {}", splitString(detail, ':').front(),
                           detail.find("received") == std::string::npos ? "0" : splitString(detail, ' ').back()));
        } catch (const CLI::ParseError& error) {
            throw InputError(DiagnosticCode::InvalidValue, error.what());
        }
        rejectUnknownOptions(program_);
        for (const CLI::App* command : program_.get_subcommands())
            rejectUnknownOptions(*command);
        if (!options_.command)
            selectWindowCommand();
        options_.needsDisplay = options_.needsDisplay || options_.outputs.contains(imageExport.option);
        return options_;
    }

private:
    void addCommand(const std::string& name, const std::string& help,
                    void (*command)(const CommandLineOptions&, const DisplayBackend&, AppContext&)) {
        command_ =
            program_.add_subcommand(name, help)->footer("")->callback([this, command] { options_.command = command; });
        commandNames_.push_back(name);
        group_ = "Options";
    }

    void addFileArguments(const std::string& name, const std::string& help) {
        command_->add_option(name, options_.files, help)->type_name("");
    }

    void addFlag(const std::string& name, bool& flag, const std::string& help) {
        command_->add_flag(name, flag, help)->group(group_);
    }

    /// Sets the value name and help group of `option`. Rejects a value that is empty or starts with "--", because CLI11
    /// would otherwise consume the next option when the value is omitted.
    void configureOption(CLI::Option* option, const std::string& valueName) {
        const auto checkHasValue = [](const std::string& value) {
            return value.empty() || value.starts_with("--")
                       ? "requires a value that is not empty and does not start with --"
                       : "";
        };
        option->type_name(valueName)->group(group_)->allow_extra_args(false)->check(checkHasValue);
    }

    template <class Text>
    void addOption(const std::string& name, const std::string& valueName, Text& value, const std::string& help) {
        configureOption(command_->add_option(name, value, help), valueName);
    }

    void addCallbackOption(std::string_view name, const std::string& valueName, std::string_view help,
                           const std::function<void(const std::string&)>& callback) {
        configureOption(command_->add_option_function(std::string(name), callback, std::string(help)), valueName);
    }

    template <class Number>
    void addNumberOption(AnyKey name, const std::string& valueName, Interval allowedRange, Number& number,
                         std::string_view help) {
        addCallbackOption(name, valueName, help, [=, &number](const std::string& argument) {
            number = Number(parseNumberOption(name, argument, allowedRange));
        });
    }

    void addOutputOption(std::string_view name, std::string_view help) {
        addCallbackOption(name, "FILE", help,
                          [this, name](const std::string& path) { options_.outputs.emplace(name, path); });
    }

    void addThreadsOption() {
        addNumberOption(SettingKey<Index>("--threads"), "N", {1, 1024}, options_.threadCount,
                        "The number of threads (default: all available)");
    }

    void addStudyOptions(const std::string& fileHelp = "A study, an exported image or a table") {
        addFileArguments("FILE", fileHelp + ", unless --preset is given");
        addOption("--preset", "NAME", options_.preset, "A preset name from \"list presets\"");
        addOption("--step", "N", options_.step, "The step of a lesson, starting at 1");
        addOption("--set", "[EXPERIMENT:]KEY=VALUE", options_.overrides,
                  "Override a key, such as model.ridge=0, seeds=10 or panels.1.title=Errors");
        addOption("--only", "EXPERIMENT", options_.experimentNames, "Run only these experiments");
        addOption("--data", "NAME=DIR", options_.dataDirectories,
                  "The directory of mnist or cifar10, for presets that require it");
        addThreadsOption();
    }

    void addExportOptions() {
        group_ = "Outputs (- is standard output, where the statistics are written by default)";
        for (const ExportFormat* format : getExportFormats())
            addOutputOption(format->option, format->help);
        addPageOptions();
    }

    void addPageOptions() {
        group_ = "Images";
        addOption("--panel", "N", options_.panel, "Export only panel N, starting at 1");
        addCallbackOption("--width", "LENGTH", "The image width: 85mm, 3.3in, one-column or two-columns",
                          [this](const std::string& argument) { options_.width = parseLengthMm("--width", argument); });
        addCallbackOption(
            "--height", "LENGTH", "The image height, in the same format as --width",
            [this](const std::string& argument) { options_.height = parseLengthMm("--height", argument); });
        addNumberOption(SettingKey<double>("--font-size"), "PT", PageSetup::fontSizeRange, options_.fontSize,
                        "The font size, which also scales line widths");
        addNumberOption(SettingKey<double>("--dpi"), "N", PageSetup::dpiRange, options_.dpi,
                        "The resolution of PNG images");
        addFlag("--slide", options_.slide, "Use a 16:9 page with large text");
        addFlag("--dark", options_.dark, "Use a dark background");
        addFlag("--dashes", options_.dashes, "Use dash patterns that distinguish lines in grayscale");
        addFlag("--solid-lines", options_.solidLines, "Use solid lines, even if the study enables dashes");
        addFlag("--no-embed-study", options_.noEmbedStudy, "Do not embed the study settings in the image");
    }

    static void rejectUnknownOptions(const CLI::App& command) {
        StringList knownOptions;
        for (const CLI::Option* option :
             command.get_options([](const CLI::Option* candidate) { return candidate->nonpositional(); }))
            knownOptions.push_back(option->get_name());
        for (const std::string& argument : command.remaining())
            if (argument != "--")
                throw InputError(DiagnosticCode::UnknownName,
                                 formatText("unknown option {} for this command{}", quoteText(argument),
                                            formatSuggestion(argument.substr(0, argument.find('=')), knownOptions)));
    }

    void selectWindowCommand() {
        const std::string file = options_.files.empty() ? "" : options_.files[0];
        if (!file.empty() && !std::filesystem::exists(file) && file.find_first_of("./") == std::string::npos)
            throw InputError(DiagnosticCode::UnknownName,
                             formatText("{} is neither a file nor a command{}", quoteText(file),
                                        formatSuggestion(file, commandNames_)));
        if (options_.files.size() + !options_.preset.empty() > 1)
            throw InputError(DiagnosticCode::ConflictingSettings,
                             formatText("expected at most one file or preset to open, got {}",
                                        options_.files.size() + !options_.preset.empty()));
        options_.command = [file](const CommandLineOptions& options, const DisplayBackend& display, AppContext&) {
            display.openWindow(file, options.preset);
        };
        options_.needsDisplay = true;
    }

    CommandLineOptions options_;
    CLI::App program_{"GAC Explorer: measures model complexity on a common scale for all model families.",
                      "gac-explorer"};
    CLI::App* command_ = &program_; ///< The command to which new options are added.
    std::string group_ = "Options";
    StringList commandNames_;
};

} // namespace

CommandLineOptions parseCommandLine(int argc, char** argv) {
    checkInstructionSet();
    return CommandLineParser().parseArguments(argc, argv);
}

} // namespace gac
