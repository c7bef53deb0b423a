#pragma once

// Casts one shape against others, part by part, and keeps the first hit. A part that the mover only grazes is no hit,
// and neither is one that lies behind a surface on which the mover starts, so internal edges do not stop it.

#include <graze/detail/composite/one_way_casts.hpp>
#include <graze/detail/composite/part_contacts.hpp>
#include <graze/detail/composite/part_raycast.hpp>
#include <graze/detail/composite/support_planes.hpp>
#include <graze/detail/convex/cast/grazing.hpp>
#include <graze/queries/options.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The hit of a shape that starts overlapping, or that starts in contact and pushes on.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Hit<N, T> hit_at_start(const PartSeparation<N, T>& contact) {
    Hit<N, T> hit{
        {}, T(0), contact.point_b, -contact.normal, contact.depth(T(0)), contact.distance < -contact.tolerance};
    set_parts(hit, contact.label_a, contact.label_b);
    return hit;
}

/// Whether the first contact of two convex proxies blocks the motion. `a` has been grown by the skin, and the hit's
/// depth becomes that of the shapes themselves.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY bool blocks(const ConvexProxy<N, T>& a, const Polar<N, T>& travel,
                                         const ConvexProxy<N, T>& b, const SweepOptions<T>& options,
                                         CastHit<N, T>& cast) {
    const bool overlaps = cast.t == T(0) && cast.depth - options.skin > cast.tolerance;
    if (!overlaps || options.allow_escape) {
        const bool pushes = travel.length > T(0) && -math::dot(cast.normal, travel.direction) > tolerance::length(T(2));
        if (cast.overlaps() ? !pushes : !goes_deeper(a, travel, b, cast)) return false;
    }
    cast.depth = overlaps ? cast.depth - options.skin : T(0);
    return true;
}

template <int N, Scalar T>
[[nodiscard]] Hit<N, T> blocked_hit(const ConvexProxy<N, T>& target, const CastHit<N, T>& cast) {
    Hit<N, T> hit = hit_on(target, cast);
    hit.depth = cast.depth;
    hit.started_inside = cast.depth > T(0);
    return hit;
}

/// Sweeps one proxy against any number of others, part by part, and keeps the first hit.
template <int N, Scalar T>
class GRAZE_OWN_COPY PartSweep {
public:
    PartSweep(const ShapeProxy<N, T>& mover, const Vec<N, T>& translation, const SweepOptions<T>& options)
        : mover_(mover), translation_(translation), travel_(Polar<N, T>::of(translation)), options_(options) {}

    /// Whether `collect_initial_contacts` must see every target first.
    [[nodiscard]] bool needs_initial_contacts() const { return options_.allow_escape || options_.skin > T(0); }

    /// Finds the planes that the mover rests on. True if it pushes into one, which is then the hit. A plane that is
    /// more than a quarter of its width deep could hide real obstacles, and hides nothing.
    bool collect_initial_contacts(const ShapeProxy<N, T>& target) {
        improved_ = false;
        const T max_support_depth = math::min_component(bounds_of(mover_).half_extents()) * half<T>;
        for_each_part_contact(mover_, target, options_.skin, Merging::AtStart, [&](const PartContact<N, T>& contact) {
            const PartSeparation<N, T>& at = contact.separation;
            if (!options_.allow_escape && at.distance < -at.tolerance) return true;
            if (math::dot(at.normal, travel_.direction) <= tolerance::length(T(2)) || travel_.length == T(0)) {
                if (-at.distance <= max_support_depth + at.tolerance) supports_.add(at);
            } else if (at.distance < options_.skin - at.tolerance && !pushed_) {
                pushed_ = hit_at_start(at);
                pushed_->back_face = contact.is_back_of_b;
                improved_ = true;
            }
            return true;
        });
        return improved_;
    }

