#pragma once

// The start of a step: the bodies follow what was done to the world since the last, and what moves becomes a platform.

#include <graze/detail/solver/body_frames.hpp>
#include <graze/detail/solver/body_mass.hpp>
#include <graze/detail/solver/rising_ground.hpp>
#include <graze/detail/solver/step_state.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class WorldChanges {
public:
    explicit WorldChanges(const StepState<N, T>& step)
        : step_(step), bodies_(step.bodies), colliders_(step.world.colliders), frames_(step) {}

    void follow() {
        const Journal<N, T>& journal = colliders_.journal();
        step_.scratch.platforms.clear();
        for (const JournalEntry<N, T>& entry : journal.entries()) {
            if (!colliders_.is_edited(entry.index))
                colliders_.journal().note(entry.index, entry.start).is_collided = true;
        }
        if (bodies_.has_undone) take_colliders_back();
        aim_blows_again();
        if (journal.has_shifted()) follow_origin();
        // A world keeps no journal before its first step.
        if (!journal.is_kept()) {
            for (std::uint32_t index = 0; index < colliders_.slot_count(); ++index) {
                if (bodies_.slot_at(index) != no_index)
                    colliders_.journal().note(index, colliders_[index].pose) = {index, colliders_[index].pose, true,
                                                                                true};
            }
        }
        for (const JournalEntry<N, T>& entry : journal.entries()) drop_if_removed(entry.index);
        for (const JournalEntry<N, T>& entry : journal.entries()) {
            if (entry.has_jumped && bodies_.slot_at(entry.index) != no_index)
                drop_strangers(bodies_.slot_at(entry.index));
        }
        if (step_.world.gluing) follow_first_colliders();
        RisingGround<N, T>(step_).lift_bodies();
        for (const JournalEntry<N, T>& entry : journal.entries()) follow(entry);
        for (const std::uint32_t slot : bodies_.awake()) {
            if (std::exchange(bodies_[slot].needs_refit, false) && bodies_[slot].first_collider != no_index)
                refit_body(bodies_, slot, colliders_);
        }
        bodies_.tidy_awake();
        for (const std::uint32_t slot : bodies_.awake()) {
            if (!bodies_[slot].is_dynamic()) move_kinematic(bodies_[slot]);
        }
        auto& platforms = step_.scratch.platforms;
        // Several colliders of one kinematic body may have had their poses set.
        const auto key = [](const Platform<N, T>& platform) {
            return std::pair(platform.collider, -math::max_abs(platform.velocity.linear));
        };
        std::sort(platforms.begin(), platforms.end(), [&](const auto& a, const auto& b) { return key(a) < key(b); });
        const auto* const end = std::unique(platforms.begin(), platforms.end(),
                                            [](const auto& a, const auto& b) { return a.collider == b.collider; });
        platforms.truncate(static_cast<std::size_t>(end - platforms.begin()));
    }

