#include "core/io/table/record_splitter.h"

#include "core/base/text.h"
#include "core/io/table/arff.h"

#include <QStringConverter>
#include <deque>

namespace gac {
namespace {

bool isLineEnd(char c) {
    return c == '\n' || c == '\r';
}

/// Scans delimited text into cells, one record at a time.
class CellScanner {
public:
    CellScanner(std::string_view text, bool isFinalChunk, TextDialect dialect)
        : text_(text), isFinalChunk_(isFinalChunk), dialect_(dialect) {}

    /// Scans one record up to its line terminator. Returns false if more input is needed to complete the record.
    bool scanRecord() {
        cells.clear();
        unescapedCells_.clear();
        embeddedNewlineCount = 0;
        for (;; ++offset) {
            offset = skipPadding(offset);
            if (dialect_.separator == TextDialect::whitespace && endsLine(offset))
                break;
            const std::size_t closingQuoteOffset = isQuote(offset) ? findClosingQuote() : noQuote;
            if (closingQuoteOffset == text_.size())
                return false;
            if (closingQuoteOffset == noQuote)
                scanUnquotedCell();
            else
                scanQuotedCell(closingQuoteOffset);
            if (endsLine(offset))
                break;
        }
        // A CR at the end of the chunk may be followed by LF in the next chunk, so the record is not yet complete.
        return isFinalChunk_ || offset + 1 < text_.size();
    }

    std::size_t offset = 0;
    std::vector<std::string_view> cells;
    Index embeddedNewlineCount = 0;

private:
    static constexpr char quote = '"';
    static constexpr std::size_t noQuote = std::string_view::npos;

    bool endsLine(std::size_t i) const { return i >= text_.size() || isLineEnd(text_[i]); }
    bool isQuote(std::size_t i) const { return i < text_.size() && text_[i] == quote; }
    bool isSeparator(char c) const {
        return c == dialect_.separator || (c == '\t' && dialect_.separator == TextDialect::whitespace);
    }
    bool endsCell(std::size_t i) const { return endsLine(i) || isSeparator(text_[i]); }

    std::size_t skipPadding(std::size_t i) const {
        while (i < text_.size() && (text_[i] == ' ' || (text_[i] == '\t' && dialect_.separator != '\t')))
            ++i;
        return i;
    }

    std::size_t skipClosingQuote(std::size_t closingQuoteOffset) const {
        return endsCell(closingQuoteOffset + 1) ? closingQuoteOffset + 1 : skipPadding(closingQuoteOffset + 1);
    }

    /// Returns the offset of the quote that closes the current cell, `noQuote` if the opening quote is literal, or the
    /// text size if more input is needed.
    std::size_t findClosingQuote() const {
        bool hasUnescapedQuote = false, hasNewline = false, hasTab = false;
        for (std::size_t i = offset + 1; i < text_.size(); ++i) {
            const char c = text_[i];
            if (c == quote && text_.substr(i + 1).starts_with(quote)) {
                ++i;
                continue;
            }
            if (c == quote && endsCell(skipClosingQuote(i)))
                return i;
            hasUnescapedQuote = hasUnescapedQuote || c == quote;
            hasNewline = hasNewline || isLineEnd(c);
            hasTab = hasTab || (c == '\t' && isSeparator(c));
            // Treat the opening quote as literal if the cell has at least 2 of: an unescaped quote, a newline, a tab
            // separator.
            if (hasUnescapedQuote + hasNewline + hasTab > 1)
                return noQuote;
        }
        return isFinalChunk_ ? noQuote : text_.size();
    }

    void scanUnquotedCell() {
        const std::size_t startOffset = offset;
        while (!endsCell(offset))
            ++offset;
        cells.push_back(trimWhitespace(text_.substr(startOffset, offset - startOffset)));
    }

    void scanQuotedCell(std::size_t closingQuoteOffset) {

        std::string_view cell = text_.substr(offset + 1, closingQuoteOffset - offset - 1);
        embeddedNewlineCount += std::ranges::count(cell, '\n');
        if (cell.find(quote) != std::string_view::npos) {
            std::string& unescapedCell = unescapedCells_.emplace_back();
            for (std::size_t i = 0; i < cell.size(); ++i) {
                if (cell[i] == quote && cell.substr(i + 1).starts_with(quote))
                    ++i;
                unescapedCell += cell[i];
            }
            cell = unescapedCell;
        }
        cells.push_back(trimWhitespace(cell));
        offset = skipClosingQuote(closingQuoteOffset);
    }

