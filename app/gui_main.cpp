#include "app/cli/command_line.h"
#include "core/platform/system.h"
#include "core/study/presets.h"
#include "ui/plot/image_export.h"
#include "ui/window/application.h"
#include "ui/window/file_actions.h"
#include "ui/window/main_window.h"

#include <QLoggingCategory>

int main(int argc, char** argv) {
    gac::AppContext context;
    int qtArgumentCount = 1; // Pass only argv[0] to Qt, so that Qt does not parse the command-line options.

    const auto openWindow = [&](const gac::Path& file, const std::string& preset) {
        if (!preset.empty())
            gac::loadPreset(preset); // Report an unknown preset as an input error before the window opens.
        if (!file.empty() && !std::filesystem::exists(file))
            throw gac::MissingFileError(file);
        if (!gac::hasDesktop())
            throw std::runtime_error(
                "cannot open the window: no display is available; \"gac-explorer sweep\" runs without a display");

        gac::Application application(qtArgumentCount, argv);
        gac::MainWindow window(context);
        application.onFileOpen = [&](const gac::Path& requestedPath) { window.files().openFile(requestedPath); };
        window.showFittedToScreen();
        QTimer::singleShot(0, &window, [&] {
            if (!file.empty())
                window.files().openFile(file);
            else if (!preset.empty())
                window.files().openPreset(preset);
            window.files().offerRecovery();
        });
        QApplication::exec();
    };

    const auto saveImage = [&](const gac::PageContent& page, const gac::Path& path) {
        qputenv("QT_QPA_PLATFORM", gac::getHeadlessQtPlatform());
        qputenv("QT_QPA_PLATFORMTHEME", "");
        if (qEnvironmentVariableIsEmpty("XDG_RUNTIME_DIR")) // Suppress Qt's warning that XDG_RUNTIME_DIR is unset.
            qputenv("QT_LOGGING_RULES", "default.warning=false");
        QLoggingCategory::setFilterRules("qt.qpa.screen=false"); // Image export does not use a screen.
        const gac::Application application(qtArgumentCount, argv);
        gac::saveImage(page, path);
    };
    return gac::runAndGetExitStatus([&] {
        const gac::CommandLineOptions options = gac::parseCommandLine(argc, argv);
        options.command(options, {openWindow, gac::validateImageExport, saveImage}, context);
    });
}
