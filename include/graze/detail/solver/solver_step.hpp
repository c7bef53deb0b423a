#pragma once

// One step of the solver, stage by stage. It sees the inside of its world and not its broadphase's type, so it is
// compiled once for a dimension and scalar.

#include <graze/detail/core/undo_guard.hpp>
#include <graze/detail/solver/body_sweep.hpp>
#include <graze/detail/solver/constraint_finder.hpp>
#include <graze/detail/solver/constraint_reader.hpp>
#include <graze/detail/solver/substeps.hpp>
#include <graze/detail/solver/world_changes.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct SolverState {
    SolverState(const SolverOptions<N, T>& settings, std::pmr::memory_resource* memory)
        : options(settings),
          materials(memory),
          bodies(memory),
          impacts(memory),
          crossings(memory),
          step(memory),
          constraints(memory),
          islands(memory),
          substeps(memory),
          travellers(memory),
          checkpoint(memory) {}

    SolverOptions<N, T> options;
    MaterialTable<T> materials;
    SolverBodies<N, T> bodies;
    Array<WorldImpact<N, T>> impacts;
    Array<BodyCrossing<N, T>> crossings;

    StepScratch<N, T> step;
    ConstraintScratch<N, T> constraints;
    Scratch<IslandNotes<T>> islands;
    SubstepScratch<N, T> substeps;
    Scratch<Traveller<N, T>> travellers;
    CheckpointScratch<N, T> checkpoint;
};

template <int N, Scalar T>
class SolverStep {
public:
    SolverStep(SolverState<N, T>& state, const StepState<N, T>& step)
        : state_(state), step_(step), colliders_(step.world.colliders) {}

    void run() {
        step_.impacts.clear();
        step_.crossings.clear();
        step_.scratch.passages.clear();
        colliders_.begin_step();
        WorldChanges<N, T>(step_).follow();
        step_.scratch.rows.resize(step_.bodies.slot_count(), 0);
        step_.scratch.flights.clear();
        step_.scratch.flights.push_back({.slop = unbounded<T>, .max_push = unbounded<T>});
        UndoGuard guard([&, touch_count = step_.world.tracker.touch_count()] { undo(touch_count); });
        step_.scratch.regions.arrange(step_.bodies, step_.world.tracker.contacts(), step_.executor);
        step_.add_rows(0);
        ConstraintFinder<N, T>(step_, state_.constraints).run();
        ConstraintReader<N, T>(step_, state_.constraints).run();
        solve();
        const std::uint32_t solved_count = step_.row_count();
        travel();
        step_.for_each_row_in_turn([&](std::uint32_t row) { move_colliders(row); });
        for_each_kinematic([&](SolverBody<N, T>& body) { move_kinematic(body); });
        colliders_.journal().turn_page();
        guard.dismiss();

        step_.scratch.is_retry = false;
        step_.bodies.grips.clear();
        keep_records();
        step_.for_each_row([&](std::uint32_t row) { finish(row, row < solved_count); });
        for (const std::uint32_t slot : step_.bodies.awake()) step_.scratch.rows[slot] = 0;
        for_each_kinematic([&](SolverBody<N, T>& body) { body.body = flown(body.body); });
        BodyFrames<N, T>(step_).finish_crossings();
    }

private:
    void for_each_kinematic(const std::invocable<SolverBody<N, T>&> auto& visit) const {
        if (step_.bodies.awake().size() < step_.row_count()) return;
        for (const std::uint32_t slot : step_.bodies.awake()) {
            if (!step_.bodies[slot].is_dynamic()) visit(step_.bodies[slot]);
        }
    }

    /// Until now the manifolds remember the step before, so a step that is undone leaves no loads in them.
    void keep_records() const {
        constexpr std::size_t grain = 256 / block_width<T>;
        const Scratch<ManifoldBlock<N, T>>& blocks = state_.substeps.layout.blocks;
        step_.executor.parallel_for(blocks.size(), grain, [&](std::size_t begin, std::size_t end, std::size_t) {
            for (std::size_t i = begin; i < end; ++i) {
                const RecordFields<N, T>* const fresh = &state_.substeps.records[i * block_width<T>];
                for (unsigned lanes = blocks[i].used; lanes != 0;) {
                    const unsigned lane = pop_lane(lanes);
                    step_.bodies.contacts[blocks[i].records[lane]].fields = fresh[lane];
                }
            }
        });
    }

    /// Likewise for what each body bears. Those that a sweep woke have no notes.
    GRAZE_INLINE void finish(std::uint32_t row, bool has_notes) const {
        SolverBody<N, T>& body = step_.body(row);
        body.body.force = {};
        body.body.torque = {};
        if (!has_notes) return;
        body.burden = state_.islands[row].carried;
        body.level = state_.islands[state_.islands[row].root].level;
    }

