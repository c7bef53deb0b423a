#pragma once

#include <graze/broadphase/dynamic_bvh.hpp>
#include <graze/detail/world/broadphase_pass.hpp>
#include <graze/detail/world/broadphase_view.hpp>
#include <graze/detail/world/checksum.hpp>
#include <graze/detail/world/collider_edits.hpp>
#include <graze/detail/world/contact_tracker.hpp>
#include <graze/detail/world/option_edits.hpp>
#include <graze/detail/world/shape_edits.hpp>
#include <graze/world/world_queries.hpp>

namespace GRAZE_NAMESPACE {
namespace detail {
struct WorldAccess;
}  // namespace detail

/// Colliders, the contacts between them, and queries on them all.
///
/// A copy is a snapshot that shares its geometry, and assigning it back is rollback. Const calls may run on many
/// threads at once, and allocate nothing. An edit returns false, and changes nothing, on a stale id or bad input.
/// If the memory resource throws, the world stays whole, and the call may be made again.
template <int N, Scalar T, class Phase = DynamicBvh<N, T>>
class World : public detail::WorldQueries<N, T, World<N, T, Phase>> {
    // As a constraint, this would make the aliases below compile six broadphases in every file.
    static_assert(Broadphase<Phase, N, T>, "graze: the third argument of World must be a Broadphase of its space");

public:
    static constexpr std::size_t max_size = detail::ColliderTable<N, T>::max_size;

    World() : World(WorldOptions<T>{}) {}
    explicit World(std::pmr::memory_resource* memory) : World(WorldOptions<T>{.memory = memory}) {}
    explicit World(const WorldOptions<T>& options)
        : colliders_(options),
          broadphase_(options.memory),
          tracker_(options.memory),
          updates_to_sleep_(options.updates_to_sleep) {}

    /// With a broadphase of your own settings, which must be empty.
    World(const WorldOptions<T>& options, Phase broadphase)
        : colliders_(options),
          broadphase_(std::move(broadphase), options.memory),
          tracker_(options.memory),
          updates_to_sleep_(options.updates_to_sleep) {}

    World(const World&) = default;
    World& operator=(const World&) = default;
    ~World() = default;

    /// A world that was moved from is empty, if its broadphase can be made afresh.
    World(World&& other) noexcept
        : colliders_(std::move(other.colliders_)),
          broadphase_(std::move(other.broadphase_)),
          tracker_(std::move(other.tracker_)),
          updates_to_sleep_(other.updates_to_sleep_) {
        other.reset();
    }

    World& operator=(World&& other) noexcept {
        if (this == &other) return *this;
        colliders_ = std::move(other.colliders_);
        broadphase_ = std::move(other.broadphase_);
        tracker_ = std::move(other.tracker_);
        updates_to_sleep_ = other.updates_to_sleep_;
        other.reset();
        return *this;
    }

    /// Keeps a copy of the shape, which shares its geometry. Fails on a NaN, a negative size, beyond `max_coordinate`
    /// and past `max_size`.
    template <Shape S>
    Result<ColliderId> add(const S& shape, const ColliderOptions<N, T>& options = {}) {
        if constexpr (std::same_as<S, AnyShape<N, T>>) return detail::add_collider(colliders_, shape, options);
        else return detail::add_collider(colliders_, erased(shape), options);
    }

    /// Adds all or none, and returns how many. Their ids go to `ids`, unless that is empty.
    Result<std::size_t> add_all(std::span<const ColliderDefinition<N, T>> batch, std::span<ColliderId> ids = {}) {
        return detail::add_colliders(colliders_, batch, ids);
    }

    /// Its contacts end at the next update. It is safe to call while looping over contacts or events.
    bool remove(ColliderId id) {
        if (!contains(id)) return false;
        colliders_.remove(id.index);
        return true;
    }

    GRAZE_INLINE bool set_pose(ColliderId id, const Pose<N, T>& pose) {
        if constexpr (detail::is_compiled) return detail::set_collider_poses(colliders_, {&id, 1}, {&pose, 1});
        else return colliders_.try_move(id, pose);
    }

    /// Sets all, or none on bad input.
    bool set_poses(std::span<const ColliderId> ids, std::span<const Pose<N, T>> poses) {
        return detail::set_collider_poses(colliders_, ids, poses);
    }

    /// As `set_pose`, but nothing is met along the path, even by a continuous collider.
    bool teleport(ColliderId id, const Pose<N, T>& pose) { return detail::teleport_collider(colliders_, id, pose); }

    template <Shape S>
    bool set_shape(ColliderId id, const S& shape) {
        return detail::set_collider_shape(colliders_, id, erased(shape));
    }

    // The next five edit a collider's shape in place, as the members of that shape do, and are false for any other type
    // of shape. They wake only what is near the change, and ground that rises lifts the bodies and characters on it.

    /// Of a `TileGrid`.
    bool set_tile(ColliderId id, const Vec<N, int>& cell, std::uint16_t value) {
        return detail::set_collider_tile<N, T>(shape_edit(id), cell, value);
    }

