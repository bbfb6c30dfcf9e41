#pragma once

#include <QProxyStyle>

namespace gac {

/// A boolean property of a slider, which enlarges its handle.
inline constexpr const char* isLargeProperty = "isLarge";
/// A boolean property of a line edit, which hides its frame unless it has the focus or is under the pointer.
inline constexpr const char* isFlatProperty = "isFlat";

/// Draws flat controls in the colors of the current Theme. A default push button is filled with the accent color, and
/// Enter clicks the button that has the focus.
class ApplicationStyle : public QProxyStyle {
public:
    ApplicationStyle() : QProxyStyle("Fusion") {}

    using QProxyStyle::polish;
    void polish(QWidget* widget) override;
    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* data) const override;
    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override;
    QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contentSize,
                           const QWidget* widget) const override;
    QRect subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                         const QWidget* widget) const override;
    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override;
    void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override;
    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                            const QWidget* widget) const override;

private:
    bool eventFilter(QObject* object, QEvent* event) override;
    void drawSlider(const QStyleOptionComplex& option, QPainter& painter, const QWidget* widget) const;
};

/// Paints the part of the card `widget` that is within `dirtyRect`, with a border in the color `borderRole`.
void paintCard(QWidget& widget, const QRect& dirtyRect, QPalette::ColorRole borderRole = QPalette::Mid);

/// Fills `bounds` with a rounded rectangle and draws its border inside `bounds`. An invalid color is not drawn.
void paintRoundedBox(QPainter& painter, const QRectF& bounds, QColor fill, QColor border, double radius,
                     double borderWidth = 1);

} // namespace gac
