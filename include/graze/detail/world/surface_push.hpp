#pragma once

// How far the triangles of a deformable mesh push one collider in an edit. The solver lifts a body by the part of that
// which is against gravity, as it does for the child of a compound.

#include <graze/detail/composite/exposure.hpp>
#include <graze/detail/convex/dispatch.hpp>
#include <graze/detail/geometry/ray_triangle.hpp>
#include <graze/detail/proxy/parts.hpp>
#include <graze/detail/shapes/shape_change.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Too far does no harm, since a lifted body is swept back down. The longest push along each axis is kept, so that a
/// wall which moves further does not hide a floor that rises.
template <Scalar T>
class SurfacePush {
public:
    using V = Vec<3, T>;

    /// `mesh` is the old shape in the world, and `pose` is its collider's. `earlier` is the push of the edits before
    /// this one in the same step.
    [[nodiscard]] static V find(const ShapeChange<3, T>& change, const ShapeProxy<3, T>& mesh, const Pose<3, T>& pose,
                                const ShapeProxy<3, T>& other, const V& earlier) {
        SurfacePush push(change, pose);
        // `travel` is along one axis of the mesh, and a diagonal is less than twice as long.
        const T reach = change.travel * T(2);
        const Aabb<3, T> region = with_tolerance(bounds_of(mesh), reach + math::max_abs(earlier));
        search_parts(other, overlapping(region), [&](const Part<3, T>& struck) {
            const Aabb<3, T> own = with_tolerance(bounds_of(struck.proxy));
            if (!is_bounded(own)) return T(0);
            const Aabb<3, T> box = own.merged(Aabb<3, T>{own.min + earlier, own.max + earlier});
            search_parts(mesh, overlapping(with_tolerance(box, reach)), [&](const Part<3, T>& triangle) {
                if (push.path_bounds(triangle.label.index).intersects(box))
                    push.try_triangle(triangle, struck, earlier);
                return T(0);
            });
            return T(0);
        });
        const auto [least, most] = push.pushes_;
        return generate<V>(
            [&](int axis) { return at(most, axis) >= -at(least, axis) ? at(most, axis) : at(least, axis); });
    }

private:
    SurfacePush(const ShapeChange<3, T>& change, const Pose<3, T>& pose) : change_(change), pose_(pose) {}

    void try_triangle(const Part<3, T>& triangle, const Part<3, T>& struck, const V& earlier) {
        // The surface may be past the body already, which is lifted only in the solver's step.
        if (earlier != V{}) return add(triangle.label.index, math::normalize(earlier), T(0));
        if (lets_pass(triangle, struck)) return;
        const Separation<3, T> gap = closest_features(triangle.proxy, struck.proxy, unbounded<T>);
        add(triangle.label.index, gap.normal, gap.distance);
    }

    /// A triangle that is `distance` from the collider, along a unit normal that points from the triangle.
    void add(std::uint32_t part, const V& normal, T distance) {
        const auto [from, to] = change_.path_of(part);
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const V motion = pose_.rotation * (to[corner] - from[corner]);
            const T approach = math::dot(motion, normal);
            if (approach <= math::max(distance, T(0))) continue;
            pushes_ = pushes_.merged(generate<V>([&](int axis) {
                // A slope that moves sideways lifts too, but a wall or a roof does not.
                const T lean = at(normal, axis);
                if (math::abs(lean) > half<T>) return (approach - math::min(distance, T(0))) / lean;
                return math::copysign(T(1), lean) * at(motion, axis) > T(0) ? at(motion, axis) : T(0);
            }));
        }
    }

    [[nodiscard]] Aabb<3, T> path_bounds(std::uint32_t part) const {
        Aabb<3, T> box = Aabb<3, T>::nothing();
        for (const TriangleCorners<T>& corners : change_.path_of(part)) {
            for (const V& corner : corners) box = box.merged(pose_.to_world(corner));
        }
        return box;
    }

    const ShapeChange<3, T>& change_;
    const Pose<3, T>& pose_;
    Aabb<3, T> pushes_{};
};

}  // namespace GRAZE_NAMESPACE::detail
