#pragma once

// The manifold of a box and a box, triangle or segment in 3D. Seen along the normal, the contact area is a rectangle
// cut with the other face.
//
//          +---------+
//          |     c---x---+      Its corners are the other face's corners inside the rectangle (c), the points
//          |     |   |   |      where that face's edges, walked both ways, enter the rectangle (x), and those
//          +-----x---r   |      corners of the rectangle that the face covers (r).
//                +-------+
//
// All twelve candidates are tried at once, in lanes, where face_clip.hpp would loop over four planes with a branch at
// each corner. The copy pays: see `clip` in bench/fast_paths.cpp.

#include <graze/detail/convex/manifold/reduction.hpp>
#include <graze/detail/simd/lane_tools.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A face that is spanned by two edges from a corner. Features are named by a bit for each corner that they hold.
template <Scalar T>
struct SpannedFace {
    Vec<3, T> origin;
    Vec<3, T> u;
    Vec<3, T> v;
    std::array<std::uint32_t, 4> corners;  ///< At the origin, `u`, `u + v` and `v`.
    CoreKind kind;
};

/// The face of a box that looks most nearly in a direction, as axes of the box.
template <Scalar T>
struct BoxFace {
    GRAZE_INLINE BoxFace(const ConvexProxy<3, T>& box, const Vec<3, T>& direction) {
        const Vec<3, T> local = math::multiply_transposed(box.axes, direction);
        const Vec<3, T> size = math::abs(local);
        const auto is_z = static_cast<std::size_t>(size.z > math::max(size.x, size.y));
        axis = 2 * is_z + (static_cast<std::size_t>(size.y > size.x) & (is_z ^ 1U));
        // The next axis after 0, 1 or 2, without a division.
        u = (1U << axis) & 3U;
        v = (1U << u) & 3U;
        const std::array alignments{local.x, local.y, local.z};
        const std::array extents{box.half_extents.x, box.half_extents.y, box.half_extents.z};
        const std::array axes{copy_of(box.axes[0]), copy_of(box.axes[1]), copy_of(box.axes[2])};
        side = math::copysign(T(1), alignments[axis]);
        outward = axes[axis] * side;
        center = outward * extents[axis];
        along_u = copy_of(axes[u]);
        along_v = copy_of(axes[v]);
        half_extents = {extents[u], extents[v]};
        direction_here = {alignments[u], alignments[v], math::abs(alignments[axis])};
    }

    std::size_t axis;
    std::size_t u;
    std::size_t v;
    T side;
    Vec<3, T> outward;
    Vec<3, T> center;  ///< Relative to the box's origin.
    Vec<3, T> along_u;
    Vec<3, T> along_v;
    Vec<2, T> half_extents;
    Vec<3, T> direction_here;  ///< Along `u`, `v` and `outward`.

    /// Its transpose takes a vector to the face's coordinates as seen along the direction, and the height along that.
    [[nodiscard]] GRAZE_INLINE Mat<3, T> projection() const {
        const Vec<3, T> rise = outward * (T(1) / direction_here.z);
        return Mat<3, T>(along_u - rise * direction_here.x, along_v - rise * direction_here.y, rise);
    }

    /// The box's corners on one side of an axis.
    [[nodiscard]] GRAZE_INLINE static std::uint32_t half_of(std::size_t along, bool positive) {
        // Each byte lists the four corners whose number has the bit of one axis set.
        return (0xF0CCAAU >> 8 * along & 0xFFU) ^ 0xFFU * static_cast<std::uint32_t>(!positive);
    }
    [[nodiscard]] GRAZE_INLINE std::uint32_t corners() const { return half_of(axis, side > T(0)); }
    [[nodiscard]] GRAZE_INLINE std::uint32_t corner(bool high_u, bool high_v) const {
        return corners() & half_of(u, high_u) & half_of(v, high_v);
    }
};

/// Relative to the proxy's origin.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE SpannedFace<T> spanned_face(const ConvexProxy<3, T>& proxy, const VecArg<3, T>& direction) {
    if (proxy.kind == CoreKind::Segment) return {{}, proxy.axes[0], proxy.axes[0], {1, 2, 2, 1}, proxy.kind};
    if (proxy.kind == CoreKind::Triangle) return {{}, proxy.axes[0], proxy.axes[1], {1, 2, 4, 4}, proxy.kind};
    const BoxFace<T> face(proxy, direction);
    const Vec<3, T> arm_u = face.along_u * face.half_extents.x;
    const Vec<3, T> arm_v = face.along_v * face.half_extents.y;
    return {face.center - arm_u - arm_v,
            arm_u * T(2),
            arm_v * T(2),
            {face.corner(false, false), face.corner(true, false), face.corner(true, true), face.corner(false, true)},
            proxy.kind};
}

