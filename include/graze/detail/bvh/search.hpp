#pragma once

#include <cstdint>
#include <graze/math/aabb.hpp>
#include <graze/math/mat.hpp>
#include <graze/math/ray.hpp>
#include <graze/math/tolerance.hpp>

namespace GRAZE_NAMESPACE::detail {

enum class SearchKind : std::uint8_t {
    Overlapping,  ///< Whatever `box` touches, in any order.
    Along,        ///< Whatever `box + travel * t` touches for a t from 0 to `limit`, roughly the earliest first.
    Nearest,      ///< Whatever is within the distance `limit` of `box`, roughly the nearest first.
};

/// A query on anything that indexes items by their bounds: an overlap test, a cast or a distance query. It may report
/// extra items, but misses none and reports none twice. The visitor returns the limit to go on with: the same, a lower
/// one, or `stop_search`.
template <int N, Scalar T>
struct Search {
    SearchKind kind = SearchKind::Overlapping;
    Aabb<N, T> box{};
    Vec<N, T> travel{};
    T limit{};
};

/// A capsule or a rounded box, about the center of a search's box, that also holds all that is sought.
template <int N, Scalar T>
struct TightBounds {
    enum class Kind : std::uint8_t { Absent, Capsule, Box };

    Kind kind = Kind::Absent;
    Mat<N, T> half_axes{T(0)};  ///< A capsule has only the first, and the others are zero.
    T radius{};                 ///< Margins included.

    [[nodiscard]] GRAZE_INLINE Vec<N, T> core_extents() const {
        return math::multiply(math::abs(half_axes), Vec<N, T>(T(1)));
    }
};

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Search<N, T> search_along(const Ray<N, T>& ray) {
    // Member by member: GCC would build an aggregate aside, and stall on copying it.
    Search<N, T> search;
    search.kind = SearchKind::Along;
    search.box.min = ray.origin;
    search.box.max = ray.origin;
    search.travel = ray.direction;
    search.limit = math::min(unbounded<T>, ray.max_t);
    return search;
}

/// No time or distance is negative, so this limit ends any search.
template <Scalar T>
inline constexpr T stop_search = T(-1);

/// Shrinks a time of entry or a distance by more than its rounding error, so that it stays a lower bound.
template <Scalar T>
inline constexpr T round_key_down = T(1) - T(8) * tolerance::epsilon<T>;

}  // namespace GRAZE_NAMESPACE::detail
