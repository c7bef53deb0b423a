#pragma once

#include <graze/detail/world/scene_batches.hpp>
#include <graze/shapes/bounds.hpp>
#include <graze/shapes/shape_range.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The queries of a `World`, which is `Self`. They see every edit at once, allocate nothing, and may run on many
/// threads. Visitors may return false to stop, and must not edit the world.
template <int N, Scalar T, class Self>
class WorldQueries {
public:
    template <PartFilter Filter = QueryFilter>
    [[nodiscard]] std::optional<WorldHit<N, T>> raycast(const Ray<N, T>& ray, Filter&& filter = {}) const {
        return scene_raycast(through(std::ref(filter)), ray, false);
    }

    /// Whether the ray hits anything; it stops at the first that it finds.
    template <PartFilter Filter = QueryFilter>
    [[nodiscard]] bool raycast_any(const Ray<N, T>& ray, Filter&& filter = {}) const {
        return scene_raycast(through(std::ref(filter)), ray, true).has_value();
    }

    /// The first hit on each collider, the nearest first. With `every_part`, each surface that the ray crosses: all
    /// triangles and edges, and where it enters each convex solid or run of tiles.
    template <PartFilter Filter = QueryFilter>
    void raycast_all(const Ray<N, T>& ray, std::invocable<const WorldHit<N, T>&> auto&& visit,
                     Filter&& filter = {}) const {
        scene_raycast_all<N, T>(through(std::ref(filter)), ray, continuing(visit));
    }

    /// Whether nothing touches the line between two points.
    template <PartFilter Filter = QueryFilter>
    [[nodiscard]] bool line_of_sight(const Vec<N, T>& from, const Vec<N, T>& to, Filter&& filter = {}) const {
        return !raycast_any({.origin = from, .direction = to - from, .max_t = T(1)}, filter);
    }

    /// As the free function, against all colliders as if they were the parts of one shape.
    template <Shape S, PartFilter Filter = QueryFilter>
    [[nodiscard]] std::optional<WorldHit<N, T>> sweep(const S& shape, const Vec<N, T>& translation,
                                                      const SweepOptions<T>& options = {}, Filter&& filter = {}) const {
        return scene_sweep(through(std::ref(filter)), proxy_in<N, T>(shape), translation, options);
    }

    /// The first hit on each collider, the nearest first.
    template <Shape S, PartFilter Filter = QueryFilter>
    void sweep_all(const S& shape, const Vec<N, T>& translation, std::invocable<const WorldHit<N, T>&> auto&& visit,
                   Filter&& filter = {}) const {
        scene_sweep_all<N, T>(through(std::ref(filter)), proxy_in<N, T>(shape), translation, {}, continuing(visit));
    }

    template <Shape S, PartFilter Filter = QueryFilter>
    void sweep_all(const S& shape, const Vec<N, T>& translation, const SweepOptions<T>& options,
                   std::invocable<const WorldHit<N, T>&> auto&& visit, Filter&& filter = {}) const {
        scene_sweep_all<N, T>(through(std::ref(filter)), proxy_in<N, T>(shape), translation, options,
                              continuing(visit));
    }

    /// A sweep with rotation, as `time_of_impact` has it: the shape's origin moves in a line from one pose to the
    /// other, and it turns about that along the shorter arc.
    template <Shape S, PartFilter Filter = QueryFilter>
    [[nodiscard]] std::optional<WorldHit<N, T>> swing(const S& shape, const Pose<N, T>& from, const Pose<N, T>& to,
                                                      Filter&& filter = {}) const {
        std::optional<WorldHit<N, T>> first;
        scene_swing<N, T>(through(std::ref(filter)), proxy_in<N, T>(shape), from, to, true,
                          [&](const WorldHit<N, T>& hit) { return (first = hit).has_value(); });
        return first;
    }

    /// The first hit on each collider, the earliest first.
    template <Shape S, PartFilter Filter = QueryFilter>
    void swing_all(const S& shape, const Pose<N, T>& from, const Pose<N, T>& to,
                   std::invocable<const WorldHit<N, T>&> auto&& visit, Filter&& filter = {}) const {
        scene_swing<N, T>(through(std::ref(filter)), proxy_in<N, T>(shape), from, to, false, continuing(visit));
    }

    /// Calls `visit(id)` for each collider that overlaps the shape, in the order of their indices.
    template <Shape S, PartFilter Filter = QueryFilter>
    void for_each_overlap(const S& shape, std::invocable<ColliderId> auto&& visit, Filter&& filter = {}) const {
        scene_overlap<N, T>(through(std::ref(filter)), proxy_in<N, T>(shape), continuing(visit));
    }

    /// As the free function, for each collider in the order of the indices: `visit(id, part, material)`.
    template <Shape S, PartFilter Filter = QueryFilter>
    void for_each_overlapping_part(const S& shape,
                                   std::invocable<ColliderId, std::uint32_t, std::uint32_t> auto&& visit,
                                   Filter&& filter = {}) const {
        scene_overlapping_parts<N, T>(through(std::ref(filter)), proxy_in<N, T>(shape), continuing(visit));
    }

    /// Calls `visit(id, manifold)` for each manifold that a shape outside the world has with a collider. The normals
    /// point from the shape. Static colliders come last, and count as the parts of one shape.
    template <Shape S, PartFilter Filter = QueryFilter>
    void for_each_contact(const S& shape, std::invocable<ColliderId, const Manifold<N, T>&> auto&& visit,
                          Filter&& filter = {}) const {
        scene_contacts<N, T>(through(std::ref(filter)), proxy_in<N, T>(shape), T(0), continuing(visit));
    }

