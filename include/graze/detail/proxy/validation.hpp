#pragma once

#include <graze/core/error.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/proxy/shape_proxy.hpp>
#include <optional>

namespace GRAZE_NAMESPACE::detail {

template <Matrix M>
[[nodiscard]] GRAZE_INLINE bool is_finite(const M& matrix) {
    // A sum keeps any NaN or infinity.
    if constexpr (Vector2<Column<M>>) return math::is_finite(matrix[0] + matrix[1]);
    else return math::is_finite(matrix[0] + matrix[1] + matrix[2]);
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool is_usable(const Pose<N, T>& pose) {
    return math::is_within(pose.position, max_coordinate<T>) && is_finite(pose.rotation.matrix());
}

/// A cone's support points could hide a NaN, so a curved core that has a check of its own is asked for that.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY GRAZE_NOINLINE bool has_finite_support(const ConvexProxy<N, T>& proxy) {
    if (proxy.ops->find_shape_error == nullptr) return math::is_finite(core_center(proxy));
    return proxy.ops->find_shape_error(proxy.data) != ShapeError::NotFinite;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool is_finite(const ConvexProxy<N, T>& proxy) {
    if constexpr (std::same_as<T, Fixed>) {
        return true;
    } else {
        // A sum keeps any NaN or infinity, and these weights keep finite lengths from overflowing in it.
        constexpr T weight = constant<T>(0.25);
        const Vec<N, T> turn = proxy.axes[0] + proxy.axes[1] + at(proxy.axes, N - 1);
        const Vec<N, T> sum = (turn + proxy.half_extents * weight) + proxy.origin * weight;
        // The copy keeps the caller's proxy in registers on the other path.
        return math::is_finite(math::dot(sum, Vec<N, T>(weight)) + proxy.radius * weight) &&
               (proxy.kind != CoreKind::Curved || has_finite_support(ConvexProxy<N, T>(proxy)));
    }
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY bool is_finite(const ShapeProxy<N, T>& proxy) {
    if (proxy.is_convex()) return is_finite(proxy.convex);
    const std::optional<Placement<N, T>>& placement = proxy.composite.placement;
    return math::is_finite(proxy.radius()) &&
           (!placement || (is_finite(placement->linear) && math::is_finite(placement->offset)));
}

/// What keeps a world or a compound from taking the proxy, if anything does.
template <int N, Scalar T>
[[nodiscard]] std::optional<ShapeError> find_shape_error(const ShapeProxy<N, T>& proxy) {
    const ConvexProxy<N, T>& convex = proxy.convex;
    const Placement<N, T> placement = proxy.composite.placement.value_or(Placement<N, T>{});
    const bool is_curved = convex.kind == CoreKind::Curved;
    const auto own_check = is_curved           ? convex.ops->find_shape_error
                           : proxy.is_convex() ? nullptr
                                               : proxy.composite.ops->find_shape_error;
    if (own_check != nullptr) {
        if (const std::optional<ShapeError> error = own_check(is_curved ? convex.data : proxy.composite.shape))
            return error;
    }
    if (!is_finite(proxy)) return ShapeError::NotFinite;
    if (proxy.radius() < T(0) || math::min_component(convex.half_extents) < T(0)) return ShapeError::Negative;

    // Bounds cannot be trusted under a scale that overflows the search for them.
    const Mat<N, T> stretch = math::abs(convex.axes) + math::abs(placement.linear);
    if (!math::is_within(math::multiply(stretch, Vec<N, T>(T(1))), max_diameter<T>)) return ShapeError::OutOfRange;

    const bool is_unbounded = proxy.is_convex() ? convex.kind == CoreKind::HalfSpace
                                                : !is_bounded(proxy.composite.ops->bounds(proxy.composite.shape));
    const Aabb<N, T> box = is_unbounded ? Aabb<N, T>{convex.origin, placement.offset} : bounds_of(proxy);
    if (!math::is_within(box.min, max_coordinate<T>) || !math::is_within(box.max, max_coordinate<T>))
        return ShapeError::OutOfRange;
    return {};
}
GRAZE_ENTRY_POINT(find_shape_error);

}  // namespace GRAZE_NAMESPACE::detail
