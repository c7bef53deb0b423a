#pragma once

// Simple shapes around points. Each takes any range of GLM vectors, and answers in their dimension and scalar. The
// order of the points and any repeats make no difference, and all of them are inside the result, up to rounding.
// Each fails without points, past `ConvexHull::max_points`, and on a point that is NaN or beyond `max_coordinate`.

#include <graze/detail/authoring/fitter.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/shapes/box.hpp>
#include <graze/shapes/capsule.hpp>
#include <graze/shapes/convex_hull.hpp>
#include <graze/shapes/sphere.hpp>

namespace GRAZE_NAMESPACE {

/// Any range of points whose type tells their dimension and scalar.
template <class R>
concept VectorRange =
    (PointRange<R, 2> != PointRange<R, 3>) && Scalar<typename detail::CoordinatesOf<detail::ElementOf<R>>::value_type>;

/// The smallest sphere or circle.
template <VectorRange Points>
Result<detail::FitOf<Sphere, Points>> fit_sphere(Points&& points,
                                                 std::pmr::memory_resource* memory = detail::default_memory()) {
    const auto fitter = detail::FitOf<detail::Fitter, Points>::from(points, memory);
    if (!fitter) return fitter.error();
    return fitter->sphere();
}

/// In 2D the box of least area. In 3D a small one, which is never larger than the AABB.
template <VectorRange Points>
Result<detail::FitOf<Obb, Points>> fit_box(Points&& points,
                                           std::pmr::memory_resource* memory = detail::default_memory()) {
    const auto fitter = detail::FitOf<detail::Fitter, Points>::from(points, memory);
    if (!fitter) return fitter.error();
    return fitter->box();
}

/// A small capsule, which is never larger than the smallest sphere.
template <VectorRange Points>
Result<detail::FitOf<Capsule, Points>> fit_capsule(Points&& points,
                                                   std::pmr::memory_resource* memory = detail::default_memory()) {
    const auto fitter = detail::FitOf<detail::Fitter, Points>::from(points, memory);
    if (!fitter) return fitter.error();
    return fitter->capsule();
}

}  // namespace GRAZE_NAMESPACE
