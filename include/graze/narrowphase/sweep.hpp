#pragma once

#include <graze/narrowphase/raycast.hpp>

namespace graze {
namespace detail {

/// The hit of a shape that starts overlapping, or that starts in contact and pushes on.
template <int N, Scalar T>
[[nodiscard]] Hit<N, T> hit_at_start(const PartSeparation<N, T>& contact) {
    Hit<N, T> hit{
        {}, T(0), contact.point_b, -contact.normal, contact.depth(T(0)), contact.distance < -contact.tolerance};
    set_parts(hit, contact.label_a, contact.label_b);
    return hit;
}

/// The first touch of two convex forms that blocks the motion. `a` has been grown by the skin.
template <int N, Scalar T>
[[nodiscard]] std::optional<CastHit<N, T>> blocking_touch(const ConvexForm<N, T>& a, const Polar<N, T>& travel,
                                                          const ConvexForm<N, T>& b, T max_t,
                                                          const SweepOptions<T>& options) {
    auto touch = first_touch(a, travel, b, max_t);
    if (!touch) return {};
    const bool overlaps = touch->t == T(0) && touch->depth - options.skin > touch->tolerance;
    if (!(overlaps && !options.allow_escape)) {
        const bool deep = touch->overlaps();
        const bool pushes =
            travel.length > T(0) && -math::dot(touch->normal, travel.direction) > tolerance::length(T(2));
        if (deep ? !pushes : !goes_deeper(a, travel, b, *touch)) return {};
    }
    touch->depth = overlaps ? touch->depth - options.skin : T(0);
    return touch;
}

template <int N, Scalar T>
[[nodiscard]] std::optional<Hit<N, T>> sweep_forms(const ConvexForm<N, T>& a, const VecArg<N, T>& translation,
                                                   const ConvexForm<N, T>& b, const SweepOptions<T>& options) {
    const auto touch = blocking_touch(grown(a, options.skin), Polar<N, T>::of(translation), b, T(1), options);
    if (!touch) return {};
    Hit<N, T> hit = hit_on(b, *touch);
    hit.depth = touch->depth;
    hit.started_inside = touch->depth > T(0);
    return hit;
}

/// Whether all of a form lies behind the plane through `point`.
template <int N, Scalar T>
[[nodiscard]] bool is_behind(const ConvexForm<N, T>& form, const VecArg<N, T>& point, const VecArg<N, T>& normal,
                             T tolerance) {
    return form.kind != CoreKind::HalfSpace && math::dot(support(form, normal) - point, normal) <= tolerance;
}

/// Sweeps one form against any number of others, part by part, and keeps the first hit.
template <int N, Scalar T>
class PartSweep {
public:
    PartSweep(const Form<N, T>& mover, const Vec<N, T>& translation, const SweepOptions<T>& options)
        : mover_(mover), translation_(translation), travel_(Polar<N, T>::of(translation)), options_(options) {}

    /// Whether `note_rests` must see every target first.
    [[nodiscard]] bool needs_rests() const { return options_.allow_escape || options_.skin > T(0); }

    /// A shape that has sunk into a surface, or is nearer than its skin, would catch on that surface's seams.
    /// So whatever lies behind a plane that it rests on, and does not push into, is left out.
    void note_rests(const Form<N, T>& target) {
        for_each_part_contact(mover_, target, options_.skin, [&](const PartContact<N, T>& contact) {
            const Separation<N, T>& at = contact.separation;
            const bool pushes = math::dot(at.normal, travel_.direction) > tolerance::length(T(2));
            if (!pushes && (options_.allow_escape || at.distance >= -at.tolerance)) rests_.push_back(at);
            return !rests_.full();
        });
    }

    /// True if `target` holds the first hit so far.
    bool sweep(const Form<N, T>& target) {
        improved_ = false;
        search_part_pairs(mover_, target, {.kind = SearchKind::Along, .travel = translation_, .limit = limit_},
                          options_.skin, [&](const Part<N, T>& a, const Part<N, T>& b) { return consider(a, b); });
        if (improved_ && best_->started_inside && !options_.allow_escape) {
            // The way out is that of the whole shape, not of the part that was found first.
            if (const auto deepest = deepest_parts(mover_, target, {})) best_ = hit_at_start(*deepest);
        }
        return improved_;
    }

