#pragma once

// Characters among a solver's bodies.
//
// The mover takes every body for a wall. So that the bodies meet a mass in turn, each character has a stand-in: a body
// that is put in its place before every step, with its velocity. The solver then finds its weight on a see-saw and the
// blow of a boulder, as for any other body. Only the push of its legs is added as a force.

#include <graze/detail/character/crowd_move.hpp>
#include <graze/response/solver.hpp>

namespace GRAZE_NAMESPACE::detail {

struct SolverAccess {
    template <int N, Scalar T>
    GRAZE_INLINE static void add_grip(Solver<N, T>& solver, ColliderId a, ColliderId b) {
        solver.state_.bodies.grips.push_back(Grip::of(a.index, b.index));
    }
};

template <int N, Scalar T, SolverWorld<N, T> W>
class BodyCoupling {
public:
    using V = Vec<N, T>;

    BodyCoupling(W& world, Solver<N, T>& solver, std::span<Character<N, T>> characters, T time_step)
        : world_(world), solver_(solver), crowd_(characters), time_step_(time_step) {}

    /// Before they move: what has struck their stand-ins knocks them back, and those return to their places.
    void take_blows() const {
        for (Character<N, T>& character : crowd_.all) {
            const T speed = math::length(character.knockback);
            if (character.step.grounded && speed > T(0) && is_sound(character))
                character.knockback *= math::max(T(1) - bracing(character) / speed, T(0));
        }
        for (const WorldImpact<N, T>& impact : solver_.impacts()) {
            if (is_dynamic(impact.a) && is_dynamic(impact.b)) take_blow(impact);
        }
        for (const BodyCrossing<N, T>& crossing : solver_.crossings()) {
            // A portal turns no character, so it must not turn a stand-in.
            if (!turns(crossing.transform) || crowd_.find(crossing.body) == nullptr || !solver_.contains(crossing.body))
                continue;
            world_.teleport(crossing.body, carried(crossing.transform.inverse(), solver_.start_pose(crossing.body)));
        }
        for (const Character<N, T>& character : crowd_.all) {
            if (solver_.contains(character.collider)) put(character, character.step.position);
        }
    }

    void act_on_bodies() const {
        for (Character<N, T>& character : crowd_.all) {
            if (character.step.refused || !world_.contains(character.collider)) continue;
            if (!has_stand_in(character)) continue;
            set_off(character);
            for (const WorldHit<N, T>& hit : character.step.hits) {
                if (is_dynamic(hit.collider) && crowd_.find(hit.collider) == nullptr) push(character, hit);
            }
        }
    }

private:
    [[nodiscard]] bool is_dynamic(ColliderId id) const {
        return solver_.contains(id) && solver_.body(id).inverse_mass > T(0);
    }

    [[nodiscard]] static V up_of(const Character<N, T>& character) { return math::normalize(character.options.up); }

    /// Takes what is at `point` to where the character sees it, through a seam or a portal.
    [[nodiscard]] Pose<N, T> frame_for(const Character<N, T>& character, const V& point) const {
        const Gluing<N, T> gluing = WorldAccess::gluing<N, T>(world_);
        if (!gluing) return {};
        return gluing.nearest(point, character.step.position + bounds_of(proxy_of(character.shape)).center());
    }

    [[nodiscard]] RigidBody<N, T> seen_body(const Character<N, T>& character, ColliderId id) const {
        return carried(frame_for(character, solver_.body(id).center()), solver_.body(id));
    }

    /// The speed that its strength gives its own mass in a step.
    [[nodiscard]] T bracing(const Character<N, T>& character) const {
        if (character.strength) return *character.strength / character.mass * time_step_;
        const T width = math::min_component(bounds_of(proxy_of(character.shape)).half_extents()) * T(2);
        return math::max(math::length(solver_.options().gravity) * half<T>, width * T(8)) * time_step_;
    }

    void put(const Character<N, T>& character, const V& position) const {
        if (world_.contains(character.collider))
            world_.teleport(character.collider, {position, world_.pose(character.collider).rotation});
    }

    [[nodiscard]] bool has_stand_in(const Character<N, T>& character) const {
        const ColliderId id = character.collider;
        if (solver_.contains(id) && solver_.body(id).inverse_mass == T(1) / character.mass) return true;
        solver_.remove(id);
        return solver_.add(world_, id, {.mass = character.mass, .fixed_rotation = true}).has_value();
    }

