#pragma once

// Counting the copies of a wrapping space. A lap is a shift by one period along one axis.

#include <graze/spaces/wrapped/wrapping.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Whole periods along each axis; 0 where it does not wrap.
template <int N>
using Laps = Vec<N, int>;

/// Both ends are included.
template <int N>
struct LapRange {
    Laps<N> first{0};
    Laps<N> last{-1};

    [[nodiscard]] bool holds(const Laps<N>& laps) const {
        for (int axis = 0; axis < N; ++axis) {
            if (at(laps, axis) < at(first, axis) || at(laps, axis) > at(last, axis)) return false;
        }
        return true;
    }

    void for_each(const auto& visit) const {
        if (!holds(first)) return;
        Laps<N> laps = first;
        for (int axis = 0; axis < N;) {
            visit(laps);
            for (axis = 0; axis < N && ++at(laps, axis) > at(last, axis); ++axis) at(laps, axis) = at(first, axis);
        }
    }

    friend bool operator==(const LapRange&, const LapRange&) = default;
};

template <int N, Scalar T>
[[nodiscard]] Vec<N, T> offset_of(const Wrapping<N, T>& wrapping, const std::type_identity_t<Laps<N>>& laps) {
    return wrapping.periods() * Vec<N, T>(laps);
}

/// How many whole periods fit into a length, rounded down.
template <int N, Scalar T>
[[nodiscard]] Laps<N> laps_in(const Wrapping<N, T>& wrapping, const VecArg<N, T>& length) {
    // Beyond any count that is used. It keeps the conversion to `int` defined for an unbounded length.
    constexpr int max_laps = 65536;
    Laps<N> laps(0);
    for (int axis = 0; axis < N; ++axis) {
        if (!wrapping.wraps(axis)) continue;
        const T count = math::floor(at(length, axis) / at(wrapping.periods(), axis));
        at(laps, axis) = static_cast<int>(math::clamp(count, T(-max_laps), T(max_laps)));
    }
    return laps;
}

/// The laps by which `moving` can be shifted to meet `fixed`.
template <int N, Scalar T>
[[nodiscard]] LapRange<N> laps_to_meet(const Wrapping<N, T>& wrapping, const Aabb<N, T>& moving,
                                       const Aabb<N, T>& fixed) {
    return {-laps_in(wrapping, moving.max - fixed.min), laps_in(wrapping, fixed.max - moving.min)};
}

/// Flat on the axes that do not wrap.
template <int N, Scalar T>
[[nodiscard]] Aabb<N, T> cell_of(const Wrapping<N, T>& wrapping) {
    return {wrapping.origin(), wrapping.origin() + wrapping.periods()};
}

/// The most periods that a vector covers along one axis.
template <int N, Scalar T>
[[nodiscard]] T periods_in(const Wrapping<N, T>& wrapping, const VecArg<N, T>& v) {
    T most(0);
    for (int axis = 0; axis < N; ++axis) {
        if (wrapping.wraps(axis)) most = math::max(most, math::abs(at(v, axis)) / at(wrapping.periods(), axis));
    }
    return most;
}

}  // namespace GRAZE_NAMESPACE::detail
