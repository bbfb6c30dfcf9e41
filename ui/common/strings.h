#pragma once

#include "core/base/types.h"

#include <QString>

namespace gac {

inline QString toQString(std::string_view text) {
    return QString::fromUtf8(text.data(), qsizetype(text.size()));
}

inline Path toPath(const QString& name) {
    return name.toStdString();
}

/// Returns `text` as an escaped rich-text tooltip, so that Qt wraps it and does not interpret it as HTML.
inline QString escapeToolTip(std::string_view text) {
    return text.empty() ? QString() : "<qt>" + toQString(text).toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

/// Escapes each & in `text`, which buttons and menus would interpret as a mnemonic.
inline QString escapeMnemonics(std::string_view text) {
    return toQString(text).replace('&', "&&");
}

/// Capitalizes the first letter of `text`, unless the first word is a key or a path. Core messages start in lower case
/// because the command line prefixes them with "gac-explorer: ".
inline std::string capitalizeMessage(std::string text) {
    const std::string_view firstWord = std::string_view(text).substr(0, text.find(' '));
    if (!firstWord.empty() && firstWord[0] >= 'a' && firstWord[0] <= 'z' &&
        firstWord.find_first_of("./_") == std::string_view::npos)
        text[0] = char(text[0] - 'a' + 'A');
    return text;
}

} // namespace gac
