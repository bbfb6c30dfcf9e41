#include "core/plot/figure.h"

#include "core/base/format.h"
#include "core/io/file/csv_writer.h"

namespace gac {

namespace {

/// Returns the legend labels of the curves with the style keys `keys`, formatted by formatList() with `maxCount`.
std::string formatCurveList(const Figure& figure, const StringList& keys, std::size_t maxCount) {
    StringList labels;
    for (const std::string& key : keys) {
        const auto matchesKey = [&](const Series& series) { return series.inLegend && series.getStyleKey() == key; };
        const auto found = std::ranges::find_if(figure.series, matchesKey);
        labels.push_back(found == figure.series.end() ? key : found->getLegendLabel());
    }
    return formatList(labels, maxCount);
}

} // namespace

std::string formatFindings(const Figure& figure) {
    StringList clauses;
    for (const Finding& finding : figure.findings)
        clauses.push_back(finding.curveKeys.empty()
                              ? finding.text
                              : formatText("{} for {}", finding.text, formatCurveList(figure, finding.curveKeys, 3)));
    return capitalizeFirstLetter(joinStrings(clauses, "; "));
}

std::string formatFootnotes(const Figure& figure, RenderTarget target) {
    constexpr std::size_t maxReasonCount = 2;
    StringList sentences;
    for (const Footnote& footnote : figure.footnotes) {

        const bool includesReason = footnote.reason && sentences.size() < maxReasonCount;
        const std::string reason =
            target == RenderTarget::Screen ? footnote.reason.formatReason() : footnote.reason.message;
        sentences.push_back(concat(footnote.prefix, ' ', formatCurveList(figure, footnote.curveKeys, 6),
                                   includesReason ? ": " + reason : "", '.'));
    }
    if (target == RenderTarget::Screen && figure.failure)
        sentences.insert(sentences.begin() + (sentences.empty() ? 0 : 1),
                         concat("Cause: ", figure.failure.formatReason(), '.'));
    return joinStrings(sentences, " ");
}

std::string formatFigureMessage(const Figure& figure, RenderTarget target) {
    if (target == RenderTarget::Page)
        return figure.failure ? "Not computed." : figure.message;
    return figure.cause.hint.empty() ? figure.message : concat(figure.message, "\nTo fix it: ", figure.cause.hint, '.');
}

void Figure::showFootnotesAsMessage() {
    message = formatFootnotes(*this, RenderTarget::Page);
    if (!footnotes.empty())
        cause = footnotes.front().reason;
}

void Figure::truncateSweep(int sweepIndex) {
    for (Series& source : series)
        for (std::size_t i = 0; i < source.sweepIndices.size(); ++i)
            if (source.sweepIndices[i] > sweepIndex)
                source.y[i] = notANumber;
    std::erase_if(series, [](const Series& source) { return source.type == Series::Type::Rings; });
    findings.clear();
    regions.clear();
}

std::string Figure::formatCaption() const {
    return std::string(trimWhitespace(concat(isPartial ? "Partial. " : "", capitalizeFirstLetter(caption))));
}

std::vector<double> Figure::EditablePoints::toSettingValues() const {
    std::vector<double> setting = values;
    for (std::size_t i = 0; i < setting.size(); ++i)
        if (const auto columnIndex = i % std::size_t(featureCount + 1); columnIndex < std::size_t(featureCount))
            setting[i] = (setting[i] - means[columnIndex]) / deviations[columnIndex];
    return setting;
}

std::vector<Series> Figure::makeLegendEntries() const {
    std::vector<Series> entries;
    for (const Series& source : series) {
        if (!source.inLegend)
            continue;
        Series entry{.name = source.name,
                     .color = source.color,
                     .type = source.type,
                     .dashPattern = source.dashPattern,
                     .alwaysDashed = source.alwaysDashed,
                     .isThin = source.isThin,
                     .hasOutline = source.hasOutline,
                     .onRightAxis = source.onRightAxis,
                     .isDense = source.isDense,
                     .label = source.label,
                     .key = source.key,
                     .lineStyleKey = source.lineStyleKey,
                     .shortLabel = source.shortLabel};
        const bool hasEndpoint = source.type == Series::Type::Line || source.x.size() == 1;
        for (std::size_t i = 0; hasEndpoint && i < source.x.size(); ++i) {
            const bool isVisible = !std::isnan(source.x[i] + source.y[i]) && (!xRange || xRange->contains(source.x[i]));
            if (isVisible && (entry.x.empty() || source.x[i] >= entry.x[0])) {
                entry.x = {source.x[i]};
                entry.y = {source.y[i]};
            }
        }
        entries.push_back(std::move(entry));
    }
    for (const ReferenceLine& referenceLine : referenceLines)
        if (referenceLine.inLegend)
            entries.push_back({.name = referenceLine.name,
                               .color = referenceLine.color,
                               .dashPattern = referenceLine.dashPattern,
                               .alwaysDashed = true,
                               .isThin = true,

                               .label = referenceLine.label});
    return entries;
}

std::vector<double> Figure::collectYValues(bool onRightAxis, bool withBands) const {
    std::vector<double> values;
    for (const Series& source : series)
        for (const std::vector<double>* part : {&source.y, &source.low, &source.high})
            if (source.onRightAxis == onRightAxis && (withBands || part == &source.y))
                values.insert(values.end(), part->begin(), part->end());
    for (const ReferenceLine& referenceLine : referenceLines)
        if (!referenceLine.vertical && referenceLine.onRightAxis == onRightAxis)
            values.push_back(referenceLine.value);
    return values;
}

std::vector<double> Figure::collectXValues() const {
    std::vector<double> values;
    for (const Series& source : series)
        values.insert(values.end(), source.x.begin(), source.x.end());
    for (const ReferenceLine& referenceLine : referenceLines)
        if (referenceLine.vertical)
            values.push_back(referenceLine.value);
    return values;
}

std::string formatFigureCsv(const Figure& figure) {
    CsvWriter csv;
    const auto writeRow = [&](const std::string& name, auto... values) { ((csv << name) << ... << values).endRow(); };
    const auto getValueOrNan = [](const std::vector<double>& values, std::size_t i) {
        return values.empty() ? notANumber : values[i];
    };
    writeRow("series", "x", "y", "low", "high", "value");
    for (const Series& series : figure.series)
        for (std::size_t i = 0; i < series.x.size(); ++i)
            if (!std::isnan(series.x[i]))
                writeRow(series.name, series.x[i], series.y[i], getValueOrNan(series.low, i),
                         getValueOrNan(series.high, i), getValueOrNan(series.colorValues, i));
    for (const ReferenceLine& referenceLine : figure.referenceLines)
        writeRow(referenceLine.name, referenceLine.vertical ? referenceLine.value : notANumber,
                 referenceLine.vertical ? notANumber : referenceLine.value, "", "", "");
    if (figure.gradientPair)
        writeRow("Cosine", "", "", "", "", figure.gradientPair->cosine);
    if (const auto& heatMap = figure.heatMap)
        for (std::size_t i = 0; i < heatMap->values.size(); ++i)
            writeRow(heatMap->colorAxis.label, heatMap->x[i % heatMap->x.size()], heatMap->y[i / heatMap->x.size()], "",
                     "", heatMap->values[i]);
    return csv.takeText();
}

} // namespace gac
