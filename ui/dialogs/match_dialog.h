#pragma once

#include "ui/document/session.h"

namespace gac {

/// Opens a dialog that finds, for each model family, the hyperparameter value at which the mean GAC on the current data
/// equals the target GAC entered by the user or taken from a reference model.
void showMatchDialog(Document& document, Session& session, QWidget* parent);

} // namespace gac
