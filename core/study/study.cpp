#include "core/study/study.h"

#include "core/base/format.h"

namespace gac {

template <>
std::vector<OptionName<Statistic>> getOptionNames() {
    return {{Statistic::Median, "median", "Median"}, {Statistic::Mean, "mean", "Mean"}};
}

template <>
std::vector<OptionName<QuantileBand>> getOptionNames() {
    return {{QuantileBand::Quartiles, "quartiles", "Quartiles"},
            {QuantileBand::Deciles, "deciles", "First and ninth deciles"},
            {QuantileBand::None, "none", "None"}};
}

template <>
std::vector<OptionName<AxisScale>> getOptionNames() {
    return {{AxisScale::Automatic, "automatic", "Automatic"},
            {AxisScale::Linear, "linear", "Linear"},
            {AxisScale::Log, "log", "Logarithmic"},
            {AxisScale::Logit, "stretched", "Logit scale"}};
}

template <>
std::vector<OptionName<Spacing>> getOptionNames() {
    return {{Spacing::Linear, "linear", "Linear"}, {Spacing::Log, "log", "Logarithmic"}};
}

std::size_t getExperimentIndex(const Study& study, const std::string& name) {
    StringList names;
    for (const Experiment& experiment : study.experiments)
        names.push_back(experiment.name);
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
        throw InputError(DiagnosticCode::UnknownName,
                         formatText("unknown experiment {}{}", quoteText(name), formatSuggestion(name, names)));
    return found - names.begin();
}

} // namespace gac
