#include "core/io/array/matrix_file.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/io/array/array_file.h"
#include "core/io/file/file_kind.h"
#include "core/io/table/column_names.h"
#include "core/io/table/delimited_file.h"

#include <cassert>

namespace gac {
namespace {

/// Converts the rows of a text file to doubles. Only the first column can be inferred to contain row labels.
class TextMatrixReader {
public:
    TextMatrixReader(const Path& path, const Settings& settings) : path_(path), file_(path, settings) {
        StringList names;
        for (const TextColumn& column : file_.columns())
            names.push_back(column.name);
        isIgnored_.resize(names.size());
        // Build the ColumnLookup only if data.ignore or data.numbers is set, because a file can have 1e6 columns.
        if (settings.hasKey(keys::ignore) || settings.hasKey(keys::numbers)) {
            const ColumnLookup lookup(makeUniqueNames(names), path.string());
            isIgnored_ = lookup.makeColumnMask(settings, keys::ignore);
            isFirstColumnExplicit_ = isIgnored_[0] || lookup.makeColumnMask(settings, keys::numbers)[0];
        }
    }

    /// Returns whether the first column was read as data but contains only consecutive row indices. Call read() first.
    bool isFirstColumnRowIndex() const {
        const Index minRowCount = file_.layout().headerLine > 0 ? 4 : 10;
        return !isFirstColumnExplicit_ && !hasRowLabels_ && sequentialLabelCount_ == rowCount_ &&
               rowCount_ >= minRowCount && rowValues_.size() > 1;
    }

    MatrixFile read(bool forceRowLabels = false) {
        hasRowLabels_ = forceRowLabels;
        auto temporaryFile = std::make_unique<TemporaryFile>();
        double firstLabel = 0;
        Diagnostics warnings = file_.forEachRow([&](const TextRecord& record) {
            if (rowCount_ == 0)
                detectExcludedColumns(record);
            parseRow(record);
            const double label = rowValues_.empty() ? -1 : rowValues_[0];
            if (rowCount_ == 0 && label == 1)
                firstLabel = 1;
            sequentialLabelCount_ += label == firstLabel + double(rowCount_);
            ++rowCount_;
            temporaryFile->append(viewAsBytes(std::span(rowValues_)));
        });
        if (rowValues_.empty())
            file_.throwInputError(
                DiagnosticCode::InvalidData,
                formatText("the matrix must have at least 1 row and 1 numeric column, got {} and 0 columns",
                           formatCount(rowCount_, "row")));
        const Index headerLine = file_.layout().headerLine;
        warnings.insert(warnings.begin(),
                        {DiagnosticCode::InferredLayout,
                         headerLine > 0
                             ? formatText("Read {} of {}, with the header on line {}", formatCount(rowCount_, "row"),
                                          formatCount(std::ssize(rowValues_), "number"), headerLine)
                             : formatText("Read {} of {}, with no header", formatCount(rowCount_, "row"),
                                          formatCount(std::ssize(rowValues_), "number"))});
        if (hasRowLabels_)
            warnings.push_back({DiagnosticCode::ExcludedColumn, "Column 1 is excluded because it contains row labels",
                                "list the column in data.numbers to include it", keys::numbers});
        return {openTemporaryArray(std::move(temporaryFile), rowCount_, std::ssize(rowValues_), path_.string()),
                warnings};
    }

private:
    void detectExcludedColumns(const TextRecord& firstRecord) {
        const TextColumn& column = file_.columns()[0];
        const bool hasRowLabelName =
            file_.layout().headerLine > 0 && (column.name.empty() || isRowLabelName(column.name));
        startsWithText_ = !column.parseValue(firstRecord.cells[0]) && !isMissingMarker(firstRecord.cells[0]);
        hasRowLabels_ = !isFirstColumnExplicit_ && firstRecord.cells.size() > 1 &&
                        (hasRowLabels_ || hasRowLabelName || startsWithText_);
        hasTrailingSeparator_ = firstRecord.cells.size() > 1 && firstRecord.cells.back().empty();
    }

