#pragma once

#include "core/export/export_format.h"
#include "core/platform/process.h"
#include "core/sweep/app_context.h"

namespace gac {

/// The GUI functions that commands call to open a window or render an image.
///
/// `gac-explorer` does not link Qt's GUI libraries, because loading them increases startup time. It runs
/// `gac-explorer-gui` from the same directory if `CommandLineOptions::needsDisplay` is true.
struct DisplayBackend {
    std::function<void(const Path& file, const std::string& preset)> openWindow;
    std::function<void(int panelCount, const PageSetup&, int columnCount, const Path&)> checkImage;
    ImageWriter saveImage;
};

/// The parsed command line. A string member is empty if its option was not given.
struct CommandLineOptions {
    std::function<void(const CommandLineOptions&, const DisplayBackend&, AppContext&)> command;
    bool needsDisplay = false;
    StringList files;
    int threadCount = getAvailableThreadCount();
    std::map<std::string, Path, std::less<>> outputs; ///< Output paths, keyed by option name.

    std::string preset, step, shard, eachAssignment;
    StringList overrides, experimentNames, dataDirectories;

    std::optional<double> width, height, fontSize, dpi;
    std::string panel;
    bool dark = false, solidLines = false, dashes = false, slide = false, noEmbedStudy = false;

    std::optional<double> targetGac;
    bool gradients = false, kernel = false, leaves = false, runs = false, entropy = false;
    std::string losses;
};

/// Parses the program arguments. Throws an InputError that names the option if an argument is invalid.
CommandLineOptions parseCommandLine(int argc, char** argv);

} // namespace gac
