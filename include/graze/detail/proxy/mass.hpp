#pragma once

// The volume, centroid and covariance of a proxy, from which its inertia follows (Blow and Binstock, "How to find the
// inertia tensor (or other mass properties) of a 3D solid body represented by a triangle mesh", 2004).

#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/geometry/moments.hpp>
#include <graze/detail/proxy/shape_proxy.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Two solids as one. Where they overlap, the volume counts twice.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Moments<N, T> combined(const Moments<N, T>& a, const Moments<N, T>& b) {
    const T volume = a.volume + b.volume;
    if (volume == T(0)) return a;
    const T fraction = b.volume / volume;
    const Vec<N, T> gap = b.center - a.center;
    return {.volume = volume,
            .center = a.center + gap * fraction,
            .covariance = a.covariance * (T(1) - fraction) + b.covariance * fraction +
                          math::outer_product(gap * fraction, gap * (T(1) - fraction))};
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Moments<N, T> mapped(const Moments<N, T>& moments,
                                                  const std::type_identity_t<Mat<N, T>>& linear,
                                                  const VecArg<N, T>& offset) {
    return {.volume = moments.volume * math::abs(math::determinant(linear)),
            .center = offset + math::multiply(linear, moments.center),
            .covariance = math::multiply(linear, math::multiply(moments.covariance, math::transpose(linear)))};
}

/// A solid of revolution, from its variance along its unit `axis` and across it.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Moments<N, T> axial_moments(T volume, const VecArg<N, T>& center, const VecArg<N, T>& axis,
                                                         T along, T across) {
    return {.volume = volume,
            .center = center,
            .covariance = Mat<N, T>(across) + math::outer_product(axis, axis) * (along - across)};
}

/// Of the capsule of `radius` round the segment from `start` along `edge`: a cylinder, and the two halves of a sphere.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Moments<N, T> capsule_moments(const VecArg<N, T>& start, const VecArg<N, T>& edge,
                                                           T radius) {
    const T length = math::length(edge);
    const T square = radius * radius;
    // Both volumes leave out the factor `section`, so that their ratio survives at any scale.
    const T section = N == 2 ? T(2) * radius : math::pi<T> * square;
    const T sphere = radius * (N == 2 ? math::pi<T> / T(2) : T(4) / T(3));
    if (!(radius > T(0))) return {.center = start + edge * half<T>};

    const T fraction = sphere / (sphere + length);
    const T cap_center = radius * (N == 2 ? T(4) / (T(3) * math::pi<T>) : T(3) / T(8));
    const T sphere_variance = square / T(N + 2);
    const T along = (T(1) - fraction) * length * length / T(12) +
                    fraction * (sphere_variance + length * (length / T(4) + cap_center));
    const T across = (T(1) - fraction) * square / T(N + 1) + fraction * sphere_variance;
    return axial_moments<N, T>(section * (sphere + length), start + edge * half<T>, math::normalize(edge), along,
                               across);
}

/// Of the simplex that the columns of `edges` span from the origin, with the sign of its winding.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Moments<N, T> simplex_moments(const std::type_identity_t<Mat<N, T>>& edges) {
    const Vec<N, T> center = math::multiply(edges, Vec<N, T>(T(1))) / T(N + 1);
    const Mat<N, T> spread = math::multiply(edges, math::transpose(edges)) / T(N + 1);
    return {.volume = math::determinant(edges) / T(N == 2 ? 2 : 6),
            .center = center,
            .covariance = (spread - math::outer_product(center, center)) / T(N + 2)};
}

/// Calls `visit(corners)` for small facets that tile the unit cross-polytope's positive corner, wound outwards.
template <int N, Scalar T>
GRAZE_OWN_COPY void for_each_direction_facet(const auto& visit) {
    constexpr int steps = N == 2 ? 256 : 40;
    const auto corner = [](int i, int j) { return Vec<N, T>(Vec<3, T>(T(steps - i - j), T(i), T(j))); };
    for (int i = 0; i < steps; ++i) {
        if constexpr (N == 2) {
            visit(Mat<2, T>(corner(i, 0), corner(i + 1, 0)));
        } else {
            for (int j = 0; i + j < steps; ++j) {
                visit(Mat<3, T>(corner(i, j), corner(i + 1, j), corner(i, j + 1)));
                if (i + j + 1 < steps) visit(Mat<3, T>(corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)));
            }
        }
    }
}

