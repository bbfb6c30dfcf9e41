#include "ui/controls/measure_list.h"

#include "core/base/format.h"
#include "core/panels/panel_edits.h"
#include "core/plot/measure_style.h"
#include "ui/style/application_style.h"

#include <QPainter>

namespace gac {
namespace {

constexpr int swatchSize = 10;

QPixmap makeSwatch(QColor color, double pixelRatio) {
    QPixmap swatch(QSize(swatchSize, swatchSize) * pixelRatio);
    swatch.setDevicePixelRatio(pixelRatio);
    swatch.fill(Qt::transparent);
    QPainter painter(&swatch);
    paintRoundedBox(painter, {0, 0, swatchSize, swatchSize}, color, {}, swatchSize / 2.0);
    return swatch;
}

} // namespace

MeasureList::MeasureList(Document& document, const Session& session)
    : document_(document), session_(session), statisticLabel_(makeSectionLabel({})) {
    statisticLabel_->setObjectName("statistic");
    QBoxLayout* rows = removeMargins(makeVBox({{makeHBox({{makeSectionLabel("Measures"), 1}, {statisticLabel_}})}}), 8);
    for (const Measure* measure : getMeasureRegistry())
        rows->addWidget(rows_.emplace(measure, makeRow(*measure)).first->second.widget);
    QToolButton* menuButton = makeLinkButton("Add or remove measures", "Add or remove measures", {});
    attachMenu(menuButton, [this](QMenu& menu) { populateMenu(menu); });
    rows->addWidget(menuButton);
    setLayout(rows);
}

MeasureList::Row MeasureList::makeRow(const Measure& measure) {
    const Row row{new QWidget, new QLabel, makeHeadingLabel({})};
    row.widget->setObjectName(toQString(measure.key));
    row.valueLabel->setObjectName(toQString(concat(measure.key, ":value")));
    row.valueLabel->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    row.valueLabel->setFixedHeight(fontMetrics().height());
    QLabel* nameLabel = makePlainLabel(toQString(measure.getLegendLabel()));
    nameLabel->setMinimumWidth(1);
    row.widget->setLayout(removeMargins(makeHBox({{row.swatch}, {nameLabel, 1}, {row.valueLabel}}), 0));
    row.swatch->setFixedWidth(swatchSize + 8);
    return row;
}

void MeasureList::populateMenu(QMenu& menu) {
    const Experiment& experiment = document_.experiment();
    const Settings settings = applyDefaults(experiment.settings);
    const DataShape shape = session_.getActiveShape().value_or(DataShape());
    menu.setToolTipsVisible(true);
    MeasureRole role = MeasureRole::Complexity;
    for (const Measure* measure : getMeasureRegistry()) {
        const bool isSelected = experiment.hasMeasure(measure);
        if (!isSelected &&
            (measure->role == MeasureRole::Uncertainty || !getUnsupportedReason(*measure, settings, shape).empty()))
            continue;
        if (std::exchange(role, measure->role) != measure->role)
            menu.addSeparator();
        addCheckableAction(menu, measure->getLegendLabel(), isSelected, [=, this] {
            document_.editStudy("Change measures",
                                [&](Study& study) { setMeasureSelected(study, measure, !isSelected); });
        })->setToolTip(escapeToolTip(concat(measure->fullName, '\n', measure->meaning)));
    }
}

void MeasureList::refresh() {
    const Experiment& experiment = document_.experiment();
    const ExperimentOutcome* outcome = session_.findOutcome(document_.study().activeIndex);
    const SweepResults* results = outcome ? outcome->results.get() : nullptr;
    const auto sweepIndices = results ? results->plan().findCurrentIndices(experiment.settings) : std::array<int, 2>();
    const Theme theme = Theme::getCurrent();
    const bool themeChanged = std::exchange(theme_, theme) != theme;
    for (const auto& [measure, row] : rows_) {
        if (themeChanged)
            row.swatch->setPixmap(makeSwatch(theme.resolveColor(getMeasureStyle(*measure).color), devicePixelRatioF()));
        row.widget->setVisible(experiment.hasMeasure(measure));
        row.valueLabel->setEnabled(session_.hasCurrentOutcome(document_.study().activeIndex));
        if (experiment.hasMeasure(measure))
            updateRow(row, measure, results && results->hasMeasure(measure) ? results : nullptr, sweepIndices);
    }
    statisticLabel_->setText(
        experiment.seedCount > 1 ? toQString(getOptionName(document_.study().panels.front().statistic).label) : "");
}

void MeasureList::updateRow(const Row& row, const Measure* measure, const SweepResults* results,
                            std::array<int, 2> sweepIndices) {
    StringList lines{concat(measure->fullName, ". ", measure->meaning)};
    std::string valueText;
    if (results) {
        const int pointIndex = results->plan().getPointIndex(sweepIndices[0], sweepIndices[1]);
        const Statistic statistic = document_.study().panels.front().statistic;
        const double value = results->getCentralValue(pointIndex, measure, statistic);
        valueText = !std::isnan(value) ? formatMeasureValue(value) : results->includesPoint(pointIndex) ? "none" : "…";
        const std::string reason = results->getMissingReason(pointIndex, measure).formatReason();
        lines.push_back(formatText("The {} of {} at the current value{}{}.", getOptionName(statistic).key,
                                   formatCount(results->seedCount(), "repeat"), reason.empty() ? "" : ": ", reason));
        if (const auto& analysis = results->getTrendAnalysis(measure, sweepIndices[1], statistic))
            lines.push_back(formatText("Over the sweep, it {}.", formatTrendAnalysis(*analysis, results->plan())));
        if (measure == &gacMeasure)
            lines.push_back(describeTheoreticalTrend(results->plan()));
    }
    row.valueLabel->setText(toQString(valueText));
    // The minimum width is that of an 8-character value, so that a shorter value does not trigger a window relayout.
    row.valueLabel->setFixedWidth(std::max(fontMetrics().horizontalAdvance("0.999988") + 2,
                                           row.valueLabel->fontMetrics().horizontalAdvance(row.valueLabel->text())));
    row.widget->setToolTip(escapeToolTip(joinStrings(lines, "\n")));
}

} // namespace gac
