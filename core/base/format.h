#pragma once

#include "core/base/text.h"

#include <fmt/format.h>

namespace gac {

/// Formats `pattern` with the type-erased `arguments` for formatText(). This function is not inline, so that fmt's
/// formatter is compiled only once.
std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments);

template <class>
using FormatArgument = std::string;

/// Returns `pattern` with each `{}` replaced by the next element of `values`, converted to a string by concat(). The
/// number of placeholders is checked at compile time.
template <class... Values>
std::string formatText(fmt::format_string<FormatArgument<Values>...> pattern, const Values&... values) {
    const auto formatStrings = [&](const auto&... strings) {
        return formatArguments(pattern, fmt::make_format_args(strings...));
    };
    return formatStrings(concat(values)...);
}

} // namespace gac
