#pragma once

#include <graze/detail/spaces/wrapped/wrapped_contacts.hpp>
#include <graze/detail/spaces/wrapped/wrapped_scene.hpp>
#include <graze/spaces/wrapped/wrapped_queries.hpp>

namespace GRAZE_NAMESPACE {

/// A `World` that repeats along some axes. What is not said here is as it is there.
///
/// Poses and queries may be given in any copy of the cell. A pose is kept in the cell; an answer is in the copy where
/// it was asked, so that a hit's point is on the ray. A collider never touches its own copies.
template <int N, Scalar T, class Phase = DynamicBvh<N, T>>
class WrappedWorld : public detail::WrappedQueries<N, T, WrappedWorld<N, T, Phase>>, public detail::GluedWorld {
public:
    /// Casts are followed for this many periods along any axis.
    static constexpr int max_periods = detail::max_cast_periods;

    explicit WrappedWorld(const Wrapping<N, T>& wrapping = {}, const WorldOptions<T>& options = {})
        : WrappedWorld(wrapping, options, detail::BroadphasePass<N, T, Phase>::make_broadphase(options.memory)) {}

    /// With a broadphase of your own settings, which must be empty.
    WrappedWorld(const Wrapping<N, T>& wrapping, const WorldOptions<T>& options, Phase broadphase)
        : world_(options, std::move(broadphase)), seams_(wrapping, options.memory), reports_(options.memory) {}

    WrappedWorld(const WrappedWorld&) = default;
    WrappedWorld& operator=(const WrappedWorld&) = default;
    ~WrappedWorld() = default;

    /// A world that was moved from is empty.
    WrappedWorld(WrappedWorld&& other) noexcept
        : world_(std::move(other.world_)), seams_(std::move(other.seams_)), reports_(std::move(other.reports_)) {
        other.reports_.clear();
    }

    WrappedWorld& operator=(WrappedWorld&& other) noexcept {
        if (this == &other) return *this;
        world_ = std::move(other.world_);
        seams_ = std::move(other.seams_);
        reports_ = std::move(other.reports_);
        other.reports_.clear();
        return *this;
    }

    [[nodiscard]] const Wrapping<N, T>& wrapping() const { return seams_.wrapping(); }

    /// Also fails if, along an axis that wraps, the shape is over two periods wide or 1,024 from its own origin. A
    /// half-space must be parallel to those axes. The edits below return false for the same.
    template <Shape S>
    Result<ColliderId> add(const S& shape, const ColliderOptions<N, T>& options = {}) {
        const AnyShape<N, T> any = erased(shape);
        if (const std::optional<Error> error = find_error(any, options, 0)) return *error;
        seams_.reserve();
        const Result<ColliderId> id = world_.add(any, in_cell(options));
        if (id) seams_.include(colliders(), id->index);
        return id;
    }

    /// Adds all or none, and returns how many. Their ids go to `ids`, unless that is empty.
    Result<std::size_t> add_all(std::span<const ColliderDefinition<N, T>> batch, std::span<ColliderId> ids = {}) {
        detail::Array<ColliderDefinition<N, T>> wrapped(colliders().memory());
        for (const ColliderDefinition<N, T>& one : batch) {
            if (const std::optional<Error> error = find_error(one.shape, one.options, wrapped.size())) return *error;
            wrapped.push_back({one.shape, in_cell(one.options)});
        }
        const Result<std::size_t> count = world_.add_all(wrapped, ids);
        if (!count) return count;
        for (const std::uint32_t index : colliders().edited().last(*count)) seams_.include(colliders(), index);
        return count;
    }

    bool remove(ColliderId id) { return world_.remove(id); }

    /// It goes there by the shortest path, which may cross the seam.
    bool set_pose(ColliderId id, const Pose<N, T>& pose) {
        if (!fits(id, pose)) return false;
        move(id, pose);
        return true;
    }

    /// Sets all, or none on bad input.
    bool set_poses(std::span<const ColliderId> ids, std::span<const Pose<N, T>> poses) {
        if (ids.size() != poses.size()) return false;
        for (std::size_t i = 0; i < ids.size(); ++i) {
            if (!fits(ids[i], poses[i])) return false;
        }
        for (std::size_t i = 0; i < ids.size(); ++i) move(ids[i], poses[i]);
        return true;
    }

    bool teleport(ColliderId id, const Pose<N, T>& pose) {
        return fits(id, pose) && edit(id, [&] { return world_.teleport(id, in_cell(pose)); });
    }

