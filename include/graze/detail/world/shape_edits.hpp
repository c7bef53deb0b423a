#pragma once

// The edits of a collider's shape in place. world.hpp has their contracts.
//
// An update tests every pair of an edited collider, and thousands of things may rest on a level. So the level itself
// does not count as edited: the colliders near the change do, and their pairs with it are tested again.

#include <graze/detail/core/ascending.hpp>
#include <graze/detail/core/local_array.hpp>
#include <graze/detail/queries/ground_lift.hpp>
#include <graze/detail/world/scene_queries.hpp>
#include <graze/detail/world/surface_push.hpp>
#include <graze/shapes/compound.hpp>
#include <graze/shapes/height_field.hpp>
#include <graze/shapes/mesh.hpp>
#include <graze/shapes/tile_grid.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A world, borrowed for an edit of one collider's shape.
template <int N, Scalar T>
struct ShapeEdit {
    ColliderTable<N, T>& colliders;
    const ContactGraph<N, T>& graph;
    SceneQueries<N, T> scene;  ///< It sees sensors too.
    ColliderId id;
    Gluing<N, T> gluing{};

    /// Calls `edit(pointer, listener)` with the pointer to the data of the shape. False unless that is an `S`.
    template <ShapeIn<N, T> S>
    [[nodiscard]] bool run(const auto& edit) const {
        if (!colliders.has(id) || colliders[id.index].shape.template get_if<S>() == nullptr) return false;
        S& shape = *ShapeTraits<AnyShape<N, T>>::template edit_if<S>(colliders.writable(id.index).shape);
        const auto listener = [&](const ShapeChange<N, T>& change) { announce(change); };
        if (!edit(Internals::pointer_of(shape), ChangeListener<N, T>(listener))) return false;
        // Its bounding radius follows from its shape.
        Collider<N, T>& edited = colliders.writable(id.index);
        edited.follow_shape();
        return true;
    }

private:
    void announce(const ShapeChange<N, T>& change) const {
        // They are listed first, since a search must not see the table change.
        LocalArray<std::uint32_t, 256> neighbors(colliders.memory());
        for (const Aabb<N, T>& region : change.regions) find_neighbors(region, neighbors);
        const std::span found = neighbors.items();
        std::sort(found.begin(), found.end(), Ascending{});
        const std::span touched(found.begin(), std::unique(found.begin(), found.end()));

        // Either end of a pair will do, and the smaller one is likely to have the fewer pairs.
        for (const std::uint32_t index : touched)
            colliders.retest(colliders[index].bounding_radius > colliders[id.index].bounding_radius ? id.index : index);
        if (change.moves_envelope) static_cast<void>(colliders.invalidate(id.index));
        if (!colliders.journal().is_kept()) return;
        if (!colliders[id.index].is_static)
            colliders.journal().note(id.index, colliders[id.index].pose).is_reshaped = true;
        for (const std::uint32_t index : touched) tell_solver(change, index);
    }

    void find_neighbors(const Aabb<N, T>& region, LocalArray<std::uint32_t, 256>& neighbors) const {
        const Collider<N, T>& own = colliders[id.index];
        if (!own.enabled) return;
        const Aabb<N, T> box =
            with_tolerance(Placement<N, T>::of(own.pose).to_world(region),
                           math::max(own.margin, own.look_ahead) + colliders.rest_tolerance() * T(2));
        const auto find = [&](const Search<N, T>& search, FunctionRef<void(std::uint32_t)> visit) {
            scene.search(search, [&](std::uint32_t index) {
                const Collider<N, T>& other = colliders[index];
                // What a broadphase finds beyond these bounds differs from one to the next.
                if (with_tolerance(bounds_of(other.proxy()), math::max(other.margin, other.look_ahead))
                        .intersects(search.box))
                    visit(index);
                return T(0);
            });
        };
        const auto add = [&](std::uint32_t index) {
            if (index != id.index && own.may_pair_with(colliders[index])) neighbors.push_back(index);
        };
        if (!gluing) return find({.box = box}, add);
        gluing.look({colliders, {}, {.box = box}, find, [&](const Sighting<N, T>& seen) { add(seen.index); }});
    }

    /// Another collider, where it appears nearest to the edited one.
    [[nodiscard]] ShapeProxy<N, T> neighbor(std::uint32_t index) const {
        const ShapeProxy<N, T> other = colliders[index].proxy();
        if (!gluing || !is_bounded(bounds_of(other))) return other;
        return moved(other, gluing.nearest(colliders[id.index].proxy(), bounds_of(other).center()).inverse());
    }

    /// An entry in the journal wakes a body.
    void tell_solver(const ShapeChange<N, T>& change, std::uint32_t index) const {
        const Collider<N, T>& own = colliders[id.index];
        const Collider<N, T>& other = colliders[index];
        if (own.sensor || other.sensor || other.is_static) return;
        JournalEntry<N, T>& entry = colliders.journal().note(index, other.pose);
        if (change.rises && !is_under_sheet(own.proxy(), bounds_of(neighbor(index)).center()))
            colliders.journal().note_rise(entry, id, {});
        if constexpr (N == 3) {
            if (change.path_of) note_push(change, neighbor(index), entry);
        }
        if (change.moved_part == no_part) return;
        if (const std::optional<Vec<N, T>> carried = motion_against(change, index))
            colliders.journal().note_rise(entry, id, *carried);
    }

