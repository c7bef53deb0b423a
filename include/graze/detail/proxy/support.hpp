#pragma once

// Support functions and bounds of convex proxies. The support point along a direction is the point of the shape that
// lies furthest along it (Ericson, "Real-Time Collision Detection", 9.5.1).

#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/geometry/support_scan.hpp>
#include <graze/detail/proxy/convex_proxy.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The support point of a cylinder in its own frame, for a direction of any length.
template <Vector V>
[[nodiscard]] GRAZE_INLINE V cylinder_support(const V& half_extents, const V& direction) {
    if constexpr (Vector2<V>) {
        return {};  // There are no cylinders in 2D.
    } else {
        const auto spoke = math::normalize(Vec<2, typename V::value_type>(direction));
        return V(spoke * half_extents.x, math::copysign(half_extents.z, direction.z));
    }
}

/// The point of the core that lies furthest along `direction`, relative to the proxy's origin. Not for half-spaces.
template <int N, Scalar T>
[[nodiscard]] Vec<N, T> core_support(const ConvexProxy<N, T>& proxy, const VecArg<N, T>& direction) {
    const Vec<N, T> local = math::multiply_transposed(proxy.axes, math::rescaled(direction));
    switch (proxy.kind) {
            // The axes of a segment or triangle are its edges, so `local` holds how far each other corner reaches.
        case CoreKind::Segment: return local.x > T(0) ? proxy.axes[0] : Vec<N, T>{};
        case CoreKind::Triangle:
            if (math::max(local.x, local.y) <= T(0)) return {};
            return local.x >= local.y ? proxy.axes[0] : proxy.axes[1];
        case CoreKind::Box: return math::multiply(proxy.axes, math::copysign(proxy.half_extents, local));
        case CoreKind::Hull: {
            const Polytope<N, T>& hull = proxy.hull();
            const Vec<N, T> vertex =
                furthest_point(hull.vertex_blocks.data(), hull.vertices.size(), math::rescaled(local));
            return math::multiply(proxy.axes, vertex);
        }
        case CoreKind::Cylinder:
            return math::multiply(proxy.axes, cylinder_support(proxy.half_extents, math::rescaled(local)));
        case CoreKind::Curved: {
            // A user's support function is promised a unit direction.
            const Vec<N, T> unit = math::normalize_or(local, math::unit_axis<Vec<N, T>>(0));
            return math::multiply(proxy.axes, proxy.ops->support(proxy.data, unit));
        }
        default: return {};
    }
}
GRAZE_ENTRY_POINT(core_support);

/// The point of the whole proxy that lies furthest along a unit direction, in the world.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Vec<N, T> support(const ConvexProxy<N, T>& proxy, const VecArg<N, T>& unit_direction) {
    return proxy.origin + (core_support(proxy, unit_direction) + unit_direction * proxy.radius);
}

/// The unit axis of a cylinder or cone in the core's own frame, where it passes through the origin. Zero for the rest.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Vec<N, T> axis_of_revolution(const ConvexProxy<N, T>& proxy) {
    if (proxy.kind == CoreKind::Cylinder) return math::unit_axis<Vec<N, T>>(N - 1);
    return proxy.kind == CoreKind::Curved && proxy.ops->axis != nullptr ? proxy.ops->axis(proxy.data) : Vec<N, T>{};
}

/// A point of the core, well inside it where that is cheap to find. Relative to the proxy's origin.
template <int N, Scalar T>
[[nodiscard]] Vec<N, T> core_center(const ConvexProxy<N, T>& proxy) {
    switch (proxy.kind) {
        case CoreKind::Segment: return proxy.axes[0] * half<T>;
        case CoreKind::Triangle: return (proxy.axes[0] + proxy.axes[1]) / T(3);
        case CoreKind::Hull: return math::multiply(proxy.axes, proxy.hull().moments.center);
        case CoreKind::Curved: {
            const Vec<N, T> diagonal = math::multiply(proxy.axes, Vec<N, T>(T(1)));
            return math::midpoint(core_support(proxy, diagonal), core_support(proxy, -diagonal));
        }
        default: return {};
    }
}
GRAZE_ENTRY_POINT(core_center);

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Aabb<N, T> hull_bounds(const Polytope<N, T>& hull,
                                                    const std::type_identity_t<Mat<N, T>>& axes) {
    VecLanes<N, T> low = VecLanes<N, T>(hull.vertex_blocks[0]).mapped(axes);
    VecLanes<N, T> high = low;
    for (std::size_t i = 1; i < hull.vertex_blocks.size(); ++i) {
        const VecLanes<N, T> points = VecLanes<N, T>(hull.vertex_blocks[i]).mapped(axes);
        low = {min(low.x, points.x), min(low.y, points.y), min(low.z, points.z)};
        high = {max(high.x, points.x), max(high.y, points.y), max(high.z, points.z)};
    }
    return {.min = Vec<N, T>(
                Vec<3, T>(horizontal_min(low.x).first(), horizontal_min(low.y).first(), horizontal_min(low.z).first())),
            .max = Vec<N, T>(Vec<3, T>(horizontal_max(high.x).first(), horizontal_max(high.y).first(),
                                       horizontal_max(high.z).first()))};
}

