#include "core/math/random.h"

#include <boost/random/normal_distribution.hpp>

namespace gac {
namespace {

/// Returns the SplitMix64 hash of `key`, so that consecutive keys give uncorrelated streams.
std::uint64_t mixSplitMix64(std::uint64_t key) {
    key += 0x9e3779b97f4a7c15;
    key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9;
    key = (key ^ (key >> 27)) * 0x94d049bb133111eb;
    return key ^ (key >> 31);
}

pcg_extras::pcg128_t makeStreamState(Seed seed, RandomStreamId streamId, Index index) {
    const std::uint64_t high =
        mixSplitMix64(mixSplitMix64(mixSplitMix64(std::uint64_t(seed)) + std::uint64_t(streamId)) + index);
    return (pcg_extras::pcg128_t(high) << 64) | mixSplitMix64(high);
}

} // namespace

RandomStream::RandomStream(Seed seed, RandomStreamId streamId, Index index)
    : engine_(makeStreamState(seed, streamId, index)) {}

double RandomStream::generateNormal() {
    return boost::random::normal_distribution<double>()(engine_);
}

[[gnu::flatten]] Vector RandomStream::generateNormalVector(Index count) {
    Vector values(count);
    for (double& value : values)
        value = generateNormal();
    return values;
}

} // namespace gac
