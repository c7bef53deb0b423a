#pragma once

// Measures of a shape that come from the bounds in its own frame, and so stay the same however it is turned.

#include <graze/detail/proxy/parts.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Those bounds, as a box in the world. Nothing if there are none.
template <int N, Scalar T>
[[nodiscard]] std::optional<ConvexProxy<N, T>> own_bounds(const CompositeProxy<N, T>& composite) {
    const Aabb<N, T> local = composite.ops->bounds(composite.shape);
    if (!is_bounded(local)) return {};
    const auto box = ConvexProxy<N, T>::box(local);
    return composite.placement ? moved(box, *composite.placement) : box;
}

/// About the half extents of a shape.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Vec<N, T> own_extents(const ShapeProxy<N, T>& proxy) {
    const CompositeProxy<N, T>& composite = proxy.composite;
    const Aabb<N, T> box = proxy.is_convex() ? bounds_of(proxy.convex) : composite.ops->bounds(composite.shape);
    if (!is_bounded(box)) return Vec<N, T>(max_bounded<T>);
    return box.half_extents() * (composite.placement ? composite.placement->least_scale : T(1));
}

template <int N, Scalar T>
[[nodiscard]] T own_size(const ShapeProxy<N, T>& proxy) {
    return math::max_component(own_extents(proxy));
}

}  // namespace GRAZE_NAMESPACE::detail
