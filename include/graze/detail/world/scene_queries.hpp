#pragma once

// What all queries against a world share. The broadphase finds the candidates, and the narrowphase tests each. No
// result depends on the order in which a broadphase finds them.

#include <algorithm>
#include <graze/broadphase/dynamic_bvh.hpp>
#include <graze/broadphase/orthant_tree.hpp>
#include <graze/broadphase/uniform_grid.hpp>
#include <graze/detail/bvh/search_key.hpp>
#include <graze/detail/core/ascending.hpp>
#include <graze/detail/world/collide_pair.hpp>
#include <graze/detail/world/seen_parts.hpp>
#include <graze/detail/world/target_sweep.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Takes the index of a collider, and returns the search's new limit.
template <Scalar T>
using ColliderVisitor = FunctionRef<T(std::uint32_t)>;

/// Searches a user's broadphase by the best call that it has.
template <int N, Scalar T, Broadphase<N, T> Phase>
void search_by_public_calls(const Phase& phase, const Search<N, T>& search,
                            std::invocable<std::uint64_t> auto& ranked) {
    if constexpr (requires { phase.raycast(Ray<N, T>{}, ranked); }) {
        if (search.kind == SearchKind::Along && search.box.min == search.box.max)
            return phase.raycast(Ray<N, T>{search.box.min, search.travel, search.limit}, ranked);
    }
    Aabb<N, T> box = search.box;
    if (search.kind == SearchKind::Along) {
        if constexpr (requires { phase.sweep(box, search.travel, ranked); }) {
            if (search.limit <= T(1)) return phase.sweep(box, search.travel, ranked);
        }
        // Nothing lies further away than this, and the product stays finite.
        const T longest = max_separation<T> / math::max(math::max_abs(search.travel), tolerance::resolution<T>);
        const Vec<N, T> travel = search.travel * math::min(search.limit, longest);
        box = with_tolerance(box.merged(Aabb<N, T>{box.min + travel, box.max + travel}));
    } else if (search.kind == SearchKind::Nearest) {
        if constexpr (requires { phase.nearest(box, search.limit, ranked); })
            return phase.nearest(box, search.limit, ranked);
        box = with_tolerance(box, math::min(search.limit, max_separation<T>));
    }
    bool goes_on = true;
    phase.query(box, [&](std::uint64_t index) { return goes_on = goes_on && ranked(index) >= T(0); });
}

template <int N, Scalar T, class Phase>
void search_broadphase(const void* erased, const Search<N, T>& search, ColliderVisitor<T> visit) {
    if (const auto twin = avx2_twin<search_broadphase<N, T, Phase>>()) return twin(erased, search, visit);
    const Phase& phase = *static_cast<const Phase*>(erased);
    const auto ranked = [&](std::uint64_t index) { return visit(static_cast<std::uint32_t>(index)); };
    if constexpr (!BuiltInBroadphase<Phase>) search_by_public_calls<N, T>(phase, search, ranked);
    else if (search.kind != SearchKind::Overlapping) BroadphaseAccess::search(phase, search, ranked);
    else phase.query(search.box, [&](std::uint64_t index) { return ranked(index) >= T(0); });
}
GRAZE_ENTRY_POINT_WITH(search_broadphase, DynamicBvh);
GRAZE_ENTRY_POINT_WITH(search_broadphase, UniformGrid);
GRAZE_ENTRY_POINT_WITH(search_broadphase, OrthantTree);

/// Visits things in the order of their keys without allocating: each pass over them keeps the next batch.
/// `gather(offer)` offers every key; `visit(key)` returns false to stop.
template <class Key, std::size_t BatchSize = 256>
void visit_in_order(const auto& gather, const auto& visit) {
    InlineVector<Key, BatchSize> batch;
    std::optional<Key> last;
    for (bool more = true; more; batch.clear()) {
        more = false;
        gather([&](const Key& key) {
            if (last && !(*last < key)) return;
            if (!batch.full()) return batch.push_back(key);
            if (!std::exchange(more, true)) std::make_heap(batch.begin(), batch.end(), Ascending{});
            if (!(key < batch.front())) return;
            std::pop_heap(batch.begin(), batch.end(), Ascending{});
            batch.back() = key;
            std::push_heap(batch.begin(), batch.end(), Ascending{});
        });
        std::sort(batch.begin(), batch.end(), Ascending{});
        for (const Key& key : batch) {
            if (!visit(key)) return;
            last = key;
        }
    }
}