    template <Shape S>
    bool set_shape(ColliderId id, const S& shape) {
        const AnyShape<N, T> any = erased(shape);
        return contains(id) && !find_error(any, options(id), 0) && edit(id, [&] { return world_.set_shape(id, any); });
    }

    // The next five edit a shape in place, and wake what is near the change on either side of the seam.

    bool set_tile(ColliderId id, const Vec<N, int>& cell, std::uint16_t value) {
        return edit(id, [&] { return detail::set_collider_tile<N, T>(shape_edit(id), cell, value); });
    }

    template <HeightRange<T> Heights = std::initializer_list<T>>
        requires(N == 3)
    bool set_heights(ColliderId id, const Vec<2, int>& first, std::size_t columns, const Heights& heights) {
        const detail::HeightList<T> list(heights, colliders().memory());
        return edit(id, [&] {
            return detail::set_collider_heights<N, T>(shape_edit(id), {first.x, first.y}, columns, list.span());
        });
    }

    bool set_hole(ColliderId id, const Vec<2, int>& cell, bool is_open)
        requires(N == 3)
    {
        return edit(id, [&] { return detail::set_collider_hole<N, T>(shape_edit(id), {cell.x, cell.y}, is_open); });
    }

    template <PointRange<N> Vertices = std::initializer_list<Vec<N, T>>>
        requires(N == 3)
    bool set_vertices(ColliderId id, Vertices&& vertices) {
        return edit(id, [&] {
            return detail::set_collider_vertices<N, T>(shape_edit(id), detail::vertex_reader<N, T>(vertices));
        });
    }

    bool set_child_pose(ColliderId id, std::size_t child, const Pose<N, T>& pose) {
        return edit(id, [&] { return detail::set_collider_child_pose<N, T>(shape_edit(id), child, pose); });
    }

    /// Replaces all of its options, so start from `options(id)`. The pose is set as by `set_pose`.
    bool set_options(ColliderId id, const ColliderOptions<N, T>& options) {
        if (!contains(id) || find_error(shape(id), options, 0)) return false;
        move(id, options.pose);
        reports_.note_edit();
        return edit(id, [&] { return world_.set_options(id, in_cell(options)); });
    }

    bool set_enabled(ColliderId id, bool enabled) { return world_.set_enabled(id, enabled); }
    bool set_layers(ColliderId id, std::uint64_t layers, std::uint64_t mask) {
        return world_.set_layers(id, layers, mask);
    }
    bool wake(ColliderId id) { return world_.wake(id); }

    void update() { run_update({}, {}); }

    template <Executor E>
    void update(E&& executor) {
        run_update(detail::ExecutorRef(executor), {});
    }

    template <PairPredicate P>
    void update(P&& predicate) {
        update(SerialExecutor{}, predicate);
    }

    template <Executor E, PairPredicate P>
    void update(E&& executor, P&& predicate) {
        run_update(detail::ExecutorRef(executor), [&](ColliderId a, ColliderId b) -> bool { return predicate(a, b); });
    }

    /// Each pair once, in the order of their indices.
    [[nodiscard]] std::span<const WrappedContact<N, T>> contacts() const { return reports_.contacts(); }

    using detail::WrappedQueries<N, T, WrappedWorld>::for_each_contact;

    /// Calls `visit(contact)` for those of `contacts()` that one collider has; it may return false to stop.
    void for_each_contact(ColliderId id, std::invocable<const WrappedContact<N, T>&> auto&& visit) const {
        world_.for_each_contact(id, [&](const WorldContact<N, T>& own) {
            const auto found = std::partition_point(contacts().begin(), contacts().end(), [&](const auto& other) {
                return std::pair(other.a.index, other.b.index) < std::pair(own.a.index, own.b.index);
            });
            return found == contacts().end() || found->a != own.a || found->b != own.b ||
                   detail::visit_and_continue(visit, *found);
        });
    }

    /// The `End`s come first. Crossing the seam raises none.
    [[nodiscard]] std::span<const ContactEvent> events() const { return reports_.events(); }

    [[nodiscard]] std::size_t size() const { return world_.size(); }
    [[nodiscard]] bool contains(ColliderId id) const { return world_.contains(id); }

    /// These need an id that the world contains. References last until the next edit, update or step.
    [[nodiscard]] const Pose<N, T>& pose(ColliderId id) const { return world_.pose(id); }
    [[nodiscard]] const AnyShape<N, T>& shape(ColliderId id) const { return world_.shape(id); }
    [[nodiscard]] std::uint64_t user(ColliderId id) const { return world_.user(id); }
    [[nodiscard]] ColliderOptions<N, T> options(ColliderId id) const { return world_.options(id); }

