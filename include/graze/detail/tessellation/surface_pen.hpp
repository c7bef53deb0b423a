#pragma once

#include <concepts>
#include <graze/math/aabb.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Takes the pieces of a tessellated surface: for debug drawing, or for a caller who reads geometry back. Triangles run
/// counterclockwise seen from outside, and are wanted only if it `fills`. Corners may repeat.
template <class P>
concept SurfacePen = requires(const P& pen, const typename P::V& corner) {
    { P::dimension } -> std::convertible_to<int>;
    { pen.fills() } -> std::same_as<bool>;
    pen.triangle(corner, corner, corner);
    pen.line(corner, corner);
    pen.point(corner);
};

/// The most that a circle can be cut into. The rings of a round surface are held on the stack.
inline constexpr int max_circle_segments = 128;

/// `bits` has one for each axis on whose upper side the corner lies.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Vec<N, T> corner_of(const Aabb<N, T>& box, unsigned bits) {
    return generate<Vec<N, T>>([&](int axis) { return at((bits >> axis & 1U) != 0 ? box.max : box.min, axis); });
}

}  // namespace GRAZE_NAMESPACE::detail
