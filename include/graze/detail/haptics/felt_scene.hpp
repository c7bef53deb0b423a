#pragma once

// A world as the haptic proxy feels it: the colliders that move near it are at their felt poses.

#include <graze/detail/character/character_ride.hpp>
#include <graze/detail/haptics/felt_motion.hpp>
#include <graze/detail/haptics/proxy_path.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class FeltScene {
public:
    using V = Vec<N, T>;
    using Scene = CharacterScene<N, T>;

    static constexpr std::size_t capacity = 16;

    /// Starts a step. What moves within `zone` of the proxy's `position` is followed from now on.
    void advance(const Scene& scene, const V& position, T zone, T time_step) {
        const Aabb<N, T> box = Aabb<N, T>::around(position, V(zone));
        const MoveClock since = clock_.value_or(scene.clock());
        quiet_time_ = math::min(quiet_time_ + time_step, time_step * FeltMotion<N, T>::max_steps_per_period);
        const T period = math::min(quiet_time_, period_.value_or(time_step * usual_steps_per_period));
        const auto watch = [&](const SeenCollider<N, T>& collider) {
            const T gap = gap_to(collider, position);
            Watched* const known = std::ranges::find(watched_, collider.id, &Watched::id);
            if (known != watched_.end()) {
                known->gap = gap;
                known->is_reported = true;
                return;
            }
            if (make_room(gap))
                watched_.push_back({collider.id, {collider.start.value_or(collider.pose), period}, gap});
        };
        // A world that keeps no moves shows them only as poses that differ from step to step.
        if (scene.moves == nullptr) scene.for_each_near(box, since, watch);
        else if (scene.clock() != since) scene.for_each_moved(box, since + with_slight_moves, watch);
        if (scene.clock() != clock_) quiet_time_ = T(0);
        clock_ = scene.clock();

        std::size_t kept = 0;
        for (Watched& one : watched_) {
            if (follow(scene, one, zone, time_step)) watched_[kept++] = one;
        }
        watched_.truncate(kept);
    }

    /// Calls `visit(id, shift)` for each collider whose felt pose has just changed, with how far it carries `point`.
    void for_each_mover(const Scene& scene, const V& point, const std::invocable<ColliderId, V> auto& visit) const {
        for (const Watched& one : watched_) {
            const Pose<N, T>& felt = one.motion.felt();
            if (one.before != felt) visit(one.id, shift_of_point(beside(scene, point, felt), one.before, felt));
        }
    }

    /// Those of the colliders that may touch a sphere, and that `is_chosen`.
    void search(const Scene& scene, const V& center, T radius, const std::predicate<ColliderId> auto& is_chosen,
                ShapeVisitor<N, T> visit) const {
        T lead(0);
        for (const Watched& one : watched_) {
            const T arm = math::distance(beside(scene, center, one.motion.felt()), one.motion.felt().position) + radius;
            lead = math::max(lead, one.lead + one.lead_angle * arm);
        }
        const Aabb<N, T> box = Aabb<N, T>::around(center, V(math::min(radius + lead, max_separation<T>)));
        scene.for_each_near(with_tolerance(box), UINT64_MAX, [&](const SeenCollider<N, T>& collider) {
            if (is_chosen(collider.id))
                visit(proxy_at(*collider.shape, felt_pose(collider)), collider.id, collider.user);
        });
    }

    /// A point on the felt surface of a collider, in the frame of that.
    [[nodiscard]] V to_local(const Scene& scene, const SeenCollider<N, T>& collider, const V& point) const {
        const Pose<N, T> pose = felt_pose(collider);
        return pose.to_local(beside(scene, point, pose));
    }

private:
    /// Scenes at 60 Hz for a device at 1 kHz, until one has been timed.
    static constexpr T usual_steps_per_period = T(16);

    struct Watched {
        ColliderId id;
        FeltMotion<N, T> motion;
        T gap;                ///< From the proxy to its bounds, when it was last reported.
        Pose<N, T> before{};  ///< Its felt pose a step ago.
        T lead{};             ///< From its true pose to the felt one.
        T lead_angle{};
        bool is_reported = true;  ///< The search of this step has found it.
    };

    /// In a wrapped world, the copy of a point that is nearest to a pose.
    [[nodiscard]] static V beside(const Scene& scene, const V& point, const Pose<N, T>& pose) {
        return scene.nearest_copy ? scene.nearest_copy(point, pose.position) : point;
    }

    [[nodiscard]] static T gap_to(const SeenCollider<N, T>& collider, const V& point) {
        const Aabb<N, T> box = bounds_of(collider.proxy());
        return math::max_abs(point - math::clamp(point, box.min, box.max));
    }

    [[nodiscard]] const Watched* find(ColliderId id) const {
        const Watched* const found = std::ranges::find(watched_, id, &Watched::id);
        return found != watched_.end() ? found : nullptr;
    }

    /// The collider may be any copy of the one that is watched.
    [[nodiscard]] Pose<N, T> felt_pose(const SeenCollider<N, T>& collider) const {
        const Watched* const one = find(collider.id);
        if (one == nullptr) return collider.pose;
        const Pose<N, T>& felt = one->motion.felt();
        return {felt.position + (collider.pose.position - one->motion.known().position), felt.rotation};
    }

    /// The furthest gives way to a nearer one.
    bool make_room(T gap) {
        if (!watched_.full()) return true;
        Watched& furthest = *std::ranges::max_element(watched_, {}, &Watched::gap);
        if (furthest.gap <= gap) return false;
        furthest = watched_.back();
        watched_.pop_back();
        return true;
    }

    /// False if it need not be watched any longer.
    bool follow(const Scene& scene, Watched& one, T zone, T time_step) {
        const std::optional<SeenCollider<N, T>> collider = scene.find(one.id);
        if (!collider) return false;
        FeltMotion<N, T>& motion = one.motion;
        const Pose<N, T>& pose = collider->pose;
        if (scene.nearest_copy) {
            const V known = motion.known().position;
            if (const V copy = beside(scene, known, pose); math::max_abs(copy - known) > zone)
                motion.shift(copy - known);
        }
        const bool has_moved = pose != motion.known();
        // It has left the zone, or was teleported, and so has passed nothing on its way.
        const bool is_reported = std::exchange(one.is_reported, false);
        if (has_moved && !is_reported && scene.moves != nullptr) return false;
        const bool was_moving = !motion.is_at_rest();
        one.before = motion.felt();
        motion.advance(pose, time_step);
        if (has_moved && was_moving) period_ = motion.period();

        const Trajectory<N, T> lead(pose, motion.felt());
        one.lead = math::length(lead.velocity);
        one.lead_angle = lead.rate();
        return is_reported || !motion.is_at_rest() || one.before != pose;
    }

    InlineVector<Watched, capacity> watched_;
    std::optional<MoveClock> clock_{};
    T quiet_time_{};  // Since anything in the world moved.
    std::optional<T> period_{};
};

}  // namespace GRAZE_NAMESPACE::detail
