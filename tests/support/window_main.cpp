#include "core/io/file/file_registry.h"
#include "core/platform/system.h"
#include "tests/support/suite.h"
#include "ui/window/application.h"

int main(int argc, char** argv) {
    gac::test::isolateUserDirectories();
    gac::FileRegistry files;
    // DesktopTest requires two screens with different scale factors.
    const gac::test::TemporaryDirectory directory;
    const gac::Path screens = directory.write("screens.json", R"({"screens": [
        {"name": "first", "width": 800, "height": 800},
        {"name": "second", "x": 9000, "width": 4000, "height": 4000, "logicalDpi": 192}]})");
    const std::string platform = gac::getHeadlessQtPlatform();
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM",
                (platform == "offscreen" ? gac::concat("offscreen:configfile=", screens) : platform).c_str());
    const gac::Application application(argc, argv);
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    return gac::test::runSuites(argc, argv);
}