    /// If the memory resource or the modifier throws, the bodies go back to where the step began. Moving their
    /// colliders back could allocate, so that is left to the next step.
    GRAZE_NOINLINE void undo(std::size_t touch_count) const {
        for (std::uint32_t row = 1; row < step_.row_count(); ++row) {
            SolverBody<N, T>& body = step_.body(row);
            std::swap(body.body.pose, body.start);
            body.body.velocity = step_.flight(row).initial.linear;
            body.body.angular_velocity = step_.flight(row).initial.angular;
            body.next_asleep = no_index;
            step_.bodies.for_each_collider(body, [&](std::uint32_t index) {
                // One that has the new look-ahead has been written to, so this allocates nothing.
                const T now = colliders_[index].look_ahead;
                if (now == step_.flight(row).look_ahead && now != step_.flight(row).reach)
                    colliders_.writable(index).look_ahead = step_.flight(row).reach;
            });
            body.time_at_rest = math::max(body.time_at_rest - step_.time_step, T(0));
            step_.scratch.rows[step_.flight(row).slot] = 0;
        }
        for_each_kinematic([&](SolverBody<N, T>& body) { body.start = flown(body.body).pose; });
        for (const std::uint32_t slot : step_.bodies.awake()) step_.bodies[slot].is_undone = true;
        step_.bodies.has_undone = step_.scratch.is_retry = true;
        step_.world.tracker.keep_touches(touch_count);
        step_.crossings.clear();
        step_.impacts.clear();
    }

    void solve() const {
        const Islands<N, T> islands(step_, state_.islands);
        Substeps<N, T> substeps(step_, state_.constraints, islands, state_.substeps);
        step_.for_each_row([&](std::uint32_t row) {
            islands.start(row);
            substeps.start(row);
        });
        substeps.run(islands.find(state_.constraints));
        step_.for_each_row([&](std::uint32_t row) {
            substeps.finish(row);
            islands.finish(row);
        });
        islands.send_to_sleep();
    }

    /// Takes the body out of its overlaps, and finds whether its manifolds cover its path.
    GRAZE_INLINE void set_off(std::uint32_t row) const {
        Flight<N, T>& flight = step_.flight(row);
        SolverBody<N, T>& body = step_.body(row);
        if (flight.push != Twist<N, T>{}) {
            body.body.pose = displaced(body.body.pose, body.body.local_center, flight.push);
            if (body.size.is_slender()) carry_spin(flight.push.angular, flight.path, flight.velocity);
            pay_for_lift(flight, body.size.width);
        }
        const T swing = body.size.swing_speed(flight.path.angular, body.body.pose.rotation);
        const T travel = (math::length(flight.path.linear) + swing) * step_.time_step;
        flight.needs_sweep |= flight.is_blind || travel + flight.skin > colliders_[body.first_collider].look_ahead ||
                              body.size.may_pierce(travel, flight.skin);
        if (!math::is_within(flight.center + flight.path.linear * step_.time_step, max_coordinate<T>) ||
            !math::is_within(flight.velocity.angular, max_coordinate<T>))
            halt(row);
    }

    /// A rolling body sinks in by the curve of its rim, and gains speed by that. So its spin pays for the lift.
    static void pay_for_lift(Flight<N, T>& flight, T width) {
        const T speed = angular::length(flight.velocity.angular) * width * half<T>;
        const T work = -math::dot(flight.push.linear, flight.acceleration);
        if (work > T(0) && speed > T(0)) flight.velocity.angular *= math::max(T(1) - work / speed / speed * T(2), T(0));
    }

    /// For a body whose step would lead beyond `max_coordinate`.
    void halt(std::uint32_t row) const {
        Flight<N, T>& flight = step_.flight(row);
        flight.velocity = flight.path = {};
        flight.needs_sweep = false;
        step_.body(row).body.pose = step_.body(row).start;
    }

