#pragma once

// Ground that an edit has raised lifts the bodies in it to its top, and with each body all that lies on that. They are
// teleported, so they gain no speed.

#include <graze/detail/core/local_array.hpp>
#include <graze/detail/queries/ground_lift.hpp>
#include <graze/detail/solver/step_state.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class RisingGround {
public:
    explicit RisingGround(const StepState<N, T>& step)
        : step_(step), bodies_(step.bodies), colliders_(step.world.colliders) {}

    void lift_bodies() const {
        LocalArray<Lift, 64> lifts(colliders_.memory());
        for (const JournalEntry<N, T>& entry : colliders_.journal().entries()) {
            if (const std::optional<Lift> lift = lift_of(entry)) lifts.push_back(*lift);
        }
        // A body that several would lift goes with the highest.
        std::sort(lifts.items().begin(), lifts.items().end(), [](const Lift& a, const Lift& b) {
            return std::pair(-a.length, a.collider) < std::pair(-b.length, b.collider);
        });
        for (const Lift& lift : lifts.items()) lift_stack(lift);
    }

private:
    struct Lift {
        Vec<N, T> offset;
        T length;
        std::uint32_t collider;
    };

    [[nodiscard]] bool bears_on(ColliderId ground, std::uint32_t index) const {
        return colliders_.has(ground) && !step_.is_dynamic(ground.index) && step_.may_collide(index, ground.index);
    }

    /// Ground comes in chunks, side by side and on top of each other.
    [[nodiscard]] std::optional<Lift> lift_of(const JournalEntry<N, T>& entry) const {
        if (entry.first_rise == no_index || !step_.is_dynamic(entry.index)) return {};
        // Its contacts take it out of less than this within a step or two.
        const BodySize<N, T>& size = bodies_[bodies_.slot_at(entry.index)].size;
        const T least = math::min(size.width / T(32), size.thickness / T(8));
        ShapeProxy<N, T> shape = colliders_[entry.index].proxy();
        Vec<N, T> highest{};
        const auto try_ground = [&](ColliderId ground, const Vec<N, T>& carried) {
            if (!bears_on(ground, entry.index)) return;
            ShapeProxy<N, T> below = colliders_[ground.index].proxy();
            if (step_.world.gluing) below = moved(below, step_.world.gluing.nearest(below, bounds_of(shape).center()));
            const Vec<N, T> offset =
                lift_by_ground<N, T>(below, shape, -math::normalize(step_.options.gravity), carried);
            if (math::length(offset) > math::max(math::length(highest), least)) highest = offset;
        };
        colliders_.journal().for_each_rise(
            entry, [&](const JournalRise<N, T>& rise) { try_ground(rise.ground, rise.carried); });

        constexpr int max_chunks = 16;
        Vec<N, T> total{};
        for (int chunk = 0; chunk < max_chunks && highest != Vec<N, T>{}; ++chunk) {
            total += highest;
            shape = moved(shape, Pose<N, T>{.position = std::exchange(highest, {})});
            step_.world.scene.for_each_reached({.box = bounds_of(shape)}, [&](std::uint32_t index) {
                const ShapeProxy<N, T> other = colliders_[index].proxy();
                if (can_rise(other) && !is_rising_sheet(other)) try_ground(colliders_.id_of(index), {});
            });
        }
        return total != Vec<N, T>{} ? std::optional(Lift{total, math::length(total), entry.index}) : std::nullopt;
    }

    void lift_stack(const Lift& lift) const {
        const ContactGraph<N, T>& graph = step_.world.tracker.graph();
        const Vec<N, T> up = math::normalize(lift.offset);
        LocalArray<std::uint32_t, 64> lifted(colliders_.memory());
        lift_body(lift.collider, lift.offset, lifted);
        for (std::size_t next = 0; next < lifted.items().size(); ++next) {
            const std::uint32_t index = lifted.items()[next];
            graph.for_each_of(index, [&](std::uint32_t slot) {
                const ContactPair<T>& pair = graph[slot];
                const std::uint32_t partner = pair.partner_of(index);
                if (!pair.touches || !pair.allowed || !step_.is_dynamic(partner)) return;
                for (const Manifold<N, T>& manifold : graph.manifolds_in(pair)) {
                    if (math::dot(manifold.normal, index < partner ? up : -up) > half<T>)
                        lift_body(partner, lift.offset, lifted);
                }
            });
        }
    }

    /// Adds its colliders to `lifted`. One that has been put in its place since the last step stays there.
    void lift_body(std::uint32_t any_collider, const Vec<N, T>& offset, LocalArray<std::uint32_t, 64>& lifted) const {
        const JournalEntry<N, T>* const entry = colliders_.journal().find(any_collider);
        if (entry != nullptr && entry->has_jumped && entry->first_rise == no_index) return;
        if (!math::is_within(colliders_[any_collider].pose.position + offset, max_coordinate<T>)) return;
        bodies_.for_each_collider(bodies_[bodies_.slot_at(any_collider)], [&](std::uint32_t index) {
            colliders_.edit(index).pose.position += offset;
            colliders_.restart(index);
            lifted.push_back(index);
        });
    }

    const StepState<N, T>& step_;
    SolverBodies<N, T>& bodies_;
    ColliderTable<N, T>& colliders_;
};

}  // namespace GRAZE_NAMESPACE::detail
