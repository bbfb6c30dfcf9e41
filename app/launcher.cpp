// A package contains one complete build per x86-64 microarchitecture level. The launcher runs the build named by
// GAC_INSTRUCTION_SET or, by default, the highest level that the CPU supports.

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/platform/process.h"
#include "core/platform/system.h"

namespace gac {
namespace {

Path selectBuildDirectory() {
    const Path buildsDirectory = getExecutableDirectory() / GAC_BUILDS_FROM_BIN;
    StringList supportedLevels;
    for (const auto& [level, isSupported] :
         {std::pair<const char*, bool>{"x86-64-v4", __builtin_cpu_supports("x86-64-v4")},
          {"x86-64-v3", __builtin_cpu_supports("x86-64-v3")},
          {"x86-64", true}})
        if (isSupported && std::filesystem::exists(buildsDirectory / level))
            supportedLevels.emplace_back(level);
    if (supportedLevels.empty())
        throw std::runtime_error(
            concat(buildsDirectory,
                   ": no build for a supported instruction set (such as x86-64) found; reinstall the package"));
    const char* const requested = std::getenv("GAC_INSTRUCTION_SET");
    if (!requested || *requested == 0)
        return buildsDirectory / supportedLevels.front();
    if (std::ranges::count(supportedLevels, requested) == 0)
        throw InputError(DiagnosticCode::InvalidValue,
                         concat("GAC_INSTRUCTION_SET is ", quoteText(requested), ", but this machine supports only ",
                                joinStrings(supportedLevels, ", ")));
    return buildsDirectory / requested;
}

} // namespace
} // namespace gac

int main(int, char** argv) {
    return gac::runAndGetExitStatus([&] { gac::execProgram(gac::selectBuildDirectory() / GAC_LAUNCHED, argv); });
}
