#include "ui/dialogs/compare_dialog.h"

#include "core/io/file/output_file.h"
#include "core/panels/comparison_study.h"
#include "core/panels/compose.h"
#include "core/study/edit/labels.h"
#include "ui/common/background_task_runner.h"
#include "ui/common/diagnostic_list.h"
#include "ui/dialogs/dialog_helpers.h"
#include "ui/plot/plot_view.h"

namespace gac {
namespace {

constexpr const char* compareDialogName = "Compare models";

StringList formatCandidateRow(const ModelCandidate& candidate) {
    const auto formatValue = [](double value, int digitCount) {
        // The %#g format keeps trailing zeros, so that the digits in a table column are aligned.
        const bool usesFixedNotation = value >= 1e-3 && value < std::pow(10, digitCount - 1);
        return std::isnan(value)   ? "–"
               : usesFixedNotation ? QString::asprintf("%#.*g", digitCount, value).toStdString()
                                   : formatNumber(value, digitCount);
    };

    return {candidate.label,
            candidate.complexity > 0.999 ? formatMeasureValue(candidate.complexity)
                                         : formatValue(candidate.complexity, 3),
            formatValue(candidate.validationError, 3),
            std::isnan(candidate.testError)
                ? "–"
                : concat(formatValue(candidate.testError, 3), " ± ", formatValue(candidate.testSe, 2)),
            describeCandidate(candidate)};
}

class CompareDialog : public QDialog {
public:
    CompareDialog(Document& document, Session& session, QWidget* parent)
        : QDialog(parent), document_(document),
          resultLabel_(assignAccessibleName(makeWrappedLabel("Loading data…"), "Comparison result")),
          methodLabel_(makeMutedLabel()), warningList_(new DiagnosticList("Comparison warnings")),
          table_(makeReadOnlyTable("Ranking", {"Model", "GAC", "Validation error", "Test error", "Hyperparameters"})),
          plot_(assignAccessibleName(new PlotView, "Test error vs. GAC")) {
        setObjectName(compareDialogName);
        const Experiment experiment = getBuiltInExperiment(document.study());
        setWindowTitle(toQString("Compare models on " + formatDataLabel(applyDefaults(experiment.settings))));
        resultLabel_->setFont(makeHeadingFont());
        table_->setWordWrap(true); // Word wrap prevents long cell text from being elided.
        table_->verticalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
        connect(table_->horizontalHeader(), &QHeaderView::sectionResized, table_, &QTableView::resizeRowsToContents);
        connect(table_, &QTableWidget::itemSelectionChanged, this,
                [this] { selectCandidateRow(table_->currentRow()); });
        // Clicking the selected row does not change the selection, but must reapply its model after an undo.
        connect(table_, &QTableWidget::cellClicked, this, &CompareDialog::selectCandidateRow);
        connect(plot_, &PlotView::pressed, this, [this](std::optional<std::size_t> experiment) {
            if (experiment)
                table_->selectRow(findCandidateRow(makeComparisonStudy(comparison_).experiments[*experiment].name));
        });

        QDialogButtonBox* buttons = makeDialogButtons(*this, QDialogButtonBox::Close);
        saveButton_ = addDialogButton(*buttons, "Save table…", [this] {
            if (const auto path = promptForSavePath(this, "Save table", "comparison", {"CSV (*.csv)"}))
                runWithErrorDialog(this, "Save", [&] { writeFile(*path, formatComparisonCsv(comparison_)); });
        });
        openButton_ = addDialogButton(*buttons, "Open as study", [this] {
            if (runWithErrorDialog(this, "Open",
                                   [&] { document_.openLesson({makeComparisonStudy(comparison_)}, {}, true); }))
                accept();
        });
        openButton_->setToolTip("Opens these models as a new study that you can edit and export");
        saveButton_->setEnabled(false);
        openButton_->setEnabled(false);
        QLabel* hint = makeMutedLabel("Click a row to select its model.");
        warningArea_ = makeVerticalScrollArea(removeMargins(makeVBox({{warningList_}, {}})));
        warningArea_->setFixedHeight(6 * fontMetrics().lineSpacing());
        warningArea_->hide();
        connect(warningList_, &DiagnosticList::quickFixChosen, this, [this, &session](const QuickFix& fix) {
            const Settings data = getBuiltInExperiment(document_.study()).settings.filterByPrefix(dataPrefix);
            document_.editStudy(toQString(fix.label), [&](Study& study) { applyDataQuickFix(fix, data, study); });
            startComparison(getBuiltInExperiment(document_.study()), session.sources());
        });
        setLayout(makeVBox({{resultLabel_},
                            {warningArea_},
                            {makeHBox({{table_, 9}, {plot_, 5}}), 1},
                            {methodLabel_},
                            {makeHBox({{hint, 1}, {buttons}})}}));
        resizeToFitScreen(*this, {1240, 600});
        // Position the dialog at the bottom right of `parent`, so that it does not cover the sidebar.
        const QPoint corner = parent->geometry().bottomRight() - QPoint(width() + 16, height() + 64),
                     screenOrigin = screen()->availableGeometry().topLeft();
        move(std::max(corner.x(), screenOrigin.x()), std::max(corner.y(), screenOrigin.y()));
        startComparison(experiment, session.sources());
    }

private:
    void startComparison(const Experiment& experiment, SourceCache& sources) {
        const auto task = [this, experiment, &sources](const BackgroundTaskRunner::PostFunction& post) {
            compareFamilies(experiment, sources, [&](const ModelComparison& partialComparison) {
                post([this, partialComparison] { showComparison(partialComparison); });
            });
        };
        background_.startTask(task, [this](const Diagnostic& error) {
            resultLabel_->setText(toQString(capitalizeMessage(error.formatReason())));
        });
    }

