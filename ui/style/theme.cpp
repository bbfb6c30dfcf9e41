#include "ui/style/theme.h"

#include <QApplication>
#include <QPalette>
#include <QToolTip>

namespace gac {
namespace {

QColor interpolateColor(QRgb from, QRgb to, double fraction) {
    const auto interpolateChannel = [&](int (*channel)(QRgb)) {
        return int(std::lerp(channel(from), channel(to), fraction));
    };
    return {interpolateChannel(qRed), interpolateChannel(qGreen), interpolateChannel(qBlue)};
}

} // namespace

Theme Theme::getCurrent() {
    return {QApplication::palette().color(QPalette::Window).lightness() < 128};
}

// The palette extends the Okabe–Ito colors, which are distinguishable with all common color vision deficiencies.
QColor Theme::resolveColor(const Color& color) const {
    if (const auto* rgb = std::get_if<Rgb>(&color))
        return {QRgb(*rgb)};
    // The end of the colormap that has low contrast with the background is excluded.
    if (const auto* shade = std::get_if<RampColor>(&color))
        return sampleViridis(isDark ? std::lerp(0.42, 1, shade->fraction) : 0.76 * shade->fraction);
    const auto selectForTheme = [this](QRgb lightThemeColor, QRgb darkThemeColor) {
        return QColor(isDark ? darkThemeColor : lightThemeColor);
    };
    switch (std::get<PaletteColor>(color)) {
    case PaletteColor::Blue: return selectForTheme(0x0072b2, 0x4aa3e8);
    case PaletteColor::Orange: return selectForTheme(0xdb9200, 0xf0b030);
    case PaletteColor::Green: return selectForTheme(0x009e73, 0x2fc79a);
    case PaletteColor::Pink: return selectForTheme(0xcc79a7, 0xe092bd);
    case PaletteColor::Gold: return selectForTheme(0xa89400, 0xe8dc4a);
    case PaletteColor::Violet: return selectForTheme(0x7d45b5, 0xb78cf0);
    case PaletteColor::Sky: return selectForTheme(0x3fa7e0, 0x9bd7f7);
    case PaletteColor::Brown: return selectForTheme(0x8c5a2b, 0xc49565);
    case PaletteColor::Red: return selectForTheme(0xd55e00, 0xf57f35);
    case PaletteColor::Slate: return selectForTheme(0x5d6f85, 0x9fb0c6);
    case PaletteColor::Navy: return selectForTheme(0x1b2a78, 0x7480ff);
    case PaletteColor::Teal: return selectForTheme(0x12a0a8, 0x4fd3d6);
    case PaletteColor::Wine: return selectForTheme(0x882255, 0xe0559a);
    case PaletteColor::Olive: return selectForTheme(0x5f8a14, 0xa5cf4f);
    case PaletteColor::Selection: return selectForTheme(0x2457d6, 0x6f9bff);
    case PaletteColor::Text: break;
    }
    return selectForTheme(0x1b2233, 0xe6e9ed);
}

QColor Theme::blendWithBackground(const Color& color, double fraction) const {
    return interpolateColor(getBackgroundColor().rgb(), this->resolveColor(color).rgb(), fraction);
}

void Theme::applyToApplication() const {
    QPalette palette(getBackgroundColor(), getBackgroundColor());
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, resolveColor(PaletteColor::Text));
        palette.setColor(QPalette::Disabled, role, isDark ? 0x7b828c : 0x9aa0a8);
    }
    palette.setColor(QPalette::Base, getBackgroundColor());
    palette.setColor(QPalette::AlternateBase, getCanvasColor());
    palette.setColor(QPalette::Mid, getBorderColor());
    palette.setColor(QPalette::ToolTipBase, getBackgroundColor());
    palette.setColor(QPalette::PlaceholderText, getMutedColor());
    palette.setColor(QPalette::Highlight, getAccentColor());
    palette.setColor(QPalette::HighlightedText, getBackgroundColor());
    palette.setColor(QPalette::Link, getAccentColor());
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

QColor sampleViridis(double fraction) {
    constexpr std::array<QRgb, 11> controlColors{0x440154, 0x482475, 0x414487, 0x355f8d, 0x2a788e, 0x21918c,
                                                 0x22a884, 0x44bf70, 0x7ad151, 0xbddf26, 0xfde725};
    const double position = std::clamp(fraction, 0.0, 1.0) * (controlColors.size() - 1);
    const std::size_t lowerIndex = std::min(std::size_t(position), controlColors.size() - 2);
    return interpolateColor(controlColors[lowerIndex], controlColors[lowerIndex + 1], position - double(lowerIndex));
}

} // namespace gac
