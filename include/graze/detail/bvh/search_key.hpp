#pragma once

#include <graze/detail/bvh/search.hpp>
#include <graze/math/tolerance.hpp>
#include <optional>

namespace GRAZE_NAMESPACE::detail {

/// Where the quotient would overflow, it is the largest number.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE T time_to_cover(T distance, T speed) {
    if constexpr (std::floating_point<T>) {
        if (math::abs(distance) * half<T> > math::min(math::abs(speed), T(1)) * (unbounded<T> / T(4))) [[unlikely]]
            return (distance < T(0)) == (speed < T(0)) ? unbounded<T> : -unbounded<T>;
    }
    return distance / speed;
}

/// When the search first reaches `box`, or how far away that is, rounded down; nothing if that is past its limit.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY std::optional<T> search_key(const Search<N, T>& search, const Aabb<N, T>& box) {
    const Vec<N, T> ahead = box.min - search.box.max;
    const Vec<N, T> behind = box.max - search.box.min;
    if (search.kind == SearchKind::Nearest) {
        const T distance = math::length(math::max(math::max(ahead, -behind), Vec<N, T>{})) * round_key_down<T>;
        return distance <= search.limit ? std::optional(distance) : std::nullopt;
    }
    // The slab test, as in probes.hpp but for one box. An overlap query is a cast that does not move.
    T enter(0);
    T leave = search.limit;
    GRAZE_UNROLL
    for (int axis = 0; axis < N; ++axis) {
        const T speed = search.kind == SearchKind::Along ? at(search.travel, axis) : T(0);
        if (speed == T(0)) {
            if (at(ahead, axis) > T(0) || at(behind, axis) < T(0)) return {};
            continue;
        }
        enter = math::max(enter, time_to_cover(at(speed > T(0) ? ahead : behind, axis), speed) * round_key_down<T>);
        leave = math::min(leave, time_to_cover(at(speed > T(0) ? behind : ahead, axis), speed));
    }
    return enter <= leave ? std::optional(enter) : std::nullopt;
}

}  // namespace GRAZE_NAMESPACE::detail
