#pragma once

// A cylinder and a capsule, triangle or box, by the separating axis test of ../sat/cylinder_sat.hpp. These axes are all
// that there are, so the depth is exact however deep the shapes are in each other:
//
//                 corner                   edge                      face
//     cap         z                        z                         z
//     side        away from z              edge x z                  its normal
//     rim         from the nearest point   ../sat/rim_axes.hpp       its normal

#include <graze/detail/convex/sat/cylinder_sat.hpp>
#include <tuple>

namespace GRAZE_NAMESPACE::detail {

/// A capsule's core in the frame of a cylinder.
template <std::floating_point T>
struct LocalSegment {
    GRAZE_INLINE LocalSegment(const ConvexProxy<3, T>& frame, const ConvexProxy<3, T>& segment)
        : origin(math::multiply_transposed(frame.axes, segment.origin - frame.origin)),
          edge(math::multiply_transposed(frame.axes, segment.axes[0])) {}

    Vec<3, T> origin;
    Vec<3, T> edge;

    [[nodiscard]] GRAZE_INLINE T size() const { return math::max_abs(edge) * half<T>; }
    [[nodiscard]] GRAZE_INLINE VecLanes<3, T> edges() const { return edge; }
    [[nodiscard]] GRAZE_INLINE VecLanes<3, T> normals() const { return Vec<3, T>{}; }

    [[nodiscard]] GRAZE_INLINE Projections<T> projections(const VecLanes<3, T>& along) const {
        const Lanes<T> reach = dot(along, edge) * half<T>;
        return {dot(along, origin) + reach, abs(reach)};
    }
};

// Every corner of a shape, in one block.

template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE VecLanes<3, T> corner_lanes(const LocalSegment<T>& segment) {
    return VecLanes<3, T>(segment.edge) * pattern<T, 0, 1, 0, 0, 0, 0, 0, 0>() + segment.origin;
}

template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE VecLanes<3, T> corner_lanes(const LocalTriangle<T>& triangle) {
    return in_both_halves<T>({}, triangle.u, triangle.v) + triangle.origin;
}

template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE VecLanes<3, T> corner_lanes(const LocalBox<T>& box) {
    const VecLanes<3, T> signs(pattern<T, -1, 1, -1, 1, -1, 1, -1, 1>(), pattern<T, -1, -1, 1, 1, -1, -1, 1, 1>(),
                               pattern<T, -1, -1, -1, -1, 1, 1, 1, 1>());
    return with_signs(VecLanes<3, T>(box.half_extents), signs).mapped(box.axes) + box.center;
}

// Every edge of a shape, in both halves of a block: once for each rim.

template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE std::array<EdgeLanes<T>, 1> edge_lanes(const LocalSegment<T>& segment) {
    return {{{segment.origin, segment.edge}}};
}

template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE std::array<EdgeLanes<T>, 1> edge_lanes(const LocalTriangle<T>& triangle) {
    return {{{in_both_halves<T>({}, {}, triangle.u) + triangle.origin, triangle.edges()}}};
}

template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE std::array<EdgeLanes<T>, 3> edge_lanes(const LocalBox<T>& box) {
    const auto along = [&](const Vec<3, T>& own, const Vec<3, T>& u, const Vec<3, T>& v) GRAZE_INLINE_LAMBDA {
        return EdgeLanes<T>{VecLanes<3, T>(u) * pattern<T, -1, 1, -1, 1, -1, 1, -1, 1>() +
                                VecLanes<3, T>(v) * pattern<T, -1, -1, 1, 1, -1, -1, 1, 1>() + (box.center - own),
                            own + own};
    };
    const Vec<3, T> x = box.axes[0] * box.half_extents.x;
    const Vec<3, T> y = box.axes[1] * box.half_extents.y;
    const Vec<3, T> z = box.axes[2] * box.half_extents.z;
    return {along(x, y, z), along(y, z, x), along(z, x, y)};
}

// The points that are within `slack` of a face. Those at its rim may be left out, since the edges are tried too.

template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE LaneMask<T> are_on_face(const LocalSegment<T>& /*segment*/, const VecLanes<3, T>& /*points*/,
                                                   T /*slack*/) {
    return mask_of<T>(0);
}

template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE LaneMask<T> are_on_face(const LocalTriangle<T>& triangle, const VecLanes<3, T>& points,
                                                   T slack) {
    const auto& [origin, u, v] = triangle;
    const Vec<3, T> normal = math::normalize(triangle_normal(u, v));
    const VecLanes<3, T> local = points - origin;
    // Without a margin, rounding could put a point inside all three edges of a sliver, though far beyond its tip.
    const auto is_inside = [&](const Vec<3, T>& start, const Vec<3, T>& edge) GRAZE_INLINE_LAMBDA {
        return dot(local - start, math::cross(normal, edge)) > math::max_abs(edge) * slack / T(4);
    };
    return (abs(dot(local, normal)) <= slack) & is_inside({}, u) & is_inside(u, v - u) & is_inside(v, -v);
}

template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE LaneMask<T> are_on_face(const LocalBox<T>& box, const VecLanes<3, T>& points, T slack) {
    return max_component(abs_of((points - box.center).mapped(math::transpose(box.axes))) - box.half_extents) <= slack;
}

template <template <class> class Local>
struct CylinderPolytope : RigidFrameTest {
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static bool closest_features(const ConvexProxy<3, T>& a, const ConvexProxy<3, T>& b,
                                                            T margin, Separation<3, T>& result) {
        const Local<T> other(a, b);
        const T size = math::max_component(a.half_extents) + other.size();
        const T tolerance = tolerance::placement(size + a.radius + b.radius, math::max_abs(b.origin));
        const T beyond = margin + a.radius + b.radius + tolerance * T(2);

        CylinderAxes<T> flat(a);
        flat.measure(flat_axes<T>(other), other);
        MeasuredAxis<3, T> best = flat.widest();
        std::optional<Vec<3, T>> point;
        if (best.gap <= beyond) {
            const auto edges = edge_lanes(other);
            CylinderAxes<T> curved(a);
            curved.measure(corner_axes<T>(a.half_extents, corner_lanes(other)), other);
            for (const RimEdgeAxes<T>& block : rim_axes(a.half_extents, edges)) curved.measure(block.axes(), other);
            best = prefer_flat(best, curved.widest(), size);
            point = find_contact_point(a.half_extents, other, edges, best, witness_slack(size, best.gap));
        }
        set_cylinder_contact(a, b, best, point.value_or(Vec<3, T>{}), tolerance, result);
        return point || best.gap > beyond;
    }

private:
    /// The cap's normal, the faces' normals, and each edge across the side. The last lane stands for the whole side,
    /// which has no other axis against a segment on the cylinder's own.
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static VecLanes<3, T> flat_axes(const Local<T>& other) {
        const VecLanes<3, T> edges = other.edges();
        const VecLanes<3, T> fixed(pattern<T, 0, 0, 0, 0, 0, 0, 0, 1>(), T(0), pattern<T, 0, 0, 0, 1, 0, 0, 0, 0>());
        return other.normals() * pattern<T, 1, 1, 1, 0, 0, 0, 0, 0>() +
               VecLanes<3, T>(edges.y, -edges.x) * pattern<T, 0, 0, 0, 0, 1, 1, 1, 0>() + fixed;
    }

