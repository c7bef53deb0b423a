#pragma once

#include <graze/debug/draw.hpp>
#include <graze/spaces/wrapped/wrapped_world.hpp>

namespace GRAZE_NAMESPACE {
namespace detail {

template <int N, Scalar T>
std::optional<Error> draw_world(const Pen<N, T>& pen, const auto& world) {
    if (const std::optional<Error> error = pen.find_error()) return error;
    world.for_each_collider([&](ColliderId id) {
        const ColliderOptions<N, T> collider = world.options(id);
        if (!collider.enabled) return;
        DebugColor color = world.is_sleeping(id) ? palette::sleeper : palette::shape;
        if (collider.motion == Motion::Static) color = palette::scenery;
        if (collider.sensor) color = palette::sensor;
        const AnyShape<N, T>& shape = world.shape(id);
        draw_proxy(pen.for_kind(color), proxy_at(shape, collider.pose), view_of(shape), collider.pose);
    });
    const Pen<N, T> contact_pen = pen.for_kind(palette::contact);
    for (const auto& contact : world.contacts()) {
        for (const Manifold<N, T>& manifold : contact.manifolds) draw_manifolds<N, T>(contact_pen, {&manifold, 1});
    }
    return {};
}

}  // namespace detail

/// A broadphase that shows its structure, as the three of graze do: `for_each_cell(visit)` calls `visit(box, depth)`.
template <class B>
concept CellSource = requires(const B& phase, void (*visit)(const Aabb<B::dimension, typename B::scalar_type>&, int)) {
    phase.for_each_cell(visit);
};

/// The outlines of the cells, cut to the region. Those that then still reach beyond `max_coordinate` are left out.
template <class R, CellSource B>
    requires DebugRenderer<R, B::dimension, typename B::scalar_type>
std::optional<Error> draw_cells(R& renderer, const B& broadphase,
                                const DrawOptions<B::dimension, typename B::scalar_type>& options = {}) {
    using T = typename B::scalar_type;
    using Box = Aabb<B::dimension, T>;
    const detail::Pen<B::dimension, T> pen(renderer, options, detail::palette::cell);
    if (const std::optional<Error> error = pen.find_error()) return error;
    broadphase.for_each_cell([&](const Box& cell, int /*depth*/) {
        const Box shown{.min = math::max(cell.min, options.region.min), .max = math::min(cell.max, options.region.max)};
        if (pen.sees(cell) && math::is_within(shown.min, max_coordinate<T>) &&
            math::is_within(shown.max, max_coordinate<T>))
            detail::outline_box(pen, [&](unsigned bits) { return detail::corner_of(shown, bits); });
    });
    return {};
}

/// All its manifolds.
template <int N, Scalar T, DebugRenderer<N, T> R>
std::optional<Error> draw(R& renderer, const WorldContact<N, T>& contact, const DrawOptions<N, T>& options = {}) {
    return detail::draw_manifolds<N, T>({renderer, options, detail::palette::contact}, contact.manifolds);
}

/// The colliders that are enabled, and then the contacts of the last update. Static colliders are gray, moving ones
/// blue, sleeping ones violet, sensors green and contacts red. There is no label.
template <int N, Scalar T, class Phase, DebugRenderer<N, T> R>
std::optional<Error> draw(R& renderer, const World<N, T, Phase>& world, const DrawOptions<N, T>& options = {}) {
    return detail::draw_world<N, T>({renderer, options, detail::palette::shape}, world);
}

/// Each collider once, at its pose, and each contact where its `a` is.
template <int N, Scalar T, class Phase, DebugRenderer<N, T> R>
std::optional<Error> draw(R& renderer, const WrappedWorld<N, T, Phase>& world, const DrawOptions<N, T>& options = {}) {
    return detail::draw_world<N, T>({renderer, options, detail::palette::shape}, world);
}

}  // namespace GRAZE_NAMESPACE
