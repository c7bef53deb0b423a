#pragma once

// The linear cast of two small polygons, as a SAT over time (Ericson, "Real-Time Collision Detection", 5.5.2). Each
// side of either polygon keeps them apart for some interval, as in the line clipping of Cyrus and Beck (1978), and they
// meet when the last such interval ends. It needs no iteration. The copy pays: see `cast` in bench/fast_paths.cpp.

#include <graze/detail/convex/cast/cast_path.hpp>
#include <graze/detail/convex/sat/polygon_sat.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Sets the hit if the sides of `axis` do meet, once `a` has been moved there.
template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE FastPathResult land_on_side(const PolygonPair<T>& pair,
                                                       const typename PolygonPair<T>::Axis& axis,
                                                       const CastPath<2, T>& path, CastHit<2, T>& hit) {
    const SideClip<T> clip = pair.clip(axis);
    const std::size_t lower = clip.lower_end();
    const Vec<2, T> normal = clip.normal * pair.sign(axis.owner);
    if (!(clip.overlaps && math::abs(clip.heights[lower] - axis.gap) <= path.tolerance &&
          math::dot(normal, path.direction) > path.least_slope)) {
        return FastPathResult::Undecided;
    }
    const bool is_level = math::abs(clip.heights[0] - clip.heights[1]) <= path.tolerance;
    const Vec<2, T> center = is_level ? math::midpoint(clip.ends[0], clip.ends[1]) : clip.ends[lower];
    const Side<T> side = pair.polygon(axis.owner).side(axis.side);
    const Vec<2, T> along = math::perpendicular(clip.normal);
    const T to_nearest_corner = math::min(math::dot(center - side.from, along), math::dot(side.to - center, along));

    // The clip lies on the incident core, and is given from the center of the side's owner.
    const T of_a = T(static_cast<int>(1 - axis.owner));
    const T lift = axis.gap * (T(1) - of_a) - (pair.radius() - pair.radius_of_a());
    const Vec<2, T> on_b = clip.ends[lower] - pair.offset() * of_a + normal * lift;
    hit = {path.time(), pair.to_world(1, on_b), -normal, T(0), path.tolerance, to_nearest_corner > path.clearance()};
    return FastPathResult::Hit;
}

template <std::floating_point T>
[[nodiscard]] FastPathResult cast_polygons(const ConvexProxy<2, T>& a, const Polar<2, T>& travel,
                                           const ConvexProxy<2, T>& b, T max_t, CastHit<2, T>& hit) {
    PolygonPair<T> pair;
    if (!SimdPolygon<T>::fits(a) || !SimdPolygon<T>::fits(b) || !pair.load(a, b)) return FastPathResult::Undecided;
    CastPath<2, T> path(travel, max_t, pair.tolerance());
    const T span =
        (pair.polygon(0).size() + pair.polygon(1).size() + pair.radius() + math::max_abs(pair.offset())) * T(4);
    const T end = math::min(path.end, span);
    const std::array gaps{pair.gaps(0) - pair.radius(), pair.gaps(1) - pair.radius()};
    const std::array slopes{dot(pair.polygon(0).normals(), path.direction),
                            dot(pair.polygon(1).normals(), -path.direction)};

    const auto entries = [&](std::size_t owner, T slack) GRAZE_INLINE_LAMBDA {
        const Lanes<T> distances = (gaps[owner] - slack) / max(slopes[owner], tolerance::epsilon<T>);
        return select(slopes[owner] > T(0), distances, -span);
    };
    // No contact comes before `earliest`, and none after it if a side that is being left behind shows a gap by then.
    const T slack = path.tolerance + pair.precision() * T(2);
    const Lanes<T> earliest = max(horizontal_max(max(entries(0, slack), entries(1, slack))), T(0));
    const auto parted = [&](std::size_t owner) GRAZE_INLINE_LAMBDA {
        return (slopes[owner] <= T(0)) & (gaps[owner] - slopes[owner] * earliest > slack);
    };
    if ((parted(0) | parted(1) | (earliest > end)).bits() != 0) return FastPathResult::Miss;

    const Lanes<T> of_a = entries(0, T(0));
    const Lanes<T> of_b = entries(1, T(0));
    const Lanes<T> last = horizontal_max(max(of_a, of_b));
    path.covered = last.first();
    if (!(earliest.first() > T(0) && path.covered <= end)) return FastPathResult::Undecided;
    const std::size_t lane = first_lane(of_a == last, of_b == last);
    pair.advance(path.direction * path.covered);
    return land_on_side(pair, {lane / lane_count, lane % lane_count, pair.radius()}, path, hit);
}

}  // namespace GRAZE_NAMESPACE::detail
