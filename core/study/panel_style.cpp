#include "core/study/study.h"

#include <cassert>
#include <charconv>

namespace gac {

template <>
std::vector<OptionName<PaletteColor>> getOptionNames() {
    using enum PaletteColor;
    return {{Red, "red", "Red"},          {Blue, "blue", "Blue"},       {Green, "green", "Green"},
            {Violet, "violet", "Violet"}, {Orange, "orange", "Orange"}, {Pink, "pink", "Pink"},
            {Sky, "sky", "Sky blue"},     {Brown, "brown", "Brown"},    {Olive, "olive", "Olive"},
            {Navy, "navy", "Navy"},       {Wine, "wine", "Wine"},       {Teal, "teal", "Teal"},
            {Slate, "slate", "Slate"},    {Gold, "gold", "Gold"},       {Text, "black", "Black"}};
}

template <>
std::vector<OptionName<LineStyle>> getOptionNames() {
    using enum LineStyle;
    return {{Automatic, "automatic", "Automatic"},
            {Solid, "solid", "Solid"},
            {Dashed, "dashed", "Dashed"},
            {Dotted, "dotted", "Dotted"},
            {DashDot, "dash_dot", "Dash-dot"}};
}

template <>
std::vector<OptionName<LegendPosition>> getOptionNames() {
    using enum LegendPosition;
    return {{Automatic, "automatic", "Automatic"},         {Above, "above", "Above the plot"},
            {CurveEnds, "ends", "At the curves' ends"},    {TopLeft, "top_left", "Top left"},
            {TopRight, "top_right", "Top right"},          {BottomLeft, "bottom_left", "Bottom left"},
            {BottomRight, "bottom_right", "Bottom right"}, {None, "none", "None"}};
}

std::string formatColor(const Color& color) {
    assert(!std::holds_alternative<RampColor>(color));
    if (const auto* rgb = std::get_if<Rgb>(&color)) {
        const std::string digits = formatHex(0x1000000 | std::uint64_t(*rgb));
        return '#' + digits.substr(digits.size() - 6);
    }
    return std::string(getOptionName(std::get<PaletteColor>(color)).key);
}

std::optional<Color> parseColor(std::string_view colorName) {
    for (const auto& name : getOptionNames<PaletteColor>())
        if (name.key == toLowerCase(colorName))
            return name.option;
    std::uint32_t rgb = 0;
    const char* const end = colorName.data() + colorName.size();
    if (colorName.size() == 7 && colorName[0] == '#' && std::from_chars(colorName.data() + 1, end, rgb, 16).ptr == end)
        return Rgb(rgb);
    return std::nullopt;
}

} // namespace gac
