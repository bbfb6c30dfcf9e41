#pragma once

#include "core/study/json/json_object_reader.h"

namespace gac {

// Parsers for the parts of a study file that describe measures, panels and the page.

Measures readMeasures(const JsonObjectReader& fields);
/// Parses one entry of "panels". The experiments of `study` must already be loaded.
Panel readPanel(const Json& json, const Study& study);
PageSetup readPageSetup(const Json& json);

} // namespace gac
