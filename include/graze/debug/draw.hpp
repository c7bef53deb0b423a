#pragma once

// Each call returns an error, and draws nothing, for a NaN, a negative size or bad options. You may ignore it.

#include <concepts>
#include <graze/deformable/deformable_mesh.hpp>
#include <graze/detail/debug/draw_proxy.hpp>
#include <graze/detail/debug/draw_results.hpp>
#include <graze/queries/results.hpp>

namespace GRAZE_NAMESPACE {

/// Any shape, your own included. Corners lie on the shape, and only what is curved is approximated.
template <class R, Shape S>
    requires DebugRenderer<R, dimension_of<S>, ScalarOf<S>>
std::optional<Error> draw(R& renderer, const S& shape, const DrawOptions<dimension_of<S>, ScalarOf<S>>& options = {}) {
    return detail::check_and_draw<dimension_of<S>, ScalarOf<S>>({renderer, options, detail::palette::shape},
                                                                detail::proxy_of(shape), detail::view_of(shape));
}

/// Its triangles, without their thickness.
template <Scalar T, DebugRenderer<3, T> R>
std::optional<Error> draw(R& renderer, const DeformableMesh<3, T>& mesh, const DrawOptions<3, T>& options = {}) {
    const detail::Pen<3, T> pen(renderer, options, detail::palette::shape);
    if (const std::optional<Error> error = pen.find_error()) return error;
    const std::span<const Vec<3, T>> vertices = mesh.vertices();
    for (std::uint32_t part = 0; part < mesh.triangle_count(); ++part) {
        const auto [a, b, c] = mesh.triangle(part);
        const auto proxy = detail::ConvexProxy<3, T>::triangle(vertices[a], vertices[b], vertices[c]);
        if (pen.sees(detail::bounds_of(proxy))) detail::draw_triangle(pen, proxy);
    }
    pen.label(detail::bounds_of_points<3, T>(vertices).center());
    return {};
}

/// The point on each shape, the depth between those, and the normal.
template <int N, Scalar T, DebugRenderer<N, T> R>
std::optional<Error> draw(R& renderer, const Contact<N, T>& contact, const DrawOptions<N, T>& options = {}) {
    const detail::Pen<N, T> pen(renderer, options, detail::palette::contact);
    if (const auto error = detail::check_result(pen, {contact.point, contact.normal, contact.point_a, contact.point_b}))
        return error;
    detail::draw_contact_point(pen, contact, contact.normal);
    pen.label(contact.point);
    return {};
}

/// Each point, as a contact.
template <int N, Scalar T, DebugRenderer<N, T> R>
std::optional<Error> draw(R& renderer, const Manifold<N, T>& manifold, const DrawOptions<N, T>& options = {}) {
    return detail::draw_manifolds<N, T>({renderer, options, detail::palette::contact}, {&manifold, 1});
}

/// The nearest points, and the line between them.
template <int N, Scalar T, DebugRenderer<N, T> R>
std::optional<Error> draw(R& renderer, const Distance<N, T>& gap, const DrawOptions<N, T>& options = {}) {
    const detail::Pen<N, T> pen(renderer, options, detail::palette::gap);
    if (const auto error = detail::check_result(pen, {gap.point_a, gap.point_b})) return error;
    pen.line(gap.point_a, gap.point_b);
    pen.point(gap.point_a);
    pen.point(gap.point_b);
    pen.label(math::midpoint(gap.point_a, gap.point_b));
    return {};
}

/// The point and the normal.
template <int N, Scalar T, DebugRenderer<N, T> R>
std::optional<Error> draw(R& renderer, const Hit<N, T>& hit, const DrawOptions<N, T>& options = {}) {
    const detail::Pen<N, T> pen(renderer, options, detail::palette::ray);
    if (const auto error = detail::check_result(pen, {hit.point, hit.normal})) return error;
    pen.point(hit.point);
    pen.normal(hit.point, hit.normal);
    pen.label(hit.point);
    return {};
}

/// A result, if there is one.
template <int N, Scalar T, DebugRenderer<N, T> R, template <int, Scalar> class Found>
    requires std::derived_from<Found<N, T>, PartInfo>
std::optional<Error> draw(R& renderer, const std::optional<Found<N, T>>& found, const DrawOptions<N, T>& options = {}) {
    return found ? graze::draw(renderer, *found, options) : std::nullopt;
}

template <int N, Scalar T, DebugRenderer<N, T> R>
std::optional<Error> draw(R& renderer, const Ray<N, T>& ray, const DrawOptions<N, T>& options = {}) {
    return detail::draw_ray<N, T>({renderer, options, detail::palette::ray}, ray, nullptr);
}

/// A ray as far as what `raycast` returned, and the normal there.
template <int N, Scalar T, DebugRenderer<N, T> R, std::derived_from<Hit<N, T>> H>
std::optional<Error> draw(R& renderer, const Ray<N, T>& ray, const std::optional<H>& hit,
                          const DrawOptions<N, T>& options = {}) {
    return detail::draw_ray<N, T>({renderer, options, detail::palette::ray}, ray, hit ? &*hit : nullptr);
}

}  // namespace GRAZE_NAMESPACE
