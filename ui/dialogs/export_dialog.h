#pragma once

#include "core/export/export_format.h"
#include "ui/common/widgets.h"
#include "ui/document/session.h"

namespace gac {

/// Exports the computed results as images or CSV files. The export waits for an unfinished sweep, unless the user
/// requests an image that is labeled as partial.
class ExportDialog : public QDialog {
public:
    /// `panelNumber` is 1-based. If it is 0, the panel selection of the study's page setup is used.
    ExportDialog(Document& document, Session& session, int panelNumber, QWidget* parent);

    /// Writes the export to `path` as soon as the sweep is finished, and then closes the dialog.
    void exportToFile(const Path& path);

private:
    void resizeEvent(QResizeEvent* event) override;
    void addPageControls(QFormLayout& form);
    const ExportFormat& getSelectedFormat() const;
    std::optional<std::vector<Figure>> collectFigures();
    /// Returns the study to export, with this dialog's page setup.
    Study getExportedStudy() const;
    void chooseFile();
    void refresh();
    void showPreview();
    void writeExport(const Path& path);

    Document& document_;
    Session& session_;
    Registry<ExportFormat> formats_; ///< The formats listed in `formatBox_`.
    PageSetup page_;
    std::optional<Path> pendingPath_;
    QComboBox *formatBox_, *panelBox_, *pageSizeBox_, *unitBox_;
    QDoubleSpinBox *widthBox_, *heightBox_, *fontSizeBox_;
    QCheckBox *saveStudyBox_, *partialBox_, *embedStudyBox_;
    QWidget* pageControls_;
    QLabel *previewLabel_, *statusLabel_, *embeddedSummaryLabel_;
    QPushButton *exportButton_, *captionButton_;
    QTimer previewTimer_;
};

} // namespace gac