/// Of the polytope through support points in thousands of directions, for shapes that have no closed form.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Moments<N, T> sampled_moments(const ConvexProxy<N, T>& proxy) {
    const Vec<N, T> center = proxy.origin + core_center(proxy);
    // In units of a quarter of the size, the smallest facet and the whole both fit `Fixed`.
    const T unit = math::max_component(bounds_of(proxy).half_extents()) / T(4);
    if (!(unit > T(0))) return {.center = center};

    Moments<N, T> sums;  // Not yet divided by the volume, and about `center`.
    for (unsigned corner = 0; corner < 1U << N; ++corner) {
        const auto signs = generate<Vec<N, T>>([&](int axis) { return T((corner >> axis & 1U) != 0 ? -1 : 1); });
        const T winding = math::determinant(math::diagonal(signs));
        for_each_direction_facet<N, T>([&](const Mat<N, T>& directions) {
            const Moments<N, T> piece = simplex_moments<N, T>(generate<Mat<N, T>>(
                [&](int i) {  // Adding zero turns -0 into 0, so that neighboring facets get the same corner.
                    return (support(proxy, math::normalize(at(directions, i) * signs + T(0))) - center) / unit;
                }));
            const T volume = piece.volume * winding;
            sums.volume += volume;
            sums.center += piece.center * volume;
            sums.covariance += (piece.covariance + math::outer_product(piece.center, piece.center)) * volume;
        });
    }
    const T flat_volume = tolerance::length(T(64));  // In these units a solid's volume is of that order.
    if (!(sums.volume > flat_volume)) return {.center = center};
    sums.center /= sums.volume;
    sums.covariance = sums.covariance / sums.volume - math::outer_product(sums.center, sums.center);
    return mapped(sums, Mat<N, T>(unit), center);
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Moments<N, T> moments_of(const ConvexProxy<N, T>& proxy) {
    if (proxy.kind == CoreKind::HalfSpace) return {};
    if (proxy.kind == CoreKind::Point) return capsule_moments<N, T>(proxy.origin, Vec<N, T>{}, proxy.radius);
    if (proxy.kind == CoreKind::Segment) return capsule_moments<N, T>(proxy.origin, proxy.axes[0], proxy.radius);
    if (proxy.radius > T(0) || (proxy.kind == CoreKind::Curved && proxy.ops->moments == nullptr)) {
        return sampled_moments(proxy);
    }
    Moments<N, T> local;
    if (proxy.kind == CoreKind::Triangle) {
        if constexpr (N == 3) return {.center = proxy.origin + core_center(proxy)};
        local = simplex_moments<N, T>(proxy.axes);
        return {
            .volume = math::abs(local.volume), .center = proxy.origin + local.center, .covariance = local.covariance};
    }
    if (proxy.kind == CoreKind::Box) {
        local.volume = math::determinant(math::diagonal(proxy.half_extents * T(2)));
        local.covariance = math::diagonal(proxy.half_extents * proxy.half_extents / T(3));
    } else if (proxy.kind == CoreKind::Cylinder) {
        const T square = proxy.half_extents.x * proxy.half_extents.x;
        const T height = at(proxy.half_extents, N - 1) * T(2);
        local = axial_moments<N, T>(math::pi<T> * square * height, {}, math::unit_axis<Vec<N, T>>(N - 1),
                                    height * height / T(12), square / T(4));
    } else {
        local = proxy.kind == CoreKind::Hull ? proxy.hull().moments : proxy.ops->moments(proxy.data);
    }
    return mapped(local, proxy.axes, proxy.origin);
}

/// The rounding of a composite is left out.
template <int N, Scalar T>
[[nodiscard]] Moments<N, T> proxy_moments(const ShapeProxy<N, T>& proxy) {
    if (proxy.is_convex()) return moments_of(proxy.convex);
    const CompositeProxy<N, T>& composite = proxy.composite;
    if (composite.ops->moments == nullptr) return {};
    const Moments<N, T> local = composite.ops->moments(composite.shape);
    return composite.placement ? mapped(local, composite.placement->linear, composite.placement->offset) : local;
}
GRAZE_ENTRY_POINT(proxy_moments);

}  // namespace GRAZE_NAMESPACE::detail
