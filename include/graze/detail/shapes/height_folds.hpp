#pragma once

// The edge flags of a height field.
//
//     r---q     The two triangles at any edge make a parallelogram, seen from above. So the edge from p to q
//     | / |     is a ridge if its ends are higher, together, than the apexes r and s, and a valley if lower.
//     p---s

#include <cstdint>
#include <graze/detail/geometry/adjacency.hpp>
#include <graze/math/tolerance.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The fold between four heights. `steps` is the column plus the row of `p`. Both triangles must pass the same
/// arguments in the same order, so that they agree.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE EdgeKind height_fold(T p, T q, T r, T s, std::uint32_t steps) {
    const T ridge = (p - r) + (q - s);
    const T rise = math::max(math::max(math::abs(q - p), math::abs(r - p)), math::abs(s - p));
    // On a slope, the rounding of x and z shows in the height.
    const T error = T(2) * tolerance::placement(rise, math::abs(p) + rise * T(steps) * half<T>);
    const EdgeKind if_clear = ridge > T(0) ? EdgeKind::ConvexFold : EdgeKind::ConcaveFold;
    return math::abs(ridge) > error ? if_clear : EdgeKind::Flat;
}

}  // namespace GRAZE_NAMESPACE::detail
