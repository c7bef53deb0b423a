#pragma once

// Casts a particle against convex parts, and keeps the first hit.
//
// The plane of a facet settles most cases: the path stays clear of it, or the particle comes down inside the facet.
// The rest take conservative advancement. A path counts as a hit only if it sinks in by the slop, a few roundings. So
// a particle that slides on one part passes the internal edge to the next, which it only grazes.

#include <graze/detail/composite/one_way_casts.hpp>
#include <graze/detail/convex/dispatch.hpp>
#include <graze/detail/deformable/particle_facets.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// A particle that rests on a surface, give or take twice the slop, must still have its center clearly in front.
template <Scalar T>
inline constexpr T slops_per_radius = T(4);

/// The least slop against a part of these bounds.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE T slop_against(const Aabb<N, T>& box) {
    return is_bounded(box) ? tolerance::length(math::max_component(box.max - box.min)) : T(0);
}

template <int N, Scalar T>
struct ParticleTouch {
    T t{1};
    Vec<N, T> normal{};  ///< Out of the part.
    T distance{};        ///< From the particle's center to the part, at `t`.
    T lift{};            ///< How far rounding has let it sink in.
    PartLabel label{};
    bool back_face = false;
};

/// One straight path, in the frame of the parts.
template <int N, Scalar T>
class ParticleCast {
public:
    using V = Vec<N, T>;

    /// `rounding` is that of the path itself. Only a hit before `limit` counts.
    ParticleCast(const V& from, const V& motion, T radius, T rounding, T limit)
        : touch{limit}, from_(from), motion_(motion), radius_(radius), rounding_(rounding) {}

    ParticleTouch<N, T> touch;
    bool is_hit = false;
    bool starts_inside = false;  ///< By more than rounding. Such a part blocks only a path that leads deeper.

    /// Tries all faces before any edge, since the first face that is hit rules most edges out.
    GRAZE_INLINE void against(std::span<const FacetBlock<N, T>> blocks) {
        InlineVector<Undecided, max_blocks> undecided;
        for (const FacetBlock<N, T>& block : blocks) by_planes(block, undecided);
        for (const Undecided& open : undecided) {
            for (unsigned lanes = open.lanes & (Lanes<T>::load(open.times.data()) < touch.t).bits(); lanes != 0;) {
                const unsigned lane = pop_lane(lanes);
                if (open.times[lane] < touch.t) advance(*open.block, lane, math::max(open.times[lane], T(0)));
            }
        }
    }

    /// For any part of `whole`.
    void against(const Part<N, T>& part, const ShapeProxy<N, T>& whole) {
        if (part.interior) {
            starts_inside = true;
            return;
        }
        if (lets_pass(part, ConvexProxy<N, T>::point(from_))) return;
        const bool was_inside = starts_inside;
        const T slop = math::max(rounding_, slop_against(bounds_of(part.proxy)));
        const std::optional<ParticleTouch<N, T>> found = advance(part.proxy, slop, T(0));
        if (is_one_way(part)) {
            starts_inside = was_inside;
            if (found && !is_held(part, whole, *found, slop)) return;
        }
        if (found) keep(*found, part.label, false);
    }

    static constexpr std::size_t max_blocks = 8;

private:
    /// Each step of a graze halves the distance that is left. At the cap the cast ends early, never late.
    static constexpr int max_steps = 24;

    /// As in `tolerance::length`.
    static constexpr T tolerance_per_size = T(8) * tolerance::epsilon<T>;

    [[nodiscard]] GRAZE_INLINE T radius_for(T slop) const { return math::max(radius_, slop * slops_per_radius<T>); }

    GRAZE_INLINE void keep(const ParticleTouch<N, T>& found, const PartLabel& label, bool back_face) {
        touch = found;
        touch.label = label;
        touch.back_face = back_face;
        is_hit = true;
    }

    /// Facets that their planes do not settle, each with a time before which the particle does not sink into it. That
    /// is negative if it may start inside.
    struct Undecided {
        const FacetBlock<N, T>* block;
        unsigned lanes;
        std::array<T, lane_count> times;
    };