    std::string_view text_;
    bool isFinalChunk_;
    TextDialect dialect_;
    std::deque<std::string> unescapedCells_;
};

} // namespace

std::size_t RecordSplitter::splitArffRecords(std::string_view text, bool isFinalChunk, const RecordVisitor& visitor) {
    for (std::size_t startOffset = 0; startOffset < text.size(); ++line_) {
        const std::size_t endOffset = std::min(text.find_first_of("\r\n", startOffset), text.size());
        if (!isFinalChunk && endOffset + 1 >= text.size())
            return startOffset;
        const std::string_view line = text.substr(startOffset, endOffset - startOffset);
        const StringList values = splitArffLine(line, dialect_.separator == TextDialect::whitespace);
        if (const std::vector<std::string_view> cells(values.begin(), values.end()); !cells.empty())
            visitor({cells, line, line_, line_});
        startOffset = endOffset + (text.substr(endOffset).starts_with("\r\n") ? 2 : 1);
    }
    return text.size();
}

std::size_t RecordSplitter::splitRecords(std::string_view text, bool isFinalChunk, const RecordVisitor& visitor) {
    if (dialect_.isArff)
        return splitArffRecords(text, isFinalChunk, visitor);
    CellScanner scanner(text, isFinalChunk, dialect_);
    while (scanner.offset < text.size()) {
        const std::size_t startOffset = scanner.offset;
        if (!scanner.scanRecord())
            return startOffset;
        if (!std::ranges::all_of(scanner.cells, &std::string_view::empty))
            visitor({scanner.cells, text.substr(startOffset, scanner.offset - startOffset), line_,
                     line_ + scanner.embeddedNewlineCount});
        line_ += 1 + scanner.embeddedNewlineCount;
        scanner.offset += text.substr(scanner.offset).starts_with("\r\n") ? 2 : 1;
    }
    return text.size();
}

TextFile::TextFile(const Path& path, FileRole role) : file_(std::make_unique<InputFile>(path, role)) {}
TextFile::TextFile(std::unique_ptr<ByteStream> stream) : file_(std::move(stream)) {}

TextFile::~TextFile() = default;

std::string TextFile::readChunk() {
    std::string bytes = file_->read(1 << 18);
    if (!std::exchange(hasStarted_, true)) {
        const auto bomEncoding = QStringConverter::encodingForData(bytes);
        if (bomEncoding == QStringConverter::Utf8)
            bytes.erase(0, std::string_view("\ufeff").size());
        else if (bomEncoding)
            decoder_ = std::make_unique<QStringDecoder>(*bomEncoding);
    }
    if (decoder_)
        bytes = QString(decoder_->decode(bytes)).toStdString();
    if (bytes.find('\0') != std::string::npos)
        throwInputError(
            DiagnosticCode::UnsupportedFormat,
            "the file contains a NUL byte, but must be delimited text, ARFF, .xlsx, NPY or NPZ; save it as CSV");
    return bytes;
}

void TextFile::forEachRecord(std::string filePrefix, TextDialect dialect, const RecordVisitor& visitor,
                             const std::function<void(double)>& reportProgress) {
    RecordSplitter splitter(dialect);
    std::string pending = std::move(filePrefix);
    std::size_t incompleteRecordSize = 0;
    for (std::string chunk = readChunk(); !chunk.empty(); chunk = readChunk()) {
        pending += chunk;
        // Defer splitting until `pending` reaches 2 × `incompleteRecordSize`, to avoid rescanning the record per chunk.
        if (pending.size() < 2 * incompleteRecordSize)
            continue;
        pending.erase(0, splitter.splitRecords(pending, false, visitor));
        incompleteRecordSize = pending.size();
        if (reportProgress)
            reportProgress(file_->getReadFraction());
    }
    splitter.splitRecords(pending, true, visitor);
}

} // namespace gac
