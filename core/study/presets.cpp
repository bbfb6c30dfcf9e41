#include "core/study/presets.h"

#include "core/base/format.h"
#include "core/study/json/json_object_reader.h"
#include "core/study/json/study_file.h"

#include <QFile>

// Q_INIT_RESOURCE is required for resources in a static library, and must be used outside any namespace.
static void registerPresetResources() { // NOLINT(misc-use-anonymous-namespace)
    Q_INIT_RESOURCE(presets);
}

namespace gac {
namespace {

std::string readResourceFile(const std::string& name) {
    registerPresetResources();
    QFile file(QString::fromStdString(":/" + name));
    if (!file.open(QIODevice::ReadOnly))
        throw std::logic_error(
            formatText("cannot open the embedded resource {}: {}", name, file.errorString().toStdString()));
    return file.readAll().toStdString();
}

Json loadPresetJson(std::string_view name) {
    return Json::parse(readResourceFile(concat("presets/", name, ".json")));
}

Json extractMember(Json& object, const char* key) {
    Json value = object.value(key, Json());
    object.erase(key);
    return value;
}

Json applyMergePatch(Json object, const Json& patch) {
    object.merge_patch(patch);
    return object;
}

Json mergeWithBasePreset(Json preset) {
    const Json base = extractMember(preset, "base");
    return base.is_null() ? preset : applyMergePatch(loadPresetJson(base.get<std::string>()), preset);
}

/// Expands `preset` into one study per step. A preset has three additional keys, which all use JSON merge patches.
/// The preset patches its `base`. Each experiment or panel patches the shared fields in `each`. Each entry of `steps`
/// patches the previous step, or the `base` that the entry names.
std::vector<Json> expandPresetSteps(Json preset) {
    const Json patches = extractMember(preset, "steps");
    std::vector<Json> steps;
    for (const Json& patch : patches.is_null() ? Json::array({Json::object()}) : patches)
        steps.push_back(mergeWithBasePreset(
            applyMergePatch(steps.empty() || patch.contains("base") ? preset : steps.back(), patch)));
    for (Json& step : steps)
        for (const Json each = extractMember(step, "each"); const auto& [listKey, sharedFields] : each.items())
            for (Json& item : step[listKey])
                item = applyMergePatch(sharedFields, item);
    return steps;
}

} // namespace

const std::vector<Preset>& getPresets() {
    static const std::vector<Preset> allPresets = [] {
        std::vector<Preset> result;
        int lessonCount = 0;
        const Json gallery = loadPresetJson("gallery");
        for (const auto& [group, thumbnailPanels] : gallery.items()) {
            for (const auto& [key, panelNumber] : thumbnailPanels.items()) {
                const Json study = loadPresetJson(key);
                const int lessonNumber = study.contains("steps") ? ++lessonCount : 0;
                const std::string title = study["title"];
                result.push_back({key, group, lessonNumber > 0 ? concat(lessonNumber, ". ", title) : title,
                                  study["description"], lessonNumber, panelNumber.get<int>() - 1});
            }
        }
        return result;
    }();
    return allPresets;
}

const Preset& getPreset(std::string_view key) {
    StringList keys;
    for (const Preset& preset : getPresets()) {
        if (preset.key == key)
            return preset;
        keys.push_back(preset.key);
    }
    throw InputError(DiagnosticCode::UnknownName,
                     formatText("unknown preset {}{}", quoteText(key), formatSuggestion(key, keys)));
}

Lesson loadPreset(std::string_view key, const StringList& overrides) {
    const Json steps = expandPresetSteps(loadPresetJson(getPreset(key).key));
    const Json file = steps.size() == 1 ? steps[0] : Json{{"steps", steps}};
    Lesson lesson = parseLesson(file.dump(), formatText("preset {}", key), {}, overrides);
    for (Study& step : lesson)
        for (Experiment& experiment : step.experiments)
            experiment.autoLabel = true;
    return lesson;
}

const Preset* findNextLesson(const Preset& preset) {
    const auto next = std::ranges::find(getPresets(), preset.lessonNumber + 1, &Preset::lessonNumber);
    return next == getPresets().end() ? nullptr : &*next;
}

std::string loadRecorderSource() {
    return readResourceFile(recorderFileName);
}

} // namespace gac
