#pragma once

// A wrapped world as the character mover sees it: its colliders, shifted to where they are asked for.

#include <graze/detail/character/character_scene.hpp>
#include <graze/detail/spaces/wrapped/wrapped_casts.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
void with_wrapped_scene(WrappedView<N, T> view, SceneUser<N, T> use) {
    using V = Vec<N, T>;
    view.scene.filter.back_faces = true;
    const Gluing<N, T> gluing = view.seams.gluing();

    const auto for_each_near = [&](const Aabb<N, T>& box, MoveClock since, SeenVisitor<N, T> visit) {
        for_each_sighted<N, T>(view.scene, gluing, {}, {.box = box}, since, visit);
    };
    const auto for_each_along = [&](const Aabb<N, T>& box, const V& travel, MoveClock since, SeenVisitor<N, T> visit) {
        for_each_sighted<N, T>(view.scene, gluing, {}, {SearchKind::Along, box, travel, T(1)}, since, visit);
    };
    const auto raycast = [&](const Ray<N, T>& ray, ColliderPredicate chosen) {
        WrappedView<N, T> narrowed = view;
        const auto is_chosen = [&](ColliderId id) {
            return (!view.scene.predicate || view.scene.predicate(id)) && chosen(id);
        };
        narrowed.scene.predicate = is_chosen;
        return WrappedCasts<N, T>(narrowed).raycast(ray, false);
    };
    const auto nearest_copy = [&](const V& point, const V& to) { return view.wrapping().nearest_copy(point, to); };
    const auto wrap = [&](const V& point) { return view.wrapping().wrap(point); };
    with_world_scene<N, T>(view.scene, [&](const CharacterScene<N, T>& plain) {
        use({for_each_near, plain.find, raycast, plain.moves, nearest_copy, wrap, for_each_along, gluing});
    });
}

}  // namespace GRAZE_NAMESPACE::detail
