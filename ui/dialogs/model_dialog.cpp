#include "ui/dialogs/model_dialog.h"

#include "core/base/format.h"
#include "core/io/file/file_kind.h"
#include "core/io/file/output_file.h"
#include "core/io/table/delimited_file.h"
#include "core/io/table/raw_run_table.h"
#include "core/panels/model/model_figures.h"
#include "core/study/presets.h"
#include "ui/dialogs/dialog_helpers.h"
#include "ui/dialogs/import_options_editor.h"
#include "ui/plot/image_export.h"
#include "ui/plot/plot_view.h"

namespace gac {

namespace {

std::vector<AnyKey> listMatrixFileKeys() {
    std::vector<AnyKey> matrixFileKeys(keys::textLayoutKeys.begin(), keys::textLayoutKeys.end());
    matrixFileKeys.insert(matrixFileKeys.end(), {keys::ignore, keys::numbers, keys::arrays});
    return matrixFileKeys;
}

} // namespace

void saveRecorder(QWidget* parent) {
    if (const auto path = promptForSavePath(parent, "Save the recorder in your training script's directory",
                                            recorderFileName, {"Python (*.py)"}))
        runWithErrorDialog(parent, "Save", [&] { writeFile(*path, loadRecorderSource()); });
}

ModelDialog::ModelDialog(QWidget* parent)
    : QDialog(parent), optionsEditor_(new ImportOptionsEditor(getLayoutParameters(), listMatrixFileKeys(), 3)),
      fileKindBox_(makeComboBox("File contents")),
      lossesField_(makeTextField("Losses", [this](const std::string&) { measureFiles(); })),
      nameField_(assignAccessibleName(new QLineEdit("My model"), "Reference line name")),
      entropyBox_(assignAccessibleName(new QCheckBox("Compute vNE"), "Compute vNE")),
      table_(makeReadOnlyTable("Checkpoints", {"File", "Samples", "GAC", "Standard error", "vNE"})),
      plots_{new PlotView, new PlotView}, statusLabel_(makeWrappedLabel()),
      progressBar_(assignAccessibleName(new QProgressBar, "Measurement progress")) {
    setWindowTitle("Measure your own model");
    setAcceptDrops(true);
    fileKindBox_->addItems({"Gradients (one row per sample)", "Kernel matrix", "Leaf indices (one column per tree)"});
    fileKindBox_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    lossesField_->setPlaceholderText("Initial loss, then the loss at each checkpoint (optional)");
    statusLabel_->setObjectName("status");
    QPushButton* chooseButton = makePushButton("Choose files…", "Choose files", [this] {
        setFiles(QFileDialog::getOpenFileNames(this, "Choose one file per checkpoint"));
    });
    chooseButton->setAutoDefault(false);

    connect(fileKindBox_, &QComboBox::activated, this, &ModelDialog::measureFiles);
    connect(optionsEditor_, &ImportOptionsEditor::edited, this,
            [this](const std::string& key, const std::optional<SettingValue>& value) {
                setImportOption(layout_, key, value);
                measureFiles();
            });
    connect(entropyBox_, &QCheckBox::clicked, this, &ModelDialog::measureFiles);
    connect(table_, &QTableWidget::itemSelectionChanged, this, &ModelDialog::showFigures);

    QDialogButtonBox* buttons = makeDialogButtons(*this, QDialogButtonBox::Close);
    addDialogButton(*buttons, "Save the recorder…", [this] { saveRecorder(this); });
    resultWidgets_ = {addDialogButton(*buttons, "Add reference line", [this] { addReferenceLine(); }),
                      addDialogButton(*buttons, "Export…", [this] {
                          if (const auto path = promptForSavePath(this, "Export", "model",
                                                                  QStringList("Table (*.csv)") + getImageFileFilters()))
                              runWithErrorDialog(this, "Export", [&] { exportToFile(*path); });
                      })};
    QLayout *top = makeHBox({{chooseButton}, {fileKindBox_}, {lossesField_}, {entropyBox_}}),
            *plots = makeHBox({{plots_[0]}, {plots_[1]}});
    QLayout* bottom = makeHBox({{makePlainLabel("Name")}, {nameField_}, {buttons}});
    setLayout(makeVBox({{top}, {optionsEditor_}, {table_, 2}, {plots, 4}, {statusLabel_}, {progressBar_}, {bottom}}));
    optionsEditor_->hide();
    resizeToFitScreen(*this, {900, 620});
    showMeasures({});
    showStatus("");
}

void ModelDialog::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(event->mimeData()->hasUrls());
}

void ModelDialog::dropEvent(QDropEvent* event) {
    setFiles(QUrl::toStringList(event->mimeData()->urls(), QUrl::PreferLocalFile));
}

void ModelDialog::setFiles(QStringList files) {
    if (files.isEmpty())
        return;
    if (files.size() == 1 && isRunTableFile(toPath(files[0]))) {
        emit runsChosen(toPath(files[0]));
        return accept();
    }
    QCollator collator(QLocale::English);
    collator.setNumericMode(true);
    std::sort(files.begin(), files.end(), collator);
    paths_.clear();
    layout_ = {};
    std::ranges::transform(files, std::back_inserter(paths_), toPath);
    measureFiles();
}