/// The candidate corners of a manifold. `x` and `y` run along the rectangle from its center, and `z` along the normal.
/// Lanes 0 to 3 walk the face's edges forwards, 4 to 7 backwards, and 8 to 11 are the rectangle's corners.
template <std::floating_point T>
class RectangleClip {
public:
    /// The rectangle is grown by `slack`, so that the corners of an aligned face are in, and keep their ids.
    GRAZE_INLINE RectangleClip(const SpannedFace<T>& face, const Vec<2, T>& half_extents, T slack)
        : limits_(half_extents + slack), slack_(slack) {
        enter_edges(face);
        cover_corners(face);
    }

    [[nodiscard]] GRAZE_INLINE Vec<3, T> point(std::size_t lane) const {
        return points_[lane / lane_count].get(lane % lane_count);
    }

    /// Whether the point is where an edge crosses a side of the rectangle.
    [[nodiscard]] bool is_crossing(std::size_t lane) const { return (crossings_ >> lane & 1U) != 0; }

    /// The lanes of the manifold's corners that are no higher than `ceiling`.
    [[nodiscard]] GRAZE_INLINE unsigned below(T ceiling) const {
        return valid_ & ((block(0).z <= ceiling).bits() | (block(1).z <= ceiling).bits() << lane_count);
    }

    /// Of `lanes`, the deepest point, the one furthest from it, and the two that add most area on either side.
    [[nodiscard]] GRAZE_INLINE unsigned reduced(unsigned lanes) const {
        const std::size_t first = best(lanes, -block(0).z, -block(1).z, slack_);
        const Vec<3, T> deepest = point(first);
        const VecLanes<3, T> low = block(0) - deepest;
        const VecLanes<3, T> high = block(1) - deepest;
        const T area_slack = slack_ * math::max_component(limits_);
        const std::size_t second = best(lanes, dot(low, low), dot(high, high), area_slack);
        const Vec<3, T> diagonal = point(second) - deepest;
        const Lanes<T> low_areas = low.x * diagonal.y - low.y * diagonal.x;
        const Lanes<T> high_areas = high.x * diagonal.y - high.y * diagonal.x;
        return 1U << first | 1U << second | 1U << best(lanes, low_areas, high_areas, area_slack) |
               1U << best(lanes, -low_areas, -high_areas, area_slack);
    }

private:
    [[nodiscard]] GRAZE_INLINE VecLanes<3, T> block(std::size_t index) const { return points_[index]; }

    /// The first of `lanes` whose score is within `slack` of the highest, so that rounding does not choose.
    [[nodiscard]] GRAZE_INLINE static std::size_t best(unsigned lanes, Lanes<T> low, Lanes<T> high, T slack) {
        low = select(mask_of<T>(lanes), low, -unbounded<T>);
        high = select(mask_of<T>(lanes >> lane_count), high, -unbounded<T>);
        const Lanes<T> enough = horizontal_max(max(low, high)) - slack;
        return first_lane(low >= enough, high >= enough);
    }

    [[nodiscard]] GRAZE_INLINE unsigned holds(const VecLanes<3, T>& points, T slack) const {
        return ((abs(points.x) <= limits_.x + slack) & (abs(points.y) <= limits_.y + slack)).bits();
    }

