// Renders the thumbnails of the preset gallery into the output directory `argv[1]`.

#include "core/base/format.h"
#include "core/panels/compose.h"
#include "core/panels/figure_styling.h"
#include "core/platform/thread_pool.h"
#include "core/study/edit/edits.h"
#include "core/study/named_data.h"
#include "core/sweep/app_context.h"
#include "core/sweep/sweep_runner.h"
#include "ui/dialogs/gallery.h"
#include "ui/plot/image_export.h"
#include "ui/window/application.h"

#include <QDir>

namespace gac {
namespace {

Figure composePresetThumbnail(const Preset& preset) {
    Study study = loadPreset(preset.key).front();
    if (Experiment& experiment = study.activeExperiment(); sweepsTrainingSteps(experiment)) // Show the trained model.
        selectSweepPoint(experiment, 0, maxSweepSteps, {});
    const Panel& panel = study.panels[preset.thumbnailPanelIndex];
    StringList missingDatasets;
    for (const NamedDataset* data : findUnboundDatasets(study))
        missingDatasets.push_back(data->label);
    if (!missingDatasets.empty())
        return {.message = formatText("Requires {}", joinStrings(missingDatasets, " or "))};
    SourceCache sources;
    if (getPanelKind(panel).showsSingleFit())
        return applyPanelStyle(composeFitFigure(study, panel, sources), study, preset.thumbnailPanelIndex);
    SweepResultsList results(study.experiments.size());
    for (const std::size_t experimentIndex : getPanelExperiments(study, panel)) {
        const ResultTables tables = planStudy({study.experiments[experimentIndex]}, sources);
        runTrials(tables);
        results[experimentIndex] = summarizeTables(tables).front();
    }
    return applyPanelStyle(composeSweepFigure(study, panel, results), study, preset.thumbnailPanelIndex);
}

} // namespace
} // namespace gac

int main(int argc, char** argv) {
    using namespace gac;
    const AppContext context;
    const Application application(argc, argv);
    const ThreadPoolScope threads({}, getAvailableThreadCount());
    const QDir directory(QApplication::arguments().value(1));
    for (const Preset& preset : getPresets()) {
        const Figure figure = composePresetThumbnail(preset);
        for (const Theme theme : {Theme{false}, Theme{true}}) {
            const QImage image = renderThumbnail(figure, theme, thumbnailSize, 2).toImage();
            if (!image.save(directory.filePath(getThumbnailFileName(preset, theme))))
                return 1;
        }
    }
}
