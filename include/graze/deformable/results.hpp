#pragma once

#include <array>
#include <cstdint>
#include <graze/core/ids.hpp>
#include <graze/queries/results.hpp>
#include <graze/world/reports.hpp>

namespace GRAZE_NAMESPACE {

/// A contact in which `a` is a deformable mesh, and `part_a` its triangle. `point_a` is on its surface, half the
/// thickness along the normal from the point of the triangle that `barycentric_a` names.
template <int N, Scalar T>
struct DeformableContact : Contact<N, T> {
    Vec<N, T> barycentric_a{};  ///< Weights of the triangle's corners. None is negative, and they add up to 1.
    Vec<N, T> barycentric_b{};  ///< Zero unless `b` is deformable too.
    /// Two deformable triangles pass through each other here. The depth is then their thickness alone, and the normal
    /// is that of the face which the other would leave soonest. Against a rigid shape, the triangle has passed through
    /// its surface here, and the depth takes it all the way back.
    bool crossing = false;
    ColliderId collider{};  ///< Null unless `b` is a world's collider.
    std::uint64_t user = 0;
};

GRAZE_ALIASES_IN(3, DeformableContact);

enum class FeaturePair : std::uint8_t {
    VertexTriangle,  ///< A vertex of `a`, then the corners of a triangle of `b`.
    TriangleVertex,  ///< The corners of a triangle of `a`, then a vertex of `b`.
    EdgeEdge,        ///< The ends of an edge of `a`, then of one of `b`.
};

/// When two features first touch, as `vertex_triangle_impact` or `edge_edge_impact` has it. Thickness plays no part.
template <int N, Scalar T>
struct DeformableImpact {
    T t{};
    FeaturePair features = FeaturePair::VertexTriangle;
    std::array<std::uint32_t, 4> vertices{};
};

GRAZE_ALIASES_IN(3, DeformableImpact);

/// When the triangle `part_a` of a deformable mesh first touches a rigid shape. `point` and `normal` are those of that
/// time, and the normal points out of the shape. `collider` is null unless the shape is a world's.
template <int N, Scalar T>
struct DeformableHit : WorldHit<N, T> {
    Vec<N, T> barycentric_a{};  ///< Weights of the triangle's corners. None is negative, and they add up to 1.
};

GRAZE_ALIASES_IN(3, DeformableHit);

}  // namespace GRAZE_NAMESPACE
