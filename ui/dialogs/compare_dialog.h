#pragma once

#include "ui/document/session.h"

namespace gac {

/// Opens a modeless dialog that tunes and ranks all model families on the current data. Closes any previous instance.
void showCompareDialog(Document& document, Session& session, QWidget* parent);

} // namespace gac
