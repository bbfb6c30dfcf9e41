#pragma once

#include "core/study/study.h"

namespace gac {

/// Sets the unset keys of `experiment` to the defaults of file format `format` (1 or 2), so that the experiment
/// reproduces its original results.
void migrateExperiment(Experiment& experiment, int format);

/// Resolves `path`, which was read from a format 1 study file. That format normalized ".." lexically, even after a
/// symbolic link, so lexical normalization is the fallback if `path` does not exist.
Path resolveFormat1Path(const Path& path);

/// Converts the keys of `PanelStyle::curves` in `study` from the curve names of formats 1 and 2 to the current names.
void migratePanelStyles(Study& study);

} // namespace gac
