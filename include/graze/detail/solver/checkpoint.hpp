#pragma once

// A swept body has stopped on its way, and is collided afresh. Its few manifolds are solved to the end, since a blow
// gets no second substep.

#include <graze/detail/solver/barriers.hpp>
#include <graze/detail/solver/impulse_problem.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct CheckpointScratch {
    /// A manifold from a barrier to the body.
    struct Meeting {
        Manifold<N, T> manifold;
        Barrier<N, T> barrier;
        std::uint32_t collider;  ///< Of the body.
        Twist<N, T> velocity;    ///< Of the barrier, before.
    };

    explicit CheckpointScratch(std::pmr::memory_resource* memory)
        : meetings(memory), twists(memory), points(memory), manifolds(memory) {}

    Scratch<Meeting> meetings;
    Scratch<Twist<N, T>> twists;  ///< The body's, and then one for each meeting.
    Scratch<PointConstraint<N, T>> points;
    Scratch<ManifoldConstraint<T>> manifolds;  ///< By meeting.
};

template <int N, Scalar T>
class Checkpoint {
public:
    Checkpoint(const StepState<N, T>& step, CheckpointScratch<N, T>& scratch, std::uint32_t row, const Pose<N, T>& pose,
               const Twist<N, T>& velocity, T time, const std::optional<Passage<N, T>>& passage)
        : step_(step),
          scratch_(scratch),
          row_(row),
          state_(state_of(row, pose, velocity)),
          time_(time),
          passage_(passage) {
        scratch.meetings.clear();
        scratch.points.clear();
        scratch.manifolds.clear();
        scratch.twists.clear();
        scratch.twists.push_back(velocity);
    }

    /// `manifold` is from the collider with the lower index to the other. False if the user drops it.
    bool add(std::uint32_t collider, Barrier<N, T> barrier, Manifold<N, T> manifold) {
        const auto [low, high] = std::minmax(collider, barrier.collider);
        fill_materials(manifold, step_.world.colliders[low].material, step_.world.colliders[high].material);
        ContactMaterial<T> material = step_.materials.between(manifold.material_a, manifold.material_b, step_.options);
        Vec<N, T> belt{};
        if (!step_.admits(low, high, manifold, material, belt)) return false;
        if (collider == low) swap_sides(manifold);
        if (step_.is_dynamic(barrier.collider) && barrier.row == 0) barrier.row = wake(barrier.collider);

        BodyState<N, T> other{barrier.center, barrier.velocity.linear, T(0), barrier.velocity.angular};
        if (barrier.row != 0) {
            const Twist<N, T> own = velocity_of(step_.flight(barrier.row), time_);
            other =
                state_of(barrier.row, step_.bodies.body_pose(step_.body(barrier.row), barrier.collider, barrier.pose),
                         barrier.frame ? turned(body_frame(barrier).rotation, own) : own);
        } else if (barrier.velocity == Twist<N, T>{}) {
            other.position = manifold.points[0].point;
        }
        if (barrier.row == 0) other.velocity += math::reject(collider == low ? -belt : belt, manifold.normal);

        // The manifolds of one body share its twist.
        auto twist = static_cast<std::uint32_t>(scratch_.twists.size());
        for (std::size_t i = scratch_.meetings.size(); barrier.row != 0 && i-- > 0;) {
            if (scratch_.meetings[i].barrier.row == barrier.row) twist = static_cast<std::uint32_t>(i + 1);
        }
        scratch_.meetings.push_back(
            {manifold, barrier, collider, scratch_.twists.push_back({other.velocity, other.angular_velocity})});
        scratch_.manifolds.push_back({scratch_.points.size(), manifold.points.size(), material});
        for (const ManifoldPoint<N, T>& where : manifold.points)
            scratch_.points.push_back({other, twist, state_, 0, manifold.normal, where}).depth +=
                flight().skin + step_.flight(barrier.row).skin;
        return true;
    }

    [[nodiscard]] Twist<N, T>& velocity() const { return scratch_.twists[0]; }

    /// Of a body whose velocity changes evenly, unless it bears a load.
    [[nodiscard]] Twist<N, T> velocity_of(const Flight<N, T>& other, T time) const {
        return other.is_loaded ? other.velocity
                               : Twist<N, T>{other.velocity.linear - other.acceleration * (step_.time_step - time),
                                             other.velocity.angular};
    }

