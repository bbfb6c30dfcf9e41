#include "core/base/format.h"
#include "core/study/json/json_object_reader.h"
#include "core/study/json/study_file.h"
#include "core/study/named_data.h"

namespace gac {
namespace {

/// Returns only the family and source settings of `experiment`, which are sufficient for findParameter().
Settings readSourceAndFamily(const Json& experiment) {
    Settings kinds;
    for (const auto& [group, selectorKey] : {std::pair{"data", "source"}, {"model", "family"}})
        if (experiment.contains(group) && JsonObjectReader(experiment[group], group, {}).hasKey(selectorKey))
            kinds.set(concat(group, '.', selectorKey),
                      JsonObjectReader(experiment[group], group, {}).getString(selectorKey));
    return kinds;
}

/// Parses `rawValue` as JSON if it is valid JSON, and otherwise according to `type`, so that quotes and brackets are
/// required only for ambiguous values.
Json parseOverrideValue(const std::string& rawValue, ValueType type) {
    Json value = Json::accept(rawValue) ? parseJson(rawValue) : Json(Json::value_t::discarded);
    if (value.is_null())
        return value;
    if ((type == ValueType::NumberList || type == ValueType::NameList) && !value.is_array()) {
        value = Json::array();
        for (const std::string& item : splitString(rawValue, ','))
            value.push_back(type == ValueType::NameList ? Json(item) : parseOverrideValue(item, ValueType::Real));
        return value;
    }
    if (value.is_discarded() || ((type == ValueType::Path || type == ValueType::Text) && !value.is_string()))
        value = rawValue;
    if (type == ValueType::Path && !isNamedDataset(value.get<std::string>()))
        return makeAbsolutePath(value.get<std::string>()).string();
    return value;
}

/// Removes the keys of `experiment[group]` that belong to the previous family, source or sweep type, and are invalid
/// after `key` is overridden.
void removeObsoleteKeys(Json& experiment, const std::string& group, const std::string& key) {
    Json& object = experiment[group];
    StringList obsoleteKeys;
    for (const auto& [otherKey, value] : object.items()) {
        if (key == "family" || key == "source") {
            if (otherKey != key && !findParameter(readSourceAndFamily(experiment), concat(group, '.', otherKey)))
                obsoleteKeys.push_back(otherKey);
        } else if (group == "sweep" && key != "parameter" && otherKey != key) {
            const bool setsExplicitList = key == "values" || key == "points",
                       isExplicitList = otherKey == "values" || otherKey == "points";
            if (otherKey == "parameter" ? key == "points" : setsExplicitList || isExplicitList)
                obsoleteKeys.push_back(otherKey);
        }
    }
    for (const std::string& obsoleteKey : obsoleteKeys)
        object.erase(obsoleteKey);
}

/// Removes the settings of `data` that were inferred from the old value of `key`. A saved study stores the inferred
/// table settings explicitly, so overriding `key` would otherwise leave them stale.
void removeInferredTableKeys(Json& data, const std::string& key) {
    const bool changesRoles =
        std::ranges::count(
            StringList{"path", "ignore", "numbers", "categories", "group_column", "header_line", "sheet"}, key) > 0;
    if (changesRoles || key == "target_column")
        data.erase("other_columns");
    if (key == "test_path")
        data.erase("test_layout");
    if (key == "target_column" && data.contains("fingerprint"))
        data.erase("task");
    if (key == "target_column" || key == "task") // Without a fingerprint, the task counts as user-specified.
        data.erase("fingerprint");
}

/// Sets key `name` of `experiment` to `rawValue`. Returns false if the key is not declared for the experiment, unless
/// `allowUnknownKey` is set, in which case the study parser reports the error.
bool assignExperimentKey(Json& experiment, const std::string& name, const std::string& rawValue, bool allowUnknownKey) {
    const JsonObjectReader object(experiment, "", {});
    const std::size_t dotPosition = name.find('.');
    if (dotPosition == std::string::npos) {
        experiment[name] = parseOverrideValue(rawValue, name == "measures" ? ValueType::NameList : ValueType::Real);
        return true;
    }
    const std::string group = name.substr(0, dotPosition), key = name.substr(dotPosition + 1);
    ValueType type = name == "sweep.values" || name == "sweep.also" ? ValueType::NumberList : ValueType::Real;
    if ((group == "data" || group == "model") && key != "source" && key != "family") {
        const Parameter* parameter = findParameter(readSourceAndFamily(experiment), name);
        if (!parameter && !allowUnknownKey)
            return false;
        type = parameter ? parameter->key.type : type;
    }
    if (object.hasKey(group) && !experiment[group].is_object())
        throw InputError(DiagnosticCode::ConflictingSettings,
                         formatText("cannot set {} because {} is not a single JSON object, got {}; set {} as a whole",
                                    name, group, formatJsonValue(experiment[group]), group));
    experiment[group][key] = parseOverrideValue(rawValue, type);
    removeObsoleteKeys(experiment, group, key);
    if (group == "data")
        removeInferredTableKeys(experiment[group], key);
    return true;
}

ValueType getFigureKeyType(std::string_view key) {
    if (key.ends_with("label") || key == "title" || key == "description" || key == "colour" || key == "active")
        return ValueType::Text;
    if (key.ends_with("_range") || key == "rows")
        return ValueType::NumberList;
    return key == "experiments" || key == "measures" ? ValueType::NameList : ValueType::Real;
}

/// Sets the nested member at the dotted path `name`, such as "page.letters" or "curves.λ = 0.1.colour".
void assignNestedKey(Json& object, const std::string& name, const std::string& rawValue) {
    const JsonObjectReader fields(object, "the parent of " + name, {});
    const std::size_t firstDot = name.find('.'), lastDot = name.rfind('.');
    if (firstDot == std::string::npos) {
        object[name] = parseOverrideValue(rawValue, getFigureKeyType(name));
        return;
    }
    const auto getOrCreateObject = [](Json& parent, const std::string& key) -> Json& {
        if (!JsonObjectReader(parent, key, {}).hasKey(key))
            parent[key] = Json::object();
        return parent[key];
    };
    Json& group = getOrCreateObject(object, name.substr(0, firstDot));
    assignNestedKey(firstDot == lastDot ? group
                                        : getOrCreateObject(group, name.substr(firstDot + 1, lastDot - firstDot - 1)),
                    name.substr(lastDot + 1), rawValue);
}

std::size_t parsePanelIndex(std::string_view number, std::size_t maxNumber) {
    const double parsedNumber = parseNumber(trimWhitespace(number)).value_or(0);
    if (!(parsedNumber >= 1 && parsedNumber <= double(maxNumber)) || parsedNumber != std::trunc(parsedNumber))
        throw InputError(DiagnosticCode::InvalidValue, formatText("--set requires a panel number from 1 to {}, got {}",
                                                                  maxNumber, quoteText(number)));
    return std::size_t(parsedNumber) - 1;
}

/// Applies the panel override `name`=`rawValue` to `study`. "panels=2,1" selects and reorders panels.
/// "panels.2.title=…" modifies panel 2, or appends panel 2 if `study` has one panel.
void assignToPanels(Json& study, const std::string& name, const std::string& rawValue) {
    std::vector<Json> panels = JsonObjectReader(study, "", {}).getList<Json>("panels");
    if (name == "panels") {
        std::vector<Json> selectedPanels;
        for (const std::string& number : splitString(rawValue, ','))
            selectedPanels.push_back(panels[parsePanelIndex(number, panels.size())]);
        panels = selectedPanels;
    } else {
        const StringList parts = splitString(name, '.');
        if (parts.size() < 3)
            throw InputError(DiagnosticCode::InvalidValue,
                             formatText("--set expects panels.NUMBER.KEY=VALUE, such as panels.1.title=Errors, got {}",
                                        quoteText(name)));
        const std::size_t index = parsePanelIndex(parts[1], panels.size() + 1);
        panels.resize(std::max(panels.size(), index + 1), Json::object());
        assignNestedKey(panels[index], joinStrings({parts.begin() + 2, parts.end()}, "."), rawValue);
    }
    study["panels"] = panels;
}

} // namespace

bool editsPanels(std::string_view assignment) {
    const bool selectsPanels =
        assignment.starts_with("panels=") && assignment.find_first_not_of("0123456789, ", 7) == std::string_view::npos;
    return selectsPanels || assignment.starts_with("panels.");
}

void applyOverride(Json& study, const std::string& assignment) {
    std::size_t equalsPosition = assignment.find('=');
    // The name of a curve can contain " = ", as "λ = 0.1" does.
    if (assignment.find(".curves.") < equalsPosition && assignment.find(" = ") == equalsPosition - 1 &&
        assignment.rfind('=') != equalsPosition)
        equalsPosition = assignment.find('=', equalsPosition + 1);
    const std::string name(trimWhitespace(std::string_view(assignment).substr(0, equalsPosition)));
    if (equalsPosition == std::string::npos || name.empty())
        throw InputError(DiagnosticCode::InvalidValue,
                         formatText("--set expects KEY=VALUE, got {}", quoteText(assignment)));
    const std::string rawValue = assignment.substr(equalsPosition + 1);
    if (editsPanels(assignment))
        return assignToPanels(study, name, rawValue);
    const StringList studyLevelKeys{"format",  "title",  "description", "active",
                                    "columns", "panels", "references",  "page"};
    if (std::ranges::count(studyLevelKeys, name.substr(0, name.find('.'))) > 0)
        return assignNestedKey(study, name, rawValue);

    const std::size_t colonPosition = name.rfind(':'),
                      keyStart = colonPosition == std::string::npos ? 0 : colonPosition + 1;
    const std::string key = name.substr(keyStart);
    std::vector<Json*> selectedExperiments;
    const auto selectIfMatching = [&](Json& experiment) {
        if (keyStart == 0 ||
            JsonObjectReader(experiment, "", {}).getString("name", Experiment().name) == name.substr(0, colonPosition))
            selectedExperiments.push_back(&experiment);
    };
    if (JsonObjectReader(study, "", {}).hasKey("experiments") && study["experiments"].is_array())
        std::for_each(study["experiments"].begin(), study["experiments"].end(), selectIfMatching);
    else
        selectIfMatching(study);
    if (selectedExperiments.empty())
        throw InputError(DiagnosticCode::UnknownName,
                         formatText("--set {}: the prefix must name an experiment of the study, got {}",
                                    quoteText(name), quoteText(name.substr(0, colonPosition))));
    bool applied = false;
    for (Json* experiment : selectedExperiments)
        applied = assignExperimentKey(*experiment, key, rawValue, false) || applied;
    if (applied)
        return;
    // Experiments on run tables accept any model key, because the columns are unknown until the tables are loaded.
    std::vector<Json*> runExperiments;
    std::ranges::copy_if(selectedExperiments, std::back_inserter(runExperiments), [&](const Json* candidate) {
        return key.starts_with(modelPrefix) && usesImportedRuns(readSourceAndFamily(*candidate));
    });
    for (Json* experiment : runExperiments.empty() ? std::vector{selectedExperiments.front()} : runExperiments)
        assignExperimentKey(*experiment, key, rawValue, true);
}

} // namespace gac
