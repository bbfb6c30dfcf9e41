#include "ui/dialogs/export_dialog.h"

#include "core/base/format.h"
#include "core/io/file/output_file.h"
#include "core/panels/compose.h"
#include "core/panels/figure_styling.h"
#include "core/plot/typeset.h"
#include "core/study/json/study_file.h"
#include "ui/common/diagnostic_list.h"
#include "ui/dialogs/dialog_helpers.h"
#include "ui/plot/image_export.h"

namespace gac {
namespace {

using ExportScope = ExportFormat::Scope;
constexpr std::array<double, 2> mmPerUnit{1, mmPerInch};

enum class PageSize { Automatic, OneColumn, TwoColumns, Slide, Custom };

PageSize getPageSize(const PageSetup& page) {
    using enum PageSize;
    PageSetup slide;
    slide.applySlideFormat();
    if (page.height)
        return page.width == slide.width && page.height == slide.height ? Slide : Custom;
    return !page.width                               ? Automatic
           : page.width == PageSetup::oneColumnWidth ? OneColumn
           : page.width == PageSetup::twoColumnWidth ? TwoColumns
                                                     : Custom;
}

PageSetup applyPageSize(PageSetup page, PageSize size) {
    using enum PageSize;
    if (size == Slide)
        page.applySlideFormat();
    if (size == Slide || size == Custom)
        return page;
    if (getPageSize(page) == Slide)
        page.fontSize = PageSetup().fontSize;
    page.width = size == Automatic
                     ? std::nullopt
                     : std::optional(size == OneColumn ? PageSetup::oneColumnWidth : PageSetup::twoColumnWidth);
    page.height.reset();
    return page;
}

Path getSidecarPath(const Path& exportPath) {
    return exportPath.string() + ".study.json";
}

QDoubleSpinBox* makeNumberBox(const QString& name, Interval range, int decimals, double value,
                              const std::function<void(double)>& onChange) {
    auto* box = assignAccessibleName(new QDoubleSpinBox, name);
    box->setDecimals(decimals);
    box->setRange(range.low, range.high);
    box->setValue(value);
    box->setKeyboardTracking(false);
    QObject::connect(box, &QDoubleSpinBox::valueChanged, box, onChange);
    return box;
}

} // namespace

ExportDialog::ExportDialog(Document& document, Session& session, int panelNumber, QWidget* parent)
    : QDialog(parent), document_(document), session_(session), page_(document.study().page),
      formatBox_(makeComboBox("Export format")), panelBox_(makeComboBox("Panels")),
      saveStudyBox_(assignAccessibleName(new QCheckBox("Also save the study file"), "Also save the study file")),
      partialBox_(assignAccessibleName(new QCheckBox("Export partial results"), "Export partial results")),
      pageControls_(new QWidget), previewLabel_(assignAccessibleName(makeWrappedLabel(), "Preview")),
      statusLabel_(makeMutedLabel()) {
    setWindowTitle("Export");
    partialBox_->setObjectName("partial");
    const Study& study = document.study();
    page_.panelNumber = panelNumber > 0                                 ? panelNumber
                        : page_.panelNumber <= std::ssize(study.panels) ? page_.panelNumber
                                                                        : 0;
    // getExportFormats() is copied in reverse order, so that the image format is listed first.
    std::copy_if(getExportFormats().rbegin(), getExportFormats().rend(), std::back_inserter(formats_),
                 [](const ExportFormat* exportFormat) { return !exportFormat->label.empty(); });
    for (const ExportFormat* exportFormat : formats_)
        formatBox_->addItem(toQString(exportFormat->label));
    panelBox_->addItem("All panels");
    for (const Panel& studyPanel : study.panels)
        panelBox_->addItem(toQString(
            concat(panelBox_->count(), ". ", stripScriptMarkers(typesetLabel(getPanelTitle(study, studyPanel))))));
    panelBox_->setCurrentIndex(page_.panelNumber);
    connect(formatBox_, &QComboBox::activated, this, [this] {
        panelBox_->setCurrentIndex(
            std::max(panelBox_->currentIndex(), int(getSelectedFormat().scope == ExportScope::OnePanel)));
        refresh();
    });
    connect(panelBox_, &QComboBox::currentIndexChanged, this, [this](int index) {
        page_.panelNumber = index;
        refresh();
    });
    connect(partialBox_, &QCheckBox::clicked, this, &ExportDialog::refresh);
    addPageControls(*new QFormLayout(pageControls_));

    QDialogButtonBox* buttons = makeDialogButtons(*this, QDialogButtonBox::Cancel);
    exportButton_ = addDialogButton(*buttons, "Export…", [this] { chooseFile(); });
    exportButton_->setDefault(true);
    captionButton_ = makePushButton("Copy caption", "Copy caption", [this] {
        runWithErrorDialog(this, "Copy",
                           [this] { QApplication::clipboard()->setText(toQString(session_.buildPageCaption(page_))); });
    });
    captionButton_->setAutoDefault(false);
    auto* sidePanel = new QWidget;
    sidePanel->setFixedWidth(fontMetrics().horizontalAdvance("Statistics across repeats (CSV)") + 90);
    QBoxLayout* options = removeMargins(
        makeVBox({{formatBox_}, {panelBox_}, {pageControls_}, {saveStudyBox_}, {captionButton_}, {partialBox_}, {}}));
    sidePanel->setLayout(removeMargins(makeVBox({{makeVerticalScrollArea(options), 1}, {statusLabel_}, {buttons}})));
    previewLabel_->setAlignment(Qt::AlignCenter);
    previewLabel_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    embedStudyBox_ =
        assignAccessibleName(new QCheckBox("Embed the settings in the image"), "Embed the settings in the image");
    embedStudyBox_->setToolTip(escapeToolTip("Lets GAC Explorer open the image as a study and recompute its plots."));
    embedStudyBox_->setChecked(page_.embedsStudy);
    connect(embedStudyBox_, &QCheckBox::clicked, this, [this](bool checked) {
        page_.embedsStudy = checked;
        refresh();
    });
    embeddedSummaryLabel_ = assignAccessibleName(makeMutedLabel(), "Embedded settings");
    setLayout(makeHBox({{makeVBox({{previewLabel_, 1}, {embedStudyBox_}, {embeddedSummaryLabel_}}), 1}, {sidePanel}}));
    resizeToFitScreen(*this, {1000, 640});

    previewTimer_.setSingleShot(true);
    previewTimer_.setInterval(100);
    connect(&previewTimer_, &QTimer::timeout, this, &ExportDialog::showPreview);
    connect(&session, &Session::updated, this, &ExportDialog::refresh);
    refresh();
}

void ExportDialog::addPageControls(QFormLayout& form) {
    const auto makeSetter = [this](auto PageSetup::* member, bool isLength = false) {
        return [=, this](auto value) {
            page_.*member = decltype(value)(isLength ? value * mmPerUnit[unitBox_->currentIndex()] : value);
            refresh();
        };
    };
    pageSizeBox_ = makeComboBox("Page size");
    pageSizeBox_->addItems({"Automatic", "One column, 85 mm", "Two columns, 175 mm", "Slide, 16:9", "Custom"});
    connect(pageSizeBox_, &QComboBox::activated, this, [this](int index) {
        page_ = applyPageSize(page_, PageSize(index));
        fontSizeBox_->setValue(page_.fontSize);
        refresh();
    });
    unitBox_ = makeComboBox("Units");
    unitBox_->addItems({"mm", "inches"});
    connect(unitBox_, &QComboBox::activated, this, &ExportDialog::refresh);
    widthBox_ = makeNumberBox("Width", PageSetup::lengthRange, 1, 0, makeSetter(&PageSetup::width, true));
    heightBox_ = makeNumberBox("Height", PageSetup::lengthRange, 1, 0, makeSetter(&PageSetup::height, true));
    form.setContentsMargins({});
    form.addRow("Size", pageSizeBox_);
    form.addRow("Width", widthBox_);
    form.addRow("Height", heightBox_);
    form.addRow("Units", unitBox_);
    form.addRow("Columns",
                makeNumberBox("Panel columns", {1, 12}, 0, document_.study().columnCount, [this](double count) {
                    document_.editStudy("Columns", [&](Study& study) { study.columnCount = int(count); });
                }));
    fontSizeBox_ =
        makeNumberBox("Font size", PageSetup::fontSizeRange, 1, page_.fontSize, makeSetter(&PageSetup::fontSize));
    form.addRow("Font (pt)", fontSizeBox_);
    form.addRow("PNG dpi", makeNumberBox("Resolution", PageSetup::dpiRange, 0, page_.dpi, makeSetter(&PageSetup::dpi)));
    std::vector<PageToggle> toggles(pageToggles.begin(), pageToggles.end());
    toggles.push_back({"Dark background", &PageSetup::dark});
    auto* checkBoxGrid = new QGridLayout;
    form.addRow(checkBoxGrid);

    for (const auto& [label, member] : toggles) {
        auto* box = assignAccessibleName(new QCheckBox(label), label);
        box->setChecked(page_.*member);
        connect(box, &QCheckBox::clicked, this, [setValue = makeSetter(member)](bool checked) { setValue(checked); });
        checkBoxGrid->addWidget(box, checkBoxGrid->count() / 2, checkBoxGrid->count() % 2);
    }
}

const ExportFormat& ExportDialog::getSelectedFormat() const {
    return *formats_[formatBox_->currentIndex()];
}

/// Returns the figures of the selected panels, or nullopt if any figure is outdated.
std::optional<std::vector<Figure>> ExportDialog::collectFigures() {
    Study study = document_.study();
    study.page = page_;
    std::vector<Figure> panelFigures;
    for (int i = 0; i < std::ssize(study.panels); ++i) {
        if (page_.panelNumber != 0 && page_.panelNumber != i + 1)
            continue;
        const FigureSnapshot snapshot = session_.getFigureSnapshot(i);
        if (!snapshot.isCurrent)
            return std::nullopt;
        panelFigures.push_back(applyPanelStyle(*snapshot.figure, study, i));
    }
    return panelFigures;
}

Study ExportDialog::getExportedStudy() const {
    Study study = document_.lesson().annotateChanges(session_.getFingerprintedStudy());
    study.page = page_;
    return study;
}

void ExportDialog::refresh() {
    const bool isImage = getSelectedFormat().scope == ExportScope::Page, isComplete = session_.isComplete();
    pageControls_->setEnabled(isImage && !pendingPath_);
    embedStudyBox_->setEnabled(isImage && !pendingPath_);
    embeddedSummaryLabel_->setVisible(isImage);
    formatBox_->setEnabled(!pendingPath_);
    panelBox_->setEnabled((isImage || getSelectedFormat().scope == ExportScope::OnePanel) && !pendingPath_);
    partialBox_->setVisible(isImage && !isComplete);
    captionButton_->setEnabled(isComplete);
    exportButton_->setEnabled(!pendingPath_ &&
                              (getSelectedFormat().scope != ExportScope::OnePanel || page_.panelNumber > 0));
    statusLabel_->setText(isComplete     ? ""
                          : pendingPath_ ? "Waiting for the sweep to finish…"
                                         : "The sweep is not finished, so the export will wait for it.");
    if (!previewTimer_.isActive())
        previewTimer_.start();
    if (!pendingPath_ || !(isComplete || (isImage && partialBox_->isChecked() && collectFigures())))
        return;
    const Path path = *std::exchange(pendingPath_, std::nullopt);
    if (runWithErrorDialog(this, "Export", [&] { writeExport(path); }))
        accept();
    else
        refresh();
}

void ExportDialog::showPreview() {
    const auto panelFigures = collectFigures();
    if (!panelFigures)
        return previewLabel_->setText(computingMessage);
    embeddedSummaryLabel_->setText(toQString(
        page_.embedsStudy ? describeEmbeddedStudy(selectEmbeddedStudy(getExportedStudy(), *panelFigures,
                                                                      std::bind_front(&Session::getSource, &session_)))
                          : "The image contains no settings, so it cannot be opened as a study."));
    try {
        const PageLayout layout = computePageLayout(page_, int(panelFigures->size()), document_.study().columnCount);
        const double unit = mmPerUnit[unitBox_->currentIndex()];
        for (const auto& [box, length] : {std::pair{widthBox_, layout.width}, {heightBox_, layout.height}}) {
            const QSignalBlocker signalBlocker(box);
            box->setDecimals(unit == 1 ? 1 : 2);
            box->setRange(PageSetup::lengthRange.low / unit, PageSetup::lengthRange.high / unit);
            box->setValue(length / unit);
        }
        pageSizeBox_->setCurrentIndex(int(getPageSize(page_)));
        QImage image = renderPageImage({*panelFigures, page_, document_.study().columnCount},
                                       previewLabel_->size() * devicePixelRatioF());
        image.setDevicePixelRatio(devicePixelRatioF());
        previewLabel_->setPixmap(QPixmap::fromImage(image));
    } catch (const InputError& error) {
        previewLabel_->setText(toQString(capitalizeMessage(error.what())));
    }
}

void ExportDialog::resizeEvent(QResizeEvent*) {
    previewTimer_.start();
}

void ExportDialog::chooseFile() {
    QString name = document_.path().empty() ? "gac" : toQString(document_.path().stem().string());
    // The suffix prevents an export from overwriting a data file that has the same stem as the study file.
    name += toQString(getSelectedFormat().suffix);
    if (getSelectedFormat().scope == ExportScope::OnePanel)
        name += QString::number(page_.panelNumber);
    const auto path = promptForSavePath(this, "Export", name,
                                        getSelectedFormat().scope == ExportScope::Page ? getImageFileFilters()
                                                                                       : QStringList{"CSV (*.csv)"});
    if (!path || !runWithErrorDialog(this, "Export", [&] { checkWritable(*path); }))
        return;
    const bool replacesStudy = saveStudyBox_->isChecked() && QFile::exists(getSidecarPath(*path));
    if (!replacesStudy ||
        promptForChoice(this, "Export", formatText("{} already exists.", getSidecarPath(*path)), {"Replace"}) == 0)
        exportToFile(*path);
}

void ExportDialog::exportToFile(const Path& path) {
    pendingPath_ = path;
    if (session_.isStopped() && !partialBox_->isChecked())
        session_.resumeComputation();
    refresh();
}

void ExportDialog::writeExport(const Path& path) {
    const auto getCurrentFigures = [this, &path] {
        auto panelFigures = collectFigures();
        if (!panelFigures)
            throw InputError(
                DiagnosticCode::IncompleteResults,
                formatText("cannot export {}: the figure of a selected panel was not computed from the current "
                           "settings; resume the sweep first",
                           path.string()));
        return std::move(*panelFigures);
    };
    ExportSource source{.study = getExportedStudy(),
                        .getResultTables = [this] { return getResultTables(session_.getCompleteResults()); },
                        .getResults = [this] { return session_.getCompleteResults(); },
                        .getFigures = getCurrentFigures,
                        .getSource = std::bind_front(&Session::getSource, &session_),
                        .saveImage = saveImage};
    getSelectedFormat().write(source, path);
    if (saveStudyBox_->isChecked())
        writeLesson({source.study}, getSidecarPath(path));
    // Store `page_` in the study for the next export, with `panelNumber` reset to 0 (all panels).
    page_.panelNumber = 0;
    QTimer::singleShot(0, &document_, [&document = document_, page = page_] {
        document.editStudy("Page setup", [&](Study& study) { study.page = page; });
    });
}

} // namespace gac
