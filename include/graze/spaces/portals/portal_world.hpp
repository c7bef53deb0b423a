#pragma once

#include <graze/detail/core/local_array.hpp>
#include <graze/detail/spaces/portals/portal_list.hpp>
#include <graze/spaces/portals/options.hpp>

namespace GRAZE_NAMESPACE {

/// A `World` with portals. Its contacts, its solver's bodies and its characters go through them, and what is halfway
/// through is on both sides. Its own queries know nothing of them: use `raycast_through` and `sweep_through`.
///
/// Update it, step it and move characters in it as a `PortalWorld`, and not through a reference to `World`.
template <int N, Scalar T, class Phase = DynamicBvh<N, T>>
class PortalWorld : public World<N, T, Phase>, public detail::GluedWorld {
    using Plain = World<N, T, Phase>;

public:
    PortalWorld() : PortalWorld(WorldOptions<T>{}) {}
    explicit PortalWorld(const WorldOptions<T>& options) : Plain(options), list_(options.memory) {}

    /// With a broadphase of your own settings, which must be empty.
    PortalWorld(const WorldOptions<T>& options, Phase broadphase)
        : Plain(options, std::move(broadphase)), list_(options.memory) {}

    /// Returns the id of its rim. That is a static collider which only what is in an opening can meet, and which then
    /// stands for the wall round the opening too. `remove` it to close the portal.
    Result<ColliderId> add_portal(const Portal<N, T>& portal, const RimOptions& rim = {}) {
        const Portal<N, T> copy = portal;  // It may lie in the list.
        list_.reserve();
        wake_round({&copy, 1});
        const Result<ColliderId> id = Plain::add(detail::NoParts<N, T>{}, {.motion = Motion::Static,
                                                                           .user = rim.user,
                                                                           .layers = rim.layers,
                                                                           .mask = rim.mask,
                                                                           .material = rim.material});
        if (id) list_.add(copy, *id);
        return id;
    }

    /// Puts the openings elsewhere, which wakes what is at them. False unless the id is that of a rim.
    bool set_portal(ColliderId rim, const Portal<N, T>& portal) {
        const std::optional<std::size_t> place = list_.place_of(rim);
        if (!place) return false;
        wake_round(portals().subspan(*place, 1));
        wake_round({&portal, 1});
        list_.set(*place, portal);
        return true;
    }

    /// In the order in which they were added, and valid until the next is added or removed.
    [[nodiscard]] std::span<const Portal<N, T>> portals() const { return list_.portals(); }

    /// The ids of those, in the same order.
    [[nodiscard]] std::span<const ColliderId> rims() const { return list_.rims(); }

    /// A collider, or a portal by its rim.
    bool remove(ColliderId id) {
        const std::optional<std::size_t> place = list_.place_of(id);
        if (place) wake_round(portals().subspan(*place, 1));
        const bool is_removed = Plain::remove(id);
        if (place) list_.remove(*place);
        return is_removed;
    }

    /// It goes there by the shortest path, which may lead through a portal.
    bool set_pose(ColliderId id, const Pose<N, T>& pose) {
        if (!this->contains(id) || !detail::is_usable(pose)) return false;
        const detail::Gluing<N, T> links = gluing(false);
        const AnyShape<N, T>& own = this->shape(id);
        const Pose<N, T> frame = links.nearest(links.anchor(own, this->pose(id)), links.anchor(own, pose));
        detail::WorldAccess::move_through(plain(), id, frame, pose);
        return true;
    }

    /// Sets all, or none on bad input.
    bool set_poses(std::span<const ColliderId> ids, std::span<const Pose<N, T>> poses) {
        if (ids.size() != poses.size()) return false;
        for (std::size_t i = 0; i < ids.size(); ++i) {
            if (!this->contains(ids[i]) || !detail::is_usable(poses[i])) return false;
        }
        for (std::size_t i = 0; i < ids.size(); ++i) set_pose(ids[i], poses[i]);
        return true;
    }

    // The next five edit a shape in place, and also wake what reaches the change through a portal.

    bool set_tile(ColliderId id, const Vec<N, int>& cell, std::uint16_t value) {
        return detail::set_collider_tile<N, T>(edit_of(id), cell, value);
    }

    template <HeightRange<T> Heights = std::initializer_list<T>>
        requires(N == 3)
    bool set_heights(ColliderId id, const Vec<2, int>& first, std::size_t columns, const Heights& heights) {
        const detail::HeightList<T> list(heights, detail::WorldAccess::colliders(plain()).memory());
        return detail::set_collider_heights<N, T>(edit_of(id), {first.x, first.y}, columns, list.span());
    }