    int findCandidateRow(const std::string& label) const {
        return int(std::ranges::find(comparison_.candidates, label, &ModelCandidate::label) -
                   comparison_.candidates.begin());
    }

    void selectCandidateRow(int row) {
        if (row < 0 || !comparison_.candidates[row].results)
            return;
        const ModelCandidate& candidate = comparison_.candidates[row];
        selectedLabel_ = candidate.label;
        document_.editStudy("Select model", [&](Study& study) {
            activateBuiltInExperiment(study);
            selectCandidate(study, candidate);
        });
    }

    void showComparison(const ModelComparison& comparison) {
        comparison_ = comparison;
        const auto& candidates = comparison.candidates;
        const QSignalBlocker signalBlocker(table_);
        table_->setRowCount(int(candidates.size()));
        for (int row = 0; row < table_->rowCount(); ++row)
            fillTableRow(*table_, row, formatCandidateRow(candidates[row]));
        resizeTableColumns(*table_);
        if (findCandidateRow(selectedLabel_) < table_->rowCount())
            table_->selectRow(findCandidateRow(selectedLabel_));
        const bool isComplete = comparison.isComplete();
        resultLabel_->setText(toQString(isComplete
                                            ? describeComparisonResult(comparison)
                                            : concat("Tuning… ", candidates.size() - 1, " of ",
                                                     comparison.expectedCandidateCount - 1, " models complete.")));
        methodLabel_->setText(toQString(concat(comparison.dataSummary, comparison.dataSummary.empty() ? "" : " ",
                                               describeComparisonMethod(comparison))));
        warningList_->setDiagnostics(comparison.warnings);
        warningArea_->setVisible(!comparison.warnings.empty());
        saveButton_->setEnabled(isComplete);
        openButton_->setEnabled(candidates.front().results != nullptr);
        if (candidates.front().results) {
            const Study study = makeComparisonStudy(comparison);
            plot_->setFigure(composeSweepFigure(study, study.panels[0], getComparisonResults(comparison)));
        }
    }

    Document& document_;
    ModelComparison comparison_;
    std::string selectedLabel_;
    QLabel *resultLabel_, *methodLabel_;
    DiagnosticList* warningList_;
    QScrollArea* warningArea_;
    QTableWidget* table_;
    PlotView* plot_;
    QPushButton *saveButton_, *openButton_;
    BackgroundTaskRunner background_;
};

} // namespace

void showCompareDialog(Document& document, Session& session, QWidget* parent) {
    if (auto* existingDialog = parent->findChild<QDialog*>(compareDialogName))
        existingDialog->close();
    (new CompareDialog(document, session, parent))->show();
}

} // namespace gac
