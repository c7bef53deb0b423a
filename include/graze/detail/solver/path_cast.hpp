#pragma once

// The first thing that a body runs into along a line.
//
// What it touches already is the business of its manifolds, and must not stop it, or it would freeze there. So a ball
// deep within each of its parts is cast as well, which no manifold that holds ever lets near anything.

#include <graze/detail/composite/one_way_casts.hpp>
#include <graze/detail/composite/part_pairs.hpp>
#include <graze/detail/composite/support_planes.hpp>
#include <graze/detail/convex/cast/shape_cast.hpp>
#include <graze/detail/solver/body_size.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct PathHit {
    T t{};
    Vec<N, T> normal{};  ///< Out of the obstacle.
    Vec<N, T> point{};
    bool is_core = false;    ///< The inner ball has hit.
    PartLabel label{};       ///< Of the obstacle.
    bool is_outside = true;  ///< The center of that ball is.
};

template <int N, Scalar T>
class PathCast {
public:
    /// The body counts as larger by `skin`, and may go `sink` into anything unnoticed.
    PathCast(T skin, T sink) : skin_(skin), sink_(sink) {}

    /// For a body that has been stopped too often in one step.
    void cast_only_cores() { casts_surface_ = false; }

    /// What lies behind the plane of a manifold that has been solved is an internal edge, or out of reach. `sign` turns
    /// its normal to the obstacle.
    void rest_on(const Manifold<N, T>& manifold, T sign) {
        const ManifoldPoint<N, T>& point = manifold.deepest();
        const Vec<N, T> normal = manifold.normal * sign;
        // The points of the shapes swap places as they overlap, so both planes lie a little further out.
        planes_.add({-point.depth, sink_ * half<T>, normal, sign > T(0) ? point.point_a : point.point_b,
                     sign > T(0) ? point.point_b : point.point_a});
        if (!normals_.full()) normals_.push_back({normal, point.depth});
    }

    /// Finds the first hit with `t` up to 1, if there is one. Turning takes the body's surface up to `swing`
    /// further.
    [[nodiscard]] std::optional<PathHit<N, T>> run(const ShapeProxy<N, T>& body, const Vec<N, T>& travel,
                                                   const ShapeProxy<N, T>& obstacle, T swing) const {
        std::optional<PathHit<N, T>> first;
        const auto path = Polar<N, T>::of(travel);
        if (!(path.length > T(0))) return first;
        const T radius = skin_ + (swing > sink_ ? swing : T(0));
        search_part_pairs(
            body, obstacle, {.kind = SearchKind::Along, .travel = travel, .limit = T(1)}, radius,
            [&](const Part<N, T>& own, const Part<N, T>& other) {
                const auto hit = own.interior || other.interior || lets_pass(own, other)
                                     ? std::nullopt
                                     : cast(own, path, other, radius, body.is_convex());
                if (hit && (!first || hit->t < first->t) &&
                    ((!is_one_way(own) && !is_one_way(other)) || lands({body, own}, path, {obstacle, other}, *hit)))
                    first = hit;
                return first ? first->t : T(1);
            });
        return first;
    }

private:
    /// Whether a hit counts where one of the parts is one-way. It may be of the inner ball, or of a part that has been
    /// grown by its swing, so the part itself must start above the tile, or come to be held by it.
    [[nodiscard]] GRAZE_NOINLINE static bool lands(const PartOf<N, T>& own, const Polar<N, T>& path,
                                                   const PartOf<N, T>& other, const PathHit<N, T>& hit) {
        const bool is_on_other = is_one_way(other.part);
        const Part<N, T>& tile = is_on_other ? other.part : own.part;
        const PartOf<N, T>& rider = is_on_other ? own : other;
        if (is_one_way(rider.part) || rider.part.proxy.kind == CoreKind::HalfSpace) return false;
        const auto top = OneWayTop<N, T>::of(tile, rider.part.proxy);
        if (hit.is_core && !top.admits(is_on_other ? hit.normal : -hit.normal, one_way_up(tile))) return false;
        if ((!hit.is_core || rider.whole.is_convex()) && is_above<N, T>({rider.part.proxy, rider.whole}, tile))
            return true;
        const auto touch = shape_cast(own.part.proxy, path, other.part.proxy, T(1));
        return touch && is_one_way_hit(own, path.direction * (path.length * touch->t), other, *touch);
    }

