#pragma once

// Bodies in a world with seams or portals.
//
// A body takes its whole step in its own space, which is real space round its first collider, unfolded from there. It
// is folded back afterwards. Each further collider is folded by itself, so a body may lie on both sides of a seam.

#include <graze/detail/solver/step_state.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Twist<N, T> turned(const Rotation<N, T>& rotation, const Twist<N, T>& twist) {
    if constexpr (N == 2) return {rotation * twist.linear, twist.angular};
    else return {rotation * twist.linear, rotation * twist.angular};
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY RigidBody<N, T> carried(const Pose<N, T>& frame, RigidBody<N, T> body) {
    body.pose = carried(frame, body.pose);
    if (!turns(frame)) return body;
    const Twist<N, T> velocity = turned<N, T>(frame.rotation, {body.velocity, body.angular_velocity});
    const Twist<N, T> load = turned<N, T>(frame.rotation, {body.force, body.torque});
    body.velocity = velocity.linear;
    body.angular_velocity = velocity.angular;
    body.force = load.linear;
    body.torque = load.angular;
    return body;
}

template <int N, Scalar T>
class BodyFrames {
public:
    using V = Vec<N, T>;
    using Body = SolverBody<N, T>;

    explicit BodyFrames(const StepState<N, T>& step)
        : step_(step), colliders_(step.world.colliders), gluing_(step.world.gluing) {}

    /// Of one of a body's colliders, if the body had this pose.
    [[nodiscard]] V anchor(const Body& body, std::uint32_t collider, const Pose<N, T>& pose) const {
        return gluing_.anchor(colliders_[collider].shape, step_.bodies.collider_pose(body, collider, pose));
    }

    [[nodiscard]] V anchor(const Body& body, const Pose<N, T>& pose) const {
        return anchor(body, body.first_collider, pose);
    }

    /// From the space of a body that has this pose to the real place of one of its colliders.
    [[nodiscard]] Pose<N, T> part_frame(const Body& body, std::uint32_t collider, const Pose<N, T>& pose) const {
        if (!gluing_ || collider == body.first_collider) return {};
        return gluing_.fold(anchor(body, pose), anchor(body, collider, pose));
    }

    /// The same for where the world has the collider. It need not have a body.
    [[nodiscard]] Pose<N, T> part_frame(std::uint32_t collider) const {
        const std::uint32_t slot = step_.bodies.slot_at(collider);
        if (slot == no_index) return {};
        const Body& body = step_.bodies[slot];
        const bool has_set_off = body.is_dynamic() && step_.row_at(collider) != 0;
        return part_frame(body, collider, has_set_off ? body.start : body.body.pose);
    }

    [[nodiscard]] Pose<N, T> real_pose(const Body& body, std::uint32_t collider, const Pose<N, T>& pose) const {
        const Pose<N, T> own = step_.bodies.collider_pose(body, collider, pose);
        return gluing_ ? carried(part_frame(body, collider, pose), own) : own;
    }

    /// The manifolds of one of a collider's pairs, in the space of its body.
    GRAZE_INLINE void for_each_manifold(std::uint32_t collider, const ContactPair<T>& pair,
                                        const std::invocable<const Manifold<N, T>&> auto& visit) const {
        if (gluing_) return for_each_carried(collider, pair, visit);
        for (const Manifold<N, T>& manifold : step_.world.tracker.graph().manifolds_in(pair)) visit(manifold);
    }

    /// How far the body of a row has come in this step.
    [[nodiscard]] Passage<N, T> passage_of(std::uint32_t row) const {
        const auto& passages = step_.scratch.passages;
        if (row < passages.size() && passages[row]) return *passages[row];
        return {{}, anchor(step_.body(row), step_.body(row).start)};
    }

    /// After the body has gone on in a straight line, to a pose in its own space.
    [[nodiscard]] Passage<N, T> advanced(const Passage<N, T>& passage, const Body& body, const Pose<N, T>& pose) const {
        const V end = anchor(body, pose);
        const Pose<N, T> more = gluing_.fold(passage.frame.to_world(passage.anchor), passage.frame.to_world(end));
        return {more == Pose<N, T>{} ? passage.frame : carried(more, passage.frame), end};
    }