    /// Of a `HeightField`: a rectangle of samples from `{column, row}`, row by row, with `columns` in each.
    template <HeightRange<T> Heights = std::initializer_list<T>>
        requires(N == 3)
    bool set_heights(ColliderId id, const Vec<2, int>& first, std::size_t columns, const Heights& heights) {
        const detail::HeightList<T> list(heights, colliders_.memory());
        return detail::set_collider_heights<N, T>(shape_edit(id), {first.x, first.y}, columns, list.span());
    }

    /// Of a `HeightField`: opens or closes the cell at `{column, row}`.
    bool set_hole(ColliderId id, const Vec<2, int>& cell, bool is_open)
        requires(N == 3)
    {
        return detail::set_collider_hole<N, T>(shape_edit(id), {cell.x, cell.y}, is_open);
    }

    /// Of a `Mesh` that was built as `deformable`: all its vertices, in the mesh's own frame.
    template <PointRange<N> Vertices = std::initializer_list<Vec<N, T>>>
        requires(N == 3)
    bool set_vertices(ColliderId id, Vertices&& vertices) {
        return detail::set_collider_vertices<N, T>(shape_edit(id), detail::vertex_reader<N, T>(vertices));
    }

    /// Of a `Compound`, in the compound's own frame.
    bool set_child_pose(ColliderId id, std::size_t child, const Pose<N, T>& pose) {
        return detail::set_collider_child_pose<N, T>(shape_edit(id), child, pose);
    }

    /// Replaces all of its options, so start from `options(id)`. The pose is set as by `set_pose`. If it becomes a
    /// sensor or ceases to be one, the next update ends its pairs and begins them anew. A new `user` value alone wakes
    /// nothing.
    bool set_options(ColliderId id, const ColliderOptions<N, T>& options) {
        return detail::set_collider_options(colliders_, tracker_, id, options);
    }

    bool set_enabled(ColliderId id, bool enabled) {
        if (!contains(id)) return false;
        if (colliders_[id.index].enabled == enabled) return true;
        colliders_.edit(id.index).enabled = enabled;
        colliders_.restart(id.index);
        return true;
    }

    bool set_layers(ColliderId id, std::uint64_t layers, std::uint64_t mask) {
        if (contains(id) && get(id).layers == layers && get(id).mask == mask) return true;
        return edit(id, [&](Collider& collider) {
            collider.layers = layers;
            collider.mask = mask;
        });
    }

    bool wake(ColliderId id) {
        return edit(id, [](Collider& /*unchanged*/) {});
    }

    /// Makes `new_origin` the origin, for worlds too large for their scalar. No contact ends because of it, unless by
    /// rounding. False if a pose would then be beyond `max_coordinate`.
    bool shift_origin(const Vec<N, T>& new_origin) {
        if (!math::is_finite(new_origin)) return false;
        for (std::uint32_t i = 0; i < colliders_.slot_count(); ++i) {
            if (colliders_[i].alive && !math::is_within(colliders_[i].pose.position - new_origin, max_coordinate<T>))
                return false;
        }
        const Vec<N, T> offset = -new_origin;  // The argument may be the position of a collider.
        colliders_.translate(offset);
        tracker_.translate(offset);
        return true;
    }

    /// Brings the contacts and events up to date. Its cost follows what was edited, and the results and their order
    /// are the same with any broadphase and any executor.
    void update() { run_update({}, {}); }

    template <Executor E>
    void update(E&& executor) {
        run_update(detail::ExecutorRef(executor), {});
    }

    /// Only the pairs for which `predicate(a, b)` holds are reported. It is asked about every pair that touches, on
    /// the calling thread, and must not edit the world.
    template <PairPredicate P>
    void update(P&& predicate) {
        update(SerialExecutor{}, predicate);
    }

    template <Executor E, PairPredicate P>
    void update(E&& executor, P&& predicate) {
        run_update(detail::ExecutorRef(executor), [&](ColliderId a, ColliderId b) -> bool { return predicate(a, b); });
    }

    /// As of the last update, and valid until the next. Sensors make none.
    [[nodiscard]] std::span<const WorldContact<N, T>> contacts() const { return tracker_.contacts(); }

    using detail::WorldQueries<N, T, World>::for_each_contact;

    /// Calls `visit(contact)` for those of `contacts()` that one collider has; it may return false to stop.
    void for_each_contact(ColliderId id, std::invocable<const WorldContact<N, T>&> auto&& visit) const {
        const detail::ContactGraph<N, T>& graph = tracker_.graph();
        for (std::uint32_t slot = graph.first_of(id.index); slot != detail::no_index;) {
            const detail::ContactPair<T>& pair = graph[slot];
            slot = pair.next[pair.side_of(id.index)];
            if (pair.contact == detail::no_index) continue;
            const WorldContact<N, T>& contact = contacts()[pair.contact];
            if ((contact.a == id || contact.b == id) && !detail::visit_and_continue(visit, contact)) return;
        }
    }

    /// What began and ended in the last update. Every `Begin` gets exactly one `End`.
    [[nodiscard]] std::span<const ContactEvent> events() const { return tracker_.events(); }

