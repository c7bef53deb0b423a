#pragma once

// Many queries against a world in one call.
//
// Most bullets hit nothing, and a walk down a tree costs far more than finding that out should. So the colliders near a
// whole chunk of queries are listed once, and each query is tested against eight of their boxes at a time. Where the
// list would be long, each query searches the world by itself.

#include <graze/core/executor.hpp>
#include <graze/detail/core/ascending.hpp>
#include <graze/detail/world/scene_casts.hpp>
#include <graze/detail/world/scene_overlaps.hpp>

namespace GRAZE_NAMESPACE::detail {

inline constexpr std::size_t query_chunk = 128;

/// The colliders that a query sees in some region, in the order of their indices.
template <int N, Scalar T>
class NearbyColliders {
public:
    /// False if there are too many near these boxes. Invalid ones count for nothing.
    GRAZE_NOINLINE bool cover(const SceneQueries<N, T>& scene, std::span<const Aabb<N, T>> boxes) {
        Aabb<N, T> all = Aabb<N, T>::nothing();
        for (const Aabb<N, T>& box : boxes) {
            if (box.is_valid()) all = all.merged(box);
        }
        if (!all.is_valid() || (region_.is_valid() && region_.merged(all) == region_)) return true;
        // Scattered queries soon stay within a region that only grows.
        return (region_.is_valid() && list(scene, region_.merged(all))) || list(scene, all);
    }

    /// Calls `visit(index)` for each whose bounds touch the box, until that returns false.
    GRAZE_INLINE bool for_each_in(const Aabb<N, T>& box, std::predicate<std::uint32_t> auto&& visit) const {
        const OverlapProbe<N, T> probe(box);
        for (std::size_t first = 0; first < count_; first += 8 * lane_count) {
            std::uint64_t found = 0;
            for (std::size_t i = first; i < std::min(first + 8 * lane_count, count_); i += lane_count)
                found |= std::uint64_t{probe(blocks_[i / lane_count])} << (i - first);
            while (found != 0) {
                const std::size_t place = first + pop_lane(found);
                if (place < count_ && !visit(blocks_[place / lane_count].items[place % lane_count])) return false;
            }
        }
        return true;
    }

private:
    static constexpr std::size_t capacity = 128;  // Beyond about this many, a tree is faster.

    bool list(const SceneQueries<N, T>& scene, const Aabb<N, T>& region) {
        region_ = Aabb<N, T>::nothing();
        count_ = 0;
        InlineVector<std::uint32_t, capacity + 1> found;
        scene.search({.box = region}, [&](std::uint32_t index) {
            found.push_back(index);
            return found.full() ? stop_search<T> : T(0);
        });
        if (found.full()) return false;
        std::sort(found.begin(), found.end(), Ascending{});
        for (const std::uint32_t index : found) {
            BoxBlock<N, T>& block = blocks_[count_ / lane_count];
            if (count_ % lane_count == 0) block = BoxBlock<N, T>::empty();
            block.set(count_++ % lane_count, planes_of(scene.colliders.resting_bounds(index)), index);
        }
        region_ = region;
        return true;
    }

    alignas(32) std::array<BoxBlock<N, T>, capacity / lane_count> blocks_;  // Set as far as `count_`.
    std::size_t count_ = 0;
    Aabb<N, T> region_ = Aabb<N, T>::nothing();
};

/// The queries of a batch, whatever their type.
template <int N, Scalar T>
struct ShapeBatch {
    std::size_t count;
    FunctionRef<void(std::size_t first, std::span<Aabb<N, T>> boxes)> find_bounds;
    FunctionRef<void(std::size_t, FunctionRef<void(const ShapeProxy<N, T>&)>)> with_proxy;
};

/// `visit(i, id, worker)` may return false to stop, if there is one worker.
template <int N, Scalar T>
void scene_overlap_batch(const SceneQueries<N, T>& scene, const ShapeBatch<N, T>& batch, ExecutorRef executor,
                         FunctionRef<bool(std::size_t, ColliderId, std::size_t)> visit) {
    if (const auto twin = avx2_twin<scene_overlap_batch<N, T>>()) return twin(scene, batch, executor, visit);
    executor.parallel_for(batch.count, 4 * query_chunk, [&](std::size_t begin, std::size_t end, std::size_t worker) {
        NearbyColliders<N, T> nearby;
        std::array<Aabb<N, T>, query_chunk> storage;
        bool goes_on = true;
        for (std::size_t first = begin; goes_on && first < end; first += query_chunk) {
            const std::span boxes = std::span(storage).first(std::min(query_chunk, end - first));
            batch.find_bounds(first, boxes);
            const bool is_listed = nearby.cover(scene, boxes);
            for (std::size_t i = first; goes_on && i < first + boxes.size(); ++i) {
                if (is_listed && nearby.for_each_in(boxes[i - first], [](std::uint32_t) { return false; })) continue;
                const auto report = [&](ColliderId id) { return goes_on = visit(i, id, worker); };
                batch.with_proxy(i, [&](const ShapeProxy<N, T>& proxy) {
                    if (!is_listed) return scene_overlap<N, T>(scene, proxy, report);
                    if (!is_finite(proxy)) return;
                    nearby.for_each_in(boxes[i - first], [&](std::uint32_t index) {
                        return !overlaps_collider(scene, proxy, index) || report(scene.colliders.id_of(index));
                    });
                });
            }
        }
    });
}
GRAZE_ENTRY_POINT(scene_overlap_batch);

/// Likewise, with `visit(i, hit, worker)`.
template <int N, Scalar T>
void scene_ray_batch(const SceneQueries<N, T>& scene, std::span<const Ray<N, T>> rays, ExecutorRef executor,
                     std::type_identity_t<FunctionRef<bool(std::size_t, const WorldHit<N, T>&, std::size_t)>> visit) {
    if (const auto twin = avx2_twin<scene_ray_batch<N, T>>()) return twin(scene, rays, executor, visit);
    const auto bounds_along = [](const Ray<N, T>& ray) {
        if (!is_castable(ray)) return Aabb<N, T>::nothing();
        const T longest = max_coordinate<T> / math::max(math::max_abs(ray.direction), T(1));
        if (ray.max_t > longest) return Aabb<N, T>::everything();
        return with_tolerance(Aabb<N, T>{ray.origin, ray.origin}.merged(ray.at(ray.max_t)));
    };
    executor.parallel_for(rays.size(), query_chunk, [&](std::size_t begin, std::size_t end, std::size_t worker) {
        NearbyColliders<N, T> nearby;
        std::array<Aabb<N, T>, query_chunk> storage;
        for (std::size_t first = begin; first < end; first += query_chunk) {
            const std::span boxes = std::span(storage).first(std::min(query_chunk, end - first));
            for (std::size_t i = 0; i < boxes.size(); ++i) boxes[i] = bounds_along(rays[first + i]);
            const bool is_listed = nearby.cover(scene, boxes);
            for (std::size_t i = 0; i < boxes.size(); ++i) {
                if (is_listed && nearby.for_each_in(boxes[i], [](std::uint32_t) { return false; })) continue;
                const auto hit = scene_raycast(scene, rays[first + i], false);
                if (hit && !visit(first + i, *hit, worker)) return;
            }
        }
    });
}
GRAZE_ENTRY_POINT(scene_ray_batch);

}  // namespace GRAZE_NAMESPACE::detail
