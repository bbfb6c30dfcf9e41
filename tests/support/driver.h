#pragma once

#include "ui/common/diagnostic_list.h"
#include "ui/common/strings.h"
#include "ui/plot/plot_view.h"
#include "ui/window/main_window.h"

namespace gac::test {

using gac::toQString;
inline QString toQString(const std::same_as<Path> auto& path) {
    return gac::toQString(path.string());
}

/// Controls a MainWindow through simulated mouse and key events.
class WindowDriver {
public:
    explicit WindowDriver(QSize size = {1280, 720}, std::string_view preset = "features");

    /// Returns the visible widget whose object name or accessible name is `name`, or null if there is none.
    template <class Widget>
    Widget* tryFindWidget(const QString& name) const {
        // dynamic_cast also supports widget classes without Q_OBJECT.
        for (QWidget* candidate : window.findChildren<QWidget*>())
            if (auto* widget = dynamic_cast<Widget*>(candidate);
                widget && widget->isVisible() && (widget->objectName() == name || widget->accessibleName() == name))
                return widget;
        return nullptr;
    }

    /// Returns the result of tryFindWidget(), and aborts if it is null.
    template <class Widget>
    Widget* findWidget(const QString& name) const {
        if (auto* widget = tryFindWidget<Widget>(name))
            return widget;
        qFatal("no visible widget has the object name or accessible name \"%s\"", qPrintable(name));
    }

    bool isWidgetVisible(const QString& name) const { return tryFindWidget<QWidget>(name) != nullptr; }

    PlotView& getPlot(int panelIndex) const { return *findWidget<PlotView>(QString("Plot %1").arg(panelIndex + 1)); }
    const Experiment& experiment() { return window.document().experiment(); }

    /// Runs the event loop until `condition` returns true. Returns false on timeout.
    static bool waitUntil(const std::function<bool()>& condition);
    /// Waits until the Session has no running or queued task. Returns false on timeout.
    bool waitUntilIdle();

    void clickButton(const QString& name) const;
    void typeText(const QString& name, const QString& text) const;
    void selectItem(const QString& name, const QString& item) const;
    void pressShortcut(QKeyCombination keys);
    void selectMenuItem(const QString& button, const QStringList& path) const;
    void dropFile(const Path& file);

    /// Clicks the checkable button `name` of a sidebar section, unless it is hidden or already checked.
    void expandSection(const QString& name) const;
    void setRepeatCount(int repeatCount) const;
    /// Clicks Stop once the progress indicator is visible. Returns false if the sweep finishes first.
    bool clickStopButton();
    void saveStudyAs(const Path& path);
    /// Imports the table at `path` with the target `targetColumn` through the table dialog, and waits for the sweep to
    /// finish. Returns false on timeout.
    bool importTable(const Path& path, const QString& targetColumn);

    /// Schedules a response to the next modal dialog. `answer` is a button text for a message box, or an absolute path
    /// for a file dialog.
    static void answerNextDialog(const QString& answer);

    /// Returns the center of the handle of `slider` when its value is at `fraction` (0 to 1) of its range.
    static QPoint getSliderPosition(const QSlider* slider, double fraction);
    /// Sends `widget` a mouse move event at `position` with the left button pressed.
    static void dragMouse(QWidget* widget, QPoint position);

    AppContext context;
    MainWindow window;
};

} // namespace gac::test