/// For `for_each_found`. A window takes a bit of stack for each index. The wide one is for visits that are cheap, and
/// need little stack.
inline constexpr std::uint32_t few_count = 256;
inline constexpr std::uint32_t narrow_window = 1U << 13U;
inline constexpr std::uint32_t wide_window = 1U << 16U;

/// One query's view of a world: its colliders as they are now, through a filter. Ties go to the lower index.
template <int N, Scalar T>
struct SceneQueries {
    const ColliderTable<N, T>& colliders;
    const void* broadphase;
    void (*search_proxies)(const void*, const Search<N, T>&, ColliderVisitor<T>);
    QueryFilter filter{};
    FunctionRef<bool(ColliderId)> predicate{};
    FunctionRef<bool(ColliderId, std::uint32_t, std::uint32_t)> part_predicate{};

    [[nodiscard]] GRAZE_OWN_COPY bool sees(std::uint32_t index) const {
        const Collider<N, T>& collider = colliders[index];
        const ColliderId id = colliders.id_of(index);
        return collider.is_present() && (collider.layers & filter.mask) != 0 && (filter.sensors || !collider.sensor) &&
               id != filter.ignore && (filter.ignore_body == 0 || collider.body != filter.ignore_body) &&
               (!predicate || predicate(id));
    }

    /// Parts without a material take their collider's.
    [[nodiscard]] GRAZE_INLINE std::uint32_t material_of(std::uint32_t index, std::uint32_t material) const {
        return material != 0 ? material : colliders[index].material;
    }

    [[nodiscard]] GRAZE_INLINE bool filters_parts() const { return part_predicate || !filter.back_faces; }

    [[nodiscard]] GRAZE_OWN_COPY bool sees_part(std::uint32_t index, std::uint32_t part, std::uint32_t material) const {
        return !part_predicate || part_predicate(colliders.id_of(index), part, material_of(index, material));
    }

    /// Calls `visit(index, target)` with what the filter leaves of a collider, if anything.
    GRAZE_INLINE void with_target(std::uint32_t index, const auto& visit) const {
        with_target(index, colliders[index].proxy(), visit);
    }

    /// The same for a collider that `whole` stands for.
    GRAZE_INLINE void with_target(std::uint32_t index, const ShapeProxy<N, T>& whole, const auto& visit) const {
        if (filters_parts()) with_seen_parts(index, whole, visit);
        else visit(index, whole);
    }

    GRAZE_OWN_COPY GRAZE_NOINLINE void with_seen_parts(std::uint32_t index, const ShapeProxy<N, T>& whole,
                                                       TargetVisitor<N, T> visit) const {
        if (whole.is_convex() && (filter.back_faces || !SeenParts<N, T>::is_facet(whole.convex))) {
            if (sees_part(index, no_part, 0)) visit(index, whole);
            return;
        }
        const auto passes = [&](const PartLabel& label) { return sees_part(index, label.index, label.material); };
        SeenParts<N, T> seen{whole, {}, filter.back_faces};
        if (part_predicate) seen.passes = passes;
        visit(index, seen.proxy());
    }

