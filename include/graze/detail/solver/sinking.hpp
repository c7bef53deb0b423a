#pragma once

// Manifolds hold the points that are nearest now. They miss the tip of a rod that pivots on an edge, and a limb whose
// nearest point lies in another part, as at the crotch of two legs. A stout body that sinks in for such a reason comes
// out again, but a slender one is through before that. So each of its parts is followed along its arc, and stopped
// while its middle is still outside.

#include <graze/detail/composite/exposure.hpp>
#include <graze/detail/composite/part_pairs.hpp>
#include <graze/detail/solver/path_cast.hpp>

namespace GRAZE_NAMESPACE::detail {

/// How a body moves as an obstacle sees it.
template <int N, Scalar T>
struct Arc {
    FunctionRef<Pose<N, T>(T)> at;  ///< From where it is at 0 to where it is at a fraction of the way.
    Vec<N, T> travel;               ///< Of its center.
    T swing;                        ///< How much further turning takes its surface.
};

template <int N, Scalar T>
class SinkGuard {
public:
    /// The body counts as larger by `skin`. `thickness` is that of its thinnest part.
    SinkGuard(T thickness, T skin, T slop) : least_radius_(thickness * half<T>), skin_(skin), slop_(slop) {}

    /// How deep its thinnest part may sink.
    [[nodiscard]] GRAZE_INLINE T allowance() const { return allowance_for(least_radius_); }

    /// Finds the last moment before a part of `body` is too deep in `obstacle`, if that comes before `limit`.
    [[nodiscard]] GRAZE_NOINLINE std::optional<PathHit<N, T>> first_hit(const ShapeProxy<N, T>& body,
                                                                        const Arc<N, T>& arc,
                                                                        const ShapeProxy<N, T>& obstacle,
                                                                        T limit) const {
        std::optional<PathHit<N, T>> first;
        const T length = math::length(arc.travel) + arc.swing;
        std::optional<Pose<N, T>> end;
        const auto at = [&](T t) { return t < T(1) ? arc.at(t) : end ? *end : end.emplace(arc.at(t)); };
        search_part_pairs(body, obstacle, {.kind = SearchKind::Along, .travel = arc.travel, .limit = limit},
                          arc.swing + skin_, [&](const Part<N, T>& own, const Part<N, T>& other) {
                              if (!is_guarded(own, other)) return limit;
                              if (const auto hit = follow(own.proxy, at, length, other.proxy, limit)) {
                                  first = hit;
                                  limit = hit->t;
                              }
                              return limit;
                          });
        return first;
    }

    /// Visits the deepest point of each pair of parts that has used up much of its allowance, as a manifold from `body`
    /// to `obstacle`.
    GRAZE_NOINLINE void for_each_sunk(const ShapeProxy<N, T>& body, const ShapeProxy<N, T>& obstacle,
                                      FunctionRef<void(Manifold<N, T>&)> visit) const {
        search_part_pairs(body, obstacle, {}, skin_, [&](const Part<N, T>& own, const Part<N, T>& other) {
            if (!is_guarded(own, other)) return T(0);
            const Separation<N, T> found = closest_features(own.proxy, other.proxy, skin_);
            const T radius = radius_of(own.proxy);
            const T depth = skin_ - found.distance;
            if (depth * T(3) < allowance_for(radius) || depth > most_for(radius) || !may_lead_out(other, -found.normal))
                return T(0);
            Manifold<N, T> manifold;
            manifold.normal = found.normal;
            manifold.points.push_back(
                {math::midpoint(found.point_a, found.point_b), found.point_a, found.point_b, -found.distance});
            set_parts(manifold, own.label, other.label);
            visit(manifold);
            return T(0);
        });
    }

private:
    [[nodiscard]] static bool is_guarded(const Part<N, T>& own, const Part<N, T>& other) {
        return !own.interior && !other.interior && !is_one_way(own) && !is_one_way(other) && !lets_pass(own, other);
    }

    /// The facets of a solid are as thick as it is.
    [[nodiscard]] T radius_of(const ConvexProxy<N, T>& part) const {
        return math::max(inner_radius(part), least_radius_);
    }

    [[nodiscard]] GRAZE_INLINE T allowance_for(T radius) const {
        return math::max((radius + skin_) * half<T>, slop_ * T(2));
    }

    /// Any deeper, and the shortest way out may be on through. Such a part is left to its manifolds.
    [[nodiscard]] T most_for(T radius) const { return allowance_for(radius) * constant<T>(1.875); }

    /// Strides along the arc, which is no longer than `length`. A stride is sound if one plane parts the two at both
    /// of its ends, or if it is too short to pass through.
    [[nodiscard]] std::optional<PathHit<N, T>> follow(const ConvexProxy<N, T>& part, const auto& at, T length,
                                                      const ConvexProxy<N, T>& other, T limit) const {
        Separation<N, T> known = closest_features(part, other, length + skin_);
        if (known.distance >= length * limit + skin_) return {};
        const T radius = radius_of(part);
        const T start_depth = skin_ - known.distance;
        if (start_depth > most_for(radius)) return {};
        // One that starts at its allowance must be able to go on.
        const T depth = math::max(allowance_for(radius), start_depth + (most_for(radius) - start_depth) / T(4)) - skin_;
        const T shortest = allowance_for(radius) / T(4);
        const auto holds = [&](const Separation<N, T>& plane, const ConvexProxy<N, T>& placed) {
            return math::dot(support(placed, plane.normal) - plane.point_b, plane.normal) <= depth;
        };
        ConvexProxy<N, T> here = part;
        T stride = limit;
        for (T t(0); t < limit;) {
            const T next = math::min(t + stride, limit);
            const ConvexProxy<N, T> ahead = moved(part, at(next));
            const bool is_clear = holds(known, ahead);
            if (is_clear && next == limit) break;
            const Separation<N, T> found = closest_features(ahead, other, unbounded<T>, known.normal);
            const bool is_short = (next - t) * length <= shortest || !(t + stride * half<T> > t);
            if (is_clear || (-found.distance <= depth && (is_short || holds(found, here)))) {
                stride = (next - t) * T(2);
                t = next;
                known = found;
                here = ahead;
            } else if (is_short) {
                return PathHit<N, T>{t, -known.normal, known.point_b};
            } else {
                stride = (next - t) * half<T>;
            }
        }
        return {};
    }

    T least_radius_;
    T skin_;
    T slop_;
};

}  // namespace GRAZE_NAMESPACE::detail