    void parseRow(const TextRecord& record) {
        const auto throwCellError = [&](std::size_t j, const char* message) {
            file_.throwInputError(DiagnosticCode::InvalidData,
                                  formatText("line {}, column {}: {} {}", record.line, j + 1,
                                             quoteText(sanitizeUtf8(record.cells[j])), message));
        };
        const std::vector<TextColumn>& columns = file_.columns();
        const std::size_t endColumn = columns.size() - hasTrailingSeparator_;
        if (hasRowLabels_ && startsWithText_ && columns[0].name.empty() && columns[0].parseValue(record.cells[0]))
            throwCellError(
                0, "is a number, but the first row has text in this column; correct the file, or list the column in "
                   "data.ignore");
        if (hasTrailingSeparator_ && !record.cells[endColumn].empty())
            throwCellError(endColumn,
                           "is beyond the last column of the first row; all rows must have the same column count");
        rowValues_.clear();
        for (std::size_t j = hasRowLabels_; j < endColumn; ++j) {
            if (isIgnored_[j])
                continue;
            const auto value = columns[j].parseValue(record.cells[j]);
            if (!value || !std::isfinite(*value))
                throwCellError(j, "is not a finite number; every matrix element must be finite");
            rowValues_.push_back(*value);
        }
    }

    Path path_;
    DelimitedFile file_;
    std::vector<bool> isIgnored_;
    bool isFirstColumnExplicit_ = false, startsWithText_ = false, hasRowLabels_ = false, hasTrailingSeparator_ = false;
    Index rowCount_ = 0, sequentialLabelCount_ = 0;
    std::vector<double> rowValues_;
};

MatrixFile openTextMatrix(const Path& path, const Settings& settings) {
    TextMatrixReader reader(path, settings);
    MatrixFile file = reader.read();
    return reader.isFirstColumnRowIndex() ? TextMatrixReader(path, settings).read(true) : file;
}

/// Concatenates block sources with equal row counts horizontally.
class ColumnConcatenation : public BlockSource {
public:
    using Parts = std::vector<std::shared_ptr<const BlockSource>>;

    ColumnConcatenation(Parts parts, Index columnCount)
        : BlockSource(parts[0]->rows(), columnCount), parts_(std::move(parts)) {
        assert(std::ranges::all_of(parts_, [this](const auto& part) { return part->rows() == this->rows(); }));
    }

    Matrix readBlock(IndexRange rows, IndexRange cols) const override {
        assert(rows.start >= 0 && rows.end() <= this->rows());
        assert(cols.start >= 0 && cols.end() <= this->cols());
        Matrix block(rows.size, cols.size);
        Index offset = 0;
        for (const auto& part : parts_) {
            const Index start = std::max(cols.start, offset), end = std::min(cols.end(), offset + part->cols());
            if (start < end)
                block.middleCols(start - cols.start, end - start) =
                    part->readBlock(rows, {start - offset, end - start});
            offset += part->cols();
        }
        return block;
    }

private:
    Parts parts_;
};

/// Concatenates the arrays in `data.arrays` horizontally. The key is required if `path` has more than 1 array, because
/// the arrays could be either per-layer gradients or gradients and their labels.
std::shared_ptr<const BlockSource> concatenateNpzArrays(const Path& path, const Settings& settings) {
    const StringList names = settings.getValueOr(keys::arrays, listNpzArrayNames(path));
    if (names.empty() || (names.size() > 1 && !settings.hasKey(keys::arrays)))
        throw InputError(DiagnosticCode::MissingSetting,
                         formatText("{} contains the arrays {}; set data.arrays to the arrays to concatenate and "
                                    "measure (required unless the file has exactly 1 array)",
                                    path.string(), sanitizeUtf8(formatQuotedList(listNpzArrayNames(path)))));
    ColumnConcatenation::Parts parts;
    Index columnCount = 0;
    for (const NamedArray& array : openNpzArrays(path, names, NonFinitePolicy::Reject))
        columnCount += parts.emplace_back(array.values)->cols();
    return parts.size() == 1 ? parts[0] : std::make_shared<ColumnConcatenation>(parts, columnCount);
}

} // namespace

MatrixFile openMatrix(const Path& path, const Settings& settings) {
    const FileKind kind = detectFileKind(path);
    MatrixFile file;
    if (isLineBased(kind))
        file = openTextMatrix(path, settings);
    else
        file.values =
            kind == FileKind::Npy ? openNpy(path, NonFinitePolicy::Reject) : concatenateNpzArrays(path, settings);
    std::ranges::copy(diagnoseInapplicableKeys(kind, settings), std::back_inserter(file.warnings));
    if (!isLineBased(kind) && (settings.hasKey(keys::ignore) || settings.hasKey(keys::numbers)))
        throw InputError(DiagnosticCode::ConflictingSettings,
                         formatText("{}: data.ignore and data.numbers apply only to text files, got {}; remove the "
                                    "columns from the array instead",
                                    path,
                                    settings.hasKey(keys::ignore) ? "data.ignore=" + settings.getText(keys::ignore)
                                                                  : "data.numbers=" + settings.getText(keys::numbers)));
    return file;
}

} // namespace gac
