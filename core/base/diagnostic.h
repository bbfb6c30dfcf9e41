#pragma once

#include "core/base/types.h"

namespace gac {

/// Identifies the cause of a diagnostic. Shard files store the numeric values, so append new enumerators.
enum class DiagnosticCode {
    None,
    Unclassified, ///< An exception other than DiagnosticError, or a Diagnostic read from a shard file of format 1 or 2.

    // Codes that explain a missing value or annotate a computed value.
    NotApplicable,
    TooFewSamples,
    InsufficientPrecision,
    InsufficientMemory,
    OutOfRange,
    ZeroKernel,
    TrainingDiverged,
    LossNotDecreasing,
    MissingRunData,
    UnreadableCheckpoint,
    SketchedGradients,

    // Codes for errors and warnings from loading a file.
    FileNotFound,
    KeyWithoutEffect,
    DataChanged,
    IncompleteData,
    InferredLayout,
    SummaryRow,
    ExcludedColumn,
    InferredColumnType,
    MissingValueCode,
    MissingValues,
    InvalidColumn,
    AmbiguousDecimalMark,
    AmbiguousDateOrder,
    IgnoredWeights,
    AsymmetricKernel,

    // Codes for properties of a dataset that can bias the test error.
    IdentifierFeature,
    DuplicateRows,
    TargetLeakage,
    ShuffledDates,
    RareClass,
    Outlier,
    UnseenTestClass,

    // Codes for model selection warnings.
    OptimumAtRangeEnd,
    WorseThanConstant,

    // Codes for invalid user input.
    InvalidValue,        ///< A key, option or field has the wrong type, or a value outside its domain.
    UnknownName,         ///< No key, option, column, preset or other item has the given name.
    DuplicateName,       ///< A key, name or item that must be unique occurs twice.
    MissingSetting,      ///< A required key, option or argument is absent.
    ConflictingSettings, ///< Settings or options that are each valid cannot be combined.
    LimitExceeded,       ///< A size or count exceeds a fixed limit, the memory limit or the dataset size.
    UnreadableFile,      ///< The operating system cannot read the path as a file.
    UnsupportedFormat,   ///< The file is of a type, version or variant that is not supported.
    MalformedFile,       ///< The file is empty, truncated, corrupt or syntactically invalid.
    InvalidData,         ///< The file is well formed, but its values or dimensions cannot be used.
    IncompatibleShards,  ///< The shards are not the complete set of one sweep from one build.
    UnwritableOutput,
    OutputOverwritesInput,
    IncompleteResults, ///< The sweep has not finished, or its results are outdated.
};

/// A change to one setting that resolves a diagnostic. The GUI offers the change as a button.
struct QuickFix {
    enum class Operation {
        Set,

        Multiply, ///< Sets the key to max(current value × `operand`, `minValue`).
    };

    std::string label, key;
    SettingValue operand;
    Operation operation = Operation::Set;
    double minValue = 0;

    bool operator==(const QuickFix&) const = default;
};

/// An error, a warning, or the reason for a missing value. Code branches on `code`, never on the text.
struct Diagnostic {
    DiagnosticCode code = DiagnosticCode::None;
    std::string message; ///< The description of the error or warning, without final punctuation.
    std::string hint;    ///< The suggested user action. Exported figures omit the hint.
    std::string key;     ///< The key of the related setting, or empty.
    std::vector<QuickFix> quickFixes;

    explicit operator bool() const { return code != DiagnosticCode::None; }
    bool operator==(const Diagnostic&) const = default;

    /// Returns `message` and `hint` in the format "message; hint", or only `message` if `hint` is empty.
    std::string formatReason() const { return hint.empty() ? message : message + "; " + hint; }
    /// Returns `message` and `hint` in the format "message (hint).", or "message." if `hint` is empty.
    std::string formatWarning() const { return hint.empty() ? message + '.' : message + " (" + hint + ")."; }

    /// Returns a copy whose message starts with `prefix`.
    Diagnostic copyWithPrefix(const std::string& prefix) const {
        Diagnostic prefixed = *this;
        prefixed.message.insert(0, prefix);
        return prefixed;
    }

    /// Returns whether `code` denotes a memory or checkpoint read failure, after which a retry may succeed.
    bool isTransient() const {
        return code == DiagnosticCode::InsufficientMemory || code == DiagnosticCode::UnreadableCheckpoint;
    }
};

using Diagnostics = std::vector<Diagnostic>;

inline void appendDiagnostics(Diagnostics& diagnostics, const Diagnostics& additions) {
    diagnostics.insert(diagnostics.end(), additions.begin(), additions.end());
}

inline bool containsCode(const Diagnostics& diagnostics, DiagnosticCode code) {
    return std::ranges::find(diagnostics, code, &Diagnostic::code) != diagnostics.end();
}

inline StringList formatWarnings(const Diagnostics& warnings) {
    StringList lines;
    std::ranges::transform(warnings, std::back_inserter(lines), &Diagnostic::formatWarning);
    return lines;
}

} // namespace gac
