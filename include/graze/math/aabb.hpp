#pragma once

#include <graze/math/aliases.hpp>
#include <graze/math/vec.hpp>

namespace GRAZE_NAMESPACE {

/// A box along the axes, boundary included. It is both a shape and the bounds of other shapes.
template <int N, Scalar T>
struct Aabb {
    Vec<N, T> min{};
    Vec<N, T> max{};

    /// The inverted box that any merge replaces.
    [[nodiscard]] static Aabb nothing() { return {.min = Vec<N, T>(unbounded<T>), .max = Vec<N, T>(-unbounded<T>)}; }
    [[nodiscard]] static Aabb everything() { return {.min = Vec<N, T>(-unbounded<T>), .max = Vec<N, T>(unbounded<T>)}; }

    [[nodiscard]] GRAZE_INLINE static Aabb around(const Vec<N, T>& center, const Vec<N, T>& half_extents) {
        return {.min = center - half_extents, .max = center + half_extents};
    }

    // Halving first keeps these finite for `everything()`.
    [[nodiscard]] GRAZE_INLINE Vec<N, T> center() const { return min * detail::half<T> + max * detail::half<T>; }
    [[nodiscard]] GRAZE_INLINE Vec<N, T> half_extents() const { return max * detail::half<T> - min * detail::half<T>; }

    /// Finite, and not inverted.
    [[nodiscard]] GRAZE_INLINE bool is_valid() const {
        return math::is_finite(min) && math::is_finite(max) && detail::all_at_most(min, max);
    }

    /// Exact, unlike the queries on shapes, which forgive rounding. Touching counts.
    [[nodiscard]] GRAZE_INLINE bool intersects(const Aabb& other) const {
        return detail::all_at_most(math::max(min, other.min), math::min(max, other.max));
    }

    [[nodiscard]] GRAZE_INLINE bool encloses(const Aabb& other) const {
        return detail::all_at_most(min, other.min) && detail::all_at_most(other.max, max);
    }

    [[nodiscard]] GRAZE_INLINE Aabb merged(const Aabb& other) const {
        return {.min = math::min(min, other.min), .max = math::max(max, other.max)};
    }

    [[nodiscard]] GRAZE_INLINE Aabb merged(const Vec<N, T>& point) const {
        return {.min = math::min(min, point), .max = math::max(max, point)};
    }

    [[nodiscard]] GRAZE_INLINE Aabb padded(T padding) const { return {.min = min - padding, .max = max + padding}; }

    friend bool operator==(const Aabb&, const Aabb&) = default;
};

GRAZE_ALIASES(Aabb);

}  // namespace GRAZE_NAMESPACE
