#pragma once

#include <memory>
#include <mutex>

namespace gac {

/// A thread-safe holder of the latest immutable value that a worker has published. The UI thread polls it.
template <class T>
class LatestValue {
public:
    void publish(T value) {
        auto newValue = std::make_shared<const T>(std::move(value));
        const std::scoped_lock lock(mutex_);
        latest_.swap(newValue);
    }

    std::shared_ptr<const T> getLatestValue() const {
        const std::scoped_lock lock(mutex_);
        return latest_;
    }

private:
    mutable std::mutex mutex_;
    std::shared_ptr<const T> latest_ = std::make_shared<const T>();
};

} // namespace gac
