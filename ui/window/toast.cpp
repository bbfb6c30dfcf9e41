#include "ui/window/toast.h"

#include "ui/style/application_style.h"
#include "ui/style/theme.h"

#include <QPainter>

namespace gac {

Toast::Toast(QWidget* anchor) : QLabel(anchor->parentWidget()), anchor_(anchor) {
    setObjectName("toast");
    setTextFormat(Qt::PlainText);
    setWordWrap(true);
    setContentsMargins(14, 8, 14, 8);
    setForegroundRole(QPalette::Base);
    setAttribute(Qt::WA_TransparentForMouseEvents);
    hide();
    hideTimer_.setSingleShot(true);
    connect(&hideTimer_, &QTimer::timeout, this, &QWidget::hide);
}

void Toast::showMessage(const QString& message) {
    setText(message);
    const int textWidth = std::min(fontMetrics().horizontalAdvance(message) + 32, anchor_->width() * 3 / 4);
    resize(textWidth, heightForWidth(textWidth));
    move(anchor_->geometry().center().x() - width() / 2, anchor_->y() - height() - 4);
    show();
    raise();
    hideTimer_.start(8000);
}

void Toast::paintEvent(QPaintEvent* event) {
    QPainter painter(this);
    paintRoundedBox(painter, rect(), palette().color(QPalette::Text), {}, cardRadius);
    painter.end();
    QLabel::paintEvent(event);
}

} // namespace gac
