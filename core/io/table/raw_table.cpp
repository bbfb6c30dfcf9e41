#include "core/io/table/raw_table.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/io/file/file_kind.h"
#include "core/io/table/delimited_file.h"
#include "core/io/table/npz_table.h"
#include "core/io/table/summary_rows.h"
#include "core/math/split.h"
#include "core/platform/resource_limits.h"

#include <unordered_map>

namespace gac {
namespace {

constexpr std::size_t exampleCount = 5, maxTableColumnCount = 1'000'000;

/// Returns `warning` unchanged for Split::Train. For Split::Test, prefixes the message and removes the quick fixes,
/// which would change how the training file is read.
Diagnostic adaptWarningToSplit(const Diagnostic& warning, Split split) {
    if (split == Split::Train)
        return warning;
    return {warning.code, formatText("In the test file: {}", warning.message),
            "set data.test_layout to change the test file's layout", keys::testLayout};
}

class TableBuilder {
public:
    explicit TableBuilder(const std::function<void(double)>& reportProgress) : reportProgress_(reportProgress) {}

    /// Appends the rows of `path`, and returns the keys that reproduce its layout without inference.
    Settings appendFile(const Path& path, const Settings& settings) {
        const bool isTest = !table_.path.empty();
        Path& tablePath = isTest ? table_.testPath : table_.path;
        tablePath = path_ = path;
        groupColumn_ = settings.getValueOr(keys::groupColumn);
        const std::size_t initialRowCount = table_.rowCount();
        const FileKind kind = detectFileKind(path);
        Diagnostics warnings = diagnoseInapplicableKeys(kind, settings);
        Settings layout;
        if (isLineBased(kind)) {
            DelimitedFile file(path, settings);
            appendDiagnostics(warnings, appendTextRows(file));
            layout = file.layout().toSettings();
        } else if (kind == FileKind::Npy) {
            appendArrays({{"", openNpy(path, NonFinitePolicy::Allow)}});
        } else {
            NpzTable npz = openNpzTable(path, settings);
            appendDiagnostics(warnings, npz.warnings);
            layout.set(keys::arrays, appendNpzArrays(npz));
        }
        if (table_.rowCount() == initialRowCount)
            throwInputError(DiagnosticCode::InvalidData,
                            "the file has a header but no data rows; a table requires at least 1");
        table_.testRowCount = isTest ? table_.rowCount() - initialRowCount : 0;
        for (const Diagnostic& warning : warnings)
            table_.warnings.push_back(adaptWarningToSplit(warning, isTest ? Split::Test : Split::Train));
        return layout;
    }

    RawTable buildTable() {
        // Remove the empty unnamed columns that trailing separators produce.
        std::erase_if(table_.columns, [](const RawColumn& column) {
            return !column.hasName && column.tokens.empty() &&
                   std::ranges::all_of(column.numbers, [](double value) { return std::isnan(value); });
        });
        return std::move(table_);
    }

private:
    /// Maps one column's tokens to their IDs while the file is read.
    struct TokenDictionary {
        std::unordered_map<std::string, int> ids;
        std::size_t nonTimeCount = 0;
        bool isUnlimited = false;
    };

    [[noreturn]] void throwInputError(DiagnosticCode code, const std::string& message) const {
        throw InputError(code, formatText("{}: {}", path_, message));
    }

    bool isFirstFile() const { return table_.testPath.empty(); }

    void checkTableSize(double rowCount, double columnCount) const {
        if (columnCount > maxTableColumnCount)
            throwInputError(DiagnosticCode::LimitExceeded,
                            formatText("the table has {} columns, which exceeds the limit of {}", columnCount,
                                       maxTableColumnCount));
        if (rowCount * (columnCount + 1) > maxCellCount_)
            throwInputError(DiagnosticCode::LimitExceeded,
                            formatText("a table of {} rows and {} columns exceeds the memory limit of {} cells",
                                       rowCount, columnCount, std::floor(maxCellCount_ / 1e6) * 1e6));
    }

