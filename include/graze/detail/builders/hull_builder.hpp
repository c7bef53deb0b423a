#pragma once

// Builds the `Polytope` of a convex hull from points.
//
// The points are snapped to an integer grid (hull_grid.hpp), where the hull is found exactly (hull_2d.hpp,
// hull_3d.hpp). Vertices and edges that exist only through rounding are then removed (hull_faces.hpp). The grid decides
// only the topology: the vertices of the result are the caller's points, unchanged.

#include <cstddef>
#include <cstdint>
#include <graze/detail/builders/hull_faces.hpp>
#include <graze/detail/builders/hull_removal.hpp>
#include <graze/detail/builders/moment_sum.hpp>
#include <graze/detail/builders/point_input.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/geometry/polytope.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// A hull in terms of indices, the same for every scalar.
struct HullTopology {
    Array<std::uint32_t> vertices;  ///< Indices of points. Those of a flat hull run counterclockwise around face 0.
    HullFaces faces;                ///< Corners and edges index `vertices`.
    int rank = 0;
};

inline Array<std::uint32_t> indices_below(std::size_t count, std::pmr::memory_resource* memory) {
    Array<std::uint32_t> indices(count, 0, memory);
    for (std::uint32_t index = 0; index < count; ++index) indices[index] = index;
    return indices;
}

/// The hull of a cloud as seen from above `plane`, without faces.
inline HullTopology planar_hull(const Array<IntVec3>& points, const GridPlane& plane, std::int64_t slack) {
    std::pmr::memory_resource* memory = points.memory();
    HullTopology hull{.vertices = Array<std::uint32_t>(memory), .faces = HullFaces(memory)};
    hull.vertices.assign(PlanarHull(memory).corners(points, indices_below(points.size(), memory), plane, slack));
    hull.rank = hull.vertices.size() > 2 ? 2 : static_cast<int>(hull.vertices.size()) - 1;
    return hull;
}

inline HullTopology hull_topology_2d(const GridCloud& cloud) {
    // The slack is along each axis, so half of the tolerance stays within it along a diagonal.
    HullTopology hull = planar_hull(cloud.points, GridPlane{}, cloud.tolerance / 2);
    for (std::size_t i = 0; hull.rank > 0 && i < hull.vertices.size(); ++i) {
        const IntVec3 side =
            cloud.points[hull.vertices[(i + 1) % hull.vertices.size()]] - cloud.points[hull.vertices[i]];
        hull.faces.normals.push_back({side.y, -side.x, 0});
    }
    return hull;
}

/// Moves points that are near `plane` onto it, along its normal.
inline Array<IntVec3> projected_onto_plane(Array<IntVec3> points, const GridPlane& plane) {
    // The reciprocal of the normal's squared length, in fixed point, spares a division for each point.
    constexpr unsigned extra_bits = 56;
    const std::int64_t square = GridPlane{.normal = plane.normal}.height(plane.normal);
    const auto inverse =
        static_cast<std::int64_t>(low_half((Uint128(1) << (64 + extra_bits)) / static_cast<std::uint64_t>(square)));
    for (IntVec3& point : points) {
        const auto distance =
            static_cast<std::int64_t>(low_half(signed_product(plane.height(point), inverse) >> extra_bits));
        for (int axis = 0; axis < 3; ++axis) at(point, axis) -= high_product(at(plane.normal, axis), distance);
    }
    return points;
}

inline HullTopology flat_hull_topology(const GridCloud& cloud, const GridPlane& plane) {
    // Projecting the cloud first makes the outline convex as seen along the normal, not just along an axis. The cloud's
    // thickness may have used up half of the tolerance, so the outline gets a smaller part of it.
    const std::int64_t slack = cloud.tolerance / 5;
    HullTopology hull = planar_hull(projected_onto_plane(cloud.points, plane), plane, slack);
    if (hull.rank < 2) return hull;
    const auto count = static_cast<std::uint32_t>(hull.vertices.size());
    for (std::uint32_t i = 0; i < count; ++i) {
        hull.faces.corners.push_back(i);
        hull.faces.edges.push_back({.from = i, .to = (i + 1) % count, .left = 0, .right = 1});
    }
    hull.faces.close(plane.normal);
    for (std::uint32_t i = count; i-- > 0;) hull.faces.corners.push_back(i);
    hull.faces.close(-plane.normal);
    return hull;
}

