#pragma once

// The general linear cast, by conservative advancement (Mirtich, "Impulse-based Dynamic Simulation of Rigid Body
// Systems", 1996; van den Bergen, "Ray Casting against General Convex Objects", 2004).
//
//        a ---------> a'  |  /   /       GJK gives a plane that separates the shapes. `a` can move up to that plane
//                         | / b /        without touching `b`, and GJK runs again from there.
//
// The time only ever approaches from below, so the cast cannot tunnel. If the path leads away from a plane, it misses.

#include <graze/detail/convex/cast/cast_path.hpp>
#include <graze/detail/convex/epa/gjk_epa.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The state of one cast between bounded proxies.
template <int N, Scalar T>
class ConservativeAdvancement {
public:
    ConservativeAdvancement(const ConvexProxy<N, T>& a, const Polar<N, T>& travel, const ConvexProxy<N, T>& b, T max_t)
        : minkowski_(MinkowskiDifference<N, T>::of(a, b)), path_(travel, max_t, minkowski_.touch_tolerance()) {}

    [[nodiscard]] std::optional<CastHit<N, T>> run() {
        constexpr int max_steps = 64;  // Only a graze between curved shapes takes many. It then ends early, never late.
        Vec<N, T> axis = first_direction(minkowski_, Vec<N, T>{});
        for (int step = 0;; ++step) {
            const T touching = minkowski_.radius + path_.tolerance;
            GjkState<N, T> state;
            // The first axis that shows a gap is a cheap first step. After that, only the best one gains much.
            const GjkEnd end = run_gjk(minkowski_, axis, step == 0 ? touching : unbounded<T>, T(0), state);
            CoreSeparation<N, T> cores{.best = state.best, .witness = {}};
            if (end == GjkEnd::Within && step > 0) cores.witness = nearest_to_origin(state.simplex);
            else if (!(state.best.gap > touching) || step == max_steps) cores = finish_gjk(minkowski_, state, end);

            if (!(cores.best.gap > touching) || step == max_steps) return arrive(cores, state, end);
            axis = cores.best.axis;
            if (!advance(axis, cores.best.gap - minkowski_.radius)) return {};
        }
    }

private:
    /// Moves up to the plane that `axis` is the normal of. False if that plane is never reached.
    bool advance(const Vec<N, T>& axis, T gap) {
        const T span = minkowski_.a.size() + minkowski_.b.size() + minkowski_.radius + math::max_abs(minkowski_.offset);
        const std::optional<T> step = path_.step_across(axis, gap, span);
        if (!step) return false;
        path_.covered += *step;
        minkowski_.offset += path_.direction * *step;
        blocking_axis_ = axis;
        return true;
    }

    [[nodiscard]] CastHit<N, T> arrive(CoreSeparation<N, T> cores, const GjkState<N, T>& state, GjkEnd end) {
        const bool has_moved = path_.covered > T(0);
        const bool is_round = end == GjkEnd::Converged && minkowski_.radius > path_.min_round_radius();
        const Vec<N, T> on_round_surface = to_world(minkowski_, cores).point_b;
        // Cores that touch have no direction between them, so the last plane that kept them apart gives the normal.
        if (has_moved && !(is_round && math::dot(cores.best.axis, path_.direction) > T(0))) {
            cores.best = {blocking_axis_, minkowski_.radius};
        }
        const Separation<N, T> contact = to_world(minkowski_, cores);
        const T slope = math::dot(contact.normal, path_.direction);
        CastHit<N, T> hit{T(0), is_round ? on_round_surface : contact.point_b, -contact.normal, -contact.distance,
                          path_.tolerance};

        hit.is_head_on =
            is_round ? path_.is_head_on(slope, minkowski_.radius)
                     : slope > path_.least_slope && is_amid_facet(state.simplex, contact.normal, path_.clearance());
        if (has_moved) {
            // One more step of Newton's method takes out the gap that is left. At a shallow slope it could overshoot.
            if (is_round && slope > half<T>) path_.covered += contact.distance / slope;
            hit.t = path_.time();
            hit.depth = T(0);
        }
        return hit;
    }

    MinkowskiDifference<N, T> minkowski_;
    CastPath<N, T> path_;
    Vec<N, T> blocking_axis_{};
};

}  // namespace GRAZE_NAMESPACE::detail
