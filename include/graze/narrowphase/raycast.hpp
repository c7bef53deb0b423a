#pragma once

#include <graze/narrowphase/composite/faces_at.hpp>
#include <graze/narrowphase/convex/ray_forms.hpp>
#include <graze/narrowphase/pair_query.hpp>

namespace graze {
namespace detail {

template <int N, Scalar T>
[[nodiscard]] Hit<N, T> hit_on(const ConvexForm<N, T>& target, const CastHit<N, T>& touch) {
    return {{}, touch.t, touch.point, touch.normal, T(0), false, math::dot(front_normal(target), touch.normal) < T(0)};
}

template <int N, Scalar T>
[[nodiscard]] bool is_castable(const Ray<N, T>& ray) {
    // An infinite `max_t` is as good as the largest.
    return math::is_finite(ray.origin) && math::is_finite(ray.direction) &&
           math::is_finite(math::min(unbounded<T>, ray.max_t)) && ray.max_t >= T(0);
}

template <int N, Scalar T>
[[nodiscard]] std::optional<Hit<N, T>> raycast_form(const Ray<N, T>& ray, const ConvexForm<N, T>& form) {
    const Polar<N, T> travel = Polar<N, T>::of(ray.direction);
    auto touch = ray_touch(ray, travel, form);
    if (!touch) return {};
    // Only the cast of a moving point has a tolerance. On an edge its normal is any that separates, but a face's is
    // wanted.
    if (touch->tolerance > T(0) && touch->t > T(0)) {
        const auto faces_ray = [&](const Vec<N, T>& normal) {
            return math::dot(normal, travel.direction) < constant<T>(-0.001);
        };
        const Vec<N, T> face =
            first_face_at(form, touch->point, touch->normal, -travel.direction, touch->tolerance, faces_ray);
        if (face != Vec<N, T>{}) touch->normal = face;
    }
    Hit<N, T> hit = hit_on(form, *touch);
    if (touch->t == T(0)) {
        hit.point = ray.origin;
        hit.depth = math::max(touch->depth, T(0));
        hit.started_inside = true;
    }
    return hit;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE std::optional<Hit<N, T>> hit_on_part(const Ray<N, T>& ray,
                                                                const std::optional<PartHit<N, T>>& found) {
    // Filled in place: copying a hit that was just written stalls the processor.
    std::optional<Hit<N, T>> hit;
    if (!found) return hit;
    set_parts(hit.emplace(), {}, {found->part, found->material});
    hit->t = found->t;
    hit->point = ray.at(found->t);
    hit->normal = found->normal;
    hit->started_inside = found->t == T(0);
    hit->back_face = found->back_face;
    return hit;
}

/// By the composite's own ray test, in its own frame.
template <int N, Scalar T>
[[nodiscard]] std::optional<Hit<N, T>> raycast_natively(const Ray<N, T>& ray, const CompositeForm<N, T>& form) {
    if (!form.placement) return hit_on_part(ray, form.ops->raycast(form.shape, ray));
    const Placement<N, T>& placement = *form.placement;
    auto found = form.ops->raycast(
        form.shape, {placement.to_local(ray.origin), math::multiply(placement.inverse, ray.direction), ray.max_t});
    if (found) found->normal = placement.normal_to_world(found->normal);
    return hit_on_part(ray, found);
}

/// How much later than `t` a hit may be and still be at the same place, but for rounding.
template <int N, Scalar T>
[[nodiscard]] T tie_slack(const Ray<N, T>& ray, T t) {
    const T speed = math::max(math::max_abs(ray.direction), tolerance::resolution<T>);
    return T(4) *
           (tolerance::length(t) + math::min(tolerance::length(math::max_abs(ray.origin)) / speed, max_coordinate<T>));
}

/// Of two hits at one place on a seam, the one on a hidden side has its part behind the other's plane.
template <int N, Scalar T>
[[nodiscard]] bool is_on_hidden_side(const ConvexForm<N, T>& part, const Hit<N, T>& hit, const Hit<N, T>& other) {
    const T tolerance = T(4) * tolerance::placement(rough_size(part), math::max_abs(other.point));
    return math::dot(hit.normal, other.normal) < constant<T>(0.9999) &&
           is_behind(part, other.point, other.normal, tolerance);
}

/// For a hit on a side that a solid hides: the open face that meets it there, if the ray faces one.
template <int N, Scalar T>
[[nodiscard]] Vec<N, T> exposed_normal(const Part<N, T>& part, const Hit<N, T>& hit, const Ray<N, T>& ray) {
    const T tolerance =
        T(4) * tolerance::placement(rough_size(part.form), math::max_abs(hit.point) + math::max_abs(ray.origin));
    const Vec<N, T> back = math::normalize(-ray.direction);
    const Vec<N, T> face = first_face_at(part.form, hit.point, back, back, tolerance, [&](const Vec<N, T>& normal) {
        return math::dot(normal, back) > T(0) && part.admits(normal);
    });
    return face != Vec<N, T>{} ? face : hit.normal;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE std::optional<Hit<N, T>> raycast_parts(Ray<N, T> ray, const Form<N, T>& form) {
    std::optional<Hit<N, T>> best;
    bool best_is_interior = false;
    ConvexForm<N, T> best_part;
    PartSearch<N, T> search = along(with_tolerance(Aabb<N, T>{ray.origin, ray.origin}), ray.direction, ray.max_t);
    search.probe = ray.origin;
    const auto replaces = [&](const Hit<N, T>& hit, const Part<N, T>& part) {
        if (hit.started_inside && best->started_inside)
            return part.interior || (!best_is_interior && hit.part < best->part);
        if (hit.started_inside || best->started_inside || hit.t + tie_slack(ray, hit.t) < best->t)
            return hit.t < best->t;
        const bool is_hidden = is_on_hidden_side(part.form, hit, *best);
        if (best_part.kind != CoreKind::Curved && is_hidden != is_on_hidden_side(best_part, *best, hit))
            return !is_hidden;
        return std::pair(hit.t, hit.part) < std::pair(best->t, best->part);
    };
    search_parts(form, search, [&](const Part<N, T>& part) {
        auto hit = raycast_form(ray, part.form);
        if (hit) set_parts(*hit, {}, part.label);
        if (hit && !hit->started_inside && part.admits && !part.admits(hit->normal))
            hit->normal = exposed_normal(part, *hit, ray);
        if (hit && (!best || replaces(*hit, part))) {
            best = hit;
            best_part = part.form;
            best_is_interior = part.interior;
            ray.max_t = math::min(ray.max_t, hit->t + tie_slack(ray, hit->t));
        }
        return ray.max_t;
    });
    return best;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE std::optional<Hit<N, T>> raycast_form(const Ray<N, T>& ray, const Form<N, T>& form) {
    if (form.is_convex()) return raycast_form(ray, form.convex);
    const bool is_native = form.composite.ops->raycast != nullptr && form.composite.radius == T(0);
    return is_native ? raycast_natively(ray, form.composite) : raycast_parts(ray, form);
}

}  // namespace detail

/// The ray's first point on the shape; `t` is in units of its direction. A ray that starts inside a solid, or on its
/// surface, hits at 0. A ray with a NaN in it hits nothing.
template <Shape S, int N = dimension_of<S>, Scalar T = ScalarOf<S>>
[[nodiscard]] GRAZE_INLINE std::optional<Hit<N, T>> raycast(const Ray<N, T>& ray, const S& shape) {
    using Traits = detail::ShapeTraits<S>;
    if (!detail::is_castable(ray)) return {};
    const Ray<N, T> finite{ray.origin, ray.direction, math::min(ray.max_t, unbounded<T>)};
    if constexpr (requires { Traits::raycast(shape, ray); }) {
        return detail::hit_on_part(ray, Traits::raycast(shape, finite));
    } else if constexpr (detail::require_space<S, N, T>()) {
        const auto form = detail::form_of(shape);
        return detail::is_finite(form) ? detail::raycast_form(finite, form) : std::nullopt;
    } else {
        return {};
    }
}

}  // namespace graze