/// Numbers the points that `faces` uses in the order in which they appear.
inline HullTopology solid_hull_topology(HullFaces faces, std::size_t point_count) {
    std::pmr::memory_resource* memory = faces.corners.memory();
    Array<std::uint32_t> vertices(memory);
    vertices.reserve(faces.edges.size() + 2 - faces.normals.size());  // Euler's formula
    Array<std::uint32_t> vertex_of(point_count, no_hull_index, memory);
    for (std::uint32_t& corner : faces.corners) {
        if (vertex_of[corner] == no_hull_index) {
            vertex_of[corner] = static_cast<std::uint32_t>(vertices.size());
            vertices.push_back(corner);
        }
        corner = vertex_of[corner];
    }
    for (PolytopeEdge& edge : faces.edges) {
        edge.from = vertex_of[edge.from];
        edge.to = vertex_of[edge.to];
    }
    return {.vertices = std::move(vertices), .faces = std::move(faces), .rank = 3};
}

/// The exact hull; then the exact hull of the vertices that matter, if that is not all of them; then its faces.
inline HullTopology hull_topology_3d(const GridCloud& cloud) {
    std::pmr::memory_resource* memory = cloud.points.memory();
    const Array<std::uint32_t> everything = indices_below(cloud.points.size(), memory);
    const HullSeed seed = find_hull_seed(cloud, everything);
    if (seed.thickness <= cloud.tolerance / 2) return flat_hull_topology(cloud, seed.base);

    // Simplifying a thin solid must not flatten it.
    const std::int64_t tolerance = seed.thickness / 4 < cloud.tolerance ? seed.thickness / 4 : cloud.tolerance;
    // Welding takes a small part of the tolerance, and leaves the rest to `essential_vertices`.
    const std::int64_t weld_distance = tolerance / 8;
    Array<HullTriangle> triangles = Quickhull::build(cloud.points, everything, seed, weld_distance, memory);
    const Array<std::uint32_t> essential = essential_vertices(cloud.points, triangles, tolerance);
    // By Euler's formula, a hull has two vertices more than half its triangles.
    if (const std::size_t dropped = triangles.size() / 2 + 2 - essential.size(); dropped > 0) {
        const HullSeed reduced_seed = find_hull_seed(cloud, essential);
        // A dense cloud on a curved surface loses few vertices. Where more go, they lie in flat regions.
        constexpr std::size_t min_kept_per_dropped = 16;
        const bool drops_few = dropped * min_kept_per_dropped <= essential.size();
        if (reduced_seed.thickness > tolerance &&
            !(drops_few && VertexRemoval::keep_only(cloud.points, essential, triangles))) {
            triangles = Quickhull::build(cloud.points, essential, reduced_seed, 0, memory);
        }
    }
    return solid_hull_topology(FaceMerger::merge(cloud.points, triangles, tolerance), cloud.points.size());
}

/// A cloud that outgrows the caches is put in order first, so that points which are near in space are near in memory.
inline HullTopology cache_friendly_topology_3d(GridCloud& cloud) {
    constexpr std::size_t cached_points = 16384;  // 384 KiB of points, about the size of an L2 cache.
    if (cloud.points.size() <= cached_points) return hull_topology_3d(cloud);
    const Array<std::uint32_t> sources = sort_by_morton_code(cloud.points);
    HullTopology hull = hull_topology_3d(cloud);
    for (std::uint32_t& vertex : hull.vertices) vertex = sources[vertex];
    return hull;
}

template <int N, Scalar T>
[[nodiscard]] Vec<N, T> unit_normal(const IntVec3& direction) {
    if constexpr (std::same_as<T, Fixed>) {
        return math::normalize(generate<Vec<N, T>>([&](int axis) { return Fixed::from_raw(at(direction, axis)); }));
    } else {
        // Normalizing in double leaves a float with just one rounding.
        const Vec<N, double> wide(direction);
        return Vec<N, T>(wide / math::length(wide));
    }
}

