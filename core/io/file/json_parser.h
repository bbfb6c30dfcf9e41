#pragma once

#include <nlohmann/json.hpp>

namespace gac {

using Json = nlohmann::ordered_json;

/// Parses `text` as JSON with comments. Throws an InputError for invalid syntax, a duplicate key, a nesting depth above
/// 20, or an object with more than 1000 keys.
Json parseJson(std::string_view text);

} // namespace gac
