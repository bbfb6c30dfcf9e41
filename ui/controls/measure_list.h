#pragma once

#include "ui/common/widgets.h"
#include "ui/document/session.h"
#include "ui/style/theme.h"

#include <map>

namespace gac {

/// Lists the selected measures with their values at the current point. A menu selects the measures.
class MeasureList : public QWidget {
public:
    MeasureList(Document& document, const Session& session);

    void refresh();

private:
    struct Row {
        QWidget* widget;
        QLabel *swatch, *valueLabel;
    };

    Row makeRow(const Measure& measure);
    void populateMenu(QMenu& menu);
    /// Displays the value of `measure` at `sweepIndices`, with its trend in the tooltip. `results` may be null.
    void updateRow(const Row& row, const Measure* measure, const SweepResults* results,
                   std::array<int, 2> sweepIndices);

    Document& document_;
    const Session& session_;
    std::map<const Measure*, Row> rows_;
    QLabel* statisticLabel_;
    std::optional<Theme> theme_;
};

} // namespace gac
