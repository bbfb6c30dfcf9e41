#pragma once

#include "tests/support/driver.h"
#include "tests/support/helpers.h"
#include "ui/window/application.h"

namespace gac::test {

inline double getTimeMs() {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Calls `onPainted` after each repaint of the main window.
class InstrumentedApplication : public Application {
public:
    using Application::Application;

    bool notify(QObject* receiver, QEvent* event) override {
        const bool isRepaint = event->type() == QEvent::UpdateRequest && receiver->inherits("QMainWindow");
        const bool handled = QApplication::notify(receiver, event);
        if (isRepaint && onPainted)
            onPainted();
        return handled;
    }

    static inline std::function<void()> onPainted;
};

/// Runs the event loop until `condition` returns true. The loop blocks while the event queue is empty.
void runUntil(const std::function<bool()>& condition);
void runEventLoopFor(double milliseconds);

/// The wall-clock time and peak resident memory of a process.
struct ResourceUsage {
    double elapsedMs, peakMegabytes;
};

/// Runs the command `arguments` to completion, discards its standard output, and returns its resource usage.
ResourceUsage measureProcess(StringList arguments);

void benchmarkDrags();
void benchmarkAllFeatures();
void benchmarkLargeInputs();

} // namespace gac::test
