#include "core/params/parameter.h"

#include "core/base/error.h"
#include "core/base/format.h"

namespace gac {

namespace {

std::optional<std::vector<double>> parseNumberList(std::string_view list) {
    std::vector<double> numbers;
    for (const std::string& item : splitString(list, ',')) {
        const std::optional<double> number = parseNumber(item);
        if (!number)
            return std::nullopt;
        numbers.push_back(*number);
    }
    return numbers;
}

} // namespace

double roundToSignificantDigits(double value, int digits) {
    return parseNumber(formatNumber(value * (1 + 1e-15), digits)).value_or(value);
}

std::string Parameter::describeConstraint() const {
    const std::string range = domain.high == Interval().high ? formatText(" >= {}", domain.low)
                                                             : formatText(" from {} to {}", domain.low, domain.high);
    switch (key.type) {
    case ValueType::Real: return "a number" + range;
    case ValueType::Integer: return "an integer" + range;
    case ValueType::Flag: return "true or false";
    case ValueType::Text: return choices.empty() ? "text" : "one of " + joinStrings(choices, ", ");
    case ValueType::Path: return "a path";
    case ValueType::NumberList: return domain.low < 0 ? "a list of numbers" : "a list of integers" + range;
    case ValueType::NameList: return "a list of names";
    }
    return {};
}

std::string Parameter::formatValueLabel(const SettingValue& value) const {
    if (key.type == ValueType::Flag)
        return value == SettingValue(true) ? "on" : "off";
    if (isNumeric())
        return formatNumber(std::get<double>(value), 4);
    const auto choiceIndex = std::size_t(std::ranges::find(choices, formatSettingValue(value)) - choices.begin());
    return choiceIndex < choiceLabels.size() ? choiceLabels[choiceIndex] : formatSettingValue(value);
}

void Parameter::validateValue(const SettingValue& value) const {
    const auto isAllowedNumber = [&](double number) {
        const bool requiresInteger =
            key.type == ValueType::Integer || (key.type == ValueType::NumberList && domain.low >= 0);
        return domain.contains(number) && (!requiresInteger || number == std::trunc(number));
    };
    const auto* stringValue = std::get_if<std::string>(&value);
    const auto isValidValue = [&] {
        switch (key.type) {
        case ValueType::Real:
        case ValueType::Integer:
            return std::holds_alternative<double>(value) && isAllowedNumber(std::get<double>(value));
        case ValueType::Flag: return std::holds_alternative<bool>(value);
        case ValueType::Text: return stringValue && (choices.empty() || std::ranges::count(choices, *stringValue) > 0);
        case ValueType::Path: return stringValue != nullptr;
        case ValueType::NumberList:
            return std::holds_alternative<std::vector<double>>(value) &&
                   std::ranges::all_of(std::get<std::vector<double>>(value), isAllowedNumber);
        case ValueType::NameList: return std::holds_alternative<StringList>(value);
        }
        return false;
    };
    if (!isValidValue())
        throw InputError(DiagnosticCode::InvalidValue,
                         formatText("{} must be {}, got {}", key, describeConstraint(),
                                    stringValue ? quoteText(*stringValue) : formatSettingValue(value)));
}

SettingValue Parameter::parseValue(const std::string& input) const {
    SettingValue value = input;
    if (key.type == ValueType::NameList)
        value = splitString(input, ',');
    else if (const auto numbers = parseNumberList(input); numbers && key.type == ValueType::NumberList)
        value = *numbers;
    else if (const auto number = parseNumber(input);
             number && (key.type == ValueType::Real || key.type == ValueType::Integer))
        value = *number;
    validateValue(value);
    return value;
}

const Parameter* findParameter(const Parameters& parameters, std::string_view key) {
    const auto found = std::ranges::find(parameters, key, &Parameter::key);
    return found == parameters.end() ? nullptr : &*found;
}

Settings applyDefaults(Settings settings, const Parameters& parameters) {
    for (const Parameter& parameter : parameters)
        if (parameter.defaultValue && !settings.hasKey(parameter.key))
            settings.set(parameter.key,
                         parameter.computeDefault ? parameter.computeDefault(settings) : parameter.defaultValue);
    return settings;
}

} // namespace gac
