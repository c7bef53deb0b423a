#pragma once

// Draws the results of queries. Each function checks everything first, so that a call that fails draws nothing.

#include <graze/detail/debug/pen.hpp>
#include <graze/math/ray.hpp>
#include <graze/queries/results.hpp>
#include <initializer_list>
#include <span>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
[[nodiscard]] std::optional<Error> check_result(const Pen<N, T>& pen, std::initializer_list<VecArg<N, T>> vectors) {
    for (const Vec<N, T>& vector : vectors) {
        if (!math::is_finite(vector)) return Error(ErrorCode::NotFinite, "the result has a NaN or an infinity");
    }
    return pen.find_error();
}

/// Of a `Contact` or a `ManifoldPoint`.
template <int N, Scalar T, class ContactPoint>
void draw_contact_point(const Pen<N, T>& pen, const ContactPoint& contact, const VecArg<N, T>& normal) {
    if (!pen.sees(
            Aabb<N, T>{contact.point_a, contact.point_a}.merged(contact.point_b).padded(pen.options().normal_length)))
        return;
    pen.line(contact.point_a, contact.point_b);
    pen.normal(contact.point, normal);
    pen.point(contact.point_a);
    if (contact.point_b != contact.point_a) pen.point(contact.point_b);
}

template <int N, Scalar T>
std::optional<Error> draw_manifolds(const Pen<N, T>& pen, std::span<const Manifold<N, T>> manifolds) {
    if (const std::optional<Error> error = pen.find_error()) return error;
    for (const Manifold<N, T>& manifold : manifolds) {
        for (const ManifoldPoint<N, T>& p : manifold.points) {
            if (const auto error = check_result(pen, {manifold.normal, p.point, p.point_a, p.point_b})) return error;
        }
    }
    for (const Manifold<N, T>& manifold : manifolds) {
        for (const ManifoldPoint<N, T>& point : manifold.points) draw_contact_point(pen, point, manifold.normal);
    }
    if (!manifolds.empty() && !manifolds[0].empty()) pen.label(manifolds[0].deepest().point);
    return {};
}

template <int N, Scalar T>
std::optional<Error> draw_ray(const Pen<N, T>& pen, const Ray<N, T>& ray, const std::type_identity_t<Hit<N, T>>* hit) {
    if (!math::is_finite(ray.origin) || !math::is_finite(ray.direction) ||
        !math::is_finite(math::min(unbounded<T>, ray.max_t)))
        return Error(ErrorCode::NotFinite, "the ray has a NaN or an infinity");
    if (ray.max_t < T(0)) return Error(ErrorCode::BadArgument, "the ray has a negative max_t");
    if (const auto error = hit != nullptr ? check_result(pen, {hit->point, hit->normal}) : pen.find_error())
        return error;

    if (hit != nullptr) {
        pen.line(ray.origin, hit->point);
        pen.point(hit->point);
        pen.normal(hit->point, hit->normal);
    } else {
        const T in_view = pen.reach() + math::distance(ray.origin, pen.focus().value_or(ray.origin));
        const bool ends = ray.max_t < unbounded<T> && math::is_within(ray.at(ray.max_t), max_coordinate<T>);
        pen.arrow(ray.origin, ends ? ray.at(ray.max_t) : ray.origin + math::normalize(ray.direction) * in_view);
    }
    pen.point(ray.origin);
    pen.label(ray.origin);
    return {};
}

}  // namespace GRAZE_NAMESPACE::detail
