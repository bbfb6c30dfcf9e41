#pragma once

#include "core/io/table/text_layout.h"

namespace gac {

/// Splits `line` by Weka's rules: single or double quotes with backslash escapes, and % for a comment. An unquoted ?
/// becomes an empty value, and a list in braces becomes one value that includes the braces. Commas always separate
/// values; whitespace separates them only if `splitsAtWhitespace` is true.
StringList splitArffLine(std::string_view line, bool splitsAtWhitespace);

/// Returns the layout that the ARFF header declares, or std::nullopt if `filePrefix` is not the start of an ARFF file.
std::optional<TextLayout> parseArffHeader(std::string_view filePrefix);

} // namespace gac
