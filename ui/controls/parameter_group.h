#pragma once

#include "ui/controls/parameter_row.h"

#include <QBoxLayout>
#include <QToolButton>

namespace gac {

/// The ParameterRow widgets of a model family or data source, excluding the parameter of the first sweep. A row is
/// collapsed behind the "More" button unless it is a default slider, is in `Study::sliders`, or isInUse() is true.
class ParameterGroup : public QWidget {
    Q_OBJECT

public:
    /// `links` are additional buttons in the layout row of the "More" button.
    ParameterGroup(Document& document, Session& session, const QString& name, const QWidgetList& links = {});

    void refresh(const Parameters& parameters, const ControlState& state);

signals:
    void rebuilt();

private:
    void rebuildRows(const Parameters& parameters);
    /// Returns whether `parameter` is swept or explicitly set in `state`, in which case its row is never collapsed.
    bool isInUse(const Parameter& parameter, const ControlState& state) const;

    Document& document_;
    Session& session_;
    const Parameters* parameters_ = nullptr;
    QBoxLayout* rowLayout_;
    QToolButton* moreButton_;
    std::vector<ParameterRow*> rows_;
};

} // namespace gac
