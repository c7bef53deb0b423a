#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <graze/broadphase/broadphase.hpp>
#include <graze/detail/broadphase/box_searches.hpp>
#include <graze/detail/bvh/bvh_walk.hpp>
#include <graze/math/ray.hpp>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

/// Takes a user value, as any unsigned integer type that is wide enough for those given.
template <class F>
concept UserVisitor = std::invocable<F&, std::uint64_t>;

template <class F>
concept UserPairVisitor = std::invocable<F&, std::uint64_t, std::uint64_t>;

/// Calls a callback with user values. `std::invoke` narrows them to its parameters without a warning.
GRAZE_INLINE bool call_with_users(auto& visit, std::same_as<std::uint64_t> auto... users) {
    const auto with_users = [&] { return std::invoke(visit, users...); };
    return visit_and_continue(with_users);
}

/// Calls the callback of a ranked search, and returns the limit to go on with.
template <Scalar T>
GRAZE_INLINE T call_ranked(UserVisitor auto& visit, std::uint64_t user, T limit) {
    using Returned = std::invoke_result_t<decltype(visit), std::uint64_t>;
    if constexpr (std::is_void_v<Returned> || std::same_as<Returned, bool>) {
        return call_with_users(visit, user) ? limit : stop_search<T>;
    } else {
        static_assert(std::same_as<Returned, T>, "graze: the callback must return void, bool or the scalar");
        return math::min(std::invoke(visit, user), limit);
    }
}

struct BroadphaseAccess;

/// The calls that `DynamicBvh`, `UniformGrid` and `OrthantTree` share.
///
/// Queries answer for the last `update()`; they allocate nothing, and may run on many threads at once. Callbacks return
/// nothing, or false to stop. Memory is reserved by the number of boxes, so steady updates allocate nothing.
template <int N, Scalar T, BoxIndex<N, T> Index>
class LayeredBroadphase {
public:
    static constexpr int dimension = N;
    using scalar_type = T;

    static constexpr std::size_t max_size = ProxyTable<N, T>::max_size;

    /// The number of boxes, with every edit counted at once.
    [[nodiscard]] std::size_t size() const { return boxes_.table().size(); }

    /// The id is null if the box is NaN, infinite or inverted, or if there are `max_size` already.
    ProxyId insert(const Aabb<N, T>& box, std::uint64_t user) { return boxes_.table().insert(box, user); }

    /// Both return false, and change nothing, for a stale id or a box that `insert` would refuse.
    GRAZE_INLINE bool move(ProxyId id, const Aabb<N, T>& box) { return boxes_.table().move(id, box); }
    bool remove(ProxyId id) { return boxes_.table().remove(id); }

    /// Applies the edits.
    void update() { update_boxes(boxes_, {}); }

    template <Executor E>
    void update(E&& executor) {
        update_boxes(boxes_, ExecutorRef(executor));
    }

    /// Exactly the overlapping pairs, each once.
    void for_each_pair(UserPairVisitor auto&& visit) const { report(PairScope::All, visit); }

    /// Those of the pairs that have a box whose insertion or move the last update applied.
    void for_each_moved_pair(UserPairVisitor auto&& visit) const { report(PairScope::Moved, visit); }

    /// Calls `visit(a, b, worker)` from the executor's threads, in any order. Once a call returns false, only some
    /// of the remaining pairs are visited.
    template <Executor E>
    void for_each_moved_pair(E&& executor,
                             std::invocable<std::uint64_t, std::uint64_t, std::size_t> auto&& visit) const {
        find_box_pairs(boxes_, PairScope::Moved, ExecutorRef(executor),
                       [&](std::span<const UserPair> pairs, std::size_t worker) {
                           const auto on_worker = [&](std::uint64_t a, std::uint64_t b) {
                               return std::invoke(visit, a, b, worker);
                           };
                           for (const auto [a, b] : pairs) {
                               if (!call_with_users(on_worker, a, b)) return false;
                           }
                           return true;
                       });
    }

