#include "ui/common/title_button.h"

#include "core/plot/typeset.h"
#include "ui/common/rich_text.h"
#include "ui/style/icons.h"

namespace gac {

TitleButton::TitleButton() {
    setAutoRaise(true);
    setFont(makeHeadingFont());
    setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
}

void TitleButton::setTitle(const std::string& title, bool dimmed) {
    if (title_ == toQString(title) && isDimmed_ == dimmed)
        return;
    title_ = toQString(title);
    isDimmed_ = dimmed;
    // paintEvent() does not draw the button text; it is set for screen readers.
    setText(escapeMnemonics(stripScriptMarkers(title)));
    updateGeometry();
    update();
}

QSize TitleButton::sizeHint() const {
    return {int(measureTextWidth(title_.left(200), font())) + fontMetrics().height() + 14, fontMetrics().height() + 8};
}

void TitleButton::watchMenu(QMenu& menu) {
    menu.installEventFilter(this);
    connect(&menu, &QMenu::aboutToShow, this, [this] { menuOpenTimer_.start(); });
}

void TitleButton::paintEvent(QPaintEvent*) {
    QStylePainter painter(this);
    QStyleOptionToolButton option;
    initStyleOption(&option);
    option.text.clear();
    painter.drawComplexControl(QStyle::CC_ToolButton, option);
    const double arrowSize = fontMetrics().height();
    const QRectF textRect = QRectF(rect()).adjusted(6, 0, -arrowSize - 5, 0);
    painter.setPen(palette().color(isDimmed_ ? QPalette::PlaceholderText : QPalette::ButtonText));
    paintText(painter, textRect, elideText(title_, font(), textRect.width()));
    if (showsArrow)
        paintIcon(painter, "chevron-down", {textRect.right(), 0, arrowSize, double(height())},
                  palette().color(QPalette::PlaceholderText));
}

void TitleButton::mouseDoubleClickEvent(QMouseEvent*) {
    if (QWidget* menu = QApplication::activePopupWidget())
        menu->close();
    emit doubleClicked();
}

bool TitleButton::eventFilter(QObject*, QEvent* event) {
    if (event->type() != QEvent::MouseButtonPress && event->type() != QEvent::MouseButtonDblClick)
        return false;
    auto* click = static_cast<QMouseEvent*>(event);
    if (menuOpenTimer_.hasExpired(QApplication::doubleClickInterval()) ||
        !rect().contains(mapFromGlobal(click->globalPosition().toPoint())))
        return false;
    QTimer::singleShot(0, this, [this] { mouseDoubleClickEvent(nullptr); });
    return true;
}

} // namespace gac

#include "moc_title_button.cpp"
