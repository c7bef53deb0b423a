#pragma once

#include <graze/shapes/convex_hull.hpp>
#include <graze/shapes/shape.hpp>

namespace graze {

template <int N, Scalar T>
struct detail::ShapeTraits<ConvexHull<N, T>> : Space<N, T> {
    static ConvexForm<N, T> form(const ConvexHull<N, T>& hull) { return form_at(hull, {}); }

    GRAZE_INLINE static ConvexForm<N, T> form_at(const ConvexHull<N, T>& hull, const Pose<N, T>& pose) {
        return {.kind = CoreKind::Hull,
                .origin = pose.position,
                .axes = pose.rotation.matrix(),
                .data = &Internals::of(hull)};
    }
};

}  // namespace graze
