#pragma once

#include <graze/detail/core/memory.hpp>
#include <graze/detail/spaces/curved/pair_tracker.hpp>
#include <graze/detail/spaces/curved/world_cast.hpp>
#include <graze/detail/world/scene_queries.hpp>

namespace GRAZE_NAMESPACE {

/// A shape of this curvature and scalar.
template <class S, Curvature K, class T>
concept CurvedShapeIn = CurvedShape<S> && curvature_of<S> == K && std::same_as<CurvedScalarOf<S>, T>;

/// Colliders on the sphere or in the hyperbolic plane, with the contacts, events and queries of a `World`.
///
/// Queries see each edit at once, may run on many threads, and allocate nothing. An edit returns false, and changes
/// nothing, on a stale id or on what `add` would refuse. A copy is a snapshot.
template <Curvature K, Scalar T>
class CurvedWorld {
public:
    using Options = CurvedColliderOptions<K, T>;

    CurvedWorld() : CurvedWorld(detail::default_memory()) {}
    explicit CurvedWorld(std::pmr::memory_resource* memory) : colliders_(memory), pairs_(memory) {}

    // Moving copies, so a world that was moved from still works.
    CurvedWorld(const CurvedWorld&) = default;
    CurvedWorld& operator=(const CurvedWorld&) = default;
    ~CurvedWorld() = default;

    /// The shape is given around the origin. Fails if it is not valid there or at its pose.
    Result<ColliderId> add(const CurvedAnyShape<K, T>& shape, const Options& options = {}) {
        return colliders_.add(shape, options);
    }

    /// Its contacts end at the next update.
    bool remove(ColliderId id) { return colliders_.remove(id); }

    bool set_pose(ColliderId id, const CurvedPose<K, T>& pose) {
        return colliders_.edit(id, [&](Collider& collider) { collider.options.pose = pose; });
    }

    bool set_shape(ColliderId id, const CurvedAnyShape<K, T>& shape) {
        return colliders_.edit(id, [&](Collider& collider) { collider.shape = shape; });
    }

    bool set_options(ColliderId id, const Options& options) {
        return colliders_.edit(id, [&](Collider& collider) { collider.options = options; });
    }

    /// Tests the pairs that have an edited collider, and keeps the contacts of the others.
    void update() {
        colliders_.prepare_update();
        pairs_.update(colliders_);
        colliders_.finish_update();
    }

    /// Both describe the last update, in the order of the ids, and stay valid until the next. The `End`s come first.
    [[nodiscard]] std::span<const CurvedContact<T>> contacts() const { return pairs_.contacts(); }
    [[nodiscard]] std::span<const ContactEvent> events() const { return pairs_.events(); }

    [[nodiscard]] std::size_t size() const { return colliders_.size(); }
    [[nodiscard]] bool contains(ColliderId id) const { return colliders_.has(id); }

    /// These need an id that the world contains. References last until the next `add`.
    [[nodiscard]] const CurvedPose<K, T>& pose(ColliderId id) const { return get(id).options.pose; }
    [[nodiscard]] const CurvedAnyShape<K, T>& shape(ColliderId id) const { return get(id).shape; }
    [[nodiscard]] const Options& options(ColliderId id) const { return get(id).options; }

    /// The first hit; a tie goes to the lower index. A ray that is not valid hits nothing.
    template <ColliderFilter Filter = QueryFilter>
    [[nodiscard]] std::optional<WorldHit<3, T>> raycast(const CurvedRay<K, T>& ray, Filter&& filter = {}) const {
        return first_hit(ray, T(0), filter,
                         [&](const CurvedShape auto& target) { return graze::raycast(ray, target); });
    }

    /// Where a disc first runs into a collider, as its center advances by `step`.
    template <ColliderFilter Filter = QueryFilter>
    [[nodiscard]] std::optional<WorldHit<3, T>> sweep(const CurvedDisc<K, T>& disc, const Vec<3, T>& step,
                                                      Filter&& filter = {}) const {
        return first_hit({disc.center, step, T(1)}, disc.radius, filter,
                         [&](const CurvedShape auto& target) { return graze::sweep(disc, step, target); });
    }

    /// Each collider that touches the shape, in the order of their indices. `visit` may return false to stop.
    template <CurvedShapeIn<K, T> S, ColliderFilter Filter = QueryFilter>
    void for_each_overlap(const S& shape, std::invocable<ColliderId> auto&& visit, Filter&& filter = {}) const {
        const auto gather = [&, box = bounds(shape)](const auto& offer) { colliders_.for_each_near(box, offer); };
        detail::visit_in_order<std::uint32_t>(gather, [&](std::uint32_t index) {
            const auto touches = [&](const CurvedShape auto& target) { return graze::overlaps(shape, target); };
            return !sees(filter, index) || !colliders_[index].with_placed(touches) ||
                   detail::visit_and_continue(visit, colliders_.id_of(index));
        });
    }

private:
    using Collider = typename detail::CurvedColliders<K, T>::Collider;

    [[nodiscard]] const Collider& get(ColliderId id) const {
        if (!contains(id)) detail::fail("the world has no collider with this id");
        return colliders_[id.index];
    }

    template <ColliderFilter Filter>
    [[nodiscard]] bool sees(Filter& filter, std::uint32_t index) const {
        const Options& own = colliders_[index].options;
        const ColliderId id = colliders_.id_of(index);
        if constexpr (std::same_as<const Filter, const QueryFilter>) {
            return (own.layers & filter.mask) != 0 && (filter.sensors || !own.sensor) && id != filter.ignore &&
                   (filter.ignore_body == 0 || own.body != filter.ignore_body);
        } else {
            return !own.sensor && filter(id);
        }
    }

    template <ColliderFilter Filter>
    [[nodiscard]] std::optional<WorldHit<3, T>> first_hit(CurvedRay<K, T> path, T radius, Filter& filter,
                                                          const auto& cast) const {
        std::optional<WorldHit<3, T>> best;
        if (!validated(CurvedDisc<K, T>{path.origin, radius}) || !math::is_within(path.direction, max_coordinate<T>) ||
            !(path.max_t >= T(0)))
            return best;
        path.max_t = math::min(path.max_t, unbounded<T>);
        detail::search_geodesic(colliders_, path, radius, [&](std::uint32_t index) {
            const std::optional<Hit<3, T>> hit =
                sees(filter, index) ? colliders_[index].with_placed(cast) : std::nullopt;
            if (hit && (!best || std::pair(hit->t, index) < std::pair(best->t, best->collider.index)))
                best = {*hit, colliders_.id_of(index), colliders_[index].options.user};
            return best ? best->t : path.max_t;
        });
        return best;
    }

    detail::CurvedColliders<K, T> colliders_;
    detail::CurvedPairs<K, T> pairs_;
};

GRAZE_CURVED_ALIASES(World);

}  // namespace GRAZE_NAMESPACE
