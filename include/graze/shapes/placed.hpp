#pragma once

#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

/// A shape at a pose.
template <Shape S>
struct Placed {
    S shape;
    PoseOf<S> pose{};
};

/// Keeps a copy of the shape, which shares its geometry. `placed(std::cref(shape), pose)` borrows it instead, for hot
/// loops.
template <Shape S>
[[nodiscard]] Placed<S> placed(const S& shape, const PoseOf<S>& pose) {
    return {.shape = shape, .pose = pose};
}

template <Shape S>
struct detail::ShapeTraits<Placed<S>> : SpaceOf<S> {
    static constexpr CoreKind kind = static_kind<S>;

    GRAZE_INLINE static auto proxy(const Placed<S>& outer) { return detail::proxy_at(outer.shape, outer.pose); }
};

}  // namespace GRAZE_NAMESPACE