    bool set_hole(ColliderId id, const Vec<2, int>& cell, bool is_open)
        requires(N == 3)
    {
        return detail::set_collider_hole<N, T>(edit_of(id), {cell.x, cell.y}, is_open);
    }

    template <PointRange<N> Vertices = std::initializer_list<Vec<N, T>>>
        requires(N == 3)
    bool set_vertices(ColliderId id, Vertices&& vertices) {
        return detail::set_collider_vertices<N, T>(edit_of(id), detail::vertex_reader<N, T>(vertices));
    }

    bool set_child_pose(ColliderId id, std::size_t child, const Pose<N, T>& pose) {
        return detail::set_collider_child_pose<N, T>(edit_of(id), child, pose);
    }

    void update() { detail::WorldAccess::update(*this, {}, {}); }

    template <Executor E>
    void update(E&& executor) {
        detail::WorldAccess::update(*this, detail::ExecutorRef(executor), {});
    }

    template <PairPredicate P>
    void update(P&& predicate) {
        update(SerialExecutor{}, predicate);
    }

    template <Executor E, PairPredicate P>
    void update(E&& executor, P&& predicate) {
        detail::WorldAccess::update(*this, detail::ExecutorRef(executor),
                                    [&](ColliderId a, ColliderId b) -> bool { return predicate(a, b); });
    }

    /// A manifold is on `a` at its pose, even where that is beyond an opening. This takes `b` from its pose to where it
    /// touches there. The contact must be one of `contacts()`, and have a manifold of this number.
    [[nodiscard]] Pose<N, T> transform_b(const WorldContact<N, T>& contact, std::size_t manifold = 0) const {
        const detail::ContactGraph<N, T>& graph = detail::WorldAccess::graph(plain());
        const std::uint32_t slot = graph.find(contact.a.index, contact.b.index);
        if (slot == detail::no_index || manifold >= graph[slot].manifold_count)
            detail::fail("the world has no such contact, or the contact no such manifold");
        return graph.frame_of(graph[slot], manifold);
    }

private:
    friend struct detail::CharacterAccess;
    friend struct detail::WorldAccess;

    [[nodiscard]] Plain& plain() { return *this; }
    [[nodiscard]] const Plain& plain() const { return *this; }
    [[nodiscard]] detail::Gluing<N, T> gluing(bool is_fresh) const { return list_.gluing(is_fresh); }
    [[nodiscard]] detail::ShapeEdit<N, T> edit_of(ColliderId id) { return detail::WorldAccess::shape_edit(*this, id); }
    void follow_edits() { list_.find_occupants(detail::WorldAccess::parts(plain()).scene); }

    template <ColliderFilter Filter>
    void with_character_scene(Filter& filter, detail::SceneUser<N, T> use) const {
        const auto borrowed = std::ref(filter);
        detail::with_portal_scene<N, T>(detail::WorldAccess::queries(plain(), borrowed), gluing(false), use);
    }

    /// Has the next update and step look afresh at what is in the openings, or may soon be.
    void wake_round(std::span<const Portal<N, T>> changed) {
        const detail::SceneQueries<N, T> scene = detail::WorldAccess::parts(plain()).scene;
        detail::LocalArray<ColliderId, 64> found(scene.colliders.memory());
        detail::for_each_opening(changed, [&](const detail::Opening<N, T>& opening) {
            scene.for_each_found({.box = opening.bounds().padded(opening.half_size(0) / T(8))},
                                 [&](std::uint32_t index) {
                                     const detail::Collider<N, T>& own = scene.colliders[index];
                                     if (detail::opening_of(changed, detail::observer_of(own)))
                                         found.push_back(scene.colliders.id_of(index));
                                     return true;
                                 });
        });
        for (const ColliderId id : found.items()) this->wake(id);
    }

    detail::PortalList<N, T> list_;
};

GRAZE_ALIASES(PortalWorld);

/// \cond
// The calls for a `World` would take it, and leave its portals out.
template <int N, Scalar T, class Phase>
void save(const PortalWorld<N, T, Phase>& world, const auto&... rest) = delete;

template <int N, Scalar T, class Phase>
void load(const auto& bytes, PortalWorld<N, T, Phase>& world, auto&&... rest) = delete;
/// \endcond

}  // namespace GRAZE_NAMESPACE
