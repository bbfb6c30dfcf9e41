#pragma once

#include "core/data/table/table_plan.h"
#include "ui/common/widgets.h"

namespace gac {

/// An item model with one row per column of a TablePlan. Cells are formatted lazily, so setPlan() does not iterate over
/// the columns.
class ColumnListModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Section { Name, ReadAs, Detail, Examples, SectionCount };

    using QAbstractTableModel::QAbstractTableModel;

    /// Returns a new view of this model, in which clicking a column's role opens a menu of roles.
    QTableView* makeView();

    /// Displays the columns of `plan`. A null `plan` clears the model.
    void setPlan(std::shared_ptr<const TablePlan> plan);

    int rowCount(const QModelIndex& = {}) const override { return plan_ ? int(plan_->columns.size()) : 0; }
    int columnCount(const QModelIndex& = {}) const override { return SectionCount; }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

signals:
    void roleChosen(const std::string& column, gac::ColumnRole role);

private:
    std::string formatCell(std::size_t columnIndex, Section section) const;
    void showRoleMenu(QTableView& view, const QModelIndex& index);

    std::shared_ptr<const TablePlan> plan_;
};

} // namespace gac
