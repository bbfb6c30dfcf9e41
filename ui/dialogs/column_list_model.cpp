#include "ui/dialogs/column_list_model.h"

#include "core/base/format.h"
#include "core/io/table/cell_parsing.h"
#include "ui/dialogs/dialog_helpers.h"
#include "ui/style/theme.h"

namespace gac {
namespace {

const char* getRoleLabel(ColumnRole role) {
    switch (role) {
    case ColumnRole::Number: return "Numeric";
    case ColumnRole::Category: return "Categorical";
    case ColumnRole::Excluded: return "Excluded";
    }
    return "";
}

} // namespace

QTableView* ColumnListModel::makeView() {
    auto* view = new QTableView;
    view->setModel(this);
    configureReadOnlyTable(view, "Columns");
    view->setToolTip(escapeToolTip("Click a column's type, or press Space, to change it."));
    const int em = view->fontMetrics().horizontalAdvance('M');
    for (const auto& [section, width] : {std::pair{Name, 16}, {ReadAs, 10}, {Detail, 22}})
        view->setColumnWidth(section, width * em);
    connect(view, &QTableView::clicked, this, [this, view](const QModelIndex& index) {
        if (index.column() == ReadAs)
            showRoleMenu(*view, index);
    });
    new QShortcut(
        Qt::Key_Space, view, this, [this, view] { showRoleMenu(*view, view->currentIndex().siblingAtColumn(ReadAs)); },
        Qt::WidgetShortcut);
    return view;
}

void ColumnListModel::showRoleMenu(QTableView& view, const QModelIndex& index) {
    if (!index.isValid())
        return;
    const TablePlan::Column& column = plan_->columns[index.row()];
    auto* menu = new QMenu(&view);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const ColumnRole role : {ColumnRole::Number, ColumnRole::Category, ColumnRole::Excluded}) {
        QAction* action = menu->addAction(getRoleLabel(role), this,
                                          [this, role, name = column.name()] { emit roleChosen(name, role); });
        action->setCheckable(true);
        action->setChecked(role == column.usage.role);
    }
    menu->popup(view.viewport()->mapToGlobal(view.visualRect(index).bottomLeft()));
}

void ColumnListModel::setPlan(std::shared_ptr<const TablePlan> plan) {
    if (plan && plan_ && plan->table == plan_->table) {
        // If the table is unchanged, emit dataChanged() instead of resetting the model, to preserve the scroll
        // position.
        plan_ = std::move(plan);
        emit dataChanged(index(0, 0), index(rowCount() - 1, SectionCount - 1));
        return;
    }
    beginResetModel();
    plan_ = std::move(plan);
    endResetModel();
}

std::string ColumnListModel::formatCell(std::size_t columnIndex, Section section) const {
    const TablePlan::Column& column = plan_->columns[columnIndex];
    if (section == Name)
        return column.name();
    if (section == ReadAs)
        return concat(getRoleLabel(column.usage.role), "  ▾");
    if (section == Examples)
        return sanitizeUtf8(joinStrings(column.values.raw().examples, "   "));
    const std::string detail = column.formatDetail();
    return columnIndex == plan_->targetIndex ? formatText("target{}{}", detail.empty() ? "" : ", ", detail) : detail;
}

QVariant ColumnListModel::data(const QModelIndex& index, int role) const {
    const auto columnIndex = std::size_t(index.row());
    const TablePlan::Column& column = plan_->columns[columnIndex];
    if (role == Qt::DisplayRole)
        return toQString(formatCell(columnIndex, Section(index.column())));
    if (role == Qt::ToolTipRole && index.column() != ReadAs)
        return escapeToolTip(column.error ? capitalizeMessage(column.error.formatReason())
                                          : formatCell(columnIndex, Section(index.column())));
    if (role != Qt::ForegroundRole)
        return {};
    const Theme theme = Theme::getCurrent();
    if (!column.isUsed())
        return theme.getMutedColor();
    return theme.resolveColor(column.error                        ? PaletteColor::Red
                              : columnIndex == plan_->targetIndex ? PaletteColor::Blue
                                                                  : PaletteColor::Text);
}

QVariant ColumnListModel::headerData(int section, Qt::Orientation orientation, int role) const {
    constexpr std::array<const char*, SectionCount> titles{"Column", "Type", "Notes", "First values"};
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? QVariant(titles[section]) : QVariant();
}

} // namespace gac

#include "moc_column_list_model.cpp"
