#include "core/export/caption.h"

#include "core/base/format.h"
#include "core/panels/compose.h"
#include "core/panels/figure_styling.h"
#include "core/panels/panel_edits.h"
#include "core/panels/sweep/sweep_slice.h"
#include "core/study/edit/labels.h"

#include <cassert>

namespace gac {
namespace {

/// Describes the model and the data of an experiment as they appear in one panel.
class ExperimentDescriber {
public:
    ExperimentDescriber(const Experiment& experiment, const SweepPlan& plan, const Panel& panel, bool isPrimary)
        : plan_(plan) {
        const PanelKind& kind = getPanelKind(panel);
        const auto [firstIndex, secondIndex] = plan.findCurrentIndices(experiment.settings);
        point_ = &plan.points[plan.getPointIndex(firstIndex, secondIndex)];
        for (std::size_t dimension = 0; dimension < experiment.sweeps.size(); ++dimension) {
            const bool isAxis = dimension == 0 ? !kind.showsSingleFit() && !kind.showsCurrentPoints : kind.showsGrid;
            if (!isAxis && !(dimension == 1 && panel.curvePerValue && isPrimary))
                continue;
            const SweepAxis axis(plan, dimension);
            const auto [low, high] = std::ranges::minmax(axis.values);
            StringList values;
            for (const int sweepIndex : selectCurveIndices(plan.sweepSizes[dimension]))
                values.push_back(formatNumber(axis.values[sweepIndex]));
            for (const std::string& key : axis.keys)
                sweptValueLabels_[key] = !axis.names.empty() ? "along the sweep path"
                                         : isAxis            ? formatText("from {} to {}", low, high)
                                                             : joinWithConjunction(values);
        }
    }

    std::string describeModel() const {
        if (usesConstantModel(plan_.experiment))
            return "the constant predictor";
        const StringList parts = describeSettings(modelPrefix);
        return concat(usesImportedRuns(point_->settings) ? "runs trained elsewhere"
                                                         : toMidSentenceCase(plan_.family->label),
                      parts.empty() ? "" : " (" + joinStrings(parts, "; ") + ')');
    }

    std::string describeData() const {
        if (usesImportedRuns(point_->settings))
            return "the checkpoints of " + formatDataLabel(point_->settings);
        StringList parts = describeSettings(dataPrefix);
        if (const std::string& target = plan_.source->names.target; !target.empty())
            parts.insert(parts.begin(), "target " + target);
        if (!sweptValueLabels_.contains(keys::trainRowCount))
            parts.push_back(formatText("{} training{} samples", point_->shape.trainRowCount,
                                       sweptValueLabels_.contains(keys::testRowCount)
                                           ? ""
                                           : concat(" and ", point_->shape.testRowCount, " test")));
        return concat(formatDataLabel(point_->settings), " (", joinStrings(parts, "; "), ')');
    }

private:
    StringList describeSettings(std::string_view keyPrefix) const {
        const Settings& settings = point_->settings;
        StringList parts;
        for (const Parameter* declaration : getDeclaredParameters(settings)) {
            const Parameter& parameter = *declaration;
            const AnyKey key = parameter.key;
            if (!key.name.starts_with(keyPrefix))
                continue;
            const bool isDefault = !settings.hasKey(key) || settings.at(key) == parameter.defaultValue;
            const bool isOmitted = isDefault && (parameter.isAdvanced || parameter.defaultValue == SettingValue(false));
            if (sweptValueLabels_.contains(key))
                parts.push_back(concat(toMidSentenceCase(parameter.label), ' ', sweptValueLabels_.at(key)));
            else if (settings.hasKey(key) && parameter.appliesTo(settings) && !parameter.isPath() &&
                     key != keys::trainRowCount && key != keys::testRowCount && !isOmitted)
                parts.push_back(formatSettingLabel(parameter, settings));
        }
        return parts;
    }

