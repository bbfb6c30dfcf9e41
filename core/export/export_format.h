#pragma once

#include "core/export/embedded_study.h"
#include "core/io/file/input_file.h"
#include "core/plot/page_layout.h"
#include "core/sweep/statistics/sweep_results.h"

namespace gac {

using ImageWriter = std::function<void(const PageContent&, const Path&)>;

/// The inputs of an export from the GUI or the command line. The getters are called only if a format needs their data.
struct ExportSource {
    Study study; ///< The study to export, with its data fingerprints and page setup.
    std::function<std::vector<const ResultTable*>()> getResultTables;
    std::function<SweepResultsList()> getResults;
    std::function<std::vector<Figure>()> getFigures; ///< Returns the figures selected by `study.page`.
    SourceGetter getSource;
    /// Returns the lesson to save for a study and an output path. The default lesson has the study as its only step.
    std::function<Lesson(const Study&, const Path&)> makeLesson = [](const Study& step, const Path&) {
        return Lesson{step};
    };
    ImageWriter saveImage;
    std::function<void(const StringList&)> reportWarnings = [](const StringList&) {};
};

/// An output format of the `sweep` and `merge` commands and of the export dialog. To add a format, define its
/// descriptor and register it in export_format.cpp.
struct ExportFormat {
    enum class Scope { Study, OnePanel, Page }; ///< Page formats are images; the other formats are text.

    std::string_view option, help;
    std::string_view label;  ///< The label in the export dialog. A format with an empty label is not listed there.
    std::string_view suffix; ///< Suffix of the file name that the dialog suggests.
    Scope scope = Scope::Study;
    FileRole use = FileRole::Result;
    void (*write)(const ExportSource&, const Path&) = nullptr;
};

extern const ExportFormat rawExport, summaryExport, studyExport, captionExport, imageExport;

/// Returns all formats in write order. `imageExport` is last, so that the CSV files are written even if rendering
/// fails.
const Registry<ExportFormat>& getExportFormats();

} // namespace gac
