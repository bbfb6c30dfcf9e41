#pragma once

#include <optional>

namespace gac {

/// A lazily initialized value. Not thread-safe.
template <class T>
class Lazy {
public:
    /// Returns the cached value. The first call invokes `factory` to create the value.
    template <class Factory>
    T& get(Factory&& factory) const {
        if (!value_)
            value_.emplace(factory());
        return *value_;
    }

private:
    mutable std::optional<T> value_;
};

} // namespace gac
