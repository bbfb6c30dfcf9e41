#pragma once

#include "core/base/types.h"

namespace gac {

enum class DecimalSeparator { Point, Comma };

/// Parses `cell` as a number with the decimal separator `decimal`. Accepts thousands separators, a currency or percent
/// sign, a Unicode dash as the minus sign, accounting parentheses, "nan" and "inf".
std::optional<double> parseCellNumber(std::string_view cell, DecimalSeparator decimal);

/// Parses `cell` as an ISO 8601 date, optionally with slashes or a time, and returns days since 1970. A time without a
/// time zone is interpreted as UTC.
std::optional<double> parseCellDate(std::string_view cell);

/// Returns whether `cell` is empty, a common missing-value marker such as "NA" (case-insensitive), or a spreadsheet
/// error value.
bool isMissingMarker(std::string_view cell);

/// Returns whether `cell`, the first cell of a line, starts with # and is not a spreadsheet error value such as #N/A or
/// #DIV/0!.
bool startsComment(std::string_view cell);

/// Returns a canonical form of `token` that ignores case, repeated whitespace, Unicode compatibility variants and a
/// trailing period. Invalid UTF-8 is not case-folded or normalized, because its encoding is unknown.
std::string normalizeSpelling(std::string_view token);

/// Returns `bytes` with invalid UTF-8 sequences replaced by U+FFFD, for use in names and messages.
std::string sanitizeUtf8(std::string_view bytes);

} // namespace gac
