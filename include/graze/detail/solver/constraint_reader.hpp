#pragma once

// Reads each manifold of a step once: its material, its numbers, and the record that it had in the step before.

#include <graze/detail/solver/constraint.hpp>
#include <graze/detail/solver/load_sharing.hpp>
#include <graze/detail/solver/path_cast.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class ConstraintReader {
public:
    ConstraintReader(const StepState<N, T>& step, ConstraintScratch<N, T>& found)
        : step_(step), found_(found), memory_(step.bodies.contacts) {}

    void run() const {
        found_.fields.resize_for_overwrite(found_.all.size());
        found_.surface_velocities.clear();
        if (step_.modify) found_.surface_velocities.resize(found_.all.size());
        memory_.begin_step(step_.world.tracker.graph().place_count());
        constexpr std::size_t grain = 64;
        (step_.modify ? ExecutorRef{} : step_.executor)
            .parallel_for(found_.all.size(), grain,
                          [&](std::size_t begin, std::size_t end, std::size_t) { read(begin, end); });

        // What is left writes to the bodies, or allocates.
        for (std::size_t i = 0; i < found_.all.size(); ++i) {
            if (found_.all[i].record == no_index) settle(found_.all[i], found_.fields[i]);
        }
        if (!step_.bodies.grips.empty()) apply_grips();
    }

