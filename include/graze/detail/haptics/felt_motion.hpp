#pragma once

// The pose at which a moving collider is felt, between the scenes that give its true one.
//
// A scene comes once in many steps, and a surface that jumped with each would make a sawtooth of the force. So the
// collider is taken to go on as it last moved, which is dead reckoning. What the next scene shows to be wrong with that
// is made up over one period, so the felt pose never jumps.

#include <graze/detail/convex/cast/rotational_toi.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class FeltMotion {
public:
    /// A collider that has stood still for this many steps is at rest, and not just between two scenes.
    static constexpr T max_steps_per_period = T(128);

    /// `period` is a guess at the time between its moves.
    FeltMotion(const Pose<N, T>& pose, T period) : felt_(pose), known_(pose), move_(pose, pose), period_(period) {}

    [[nodiscard]] const Pose<N, T>& felt() const { return felt_; }
    [[nodiscard]] const Pose<N, T>& known() const { return known_; }
    [[nodiscard]] T period() const { return period_; }

    /// Nothing is left to make up, or to learn from its last move.
    [[nodiscard]] bool is_at_rest() const { return !age_ && felt_ == known_; }

    /// For a collider that has crossed the seam of a wrapped world.
    void shift(const Vec<N, T>& offset) {
        felt_.position += offset;
        known_.position += offset;
    }

    /// One step, in a scene that has the collider at `pose`.
    void advance(const Pose<N, T>& pose, T time_step) {
        if (age_) *age_ += time_step;
        if (pose != known_) note_move(pose, time_step);
        if (age_ && *age_ > period_ * patience && trust_ > T(0)) {
            trust_ = T(0);
            time_to_meet_ = period_;
        }
        if (age_ && *age_ > time_step * max_steps_per_period) age_.reset();

        const Pose<N, T> target = trust_ > T(0) && age_ ? carried(known_, *age_) : known_;
        if (time_to_meet_ <= time_step) felt_ = target;
        else felt_ = Trajectory<N, T>(carried(felt_, time_step), target).at(time_step / time_to_meet_);
        time_to_meet_ = math::max(time_to_meet_ - time_step, T(0));
    }

private:
    /// A scene may be late by a quarter of the period. After that, the collider has stopped.
    static constexpr T patience = constant<T>(1.25);

    [[nodiscard]] Pose<N, T> carried(const Pose<N, T>& pose, T time) const {
        if (trust_ == T(0) || time == T(0)) return pose;
        Trajectory<N, T> onward = move_;
        onward.start = pose;
        return onward.at(trust_ * time / period_);
    }

    void note_move(const Pose<N, T>& pose, T time_step) {
        const Trajectory<N, T> move(known_, pose);
        trust_ = T(0);
        if (age_) {
            // Scenes come at uneven times, though the game's own steps are mostly even.
            const bool is_alike = math::abs(*age_ - period_) < period_ * half<T>;
            period_ = math::max(is_alike ? period_ + (*age_ - period_) / T(8) : *age_, time_step);
            trust_ = math::max(agreement(move.velocity, move_.velocity),
                               agreement(move.angular_velocity, move_.angular_velocity));
        }
        move_ = move;
        known_ = pose;
        age_ = T(0);
        time_to_meet_ = period_;
    }

    /// From 0 to 1. One move alone may be a leap, so only one that the last foretold is expected to go on.
    template <class Move>
    [[nodiscard]] static T agreement(const Move& move, const Move& before) {
        const T length = size_of(move);
        if (length == T(0)) return T(0);
        return math::clamp(along(move / length, before) * T(2), T(0), length) / length;
    }

    [[nodiscard]] static T size_of(T angle) { return math::abs(angle); }
    [[nodiscard]] static T size_of(const Vec<N, T>& vector) { return math::length(vector); }
    [[nodiscard]] static T along(T sign, T angle) { return sign * angle; }
    [[nodiscard]] static T along(const Vec<N, T>& axis, const Vec<N, T>& vector) { return math::dot(axis, vector); }

    Pose<N, T> felt_;
    Pose<N, T> known_;
    Trajectory<N, T> move_;  // The last one.
    T period_;
    std::optional<T> age_{};  // Of the last move.
    T trust_{};               // How much of that move it is expected to make again in each period.
    T time_to_meet_{};
};

}  // namespace GRAZE_NAMESPACE::detail
