#pragma once

// Queries on a world whose colliders are shifted or cut before the narrowphase sees them.

#include <graze/world/world.hpp>

namespace graze::detail {

struct WorldAccess {
    /// It borrows the world and the filter.
    template <int N, Scalar T, class Phase, ColliderFilter Filter>
    [[nodiscard]] static SceneQueries<N, T> queries(const World<N, T, Phase>& world,
                                                    const std::reference_wrapper<Filter>& filter) {
        return world.scene(filter).queries;
    }
};

/// Takes a collider's index, and the form that stands for it.
template <int N, Scalar T>
using TargetVisitor = FunctionRef<void(std::uint32_t, const Form<N, T>&)>;

/// What a world's sweep does, on other forms. `targets.within(box, visit)` hands out those near a box, in an order
/// that does not depend on the broadphase. `targets.along(box, translation, limit, visit)` hands out those that the box
/// meets on its way up to `limit()`.
template <int N, Scalar T, class Targets>
[[nodiscard]] std::optional<WorldHit<N, T>> sweep_targets(const SceneQueries<N, T>& scene, const Targets& targets,
                                                          const Form<N, T>& form, const VecArg<N, T>& translation,
                                                          const SweepOptions<T>& options) {
    const Aabb<N, T> box = with_tolerance(bounds_of(form), options.skin);
    return sweep_without_leaks(form, translation, options, [&](PartSweep<N, T>& parts) {
        std::uint32_t struck = no_index;
        const auto sweep_against = [&](std::uint32_t index, const Form<N, T>& target) {
            if (parts.sweep(target)) struck = index;
        };
        const auto found = [&] {
            return parts.hit() ? std::optional(scene.credited(*parts.hit(), struck)) : std::nullopt;
        };
        if (parts.needs_rests()) {
            targets.within(box, [&](std::uint32_t index, const Form<N, T>& target) {
                if (parts.note_rests(target)) struck = index;
            });
        }
        targets.along(box, translation, [&] { return parts.limit(); }, sweep_against);
        const std::optional<WorldHit<N, T>> first = found();
        if (!first) return first;

        // Which of those at that place wins a tie must not hang on the order of the broadphase.
        const Vec<N, T> shift = is_bounded(box) ? translation * first->t : Vec<N, T>{};
        const T rounding = tolerance::length(math::max_abs(translation));
        parts.forget_hit();
        targets.within(with_tolerance(Aabb<N, T>{box.min + shift, box.max + shift}, rounding), sweep_against);
        return parts.hit() ? found() : first;
    });
}

}  // namespace graze::detail
