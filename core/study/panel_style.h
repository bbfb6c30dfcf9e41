#pragma once

#include "core/measures/measure.h"

namespace gac {

/// A named color. Each theme defines its RGB value.
enum class PaletteColor {
    Blue,
    Orange,
    Green,
    Pink,
    Gold,
    Violet,
    Sky,
    Brown,
    Red,
    Slate,
    Navy,
    Teal,
    Wine,
    Olive,
    Text,
    Selection, ///< The color of the current value and of selected samples. It is excluded from getOptionNames().
};

/// A color specified by its position `fraction`, from 0 to 1, in the colormap that encodes a parameter's values.
struct RampColor {
    double fraction;
    auto operator<=>(const RampColor&) const = default;
};

enum class Rgb : std::uint32_t {};

/// A curve color. The current theme converts a PaletteColor or a RampColor to RGB.
using Color = std::variant<PaletteColor, RampColor, Rgb>;

/// Returns the name of a palette color, or "#rrggbb". `color` must not be a RampColor.
std::string formatColor(const Color& color);
/// Parses the name of a palette color, or "#rrggbb". Returns nullopt if `colorName` is neither.
std::optional<Color> parseColor(std::string_view colorName);

enum class LineStyle { Automatic, Solid, Dashed, Dotted, DashDot };
enum class LegendPosition { Automatic, Above, CurveEnds, TopLeft, TopRight, BottomLeft, BottomRight, None };

struct CurveStyle {
    std::string label;
    std::optional<Color> color;
    LineStyle line = LineStyle::Automatic;

    bool operator==(const CurveStyle&) const = default;
};

struct AxisStyle {
    std::string label;
    std::optional<Interval> range;

    bool operator==(const AxisStyle&) const = default;
};

/// The user's overrides of a panel's appearance. They do not affect results, and empty fields are set automatically.
struct PanelStyle {
    AxisStyle x, y;
    AxisStyle right; ///< The style of the right axis or the color bar.
    LegendPosition legend = LegendPosition::Automatic;
    std::map<std::string, CurveStyle> curves; ///< The style of each curve, keyed by Series::key.

    bool isZoomed() const { return x.range || y.range || right.range; }
    void resetZoom() { x.range = y.range = right.range = std::nullopt; }
    bool operator==(const PanelStyle&) const = default;
};

} // namespace gac
