#include "ui/dialogs/dialog_helpers.h"

namespace gac {

QDialogButtonBox* makeDialogButtons(QDialog& dialog, QDialogButtonBox::StandardButton dismissButton) {
    dialog.setAttribute(Qt::WA_DeleteOnClose);
    auto* buttons = new QDialogButtonBox(dismissButton);
    assignAccessibleName(buttons->button(dismissButton), buttons->button(dismissButton)->text().remove('&'))
        ->setAutoDefault(false);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    return buttons;
}

QPushButton* addDialogButton(QDialogButtonBox& buttons, const QString& text, const std::function<void()>& onClick) {
    QPushButton* button = makePushButton(text, text, onClick);
    buttons.addButton(button, QDialogButtonBox::ActionRole);

    button->setObjectName(text);
    button->setAutoDefault(false);

    return button;
}

QTableWidget* makeReadOnlyTable(const QString& name, const QStringList& headers) {
    auto* table = new QTableWidget(0, int(headers.size()));
    table->setHorizontalHeaderLabels(headers);
    configureReadOnlyTable(table, name);
    return table;
}

void configureReadOnlyTable(QTableView* table, const QString& name) {
    table->setAccessibleName(name);
    table->horizontalHeader()->setStretchLastSection(true);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    table->horizontalHeader()->setHighlightSections(false);
    table->horizontalHeader()->setMaximumSectionSize(380);
    table->verticalHeader()->hide();
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 8);
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->setSelectionBehavior(QAbstractItemView::SelectRows);
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    table->setTabKeyNavigation(false);
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->setAlternatingRowColors(true);
}

void fillTableRow(QTableWidget& table, int row, const StringList& cells) {
    for (int column = 0; column < std::ssize(cells); ++column) {
        auto* item = new QTableWidgetItem(toQString(cells[column]));
        item->setToolTip(escapeToolTip(cells[column]));
        table.setItem(row, column, item);
    }
}

void resizeTableColumns(QTableWidget& table) {
    for (int column = 0; column + 1 < table.columnCount(); ++column) {
        table.resizeColumnToContents(column);
        table.setColumnWidth(column, table.columnWidth(column) + 14);
    }
}

} // namespace gac
