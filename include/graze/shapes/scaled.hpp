#pragma once

#include <graze/detail/proxy/mass.hpp>
#include <graze/detail/proxy/parts.hpp>
#include <graze/detail/proxy/proxy_checksum.hpp>
#include <graze/detail/proxy/validation.hpp>
#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

/// A shape stretched about the origin, by a factor for each axis. A negative factor mirrors it.
template <Shape S>
struct Scaled {
    S shape;
    VecOf<S> scale{ScalarOf<S>(1)};
};

/// Keeps a copy of the shape, which shares its geometry, or borrows a `std::cref`.
template <Shape S>
[[nodiscard]] Scaled<S> scaled(const S& shape, const VecOf<S>& scale) {
    return {.shape = shape, .scale = scale};
}

template <Shape S>
[[nodiscard]] Scaled<S> scaled(const S& shape, ScalarOf<S> scale) {
    return {.shape = shape, .scale = VecOf<S>(scale)};
}

namespace detail {

/// Describes a shape with its radius taken in, so that the radius can be stretched with the rest.
template <Shape S, int N = dimension_of<S>, Scalar T = ScalarOf<S>>
struct GRAZE_OWN_COPY Unrounded {
    static ShapeProxy<N, T> inner(const void* shape) { return proxy_of(*static_cast<const S*>(shape)); }
    static Moments<N, T> moments(const void* shape) { return proxy_moments(inner(shape)); }

    static std::optional<ShapeError> inner_error(const void* shape) { return find_shape_error(inner(shape)); }

    // These two are from the proxy's origin, so that a far shape loses no precision.
    static Vec<N, T> support(const void* shape, const Vec<N, T>& direction) {
        const ConvexProxy<N, T> proxy = inner(shape).convex;
        return core_support(proxy, direction) + direction * proxy.radius;
    }

    static Moments<N, T> convex_moments(const void* shape) {
        ConvexProxy<N, T> proxy = inner(shape).convex;
        proxy.origin = {};
        return moments_of(proxy);
    }

    static constexpr SupportOps<N, T> convex_ops{
        .support = support, .moments = convex_moments, .find_shape_error = inner_error};

    static constexpr CompositeOps<N, T> parts_ops{
        .bounds = [](const void* shape) { return bounds_of(inner(shape)); },
        .search = [](const void* shape, const PartSearch<N, T>& search,
                     PartVisitor<N, T> visit) { search_parts(inner(shape), search, visit); },
        .moments = moments,
        .encloses = [](const void* shape, const Vec<N, T>& point) { return encloses(inner(shape), point); },
        .find_shape_error = inner_error,
        .checksum = [](const void* shape) { return proxy_checksum(inner(shape)); }};

    static ConvexProxy<N, T> of(const S& shape, const ConvexProxy<N, T>& proxy) {
        return ConvexProxy<N, T>::curved(&shape, convex_ops, proxy.origin);
    }

    static ShapeProxy<N, T> of(const S& shape, const ShapeProxy<N, T>& proxy) {
        if (proxy.is_convex()) return of(shape, proxy.convex);
        return CompositeProxy<N, T>{
            .shape = &shape, .ops = &parts_ops, .depth = proxy.composite.depth, .solid = proxy.composite.solid};
    }
};

/// A sharp box that is stretched along its own axes is still a box, and keeps the fast paths of one.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool stays_a_box(const ConvexProxy<N, T>& proxy) {
    return proxy.kind == CoreKind::Box && proxy.rigid && proxy.radius == T(0) && proxy.axes == Mat<N, T>(T(1));
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool stays_a_box(const ShapeProxy<N, T>& proxy) {
    return proxy.is_convex() && stays_a_box(proxy.convex);
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE ConvexProxy<N, T> stretched_box(const ConvexProxy<N, T>& box,
                                                           const Placement<N, T>& scaling) {
    return ConvexProxy<N, T>::box(scaling.to_world(box.origin), box.axes,
                                  math::multiply(math::abs(scaling.linear), box.half_extents));
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE ShapeProxy<N, T> stretched_box(const ShapeProxy<N, T>& box, const Placement<N, T>& scaling) {
    return stretched_box(box.convex, scaling);
}

template <Shape S>
struct ShapeTraits<Scaled<S>> : SpaceOf<S> {
    GRAZE_OWN_COPY static auto proxy(const Scaled<S>& outer) {
        const auto scaling = Placement<dimension_of<S>, ScalarOf<S>>::scaling(outer.scale);
        const auto inner = proxy_of(outer.shape);
        if (stays_a_box(inner)) return stretched_box(inner, scaling);
        return moved(can_follow(inner, scaling) ? inner : Unrounded<S>::of(outer.shape, inner), scaling);
    }
};

/// A hull about its own origin, bare or scaled.
template <class S>
concept UnplacedHull = static_kind<S> == CoreKind::Hull &&
                       requires(const S& shape, const PoseOf<S>& pose) { ShapeTraits<S>::proxy_at(shape, pose); };

/// A hull has no radius, and stays a hull under any scale. Knowing that, a query can keep its proxy in registers.
template <Shape S>
    requires UnplacedHull<S>
struct ShapeTraits<Scaled<S>> : SpaceOf<S> {
    static constexpr CoreKind kind = CoreKind::Hull;

    GRAZE_INLINE static auto proxy_at(const Scaled<S>& outer, const PoseOf<S>& pose) {
        const auto factors =
            math::copysign(Placement<dimension_of<S>, ScalarOf<S>>::sizes_of(outer.scale), outer.scale);
        auto hull = detail::proxy_at(outer.shape, pose);
        hull.axes = generate<decltype(hull.axes)>(
            [&](int axis) GRAZE_INLINE_LAMBDA { return at(hull.axes, axis) * at(factors, axis); });
        hull.rigid = hull.rigid && outer.scale == VecOf<S>(ScalarOf<S>(1));
        return hull;
    }

    GRAZE_INLINE static auto proxy(const Scaled<S>& outer) { return proxy_at(outer, {}); }
};

}  // namespace detail
}  // namespace GRAZE_NAMESPACE
