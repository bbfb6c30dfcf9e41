#pragma once

#include "ui/common/widgets.h"
#include "ui/controls/control_state.h"

namespace gac {

class DataSection;
class MeasureList;
class ParameterGroup;
class SweepSettings;

/// The sidebar widget, which contains the controls of the active experiment.
class Sidebar : public QWidget {
    Q_OBJECT

public:
    Sidebar(Document& document, Session& session);

    DataSection& dataSection() { return *dataSection_; }

signals:
    void rebuilt();

private:
    void refresh();
    void selectFamily(int itemIndex);
    void refreshModel(const ControlState& state);
    void refreshComparisons();

    Document& document_;
    const Session& session_;
    QComboBox *experimentBox_, *familyBox_;
    ParameterGroup* modelGroup_;
    DataSection* dataSection_;
    MeasureList* measureList_;
    SweepSettings* sweepSettings_;
    QBoxLayout* comparisonLayout_;
    QWidget *experimentSelector_ = new QWidget, *comparisonList_ = nullptr;
    StringList comparisonNames_;
};

} // namespace gac
