#include "core/export/help_pages.h"

#include "core/base/format.h"
#include "core/sweep/statistics/trend_analysis.h"

namespace gac {
namespace {

constexpr std::string_view notation =
    "K is the model's kernel on the n training rows, and K̄ is K scaled to a unit diagonal. Rows with K(x, x) = 0 are "
    "left out of K̄. S and S\\* map the training responses to the training and test predictions.";

std::string parameterTable(const Parameters& parameters) {
    std::string table = "| Key | Values | Default | Meaning |\n|---|---|---|---|\n";
    for (const Parameter& parameter : parameters) {
        const std::string usual = parameter.initial        ? valueText(*parameter.initial)
                                  : parameter.isRequired() ? "required"
                                                           : parameter.whenUnset;
        table += text("| `", parameter.key, "` | ", parameter.rule(), " | ", usual, " | ", parameter.help,
                      parameter.claim ? ' ' + claimText(*parameter.claim, parameter) : "", " |\n");
    }
    return table;
}

std::string familyPage(const Family& family) {
    Names lacking;
    for (const Measure* measure : allMeasures())
        if (!whyLacking(*measure, family).empty())
            lacking.push_back(text('`', measure->key, '`'));
    return formatText("`{}`\n\n{} It has no {}.\n\n{}", family.formula, family.help, joined(lacking, ", "),
                      parameterTable(family.parameters));
}

} // namespace

std::vector<HelpPage> helpPages() {
    std::vector<HelpPage> pages{{"Measures", "", "Notation", text(notation, '\n')}};
    for (const Measure* measure : allMeasures())
        pages.push_back({"Measures", std::string(measure->key), std::string(measure->label),
                         text("**", measure->fullName, ".** ", measure->meaning, "\n\n`", measure->formula, '`',
                              measure->help.empty() ? "" : "\n\n", measure->help, '\n')});
    Registry<Family> all = families();
    all.push_back(&runsFamily);
    for (const Family* family : all)
        pages.push_back({"Families", family->key, family->label, familyPage(*family)});
    for (const SourceKind* source : sourceKinds())
        pages.push_back({"Data sources", source->key, source->label,
                         text(source->help, "\n\n", parameterTable(source->parameters))});
    return pages;
}

HelpPage citationPage() {
    return {"Using it", "cite", "How to cite",
            "If you use GAC, please cite the paper that defines it:\n\n"
            "> Oskar Allerbo and Thomas B. Schön. A Rigorous, Tractable Measure of Model Complexity. arXiv:2605.21167, "
            "2026.\n\n"
            "```\n@misc{allerbo2026rigorous,\n"
            "  author        = {Allerbo, Oskar and Sch{\\\"o}n, Thomas B.},\n"
            "  title         = {A Rigorous, Tractable Measure of Model Complexity},\n"
            "  year          = {2026},\n"
            "  eprint        = {2605.21167},\n"
            "  archivePrefix = {arXiv},\n"
            "  primaryClass  = {stat.ML}\n}\n```\n\n"
            "To let others repeat your figures, name this program too: GAC Explorer " GAC_VERSION ".\n"};
}

std::string referenceManual() {
    std::string manual =
        "# Measures, families and data sources\n\n"
        "This page is the output of `gac-explorer list parameters`. Change the declarations, not the page.\n";
    std::string group;
    for (const HelpPage& page : helpPages()) {
        if (std::exchange(group, page.group) != page.group)
            manual += text("\n## ", group, '\n');
        manual += text("\n### ", page.title, page.key.empty() ? "" : " (`" + page.key + "`)", "\n\n", page.markdown);
    }
    return manual;
}

} // namespace gac
