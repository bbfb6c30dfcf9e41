#pragma once

#include "core/base/diagnostic.h"
#include "ui/common/widgets.h"

namespace gac {

/// Displays diagnostics in a vertical list, with one button per quick fix.
class DiagnosticList : public QWidget {
    Q_OBJECT

public:
    enum class Severity { Warning, Error };

    explicit DiagnosticList(const QString& name);

    /// Displays `diagnostics`, unless they are unchanged. The widget is hidden while the list is empty.
    void setDiagnostics(const Diagnostics& diagnostics, Severity severity = Severity::Warning);

    const Diagnostics& diagnostics() const { return diagnostics_; }

signals:
    void quickFixChosen(const gac::QuickFix& fix);

private:
    QLayout* makeRow(const Diagnostic& diagnostic, Severity severity);

    Diagnostics diagnostics_;
    QWidget* content_ = nullptr;
};

/// Returns a frameless area in which `content` scrolls vertically.
QScrollArea* makeVerticalScrollArea(QLayout* content);

} // namespace gac
