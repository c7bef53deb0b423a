#pragma once

#include <cstdint>
#include <graze/math/pose.hpp>

namespace test {

/// SplitMix64 (Steele, Lea and Flood), with its own distributions: the standard ones differ between libraries.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    std::uint64_t next() {
        std::uint64_t z = state_ += 0x9E3779B97F4A7C15U;
        z = (z ^ z >> 30U) * 0xBF58476D1CE4E5B9U;
        z = (z ^ z >> 27U) * 0x94D049BB133111EBU;
        return z ^ z >> 31U;
    }

    std::uint32_t below(std::size_t count) { return static_cast<std::uint32_t>(next() % count); }
    bool chance(double probability) { return uniform(0, 1) < probability; }

    template <graze::Scalar T = double>
    T uniform(double low, double high) {
        return static_cast<T>(low + (high - low) * static_cast<double>(next() >> 11U) * 0x1p-53);
    }

    template <int N, graze::Scalar T>
    graze::Vec<N, T> vector(double low, double high) {
        graze::Vec<N, T> result{};
        for (int axis = 0; axis < N; ++axis) result[axis] = uniform<T>(low, high);
        return result;
    }

    template <int N, graze::Scalar T>
    graze::Vec<N, T> direction() {
        for (;;) {
            const auto v = vector<N, double>(-1, 1);
            const double length = glm::length(v);
            if (length > 0.1 && length <= 1) return graze::Vec<N, T>(v / length);
        }
    }

    template <int N, graze::Scalar T>
    graze::Rotation<N, T> rotation() {
        const T angle = uniform<T>(-3.14, 3.14);
        if constexpr (N == 2) return graze::Rotation<2, T>(angle);
        else return graze::Rotation<3, T>(angle, direction<3, T>());
    }

    template <int N, graze::Scalar T>
    graze::Pose<N, T> pose(double reach) {
        return {.position = vector<N, T>(-reach, reach), .rotation = rotation<N, T>()};
    }

private:
    std::uint64_t state_;
};

}  // namespace test
