#include "core/io/table/delimited_file.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/io/file/file_kind.h"

#include <cassert>

namespace gac {

DelimitedFile::DelimitedFile(const Path& path, const Settings& settings)
    : worksheet_(detectFileKind(path) == FileKind::Workbook
                     ? std::optional(readWorksheet(path, settings.getValueOr(keys::sheet)))
                     : std::nullopt),
      file_(worksheet_ ? std::move(worksheet_->csv) : std::make_unique<InputFile>(path)), path_(path) {
    constexpr std::size_t minPrefixSize = 300'000, maxPrefixSize = 1 << 26;
    const double preambleLineCount =
        std::max(settings.getValueOr(keys::firstLine), settings.getValueOr(keys::headerLine));
    double lineCount = 0;
    bool isWholeFile = false, isInArffHeader = false;
    while (!isWholeFile && filePrefix_.size() < maxPrefixSize &&
           (lineCount < preambleLineCount + 8 || filePrefix_.size() < minPrefixSize || isInArffHeader)) {
        const std::string chunk = file_.readChunk();
        lineCount += double(std::max(std::ranges::count(chunk, '\n'), std::ranges::count(chunk, '\r')));
        isInArffHeader = toLowerCase(chunk).find("\n@attribute") != std::string::npos;
        isWholeFile = chunk.empty();
        filePrefix_ += chunk;
    }
    layout_ = inferLayout(filePrefix_, isWholeFile,
                          worksheet_ ? settings.copyWithOverrides({{keys::separator, "comma"}}) : settings);
    if (!worksheet_)
        return;
    layout_.sheet = worksheet_->name;
    if (!settings.hasKey(keys::sheet) && !worksheet_->otherSheetNames.empty())
        layout_.warnings.push_back({DiagnosticCode::InferredLayout,
                                    formatText("Read the sheet {} and ignored {}", quoteText(layout_.sheet),
                                               formatQuotedList(worksheet_->otherSheetNames)),
                                    "set data.sheet to select another sheet", keys::sheet});
}

StringList DelimitedFile::getFirstLines(std::size_t maxLineCount) const {
    constexpr std::size_t maxLineLength = 300;
    StringList lines;
    for (std::string_view remaining = filePrefix_; !remaining.empty() && lines.size() < maxLineCount;) {
        const std::size_t end = std::min(remaining.find_first_of("\r\n"), remaining.size());
        lines.push_back(sanitizeUtf8(remaining.substr(0, std::min(end, maxLineLength))));
        remaining.remove_prefix(std::min(remaining.size(), end + (remaining.substr(end).starts_with("\r\n") ? 2 : 1)));
    }
    return lines;
}

const std::vector<TextColumn>& DelimitedFile::columns() const {
    if (layout_.error)
        throw InputError(layout_.error.copyWithPrefix(concat(path_, ": ")));
    return layout_.columns;
}

Diagnostics DelimitedFile::forEachRow(const RecordVisitor& visitor, const std::function<void(double)>& reportProgress) {
    assert(std::ranges::is_sorted(layout_.skipLines));
    const std::size_t columnCount = columns().size();
    StringList header; // Rows equal to `header` are skipped, because concatenated files repeat the header.
    Index commentedRowCount = 0, firstCommentedLine = 0, footerLineCount = 0, weightedRowCount = 0;
    StringList skippedLines;
    const auto isComment = [&](const TextRecord& record) {
        const std::string_view line = trimWhitespace(record.text);
        if (layout_.dialect.isArff || !line.starts_with('#') || !startsComment(record.cells[0]))
            return false;
        const bool hasRowWidth = record.cells.size() == columnCount;
        if (hasRowWidth && !layout_.readsHashLinesAsRows && commentedRowCount++ == 0)
            firstCommentedLine = record.line;
        return !hasRowWidth || !layout_.readsHashLinesAsRows;
    };
    const auto processRecord = [&](TextRecord record) {
        if (record.line == layout_.headerLine && !parseCellNumber(record.cells.back(), DecimalSeparator::Point))
            header.assign(record.cells.begin(), record.cells.end());
        footerLineCount += layout_.lastLine > 0 && record.line > layout_.lastLine;
        if (record.line < layout_.firstLine || footerLineCount > 0 || std::ranges::equal(record.cells, header) ||
            isComment(record))
            return;
        if (std::ranges::binary_search(layout_.skipLines, double(record.line))) {
            const auto label = std::ranges::find_if_not(record.cells, &std::string_view::empty);
            skippedLines.push_back(
                concat(record.line, label == record.cells.end() ? "" : " (" + quoteText(sanitizeUtf8(*label)) + ')'));
            return;
        }
        if (const std::string_view weight = record.cells.back();
            layout_.dialect.isArff && record.cells.size() == columnCount + 1 && weight.starts_with('{')) {
            weightedRowCount += parseNumber(trimWhitespace(weight.substr(1, weight.size() - 2))) != 1;
            record.cells = record.cells.first(columnCount);
        }
        while (record.cells.size() > columnCount && record.cells.back().empty())
            record.cells = record.cells.first(record.cells.size() - 1);
        if (record.cells.size() != columnCount)
            throwInputError(DiagnosticCode::MalformedFile,
                            formatText("line {} has {}, but the table has {}; the line starts with {}. Every row must "
                                       "have 1 cell per column. Correct the line, or check "
                                       "data.separator, data.first_line and data.last_line",
                                       record.line, formatCount(std::ssize(record.cells), "cell"),
                                       formatCount(Index(columnCount), "column"),
                                       quoteText(sanitizeUtf8(record.cells[0]))));
        visitor(record);
    };
    file_.forEachRecord(std::move(filePrefix_), layout_.dialect, processRecord, reportProgress);
    Diagnostics warnings = layout_.warnings;
    if (commentedRowCount > 0)
        warnings.push_back({DiagnosticCode::InferredLayout,
                            formatText("Skipped {} starting with #, first on line {}",
                                       formatCount(commentedRowCount, "row"), firstCommentedLine),
                            "set data.hash_lines=rows to read such lines as data",
                            keys::hashLines,
                            {{"Read as data", keys::hashLines, "rows"}}});
    if (footerLineCount > 0)
        warnings.push_back(
            {DiagnosticCode::InferredLayout,
             formatText("Skipped {} after line {} as a footer", formatCount(footerLineCount, "line"), layout_.lastLine),
             "set data.last_line to change where the data ends", keys::lastLine});
    if (!skippedLines.empty())
        warnings.push_back(
            {DiagnosticCode::SummaryRow,
             formatText("Skipped {} {}", skippedLines.size() == 1 ? "line" : "lines", formatList(skippedLines)),
             "data.skip_lines lists totals, means and other rows to skip",
             keys::skipLines,
             {{"Read as data", keys::skipLines, std::vector<double>()}}});
    if (weightedRowCount > 0)
        warnings.push_back({DiagnosticCode::IgnoredWeights,
                            formatText("The instance weights of {} are ignored, so every row has weight 1",
                                       formatCount(weightedRowCount, "row"))});
    return warnings;
}

} // namespace gac
