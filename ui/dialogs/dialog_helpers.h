#pragma once

#include "core/params/settings.h"
#include "ui/common/widgets.h"

namespace gac {

/// Returns a button box whose `dismissButton` rejects `dialog`, and sets `dialog` to be deleted on close.
QDialogButtonBox* makeDialogButtons(QDialog& dialog, QDialogButtonBox::StandardButton dismissButton);
QPushButton* addDialogButton(QDialogButtonBox& buttons, const QString& text, const std::function<void()>& onClick);

QTableWidget* makeReadOnlyTable(const QString& name, const QStringList& headers);
void configureReadOnlyTable(QTableView* table, const QString& name);
void fillTableRow(QTableWidget& table, int row, const StringList& cells);
void resizeTableColumns(QTableWidget& table);

} // namespace gac
