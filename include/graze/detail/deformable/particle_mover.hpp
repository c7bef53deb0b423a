#pragma once

// Moves a particle through a world by sphere casts: cast, move to the hit, bounce, and cast again for the time left.
// Every change of position is cast, so a particle is never put on the far side of anything.

#include <graze/deformable/particle_options.hpp>
#include <graze/detail/deformable/particle_probe.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A velocity relative to a surface, after a bounce on that.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Vec<N, T> bounced(const Vec<N, T>& velocity, const Vec<N, T>& normal, T restitution,
                                             T friction) {
    const T approach = -math::dot(velocity, normal);
    if (!(approach > T(0))) return velocity;
    const Vec<N, T> tangential = velocity + normal * approach;
    const T speed = math::length(tangential);
    // Coulomb friction: the tangential impulse is at most the coefficient times the normal impulse.
    const T braking = friction * approach * (T(1) + restitution);
    return normal * (approach * restitution) + tangential * (braking < speed ? T(1) - braking / speed : T(0));
}

/// For one thread, and particles in turn.
template <int N, Scalar T>
class ParticleMover {
public:
    using V = Vec<N, T>;

    ParticleMover(const CharacterScene<N, T>& scene, T time_step, const ParticleOptions<N, T>& options)
        : scene_(scene),
          options_(options),
          time_step_(time_step),
          probe_(scene, {options.substep, options.substep_count}, options.radius) {}

    /// True if it met a collider. The last two may be null.
    bool move(V& position, V& velocity, std::optional<WorldHit<N, T>>* first_hit, ImpulseRow<N, T>* impulses) {
        first_hit_ = first_hit;
        impulses_ = impulses;
        // A collider that rotates fast is seen along too crude a chord, so the step is then taken again in slices.
        for (int count = 1;;) {
            start(position, velocity);
            for (int slice = 0; slice < count; ++slice) move_through({slice, count});
            if (count > 1 || probe_.greatest_angle <= max_angle) break;
            while (count < max_slices && T(count) * max_angle < probe_.greatest_angle) ++count;
        }
        position = scene_.wrap ? scene_.wrap(position_) : position_;
        velocity = velocity_;
        return has_met_;
    }

private:
    using Hit = ParticleHit<N, T>;

    /// The chord of this angle stays within 0.2% of its radius from the arc.
    static constexpr T max_angle = constant<T>(0.125);
    static constexpr int max_slices = 16;

    /// After its last bounce, so many legs may keep a particle ahead of colliders that move, before it counts as
    /// crushed.
    static constexpr int escapes_per_round = 4;
    static constexpr int max_rounds = 12;

    /// A crease that is narrower than 7 degrees would squirt a particle out at over eight times its speed.
    static constexpr T min_sine_squared = constant<T>(1.0 / 64);

    GRAZE_INLINE void start(const V& position, const V& velocity) {
        position_ = position;
        velocity_ = velocity;
        has_met_ = false;
        if (first_hit_ != nullptr) first_hit_->reset();
        if (impulses_ != nullptr) impulses_->clear();
    }

    void move_through(TimeSlice slice) {
        slice_ = slice;
        time_ = slice.count == 1 ? time_step_ : time_step_ / T(slice.count);
        probe_.begin(position_, slice);
        ParticleLeg<N, T> leg{.from = position_, .motion = velocity_ * time_, .seeks_overlap = true};
        bool is_hit = probe_.cast(leg, hits_[0]);
        leg.seeks_overlap = false;
        if (is_hit && hits_[0].surface.started_inside) {
            note(hits_[0], leg);
            leg.from += way_out(hits_[0]);
            is_hit = probe_.cast(leg, hits_[0]);
        }
        if (is_hit) follow(leg);
        position_ = leg.from + leg.motion;
    }

    /// From the first hit on. The leg that it leaves is free.
    void follow(ParticleLeg<N, T>& leg) {
        for (int count = 1;; ++count) {
            const Hit& hit = hits_[static_cast<std::size_t>(count - 1) % 2];
            Hit& other = hits_[static_cast<std::size_t>(count) % 2];
            note(hit, leg);
            leg.from += leg.motion * hit.surface.t;
            leg.motion -= leg.motion * hit.surface.t;
            leg.duration = leg.left -= leg.left * hit.surface.t;
            // A lively particle may bounce out of a crease, for as long as it has bounces to spare.
            const bool may_settle = options_.restitution == T(0) || count >= options_.max_bounces - 1;
            const Hit* const before = count > 1 && may_settle && is_crease(other, hit) ? &other : nullptr;
            const int escapes = count - options_.max_bounces;
            if (escapes <= 0) bounce(hit, before);
            if (escapes >= 0 && (!probe_.has_seen_move || leg.passing_size == unbounded<T>)) {
                leg.motion = {};
                return;
            }
            if (escapes < 0) leg.motion = velocity_ * (time_ * leg.left);
            else if (escapes == 0) leg.motion = hit.shift * leg.left;
            if (escapes > 0 && escapes % escapes_per_round == 0) give_way(leg, hit, other, escapes / escapes_per_round);
            else keep_clear(leg, hit, before);
            if (!probe_.cast(leg, other)) return;
        }
    }

