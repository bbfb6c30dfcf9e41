#pragma once

#include "core/base/diagnostic.h"

#include <stdexcept>

namespace gac {

/// An exception that carries a Diagnostic. what() returns its message and hint.
class DiagnosticError : public std::runtime_error {
public:
    explicit DiagnosticError(Diagnostic diagnostic)
        : std::runtime_error(diagnostic.formatReason()),
          diagnostic_(std::make_shared<const Diagnostic>(std::move(diagnostic))) {}
    DiagnosticError(DiagnosticCode code, std::string message, std::string hint = {})
        : DiagnosticError(Diagnostic{code, std::move(message), std::move(hint)}) {}

    const Diagnostic& diagnostic() const { return *diagnostic_; }

private:
    std::shared_ptr<const Diagnostic> diagnostic_; // A shared pointer keeps the copy constructor non-throwing.
};

/// Thrown when user input is invalid. The message names the invalid key, option or file.
class InputError : public DiagnosticError {
public:
    using DiagnosticError::DiagnosticError;
};

/// Thrown when an input file does not exist. The GUI uses `path()` to prompt for the file's new location.
class MissingFileError : public InputError {
public:
    explicit MissingFileError(Path path)
        : InputError(DiagnosticCode::FileNotFound, path.string() + ": no such file"), path_(std::move(path)) {}

    const Path& path() const { return path_; }

private:
    Path path_;
};

/// Thrown when a measure cannot be computed. The diagnostic is reported as the reason for the missing value.
class MeasureUnavailableError : public DiagnosticError {
public:
    using DiagnosticError::DiagnosticError;
};

/// Thrown to unwind a cancelled task. It does not derive from std::exception, so error handlers do not catch it.
struct CancelledError {};

/// Returns the diagnostic of `exception` if it is a DiagnosticError. Otherwise, builds a diagnostic from the type and
/// message of `exception`.
inline Diagnostic getDiagnostic(const std::exception& exception) {
    if (const auto* error = dynamic_cast<const DiagnosticError*>(&exception))
        return error->diagnostic();
    if (dynamic_cast<const std::bad_alloc*>(&exception))
        return {DiagnosticCode::InsufficientMemory, "not enough memory: an allocation failed (std::bad_alloc)"};
    return {DiagnosticCode::Unclassified, exception.what()};
}

} // namespace gac
