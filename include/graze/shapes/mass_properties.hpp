#pragma once

#include <graze/detail/proxy/mass.hpp>
#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

/// A moment of inertia: a matrix in 3D, a scalar in 2D.
template <int N, class T>
using Inertia = std::conditional_t<N == 2, T, Mat<3, T>>;

template <int N, Scalar T>
struct MassProperties {
    T volume{};  ///< The area, in 2D.
    Vec<N, T> center{};
    Inertia<N, T> inertia{T(0)};  ///< Per unit mass, about `center`.
};

GRAZE_ALIASES(MassProperties);

namespace detail {

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE MassProperties<N, T> mass_properties_of(const Moments<N, T>& moments) {
    if (!(moments.volume > T(0))) return {.center = moments.center};
    const T spread = math::trace(moments.covariance);
    if constexpr (N == 2) return {moments.volume, moments.center, spread};
    else return {moments.volume, moments.center, Mat<3, T>(spread) - moments.covariance};
}

}  // namespace detail

/// For a shape of even density. Volume and inertia are zero for unbounded, open and flat shapes. Rounded polytopes
/// and your own shapes are integrated from their support points, to within 0.5%.
template <Shape S>
[[nodiscard]] GRAZE_OWN_COPY MassProperties<dimension_of<S>, ScalarOf<S>> mass_properties(const S& shape) {
    return detail::mass_properties_of(detail::proxy_moments<dimension_of<S>, ScalarOf<S>>(detail::proxy_of(shape)));
}

}  // namespace GRAZE_NAMESPACE
