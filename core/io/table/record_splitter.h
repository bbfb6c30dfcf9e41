#pragma once

#include "core/io/file/input_file.h"

class QStringDecoder;

namespace gac {

/// One line of delimited text, or multiple lines if a quoted cell contains newlines. The cells are trimmed.
struct TextRecord {
    std::span<const std::string_view> cells;
    std::string_view text; ///< The raw text, without the line terminator.
    Index line, lastLine;
};

using RecordVisitor = std::function<void(const TextRecord&)>;

struct TextDialect {
    static constexpr char whitespace = ' '; ///< The `separator` value that matches any sequence of spaces and tabs.

    char separator = ',';
    bool isArff = false; ///< If true, each line is split by splitArffLine().
};

/// Splits text into records, and skips records whose cells are all empty.
///
/// Quoting follows CSV, except that a quote that does not enclose a whole cell is literal, as in: "Big" oak. CSV
/// libraries instead scan to the next quote, which silently merges rows.
class RecordSplitter {
public:
    explicit RecordSplitter(TextDialect dialect) : dialect_(dialect) {}

    /// Calls `visitor` for each record in `text`, and returns the count of bytes consumed. A possibly incomplete last
    /// record is not consumed unless `isFinalChunk` is true.
    std::size_t splitRecords(std::string_view text, bool isFinalChunk, const RecordVisitor& visitor);

private:
    std::size_t splitArffRecords(std::string_view text, bool isFinalChunk, const RecordVisitor& visitor);

    TextDialect dialect_;
    Index line_ = 1;
};

/// Reads a text file in chunks. UTF-16 and UTF-32 with a byte-order mark are converted to UTF-8; other encodings are
/// passed through.
class TextFile {
public:
    explicit TextFile(const Path& path, FileRole role = FileRole::Data);
    explicit TextFile(std::unique_ptr<ByteStream> stream);
    ~TextFile();

    /// Returns the next chunk, or an empty string at the end of the file.
    std::string readChunk();

    /// Calls `visitor` for each record in `filePrefix`, the text already returned by readChunk(), and in the rest of
    /// the file.
    void forEachRecord(std::string filePrefix, TextDialect dialect, const RecordVisitor& visitor,
                       const std::function<void(double)>& reportProgress = {});

    [[noreturn]] void throwInputError(DiagnosticCode code, const std::string& message) const {
        file_->throwInputError(code, message);
    }

private:
    std::unique_ptr<ByteStream> file_;
    bool hasStarted_ = false;
    std::unique_ptr<QStringDecoder> decoder_;
};

} // namespace gac
