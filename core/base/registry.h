#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

/// Expands to the address of the descriptor `name`, which is defined in another translation unit.
#define GAC_KIND(Descriptor, name)                                                                                     \
    [] {                                                                                                               \
        extern const Descriptor name;                                                                                  \
        return &(name);                                                                                                \
    }()

namespace gac {

/// The descriptors of all model families, data sources, measures, panels or export formats, in display order.
template <class Descriptor>
using Registry = std::vector<const Descriptor*>;

template <class Descriptor>
StringList getKeys(const Registry<Descriptor>& registry) {
    StringList keys;
    for (const Descriptor* descriptor : registry)
        keys.emplace_back(descriptor->key);
    return keys;
}

/// Returns the descriptor for `key`. If `key` is unknown, throws an InputError that names `subject` and suggests
/// the closest registered key.
template <class Descriptor>
const Descriptor& getDescriptor(const Registry<Descriptor>& registry, std::string_view key, std::string_view subject) {
    const auto found = std::ranges::find(registry, key, &Descriptor::key);
    if (found == registry.end())
        throw InputError(DiagnosticCode::UnknownName,
                         concat("unknown ", subject, ' ', quoteText(key), formatSuggestion(key, getKeys(registry))));
    return **found;
}

/// Returns the index of `descriptor` in `registry`, or the registry's size if `descriptor` is not registered.
template <class Descriptor>
int getRegistryIndex(const Registry<Descriptor>& registry, const Descriptor& descriptor) {
    return int(std::ranges::find(registry, &descriptor) - registry.begin());
}

} // namespace gac
