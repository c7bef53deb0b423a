#pragma once

// Eight pairs of shapes as a structure of arrays, which is what the `batch` of a pair takes and returns.

#include <graze/detail/convex/separation.hpp>
#include <graze/detail/simd/lane_tools.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Eight proxies of one kind, in memory. Only what that kind needs is set.
template <CoreKind Kind, int N, Scalar T>
struct ProxyBlock {
    VecBlock<N, T> origins;
    std::array<T, lane_count> radii;
    std::array<VecBlock<N, T>, std::size_t{N}> axes;
    VecBlock<N, T> half_extents;

    GRAZE_INLINE void set(std::size_t lane, const ConvexProxy<N, T>& proxy) {
        origins.set(lane, proxy.origin);
        if constexpr (Kind != CoreKind::Box) radii[lane] = proxy.radius;
        if constexpr (Kind != CoreKind::Point) axes[0].set(lane, proxy.axes[0]);
        if constexpr (Kind == CoreKind::Box) {
            axes[1].set(lane, proxy.axes[1]);
            if constexpr (N == 3) axes[2].set(lane, proxy.axes[2]);
            half_extents.set(lane, proxy.half_extents);
        }
    }

    [[nodiscard]] GRAZE_INLINE VecLanes<N, T> origin() const { return origins; }

    [[nodiscard]] GRAZE_INLINE Lanes<T> radius() const {
        if constexpr (Kind == CoreKind::Box) return T(0);
        else return Lanes<T>::load(radii.data());
    }

    [[nodiscard]] GRAZE_INLINE VecLanes<N, T> axis(std::size_t index) const { return axes[index]; }

    /// For boxes: a direction in their own frames, and back.
    [[nodiscard]] GRAZE_INLINE VecLanes<N, T> to_local(const VecLanes<N, T>& v) const {
        return {dot(axis(0), v), dot(axis(1), v), N == 3 ? dot(axis(N - 1), v) : T(0)};
    }
    [[nodiscard]] GRAZE_INLINE VecLanes<N, T> to_world(const VecLanes<N, T>& v) const {
        const VecLanes<N, T> planar = axis(0) * v.x + axis(1) * v.y;
        if constexpr (N == 2) return planar;
        else return planar + axis(2) * v.z;
    }
};

/// How the cores of eight pairs lie to each other.
template <int N, std::floating_point T>
struct CoreLanes {
    VecLanes<N, T> normal;
    VecLanes<N, T> on_a;  ///< Relative to the origin of `a`.
    Lanes<T> gap;
    Lanes<T> least_gap;  ///< A lower bound, also where the rest is not sure.
    Lanes<T> size;       ///< Of both cores, for the tolerance.
    LaneMask<T> sure;
};

/// From points of the cores that lie `across` from each other. `overhang` is how far the cores reach past those
/// points, times the length of `across`.
template <int N, std::floating_point T>
[[nodiscard]] GRAZE_INLINE CoreLanes<N, T> cores_across(const VecLanes<N, T>& on_a, const VecLanes<N, T>& across,
                                                        const Lanes<T>& overhang, const Lanes<T>& size) {
    const Lanes<T> gap = sqrt(dot(across, across));
    const Lanes<T> inverse = Lanes<T>(T(1)) / max(gap, tolerance::resolution<T>);
    const Lanes<T> error = overhang * inverse;
    const LaneMask<T> has_direction = gap > tolerance::resolution<T>;
    return {across * inverse,
            on_a,
            gap,
            select(has_direction, gap - error, -unbounded<T>),
            size,
            has_direction & (error <= (size + gap) * tolerance::length(T(1)))};
}

}  // namespace GRAZE_NAMESPACE::detail
