#pragma once

// Rays and shape casts against a wrapped world.

#include <graze/detail/spaces/wrapped/wrapped_view.hpp>
#include <graze/detail/world/scene_casts.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class WrappedCasts {
public:
    using V = Vec<N, T>;
    using Found = std::optional<WorldHit<N, T>>;

    explicit WrappedCasts(const WrappedView<N, T>& view)
        : view_(view), scene_(view.scene), wrapping_(view.wrapping()) {}

    [[nodiscard]] Found raycast(const Ray<N, T>& given, bool any_will_do) const {
        const std::optional<Ray<N, T>> ray = in_cell(given);
        if (!ray) return {};
        Found best;
        V best_offset{};
        // A little beyond the best, so that an internal edge on the seam is judged from both sides.
        const auto limit = [&] {
            return best ? math::min(best->t + tie_slack(*ray, best->t), ray->max_t) : ray->max_t;
        };
        view_.seams.for_each_lap_along({ray->origin, ray->origin}, ray->direction, limit, [&](const Laps<N>& laps) {
            if (best && any_will_do) return;
            const V offset = offset_of(wrapping_, laps);
            Found hit = scene_raycast(scene_, {ray->origin - offset, ray->direction, limit()}, any_will_do);
            if (!hit) return;
            hit->point += offset;
            if (best && !precedes(*ray, *hit, offset, *best, best_offset)) return;
            best = hit;
            best_offset = offset;
        });
        if (best) best->point += given.origin - ray->origin;
        return best;
    }

    void raycast_all(const Ray<N, T>& given, HitVisitor<N, T> visit) const {
        const std::optional<Ray<N, T>> ray = in_cell(given);
        if (!ray) return;
        const Search<N, T> search = scene_.search_of(*ray);
        const auto seen_from = [&](const V& offset) {
            return Ray<N, T>{ray->origin - offset, ray->direction, ray->max_t};
        };
        const auto cast = [&](std::uint32_t index, const V& offset) {
            std::optional<Hit<N, T>> hit = scene_.cast_at(seen_from(offset), ray->max_t, index);
            if (hit) hit->point += given.origin - seen_from(offset).origin;
            return hit;
        };
        if (!scene_.filter.every_part) return visit_first_hits(search, cast, visit);

        const auto gather = [&](const auto& offer) {
            view_.for_each_copy(search, [&](std::uint32_t index, const V& offset) {
                find_crossings<N, T>(scene_, seen_from(offset), index, [&](Crossing<N, T> found) {
                    found.hit.point += given.origin - seen_from(offset).origin;
                    offer(found);
                });
            });
        };
        visit_crossings<N, T>(*ray, gather, visit);
    }

    [[nodiscard]] Found sweep(const ShapeProxy<N, T>& proxy, const V& translation,
                              const SweepOptions<T>& options) const {
        const std::optional<V> shift = view_.shift_into_cell(proxy);
        if (!shift || !math::is_finite(translation)) return {};
        const T fraction = followed_fraction(translation);
        Found hit = sweep_targets(scene_, view_, moved(proxy, Pose<N, T>{*shift}), translation * fraction, options);
        if (hit) {
            hit->t *= fraction;
            hit->point -= *shift;
            return hit;
        }
        if (fraction == T(1)) return {};

        WorldHit<N, T> unfinished;
        unfinished.t = fraction;
        unfinished.point = bounds_of(proxy).center() + translation * fraction;
        unfinished.normal = -math::normalize(translation / math::max_abs(translation));
        unfinished.converged = false;
        return unfinished;
    }

    void sweep_all(const ShapeProxy<N, T>& given, const V& translation, const SweepOptions<T>& options,
                   HitVisitor<N, T> visit) const {
        const std::optional<V> shift = view_.shift_into_cell(given);
        if (!shift || !math::is_finite(translation)) return;
        const ShapeProxy<N, T> proxy = moved(given, Pose<N, T>{*shift});
        const T fraction = followed_fraction(translation);
        const V motion = translation * fraction;
        const auto cast = [&](std::uint32_t index, const V& offset) {
            std::optional<Hit<N, T>> hit;
            view_.with_copy(index, offset, [&](std::uint32_t, const ShapeProxy<N, T>& target) {
                hit = sweep_proxies(proxy, motion, target, options);
            });
            if (!hit) return hit;
            hit->t *= fraction;
            hit->point -= *shift;
            return hit;
        };
        visit_first_hits(along(with_tolerance(bounds_of(proxy), options.skin), motion, T(1)), cast, visit);
    }

    /// `proxy` is in the frame that the poses move.
    void swing_all(const ShapeProxy<N, T>& proxy, const Pose<N, T>& from, const Pose<N, T>& to,
                   HitVisitor<N, T> visit) const {
        if (!is_usable(from) || !is_usable(to) || !is_finite(proxy)) return;
        const V shift = wrapping_.wrap(from.position) - from.position;
        const Trajectory<N, T> path({from.position + shift, from.rotation}, {to.position + shift, to.rotation});
        const Trajectory<N, T> still(Pose<N, T>{}, Pose<N, T>{});
        const auto cast = [&](std::uint32_t index, const V& offset) {
            std::optional<Hit<N, T>> hit;
            view_.with_copy(index, offset, [&](std::uint32_t, const ShapeProxy<N, T>& target) {
                hit = proxy_time_of_impact(proxy, path, target, still, {});
            });
            if (hit) hit->point -= shift;
            return hit;
        };
        visit_first_hits(path_search(bounds_of(proxy), path, still, T(0), T(1)), cast, visit);
    }

