#pragma once

#include "ui/document/session.h"

namespace gac {

/// Creates the progress bar of `session`, with a Stop/Resume button. It is visible while the computation is stopped or
/// has run for more than 400 ms.
QWidget* makeProgressIndicator(const Document& document, Session& session);

} // namespace gac