    GRAZE_INLINE void by_planes(const FacetBlock<N, T>& block, InlineVector<Undecided, max_blocks>& undecided) {
        using L = Lanes<T>;
        const VecLanes<N, T> fronts(block.fronts);
        const L height = dot(VecLanes<N, T>(from_) - block.origins, fronts);
        const LaneMask<T> is_behind = height < T(0);
        const L rise = dot(fronts, motion_);
        const L closing = select(is_behind, rise, -rise);
        const L slop = max(L::load(block.sizes.data()) * tolerance_per_size + tolerance::resolution<T>, rounding_);
        const L gap = abs(height) - L::load(block.thicknesses.data()) - max(slop * slops_per_radius<T>, radius_);
        const LaneMask<T> may_overlap = gap < slop * T(-2);
        const LaneMask<T> sinks = (gap + slop < closing) & (closing > T(0)) & (gap >= slop * T(-2));
        const unsigned seen = block.used() & ~(block.one_sided & is_behind.bits());
        Undecided open{&block, (may_overlap | sinks).bits() & seen, {}};
        if (open.lanes == 0) return;

        const L divisor = select(sinks, closing, T(1));
        const L never = T(2);
        L times = select(sinks & mask_of<T>(seen), min(max(gap, T(0)), divisor) / divisor, never);
        for (L first = horizontal_min(times); first.first() < touch.t; first = horizontal_min(times)) {
            const std::size_t lane = first_lane(times == first);
            const T t = first.first();
            if (block.is_under(lane, from_ - block.origins.get(lane) + motion_ * t)) {
                const bool is_back = (is_behind.bits() >> lane & 1U) != 0;
                const V front = block.fronts.get(lane);
                keep({t, is_back ? -front : front, lane_of(abs(height) - closing * t, lane),
                      math::max(-lane_of(gap, lane), T(0))},
                     block.labels[lane], is_back);
                break;
            }
            times = select(mask_of<T>(1U << lane), never, times);
        }
        select(sinks, min(max(gap + slop * half<T>, T(0)), divisor) / divisor, T(-1)).store(open.times.data());
        undecided.push_back(open);
    }

    GRAZE_NOINLINE void advance(const FacetBlock<N, T>& block, std::size_t lane, T t) {
        const T slop = math::max(rounding_, tolerance::length(block.sizes[lane]));
        const std::optional<ParticleTouch<N, T>> found = advance(block.proxy(lane), slop, t);
        if (found) keep(*found, block.labels[lane], math::dot(found->normal, block.fronts.get(lane)) < T(0));
    }

    /// A convex part lies behind the plane through its closest point, so the particle may always go on to that plane.
    [[nodiscard]] std::optional<ParticleTouch<N, T>> advance(ConvexProxy<N, T> part, T slop, T t) {
        // Near the origin, small steps are not rounded away.
        part.origin -= from_;
        const T radius = radius_for(slop);
        V normal{};
        for (int step = 0;; ++step) {
            const Separation<N, T> nearest =
                closest_features(part, ConvexProxy<N, T>::point(motion_ * t), unbounded<T>, normal);
            normal = nearest.normal;
            const T gap = nearest.distance - radius;
            const T closing = -math::dot(motion_, normal);
            starts_inside = starts_inside || (t == T(0) && gap < slop * T(-2));
            if (closing <= T(0) || gap - closing * (T(1) - t) >= -slop) return {};
            if (gap <= -slop * half<T> || step == max_steps) {
                // Back to where it only touched.
                const T back = -gap >= t * closing ? t : math::max(-gap, T(0)) / closing;
                const T lift = math::clamp(-gap - back * closing, T(0), slop * T(2));
                if (t - back >= touch.t) return {};
                return ParticleTouch<N, T>{t - back, normal, nearest.distance + back * closing, lift};
            }
            if (gap > T(0) && t + gap / closing >= touch.t) return {};
            t += (gap + slop * constant<T>(0.75)) / closing;
        }
    }

    [[nodiscard]] GRAZE_NOINLINE bool is_held(const Part<N, T>& tile, const ShapeProxy<N, T>& whole,
                                              const ParticleTouch<N, T>& found, T slop) const {
        const ShapeProxy<N, T> sphere = ConvexProxy<N, T>::point(from_, radius_for(slop));
        const V shift = motion_ * found.t;
        const T depth = math::max(radius_for(slop) - found.distance - found.lift, T(0));
        return is_one_way_hit<N, T>(
            {sphere, sphere.convex}, shift, {whole, tile},
            {found.t, from_ + shift - found.normal * found.distance, found.normal, depth, slop});
    }

    V from_;
    V motion_;
    T radius_;
    T rounding_;
};

}  // namespace GRAZE_NAMESPACE::detail
