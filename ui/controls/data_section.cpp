#include "ui/controls/data_section.h"

#include "core/base/format.h"
#include "core/data/synthetic.h"
#include "core/study/edit/edits.h"
#include "ui/common/diagnostic_list.h"

namespace gac {
namespace {

const Parameter& getTargetParameter() {
    return *findParameter(getSourceKind({}).parameters, keys::target);
}

} // namespace

DataSection::DataSection(Document& document, Session& session)
    : document_(document), session_(session), datasetBox_(makeComboBox("Dataset")),
      columnsButton_(makeLinkButton("Columns…", "Choose the target and columns", [this] { emit columnsRequested(); })),
      resampleButton_(makeLinkButton("Resample", "Resample", [this] { resampleData(); })),
      parameters_(new ParameterGroup(document, session, "data", {columnsButton_, resampleButton_})),
      summaryLabel_(assignAccessibleName(makeMutedLabel(), "Data summary")),
      moreWarnings_(assignAccessibleName(makeMutedLabel(), "More warnings")),
      warnings_(new DiagnosticList("Data warnings")) {
    for (const std::string& target : getTargetParameter().choices)
        datasetBox_->addItem(toQString(getTargetParameter().formatValueLabel(target)), toQString(target));
    datasetBox_->insertSeparator(datasetBox_->count());
    for (const SourceKind* source : getSourceKinds())
        if (source->readsFile())
            datasetBox_->addItem(toQString(source->label), toQString(source->key));
    resampleButton_->setShortcut(Qt::CTRL | Qt::Key_R);
    resampleButton_->setToolTip("Draw new data with the next random seeds (Ctrl+R)");
    connect(datasetBox_, &QComboBox::activated, this, &DataSection::selectDataset);
    connect(parameters_, &ParameterGroup::rebuilt, this, &DataSection::rebuilt);
    connect(warnings_, &DiagnosticList::quickFixChosen, this, [this](const QuickFix& fix) {
        document_.editStudy(toQString(fix.label), [&](Study& study) {
            applyDataQuickFix(fix, study.activeExperiment().settings.filterByPrefix(dataPrefix), study);
        });
    });
    setLayout(removeMargins(
        makeVBox(
            {{makeSectionLabel("Data")}, {datasetBox_}, {parameters_}, {summaryLabel_}, {warnings_}, {moreWarnings_}}),
        8));
}

void DataSection::selectDataset(int itemIndex) {
    const std::string key = datasetBox_->itemData(itemIndex).toString().toStdString();
    if (itemIndex >= std::ssize(getTargetParameter().choices))
        emit sourceChosen({{keys::source, key}});
    else if (getSourceKind(document_.experiment().settings).readsFile())
        emit sourceChosen(makeSyntheticSettings(key));
    else
        commitParameterValue(document_, session_, getTargetParameter(), key);
    refresh({document_, session_}); // Restore the selected item if the user cancelled the file dialog.
}

void DataSection::resampleData() {
    document_.editStudy("Resample", [](Study& study) {
        // Advance `firstSeed` of every unpinned experiment that shares `currentSeed`, so that these experiments still
        // use the same data.
        const std::uint64_t currentSeed = study.activeExperiment().firstSeed,
                            nextSeed = currentSeed + study.activeExperiment().seedCount;
        for (Experiment& experiment : study.experiments)
            experiment.firstSeed =
                experiment.firstSeed == currentSeed && !experiment.pinned ? nextSeed : experiment.firstSeed;
    });
}

void DataSection::refresh(const ControlState& state) {
    const SourceKind& source = getSourceKind(state.currentSettings);
    datasetBox_->setCurrentIndex(datasetBox_->findData(
        toQString(source.readsFile() ? source.key : state.currentSettings.getText(keys::target))));
    columnsButton_->setVisible(source.hasColumns);
    resampleButton_->setVisible(!source.isRunTable);
    parameters_->refresh(source.parameters, state);
    const ExperimentOutcome* outcome = session_.findOutcome(document_.study().activeIndex);
    if (!outcome || session_.hasCurrentOutcome(document_.study().activeIndex))
        showDiagnostics(outcome);
}

void DataSection::showDiagnostics(const ExperimentOutcome* outcome) {
    constexpr std::size_t maxWarningCount = 2; // Limits the section height, so that the MeasureList stays visible.
    const SweepPlan* plan = outcome && outcome->results ? &outcome->results->plan() : nullptr;
    summaryLabel_->setText(plan ? toQString(plan->source->summary) : "");
    summaryLabel_->setVisible(!summaryLabel_->text().isEmpty());
    Diagnostics warnings = plan ? plan->listWarnings() : Diagnostics();
    const std::size_t hiddenCount =
        columnsButton_->isVisibleTo(this) ? warnings.size() - std::min(warnings.size(), maxWarningCount) : 0;
    moreWarnings_->setText(toQString(formatText("{} under Columns…", formatCount(Index(hiddenCount), "more warning"))));
    moreWarnings_->setToolTip(escapeToolTip(joinStrings(formatWarnings(warnings), "\n")));
    moreWarnings_->setVisible(hiddenCount > 0);
    warnings.resize(warnings.size() - hiddenCount);
    if (outcome && !outcome->error.quickFixes.empty())
        warnings_->setDiagnostics({outcome->error}, DiagnosticList::Severity::Error);
    else
        warnings_->setDiagnostics(warnings);
}

} // namespace gac

#include "moc_data_section.cpp"
