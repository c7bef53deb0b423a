#pragma once

// Manifolds hold the points that are nearest now. They miss the tip of a rod that pivots on an edge, and a limb whose
// nearest point lies in another part, as at the crotch of two legs. A stout body that sinks in for such a reason comes
// out again, but a slender one is through before that. So each of its parts is followed along its arc, and stopped
// while its middle is still outside. A one-way tile lets go of what is deep in it, so there any body is guarded.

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
    /// The body counts as larger by `skin`.
    SinkGuard(const BodySize<N, T>& size, T skin, T slop)
        : least_radius_(size.thickness * half<T>), skin_(skin), slop_(slop), is_slender_(size.is_slender()) {}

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
                              const std::optional<Room> room = room_for({body, own}, {obstacle, other});
                              if (!room) return limit;
                              const auto hit = follow(own.proxy, at, length, other.proxy, *room, limit);
                              if (hit && holds(other, own, hit->normal)) {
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
            const std::optional<Room> room = room_for({body, own}, {obstacle, other});
            if (!room) return T(0);
            const Separation<N, T> found = closest_features(own.proxy, other.proxy, skin_);
            const T depth = skin_ - found.distance;
            if (depth * T(3) < room->allowance || depth > room->most || !holds(other, own, -found.normal) ||
                !may_lead_out(other, -found.normal))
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
    /// The depths for a pair of parts.
    struct Room {
        T allowance;
        T most;  ///< Any deeper, and the way out may be on through. Such a part is left to its manifolds.
    };

    /// Nothing for a pair that is not guarded.
    [[nodiscard]] GRAZE_NOINLINE std::optional<Room> room_for(const PartOf<N, T>& own,
                                                              const PartOf<N, T>& other) const {
        if (own.part.interior || other.part.interior || is_one_way(own.part) || lets_pass(own.part, other.part))
            return {};
        if (!is_one_way(other.part) && !is_slender_) return {};
        // The facets of a solid are as thick as it is.
        const T allowance = allowance_for(math::max(inner_radius(own.part.proxy), least_radius_));
        if (!is_one_way(other.part)) return Room{allowance, allowance * constant<T>(1.875)};
        const Rider<N, T> rider{own.part.proxy, own.whole};
        const auto top = OneWayTop<N, T>::of(other.part, rider.proxy);
        const T entry = rider.entry_depth(other.part);
        const T most = top.depth <= entry ? entry : rider.max_depth(other.part);
        if (top.depth > most || is_passing_through(own.whole, {}, other.whole, other.part, top.normal)) return {};
        return Room{math::min(allowance, math::max(entry * constant<T>(0.75) + skin_, slop_ * T(2))), most + skin_};
    }

    /// Whether `other` stops what meets it with this normal.
    [[nodiscard]] static bool holds(const Part<N, T>& other, const Part<N, T>& own, const Vec<N, T>& normal) {
        return !is_one_way(other) || OneWayTop<N, T>::of(other, own.proxy).admits(normal, one_way_up(other));
    }

    [[nodiscard]] GRAZE_INLINE T allowance_for(T radius) const {
        return math::max((radius + skin_) * half<T>, slop_ * T(2));
    }

    /// Strides along the arc, which is no longer than `length`. A stride is sound if one plane parts the two at both
    /// of its ends, or if it is too short to pass through.
    [[nodiscard]] std::optional<PathHit<N, T>> follow(const ConvexProxy<N, T>& part, const auto& at, T length,
                                                      const ConvexProxy<N, T>& other, const Room& room, T limit) const {
        Separation<N, T> known = closest_features(part, other, length + skin_);
        if (known.distance >= length * limit + skin_) return {};
        const T start_depth = skin_ - known.distance;
        if (start_depth > room.most) return {};
        // One that starts at its allowance must be able to go on.
        const T depth = math::max(room.allowance, start_depth + (room.most - start_depth) / T(4)) - skin_;
        const T shortest = room.allowance / T(4);
        const auto parts = [&](const Separation<N, T>& plane, const ConvexProxy<N, T>& placed) {
            return math::dot(support(placed, plane.normal) - plane.point_b, plane.normal) <= depth;
        };
        ConvexProxy<N, T> here = part;
        T stride = limit;
        // A sliver that whirls past the other thousands of times in a step is stopped where the strides run out.
        int strides_left = 1024;
        for (T t(0); t < limit;) {
            if (--strides_left < 0) return PathHit<N, T>{t, -known.normal, known.point_b};
            const T next = math::min(t + stride, limit);
            const ConvexProxy<N, T> ahead = moved(part, at(next));
            const bool is_clear = parts(known, ahead);
            if (is_clear && next == limit) break;
            const Separation<N, T> found = closest_features(ahead, other, unbounded<T>, known.normal);
            const bool is_short = (next - t) * length <= shortest || !(t + stride * half<T> > t);
            if (is_clear || (-found.distance <= depth && (is_short || parts(found, here)))) {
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
    bool is_slender_;
};

}  // namespace GRAZE_NAMESPACE::detail
