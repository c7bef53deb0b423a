#pragma once

#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

/// The solid behind a plane: every point p with dot(normal, p) <= offset. The normal may have any length but zero.
template <int N, Scalar T>
struct HalfSpace {
    Vec<N, T> normal = math::unit_axis<Vec<N, T>>(1);
    T offset{};
};

GRAZE_ALIASES(HalfSpace);

template <int N, Scalar T>
struct detail::ShapeTraits<HalfSpace<N, T>> : Space<N, T> {
    GRAZE_OWN_COPY static ConvexProxy<N, T> proxy(const HalfSpace<N, T>& half_space) {
        const T length = math::length(half_space.normal);
        if (math::is_within(length, T(0))) return ConvexProxy<N, T>::half_space({}, HalfSpace<N, T>{}.normal);
        const Vec<N, T> normal = half_space.normal / length;
        return ConvexProxy<N, T>::half_space(normal * (half_space.offset / length), normal);
    }
};

}  // namespace GRAZE_NAMESPACE
