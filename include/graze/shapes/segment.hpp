#pragma once

#include <graze/shapes/shape.hpp>

namespace GRAZE_NAMESPACE {

/// The line from `a` to `b`. The ends may coincide. In 2D its front is on the right.
template <int N, Scalar T>
struct Segment {
    Vec<N, T> a{};
    Vec<N, T> b{};
};

GRAZE_ALIASES(Segment);

template <int N, Scalar T>
struct detail::ShapeTraits<Segment<N, T>> : Space<N, T> {
    static constexpr CoreKind kind = CoreKind::Segment;

    GRAZE_INLINE static ConvexProxy<N, T> proxy(const Segment<N, T>& segment) {
        return ConvexProxy<N, T>::segment(segment.a, segment.b);
    }
};

}  // namespace GRAZE_NAMESPACE
