#pragma once

#include <graze/shapes/box.hpp>
#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

/// A box round the shape. It is tight, up to rounding, except for a rotated composite or a tile grid.
/// The open sides of a half-space are at `unbounded<T>`.
template <Shape S>
[[nodiscard]] GRAZE_OWN_COPY Aabb<dimension_of<S>, ScalarOf<S>> bounds(const S& shape) {
    return detail::bounds_of(detail::proxy_of(shape));
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Aabb<N, T> bounds(const Aabb<N, T>& box) {
    return box;
}

}  // namespace GRAZE_NAMESPACE