    /// Bounces the points that strike early within the time `horizon`.
    void bounce(T horizon) const {
        bool bounces = false;
        const auto strikes = [&](const PointConstraint<N, T>& p) {
            return -p.depth <= flight().slop - p.before.x * horizon / T(16);
        };
        for (std::size_t i = 0; i < scratch_.meetings.size(); ++i) {
            const T least_speed = math::max(step_.bounce_speed(flight()),
                                            step_.bounce_speed(step_.flight(scratch_.meetings[i].barrier.row)));
            for (PointConstraint<N, T>& p : problem_.points_of(scratch_.manifolds[i])) {
                p.target = strikes(p) ? T(0) : -unbounded<T> / T(4);
                bounces = bounces || (strikes(p) && -p.before.x > least_speed &&
                                      scratch_.manifolds[i].material.restitution > T(0));
            }
        }
        if (!bounces) return;
        problem_.start();
        problem_.solve_with_friction();
        for (const ManifoldConstraint<T>& manifold : scratch_.manifolds) {
            for (PointConstraint<N, T>& p : problem_.points_of(manifold))
                p.rebound = strikes(p) ? math::max(-p.before.x, T(0)) * manifold.material.restitution : T(0);
        }
        problem_.bounce();
        for (PointConstraint<N, T>& p : scratch_.points) {
            p.earlier += std::exchange(p.impulse, {});
            p.rebound = p.most_rebound = T(0);
        }
    }

    /// Stops the points that touch or soon will, and cuts `horizon` short where the next would, but not below
    /// `shortest`. Returns whether that takes an impulse.
    [[nodiscard]] bool hold(T& horizon, T shortest) const {
        const T soon = math::max(horizon / T(16), shortest);
        const T span = horizon;
        bool is_held = false;
        // Stopping one end brings the other down faster.
        constexpr int rounds = 3;
        for (int round = 0; round < rounds; ++round) {
            horizon = round + 1 < rounds ? span : math::min(soon, span);
            bool is_violated = false;
            for (PointConstraint<N, T>& p : scratch_.points) {
                const T gap = math::max(-p.depth, T(0));
                const T approach = -problem_.normal_speed(p);
                const bool is_near = gap <= flight().slop + approach * soon || p.impulse.x > T(0) ||
                                     (round > 0 && p.target == -gap / span);
                p.target = is_near ? -gap / span : -unbounded<T> / T(4);
                is_violated =
                    is_violated || (is_near && (approach + p.target) * span > flight().slop / T(round == 0 ? 64 : 2));
                if (!is_near && approach * horizon > gap) horizon = gap / approach;
            }
            if (!is_violated) break;
            is_held = true;
            problem_.worst = T(0);
            for (const PointConstraint<N, T>& p : scratch_.points)
                problem_.worst = math::max(problem_.worst, p.target - problem_.normal_speed(p));
            problem_.solve_with_friction();
        }
        return is_held;
    }

    /// Call it once all manifolds are in.
    void close() { problem_ = {scratch_.twists, scratch_.points, scratch_.manifolds, max_sweeps, precision}; }

    /// The least move that takes the points to a depth of half the `allowance`, but none by more than the whole of it.
    /// Call it before any impulse.
    [[nodiscard]] Twist<N, T> way_out(T allowance) const {
        // The twists stand for moves meanwhile.
        const Twist<N, T> own = std::exchange(velocity(), {});
        for (std::size_t i = 1; i < scratch_.twists.size(); ++i) scratch_.twists[i] = {};
        for (PointConstraint<N, T>& p : scratch_.points) p.target = math::min(p.depth - allowance * half<T>, allowance);
        problem_.start();
        problem_.solve();
        for (PointConstraint<N, T>& p : scratch_.points) p.impulse = p.momentum = {};
        for (std::size_t i = 1; i < scratch_.twists.size(); ++i) scratch_.twists[i] = scratch_.meetings[i - 1].velocity;
        return std::exchange(velocity(), own);
    }

    /// The body has made a small move since it was collided.
    void note_move(const Twist<N, T>& move) const {
        for (PointConstraint<N, T>& p : scratch_.points) p.depth -= p.speed(0, {}, move);
    }

    /// Reports the impacts, and sends the bodies that were struck on their new ways. Returns whether there were any.
    [[nodiscard]] bool report() const {
        bool has_struck = false;
        for (std::size_t i = 0; i < scratch_.meetings.size(); ++i) {
            auto& meeting = scratch_.meetings[i];
            Impact<N, T> impact = problem_.impact_of(scratch_.manifolds[i]);
            if (!(impact.normal_impulse > T(0))) continue;
            has_struck = true;
            if (meeting.barrier.row != 0)
                deflect(meeting.barrier, scratch_.twists[scratch_.points[scratch_.manifolds[i].first].a]);
            const auto [low, high] = std::minmax(meeting.collider, meeting.barrier.collider);
            Manifold<N, T> manifold = meeting.manifold;
            if (meeting.collider == low) {
                swap_sides(manifold);
                impact.impulse = -impact.impulse;
                impact.slip = -impact.slip;
                impact.normal = -impact.normal;
            }
            const ColliderTable<N, T>& colliders = step_.world.colliders;
            if (passage_) BodyFrames<N, T>(step_).fold(impact, *passage_);
            step_.impacts.push_back({impact, static_cast<const PartInfo&>(manifold), colliders.id_of(low),
                                     colliders.id_of(high), colliders[low].user, colliders[high].user});
            if (!meeting.barrier.frame) {
                step_.note_touch(low, high, manifold, time_);
                continue;
            }
            const std::array frames{BodyFrames<N, T>(step_).part_frame(meeting.collider).inverse(),
                                    *meeting.barrier.frame};
            const std::size_t first = meeting.collider == low ? 0 : 1;
            step_.note_touch(low, high, manifold, time_, frames[first], frames[1 - first]);
        }
        return has_struck;
    }

private:
    static constexpr std::uint32_t max_sweeps = 32;
    static constexpr T precision = constant<T>(0x1p-12);

