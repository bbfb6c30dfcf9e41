#pragma once

#include "core/base/types.h"

namespace gac {

/// Writes `message` and a newline to standard error.
void printToStderr(const std::string& message);

/// Calls initializeProcess(), runs `program` and prints any exception to standard error. Returns the exit status: 0 for
/// success, 2 for an InputError and 1 for other exceptions.
int runAndGetExitStatus(const std::function<void()>& program);

} // namespace gac