    [[nodiscard]] std::optional<PathHit<N, T>> cast(const Part<N, T>& own, const Polar<N, T>& path,
                                                    const Part<N, T>& other, T radius, bool is_whole) const {
        const Vec<N, T> travel = path.direction * path.length;
        const T core = inner_radius(own.proxy);
        if (planes_.hide(other.proxy, &own.proxy)) {
            const auto sinks = [&](const Plane& plane) {
                return plane.depth + math::dot(travel, plane.normal) > (core + skin_) * half<T>;
            };
            if (std::none_of(normals_.begin(), normals_.end(), sinks)) return {};
        } else if (casts_surface_) {
            const auto hit = shape_cast(grown(own.proxy, radius), path, other.proxy, T(1));
            if (!hit) return {};
            const T intrusion = -math::dot(hit->normal, travel) * (T(1) - hit->t);
            if (hit->t > T(0) && intrusion > sink_)
                return PathHit<N, T>{hit->t, hit->normal, hit->point, false, other.label};
            if (intrusion + hit->depth <= math::min(sink_, core * half<T>)) return {};
        }
        // A facet of a solid has no inside, and its middle may rest on the ground.
        if (!is_whole && core == T(0)) return {};
        const auto ball = ConvexProxy<N, T>::point(own.proxy.origin + core_center(own.proxy), (core + skin_) * half<T>);
        const auto hit = shape_cast(ball, path, other.proxy, T(1));
        if (!hit ||
            -math::dot(hit->normal, travel) <= (hit->t > T(0) ? ball.radius / T(16) : path.length * min_lean<T>) ||
            (hit->overlaps() && !may_lead_out(other, hit->normal)))
            return {};
        return PathHit<N, T>{hit->t, hit->normal, hit->point, true, other.label, hit->depth < ball.radius};
    }

    struct Plane {
        Vec<N, T> normal;
        T depth;
    };

    T skin_;
    T sink_;
    bool casts_surface_ = true;
    SupportPlanes<N, T> planes_;
    InlineVector<Plane, 16> normals_;
};

/// Whether `a`, moving by `travel`, meets `b` about where a manifold that only looks ahead says. If not, that manifold
/// is of a bump or a corner that it passes by. `normal` is from `a` to `b`.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE bool is_on_path(const ShapeProxy<N, T>& a, const VecArg<N, T>& travel,
                                             const ShapeProxy<N, T>& b, const VecArg<N, T>& normal, T skin) {
    bool found = false;
    const auto path = Polar<N, T>::of(travel);
    search_part_pairs(a, b, {.kind = SearchKind::Along, .travel = travel, .limit = T(1)}, skin,
                      [&](const Part<N, T>& of_a, const Part<N, T>& of_b) {
                          const auto hit = shape_cast(grown(of_a.proxy, skin), path, of_b.proxy, T(1));
                          const auto counts = [&] {
                              return (!is_one_way(of_a) && !is_one_way(of_b)) ||
                                     is_one_way_hit<N, T>(
                                         {a, of_a}, travel * hit->t, {b, of_b},
                                         {hit->t, hit->point, hit->normal, hit->depth - skin, hit->tolerance});
                          };
                          found = found || (hit && -math::dot(hit->normal, normal) > cos_similar<T> && counts());
                          return found ? stop_search<T> : T(1);
                      });
    return found;
}

}  // namespace GRAZE_NAMESPACE::detail