    /// Exactly the boxes that touch `box`.
    void query(const Aabb<N, T>& box, UserVisitor auto&& visit) const {
        // An inverted or NaN box touches nothing, but the overlap test alone could let it through.
        if (!all_at_most(box.min, box.max)) return;
        const OverlapProbe<N, T> probe(box);
        const auto visit_block = [&](std::uint32_t index, unsigned lanes) {
            const BoxBlock<N, T>& block = boxes_.blocks()[index];
            return visit_lanes(block, probe(block) & lanes,
                               [&](std::uint32_t item) { return call_with_users(visit, boxes_.table().user(item)); });
        };
        for (const Layer& layer : boxes_.layers()) {
            if (!boxes_.index().overlap(layer.layout, boxes_.blocks(), box, visit_block)) return;
        }
    }

    /// The boxes that the ray touches or misses by no more than rounding, roughly the earliest first. Here and below,
    /// the callback may also return a `T`: a lower limit to go on with, or a negative one to stop.
    void raycast(const Ray<N, T>& ray, UserVisitor auto&& visit) const { search(search_along(ray), visit); }

    /// The boxes that `box + translation * t` touches for a t from 0 to 1.
    void sweep(const Aabb<N, T>& box, const Vec<N, T>& translation, UserVisitor auto&& visit) const {
        search({SearchKind::Along, box, translation, T(1)}, visit);
    }

    /// The boxes within `max_distance`, roughly the nearest first.
    void nearest(const Aabb<N, T>& box, T max_distance, UserVisitor auto&& visit) const {
        search({.kind = SearchKind::Nearest, .box = box, .limit = max_distance}, visit);
    }

    void nearest(const Vec<N, T>& point, T max_distance, UserVisitor auto&& visit) const {
        nearest(Aabb<N, T>{point, point}, max_distance, visit);
    }

    /// Calls `visit(box, depth)` for each cell or node in use, for drawing. Boxes that move and boxes that rest are
    /// indexed apart, so several structures may lie on top of each other.
    void for_each_cell(std::invocable<const Aabb<N, T>&, int> auto&& visit) const {
        const auto on_cell = [&](const Aabb<N, T>& cell, int depth) { return visit_and_continue(visit, cell, depth); };
        for (const Layer& layer : boxes_.layers()) {
            if (layer.live > 0 && !boxes_.index().for_each_cell(layer.layout, boxes_.blocks(), on_cell)) return;
        }
    }

protected:
    LayeredBroadphase(Index index, std::pmr::memory_resource* memory) : boxes_(std::move(index), memory) {}

private:
    friend struct BroadphaseAccess;

    using Layer = typename BoxLayers<N, T, Index>::Layer;

    void report(PairScope scope, UserPairVisitor auto& visit) const {
        find_box_pairs(boxes_, scope, {}, [&](std::span<const UserPair> pairs, std::size_t /*worker*/) {
            for (const auto [a, b] : pairs) {
                if (!call_with_users(visit, a, b)) return false;
            }
            return true;
        });
    }

    void search(Search<N, T>&& search, UserVisitor auto& visit) const {
        rank_boxes<N, T>(boxes_, search, [&](std::uint32_t item, T limit) {
            return call_ranked(visit, boxes_.table().user(item), limit);
        });
    }

    BoxLayers<N, T, Index> boxes_;
};

struct BroadphaseAccess {
    /// Any search along a path or near a box. The public calls have no sweep with a limit.
    template <int N, Scalar T, class Index>
    static void search(const LayeredBroadphase<N, T, Index>& phase, const Search<N, T>& search,
                       UserVisitor auto& visit) {
        phase.search(Search<N, T>(search), visit);
    }
};

/// One of the three broadphases of the library. A class derived from one is not, since it may hide their calls.
template <class B>
inline constexpr bool is_built_in_broadphase = false;

template <class B>
concept BuiltInBroadphase = is_built_in_broadphase<B>;

}  // namespace GRAZE_NAMESPACE::detail