    /// Sweeps first the bodies that may strike others, one after another, and then all against what cannot be moved.
    void travel() const {
        const bool has_continuous = colliders_.has_continuous();
        if (has_continuous) step_.for_each_row([&](std::uint32_t row) { set_off(row); });
        Barriers<N, T> barriers(step_, state_.travellers);
        barriers.list_travellers(has_continuous);
        for (std::uint32_t row = 1, end = step_.row_count(); has_continuous && row < end; ++row) {
            if (step_.flight(row).needs_sweep) BodySweep<N, T>(step_, barriers, row, true).run(state_.checkpoint);
        }
        step_.for_each_row([&](std::uint32_t row) {
            if (!has_continuous) set_off(row);
            bool& needs_sweep = step_.flight(row).needs_sweep;
            needs_sweep = needs_sweep && !BodySweep<N, T>(step_, barriers, row, false).is_clear();
            if (!needs_sweep) land(row);
        });
        for (std::uint32_t row = 1; row < step_.row_count(); ++row) {
            if (!step_.flight(row).needs_sweep) continue;
            BodySweep<N, T>(step_, barriers, row, false).run(state_.checkpoint);
            land(row);
        }
    }

    /// Takes the body through what is left of its step.
    void land(std::uint32_t row) const {
        Flight<N, T>& flight = step_.flight(row);
        SolverBody<N, T>& own = step_.body(row);
        RigidBody<N, T>& body = own.body;
        const Twist<N, T> travel = flight.path * (step_.time_step - flight.time);
        constexpr T least_loaded_angle = constant<T>(0.02);  // Below this, its contacts say how it turns.
        const Turned<N, T> turned = own.tumbler.turn(body.pose.rotation, travel.angular, flight.velocity.angular,
                                                     flight.is_loaded ? least_loaded_angle : least_free_angle<T>);
        const Pose<N, T> pose = displaced(body.pose, body.local_center, travel.linear, turned.rotation);
        if (is_usable(pose) && math::is_within(flight.velocity.linear, max_coordinate<T>) &&
            math::is_within(turned.spin, max_coordinate<T>)) [[likely]] {
            body.pose = pose;
            body.velocity = flight.velocity.linear;
            body.angular_velocity = turned.spin;
        } else {
            body.pose = own.start;
            body.velocity = {};
            body.angular_velocity = {};
        }
        const Vec<N, T> next = body.velocity + (flight.is_loaded ? Vec<N, T>{} : flight.acceleration * step_.time_step);
        // A little more than it will need if nothing strikes it.
        constexpr T reserve = constant<T>(1.125);
        // Under a load, a thin body may stand on springs that are longer than its own look-ahead.
        const T stand_off =
            flight.is_loaded ? math::max_abs(flight.acceleration) * step_.time_step * step_.time_step : T(0);
        flight.reach = colliders_[own.first_collider].look_ahead;
        flight.look_ahead =
            stand_off + look_ahead_for(own.size, flight,
                                       (math::length(next) + own.size.swing_speed(turned.spin, turned.rotation)) *
                                           (step_.time_step * reserve));
    }

    GRAZE_INLINE void move_colliders(std::uint32_t row) const {
        const Flight<N, T>& flight = step_.flight(row);
        const SolverBody<N, T>& body = step_.body(row);
        if (body.is_asleep()) return;
        if (step_.world.gluing) {
            const BodyFrames<N, T> frames(step_);
            return frames.move_colliders(body, body.start, body.body.pose, frames.passage_of(row), flight.look_ahead);
        }
        step_.bodies.for_each_collider(body, [&](std::uint32_t index) {
            colliders_.move_body(index, step_.bodies.collider_pose(body, index, body.body.pose), flight.look_ahead);
        });
    }

    /// A kinematic body after the step. One that would leave the range stops.
    [[nodiscard]] RigidBody<N, T> flown(RigidBody<N, T> body) const {
        RigidBody<N, T> moved = body;
        integrate_free_flight(moved, {}, step_.time_step);
        body.velocity = {};
        body.angular_velocity = {};
        return moved.is_valid() ? moved : body;
    }

    void move_kinematic(const SolverBody<N, T>& body) const {
        const Pose<N, T> pose = flown(body.body).pose;
        if (pose == body.body.pose) return;
        if (step_.world.gluing) {
            const BodyFrames<N, T> frames(step_);
            return frames.move_colliders(body, body.body.pose, pose, {{}, frames.anchor(body, body.body.pose)}, T(0));
        }
        step_.bodies.for_each_collider(body, [&](std::uint32_t index) {
            colliders_.move_body(index, step_.bodies.collider_pose(body, index, pose), T(0));
        });
    }

    SolverState<N, T>& state_;
    const StepState<N, T>& step_;
    ColliderTable<N, T>& colliders_;
};

template <int N, Scalar T>
void step_solver(SolverState<N, T>& state, const WorldParts<N, T>& world, T time_step, ExecutorRef executor,
                 std::type_identity_t<FunctionRef<bool(SolverContact<N, T>&)>> modify) {
    if (const auto twin = avx2_twin<step_solver<N, T>>()) return twin(state, world, time_step, executor, modify);
    SolverStep<N, T>(state, {world, state.options, state.materials, state.bodies, state.step, state.impacts,
                             state.crossings, time_step, executor, modify})
        .run();
}
GRAZE_ENTRY_POINT(step_solver);

