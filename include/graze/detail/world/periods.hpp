#pragma once

// The periods of a world that wraps, for the modules that cannot include it. An axis that does not wrap has 0.

#include <graze/math/vec.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T, class W>
[[nodiscard]] Vec<N, T> periods_of(const W& world) {
    if constexpr (requires { world.wrapping().periods(); }) return world.wrapping().periods();
    else return {};
}

/// The copy of `point` that is nearest to `anchor`.
template <Vector V>
[[nodiscard]] V nearest_copy(const V& point, const V& anchor, const V& periods) {
    using T = typename V::value_type;
    return generate<V>([&](int axis) {
        const T period = at(periods, axis);
        const T x = at(point, axis);
        if (period == T(0)) return x;
        return x + period * math::floor((at(anchor, axis) - x) / period + half<T>);
    });
}

}  // namespace GRAZE_NAMESPACE::detail
