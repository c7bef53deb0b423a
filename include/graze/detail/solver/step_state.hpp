#pragma once

// What the stages of one step share.

#include <graze/detail/core/scratch.hpp>
#include <graze/detail/solver/material_table.hpp>
#include <graze/detail/solver/regions.hpp>
#include <graze/detail/world/world_access.hpp>
#include <graze/response/body_crossing.hpp>
#include <graze/response/impact.hpp>
#include <graze/response/solver_contact.hpp>
#include <graze/response/solver_options.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A dynamic body that is awake, during one step.
template <int N, Scalar T>
struct Flight {
    // Each of its manifolds reads these.
    Twist<N, T> initial{};  ///< Its velocity.
    Vec<N, T> acceleration{};
    T slop{};
    T skin{};  ///< It keeps this far from everything, if it is too thin to sink in at all.
    std::uint32_t last_step = 0;

    std::uint32_t slot = no_index;
    Vec<N, T> center{};
    Twist<N, T> velocity{};  ///< At the end.
    Twist<N, T> path{};      ///< Its mean velocity.
    Twist<N, T> push{};      ///< A displacement out of overlaps, which never becomes a velocity.
    T max_push{};
    T look_ahead{};          ///< For the next step.
    T reach{};               ///< The look-ahead that its manifolds were found with. It is set with the one above.
    T time{};                ///< Of the pose that the body has. It is above 0 once it has been swept or struck.
    bool is_loaded = false;  ///< Some contact gave it an impulse.
    bool is_blind = false;   ///< It was moved since the world's update, and so has no manifolds.
    bool is_held = false;    ///< It was struck against what it leans on, and keeps to its path.
    bool needs_sweep = false;
};

/// A collider that moves in this step, and that nothing can stop: one of a kinematic body, or one whose pose was set.
template <int N, Scalar T>
struct Platform {
    std::uint32_t collider = 0;
    Pose<N, T> start{};
    Vec<N, T> local_center{};  ///< The point that it turns about.
    Twist<N, T> velocity{};
    bool was_posed = false;  ///< The world has it at the end of its path.

    [[nodiscard]] Pose<N, T> at(T time) const {
        return time == T(0) ? start : displaced(start, local_center, velocity * time);
    }
    [[nodiscard]] Vec<N, T> center_at(T time) const { return start.to_world(local_center) + velocity.linear * time; }

    /// Of its point that starts at `point`, along the chord of that point's arc, so that a turntable flings nothing
    /// off.
    [[nodiscard]] Twist<N, T> mean_velocity_at(const Vec<N, T>& point, T time) const {
        const Vec<N, T> arm = point - center_at(T(0));
        if (velocity.angular == Angular<N, T>{}) return velocity;
        return {velocity.linear + (Rotation<N, T>::from_angular(velocity.angular * time) * arm - arm) / time,
                velocity.angular};
    }
};

/// Through which seams and portals a body has come so far in a step.
template <int N, Scalar T>
struct Passage {
    Pose<N, T> frame{};  ///< From the body's space to real space, where it has come to.
    Vec<N, T> anchor{};  ///< That place, in the body's space.
};

/// A manifold through a seam or a portal, in the space of the body on its side `b`.
template <int N, Scalar T>
struct ConstraintView {
    Manifold<N, T> manifold;
    std::array<Pose<N, T>, 2> frames;  ///< For the collider of each side: from where the world has it.
    Pose<N, T> body_frame;             ///< From the space of the body on side `a`.
    Flight<N, T> flight;               ///< Of that body.
};

template <int N, Scalar T>
struct StepScratch {
    explicit StepScratch(std::pmr::memory_resource* memory)
        : flights(memory), rows(memory), regions(memory), platforms(memory), views(memory), passages(memory) {}

    Scratch<Flight<N, T>> flights;  ///< By row. Row 0 stands for all that is not dynamic.
    Scratch<std::uint32_t> rows;    ///< By a body's slot. All are 0 between steps.
    Regions<N, T> regions;
    Scratch<Platform<N, T>> platforms;  ///< In the order of their colliders.
    Scratch<ConstraintView<N, T>> views;
    Scratch<std::optional<Passage<N, T>>> passages;  ///< By row, for the bodies that have been swept.
    bool is_retry = false;                           ///< The step before was undone.
};

