#pragma once

#include "ui/common/widgets.h"
#include "ui/controls/parameter_group.h"

namespace gac {

class DiagnosticList;

/// The sidebar section that selects the dataset, edits its parameters and lists its warnings.
class DataSection : public QWidget {
    Q_OBJECT

public:
    DataSection(Document& document, Session& session);

    void refresh(const ControlState& state);

signals:
    /// Emitted when the user selects a different SourceKind. `data` contains the initial settings of that source.
    void sourceChosen(const gac::Settings& data);
    void columnsRequested();
    void rebuilt();

private:
    void selectDataset(int itemIndex);
    void resampleData();
    void showDiagnostics(const ExperimentOutcome* outcome);

    Document& document_;
    Session& session_;
    QComboBox* datasetBox_; ///< Lists the synthetic targets, then the file sources. Item data is the key.
    QToolButton *columnsButton_, *resampleButton_;
    ParameterGroup* parameters_;
    QLabel *summaryLabel_, *moreWarnings_;
    DiagnosticList* warnings_;
};

} // namespace gac
