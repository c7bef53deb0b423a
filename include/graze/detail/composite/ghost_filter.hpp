#pragma once

// Two manifolds may both have normals that lead out, and yet be alternatives.
//
//            +-----+
//     -------|--+  |        The box is deep behind the side of a ledge, and barely behind its top. Resolving either
//            +--|--+        manifold clears the other's face as well, so only the shorter way out is real.
//               |
//
// This is judged between merged manifolds, of which there are few.

#include <graze/detail/composite/part_manifold.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Whether the face of `ghost` lies behind the plane of `real`, on the shape that it belongs to.
template <int N, Scalar T>
[[nodiscard]] bool has_face_behind(const PartManifold<N, T>& ghost, const PartManifold<N, T>& real, T tolerance) {
    const Vec<N, T> point = ghost.is_outline_on_body ? real.points[0].position : real.anchor();
    const Vec<N, T> outward = ghost.is_outline_on_body ? -real.normal : real.normal;
    return ghost.has_outline_behind(point, outward, tolerance);
}

/// Whether the points of `ghost` lie behind the plane of `real` on both shapes, so that resolving that resolves them.
template <int N, Scalar T>
[[nodiscard]] bool clears(const PartManifold<N, T>& real, const PartManifold<N, T>& ghost, T tolerance) {
    // A corrected normal is not quite square to the body, so the points that it gives reach a little further.
    const T allowance = tolerance + math::abs(real.depth()) / T(8);
    return std::all_of(ghost.points.begin(), ghost.points.end(), [&](const ClipPoint<N, T>& point) {
        return real.height_of(ghost.surface_point(point)) <= allowance &&
               math::dot(real.points[0].position - point.position, real.normal) <= allowance;
    });
}

/// Whether `real` makes `ghost` needless. Manifolds with similar normals both bear weight, so one of those is dropped
/// only if its normal is borrowed.
template <int N, Scalar T>
[[nodiscard]] bool hides(const PartManifold<N, T>& real, const PartManifold<N, T>& ghost) {
    const T alignment = math::dot(real.normal, ghost.normal);
    const T tolerance = math::max(real.tolerance, ghost.tolerance) * T(2);
    if (real.is_exit()) return false;
    if (ghost.is_exit()) return real.height_of(ghost.anchor()) <= tolerance;
    // Round a convex edge, a face that the body only clips may have much of the body behind its plane.
    if (ghost.is_magnified && !real.is_magnified && alignment <= cos_parallel<T> && real.depth() > T(0) &&
        real.depth() < ghost.depth() * half<T> && has_face_behind(ghost, real, tolerance + real.depth() * half<T>))
        return true;
    const bool is_borrowed = ghost.evidence <= Evidence::Borrowed;
    if (alignment > (is_borrowed ? cos_parallel<T> : cos_similar<T>)) return false;
    if (!clears(real, ghost, tolerance)) return false;

    if (!has_face_behind(ghost, real, tolerance)) return false;

    const bool is_shorter = math::abs(real.depth()) <= math::abs(ghost.depth());
    const bool is_surer = is_borrowed && real.evidence > ghost.evidence;
    if (alignment > cos_similar<T>) return is_surer || (is_shorter && real.evidence == ghost.evidence);
    if (has_face_behind(real, ghost, tolerance) && clears(ghost, real, tolerance))
        return is_shorter && real.evidence >= ghost.evidence;
    return ghost.evidence != Evidence::Firm && (is_surer || (is_shorter && real.evidence >= ghost.evidence));
}

}  // namespace GRAZE_NAMESPACE::detail
