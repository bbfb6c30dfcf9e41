#include "core/io/file/json_parser.h"

#include "core/base/error.h"
#include "core/base/format.h"

namespace gac {
namespace {

/// Rejects duplicate keys, nesting deeper than `maxDepth` and objects with more than `maxKeyCount` keys. nlohmann::json
/// would silently keep the last duplicate, and has no recursion limit.
class JsonValidator : public Json::json_sax_t {
public:
    bool null() override { return true; }
    bool boolean(bool) override { return true; }
    bool number_integer(number_integer_t) override { return true; }
    bool number_unsigned(number_unsigned_t) override { return true; }
    bool number_float(number_float_t, const string_t&) override { return true; }
    bool string(string_t&) override { return true; }
    bool binary(binary_t&) override { return true; }
    bool start_array(std::size_t size) override { return start_object(size); }
    bool end_array() override { return end_object(); }

    bool start_object(std::size_t) override {
        constexpr std::size_t maxDepth = 20;
        if (keysByDepth_.size() == maxDepth)
            throw InputError(
                DiagnosticCode::LimitExceeded,
                formatText("the JSON nesting depth exceeds the limit of {}, got at least {}", maxDepth, maxDepth + 1));
        keysByDepth_.emplace_back();
        return true;
    }

    bool end_object() override {
        keysByDepth_.pop_back();
        return true;
    }

    bool key(string_t& name) override {
        constexpr std::size_t maxKeyCount = 1000;
        if (!keysByDepth_.back().insert(name).second)
            throw InputError(DiagnosticCode::DuplicateName,
                             formatText("duplicate key {} in a JSON object; keys must be unique", quoteText(name)));
        if (keysByDepth_.back().size() > maxKeyCount)
            throw InputError(
                DiagnosticCode::LimitExceeded,
                formatText("a JSON object exceeds the limit of {} keys at the key {}", maxKeyCount, quoteText(name)));
        return true;
    }

    bool parse_error(std::size_t, const std::string&, const Json::exception& error) override {
        std::string detail = error.what();
        detail = detail.substr(detail.find(' ') + 1);
        throw InputError(DiagnosticCode::MalformedFile,
                         formatText("invalid JSON: {}", detail.substr(0, detail.find("; last read"))));
    }

private:
    std::vector<std::set<std::string>> keysByDepth_;
};

} // namespace

Json parseJson(std::string_view text) {
    constexpr bool strict = true, allowComments = true;
    if (trimWhitespace(text).empty())
        throw InputError(DiagnosticCode::MalformedFile, "the file is empty: expected a JSON document");
    JsonValidator validator;
    Json::sax_parse(text, &validator, Json::input_format_t::json, strict, allowComments);
    return Json::parse(text, nullptr, true, allowComments);
}

} // namespace gac
