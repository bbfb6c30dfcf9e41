#include "core/export/export_format.h"

#include "core/export/caption.h"
#include "core/io/file/output_file.h"
#include "core/study/json/image_study.h"
#include "core/study/json/study_file.h"
#include "core/sweep/statistics/results_csv.h"

namespace gac {

extern const ExportFormat rawExport{
    .option = "--raw",
    .help = "Measure values for each repeat",
    .label = "Values for each repeat (CSV)",
    .suffix = "-seeds",
    .write = [](const ExportSource& source,
                const Path& path) { writeFile(path, formatRawCsv(source.getResultTables())); },
};

extern const ExportFormat summaryExport{
    .option = "--csv",
    .help = "Summary statistics across repeats",
    .label = "Statistics across repeats (CSV)",
    .suffix = "-summary",
    .write =
        [](const ExportSource& source, const Path& path) {
            source.reportWarnings(explainMissingStatistics(source.getResults()));
            writeFile(path, formatSummaryCsv(source.getResults()));
        },
};

extern const ExportFormat studyExport{
    .option = "--save-study",
    .help = "The study's settings, as a study file",
    .use = FileRole::Study,
    .write = [](const ExportSource& source,
                const Path& path) { writeLesson(source.makeLesson(source.study, path), path); },
};

extern const ExportFormat panelExport{
    .option = "--panel-csv",
    .help = "The values plotted in one panel",
    .label = "Values of one panel (CSV)",
    .suffix = "-panel",
    .scope = ExportFormat::Scope::OnePanel,
    .write = [](const ExportSource& source,
                const Path& path) { writeFile(path, formatFigureCsv(source.getFigures().front())); },
};

extern const ExportFormat captionExport{
    .option = "--caption",
    .help = "A caption that describes the figure's settings",
    .write = [](const ExportSource& source,
                const Path& path) { writeFile(path, buildCaption(source.study, source.getResults()) + '\n'); },
};

extern const ExportFormat imageExport{
    .option = "--plot",
    .help = "An image: .pdf, .svg or .png",
    .label = "Image (PDF, SVG or PNG)",
    .scope = ExportFormat::Scope::Page,
    .write =
        [](const ExportSource& source, const Path& path) {
            const Study& study = source.study;
            PageContent content{source.getFigures(), study.page, study.columnCount};
            if (study.page.embedsStudy)
                content.study = serializeStudyForImage(selectEmbeddedStudy(study, content.figures, source.getSource));
            source.saveImage(content, path);
        },
};

const Registry<ExportFormat>& getExportFormats() {
    static const Registry<ExportFormat> registry{&rawExport,   &summaryExport, &studyExport,
                                                 &panelExport, &captionExport, &imageExport};
    return registry;
}

} // namespace gac