    [[nodiscard]] const std::optional<Hit<N, T>>& hit() const { return best_; }
    [[nodiscard]] T limit() const { return limit_; }

private:
    T consider(const Part<N, T>& a, const Part<N, T>& b) {
        for (const Separation<N, T>& rest : rests_) {
            const T tolerance = rest.tolerance * T(2);
            if (is_behind(b.form, rest.point_b, -rest.normal, tolerance) &&
                is_behind(a.form, rest.point_a, rest.normal, tolerance))
                return limit_;
        }
        const auto touch = blocking_touch(grown(a.form, options_.skin), travel_, b.form, limit_, options_);
        if (!touch) return limit_;
        // On the way out of a solid, its sides do not block from within.
        const bool from_within = (a.admits && !a.admits(-touch->normal)) || (b.admits && !b.admits(touch->normal));
        if (from_within && options_.allow_escape && (touch->depth > T(0) || !rests_.empty())) return limit_;

        Hit<N, T> hit = hit_on(b.form, *touch);
        hit.depth = touch->depth;
        hit.started_inside = touch->depth > T(0);
        set_parts(hit, a.label, b.label);
        const T slack = travel_.length > touch->tolerance ? touch->tolerance / travel_.length : T(1);
        if (!best_ || replaces(hit, b.form, slack, touch->tolerance)) {
            hit.t = best_ ? math::min(hit.t, best_->t) : hit.t;
            best_ = hit;
            improved_ = true;
        }
        best_->t = math::min(best_->t, hit.t);
        return limit_ = math::min(best_->t + slack, T(1));
    }

    /// Of two hits at the same time, the one on a seam has its part behind the other's plane.
    [[nodiscard]] bool replaces(const Hit<N, T>& hit, const ConvexForm<N, T>& part, T slack, T tolerance) const {
        if (hit.depth != best_->depth) return hit.depth > best_->depth;
        if (math::abs(hit.t - best_->t) > slack) return hit.t < best_->t;
        if (math::max_abs(hit.normal - best_->normal) <= tolerance::length(T(8)))
            return improved_ && hit.part < best_->part;
        if (is_behind(part, best_->point, best_->normal, tolerance * T(2))) return false;
        return math::dot(best_->point - hit.point, hit.normal) <= tolerance * T(2);
    }

    const Form<N, T>& mover_;
    Vec<N, T> translation_;
    Polar<N, T> travel_;
    SweepOptions<T> options_;
    InlineVector<Separation<N, T>, 16> rests_;
    std::optional<Hit<N, T>> best_;
    T limit_{1};
    bool improved_ = false;
};

template <int N, Scalar T>
[[nodiscard]] std::optional<Hit<N, T>> sweep_forms(const Form<N, T>& a, const VecArg<N, T>& translation,
                                                   const Form<N, T>& b, const SweepOptions<T>& options) {
    if (a.is_convex() && b.is_convex()) return sweep_forms(a.convex, translation, b.convex, options);
    PartSweep<N, T> parts(a, translation, options);
    if (parts.needs_rests()) parts.note_rests(b);
    parts.sweep(b);
    return parts.hit();
}

}  // namespace detail

/// Where `a`, moving by `translation`, first runs into `b`; `t` is between 0 and 1. Only motion that goes deeper is
/// blocked, judged part by part, so a shape at rest slides and lifts off. One that starts overlapping hits at 0, with
/// its depth and the way out. A translation with a NaN in it hits nothing.
template <Shape A, Shape B>
[[nodiscard]] std::optional<Hit<dimension_of<A>, ScalarOf<A>>> sweep(const A& a, const VecOf<A>& translation,
                                                                     const B& b,
                                                                     const SweepOptions<ScalarOf<A>>& options = {}) {
    using namespace detail;
    GRAZE_ASSERT(options.skin >= ScalarOf<A>(0), "a skin must not be negative");
    if (!math::is_finite(translation)) return {};
    if constexpr (!require_same_space<A, B>()) return {};
    else if constexpr (ConvexPair<A, B>) return sweep_forms(form_of(a), translation, form_of(b), options);
    else return sweep_forms(FormOf<A>(form_of(a)), translation, FormOf<A>(form_of(b)), options);
}

}  // namespace graze
