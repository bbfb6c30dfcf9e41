#include "core/study/edit/study_diff.h"

#include "core/base/format.h"
#include "core/data/source.h"
#include "core/study/edit/edits.h"
#include "core/study/edit/labels.h"

namespace gac {
namespace {

/// Returns the experiment of `study` whose name equals `name`, or null if there is none.
const Experiment* findExperimentByName(const Study& study, const std::string& name) {
    const auto found = std::ranges::find(study.experiments, name, &Experiment::name);
    return found == study.experiments.end() ? nullptr : &*found;
}

bool haveSameSource(const Settings& a, const Settings& b) {
    return &getSourceKind(a) == &getSourceKind(b) && a.getText(keys::path) == b.getText(keys::path);
}

/// Returns the first and last point of each sweep of `experiment`. Inserting a value inside a sweep does not change
/// these endpoints.
std::vector<Settings> getSweepEndpoints(const Experiment& experiment) {
    std::vector<Settings> endpoints;
    for (const Sweep& sweep : experiment.sweeps) {
        const std::vector<Settings> points = getSweepPoints(sweep, experiment.settings);
        endpoints.insert(endpoints.end(), {points.front(), points.back()});
    }
    return endpoints;
}

bool haveSameContent(const Panel& a, const Panel& b) {
    return a.kind == b.kind && a.measure == b.measure && a.measures == b.measures && a.experiments == b.experiments;
}

class StudyDiffBuilder {
public:
    StudyDiffBuilder(const Study& baseline, const Study& study)
        : ignoresCurrentValue_(std::ranges::count(baseline.sliders, sweptSliderKey) > 0) {
        for (const Experiment& before : baseline.experiments) {
            const Experiment* after = findExperimentByName(study, before.name);
            if (!after)
                addChange("a model removed");
            else if (*after != before)
                compareExperiments(before, *after);
        }
        const auto arePanelsEquivalent = [](const Panel& a, const Panel& b) {
            return haveSameContent(a, b) && a.statistic == b.statistic && a.separateScales == b.separateScales;
        };
        if (!std::ranges::equal(baseline.panels, study.panels, arePanelsEquivalent))
            addChange("other panels");
    }

    StringList changes;

private:
    void addChange(const std::string& change) {
        if (std::ranges::count(changes, change) == 0)
            changes.push_back(change);
    }

    void compareExperiments(const Experiment& before, const Experiment& after) {
        const bool sameFamily = &getFamily(before.settings) == &getFamily(after.settings);
        const bool sameSource = haveSameSource(before.settings, after.settings);
        if (!sameFamily)
            addChange(getFamily(after.settings).label);
        if (!sameSource)
            addChange(formatDataLabel(after.settings));
        const Settings oldSettings = applyDefaults(before.settings), newSettings = applyDefaults(after.settings);
        for (const Parameter* parameter : getDeclaredParameters(newSettings)) {
            const bool comparable = sameSource && (sameFamily || parameter->key.name.starts_with(dataPrefix));
            if (!comparable || parameter->key == keys::fingerprint ||
                oldSettings.getText(parameter->key) == newSettings.getText(parameter->key))
                continue;
            if (!isKeySwept(after, parameter->key) || !ignoresCurrentValue_)
                addChange(formatSettingLabel(*parameter, newSettings));
        }
        if (sameFamily && sameSource && before.sweeps != after.sweeps &&
            getSweepEndpoints(before) != getSweepEndpoints(after))
            addChange("another sweep");
        if (before.seedCount != after.seedCount)
            addChange(formatCount(after.seedCount, "repeat"));
        if (before.firstSeed != after.firstSeed)
            addChange("resampled data");
        for (const Measure* measure : before.measures)
            if (!after.hasMeasure(measure))
                addChange(formatText("no {}", measure->label));
    }

    bool ignoresCurrentValue_;
};

bool isPanelTitleValid(const Study& baseline, const Study& study, const Panel& panel) {
    const auto hasBaselineStructure = [&](const std::string& name) {
        const Experiment *before = findExperimentByName(baseline, name), *after = findExperimentByName(study, name);
        return before && after && haveSameStructure(*before, *after);
    };
    return panel.experiments.empty() ? hasBaselineStructure(study.activeExperiment().name)
                                     : std::ranges::all_of(panel.experiments, hasBaselineStructure);
}

} // namespace

StringList listStudyChanges(const Study& baseline, const Study& study) {
    return StudyDiffBuilder(baseline, study).changes;
}

void updatePanelTitles(const Study& baseline, Study& study) {
    for (Panel& panel : study.panels) {
        if (!panel.title.empty() && std::ranges::count(baseline.panels, panel.title, &Panel::title) == 0)
            continue; // Preserve a title that the user entered.
        const auto before = std::ranges::find_if(
            baseline.panels, [&](const Panel& candidate) { return haveSameContent(candidate, panel); });
        panel.title = before != baseline.panels.end() && isPanelTitleValid(baseline, study, panel) ? before->title : "";
    }
}

Settings getResetSettings(const Study& baseline, const Experiment& experiment, const OptionalDataShape& shape) {
    const Experiment* before = findExperimentByName(baseline, experiment.name);
    if (usesImportedRuns(experiment.settings))
        return before && haveSameSource(before->settings, experiment.settings)
                   ? applyDefaults(before->settings)
                   : applyDefaults(experiment.settings.filterByPrefix(dataPrefix)
                                       .copyWithOverrides({{keys::family, runsFamily.key}}));
    Experiment initialExperiment =
        before && !usesImportedRuns(before->settings) ? *before : getBuiltInExperiment(baseline);
    if (!haveSameSource(initialExperiment.settings, experiment.settings)) {
        const SourceKind& source = getSourceKind(experiment.settings);
        changeData(initialExperiment, source.initialSettings.copyWithOverrides({{keys::source, source.key}}), shape);
    }
    if (const ModelFamily& family = getFamily(experiment.settings); &family != &getFamily(initialExperiment.settings))
        changeFamily(initialExperiment, family, shape);
    return applyDefaults(initialExperiment.settings);
}

bool canShareAxes(const Study& a, const Study& b) {
    return haveSameStructure(a.activeExperiment(), b.activeExperiment()) &&
           a.activeExperiment().measures == b.activeExperiment().measures &&
           std::ranges::equal(a.panels, b.panels, haveSameContent);
}

bool haveSameStructure(const Experiment& a, const Experiment& b) {
    return &getFamily(a.settings) == &getFamily(b.settings) && getSweptKeys(a) == getSweptKeys(b) &&
           haveSameSource(a.settings, b.settings);
}

} // namespace gac
