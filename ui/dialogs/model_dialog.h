#pragma once

#include "core/measures/imported_model.h"
#include "core/study/study.h"
#include "ui/common/background_task_runner.h"
#include "ui/common/widgets.h"

namespace gac {

class ImportOptionsEditor;
class PlotView;

/// Prompts for a path and saves the Python module that records a model's checkpoints.
void saveRecorder(QWidget* parent);

/// The GUI equivalent of `gac-explorer measure`: computes the GAC of a model from another framework.
class ModelDialog : public QDialog {
    Q_OBJECT

public:
    explicit ModelDialog(QWidget* parent);

    /// Computes the GAC of each checkpoint in `files`, in natural sort order, so that step 10 follows step 9.
    void setFiles(QStringList files);

signals:
    void referenceChosen(const gac::ReferenceGac& reference);
    void runsChosen(const gac::Path& table);

private:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void measureFiles();
    void showMeasures(const ModelMeasures& measures);
    void showFigures();
    void showStatus(const std::string& message);
    void addReferenceLine();
    void exportToFile(const Path& path);
    std::size_t getSelectedCheckpointIndex() const;

    std::vector<Path> paths_;
    Settings layout_;
    ModelMeasures measures_;
    ImportOptionsEditor* optionsEditor_;
    QComboBox* fileKindBox_;
    QLineEdit *lossesField_, *nameField_;
    QCheckBox* entropyBox_;
    QTableWidget* table_;
    std::array<PlotView*, 2> plots_;
    QLabel* statusLabel_;
    QProgressBar* progressBar_;
    std::vector<QWidget*> resultWidgets_;
    BackgroundTaskRunner background_;
};

} // namespace gac