    [[nodiscard]] bool is_sleeping(ColliderId id) const { return world_.is_sleeping(id); }
    void for_each_collider(std::invocable<ColliderId> auto&& visit) const { world_.for_each_collider(visit); }
    [[nodiscard]] std::uint64_t checksum() const { return world_.checksum(); }
    void shrink_to_fit() { world_.shrink_to_fit(); }

private:
    friend struct detail::CharacterAccess;
    friend struct detail::WorldAccess;
    friend class detail::WrappedQueries<N, T, WrappedWorld>;

    [[nodiscard]] World<N, T, Phase>& plain() { return world_; }
    [[nodiscard]] const World<N, T, Phase>& plain() const { return world_; }
    [[nodiscard]] detail::Gluing<N, T> gluing(bool /*is_fresh*/) const { return seams_.gluing(); }
    [[nodiscard]] const detail::ColliderTable<N, T>& colliders() const {
        return detail::WorldAccess::colliders(world_);
    }
    [[nodiscard]] detail::ShapeEdit<N, T> shape_edit(ColliderId id) {
        return detail::WorldAccess::shape_edit(*this, id);
    }

    void follow_edits() {
        if (!colliders().edited().empty()) reports_.note_edit();
        seams_.include_edits(colliders());
    }

    template <PartFilter Filter>
    [[nodiscard]] detail::WrappedView<N, T> view(const std::reference_wrapper<Filter>& filter) const {
        return {detail::WorldAccess::queries(world_, filter), seams_};
    }

    template <ColliderFilter Filter>
    void with_character_scene(Filter& filter, detail::SceneUser<N, T> use) const {
        const auto borrowed = std::ref(filter);
        detail::with_wrapped_scene<N, T>(view(borrowed), use);
    }

    void run_update(detail::ExecutorRef executor, detail::PairFilter filter) {
        detail::WorldAccess::update(*this, executor, filter);
        if (filter) reports_.note_edit();
        reports_.update(detail::WorldAccess::graph(world_), world_.events());
    }

    template <Shape S>
    [[nodiscard]] AnyShape<N, T> erased(const S& shape) const {
        if constexpr (!detail::require_space<S, N, T>()) return {};
        else if constexpr (std::same_as<S, AnyShape<N, T>>) return shape;
        else return AnyShape<N, T>(shape, colliders().memory());
    }

    [[nodiscard]] Pose<N, T> in_cell(const Pose<N, T>& pose) const {
        return {wrapping().wrap(pose.position), pose.rotation};
    }

    [[nodiscard]] ColliderOptions<N, T> in_cell(ColliderOptions<N, T> options) const {
        options.pose = in_cell(options.pose);
        return options;
    }

    /// `number` is the collider's place in a batch.
    [[nodiscard]] std::optional<Error> find_error(const AnyShape<N, T>& shape, const ColliderOptions<N, T>& options,
                                                  std::size_t number) const {
        if (const std::optional<Error> error = detail::find_collider_error(shape, options, number)) return error;
        return detail::find_misfit(wrapping(), shape, in_cell(options.pose), options.margin);
    }

    /// Only a turn can make a shape too wide.
    [[nodiscard]] bool fits(ColliderId id, const Pose<N, T>& pose) const {
        if (!contains(id) || !detail::is_usable(pose)) return false;
        const detail::Collider<N, T>& own = colliders()[id.index];
        return pose.rotation == own.pose.rotation ||
               !detail::find_misfit(wrapping(), own.shape, in_cell(pose), own.margin);
    }

    void move(ColliderId id, const Pose<N, T>& given) {
        const Pose<N, T> end = in_cell(given);
        const Pose<N, T> frame = seams_.gluing().nearest(pose(id).position, end.position);
        edit(id, [&] {
            detail::WorldAccess::move_through(world_, id, frame, end);
            return true;
        });
    }

    /// For a change that may move the collider's bounds.
    bool edit(ColliderId id, const std::predicate auto& change) {
        seams_.reserve();
        if (!change()) return false;
        seams_.include(colliders(), id.index);
        return true;
    }

    World<N, T, Phase> world_;
    detail::Seams<N, T> seams_;
    detail::WrappedReports<N, T> reports_;
};

GRAZE_ALIASES(WrappedWorld);

}  // namespace GRAZE_NAMESPACE
