#include "core/platform/process.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/platform/system.h"

#include <unistd.h>

namespace gac {

void printToStderr(const std::string& message) {
    const std::string line = message + '\n'; // Call write() once, so that no UTF-8 sequence is split.
    std::ignore = write(STDERR_FILENO, line.data(), line.size());
}

int runAndGetExitStatus(const std::function<void()>& program) {
    const auto reportFailure = [](const char* cause, int status) {
        printToStderr(concat("gac-explorer: ", cause));
        showErrorBoxIfNoStderr(cause);
        return status;
    };
    initializeProcess();
    try {
        program();
        return 0;
    } catch (const std::bad_alloc&) {
        return reportFailure("not enough memory: an allocation failed with std::bad_alloc", 1);
    } catch (const InputError& error) {
        return reportFailure(error.what(), 2);
    } catch (const std::exception& error) {
        return reportFailure(error.what(), 1);
    }
}

} // namespace gac