    /// Gaps up to `margin` count as contact. Nothing is found if that is negative or NaN.
    template <Shape S, PartFilter Filter = QueryFilter>
    void for_each_contact(const S& shape, T margin, std::invocable<ColliderId, const Manifold<N, T>&> auto&& visit,
                          Filter&& filter = {}) const {
        scene_contacts<N, T>(through(std::ref(filter)), proxy_in<N, T>(shape), margin, continuing(visit));
    }

    /// Calls `visit(id)` for each collider that contains the point, in the order of their indices.
    template <PartFilter Filter = QueryFilter>
    void for_each_containing(const Vec<N, T>& point, std::invocable<ColliderId> auto&& visit,
                             Filter&& filter = {}) const {
        scene_containing<N, T>(through(std::ref(filter)), point, continuing(visit));
    }

    /// As the free function, for each collider in the order of the indices: `visit(id, triangle, part, material)`.
    template <PartFilter Filter = QueryFilter>
        requires(N == 3)
    void for_each_triangle(const Aabb<N, T>& region,
                           std::invocable<ColliderId, const Triangle<N, T>&, std::uint32_t, std::uint32_t> auto&& visit,
                           Filter&& filter = {}) const {
        scene_triangles<N, T>(through(std::ref(filter)), region, continuing(visit));
    }

    /// Fills `found` with the nearest colliders, the nearest first, and returns the part of it that was filled.
    template <PartFilter Filter = QueryFilter>
    std::span<Neighbor<N, T>> nearest(const Vec<N, T>& point, std::span<Neighbor<N, T>> found,
                                      T max_distance = unbounded<T>, Filter&& filter = {}) const {
        return found.first(scene_nearest(through(std::ref(filter)), point, found, max_distance));
    }

    /// Calls `visit(i, hit)`, in order, for each `i` where `raycast(rays[i])` has one.
    template <PartFilter Filter = QueryFilter>
    void for_each_hit(std::span<const Ray<N, T>> rays, std::invocable<std::size_t, const WorldHit<N, T>&> auto&& visit,
                      Filter&& filter = {}) const {
        scene_ray_batch<N, T>(
            through(std::ref(filter)), rays, {},
            [&](std::size_t i, const WorldHit<N, T>& hit, std::size_t) { return visit_and_continue(visit, i, hit); });
    }

    /// Calls `visit(i, hit, worker)`, and the filter, from the executor's threads. It cannot stop early.
    template <Executor E, PartFilter Filter = QueryFilter>
    void for_each_hit(E&& executor, std::span<const Ray<N, T>> rays,
                      std::invocable<std::size_t, const WorldHit<N, T>&, std::size_t> auto&& visit,
                      Filter&& filter = {}) const {
        scene_ray_batch<N, T>(through(std::ref(filter)), rays, ExecutorRef(executor), to_the_end(visit));
    }

    /// Calls `visit(i, id)`, in order, for each collider that overlaps `shapes[i]`.
    template <ShapeRange Shapes, PartFilter Filter = QueryFilter>
    void for_each_overlap(const Shapes& shapes, std::invocable<std::size_t, ColliderId> auto&& visit,
                          Filter&& filter = {}) const {
        overlap_all(through(std::ref(filter)), shapes, {},
                    [&](std::size_t i, ColliderId id, std::size_t) { return visit_and_continue(visit, i, id); });
    }

    /// Calls `visit(i, id, worker)`, and the filter, from the executor's threads; one of them gets all calls for an
    /// `i`, in order. It cannot stop early.
    template <Executor E, ShapeRange Shapes, PartFilter Filter = QueryFilter>
    void for_each_overlap(E&& executor, const Shapes& shapes,
                          std::invocable<std::size_t, ColliderId, std::size_t> auto&& visit,
                          Filter&& filter = {}) const {
        overlap_all(through(std::ref(filter)), shapes, ExecutorRef(executor), to_the_end(visit));
    }

private:
    friend Self;

    WorldQueries() = default;

    template <PartFilter Filter>
    [[nodiscard]] GRAZE_INLINE SceneQueries<N, T> through(const std::reference_wrapper<Filter>& filter) const {
        return static_cast<const Self&>(*this).scene(filter);
    }

    [[nodiscard]] static auto continuing(auto& visit) {
        return [&visit](const auto&... found) { return visit_and_continue(visit, found...); };
    }

    [[nodiscard]] static auto to_the_end(auto& visit) {
        return [&visit](const auto&... found) {
            static_cast<void>(visit(found...));
            return true;
        };
    }

    static void overlap_all(const SceneQueries<N, T>& scene, const ShapeRange auto& shapes, ExecutorRef executor,
                            FunctionRef<bool(std::size_t, ColliderId, std::size_t)> visit) {
        const auto shape_at = [&](std::size_t i) -> decltype(auto) {
            return std::ranges::begin(shapes)[static_cast<std::ptrdiff_t>(i)];
        };
        const auto find_bounds = [&](std::size_t first, std::span<Aabb<N, T>> boxes) {
            for (std::size_t i = 0; i < boxes.size(); ++i)
                boxes[i] = with_tolerance(graze::bounds(shape_at(first + i)));
        };
        const auto with_proxy = [&](std::size_t i, FunctionRef<void(const ShapeProxy<N, T>&)> use) {
            use(proxy_in<N, T>(shape_at(i)));
        };
        scene_overlap_batch<N, T>(scene, {static_cast<std::size_t>(std::ranges::size(shapes)), find_bounds, with_proxy},
                                  executor, visit);
    }
};

}  // namespace GRAZE_NAMESPACE::detail