    [[nodiscard]] std::size_t size() const { return colliders_.size(); }
    [[nodiscard]] GRAZE_INLINE bool contains(ColliderId id) const { return colliders_.has(id); }

    /// The boxes of the last update, for drawing and counting. Their user values are the indices of the colliders.
    [[nodiscard]] decltype(auto) broadphase() const {
        return detail::show_broadphase(broadphase_.broadphase(), colliders_.index().scenery());
    }

    /// These need an id that the world contains. References last until the next edit, update or step.
    [[nodiscard]] const Pose<N, T>& pose(ColliderId id) const { return get(id).pose; }
    [[nodiscard]] const AnyShape<N, T>& shape(ColliderId id) const { return get(id).shape; }
    [[nodiscard]] std::uint64_t user(ColliderId id) const { return get(id).user; }

    [[nodiscard]] ColliderOptions<N, T> options(ColliderId id) const {
        const Collider& c = get(id);
        return {c.pose,     c.is_static ? Motion::Static : Motion::Moving,
                c.sensor,   c.user,
                c.layers,   c.mask,
                c.body,     c.margin,
                c.material, c.continuous,
                c.enabled};
    }

    /// A sleeping collider keeps its contacts and costs nothing. False for a stale id.
    [[nodiscard]] bool is_sleeping(ColliderId id) const {
        return contains(id) && !colliders_.is_edited(id.index) &&
               tracker_.updates_at_rest(colliders_, id.index) >= updates_to_sleep_;
    }

    /// Calls `visit(id)` in the order of the indices; it may return false to stop.
    void for_each_collider(std::invocable<ColliderId> auto&& visit) const {
        for (std::uint32_t index = 0; index < colliders_.slot_count(); ++index) {
            if (colliders_[index].alive && !detail::visit_and_continue(visit, colliders_.id_of(index))) return;
        }
    }

    /// A hash of the colliders, their shapes, the contacts and the events, for finding where two runs part.
    [[nodiscard]] std::uint64_t checksum() const { return detail::world_checksum(colliders_, contacts(), events()); }

    /// Gives back the memory that a crowd of contacts or edits has left spare. It takes about as long as adding every
    /// collider again, and the spans of `contacts()` and `events()` must be fetched again.
    void shrink_to_fit() {
        detail::shrink_broadphase_pass(broadphase_, colliders_, tracker_.candidates());
        detail::shrink_tracker(tracker_);
    }

private:
    template <class>
    friend struct detail::Stored;
    friend struct detail::WorldAccess;
    friend class detail::WorldQueries<N, T, World>;

    using Collider = detail::Collider<N, T>;

    using BroadphasePass = detail::BroadphasePass<N, T, Phase>;

    void reset() {
        std::pmr::memory_resource* memory = colliders_.memory();
        colliders_ = detail::ColliderTable<N, T>({.memory = memory, .rest_tolerance = colliders_.rest_tolerance()});
        tracker_ = detail::ContactTracker<N, T>(memory);
        broadphase_.reset(memory);
    }

    template <Shape S>
    [[nodiscard]] AnyShape<N, T> erased(const S& shape) const {
        if constexpr (!detail::require_space<S, N, T>()) return {};
        else if constexpr (std::same_as<S, AnyShape<N, T>>) return shape;
        else return AnyShape<N, T>(shape, colliders_.memory());
    }

    [[nodiscard]] const Collider& get(ColliderId id) const {
        if (!contains(id)) detail::fail("the world has no collider with this id");
        return colliders_[id.index];
    }

    bool edit(ColliderId id, const auto& change) {
        if (!contains(id)) return false;
        change(colliders_.edit(id.index));
        return true;
    }

    template <PartFilter Filter>
    [[nodiscard]] detail::SceneQueries<N, T> scene(const std::reference_wrapper<Filter>& filter) const {
        detail::SceneQueries<N, T> result{colliders_, &broadphase_.broadphase(),
                                          detail::search_broadphase<N, T, Phase>};
        if constexpr (std::same_as<const Filter, const QueryFilter>) result.filter = filter.get();
        else if constexpr (ColliderFilter<Filter>) result.predicate = filter;
        else result.part_predicate = filter;
        return result;
    }

    [[nodiscard]] detail::ShapeEdit<N, T> shape_edit(ColliderId id) {
        const QueryFilter all{.sensors = true};
        return {colliders_, tracker_.graph(), scene(std::ref(all)), id};
    }

    void find_candidates(detail::ExecutorRef executor) {
        tracker_.expire_touches(colliders_);
        detail::update_broadphase_pass(broadphase_, colliders_, tracker_.candidates(), executor);
    }

    void run_update(detail::ExecutorRef executor, detail::PairFilter filter) {
        find_candidates(executor);
        detail::update_contacts<N, T>(tracker_, colliders_, executor, filter, {});
    }

    detail::ColliderTable<N, T> colliders_;
    BroadphasePass broadphase_;
    detail::ContactTracker<N, T> tracker_;
    std::uint32_t updates_to_sleep_;
};

GRAZE_ALIASES(World);

}  // namespace GRAZE_NAMESPACE
