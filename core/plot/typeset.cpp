#include "core/plot/typeset.h"

#include "core/base/text.h"

namespace gac {
namespace {

constexpr std::size_t notFound = std::string_view::npos;

std::optional<std::string_view> findTexSymbol(std::string_view name) {
    static const std::map<std::string_view, std::string_view> symbols{
        {"alpha", "α"}, {"beta", "β"},  {"gamma", "γ"},   {"delta", "δ"},   {"epsilon", "ε"}, {"varepsilon", "ε"},
        {"zeta", "ζ"},  {"eta", "η"},   {"theta", "θ"},   {"iota", "ι"},    {"kappa", "κ"},   {"lambda", "λ"},
        {"mu", "μ"},    {"nu", "ν"},    {"xi", "ξ"},      {"omicron", "ο"}, {"pi", "π"},      {"rho", "ρ"},
        {"sigma", "σ"}, {"tau", "τ"},   {"upsilon", "υ"}, {"phi", "ϕ"},     {"varphi", "φ"},  {"chi", "χ"},
        {"psi", "ψ"},   {"omega", "ω"}, {"Gamma", "Γ"},   {"Delta", "Δ"},   {"Theta", "Θ"},   {"Lambda", "Λ"},
        {"Xi", "Ξ"},    {"Pi", "Π"},    {"Sigma", "Σ"},   {"Upsilon", "Υ"}, {"Phi", "Φ"},     {"Psi", "Ψ"},
        {"Omega", "Ω"}, {"ell", "ℓ"},   {"times", "×"},   {"cdot", "·"},    {"pm", "±"},      {"le", "≤"},
        {"leq", "≤"},   {"ge", "≥"},    {"geq", "≥"},     {"ne", "≠"},      {"approx", "≈"},  {"sim", "∼"},
        {"infty", "∞"}, {"to", "→"},    {"nabla", "∇"},   {"partial", "∂"}, {"sum", "∑"},     {"sqrt", "√"},
        {"log", "log"}, {"mathrm", ""}, {"text", ""}};
    const auto found = symbols.find(name);
    return found == symbols.end() ? std::nullopt : std::optional(found->second);
}

/// Returns the length in bytes of the UTF-8 character or TeX command at the start of `markup`.
std::size_t getTokenLength(std::string_view markup) {
    const auto continuesToken = [&](char c) {
        return markup[0] == '\\' ? (c | 0x20) >= 'a' && (c | 0x20) <= 'z' : (c & 0xc0) == 0x80;
    };
    return std::find_if_not(markup.begin() + 1, markup.end(), continuesToken) - markup.begin();
}

/// Returns the length in bytes of the brace group at the start of `markup`, or 0 if there is none.
std::size_t getBraceGroupLength(std::string_view markup) {
    int depth = 0;
    for (std::size_t i = 0; markup.starts_with('{') && i < markup.size(); ++i) {
        depth += int(markup[i] == '{') - int(markup[i] == '}');
        if (depth == 0)
            return i + 1;
    }
    return 0;
}

/// Returns the length in bytes of the $…$ formula at the start of `markup`, or 0 if there is none. Prices such as "$5
/// or $10" are not formulas.
std::size_t getFormulaLength(std::string_view markup) {
    const std::size_t end = markup.starts_with('$') ? markup.find('$', 1) : notFound;
    if (end == notFound || end == 1 || markup[1] == ' ' || markup[end - 1] == ' ')
        return 0;
    return markup.find_first_of("0123456789", end) == end + 1 ? 0 : end + 1;
}

enum class MarkupContext { PlainText, Formula, Script };

std::string convertMarkup(std::string_view markup, MarkupContext context) {
    std::string output;
    while (!markup.empty()) {
        std::size_t length = getTokenLength(markup);
        const std::string_view token = markup.substr(0, length), rest = markup.substr(length);
        const bool inFormula = context != MarkupContext::PlainText,
                   startsScript = (token == "_" || token == "^") && context != MarkupContext::Script;
        if (const std::size_t formulaLength = inFormula ? 0 : getFormulaLength(markup); formulaLength > 0) {
            length = formulaLength;
            output += convertMarkup(markup.substr(1, formulaLength - 2), MarkupContext::Formula);
        } else if (startsScript && (getBraceGroupLength(rest) > 0 || (inFormula && !rest.empty()))) {
            const std::string_view script = rest.substr(0, std::max(getBraceGroupLength(rest), getTokenLength(rest)));
            length += script.size();
            output += concat(token == "_" ? subscriptMarker : superscriptMarker,
                             convertMarkup(script, MarkupContext::Script), baselineMarker);
        } else if (token == "\\" && rest.find_first_of("$_^{}%") == 0) {
            output += markup[length++];
        } else if (const auto symbol = token[0] == '\\' ? findTexSymbol(token.substr(1)) : std::nullopt;
                   symbol && (inFormula || !symbol->empty())) {
            output += *symbol;
        } else if (inFormula && token == "-") {
            output += "−";
        } else if (!inFormula || (token != "{" && token != "}")) {
            // Use non-breaking spaces in a subscript or superscript, so that it is not split across lines.
            output += context == MarkupContext::Script && token == " " ? "\u00a0" : token;
        }
        markup.remove_prefix(length);
    }
    return output;
}

} // namespace

std::string typesetLabel(std::string_view markup) {
    // `markup` is truncated to `maxMarkupLength` bytes, which exceeds the length of any label that fits on a page.
    constexpr std::size_t maxMarkupLength = 2000;
    return convertMarkup(markup.substr(0, maxMarkupLength), MarkupContext::PlainText);
}

std::string stripScriptMarkers(std::string label) {
    for (const std::string_view marker : {subscriptMarker, superscriptMarker, baselineMarker})
        for (std::size_t offset = 0; (offset = label.find(marker, offset)) != notFound;)
            label.erase(offset, marker.size());
    return label;
}

} // namespace gac
