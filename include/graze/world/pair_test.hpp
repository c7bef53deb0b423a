#pragma once

// The narrowphase of one pair of colliders, and the bounds that find the pair.

#include <graze/narrowphase/manifold.hpp>
#include <graze/narrowphase/overlaps.hpp>
#include <graze/narrowphase/time_of_impact.hpp>
#include <graze/world/collider_table.hpp>

namespace graze::detail {

/// Parts without a material take their collider's.
GRAZE_INLINE void fill_materials(PartInfo& info, std::uint32_t of_a, std::uint32_t of_b) {
    info.material_a = info.material_a != 0 ? info.material_a : of_a;
    info.material_b = info.material_b != 0 ? info.material_b : of_b;
    info.material = info.part_b != no_part || info.part_a == no_part ? info.material_b : info.material_a;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE Aabb<N, T> path_bounds(const Collider<N, T>& collider, const Pose<N, T>& start,
                                                    const Aabb<N, T>& at_end) {
    const T rate = Trajectory<N, T>(start, collider.pose).rate();
    if (!is_bounded(at_end) && rate > T(0)) return Aabb<N, T>::everything();
    // No point strays further than this from the chord of its arc.
    return at_end.merged(bounds_of(form_at(collider.shape, start)))
        .padded(rate > T(0) ? rate * rate * collider.arm() / T(8) : T(0));
}

/// Holds all that may touch the collider, on its way too where ways are kept.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Aabb<N, T> proxy_bounds(const ColliderTable<N, T>& colliders, std::uint32_t index) {
    const Collider<N, T>& collider = colliders[index];
    ConvexForm<N, T> convex;
    Aabb<N, T> box = collider.try_convex_form(convex) ? bounds_of(convex) : bounds_of(collider.form());
    if (colliders.has_continuous() && colliders.start_pose(index) != collider.pose)
        box = path_bounds(collider, colliders.start_pose(index), box);
    return with_tolerance(box, collider.margin + colliders.rest_tolerance());
}

template <Scalar T>
struct PairVerdict {
    bool touches = false;
    T time_of_impact{1};
};

/// Any pair that may pair: composites, sensors and continuous colliders too. Sensors make no manifolds.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE PairVerdict<T> test_pair(
    const ColliderTable<N, T>& colliders, std::uint32_t index_a, std::uint32_t index_b, bool touched_before,
    PairCache<N, T>& cache, std::type_identity_t<FunctionRef<void(const Manifold<N, T>&)>> add) {
    const Collider<N, T>& a = colliders[index_a];
    const Collider<N, T>& b = colliders[index_b];
    const QueryOptions<N, T> options{math::max(a.margin, b.margin), &cache};
    const bool senses = a.sensor || b.sensor;
    const auto add_manifolds = [&](const Form<N, T>& form_a, const Form<N, T>& form_b,
                                   const QueryOptions<N, T>& within) {
        bool found = false;
        for_each_form_manifold(form_a, form_b, within, [&](Manifold<N, T> manifold) {
            fill_materials(manifold, a.material, b.material);
            add(manifold);
            return found = true;
        });
        return found;
    };
    const auto touches_now = [&] {
        return senses ? forms_overlap(a.form(), b.form(), options) : add_manifolds(a.form(), b.form(), options);
    };

    const Pose<N, T>& start_a = colliders.start_pose(index_a);
    const Pose<N, T>& start_b = colliders.start_pose(index_b);
    const bool travels =
        (a.continuous || b.continuous) && !a.jumped && !b.jumped && (start_a != a.pose || start_b != b.pose);
    if (!travels || (senses && touched_before)) return {touches_now()};

    const Trajectory<N, T> path_a(start_a, a.pose);
    const Trajectory<N, T> path_b(start_b, b.pose);
    const auto hit = impact_of_forms(form_of(a.shape), path_a, form_of(b.shape), path_b,
                                     {.allow_escape = touched_before || !senses});
    if ((!hit || hit->t == T(0)) && touches_now()) return {true};
    if (!hit || senses) return {hit.has_value(), hit ? hit->t : T(1)};

    const Form<N, T> form_a = form_at(a.shape, path_a.at(hit->t));
    const Form<N, T> form_b = form_at(b.shape, path_b.at(hit->t));
    // The time is rounded, and early where it has not converged.
    const auto gap = nearest_parts(form_a, form_b, unbounded<T>);
    const T rounding = tolerance::length(math::max_abs(path_a.velocity) + math::max_abs(path_b.velocity));
    return {add_manifolds(form_a, form_b, {.margin = math::max(options.margin, gap ? gap->distance + rounding : T(0))}),
            hit->t};
}

}  // namespace graze::detail
