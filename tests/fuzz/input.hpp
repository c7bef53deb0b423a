#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <graze/math/vec.hpp>
#include <span>
#include <vector>

namespace test {

inline void expect(bool condition, const char* promise) {
    if (!condition) graze::detail::fail(promise);
}

/// Reads a fuzzer's bytes as geometry. Past their end it reads zeros.
class FuzzInput {
public:
    FuzzInput(const std::uint8_t* data, std::size_t size) : rest_(data, size) {}

    [[nodiscard]] bool empty() const { return rest_.empty(); }

    std::uint8_t byte() {
        if (empty()) return 0;
        const std::uint8_t value = rest_[0];
        rest_ = rest_.subspan(1);
        return value;
    }

    /// Mostly a small whole number, so that points coincide and line up. Otherwise one of those moved a hair, or any
    /// float at all, NaN included.
    double coordinate() {
        const std::uint8_t kind = byte();
        const double whole = kind % 8 - 3;
        if (kind < 160) return whole;
        if (kind < 240) return whole + std::ldexp(kind % 16 < 8 ? 1.0 : -1.0, -(byte() % 56));
        std::uint32_t bits = 0;
        for (int i = 0; i < 4; ++i) bits = bits << 8U | byte();
        return std::bit_cast<float>(bits);
    }

    template <int N, graze::Scalar T>
    std::vector<graze::Vec<N, T>> points(std::size_t most) {
        std::vector<graze::Vec<N, T>> result;
        while (result.size() < most && !empty()) {
            graze::Vec<N, T>& point = result.emplace_back();
            for (int axis = 0; axis < N; ++axis) point[axis] = static_cast<T>(coordinate());
        }
        return result;
    }

    /// Calls `check` with a zero of the scalar that the next byte picks.
    void with_scalar(const auto& check) {
        const int choice = byte() % 3;
        if (choice == 0) check(0.0F);
        else if (choice == 1) check(0.0);
        else check(graze::Fixed(0));
    }

private:
    std::span<const std::uint8_t> rest_;
};

}  // namespace test
