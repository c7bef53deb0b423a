#pragma once

// Cheap stand-ins for a convex hull in a work frame, on which a decomposition makes its estimates.

#include <graze/detail/authoring/cut.hpp>
#include <graze/detail/authoring/simplified_vertices.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Makes a hull flat if it is only as thick as rounding. The rim of such a hull has faces that are nearly parallel to
/// it, whose planes would not bound it sideways.
template <Scalar W>
[[nodiscard]] Polytope<3, W> flattened_if_thin(Polytope<3, W> hull) {
    if (hull.rank < 3 || hull.moments.volume > work_slack<W> * work_width<W> * work_width<W>) return hull;
    for (std::size_t face = 0; face < hull.face_count; ++face) {
        const Vec<3, W> normal = hull.normal(face);
        const AxisInterval<W> projection = project_onto<3, W>(hull.vertices, normal);
        if (projection.width() > work_slack<W>) continue;
        for (Vec<3, W>& vertex : hull.vertices) vertex -= normal * (math::dot(normal, vertex) - projection.center());
        return build_polytope<3, W>(hull.vertices, hull.vertices.memory());
    }
    return hull;
}

/// The hull of those vertices that keep most of the shape.
template <Scalar W>
[[nodiscard]] Polytope<3, W> outline_of(const Polytope<3, W>& hull) {
    // The outline of a ball is then within 4% of its radius, and that of a piece of a surface far closer.
    constexpr std::size_t max_vertices = 96;
    std::pmr::memory_resource* memory = hull.vertices.memory();
    if (hull.vertices.size() <= max_vertices) return flattened_if_thin(hull);
    return flattened_if_thin(build_polytope<3, W>(simplified_vertices(hull, max_vertices, memory), memory));
}

/// The planes that bound a hull, moved out by `padding`; for a flat hull also those of its rim. A segment has none.
template <Scalar W>
[[nodiscard]] Array<Cut<W>> planes_around(const Polytope<3, W>& hull, W padding) {
    Array<Cut<W>> planes(hull.vertices.memory());
    for (std::size_t face = 0; face < hull.face_count; ++face)
        planes.push_back({hull.normal(face), hull.offsets[face] + padding});
    if (hull.rank != 2) return planes;
    for (std::size_t i = 0; i < hull.vertices.size(); ++i) {
        const Vec<3, W> side = math::rescaled(hull.vertices[(i + 1) % hull.vertices.size()] - hull.vertices[i]);
        const Vec<3, W> outward = math::normalize(math::cross(side, hull.normal(0)));
        planes.push_back({outward, project_onto<3, W>(hull.vertices, outward).high + padding});
    }
    return planes;
}

/// The hull of any number of points, without the cost of merging its faces. A flat one has no triangles.
template <Scalar W>
class RoughHull {
public:
    explicit RoughHull(Array<Vec<3, W>> points) : points_(std::move(points)), triangles_(points_.memory()) {
        if (points_.size() < 4) return;
        const GridCloud cloud = snap_to_grid<3, W>(points_, bounds_of_points<3, W>(points_), points_.memory());
        const Array<std::uint32_t> members = indices_below(points_.size(), points_.memory());
        const HullSeed seed = find_hull_seed(cloud, members);
        if (seed.thickness <= cloud.tolerance) return;
        triangles_ = Quickhull::build(cloud.points, members, seed, cloud.tolerance, points_.memory());
    }

    [[nodiscard]] W volume() const {
        W sum(0);
        for (const HullTriangle& face : triangles_) {
            const auto edge = [&](std::size_t corner) { return points_[face.corners[corner]] - points_[0]; };
            sum += math::dot(edge(0), math::cross(edge(1), edge(2)));
        }
        return sum / W(6);
    }

    /// For `clip_segment` alone, since the normals are only about 1 long.
    [[nodiscard]] Array<Cut<W>> planes() const {
        // Leaves the 30 leading bits of a `GridPlane`'s normal, which fit every scalar.
        constexpr std::int64_t coarse = std::int64_t{1} << 32U;
        constexpr int bits_left = 30;
        Array<Cut<W>> found(points_.memory());
        found.reserve(triangles_.size());
        for (const HullTriangle& face : triangles_) {
            const Vec<3, W> normal =
                Vec<3, W>(glm::ivec3(face.plane.normal / coarse)) * constant<W>(1.0 / (1 << bits_left));
            found.push_back({normal, math::dot(normal, points_[face.corners[0]]) + work_slack<W>});
        }
        return found;
    }

private:
    Array<Vec<3, W>> points_;
    Array<HullTriangle> triangles_;
};

}  // namespace GRAZE_NAMESPACE::detail
