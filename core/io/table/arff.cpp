#include "core/io/table/arff.h"

#include "core/base/format.h"

namespace gac {
namespace {

bool isArffQuote(char c) {
    return c == '\'' || c == '"';
}

/// Removes a quoted string from the front of `line`, and returns its content.
std::string takeQuotedValue(std::string_view& line) {
    std::string value;
    std::size_t index = 1;
    for (; index < line.size() && line[index] != line[0]; ++index) {
        const bool isEscaped = line[index] == '\\' && index + 1 < line.size();
        const char c = line[isEscaped ? ++index : index];
        value += !isEscaped ? c : c == 'n' ? '\n' : c == 't' ? '\t' : c == 'r' ? '\r' : c;
    }
    line.remove_prefix(std::min(index + 1, line.size()));
    return value;
}

/// Removes a list in braces from the front of `line`, and returns the list including its braces.
std::string takeBracedList(std::string_view& line) {
    const std::string_view start = line;
    for (char previous = ','; !line.empty() && previous != '}';) {
        const char c = line[0];
        if (isArffQuote(c) && std::string_view("{, \t").find(previous) != std::string_view::npos)
            takeQuotedValue(line);
        else
            line.remove_prefix(1);
        previous = c;
    }
    return std::string(start.substr(0, start.size() - line.size()));
}

/// Parses an attribute declaration. `tokens` contains "@attribute", the name, the type and, for a date, its format.
TextColumn parseAttribute(std::span<const std::string_view> tokens) {
    TextColumn column{.name = sanitizeUtf8(tokens[1])};
    // Search all tokens for the value list, to tolerate an unquoted name that contains whitespace.
    const auto listToken =
        std::ranges::find_if(tokens.subspan(2), [](std::string_view token) { return token.starts_with('{'); });
    if (listToken != tokens.end()) {
        const std::string_view values = listToken->substr(1, listToken->size() - (listToken->ends_with('}') ? 2 : 1));
        const StringList declared = splitArffLine(values, splitArffLine(values, false).size() == 1);
        column.declaredValues.emplace(declared.begin(), declared.end());
    } else if (tokens.size() > 3 && toLowerCase(tokens[2]) == "date") {
        column.dateOrder = tokens[3].find('d') < tokens[3].find('M') ? DateOrder::DayFirst : DateOrder::MonthFirst;
    }
    return column;
}

} // namespace

StringList splitArffLine(std::string_view line, bool splitsAtWhitespace) {
    StringList values;
    for (line = trimWhitespace(line); !line.empty() && line[0] != '%'; line = trimWhitespace(line)) {
        if (isArffQuote(line[0])) {
            values.emplace_back(trimWhitespace(takeQuotedValue(line)));
        } else if (line[0] == '{') {
            values.push_back(takeBracedList(line));
        } else {
            const std::size_t end = std::min(line.find_first_of(splitsAtWhitespace ? ",%{ \t" : ",%{"), line.size());
            const std::string_view value = trimWhitespace(line.substr(0, end));
            values.emplace_back(value == "?" ? "" : value);
            line.remove_prefix(end);
        }
        if (line = trimWhitespace(line); line.starts_with(','))
            line.remove_prefix(1);
    }
    return values;
}

std::optional<TextLayout> parseArffHeader(std::string_view filePrefix) {
    if (!trimWhitespace(filePrefix).starts_with('@') && !trimWhitespace(filePrefix).starts_with('%'))
        return std::nullopt;
    TextLayout layout{.dialect = {',', true}, .firstLine = 0, .readsHashLinesAsRows = true};
    const auto setError = [&](DiagnosticCode code, const std::string& message, const char* hint) {
        layout.error = {code, message, hint};
    };
    bool isArff = false, isInHeader = true;
    const auto parseLine = [&](const TextRecord& record) {
        const std::string keyword = toLowerCase(record.cells[0]);
        if (!isInHeader)
            return;
        if (layout.firstLine > 0) { // The @data line has been read, so `record` is the first data row.
            isInHeader = false;
            if (trimWhitespace(record.text).starts_with('{'))
                setError(DiagnosticCode::UnsupportedFormat,
                         formatText("sparse ARFF files are not supported, got a sparse row on line {}", record.line),
                         "convert the file with Weka's filter SparseToNonSparse");
            else if (splitArffLine(record.text, false).size() < layout.columns.size())
                layout.dialect.separator = TextDialect::whitespace;
        } else if (!std::exchange(isArff, true)) {
            isArff = isInHeader = keyword == "@relation";
        } else if (keyword == "@attribute" && record.cells.size() > 1) {
            layout.columns.push_back(parseAttribute(record.cells));
        } else if (keyword == "@end") {
            setError(DiagnosticCode::UnsupportedFormat,
                     formatText("relational ARFF attributes are not supported, got @end on line {}", record.line),
                     "flatten the file with Weka's filter MultiInstanceToPropositional");
        } else if (keyword == "@data") {
            layout.firstLine = record.line + 1;
        }
    };
    RecordSplitter({TextDialect::whitespace, true}).splitRecords(filePrefix, true, parseLine);
    if (isArff && (layout.firstLine == 0 || layout.columns.empty()))
        setError(DiagnosticCode::MalformedFile,
                 formatText("an ARFF file requires @attribute lines and a @data line, got {} and {} @data line",
                            formatCount(std::ssize(layout.columns), "attribute"), layout.firstLine == 0 ? "no" : "a"),
                 "");
    return isArff ? std::optional(layout) : std::nullopt;
}

} // namespace gac
