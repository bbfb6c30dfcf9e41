#pragma once

#include "ui/common/widgets.h"
#include "ui/controls/control_state.h"

#include <QSlider>

namespace gac {

/// The slider of a numeric parameter, whose key is its object name. If the parameter is swept, the slider selects the
/// current sweep point. Otherwise it sets the parameter.
class ParameterSlider : public NoWheelWidget<QSlider> {
public:
    ParameterSlider(Document& document, Session& session, const Parameter& parameter);

    void refresh(const ControlState& state);
    bool isSwept() const { return findSweepAxis(document_.experiment(), parameter_.key).has_value(); }

private:
    void applyPosition(int position);

    Document& document_;
    Session& session_;
    const Parameter& parameter_;
    std::vector<double> values_; ///< The value at each position. Empty while the parameter is swept.
};

} // namespace gac
