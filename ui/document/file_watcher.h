#pragma once

#include "core/study/experiment.h"
#include "ui/common/strings.h"

#include <QFileSystemWatcher>
#include <QTimer>

namespace gac {

/// Calls `onChange` after a data file of the watched experiments changes. Notifications are debounced.
class FileWatcher {
public:
    explicit FileWatcher(const std::function<void()>& onChange) {
        debounceTimer_.setSingleShot(true);
        // The 300 ms delay coalesces the notifications of a file that is saved with several writes.
        debounceTimer_.setInterval(300);
        QObject::connect(&watcher_, &QFileSystemWatcher::fileChanged, &debounceTimer_, qOverload<>(&QTimer::start));
        QObject::connect(&debounceTimer_, &QTimer::timeout, &debounceTimer_, onChange);
    }

    void watchDataFiles(const std::vector<Experiment>& experiments) {
        QStringList files;
        for (const Experiment& experiment : experiments)
            for (const Parameter* parameter : getDeclaredParameters(experiment.settings))
                if (parameter->isPath() && experiment.settings.hasKey(parameter->key))
                    files << toQString(experiment.settings.getText(parameter->key));
        files.removeDuplicates();
        if (files == watcher_.files())
            return;
        for (const QString& file : watcher_.files())
            watcher_.removePath(file);
        for (const QString& file : files)
            watcher_.addPath(file);
    }

private:
    QFileSystemWatcher watcher_;
    QTimer debounceTimer_;
};

} // namespace gac
