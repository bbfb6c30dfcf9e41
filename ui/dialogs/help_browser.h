#pragma once

#include "ui/common/widgets.h"

namespace gac {

/// Opens the help browser at the page with `key`. It contains the manual and a page for each measure, model family and
/// data source.
void showHelp(QWidget* parent, const std::string& key);

} // namespace gac
