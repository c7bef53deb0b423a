#pragma once

// The flags of a compound's boxes. A face beyond whose plane no neighbor reaches needs no search at each contact.

#include <graze/detail/bvh/bvh.hpp>
#include <graze/detail/proxy/shape_proxy.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The bits of `Adjacency::clear_faces` for one of the shapes in a tree. Leaving a bit out is always safe.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY std::uint8_t find_clear_faces(const ConvexProxy<N, T>& box, const Bvh<N, T>& tree,
                                                           FunctionRef<ShapeProxy<N, T>(std::uint32_t)> proxy_of_item) {
    if (box.kind != CoreKind::Box || !box.rigid) return 0;
    const Aabb<N, T> own = bounds_of(box);
    const T rounding = tolerance::placement(math::max_abs(own.max - own.min), math::max_abs(own.max));
    constexpr int max_neighbors = 64;  // Which keeps the build linear.
    int neighbors = 0;
    unsigned clear = (1U << (2U * N)) - 1;
    tree.search({.box = with_tolerance(own)}, [&](std::uint32_t item) {
        const ShapeProxy<N, T> other = proxy_of_item(item);
        if (!other.is_convex() || other.convex.kind == CoreKind::HalfSpace || ++neighbors > max_neighbors) clear = 0;
        for (unsigned faces = clear; faces != 0;) {
            const unsigned face = pop_lane(faces);
            const Vec<N, T> normal = at(box.axes, face / 2) * T(face % 2 == 0 ? -1 : 1);
            const T top = at(box.half_extents, face / 2) + box.radius;
            if (math::dot(support(other.convex, normal) - box.origin, normal) > top + rounding) clear &= ~(1U << face);
        }
        return clear == 0 ? stop_search<T> : T(0);
    });
    return static_cast<std::uint8_t>(clear);
}

}  // namespace GRAZE_NAMESPACE::detail
