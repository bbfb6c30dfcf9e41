#include "core/io/table/text_layout.h"

#include "core/base/text.h"

namespace gac {

std::optional<double> TextColumn::parseValue(std::string_view cell) const {
    if (!unit.empty() && cell.ends_with(unit))
        cell = trimWhitespace(cell.substr(0, cell.size() - unit.size()));
    return parseCellNumber(cell, decimal);
}

Settings TextLayout::toSettings() const {
    if (dialect.isArff)
        return {};
    const auto namedSeparator =
        std::ranges::find(getNamedSeparators(), dialect.separator, &std::pair<std::string, char>::second);
    Settings layout{{keys::headerLine, double(headerLine)},
                    {keys::firstLine, double(firstLine)},
                    {keys::lastLine, double(lastLine)},
                    {keys::skipLines, skipLines},
                    {keys::hashLines, readsHashLinesAsRows ? "rows" : "comments"}};
    if (sheet.empty())
        layout.set(keys::separator, namedSeparator != getNamedSeparators().end() ? namedSeparator->first
                                                                                 : std::string(1, dialect.separator));
    else
        layout.set(keys::sheet, sheet);
    const auto commaCount = std::ranges::count(columns, DecimalSeparator::Comma, &TextColumn::decimal);
    layout.set(keys::decimal, commaCount == 0 ? "point" : commaCount == std::ssize(columns) ? "comma" : "auto");
    return layout;
}

const std::vector<std::pair<std::string, char>>& getNamedSeparators() {
    static const std::vector<std::pair<std::string, char>> separators{
        {"tab", '\t'}, {"semicolon", ';'}, {"bar", '|'}, {"comma", ','}, {"blanks", TextDialect::whitespace}};
    return separators;
}

Parameter makeInferredParameter(AnyKey key, std::string label, std::string help, Parameter parameter) {
    parameter.key = key;
    parameter.label = std::move(label);
    if (parameter.isRequired())
        parameter.unsetDescription = "inferred";
    parameter.help = std::move(help);
    parameter.isParsingOption = true;
    return parameter;
}

const Parameters& getLayoutParameters() {
    static const Parameters parameters{
        makeInferredParameter(
            keys::separator, "Separator",
            "The column separator: tab, semicolon, bar, comma, blanks (any sequence of spaces and tabs), or "
            "any single character."),
        makeInferredParameter(keys::headerLine, "Header line",
                              "The line number of the column names; 0 if there is none.", {.domain = {0, 1e9}}),
        makeInferredParameter(keys::firstLine, "First row", "The line number of the first data row.",
                              {.domain = {1, 1e9}}),
        makeInferredParameter(keys::lastLine, "Last row",
                              "The line number of the last data row, before any footer; 0 for the end of the file.",
                              {.domain = {0, 1e9}}),
        makeInferredParameter(keys::skipLines, "Skipped rows",
                              "The line numbers of rows to skip, such as totals and means.", {.domain = {1, 1e9}}),
        makeInferredParameter(keys::hashLines, "Lines with #",
                              "Whether lines that start with # and have one cell per column are comments or data rows.",
                              {.choices = {"comments", "rows"}}),
        makeInferredParameter(keys::decimal, "Decimal mark",
                              "The decimal separator. Required only if values such as 1,234 are ambiguous in the file.",
                              {.defaultValue = "auto", .choices = {"auto", "point", "comma"}}),
        makeInferredParameter(keys::sheet, "Sheet",
                              "The worksheet to read from an .xlsx file. Its row numbers are used as line numbers.",
                              {.unsetDescription = "the first sheet that contains a table"}),
        makeInferredParameter(keys::arrays, "Arrays",
                              "The arrays of an NPZ file to concatenate horizontally, in order."),
        makeInferredParameter(
            keys::ignore, "Excluded columns",
            "Columns to exclude, by name. Unnamed columns are \"column 1\" and so on, and \"#3\" is the third column."),
        makeInferredParameter(
            keys::numbers, "Numbers",
            "Columns to read as numbers, even if they resemble row labels. Non-numeric cells are treated as "
            "missing values."),
    };
    return parameters;
}

} // namespace gac
