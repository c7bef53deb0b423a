#pragma once

#include <graze/detail/core/memory.hpp>
#include <graze/detail/solver/solver_step.hpp>
#include <graze/response/integrate.hpp>

namespace GRAZE_NAMESPACE {

namespace detail {
struct SolverAccess;
}  // namespace detail

/// A `World`, `WrappedWorld` or `PortalWorld` with any broadphase, or a type that derives from one.
template <class W, int N, class T>
concept SolverWorld = requires(W& world) {
    { detail::WorldAccess::parts(world) } -> std::same_as<detail::WorldParts<N, T>>;
};

/// Moves some of a world's colliders as rigid bodies. The others cannot be moved, but carry and push the bodies when
/// their poses are set. Call `world.update()` and `step` once each frame. A world has at most one solver.
///
/// A copy is a snapshot: assign it back together with the world's for rollback. An edit returns false, and changes
/// nothing, for a collider without a body or on bad input. Any collider of a body stands for it.
template <int N, Scalar T>
class Solver {
public:
    Solver() : Solver(SolverOptions<N, T>{}) {}

    /// With options that are not valid it refuses every body and step.
    explicit Solver(const SolverOptions<N, T>& options)
        : state_(options, options.memory != nullptr ? options.memory : detail::default_memory()) {}

    /// Gives a collider a body, with the inertia of its shape, and hands the id back. It lasts as long as the collider.
    template <SolverWorld<N, T> W>
    Result<ColliderId> add(const W& world, ColliderId id, const BodyOptions<N, T>& options = {}) {
        return add(world, std::span(&id, 1), options);
    }

    /// Joins colliders, as they stand, into one body of even density. They must share a `body` other than 0. The first
    /// gives the body its pose and its id.
    template <SolverWorld<N, T> W, std::convertible_to<std::span<const ColliderId>> Ids>
    Result<ColliderId> add(const W& world, const Ids& ids, const BodyOptions<N, T>& options = {}) {
        return detail::add_solver_body<N, T>(state_, detail::WorldAccess::colliders(detail::WorldAccess::plain(world)),
                                             detail::WorldAccess::gluing<N, T>(world), ids, options);
    }

    /// Its colliders stay where they are.
    bool remove(ColliderId id) {
        if (!contains(id)) return false;
        state_.bodies.remove(state_.bodies.slot_of(id));
        return true;
    }

    [[nodiscard]] std::size_t size() const { return state_.bodies.size(); }
    [[nodiscard]] bool contains(ColliderId id) const { return state_.bodies.slot_of(id) != detail::no_index; }
    [[nodiscard]] const SolverOptions<N, T>& options() const { return state_.options; }

    /// These two need an id that the solver contains. References last until the next `add`, `remove` or `step`. A body
    /// follows `teleport` and `shift_origin` at the next step.
    [[nodiscard]] const RigidBody<N, T>& body(ColliderId id) const { return get(id).body; }

    /// Where its last step began, for drawing it between two steps.
    [[nodiscard]] const Pose<N, T>& start_pose(ColliderId id) const { return get(id).start; }

    /// These wake the body. To move one, teleport a collider of it.
    bool set_velocity(ColliderId id, const Vec<N, T>& velocity) {
        return edit(id, [&](RigidBody<N, T>& edited) { edited.velocity = velocity; });
    }

    bool set_angular_velocity(ColliderId id, const Angular<N, T>& angular_velocity) {
        return edit(id, [&](RigidBody<N, T>& edited) { edited.angular_velocity = angular_velocity; });
    }

    /// At a point in the world, or else at the center of mass.
    bool apply_impulse(ColliderId id, const Vec<N, T>& impulse, const std::optional<Vec<N, T>>& point = {}) {
        return strike(id, impulse, point, false);
    }

    /// Forces and torques act through the next step.
    bool apply_force(ColliderId id, const Vec<N, T>& force, const std::optional<Vec<N, T>>& point = {}) {
        return strike(id, force, point, true);
    }

    bool apply_torque(ColliderId id, const Angular<N, T>& torque) {
        return edit(id, [&](RigidBody<N, T>& edited) { edited.torque += torque; });
    }

    bool wake(ColliderId id) {
        return edit(id, [](RigidBody<N, T>& /*unchanged*/) {});
    }

    /// False for a collider without a body.
    [[nodiscard]] bool is_sleeping(ColliderId id) const { return contains(id) && get(id).is_asleep(); }