private:
    /// A cast meets one copy of a collider.
    struct CopyHit {
        T t{};
        std::uint32_t index = 0;
        V offset{};

        [[nodiscard]] auto key() const { return std::tuple(t, index, offset.x, offset.y, at(offset, N - 1)); }
        bool operator<(const CopyHit& other) const { return key() < other.key(); }
    };

    /// The hit that `cast(index, offset)` gives for each copy that the search finds, the earliest first.
    void visit_first_hits(const Search<N, T>& search,
                          FunctionRef<std::optional<Hit<N, T>>(std::uint32_t, const V&)> cast,
                          HitVisitor<N, T> visit) const {
        const auto gather = [&](const auto& offer) {
            view_.for_each_copy(search, [&](std::uint32_t index, const V& offset) {
                if (const auto hit = cast(index, offset)) offer({hit->t, index, offset});
            });
        };
        visit_in_order<CopyHit>(gather, [&](const CopyHit& next) {
            const auto hit = cast(next.index, next.offset);
            return !hit || visit(scene_.credited(*hit, next.index));
        });
    }

    [[nodiscard]] T followed_fraction(const V& translation) const {
        return T(max_cast_periods) / math::max(periods_in(wrapping_, translation), T(max_cast_periods));
    }

    [[nodiscard]] std::optional<Ray<N, T>> in_cell(const Ray<N, T>& ray) const {
        if (!is_castable(ray) || !math::is_within(ray.origin, max_coordinate<T>)) return {};
        const T periods_per_unit = periods_in(wrapping_, ray.direction);
        // The test keeps the division from overflowing for a ray that hardly moves along the wrapping axes.
        const T longest = periods_per_unit > T(2 * max_cast_periods) / unbounded<T>
                              ? T(max_cast_periods) / periods_per_unit
                              : unbounded<T>;
        return Ray<N, T>{wrapping_.wrap(ray.origin), ray.direction, math::min(ray.max_t, longest)};
    }

    /// Of two hits in different laps. On an internal edge, the one on the surface wins over the one on a hidden side.
    [[nodiscard]] bool precedes(const Ray<N, T>& ray, const WorldHit<N, T>& hit, const V& offset,
                                const WorldHit<N, T>& best, const V& best_offset) const {
        const auto is_hidden = [&](const WorldHit<N, T>& own, const V& shift, const WorldHit<N, T>& other) {
            const ShapeProxy<N, T> shape = moved(scene_.colliders[own.collider.index].proxy(), Pose<N, T>{shift});
            if (shape.is_convex()) return is_on_hidden_side(shape.convex, own, other);
            // The side of a whole level lies in the seam, and faces along an axis that wraps.
            const int axis = math::largest_axis(math::abs(own.normal));
            return wrapping_.wraps(axis) && !wrapping_.wraps(math::largest_axis(math::abs(other.normal)));
        };
        if (!hit.started_inside && !best.started_inside && math::abs(hit.t - best.t) <= tie_slack(ray, best.t)) {
            const bool is_new_hidden = is_hidden(hit, offset, best);
            if (is_new_hidden != is_hidden(best, best_offset, hit)) return !is_new_hidden;
        }
        return std::pair(hit.t, hit.collider.index) < std::pair(best.t, best.collider.index);
    }

    const WrappedView<N, T>& view_;
    const SceneQueries<N, T>& scene_;
    const Wrapping<N, T>& wrapping_;
};

}  // namespace GRAZE_NAMESPACE::detail
