#pragma once

#include "core/plot/figure.h"

#include <QColor>

namespace gac {

/// The family name of the bundled font, which makes figures identical on every system.
inline constexpr const char* figureFontFamily = "DejaVu Sans";

// Corner radii, spacing and margins of the widgets, in pixels.
inline constexpr int controlRadius = 6, cardRadius = 8;
inline constexpr int cardSpacing = 12, pageMargin = 16;

/// The light or dark color theme.
struct Theme {
    bool isDark = false;

    /// Returns the theme that matches the application's palette.
    static Theme getCurrent();
    void applyToApplication() const;

    /// Returns the background color of panels, controls and plots.
    QColor getBackgroundColor() const { return isDark ? QColor(0x1e2228) : QColor(Qt::white); }
    /// Returns the background color of the area around the panels.
    QColor getCanvasColor() const { return isDark ? QColor(0x14171c) : QColor(0xf4f5f8); }
    QColor getBorderColor() const { return isDark ? QColor(0x39404b) : QColor(0xd9dde5); }
    QColor getGridColor() const { return isDark ? QColor(0x2b3038) : QColor(0xeceef2); }
    QColor getMutedColor() const { return isDark ? QColor(0xa2a9b3) : QColor(0x5f6878); }
    QColor getAccentColor() const { return resolveColor(PaletteColor::Selection); }
    QColor resolveColor(const Color& color) const;
    /// Interpolates from the background color (`fraction` 0) to `color` (`fraction` 1).
    QColor blendWithBackground(const Color& color, double fraction) const;

    bool operator==(const Theme&) const = default;
};

/// Returns the viridis color at `fraction` in [0, 1]. Viridis is perceptually uniform and legible in grayscale.
QColor sampleViridis(double fraction);

} // namespace gac
