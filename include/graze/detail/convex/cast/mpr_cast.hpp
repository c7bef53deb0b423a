#pragma once

// The linear cast of two polytopes in 3D, by Minkowski portal refinement (MPR; Snethen, "XenoCollide", Game Programming
// Gems 7, 2008). The path is a line through their Minkowski difference. A triangle of the difference that the line
// passes through, the portal, is pushed outwards until it is the facet where the line enters. Every direction that is
// tried is also a chance to prove a miss.
//
// It keeps one triangle from start to end, where conservative advancement runs GJK afresh at each step. The copy pays:
// see `cast` in bench/fast_paths.cpp.

#include <graze/detail/convex/cast/cast_path.hpp>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

template <std::floating_point T>
class MprCast {
public:
    GRAZE_INLINE MprCast(const ConvexProxy<3, T>& a, const Polar<3, T>& travel, const ConvexProxy<3, T>& b, T max_t)
        : minkowski_(MinkowskiDifference<3, T>::of(a, b)), path_(travel, max_t, minkowski_.touch_tolerance()) {
        const T size = minkowski_.a.size() + minkowski_.b.size();
        slack_ = path_.tolerance + minkowski_.precision() * T(2);
        // The shapes have passed each other well before this, and a finite end keeps `shows_miss` finite.
        end_ = math::min(path_.end, (size + math::max_abs(minkowski_.offset)) * T(4));
    }

    [[nodiscard]] GRAZE_INLINE FastPathResult run(CastHit<3, T>& hit) {
        constexpr int max_steps = 32;
        // Working where the centers pass each other keeps the points small.
        const Vec<3, T> toward_b = -minkowski_.offset;
        head_start_ = math::dot(toward_b, path_.direction);
        minkowski_.offset += path_.direction * head_start_;
        if (const FastPathResult end = find_portal(toward_b); end != FastPathResult::Hit) return end;

        const T precision = minkowski_.precision();
        auto& corners = portal_.vertices;
        for (int step = 0; step < max_steps; ++step) {
            const Vec<3, T> normal =
                triangle_normal(corners[1].point - corners[0].point, corners[2].point - corners[0].point);
            const MinkowskiPoint<3, T> vertex = minkowski_.support(normal);
            if (shows_miss(normal, vertex)) return FastPathResult::Miss;
            const T beyond = math::dot(vertex.point - corners[0].point, normal);
            if (beyond <= precision * math::max_abs(normal)) return land(math::normalize(normal), hit);

            // The line stays inside if the corner that goes is the one behind it, seen from the new vertex.
            const Vec<3, T> left = math::cross(path_.direction, vertex.point);
            const auto is_left = [&](std::size_t i) {
                return static_cast<unsigned>(math::dot(corners[i].point, left) > T(0));
            };
            constexpr std::array<std::uint8_t, 8> behind{0, 2, 0, 0, 1, 2, 1, 0};
            corners[behind[is_left(0) | is_left(1) << 1U | is_left(2) << 2U]] = vertex;
        }
        return FastPathResult::Undecided;
    }

private:
    /// Whether an axis of any length, with its support point, keeps the shapes apart from start to end.
    [[nodiscard]] GRAZE_INLINE bool shows_miss(const Vec<3, T>& axis, const MinkowskiPoint<3, T>& vertex) const {
        const T slope = math::dot(axis, path_.direction);
        const T gap_at_start = slope * head_start_ - math::dot(vertex.point, axis);
        const T least_gap = gap_at_start - branchless::max(slope, T(0)) * end_;
        return least_gap > slack_ * branchless::sqrt(math::dot(axis, axis));
    }

    /// Looks for three points around the line, counterclockwise about its direction.
    [[nodiscard]] GRAZE_INLINE FastPathResult find_portal(Vec<3, T> axis) {
        constexpr int max_steps = 8;
        MinkowskiPoint<3, T>& first = portal_.vertices[0];
        MinkowskiPoint<3, T>& second = portal_.vertices[1];
        MinkowskiPoint<3, T>& third = portal_.vertices[2];
        const Vec<3, T>& forward = path_.direction;
        first = minkowski_.support(axis);
        if (shows_miss(axis, first)) return FastPathResult::Miss;
        axis = math::cross(math::cross(first.point, forward), forward);
        second = minkowski_.support(axis);
        if (shows_miss(axis, second)) return FastPathResult::Miss;

        const auto turns_left = [&](const MinkowskiPoint<3, T>& from, const MinkowskiPoint<3, T>& to) {
            return math::dot(math::cross(from.point, to.point), forward) >= T(0);
        };
        if (!turns_left(first, second)) std::swap(first, second);
        for (int step = 0; step < max_steps; ++step) {
            axis = math::cross(forward, second.point - first.point);
            third = minkowski_.support(axis);
            if (shows_miss(axis, third)) return FastPathResult::Miss;
            if (!turns_left(second, third)) first = third;
            else if (!turns_left(third, first)) second = third;
            else return FastPathResult::Hit;
        }
        return FastPathResult::Undecided;
    }

    /// The portal lies in a facet with this normal. Grazes, and shapes that start in contact, stay undecided.
    [[nodiscard]] GRAZE_INLINE FastPathResult land(const Vec<3, T>& normal, CastHit<3, T>& hit) {
        const auto& corners = portal_.vertices;
        const T slope = math::dot(normal, path_.direction);
        if (!(slope > path_.least_slope)) return FastPathResult::Undecided;
        const T rest = -math::dot(corners[0].point, normal) / slope;
        path_.covered = head_start_ + rest;
        if (!(path_.covered * slope > slack_ && path_.covered <= end_)) return FastPathResult::Undecided;

        portal_.count = 3;
        for (std::size_t i = 0; i < 3; ++i) portal_.vertices[i].point += path_.direction * rest;
        const MinkowskiPoint<3, T> witness = nearest_on_triangle(corners[0], corners[1], corners[2], Vec<3, T>{});
        if (!(math::max_abs(witness.point) <= minkowski_.precision() * T(2))) return FastPathResult::Undecided;

        const Vec<3, T> on_b = witness.on_a + (minkowski_.offset + path_.direction * rest) - witness.point;
        hit = {path_.time(),    minkowski_.b.to_world(on_b),
               -normal,         T(0),
               path_.tolerance, is_amid_facet(portal_, normal, path_.clearance())};
        return FastPathResult::Hit;
    }

    MinkowskiDifference<3, T> minkowski_;
    CastPath<3, T> path_;
    Simplex<3, T> portal_;
    T slack_{};       // A gap that is clearly more than rounding.
    T end_{};         // No hit lies further along the path.
    T head_start_{};  // How far along the path the Minkowski difference has been moved.
};

/// A kernel of its own, since inside `shape_cast` GCC stops inlining the vector operators of its loop.
template <std::floating_point T>
[[nodiscard]] GRAZE_KERNEL FastPathResult cast_polytopes(const ConvexProxy<3, T>& a, const Polar<3, T>& travel,
                                                         const ConvexProxy<3, T>& b, T max_t, CastHit<3, T>& hit) {
    return MprCast<T>(a, travel, b, max_t).run(hit);
}

}  // namespace GRAZE_NAMESPACE::detail
