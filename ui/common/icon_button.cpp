#include "ui/common/icon_button.h"

#include "ui/common/strings.h"
#include "ui/style/icons.h"
#include "ui/style/theme.h"

namespace gac {

IconButton::IconButton(QString iconName, const QString& name, const std::function<void()>& onClick)
    : iconName_(std::move(iconName)) {
    setAccessibleName(name);
    setToolTip(escapeToolTip(name.toStdString()));
    setAutoRaise(true);
    if (onClick)
        connect(this, &QToolButton::clicked, this, onClick);
}

void IconButton::setIconName(const QString& iconName) {
    iconName_ = iconName;
    update();
}

QSize IconButton::sizeHint() const {
    return QSize(1, 1) * (fontMetrics().height() + 6);
}

void IconButton::paintEvent(QPaintEvent* event) {
    QToolButton::paintEvent(event);
    QPainter painter(this);
    const Theme theme = Theme::getCurrent();
    paintIcon(painter, iconName_, QRectF(rect()).adjusted(4, 4, -4, -4),
              underMouse() ? theme.resolveColor(PaletteColor::Text) : theme.getMutedColor());
}

} // namespace gac
