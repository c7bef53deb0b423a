#pragma once

// The time of impact of any two shapes that move and rotate: the pairs of parts near the path go to `RotationalToi`.

#include <graze/detail/convex/cast/rotational_toi.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/proxy/validation.hpp>
#include <graze/detail/queries/sweep.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Finds, in the frame of `other`, whatever a box may touch as `own` moves it.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY PartSearch<N, T> path_search(const Aabb<N, T>& box, const Trajectory<N, T>& own,
                                                          const Trajectory<N, T>& other, T skin, T limit) {
    if (!is_bounded(box)) return along(box, Vec<N, T>{}, limit);
    const auto center_at = [&](T t) { return other.at(t).to_local(own.at(t).to_world(box.center())); };
    // A path with this acceleration strays from its chord by an eighth of it at most.
    const T stray = relative_curvature(own, other, math::length(box.center())) / T(8);
    const T rounding = tolerance::length(math::max_abs(own.start.position) + math::max_abs(own.velocity) +
                                         math::max_abs(other.velocity));
    const Vec<N, T> reach(math::length(box.half_extents()) + stray + rounding);
    return along(with_tolerance(Aabb<N, T>::around(center_at(T(0)), reach), skin), center_at(T(1)) - center_at(T(0)),
                 limit);
}

/// Finds the planes that a convex proxy starts on and does not sink into, in the frame of what it may hit.
template <int N, Scalar T>
class SupportFinder {
public:
    SupportFinder(const ConvexProxy<N, T>& mover, const Trajectory<N, T>& own, const Trajectory<N, T>& other)
        : mover_(mover), own_(own), other_(other) {}

    /// `ground` is in the world, at the start. The proxy may go `sink` deeper into it. A plane that it is further
    /// behind than that already is none that it rests on, and could hide a wall.
    void note(const ShapeProxy<N, T>& ground, T skin, T sink) {
        const auto note_contact = [&](const PartContact<N, T>& contact) {
            const Separation<N, T>& at = contact.separation;
            if (sink > T(0) && -at.distance > sink) return true;
            const Vec<N, T> point = other_.start.to_local(at.point_b);
            const Vec<N, T> up = other_.start.rotation.unrotate(-at.normal);
            const T lowest = sink > T(0) ? math::min(at.distance, T(0)) - sink : T(0);
            const auto floor = ConvexProxy<N, T>::half_space(point + up * lowest, up);
            if (!RotationalToi<N, T>(grown(mover_, sink > T(0) ? T(0) : skin), own_, floor, other_).run(T(1)))
                planes_.add({at.distance, at.tolerance, -up, point + up * at.distance, point});
            return !planes_.is_full();
        };
        if (!planes_.is_full())
            for_each_part_contact(ShapeProxy<N, T>(moved(mover_, own_.start)), ground, skin, Merging::AtStart,
                                  note_contact);
    }

    [[nodiscard]] const SupportPlanes<N, T>& planes() const { return planes_; }

private:
    const ConvexProxy<N, T>& mover_;
    const Trajectory<N, T>& own_;
    const Trajectory<N, T>& other_;
    SupportPlanes<N, T> planes_;
};

/// Whether one of two parts is one-sided, and the other starts behind it.
template <int N, Scalar T>
[[nodiscard]] bool starts_behind(const Part<N, T>& a, const Pose<N, T>& pose_a, const Part<N, T>& b,
                                 const Pose<N, T>& pose_b) {
    return (a.adjacency.sides == Sides::Front || b.adjacency.sides == Sides::Front) &&
           lets_pass<N, T>(Part<N, T>{moved(a.proxy, pose_a), {}, a.adjacency},
                           Part<N, T>{moved(b.proxy, pose_b), {}, b.adjacency});
}