    /// Sees every edit at once; collider_index.hpp says how.
    GRAZE_OWN_COPY void search(const Search<N, T>& question, ColliderVisitor<T> visit) const {
        const ColliderIndex<N, T>& index = colliders.index();
        Search<N, T> rest{question.kind,
                          {copy_of(question.box.min), copy_of(question.box.max)},
                          copy_of(question.travel),
                          question.limit};
        const auto try_one = [&](std::uint32_t found) {
            // A collider spans several cache lines, which this loads at once.
            prefetch_bytes<sizeof(Collider<N, T>) + cache_line_size>(address_of(&colliders[found]));
            if (sees(found)) rest.limit = visit(found);
            return rest.limit;
        };
        const std::uint32_t open = index.open_collider();
        const auto try_settled = [&](std::uint32_t found) { return found != open ? try_one(found) : rest.limit; };
        for (const BoxTree<N, T>* tree : {&index.scenery(), &index.displaced()}) {
            if (!tree->empty() && rest.limit >= T(0)) search_tree<N, T>(*tree, rest, try_settled);
        }
        const auto try_bounds = [&](std::uint32_t found) {
            if (rest.limit >= T(0) && colliders[found].is_present() &&
                search_key(rest, colliders.resting_bounds(found)))
                try_one(found);
        };
        if (open != vacant) try_bounds(open);
        if (rest.limit < T(0) || index.can_skip_broadphase()) return;

        if (index.is_broadphase_broken()) {
            for (std::uint32_t found = 0; found < colliders.slot_count(); ++found) {
                if (found != open && !index.displaced().contains(found) && !colliders[found].is_scenery())
                    try_bounds(found);
            }
            return;
        }
        const bool has_edits = !colliders.edited().empty();
        search_proxies(broadphase, index.as_of_last_update(rest), [&](std::uint32_t found) {
            return has_edits && index.is_outdated(found) ? rest.limit : try_one(found);
        });
    }

    /// In the order of their indices. A crowd takes a search for each `few_count` of them, or one for each `Window`
    /// indices of the world, whichever is fewer.
    template <std::uint32_t Window = narrow_window>
    GRAZE_OWN_COPY void for_each_found(const Search<N, T>& question, FunctionRef<bool(std::uint32_t)> visit) const {
        if (for_each_of_few(question, visit)) return;
        std::uint32_t count = 0;
        if (colliders.slot_count() > 4 * Window) {
            search(question, [&](std::uint32_t /*index*/) {
                ++count;
                return question.limit;
            });
        }
        if (count != 0 && count / few_count < colliders.slot_count() / Window) for_each_in_batches(question, visit);
        else for_each_of_many<Window>(question, visit);
    }

    /// The same, without those that only an outdated box in the broadphase would bring in. So it finds the same ones
    /// whatever the world's history, for callers whose bits depend on that.
    GRAZE_OWN_COPY void for_each_reached(const Search<N, T>& question, FunctionRef<void(std::uint32_t)> visit) const {
        Search<N, T> wider = question;
        wider.box = with_tolerance(question.box, tolerance::length(math::max_abs(question.travel)));
        for_each_found(wider, [&](std::uint32_t index) {
            const Aabb<N, T> box =
                colliders.is_edited(index) ? bounds_of(colliders[index].proxy()) : colliders.resting_bounds(index);
            if (search_key(question, box)) visit(index);
            return true;
        });
    }

    /// False, with none visited, if they are too many to sort on the stack.
    GRAZE_OWN_COPY GRAZE_NOINLINE bool for_each_of_few(const Search<N, T>& question,
                                                       FunctionRef<bool(std::uint32_t)> visit) const {
        InlineVector<std::uint32_t, few_count> few;
        search(question, [&](std::uint32_t index) {
            few.push_back(index);
            return few.full() ? stop_search<T> : question.limit;
        });
        if (few.full()) return false;
        std::sort(few.begin(), few.end(), Ascending{});
        static_cast<void>(std::all_of(few.begin(), few.end(), visit));
        return true;
    }

    GRAZE_OWN_COPY GRAZE_NOINLINE void for_each_in_batches(const Search<N, T>& question,
                                                           FunctionRef<bool(std::uint32_t)> visit) const {
        const auto gather = [&](const auto& offer) {
            search(question, [&](std::uint32_t index) {
                offer(index);
                return question.limit;
            });
        };
        visit_in_order<std::uint32_t, few_count>(gather, visit);
    }

