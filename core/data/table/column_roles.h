#pragma once

#include "core/data/table/column_values.h"

namespace gac {

enum class ColumnRole { Number, Category, Excluded };

/// The role of a table column and the reason for it.
struct ColumnUsage {
    ColumnRole role = ColumnRole::Number;
    std::string reason;     ///< The reason that the column is excluded or its role is uncertain, such as "row labels".
    bool isInferred = true; ///< Whether `role` is inferred rather than specified by a setting.
    /// Whether a numeric column contains text, which is an error if the column is used.
    bool hasUnexpectedText = false;
};

/// Returns the role of `column` in `table` according to the rules in docs/own-data.md. `dropsRows` is true if rows with
/// missing values are dropped.
ColumnUsage inferColumnRole(const ColumnValues& column, const RawTable& table, bool dropsRows);

/// Properties of a column's values in the training file that suggest an identifier.
struct IdentifierTraits {
    /// Whether all values are integers other than dates or durations. If false, all other flags are false.
    bool isInteger = false;
    bool isUnique = false;   ///< Whether at least 95% of the values are distinct.
    bool isCounter = false;  ///< Whether the values are distinct and span at most 1.1 times the row count.
    bool isMonotone = false; ///< Whether the values are strictly increasing or strictly decreasing.
    double minValue = 0;
};
IdentifierTraits computeIdentifierTraits(const ColumnValues& column, const RawTable& table);

/// Returns whether `name` is typical of an identifier, such as "id", "patient_id" or "Case no".
bool isIdentifierName(const std::string& name);

/// Returns whether `name` contains a time-related token, such as "year" or "timestamp". A time column can be unique and
/// monotone without being an identifier.
bool isTimeName(const std::string& name);

/// Returns whether the values of `column` map one-to-one to the classes of `target`, as "alive" does to "survived".
/// Such a column leaks the target.
bool duplicatesTargetClasses(const ColumnValues& column, const ColumnValues& target);

/// Returns whether the rows of each class of `target` are contiguous in the training file of `table`.
bool isSortedByClass(const ColumnValues& target, const RawTable& table);

} // namespace gac
