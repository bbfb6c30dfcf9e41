#include "ui/style/application_style.h"

#include "ui/style/icons.h"
#include "ui/style/theme.h"

#include <QKeyEvent>
#include <QPushButton>
#include <QStyleOption>
#include <QToolButton>

namespace gac {
namespace {

bool hasState(const QStyleOption& option, QStyle::StateFlag state) {
    return option.state.testFlag(state);
}

bool isHovered(const QStyleOption& option) {
    return hasState(option, QStyle::State_MouseOver) && hasState(option, QStyle::State_Enabled);
}

bool hasKeyboardFocus(const QStyleOption& option) {
    return hasState(option, QStyle::State_HasFocus) && hasState(option, QStyle::State_KeyboardFocusChange);
}

bool isPrimaryButton(const QStyleOption& option) {
    const auto* button = qstyleoption_cast<const QStyleOptionButton*>(&option);
    return button && button->features.testFlag(QStyleOptionButton::DefaultButton) &&
           hasState(option, QStyle::State_Enabled);
}

QColor getHoverColor(const QStyleOption& option) {
    return Theme::getCurrent().blendWithBackground(PaletteColor::Slate,
                                                   hasState(option, QStyle::State_Sunken) ? 0.24 : 0.12);
}

/// Paints the frame of a line edit, combo box or spin box.
void paintInputFrame(QPainter& painter, const QStyleOption& option, bool hasFocus) {
    const Theme theme = Theme::getCurrent();
    const QColor border = hasFocus            ? theme.getAccentColor()
                          : isHovered(option) ? theme.blendWithBackground(PaletteColor::Slate, 0.6)
                                              : theme.getBorderColor();
    paintRoundedBox(painter, option.rect, theme.getBackgroundColor(), border, controlRadius, hasFocus ? 2 : 1);
}

void paintPushButton(QPainter& painter, const QStyleOption& option) {
    const Theme theme = Theme::getCurrent();
    if (isPrimaryButton(option)) {
        paintRoundedBox(painter, option.rect,
                        theme.blendWithBackground(PaletteColor::Selection, isHovered(option) ? 0.88 : 1), {},
                        controlRadius);
        if (hasKeyboardFocus(option))
            paintRoundedBox(painter, option.rect.adjusted(2, 2, -2, -2), {}, theme.getBackgroundColor(),
                            controlRadius - 2, 2);
        return;
    }
    paintRoundedBox(painter, option.rect,
                    isHovered(option) || hasState(option, QStyle::State_Sunken) ? getHoverColor(option)
                                                                                : theme.getBackgroundColor(),
                    hasKeyboardFocus(option) ? theme.getAccentColor() : theme.getBorderColor(), controlRadius,
                    hasKeyboardFocus(option) ? 2 : 1);
}

void paintCheckBox(QPainter& painter, const QStyleOption& option) {
    const Theme theme = Theme::getCurrent();
    const bool isChecked = hasState(option, QStyle::State_On);
    const QColor color = !hasState(option, QStyle::State_Enabled) ? theme.getBorderColor()
                         : isChecked                              ? theme.getAccentColor()
                                                                  : theme.blendWithBackground(PaletteColor::Slate, 0.7);
    paintRoundedBox(painter, option.rect, isChecked ? color : theme.getBackgroundColor(), color, 4);
    if (isChecked)
        paintIcon(painter, "check", option.rect, theme.getBackgroundColor());
}

} // namespace

void paintRoundedBox(QPainter& painter, const QRectF& bounds, QColor fill, QColor border, double radius,
                     double borderWidth) {
    const double inset = border.isValid() ? borderWidth / 2 : 0;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(border.isValid() ? QPen(border, borderWidth) : QPen(Qt::NoPen));
    painter.setBrush(fill.isValid() ? QBrush(fill) : QBrush());
    painter.drawRoundedRect(bounds.adjusted(inset, inset, -inset, -inset), radius - inset, radius - inset);
    painter.restore();
}

void paintCard(QWidget& widget, const QRect& dirtyRect, QPalette::ColorRole borderRole) {
    QPainter painter(&widget);
    // Antialiasing is slow, and an update of a label or slider does not reach the border.
    if (widget.rect().adjusted(3, 3, -3, -3).contains(dirtyRect))
        painter.fillRect(dirtyRect, widget.palette().base());
    else
        paintRoundedBox(painter, widget.rect(), widget.palette().color(QPalette::Base),
                        widget.palette().color(borderRole), cardRadius);
}

void ApplicationStyle::polish(QWidget* widget) {
    QProxyStyle::polish(widget);
    if (qobject_cast<QPushButton*>(widget) || qobject_cast<QToolButton*>(widget))
        widget->installEventFilter(this);
}

bool ApplicationStyle::eventFilter(QObject* object, QEvent* event) {
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (key != Qt::Key_Return && key != Qt::Key_Enter)
        return false;
    static_cast<QAbstractButton*>(object)->click();
    return true;
}

int ApplicationStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                                QStyleHintReturn* data) const {
    switch (hint) {
    case SH_Slider_AbsoluteSetButtons: return Qt::LeftButton;
    case SH_DialogButtonBox_ButtonsHaveIcons:
    case SH_ComboBox_Popup:
    case SH_EtchDisabledText:
    case SH_UnderlineShortcut: return 0;
    default: return QProxyStyle::styleHint(hint, option, widget, data);
    }
}

int ApplicationStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const {
    switch (metric) {
    case PM_SliderLength:
    case PM_SliderThickness:
    case PM_SliderControlThickness:
        return widget ? widget->fontMetrics().height() * (widget->property(isLargeProperty).toBool() ? 7 : 5) / 4 : 20;
    case PM_IndicatorWidth:
    case PM_IndicatorHeight: return 16;
    case PM_ScrollBarExtent: return 10;
    case PM_LayoutLeftMargin:
    case PM_LayoutTopMargin:
    case PM_LayoutRightMargin:
    case PM_LayoutBottomMargin:
        return widget && widget->isWindow() ? pageMargin : QProxyStyle::pixelMetric(metric, option, widget);
    default: return QProxyStyle::pixelMetric(metric, option, widget);
    }
}

QSize ApplicationStyle::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contentSize,
                                         const QWidget* widget) const {
    const QSize size = QProxyStyle::sizeFromContents(type, option, contentSize, widget);
    const int controlHeight = option ? option->fontMetrics.height() + 14 : 0;
    switch (type) {
    case CT_PushButton: return {std::max(size.width(), contentSize.width() + 28), controlHeight};
    case CT_ComboBox: return {size.width() + 10, controlHeight};
    case CT_LineEdit:
    case CT_SpinBox:
        return widget && widget->property(isFlatProperty).toBool() ? size : QSize(size.width(), controlHeight - 2);
    case CT_MenuItem: return size + QSize(8, 4);
    case CT_ItemViewItem: return size + QSize(0, 6);
    default: return size;
    }
}

QRect ApplicationStyle::subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                                       const QWidget* widget) const {
    const QRect rect = QProxyStyle::subControlRect(control, option, part, widget);
    return control == CC_ComboBox && part == SC_ComboBoxEditField ? rect.adjusted(5, 0, -4, 0) : rect;
}

void ApplicationStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                                     const QWidget* widget) const {
    const Theme theme = Theme::getCurrent();
    const bool hasFocus = hasState(*option, State_HasFocus);
    switch (element) {
    case PE_PanelButtonCommand: return paintPushButton(*painter, *option);
    case PE_PanelButtonTool:
        return paintRoundedBox(*painter, option->rect, isHovered(*option) ? getHoverColor(*option) : QColor(), {},
                               controlRadius);
    case PE_FrameFocusRect:
        if (hasState(*option, State_KeyboardFocusChange) && !qobject_cast<const QPushButton*>(widget))
            paintRoundedBox(*painter, qobject_cast<const QToolButton*>(widget) ? widget->rect() : option->rect, {},
                            theme.getAccentColor(), 4, 2);
        return;
    case PE_PanelLineEdit: {
        const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
        const bool isFlat = widget && widget->property(isFlatProperty).toBool();
        if (frame && frame->lineWidth > 0 && (!isFlat || hasFocus || isHovered(*option)))
            paintInputFrame(*painter, *option, hasFocus);
        return;
    }
    case PE_IndicatorCheckBox: return paintCheckBox(*painter, *option);
    case PE_Frame:
    case PE_FrameMenu:
        return paintRoundedBox(
            *painter, option->rect, {},
            element == PE_Frame && hasKeyboardFocus(*option) ? theme.getAccentColor() : theme.getBorderColor(), 0.5);
    case PE_PanelMenu:
        return paintRoundedBox(*painter, option->rect, theme.getBackgroundColor(), theme.getBorderColor(), 0.5);
    default: QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
}

void ApplicationStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                                   const QWidget* widget) const {
    const Theme theme = Theme::getCurrent();
    if (element == CE_PushButtonLabel && isPrimaryButton(*option)) {
        QStyleOptionButton label = *qstyleoption_cast<const QStyleOptionButton*>(option);
        label.palette.setColor(QPalette::ButtonText, theme.getBackgroundColor());
        QProxyStyle::drawControl(element, &label, painter, widget);
    } else if (const auto* item = qstyleoption_cast<const QStyleOptionMenuItem*>(option);
               item && element == CE_MenuBarItem) {
        paintRoundedBox(*painter, item->rect, hasState(*item, State_Selected) ? getHoverColor(*item) : QColor(), {},
                        controlRadius);
        painter->setPen(theme.getMutedColor());
        painter->drawText(item->rect, Qt::AlignCenter | Qt::TextHideMnemonic, item->text);
    } else if (const auto* bar = qstyleoption_cast<const QStyleOptionProgressBar*>(option);
               bar && element == CE_ProgressBar) {
        QRectF track(bar->rect.left(), bar->rect.center().y() - 1, bar->rect.width(), 4);
        paintRoundedBox(*painter, track, theme.getBorderColor(), {}, 2);
        track.setWidth(track.width() * std::max(bar->progress, 0) / std::max(bar->maximum, 1));
        paintRoundedBox(*painter, track, theme.getAccentColor(), {}, 2);
    } else if (element == CE_HeaderSection || element == CE_HeaderEmptyArea) {
        painter->fillRect(option->rect, theme.getBackgroundColor());
        painter->fillRect(option->rect.adjusted(0, option->rect.height() - 1, 0, 0), theme.getBorderColor());
    } else if (element == CE_Splitter) {
        painter->fillRect(option->rect, theme.getBorderColor());
    } else if (element != CE_MenuBarEmptyArea) {
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void ApplicationStyle::drawSlider(const QStyleOptionComplex& option, QPainter& painter, const QWidget* widget) const {
    const Theme theme = Theme::getCurrent();
    const QRectF bounds = subControlRect(CC_Slider, &option, SC_SliderHandle, widget);
    const QRectF handle = bounds.adjusted(2, 2, -2, -2);
    const double thickness = std::round(bounds.height() / 5);
    QRectF track(option.rect.left() + 2, bounds.center().y() - thickness / 2, option.rect.width() - 4, thickness);
    paintRoundedBox(painter, track, theme.getBorderColor(), {}, thickness / 2);
    track.setRight(bounds.center().x());
    paintRoundedBox(painter, track, theme.getAccentColor(), {}, thickness / 2);
    if (hasState(option, State_HasFocus) || isHovered(option))
        paintRoundedBox(painter, bounds, theme.blendWithBackground(PaletteColor::Selection, 0.3), {},
                        bounds.width() / 2);
    paintRoundedBox(painter, handle, hasKeyboardFocus(option) ? theme.getAccentColor() : theme.getBackgroundColor(),
                    theme.getAccentColor(), handle.width() / 2, thickness / 2);
}

void ApplicationStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                                          const QWidget* widget) const {
    const Theme theme = Theme::getCurrent();
    const auto paintArrow = [&](const char* icon, SubControl part) {
        QRectF bounds(0, 0, 14, 14);
        bounds.moveCenter(QRectF(subControlRect(control, option, part, widget)).center() - QPointF(3, 0));
        paintIcon(*painter, icon, bounds, theme.getMutedColor());
    };
    switch (control) {
    case CC_Slider: return drawSlider(*option, *painter, widget);
    case CC_ComboBox:
        paintInputFrame(*painter, *option, hasKeyboardFocus(*option));
        return paintArrow("chevron-down", SC_ComboBoxArrow);
    case CC_SpinBox:
        paintInputFrame(*painter, *option, hasState(*option, State_HasFocus));
        paintArrow("chevron-up", SC_SpinBoxUp);
        return paintArrow("chevron-down", SC_SpinBoxDown);
    case CC_ScrollBar:
        painter->fillRect(option->rect, option->palette.window());
        return paintRoundedBox(*painter,
                               subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(2, 2, -2, -2),
                               theme.blendWithBackground(PaletteColor::Slate, isHovered(*option) ? 0.7 : 0.4), {}, 3);
    default: QProxyStyle::drawComplexControl(control, option, painter, widget);
    }
}

} // namespace gac
