#include "ui/window/application.h"

#include "core/study/preferences.h"
#include "ui/common/strings.h"
#include "ui/style/application_style.h"
#include "ui/style/theme.h"

#include <QDir>
#include <QFileOpenEvent>
#include <QFontDatabase>
#include <QIcon>
#include <QScreen>

// Q_INIT_RESOURCE is required for resources in a static library, and must be used outside any namespace.
static void registerWindowResources() { // NOLINT(misc-use-anonymous-namespace)
    Q_INIT_RESOURCE(window);
    Q_INIT_RESOURCE(assets);
}

namespace gac {

namespace {

/// Returns Inter if it is available, at the size of the system font or at 13 pixels, whichever is larger.
QFont makeInterfaceFont() {
    QFont font = QApplication::font();
    if (QFontDatabase::hasFamily("Inter"))
        font.setFamilies({"Inter", figureFontFamily});
    font.setPointSizeF(std::max(font.pointSizeF(), 13 * 72 / QApplication::primaryScreen()->logicalDotsPerInchY()));
    font.setHintingPreference(QFont::PreferVerticalHinting);
    return font;
}

} // namespace

Application::Application(int& argc, char** argv) : QApplication(argc, argv) {
    registerWindowResources();
    setApplicationName("gac-explorer");
    setApplicationDisplayName("GAC Explorer");
    setDesktopFileName("gac-explorer");
    setWindowIcon(QIcon(":/icon.svg"));
    for (const QFileInfo& fontFile : QDir(":/fonts").entryInfoList())
        QFontDatabase::addApplicationFont(fontFile.filePath());
    const std::string themeName = getPreference("theme");
    const Theme theme = themeName.empty() ? Theme::getCurrent() : Theme{themeName == "dark"};
    setStyle(new ApplicationStyle);
    setFont(makeInterfaceFont());

    theme.applyToApplication();
}

bool Application::event(QEvent* event) {
    if (event->type() != QEvent::FileOpen || !onFileOpen)
        return QApplication::event(event);
    onFileOpen(toPath(static_cast<QFileOpenEvent*>(event)->file()));
    return true;
}

} // namespace gac
