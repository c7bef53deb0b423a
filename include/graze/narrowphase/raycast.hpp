#pragma once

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
    const auto touch = ray_touch(ray, Polar<N, T>::of(ray.direction), form);
    if (!touch) return {};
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

template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE std::optional<Hit<N, T>> raycast_parts(Ray<N, T> ray, const Form<N, T>& form) {
    std::optional<Hit<N, T>> best;
    PartSearch<N, T> search = along(with_tolerance(Aabb<N, T>{ray.origin, ray.origin}), ray.direction, ray.max_t);
    search.probe = ray.origin;
    search_parts(form, search, [&](const Part<N, T>& part) {
        auto hit = raycast_form(ray, part.form);
        if (!hit) return ray.max_t;
        const bool ties = best && hit->t == best->t;
        if (!ties || part.interior || (hit->depth == best->depth && part.label.index < best->part)) {
            set_parts(*hit, {}, part.label);
            best = hit;
        }
        return ray.max_t = hit->t;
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
template <int N, Scalar T, Shape S>
[[nodiscard]] GRAZE_INLINE std::optional<Hit<N, T>> raycast(const Ray<N, T>& ray, const S& shape) {
    static_assert(ShapeIn<S, N, T>, "graze: the ray and the shape differ in dimension or scalar");
    if (!detail::is_castable(ray)) return {};
    const Ray<N, T> finite{ray.origin, ray.direction, math::min(ray.max_t, unbounded<T>)};
    using Traits = detail::ShapeTraits<S>;
    if constexpr (requires { Traits::raycast(shape, ray); })
        return detail::hit_on_part(ray, Traits::raycast(shape, finite));
    else return detail::raycast_form(finite, detail::form_of(shape));
}

}  // namespace graze
