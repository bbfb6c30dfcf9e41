#include "app/cli/commands.h"
#include "core/base/format.h"
#include "core/export/help_pages.h"
#include "core/study/presets.h"

namespace gac {

void runListCommand(const CommandLineOptions& options, const DisplayBackend&, AppContext&) {
    const StringList topics{"families", "measures", "presets", "parameters"};
    const std::string topic = options.files.size() == 1 ? options.files[0] : "";
    std::string lines;
    const auto appendLine = [&](std::string_view key, std::string_view description) {
        lines += concat(key, std::string(std::max<Index>(20 - std::ssize(key), 2), ' '), description, '\n');
    };
    if (topic == "families")
        for (const ModelFamily* family : getFamilies())
            appendLine(family->key, concat(family->label, ": ", family->formula));
    else if (topic == "measures")
        for (const Measure* measure : getMeasureRegistry())
            appendLine(measure->key, concat(measure->label, ": ", measure->formula));
    else if (topic == "presets")
        for (const Preset& preset : getPresets())
            appendLine(preset.key, preset.title);
    else if (topic == "parameters")
        lines = buildReferenceManual();
    else
        throw InputError(DiagnosticCode::InvalidValue,
                         formatText("list requires exactly one of these topics: {}; got {}", joinStrings(topics, ", "),
                                    quoteText(joinStrings(options.files, " "))));
    writeFile("-", lines);
}

} // namespace gac
