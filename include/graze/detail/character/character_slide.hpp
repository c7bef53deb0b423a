#pragma once

// Collide and slide (Fauerby, "Improved Collision Detection and Response", 2003). Every change of a character's
// position is a cast, even the way out of an overlap, so it never crosses a surface.

#include <graze/detail/character/footing.hpp>
#include <graze/detail/character/slide_planes.hpp>
#include <tuple>

namespace GRAZE_NAMESPACE::detail {

enum class Leg : std::uint8_t {
    Free,    ///< Slides along everything.
    Rise,    ///< The same, and slips past corners.
    Walk,    ///< Goes up ground without losing speed, and takes what is steeper for an upright wall.
    Fall,    ///< Ends on ground.
    Escape,  ///< Slides further, to get as far in the wanted direction.
};

/// A path that the character may have gone.
template <int N, Scalar T>
struct CharacterPath {
    Vec<N, T> position{};
    std::optional<WorldHit<N, T>> ground{};
    std::optional<WorldHit<N, T>> obstacle{};  ///< What its last walk met that was too steep.
    T missing_skin{};                          ///< How much too near the ground it is.
    InlineVector<WorldHit<N, T>, CharacterStep<N, T>::max_hits> hits{};

    /// In place, since a path takes a kilobyte of stack.
    void restart(const Vec<N, T>& start, std::span<const WorldHit<N, T>> earlier_hits) {
        position = start;
        ground = obstacle = std::nullopt;
        missing_skin = T(0);
        hits.clear();
        for (const WorldHit<N, T>& hit : earlier_hits) hits.push_back(hit);
    }

    void note(const WorldHit<N, T>& hit) {
        constexpr T cos_same_surface = constant<T>(0.999);  // About 2.5 degrees: one wall is reported once.
        const auto is_same = [&](const WorldHit<N, T>& known) {
            return known.collider == hit.collider && known.part == hit.part &&
                   math::dot(known.normal, hit.normal) > cos_same_surface;
        };
        if (!hits.full() && std::none_of(hits.begin(), hits.end(), is_same)) hits.push_back(hit);
    }
};

template <int N, Scalar T>
class CharacterSlide {
public:
    using V = Vec<N, T>;
    using Path = CharacterPath<N, T>;

    CharacterSlide(CharacterProbe<N, T>& probe, const CharacterOptions<N, T>& options)
        : probe_(probe),
          footing_(probe, options.step_height),
          up_(probe.shape().up),
          skin_(probe.shape().skin),
          corner_correction_(options.corner_correction) {}

    [[nodiscard]] CharacterProbe<N, T>& probe() const { return probe_; }
    [[nodiscard]] const Footing<N, T>& footing() const { return footing_; }

    /// Ground that is no further beneath it than this is what it stands on.
    [[nodiscard]] T foothold() const { return skin_ * T(2) + probe_.shape().rounding * T(16); }

    void run(Path& path, const V& wish, Leg leg) const { run(path, wish, leg, {skin_, sidestep_for(path, leg)}); }

    GRAZE_NOINLINE void run(Path& path, V wish, Leg leg, CastRules<T> rules) const {
        SlidePlanes<N, T> planes;
        path.ground.reset();
        if (leg == Leg::Walk) path.obstacle.reset();
        V motion = wish;
        for (std::size_t round = 0; round < planes.capacity && motion != V{}; ++round) {
            const std::optional<Touch> touch = probe_.cast(path.position, motion, rules);
            path.position = touch ? touch->position : path.position + motion;
            if (!touch) return;
            const WorldHit<N, T>& hit = touch->hit;
            wish *= T(1) - hit.t;
            motion *= T(1) - hit.t;
            std::optional<V> past = way_past(path, *touch, motion, leg, rules, skin_);
            if (!past && skin_ > T(0)) past = way_past(path, *touch, motion, leg, rules, T(0));
            if (past) {
                const T left = slip(path, *past, leg == Leg::Walk ? length_across(motion) : math::length(motion),
                                    touch->tolerance);
                wish *= left;
                motion *= left;
                continue;
            }
            if (leg == Leg::Fall && land(path, *touch)) return;
            path.note(hit);

            const V normal = leg == Leg::Walk ? plane_for_walking(path, hit, wish) : hit.normal;
            if (math::max_abs(wish) <= tolerance::length(probe_.shape().width) / T(64)) return;
            planes.add(normal);
            motion = scaled_for(leg, planes.clip(wish), wish);
            // Wedged between a ramp and a ceiling, it may be short of the top by no more than its skin.
            if (rules.sidestep == Sidestep::AtWalls && leg == Leg::Walk && motion == V{} &&
                probe_.is_level(-hit.normal)) {
                rules.sidestep = Sidestep::Always;
                motion = wish;
            }
            // A gap or a gentle groove between slopes that are too steep is ground too, or there would be no way out.
            if (leg == Leg::Fall && planes.size() > 1 && (motion == V{} || is_gentle(motion))) {
                path.ground = hit;
                path.ground->normal = up_;
                path.missing_skin = T(0);
                return;
            }
        }
    }

