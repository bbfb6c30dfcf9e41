#pragma once

#include "tests/support/helpers.h"

namespace gac::test {

/// A string with an HTML tag and an entity, for detecting widgets that interpret plain text as rich text.
inline constexpr const char* markupText = "=<b>x</b>&lt";

/// Writes trees.csv, which has 60 rows and the columns name, size, `markupText` and kind. Returns its path.
inline Path writeTreeTable(const TemporaryDirectory& directory) {
    std::string rows = concat("Survey\nname;size;", markupText, ";kind\n");
    for (int row = 0; row < 60; ++row)
        rows += concat("tree ", row, ';', row * 7 % 23, ",5;", row == 4 ? "" : concat(row % 11), ';',
                       row % 3 == 0 ? "oak" : "elm", '\n');
    return directory.write("trees.csv", rows);
}

} // namespace gac::test
