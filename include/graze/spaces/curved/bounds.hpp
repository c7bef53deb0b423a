#pragma once

#include <graze/detail/spaces/curved/bounds.hpp>
#include <graze/spaces/curved/shapes.hpp>

namespace GRAZE_NAMESPACE {

/// A box for any broadphase: shapes that touch, or are within the sum of their margins, have boxes that do. It is tight
/// but for rounding. For a shape or margin that is not valid it is inverted, which broadphases refuse.
template <CurvedShape S>
[[nodiscard]] typename CurvedSpace<curvature_of<S>, CurvedScalarOf<S>>::Bounds bounds(const S& shape,
                                                                                      CurvedScalarOf<S> margin = {}) {
    using T = CurvedScalarOf<S>;
    using Work = detail::CurvedWork<T>;
    using Box = typename CurvedSpace<curvature_of<S>, T>::Bounds;
    using V = decltype(Box::min);
    detail::OutlineFor<curvature_of<S>, T> outline;
    if (!math::is_within(margin, max_coordinate<T>) || margin < T(0) || !detail::lower_curved(shape, outline))
        return Box::nothing();
    const auto box = detail::curved_bounds(outline, outline.radius + static_cast<Work>(margin) + outline.tolerance);
    // The padding covers the rounding to `T`. No coordinate exceeds 1.
    return Box{V(box.min), V(box.max)}.padded(T(2) * detail::tolerance::epsilon<T>);
}

}  // namespace GRAZE_NAMESPACE