    /// It is crushed between two colliders, so one must pass through it. That is the smaller, since a container is
    /// larger than its contents, and never one that is still.
    GRAZE_NOINLINE static void give_way(ParticleLeg<N, T>& leg, const Hit& one, const Hit& other, int round) {
        const auto rank = [](const Hit& hit) { return hit.moves ? hit.collider_size : unbounded<T>; };
        const bool one_holds = rank(one) > rank(other);
        leg.motion = (one_holds ? one : other).shift * leg.left;
        const T smaller = rank(one_holds ? other : one);
        // The sides of one vessel move as one, so riding on either keeps clear of both.
        if (one.shift != other.shift) leg.passing_size = math::max(leg.passing_size, smaller);
        if (round == max_rounds) leg.passing_size = unbounded<T>;
    }

    /// The move out of an overlap. It is cast with half the radius, since in a sharp crease it leads a little into the
    /// other side. From the inside of a solid, the parts of that do not block it.
    GRAZE_NOINLINE V way_out(const Hit& overlap) {
        const WorldHit<N, T>& surface = overlap.surface;
        const bool is_inside = math::dot(overlap.center - surface.point, surface.normal) <= T(0);
        const ParticleLeg<N, T> leg{.from = position_,
                                    .motion = surface.normal * surface.depth,
                                    .duration = T(0),
                                    .is_escape = true,
                                    .ignored = is_inside ? surface.collider : ColliderId{}};
        return probe_.cast(leg, hits_[1]) ? leg.motion * hits_[1].surface.t : leg.motion;
    }

    /// Whether the particle is in a crease so sharp that sliding along one side leads into the other.
    [[nodiscard]] GRAZE_INLINE static bool is_crease(const Hit& before, const Hit& hit) {
        const T cosine = math::dot(before.surface.normal, hit.surface.normal);
        constexpr T at_once = constant<T>(1.0 / 64);
        return cosine < T(0) && T(1) - cosine * cosine > min_sine_squared && hit.surface.t <= at_once;
    }

    /// Leads away from the first surface by 1, and along the second.
    [[nodiscard]] static V out_of_crease(const Hit& before, const Hit& hit) {
        const V across = math::reject(before.surface.normal, hit.surface.normal);
        return across / math::dot(across, across);
    }

    [[nodiscard]] GRAZE_INLINE V velocity_of(const Hit& hit) const {
        // A step of no time pushes a particle aside, but gives it no speed.
        if (!hit.moves || math::max_abs(hit.travel) >= time_ * max_coordinate<T>) return {};
        return hit.travel / time_;
    }

    GRAZE_INLINE void bounce(const Hit& hit, const Hit* before) {
        const V relative = velocity_ - velocity_of(hit);
        const T restitution = before == nullptr ? options_.restitution : T(0);
        const V change = bounced<N, T>(relative, hit.surface.normal, restitution, options_.friction) - relative;
        velocity_ += change;
        give(hit, -change);
        if (before == nullptr) return;
        const T approach = -math::dot(velocity_ - velocity_of(*before), before->surface.normal);
        if (approach <= T(0)) return;
        const V out = out_of_crease(*before, hit) * approach;
        const V by_before = before->surface.normal * (math::dot(out, out) / approach);
        velocity_ += out;
        give(*before, -by_before);
        give(hit, by_before - out);
    }

    /// Makes the leg end clear of the surfaces. Its velocity alone leaves it short by rounding, and by the difference
    /// between shift and travel.
    GRAZE_INLINE static void keep_clear(ParticleLeg<N, T>& leg, const Hit& hit, const Hit* before) {
        const auto depth_in = [&](const Hit& one) {
            return math::max(one.lift - math::dot(leg.motion - one.shift * leg.left, one.surface.normal), T(0));
        };
        leg.motion += hit.surface.normal * depth_in(hit);
        if (before != nullptr) leg.motion += out_of_crease(*before, hit) * depth_in(*before);
    }

    GRAZE_INLINE void note(const Hit& hit, const ParticleLeg<N, T>& leg) {
        if (std::exchange(has_met_, true) || first_hit_ == nullptr) return;
        *first_hit_ = hit.surface;
        (*first_hit_)->t = (T(slice_.index) + (T(1) - leg.left) + leg.left * hit.surface.t) / T(slice_.count);
    }

    GRAZE_INLINE void give(const Hit& hit, const V& change) const {
        if (impulses_ == nullptr) return;
        ParticleImpulse<N, T> given{hit.surface.collider, change * options_.mass, hit.center, velocity_of(hit)};
        if (given.impulse == V{}) return;
        // In a wrapped world it may have met a copy of the collider.
        if (const auto own = scene_.wrap ? scene_.find(given.collider) : std::nullopt)
            given.point += own->pose.position - hit.collider_position;
        add_impulse(*impulses_, given);
    }

    const CharacterScene<N, T>& scene_;
    const ParticleOptions<N, T>& options_;
    T time_step_;
    ParticleProbe<N, T> probe_;

    // Of the present particle.
    V position_{};
    V velocity_{};
    TimeSlice slice_{};
    T time_{};
    bool has_met_ = false;
    std::array<Hit, 2> hits_{};  // The last two.
    std::optional<WorldHit<N, T>>* first_hit_ = nullptr;
    ImpulseRow<N, T>* impulses_ = nullptr;
};

}  // namespace GRAZE_NAMESPACE::detail