/// Along each of the world's axes, a cylinder reaches as far as the center of a cap and then its rim.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Aabb<N, T> cylinder_bounds(const std::type_identity_t<Mat<N, T>>& axes,
                                                        const VecArg<N, T>& half_extents) {
    return Aabb<N, T>::around({}, generate<Vec<N, T>>([&](int i) {
                                  return math::length(Vec<2, T>(at(axes[0], i), at(axes[1], i))) * half_extents.x +
                                         math::abs(at(at(axes, N - 1), i)) * at(half_extents, N - 1);
                              }));
}

/// Everything, except behind a plane that is square to an axis.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Aabb<N, T> half_space_bounds(const ConvexProxy<N, T>& proxy) {
    Aabb<N, T> box = Aabb<N, T>::everything();
    const Vec<N, T>& normal = proxy.plane_normal();
    const int axis = math::largest_axis(math::abs(normal));
    if (normal == math::unit_axis<Vec<N, T>>(axis) * at(normal, axis)) {
        at(at(normal, axis) > T(0) ? box.max : box.min, axis) =
            at(proxy.origin, axis) + at(normal, axis) * proxy.radius;
    }
    return box;
}

/// Relative to the proxy's origin. Not for half-spaces.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Aabb<N, T> core_bounds(const ConvexProxy<N, T>& proxy) {
    using V = Vec<N, T>;
    switch (proxy.kind) {
        case CoreKind::Segment: return Aabb<N, T>{}.merged(proxy.axes[0]);
        case CoreKind::Triangle: return Aabb<N, T>{}.merged(proxy.axes[0]).merged(proxy.axes[1]);
        case CoreKind::Box: return Aabb<N, T>::around(V{}, math::multiply(math::abs(proxy.axes), proxy.half_extents));
        case CoreKind::Hull: return hull_bounds(proxy.hull(), proxy.axes);
        case CoreKind::Cylinder: return cylinder_bounds<N, T>(proxy.axes, proxy.half_extents);
        case CoreKind::Curved: {
            Aabb<N, T> box = Aabb<N, T>::nothing();
            for (int axis = 0; axis < N; ++axis) {
                const V along = math::unit_axis<V>(axis);
                box = box.merged(core_support(proxy, along)).merged(core_support(proxy, -along));
            }
            return box;
        }
        default: return {};
    }
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Aabb<N, T> bounds_of(const ConvexProxy<N, T>& proxy) {
    if (proxy.kind == CoreKind::HalfSpace) return half_space_bounds(proxy);
    const Aabb<N, T> box = core_bounds(proxy).padded(proxy.radius);
    return {.min = proxy.origin + box.min, .max = proxy.origin + box.max};
}

/// `box` grown so that it meets the likewise grown bounds of whatever touches its shape within rounding.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Aabb<N, T> with_tolerance(const Aabb<N, T>& box, T margin = T(0)) {
    if (!is_bounded(box)) {
        // The open sides of a half-space say nothing about rounding, and must not overflow.
        const T closed_side = math::min_component(math::min(math::abs(box.min), math::abs(box.max)));
        const Aabb<N, T> grown = box.padded(margin + tolerance::length(math::min(closed_side, max_coordinate<T>)));
        const Aabb<N, T> all = Aabb<N, T>::everything();
        return {.min = math::max(grown.min, all.min), .max = math::min(grown.max, all.max)};
    }
    const T size = math::max_component(box.max - box.min) + margin;
    // The pair's tolerance comes from the sum of both sizes, and each box knows only its own, hence the factor.
    return box.padded(margin + T(3) * tolerance::placement(size, math::max_abs(box.max)));
}

}  // namespace GRAZE_NAMESPACE::detail
