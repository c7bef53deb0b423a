#pragma once

#include <graze/detail/debug/pen.hpp>
#include <graze/spaces/curved/shapes.hpp>

namespace GRAZE_NAMESPACE {
namespace detail {

/// Goes along each edge at the radius, and then half round its end. A disc has two edges without length.
template <Curvature K, Scalar T>
void draw_curved_rim(const Pen<3, T>& pen, std::span<const Vec<3, T>> vertices, T radius) {
    using Surface = CurvedSpace<K, T>;
    const int steps = pen.options().circle_segments / 2;
    std::optional<Vec<3, T>> last;
    const auto extend = [&](const CurvedPose<K, T>& walker, T angle) {
        const Vec<3, T> point = Surface::advance(walker.position, walker.turned(angle).heading * radius);
        if (last) pen.line(*last, point);
        last = point;
    };
    const T right = -math::pi<T> * half<T>;
    CurvedPose<K, T> walker{.position = vertices[0]};
    for (std::size_t edge = 0; edge < std::max<std::size_t>(vertices.size(), 2); ++edge) {
        const Vec<3, T>& from = vertices[edge % vertices.size()];
        const Vec<3, T>& to = vertices[(edge + 1) % vertices.size()];
        const Vec<3, T> step = from == to ? Vec<3, T>{} : Surface::difference(from, to);
        const CurvedPose<K, T> start = step == Vec<3, T>{} ? walker.turned(math::pi<T>) : CurvedPose<K, T>{from, step};
        walker = start;
        extend(walker, right);
        for (int i = 1; i <= steps && step != Vec<3, T>{}; ++i)
            extend(walker = start.advanced(step * (T(i) / T(steps))), right);
        for (int i = 1; i <= steps && radius > T(0); ++i) extend(walker, right + math::pi<T> * T(i) / T(steps));
    }
}

}  // namespace detail

/// The outline of a shape of the sphere or the hyperbolic plane, in the 3D coordinates of its points and results.
template <class R, CurvedShape S>
    requires DebugRenderer<R, 3, CurvedScalarOf<S>>
std::optional<Error> draw(R& renderer, const S& shape, const DrawOptions<3, CurvedScalarOf<S>>& options = {}) {
    using T = CurvedScalarOf<S>;
    const detail::Pen<3, T> pen(renderer, options, detail::palette::shape);
    if (const std::optional<Error> error = pen.find_error()) return error;
    if (const Result<S> valid = graze::validated(shape); !valid) return valid.error();
    const auto vertices = detail::CurvedTraits<S>::vertices(shape);
    const T radius = detail::CurvedTraits<S>::radius(shape);
    if (radius == T(0) && vertices.front() == vertices.back()) pen.point(vertices[0]);
    else detail::draw_curved_rim<curvature_of<S>, T>(pen, vertices, radius);
    pen.label(vertices[0]);
    return {};
}

}  // namespace GRAZE_NAMESPACE