template <int N, Scalar T>
struct StepState {
    WorldParts<N, T> world;
    const SolverOptions<N, T>& options;
    const MaterialTable<T>& materials;
    SolverBodies<N, T>& bodies;
    StepScratch<N, T>& scratch;
    Array<WorldImpact<N, T>>& impacts;
    Array<BodyCrossing<N, T>>& crossings;
    T time_step;
    ExecutorRef executor;
    FunctionRef<bool(SolverContact<N, T>&)> modify;

    [[nodiscard]] GRAZE_INLINE Flight<N, T>& flight(std::size_t row) const { return scratch.flights[row]; }
    [[nodiscard]] GRAZE_INLINE std::uint32_t row_count() const {
        return static_cast<std::uint32_t>(scratch.flights.size());
    }
    [[nodiscard]] GRAZE_INLINE SolverBody<N, T>& body(std::size_t row) const { return bodies[flight(row).slot]; }

    /// 0 unless the collider has a dynamic body that is awake.
    [[nodiscard]] GRAZE_INLINE std::uint32_t row_at(std::uint32_t collider) const {
        const std::uint32_t slot = bodies.slot_at(collider);
        return slot == no_index ? 0 : scratch.rows[slot];
    }

    [[nodiscard]] GRAZE_INLINE bool is_dynamic(std::uint32_t collider) const {
        const std::uint32_t slot = bodies.slot_at(collider);
        return slot != no_index && bodies[slot].is_dynamic();
    }

    [[nodiscard]] GRAZE_INLINE const Platform<N, T>* platform_at(std::uint32_t collider) const {
        const auto& all = scratch.platforms;
        if (all.empty()) return nullptr;
        const auto* found =
            std::partition_point(all.begin(), all.end(), [&](const auto& each) { return each.collider < collider; });
        return found != all.end() && found->collider == collider ? found : nullptr;
    }

    /// Calls `visit(row)` on any thread. It takes the bodies as they are listed, from the rank `first_rank` on, because
    /// that is about their order in memory.
    GRAZE_INLINE void for_each_row(const std::invocable<std::uint32_t> auto& visit,
                                   std::uint32_t first_rank = 1) const {
        constexpr std::size_t grain = 64;
        executor.parallel_for(row_count() - first_rank, grain, [&](std::size_t begin, std::size_t end, std::size_t) {
            visit_rows({static_cast<std::uint32_t>(first_rank + begin), static_cast<std::uint32_t>(first_rank + end)},
                       visit);
        });
    }

    /// The same on the calling thread.
    GRAZE_INLINE void for_each_row_in_turn(const std::invocable<std::uint32_t> auto& visit) const {
        visit_rows({1, row_count()}, visit);
    }

    /// Calls `visit(region)` on any thread, after those inside it. It may write to the rows of its manifolds.
    GRAZE_INLINE void bottom_up(FunctionRef<void(std::uint32_t)> visit) const {
        scratch.regions.bottom_up(executor, visit);
    }

    GRAZE_INLINE void for_each_region(const std::invocable<std::uint32_t> auto& visit) const {
        scratch.regions.in_any_order(executor, visit);
    }

    /// Gives a row to each dynamic body in the list of those awake, from `first` on.
    void add_rows(std::size_t first) const {
        const std::uint32_t first_row = row_count();
        scratch.flights.resize_for_overwrite(first_row + (bodies.awake().size() - first));
        std::uint32_t rank = first_row;
        for (const std::uint32_t slot : std::span(bodies.awake()).subspan(first)) {
            if (!bodies[slot].is_dynamic()) continue;
            scratch.rows[slot] = scratch.regions.row_of(rank++);
            flight(scratch.rows[slot]).slot = slot;
        }
        scratch.flights.truncate(rank);
        for_each_row([&](std::uint32_t row) { launch(flight(row)); }, first_row);
    }

    /// Wakes the island of a collider's body, and returns its row.
    GRAZE_NOINLINE std::uint32_t rouse(std::uint32_t collider) const {
        const std::size_t count = bodies.awake().size();
        bodies.rouse(bodies.slot_at(collider));
        add_rows(count);
        return row_at(collider);
    }

    /// Whether two colliders can bear on each other.
    [[nodiscard]] bool may_collide(std::uint32_t a, std::uint32_t b) const {
        const Collider<N, T>& first = world.colliders[a];
        const Collider<N, T>& second = world.colliders[b];
        if (!first.is_present() || !second.is_present() || first.sensor || second.sensor ||
            !first.may_pair_with(second))
            return false;
        const std::uint32_t slot = world.tracker.was_filtered() ? world.tracker.graph().find(a, b) : no_index;
        return a != b && (slot == no_index || world.tracker.graph()[slot].allowed);
    }

