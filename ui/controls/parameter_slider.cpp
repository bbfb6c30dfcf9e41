#include "ui/controls/parameter_slider.h"

#include "core/data/runs/run_table.h"
#include "core/study/edit/edits.h"
#include "core/study/run_sweeps.h"

#include <QTimer>

namespace gac {
namespace {

/// Returns the value at each slider position within `range`. Values are rounded, so that a position always yields the
/// same settings and hits the cache.
std::vector<double> makeSliderValues(const Parameter& parameter, Interval range) {
    constexpr int stepCount = 200;
    const bool isLogarithmic = parameter.slider.spacing == Spacing::Log;
    // If a log-scale `parameter` accepts 0, slider positions 0 to 5 map to 0, which enlarges the mouse target.
    std::vector<double> values(isLogarithmic && parameter.domain.contains(0) ? 6 : 0, 0.0);
    for (int step = 0; step <= stepCount; ++step) {
        const double fraction = double(step) / stepCount;
        const double exactValue = isLogarithmic ? range.low * std::pow(range.high / range.low, fraction)
                                                : std::lerp(range.low, range.high, fraction);
        const double value = parameter.isInteger() ? std::round(exactValue)
                                                   : roundToSignificantDigits(exactValue, isLogarithmic ? 2 : 3);
        if (values.empty() || values.back() != value)
            values.push_back(value);
    }
    return values;
}

} // namespace

ParameterSlider::ParameterSlider(Document& document, Session& session, const Parameter& parameter)
    : NoWheelWidget(Qt::Horizontal), document_(document), session_(session), parameter_(parameter) {
    setObjectName(toQString(parameter.key));
    setAccessibleName(toQString(parameter.label));
    connect(this, &QSlider::valueChanged, this, &ParameterSlider::applyPosition);
    connect(this, &QSlider::sliderReleased, &document_, &Document::endDrag);
}

void ParameterSlider::applyPosition(int position) {
    emit session_.sliderMoved(parameter_);
    if (const auto axisIndex = findSweepAxis(document_.experiment(), parameter_.key))
        document_.editCurrentValue([&](Study& study) {
            selectSweepPoint(study.activeExperiment(), *axisIndex, position, session_.getActiveShape());
        });
    else
        commitParameterValue(document_, session_, parameter_, values_[position], EditMode::Drag);
    // End the drag if the slider was moved with the keyboard. The check is deferred because a click on the groove
    // changes the value before isSliderDown() becomes true.
    QTimer::singleShot(0, this, [this] {
        if (!isSliderDown())
            document_.endDrag();
    });
}

void ParameterSlider::refresh(const ControlState& state) {
    const Settings& settings = state.currentSettings;
    const OptionalDataShape& shape = state.shape;
    // Keep `values_` unchanged during a drag, unless the parameter has changed between swept and fixed.
    if (isSliderDown() && values_.empty() == isSwept())
        return;
    const QSignalBlocker blocker(this);
    setSliderDown(false);
    values_.clear();
    if (const auto axisIndex = findSweepAxis(document_.experiment(), parameter_.key)) {
        const Experiment experiment = session_.getResolvedExperiment();
        setMaximum(int(getSweepPoints(experiment.sweeps[*axisIndex], settings).size()) - 1);
        setValue(findNearestSweepIndex(experiment.sweeps[*axisIndex], experiment.settings));
        return;
    }
    const RunTable* table = findRunTable(settings, shape);
    values_ = table ? table->listParameterValues(parameter_.key)
                    : makeSliderValues(parameter_, parameter_.getSliderRange(shape));
    if (values_.empty()) // The run table column has no numeric values yet.
        values_ = {0};
    const bool isRowCount = parameter_.key == keys::trainRowCount || parameter_.key == keys::testRowCount;
    const double fallbackValue = shape && isRowCount ? double(shape->trainRowCount) : values_.back();
    const double value = settings.getNumberOr(parameter_.key, fallbackValue);
    setMaximum(int(values_.size()) - 1);
    if (values_[this->value()] != value)
        setValue(int(
            std::ranges::min_element(values_, {}, [&](double sliderValue) { return std::abs(sliderValue - value); }) -
            values_.begin()));
}

} // namespace gac