    [[nodiscard]] const Flight<N, T>& flight() const { return step_.flight(row_); }

    [[nodiscard]] BodyState<N, T> state_of(std::uint32_t row, const Pose<N, T>& pose,
                                           const Twist<N, T>& velocity) const {
        const RigidBody<N, T>& body = step_.body(row).body;
        return {pose.to_world(body.local_center), velocity.linear, body.inverse_mass, velocity.angular,
                angular::to_world(body.local_inverse_inertia, pose.rotation)};
    }

    /// From the space of a barrier's body to that of the swept one.
    [[nodiscard]] Pose<N, T> body_frame(const Barrier<N, T>& barrier) const {
        return carried(*barrier.frame, BodyFrames<N, T>(step_).part_frame(barrier.collider));
    }

    /// The others of its island stay where they are for this step.
    [[nodiscard]] std::uint32_t wake(std::uint32_t collider) const {
        const std::uint32_t first = step_.row_count();
        const std::uint32_t row = step_.rouse(collider);
        for (std::uint32_t fresh = first; fresh < step_.row_count(); ++fresh) {
            step_.flight(fresh).velocity = {};
            step_.flight(fresh).is_loaded = true;
        }
        return row;
    }

    /// Whether a body that went on at `velocity` would sink into something else that it leans on.
    [[nodiscard]] bool is_blocked(const Barrier<N, T>& barrier, const Twist<N, T>& velocity) const {
        const ContactGraph<N, T>& graph = step_.world.tracker.graph();
        bool blocked = false;
        const auto visit = [&](std::uint32_t collider, const ContactPair<T>& pair) {
            if (!pair.allowed || step_.row_at(pair.partner_of(collider)) == row_) return;
            const T time = (step_.time_step - time_) * T(pair.ends[0] == collider ? 1 : -1);
            BodyFrames<N, T>(step_).for_each_manifold(collider, pair, [&](const Manifold<N, T>& manifold) {
                for (const ManifoldPoint<N, T>& p : manifold.points) {
                    const T approach = math::dot(velocity.at(p.point - barrier.center), manifold.normal) * time;
                    blocked = blocked || approach + math::min(p.depth, T(0)) > step_.flight(barrier.row).slop;
                }
            });
        };
        step_.bodies.for_each_collider(step_.body(barrier.row), [&](std::uint32_t collider) {
            graph.for_each_of(collider, [&](std::uint32_t slot) { visit(collider, graph[slot]); });
        });
        return blocked;
    }

    /// A body that cannot give way takes the blow, but keeps to its path until the next step, which solves all its
    /// contacts together.
    void deflect(Barrier<N, T> barrier, Twist<N, T> velocity) const {
        if (barrier.frame) {
            const Pose<N, T> back = body_frame(barrier).inverse();
            barrier.carry(back);
            velocity = turned(back.rotation, velocity);
        }
        Flight<N, T>& struck = step_.flight(barrier.row);
        step_.bodies.wake(struck.slot);
        struck.is_held = struck.is_held || is_blocked(barrier, velocity);
        if (struck.is_held) {
            struck.velocity = velocity;
            return;
        }
        SolverBody<N, T>& body = step_.body(barrier.row);
        body.body.pose = step_.bodies.body_pose(body, barrier.collider, barrier.pose);
        const Vec<N, T> gain = struck.is_loaded ? Vec<N, T>{} : struck.acceleration * (step_.time_step - time_);
        struck.path = {velocity.linear + gain * half<T>, velocity.angular};
        struck.velocity = {velocity.linear + gain, velocity.angular};
        struck.time = time_;
        struck.needs_sweep = true;
    }

    const StepState<N, T>& step_;
    CheckpointScratch<N, T>& scratch_;
    std::uint32_t row_;
    BodyState<N, T> state_;
    T time_;
    const std::optional<Passage<N, T>>& passage_;
    mutable ImpulseProblem<N, T> problem_{};
};

}  // namespace GRAZE_NAMESPACE::detail
