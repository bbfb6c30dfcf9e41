#include "ui/controls/sweep_bar.h"

#include "core/study/edit/edits.h"
#include "ui/common/title_button.h"
#include "ui/controls/play_button.h"
#include "ui/style/application_style.h"
#include "ui/style/theme.h"

#include <QPaintEvent>

namespace gac {

SweepBar::SweepBar(Document& document, Session& session) : document_(document), session_(session) {
    setLayout(makeHBox({}));
    layout()->setContentsMargins(pageMargin, 9, pageMargin, 9);
    connect(&session, &Session::updated, this, &SweepBar::refresh);
    refresh();
}

void SweepBar::setLectureMode(bool enabled) {
    isLectureMode_ = enabled;
    parameters_.clear(); // Forces a rebuild, because the widget widths depend on the font size.
    refresh();
}

std::vector<const Parameter*> SweepBar::selectParameters(const ControlState& state) const {
    const Experiment& experiment = document_.experiment();
    const Settings& settings = state.currentSettings;
    StringList keys = getSweptKeys(experiment);
    std::vector<const Parameter*> selected{
        findParameter(settings, keys.empty() ? getFamily(settings).capacityKey : keys[0])};
    if (!isLectureMode_)
        return selected;
    std::ranges::copy(document_.study().sliders, std::back_inserter(keys));
    for (const std::string& key : keys)
        if (const Parameter* parameter = findParameter(settings, key);
            parameter && parameter->isNumeric() && parameter->appliesTo(settings) &&
            findSweepAxis(experiment, key) != 0 && std::ranges::count(selected, parameter) == 0)
            selected.push_back(parameter);
    return selected;
}

void SweepBar::refresh() {
    const ControlState state(document_, session_);
    if (auto selected = selectParameters(state); selected != parameters_) {
        parameters_ = std::move(selected);
        rebuild();
    }
    for (const auto& updateWidgets : updateFunctions_)
        updateWidgets(state);
}

void SweepBar::rebuild() {
    constexpr int columnCount = 3;
    disposeWidget(std::exchange(body_, new QWidget(this)));
    updateFunctions_.clear();
    auto* lectureSliders = new QGridLayout;
    for (int i = 1; i < std::ssize(parameters_); ++i) {
        auto* row = new ParameterRow(document_, session_, *parameters_[i]);
        row->setMinimumWidth(11 * fontMetrics().height());
        lectureSliders->addWidget(row, (i - 1) / columnCount, (i - 1) % columnCount);
        updateFunctions_.emplace_back([row](const ControlState& state) { row->refresh(state); });
    }
    // With two or more lecture sliders, a vertical layout is used, so that the main slider has the full width.
    const auto makeBox = parameters_.size() > 2 ? makeVBox : makeHBox;
    body_->setLayout(
        removeMargins(makeBox({{makeMainSlider(parameters_[0]), 2}, {lectureSliders, parameters_.size() > 1 ? 1 : 0}}),
                      parameters_.size() == 2 ? 2 * pageMargin : 0));
    lectureSliders->setHorizontalSpacing(2 * pageMargin);
    layout()->addWidget(body_);
    body_->show();
    emit rebuilt();
}

QLayout* SweepBar::makeMainSlider(const Parameter* parameter) {
    auto* nameButton = assignAccessibleName(new TitleButton, "Swept parameter");
    nameButton->setToolTip(
        escapeToolTip(concat(parameter ? parameter->help + '\n' : "", "Click to sweep another parameter.")));
    attachMenu(nameButton, [this](QMenu& menu) { populateParameterMenu(menu); });
    if (!parameter) {
        nameButton->setTitle("Choose a parameter to sweep");
        return makeHBox({{nameButton}, {}});
    }
    auto* slider = new ParameterSlider(document_, session_, *parameter);
    slider->setProperty(isLargeProperty, true);
    QLineEdit* field = makeParameterField(document_, session_, *parameter);
    QFont valueFont = field->font();
    valueFont.setPointSizeF(1.45 * font().pointSizeF());
    field->setFont(valueFont);
    updateFunctions_.emplace_back([=, this](const ControlState& state) {
        slider->refresh(state);
        // A PointListSweep varies multiple keys, whose labels and values are joined with " / ".
        const Experiment& experiment = document_.experiment();
        const StringList keys =
            experiment.sweeps.empty() ? StringList{parameter->key} : getSweepKeys(experiment.sweeps[0]);
        StringList labels, values;
        for (const std::string& key : keys) {
            labels.push_back(getDeclaredParameter(state.currentSettings, key).label);
            values.push_back(state.currentSettings.hasKey(key) ? formatNumber(state.currentSettings.getNumber(key))
                                                               : "∞");
        }
        nameButton->setTitle(joinStrings(labels, " / "));
        field->setReadOnly(keys.size() > 1);
        field->setFixedWidth(
            int(keys.size()) * field->fontMetrics().horizontalAdvance(keys.size() > 1 ? "8888 /" : "0.008888") + 12);
        if (keys.size() > 1)
            updateFieldText(field, joinStrings(values, " / "));
        else
            refreshParameterField(field, *parameter, state);
    });
    return removeMargins(
        makeHBox(
            {{new PlayButton(*slider, session_, PlayButton::Appearance::Primary)}, {nameButton}, {slider, 1}, {field}}),
        10);
}

void SweepBar::populateParameterMenu(QMenu& menu) {
    const Settings settings = applyDefaults(document_.experiment().settings);
    bool isDataGroup = false;
    for (const Parameter* parameter : getDeclaredParameters(settings, session_.getActiveShape())) {
        const bool isSwept = findSweepAxis(document_.experiment(), parameter->key) == 0;
        if (!parameter->isNumeric() || !(isSwept || parameter->appliesTo(settings)))
            continue;
        if (parameter->key.name.starts_with(dataPrefix) && !std::exchange(isDataGroup, true))
            menu.addSeparator();
        addCheckableAction(menu, parameter->label, isSwept, [this, parameter] {
            document_.editExperiment("Sweep", [&](Experiment& experiment) {
                sweepParameter(experiment, 0, parameter->key, session_.getActiveShape());
            });
        });
    }
}

void SweepBar::paintEvent(QPaintEvent* event) {
    paintCard(*this, event->rect());
}

} // namespace gac

#include "moc_sweep_bar.cpp"
