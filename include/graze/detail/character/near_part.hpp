#pragma once

#include <graze/detail/character/character_scene.hpp>
#include <graze/detail/character/character_shape.hpp>
#include <graze/detail/composite/exposure.hpp>
#include <graze/detail/composite/faces_at.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A convex part of a collider near a character.
template <int N, Scalar T>
struct NearPart {
    // A constructor keeps GCC from clearing the whole first.
    GRAZE_INLINE NearPart(const Part<N, T>& part, const Aabb<N, T>& bounds, const SeenCollider<N, T>& owner,
                          bool is_in_one_way_layer)
        : box(bounds),
          material(part.label.material != 0 ? part.label.material : owner.material),
          collider(owner.id),
          is_one_way(part.one_way || is_in_one_way_layer),
          is_one_sided(part.adjacency.sides == Sides::Front),
          has_moved(owner.start.has_value()),
          front(is_facet(part.proxy) ? facet_normal(part.proxy) : Vec<N, T>{}),
          solid_side(detail::is_one_way(part) ? one_way_up(part) : Vec<N, T>{}),
          proxy(part.proxy),
          index(part.label.index),
          inner(part.label.inner),
          user(owner.user) {}

    Aabb<N, T> box;
    std::uint32_t material;
    ColliderId collider;
    bool is_one_way;
    bool is_one_sided;
    bool has_moved;
    Vec<N, T> front;       ///< Zero unless it is a facet.
    Vec<N, T> solid_side;  ///< Zero unless it is a one-way tile.
    ConvexProxy<N, T> proxy;
    std::uint32_t index;
    std::uint32_t inner;
    std::uint64_t user;
};

}  // namespace GRAZE_NAMESPACE::detail
