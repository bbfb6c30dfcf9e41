#include "ui/dialogs/match_dialog.h"

#include "core/analysis/family_match.h"
#include "core/base/format.h"
#include "core/study/edit/labels.h"
#include "ui/common/background_task_runner.h"
#include "ui/dialogs/dialog_helpers.h"

namespace gac {
namespace {

struct MatchedRow {
    StringList cells;
    std::optional<Experiment> matchedExperiment;
};

MatchedRow formatMatchedRow(const std::string& label, const MatchedModel& model) {
    StringList cells{label, joinStrings(formatSweptValues(getSweptKeys(model.experiment), model.settings), ", ")};
    for (const double value : {model.complexity, model.ridge, model.enp, model.testError})
        cells.push_back(std::isnan(value) ? "–" : formatMeasureValue(value));
    return {cells, model.experiment};
}

/// Returns the row of the matched model, or a row with the reason why `candidate` has no match.
MatchedRow computeMatchedRow(const MatchCandidate& candidate, double targetGac, const Measure* errorMeasure,
                             SourceCache& sources) {
    try {
        return formatMatchedRow(candidate.label, matchCandidate(candidate, targetGac, errorMeasure, sources));
    } catch (const InputError& error) {
        return {{candidate.label, error.what()}};
    }
}

class MatchDialog : public QDialog {
public:
    MatchDialog(Document& document, Session& session, QWidget* parent)
        : QDialog(parent), document_(document), sources_(session.sources()), references_(document.study().references),
          errorMeasure_(getTestErrorMeasure(session.getActiveShape().value_or(DataShape()).task)),
          table_(makeReadOnlyTable("Matches", {"Model", "Hyperparameter", "GAC", "Regularization λ", "ENP",
                                               toQString(errorMeasure_->label)})) {
        setWindowTitle("Match complexity");
        const std::string footerText = collectCandidates(session);
        QComboBox* target = makeComboBox("Reference model");
        for (const std::size_t row : targetRows_)
            target->addItem(toQString(candidates_[row].label + " (current value)"));
        for (const ReferenceGac& reference : references_)
            target->addItem(toQString(reference.label));
        connect(target, &QComboBox::activated, this, &MatchDialog::selectTarget);
        gacField_ = makeTextField("Target GAC", [this](const std::string& input) {
            runWithErrorDialog(this, windowTitle(), [&] {
                const double complexity = parseNumberField(input, "GAC");
                Parameter{.key = SettingKey<double>("GAC"), .domain = {0, 1}}.validateValue(complexity);
                startSearch(std::nullopt, complexity);
            });
        });
        gacField_->setFixedWidth(100);
        QDialogButtonBox* buttons = makeDialogButtons(*this, QDialogButtonBox::Close);
        pinButton_ = addDialogButton(*buttons, "Pin curves", [this] {
            const int row = table_->currentRow();
            if (const auto& matchedExperiment = matches_[row])
                document_.editStudy(
                    "Pin", [&](Study& study) { pinExperiment(study, *matchedExperiment, candidates_[row].shape); });
        });
        connect(table_, &QTableWidget::itemSelectionChanged, this,
                [this] { pinButton_->setEnabled(table_->currentRow() >= 0 && matches_[table_->currentRow()]); });

        QLayout* header =
            makeHBox({{makePlainLabel("Reference model")}, {target, 1}, {makePlainLabel("Target GAC")}, {gacField_}});
        setLayout(makeVBox({{header}, {table_}, {makeMutedLabel(toQString(footerText))}, {buttons}}));
        resizeToFitScreen(*this, {1000, 520});
        selectTarget(0);
    }

private:
    /// Fills `candidates_` and `targetRows_`, and returns the text of the label below `table_`.
    std::string collectCandidates(const Session& session) {
        const Study& study = document_.study();
        const bool hasData = !std::ranges::all_of(study.experiments, usesImportedRuns, &Experiment::settings);
        const Experiment builtIn = getBuiltInExperiment(study);
        for (const ModelFamily* family : hasData ? getFamilies() : Registry<ModelFamily>()) {
            if (family == &getFamily(builtIn.settings))
                targetRows_.push_back(candidates_.size());
            candidates_.push_back({family->label, family, builtIn, session.getBuiltInShape()});
        }
        for (std::size_t i = 0; i < study.experiments.size(); ++i) {
            if (!usesImportedRuns(study.experiments[i].settings))
                continue;
            targetRows_.insert(i == study.activeIndex ? targetRows_.begin() : targetRows_.end(), candidates_.size());
            candidates_.push_back(
                {makeTitleLabel(study, i), &runsFamily, study.experiments[i], session.getExperimentShape(i)});
        }
        if (!hasData)
            return "To also match the built-in models, open the dataset that the runs were trained on.";
        return formatText("Values are means over {} on the same dataset. An integer hyperparameter matches if its GAC "
                          "is within {} of the target.",
                          formatCount(builtIn.seedCount, "repeat"), integerMatchTolerance);
    }

