#pragma once

#include <graze/math/mat.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The volume of a solid, and its first and second moments. Unlike an inertia tensor, this follows any linear map by
/// plain multiplication.
template <int N, Scalar T>
struct Moments {
    T volume{};  ///< The area, in 2D.
    Vec<N, T> center{};
    Mat<N, T> covariance{T(0)};  ///< The mean of (p - center)(p - center)^T over the solid.
};

}  // namespace GRAZE_NAMESPACE::detail