    /// Returns the table's column index for each of the current file's columns, named `originalNames`. The first file
    /// creates the columns.
    std::vector<std::size_t> matchColumns(const StringList& originalNames) {
        auto& columns = table_.columns;
        if (!isFirstFile() && originalNames.size() != columns.size())
            throwInputError(DiagnosticCode::InvalidData,
                            formatText("the test file has {}, but must have the same count as the training file, {}",
                                       formatCount(std::ssize(originalNames), "column"), columns.size()));
        const StringList names = makeUniqueNames(originalNames);
        std::unordered_map<std::string, std::size_t> indexByName;
        for (std::size_t j = 0; j < columns.size(); ++j)
            indexByName[normalizeSpelling(columns[j].name)] = j;
        std::vector<std::size_t> columnIndices;
        std::vector<bool> isMatched(names.size());
        for (std::size_t j = 0; j < names.size(); ++j) {
            throwIfCancelled();
            if (isFirstFile())
                columns.push_back({.name = names[j], .hasName = !originalNames[j].empty()});
            const bool matchesByPosition = isFirstFile() || originalNames[j].empty() || !columns[j].hasName;
            if (!matchesByPosition && !indexByName.contains(normalizeSpelling(names[j])))
                throwInputError(DiagnosticCode::InvalidData,
                                formatText("the test file's column {} is not in the training file; both files must "
                                           "have the same column names",
                                           quoteText(names[j])));
            columnIndices.push_back(matchesByPosition ? j : indexByName[normalizeSpelling(names[j])]);
            if (isMatched[columnIndices.back()])
                throwInputError(
                    DiagnosticCode::InvalidData,
                    formatText("test columns {} and {} both match training column {}; the mapping must be one-to-one",
                               quoteText(names[std::size_t(std::ranges::find(columnIndices, columnIndices.back()) -
                                                           columnIndices.begin())]),
                               quoteText(names[j]), quoteText(columns[columnIndices.back()].name)));
            isMatched[columnIndices.back()] = true;
        }
        dictionaries_.resize(columns.size());
        if (const ColumnLookup lookup(groupColumn_.empty() ? StringList() : names, "");
            isFirstFile() && lookup.hasColumn(groupColumn_))
            dictionaries_[lookup.getColumnIndex(groupColumn_, keys::groupColumn)].isUnlimited = true;
        return columnIndices;
    }

    static void addNumber(RawColumn& column, double value) {
        // Store every NaN with the same bit pattern, and convert −0 to +0.
        column.numbers.push_back(std::isnan(value) ? notANumber : value + 0.0);
    }

    void addToken(std::size_t columnIndex, std::string_view cell) {
        constexpr std::size_t maxTimeParseFailures = 100;
        RawColumn& column = table_.columns[columnIndex];
        TokenDictionary& dictionary = dictionaries_[columnIndex];
        const bool mayContainTimes =
            !column.isCategory && dictionary.nonTimeCount <= column.timeCount + column.dateCount + maxTimeParseFailures;
        const std::optional<CellTime> time = mayContainTimes ? parseCellTime(cell) : std::nullopt;
        if (time) {
            column.times.resize(column.numbers.size(), {notANumber, notANumber});
            column.times.push_back(*time);
            ++column.timeCount;
        } else if (mayContainTimes && !isMissingMarker(cell)) {
            ++dictionary.nonTimeCount;
        }
        // Non-time tokens have a limit of 2 × `maxTokenCount`, so they get distinct IDs even after times reach the
        // limit.
        const std::size_t tokenLimit = RawColumn::maxTokenCount * (column.timeCount > 0 && !time ? 2 : 1);
        int id = int(RawColumn::maxTokenCount);
        if (dictionary.isUnlimited || column.tokens.size() <= tokenLimit)
            id = dictionary.ids.try_emplace(std::string(cell), int(column.tokens.size())).first->second;
        if (id == std::ssize(column.tokens))
            column.tokens.push_back({std::string(cell), column.numbers.size(), 0});
        ++column.tokens[id].occurrenceCount;
        column.tokenIds.resize(column.numbers.size(), -1);
        column.tokenIds.push_back(id);
        column.numbers.push_back(notANumber);
    }

    /// Returns the element of `format.declaredValues` that matches `cell`, or an empty string for a missing-value
    /// marker.
    std::string_view resolveDeclaredValue(std::string_view cell, const TextColumn& format) const {
        const auto& declared = *format.declaredValues;
        if (declared.contains(cell) || std::isfinite(parseNumber(cell).value_or(notANumber)))
            return cell;
        if (isMissingMarker(cell))
            return {};
        const auto match = std::ranges::find(declared, normalizeSpelling(cell), normalizeSpelling);
        if (match == declared.end())
            throwInputError(DiagnosticCode::InvalidData,
                            formatText("line {}: {} is not among the declared values of {}: {}",
                                       table_.lineNumbers.back(), quoteText(sanitizeUtf8(cell)), quoteText(format.name),
                                       sanitizeUtf8(formatQuotedList(StringList(declared.begin(), declared.end())))));
        return *match;
    }

