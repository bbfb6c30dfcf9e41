#pragma once

#include "ui/common/widgets.h"

namespace gac {

/// A tool button that displays a title with subscripts, opens a menu, and emits doubleClicked().
class TitleButton : public QToolButton {
    Q_OBJECT

public:
    TitleButton();

    /// Displays `title`. If `dimmed` is true, the title is drawn in a muted color to indicate that exported images omit
    /// it.
    void setTitle(const std::string& title, bool dimmed = false);
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return {40, sizeHint().height()}; }
    /// Installs an event filter on `menu`, which receives the second click of a double click while it is open.
    void watchMenu(QMenu& menu);

    bool showsArrow = true;

signals:
    void doubleClicked();

private:
    void paintEvent(QPaintEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    bool eventFilter(QObject* menu, QEvent* event) override;

    QString title_;
    bool isDimmed_ = false;
    QElapsedTimer menuOpenTimer_;
};

} // namespace gac