/// Whether two parts, of which one is one-way, go through each other where they first touch at these poses.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE bool passes_one_way(const PartOf<N, T>& a, const Pose<N, T>& pose_a, const PartOf<N, T>& b,
                                                 const Pose<N, T>& pose_b) {
    Part<N, T> of_a = a.part;
    Part<N, T> of_b = b.part;
    of_a.proxy = moved(of_a.proxy, pose_a);
    of_b.proxy = moved(of_b.proxy, pose_b);
    const Separation<N, T> at = closest_features(of_b.proxy, of_a.proxy, unbounded<T>);
    return !is_one_way_hit<N, T>({moved(a.whole, pose_a), of_a}, {}, {moved(b.whole, pose_b), of_b},
                                 {T(0), at.point_a, at.normal, -at.distance, at.tolerance});
}

/// The proxies are given in the frames that their trajectories move. A start in contact counts as touching.
/// `find_support_planes` is shown each part of `a`.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE std::optional<Hit<N, T>> rotational_time_of_impact(
    const ShapeProxy<N, T>& a, const Trajectory<N, T>& path_a, const ShapeProxy<N, T>& b,
    const Trajectory<N, T>& path_b, T skin,
    std::type_identity_t<FunctionRef<void(SupportFinder<N, T>&)>> find_support_planes) {
    std::optional<Hit<N, T>> best;
    T limit(1);
    search_parts(a, path_search(bounds_of(b), path_b, path_a, skin, limit), [&](const Part<N, T>& of_a) {
        const ConvexProxy<N, T> skinned = grown(of_a.proxy, skin);
        SupportFinder<N, T> supports(of_a.proxy, path_a, path_b);
        if (of_a.proxy.kind != CoreKind::HalfSpace) find_support_planes(supports);
        search_parts(b, path_search(bounds_of(of_a.proxy), path_a, path_b, skin, limit), [&](const Part<N, T>& of_b) {
            if (supports.planes().hide(of_b.proxy) || starts_behind(of_a, path_a.start, of_b, path_b.start))
                return limit;
            const auto touch = RotationalToi<N, T>(skinned, path_a, of_b.proxy, path_b).run(limit);
            if (touch && (is_one_way(of_a) || is_one_way(of_b)) &&
                passes_one_way<N, T>({a, of_a}, path_a.at(touch->t), {b, of_b}, path_b.at(touch->t)))
                return limit;
            if (touch && (!best || touch->t < best->t || of_b.label.index < best->part_b)) {
                best = hit_on(moved(of_b.proxy, path_b.at(touch->t)),
                              {touch->t, touch->contact.point_b, -touch->contact.normal});
                best->converged = touch->converged;
                set_parts(*best, of_a.label, of_b.label);
                limit = touch->t;
            }
            return limit;
        });
        return limit;
    });
    return best;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE std::optional<Hit<N, T>> proxy_time_of_impact(const ShapeProxy<N, T>& a,
                                                                           const Trajectory<N, T>& path_a,
                                                                           const ShapeProxy<N, T>& b,
                                                                           const Trajectory<N, T>& path_b,
                                                                           const SweepOptions<T>& options) {
    if (const auto twin = avx2_twin<proxy_time_of_impact<N, T>>()) return twin(a, path_a, b, path_b, options);
    if (!is_finite(a) || !is_finite(b)) return {};
    const ShapeProxy<N, T> start_a = moved(a, path_a.start);
    const ShapeProxy<N, T> start_b = moved(b, path_b.start);
    if (path_a.rate() == T(0) && path_b.rate() == T(0)) {
        auto hit = sweep_proxies(start_a, path_a.velocity - path_b.velocity, start_b, options);
        if (hit) hit->point += path_b.velocity * hit->t;
        return hit;
    }
    if (!options.allow_escape) {
        const auto contact = deepest_parts(start_a, start_b, {});
        if (contact && contact->distance < -contact->tolerance) return hit_at_start(*contact);
    }
    return rotational_time_of_impact(a, path_a, b, path_b, options.skin, [&](SupportFinder<N, T>& supports) {
        if (!b.is_convex()) supports.note(start_b, options.skin, T(0));
    });
}
GRAZE_ENTRY_POINT(proxy_time_of_impact);

}  // namespace GRAZE_NAMESPACE::detail
