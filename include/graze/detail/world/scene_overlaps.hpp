#pragma once

// What a shape, a point or a box meets in a world where it stands.

#include <graze/detail/queries/overlapping_parts.hpp>
#include <graze/detail/queries/triangles.hpp>
#include <graze/detail/world/scene_queries.hpp>
#include <graze/queries/point_queries.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool overlaps_collider(const SceneQueries<N, T>& scene, const ShapeProxy<N, T>& proxy,
                                                  std::uint32_t index) {
    bool found = false;
    scene.with_target(
        index, [&](std::uint32_t, const ShapeProxy<N, T>& target) { found = proxies_overlap(proxy, target, {}); });
    return found;
}

template <int N, Scalar T>
void scene_overlap(const SceneQueries<N, T>& scene, const ShapeProxy<N, T>& proxy,
                   FunctionRef<bool(ColliderId)> visit) {
    if (const auto twin = avx2_twin<scene_overlap<N, T>>()) return twin(scene, proxy, visit);
    if (!is_finite(proxy)) return;
    scene.template for_each_found<wide_window>({.box = with_tolerance(bounds_of(proxy))}, [&](std::uint32_t index) {
        return !overlaps_collider(scene, proxy, index) || visit(scene.colliders.id_of(index));
    });
}
GRAZE_ENTRY_POINT(scene_overlap);

template <int N, Scalar T>
void scene_overlapping_parts(const SceneQueries<N, T>& scene, const ShapeProxy<N, T>& proxy,
                             FunctionRef<bool(ColliderId, std::uint32_t, std::uint32_t)> visit) {
    if (const auto twin = avx2_twin<scene_overlapping_parts<N, T>>()) return twin(scene, proxy, visit);
    if (!is_finite(proxy)) return;
    scene.template for_each_found<wide_window>({.box = with_tolerance(bounds_of(proxy))}, [&](std::uint32_t index) {
        bool goes_on = true;
        scene.with_target(index, [&](std::uint32_t, const ShapeProxy<N, T>& target) {
            goes_on = overlapping_parts<N, T>(target, proxy, [&](std::uint32_t part, std::uint32_t material) {
                return visit(scene.colliders.id_of(index), part, scene.material_of(index, material));
            });
        });
        return goes_on;
    });
}
GRAZE_ENTRY_POINT(scene_overlapping_parts);

/// The scenery that a query sees, as a single shape. A part's `owner` is the index of its collider.
template <int N, Scalar T>
struct SeenScenery {
    static void search(const void* shape, const PartSearch<N, T>& question, PartVisitor<N, T> visit) {
        const SceneQueries<N, T>& scene = *static_cast<const SceneQueries<N, T>*>(shape);
        PartSearch<N, T> remaining = question;
        const auto search_one = [&](std::uint32_t index, const ShapeProxy<N, T>& target) {
            search_parts(target, remaining, [&](Part<N, T> part) {
                part.label.owner = index;
                part.adjacency.clear_faces = 0;  // They know nothing of the other colliders.
                return remaining.limit = visit(part);
            });
        };
        scene.for_each_found({question.kind, question.box, question.travel, question.limit}, [&](std::uint32_t index) {
            if (scene.colliders[index].is_scenery()) scene.with_target(index, search_one);
            return remaining.limit >= T(0);
        });
    }

    static constexpr CompositeOps<N, T> ops{.bounds = [](const void* /*shape*/) { return Aabb<N, T>::everything(); },
                                            .search = search};
};

/// As for a collider of the world, the internal edges between separate static colliders make no ghost contacts.
template <int N, Scalar T>
void scene_contacts(const SceneQueries<N, T>& scene, const ShapeProxy<N, T>& proxy, T margin,
                    std::type_identity_t<FunctionRef<bool(ColliderId, const Manifold<N, T>&)>> visit) {
    if (const auto twin = avx2_twin<scene_contacts<N, T>>()) return twin(scene, proxy, margin, visit);
    if (!is_finite(proxy) || !math::is_within(margin, max_coordinate<T>) || margin < T(0)) return;
    bool goes_on = true;
    const auto hand_out = [&](std::uint32_t index, Manifold<N, T> manifold) {
        fill_materials(manifold, 0, scene.colliders[index].material);
        return goes_on = visit(scene.colliders.id_of(index), manifold);
    };
    const auto collide = [&](std::uint32_t index, const ShapeProxy<N, T>& target) {
        for_each_proxy_manifold<N, T>(proxy, target, {margin},
                                      [&](const Manifold<N, T>& manifold) { return hand_out(index, manifold); });
    };
    std::size_t scenery_count = 0;
    std::uint32_t last_scenery = 0;
    const Aabb<N, T> box = with_tolerance(bounds_of(proxy), margin);
    scene.for_each_found({.box = box}, [&](std::uint32_t index) {
        if (!scene.colliders[index].is_scenery()) {
            scene.with_target(index, collide);
        } else if (scene.colliders.resting_bounds(index).intersects(box)) {
            ++scenery_count;
            last_scenery = index;
        }
        return goes_on;
    });
    if (!goes_on || scenery_count == 0) return;
    if (scenery_count == 1) return scene.with_target(last_scenery, collide);
    const CompositeProxy<N, T> scenery{.shape = &scene, .ops = &SeenScenery<N, T>::ops, .solid = true};
    for_each_part_contact<N, T>(proxy, scenery, margin, Merging::Parallel, [&](const PartContact<N, T>& contact) {
        return hand_out(contact.separation.label_b.owner, contact.manifold);
    });
}
GRAZE_ENTRY_POINT(scene_contacts);

