#include "core/base/error.h"
#include "core/base/format.h"
#include "core/io/table/arff.h"
#include "core/io/table/text_sample.h"
#include "core/platform/thread_pool.h"

namespace gac {
namespace {

using Row = TextSample::Row;

/// Scores the separator of `sample` on the rows in `lineRange`. The score increases with the fraction of rows that have
/// the modal cell count and with the fraction of numeric cells.
double scoreSeparator(const TextSample& sample, Interval lineRange) {
    constexpr std::size_t maxColumnCount = 50, maxRowCount = 200;
    double rowCount = 0, matchingRowCount = 0, numberCount = 0, examinedCellCount = 0;
    for (const Row& row : sample.rows) {
        rowCount += lineRange.contains(double(row.line));
        if (!lineRange.contains(double(row.line)) || row.cells.size() != sample.columnCount ||
            ++matchingRowCount > maxRowCount)
            continue;
        for (const std::string& cell : std::span(row.cells).first(std::min(sample.columnCount, maxColumnCount))) {
            numberCount += isNumberOrDate(cell) && (cell.find(' ') == std::string::npos || parseCellDate(cell));
            ++examinedCellCount;
        }
    }
    return matchingRowCount == 0 ? 0
                                 : (sample.columnCount > 1 ? 1 : 0.3) * matchingRowCount / rowCount *
                                       (1 + numberCount / examinedCellCount);
}

/// Returns whether `sample` is tab-separated and fewer than half of its rows have a cell with multiple numbers. If so,
/// selectBestSample() skips the whitespace separator, which also matches tabs.
bool isTabDelimited(const TextSample& sample) {
    const auto containsMultipleNumbers = [](const std::string& cell) {
        return !isNumberOrDate(cell) && std::ranges::count_if(splitString(cell, ' '), isNumberOrDate) > 1;
    };
    const auto hasMultiNumberCell = [&](const Row& row) {
        return std::ranges::any_of(row.cells, containsMultipleNumbers);
    };
    return sample.separator == '\t' && sample.columnCount > 1 &&
           2 * std::ranges::count_if(sample.rows, hasMultiNumberCell) < std::ssize(sample.rows);
}

std::string listCandidateSeparators(std::string_view filePrefix, const Settings& settings) {
    std::string requestedSeparator = settings.getValueOr(keys::separator);
    std::string separators;
    StringList names;
    for (const auto& [name, separator] : getNamedSeparators()) {
        const bool isPresent = filePrefix.find(separator) != std::string_view::npos ||
                               (separator == ' ' && filePrefix.find('\t') != std::string_view::npos);
        if (settings.hasKey(keys::separator) ? name == requestedSeparator : isPresent)
            separators += separator;
        names.push_back(name);
    }
    if (!separators.empty() || !settings.hasKey(keys::separator))
        return separators.empty() ? "," : separators;
    if (requestedSeparator.size() != 1 || requestedSeparator.find_first_of("\"\r\n") == 0)
        throw InputError(DiagnosticCode::InvalidValue,
                         formatText("data.separator must be a single character or one of {}, got {}",
                                    joinStrings(names, ", "), quoteText(requestedSeparator)));
    return requestedSeparator;
}

TextSample selectBestSample(std::string_view filePrefix, bool isWholeFile, const Settings& settings) {
    const Interval lineRange{settings.getNumberOr(keys::firstLine, double(settings.getValueOr(keys::headerLine) + 1)),
                             settings.getValueOr(keys::lastLine) > 0 ? settings.getNumber(keys::lastLine) : HUGE_VAL};
    std::optional<TextSample> best;
    double bestScore = -1;
    for (const char separator : listCandidateSeparators(filePrefix, settings)) {
        if (separator == TextDialect::whitespace && best && isTabDelimited(*best))
            continue;
        TextSample sample(filePrefix, isWholeFile, separator);
        std::erase_if(sample.rows, [&](const Row& row) { return double(row.line) > lineRange.high; });
        sample.inferColumnCount(lineRange);
        if (const double score = scoreSeparator(sample, lineRange); score > bestScore) {
            bestScore = score;
            best = std::move(sample);
        }
    }
    return std::move(*best);
}

/// Removes the trailing rows of `sample` whose only non-empty cell is multi-word text, such as a source citation.
/// Returns the last line number before those rows, or 0 if no row was removed.
Index removeFooterRows(TextSample& sample) {
    const auto isFooterRow = [&](const Row& row) {
        const auto tokens = splitString(row.cells[0], ' ');
        return sample.columnCount > 1 && !row.startsWithHash() && tokens.size() > 1 && !isNumberOrDate(row.cells[0]) &&
               2 * std::ranges::count_if(tokens, isNumberOrDate) <= std::ssize(tokens) &&
               std::ranges::all_of(std::span(row.cells).subspan(1), &std::string::empty);
    };
    const std::size_t initialRowCount = sample.rows.size();
    while (sample.rows.size() > 1 && isFooterRow(sample.rows.back()))
        sample.rows.pop_back();
    return sample.rows.size() < initialRowCount ? sample.rows.back().lastLine : 0;
}

/// Returns the unit suffix that follows the number in every cell of column `columnIndex`, and removes it from `rows`.
/// Returns an empty string if there is no common suffix.
std::string extractUnitSuffix(std::vector<Row>& rows, std::size_t columnIndex) {
    // Each entry holds a cell and the length of its numeric prefix.
    std::vector<std::pair<std::string*, std::size_t>> cells;
    for (Row& row : rows) {
        if (columnIndex >= row.cells.size() || isMissingMarker(row.cells[columnIndex]))
            continue;
        std::string& cell = row.cells[columnIndex];
        const std::size_t length = cell.find_last_of("0123456789") + 1;
        cells.emplace_back(&cell, length);
        if (length == cell.size() || cell.substr(length) != cells[0].first->substr(cells[0].second) ||
            isNumberOrDate(cell) || !isNumberOrDate(cell.substr(0, length)))
            return "";
    }
    if (cells.size() < 3)
        return "";
    std::string unit(trimWhitespace(cells[0].first->substr(cells[0].second)));
    for (const auto& [cell, length] : cells)
        cell->resize(length);
    return unit;
}

/// Sets `decimal` in each of `layout.columns` from the column's cells in `rows`, or from all columns if none of its
/// cells parses with exactly one DecimalSeparator.
void inferDecimalSeparators(const std::vector<Row>& rows, TextLayout& layout) {
    struct SeparatorEvidence {
        Index pointCount = 0, commaCount = 0;
        std::string ambiguousCell;
        Index line = 0;
    };
    std::vector<SeparatorEvidence> evidenceByColumn(layout.columns.size());
    SeparatorEvidence tableEvidence;
    for (const Row& row : rows) {
        throwIfCancelled();
        for (std::size_t j = 0; j < std::min(evidenceByColumn.size(), row.cells.size()); ++j) {
            if (row.cells[j].find_first_of(".,") == std::string::npos)
                continue;
            const auto pointValue = parseCellNumber(row.cells[j], DecimalSeparator::Point),
                       commaValue = parseCellNumber(row.cells[j], DecimalSeparator::Comma);
            for (SeparatorEvidence* evidence : {&evidenceByColumn[j], &tableEvidence}) {
                evidence->pointCount += pointValue && !commaValue;
                evidence->commaCount += commaValue && !pointValue;
            }
            if (pointValue && commaValue && evidenceByColumn[j].ambiguousCell.empty())
                evidenceByColumn[j] = {evidenceByColumn[j].pointCount, evidenceByColumn[j].commaCount, row.cells[j],
                                       row.line};
        }
    }
    for (std::size_t j = 0; j < evidenceByColumn.size() && !layout.error; ++j) {
        const SeparatorEvidence& columnEvidence = evidenceByColumn[j];
        const SeparatorEvidence& selectedEvidence =
            columnEvidence.pointCount + columnEvidence.commaCount > 0 ? columnEvidence : tableEvidence;
        layout.columns[j].decimal = selectedEvidence.commaCount > selectedEvidence.pointCount ? DecimalSeparator::Comma
                                                                                              : DecimalSeparator::Point;
        const bool isLikelyPoint =
            layout.dialect.separator != ';' && columnEvidence.ambiguousCell.find(',') == std::string::npos;
        const bool hasSingleConvention = (tableEvidence.pointCount > 0) != (tableEvidence.commaCount > 0);
        if (&selectedEvidence == &tableEvidence && !columnEvidence.ambiguousCell.empty() && !hasSingleConvention &&
            (!isLikelyPoint || tableEvidence.commaCount > 0))
            layout.error = {DiagnosticCode::AmbiguousDecimalMark,
                            formatText("line {}: the separator in {} may be a decimal separator or a thousands "
                                       "separator, so data.decimal must be set",
                                       columnEvidence.line, quoteText(columnEvidence.ambiguousCell)),
                            "set data.decimal to point or comma",
                            keys::decimal,
                            {{"Decimal point", keys::decimal, "point"}, {"Decimal comma", keys::decimal, "comma"}}};
    }
}

/// Sets `layout.columns`. The result depends only on the line numbers in `layout`, so inferred and explicit layout keys
/// produce identical columns.
void inferColumnFormats(TextSample sample, const Settings& settings, TextLayout& layout) {
    const auto headerRow = std::ranges::find(sample.rows, layout.headerLine, &Row::line);
    const std::optional<Row> header = headerRow == sample.rows.end() ? std::nullopt : std::optional(*headerRow);
    sample.inferColumnCount({double(layout.firstLine)});
    layout.readsHashLinesAsRows =
        settings.getValueOr(keys::hashLines, sample.hasHashPrefixedValues ? "rows" : "") == "rows";
    std::erase_if(sample.rows, [&](const Row& row) {
        return row.line < layout.firstLine || (row.startsWithHash() && !layout.readsHashLinesAsRows) ||
               (header && row.cells == header->cells) || std::ranges::binary_search(layout.skipLines, double(row.line));
    });
    if (sample.rows.empty()) {
        layout.error = {
            DiagnosticCode::InvalidData,
            header ? formatText("the file has a header on line {} but no data rows; a table requires at least 1",
                                layout.headerLine)
                   : formatText("the file has no data rows at or after line {}; a table requires at least 1",
                                layout.firstLine)};
        return;
    }
    const StringList names = header ? extractColumnNames(*header, sample) : StringList(sample.columnCount);
    if (layout.headerLine > 0 && (!header || names.empty()))
        layout.error = {DiagnosticCode::ConflictingSettings,
                        formatText("line {} cannot be the header because it has {} and the data rows have {}; the "
                                   "counts must match, so check "
                                   "data.header_line and data.separator",
                                   layout.headerLine, formatCount(header ? std::ssize(header->cells) : 0, "cell"),
                                   sample.columnCount)};
    const auto decimal = settings.getValueOr(keys::decimal, "auto");
    for (std::size_t j = 0; j < names.size(); ++j)
        layout.columns.push_back({sanitizeUtf8(names[j]),
                                  decimal == "comma" ? DecimalSeparator::Comma : DecimalSeparator::Point,
                                  extractUnitSuffix(sample.rows, j)});
    if (decimal == "auto")
        inferDecimalSeparators(sample.rows, layout);
}

} // namespace

bool isNumberOrDate(std::string_view cell) {
    return parseCellNumber(cell, DecimalSeparator::Point) || parseCellNumber(cell, DecimalSeparator::Comma) ||
           parseCellDate(cell);
}

TextSample::TextSample(std::string_view text, bool isWholeFile, char separator) : separator(separator) {
    RecordSplitter({separator}).splitRecords(text, isWholeFile, [&](const TextRecord& record) {
        throwIfCancelled();
        rows.push_back({{record.cells.begin(), record.cells.end()}, record.line, record.lastLine});
    });
}

void TextSample::inferColumnCount(Interval lineRange) {
    // Examine only the last `maxTailRowCount` rows, because titles and comments precede the table.
    constexpr std::size_t maxTailRowCount = 20;
    const auto tailRows = std::span(rows).last(std::min(rows.size(), maxTailRowCount));
    const auto isHashPrefixedValue = [](const Row& row) {
        return row.startsWithHash() && row.cells[0].size() > 1 && row.cells[0][1] != ' ';
    };
    hasHashPrefixedValues = 4 * std::ranges::count_if(tailRows, isHashPrefixedValue) > 3 * std::ssize(tailRows);
    std::map<std::size_t, double> votes;
    for (const Row& row : rows)
        // A single-cell row has weight 0.3 instead of 1, because it may be a title.
        if (lineRange.contains(double(row.line)) && (hasHashPrefixedValues || !row.startsWithHash()))
            votes[row.cells.size()] += row.cells.size() > 1 ? 1 : 0.3;
    columnCount = 0;
    for (const auto& [cellCount, voteCount] : votes)
        if (columnCount == 0 || voteCount >= votes[columnCount])
            columnCount = cellCount;
}

TextLayout inferLayout(std::string_view filePrefix, bool isWholeFile, const Settings& settings) {
    const auto lastLine = Index(settings.getValueOr(keys::lastLine));
    std::vector<double> skipLines = settings.getValueOr(keys::skipLines);
    std::ranges::sort(skipLines);
    if (std::optional<TextLayout> arffLayout = parseArffHeader(filePrefix)) {
        arffLayout->lastLine = lastLine;
        arffLayout->skipLines = skipLines;
        for (const AnyKey key : std::to_array<AnyKey>({keys::separator, keys::headerLine, keys::firstLine}))
            if (settings.hasKey(key))
                arffLayout->warnings.push_back(
                    {DiagnosticCode::KeyWithoutEffect,
                     formatText("{} = {} has no effect: an ARFF file declares its own layout", key,
                                settings.getText(key)),
                     "", key});
        return *arffLayout;
    }
    TextSample sample = selectBestSample(filePrefix, isWholeFile, settings);
    TextLayout layout{.dialect = {sample.separator},
                      .lastLine = isWholeFile && !settings.hasKey(keys::lastLine) ? removeFooterRows(sample) : lastLine,
                      .skipLines = skipLines};
    if (trimWhitespace(filePrefix).empty())
        layout.error = {DiagnosticCode::MalformedFile, "the file is empty: expected at least 1 data row"};
    else if (sample.rows.empty() && !isWholeFile)
        layout.error = {DiagnosticCode::LimitExceeded,
                        "the first row exceeds the limit of 64 MB; save the data as NPY"};
    if (layout.error)
        return layout;
    inferHeaderAndFirstLine(sample, settings, layout);
    if (layout.firstLine <= layout.headerLine)
        layout.error = {DiagnosticCode::ConflictingSettings,
                        formatText("data.first_line must be greater than the header line {}, got {}", layout.headerLine,
                                   layout.firstLine)};
    else
        inferColumnFormats(std::move(sample), settings, layout);
    return layout;
}

} // namespace gac
