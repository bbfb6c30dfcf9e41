#include "core/study/json/panel_reader.h"

#include "core/base/format.h"

#include <cassert>

namespace gac {
namespace {

RowPair readRowPair(const JsonObjectReader& fields) {
    if (!fields.hasKey("rows"))
        return Panel().rows;
    const std::vector<double> rows = fields.getList<double>("rows");
    const auto isRowNumber = [](double row) { return row >= 1 && row <= 1e9 && row == std::trunc(row); };
    if (rows.size() != 2 || !std::ranges::all_of(rows, isRowNumber) || rows[0] == rows[1])
        fields.throwInvalidValue("rows", "two distinct 1-based sample indices, each an integer from 1 to 1e9");
    return {int(rows[0]), int(rows[1])};
}

AxisStyle readAxisStyle(const JsonObjectReader& panel, const std::string& axis) {
    const std::string key = axis + "_range";
    const std::vector<double> limits = panel.getList<double>(key);
    if (panel.hasKey(key) && (limits.size() != 2 || !(limits[0] < limits[1])))
        panel.throwInvalidValue(key, "[min, max] with min < max");
    return {panel.getString(axis + "_label"),
            limits.empty() ? std::nullopt : std::optional(Interval{limits[0], limits[1]})};
}

PanelStyle readPanelStyle(const JsonObjectReader& panel) {
    PanelStyle style{readAxisStyle(panel, "x"), readAxisStyle(panel, "y"), readAxisStyle(panel, "right"),
                     panel.getOption<LegendPosition>("legend")};
    if (!panel.hasKey("curves"))
        return style;
    const JsonObjectReader curves(panel.at("curves"), "panels.curves", {});
    for (const auto& [name, json] : panel.at("curves").items()) {
        if (!curves.hasKey(name))
            continue;
        const JsonObjectReader curve(json, "panels.curves." + name, {"label", "colour", "line"});
        style.curves[name] = {curve.getString("label"), parseColor(curve.getString("colour")),
                              curve.getOption<LineStyle>("line")};
        if (curve.hasKey("colour") && !style.curves[name].color)
            curve.throwInvalidValue("colour", "#rrggbb, or one of " + joinStrings(getOptionKeys<PaletteColor>(), ", "));
    }
    return style;
}

} // namespace

Measures readMeasures(const JsonObjectReader& fields) {
    Measures measures;
    for (const std::string& key : fields.getList<std::string>("measures"))
        measures.push_back(getMeasure(key));
    return measures;
}

Panel readPanel(const Json& json, const Study& study) {
    assert(!study.experiments.empty());
    const JsonObjectReader fields(json, "panels", {"kind",       "title",       "experiments", "measures", "measure",
                                                   "statistic",  "band",        "x_scale",     "y_scale",  "own_scales",
                                                   "each_value", "rows",        "x_label",     "x_range",  "y_label",
                                                   "y_range",    "right_label", "right_range", "legend",   "curves"});
    for (const std::string& name : fields.getList<std::string>("experiments"))
        getExperimentIndex(study, name);
    return {.kind = fields.getString("kind", Panel().kind),
            .title = fields.getString("title"),
            .experiments = fields.getList<std::string>("experiments"),
            .measures = readMeasures(fields),
            .measure = getMeasure(fields.getString("measure", std::string(gacMeasure.key))),
            .statistic = fields.getOption<Statistic>("statistic"),
            .band = fields.getOption<QuantileBand>("band"),
            .xScale = fields.getOption<AxisScale>("x_scale"),
            .yScale = fields.getOption<AxisScale>("y_scale"),
            .separateScales = fields.getBool("own_scales"),
            .curvePerValue = fields.getBool("each_value"),
            .rows = readRowPair(fields),
            .style = readPanelStyle(fields)};
}

PageSetup readPageSetup(const Json& json) {
    const JsonObjectReader fields(json, "page",
                                  {"width_mm", "height_mm", "font_size", "dpi", "dark", "solid_lines", "letters",
                                   "titles", "subtitles", "embed_study", "panel"});
    const auto readBoundedNumber = [&](const std::string& key, Interval allowedRange) -> std::optional<double> {
        if (fields.hasKey(key) && !allowedRange.contains(fields.getNumber(key)))
            fields.throwInvalidValue(key, formatText("a number from {} to {}", allowedRange.low, allowedRange.high));
        return fields.hasKey(key) ? std::optional(fields.getNumber(key)) : std::nullopt;
    };
    return {.width = readBoundedNumber("width_mm", PageSetup::lengthRange),
            .height = readBoundedNumber("height_mm", PageSetup::lengthRange),
            .fontSize = readBoundedNumber("font_size", PageSetup::fontSizeRange).value_or(PageSetup().fontSize),
            .dpi = readBoundedNumber("dpi", PageSetup::dpiRange).value_or(PageSetup().dpi),
            .dark = fields.getBool("dark"),
            .solidLines = fields.getBool("solid_lines", true),
            .showsLetters = fields.getBool("letters"),
            .showsTitles = fields.getBool("titles", true),
            .showsSubtitles = fields.getBool("subtitles", true),
            .embedsStudy = fields.getBool("embed_study", true),
            .panelNumber = int(fields.getInteger("panel", 0, {0, maxPanelCount}))};
}

} // namespace gac