    void addCell(std::size_t columnIndex, std::string_view cell, const TextColumn& format) {
        RawColumn& column = table_.columns[columnIndex];
        if (format.declaredValues)
            cell = resolveDeclaredValue(cell, format);
        if (table_.rowCount() <= exampleCount)
            column.examples.emplace_back(cell.substr(0, 200));
        if (cell.empty()) {
            addNumber(column, notANumber);
        } else if (const auto days = parseCellDate(cell)) {
            addNumber(column, *days);
            ++column.dateCount;
        } else if (const auto value = format.parseValue(cell);
                   value && (std::isfinite(*value) || !format.declaredValues)) {
            addNumber(column, *value);
        } else {
            addToken(columnIndex, cell);
        }
    }

    Diagnostics appendTextRows(DelimitedFile& file) {
        const std::vector<TextColumn>& formats = file.columns();
        checkTableSize(1, double(formats.size()));
        StringList names;
        std::ranges::transform(formats, std::back_inserter(names), &TextColumn::name);
        const std::vector<std::size_t> columnIndices = matchColumns(names);
        if (isFirstFile()) {

            table_.hasHeader = file.layout().headerLine > 0;
            for (std::size_t j = 0; j < formats.size(); ++j) {
                table_.columns[j].isCategory = formats[j].declaredValues.has_value();
                table_.columns[j].dateOrder = formats[j].dateOrder;
                table_.columns[j].unit = sanitizeUtf8(formats[j].unit);
            }
        }
        const auto addRow = [&](const TextRecord& record) {
            throwIfCancelled();
            table_.lineNumbers.push_back(record.line);
            checkTableSize(double(table_.rowCount()), double(columnIndices.size()));
            for (std::size_t j = 0; j < columnIndices.size(); ++j)
                addCell(columnIndices[j], record.cells[j], formats[j]);
        };
        return file.forEachRow(addRow, reportProgress_);
    }

    /// Appends the arrays of `npz` to the table, and returns their names.
    StringList appendNpzArrays(NpzTable& npz) {
        StringList arrayNames;
        std::ranges::transform(npz.arrays, std::back_inserter(arrayNames), &NamedArray::name);
        // Clear the test array names to match columns by position, because X_test corresponds to X_train.
        if (!isFirstFile())
            std::ranges::for_each(npz.arrays, [](NamedArray& array) { array.name.clear(); });
        appendArrays(npz.arrays);
        return arrayNames;
    }

    void appendArrays(const std::vector<NamedArray>& arrays) {
        const Index rowCount = arrays[0].values->rows();
        Index columnCount = 0;
        for (const NamedArray& array : arrays)
            columnCount += array.values->cols();
        checkTableSize(double(table_.rowCount() + rowCount), double(columnCount));
        StringList names;
        for (const auto& [name, values] : arrays)
            for (Index j = 0; j < values->cols(); ++j)
                names.push_back(name.empty() || values->cols() == 1 ? sanitizeUtf8(name)
                                                                    : concat(sanitizeUtf8(name), ' ', j + 1));
        matchColumns(names);
        const Index batchSize = std::max<Index>(1, (1 << 18) / columnCount);
        forEachBlock(rowCount, batchSize, [&](IndexRange rowSpan) {
            auto column = table_.columns.begin();
            for (const NamedArray& array : arrays) {
                const Matrix block = array.values->readBlock(rowSpan, {0, array.values->cols()});
                for (const auto& values : block.colwise())
                    addNumbers(*column++, {values.data(), std::size_t(values.size())}, rowCount);
            }
            if (reportProgress_)
                reportProgress_(double(rowSpan.end()) / double(rowCount));
        });
        for (Index rowNumber = 1; rowNumber <= rowCount; ++rowNumber)
            table_.lineNumbers.push_back(rowNumber);
    }

    void addNumbers(RawColumn& column, std::span<const double> values, Index fileRowCount) const {
        throwIfCancelled();
        column.numbers.reserve(table_.rowCount() + fileRowCount);
        for (const double value : values) {
            if (column.examples.size() < exampleCount)
                column.examples.push_back(formatNumber(value, 6));
            addNumber(column, value);
        }
    }