    GRAZE_INLINE void enter_edges(const SpannedFace<T>& face) {
        // A triangle's third corner stands in for the fourth, and a segment is walked as the first edge.
        const Vec<3, T> third = face.kind == CoreKind::Box ? face.u + face.v : face.v;
        const auto corners = [&](const Lanes<T>& at_u, const Lanes<T>& at_third, const Lanes<T>& at_v)
                                 GRAZE_INLINE_LAMBDA {
                                     return VecLanes<3, T>(face.u) * at_u + VecLanes<3, T>(third) * at_third +
                                            VecLanes<3, T>(face.v) * at_v + face.origin;
                                 };
        const VecLanes<3, T> starts =
            corners(pattern<T, 0, 1, 0, 0, 1, 0, 0, 0>(), pattern<T, 0, 0, 1, 0, 0, 1, 0, 0>(),
                    pattern<T, 0, 0, 0, 1, 0, 0, 1, 0>());
        const VecLanes<3, T> ends = corners(pattern<T, 1, 0, 0, 0, 0, 1, 0, 0>(), pattern<T, 0, 1, 0, 0, 0, 0, 1, 0>(),
                                            pattern<T, 0, 0, 1, 0, 0, 0, 0, 1>());
        const VecLanes<3, T> edges = ends - starts;
        const Lanes<T> fractions = max(clamped_ratio(abs(starts.x) - limits_.x, abs(edges.x)),
                                       clamped_ratio(abs(starts.y) - limits_.y, abs(edges.y)));
        const VecLanes<3, T> entries = starts + edges * fractions;
        entries.store(points_[0]);

        const unsigned starts_inside = holds(starts, T(0));
        crossings_ = ~starts_inside & holds(entries, slack_ * half<T>);
        if (face.kind == CoreKind::Segment) valid_ = (starts_inside | crossings_) & 0x11U;
        else valid_ = ((starts_inside & 0xFU) | crossings_) & (face.kind == CoreKind::Box ? 0xFFU : 0xBBU);
    }

    /// Finds the point of the face under each corner, one weight at a time, and checks that it is there.
    GRAZE_INLINE void cover_corners(const SpannedFace<T>& face) {
        const Lanes<T> x = pattern<T, -1, 1, 1, -1, 0, 0, 0, 0>() * limits_.x - face.origin.x;
        const Lanes<T> y = pattern<T, -1, -1, 1, 1, 0, 0, 0, 0>() * limits_.y - face.origin.y;
        const Vec<2, T> u(face.u);
        const T area = math::cross(u, Vec<2, T>(face.v));
        const Lanes<T> along_v =
            clamped_ratio<T>((y * u.x - x * u.y) * math::copysign(T(1), area), Lanes<T>(math::abs(area)));
        Lanes<T> along_u = clamped_ratio<T>((x - along_v * face.v.x) * u.x + (y - along_v * face.v.y) * u.y,
                                            Lanes<T>(math::dot(u, u)));
        if (face.kind != CoreKind::Box) along_u = min(along_u, Lanes<T>(T(1)) - along_v);

        const VecLanes<3, T> reached = VecLanes<3, T>(face.u) * along_u + VecLanes<3, T>(face.v) * along_v;
        (reached + face.origin).store(points_[1]);
        const unsigned covered = (max(abs(reached.x - x), abs(reached.y - y)) <= slack_ * half<T>).bits() & 0xFU;
        if (face.kind != CoreKind::Segment) valid_ |= covered << lane_count;
    }

    alignas(32) std::array<VecBlock<3, T>, 2> points_;
    Vec<2, T> limits_;
    T slack_;
    unsigned valid_ = 0;
    unsigned crossings_ = 0;
};

/// The features of the box and of the other face that meet in a lane of the clip, in the low and the next byte.
template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE std::uint32_t features_at(const RectangleClip<T>& clip, std::size_t lane,
                                                     const BoxFace<T>& rectangle, const SpannedFace<T>& face) {
    const Vec<3, T> point = clip.point(lane);
    // Which case a lane is in cannot be predicted, so the cases are combined with masks.
    const auto all_if = [](bool condition) { return 0U - static_cast<std::uint32_t>(condition); };
    const std::uint32_t is_corner = all_if(lane >= lane_count);
    const std::uint32_t is_crossing = all_if(clip.is_crossing(lane));
    const std::uint32_t across_u =
        all_if(math::abs(point.x) - rectangle.half_extents.x > math::abs(point.y) - rectangle.half_extents.y);
    const std::uint32_t side_u = rectangle.half_of(rectangle.u, point.x > T(0)) | ~(across_u | is_corner);
    const std::uint32_t side_v = rectangle.half_of(rectangle.v, point.y > T(0)) | (across_u & ~is_corner);
    const std::uint32_t of_box = rectangle.corners() & side_u & side_v & (is_corner | is_crossing);

    const std::size_t backwards = lane / 4 % 2;
    const std::uint32_t of_face =
        face.corners[(lane + backwards) % 4] | (face.corners[(lane + 1 - backwards) % 4] & is_crossing);
    return of_box | (of_face & ~is_corner) << 8U;
}