    /// Marks them in a bitmap, for one window of indices at a time.
    template <std::uint32_t Window>
    GRAZE_OWN_COPY GRAZE_NOINLINE void for_each_of_many(const Search<N, T>& question,
                                                        FunctionRef<bool(std::uint32_t)> visit) const {
        for (std::uint32_t first = 0; first < colliders.slot_count(); first += Window) {
            std::array<std::uint64_t, Window / 64> marks{};
            search(question, [&](std::uint32_t index) {
                if (index - first < Window) marks[(index - first) / 64] |= std::uint64_t{1} << index % 64;
                return question.limit;
            });
            for (std::uint32_t word = 0; word < marks.size(); ++word) {
                while (marks[word] != 0) {
                    if (!visit(first + word * 64 + pop_lane(marks[word]))) return;
                }
            }
        }
    }

    /// Fills `result` in place: copying a hit that was just written stalls the processor.
    GRAZE_INLINE void credit(WorldHit<N, T>& result, const Hit<N, T>& hit, std::uint32_t index) const {
        static_cast<Hit<N, T>&>(result) = hit;
        fill_materials(result, 0, colliders[index].material);
        result.collider = colliders.id_of(index);
        result.user = colliders[index].user;
    }

    [[nodiscard]] WorldHit<N, T> credited(const Hit<N, T>& hit, std::uint32_t index) const {
        WorldHit<N, T> result;
        credit(result, hit, index);
        return result;
    }

    [[nodiscard]] static Search<N, T> search_of(const Ray<N, T>& ray) { return search_along(ray); }

    [[nodiscard]] GRAZE_OWN_COPY std::optional<Hit<N, T>> cast_at(const Ray<N, T>& ray, T limit,
                                                                  std::uint32_t index) const {
        const Ray<N, T> shortened{copy_of(ray.origin), copy_of(ray.direction), limit};
        ConvexProxy<N, T> convex;
        const Collider<N, T>& collider = colliders[index];
        std::optional<Hit<N, T>> hit = collider.try_convex_proxy(convex)
                                           ? raycast_convex(shortened, convex)
                                           : raycast_posed(shortened, proxy_of(collider.shape), collider.pose);
        if (filters_parts() && hit) filter_hit(shortened, index, hit);
        return hit;
    }

    /// A shape's own test is the fastest, and its hit mostly passes. If not, the parts that pass are tried one by one.
    GRAZE_OWN_COPY GRAZE_NOINLINE void filter_hit(const Ray<N, T>& ray, std::uint32_t index,
                                                  std::optional<Hit<N, T>>& hit) const {
        if (!hit->started_inside && (filter.back_faces || !hit->back_face) &&
            sees_part(index, hit->part, hit->material))
            return;
        hit.reset();
        with_target(index, [&](std::uint32_t, const ShapeProxy<N, T>& target) { hit = raycast_proxy(ray, target); });
    }

    /// On an internal edge between colliders, the hit is on the surface and not on a hidden side.
    void settle_tie(const Ray<N, T>& ray, WorldHit<N, T>& best) const {
        const T latest = best.t + tie_slack(ray, best.t);
        for_each_found({.box = with_tolerance(Aabb<N, T>{best.point, best.point}.merged(ray.at(latest)))},
                       [&](std::uint32_t index) {
                           const ShapeProxy<N, T> present = colliders[best.collider.index].proxy();
                           const ShapeProxy<N, T> rival = colliders[index].proxy();
                           const auto hit = cast_at(ray, math::min(ray.max_t, unbounded<T>), index);
                           if (hit && hit->t <= latest && present.is_convex() &&
                               is_on_hidden_side(present.convex, best, *hit) &&
                               !(rival.is_convex() && is_on_hidden_side(rival.convex, *hit, best))) {
                               best = credited(*hit, index);
                           }
                           return true;
                       });
    }

    void within(const Aabb<N, T>& box, TargetVisitor<N, T> visit) const {
        for_each_found<wide_window>({.box = box}, [&](std::uint32_t index) {
            with_target(index, visit);
            return true;
        });
    }

    void along(const Aabb<N, T>& box, const Vec<N, T>& translation, FunctionRef<T()> limit,
               TargetVisitor<N, T> visit) const {
        const PartSearch<N, T> path = detail::along(box, translation, T(1));
        search({path.kind, path.box, path.travel, path.limit}, [&](std::uint32_t index) {
            with_target(index, visit);
            return limit();
        });
    }
};

}  // namespace GRAZE_NAMESPACE::detail
