#pragma once

#include <cstdint>
#include <graze/detail/core/array.hpp>
#include <graze/detail/geometry/moments.hpp>
#include <graze/detail/simd/vec_lanes.hpp>
#include <graze/math/aabb.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// An edge of a polyhedron. It runs counterclockwise around the face on its `left`, seen from outside.
struct PolytopeEdge {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    std::uint32_t left = 0;
    std::uint32_t right = 0;
};

/// A convex hull, laid out for queries. The lanes that fill up a last block repeat element 0.
///
/// In 2D the vertices run counterclockwise, and face i is the side from vertex i to the next; a line segment has two
/// faces, back to back. In 3D coplanar triangles are merged into one face; a flat hull has two faces, back to back,
/// and a line segment has none. A single point has no faces in either.
template <int N, Scalar T>
struct Polytope {
    explicit Polytope(std::pmr::memory_resource* memory)
        : vertex_blocks(memory),
          normal_blocks(memory),
          offsets(memory),
          vertices(memory),
          face_starts(memory),
          face_corners(memory),
          edges(memory) {}

    Array<VecBlock<N, T>> vertex_blocks;  ///< `vertices` again, for scans.
    Array<VecBlock<N, T>> normal_blocks;  ///< Each face's outward unit normal.
    Array<T> offsets;                     ///< The furthest that the hull reaches along each normal; padded likewise.
    Array<Vec<N, T>> vertices;            ///< Points of the input, unchanged.
    std::uint32_t face_count = 0;
    int rank = 0;                ///< 0 for a point, 1 for a line segment, 2 for an area, 3 for a volume.
    std::uint64_t checksum = 0;  ///< Of the vertices, if it is a shape's.
    Aabb<N, T> bounds{};
    Moments<N, T> moments{};  ///< Below full rank the volume and covariance are zero, and the center lies on the hull.

    // In 3D only.
    Array<std::uint32_t> face_starts;   ///< Where each face begins in `face_corners`, and one more for the end.
    Array<std::uint32_t> face_corners;  ///< Vertex indices, counterclockwise seen from outside.
    Array<PolytopeEdge> edges;          ///< Each edge between two faces, once.

    [[nodiscard]] GRAZE_INLINE Vec<N, T> normal(std::size_t face) const {
        return normal_blocks[face / lane_count].get(face % lane_count);
    }

    [[nodiscard]] std::span<const std::uint32_t> corners(std::size_t face) const
        requires(N == 3)
    {
        return {face_corners.data() + face_starts[face], face_corners.data() + face_starts[face + 1]};
    }
};

}  // namespace GRAZE_NAMESPACE::detail