template <int N, Scalar T>
Result<ColliderId> add_solver_body(SolverState<N, T>& state, const ColliderTable<N, T>& colliders,
                                   const Gluing<N, T>& gluing, std::span<const ColliderId> ids,
                                   const BodyOptions<N, T>& options) {
    if (!state.options.is_valid()) return Error(ErrorCode::BadArgument, "the options of the solver are not valid");
    if (ids.empty()) return Error(ErrorCode::EmptyInput, "a body needs at least one collider");
    for (const ColliderId& id : ids) {
        if (!colliders.has(id)) return Error(ErrorCode::BadIndex, "the world has no collider with this id");
        if (state.bodies.slot_of(id) != no_index || std::find(ids.data(), &id, id) != &id)
            return Error(ErrorCode::BadArgument, "collider {} has a body already", id.index);
        if (ids.size() > 1 &&
            (colliders[id.index].body == 0 || colliders[id.index].body != colliders[ids[0].index].body))
            return Error(ErrorCode::BadArgument, "collider {} must share a `body` other than 0 with the rest",
                         id.index);
    }
    const Pose<N, T>& pose = colliders[ids[0].index].pose;
    const auto offset_of = [&](ColliderId id) {
        if (id == ids[0]) return Pose<N, T>{};
        const Collider<N, T>& own = colliders[id.index];
        if (!gluing) return pose.inverse() * own.pose;
        const Vec<N, T> eye = gluing.anchor(colliders[ids[0].index].shape, pose);
        return pose.inverse() * carried(gluing.nearest(gluing.anchor(own.shape, own.pose), eye), own.pose);
    };
    const auto for_each = [&](FunctionRef<void(std::uint32_t, const Pose<N, T>&)> visit) {
        for (const ColliderId id : ids) visit(id.index, offset_of(id));
    };
    const Result<SolverBody<N, T>> made = make_body<N, T>({colliders, for_each}, ids[0], pose, options);
    if (!made) return made.error();
    for (const ColliderId id : ids) {
        // An earlier collider with this index has been removed since the last step.
        if (state.bodies.slot_at(id.index) != no_index) state.bodies.detach(id.index);
    }
    state.bodies.reserve_for(ids);
    const std::uint32_t slot = state.bodies.add(*made);
    for (const ColliderId id : ids) state.bodies.attach(slot, id, offset_of(id));
    follow_flags(state.bodies, state.bodies[slot], colliders);
    return ids[0];
}
GRAZE_ENTRY_POINT(add_solver_body);

template <int N, Scalar T>
void shrink_solver(SolverState<N, T>& state) {
    state.bodies.shrink_to_fit();
    state.impacts.shrink_to_fit();
    state.crossings.shrink_to_fit();
    SolverState<N, T> fresh(state.options, state.impacts.memory());
    state.step = std::move(fresh.step);
    state.constraints = std::move(fresh.constraints);
    state.islands = std::move(fresh.islands);
    state.substeps = std::move(fresh.substeps);
    state.travellers = std::move(fresh.travellers);
    state.checkpoint = std::move(fresh.checkpoint);
}
GRAZE_ENTRY_POINT(shrink_solver);

template <int N, Scalar T>
[[nodiscard]] std::uint64_t solver_checksum(const SolverBodies<N, T>& bodies) {
    Checksum sum;
    for (std::uint32_t slot = 0; slot < bodies.slot_count(); ++slot) {
        const SolverBody<N, T>& own = bodies[slot];
        if (own.first_collider == no_index) continue;
        const RigidBody<N, T>& body = own.body;
        sum.add(bodies.id_at(own.first_collider), body.pose.position, body.velocity, body.angular_velocity, body.force,
                body.torque, body.inverse_mass, own.time_at_rest, own.wander.linear, own.wander.angular,
                own.is_asleep());
        for (int axis = 0; axis < N; ++axis) sum.add(at(body.pose.rotation.matrix(), axis));
        bodies.contacts.for_each(own.records, [&](const ContactRecord<N, T>& record) {
            const RecordFields<N, T>& fields = record.fields;
            sum.add(record.colliders[0], vector_of(fields.force), fields.rest_depth, fields.withheld, fields.sliding);
            for (const T torque : fields.torque) sum.add(torque);
            for (const T load : fields.loads) sum.add(load);
        });
    }
    return sum.value();
}
GRAZE_ENTRY_POINT(solver_checksum);

}  // namespace GRAZE_NAMESPACE::detail
