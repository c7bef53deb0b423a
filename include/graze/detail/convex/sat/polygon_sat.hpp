#pragma once

// SAT, the separating axis test, for polygons in 2D (Ericson, "Real-Time Collision Detection", 5.2.1; the reference and
// incident sides are those of Catto's Box2D). Every side of one polygon is measured against every corner of the other:
// in floating point with a side in each lane, and in `Fixed` one by one.
//
//               \  incident  /
//                \          /         The side with the widest gap is the reference, and the side of the other polygon
//          +------x--------x--+       that faces it most squarely is the incident one. Clipping that to the ends of the
//          |    reference     |       reference gives the points x.
//
// The side with the widest gap always holds the closest point, so one clip gives the contact, the manifold or the
// distance. It shares no code with the SAT of boxes in 3D, which has no vertices to scan but has edge axes.

#include <graze/detail/convex/sat/fixed_polygon.hpp>
#include <graze/detail/convex/sat/simd_polygon.hpp>
#include <graze/detail/convex/segments.hpp>

namespace GRAZE_NAMESPACE::detail {

/// What the SAT takes most polygons as, and what it takes any as.
template <Scalar T>
struct SatPolygons {
    using Small = SimdPolygon<T>;
    using Large = LargePolygon<T>;
};

template <>
struct SatPolygons<Fixed> {
    using Small = FixedPolygon;
    using Large = FixedPolygon;
};

/// The part of an incident side that lies over a reference side. Positions are from the center of the reference.
template <Scalar T>
struct SideClip {
    Vec<2, T> normal;                                     ///< Of the reference side.
    std::array<std::array<std::uint32_t, 2>, 2> corners;  ///< At each end, the id of the incident and reference corner.
    std::array<Vec<2, T>, 2> ends;
    std::array<T, 2> heights;  ///< Above the reference side.
    std::array<bool, 2> cut;   ///< The end is at a corner of the reference, not of the incident side.
    bool overlaps;

    [[nodiscard]] GRAZE_INLINE std::size_t lower_end() const { return heights[1] < heights[0] ? 1 : 0; }

    /// Whether the sides come as near as `gap`, which proves that no other axis is better.
    [[nodiscard]] GRAZE_INLINE bool reaches(T gap, T slack) const {
        return branchless::all(overlaps, math::min(heights[0], heights[1]) <= gap + slack);
    }
};

/// Two polygons; `a` is number 0 and `b` number 1.
template <Scalar T, class Polygon = typename SatPolygons<T>::Small>
class PolygonPair {
public:
    /// A side of one of them, and the gap in front of it.
    struct Axis {
        std::size_t owner;
        std::size_t side;
        T gap;
    };

    [[nodiscard]] GRAZE_INLINE bool load(const ConvexProxy<2, T>& a, const ConvexProxy<2, T>& b) {
        if (!polygons_[0].load(a) || !polygons_[1].load(b)) return false;
        origins_ = {copy_of(a.origin), copy_of(b.origin)};
        radii_ = {a.radius, b.radius};
        offset_ = (b.origin - a.origin) + (polygons_[1].center() - polygons_[0].center());
        const T size = polygons_[0].size() + polygons_[1].size();
        const T reach =
            math::max_abs(math::abs(b.origin) + math::abs(polygons_[1].center()) + math::abs(polygons_[0].center()));
        tolerance_ = tolerance::placement(size + radius(), reach);
        precision_ = tolerance::length((size + math::max_abs(offset_)) * half<T>);
        return true;
    }

    [[nodiscard]] const Polygon& polygon(std::size_t owner) const { return polygons_[owner]; }
    [[nodiscard]] T radius_of_a() const { return radii_[0]; }
    [[nodiscard]] T radius() const { return radii_[0] + radii_[1]; }
    [[nodiscard]] const Vec<2, T>& offset() const { return offset_; }
    [[nodiscard]] T tolerance() const { return tolerance_; }
    [[nodiscard]] T precision() const { return precision_; }
    [[nodiscard]] T half_size(std::size_t owner) const { return polygons_[owner].size() + radii_[owner]; }

    /// The factor that takes a direction away from `owner` to one from `a` to `b`, and back.
    [[nodiscard]] GRAZE_INLINE static T sign(std::size_t owner) { return T(1 - 2 * static_cast<int>(owner)); }

    [[nodiscard]] GRAZE_INLINE Vec<2, T> to_world(std::size_t owner, const Vec<2, T>& point) const {
        return origins_[owner] + (polygons_[owner].center() + point);
    }

    /// Moves `a`. Only points given from the center of `b` can then be taken to the world.
    void advance(const Vec<2, T>& step) { offset_ -= step; }

    [[nodiscard]] GRAZE_INLINE Lanes<T> gaps(std::size_t owner, std::size_t block = 0) const {
        return polygons_[owner].gaps_to(polygons_[1 - owner], owner == 0 ? offset_ : -offset_, block);
    }