private:
    using Fields = ManifoldFields<N, T>;
    static constexpr std::size_t max_points = max_contact_points<N>;

    GRAZE_KERNEL void read(std::size_t begin, std::size_t end) const {
        constexpr std::size_t prefetch_distance = 6;
        std::array<std::uint32_t, 2> numbers{};
        ContactMaterial<T> usual = step_.materials.between(0, 0, step_.options);
        for (std::size_t i = begin; i < end; ++i) {
            const Constraint<N, T>& ahead = found_.all[std::min(i + prefetch_distance, end - 1)];
            prefetch_item(ahead.manifold, 0);
            memory_.prefetch(ahead.place);

            Constraint<N, T>& constraint = found_.all[i];
            const Manifold<N, T>& manifold = *constraint.manifold;
            if (((manifold.material_a ^ numbers[0]) | (manifold.material_b ^ numbers[1])) != 0) {
                numbers = {manifold.material_a, manifold.material_b};
                usual = step_.materials.between(numbers[0], numbers[1], step_.options);
            }
            if (!step_.modify) read(constraint, usual, found_.fields[i]);
            else read_modified(i, usual);
        }
    }

    GRAZE_NOINLINE void apply_grips() const {
        constexpr T friction = T(8);  // It holds at 83 degrees, as a capsule may stand on an edge.
        Array<Grip>& grips = step_.bodies.grips;
        std::sort(grips.begin(), grips.end());
        for (std::size_t i = 0; i < found_.all.size(); ++i) {
            const auto [a, b] = found_.all[i].colliders;
            if (std::binary_search(grips.begin(), grips.end(), Grip::of(a, b)))
                found_.fields[i].static_friction = found_.fields[i].kinetic_friction = friction;
        }
    }

    GRAZE_NOINLINE void read_modified(std::size_t index, ContactMaterial<T> material) const {
        Constraint<N, T>& constraint = found_.all[index];
        const auto [low, high] = std::minmax(constraint.colliders[0], constraint.colliders[1]);
        if (!step_.admits(low, high, *constraint.manifold, material, found_.surface_velocities[index])) return;
        found_.surface_velocities[index] *= constraint.sign();
        read(constraint, material, found_.fields[index]);
    }

    GRAZE_INLINE void read(Constraint<N, T>& constraint, const ContactMaterial<T>& material, Fields& fields) const {
        const Manifold<N, T>& manifold = *constraint.manifold;
        const Flight<N, T>& a = constraint.flight_a(step_);
        const Flight<N, T>& b = step_.flight(constraint.rows[1]);
        const Vec<N, T> normal = constraint.normal();
        const std::size_t count = manifold.points.size();
        T deepest = -unbounded<T>;
        GRAZE_UNROLL
        for (std::size_t i = 0; i < max_points; ++i) {
            const ManifoldPoint<N, T>& where = manifold.points[std::min(i, count - 1)];
            fields.points[i].position = array_of(where.point);
            fields.points[i].depth = where.depth + (a.skin + b.skin);
            deepest = branchless::max(deepest, fields.points[i].depth);
        }
        fields.normal = array_of(normal);
        fields.count = T(static_cast<int>(count));
        fields.restitution = material.restitution;
        fields.static_friction = material.static_friction;
        fields.kinetic_friction = material.kinetic_friction;
        fields.rolling_resistance = material.rolling_resistance;

        const T speed = math::dot(a.initial.linear - b.initial.linear, normal);
        const T approach = speed * step_.time_step;
        // One branch, which is seldom taken: it is some way apart, and may close.
        const T reach = step_.scratch.platforms.empty() ? approach : unbounded<T>;
        if (branchless::if_less(b.slop, -deepest * T(4), reach, -deepest) > -deepest &&
            passes_by(constraint, -deepest)) {
            constraint.nearness = Nearness::Passed;
            return;
        }
        constraint.point_count = static_cast<std::uint8_t>(count);
        constraint.nearness = -deepest > b.slop ? Nearness::Ahead : Nearness::Touching;
        const T fall = math::max_abs(b.acceleration) * step_.time_step * step_.time_step;
        constraint.blow =
            branchless::if_less(branchless::max(branchless::max(-deepest, b.slop), fall * T(4)), approach, speed, T(0));
        const Vec<N, T> down = a.acceleration + b.acceleration;
        const T lean = math::dot(normal, down);
        const int is_steep = math::abs(lean) * T(2) > math::max_abs(down) ? 1 : 0;
        constraint.upper = static_cast<std::int8_t>(is_steep * (1 + static_cast<int>(lean < T(0))) - 1);
        constraint.record = memory_.recall_at(constraint.place, constraint.colliders, normal, b.last_step);
        if (constraint.record != no_index) follow_points(constraint, fields);
    }

    GRAZE_NOINLINE void settle(Constraint<N, T>& constraint, const Fields& fields) const {
        if (constraint.nearness == Nearness::Passed && constraint.rows[0] == 0)
            step_.flight(constraint.rows[1]).needs_sweep = true;
        if (constraint.point_count == 0) return;
        constraint.record = memory_.search(step_.body(constraint.rows[1]).records, constraint.place,
                                           constraint.colliders, vector_of(fields.normal));
        follow_points(constraint, fields);
    }

    /// Whether a manifold only looks ahead, and would stop a body whose real path is clear of it.
    [[nodiscard]] GRAZE_NOINLINE bool passes_by(const Constraint<N, T>& constraint, T gap) const {
        const Manifold<N, T>& manifold = *constraint.manifold;
        if (constraint.touches && manifold.part == no_part) return false;
        const Flight<N, T>& a = constraint.flight_a(step_);
        const Flight<N, T>& b = step_.flight(constraint.rows[1]);
        const std::optional<Platform<N, T>> platform = platform_of(step_, constraint);
        const Vec<N, T> velocity =
            platform ? platform->velocity.at(manifold.deepest().point - platform->center_at(T(0))) : a.initial.linear;
        const Vec<N, T> normal = constraint.normal();
        const Vec<N, T> travel = (b.initial.linear - velocity) * step_.time_step;
        const T approach = -math::dot(travel, normal);
        // Head on it meets the nearest point for sure, and a whole face with some drift too.
        const T drift = math::max_abs(travel + normal * approach);
        if (approach <= gap || drift <= (manifold.points.size() >= N ? b.slop * T(4) : approach * min_lean<T>))
            return false;
        const auto proxy_of_side = [&](std::size_t side) {
            const Collider<N, T>& own = step_.world.colliders[constraint.colliders[side]];
            if (side == 0 && platform) return proxy_at(own.shape, platform->start);
            if (constraint.view == no_index) return own.proxy();
            return proxy_at(own.shape, carried(step_.scratch.views[constraint.view].frames[side], own.pose));
        };
        return !is_on_path<N, T>(proxy_of_side(1), travel, proxy_of_side(0), -normal, a.skin + b.skin);
    }

    /// Puts the loads of the record in the order of the manifold's points.
    GRAZE_INLINE void follow_points(const Constraint<N, T>& constraint, const Fields& fields) const {
        const auto& points = constraint.manifold->points;
        ContactRecord<N, T>& record = memory_[constraint.record];
        std::array<std::uint32_t, max_points> ids;
        std::uint32_t changes = 0;
        GRAZE_UNROLL
        for (std::size_t i = 0; i < max_points; ++i) {
            ids[i] = points[std::min(i, points.size() - 1)].id + static_cast<std::uint32_t>(i >= points.size());
            changes |= ids[i] ^ record.ids[i];
        }
        if (changes != 0) reorder_loads(constraint, fields, ids);
    }

    /// The load of points that are gone goes to those that touch.
    GRAZE_NOINLINE void reorder_loads(const Constraint<N, T>& constraint, const Fields& fields,
                                      const std::array<std::uint32_t, max_points>& ids) const {
        RecordFields<N, T>& record = memory_[constraint.record].fields;
        const std::array<T, max_points> before = std::exchange(record.loads, {});
        const std::array<std::uint32_t, max_points> old_ids = std::exchange(memory_[constraint.record].ids, ids);
        T total(0);
        for (const T load : before) total += load;
        if (!(total > tolerance::resolution<T>)) return;
        unsigned kept = 0;
        for (std::size_t i = 0; i < constraint.point_count; ++i) {
            unsigned matches = 0;
            for (std::size_t j = 0; j < max_points; ++j) matches |= static_cast<unsigned>(old_ids[j] == ids[i]) << j;
            matches &= ~kept;
            if (matches == 0) continue;
            const unsigned match = pop_lane(matches);
            record.loads[i] = before[match];
            kept |= 1U << match;
        }
        T orphaned(0);
        for (std::size_t j = 0; j < max_points; ++j) orphaned += (kept >> j & 1U) == 0 ? before[j] : T(0);
        if (orphaned == T(0)) return;

        const Flight<N, T>& b = step_.flight(constraint.rows[1]);
        const T slop = math::min(step_.flight(constraint.rows[0]).slop, b.slop);
        const Vec<N, T> arm = vector_of(record.moment) / total;
        InlineVector<Bearer<N, T>, max_points> bearers;
        for (std::size_t i = 0; i < constraint.point_count; ++i) {
            if (-fields.points[i].depth <= slop)
                bearers.push_back({(vector_of(fields.points[i].position) - b.center) - arm, &record.loads[i]});
        }
        for (const Bearer<N, T>& bearer : bearers) *bearer.load += orphaned / T(static_cast<int>(bearers.size()));
        if (bearers.size() > 1) balance_loads(bearers, vector_of(fields.normal));
    }

    const StepState<N, T>& step_;
    ConstraintScratch<N, T>& found_;
    ContactMemory<N, T>& memory_;
};

}  // namespace GRAZE_NAMESPACE::detail
