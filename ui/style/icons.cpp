#include "ui/style/icons.h"

#include <QPixmapCache>
#include <QSvgRenderer>

namespace gac {

void paintIcon(QPainter& painter, const QString& name, const QRectF& bounds, QColor color) {
    const double pixelRatio = painter.device()->devicePixelRatioF();
    const int sideLength = qRound(std::min(bounds.width(), bounds.height()) * pixelRatio);
    const QString cacheKey = QString("icon %1 %2 %3").arg(name).arg(sideLength).arg(color.rgba());
    QPixmap icon;
    if (!QPixmapCache::find(cacheKey, &icon)) {
        icon = QPixmap(sideLength, sideLength);
        icon.fill(Qt::transparent);
        QPainter iconPainter(&icon);
        QSvgRenderer(":/icons/" + name + ".svg").render(&iconPainter);
        iconPainter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        iconPainter.fillRect(icon.rect(), color);
        iconPainter.end();
        QPixmapCache::insert(cacheKey, icon);
    }
    QRectF target(0, 0, sideLength / pixelRatio, sideLength / pixelRatio);
    target.moveCenter(bounds.center());
    painter.drawPixmap(target.toRect(), icon);
}

} // namespace gac
