#pragma once

#include <QLabel>
#include <QTimer>

namespace gac {

/// A transient message that is overlaid on its parent widget, outside the parent's layout.
class Toast : public QLabel {
public:
    /// The message appears centered above `anchor`, a sibling.
    explicit Toast(QWidget* anchor);

    void showMessage(const QString& message);

private:
    void paintEvent(QPaintEvent* event) override;

    QWidget* anchor_;
    QTimer hideTimer_;
};

} // namespace gac
