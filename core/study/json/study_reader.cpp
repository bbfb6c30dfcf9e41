#include "core/base/format.h"
#include "core/io/file/file_registry.h"
#include "core/io/file/output_file.h"
#include "core/io/table/cell_parsing.h"
#include "core/io/table/record_splitter.h"
#include "core/study/json/image_study.h"
#include "core/study/json/migration.h"
#include "core/study/json/panel_reader.h"
#include "core/study/json/study_file.h"
#include "core/study/named_data.h"

#include <QFile>
#include <QRegularExpression>

namespace gac {
namespace {

constexpr std::size_t maxStudyBytes = 256 << 20;

/// The directory and format version of the file being parsed, which determine how its values are interpreted.
struct ParseContext {
    Path directory;
    int format;
};

/// Returns whether `start` begins with an opening brace, ignoring whitespace and comments.
bool startsAsJson(std::string_view start) {
    static const QRegularExpression pattern(R"(\A(\s|//[^\n]*+|/\*[\s\S]*?\*/)*+\{)");
    return pattern.match(QString::fromUtf8(start)).hasMatch();
}

const StringList& getExperimentKeys() {
    static const StringList keys{"name", "data", "model", "sweep", "seeds", "seed", "measures", "pinned", "auto_label"};
    return keys;
}

SettingValue readSettingValue(const JsonObjectReader& fields, const std::string& key, const Parameter* parameter,
                              const ParseContext& context) {
    const Json& json = fields.at(key);
    const ValueType type = parameter ? parameter->key.type : ValueType::Real;
    if (json.is_array())
        return type == ValueType::NameList ? SettingValue(fields.getList<std::string>(key))
                                           : SettingValue(fields.getList<double>(key));
    if (json.is_boolean())
        return json.get<bool>();
    if (json.is_number())
        return type == ValueType::Text ? SettingValue(formatExactNumber(json.get<double>()))
                                       : SettingValue(json.get<double>());
    if (!json.is_string())
        fields.throwInvalidValue(key, parameter ? parameter->describeConstraint() : "a string");
    auto stringValue = json.get<std::string>();
    if (type != ValueType::Path || isNamedDataset(stringValue))
        return stringValue;
    const Path path = context.format == 1
                          ? resolveFormat1Path(context.directory / stringValue)
                          : normalizePath(context.directory.empty() ? Path(stringValue)
                                                                    : makeAbsolutePath(stringValue, context.directory));
    // Register the data file so that no output can overwrite it, even if its experiment never runs.
    FileRegistry::getCurrentRegistry().registerInput(path, FileRole::Data);
    return path.string();
}

Settings readSettings(const JsonObjectReader& experiment, const ParseContext& context) {
    Settings settings;
    for (const auto& [group, selectorKey] :
         {std::pair<std::string, std::string>{"data", "source"}, {"model", "family"}}) {
        if (!experiment.hasKey(group))
            continue;
        const JsonObjectReader fields(experiment.at(group), group, {});
        if (fields.hasKey(selectorKey))
            settings.set(concat(group, '.', selectorKey), fields.getString(selectorKey));
        for (const auto& [key, value] : experiment.at(group).items()) {
            const std::string name = concat(group, '.', key);
            if (key != selectorKey && !value.is_null())
                settings.set(name, readSettingValue(fields, key, findParameter(settings, name), context));
        }
    }
    return settings;
}

/// Parses "sweep.points". A key that a point omits takes its value from `settings`, and null resets it to its default.
PointListSweep readPointListSweep(const std::vector<Json>& items, const Settings& settings) {
    PointListSweep pointList;
    for (const Json& item : items) {
        const JsonObjectReader point(item, "sweep.points", {});
        StringList keys;
        for (const auto& [key, value] : item.items())
            if (std::ranges::count(pointList.keys, key) == 0)
                keys.push_back(getDeclaredParameter(settings, key).key);
        std::ranges::sort(keys);
        pointList.keys.insert(pointList.keys.end(), keys.begin(), keys.end());
    }
    for (const Json& item : items) {
        const JsonObjectReader point(item, "sweep.points", {});
        Settings& values = pointList.points.emplace_back();
        for (const std::string& key : pointList.keys) {
            if (point.hasKey(key))
                values.set(key, point.getNumber(key));
            else if (!item.contains(key) && settings.hasKey(key))
                values.set(key, settings.at(key));
            else if (const auto& initial = getDeclaredParameter(settings, key).defaultValue)
                values.set(key, initial);
        }
    }
    return pointList;
}

Sweep readSweep(const Json& json, const Settings& settings) {
    const JsonObjectReader fields(
        json, "sweep", {"parameter", "from", "to", "steps", "spacing", "also", "interpolation", "values", "points"});
    const auto checkExclusiveKeys = [&](const std::string& formKey, const StringList& allowedKeys) {
        for (const auto& [key, value] : json.items())
            if (key != formKey && fields.hasKey(key) && std::ranges::count(allowedKeys, key) == 0)
                throw InputError(DiagnosticCode::ConflictingSettings,
                                 formatText("sweep.{} must be omitted if sweep.{} is set, got {}", key, formKey,
                                            formatJsonValue(value)));
    };
    if (fields.hasKey("points")) {
        checkExclusiveKeys("points", {});
        return readPointListSweep(fields.getList<Json>("points"), settings);
    }
    fields.at("parameter");
    if (fields.hasKey("values")) {
        checkExclusiveKeys("values", {"parameter"});
        return ValueListSweep{fields.getString("parameter"), fields.getList<double>("values")};
    }
    return RangeSweep{fields.getString("parameter"),
                      fields.getNumber("from"),
                      fields.getNumber("to"),
                      int(fields.getInteger("steps", 30, {1, maxSweepSteps})),
                      fields.getOption<Spacing>("spacing"),
                      fields.hasKey("also") && fields.at("also").is_number()
                          ? std::vector<double>{fields.getNumber("also")}
                          : fields.getList<double>("also"),
                      fields.getBool("interpolation")};
}

Experiment readExperiment(const JsonObjectReader& fields, const std::string& name, const ParseContext& context) {
    Experiment experiment{.name = name,
                          .settings = readSettings(fields, context),
                          .seedCount = int(fields.getInteger("seeds", 1, {1, maxSeedCount})),
                          .firstSeed = std::uint64_t(fields.getInteger("seed", 0, {0, 1e14})),
                          .pinned = fields.getBool("pinned"),
                          .autoLabel = fields.getBool("auto_label")};
    if (fields.hasKey("sweep"))
        for (const Json& sweep :
             fields.at("sweep").is_array() ? fields.getList<Json>("sweep") : std::vector<Json>(1, fields.at("sweep")))
            experiment.sweeps.push_back(readSweep(sweep, experiment.settings));
    if (fields.hasKey("measures"))
        experiment.measures = readMeasures(fields);
    validateExperiment(experiment);
    if (context.format < studyFormatVersion)
        migrateExperiment(experiment, context.format);
    return experiment;
}

void readExperiments(const JsonObjectReader& root, const ParseContext& context, Study& study) {
    std::set<std::string> names;
    for (const Json& json : root.getList<Json>("experiments")) {
        const JsonObjectReader fields(json, "", getExperimentKeys());
        const std::string name = fields.getString("name", formatText("experiment {}", study.experiments.size() + 1));
        if (!names.insert(name).second)
            throw InputError(DiagnosticCode::DuplicateName,
                             formatText("duplicate experiment name {} in experiment {}; names must be unique",
                                        quoteText(name), study.experiments.size() + 1));
        try {
            study.experiments.push_back(readExperiment(fields, name, context));
        } catch (const InputError& error) {
            throw InputError(error.diagnostic().copyWithPrefix(formatText("in experiment {}, ", quoteText(name))));
        }
    }
    if (study.experiments.empty())
        root.throwInvalidValue("experiments", "a non-empty list");
}

int readFormatVersion(const Json& json) {
    const double format = JsonObjectReader(json, "", {}).getInteger("format", studyFormatVersion, {1, 1e9});
    if (format > studyFormatVersion)
        throw InputError(
            DiagnosticCode::UnsupportedFormat,
            formatText("study format {} requires a newer GAC Explorer; this version supports up to format {}", format,
                       studyFormatVersion));
    return int(format);
}

Study readStudyObject(const Json& json, const Path& directory) {
    const ParseContext context{directory, readFormatVersion(json)};
    const bool hasExperimentList = json.contains("experiments");
    StringList knownKeys = hasExperimentList ? StringList{"experiments", "active"} : getExperimentKeys();
    knownKeys.insert(knownKeys.end(),
                     {"format", "title", "description", "sliders", "columns", "panels", "references", "page"});
    const JsonObjectReader root(json, "", knownKeys);

    Study study{.title = root.getString("title"),
                .description = root.getString("description"),
                .columnCount = int(root.getInteger("columns", 2, {1, 12}))};
    if (root.hasKey("sliders"))
        study.sliders = root.getList<std::string>("sliders");
    if (hasExperimentList)
        readExperiments(root, context, study);
    else
        study.experiments = {readExperiment(root, root.getString("name", Experiment().name), context)};
    study.activeIndex = getExperimentIndex(study, root.getString("active", study.experiments[0].name));
    if (root.getList<Json>("panels").size() > maxPanelCount)
        throw InputError(DiagnosticCode::LimitExceeded, formatText("a study can have at most {} panels, got {}",
                                                                   maxPanelCount, root.getList<Json>("panels").size()));
    for (const Json& panel : root.getList<Json>("panels"))
        study.panels.push_back(readPanel(panel, study));
    if (context.format < studyFormatVersion)
        migratePanelStyles(study);
    for (const Json& item : root.getList<Json>("references")) {
        const JsonObjectReader reference(item, "references", {"label", "gac"});
        study.references.push_back({reference.getString("label"), reference.getNumber("gac")});
    }
    if (root.hasKey("page"))
        study.page = readPageSetup(root.at("page"));
    return study;
}

Lesson readLessonSteps(const Json& json, const Path& directory, const StringList& overrides) {
    const auto readStep = [&](Json step) {
        for (const std::string& assignment : overrides)
            applyOverride(step, assignment);
        return readStudyObject(step, directory);
    };
    if (!json.contains("steps"))
        return {readStep(json)};
    const int format = readFormatVersion(json);
    const JsonObjectReader root(json, "", {"format", "steps"});
    std::vector<Json> steps = root.getList<Json>("steps");
    if (steps.empty() || steps.size() > maxLessonSteps)
        root.throwInvalidValue("steps", formatText("a list of 1 to {} studies", maxLessonSteps));
    Lesson lesson;
    for (Json& step : steps) {
        try {
            if (!JsonObjectReader(step, "the step", {}).hasKey("format"))
                step["format"] = format;
            lesson.push_back(readStep(std::move(step)));
        } catch (const InputError& error) {
            throw InputError(error.diagnostic().copyWithPrefix(formatText("in step {}, ", lesson.size() + 1)));
        }
    }
    return lesson;
}

} // namespace

Lesson parseLesson(std::string_view json, const std::string& sourceName, const Path& directory,
                   const StringList& overrides) {
    try {
        return readLessonSteps(parseJson(json), directory, overrides);
    } catch (const InputError& error) {
        throw InputError(error.diagnostic().copyWithPrefix(sourceName + ": "));
    }
}

bool isStudyFile(const Path& path) {
    const std::string extension = toLowerCase(path.extension().string());
    if (extension == ".json" || extension == ".gacstudy" || isImagePath(path))
        return true;
    try {
        return startsAsJson(TextFile(path, FileRole::Result).readChunk());
    } catch (const InputError&) { // The path is a directory, binary data, or a file whose loader will report the error.
        return false;
    }
}

Lesson readLesson(const Path& path, const StringList& overrides) {
    if (isImagePath(path))
        return {loadStudyFromImage(path, overrides)};
    TextFile file(path, FileRole::Study);
    std::string json;
    for (std::string chunk = file.readChunk(); !chunk.empty(); chunk = file.readChunk()) {
        if (json.empty() && !trimWhitespace(chunk).empty() && !startsAsJson(chunk))
            file.throwInputError(
                DiagnosticCode::UnsupportedFormat,
                formatText("not a study file: expected a JSON object, got {}; to use a table, set data.path in a study",
                           sanitizeUtf8(quoteText(trimWhitespace(chunk)))));
        json += chunk;
        if (json.size() > maxStudyBytes)
            file.throwInputError(DiagnosticCode::LimitExceeded,
                                 formatText("the file exceeds the study size limit of {} MiB ({} bytes); read {} bytes",
                                            maxStudyBytes >> 20, maxStudyBytes, json.size()));
    }
    return parseLesson(json, path.string(), getStudyDirectory(path), overrides);
}

} // namespace gac
