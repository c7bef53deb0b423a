#pragma once

// Walks a body that is too fast for its manifolds along its path, leg by leg. Each leg is cast as a translation, and
// turns the body no further than the manifolds at its start look ahead. Where a leg hits something, the body is
// collided and solved there, and then goes on for the rest of the step. A hit is only a reason to look, so one that
// turns out to be none costs time and changes nothing.

#include <graze/detail/solver/checkpoint.hpp>
#include <graze/detail/solver/constraint.hpp>
#include <graze/detail/solver/path_cast.hpp>
#include <graze/detail/solver/sinking.hpp>
#include <graze/detail/solver/swept_body.hpp>
#include <graze/detail/world/footholds.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class BodySweep : SweptBody<N, T> {
    using Base = SweptBody<N, T>;
    using Base::barriers_, Base::body_, Base::colliders_, Base::footholds_, Base::ignored_, Base::meets_bodies_,
        Base::passage_, Base::pose_, Base::row_, Base::step_, Base::time_;
    using Base::center, Base::flight, Base::for_each_near, Base::for_each_pair, Base::frames, Base::go_to, Base::proxy;

public:
    BodySweep(const StepState<N, T>& step, const Barriers<N, T>& barriers, std::uint32_t row, bool meets_bodies)
        : Base(step, barriers, row, meets_bodies),
          path_(flight().path),
          velocity_(flight().velocity),
          is_loaded_(flight().is_loaded),
          is_guarded_(body_.size.is_slender()),
          cast_(flight().skin, flight().slop * T(2)) {}

    /// Whether the body can take its whole step as it is. This changes nothing, and may run on any thread.
    [[nodiscard]] bool is_clear() {
        if (is_pushed_through()) return false;
        rest_on_contacts();
        const Leg leg = survey(step_.time_step - time_);
        return leg.is_empty || (!leg.needs_checkpoint && leg.time == step_.time_step - time_ && !first_hit(leg.time) &&
                                !first_sinking(leg.time, T(1)));
    }

    /// Leaves the body with the pose and velocity that it has at the end of the step.
    void run(CheckpointScratch<N, T>& scratch) {
        if (is_pushed_through()) go_to(body_.start);
        rest_on_contacts();
        std::optional<Found> hit;
        bool is_cut_short = false;
        int count = 0;
        for (; count < max_legs && time_ < step_.time_step; ++count) {
            const T left = step_.time_step - time_;
            // Late legs are no shorter than their share of what is left, so that the step gets done.
            const T shortest = count < max_legs / 2 ? T(0) : left / T(std::max(max_legs * 3 / 4 - count, 1));
            const Leg leg = survey(left);
            T time = math::max(leg.time, shortest);
            if (hit && !can_judge(*hit)) break;
            if (hit || is_cut_short || leg.needs_checkpoint) {
                const T planned = std::exchange(time, stop(scratch, hit, time, shortest));
                is_cut_short = time < planned;
            }
            if (count >= max_legs * 3 / 4) cast_.cast_only_cores();
            hit = first_hit(time);
            if (const std::optional<Found> sinking = first_sinking(time, hit ? hit->t : T(1))) {
                hit = sinking;
                has_sunk_ = true;
            }
            advance(hit ? time * hit->t : time, !hit && time == left);
        }
        Flight<N, T>& own = step_.flight(row_);
        // One that is wedged has got nowhere, and must not gather speed there.
        if (count == max_legs && time_ - own.time < step_.time_step / T(8)) velocity_ = {};
        body_.body.pose = pose_;
        own.velocity = velocity_;
        own.path.linear = (pose_.to_world(body_.body.local_center) - own.center) / step_.time_step;
        own.path.angular = {};
        own.time = step_.time_step;
        own.is_loaded = is_loaded_;
        own.needs_sweep = false;
        if (!passage_) return;
        if (step_.scratch.passages.size() <= row_) step_.scratch.passages.resize(row_ + 1);
        step_.scratch.passages[row_] = passage_;
    }