    void selectTarget(std::size_t index) {
        if (index < targetRows_.size())
            startSearch(targetRows_[index], notANumber);
        else
            startSearch(std::nullopt, references_[index - targetRows_.size()].complexity);
    }

    /// Starts matching all candidates to the GAC of `candidates_[*targetRow]`, or to `complexity` if `targetRow` is
    /// nullopt.
    void startSearch(std::optional<std::size_t> targetRow, double complexity) {
        matches_.assign(candidates_.size(), std::nullopt);
        table_->clearContents();
        table_->setRowCount(int(candidates_.size()));
        showMessageInAllRows("Searching…");
        const auto task = [=, this, candidates = candidates_](const BackgroundTaskRunner::PostFunction& post) mutable {
            if (targetRow) {
                const MatchedModel target = evaluateCandidate(candidates[*targetRow], errorMeasure_, sources_);
                if (std::isnan(target.complexity))
                    throw InputError(
                        DiagnosticCode::NotApplicable,
                        formatText(
                            "the reference model {} must have a finite mean GAC at the current sweep point, got NaN",
                            candidates[*targetRow].label));
                complexity = target.complexity;
                post([this, row = *targetRow, target] {
                    showMatchResult(row, formatMatchedRow(candidates_[row].label, target));
                });
            }
            post([this, complexity] { updateFieldText(gacField_, formatNumber(complexity, 6)); });
            for (std::size_t row = 0; row < candidates.size(); ++row)
                if (row != targetRow)
                    post([this, row, result = computeMatchedRow(candidates[row], complexity, errorMeasure_, sources_)] {
                        showMatchResult(row, result);
                    });
        };
        background_.startTask(task, [this](const Diagnostic& error) { showMessageInAllRows(error.formatReason()); });
    }

    void showMessageInAllRows(const std::string& message) {
        for (std::size_t row = 0; row < candidates_.size(); ++row)
            showMatchResult(row, {{candidates_[row].label, message}});
    }

    void showMatchResult(std::size_t row, const MatchedRow& result) {
        matches_[row] = result.matchedExperiment;
        fillTableRow(*table_, int(row), result.cells);
        // The second cell of a row without a match has the reason, which spans the remaining columns.
        if (const int span = 1 + table_->columnCount() - int(result.cells.size());
            span != table_->columnSpan(int(row), 1))
            table_->setSpan(int(row), 1, 1, span);
        resizeTableColumns(*table_);
        pinButton_->setEnabled(table_->currentRow() >= 0 && matches_[table_->currentRow()]);
    }

    Document& document_;
    SourceCache& sources_;
    std::vector<ReferenceGac> references_;
    const Measure* errorMeasure_;
    std::vector<MatchCandidate> candidates_;
    /// The indices of the `candidates_` that can be the match target. The active experiment is first.
    std::vector<std::size_t> targetRows_;
    std::vector<std::optional<Experiment>> matches_;
    QLineEdit* gacField_;
    QTableWidget* table_;
    QPushButton* pinButton_;
    BackgroundTaskRunner background_;
};

} // namespace

void showMatchDialog(Document& document, Session& session, QWidget* parent) {
    (new MatchDialog(document, session, parent))->open();
}

} // namespace gac
