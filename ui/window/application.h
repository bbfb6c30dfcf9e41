#pragma once

#include "core/base/types.h"

#include <QApplication>

namespace gac {

/// A QApplication that sets the program's name, icon, font and theme.
class Application : public QApplication {
public:
    Application(int& argc, char** argv);

    /// The callback that receives the path of a QFileOpenEvent, which macOS sends instead of a command-line argument
    /// when a study is double-clicked.
    std::function<void(const Path&)> onFileOpen;

protected:
    bool event(QEvent* event) override;
};

} // namespace gac
