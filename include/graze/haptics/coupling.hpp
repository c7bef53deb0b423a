#pragma once

#include <graze/haptics/options.hpp>
#include <graze/response/solver.hpp>

namespace GRAZE_NAMESPACE {

/// Lets a haptic proxy push a solver's bodies, so that the hand feels their weight, friction and inertia. It belongs to
/// the game's thread, and there is one for each proxy.
///
/// The proxy's spring is far too stiff to be applied as it is, once a frame: a light body would be shot away. So it is
/// integrated implicitly, with damping, against the load that the body showed in the last step. Once the body keeps
/// pace with the hand, it gets exactly the force that the hand feels.
template <int N, Scalar T>
class HapticCoupling {
public:
    /// Call it before each step of the solver, with the proxy's latest step. False if there is no dynamic body to push,
    /// and for a time step outside 1e-6 to 1e6.
    template <class W>
        requires requires(const W& world, ColliderId id) {
            { world.pose(id) } -> std::convertible_to<Pose<N, T>>;
        }
    bool push(const W& world, Solver<N, T>& solver, const HapticStep<N, T>& step, T time_step) {
        const Grip last = std::exchange(grip_, {});
        const ColliderId id = step.touching ? step.hit.collider : last.id;
        if (step.refused || !detail::is_time_step(time_step) || !world.contains(id) || !solver.contains(id))
            return false;
        if (solver.body(id).inverse_mass == T(0)) return false;

        Grip grip = step.touching ? Grip{id, step.local_point, -step.hit.normal} : last;
        const V point = Pose<N, T>(world.pose(id)).to_world(grip.local_point);
        V felt = -step.force;
        if (step.touching) {
            grip.offset = point - step.position;
        } else {
            // A light body stops at once when it runs a hair ahead of the hand, which then knocks into it again. So
            // for a few frames it is kept going, a little slower than the hand.
            const V gap = point - step.position - grip.offset;
            if (++grip.loose_frames > max_loose_frames || math::length(gap) * step.stiffness > step.max_force)
                return false;
            felt = grip.inward * (-math::max(math::dot(gap, grip.inward), T(0)) * step.stiffness);
        }
        grip.state = solver.body(id).state();
        grip.impulse = solve(grip, last, point, felt * time_step, step, time_step);
        // As a force, it meets the friction of each substep, and not all at once in the first.
        if (!solver.apply_force(id, grip.impulse / time_step, point)) return false;
        grip_ = grip;
        return true;
    }

private:
    using V = Vec<N, T>;

    /// The damping, as the stiffness times so many time steps. It makes up for the delay between the two threads.
    static constexpr T damping_steps = T(3);
    static constexpr int max_loose_frames = 8;

    struct Grip {
        ColliderId id{};
        V local_point{};
        V inward{};
        V offset{};  ///< From the proxy to the point, when they last touched.
        int loose_frames = 0;
        BodyState<N, T> state{};  ///< Before the impulse.
        V impulse{};
    };

    /// The speed along `inward` that an impulse at a point adds there.
    [[nodiscard]] static T response(const Grip& grip, const V& point, const V& impulse) {
        const V arm = point - grip.state.position;
        const auto spin = detail::angular::multiply(grip.state.inverse_inertia, math::cross(arm, impulse));
        return math::dot(impulse * grip.state.inverse_mass + detail::angular::velocity_at(spin, arm), grip.inward);
    }

    [[nodiscard]] static V solve(const Grip& grip, const Grip& last, const V& point, const V& felt,
                                 const HapticStep<N, T>& step, T time_step) {
        const V& inward = grip.inward;
        // What friction adds across the normal stays in the proportion that the hand feels, up to twice.
        const T pressure = math::dot(felt, inward);
        const V across =
            pressure > T(0) ? math::reject(felt, inward) / math::max(pressure, math::max_abs(felt) / T(2)) : V{};
        const V direction = inward + across;
        const T give = math::max(response(grip, point, direction), response(grip, point, inward));

        const V velocity = grip.state.velocity_at(point);
        T load(0);
        if (last.id == grip.id) {
            // What the last impulse did not turn into speed, the next will not either. A knock is no lasting load.
            const T given = math::max(math::dot(last.impulse, inward), T(0));
            const T gain = math::dot(velocity - last.state.velocity_at(point), inward);
            load = math::clamp(given - gain / give, T(0), given * detail::constant<T>(1.25));
        }
        const T mass = step.stiffness * time_step * time_step * (T(1) + damping_steps);
        const T lag = math::dot(step.velocity - velocity, inward);
        const T impulse = load + (pressure - load + mass * lag) / (T(1) + mass * give);
        return direction * math::clamp(impulse, T(0), step.max_force * time_step / math::length(direction));
    }

    Grip grip_{};
};

GRAZE_ALIASES(HapticCoupling);

}  // namespace GRAZE_NAMESPACE
