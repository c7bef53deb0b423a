#pragma once

#include <bit>
#include <cstdint>
#include <cstdio>
#include <graze/math/vec.hpp>

namespace test {

/// Folds answers into one number that depends on every bit of them, and on their order.
class Digest {
public:
    void add(std::integral auto value) { state_ = std::rotl(state_ ^ static_cast<std::uint64_t>(value), 29) * prime; }
    void add(double value) { add(std::bit_cast<std::uint64_t>(value)); }
    void add(graze::Fixed value) { add(value.raw()); }

    template <graze::Vector V>
    void add(const V& v) {
        for (glm::length_t axis = 0; axis < V::length(); ++axis) add(v[axis]);
    }

    void print(const char* topic, const char* space) const {
        std::printf("%s %s %016llx\n", topic, space, static_cast<unsigned long long>(state_));
    }

private:
    static constexpr std::uint64_t prime = 0x100000001B3U;
    std::uint64_t state_ = 1;
};

}  // namespace test