    void take_blow(const WorldImpact<N, T>& impact) const {
        Character<N, T>* const of_a = crowd_.find(impact.a);
        Character<N, T>* const of_b = crowd_.find(impact.b);
        if ((of_a == nullptr) == (of_b == nullptr)) return;
        Character<N, T>& character = of_a != nullptr ? *of_a : *of_b;
        const ColliderId other = of_a != nullptr ? impact.b : impact.a;
        const CharacterStep<N, T>& step = character.step;
        if (!is_sound(character) || (step.grounded && step.ground.collider == other)) return;

        // The ground takes what comes from above, and what comes from below carries it as a platform.
        const Pose<N, T> frame = frame_for(character, impact.point);
        const V normal =
            math::reject(frame.rotation * (of_a != nullptr ? -impact.normal : impact.normal), up_of(character));
        const auto [away, share] = Polar<N, T>::of(normal);
        const T gain = impact.normal_impulse / character.mass * share - (step.grounded ? bracing(character) : T(0));
        // Running into a body at rest only stops it.
        const V velocity = seen_body(character, other).state().velocity_at(frame.to_world(impact.point));
        const T limit = math::dot(velocity - step.ground_velocity, away);
        const T speed = math::dot(character.knockback, away);
        const T held = speed > T(0) && step.grounded ? bracing(character) : T(0);
        character.knockback += away * math::max(math::min(gain + held, limit - speed), T(0));
    }

    /// Gives the stand-in its velocity for the step.
    void set_off(const Character<N, T>& character) const {
        const CharacterStep<N, T>& step = character.step;
        if (!step.state.riding || !is_dynamic(step.ground.collider)) {
            solver_.set_velocity(character.collider, step.clip(character.notes.velocity) + step.ground_velocity);
            return;
        }
        // It comes down by its skin, so as to weigh on the body, and stands still there, so as not to drag that along.
        const ColliderId ground = step.ground.collider;
        const V reach = up_of(character) * -math::distance(step.ground.point, step.position) -
                        up_of(character) * math::max_component(bounds_of(proxy_of(character.shape)).half_extents());
        const Pose<N, T> beneath = carried(frame_for(character, world_.pose(ground).position), world_.pose(ground));
        const auto hit =
            sweep_proxies<N, T>(proxy_at(world_.shape(character.collider), world_.pose(character.collider)), reach,
                                proxy_at(world_.shape(ground), beneath), {});
        if (hit) put(character, step.position + reach * hit->t);
        // If it slid down an edge or a slope, it would squeeze the body aside anew in each step.
        if (character.knockback == V{}) SolverAccess::add_grip(solver_, character.collider, ground);
        const auto velocity = [&] {
            return seen_body(character, ground).state().velocity_at(step.ground.point) + character.knockback;
        };
        // Its feet grip even without friction. What that changes of its momentum goes to the body, or a raft would
        // drive itself.
        if (character.notes.last_platform == ground) {
            const V slip = math::reject(solver_.body(character.collider).velocity - velocity(), up_of(character));
            const V impulse = slip / (T(1) / character.mass + solver_.body(ground).inverse_mass);
            solver_.apply_impulse(ground,
                                  frame_for(character, solver_.body(ground).center()).rotation.unrotate(impulse));
        }
        solver_.set_velocity(character.collider, velocity());
    }

    void push(const Character<N, T>& character, const WorldHit<N, T>& hit) const {
        const CharacterStep<N, T>& step = character.step;
        const V up = up_of(character);
        const V forward = math::normalize(math::reject(-hit.normal, up));
        const bool is_wall = math::abs(math::dot(hit.normal, up)) < math::cos(character.options.max_slope);
        if (!is_wall || (step.grounded && step.ground.collider == hit.collider)) return;

        // It pushes level with the body's center, and as near to that as its width reaches, so that a crate slides.
        const Pose<N, T> frame = frame_for(character, solver_.body(hit.collider).center());
        const RigidBody<N, T> body = carried(frame, solver_.body(hit.collider));
        const Aabb<N, T> box = bounds_of(proxy_of(character.shape));
        const V offset = math::reject(math::reject(step.position + box.center() - body.center(), up), forward);
        const auto [aside, distance] = Polar<N, T>::of(offset);
        const V point = body.center() + aside * math::max(distance - math::min_component(box.half_extents()), T(0));

        RigidBody<N, T> struck = body;
        struck.apply_impulse(forward / body.inverse_mass, point);
        const T speed = math::dot(body.state().velocity_at(point), forward);
        const T response = math::max(math::dot(struck.state().velocity_at(point), forward) - speed, T(1));
        const T wanted =
            math::dot(step.transform.rotation * character.notes.velocity + step.ground_velocity, forward) - speed;
        const T pushed = T(static_cast<int>(std::count_if(step.hits.begin(), step.hits.end(), [&](const auto& other) {
            return is_dynamic(other.collider) && other.collider != step.ground.collider;
        })));
        const T impulse =
            math::min(wanted / response / body.inverse_mass, bracing(character) * character.mass / pushed);
        if (impulse > T(0))
            solver_.apply_force(hit.collider, frame.rotation.unrotate(forward) * (impulse / time_step_),
                                frame.to_local(point));
    }

    W& world_;
    Solver<N, T>& solver_;
    Crowd<N, T> crowd_;
    T time_step_;
};

}  // namespace GRAZE_NAMESPACE::detail