    /// From the rim to a corner that is beyond both the cap and the side, and else from the side.
    template <std::floating_point T>
    [[nodiscard]] GRAZE_INLINE static VecLanes<3, T> corner_axes(const VecArg<3, T>& half_extents,
                                                                 const VecLanes<3, T>& corners) {
        const VecLanes<3, T> spokes = unit_lanes(VecLanes<3, T>(corners.x, corners.y));
        const Lanes<T> past_side = dot(spokes, corners) - half_extents.x;
        const Lanes<T> past_cap = abs(corners.z) - half_extents.z;
        const VecLanes<3, T> from_rim(spokes.x * past_side, spokes.y * past_side, copysign(past_cap, corners.z));
        return select(min(past_side, past_cap) > T(0), from_rim, spokes);
    }

    template <std::floating_point T, std::size_t Count>
    [[nodiscard]] GRAZE_INLINE static std::array<RimEdgeAxes<T>, Count> rim_axes(
        const VecArg<3, T>& half_extents, const std::array<EdgeLanes<T>, Count>& edges) {
        const VecLanes<3, T> caps(T(0), T(0), pattern<T, 1, 1, 1, 1, -1, -1, -1, -1>());
        const auto against = [&](const auto&... block) GRAZE_INLINE_LAMBDA {
            return std::array<RimEdgeAxes<T>, Count>{
                RimEdgeAxes<T>(unit_lanes(block.edge), block.start - caps * half_extents.z, caps, half_extents.x)...};
        };
        auto blocks = std::apply(against, edges);
        refine_all(blocks);
        return blocks;
    }

    /// A point that the shapes share once the gap is closed. If no edge reaches the cylinder, a face holds all that the
    /// cylinder touches with: a cap and so its center, or one or both ends of a line of the side.
    template <std::floating_point T, std::size_t Count>
    [[nodiscard]] GRAZE_INLINE static std::optional<Vec<3, T>> find_contact_point(
        const VecArg<3, T>& half_extents, const Local<T>& other, const std::array<EdgeLanes<T>, Count>& edges,
        const MeasuredAxis<3, T>& best, T slack) {
        const Vec<3, T> across = best.axis * best.gap;
        const Vec<3, T> rim = cylinder_support(half_extents, best.axis);
        // The centers of the cap and of the line come first, so that a cylinder at rest is held at its middle.
        const Lanes<T> outward = pattern<T, 0, 1, 1, 1, 1, 1, 1, 1>();
        const VecLanes<3, T> own(outward * rim.x, outward * rim.y, pattern<T, 1, 0, 1, 1, 1, 1, 1, 1>() * rim.z);
        if (const auto point = first_of(are_on_face(other, own + across, slack), own)) return point;
        for (EdgeLanes<T> block : edges) {
            block.start = block.start - across;
            const LaneMask<T> reaches = enter_cylinder(half_extents, slack, block);
            if (const auto point = first_of(reaches, block.start)) return point;
        }
        return {};
    }
};

using CylinderCapsule = CylinderPolytope<LocalSegment>;
using CylinderTriangle = CylinderPolytope<LocalTriangle>;
using CylinderBox = CylinderPolytope<LocalBox>;

}  // namespace GRAZE_NAMESPACE::detail
