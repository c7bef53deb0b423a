#pragma once

#include <graze/math/aliases.hpp>
#include <graze/math/vec.hpp>

namespace GRAZE_NAMESPACE {

/// The points `origin + direction * t` for t from 0 to `max_t`. The direction may have any length, zero included.
template <int N, Scalar T>
struct Ray {
    Vec<N, T> origin{};
    Vec<N, T> direction{};
    T max_t = unbounded<T>;

    [[nodiscard]] GRAZE_INLINE Vec<N, T> at(T t) const { return origin + direction * t; }
};

GRAZE_ALIASES(Ray);

}  // namespace GRAZE_NAMESPACE
