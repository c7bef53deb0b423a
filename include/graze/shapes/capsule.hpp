#pragma once

#include <graze/shapes/shape.hpp>

namespace graze {

/// Every point within `radius` of the segment from `a` to `b`. The ends may coincide.
template <int N, Scalar T>
struct Capsule {
    Vec<N, T> a{};
    Vec<N, T> b{};
    T radius{};
};

GRAZE_ALIASES(Capsule);

template <int N, Scalar T>
struct detail::ShapeTraits<Capsule<N, T>> : Space<N, T> {
    static constexpr CoreKind kind = CoreKind::Segment;

    GRAZE_INLINE static ConvexForm<N, T> form(const Capsule<N, T>& capsule) {
        return ConvexForm<N, T>::segment(capsule.a, capsule.b, capsule.radius);
    }

    GRAZE_INLINE static ConvexForm<N, T> form_at(const Capsule<N, T>& capsule, const Pose<N, T>& pose) {
        ConvexForm<N, T> form(CoreKind::Segment, pose.to_world(capsule.a));
        form.radius = capsule.radius;
        form.axes[0] = pose.rotation * (capsule.b - capsule.a);
        return form;
    }
};

}  // namespace graze
