#pragma once

// Manifold reduction: a clipped face may have dozens of corners, and a solver needs only four that span it (Gregorius,
// "Robust Contact Creation for Physics Simulations", 2015). Also the ids that tell a point from one frame to the next.

#include <graze/detail/convex/directional_tolerance.hpp>
#include <graze/queries/results.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A point of the incident face, and how far the reference face is above it along the normal.
template <int N, Scalar T>
struct ClipPoint {
    Vec<N, T> position{};
    T depth{};
    std::uint32_t id = 0;
};

template <int N, Scalar T>
using ClippedFace = InlineVector<ClipPoint<N, T>, N == 2 ? 3 : 2 * Face<N, T>::capacity + 1>;

/// How far rounding may have moved a point of a contact. Far from the origin or on a huge face, the two differ.
template <Scalar T>
struct ClipTolerance {
    T depth;    ///< Along the normal.
    T lateral;  ///< Across it.
};

/// A well-mixed odd number for a corner of `a` (side 0) or `b` (side 1). An edge is labelled with the product of its
/// corners' labels and a point with a sum of labels, so that ids do not depend on which face clips which.
constexpr std::uint32_t corner_label(std::uint32_t corner, std::uint32_t side) {
    const std::uint32_t spread = (2 * corner + side + 1) * 0x9E3779B1U;
    return (spread ^ spread >> 15U) | 1U;
}

template <int N, Scalar T>
GRAZE_INLINE void add_point(Manifold<N, T>& manifold, const VecArg<N, T>& on_a, const VecArg<N, T>& on_b, T depth,
                            std::uint32_t id) {
    manifold.points.push_back({.point = math::midpoint(on_a, on_b),
                               .point_a = copy_of(on_a),
                               .point_b = copy_of(on_b),
                               .depth = depth,
                               .id = id});
}

/// The index of the point with the highest score. An earlier one wins unless it is beaten by more than `slack`,
/// so that rounding does not choose between equals.
template <int N, Scalar T, class Score>
[[nodiscard]] GRAZE_INLINE std::size_t best_point(const ClippedFace<N, T>& clipped, T slack, const Score& score) {
    std::size_t best = 0;
    T best_score = score(clipped[0]);
    for (std::size_t i = 1; i < clipped.size(); ++i) {
        const T candidate = score(clipped[i]);
        const bool wins = candidate > best_score + slack;
        best = wins ? i : best;
        best_score = wins ? candidate : best_score;
    }
    return best;
}

/// Keeps the deepest point, the one furthest from it and, in 3D, the two that add most area on either side.
template <int N, Scalar T>
void reduce(ClippedFace<N, T>& clipped, const VecArg<N, T>& normal, T tolerance) {
    if (clipped.size() <= Manifold<N, T>::max_points) return;
    using Point = ClipPoint<N, T>;
    const Point deepest = clipped[best_point<N, T>(clipped, tolerance, [](const Point& p) { return p.depth; })];
    const Point opposite = clipped[best_point<N, T>(
        clipped, tolerance, [&](const Point& p) { return math::distance(p.position, deepest.position); })];
    InlineVector<Point, 4> kept;
    kept.push_back(deepest);
    kept.push_back(opposite);
    if constexpr (N == 3) {
        const Vec<3, T> sideways = math::normalize(math::cross(normal, opposite.position - deepest.position));
        for (const Vec<3, T>& side : {sideways, -sideways}) {
            const auto width = [&](const Point& p) { return math::dot(p.position - deepest.position, side); };
            const Point& widest = clipped[best_point<N, T>(clipped, tolerance, width)];
            // If all points lie on one side of the diagonal, there is nothing to keep on the other.
            if (width(widest) > tolerance) kept.push_back(widest);
        }
    }
    clipped.clear();
    for (const Point& point : kept) clipped.push_back(point);
}

}  // namespace GRAZE_NAMESPACE::detail
