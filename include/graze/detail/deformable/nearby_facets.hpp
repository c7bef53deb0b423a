#pragma once

// The facets near a cloth's triangle, eight at a time.

#include <graze/detail/deformable/triangle_cast.hpp>
#include <graze/detail/simd/vec_lanes.hpp>
#include <graze/shapes/mesh.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The search for the parts within `margin` of a triangle, with a box in the triangle's own frame to cull by.
template <Scalar T>
[[nodiscard]] PartSearch<3, T> search_near(const TriangleCorners<T>& corners, T margin) {
    using V = Vec<3, T>;
    PartSearch<3, T> search = overlapping(with_tolerance(bounds_of_corners<T>(corners), margin));
    TightBounds<3, T>& tight = search.tight;
    const T padding = math::max_component(search.box.max - bounds_of_corners<T>(corners).max);
    const V normal = facet_normal(ConvexProxy<3, T>::triangle(corners[0], corners[1], corners[2]));
    if (corners[0] == corners[1] && corners[0] == corners[2]) {
        tight.kind = TightBounds<3, T>::Kind::Capsule;
        tight.radius = padding;
    } else if (normal != V{}) {
        const V along = math::normalize(corners[1] - corners[0]);
        const Mat<3, T> frame(along, math::cross(normal, along), normal);
        const auto local = [&](std::size_t i) { return math::multiply_transposed(frame, corners[i] - corners[0]); };
        const Aabb<3, T> own = bounds_of_corners<T>({V{}, local(1), local(2)});
        // Tight bounds are about the center of the search's box.
        const V center = corners[0] + math::multiply(frame, own.center());
        search.box = Aabb<3, T>::around(center, math::max(search.box.max - center, center - search.box.min));
        tight.kind = TightBounds<3, T>::Kind::Box;
        tight.half_axes = math::multiply(frame, math::diagonal(own.half_extents() + padding));
    }
    return search;
}

template <Scalar T>
[[nodiscard]] GRAZE_INLINE bool is_mesh(const ShapeProxy<3, T>& shape) {
    return shape.composite.ops == &composite_ops<3, T, Mesh<3, T>>();
}

/// Null unless the shape is a two-sided mesh in its own frame, whose leaves can be read as they lie.
template <Scalar T>
[[nodiscard]] const MeshData<T>* bare_mesh(const ShapeProxy<3, T>& shape) {
    if (!is_mesh(shape) || shape.composite.placement || shape.composite.radius != T(0)) return nullptr;
    const auto* const mesh = static_cast<const MeshData<T>*>(shape.composite.shape);
    return mesh->sides == Sides::Both ? mesh : nullptr;
}

inline namespace GRAZE_ISA {

/// Up to eight facets. Their origins are relative to the triangle's first corner.
template <Scalar T>
struct NearbyFacets {
    using V = Vec<3, T>;

    VecBlock<3, T> origin;
    VecBlock<3, T> u;
    VecBlock<3, T> v;
    std::array<T, lane_count> radius;
    std::array<T, lane_count> bound;  ///< On the distance to the triangle, from below.
    unsigned lanes;                   ///< A bit for each facet that is yet to be dealt with.
    std::uint32_t first_slot;         ///< Of a mesh's leaf.

    GRAZE_INLINE void set(std::size_t lane, const ConvexProxy<3, T>& facet, const V& corner) {
        origin.set(lane, facet.origin - corner);
        u.set(lane, facet.axes[0]);
        v.set(lane, facet.axes[1]);
        radius[lane] = facet.radius;
        lanes |= 1U << lane;
    }

    GRAZE_INLINE void set_leaf(const MeshData<T>& mesh, BvhLeaf leaf, const V& corner) {
        LeafBuffer<T> buffer;
        const TriangleRows<T> rows = mesh.leaves.rows(leaf, buffer);
        const TriangleLanes<T> triangles(rows);
        (triangles.a - corner).store(origin);
        (triangles.b - triangles.a).store(u);
        (triangles.c - triangles.a).store(v);
        Lanes<T>(T(0)).store(radius.data());
        lanes = rows.lanes();
        first_slot = leaf.first;
    }

    [[nodiscard]] GRAZE_INLINE ConvexProxy<3, T> facet(std::size_t lane, const V& corner) const {
        ConvexProxy<3, T> proxy(CoreKind::Triangle, corner + origin.get(lane));
        proxy.axes[0] = u.get(lane);
        proxy.axes[1] = v.get(lane);
        proxy.radius = radius[lane];
        return proxy;
    }

    /// The least of each facet along a unit axis.
    [[nodiscard]] GRAZE_INLINE Lanes<T> least_along(const VecLanes<3, T>& axis) const {
        using Vectors = VecLanes<3, T>;
        const Lanes<T> lean = min(dot(Vectors(u), axis), dot(Vectors(v), axis));
        return dot(Vectors(origin), axis) + min(lean, T(0)) - Lanes<T>::load(radius.data());
    }
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