    /// True if `target` holds the first hit so far.
    bool sweep(const ShapeProxy<N, T>& target) {
        target_ = &target;
        ++target_count_;
        start_.reset();
        has_start_ = is_deep_ = false;
        improved_ = false;
        if (pushed_ && options_.allow_escape) return false;
        search();
        if (is_deep_) {
            // Searching again costs less than a search for contacts within this one would take of the stack.
            find_start();
            search();
        }
        if (improved_ && best_->t > T(0)) take_face_normal(target);
        return improved_ && (!pushed_ || best_->started_inside);
    }

    /// Drops the hit but keeps the initial contacts, for going over the targets again.
    void forget_hit() {
        best_.reset();
        limit_ = T(1);
    }

    [[nodiscard]] const std::optional<Hit<N, T>>& hit() const {
        return pushed_ && !(best_ && best_->started_inside) ? pushed_ : best_;
    }
    [[nodiscard]] T limit() const { return limit_; }

    /// Whether two targets were hit at one time, so that their order may have chosen between them.
    [[nodiscard]] bool has_tie() const { return has_tie_; }

    /// If a part of the mover that has no width went past an edge, how near it may have come; else 0.
    [[nodiscard]] T edge_graze_distance() const { return edge_graze_distance_; }

private:
    /// A point has no face of its own to give the normal on an edge, so it takes the one that a ray would get.
    void take_face_normal(const ShapeProxy<N, T>& target) {
        if (!mover_.is_convex() || mover_.convex.kind != CoreKind::Point || mover_.convex.radius + options_.skin > T(0))
            return;
        const auto seen = raycast_proxy(Ray<N, T>{mover_.convex.origin, translation_, limit_}, target);
        if (seen && seen->t >= best_->t - (limit_ - best_->t) * T(4) && !seen->started_inside)
            best_->normal = seen->normal;
    }

    /// How the whole shapes overlap at the start, if they do. That is not the overlap of whichever parts are found
    /// first.
    void find_start() {
        has_start_ = true;
        const auto deepest = deepest_part_contact(mover_, *target_, T(0));
        if (deepest && deepest->distance < -deepest->tolerance) start_ = deepest;
    }

    void search() {
        search_part_pairs(mover_, *target_, {.kind = SearchKind::Along, .travel = translation_, .limit = limit_},
                          options_.skin, [&](const Part<N, T>& a, const Part<N, T>& b) { return consider(a, b); });
    }

    static bool is_thin(const ConvexProxy<N, T>& proxy, T tolerance) {
        const T thinnest = proxy.kind == CoreKind::Box ? math::min_component(proxy.half_extents) : T(0);
        const bool has_volume = proxy.kind == CoreKind::Hull
                                    ? proxy.hull().rank == N
                                    : proxy.kind > CoreKind::Hull || (N == 2 && proxy.kind == CoreKind::Triangle);
        return !has_volume && proxy.radius + thinnest <= tolerance * T(4);
    }

    /// At the start, a solid's sides do not block from within, nor do those that it hides.
    static bool is_from_outside(const Part<N, T>& a, const Part<N, T>& b, CastHit<N, T>& cast) {
        const auto admitted = [&](const Vec<N, T>& normal) {
            return may_lead_out(a, -normal) && may_lead_out(b, normal);
        };
        if (admitted(cast.normal)) return true;
        // Flat things that lie on each other have no side of their own to go by.
        if (cast.overlaps() || !admitted(-cast.normal) ||
            !is_behind(a.proxy, cast.point, cast.normal, cast.tolerance * T(2)) ||
            !is_behind(b.proxy, cast.point, -cast.normal, cast.tolerance * T(2)))
            return false;
        cast.normal = -cast.normal;
        cast.is_head_on = false;
        return true;
    }

    [[nodiscard]] GRAZE_INLINE bool passes_one_way(const Part<N, T>& a, const Part<N, T>& b, CastHit<N, T> cast) const {
        if (!is_one_way(a) && !is_one_way(b)) return false;
        cast.depth -= options_.skin;
        return !is_one_way_hit<N, T>({mover_, a}, translation_ * cast.t, {*target_, b}, cast);
    }