    /// A change wakes all bodies, here and in `set_material`.
    bool set_gravity(const Vec<N, T>& gravity) {
        if (!math::is_within(gravity, max_coordinate<T>)) return false;
        if (state_.options.gravity != gravity) wake_all();
        state_.options.gravity = gravity;
        return true;
    }

    /// Says what the `material` number of a collider, triangle, child or tile stands for.
    bool set_material(std::uint32_t number, const ContactMaterial<T>& surface) {
        if (!surface.is_valid()) return false;
        if (material(number) != surface) wake_all();
        state_.materials.set(number, surface);
        return true;
    }

    [[nodiscard]] ContactMaterial<T> material(std::uint32_t number) const {
        return state_.materials.find(number, options().material);
    }

    /// Applies the forces, solves the contacts, and moves the bodies that are awake. No body passes through a collider
    /// that is not dynamic. The bits are the same with any executor. False, with nothing changed, for a time step
    /// outside 1e-6 to 1e6. If the memory resource throws, the step is undone, and may be taken again.
    template <SolverWorld<N, T> W>
    bool step(W& world, T time_step) {
        return run_step(world, time_step, {}, {});
    }

    template <SolverWorld<N, T> W, Executor E>
    bool step(W& world, T time_step, E&& executor) {
        return run_step(world, time_step, detail::ExecutorRef(executor), {});
    }

    /// `modify` may change or drop each contact before it is solved.
    template <SolverWorld<N, T> W, ContactModifier<N, T> M>
    bool step(W& world, T time_step, M&& modify) {
        return step(world, time_step, SerialExecutor{}, modify);
    }

    template <SolverWorld<N, T> W, Executor E, ContactModifier<N, T> M>
    bool step(W& world, T time_step, E&& executor, M&& modify) {
        return run_step(world, time_step, detail::ExecutorRef(executor),
                        [&](SolverContact<N, T>& contact) -> bool { return modify(contact); });
    }

    /// One for each manifold that bore a load in the last step, and valid until the next. Sleeping bodies make none.
    [[nodiscard]] std::span<const WorldImpact<N, T>> impacts() const { return state_.impacts; }

    /// The bodies that the last step took through portals or over a seam, each once. Valid until the next.
    [[nodiscard]] std::span<const BodyCrossing<N, T>> crossings() const { return state_.crossings; }

    /// A hash of the bodies and of what their contacts remember, for finding where two runs part.
    [[nodiscard]] std::uint64_t checksum() const { return detail::solver_checksum(state_.bodies); }

    /// Gives back the memory that a crowd of contacts has left spare.
    void shrink_to_fit() { detail::shrink_solver(state_); }

private:
    template <class>
    friend struct detail::Stored;
    friend struct detail::SolverAccess;

    [[nodiscard]] const detail::SolverBody<N, T>& get(ColliderId id) const {
        if (!contains(id)) detail::fail("the solver has no body with this id");
        return state_.bodies[state_.bodies.slot_of(id)];
    }

    bool edit(ColliderId id, std::invocable<RigidBody<N, T>&> auto&& change) {
        if (!contains(id)) return false;
        const std::uint32_t slot = state_.bodies.slot_of(id);
        RigidBody<N, T> edited = state_.bodies[slot].body;
        change(edited);
        if (!edited.is_valid()) return false;
        state_.bodies.wake(slot);
        state_.bodies[slot].body = edited;
        return true;
    }

    bool strike(ColliderId id, const Vec<N, T> amount, const std::optional<Vec<N, T>> point, bool is_force) {
        if (point) state_.bodies.blows.reserve_more(1);
        const bool is_done = edit(id, [&](RigidBody<N, T>& edited) {
            if (is_force) edited.apply_force(amount, point.value_or(edited.center()));
            else edited.apply_impulse(amount, point.value_or(edited.center()));
        });
        if (is_done && point) state_.bodies.blows.push_back({id, *point, amount, is_force});
        return is_done;
    }

    void wake_all() {
        for (std::uint32_t slot = 0; slot < state_.bodies.slot_count(); ++slot) state_.bodies.wake(slot);
    }

    bool run_step(SolverWorld<N, T> auto& world, T time_step, detail::ExecutorRef executor,
                  FunctionRef<bool(SolverContact<N, T>&)> modify) {
        if (!detail::is_time_step(time_step) || !options().is_valid()) return false;
        detail::step_solver<N, T>(state_, detail::WorldAccess::parts(world), time_step, executor, modify);
        detail::WorldAccess::follow_edits(world);
        return true;
    }

    detail::SolverState<N, T> state_;
};

GRAZE_ALIASES(Solver);

}  // namespace GRAZE_NAMESPACE
