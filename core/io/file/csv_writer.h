#pragma once

#include "core/base/text.h"

namespace gac {

/// Builds UTF-8 CSV text with commas and decimal points, independent of the locale. Numbers round-trip exactly.
class CsvWriter {
public:
    /// Appends `number` to the current row. NaN is written as an empty cell.
    CsvWriter& operator<<(double number) { return appendCell(std::isnan(number) ? "" : formatExactNumber(number)); }
    CsvWriter& operator<<(const std::optional<double>& number) { return number ? *this << *number : appendCell(""); }

    CsvWriter& operator<<(std::string_view value) {
        // A spreadsheet evaluates a cell that starts with =, +, -, @, tab or CR as a formula. A leading apostrophe
        // prevents the evaluation.
        const bool isFormula = value.find_first_of("=+-@\t\r") == 0;
        if (!isFormula && value.find_first_of(",;\"\n\r\t") == std::string_view::npos)
            return appendCell(value);
        appendCell(isFormula ? "\"'" : "\"");
        for (const char c : value)
            text_.append(c == '"' ? 2 : 1, c);
        text_ += '"';
        return *this;
    }

    void endRow() {
        text_ += '\n';
        isRowEmpty_ = true;
        rowOffset_ = text_.size();
    }

    std::string_view getCurrentRow() const { return std::string_view(text_).substr(rowOffset_); }

    std::string takeText() { return std::move(text_); }

private:
    CsvWriter& appendCell(std::string_view cell) {
        if (!std::exchange(isRowEmpty_, false))
            text_ += ',';
        text_ += cell;
        return *this;
    }

    std::string text_;
    std::size_t rowOffset_ = 0;
    bool isRowEmpty_ = true;
};

} // namespace gac