private:
    static constexpr int max_legs = 48;

    struct Leg {
        T time;  ///< The longest that turns nothing too far.
        bool is_empty = true;
        bool needs_checkpoint = false;
    };

    struct Found : PathHit<N, T> {
        std::uint32_t collider;
        std::uint32_t barrier;
        std::optional<Pose<N, T>> frame;  ///< Of the barrier.
    };

    [[nodiscard]] T swing_speed() const { return body_.size.swing_speed(path_.angular, pose_.rotation); }

    /// Where a body has pierced something thin, the shortest way out may be on through it.
    [[nodiscard]] bool is_pushed_through() const {
        if (flight().push.linear == Vec<N, T>{} || time_ > T(0)) return false;
        BodySweep from_start = *this;
        from_start.go_to(body_.start);
        from_start.path_ = {flight().push.linear / step_.time_step};
        from_start.meets_bodies_ = false;
        from_start.cast_.cast_only_cores();
        const std::optional<Found> hit = from_start.first_hit(step_.time_step);
        return hit && step_.platform_at(hit->barrier) == nullptr && hit->is_outside;
    }

    void rest_on_contacts() {
        if (flight().is_blind || time_ > T(0)) return;
        const ContactGraph<N, T>& graph = step_.world.tracker.graph();
        step_.bodies.for_each_collider(body_, [&](std::uint32_t collider) {
            graph.for_each_of(collider, [&](std::uint32_t slot) {
                const ContactPair<T>& pair = graph[slot];
                const std::uint32_t partner = pair.partner_of(collider);
                if (colliders_[partner].may_be_one_way) add_footholds(colliders_, graph, collider, slot, footholds_);
                if (!pair.allowed || pair.time_of_impact < T(1) || step_.is_dynamic(partner) ||
                    step_.platform_at(partner) != nullptr)
                    return;
                frames().for_each_manifold(collider, pair, [&](const Manifold<N, T>& manifold) {
                    if (-manifold.deepest().depth <= flight().skin + flight().slop * T(2))
                        cast_.rest_on(manifold, T(partner > collider ? 1 : -1));
                });
            });
        });
    }

    [[nodiscard]] Leg survey(T time) {
        Leg leg{time};
        T rate(0);
        for_each_pair(path_.linear * time, T(0),
                      [&](std::uint32_t, const Barrier<N, T>& barrier, const Sighting<N, T>*) {
                          leg.is_empty = false;
                          is_guarded_ = is_guarded_ || colliders_[barrier.collider].may_be_one_way;
                          rate = math::max(rate, angular::length(barrier.velocity.angular));
                      });
        if (leg.is_empty) return leg;
        // A quarter of a radian in a leg keeps each point near the chord that the cast and the manifolds take it for.
        const T swing = swing_speed() + rate * body_.size.reach;
        if (swing * time * T(4) > body_.size.reach) leg.time = body_.size.reach / (swing * T(4));
        const T known = time_ == T(0) && !flight().is_blind ? colliders_[body_.first_collider].look_ahead : T(0);
        const bool is_turning = swing * leg.time > flight().slop * T(2);
        leg.needs_checkpoint = (is_turning && (swing + math::length(path_.linear)) * leg.time > known) ||
                               (flight().is_blind && time_ == T(0));
        return leg;
    }

    [[nodiscard]] std::optional<Found> first_hit(T time) const {
        std::optional<Found> first;
        for_each_pair(path_.linear * time, T(0),
                      [&](std::uint32_t collider, const Barrier<N, T>& barrier, const Sighting<N, T>* sighting) {
                          const Vec<N, T> travel =
                              (path_.linear - barrier.velocity.at(center() - barrier.center)) * time;
                          std::optional<SightedShape<N, T>> sighted;
                          const auto hit = cast_.run(proxy(collider), travel, proxy(barrier, sighting, sighted),
                                                     swing_speed() * time);
                          if (hit && (!first || hit->t < first->t))
                              first = Found{*hit, collider, barrier.collider, barrier.frame};
                      });
        return first;
    }

    [[nodiscard]] SinkGuard<N, T> guard() const { return {body_.size, flight().skin, flight().slop}; }

    /// Where the body has to stop within the fraction `limit` of `time`, or it would get a part through
    /// something.
    [[nodiscard]] GRAZE_NOINLINE std::optional<Found> first_sinking(T time, T limit) const {
        std::optional<Found> first;
        if (!is_guarded_) return first;
        const auto visit = [&](std::uint32_t collider, const Barrier<N, T>& barrier, const Sighting<N, T>* sighting) {
            const auto at = [&](T t) {
                const Pose<N, T> own = pose_after(time * t).first * pose_.inverse();
                if (barrier.velocity == Twist<N, T>{}) return own;
                return displaced(Pose<N, T>{}, barrier.center, barrier.velocity * (time * t)).inverse() * own;
            };
            const Arc<N, T> arc{at, (path_.linear - barrier.velocity.at(center() - barrier.center)) * time,
                                (swing_speed() + angular::length(barrier.velocity.angular) * body_.size.reach) * time};
            std::optional<SightedShape<N, T>> sighted;
            if (const auto hit = guard().first_hit(proxy(collider), arc, proxy(barrier, sighting, sighted), limit)) {
                first = Found{*hit, collider, barrier.collider, barrier.frame};
                limit = hit->t;
            }
        };
        for_each_pair(path_.linear * (time * limit), T(0), visit);
        return first;
    }

    /// The predicate of the world's update has not been asked about a pair that is new. The body then waits for that.
    [[nodiscard]] bool can_judge(const Found& hit) const {
        const ContactTracker<N, T>& tracker = step_.world.tracker;
        return !tracker.was_filtered() || tracker.graph().find(hit.collider, hit.barrier) != no_index;
    }

    /// Collides and solves the body where it is. Returns for how much of `time` that holds.
    [[nodiscard]] T stop(CheckpointScratch<N, T>& scratch, const std::optional<Found>& hit, T time, T shortest) {
        const Vec<N, T> acceleration = is_loaded_ ? Vec<N, T>{} : flight().acceleration;
        const T left = step_.time_step - time_;
        Checkpoint<N, T> checkpoint(step_, scratch, row_, pose_,
                                    {velocity_.linear - acceleration * left, velocity_.angular}, time_, passage_);
        // One that pivots on an end swings the other twice as far as it does about its center.
        const T margin =
            look_ahead_for(body_.size, flight(), T(0)) + math::min(swing_speed() * time * T(2), body_.size.reach);
        bool is_hit_kept = false;
        bool is_hit_dropped = false;
        InlineVector<std::pair<std::uint32_t, std::uint32_t>, 32> seen;
        for_each_pair({}, margin,
                      [&](std::uint32_t collider, const Barrier<N, T>& barrier, const Sighting<N, T>* sighting) {
                          if (std::find(seen.begin(), seen.end(), std::pair(collider, barrier.collider)) != seen.end())
                              return;
                          if (step_.is_dynamic(barrier.collider) && !seen.full())
                              seen.push_back({collider, barrier.collider});
                          std::optional<SightedShape<N, T>> sighted;
                          const std::array proxies{proxy(collider), proxy(barrier, sighting, sighted)};
                          const std::size_t low = collider < barrier.collider ? 0 : 1;
                          const auto add = [&](const Manifold<N, T>& manifold) {
                              const bool is_kept = checkpoint.add(collider, barrier, manifold);
                              const bool is_hit = hit && barrier.collider == hit->barrier &&
                                                  math::abs(math::dot(manifold.normal, hit->normal)) > cos_similar<T>;
                              (is_kept ? is_hit_kept : is_hit_dropped) |= is_hit;
                              return true;
                          };
                          for_each_proxy_manifold<N, T>(proxies[low], proxies[1 - low], {margin}, add);
                          if (!has_sunk_) return;
                          guard().for_each_sunk(proxies[0], proxies[1], [&](Manifold<N, T>& manifold) {
                              if (low != 0) swap_sides(manifold);
                              add(manifold);
                          });
                      });
        if (hit && hit->is_core && !is_hit_dropped) is_hit_dropped = !add_core(checkpoint, *hit);
        if (is_hit_dropped && !is_hit_kept && !ignored_.full()) ignored_.push_back(hit->barrier);

        cast_ = {flight().skin, flight().slop * T(2)};
        footholds_.clear();
        for (const auto& meeting : scratch.meetings) {
            if (colliders_[meeting.barrier.collider].may_be_one_way)
                add_foothold(meeting.manifold, false, T(0), footholds_);
            if (meeting.barrier.row == 0 && meeting.barrier.velocity == Twist<N, T>{})
                cast_.rest_on(meeting.manifold, T(-1));
        }
        checkpoint.close();
        if (has_sunk_) lift(checkpoint);
        checkpoint.bounce(time);
        const Twist<N, T> bounced = checkpoint.velocity();
        checkpoint.velocity().linear += acceleration * left;
        const bool is_held = checkpoint.hold(time, shortest);
        // The mean velocity of a step that has had a blow may lead on into the ground, though the last does not.
        if (checkpoint.report() || has_sunk_) {
            is_loaded_ = is_loaded_ || is_held;
            velocity_ = checkpoint.velocity();
            path_ =
                is_held ? velocity_ : Twist<N, T>{math::midpoint(bounced.linear, velocity_.linear), velocity_.angular};
            body_.time_at_rest = T(0);
        }
        if (hit && hit->is_core && !is_hit_dropped) slide_along(*hit);
        for (const auto& meeting : scratch.meetings) {
            if (step_.flight(meeting.barrier.row).is_held) keep_clear(meeting.barrier, meeting.manifold, time);
        }
        return time_within(margin, scratch, time, shortest);
    }

    /// For how much of `time` the points that were beyond `margin` stay clear. A blow may have set the body spinning.
    [[nodiscard]] T time_within(T margin, const CheckpointScratch<N, T>& scratch, T time, T shortest) const {
        T approach(0);
        for (const auto& meeting : scratch.meetings)
            approach =
                math::max(approach, math::dot(meeting.barrier.velocity.linear - path_.linear, meeting.manifold.normal));
        const T speed = swing_speed() + math::max(approach, swing_speed());
        return swing_speed() * time > flight().slop && speed * time > margin
                   ? math::min(math::max(margin / speed, shortest), time)
                   : time;
    }

    /// Takes the body part of the way out of what it has sunk into, or it would soon have no allowance left.
    GRAZE_NOINLINE void lift(Checkpoint<N, T>& checkpoint) {
        const Twist<N, T> path =
            std::exchange(path_, checkpoint.way_out(guard().allowance()) * (T(1) / step_.time_step));
        const std::optional<Found> sinking = first_sinking(step_.time_step, T(1));
        const T fraction = sinking ? sinking->t : T(1);
        checkpoint.note_move(path_ * (step_.time_step * fraction));
        go_to(pose_after(step_.time_step * fraction).first);
        const Angular<N, T> turn = std::exchange(path_, path).angular * (step_.time_step * fraction);
        carry_spin(turn, path_, checkpoint.velocity());
    }

    /// Takes out what the solve has left of the approach, or the same hit would come again at once.
    void slide_along(const Found& hit) {
        const Barrier<N, T> barrier = barriers_.at(hit.barrier, time_, hit.frame);
        const T approach = math::dot(barrier.velocity.at(center() - barrier.center) - path_.linear, hit.normal);
        path_.linear += hit.normal * math::max(approach, T(0));
    }

    /// For a body that was struck and keeps to its path all the same. `manifold` is from that one.
    void keep_clear(const Barrier<N, T>& barrier, const Manifold<N, T>& manifold, T time) {
        for (const ManifoldPoint<N, T>& p : manifold.points) {
            const T approach = math::dot(barrier.velocity.at(p.point - barrier.center) - path_.at(p.point - center()),
                                         manifold.normal);
            const T gap = math::max(-p.depth, T(0));
            if (gap <= flight().slop * T(2) && approach * time > gap)
                path_.linear += manifold.normal * (approach - gap / time);
        }
    }

    /// Whatever the manifolds say of a body that has sunk this far, its center goes no further.
    [[nodiscard]] bool add_core(Checkpoint<N, T>& checkpoint, const Found& hit) const {
        const Vec<N, T> point = center() - hit.normal * math::dot(center() - hit.point, hit.normal);
        Manifold<N, T> manifold;
        manifold.normal = hit.normal;
        manifold.points.push_back({point, point, point});
        set_parts(manifold, hit.label, {});
        if (hit.collider < hit.barrier) swap_sides(manifold);
        return checkpoint.add(hit.collider, barriers_.at(hit.barrier, time_, hit.frame), manifold);
    }

    void advance(T time, bool is_last) {
        if (body_.is_continuous) note_sensors(time);
        move_on(time);
        time_ = is_last ? step_.time_step : time_ + time;
    }

    /// With the spin that it has then.
    [[nodiscard]] std::pair<Pose<N, T>, Angular<N, T>> pose_after(T time) const {
        const Turned<N, T> turned =
            body_.tumbler.turn(pose_.rotation, path_.angular * time, velocity_.angular, least_free_angle<T>);
        return {displaced(pose_, body_.body.local_center, path_.linear * time, turned.rotation), turned.spin};
    }

    void move_on(T time) {
        const auto [pose, spin] = pose_after(time);
        if constexpr (N == 3) {
            path_.angular =
                path_.angular == velocity_.angular
                    ? spin
                    : body_.tumbler.turn(pose_.rotation, path_.angular * time, path_.angular, least_free_angle<T>).spin;
        }
        go_to(pose);
        velocity_.angular = spin;
    }

    void note_sensors(T time) const {
        const Vec<N, T> travel = path_.linear * time;
        for_each_near(travel, T(0), [&](std::uint32_t collider, std::uint32_t other, const Sighting<N, T>* sighting) {
            const Collider<N, T>& own = colliders_[collider];
            const Collider<N, T>& sensor = colliders_[other];
            if (!sensor.sensor || !own.continuous || own.sensor || !own.enabled || !own.may_pair_with(sensor)) return;
            std::optional<SightedShape<N, T>> sighted;
            if (sighting != nullptr) sighted.emplace(*sighting, sensor.shape, sensor.pose);
            if (sweep_proxies(proxy(collider), travel, sighted ? sighted->proxy() : sensor.proxy(), SweepOptions<T>{}))
                step_.note_touch(std::min(collider, other), std::max(collider, other), {}, time_);
        });
    }

    Twist<N, T> path_;      ///< Its mean velocity over the rest of the step.
    Twist<N, T> velocity_;  ///< At the end of the step.
    bool is_loaded_;
    bool is_guarded_;        ///< It is slender, or has come near one-way tiles.
    bool has_sunk_ = false;  ///< Its guard has stopped it in this step.
    PathCast<N, T> cast_;
};

}  // namespace GRAZE_NAMESPACE::detail