    RawTable table_;
    Path path_;
    const std::function<void(double)>& reportProgress_;
    /// The cell count limit, at 32 bytes per cell for the raw value, unused vector capacity and the encoded copy.
    double maxCellCount_ = getFreeBytes() / 32;
    std::string groupColumn_;
    std::vector<TokenDictionary> dictionaries_;
};

/// Converts layout keys to the items of `data.test_layout`, such as "header_line=1".
StringList formatTestLayout(const Settings& layout) {
    StringList items;
    for (const auto& [key, value] : layout)
        items.push_back(concat(key.substr(dataPrefix.size()), '=', formatSettingValue(value)));
    return items;
}

Settings parseTestLayout(const StringList& items) {
    Settings layout;
    for (const std::string& item : items) {
        const std::size_t equalsOffset = item.find('=');
        const Parameter* parameter =
            findParameter(getLayoutParameters(), concat(dataPrefix, item.substr(0, equalsOffset)));
        if (!parameter || equalsOffset == std::string::npos)
            throw InputError(
                DiagnosticCode::InvalidValue,
                formatText("{} requires layout keys such as header_line=1, got {}", keys::testLayout, quoteText(item)));
        layout.set(parameter->key, parameter->parseValue(item.substr(equalsOffset + 1)));
    }
    return layout;
}

/// Returns the settings for reading the test file. Without `data.test_layout`, its layout is inferred separately, and
/// only the keys in `settings` that differ from the training file's inferred layout also apply to it.
Settings makeTestFileSettings(Settings settings) {
    if (settings.hasKey(keys::testLayout))
        return parseTestLayout(settings[keys::testLayout]);
    const Path path = settings[keys::path];
    const FileKind kind = detectFileKind(path);
    Settings inferredLayout;
    if (isLineBased(kind))
        inferredLayout = DelimitedFile(path, {}).layout().toSettings();
    for (const auto& [key, value] : inferredLayout)
        if (settings.hasKey(key) && settings.at(key) == value && key != keys::decimal)
            settings.erase(key);
    for (const AnyKey key : std::to_array<AnyKey>({keys::lastLine, keys::skipLines, keys::sheet}))
        settings.erase(key);
    const StringList arrays = detectFileKind(settings[keys::testPath]) == FileKind::Npz
                                  ? listNpzArrayNames(settings[keys::testPath])
                                  : StringList();
    const auto isInTestFile = [&](const std::string& name) { return std::ranges::count(arrays, name) > 0; };
    if (!std::ranges::all_of(settings.getValueOr(keys::arrays), isInTestFile))
        settings.erase(keys::arrays);
    return settings;
}

struct TableReadResult {
    RawTable table;
    PerSplit<Settings> layouts;
};

TableReadResult readTableFiles(const PerSplit<Settings>& settings, const std::function<void(double)>& reportProgress) {
    TableBuilder builder(reportProgress);
    PerSplit<Settings> layouts{builder.appendFile(settings.train[keys::path], settings.train)};
    if (const Path testPath = settings.train.getValueOr(keys::testPath); !testPath.empty())
        layouts.test = builder.appendFile(testPath, settings.test);
    TableReadResult result{builder.buildTable(), layouts};
    result.table.layout = layouts.train;
    if (result.table.testRowCount > 0)
        result.table.layout.set(keys::testLayout, formatTestLayout(layouts.test));
    return result;
}

Diagnostic makeSummaryRowWarning(const std::vector<double>& lines, const Settings& layout) {
    std::vector<double> allLines = layout[keys::skipLines];
    allLines.insert(allLines.end(), lines.begin(), lines.end());
    return {DiagnosticCode::SummaryRow,
            formatText("A total or other summary row is read as data: {} {}", lines.size() == 1 ? "line" : "lines",
                       formatSettingValue(lines)),
            "add the line number to data.skip_lines to skip the row",
            keys::skipLines,
            {{"Skip the line", keys::skipLines, allLines}}};
}

} // namespace

ColumnLookup RawTable::makeColumnLookup() const {
    StringList names;
    std::ranges::transform(columns, std::back_inserter(names), &RawColumn::name);
    return {std::move(names), path.string()};
}

std::string RawTable::formatRowLocation(std::size_t rowIndex) const {
    return formatText("{}, line {}", (isTestRow(rowIndex) ? testPath : path).string(), lineNumbers[rowIndex]);
}

RawTable readTable(const Settings& settings, const std::function<void(double)>& reportProgress) {
    PerSplit<Settings> fileSettings{
        settings, settings.getValueOr(keys::testPath).empty() ? Settings() : makeTestFileSettings(settings)};
    TableReadResult result = readTableFiles(fileSettings, reportProgress);
    bool mustReread = false;
    for (const Split split : {Split::Train, Split::Test}) {
        // Only delimited text and workbooks have data.skip_lines in their layout.
        if (!result.layouts[split].hasKey(keys::skipLines))
            continue;
        const std::vector<double> lines = findSummaryLines(result.table, split);
        Settings& splitSettings = fileSettings[split];
        if (!lines.empty() && !splitSettings.hasKey(keys::skipLines) && splitSettings.getValueOr(keys::lastLine) == 0) {
            splitSettings.set(keys::skipLines, lines);
            mustReread = true;
        } else if (!lines.empty()) {
            result.table.warnings.push_back(
                adaptWarningToSplit(makeSummaryRowWarning(lines, result.layouts[split]), split));
        }
    }
    if (mustReread) {
        result = {};
        result = readTableFiles(fileSettings, reportProgress);
    }
    return std::move(result.table);
}

} // namespace gac