private:
    /// Those that the user has put elsewhere since stay there.
    GRAZE_NOINLINE void take_colliders_back() {
        for (const std::uint32_t slot : bodies_.awake()) {
            SolverBody<N, T>& body = bodies_[slot];
            if (!body.is_undone) continue;
            bodies_.for_each_collider(body, [&](std::uint32_t index) {
                if (!colliders_.has(bodies_.id_at(index)) || body.start == body.body.pose || !is_left_over(body, index))
                    return;
                const Pose<N, T> pose = frames_.real_pose(body, index, body.body.pose);
                frames_.approach(index, pose);
                colliders_.move_body(index, pose, colliders_[index].look_ahead);
            });
            body.start = body.body.pose;
            body.is_undone = false;
        }
        bodies_.has_undone = false;
    }

    /// Whether a collider is where an undone step has put it. That may be beyond a seam or a portal.
    [[nodiscard]] bool is_left_over(const SolverBody<N, T>& body, std::uint32_t index) const {
        if (colliders_[index].pose == bodies_.collider_pose(body, index, body.start)) return true;
        const JournalEntry<N, T>* const entry = colliders_.journal().find(index);
        return step_.world.gluing && (entry == nullptr || !entry->is_edited || entry->is_collided);
    }

    /// A body that has lost its first collider takes the space of the next, which may be beyond a seam or a portal.
    void follow_first_colliders() {
        for (const std::uint32_t slot : bodies_.awake()) {
            SolverBody<N, T>& body = bodies_[slot];
            if (!body.needs_refit || body.first_collider == no_index) continue;
            const JournalEntry<N, T>* const entry = colliders_.journal().find(body.first_collider);
            if (entry != nullptr && entry->is_edited) continue;
            const Pose<N, T>& pose = colliders_[body.first_collider].pose;
            body.body = carried(pose * body.body.pose.inverse(), body.body);
            body.start = body.body.pose = pose;
        }
    }

    /// A blow at a part of a body that is beyond a seam or a portal is turned to where the body sees that. `center` is
    /// the body's, after any jump.
    [[nodiscard]] bool aim_across(const Blow<N, T>& blow, RigidBody<N, T>& body, const Vec<N, T>& center) const {
        const Pose<N, T> frame = step_.world.gluing.nearest(blow.point, center);
        const Vec<N, T> arm = frame.to_world(blow.point) - center;
        if (frame == Pose<N, T>{} || math::length(arm) >= math::distance(blow.point, body.center())) return false;
        strike(body, blow, -blow.amount, blow.point);
        strike(body, blow, frame.rotation * blow.amount, body.center() + arm);
        return true;
    }

    static void strike(RigidBody<N, T>& body, const Blow<N, T>& blow, const Vec<N, T>& amount, const Vec<N, T>& point) {
        if (blow.is_force) body.apply_force(amount, point);
        else body.apply_impulse(amount, point);
    }

    /// A body knows nothing of a teleport or a shift until now, so a blow that came after one had an arm as long as the
    /// jump. It is taken to have come on the side of the jump that its point is nearer to.
    void aim_blows_again() {
        for (const Blow<N, T>& blow : bodies_.blows) {
            const std::uint32_t slot = bodies_.slot_of(blow.id);
            if (slot == no_index || !colliders_.has(bodies_.id_at(bodies_[slot].first_collider))) continue;
            RigidBody<N, T>& body = bodies_[slot].body;
            const Vec<N, T> center = colliders_[bodies_[slot].first_collider].pose.to_world(body.local_center);
            if (aim_across(blow, body, center)) continue;
            if (math::distance(blow.point, center) >= math::distance(blow.point, body.center())) continue;
            // The opposite blow at the jump's end takes away just the arm of the jump.
            strike(body, blow, -blow.amount, center);
            strike(body, blow, blow.amount, body.center());
        }
        bodies_.blows.clear();
    }

    void follow_origin() {
        for (std::uint32_t slot = 0; slot < bodies_.slot_count(); ++slot) {
            SolverBody<N, T>& body = bodies_[slot];
            if (body.first_collider == no_index || body.first_collider >= colliders_.slot_count()) continue;
            const JournalEntry<N, T>* const entry = colliders_.journal().find(body.first_collider);
            body.start = body.body.pose = entry != nullptr ? entry->start : colliders_[body.first_collider].pose;
        }
    }

    void drop_if_removed(std::uint32_t index) {
        const std::uint32_t slot = bodies_.slot_at(index);
        if (slot == no_index || colliders_.has(bodies_.id_at(index))) return;
        bodies_.detach(index);
    }

    /// The colliders of a body must share a `body` other than 0, or they would collide. One that was given another
    /// leaves.
    void drop_strangers(std::uint32_t slot) {
        std::uint32_t keeper = no_index;
        bodies_.for_each_collider(bodies_[slot], [&](std::uint32_t index) {
            const JournalEntry<N, T>* const entry = colliders_.journal().find(index);
            if (keeper == no_index && (entry == nullptr || !entry->has_jumped)) keeper = index;
        });
        if (keeper == no_index) keeper = bodies_[slot].first_collider;
        for (;;) {
            std::uint32_t stranger = no_index;
            bodies_.for_each_collider(bodies_[slot], [&](std::uint32_t index) {
                const std::uint32_t body = colliders_[index].body;
                if (index != keeper && (body == 0 || body != colliders_[keeper].body)) stranger = index;
            });
            if (stranger == no_index) return;
            bodies_.detach(stranger);
        }
    }

    /// For a collider that may once have had a body. Its contacts would end late.
    void stop_looking_ahead(std::uint32_t index) {
        if (colliders_[index].look_ahead != T(0)) colliders_.writable(index).look_ahead = T(0);
    }

    void follow(const JournalEntry<N, T>& entry) {
        if (bodies_.slot_at(entry.index) == no_index) stop_looking_ahead(entry.index);
        const Collider<N, T>& collider = colliders_[entry.index];
        const std::uint32_t slot = bodies_.slot_at(entry.index);
        if (slot != no_index) bodies_.wake(slot);
        // A kinematic body has no inertia, and may be a whole level.
        if (entry.is_reshaped && step_.is_dynamic(entry.index)) bodies_[slot].needs_refit = true;
        if (!entry.is_edited) return;
        if (!collider.sensor) {
            const ContactGraph<N, T>& graph = step_.world.tracker.graph();
            graph.for_each_of(entry.index, [&](std::uint32_t pair) {
                const std::uint32_t other = graph[pair].partner_of(entry.index);
                const std::uint32_t partner = bodies_.slot_at(other);
                if (partner == no_index) stop_looking_ahead(other);
                else if (graph[pair].touches && graph[pair].allowed) bodies_.wake(partner);
            });
        }
        const bool has_travelled = collider.is_present() && collider.pose != entry.start;
        if (slot == no_index) {
            if (has_travelled) add_posed(entry.index, entry.start, collider.pose);
            return;
        }
        SolverBody<N, T>& body = bodies_[slot];
        follow_flags(bodies_, body, colliders_);
        body.needs_refit |= entry.has_jumped;
        if (collider.pose == frames_.real_pose(body, entry.index, body.body.pose)) return;
        Pose<N, T> posed = bodies_.body_pose(body, entry.index, collider.pose);
        if (step_.world.gluing && entry.index != body.first_collider)
            posed = carried(
                step_.world.gluing.fold(frames_.anchor(body, entry.index, posed), frames_.anchor(body, posed)), posed);
        body.start = body.body.pose = posed;
        bodies_.for_each_collider(body, [&](std::uint32_t index) {
            const Pose<N, T> pose = frames_.real_pose(body, index, posed);
            if (index != entry.index) frames_.approach(index, pose);
            if (!body.is_dynamic() && has_travelled && body.velocity() == Twist<N, T>{})
                add_posed(index, index == entry.index ? entry.start : colliders_[index].pose, pose);
            if (index != entry.index) colliders_.move_body(index, pose, colliders_[index].look_ahead);
        });
    }

    void add_posed(std::uint32_t index, const Pose<N, T>& from, const Pose<N, T>& to) {
        if (colliders_[index].sensor) return;
        const Trajectory<N, T> path(from, to);
        step_.scratch.platforms.push_back(
            {index, from, {}, Twist<N, T>{path.velocity, path.angular_velocity} * (T(1) / step_.time_step), true});
    }

    void move_kinematic(SolverBody<N, T>& body) {
        body.start = body.body.pose;
        if (body.velocity() == Twist<N, T>{}) return;
        const Twist<N, T> velocity = free_velocity(body.body, {}, step_.time_step);
        bodies_.for_each_collider(body, [&](std::uint32_t index) {
            const Collider<N, T>& collider = colliders_[index];
            if (!collider.enabled || collider.sensor) return;
            Vec<N, T> center = body.body.center();
            Twist<N, T> mean{math::midpoint(body.body.velocity, velocity.linear), velocity.angular};
            if (step_.world.gluing) {
                const Pose<N, T> frame = frames_.part_frame(index);
                center = frame.to_world(center);
                mean = turned(frame.rotation, mean);
            }
            step_.scratch.platforms.push_back({index, collider.pose, collider.pose.to_local(center), mean});
        });
    }

    const StepState<N, T>& step_;
    SolverBodies<N, T>& bodies_;
    ColliderTable<N, T>& colliders_;
    BodyFrames<N, T> frames_;
};

}  // namespace GRAZE_NAMESPACE::detail
