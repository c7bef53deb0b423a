#pragma once

// The contacts and impacts of a deformable mesh with one rigid shape. Each triangle near the shape's path is taken into
// the shape's frame, so that no part has to be moved, and the answers are taken back to the world.

#include <graze/detail/deformable/contact_finder.hpp>
#include <graze/detail/deformable/triangle_contacts.hpp>
#include <graze/detail/queries/ground_lift.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A shape in its own frame, with its move and what a world knows of it.
template <Scalar T>
struct RigidObstacle {
    ShapeProxy<3, T> shape;
    RigidMove<T> move{};
    ColliderId collider{};
    std::uint64_t user = 0;
    std::uint32_t material = 0;  ///< For the parts that have none.

    /// Fills in what contacts and hits have in common.
    void describe(std::uint32_t triangle, const SurfacePoint<T>& found, auto& result) const {
        set_parts(result, {triangle}, found.label);
        result.material = result.material_b = found.label.material != 0 ? found.label.material : material;
        result.barycentric_a = found.weights;
        result.collider = collider;
        result.user = user;
    }
};

template <Scalar T>
[[nodiscard]] TrianglePath<T> triangle_path(const DeformableData<T>& mesh, std::uint32_t triangle,
                                            const RigidMove<T>& move) {
    const auto [a, b, c] = mesh.face(triangle).vertices;
    return path_seen_by<T>(move, {mesh.start[a], mesh.start[b], mesh.start[c]}, mesh.corners(triangle));
}

struct PartKinds {
    bool has_facets = false;
    bool has_solids = false;
};

/// Of the parts near a triangle's path. Only a compound or a user's shape has to be searched for that.
template <Scalar T>
[[nodiscard]] PartKinds kinds_near(const ShapeProxy<3, T>& shape, const TrianglePath<T>& path, T radius) {
    if (shape.is_convex() || shape.composite.ops->is_tile_grid) return {.has_solids = true};
    if (is_mesh(shape) || is_rising_sheet(shape)) return {.has_facets = true};
    const Aabb<3, T> ends = bounds_of_corners<T>(path.from()).merged(bounds_of_corners<T>(path.to()));
    PartKinds kinds;
    search_parts(shape, overlapping(with_tolerance(ends, radius + path.curvature() / T(8))),
                 [&](const Part<3, T>& part) {
                     (is_surface_part(part) ? kinds.has_facets : kinds.has_solids) = true;
                     return kinds.has_facets && kinds.has_solids ? stop_search<T> : T(0);
                 });
    // Deep inside a closed mesh no facet is near.
    kinds.has_facets = kinds.has_facets || buries(shape, centroid_of<T>(path.to()));
    return kinds;
}

/// False if the visitor wants no more.
template <Scalar T>
bool find_rigid_contacts(const DeformableData<T>& mesh, RigidObstacle<T> obstacle, bool is_solid,
                         DeformableVisitor<T> visit) {
    const ShapeProxy<3, T>& shape = obstacle.shape;
    if (!is_finite(shape)) return true;
    // A mesh with no motion may have been riding on the shape, so the shape's move alone says nothing about sides.
    if (!mesh.moves) obstacle.move = {obstacle.move.to, obstacle.move.to};
    const Pose<3, T>& pose = obstacle.move.to;
    const T radius = mesh.thickness * half<T>;
    const SideRules<T> rules{is_solid, is_solid && is_rising_sheet(shape) ? top_of(shape) : Vec<3, T>{}, mesh.moves};
    return mesh.tree.for_each_touching(obstacle.move.path_bounds(shape), [&](std::uint32_t triangle) {
        const TrianglePath<T> path = triangle_path(mesh, triangle, obstacle.move);
        const auto report = [&](const SurfacePoint<T>& found, bool is_crossing) {
            DeformableContact<3, T> contact;
            obstacle.describe(triangle, found, contact);
            const Vec<3, T> gap = (found.point - path.to()[0]) - offset_in<T>(path.to(), found.weights);
            contact.depth = math::max(radius - math::dot(gap, found.normal), T(0));
            contact.normal = pose.rotation * found.normal;
            contact.point_a = point_in<T>(mesh.corners(triangle), found.weights) + contact.normal * radius;
            contact.point_b = contact.point_a - contact.normal * contact.depth;
            contact.point = math::midpoint(contact.point_a, contact.point_b);
            contact.crossing = is_crossing;
            return visit(contact);
        };
        TriangleContacts<T> contacts(path, radius, mesh.face(triangle).owned, rules, report);
        const PartKinds kinds = kinds_near(shape, path, radius);
        if (kinds.has_facets) contacts.meet_facets(shape);
        if (kinds.has_solids && contacts.goes_on()) {
            const SolidParts<T> solids{shape};
            contacts.meet_solids(kinds.has_facets ? solids.proxy() : shape);
        }
        return contacts.goes_on();
    });
}

template <Scalar T>
using DeformableHitVisitor = FunctionRef<bool(const DeformableHit<3, T>&)>;

/// False if the visitor wants no more.
template <Scalar T>
bool find_rigid_impacts(const DeformableData<T>& mesh, const RigidObstacle<T>& obstacle,
                        DeformableHitVisitor<T> visit) {
    if (!is_finite(obstacle.shape)) return true;
    return mesh.tree.for_each_touching(obstacle.move.path_bounds(obstacle.shape), [&](std::uint32_t triangle) {
        const TrianglePath<T> path = triangle_path(mesh, triangle, obstacle.move);
        const std::optional<TriangleImpact<T>> impact = TriangleCast<T>::run(path, obstacle.shape, CastTarget::All);
        if (!impact) return true;
        const Pose<3, T> pose = obstacle.move.at(impact->t);
        DeformableHit<3, T> hit;
        obstacle.describe(triangle, *impact, hit);
        hit.t = impact->t;
        hit.point = pose.to_world(impact->point);
        hit.normal = pose.rotation * -impact->normal;
        hit.depth = impact->depth;
        hit.started_inside = impact->t == T(0);
        hit.back_face = impact->back_face;
        hit.converged = impact->converged;
        return visit(hit);
    });
}

}  // namespace GRAZE_NAMESPACE::detail
