#pragma once

// What the world does to a crowd, before anyone walks. Passengers must not meet each other where they were, and a wall
// must push a whole queue. So each is first carried and pushed as if it were alone. Then whoever has been pushed
// further pushes those in its way, as a wall would.

#include <graze/core/executor.hpp>
#include <graze/detail/character/crowd.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class CrowdRide {
public:
    using V = Vec<N, T>;
    using Member = Character<N, T>;

    CrowdRide(const CrowdWorld<N, T>& world, const Crowd<N, T>& crowd, T time_step)
        : world_(world), crowd_(crowd), time_step_(time_step) {}

    /// It may run on any thread.
    void ride_alone(Member& member) const {
        if (!member.collider || crowd_.all.size() == 1) return;
        world_.with_scene_of(member, [&](const CharacterScene<N, T>& scene) {
            if (is_disturbed(scene, member)) ride(scene, member, alone);
        });
    }

    /// Then their own moves start from where they have come to.
    void pass_on_pushes() const {
        bool has_more = false;
        for (const Member& member : crowd_.all) {
            if (member.notes.has_news) world_.place(member.collider, member.step.position);
            has_more = has_more || member.notes.has_ridden;
        }
        if (!has_more) return;
        constexpr int longest_queue = 64;
        for (int round = 0; round < longest_queue && std::exchange(has_more, false); ++round) {
            for (Member& member : crowd_.all)
                has_more |= std::exchange(member.notes.has_news, false) && push_neighbors(member);
        }
        world_.with_scene({}, [&](const CharacterScene<N, T>& scene) {
            for (Member& member : crowd_.all) note_ride(member, scene.clock());
        });
    }

    /// Adds what the world did to the report of the character's own move.
    static void report(Member& member) {
        const CrowdNotes<N, T>& notes = member.notes;
        CharacterStep<N, T>& step = member.step;
        if (!notes.has_ridden) return;
        step.carried += notes.carried;
        step.turned = notes.turned;
        if (step.grounded && step.ground.collider == notes.state.platform) step.ground_velocity = notes.ground_velocity;
        CharacterPath<N, T> path;
        for (const WorldHit<N, T>& hit : notes.pushes) path.note(hit);
        for (const WorldHit<N, T>& hit : step.hits) path.note(hit);
        step.hits = path.hits;
    }

    /// Once `clip` has turned its velocities by its own move's crossing: the ride's has turned them already.
    static void report_crossing(Member& member) {
        if (member.notes.transform != Pose<N, T>{})
            member.step.transform = carried(member.step.transform, member.notes.transform);
    }

