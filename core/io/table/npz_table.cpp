#include "core/io/table/npz_table.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/io/keys.h"
#include "core/io/table/cell_parsing.h"

#include <QRegularExpression>

namespace gac {
namespace {

bool containsNameToken(const std::string& name, const char* alternatives) {
    const QRegularExpression pattern(QString("(^|[^a-z])(%1)($|[^a-z])").arg(alternatives),
                                     QRegularExpression::CaseInsensitiveOption);
    return pattern.match(QString::fromStdString(name)).hasMatch();
}

bool isTargetArrayName(const std::string& name) {
    return containsNameToken(name, "y|ys|labels?|targets?") && !containsNameToken(name, "names?");
}

bool isTestArrayName(const std::string& name) {
    return containsNameToken(name, "[xy]?(test|val|valid|validation)");
}

NpzTable inferNpzTable(const Path& path) {
    const std::vector<ArrayInfo> allArrays = listNpzArrays(path);
    std::vector<ArrayInfo> candidates = allArrays;
    if (!std::ranges::all_of(allArrays, isTestArrayName, &ArrayInfo::name))
        std::erase_if(candidates, [](const ArrayInfo& array) { return isTestArrayName(array.name); });
    std::ranges::stable_sort(candidates, std::greater(), &ArrayInfo::elementCount);
    NpzTable table;
    for (const ArrayInfo& array : candidates) {
        try {
            if (table.arrays.empty() || array.rowCount == double(table.arrays[0].values->rows()))
                table.arrays.push_back({array.name, openNpz(path, array.name, NonFinitePolicy::Allow)});
        } catch (const InputError&) {
            // Skip an unreadable array only if `array.name` denotes metadata, such as "feature_names".
            if (!containsNameToken(array.name, "names?|columns|classes|descr|description"))
                throw;
        }
    }
    if (table.arrays.empty())
        throw InputError(DiagnosticCode::InvalidData,
                         formatText("{}: the NPZ file must contain at least 1 non-empty numeric array, got 0", path));
    const auto countElements = [](const NamedArray& array) { return array.values->rows() * array.values->cols(); };
    std::ranges::stable_sort(table.arrays, {}, [&](const NamedArray& array) {
        return std::pair(isTargetArrayName(array.name), -countElements(array));
    });

    const NamedArray& targetArray = table.arrays.back();
    if (table.arrays.size() > 1 && targetArray.values->cols() > 1)
        throw InputError(
            DiagnosticCode::InvalidData,
            formatText(
                "{}: the array {} has {} columns, but the target must have 1; save class indices, or set data.arrays",
                path.string(), quoteText(sanitizeUtf8(targetArray.name)), targetArray.values->cols()));
    StringList excludedNames;
    for (const ArrayInfo& array : allArrays)
        if (std::ranges::count(table.arrays, array.name, &NamedArray::name) == 0)
            excludedNames.push_back(sanitizeUtf8(array.name));
    if (!excludedNames.empty())
        table.warnings.push_back(
            {DiagnosticCode::ExcludedColumn,
             formatText("Arrays that hold test data or metadata, or whose row count is not {}, are excluded: {}",
                        targetArray.values->rows(), formatQuotedList(excludedNames)),
             "set data.arrays to select the arrays", keys::arrays});
    return table;
}

} // namespace

NpzTable openNpzTable(const Path& path, const Settings& settings) {
    const StringList names = settings.getValueOr(keys::arrays);
    return names.empty() ? inferNpzTable(path) : NpzTable{openNpzArrays(path, names, NonFinitePolicy::Allow)};
}

} // namespace gac
