#pragma once

// The inside of a world: for its solver, for the worlds that add seams or portals to it, and for queries whose
// colliders are shifted or cut before the narrowphase sees them.

#include <graze/world/world.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A world with any broadphase, borrowed.
template <int N, Scalar T>
struct WorldParts {
    ColliderTable<N, T>& colliders;
    ContactTracker<N, T>& tracker;
    SceneQueries<N, T> scene;  ///< It sees sensors too.
    Gluing<N, T> gluing{};
};

/// The base of a world with seams or portals. Such a world lets `WorldAccess` call three members:
///
///     plain()           the `World` that holds its colliders
///     gluing(is_fresh)  its `Gluing`, which may rely on `follow_edits` if no edit has come since that
///     follow_edits()    takes note of where the edited colliders are
struct GluedWorld {};

template <class W>
concept Glued = std::derived_from<W, GluedWorld>;

struct WorldAccess {
    template <int N, Scalar T, class Phase>
    [[nodiscard]] static const ColliderTable<N, T>& colliders(const World<N, T, Phase>& world) {
        return world.colliders_;
    }

    template <int N, Scalar T, class Phase>
    [[nodiscard]] static const ContactGraph<N, T>& graph(const World<N, T, Phase>& world) {
        return world.tracker_.graph();
    }

    template <int N, Scalar T, class Phase>
    [[nodiscard]] static WorldParts<N, T> parts(World<N, T, Phase>& world) {
        const QueryFilter all{.sensors = true};
        return {world.colliders_, world.tracker_, world.scene(std::ref(all))};
    }

    template <Glued W>
    [[nodiscard]] static auto parts(W& world) {
        world.follow_edits();
        auto result = parts(world.plain());
        result.gluing = world.gluing(true);
        return result;
    }

    /// It borrows the world and the filter.
    template <int N, Scalar T, class Phase, PartFilter Filter>
    [[nodiscard]] static SceneQueries<N, T> queries(const World<N, T, Phase>& world,
                                                    const std::reference_wrapper<Filter>& filter) {
        return world.scene(filter);
    }

    // The next three take any world.

    template <class W>
    [[nodiscard]] static const auto& plain(const W& world) {
        if constexpr (Glued<W>) return world.plain();
        else return world;
    }

    template <int N, Scalar T, class W>
    [[nodiscard]] static Gluing<N, T> gluing([[maybe_unused]] const W& world) {
        if constexpr (Glued<W>) return world.gluing(false);
        else return {};
    }

    /// After edits that went round the world's own calls.
    template <class W>
    static void follow_edits([[maybe_unused]] W& world) {
        if constexpr (Glued<W>) world.follow_edits();
    }

    template <Glued W>
    static void update(W& world, ExecutorRef executor, PairFilter filter) {
        world.plain().find_candidates(executor);
        const auto glued = parts(world);
        update_contacts(glued.tracker, glued.colliders, executor, filter, {glued.gluing, &glued.scene});
    }

    template <Glued W>
    [[nodiscard]] static auto shape_edit(W& world, ColliderId id) {
        auto edit = world.plain().shape_edit(id);
        edit.gluing = world.gluing(false);
        return edit;
    }

    /// As `set_pose`, for a path that leads through `frame`. The id and the pose must be good.
    template <int N, Scalar T, class Phase>
    static void move_through(World<N, T, Phase>& world, ColliderId id, const Pose<N, T>& frame, const Pose<N, T> pose) {
        if (frame != Pose<N, T>{}) world.tracker_.carry(world.colliders_, id.index, frame);
        world.set_pose(id, pose);
    }
};

}  // namespace GRAZE_NAMESPACE::detail
