#include "core/study/json/image_study.h"

#include "core/base/format.h"
#include "core/data/source.h"
#include "core/io/file/output_file.h"
#include "core/io/image/xmp.h"
#include "core/study/json/study_file.h"
#include "core/study/named_data.h"
#include "core/study/preferences.h"

#include <QDir>

namespace gac {
namespace {

template <class AnyStudy, class Visit>
void forEachDataFile(AnyStudy& study, Visit visit) {
    for (auto& experiment : study.experiments)
        for (const Parameter* parameter : getDeclaredParameters(experiment.settings))
            if (const std::string file = experiment.settings.getText(parameter->key);
                parameter->isPath() && !file.empty() && !isNamedDataset(file))
                visit(experiment.settings, parameter->key, Path(file));
}

Path getAnonymousFileName(const Path& file) {
    const Path trimmedPath = file.has_filename() ? file : file.parent_path();
    // The name of the home directory would disclose the user name.
    return trimmedPath == QDir::homePath().toStdString() ? "data" : trimmedPath.filename();
}

/// Returns the preference key for the full path of `file`. The data fingerprint distinguishes files with the same name.
std::string makePathPreferenceKey(const Settings& settings, AnyKey key, const Path& file) {
    return "files/" +
           formatHex(computeStableHash(concat(settings.getText(keys::fingerprint), key, getAnonymousFileName(file))));
}

bool pathExists(const Path& file) {
    std::error_code ignoredError;
    return std::filesystem::exists(file, ignoredError);
}

} // namespace

bool isImagePath(const Path& path) {
    return std::ranges::count(StringList{".pdf", ".svg", ".png"}, toLowerCase(path.extension().string())) > 0;
}

std::string serializeStudyForImage(Study study) {
    bool containsRows = false;
    std::map<std::string, std::string> absolutePaths; // Maps each preference key to an absolute path.
    forEachDataFile(study, [&](Settings& settings, AnyKey key, const Path& file) {
        containsRows = containsRows || settings.hasKey(keys::points);
        absolutePaths[makePathPreferenceKey(settings, key, file)] = makeAbsolutePath(file).string();
        settings.set(key, concat("./", getAnonymousFileName(file)));
    });
    for (const auto& [key, fullPath] : absolutePaths)
        setPreference(key, fullPath);
    return containsRows ? "" : serializeStudy(study);
}

Study loadStudyFromImage(const Path& path, const StringList& overrides) {
    constexpr std::size_t maxImageBytes = 1 << 30;
    InputFile imageFile(path, FileRole::Result);
    const std::optional<ImageProvenance> provenance = extractProvenance(imageFile.read(maxImageBytes));
    if (!provenance)
        imageFile.throwInputError(
            DiagnosticCode::UnsupportedFormat,
            "this image contains no study: its XMP provenance metadata is missing; expected an unmodified export of "
            "GAC Explorer 0.5 or later");
    if (provenance->study.empty())
        imageFile.throwInputError(
            DiagnosticCode::UnsupportedFormat,
            formatText(
                "this image, exported by {}, contains no study: its metadata has an empty study field; a study "
                "is embedded only if page.embed_study is true and it has no imported model or manually edited rows",
                provenance->program));
    Study study = parseLesson(provenance->study, path.string(), getStudyDirectory(path), overrides).front();
    forEachDataFile(study, [&](Settings& settings, AnyKey key, const Path& file) {
        // A path that `overrides` sets is never replaced with the path from the preferences.
        const bool isEmbeddedPath = file == normalizePath(getStudyDirectory(path) / getAnonymousFileName(file));
        if (const std::string previousPath = getPreference(makePathPreferenceKey(settings, key, file));
            isEmbeddedPath && !pathExists(file) && pathExists(previousPath))
            settings.set(key, previousPath);
    });
    return study;
}

std::vector<Path> findMissingFiles(const Study& study) {
    std::vector<Path> missing;
    forEachDataFile(study, [&](const Settings&, AnyKey, const Path& file) {
        if (!pathExists(file))
            missing.push_back(file);
    });
    return missing;
}

} // namespace gac
