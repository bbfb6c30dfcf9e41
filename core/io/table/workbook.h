#pragma once

#include "core/io/file/input_file.h"

namespace gac {

struct Worksheet {
    std::string name;
    StringList otherSheetNames; ///< The workbook's other visible sheets.
    /// The sheet as comma-separated text, whose line numbers are the sheet's row numbers. Dates are written in ISO
    /// 8601, times as h:mm:ss, and formulas as their saved results.
    std::unique_ptr<ByteStream> csv;
};

/// Reads the sheet `name` of the .xlsx file `path` or, if `name` is empty, the first visible sheet that contains a
/// table. Throws an InputError if there is no such sheet, or if the workbook is corrupt or exceeds 1/8 of free memory.
Worksheet readWorksheet(const Path& path, const std::string& name);

} // namespace gac
