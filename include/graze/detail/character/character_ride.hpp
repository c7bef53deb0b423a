#pragma once

// The part of a move that the world makes: platforms carry the character, what has swept over it pushes it, and it
// leaves what it overlaps.
//
// The colliders are already where they have moved to. So the character is first put where it would be if it had moved
// with one of them, and is cast from there to where it is going. That is its path as seen from that collider.

#include <graze/detail/character/character_slide.hpp>

namespace GRAZE_NAMESPACE::detail {

/// How far a point has moved that is fixed to a collider.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Vec<N, T> shift_of_point(const VecArg<N, T>& point, const Pose<N, T>& then,
                                                      const Pose<N, T>& now) {
    const Vec<N, T> shift = now.position - then.position;
    if (now.rotation == then.rotation) return shift;
    const Vec<N, T> arm = point - then.position;
    return shift + (now.rotation * then.rotation.unrotate(arm) - arm);
}

/// The same for a collider. Of a body, which may spin fast, it is the point of its bounds that is nearest.
template <int N, Scalar T>
[[nodiscard]] Vec<N, T> shift_at(const VecArg<N, T>& point, const SeenCollider<N, T>& collider, const Pose<N, T>& then,
                                 const Pose<N, T>& now) {
    if (!collider.is_dynamic) return shift_of_point(point, then, now);
    const Aabb<N, T> box = bounds_of(proxy_at(*collider.shape, then));
    return shift_of_point(math::clamp(point, box.min, box.max), then, now);
}

template <int N, Scalar T>
class CharacterRide {
public:
    using V = Vec<N, T>;
    using Path = CharacterPath<N, T>;

    explicit CharacterRide(const CharacterSlide<N, T>& slide)
        : slide_(slide), probe_(slide.probe()), shape_(probe_.shape()) {}

    /// `platform` is what it stood on, with its `start`. False if it was pushed into something that did not give way.
    bool follow(Path& path, const std::optional<SeenCollider<N, T>>& platform, MoveClock since) const {
        const V start = path.position;
        Path target{start + (platform ? shift_of(*platform, start) : V{})};
        const auto is_vehicle = [&](const SeenCollider<N, T>& collider) {
            return platform && (collider.id == platform->id || (collider.body != 0 && collider.body == platform->body));
        };
        // One push may drive it across the path of another collider.
        constexpr int max_rounds = 3;
        bool is_settled = false;
        V before_push = target.position;
        for (int round = 0; round < max_rounds && !std::exchange(is_settled, true); ++round) {
            const Aabb<N, T> swept = shape_.box_at(start).merged(shape_.box_at(target.position)).padded(shape_.skin);
            probe_.scene().for_each_moved(swept, since, [&](const SeenCollider<N, T>& collider) {
                const V before = target.position;
                if (!is_vehicle(collider)) push(target, start, collider);
                if (math::max_abs(target.position - before) <= slide_.foothold()) return;
                is_settled = false;
                before_push = before;
            });
        }
        // Two things that close on it have it between them.
        if (!is_settled) target.position = math::midpoint(target.position, before_push);
        if (target.position == start) return true;

        const bool is_pushed = !target.hits.empty();
        const V wanted = target.position;
        const V way_out = is_pushed ? target.hits.back().normal : V{};
        // Nothing pushes it through the vehicle that it is in.
        if (is_pushed && platform && platform->start) {
            push(target, start, *platform, true);
            probe_.scene().for_each_moved(shape_.box_at(start).merged(shape_.box_at(wanted)), since,
                                          [&](const SeenCollider<N, T>& collider) {
                                              if (is_vehicle(collider) && collider.id != platform->id)
                                                  push(target, start, collider, true);
                                          });
        }
        path.hits = target.hits;
        probe_.note_overlaps(start);
        const auto is_other = [&](ColliderId id) { return !platform || !platform->start || id != platform->id; };
        slide_.run(path, target.position - start, is_pushed ? Leg::Escape : Leg::Free,
                   {.gap = shape_.skin, .chosen = is_other, .passes_moved = true});
        return !is_pushed || (is_settled && math::dot(wanted - path.position, way_out) <= slide_.foothold() * T(2));
    }

    /// Leaves what it overlaps. False if it may overlap still.
    bool recover(Path& path) const {
        constexpr int max_rounds = 8;
        for (int round = 0; round < max_rounds; ++round) {
            const std::optional<WorldHit<N, T>> hit = overlap(path.position);
            if (!hit) return true;
            path.note(*hit);
            const V before = path.position;
            // It may use up its skin on the other side.
            const T gap = hit->depth > shape_.skin ? shape_.skin / T(8) : T(0);
            slide_.run(path, hit->normal * (hit->depth + shape_.skin), Leg::Escape, {gap});
            if (math::max_abs(path.position - before) <= shape_.rounding_along(hit->normal)) return false;
        }
        return false;
    }

    [[nodiscard]] std::optional<WorldHit<N, T>> overlap(const V& position) const {
        // A solver lets its bodies rest a little way inside each other, and that must not push the character.
        const T give = shape_.width / T(16);
        return probe_.note_overlaps(position) ? probe_.deepest_overlap(position, give) : std::nullopt;
    }

private:
    [[nodiscard]] V shift_of(const SeenCollider<N, T>& collider, const V& position) const {
        return collider.start ? shift_at(position + shape_.foot, collider, *collider.start, collider.pose) : V{};
    }

    void push(Path& target, const V& start, const SeenCollider<N, T>& collider, bool is_firm = false) const {
        const V from = start + shift_of(collider, start);
        const V motion = target.position - from;
        const Aabb<N, T> bounds = bounds_of(collider.proxy());
        if (motion == V{} ||
            !shape_.box_at(from).merged(shape_.box_at(target.position)).padded(shape_.skin).intersects(bounds))
            return;
        // What comes only a little way in is left as an overlap, which has the better way out. A bullet sweeps no one
        // away.
        const bool is_gentle = !is_firm && (math::length(motion) <= shape_.width / T(4) || shape_.dwarfs(bounds));
        if (is_gentle && !probe_.may_be_one_way(collider)) return;
        const auto is_this = [&](ColliderId id) { return id == collider.id; };
        CastRules<T> rules{.chosen = is_this, .passes_solids = is_gentle};
        // What only comes within its skin does not push it.
        if (!is_gentle && !probe_.cast(from, motion, rules)) return;
        rules.gap = shape_.skin;
        Path pushed{.position = from};
        slide_.run(pushed, motion, Leg::Free, rules);
        if (pushed.hits.empty()) return;
        target.position = pushed.position;
        for (const WorldHit<N, T>& hit : pushed.hits) target.note(hit);
    }

    const CharacterSlide<N, T>& slide_;
    CharacterProbe<N, T>& probe_;
    const CharacterShape<N, T>& shape_;
};

}  // namespace GRAZE_NAMESPACE::detail