    const SweepPlan& plan_;
    const SweepPoint* point_;
    std::map<std::string, std::string> sweptValueLabels_; ///< Maps each swept key to a description of its values.
};

std::string describePanelSubject(const Study& study, const Panel& panel, const Figure& figure) {
    const PanelKind& kind = getPanelKind(panel);
    if (kind.showsSingleFit() || !figure.message.empty())
        return std::string(kind.label);
    if (figure.heatMap)
        return formatText("{} over {} and {}", figure.heatMap->colorAxis.label, toMidSentenceCase(figure.x.label),
                          toMidSentenceCase(figure.y.label));
    StringList measures;
    for (const Measure* measure : getPanelMeasures(study, panel))
        measures.push_back(measures.empty() ? std::string(measure->label)
                                            : toMidSentenceCase(std::string(measure->label)));
    const bool axisLabelIsMeasure =
        std::ranges::count(getMeasureRegistry(), figure.y.label, &Measure::label) > 0 && !figure.right;
    return formatText("{} vs. {}", axisLabelIsMeasure ? figure.y.label : joinWithConjunction(measures),
                      kind.measureChoice ? std::string(panel.measure->label) : toMidSentenceCase(figure.x.label));
}

std::string describeModelsAndData(const Study& study, const Panel& panel, const SweepResultsList& results) {
    const PanelKind& kind = getPanelKind(panel);
    const std::vector<std::size_t> experimentIndices =
        kind.hasCurves ? getDrawableExperiments(study, panel, results) : getPanelExperiments(study, panel);
    std::vector<std::pair<std::string, StringList>> modelsByData;
    for (const std::size_t index :
         std::span(experimentIndices).first(kind.canOverlayExperiments() ? experimentIndices.size() : 1)) {
        const ExperimentDescriber describer(study.experiments[index], results[index]->plan(), panel,
                                            index == experimentIndices[0]);
        if (modelsByData.empty() || modelsByData.back().first != describer.describeData())
            modelsByData.emplace_back(describer.describeData(), StringList());
        modelsByData.back().second.push_back(describer.describeModel());
    }
    StringList groups;
    for (const auto& [data, models] : modelsByData)
        groups.push_back(formatText("{} on {}", joinWithConjunction(models), data));
    return joinStrings(groups, ", and for ");
}

std::string buildPanelCaption(const Study& study, const Panel& panel, const SweepResultsList& results,
                              const std::string& description) {
    const auto& primaryResults = results[getPanelExperiments(study, panel).front()];
    assert(primaryResults && primaryResults->isComplete());
    const SweepPlan& plan = primaryResults->plan();
    const Experiment& primary = plan.experiment;
    const bool aggregatesSeeds = getPanelKind(panel).showsTraining && primary.seedCount > 1 &&
                                 getPanelExperiments(study, panel).size() == 1 && !panel.curvePerValue;
    const std::string seedsLabel = aggregatesSeeds
                                       ? formatText("median of {} repeats, with quartiles", primary.seedCount)
                                   : usesImportedRuns(primary.settings) ? "The first seed"
                                                                        : concat("Seed ", primary.firstSeed);
    const Figure figure = getPanelKind(panel).showsSingleFit() ? Figure{.caption = seedsLabel}
                                                               : composeSweepFigure(study, panel, results);
    const std::string footnote = formatFootnotes(figure, RenderTarget::Page);
    return formatText("{}, for {}. {}{}{}{}", describePanelSubject(study, panel, figure), description,
                      capitalizeFirstLetter(figure.caption), figure.caption.empty() ? "" : ".",
                      footnote.empty() ? "" : " ", footnote);
}

} // namespace

std::string buildCaption(const Study& study, const SweepResultsList& results) {
    const bool isWholePage = study.page.panelNumber == 0;
    StringList parts;
    std::string previousDescription;
    for (std::size_t i = 0; i < study.panels.size(); ++i) {
        if (!isWholePage && std::cmp_not_equal(study.page.panelNumber, i + 1))
            continue;
        if (study.page.showsLetters || (isWholePage && study.panels.size() > 1))
            parts.push_back(study.page.showsLetters ? formatPanelLetter(i) : concat("Panel ", i + 1, ':'));
        const std::string description = describeModelsAndData(study, study.panels[i], results);
        parts.push_back(buildPanelCaption(study, study.panels[i], results,
                                          description == previousDescription ? "the same" : description));
        previousDescription = description;
    }
    return joinStrings(parts, " ");
}

} // namespace gac
