#include "core/panels/compose.h"
#include "ui/common/title_button.h"
#include "ui/panels/panel_view.h"
#include "ui/panels/style_editor.h"
#include "ui/plot/plot_view.h"

namespace gac {

void PanelView::editPlotPart(const PlotPart& part) {
    using enum PlotPart::Kind;
    auto* editor = new StyleEditor(this);
    document_.endDrag();
    connect(editor, &StyleEditor::closed, &document_, &Document::endDrag);
    connect(editor, &StyleEditor::canceled, this,
            [this, original = getPanel()] { editStyle([&](Panel& panel) { panel = original; }); });
    if (part.kind == Title) {
        Panel untitled = getPanel();
        untitled.title.clear();
        editor->addTextField(
            getPanel().title, getPanelTitle(document_.study(), untitled),
            [this](const std::string& newText) { editStyle([&](Panel& panel) { panel.title = newText; }); });
    } else if (part.kind == Curve) {
        populateCurveEditor(*editor, part.key);
    } else {
        populateAxisEditor(*editor, part);
    }
    const QRect box = part.kind == Title ? titleButton_->geometry() : part.box.toRect().translated(plot_->pos());
    editor->showBeside({mapToGlobal(box.topLeft()), box.size()});
}

/// Applies `change` to the panel. All changes made in one StyleEditor are merged into one undo step.
void PanelView::editStyle(const std::function<void(Panel&)>& change) {
    editPanel("Edit figure", change, EditMode::Drag);
}

void PanelView::populateAxisEditor(StyleEditor& editor, const PlotPart& part) {
    using enum PlotPart::Kind;
    const auto member = part.kind == XAxis ? &PanelStyle::x : part.kind == YAxis ? &PanelStyle::y : &PanelStyle::right;
    const Axis& axis = part.kind == XAxis                                      ? baseFigure_->x
                       : part.kind == RightAxis && baseFigure_->getRightAxis() ? *baseFigure_->getRightAxis()
                                                                               : baseFigure_->y;
    const AxisStyle axisStyle = getPanel().style.*member;
    editor.addTextField(axisStyle.label, axis.label, [=, this](const std::string& newText) {
        editStyle([&](Panel& panel) { (panel.style.*member).label = newText; });
    });
    if (axis.hasAdjustableRange())
        editor.addLimitFields(axis, axisStyle.range, plot_->getAxisLimits(part.kind), part.isOnTickLabels,
                              [=, this](std::optional<Interval> range) {
                                  editStyle([&](Panel& panel) { (panel.style.*member).range = range; });
                              });
}

void PanelView::populateCurveEditor(StyleEditor& editor, const std::string& key) {
    const auto makeSetter = [this, key](auto CurveStyle::* member) {
        return [=, this](const auto& value) {
            editStyle([&](Panel& panel) {
                panel.style.curves[key].*member = value;
                std::erase_if(panel.style.curves, [](const auto& curve) { return curve.second == CurveStyle(); });
            });
        };
    };
    const std::vector<Series> entries = baseFigure_->makeLegendEntries();
    const auto found = std::ranges::find(entries, key, &Series::getStyleKey);
    const Series entry = found == entries.end() ? Series{.name = key} : *found;
    const auto& curves = getPanel().style.curves;
    const CurveStyle curveStyle = curves.contains(key) ? curves.at(key) : CurveStyle();
    editor.addTextField(curveStyle.label, entry.getLegendLabel(), makeSetter(&CurveStyle::label));
    if (!entry.isLineStyleEntry())
        editor.addColorField(curveStyle.color, makeSetter(&CurveStyle::color));
    if (entry.type == Series::Type::Line)
        editor.addLineStyleField(curveStyle.line, makeSetter(&CurveStyle::line));
}

} // namespace gac