void ModelDialog::measureFiles() {
    if (paths_.empty())
        return;
    showMeasures({});
    showStatus("Measuring…");
    progressBar_->setRange(0, paths_.size() > 1 ? 100 : 0);
    progressBar_->show();
    ModelFiles files{
        .paths = paths_,
        .kind = Checkpoint::Kind(fileKindBox_->currentIndex()),
        .options = {.computesEntropy = entropyBox_->isChecked(), .computesAngles = true, .layout = layout_}};
    const auto task = [this, files, losses = lossesField_->text().toStdString()](
                          const BackgroundTaskRunner::PostFunction& post) mutable {
        const FileKind kind = detectFileKind(files.paths[0]);
        const Settings inferred = kind == FileKind::Text
                                      ? DelimitedFile(files.paths[0], files.options.layout).layout().toSettings()
                                      : Settings();
        post([this, kind, inferred] {
            optionsEditor_->setVisible(kind != FileKind::Npy);
            optionsEditor_->showSettings(layout_, inferred);
        });
        files.losses = parseLosses(losses);
        const auto reportProgress = [&](double fraction) {
            post([this, fraction] { progressBar_->setValue(int(100 * fraction)); });
        };
        post([this, measures = measureModel(files, reportProgress)] { showMeasures(measures); });
    };
    background_.startTask(task, [this](const Diagnostic& error) { showStatus(error.formatReason()); });
}

void ModelDialog::showStatus(const std::string& message) {
    statusLabel_->setText(toQString(capitalizeMessage(message)));
    progressBar_->hide();
}

void ModelDialog::showMeasures(const ModelMeasures& measures) {
    table_->setRowCount(0);
    measures_ = measures;
    const auto formatValue = [](const std::optional<double>& value, int digitCount) {
        return value ? formatNumber(*value, digitCount) : "";
    };
    const auto appendRow = [this](const StringList& cells) {
        table_->insertRow(table_->rowCount());
        fillTableRow(*table_, table_->rowCount() - 1, cells);
    };
    for (const CheckpointMeasures& checkpoint : measures.checkpoints)
        appendRow({checkpoint.path.filename().string(), concat(checkpoint.rowCount),
                   formatValue(checkpoint.complexity.value, 6) + (checkpoint.sketchError ? ", sketched" : ""),
                   formatValue(checkpoint.complexity.standardError, 2), formatValue(checkpoint.entropy, 4)});
    if (measures.totalComplexity)
        appendRow({"Total, weighted by loss decrease", "", formatValue(measures.totalComplexity, 6), "",
                   formatValue(measures.totalEntropy, 4)});
    resizeTableColumns(*table_);
    table_->selectRow(table_->rowCount() - 1);
    for (QWidget* widget : resultWidgets_)
        widget->setEnabled(!measures.checkpoints.empty());
    // Limit the status label to `maxLineCount` warnings, because every checkpoint can produce a warning.
    constexpr std::size_t maxLineCount = 4;
    const StringList warnings = listModelWarnings(measures);
    showStatus(
        joinStrings({warnings.begin(), warnings.begin() + Index(std::min(warnings.size(), maxLineCount))}, "\n") +
        (warnings.size() > maxLineCount ? formatText("\nHover to see {} more.", warnings.size() - maxLineCount) : ""));
    statusLabel_->setToolTip(escapeToolTip(joinStrings(warnings, "\n")));
    showFigures();
}

std::size_t ModelDialog::getSelectedCheckpointIndex() const {
    return std::min(std::size_t(table_->currentRow()), measures_.checkpoints.size() - 1);
}

void ModelDialog::showFigures() {
    constexpr const char* placeholder =
        "Choose or drop NPY, NPZ or delimited text files, one for each checkpoint, or a run table. The recorder "
        "writes them from PyTorch, JAX, scikit-learn and XGBoost.";
    const std::vector<Figure> figures = measures_.checkpoints.empty()
                                            ? std::vector{Figure{.message = paths_.empty() ? placeholder : " "}}
                                            : makeImportedModelFigures(measures_, getSelectedCheckpointIndex());
    for (std::size_t i = 0; i < plots_.size(); ++i) {
        plots_[i]->setVisible(i < figures.size());
        if (i < figures.size())
            plots_[i]->setFigure(figures[i]);
    }
}

void ModelDialog::addReferenceLine() {
    const bool isTotalSelected = measures_.totalComplexity && table_->currentRow() + 1 == table_->rowCount();
    emit referenceChosen({nameField_->text().toStdString(),
                          isTotalSelected ? *measures_.totalComplexity
                                          : measures_.checkpoints[getSelectedCheckpointIndex()].complexity.value});
}

void ModelDialog::exportToFile(const Path& path) {
    if (toLowerCase(path.extension().string()) == ".csv")
        writeFile(path, formatModelCsv(measures_, entropyBox_->isChecked()));
    else
        saveImage({makeImportedModelFigures(measures_, getSelectedCheckpointIndex())}, path);
}

} // namespace gac

#include "moc_model_dialog.cpp"