    /// `apart` tells if the shapes are further apart than `margin`, sooner than the gap itself is known.
    [[nodiscard]] GRAZE_INLINE Axis widest_gap(T margin, bool& apart) const
        requires std::floating_point<T> && std::same_as<Polygon, SimdPolygon<T>>
    {
        const Lanes<T> of_a = gaps(0);
        const Lanes<T> of_b = gaps(1);
        apart = (max(of_a, of_b) - radius() - tolerance_ > margin).bits() != 0;
        const Lanes<T> widest = horizontal_max(max(of_a, of_b));
        const std::size_t lane = first_lane(of_a == widest, of_b == widest);
        return {lane / lane_count, lane % lane_count, lane_of(max(of_a, of_b), lane % lane_count)};
    }

    /// The same, but for shapes that are `apart` the gap may be any that shows it.
    ///
    /// Measuring every side against every corner takes quadratic time. So against many corners, a block of sides first
    /// gets only upper bounds, and is measured in full when it holds the greatest.
    [[nodiscard]] GRAZE_INLINE Axis widest_gap(T margin, bool& apart) const
        requires std::floating_point<T> && std::same_as<Polygon, LargePolygon<T>>
    {
        // Up to here, choosing among the blocks costs more than measuring them all.
        constexpr std::size_t max_unsampled_corners = 24;
        if (polygons_[0].count() + polygons_[1].count() > 2 * max_unsampled_corners) {
            // Most shapes that are apart show it at the side that faces the other's center.
            const std::size_t front = polygons_[0].facing(offset_);
            const Side<T> side = polygons_[0].side(front);
            const T gap = polygons_[1].least_along(side.normal) + math::dot(side.normal, offset_ - side.from);
            apart = gap - radius() - tolerance_ > margin;
            if (apart) return {0, front, gap};
        }
        std::array<typename Polygon::SideValues, 2> of;
        std::array<unsigned, 2> bounded{};  // A bit for each block that holds only bounds.
        const auto start = [&](std::size_t owner) GRAZE_INLINE_LAMBDA {
            const Polygon& other = polygons_[1 - owner];
            if (other.count() <= max_unsampled_corners)
                return of[owner].fill(polygons_[owner],
                                      [&](std::size_t block) GRAZE_INLINE_LAMBDA { return gaps(owner, block); });
            bounded[owner] = ~0U;
            return of[owner].fill(polygons_[owner], [&](std::size_t block) GRAZE_INLINE_LAMBDA {
                return polygons_[owner].gap_bounds_to(other, owner == 0 ? offset_ : -offset_, block);
            });
        };
        std::array greatest{start(0), start(1)};
        const auto is_apart = [&](const Lanes<T>& measured) GRAZE_INLINE_LAMBDA {
            return (measured - radius() - tolerance_ > margin).bits() != 0;
        };
        for (;;) {  // Each round takes a block out of `bounded`.
            const Lanes<T> candidates = max(greatest[0], greatest[1]);
            const std::array found = find_side(of, horizontal_max(candidates));
            const std::size_t owner = found[0];
            const std::size_t side = found[1];
            const std::size_t block = side / lane_count;
            if ((bounded[0] | bounded[1]) == 0 || (bounded[owner] >> block & 1U) == 0) {
                apart = is_apart(candidates);
                return {owner, side, of[owner].values[side]};
            }
            bounded[owner] ^= 1U << block;
            const Lanes<T> measured = gaps(owner, block);
            if (is_apart(measured)) {
                apart = true;
                const std::size_t lane = first_lane(measured == horizontal_max(measured));
                return {owner, block * lane_count + lane, lane_of(measured, lane)};
            }
            measured.store(&of[owner].values[block * lane_count]);
            greatest[owner] =
                of[owner].fill(polygons_[owner], [&](std::size_t i) GRAZE_INLINE_LAMBDA { return of[owner].block(i); });
        }
    }

    /// The same in `Fixed`.
    [[nodiscard]] GRAZE_INLINE Axis widest_gap(T margin, bool& apart) const
        requires std::same_as<Polygon, FixedPolygon>
    {
        const T limit = margin + radius() + tolerance_;
        const SideGap<T> of_a = polygons_[0].widest_gap_to(polygons_[1], offset_, limit);
        const SideGap<T> of_b = of_a.gap > limit ? of_a : polygons_[1].widest_gap_to(polygons_[0], -offset_, limit);
        apart = math::max(of_a.gap, of_b.gap) > limit;
        return of_b.gap > of_a.gap ? Axis{1, of_b.side, of_b.gap} : Axis{0, of_a.side, of_a.gap};
    }

    /// From `a` to `b`.
    [[nodiscard]] GRAZE_INLINE Vec<2, T> normal(const Axis& axis) const {
        return polygons_[axis.owner].side(axis.side).normal * sign(axis.owner);
    }