private:
    using Rank = std::array<T, 2>;

    static constexpr Rank alone{unbounded<T>, T(0)};

    [[nodiscard]] static Aabb<N, T> box_at(const Member& member, const V& position) {
        const Aabb<N, T> box = bounds_of(proxy_at(member.shape, Pose<N, T>{.position = position}));
        return box.padded(
            math::max(math::max_component(box.half_extents()) / T(16), member.options.skin.value_or(T(0)) * T(2)));
    }

    /// Whether its platform has moved, or anything near it that is not of the crowd.
    [[nodiscard]] bool is_disturbed(const CharacterScene<N, T>& scene, const Member& member) const {
        const CharacterState<N, T>& state = member.notes.state;
        if (!is_sound(member) || find_refusal<N, T>(proxy_of(member.shape), member.notes.position,
                                                    total_velocity(member) * time_step_, member.options))
            return false;
        const auto platform = state.riding ? scene.find(state.platform) : std::nullopt;
        bool is_found = platform && platform->pose != state.platform_pose;
        if (is_found) return true;
        scene.for_each_moved(
            box_at(member, member.notes.position), state.clock,
            [&](const SeenCollider<N, T>& collider) { is_found = is_found || crowd_.find(collider.id) == nullptr; });
        return is_found;
    }

    /// A move of no length, in which it meets of the crowd only its platform and those of at least this rank.
    void ride(const CharacterScene<N, T>& whole, Member& member, const Rank& least) const {
        CrowdNotes<N, T>& notes = member.notes;
        const auto sees = [&](ColliderId id) {
            const Member* const other = crowd_.find(id);
            // The ranks of the others are not read while they are being found.
            return other == nullptr || (notes.state.riding && id == notes.state.platform) ||
                   (least != alone && other->notes.rank >= least);
        };
        const auto with_view = [&](const Observer<N, T>& observer, SceneUser<N, T> use) {
            whole.with_view(observer, [&](const CharacterScene<N, T>& view) { with_chosen(view, sees, use); });
        };
        const V last = member.step.position;
        with_chosen(whole, sees, [&](CharacterScene<N, T> scene) {
            if (scene.with_view) scene.with_view = with_view;
            move_from_notes(scene, member, {}, time_step_);
        });

        const auto platform = notes.state.riding ? whole.find(notes.state.platform) : std::nullopt;
        const V carry = platform ? shift_of_point(notes.position, notes.state.platform_pose, platform->pose) : V{};
        notes.has_ridden = true;
        const V shift = shift_of(member);
        notes.rank = {math::distance(shift, carry), math::length(shift)};
        notes.has_news = notes.has_news || member.step.position != last;
    }

    static void with_chosen(const CharacterScene<N, T>& whole, ColliderPredicate sees, SceneUser<N, T> use) {
        const auto for_each_near = [&](const Aabb<N, T>& box, MoveClock since, SeenVisitor<N, T> visit) {
            whole.for_each_near(box, since, [&](const SeenCollider<N, T>& collider) {
                if (sees(collider.id)) visit(collider);
            });
        };
        CharacterScene<N, T> scene = whole;
        scene.for_each_near = for_each_near;
        use(scene);
    }

    /// Until it has ridden, its step is that of the call before.
    [[nodiscard]] static V shift_of(const Member& member) {
        if (!member.notes.has_ridden) return {};
        return member.step.position - member.step.transform.to_world(member.notes.position);
    }

    /// True if any has moved.
    bool push_neighbors(const Member& pusher) const {
        InlineVector<Member*, 32> pushed;
        world_.with_scene({.ignore = pusher.collider}, [&](const CharacterScene<N, T>& scene) {
            const V shift = shift_of(pusher);
            const Aabb<N, T> swept =
                box_at(pusher, pusher.step.position).merged(box_at(pusher, pusher.step.position - shift));
            scene.for_each_near(swept, UINT64_MAX, [&](const SeenCollider<N, T>& collider) {
                Member* const other = crowd_.find(collider.id);
                if (other == nullptr || pushed.full() || other->notes.rank[0] == max_separation<T>) return;
                const V relative = shift_of(*other) - shift;
                const Pose<N, T> start{.position = collider.pose.position - relative};
                const bool is_carried = other->notes.state.riding && other->notes.state.platform == pusher.collider;
                if (is_carried ||
                    (other->notes.rank < pusher.notes.rank &&
                     sweep_proxies<N, T>(proxy_at(*collider.shape, start), relative,
                                         proxy_at(pusher.shape, Pose<N, T>{.position = pusher.step.position}), {})))
                    pushed.push_back(other);
            });
        });
        bool has_moved = false;
        for (Member* const other : pushed) {
            world_.with_scene_of(*other, [&](const CharacterScene<N, T>& scene) {
                ride(scene, *other, pusher.notes.rank);
                if (!other->step.stuck) return;
                // With its back to a wall, it stays, and is a wall itself.
                ride(scene, *other, alone);
                other->notes.rank = {max_separation<T>, T(0)};
                other->notes.has_news = true;
            });
            if (!other->notes.has_news) continue;
            // The world remembers only a collider's last move.
            world_.place(other->collider, other->notes.position);
            world_.place(other->collider, other->step.position);
            has_moved = true;
        }
        return has_moved;
    }

    static void note_ride(Member& member, MoveClock now) {
        CrowdNotes<N, T>& notes = member.notes;
        const CharacterStep<N, T>& step = member.step;
        if (notes.has_ridden) {
            notes.position = step.position;
            notes.state = step.state;
            notes.carried = step.carried;
            notes.turned = step.turned;
            notes.transform = step.transform;
            if (turns(step.transform)) {
                member.velocity = step.transform.rotation * member.velocity;
                member.knockback = step.transform.rotation * member.knockback;
            }
            notes.ground_velocity = step.ground_velocity;
            for (const WorldHit<N, T>& hit : step.hits) {
                if (!notes.pushes.full() && (!step.grounded || hit.collider != step.ground.collider))
                    notes.pushes.push_back(hit);
            }
        }
        if (member.collider) notes.state.clock = now;
    }

    const CrowdWorld<N, T>& world_;
    const Crowd<N, T>& crowd_;
    T time_step_;
};

}  // namespace GRAZE_NAMESPACE::detail
