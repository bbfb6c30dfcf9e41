#include "core/base/format.h"
#include "core/io/file/output_file.h"
#include "core/io/table/cell_parsing.h"
#include "core/study/json/image_study.h"
#include "core/study/json/json_object_reader.h"
#include "core/study/json/study_file.h"
#include "core/study/named_data.h"

namespace gac {
namespace {

Json convertNumberToJson(double number) {
    return std::abs(number) < 1e15 && number == std::trunc(number) ? Json(std::int64_t(number)) : Json(number);
}

Json convertValueToJson(const SettingValue& value) {
    if (const auto* number = std::get_if<double>(&value))
        return convertNumberToJson(*number);
    if (const auto* numbers = std::get_if<std::vector<double>>(&value)) {
        Json list = Json::array();
        std::ranges::transform(*numbers, std::back_inserter(list), convertNumberToJson);
        return list;
    }
    return std::visit([](const auto& alternative) { return Json(alternative); }, value);
}

Json convertSweepToJson(const Sweep& sweep) {
    if (const auto* list = std::get_if<ValueListSweep>(&sweep))
        return {{"parameter", list->parameter}, {"values", convertValueToJson(list->values)}};
    if (const auto* range = std::get_if<RangeSweep>(&sweep)) {
        Json json{{"parameter", range->parameter},
                  {"from", convertNumberToJson(range->from)},
                  {"to", convertNumberToJson(range->to)},
                  {"steps", range->stepCount},
                  {"spacing", getOptionName(range->spacing).key}};
        if (!range->extraValues.empty())
            json["also"] = convertValueToJson(range->extraValues);
        if (range->includesThreshold)
            json["interpolation"] = true;
        return json;
    }
    const auto& pointList = std::get<PointListSweep>(sweep);
    Json points = Json::array();
    for (const Settings& point : pointList.points) {
        points.push_back(Json::object());
        for (const std::string& key : pointList.keys)
            points.back()[key] = point.hasKey(key) ? convertValueToJson(point.at(key)) : Json();
    }
    return {{"points", points}};
}

Json convertMeasuresToJson(const Measures& measures) {
    Json keys = Json::array();
    for (const Measure* measure : measures)
        keys.push_back(measure->key);
    return keys;
}

std::string makePortablePath(const Path& directory, const Path& file) {
    std::string path = makeRelativePath(directory, file).string();
    // Replace the separators manually, because generic_string() corrupts UNC paths such as //server/share.
    std::ranges::replace(path, char(Path::preferred_separator), '/');
    if (sanitizeUtf8(path) != path)
        throw InputError(DiagnosticCode::InvalidValue,
                         formatText("cannot save the path {} in a study because it is not valid UTF-8; rename the file",
                                    sanitizeUtf8(path)));
    return isNamedDataset(path) ? "./" + path : path;
}

// Defaults are written explicitly, so that a saved study is unaffected if a later version changes them.
Json convertExperimentToJson(const Experiment& experiment, const Path& directory) {
    const Settings settings = applyDefaults(experiment.settings);
    Json json{{"name", experiment.name},
              {"data", {{"source", settings[keys::source]}}},
              {"model", {{"family", settings[keys::family]}}}};
    for (const Parameter* parameter : getDeclaredParameters(settings)) {
        if (!settings.hasKey(parameter->key))
            continue;
        SettingValue value = settings.at(parameter->key);
        if (parameter->isPath() && !directory.empty() && !isNamedDataset(formatSettingValue(value)))
            value = makePortablePath(directory, formatSettingValue(value));
        const std::string key = parameter->key;
        json[key.substr(0, key.find('.'))][key.substr(key.find('.') + 1)] = convertValueToJson(value);
    }
    if (experiment.sweeps.size() == 1)
        json["sweep"] = convertSweepToJson(experiment.sweeps[0]);
    else if (experiment.sweeps.size() == 2)
        json["sweep"] =
            Json::array({convertSweepToJson(experiment.sweeps[0]), convertSweepToJson(experiment.sweeps[1])});
    json["seeds"] = experiment.seedCount;
    json["seed"] = experiment.firstSeed;
    json["measures"] = convertMeasuresToJson(experiment.measures);
    if (experiment.pinned)
        json["pinned"] = true;
    if (experiment.autoLabel)
        json["auto_label"] = true;
    return json;
}

void writePanelStyle(Json& json, const PanelStyle& style) {
    for (const auto& [name, axis] : {std::pair{"x", &style.x}, {"y", &style.y}, {"right", &style.right}}) {
        if (!axis->label.empty())
            json[concat(name, "_label")] = axis->label;
        if (const auto& range = axis->range)
            json[concat(name, "_range")] = Json::array({range->low, range->high});
    }
    if (style.legend != LegendPosition::Automatic)
        json["legend"] = getOptionName(style.legend).key;
    for (const auto& [name, curve] : style.curves) {
        if (!curve.label.empty())
            json["curves"][name]["label"] = curve.label;
        if (curve.color)
            json["curves"][name]["colour"] = formatColor(*curve.color);
        if (curve.line != LineStyle::Automatic)
            json["curves"][name]["line"] = getOptionName(curve.line).key;
    }
}

Json convertPanelToJson(const Panel& panel) {
    const Panel defaults;
    Json json{{"kind", panel.kind}};
    const auto addIfNotDefault = [&](const char* key, auto member, Json value) {
        if (panel.*member != defaults.*member)
            json[key] = std::move(value);
    };

    addIfNotDefault("title", &Panel::title, panel.title);
    addIfNotDefault("experiments", &Panel::experiments, panel.experiments);
    addIfNotDefault("measures", &Panel::measures, convertMeasuresToJson(panel.measures));
    addIfNotDefault("measure", &Panel::measure, panel.measure->key);
    addIfNotDefault("statistic", &Panel::statistic, getOptionName(panel.statistic).key);
    addIfNotDefault("band", &Panel::band, getOptionName(panel.band).key);
    addIfNotDefault("x_scale", &Panel::xScale, getOptionName(panel.xScale).key);
    addIfNotDefault("y_scale", &Panel::yScale, getOptionName(panel.yScale).key);
    addIfNotDefault("own_scales", &Panel::separateScales, panel.separateScales);
    addIfNotDefault("each_value", &Panel::curvePerValue, panel.curvePerValue);
    addIfNotDefault("rows", &Panel::rows, panel.rows);
    writePanelStyle(json, panel.style);
    return json;
}

Json convertStudyToJson(const Study& study, const Path& directory) {
    Json json{{"format", studyFormatVersion}};
    for (const auto& [key, content] : {std::pair{"title", &study.title}, {"description", &study.description}})
        if (!content->empty())
            json[key] = *content;
    if (study.sliders != Study().sliders)
        json["sliders"] = study.sliders;
    for (const Experiment& experiment : study.experiments)
        json["experiments"].push_back(convertExperimentToJson(experiment, directory));
    json["active"] = study.activeExperiment().name;
    json["columns"] = study.columnCount;
    for (const Panel& panel : study.panels)
        json["panels"].push_back(convertPanelToJson(panel));
    for (const ReferenceGac& reference : study.references)
        json["references"].push_back({{"label", reference.label}, {"gac", reference.complexity}});
    if (const PageSetup& page = study.page; page != PageSetup()) {
        const auto convertLengthToJson = [](const std::optional<double>& mm) {
            return mm ? convertNumberToJson(*mm) : Json();
        };
        json["page"] = {{"width_mm", convertLengthToJson(page.width)},
                        {"height_mm", convertLengthToJson(page.height)},
                        {"font_size", convertNumberToJson(page.fontSize)},
                        {"dpi", convertNumberToJson(page.dpi)},
                        {"dark", page.dark},
                        {"solid_lines", page.solidLines},
                        {"letters", page.showsLetters},
                        {"titles", page.showsTitles},
                        {"subtitles", page.showsSubtitles},
                        {"embed_study", page.embedsStudy},
                        {"panel", page.panelNumber}};
    }
    return json;
}

std::string dumpJson(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace

void checkStudyPath(const Path& path) {
    if (isImagePath(path))
        throw InputError(
            DiagnosticCode::UnsupportedFormat,
            formatText("cannot save a study as {}, which has an image extension; use .gacstudy or .json", path));
}

void writeLesson(const Lesson& lesson, const Path& path) {
    checkStudyPath(path);
    Json steps = Json::array();
    for (const Study& step : lesson)
        steps.push_back(convertStudyToJson(step, getStudyDirectory(path)));
    const std::string json =
        dumpJson(lesson.size() == 1 ? steps[0] : Json{{"format", studyFormatVersion}, {"steps", steps}}, 2) + '\n';
    parseLesson(json, formatText("{} was not written because the study failed validation", path),
                getStudyDirectory(path));
    writeFile(path, json, FileRole::Study);
}

std::string serializeStudy(const Study& study) {
    return dumpJson(convertStudyToJson(study, {}), -1);
}

} // namespace gac
