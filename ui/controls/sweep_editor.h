#pragma once

#include "ui/common/widgets.h"
#include "ui/document/session.h"

namespace gac {

/// Edits the range of sweep `axisIndex` and, if `axisIndex` is 1, its parameter. The widget is hidden if the experiment
/// has no sweep at `axisIndex`.
class SweepEditor : public QWidget {
public:
    SweepEditor(Document& document, const Session& session, std::size_t axisIndex);

    void refresh();

private:
    /// Returns the sweep as a range; a ValueListSweep gives the range that spans its values. Returns nullopt for a
    /// PointListSweep or if the axis has no sweep.
    std::optional<RangeSweep> getRange() const;
    void refreshParameterBox(const Settings& settings, const std::optional<RangeSweep>& currentRange);
    void editRange(const std::function<void(RangeSweep&)>& applyChange);

    Document& document_;
    const Session& session_;
    std::size_t axisIndex_;
    QComboBox* parameterBox_ = nullptr; ///< Null for the first sweep.
    QWidget* rangeRow_;
    QLineEdit *fromField_, *toField_, *stepCountField_, *valuesField_;
    QCheckBox* logScaleBox_;
    StringList keys_;
};

} // namespace gac
