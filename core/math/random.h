#pragma once

#include "core/math/matrix.h"

#include <cassert>
#include <pcg_random.hpp>

namespace gac {

enum class Seed : std::uint64_t {};

/// Identifies the purpose of a random stream. The enumerator values seed RandomStream, so changing one changes the
/// results of saved studies.
enum class RandomStreamId : std::uint64_t {
    TrainInputs = 1,
    TestInputs = 2,
    TrainNoise = 3,
    TestNoise = 4,
    TrainOrder = 5,
    TestOrder = 6,
    RandomFeatures = 7,
    Bootstrap = 8,
    SplitColumns = 9,
    Weights = 10,
    KernelRows = 11,
    SamplePaths = 12,
    Probe = 13,
    Folds = 14,
    CurvePoints = 15,
};

/// A random number generator whose output depends only on (seed, streamId, index), and not on the threads, the sweep
/// grid or the evaluation order.
class RandomStream {
public:
    RandomStream(Seed seed, RandomStreamId streamId, Index index = 0);

    /// Returns a uniform random number in [0, 1).
    double generateUniform() { return double(engine_() >> 11) * 0x1p-53; }

    /// Returns a uniform random integer in [0, count).
    Index generateIndex(Index count) { return Index(generateUniform() * double(count)); }

    double generateNormal();
    Vector generateNormalVector(Index count);

    /// Performs one Fisher–Yates step: swaps a random element at or after `position` into `position`, and returns that
    /// element.
    template <class T>
    T sampleWithoutReplacement(std::span<T> items, Index position) {
        assert(position >= 0 && position < std::ssize(items));
        std::swap(items[position], items[position + generateIndex(std::ssize(items) - position)]);
        return items[position];
    }

private:
    pcg64_fast engine_;
};

} // namespace gac
