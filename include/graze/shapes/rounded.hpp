#pragma once

#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

/// Every point within `radius` of a shape.
template <Shape S>
struct Rounded {
    S shape;
    ScalarOf<S> radius{};
};

/// Keeps a copy of the shape, which shares its geometry, or borrows a `std::cref`. The radius must not be negative.
template <Shape S>
[[nodiscard]] Rounded<S> rounded(const S& shape, ScalarOf<S> radius) {
    return {.shape = shape, .radius = radius};
}

template <Shape S>
struct detail::ShapeTraits<Rounded<S>> : SpaceOf<S> {
    GRAZE_INLINE static auto proxy(const Rounded<S>& outer) { return grown(proxy_of(outer.shape), outer.radius); }
};

}  // namespace GRAZE_NAMESPACE
