#pragma once

#include <graze/detail/queries/distance.hpp>

namespace GRAZE_NAMESPACE {

/// The gap, and the nearest point of each shape. On overlap it is 0, and the points are those of a contact.
/// It is `unbounded` to a shape without parts, such as an empty tile grid. The margin plays no role.
template <Shape A, Shape B>
[[nodiscard]] Distance<dimension_of<A>, ScalarOf<A>> distance(const A& a, const B& b,
                                                              const QueryOptionsOf<A>& options = {}) {
    return detail::distance_of_shapes(a, b, options.cache, false);
}

/// Wins against GLM's unconstrained `distance(x, x)` under `using namespace glm`.
template <Shape S>
[[nodiscard]] Distance<dimension_of<S>, ScalarOf<S>> distance(const S& a, const S& b) {
    return detail::distance_of_shapes(a, b, QueryOptionsOf<S>{}.cache, false);
}

/// As `distance`, but on overlap it is minus the depth of `contact`.
template <Shape A, Shape B>
[[nodiscard]] Distance<dimension_of<A>, ScalarOf<A>> signed_distance(const A& a, const B& b,
                                                                     const QueryOptionsOf<A>& options = {}) {
    return detail::distance_of_shapes(a, b, options.cache, true);
}

}  // namespace GRAZE_NAMESPACE
