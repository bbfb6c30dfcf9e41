#pragma once

#include "ui/document/document.h"

class QWidget;

namespace gac {

/// Opens a dialog that edits the title and text of the banner, and adds or removes lesson steps.
void showNoteDialog(Document& document, QWidget* parent);

} // namespace gac