    /// What the user has to say about a manifold from collider `a` to `b`, where `a < b`, that has `material`.
    [[nodiscard]] GRAZE_INLINE bool admits(std::uint32_t a, std::uint32_t b, const Manifold<N, T>& manifold,
                                           ContactMaterial<T>& material, Vec<N, T>& surface_velocity) const {
        if (!modify) return true;
        const ColliderTable<N, T>& colliders = world.colliders;
        SolverContact<N, T> contact{colliders.id_of(a), colliders.id_of(b), colliders[a].user,
                                    colliders[b].user,  manifold,           material};
        if (!modify(contact)) return false;
        if (contact.material.is_valid()) material = contact.material;
        if (math::is_within(contact.surface_velocity, max_coordinate<T>)) surface_velocity = contact.surface_velocity;
        return true;
    }

    /// Has the world report two colliders that met at `time`, where `a < b`.
    void note_touch(std::uint32_t a, std::uint32_t b, const Manifold<N, T>& manifold, T time) const {
        world.tracker.add_touch({world.colliders.id_of(a), world.colliders.id_of(b), manifold, touch_time(time)});
    }

    /// The same for a manifold in the space of a body. The frames take the two colliders there.
    GRAZE_NOINLINE void note_touch(std::uint32_t a, std::uint32_t b, const Manifold<N, T>& manifold, T time,
                                   const Pose<N, T>& frame_a, const Pose<N, T>& frame_b) const {
        const Pose<N, T> back = frame_a.inverse();
        world.tracker.add_touch({world.colliders.id_of(a), world.colliders.id_of(b), carried(back, manifold),
                                 touch_time(time), carried(back, frame_b)});
    }

    /// Of a pair it is the greater.
    [[nodiscard]] GRAZE_INLINE T bounce_speed(const Flight<N, T>& own) const {
        return options.bounce_speed ? *options.bounce_speed : math::length(own.acceleration) * time_step * T(2);
    }

private:
    GRAZE_INLINE void visit_rows(IndexRun ranks, const std::invocable<std::uint32_t> auto& visit) const {
        for (std::uint32_t rank = ranks.first; rank < ranks.end; ++rank) {
            if (scratch.regions.size() > 1) prefetch_item(scratch.flights.data(), scratch.regions.row_of(rank + 8));
            visit(scratch.regions.row_of(rank));
        }
    }

    [[nodiscard]] GRAZE_INLINE T touch_time(T time) const {
        constexpr T latest = constant<T>(1 - 0x1p-20);
        return math::min(time / time_step, latest);
    }

    GRAZE_INLINE void launch(Flight<N, T>& fresh) const {
        SolverBody<N, T>& own = bodies[fresh.slot];
        const RigidBody<N, T>& rigid = own.body;
        own.start = rigid.pose;
        const Vec<N, T> center = rigid.center();
        const Vec<N, T> acceleration = acceleration_of(rigid, options.gravity);
        // What rounding, or the springs under a few times its own weight, could push it through.
        const T fall = math::max_abs(acceleration) * time_step * time_step;
        const T least_radius =
            math::max(fall * constant<T>(0.125), tolerance::placement(own.size.reach, math::max_abs(center)) * T(16));
        const T skin = math::max(least_radius - own.size.thickness * half<T>, T(0));
        const T max_push = (own.size.width + least_radius * T(8) * T(skin > T(0))) * T(2);
        // Field by field: copying a record that was just put together stalls the processor.
        fresh.initial = own.velocity();
        fresh.acceleration = acceleration;
        fresh.slop = options.slop.value_or(math::min(own.size.width * constant<T>(1.0 / 200),
                                                     (own.size.thickness + skin * T(2)) * constant<T>(1.0 / 16)));
        fresh.skin = skin;
        fresh.last_step = own.records.step;
        fresh.center = center;
        fresh.velocity = free_velocity(rigid, options.gravity, time_step);
        fresh.path = {};
        fresh.push = {};
        fresh.max_push = options.depenetration_speed.value_or(max_push);
        fresh.look_ahead = fresh.reach = fresh.time = T(0);
        fresh.is_loaded = fresh.is_blind = fresh.is_held = fresh.needs_sweep = false;
    }
};

}  // namespace GRAZE_NAMESPACE::detail