    T consider(const Part<N, T>& a, const Part<N, T>& b) {
        if (supports_.hide(b.proxy, &a.proxy) || lets_pass(a, b)) return limit_;
        const ConvexProxy<N, T> skinned = grown(a.proxy, options_.skin);
        auto cast = shape_cast(skinned, travel_, b.proxy, limit_);
        if (!cast) return limit_;
        const bool is_deep = cast->t == T(0) && cast->depth - options_.skin > cast->tolerance;
        if (is_deep && !options_.allow_escape && (start_ || !has_start_)) {
            is_deep_ = true;
            if (start_) offer(hit_at_start(*start_), b.proxy, cast->tolerance);
            return stop_search<T>;
        }
        if ((a.interior || b.interior) && !mover_.is_convex() && !target_->is_convex()) return limit_;
        if ((cast->t == T(0) || !supports_.is_empty()) && !is_from_outside(a, b, *cast)) return limit_;
        if (!passes_one_way(a, b, *cast) &&
            blocks(skinned, travel_, b.proxy, {.skin = options_.skin, .allow_escape = true}, *cast)) {
            Hit<N, T> hit = blocked_hit(b.proxy, *cast);
            set_parts(hit, a.label, b.label);
            offer(hit, b.proxy, cast->tolerance);
        } else if (!cast->overlaps() && is_thin(skinned, cast->tolerance)) {
            edge_graze_distance_ = math::max(edge_graze_distance_, cast->tolerance);
        }
        return limit_;
    }

    void offer(const Hit<N, T>& hit, const ConvexProxy<N, T>& part, T tolerance) {
        const T slack = travel_.length > tolerance ? tolerance / travel_.length : T(1);
        // The earlier hit's slack decides, since that is how far the search goes on if it is found first.
        const T tie_slack = best_ && best_->t <= hit.t ? limit_ - best_->t : slack;
        has_tie_ = has_tie_ || (best_ && best_target_ != target_count_ && math::abs(hit.t - best_->t) <= tie_slack);
        const T earliest = best_ ? math::min(hit.t, best_->t) : hit.t;
        if (!best_ || replaces(hit, part, slack, tolerance)) {
            best_ = hit;
            best_target_ = target_count_;
            improved_ = true;
        }
        best_->t = earliest;
        limit_ = math::min(earliest + slack, T(1));
    }

    /// Of two hits at the same time, the one on an internal edge has its part behind the other's plane.
    [[nodiscard]] bool replaces(const Hit<N, T>& hit, const ConvexProxy<N, T>& part, T slack, T tolerance) const {
        if (hit.depth != best_->depth) return hit.depth > best_->depth;
        if (math::abs(hit.t - best_->t) > slack) return hit.t < best_->t;
        if (math::max_abs(hit.normal - best_->normal) <= same_normal_error<T>())
            return improved_ && hit.part < best_->part;
        if (is_behind(part, best_->point, best_->normal, tolerance * T(2))) return false;
        return math::dot(best_->point - hit.point, hit.normal) <= tolerance * T(2);
    }

    const ShapeProxy<N, T>& mover_;
    const ShapeProxy<N, T>* target_ = nullptr;
    Vec<N, T> translation_;
    Polar<N, T> travel_;
    SweepOptions<T> options_;
    SupportPlanes<N, T> supports_;
    std::optional<PartSeparation<N, T>> start_;
    std::optional<Hit<N, T>> pushed_;
    std::optional<Hit<N, T>> best_;
    T limit_{1};
    T edge_graze_distance_{};
    std::uint32_t target_count_ = 0;
    std::uint32_t best_target_ = 0;
    bool has_tie_ = false;
    bool has_start_ = false;
    bool is_deep_ = false;  // Two parts overlap at the start.
    bool improved_ = false;
};

}  // namespace GRAZE_NAMESPACE::detail
