#pragma once

#include "core/data/table/table_plan.h"
#include "core/io/table/text_layout.h"
#include "ui/common/background_task_runner.h"
#include "ui/common/widgets.h"

namespace gac {

class ColumnListModel;
class DiagnosticList;
class ImportOptionsEditor;

/// Previews a data file and edits its TablePlan. The study does not change until the dialog is accepted.
class TableDialog : public QDialog {
    Q_OBJECT

public:
    /// Creates the dialog with the initial settings `data`, which must include data.source and data.path.
    TableDialog(Settings data, QWidget* parent);

signals:
    void settingsAccepted(const gac::Settings& data, const gac::DataShape& shape);

private:
    void setOption(const std::string& key, const std::optional<SettingValue>& value);
    void setColumnRole(const std::string& column, ColumnRole role);
    void resetOptions();
    void loadTable();
    void updatePlan();
    void showFilePreview(const StringList& lines, const TextLayout& layout);
    void showOptions();
    void showPlan(const std::shared_ptr<const TablePlan>& plan);
    /// Displays `summary` and `diagnostics`. `shape` is nullopt if the table is unusable, in which case `diagnostics`
    /// are displayed as errors.
    void showSummary(const std::string& summary, const Diagnostics& diagnostics, std::optional<DataShape> shape);
    void showError(const Diagnostic& error) { showSummary("", {error}, std::nullopt); }

    Settings data_, inferred_;
    std::shared_ptr<const RawTable> table_;
    std::optional<DataShape> shape_;
    ImportOptionsEditor *textLayoutEditor_, *sheetEditor_, *arrayEditor_, *cellEditor_;
    QPlainTextEdit* filePreview_;
    QLabel* summaryLabel_;
    DiagnosticList* diagnosticList_;
    QComboBox* targetBox_;
    ColumnListModel* columnModel_;
    QProgressBar* progressBar_;
    QPushButton* acceptButton_;
    BackgroundTaskRunner background_;
};

} // namespace gac
