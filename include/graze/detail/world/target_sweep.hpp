#pragma once

#include <graze/detail/world/collider_table.hpp>
#include <graze/queries/sweep.hpp>
#include <graze/world/reports.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Takes a collider's index, and the proxy that stands for it.
template <int N, Scalar T>
using TargetVisitor = FunctionRef<void(std::uint32_t, const ShapeProxy<N, T>&)>;

/// `within(box, visit)` hands out the proxies near a box, in an order that does not depend on the broadphase.
/// `along(box, translation, limit, visit)` hands out those that the box meets on its path up to `limit()`.
template <class S, int N, class T>
concept SweepTargets = requires(const S& targets, Aabb<N, T> box, FunctionRef<T()> limit, TargetVisitor<N, T> visit) {
    targets.within(box, visit);
    targets.along(box, box.min, limit, visit);
};

/// Sweeps against the targets as if they were the parts of one shape. `scene.credited(hit, index)` names the collider.
template <int N, Scalar T, SweepTargets<N, T> Targets>
[[nodiscard]] std::optional<WorldHit<N, T>> sweep_targets(const auto& scene, const Targets& targets,
                                                          const ShapeProxy<N, T>& proxy,
                                                          const VecArg<N, T>& translation,
                                                          const SweepOptions<T>& options) {
    const Aabb<N, T> box = with_tolerance(bounds_of(proxy), options.skin);
    return watertight_cast(proxy, translation, options, [&](PartSweep<N, T>& parts) {
        std::uint32_t struck = no_index;
        const auto sweep_against = [&](std::uint32_t index, const ShapeProxy<N, T>& target) {
            if (parts.sweep(target)) struck = index;
        };
        const auto found = [&] {
            return parts.hit() ? std::optional(scene.credited(*parts.hit(), struck)) : std::nullopt;
        };
        if (parts.needs_initial_contacts()) {
            targets.within(box, [&](std::uint32_t index, const ShapeProxy<N, T>& target) {
                if (parts.collect_initial_contacts(target)) struck = index;
            });
        }
        targets.along(box, translation, [&] { return parts.limit(); }, sweep_against);
        const std::optional<WorldHit<N, T>> first = found();
        if (!first || !parts.has_tie()) return first;

        // Which of those at that place wins a tie must not hang on the order of the broadphase.
        const Vec<N, T> shift = is_bounded(box) ? translation * first->t : Vec<N, T>{};
        const T rounding = tolerance::length(math::max_abs(translation));
        parts.forget_hit();
        targets.within(with_tolerance(Aabb<N, T>{box.min + shift, box.max + shift}, rounding), sweep_against);
        return parts.hit() ? found() : first;
    });
}

}  // namespace GRAZE_NAMESPACE::detail
