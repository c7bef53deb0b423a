#pragma once

// Rays and shape casts against a world.

#include <graze/detail/world/scene_queries.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
using HitVisitor = FunctionRef<bool(const WorldHit<N, T>&)>;

template <int N, Scalar T>
[[nodiscard]] std::optional<WorldHit<N, T>> scene_raycast(const SceneQueries<N, T>& scene, const Ray<N, T>& ray,
                                                          bool any_will_do) {
    if (const auto twin = avx2_twin<scene_raycast<N, T>>()) return twin(scene, ray, any_will_do);
    std::optional<WorldHit<N, T>> best;
    if (!is_castable(ray)) return best;
    const Search<N, T> question = scene.search_of(ray);
    T limit = question.limit;
    T second = unbounded<T>;
    scene.search(question, [&](std::uint32_t index) {
        const auto hit = scene.cast_at(ray, limit, index);
        if (hit && best) second = math::min(second, math::max(hit->t, best->t));
        if (!hit || (best && std::pair(best->t, best->collider.index) < std::pair(hit->t, index))) return limit;
        scene.credit(best ? *best : best.emplace(), *hit, index);
        // A little beyond the best, so that a near tie is worked out the same way in any order.
        constexpr T tie_ratio = T(256);
        limit = math::min(limit, hit->t + hit->t / tie_ratio + tie_slack(ray, hit->t));
        return any_will_do ? stop_search<T> : limit;
    });
    if (best && !best->started_inside && second <= best->t + tie_slack(ray, best->t)) scene.settle_tie(ray, *best);
    return best;
}
GRAZE_ENTRY_POINT(scene_raycast);

/// The hit that `cast(index)` gives for each collider that the search finds, the earliest first.
template <int N, Scalar T>
void visit_first_hits(const SceneQueries<N, T>& scene, const Search<N, T>& question,
                      std::type_identity_t<FunctionRef<std::optional<Hit<N, T>>(std::uint32_t)>> cast,
                      std::type_identity_t<HitVisitor<N, T>> visit) {
    const auto gather = [&](const auto& offer) {
        scene.search(question, [&](std::uint32_t index) {
            if (const auto hit = cast(index)) offer({hit->t, index});
            return question.limit;
        });
    };
    visit_in_order<std::pair<T, std::uint32_t>>(gather, [&](const std::pair<T, std::uint32_t>& key) {
        const auto hit = cast(key.second);
        return !hit || visit(scene.credited(*hit, key.second));
    });
}

/// Where a ray crosses one part.
template <int N, Scalar T>
struct Crossing {
    WorldHit<N, T> hit;
    std::uint32_t key = 0;

    [[nodiscard]] auto order() const { return std::tuple(hit.t, hit.collider.index, hit.part, key); }
    bool operator<(const Crossing& other) const { return order() < other.order(); }
};

/// Whether a ray has hit a face of a tile that a solid neighbor hides, though no flag says so.
template <int N, Scalar T>
[[nodiscard]] bool is_hidden_by_tile(const ShapeProxy<N, T>& grid, const Part<N, T>& tile, const Ray<N, T>& ray,
                                     const Hit<N, T>& hit) {
    if (!has_shaped_tiles(grid) || hit.started_inside) return false;
    const T rounding =
        tolerance::placement(rough_size(tile.proxy), math::max_abs(hit.point) + math::max_abs(ray.origin));
    return encloses(grid, hit.point + hit.normal * (rounding * clear_tolerances<T>));
}

/// In any order. The sides that a solid hides are no surfaces.
template <int N, Scalar T>
GRAZE_OWN_COPY void find_crossings(const SceneQueries<N, T>& scene, const Ray<N, T>& ray, std::uint32_t index,
                                   std::type_identity_t<FunctionRef<void(const Crossing<N, T>&)>> offer) {
    PartSearch<N, T> search = along(with_tolerance(Aabb<N, T>{ray.origin, ray.origin}), ray.direction, ray.max_t);
    search.probe = ray.origin;
    const auto cross = [&](const ShapeProxy<N, T>& target, const Part<N, T>& part) {
        auto hit = raycast_part(ray, part);
        if (hit && !hit->started_inside && !may_lead_out(part, hit->normal) && part.proxy.kind == CoreKind::Box) {
            hit->normal = exposed_normal(part, *hit, ray);
            if (!may_lead_out(part, hit->normal)) return search.limit;
        }
        if (!hit || is_hidden_by_tile(target, part, ray, *hit)) return search.limit;
        set_parts(*hit, {}, part.label);
        offer({scene.credited(*hit, index), mix_keys(part.label.key, part.label.inner)});
        return search.limit;
    };
    scene.with_target(index, [&](std::uint32_t, const ShapeProxy<N, T>& target) {
        search_parts(target, search, [&](const Part<N, T>& part) { return cross(target, part); });
    });
}

