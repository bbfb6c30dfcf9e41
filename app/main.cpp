#include "app/cli/command_line.h"
#include "core/platform/system.h"

int main(int argc, char** argv) {
    return gac::runAndGetExitStatus([&] {
        const gac::CommandLineOptions options = gac::parseCommandLine(argc, argv);
        if (options.needsDisplay)
            gac::execProgram(gac::getExecutableDirectory() / "gac-explorer-gui", argv);
        gac::AppContext context;
        options.command(options, {}, context);
    });
}
