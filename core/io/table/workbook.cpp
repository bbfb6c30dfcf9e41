#include "core/io/table/workbook.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/io/file/zip_file.h"
#include "core/io/table/cell_parsing.h"
#include "core/platform/resource_limits.h"
#include "core/platform/thread_pool.h"

#include <QDateTime>
#include <QDir>
#include <QRegularExpression>
#include <QXmlStreamReader>

namespace gac {
namespace {

class StringStream : public ByteStream {
public:
    StringStream(std::string name, std::string bytes) : ByteStream(std::move(name)), bytes_(std::move(bytes)) {}

    std::size_t readInto(std::span<char> buffer) override {
        const std::size_t byteCount = bytes_.copy(buffer.data(), buffer.size(), offset_);
        offset_ += byteCount;
        return byteCount;
    }

    double getReadFraction() const override { return double(offset_) / double(bytes_.size() + 1); }

private:
    std::string bytes_;
    std::size_t offset_ = 0;
};

enum class NumberStyle { Plain, Date, Time };

/// Classifies the number format `formatId`. `formatCode` is empty for the built-in formats of ECMA-376.
NumberStyle classifyNumberFormat(int formatId, QString formatCode) {
    const auto isWithin = [&](int low, int high) { return formatId >= low && formatId <= high; };
    if (formatCode.isEmpty()) {
        if (isWithin(18, 21) || isWithin(32, 33) || isWithin(45, 47))
            return NumberStyle::Time;
        return isWithin(14, 22) || isWithin(27, 36) || isWithin(50, 58) ? NumberStyle::Date : NumberStyle::Plain;
    }
    static const QRegularExpression literals(R"("[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general)"), dateField("[yd]"),
        timeField("[hs]");
    formatCode = formatCode.toLower().remove(literals);
    return formatCode.contains(dateField)   ? NumberStyle::Date
           : formatCode.contains(timeField) ? NumberStyle::Time
                                            : NumberStyle::Plain;
}

/// The non-empty cells of a sheet, in row-major order.
struct SheetCells {
    struct Entry {
        Index row, column; ///< The one-based row and column numbers of the cell.
        std::string value;
    };

    /// Returns whether at least 3 rows have at least 2 non-empty cells each.
    bool containsTable() const {
        std::set<Index> rows;
        for (std::size_t i = 1; i < entries.size() && rows.size() < 3; ++i)
            if (entries[i].row == entries[i - 1].row)
                rows.insert(entries[i].row);
        return rows.size() == 3;
    }

    std::vector<Entry> entries;
};

class WorkbookReader {
public:
    explicit WorkbookReader(const Path& path) : path_(path), zip_(path) {
        const StringList members = zip_.listMembers();
        const auto workbook =
            std::ranges::find_if(members, [](const std::string& name) { return name.ends_with("workbook.xml"); });
        if (workbook == members.end())
            zip_.throwInputError(DiagnosticCode::MalformedFile,
                                 "the file is not an .xlsx workbook: the required member workbook.xml is missing");
        readSheetList(*workbook, readRelationships(workbook->substr(0, workbook->rfind('/') + 1)));
    }

    Worksheet readSheet(const std::string& name) {
        StringList visibleNames;
        for (const SheetEntry& sheet : sheets_)
            if (sheet.isVisible)
                visibleNames.push_back(sheet.name);
        std::string selectedName;
        SheetCells cells;
        for (const SheetEntry& sheet : sheets_) {
            if (cells.containsTable() ||
                (name.empty() ? !sheet.isVisible : normalizeSpelling(sheet.name) != normalizeSpelling(name)))
                continue;
            if (SheetCells candidate = readCells(sheet); cells.entries.empty() || candidate.containsTable()) {
                cells = std::move(candidate);
                selectedName = sheet.name;
            }
        }
        if (selectedName.empty())
            throw InputError(name.empty() ? DiagnosticCode::InvalidData : DiagnosticCode::UnknownName,
                             formatText("{} has no {}{}", path_,
                                        name.empty() ? "worksheet that is visible; at least 1 is required"
                                                     : "sheet named " + quoteText(name),
                                        formatSuggestion(name, visibleNames)));
        std::erase(visibleNames, selectedName);
        return {selectedName, visibleNames, std::make_unique<StringStream>(path_.string(), formatCsv(cells))};
    }

private:
    struct SheetEntry {
        std::string name, member;
        bool isVisible;
    };

    void checkMemoryLimit(double byteCount) const {
        if (byteCount > maxBytes_)
            throw InputError(DiagnosticCode::LimitExceeded,
                             formatText("{}: the decompressed workbook requires at least {}, which exceeds the memory "
                                        "limit of {}; save the table as CSV",
                                        path_, formatByteCount(byteCount), formatByteCount(maxBytes_)));
    }

    /// Calls `visitor` at the start of each XML element of `member`.
    void forEachElement(const std::string& member, const std::function<void(QXmlStreamReader&)>& visitor) {
        zip_.openMember(member);
        TemporaryFile decompressedFile;
        double byteCount = 0;
        for (std::string bytes = zip_.read(1 << 16); !bytes.empty(); bytes = zip_.read(1 << 16)) {
            checkMemoryLimit(byteCount += double(bytes.size()));
            decompressedFile.append(bytes);
        }
        QFile file(decompressedFile.flushAndGetPath());
        if (!file.open(QIODevice::ReadOnly))
            zip_.throwInputError(
                DiagnosticCode::UnreadableFile,
                formatText("the decompressed temporary file cannot be opened: {}", file.errorString().toStdString()));
        QXmlStreamReader xml(&file);
        while (!xml.atEnd()) {
            throwIfCancelled();
            if (xml.readNext() == QXmlStreamReader::StartElement)
                visitor(xml);
        }
        if (xml.hasError())
            zip_.throwInputError(DiagnosticCode::MalformedFile,
                                 formatText("the workbook is corrupt: invalid XML on line {}: {}", xml.lineNumber(),
                                            xml.errorString().toStdString()));
    }

    /// Reads the shared strings and the styles, and returns a map from each worksheet's relationship ID to its zip
    /// member name.
    std::map<QString, std::string> readRelationships(const std::string& directory) {
        std::map<QString, std::string> sheetMembers;
        std::string stringsMember, stylesMember;
        forEachElement(directory + "_rels/workbook.xml.rels", [&](QXmlStreamReader& xml) {
            const QXmlStreamAttributes attributes = xml.attributes();
            const QString target = attributes.value("Target").toString(), type = attributes.value("Type").toString();
            const std::string member =
                QDir::cleanPath(target.startsWith('/') ? target.mid(1) : QString::fromStdString(directory) + target)
                    .toStdString();
            if (type.endsWith("/worksheet"))
                sheetMembers[attributes.value("Id").toString()] = member;
            else if (type.endsWith("/sharedStrings"))
                stringsMember = member;
            else if (type.endsWith("/styles"))
                stylesMember = member;
        });
        if (zip_.hasMember(stringsMember))
            forEachElement(stringsMember, [&](QXmlStreamReader& xml) {
                if (xml.name() == u"si")
                    sharedStrings_.push_back(readRichText(xml).toStdString());
            });
        if (zip_.hasMember(stylesMember))
            readStyles(stylesMember);
        return sheetMembers;
    }

    void readSheetList(const std::string& member, const std::map<QString, std::string>& sheetMembers) {
        forEachElement(member, [&](QXmlStreamReader& xml) {
            const QXmlStreamAttributes attributes = xml.attributes();
            if (const QStringView flag = attributes.value("date1904");
                xml.name() == u"workbookPr" && (flag == u"1" || flag == u"true"))
                epoch_ = {1904, 1, 1};
            for (const QXmlStreamAttribute& attribute : attributes)
                if (const QString id = attribute.value().toString();
                    xml.name() == u"sheet" && attribute.name() == u"id" && sheetMembers.contains(id))
                    sheets_.push_back({attributes.value("name").toString().toStdString(), sheetMembers.at(id),
                                       !attributes.value("state").endsWith(u"hidden", Qt::CaseInsensitive)});
        });
    }

    void readStyles(const std::string& member) {
        std::map<int, QString> formatCodes;
        forEachElement(member, [&](QXmlStreamReader& xml) {
            const bool listsFormats = xml.name() == u"numFmts", listsStyles = xml.name() == u"cellXfs";
            for (; (listsFormats || listsStyles) && xml.readNextStartElement(); xml.skipCurrentElement()) {
                const int formatId = xml.attributes().value("numFmtId").toInt();
                if (listsFormats)
                    formatCodes[formatId] = xml.attributes().value("formatCode").toString();
                else
                    styles_.push_back(classifyNumberFormat(formatId, formatCodes[formatId]));
            }
        });
    }

    /// Returns the concatenated text runs of the current element of `xml`, excluding phonetic guides.
    static QString readRichText(QXmlStreamReader& xml) {
        QString result;
        for (int depth = 1; depth > 0;) {
            if (!xml.readNextStartElement())
                --depth;
            else if (xml.name() == u"t")
                result += xml.readElementText();
            else if (xml.name() == u"r")
                ++depth;
            else
                xml.skipCurrentElement();
        }
        return result;
    }

    std::string formatNumericCell(const QString& value, std::size_t styleIndex) const {
        constexpr double millisecondsPerDay = 864e5, maxSerial = 3e6;
        const NumberStyle style = styleIndex < styles_.size() ? styles_[styleIndex] : NumberStyle::Plain;
        const double serial = parseNumber(value.toStdString()).value_or(-1);
        if (style == NumberStyle::Plain || !(serial >= 0 && serial < maxSerial)) {
            // Append a zero to a `value` with exactly three decimals, so that its point is not parsed as a thousands
            // separator.
            const bool isAmbiguous =
                value.size() > 4 && value[value.size() - 4] == '.' && !value.contains('e', Qt::CaseInsensitive);
            return (isAmbiguous ? value + '0' : value).toStdString();
        }
        const qint64 milliseconds = std::llround(serial * millisecondsPerDay);
        const QDateTime time = epoch_.startOfDay(Qt::UTC).addMSecs(milliseconds);
        // A `serial` of 1e4 days or more is a date, even if the cell is formatted as a time.
        if (style == NumberStyle::Time && serial < 1e4)
            return concat(milliseconds / 3'600'000, time.toString(":mm:ss.z").toStdString());
        return (serial == std::trunc(serial) ? time.date().toString(Qt::ISODate) : time.toString(Qt::ISODateWithMs))
            .toStdString();
    }

    std::string readCellValue(QXmlStreamReader& xml, const SheetEntry& sheet) const {
        const QXmlStreamAttributes attributes = xml.attributes();
        const QStringView type = attributes.value("t");
        QString value;
        bool hasFormula = false;
        while (xml.readNextStartElement()) {
            hasFormula = hasFormula || xml.name() == u"f";
            if (xml.name() == u"v")
                value = xml.readElementText();
            else if (xml.name() == u"is")
                value = readRichText(xml);
            else
                xml.skipCurrentElement();
        }
        if (hasFormula && value.isEmpty() && type != u"str")
            throw InputError(DiagnosticCode::InvalidData,
                             formatText("{}: the formula in cell {} of {} has no saved result, which is required "
                                        "because formulas are not evaluated; open the workbook in a "
                                        "spreadsheet program, and save it",
                                        path_, attributes.value("r").toString().toStdString(), quoteText(sheet.name)));
        if (value.isEmpty())
            return {};
        if (type == u"s" && value.toULongLong() >= sharedStrings_.size())
            zip_.throwInputError(
                DiagnosticCode::MalformedFile,
                formatText("the workbook is corrupt: a shared string index must be less than {}, got {}",
                           sharedStrings_.size(), value.toULongLong()));
        if (type == u"s")
            return sharedStrings_[value.toULongLong()];
        if (type == u"b")
            return value == "0" ? "FALSE" : "TRUE";
        return type.isEmpty() || type == u"n" ? formatNumericCell(value, attributes.value("s").toUInt())
                                              : value.toStdString();
    }

    SheetCells readCells(const SheetEntry& sheet) {
        constexpr Index maxRow = 1 << 20, maxColumn = 1 << 14; // The size limits of an .xlsx worksheet.
        SheetCells cells;
        Index row = 0, column = 0;
        double byteCount = 0;
        forEachElement(sheet.member, [&](QXmlStreamReader& xml) {
            if (xml.name() != u"row" && xml.name() != u"c")
                return;
            // An element without a reference such as "7" or "B7" follows the previous element.
            const QString reference = xml.attributes().value("r").toString();
            if (xml.name() == u"row") {
                row = std::clamp<Index>(reference.toLongLong(), row + 1, std::max(maxRow, row + 1));
                column = 0;
                return;
            }
            Index referencedColumn = 0;
            for (const QChar letter : reference.left(4))
                referencedColumn = letter >= 'A' && letter <= 'Z' ? 26 * referencedColumn + letter.unicode() - 'A' + 1
                                                                  : referencedColumn;
            column = std::max(std::min(referencedColumn, maxColumn), column + 1);
            if (std::string value = readCellValue(xml, sheet); !trimWhitespace(value).empty()) {
                checkMemoryLimit(byteCount += double(value.size() + sizeof(SheetCells::Entry)));
                cells.entries.push_back({std::max<Index>(row, 1), column, std::move(value)});
            }
        });
        return cells;
    }

    /// Returns `cells` as CSV text, without the empty columns.
    std::string formatCsv(const SheetCells& cells) const {
        std::map<Index, Index> columnIndices;
        for (const SheetCells::Entry& entry : cells.entries)
            columnIndices.try_emplace(entry.column);
        for (Index index = 0; auto& [column, columnIndex] : columnIndices)
            columnIndex = index++;
        std::string csv;
        Index line = 1;
        for (auto entry = cells.entries.begin(); entry != cells.entries.end();) {
            checkMemoryLimit(double(csv.size()));
            csv.append(entry->row - line, '\n');
            line = entry->row;
            Index index = 0;
            for (; entry != cells.entries.end() && entry->row == line; ++entry) {
                const Index nextIndex = std::max(columnIndices[entry->column], index);
                csv.append(nextIndex - index, ',').append(1, '"');
                index = nextIndex;
                for (const char c : entry->value)
                    csv.append(c == '"' ? 2 : 1, c == '\n' || c == '\r' ? ' ' : c);
                csv += '"';
            }
            csv.append(std::ssize(columnIndices) - 1 - index, ',');
        }
        return csv + '\n';
    }

    Path path_;
    ZipFile zip_;
    double maxBytes_ = getFreeBytes() / 8;
    QDate epoch_{1899, 12, 30};
    std::vector<SheetEntry> sheets_;
    StringList sharedStrings_;
    std::vector<NumberStyle> styles_;
};

} // namespace

Worksheet readWorksheet(const Path& path, const std::string& name) {
    return WorkbookReader(path).readSheet(name);
}

} // namespace gac
