#include "core/panels/figure_styling.h"

#include "core/panels/compose.h"
#include "core/plot/typeset.h"

namespace gac {
namespace {

void overrideLabel(std::string& label, const std::string& markup) {
    if (!markup.empty())
        label = typesetLabel(markup);
}

int getDashPattern(LineStyle line) {
    return int(line) - int(LineStyle::Solid);
}

void applyCurveStyles(Figure& figure, const std::map<std::string, CurveStyle>& styles) {
    const auto findStyle = [&](const std::string& key) { return styles.contains(key) ? styles.at(key) : CurveStyle(); };
    for (Series& series : figure.series) {
        CurveStyle curveStyle = findStyle(series.getStyleKey());
        if (series.isLineStyleEntry())
            curveStyle.color.reset();
        overrideLabel(series.label, curveStyle.label);
        if (!curveStyle.label.empty())
            series.shortLabel.clear();
        for (Highlight& highlight : figure.highlights) // Endpoint labels have the color of their curve.
            if (curveStyle.color && !highlight.hasRing && highlight.color == series.color)
                highlight.color = *curveStyle.color;
        series.color = curveStyle.color.value_or(series.color);
        // The custom line style of a slice applies only to the slice's main curve. Each other curve uses the line style
        // of its measure, which is stored under `series.lineStyleKey`.
        const bool usesCurveStyle =
            curveStyle.line != LineStyle::Automatic && (series.inLegend || series.lineStyleKey.empty());
        if (const LineStyle line = usesCurveStyle ? curveStyle.line : findStyle(series.lineStyleKey).line;
            line != LineStyle::Automatic) {
            series.dashPattern = getDashPattern(line);
            series.alwaysDashed = true;
        }
    }
    for (ReferenceLine& referenceLine : figure.referenceLines) {
        const CurveStyle curveStyle = findStyle(referenceLine.name);
        overrideLabel(referenceLine.label, curveStyle.label);
        referenceLine.color = curveStyle.color.value_or(referenceLine.color);
        referenceLine.dashPattern =
            curveStyle.line == LineStyle::Automatic ? referenceLine.dashPattern : getDashPattern(curveStyle.line);
    }
}

void applyAxisStyles(Figure& figure, const PanelStyle& style) {
    overrideLabel(figure.x.label, style.x.label);
    overrideLabel(figure.y.label, style.y.label);
    figure.xRange = style.x.range;
    figure.yRange = style.y.range;
    Axis* right = figure.getRightAxis();
    if (!right)
        return;
    overrideLabel(right->label, style.right.label);
    if (style.right.range)
        right->fitRangeToView(*style.right.range, figure.right ? figure.y.getViewRange(figure.yRange) : Interval{0, 1});
}

} // namespace

std::string formatPanelLetter(std::size_t panelIndex) {
    constexpr std::size_t letterCount = 26;
    return concat('(', char('a' + panelIndex % letterCount),
                  panelIndex < letterCount ? "" : concat(panelIndex / letterCount + 1), ')');
}

std::string getPanelHeading(const Study& study, std::size_t panelIndex) {
    const Panel& panel = study.panels[panelIndex];
    const std::string title = panel.title.empty() ? getPanelTitle(study, panel) : typesetLabel(panel.title);
    return study.page.showsLetters ? concat(formatPanelLetter(panelIndex), ' ', title) : title;
}

Figure applyPanelStyle(Figure figure, const Study& study, std::size_t panelIndex) {
    const PanelStyle& style = study.panels[panelIndex].style;
    const PageSetup& page = study.page;
    figure.title = page.showsTitles    ? getPanelHeading(study, panelIndex)
                   : page.showsLetters ? formatPanelLetter(panelIndex)
                                       : "";
    if (!page.showsSubtitles) {
        figure.caption.clear();
        figure.findings.clear();
    }
    if (style.legend != LegendPosition::Automatic)
        figure.legend = style.legend;

    applyAxisStyles(figure, style);
    applyCurveStyles(figure, style.curves);
    return figure;
}

} // namespace gac