    /// Puts it on the ground, if there is any straight below it within `reach`.
    bool snap(Path& path, T reach) const {
        // It drops in place, and is put back if it does not land, since a copy of the hits takes much stack.
        const auto before = std::tuple(path.position, path.ground, path.obstacle, path.missing_skin);
        const std::size_t hit_count = path.hits.size();
        run(path, up_ * -(reach + foothold()), Leg::Fall, {skin_});
        if (path.ground && length_across(path.position - std::get<0>(before)) <= foothold()) return true;
        std::tie(path.position, path.ground, path.obstacle, path.missing_skin) = before;
        path.hits.truncate(hit_count);
        return false;
    }

private:
    using Touch = CharacterTouch<N, T>;

    [[nodiscard]] T length_across(const V& motion) const { return math::length(motion - up_ * math::dot(motion, up_)); }

    [[nodiscard]] bool is_gentle(const V& motion) const {
        return length_across(motion) >= math::length(motion) * probe_.level();
    }

    /// It falls past a corner only by spending the skin that it keeps to a wall.
    [[nodiscard]] static Sidestep sidestep_for(const Path& path, Leg leg) {
        if (leg == Leg::Fall) return path.obstacle ? Sidestep::Always : Sidestep::Never;
        return leg == Leg::Rise || leg == Leg::Walk ? Sidestep::AtWalls : Sidestep::Never;
    }

    /// Where a small shift across its path gets it past a corner, with `spare` room if it can. The skin may always be
    /// spent so.
    [[nodiscard]] std::optional<V> way_past(const Path& path, const Touch& first, const V& motion, Leg leg,
                                            const CastRules<T>& rules, T spare) const {
        constexpr int max_corners = 3;
        T allowed = (leg == Leg::Fall ? skin_ : math::max(skin_, corner_correction_)) + first.tolerance * T(4);
        if (first.sidestep.length > allowed || motion == V{}) return {};
        if (leg == Leg::Fall && math::dot(first.sidestep.direction, path.obstacle->normal) > -half<T>) return {};
        V position = path.position;
        std::optional<Touch> touch = first;
        for (int corner = 0; corner < max_corners && touch->sidestep.length <= allowed; ++corner) {
            const auto [direction, needed] = touch->sidestep;
            const V shift = direction * math::min(math::max(needed, T(0)) + spare, math::max(allowed, skin_));
            const std::optional<Touch> stop = probe_.cast(position, shift, {});
            if (stop && math::length(shift) * stop->hit.t < needed - touch->tolerance * T(2)) return {};
            position = stop ? stop->position : position + shift;
            allowed -= needed;
            touch = probe_.cast(position, motion, rules);
            if (!touch || math::length(motion) * touch->hit.t > touch->tolerance * T(2)) return position;
        }
        return {};
    }

    /// Goes to `past`, and returns the share of its `stride` that is left. Unless corner correction was asked for, the
    /// stride pays for a step aside, which may then take several moves.
    T slip(Path& path, const V& past, T stride, T tolerance) const {
        const V shift = past - path.position;
        const T aside = length_across(shift);
        const T share =
            corner_correction_ > T(0) || aside <= tolerance * T(4) ? T(0) : aside / math::max(stride, aside);
        if (share < T(1)) {
            path.position = past;
            return T(1) - share;
        }
        const V part = shift * (stride / aside);
        const std::optional<Touch> stop = probe_.cast(path.position, part, {});
        path.position = stop ? stop->position : path.position + part;
        return T(0);
    }

    bool land(Path& path, const Touch& touch) const {
        const std::optional<V> normal = footing_.normal_of(touch);
        if (!normal) return false;
        path.ground = touch.hit;
        path.ground->normal = *normal;
        path.note(*path.ground);
        const bool is_too_near = touch.gap < skin_ - touch.tolerance * T(4) && probe_.is_level(touch.hit.normal);
        path.missing_skin = is_too_near ? (skin_ - touch.gap) / math::dot(touch.hit.normal, up_) : T(0);
        return true;
    }

    [[nodiscard]] V plane_for_walking(Path& path, const WorldHit<N, T>& hit, V& wish) const {
        const T rise = math::dot(hit.normal, up_);
        if (probe_.is_level(hit.normal)) {
            wish -= up_ * (math::min(math::dot(wish, hit.normal), T(0)) / rise);
            return hit.normal;
        }
        path.obstacle = hit;
        wish = math::reject(wish, up_);
        return rise > T(0) ? math::normalize(math::reject(hit.normal, up_)) : hit.normal;
    }

    [[nodiscard]] V scaled_for(Leg leg, const V& motion, const V& wish) const {
        if (leg == Leg::Escape && motion != V{}) {
            const T wanted = math::length(wish);
            return motion * (wanted / math::max(math::dot(motion, math::normalize(wish)), wanted / T(16)));
        }
        // A climb that is turned aside must not become a longer stride.
        if (leg == Leg::Walk && length_across(motion) > length_across(wish))
            return motion * (length_across(wish) / length_across(motion));
        return motion;
    }

    CharacterProbe<N, T>& probe_;
    Footing<N, T> footing_;
    V up_;
    T skin_;
    T corner_correction_;
};

}  // namespace GRAZE_NAMESPACE::detail
