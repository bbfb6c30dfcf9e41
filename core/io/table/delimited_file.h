#pragma once

#include "core/io/table/text_layout.h"
#include "core/io/table/workbook.h"

namespace gac {

/// Reads a table from delimited text, an ARFF file, or a worksheet converted to delimited text.
class DelimitedFile {
public:
    /// Reads only a prefix of `path`, and infers the layout keys that `settings` does not specify.
    DelimitedFile(const Path& path, const Settings& settings);

    const TextLayout& layout() const { return layout_; }

    /// Returns up to `maxLineCount` unparsed lines from the start of the file, each truncated to 300 bytes.
    StringList getFirstLines(std::size_t maxLineCount) const;

    /// Returns `layout().columns`. Throws an InputError if `layout().error` is set.
    const std::vector<TextColumn>& columns() const;

    /// Calls `visitor` for each data row, with one cell per column. May be called only once. Returns the warnings from
    /// layout inference and from reading.
    Diagnostics forEachRow(const RecordVisitor& visitor, const std::function<void(double)>& reportProgress = {});

    [[noreturn]] void throwInputError(DiagnosticCode code, const std::string& message) const {
        file_.throwInputError(code, message);
    }

private:
    std::optional<Worksheet> worksheet_;
    TextFile file_;
    Path path_;
    std::string filePrefix_;
    TextLayout layout_;
};

} // namespace gac