/// A corner that lies on an edge of the other face is found several times over. The first stays unless one is deeper.
template <Scalar T>
GRAZE_INLINE void merge_last_point(Manifold<3, T>& manifold, T spacing, T tolerance) {
    const ManifoldPoint<3, T>& last = manifold.points.back();
    for (std::size_t i = 0; i + 1 < manifold.points.size(); ++i) {
        ManifoldPoint<3, T>& earlier = manifold.points[i];
        if (length_key(earlier.point - last.point) > length_key(spacing)) [[likely]]
            continue;
        if (last.depth > earlier.depth + tolerance) earlier = last;
        return manifold.points.pop_back();
    }
}

/// `normal` leaves the box, and `gap` is that of the cores. False, with nothing added, if the faces do not come that
/// near, or the other one has collapsed.
template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE bool add_box_points(const ConvexProxy<3, T>& box, const ConvexProxy<3, T>& other,
                                               bool box_is_b, const VecArg<3, T>& normal, T gap,
                                               const ClipTolerance<T>& tolerances, T margin, Manifold<3, T>& manifold) {
    const T tolerance = tolerances.depth;
    const BoxFace<T> rectangle(box, normal);
    const Vec<2, T>& half_extents = rectangle.half_extents;
    const Mat<3, T> projection = rectangle.projection();

    SpannedFace<T> face = spanned_face(other, -normal);
    face.origin = math::multiply_transposed(projection, (other.origin - box.origin) + (face.origin - rectangle.center));
    face.u = math::multiply_transposed(projection, face.u);
    face.v = math::multiply_transposed(projection, face.v);
    const T narrowest =
        math::min(math::min(math::max_abs(face.u), math::max_abs(face.v)), math::min_component(half_extents));
    const RectangleClip<T> clip(face, half_extents, tolerances.lateral);
    const T min_width = tolerances.lateral * T(16);  // Across less, the slack of the clip would be much of the face.
    if (!(narrowest > min_width) || clip.below(gap + tolerance) == 0) return false;

    const T radius = box.radius + other.radius;
    unsigned lanes = clip.below(math::max(radius + margin, gap) + tolerance);
    if (std::popcount(lanes) > 4) lanes = clip.reduced(lanes);
    const Vec<3, T> base = rectangle.center + normal * box.radius;
    constexpr T merge_fraction = constant<T>(1.0 / 1024);  // Points that are this close give a solver no more leverage.
    const T spacing = math::max(min_width, narrowest * merge_fraction);
    while (lanes != 0) {
        const std::size_t lane = pop_lane(lanes);
        const Vec<3, T> point = clip.point(lane);
        const T depth = radius - branchless::max(point.z, gap);
        const Vec<3, T> on_box =
            box.origin + (base + rectangle.along_u * branchless::clamp(point.x, -half_extents.x, half_extents.x) +
                          rectangle.along_v * branchless::clamp(point.y, -half_extents.y, half_extents.y));
        const Vec<3, T> on_other = on_box - normal * depth;
        const std::uint32_t id = features_at(clip, lane, rectangle, face);
        if (box_is_b)
            add_point(manifold, on_other, on_box, branchless::max(depth, -margin), id >> 8U | (id & 0xFFU) << 8U);
        else add_point(manifold, on_box, on_other, branchless::max(depth, -margin), id);
        merge_last_point(manifold, spacing, tolerance);
    }
    return true;
}

/// The same for a known contact, where the box is whichever of `a` and `b` has the greater kind.
template <std::floating_point T>
[[nodiscard]] GRAZE_KERNEL bool clip_to_box(const ConvexProxy<3, T>& a, const ConvexProxy<3, T>& b,
                                            const Separation<3, T>& contact, T margin, Manifold<3, T>& manifold) {
    const bool box_is_b = a.kind < b.kind;
    const ConvexProxy<3, T>& box = box_is_b ? b : a;
    const ConvexProxy<3, T>& other = box_is_b ? a : b;
    // In one frame, the smaller of the two would be lost in the rounding of the larger.
    if (is_lopsided(math::max_component(box.half_extents) + box.radius, half_size(other))) return false;
    const T lateral = math::max(contact.tolerance, tolerance::placement(T(0), math::max_abs(box.origin)));
    return add_box_points(box, other, box_is_b, box_is_b ? -contact.normal : contact.normal,
                          contact.distance + (a.radius + b.radius), {contact.tolerance, lateral}, margin, manifold);
}

}  // namespace GRAZE_NAMESPACE::detail