template <int N, Scalar T>
void scene_containing(const SceneQueries<N, T>& scene, const VecArg<N, T>& point, FunctionRef<bool(ColliderId)> visit) {
    if (const auto twin = avx2_twin<scene_containing<N, T>>()) return twin(scene, point, visit);
    if (!math::is_finite(point)) return;
    scene.template for_each_found<wide_window>({.box = {point, point}}, [&](std::uint32_t index) {
        const ShapeProxy<N, T> whole = scene.colliders[index].proxy();
        if (!proxy_contains(whole, point)) return true;
        // The inside of a closed surface is in none of its parts.
        const ShapeProxy<N, T> probe = ConvexProxy<N, T>::point(point);
        const bool passes =
            !scene.part_predicate || (proxies_overlap(probe, whole, {}) ? overlaps_collider(scene, probe, index)
                                                                        : scene.sees_part(index, no_part, 0));
        return !passes || visit(scene.colliders.id_of(index));
    });
}
GRAZE_ENTRY_POINT(scene_containing);

template <int N, Scalar T>
void scene_triangles(
    const SceneQueries<N, T>& scene, const Aabb<N, T>& region,
    std::type_identity_t<FunctionRef<bool(ColliderId, const Triangle<N, T>&, std::uint32_t, std::uint32_t)>> visit) {
    if (const auto twin = avx2_twin<scene_triangles<N, T>>()) return twin(scene, region, visit);
    if (!region.is_valid()) return;
    scene.template for_each_found<wide_window>({.box = region}, [&](std::uint32_t index) {
        return proxy_triangles<N, T>(scene.colliders[index].proxy(), region,
                                     [&](const Triangle<N, T>& triangle, std::uint32_t part, std::uint32_t material) {
                                         return !scene.sees_part(index, part, material) ||
                                                visit(scene.colliders.id_of(index), triangle, part,
                                                      scene.material_of(index, material));
                                     });
    });
}
GRAZE_ENTRY_POINT_IN(3, scene_triangles);

/// Unbounded if the filter leaves nothing of it.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY GRAZE_INLINE Distance<N, T> distance_to_collider(const SceneQueries<N, T>& scene,
                                                                              const ShapeProxy<N, T>& probe,
                                                                              std::uint32_t index) {
    Distance<N, T> gap{{}, unbounded<T>};
    scene.with_target(index, [&](std::uint32_t, const ShapeProxy<N, T>& target) {
        gap = proxy_distance<N, T>(target, probe, nullptr, false);
    });
    return gap;
}

template <int N, Scalar T>
[[nodiscard]] std::size_t scene_nearest(const SceneQueries<N, T>& scene, const VecArg<N, T>& point,
                                        std::span<Neighbor<N, T>> found, T max_distance) {
    if (const auto twin = avx2_twin<scene_nearest<N, T>>()) return twin(scene, point, found, max_distance);
    if (found.empty() || !math::is_finite(point) || !(max_distance >= T(0))) return 0;
    const ShapeProxy<N, T> probe = ConvexProxy<N, T>::point(point);
    const auto before = [](const Neighbor<N, T>& a, const Neighbor<N, T>& b) {
        return std::pair(a.distance, a.collider.index) < std::pair(b.distance, b.collider.index);
    };
    std::size_t count = 0;
    T limit = math::min(max_distance, unbounded<T>);
    scene.search({.kind = SearchKind::Nearest, .box = {point, point}, .limit = limit}, [&](std::uint32_t index) {
        const Distance<N, T> gap = distance_to_collider<N, T>(scene, probe, index);
        const Neighbor<N, T> neighbor{scene.colliders.id_of(index), scene.colliders[index].user, gap.value,
                                      gap.value > T(0) ? gap.point_a : point};
        if (gap.value > limit || gap.value == unbounded<T> ||
            (count == found.size() && !before(neighbor, found.back())))
            return limit;
        std::size_t place = count < found.size() ? count++ : count - 1;
        for (; place > 0 && before(neighbor, found[place - 1]); --place) found[place] = found[place - 1];
        found[place] = neighbor;
        return limit = count == found.size() ? found.back().distance : limit;
    });
    return count;
}
GRAZE_ENTRY_POINT(scene_nearest);

}  // namespace GRAZE_NAMESPACE::detail
