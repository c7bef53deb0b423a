#pragma once

#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

/// Solid in 2D. In 3D it has two sides, and its corners run counterclockwise seen from the front.
template <int N, Scalar T>
struct Triangle {
    Vec<N, T> a{};
    Vec<N, T> b{};
    Vec<N, T> c{};
};

GRAZE_ALIASES(Triangle);

template <int N, Scalar T>
struct detail::ShapeTraits<Triangle<N, T>> : Space<N, T> {
    static constexpr CoreKind kind = CoreKind::Triangle;

    GRAZE_INLINE static ConvexProxy<N, T> proxy(const Triangle<N, T>& triangle) {
        return ConvexProxy<N, T>::triangle(triangle.a, triangle.b, triangle.c);
    }
};

}  // namespace GRAZE_NAMESPACE