/// Fills `blocks` with `value(i)` for each i below `count`, and the remaining lanes with `value(0)`.
template <int N, Scalar T, std::invocable<std::size_t> Value>
void fill_blocks(Array<VecBlock<N, T>>& blocks, std::size_t count, const Value& value) {
    blocks.resize(padded_to_lanes(count) / lane_count);
    for (std::size_t i = 0; i < padded_to_lanes(count); ++i) {
        blocks[i / lane_count].set(i % lane_count, i < count ? value(i) : blocks[0].get(0));
    }
}

/// Each normal belongs to a plane that touches the hull, so up to rounding its own corners reach furthest.
template <int N, Scalar T>
[[nodiscard]] T face_offset(const Polytope<N, T>& polytope, std::size_t face) {
    const Vec<N, T> normal = polytope.normal(face);
    const auto projection = [&](std::size_t vertex) { return math::dot(normal, polytope.vertices[vertex]); };
    if constexpr (N == 2) {
        return math::max(projection(face), projection((face + 1) % polytope.vertices.size()));
    } else {
        T offset = -unbounded<T>;
        for (const std::uint32_t corner : polytope.corners(face)) offset = math::max(offset, projection(corner));
        return offset;
    }
}

template <int N, Scalar T>
[[nodiscard]] Moments<N, T> polytope_moments(const Polytope<N, T>& polytope) {
    const Array<Vec<N, T>>& vertices = polytope.vertices;
    if (polytope.rank < N) return {.center = math::midpoint(vertices[0], vertices[vertices.size() / 2])};
    MomentSum<N, T> sum(polytope.bounds, vertices[0], /*is_convex=*/true);
    if constexpr (N == 2) {
        for (std::size_t i = 2; i < vertices.size(); ++i) sum.add(vertices[i - 1], vertices[i]);
    } else {
        for (std::size_t face = 0; face < polytope.face_count; ++face) {
            const std::span<const std::uint32_t> corners = polytope.corners(face);
            for (std::size_t i = 2; i < corners.size(); ++i) {
                sum.add(vertices[corners[0]], vertices[corners[i - 1]], vertices[corners[i]]);
            }
        }
    }
    return sum.moments();
}

/// The hull of at least one point, none beyond `max_coordinate`. No point is more than `hull_tolerance` outside it.
template <int N, Scalar T>
[[nodiscard]] Polytope<N, T> build_polytope(std::span<const Vec<N, T>> points, std::pmr::memory_resource* memory) {
    if (const auto twin = avx2_twin<build_polytope<N, T>>()) return twin(points, memory);
    GridCloud cloud = snap_to_grid<N, T>(points, bounds_of_points<N, T>(points), memory);
    HullTopology hull = N == 2 ? hull_topology_2d(cloud) : cache_friendly_topology_3d(cloud);

    Polytope<N, T> polytope(memory);
    polytope.rank = hull.rank;
    polytope.vertices.reserve(hull.vertices.size());
    for (const std::uint32_t index : hull.vertices) polytope.vertices.push_back(points[index]);
    polytope.bounds = bounds_of_points<N, T>(polytope.vertices);
    polytope.face_count = static_cast<std::uint32_t>(hull.faces.normals.size());
    if constexpr (N == 3) {
        polytope.face_starts.assign(hull.faces.starts);
        polytope.face_corners.assign(hull.faces.corners);
        polytope.edges.assign(hull.faces.edges);
    }
    fill_blocks(polytope.vertex_blocks, polytope.vertices.size(), [&](std::size_t i) { return polytope.vertices[i]; });
    fill_blocks(polytope.normal_blocks, polytope.face_count,
                [&](std::size_t face) { return unit_normal<N, T>(hull.faces.normals[face]); });
    polytope.offsets.resize(padded_to_lanes(polytope.face_count));
    for (std::size_t face = 0; face < polytope.offsets.size(); ++face) {
        polytope.offsets[face] = face < polytope.face_count ? face_offset(polytope, face) : polytope.offsets[0];
    }
    polytope.moments = polytope_moments(polytope);
    return polytope;
}
GRAZE_ENTRY_POINT(build_polytope);

}  // namespace GRAZE_NAMESPACE::detail
