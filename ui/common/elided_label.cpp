#include "ui/common/elided_label.h"

#include "core/plot/typeset.h"
#include "ui/common/rich_text.h"
#include "ui/common/strings.h"

#include <QPainter>

namespace gac {

ElidedLabel::ElidedLabel() {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

QString ElidedLabel::getFullText() const {
    return text_.isEmpty() || detail_.isEmpty() ? text_ + detail_ : text_ + " · " + detail_;
}

void ElidedLabel::setText(const QString& text, const QString& detail) {
    if (text == text_ && detail == detail_)
        return;
    text_ = text;
    detail_ = detail;
    const std::string plainText = stripScriptMarkers(getFullText().toStdString());
    setToolTip(escapeToolTip(plainText));
    setAccessibleName(toQString(plainText));
    update();
}

void ElidedLabel::paintEvent(QPaintEvent*) {
    QFont textFont = font();
    textFont.setPointSizeF(0.93 * textFont.pointSizeF());
    textFont.setStyleStrategy(QFont::PreferNoShaping); // The text changes in each frame of a drag, and shaping is slow.
    const bool showsDetail = text_.isEmpty() || measureTextWidth(getFullText(), textFont) <= width();
    const QString line = elideText(showsDetail ? getFullText() : text_, textFont, width());
    QPainter painter(this);
    painter.setFont(textFont);
    painter.setPen(palette().color(QPalette::PlaceholderText));
    paintText(painter, QRectF(rect()).translated(width() - measureTextWidth(line, textFont), 0), line);
}

} // namespace gac