    /// The side of the other polygon that faces a side of `owner`, from the center of `owner`.
    [[nodiscard]] GRAZE_INLINE Side<T> opposite(std::size_t owner, const Vec<2, T>& normal) const {
        const Polygon& other = polygons_[1 - owner];
        Side<T> side = other.side(other.facing(-normal));
        side.from += offset_ * sign(owner);
        side.to += offset_ * sign(owner);
        return side;
    }

    /// Corners that stick out by no more than the tolerance stay, so that aligned sides keep their ids.
    [[nodiscard]] GRAZE_INLINE SideClip<T> clip(const Axis& axis) const {
        const Side<T> reference = polygons_[axis.owner].side(axis.side);
        const Side<T> incident = opposite(axis.owner, reference.normal);
        // The sides face each other, so they run in opposite directions.
        const Vec<2, T> along = math::perpendicular(reference.normal);
        const Vec<2, T> edge = incident.to - incident.from;
        const T span = branchless::max(-math::dot(edge, along), T(0));
        const T first_excess = math::dot(incident.from - reference.to, along);
        const T last_excess = math::dot(reference.from - incident.to, along);
        const auto fraction = [&](T excess) {
            return branchless::if_less(tolerance_, excess, clamped_ratio(excess, span), T(0));
        };
        const Vec<2, T> first = incident.from + edge * fraction(first_excess);
        const Vec<2, T> last = incident.to - edge * fraction(last_excess);
        return {
            copy_of(reference.normal),
            {{{incident.from_id, reference.to_id}, {incident.to_id, reference.from_id}}},
            {copy_of(first), copy_of(last)},
            {math::dot(first - reference.from, reference.normal), math::dot(last - reference.from, reference.normal)},
            {first_excess > tolerance_, last_excess > tolerance_},
            math::max(first_excess, last_excess) - span <= tolerance_};
    }

    /// For cores whose nearest points are the given ones, from the center of `owner`; `normal` leaves `owner`.
    [[nodiscard]] GRAZE_INLINE Separation<2, T> separation(std::size_t owner, const Vec<2, T>& on_owner,
                                                           const Vec<2, T>& normal, T gap) const {
        const Vec<2, T> on_a = to_world(owner, on_owner + normal * (gap * T(static_cast<int>(owner))));
        const Vec<2, T> to_b = normal * sign(owner);
        return {gap - radius(), tolerance_, copy_of(to_b), on_a + to_b * radii_[0], on_a + to_b * (gap - radii_[1])};
    }

    /// For cores that are apart, whichever of their features are nearest.
    [[nodiscard]] GRAZE_INLINE bool closest_features_apart(const Axis& axis, Separation<2, T>& result) const {
        const auto nearest_on = [](const Side<T>& side, const Vec<2, T>& point) GRAZE_INLINE_LAMBDA {
            const Vec<2, T> edge = side.to - side.from;
            return side.from + edge * closest_parameter(point - side.from, edge);
        };
        const std::size_t owner = axis.owner;
        const Side<T> reference = polygons_[axis.owner].side(axis.side);
        const Side<T> incident = opposite(axis.owner, reference.normal);
        const Vec<2, T> edge = incident.to - incident.from;
        const T lower_end = branchless::if_less(math::dot(edge, reference.normal), T(0), T(1), T(0));
        const Vec<2, T> on_owner = nearest_on(reference, incident.from + edge * lower_end);
        const Vec<2, T> on_other = nearest_on(incident, on_owner);
        const auto [normal, gap] = Polar<2, T>::of(on_other - on_owner);
        result = separation(owner, on_owner, normal, gap);
        // The points are the closest only if neither polygon reaches past its own along the normal.
        return polygons_[owner].ends_at(on_owner, normal, precision_) &&
               polygons_[1 - owner].ends_at(on_other - offset_ * sign(owner), -normal, precision_);
    }

private:
    /// The owner and index of the first side that has `value`. Only with a NaN is there none, and then it is side 0.
    [[nodiscard]] GRAZE_INLINE std::array<std::size_t, 2> find_side(const auto& values, const Lanes<T>& value) const {
        for (std::size_t first = 0; first < max_sat_corners<T>; first += sides_per_word) {
            const std::uint64_t of_a = values[0].sides_with(polygons_[0], value, first);
            const std::uint64_t of_b = values[1].sides_with(polygons_[1], value, first);
            const auto owner = static_cast<std::size_t>(of_a == 0);
            if ((of_a | of_b) != 0) [[likely]]
                return {owner, first + static_cast<std::size_t>(std::countr_zero(of_a | of_b * owner))};
        }
        return {0, 0};
    }

    // All are set by `load`.
    std::array<Polygon, 2> polygons_;
    std::array<Vec<2, T>, 2> origins_;
    std::array<T, 2> radii_;
    Vec<2, T> offset_;  // From the center of `a` to that of `b`.
    T tolerance_;
    T precision_;
};

}  // namespace GRAZE_NAMESPACE::detail
