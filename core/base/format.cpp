#include "core/base/format.h"

namespace gac {

std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments) {
    return fmt::vformat(pattern, arguments);
}

} // namespace gac
