#pragma once

#include "ui/common/widgets.h"
#include "ui/controls/parameter_row.h"

#include <QGridLayout>

namespace gac {

/// The widget that contains the main slider, which selects the current value of the swept hyperparameter. Its title
/// button opens a menu that selects the swept parameter.
class SweepBar : public QWidget {
    Q_OBJECT

public:
    SweepBar(Document& document, Session& session);

    /// If `enabled` is true, adds the sliders of `Study::sliders`, because the lecture view hides the sidebar.
    void setLectureMode(bool enabled);

signals:
    void rebuilt();

private:
    void refresh();
    /// Returns the parameter of the main slider, which may be null, followed by those of the lecture sliders.
    std::vector<const Parameter*> selectParameters(const ControlState& state) const;
    void rebuild();
    QLayout* makeMainSlider(const Parameter* parameter);
    void populateParameterMenu(QMenu& menu);
    void paintEvent(QPaintEvent* event) override;

    Document& document_;
    Session& session_;
    bool isLectureMode_ = false;
    std::vector<const Parameter*> parameters_;
    std::vector<std::function<void(const ControlState&)>> updateFunctions_;
    QWidget* body_ = nullptr;
};

} // namespace gac
