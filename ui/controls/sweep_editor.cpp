#include "ui/controls/sweep_editor.h"

#include "core/base/format.h"

namespace gac {

namespace {

/// Parses a list such as "0, 0.01, 1", "0,0.01,1" or, with decimal commas, "0; 0,01; 1". Returns the distinct values in
/// ascending order, as the colormap requires.
std::vector<double> parseSweepValues(const std::string& input) {
    static const QRegularExpression separatorPattern(R"(,?[;\s]+)");
    QStringList items = toQString(input).split(separatorPattern, Qt::SkipEmptyParts);
    if (items.size() == 1)
        items = items[0].split(',', Qt::SkipEmptyParts);
    std::set<double> values;
    for (const QString& item : items)
        values.insert(parseNumberField(item.toStdString(), "Values"));
    if (values.empty() || values.size() > maxCurveCount)
        throw InputError(DiagnosticCode::InvalidValue,
                         formatText("the second sweep requires 1 to {} distinct values, such as 0, 0.01, 1, but got {}",
                                    maxCurveCount, values.size()));
    return {values.begin(), values.end()};
}

} // namespace

SweepEditor::SweepEditor(Document& document, const Session& session, std::size_t axisIndex)
    : document_(document), session_(session), axisIndex_(axisIndex), rangeRow_(new QWidget),
      logScaleBox_(new QCheckBox("Log scale")) {
    const QString name = axisIndex == 0 ? "Sweep" : "Second sweep";
    const auto makeField = [&](const QString& nameSuffix, const std::function<void(RangeSweep&, double)>& assignValue) {
        const QString label = name + ' ' + nameSuffix;
        return makeTextField(label, [=, this](const std::string& input) {
            editRange([&](RangeSweep& range) { assignValue(range, parseNumberField(input, label)); });
        });
    };
    fromField_ = makeField("from", [](RangeSweep& range, double value) { range.from = value; });
    toField_ = makeField("to", [](RangeSweep& range, double value) { range.to = value; });
    stepCountField_ = makeField("steps", [](RangeSweep& range, double value) {
        Parameter{.key = SettingKey<Index>("the number of steps"), .domain = {2, 1000}}.validateValue(value);
        range.stepCount = int(value);
    });
    stepCountField_->setFixedWidth(fontMetrics().horizontalAdvance("88888") + 18);
    connect(assignAccessibleName(logScaleBox_, name + " on a log scale"), &QCheckBox::clicked, this,
            [this](bool checked) {
                editRange([&](RangeSweep& range) { range.spacing = checked ? Spacing::Log : Spacing::Linear; });
            });

    valuesField_ = makeTextField(name + " values", [this](const std::string& input) {
        document_.editExperiment("Change values", [&](Experiment& experiment) {
            if (findShortSecondSweep(experiment))
                std::get<ValueListSweep>(experiment.sweeps[1]).values = parseSweepValues(input);
        });
        refresh(); // Restore the displayed values if the edit was rejected.
    });
    valuesField_->setToolTip("The values that get a curve each");

    rangeRow_->setLayout(removeMargins(
        makeVBox({{makeHBox({{makeFieldLabel("From")}, {fromField_}, {makePlainLabel("to")}, {toField_}})},
                  {makeHBox({{makeFieldLabel("Values")}, {stepCountField_}, {}, {logScaleBox_}})}}),
        6));
    QBoxLayout* rows = removeMargins(makeVBox({{valuesField_}, {rangeRow_}}), 6);
    if (axisIndex > 0) { // The main slider's menu selects the parameter of the first sweep.
        parameterBox_ = makeComboBox(name + " parameter");
        connect(parameterBox_, &QComboBox::activated, this, [this](int index) {
            if (const std::string key = keys_[index]; !key.empty())
                document_.editExperiment("Sweep", [&](Experiment& experiment) {
                    sweepParameter(experiment, axisIndex_, key, session_.getActiveShape());
                });
        });
        rows->insertLayout(0, makeHBox({{makePlainLabel(name)}, {parameterBox_, 1}}));
    }
    setLayout(rows);
}

std::optional<RangeSweep> SweepEditor::getRange() const {
    const auto& sweeps = document_.experiment().sweeps;
    if (axisIndex_ >= sweeps.size() || std::holds_alternative<PointListSweep>(sweeps[axisIndex_]))
        return std::nullopt;
    if (const auto* range = std::get_if<RangeSweep>(&sweeps[axisIndex_]))
        return *range;
    const auto& list = std::get<ValueListSweep>(sweeps[axisIndex_]);
    if (usesImportedRuns(document_.experiment().settings))
        return RangeSweep{list.parameter};
    const auto [low, high] = std::ranges::minmax(list.values);
    const Spacing spacing =
        low > 0 ? findParameter(document_.experiment().settings, list.parameter)->slider.spacing : Spacing::Linear;
    return RangeSweep{list.parameter, low, high, int(list.values.size()), spacing};
}

void SweepEditor::editRange(const std::function<void(RangeSweep&)>& applyChange) {
    document_.editExperiment("Change range", [&](Experiment& experiment) {
        const std::optional<RangeSweep> oldRange = getRange();
        if (!oldRange)
            return;
        RangeSweep newRange = *oldRange;
        applyChange(newRange);
        // A log-spaced range cannot start at 0, so use a positive `from` and add 0 to `extraValues`.
        if (newRange.spacing == Spacing::Log && newRange.from == 0 && newRange.to > 0) {
            newRange.from = oldRange->from > 0 ? oldRange->from : newRange.to / 100;
            std::erase(newRange.extraValues, 0);
            newRange.extraValues.push_back(0);
        } else if (newRange.from != oldRange->from || newRange.to != oldRange->to) {
            std::erase_if(newRange.extraValues,
                          [&](double value) { return (value - newRange.from) * (value - newRange.to) > 0; });
        }
        experiment.sweeps[axisIndex_] = newRange;
    });
    refresh(); // Restore the displayed range if the edit was rejected.
}

void SweepEditor::refreshParameterBox(const Settings& settings, const std::optional<RangeSweep>& currentRange) {
    StringList keys;
    QStringList labels;
    if (!currentRange) {
        keys.emplace_back();
        labels << "Several parameters";
    }
    for (const Parameter* parameter : getDeclaredParameters(settings, session_.getActiveShape())) {
        if (parameter->isNumeric() &&
            (parameter->appliesTo(settings) || (currentRange && currentRange->parameter == parameter->key))) {
            keys.push_back(parameter->key);
            labels << toQString(parameter->label);
        }
    }
    if (std::exchange(keys_, keys) != keys || parameterBox_->itemText(0) != labels[0]) {
        parameterBox_->clear();
        parameterBox_->addItems(labels);
    }
    parameterBox_->setCurrentIndex(currentRange ? int(std::ranges::find(keys, currentRange->parameter) - keys.begin())
                                                : 0);
}

void SweepEditor::refresh() {
    const Experiment& experiment = document_.experiment();
    setVisible(axisIndex_ < experiment.sweeps.size());
    if (isHidden())
        return;
    const std::optional<RangeSweep> currentRange = getRange();
    const Settings settings = applyDefaults(experiment.settings);
    if (parameterBox_)
        refreshParameterBox(settings, currentRange);

    // The sweep values of imported runs come from the run table, and are not editable.
    const bool isImported = usesImportedRuns(settings);
    const ValueListSweep* valueList = axisIndex_ == 1 && !isImported ? findShortSecondSweep(experiment) : nullptr;
    valuesField_->setVisible(valueList != nullptr);
    rangeRow_->setVisible(currentRange && !valueList && !isImported);
    if (valueList) {
        StringList values;
        std::ranges::transform(valueList->values, std::back_inserter(values), formatExactNumber);
        return updateFieldText(valuesField_, joinStrings(values, ", "));
    }
    if (!currentRange)
        return;
    updateFieldText(fromField_, formatNumber(currentRange->from));
    updateFieldText(toField_, formatNumber(currentRange->to));
    updateFieldText(stepCountField_, concat(currentRange->stepCount));
    logScaleBox_->setChecked(currentRange->spacing == Spacing::Log);
}

} // namespace gac