/// The earliest first. Parts of a collider that meet where the ray crosses them make one surface.
template <int N, Scalar T>
void visit_crossings(const Ray<N, T>& ray, const auto& gather, std::type_identity_t<HitVisitor<N, T>> visit) {
    struct Surface {
        ColliderId collider;
        bool back_face;
        T latest;
    };
    InlineVector<Surface, 8> recent;
    constexpr std::size_t batch_size = 64;  // Each is a whole hit.
    visit_in_order<Crossing<N, T>, batch_size>(gather, [&](const Crossing<N, T>& next) {
        const WorldHit<N, T>& hit = next.hit;
        const auto is_same = [&](const Surface& surface) {
            return surface.collider == hit.collider && surface.back_face == hit.back_face && hit.t <= surface.latest;
        };
        if (std::any_of(recent.begin(), recent.end(), is_same)) return true;
        if (recent.full() || (!recent.empty() && recent.back().latest < hit.t)) recent.clear();
        recent.push_back({hit.collider, hit.back_face, hit.t + tie_slack(ray, hit.t)});
        return visit(hit);
    });
}

template <int N, Scalar T>
void scene_raycast_all(const SceneQueries<N, T>& scene, const Ray<N, T>& given,
                       std::type_identity_t<HitVisitor<N, T>> visit) {
    if (const auto twin = avx2_twin<scene_raycast_all<N, T>>()) return twin(scene, given, visit);
    if (!is_castable(given)) return;
    const Search<N, T> question = scene.search_of(given);
    const Ray<N, T> ray{given.origin, given.direction, question.limit};
    if (!scene.filter.every_part) {
        return visit_first_hits<N, T>(
            scene, question, [&](std::uint32_t index) { return scene.cast_at(ray, ray.max_t, index); }, visit);
    }
    const auto gather = [&](const auto& offer) {
        scene.search(question, [&](std::uint32_t index) {
            find_crossings<N, T>(scene, ray, index, offer);
            return question.limit;
        });
    };
    visit_crossings<N, T>(ray, gather, visit);
}
GRAZE_ENTRY_POINT(scene_raycast_all);

template <int N, Scalar T>
[[nodiscard]] std::optional<WorldHit<N, T>> scene_sweep(const SceneQueries<N, T>& scene, const ShapeProxy<N, T>& proxy,
                                                        const VecArg<N, T>& translation,
                                                        const SweepOptions<T>& options) {
    if (const auto twin = avx2_twin<scene_sweep<N, T>>()) return twin(scene, proxy, translation, options);
    if (!math::is_finite(translation) || !is_finite(proxy)) return {};
    return sweep_targets(scene, scene, proxy, translation, options);
}
GRAZE_ENTRY_POINT(scene_sweep);

template <int N, Scalar T>
void scene_sweep_all(const SceneQueries<N, T>& scene, const ShapeProxy<N, T>& proxy, const VecArg<N, T>& translation,
                     const SweepOptions<T>& options, std::type_identity_t<HitVisitor<N, T>> visit) {
    if (const auto twin = avx2_twin<scene_sweep_all<N, T>>()) return twin(scene, proxy, translation, options, visit);
    if (!math::is_finite(translation) || !is_finite(proxy)) return;
    const PartSearch<N, T> path = along(with_tolerance(bounds_of(proxy), options.skin), translation, T(1));
    const auto cast = [&](std::uint32_t index) {
        std::optional<Hit<N, T>> hit;
        scene.with_target(index, [&](std::uint32_t, const ShapeProxy<N, T>& target) {
            hit = sweep_proxies(proxy, translation, target, options);
        });
        return hit;
    };
    visit_first_hits<N, T>(scene, {path.kind, path.box, path.travel, path.limit}, cast, visit);
}
GRAZE_ENTRY_POINT(scene_sweep_all);

/// `proxy` is in the frame that the poses move. With `only_first`, only the earliest hit is visited.
template <int N, Scalar T>
void scene_swing(const SceneQueries<N, T>& scene, const ShapeProxy<N, T>& proxy, const Pose<N, T>& from,
                 const Pose<N, T>& to, bool only_first, std::type_identity_t<HitVisitor<N, T>> visit) {
    if (const auto twin = avx2_twin<scene_swing<N, T>>()) return twin(scene, proxy, from, to, only_first, visit);
    if (!is_usable(from) || !is_usable(to) || !is_finite(proxy)) return;
    const Trajectory<N, T> path(from, to);
    const Trajectory<N, T> still(Pose<N, T>{}, Pose<N, T>{});
    const PartSearch<N, T> around = path_search(bounds_of(proxy), path, still, T(0), T(1));
    const Search<N, T> question{around.kind, around.box, around.travel, around.limit};
    const auto cast = [&](std::uint32_t index) {
        std::optional<Hit<N, T>> hit;
        scene.with_target(index, [&](std::uint32_t, const ShapeProxy<N, T>& target) {
            hit = proxy_time_of_impact(proxy, path, target, still, {});
        });
        return hit;
    };
    if (!only_first) return visit_first_hits<N, T>(scene, question, cast, visit);
    std::optional<WorldHit<N, T>> best;
    scene.search(question, [&](std::uint32_t index) {
        const auto hit = cast(index);
        if (hit && (!best || std::pair(hit->t, index) < std::pair(best->t, best->collider.index)))
            best = scene.credited(*hit, index);
        return question.limit;  // A time may be early, so a lower limit would let the order of the search show.
    });
    if (best) visit(*best);
}
GRAZE_ENTRY_POINT(scene_swing);

}  // namespace GRAZE_NAMESPACE::detail
