#include "ui/dialogs/table_dialog.h"

#include "core/data/table/table_migration.h"
#include "core/io/file/file_kind.h"
#include "core/io/table/delimited_file.h"
#include "ui/common/diagnostic_list.h"
#include "ui/dialogs/column_list_model.h"
#include "ui/dialogs/dialog_helpers.h"
#include "ui/dialogs/import_options_editor.h"

namespace gac {
namespace {

const std::map<ColumnRole, SettingKey<StringList>> roleKeys{{ColumnRole::Number, keys::numbers},
                                                            {ColumnRole::Category, keys::categories},
                                                            {ColumnRole::Excluded, keys::ignore}};

constexpr auto arrayKeys = std::to_array<AnyKey>({keys::arrays});
constexpr auto sheetKeys =
    std::to_array<AnyKey>({keys::sheet, keys::headerLine, keys::firstLine, keys::lastLine, keys::skipLines});
constexpr auto cellKeys = std::to_array<AnyKey>({keys::task, keys::missing, keys::missingMarkers, keys::spellings,
                                                 keys::split, keys::groupColumn, keys::duplicates, keys::dateOrder});

QPlainTextEdit* makeTextPreview(const QString& name, int lineCount, const QFont& font = {}) {
    auto* box = assignAccessibleName(new QPlainTextEdit, name);
    box->setFont(font);
    box->setReadOnly(true);
    box->setTabChangesFocus(true);
    box->setFixedHeight(lineCount * box->fontMetrics().lineSpacing() + 8);
    return box;
}

/// Removes from `data` the column names that `table` does not contain, which can occur after the layout or the file
/// changes.
void removeUnknownColumns(Settings& data, const RawTable& table) {
    const ColumnLookup index = table.makeColumnLookup();
    const auto isUnknown = [&](const std::string& name) { return !index.hasColumn(name); };
    if (data.hasKey(keys::targetColumn) && isUnknown(data[keys::targetColumn]))
        data.erase(keys::targetColumn);
    for (const auto& [role, key] : roleKeys) {
        StringList names = data.getValueOr(key);
        std::erase_if(names, isUnknown);
        setImportOption(data, key, names.empty() ? std::nullopt : std::optional<SettingValue>(names));
    }
}

} // namespace

TableDialog::TableDialog(Settings data, QWidget* parent)
    : QDialog(parent), data_(std::move(data)),
      textLayoutEditor_(new ImportOptionsEditor(getSourceKind(data_).parameters, keys::textLayoutKeys, 4)),
      sheetEditor_(new ImportOptionsEditor(getSourceKind(data_).parameters, sheetKeys, 5)),
      arrayEditor_(new ImportOptionsEditor(getSourceKind(data_).parameters, arrayKeys, 1)),
      cellEditor_(new ImportOptionsEditor(getSourceKind(data_).parameters, cellKeys, 4)),
      filePreview_(makeTextPreview("File preview", 5, QFontDatabase::systemFont(QFontDatabase::FixedFont))),
      summaryLabel_(assignAccessibleName(makeWrappedLabel(), "Import summary")),
      diagnosticList_(new DiagnosticList("Table diagnostics")), targetBox_(makeComboBox("Target column")),
      columnModel_(new ColumnListModel(this)), progressBar_(assignAccessibleName(new QProgressBar, "Import progress")) {

    data_.erase(keys::fingerprint);
    data_.erase(keys::points);
    data_.set(keys::standardize, data_.getValueOr(keys::standardize, true));
    setWindowTitle("Open " + toQString(data_[keys::path].filename().string()));
    filePreview_->setLineWrapMode(QPlainTextEdit::NoWrap);
    filePreview_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    QScrollArea* reportArea = makeVerticalScrollArea(removeMargins(makeVBox({{summaryLabel_}, {diagnosticList_}, {}})));
    reportArea->setFixedHeight(10 * fontMetrics().lineSpacing());
    connect(diagnosticList_, &DiagnosticList::quickFixChosen, this,
            [this](const QuickFix& fix) { setOption(fix.key, fix.operand); });
    targetBox_->setModel(columnModel_);
    static_cast<QListView*>(targetBox_->view())->setUniformItemSizes(true);
    for (ImportOptionsEditor* editor : {textLayoutEditor_, sheetEditor_, arrayEditor_, cellEditor_})
        connect(editor, &ImportOptionsEditor::edited, this, &TableDialog::setOption);
    connect(targetBox_, &QComboBox::textActivated, this,
            [this](const QString& name) { setOption(keys::targetColumn, name.toStdString()); });
    connect(columnModel_, &ColumnListModel::roleChosen, this, &TableDialog::setColumnRole);

    QDialogButtonBox* buttons = makeDialogButtons(*this, QDialogButtonBox::Cancel);
    QPushButton* resetButton = addDialogButton(*buttons, "Reset options", [this] { resetOptions(); });
    buttons->addButton(resetButton, QDialogButtonBox::ResetRole);
    acceptButton_ = addDialogButton(*buttons, "Import", [this] {
        // Store the target column explicitly, so that a column appended to the file later is not inferred as the
        // target.
        data_.set(keys::targetColumn, targetBox_->currentText().toStdString());
        emit settingsAccepted(data_, shape_.value_or(DataShape()));
        accept();
    });
    acceptButton_->setDefault(true);
    QLayout* targetLayout = makeHBox({{makeHeadingLabel("Target column")}, {targetBox_, 1}});
    QWidget* columnView = columnModel_->makeView();
    setLayout(makeVBox({{targetLayout},
                        {cellEditor_},
                        {columnView, 1},
                        {filePreview_},
                        {textLayoutEditor_},
                        {sheetEditor_},
                        {arrayEditor_},
                        {reportArea},
                        {progressBar_},
                        {buttons}}));
    for (QWidget* widget : std::initializer_list<QWidget*>{filePreview_, textLayoutEditor_, sheetEditor_, arrayEditor_})
        widget->hide();
    resizeToFitScreen(*this, {960, 800});
    loadTable();
}

void TableDialog::setOption(const std::string& key, const std::optional<SettingValue>& value) {
    setImportOption(data_, key, value);
    data_.erase(keys::otherColumns);
    // data.task was chosen for the previous target column, so it must be inferred again.
    if (key == keys::targetColumn)
        data_.erase(keys::task);
    const bool changesCells = findParameter(getLayoutParameters(), key) != nullptr || key == keys::groupColumn;
    if (changesCells || !table_)
        loadTable();
    else
        updatePlan();
}

void TableDialog::setColumnRole(const std::string& column, ColumnRole role) {
    for (const auto& [listedRole, key] : roleKeys) {
        StringList names = data_.getValueOr(key);
        std::erase_if(names,
                      [&](const std::string& name) { return normalizeSpelling(name) == normalizeSpelling(column); });
        if (listedRole == role)
            names.push_back(column);
        data_.set(key, names);
    }
    if (data_.getValueOr(keys::targetColumn) == column)
        data_.erase(keys::task);
    if (data_.getValueOr(keys::groupColumn) == column)
        data_.erase(keys::groupColumn);
    if (role == ColumnRole::Excluded && data_.getValueOr(keys::targetColumn) == column)
        data_.erase(keys::targetColumn);
    updatePlan();
}

void TableDialog::resetOptions() {
    for (const Parameter& parameter : getSourceKind(data_).parameters)
        if (parameter.isParsingOption)
            data_.erase(parameter.key);
    loadTable();
}

void TableDialog::loadTable() {
    table_.reset();
    columnModel_->setPlan(nullptr);
    showOptions();
    showSummary("Reading…", {}, std::nullopt);
    progressBar_->show();
    const auto task = [this, data = data_](const BackgroundTaskRunner::PostFunction& post) mutable {
        const Path path = data[keys::path];
        const FileKind kind = detectFileKind(path);
        post([this, kind] {
            filePreview_->setVisible(isLineBased(kind));
            sheetEditor_->setVisible(kind == FileKind::Workbook);
            textLayoutEditor_->setVisible(kind == FileKind::Text);
            arrayEditor_->setVisible(kind == FileKind::Npz);
        });
        if (isLineBased(kind)) { // Post the preview before parsing, so that it is visible on a parse error.
            const DelimitedFile file(path, data);
            const std::size_t lineCount = std::size_t(std::min(file.layout().firstLine, Index(1000))) + 30;
            post([this, lines = file.getFirstLines(lineCount), layout = file.layout()] {
                showFilePreview(lines, layout);
            });
        }
        const auto reportProgress = [&](double fraction) {
            post([this, fraction] { progressBar_->setValue(int(100 * fraction)); });
        };
        const auto table = std::make_shared<RawTable>(readMigratedTable(data, reportProgress));
        post([this, table, data] {
            data_ = data;
            table_ = table;
            inferred_ = table->layout;
            updatePlan();
        });
    };
    background_.startTask(task, [this](const Diagnostic& error) { showError(error); });
}

void TableDialog::updatePlan() {
    if (!table_)
        return;
    showOptions();
    acceptButton_->setEnabled(false);
    const auto task = [this, table = table_, data = data_](const BackgroundTaskRunner::PostFunction& post) mutable {
        removeUnknownColumns(data, *table);
        post([this, data] { data_ = data; });
        const auto owner =
            std::make_shared<std::pair<std::shared_ptr<const RawTable>, TablePlan>>(table, makeTablePlan(*table, data));
        // The aliasing shared_ptr `plan` keeps `table` alive, because the TablePlan references it.
        const std::shared_ptr<const TablePlan> plan(owner, &owner->second);
        post([this, plan] { showPlan(plan); });
        const auto source = encodeTable(*plan);
        data.erase(keys::trainRowCount);
        post([this, source, shape = source->getShape(data)] { showSummary(source->summary, source->warnings, shape); });
    };
    background_.startTask(task, [this](const Diagnostic& error) { showError(error); });
}

void TableDialog::showFilePreview(const StringList& lines, const TextLayout& layout) {
    inferred_ = layout.toSettings();
    showOptions();
    QStringList numberedLines;
    for (Index lineNumber = 1; lineNumber <= std::ssize(lines); ++lineNumber) {
        const char* annotation =
            lineNumber == layout.headerLine ? "header"
            : lineNumber < layout.firstLine || std::ranges::binary_search(layout.skipLines, double(lineNumber))
                ? "skipped"
                : "";
        numberedLines << QString("%1 %2 │ ").arg(annotation, 7).arg(lineNumber, 3) + toQString(lines[lineNumber - 1]);
    }
    filePreview_->setPlainText(numberedLines.join('\n'));
    filePreview_->verticalScrollBar()->setValue(int(std::min(layout.firstLine, Index(1000))) - 4);
}

void TableDialog::showOptions() {
    for (ImportOptionsEditor* editor : {textLayoutEditor_, sheetEditor_, arrayEditor_, cellEditor_})
        editor->showSettings(data_,
                             inferred_.copyWithOverrides({{keys::split, "random"}, {keys::groupColumn, "none"}}));
}

void TableDialog::showPlan(const std::shared_ptr<const TablePlan>& plan) {
    columnModel_->setPlan(plan);
    targetBox_->setCurrentIndex(int(plan->targetIndex));
}

void TableDialog::showSummary(const std::string& summary, const Diagnostics& diagnostics,
                              std::optional<DataShape> shape) {
    shape_ = shape;
    if (shape && data_.getValueOr(keys::trainRowCount) > shape->maxTrainRowCount)
        data_.erase(keys::trainRowCount);
    summaryLabel_->setText(toQString(summary));
    summaryLabel_->setVisible(!summary.empty());
    diagnosticList_->setDiagnostics(diagnostics,
                                    shape ? DiagnosticList::Severity::Warning : DiagnosticList::Severity::Error);
    progressBar_->hide();
    acceptButton_->setEnabled(shape.has_value());
}

} // namespace gac

#include "moc_table_dialog.cpp"
