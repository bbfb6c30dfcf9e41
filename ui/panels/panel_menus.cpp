#include "core/panels/panel_edits.h"
#include "core/plot/typeset.h"
#include "core/study/edit/labels.h"
#include "ui/common/icon_button.h"
#include "ui/common/title_button.h"
#include "ui/panels/panel_view.h"
#include "ui/plot/image_export.h"
#include "ui/plot/plot_view.h"

namespace gac {
namespace {

void addPanelKinds(QMenu& menu, const std::function<void(const PanelKind&)>& addKind) {
    for (const bool isSingleFitGroup : {false, true}) {
        menu.addSeparator(); // Qt hides a separator at the top of a menu.
        menu.addAction(isSingleFitGroup ? "One fit, at the current value" : "Over the whole sweep")->setEnabled(false);
        for (const PanelKind* kind : getPanelKinds())
            if (kind->showsSingleFit() == isSingleFitGroup)
                addKind(*kind);
    }
}

} // namespace

void addPageToggles(QMenu& menu, Document& document) {
    for (const PageToggle& toggle : pageToggles)
        addCheckableAction(menu, toggle.label, document.study().page.*toggle.member, [&document, toggle] {
            document.editStudy(toQString(toggle.label),
                               [&](Study& study) { study.page.*toggle.member = !(study.page.*toggle.member); });
        });
}

void PanelView::attachMenus() {
    titleButton_->watchMenu(attachMenu(titleButton_, [this](QMenu& menu) { populatePanelKindMenu(menu); }));
    attachMenu(optionsButton_, [this](QMenu& menu) { populateOptionsMenu(menu); });
}

void PanelView::populatePanelKindMenu(QMenu& menu) {
    addPanelKinds(menu, [&](const PanelKind& kind) {
        addCheckableAction(menu, kind.label, getPanel().kind == kind.key, [this, &kind] {
            editPanel("Change panel", [&](Panel& panel) { panel = convertPanelKind(panel, kind); });
        });
    });
}

void PanelView::populateOptionsMenu(QMenu& menu) {
    addExperimentActions(*menu.addMenu("Models"));
    addMeasureMenus(menu);
    if (getPanelKind(getPanel()).canOverlayExperiments())
        addCurveKeyActions(*menu.addMenu("One curve for each"));
    menu.addSeparator();
    addScaleActions(menu);
    addStyleMenus(menu);
    menu.addSeparator();
    addCopyActions(menu);
    menu.addSeparator();
    addLayoutActions(menu);
}

void PanelView::addExperimentActions(QMenu& menu) {
    const Study& study = document_.study();
    const std::vector<std::size_t> visibleIndices = getPanelExperiments(study, getPanel());
    const StringList labels = makeLegendLabels(study.experiments);
    for (std::size_t i = 0; i < std::min(labels.size(), std::size_t(100)); ++i) {
        const bool isSelected = std::ranges::count(visibleIndices, i) > 0;
        const std::string& label =
            study.experiments[i].name == Experiment().name ? getFamily(study.experiments[i].settings).label : labels[i];
        addCheckableAction(menu, label, isSelected, [=, this] {
            document_.editStudy("Choose models",
                                [&](Study& edited) { setExperimentVisible(edited, index_, i, !isSelected); });
        })->setEnabled(!isSelected || visibleIndices.size() > 1);
    }
    menu.addSeparator();
    menu.addAction("A new model, for this panel only")->setEnabled(false);
    for (const ModelFamily* family : getFamilies())
        menu.addAction("New " + toQString(toMidSentenceCase(family->label)), [this, family] {
            const bool usesRunTable =
                usesImportedRuns(document_.study().experiments[getPrimaryExperimentIndex()].settings);
            const OptionalDataShape shape =
                usesRunTable ? session_.getBuiltInShape() : session_.getExperimentShape(getPrimaryExperimentIndex());
            document_.editStudy("New model",
                                [&](Study& edited) { assignNewExperiment(edited, index_, *family, shape); });
        });
}

void PanelView::addMeasureMenus(QMenu& menu) {
    const PanelKind& kind = getPanelKind(getPanel());
    if (kind.hasCurves) {
        QMenu& measures = *menu.addMenu("Measures");
        addCheckableAction(measures, "All selected measures", getPanel().measures.empty(),
                           [this] { editPanel("Choose measures", [](Panel& panel) { panel.measures.clear(); }); });
        measures.addSeparator();
        const Measures visibleMeasures = getPanelMeasures(document_.study(), getPanel());
        const Settings settings = applyDefaults(document_.study().experiments[getPrimaryExperimentIndex()].settings);
        const DataShape shape = session_.getExperimentShape(getPrimaryExperimentIndex()).value_or(DataShape());
        for (const Measure* measure : getMeasureRegistry()) {
            const bool isSelected = std::ranges::count(visibleMeasures, measure) > 0;
            const bool isApplicable = kind.measureChoice ? measure->role == kind.defaultMeasureRole
                                                         : measure->role != MeasureRole::Uncertainty;
            if (isSelected || (isApplicable && getUnsupportedReason(*measure, settings, shape).empty()))
                addCheckableAction(measures, measure->getLegendLabel(), isSelected, [=, this] {
                    document_.editStudy("Choose measures",
                                        [&](Study& study) { setMeasureVisible(study, index_, measure, !isSelected); });
                })->setEnabled(!isSelected || visibleMeasures.size() > 1);
        }
    }
    if (const auto& choice = kind.measureChoice) {
        QMenu& measures = *menu.addMenu(toQString(choice->menuLabel));
        for (const Measure* measure : getMeasureRegistry())
            if (!choice->role || choice->role == measure->role)
                addCheckableAction(measures, measure->getLegendLabel(), getPanel().measure == measure, [this, measure] {
                    editPanel("Choose measure", [&](Panel& panel) { setAxisMeasure(panel, measure); });
                });
    }
}

void PanelView::addCurveKeyActions(QMenu& menu) {
    const Experiment& experiment = document_.study().experiments[getPrimaryExperimentIndex()];
    const Settings settings = applyDefaults(experiment.settings);
    const StringList xAxisKeys = experiment.sweeps.empty() ? StringList() : getSweepKeys(experiment.sweeps[0]);
    const bool hasCurvePerValue = getPanel().curvePerValue && experiment.sweeps.size() == 2;
    const auto addKey = [&](std::string_view label, const std::string& key, bool checked) {
        addCheckableAction(menu, label, checked, [this, key] {
            document_.editStudy("One curve for each value", [&](Study& study) {
                setCurveParameter(study, index_, key, session_.getExperimentShape(getPrimaryExperimentIndex()));
            });
        });
    };
    addKey("None", "", !hasCurvePerValue);
    for (const Parameter* parameter :
         getDeclaredParameters(settings, session_.getExperimentShape(getPrimaryExperimentIndex())))
        if (parameter->isNumeric() && parameter->appliesTo(settings) &&
            std::ranges::count(xAxisKeys, parameter->key) == 0)
            addKey(parameter->label, parameter->key, hasCurvePerValue && isKeySwept(experiment, parameter->key));
}

template <class Option>
void PanelView::addOptionMenu(QMenu& menu, const QString& title, Option Panel::* member) {
    QMenu& options = *menu.addMenu(title);
    for (const auto& name : getOptionNames<Option>())
        addCheckableAction(options, name.label, getPanel().*member == name.option, [=, this] {
            editPanel(title, [&](Panel& panel) {
                panel.*member = name.option;
                if constexpr (std::is_same_v<Option, AxisScale>)
                    (member == &Panel::xScale ? panel.style.x : panel.style.y).range.reset();
            });
        });
}

void PanelView::addScaleActions(QMenu& menu) {
    const PanelKind& kind = getPanelKind(getPanel());
    if (!kind.showsSingleFit()) {
        addOptionMenu(menu, "Statistic", &Panel::statistic);
        if (kind.hasCurves && !kind.showsCurrentPoints)
            addOptionMenu(menu, "Band", &Panel::band);
        if (kind.hasCurves)
            addOptionMenu(menu, "Horizontal axis", &Panel::xScale);
        addOptionMenu(menu, kind.showsGrid ? "Color scale" : "Vertical axis", &Panel::yScale);
    }
    if (kind.offersNormalization)
        addCheckableAction(menu, "Each measure on its own scale", getPanel().separateScales, [this] {
            editPanel("Separate scales", [](Panel& panel) { panel.separateScales = !panel.separateScales; });
        });
    menu.addAction("Reset zoom", [this] { editPanel("Reset zoom", [](Panel& panel) { panel.style.resetZoom(); }); })
        ->setEnabled(getPanel().style.isZoomed());
}

void PanelView::addStyleMenus(QMenu& menu) {
    using enum PlotPart::Kind;
    QMenu& parts = *menu.addMenu("Edit");
    const auto addPart = [&](std::string_view label, PlotPart part) {
        part.box = {0, 0, double(plot_->width()), 1};
        parts.addAction(escapeMnemonics(label) + "…", [this, part] { editPlotPart(part); });
    };
    const Figure& figure = plot_->figure();
    addPart("Title", {Title});
    if (figure.message.empty() && !figure.gradientPair) {
        addPart("Horizontal axis", {XAxis});
        addPart("Vertical axis", {YAxis});
        if (figure.getRightAxis())
            addPart(figure.right ? "Right axis" : "Color bar", {RightAxis});
        parts.addSeparator();
        for (const Series& entry : figure.makeLegendEntries())
            addPart(stripScriptMarkers(entry.getLegendLabel()), {Curve, entry.getStyleKey()});
    }
    QMenu& legendMenu = *menu.addMenu("Legend");
    for (const auto& name : getOptionNames<LegendPosition>())
        addCheckableAction(legendMenu, name.label, getPanel().style.legend == name.option,
                           [=, this] { editPanel("Legend", [&](Panel& panel) { panel.style.legend = name.option; }); });
    addPageToggles(*menu.addMenu("All panels"), document_);
}

void PanelView::addCopyActions(QMenu& menu) {
    PageSetup page = document_.study().page;
    page.width = page.height = std::nullopt;
    page.panelNumber = int(index_) + 1;
    const auto addCopy = [&](const QString& label, bool enabled, const std::function<void(QClipboard&)>& copy) {
        menu.addAction(label,
                       [=, this] { runWithErrorDialog(this, "Copy", [&] { copy(*QApplication::clipboard()); }); })
            ->setEnabled(enabled);
    };
    // "Copy numbers" and "Copy caption" require complete results, because only an image can be labeled as partial.
    const bool finished = isCurrent_ && session_.isComplete();
    addCopy("Copy image", isCurrent_,
            [=, this](QClipboard& clipboard) { clipboard.setImage(renderPageImage({{plot_->figure()}, page})); });
    addCopy("Copy numbers", finished,
            [this](QClipboard& clipboard) { clipboard.setText(toQString(formatFigureCsv(*baseFigure_))); });
    addCopy("Copy caption", finished,
            [=, this](QClipboard& clipboard) { clipboard.setText(toQString(session_.buildPageCaption(page))); });
    menu.addAction("Export this panel…", [this] { emit exportRequested(int(index_) + 1); });
}

void PanelView::addLayoutActions(QMenu& menu) {
    const std::size_t panelCount = document_.study().panels.size();
    const auto addEdit = [this](QMenu& targetMenu, const QString& label, bool enabled,
                                const std::function<void(Study&)>& change) {
        targetMenu.addAction(label, [=, this] { document_.editStudy(label, change); })->setEnabled(enabled);
    };
    QMenu& kinds = *menu.addMenu("Add panel");
    kinds.setEnabled(panelCount < maxPanelCount);
    addPanelKinds(kinds, [&](const PanelKind& kind) {
        addEdit(kinds, toQString(kind.label), true, [this, &kind](Study& study) {
            addPanel(study, index_, kind, session_.getExperimentShape(getPrimaryExperimentIndex()));
        });
    });
    addEdit(menu, "Duplicate panel", panelCount < maxPanelCount,
            [this](Study& study) { study.panels.insert(study.panels.begin() + Index(index_), getPanel()); });
    addEdit(menu, "Move earlier", index_ > 0,
            [this](Study& study) { std::swap(study.panels[index_ - 1], study.panels[index_]); });
    addEdit(menu, "Move later", index_ + 1 < panelCount,
            [this](Study& study) { std::swap(study.panels[index_], study.panels[index_ + 1]); });
    addEdit(menu, "Remove panel", panelCount > 1, [this](Study& study) {
        removePanel(study, index_, session_.getExperimentShape(getPrimaryExperimentIndex()));
    });
    addEdit(menu, "Remove the others", panelCount > 1, [this](Study& study) {
        std::swap(study.panels[0], study.panels[index_]);
        while (study.panels.size() > 1)
            removePanel(study, study.panels.size() - 1, {});
    });
}

} // namespace gac