    /// For a mesh whose vertices move.
    void note_push(const ShapeChange<N, T>& change, const ShapeProxy<N, T>& other, JournalEntry<N, T>& entry) const
        requires(N == 3)
    {
        Vec<N, T> earlier{};
        colliders.journal().for_each_rise(entry, [&](const JournalRise<N, T>& rise) {
            if (rise.ground == id) earlier = rise.carried;
        });
        const Collider<N, T>& own = colliders[id.index];
        const Vec<N, T> push = SurfacePush<T>::find(change, own.proxy(), own.pose, other, earlier);
        if (push != Vec<N, T>{}) colliders.journal().note_rise(entry, id, push);
    }

    /// How the child moves where it touches a collider, or runs into it.
    [[nodiscard]] std::optional<Vec<N, T>> motion_against(const ShapeChange<N, T>& change, std::uint32_t index) const {
        const Pose<N, T>& pose = colliders[id.index].pose;
        const auto motion_at = [&](const Vec<N, T>& point) {
            return pose.to_world(change.motion.to_world(pose.to_local(point))) - point;
        };
        if (const std::uint32_t slot = graph.find(index, id.index); slot != no_index) {
            for (std::uint32_t i = 0; i < graph[slot].manifold_count; ++i) {
                const Manifold<N, T>& manifold = graph.manifolds_in(graph[slot])[i];
                if ((id.index < index ? manifold.part_a : manifold.part_b) != change.moved_part) continue;
                const Vec<N, T>& point = manifold.deepest().point;
                return motion_at(id.index < index ? point : graph.frame_of(graph[slot], i).to_local(point));
            }
        }
        const ShapeProxy<N, T> other = neighbor(index);
        const Aabb<N, T> box = bounds_of(other);
        if (!is_bounded(box)) return {};
        const Vec<N, T> motion = motion_at(box.center());
        bool is_struck = false;
        search_parts(colliders[id.index].proxy(), along(with_tolerance(box), -motion, T(1)),
                     [&](const Part<N, T>& part) {
                         is_struck = is_struck || (part.label.index == change.moved_part &&
                                                   sweep_proxies<N, T>(part.proxy, motion, other, {}).has_value());
                         return is_struck ? stop_search<T> : T(1);
                     });
        return is_struck ? std::optional(motion) : std::nullopt;
    }
};

template <int N, Scalar T>
bool set_collider_tile(const ShapeEdit<N, T>& edit, Vec<N, int> cell, std::uint16_t value) {
    return edit.template run<TileGrid<N, T>>([&](Shared<TileCells<N, T>>& cells, ChangeListener<N, T> listener) {
        return edit_tile<N, T>(cells, cell, value, listener);
    });
}
GRAZE_ENTRY_POINT(set_collider_tile);

template <int N, Scalar T>
bool set_collider_heights(const ShapeEdit<N, T>& edit, GridPoint first, std::size_t columns,
                          std::span<const T> heights) {
    return edit.template run<HeightField<N, T>>([&](Shared<HeightTree<T>>& field, ChangeListener<N, T> listener) {
        return edit_heights<N, T>(field, first, columns, heights, listener);
    });
}
GRAZE_ENTRY_POINT_IN(3, set_collider_heights);

template <int N, Scalar T>
bool set_collider_hole(const ShapeEdit<N, T>& edit, GridPoint cell, bool is_open) {
    return edit.template run<HeightField<N, T>>([&](Shared<HeightTree<T>>& field, ChangeListener<N, T> listener) {
        return edit_hole<N, T>(field, cell, is_open, listener);
    });
}
GRAZE_ENTRY_POINT_IN(3, set_collider_hole);

template <int N, Scalar T>
bool set_collider_vertices(const ShapeEdit<N, T>& edit, VertexReader<N, T> read) {
    return edit.template run<Mesh<N, T>>([&](Shared<MeshData<T>>& mesh, ChangeListener<N, T> listener) {
        return edit_vertices<N, T>(mesh, read, listener);
    });
}
GRAZE_ENTRY_POINT_IN(3, set_collider_vertices);

template <int N, Scalar T>
bool set_collider_child_pose(const ShapeEdit<N, T>& edit, std::size_t child, const Pose<N, T>& given) {
    const Pose<N, T> pose = given;  // It may lie in the world.
    return edit.template run<Compound<N, T>>([&](Shared<CompoundData<N, T>>& data, ChangeListener<N, T> listener) {
        return edit_child_pose<N, T>(data, child, pose, listener);
    });
}
GRAZE_ENTRY_POINT(set_collider_child_pose);

}  // namespace GRAZE_NAMESPACE::detail
