#include "ui/controls/sidebar.h"

#include "core/base/format.h"
#include "core/study/edit/edits.h"
#include "core/study/edit/labels.h"
#include "core/study/run_sweeps.h"
#include "ui/common/diagnostic_list.h"
#include "ui/common/icon_button.h"
#include "ui/controls/data_section.h"
#include "ui/controls/measure_list.h"
#include "ui/controls/sweep_settings.h"
#include "ui/style/theme.h"

#include <QGridLayout>

namespace gac {

Sidebar::Sidebar(Document& document, Session& session)
    : document_(document), session_(session), experimentBox_(makeComboBox("Selected experiment")),
      familyBox_(makeComboBox("Model family")), modelGroup_(new ParameterGroup(document, session, "model")),
      dataSection_(new DataSection(document, session)), measureList_(new MeasureList(document, session)),
      sweepSettings_(new SweepSettings(document, session)), comparisonLayout_(makeVBox({})) {
    for (const ModelFamily* family : getFamilies())
        familyBox_->addItem(toQString(family->label));
    connect(experimentBox_, &QComboBox::activated, this, [this](int index) {
        document_.editStudy("Select experiment", [&](Study& study) { study.activeIndex = index; });
    });
    connect(familyBox_, &QComboBox::activated, this, &Sidebar::selectFamily);
    connect(modelGroup_, &ParameterGroup::rebuilt, this, &Sidebar::rebuilt);
    connect(dataSection_, &DataSection::rebuilt, this, &Sidebar::rebuilt);

    experimentSelector_->setLayout(removeMargins(makeVBox({{makeSectionLabel("Experiment")}, {experimentBox_}}), 8));
    QBoxLayout* modelSection = removeMargins(makeVBox({{makeSectionLabel("Model")}, {familyBox_}, {modelGroup_}}), 8);
    QBoxLayout* sections = removeMargins(
        makeVBox({{experimentSelector_}, {modelSection}, {dataSection_}, {measureList_}, {comparisonLayout_}, {}}), 18);
    sections->setContentsMargins(pageMargin, pageMargin, pageMargin, 4);
    setLayout(removeMargins(makeVBox({{makeVerticalScrollArea(sections), 1}, {sweepSettings_}}), 0));
    setMinimumWidth(fontMetrics().horizontalAdvance("Effective parameters ÷ n (ENP) 0.999988") + 2 * pageMargin + 30);

    connect(&session, &Session::updated, this, &Sidebar::refresh);
    refresh();
}

void Sidebar::selectFamily(int itemIndex) {
    if (itemIndex == std::ssize(getFamilies()) ||
        getFamilies()[itemIndex] == &getFamily(document_.experiment().settings))
        return;
    document_.editStudy("Change family", [&, shape = session_.getBuiltInShape()](Study& study) {
        activateBuiltInExperiment(study);
        if (getFamilies()[itemIndex] != &getFamily(study.activeExperiment().settings))
            changeFamily(study.activeExperiment(), *getFamilies()[itemIndex], shape);
    });
}

void Sidebar::refresh() {
    const ControlState state(document_, session_);
    refreshModel(state);
    dataSection_->refresh(state);
    measureList_->refresh();
    refreshComparisons();
    sweepSettings_->refresh();
}

void Sidebar::refreshModel(const ControlState& state) {
    const ModelFamily& family = getFamily(state.currentSettings);
    const bool isImported = usesImportedRuns(state.currentSettings);
    if (isImported && familyBox_->count() == std::ssize(getFamilies()))
        familyBox_->addItem(toQString(family.label));
    else if (!isImported)
        familyBox_->removeItem(int(getFamilies().size()));
    familyBox_->setCurrentIndex(getRegistryIndex(getFamilies(), family));
    familyBox_->setToolTip(escapeToolTip(concat(family.formula, '\n', family.help)));
    const RunTable* table = findRunTable(state.currentSettings, state.shape);
    modelGroup_->refresh(table ? *table->parameters : family.parameters, state);
}

void Sidebar::refreshComparisons() {
    const Study& study = document_.study();
    StringList names = makeLegendLabels(study.experiments);
    for (std::size_t i = 0; i < names.size(); ++i)
        if (!study.experiments[i].pinned)
            names[i].clear();
    if (experimentBox_->count() != std::ssize(names)) {
        experimentBox_->clear();
        experimentBox_->addItems(QStringList(std::ssize(names)));
    }
    for (int i = 0; i < experimentBox_->count(); ++i)
        experimentBox_->setItemText(i, toQString(names[i].empty() ? makeTitleLabel(study, i) : names[i]));
    experimentBox_->setCurrentIndex(int(study.activeIndex));
    const bool hasRuns = std::ranges::any_of(study.experiments, usesImportedRuns, &Experiment::settings);
    experimentSelector_->setVisible(std::ranges::count(study.experiments, false, &Experiment::pinned) > 1 ||
                                    (hasRuns && study.experiments.size() > 1));
    for (const ReferenceGac& reference : study.references)
        names.push_back(formatText("{}, GAC {}", reference.label, formatMeasureValue(reference.complexity)));
    if (std::exchange(comparisonNames_, names) == names)
        return;
    disposeWidget(comparisonList_);
    comparisonList_ = new QWidget;
    comparisonLayout_->addWidget(comparisonList_);
    auto* grid = new QGridLayout(comparisonList_);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(4);
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i].empty())
            continue;
        if (grid->count() == 0)
            grid->addWidget(makeSectionLabel("Pinned"), 0, 0);
        const auto removeComparison = [this, i] {
            document_.editStudy("Unpin", [i](Study& edited) {
                if (i < edited.experiments.size())
                    unpinExperiment(edited, i);
                else
                    edited.references.erase(edited.references.begin() + Index(i - edited.experiments.size()));
            });
        };
        grid->addWidget(makeWrappedLabel(toQString(names[i])), int(i) + 1, 0);
        grid->addWidget(new IconButton("close", "Unpin " + toQString(names[i]), removeComparison), int(i) + 1, 1);
    }
    emit rebuilt();
}

} // namespace gac

#include "moc_sidebar.cpp"