    /// Moves the colliders of a body that has gone from one pose to another in its own space, and notes its crossing.
    GRAZE_NOINLINE void move_colliders(const Body& body, const Pose<N, T>& from, const Pose<N, T>& to,
                                       const Passage<N, T>& so_far, T look_ahead) const {
        const Pose<N, T> frame = advanced(so_far, body, to).frame;
        const Pose<N, T> end = carried(frame, to);
        if (frame != Pose<N, T>{}) step_.crossings.push_back({step_.bodies.id_at(body.first_collider), frame});
        step_.bodies.for_each_collider(body, [&](std::uint32_t index) {
            const Pose<N, T> before = part_frame(body, index, from);
            const Pose<N, T> after = part_frame(body, index, end);
            if (frame != Pose<N, T>{} || before != after)
                carry_collider(body, index, carried(carried(after, frame), before.inverse()));
            colliders_.move_body(index, carried(after, step_.bodies.collider_pose(body, index, end)), look_ahead);
        });
    }

    /// Takes a collider through whatever lies on its shortest path to a real pose.
    void approach(std::uint32_t index, const Pose<N, T>& pose) const {
        if (!gluing_) return;
        const Collider<N, T>& own = colliders_[index];
        const Pose<N, T> frame = gluing_.nearest(gluing_.anchor(own.shape, own.pose), gluing_.anchor(own.shape, pose));
        if (frame != Pose<N, T>{}) step_.world.tracker.carry(colliders_, index, frame);
    }

    /// Once the step can no longer be undone: the bodies follow their colliders, and so do the loads that they bear.
    void finish_crossings() const {
        for (const BodyCrossing<N, T>& crossing : step_.crossings) {
            Body& body = step_.bodies[step_.bodies.slot_of(crossing.body)];
            body.body = carried(crossing.transform, body.body);
            body.start = carried(crossing.transform, body.start);
            if (!turns(crossing.transform)) continue;
            body.wander = turned(crossing.transform.rotation, body.wander);
            step_.bodies.contacts.turn(body.records, crossing.transform.rotation);
        }
    }

    /// Takes an impact from the space of a body to where it has happened.
    void fold(Impact<N, T>& impact, const Passage<N, T>& passage) const {
        const V point = passage.frame.to_world(impact.point);
        const Pose<N, T> frame = carried(gluing_.fold(passage.frame.to_world(passage.anchor), point), passage.frame);
        impact.point = frame.to_world(impact.point);
        if (!turns(frame)) return;
        for (V* vector : {&impact.impulse, &impact.slip, &impact.normal}) *vector = frame.rotation * *vector;
    }

private:
    GRAZE_NOINLINE void for_each_carried(std::uint32_t collider, const ContactPair<T>& pair,
                                         FunctionRef<void(const Manifold<N, T>&)> visit) const {
        const ContactGraph<N, T>& graph = step_.world.tracker.graph();
        const Pose<N, T> own = part_frame(collider);
        for (std::uint32_t i = 0; i < pair.manifold_count; ++i) {
            const Pose<N, T> frame = pair.ends[0] == collider ? own : carried(graph.frame_of(pair, i), own);
            visit(carried(frame.inverse(), graph.manifolds_in(pair)[i]));
        }
    }

    /// Frames that cancel out leave their rounding, which is no crossing.
    void carry_collider(const Body& body, std::uint32_t index, const Pose<N, T>& frame) const {
        const V& position = colliders_[index].pose.position;
        const T rounding = tolerance::placement(body.size.reach, math::max_abs(position)) * T(16);
        constexpr T least_turn = constant<T>(1e-3);
        if (math::max_abs(frame.to_world(position) - position) > rounding ||
            frobenius_norm(frame.rotation.matrix() - Mat<N, T>(T(1))) > least_turn)
            step_.world.tracker.carry(colliders_, index, frame);
    }

    const StepState<N, T>& step_;
    ColliderTable<N, T>& colliders_;
    Gluing<N, T> gluing_;
};

}  // namespace GRAZE_NAMESPACE::detail
