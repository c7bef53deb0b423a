#pragma once

// Clips the incident face to the prism over the reference face, seen along the contact normal: a polygon by the method
// of Sutherland and Hodgman ("Reentrant Polygon Clipping", 1974), and a line by that of Liang and Barsky ("A New
// Concept and Method for Line Clipping", 1984). This is the general clipper, for any faces in any dimension and scalar.

#include <graze/detail/convex/manifold/reduction.hpp>

namespace GRAZE_NAMESPACE::detail {

/// One side of the prism over the reference face.
template <int N, Scalar T>
struct ClipPlane {
    Vec<N, T> point{};
    Vec<N, T> outward{};  ///< Rescaled.
    T slack{};            ///< Corners no further out than this are in, so that aligned faces keep their ids.
    std::uint32_t label = 0;

    [[nodiscard]] GRAZE_INLINE T excess(const Vec<N, T>& position) const {
        return math::dot(position - point, outward);
    }
};

template <int N, Scalar T>
using ClipPlanes = InlineVector<ClipPlane<N, T>, Face<N, T>::capacity + 2>;

/// 1 if a polygon runs counterclockwise about `normal`, and else -1.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE T winding_of(const Face<3, T>& face, const VecArg<3, T>& normal) {
    // Corners a third of the way round from each other tell most reliably.
    const auto& corners = face.corners;
    const Vec<3, T> area = math::cross(math::rescaled(corners[corners.size() / 3].position - corners[0].position),
                                       math::rescaled(corners[2 * corners.size() / 3].position - corners[0].position));
    return math::copysign(T(1), math::dot(area, normal));
}

/// The planes through the ends of a line.
template <int N, Scalar T>
GRAZE_INLINE void add_end_planes(const Face<N, T>& line, std::uint32_t side, const VecArg<N, T>& along, T tolerance,
                                 ClipPlanes<N, T>& planes) {
    const auto& from = line.corners[0];
    const auto& to = line.corners[1];
    const Vec<N, T> forward = along * math::copysign(T(1), math::dot(to.position - from.position, along));
    planes.push_back({from.position, -forward, tolerance, corner_label(from.id, side)});
    planes.push_back({to.position, forward, tolerance, corner_label(to.id, side)});
}

template <Scalar T>
GRAZE_INLINE void add_side_planes(const Face<2, T>& face, std::uint32_t side, const VecArg<2, T>& normal, T tolerance,
                                  ClipPlanes<2, T>& planes) {
    add_end_planes(face, side, math::perpendicular(normal), tolerance, planes);
}

template <Scalar T>
GRAZE_INLINE void add_side_planes(const Face<3, T>& face, std::uint32_t side, const VecArg<3, T>& normal, T tolerance,
                                  ClipPlanes<3, T>& planes) {
    const auto& corners = face.corners;
    const std::size_t count = corners.size();
    const Vec<3, T> up = normal * winding_of(face, normal);
    Vec<3, T> previous = math::rescaled(corners[count - 1].position - corners[count - 2].position);
    for (std::size_t to = 0, from = count - 1; to < count; from = to++) {
        const Vec<3, T> edge = math::rescaled(corners[to].position - corners[from].position);
        const Vec<3, T> outward = math::cross(edge, up);
        const std::uint32_t label = corner_label(corners[from].id, side);
        // The sides of a needle cannot tell where it ends, so its tip gets a plane of its own.
        constexpr T tip_cotangent = T(8);  // Corners sharper than about 7 degrees.
        const bool is_tip = math::abs(math::dot(outward, previous)) * tip_cotangent < -math::dot(edge, previous);
        if (is_tip && planes.size() + count - to < planes.capacity()) {
            planes.push_back({corners[from].position, math::reject(-edge, up), tolerance * math::max_abs(edge), label});
        }
        planes.push_back({copy_of(corners[to].position), copy_of(outward), tolerance * math::max_abs(outward),
                          label * corner_label(corners[to].id, side)});
        previous = edge;
    }
}

/// `shift` takes the line into the planes' frame. Liang and Barsky's method.
template <int N, Scalar T>
GRAZE_INLINE void clip_line(const Face<N, T>& line, std::uint32_t side, const VecArg<N, T>& shift,
                            const ClipPlanes<N, T>& planes, ClippedFace<N, T>& clipped) {
    const Vec<N, T> from = line.corners[0].position + shift;
    const Vec<N, T> to = line.corners[1].position + shift;
    std::array ids{corner_label(line.corners[0].id, side), corner_label(line.corners[1].id, side)};
    // In 2D a cut is at a corner of the other face, and takes that corner's label alone.
    const std::uint32_t edge_label = N == 2 ? 0 : ids[0] * ids[1];
    T enter(0);
    T leave(1);
    for (const ClipPlane<N, T>& plane : planes) {
        const T at_start = plane.excess(from);
        const T at_end = plane.excess(to);
        if (math::max(at_start, at_end) <= plane.slack) continue;
        if (math::min(at_start, at_end) > plane.slack) return;
        const T crossing = math::clamp(at_start / (at_start - at_end), T(0), T(1));
        if (at_start > at_end ? crossing <= enter : crossing >= leave) continue;
        (at_start > at_end ? enter : leave) = crossing;
        ids[at_start > at_end ? 0 : 1] = edge_label + plane.label;
    }
    if (enter > leave) return;
    clipped.push_back({.position = math::lerp(from, to, enter), .id = ids[0]});
    clipped.push_back({.position = math::lerp(from, to, leave), .id = ids[1]});
}

/// Sutherland and Hodgman's method. A corner's id is the sum of the labels of the two lines that meet there.
template <Scalar T>
void clip_polygon(const Face<3, T>& face, std::uint32_t side, const VecArg<3, T>& shift, const ClipPlanes<3, T>& planes,
                  ClippedFace<3, T>& clipped) {
    struct Corner {
        Vec<3, T> position;
        std::uint32_t arriving;  // The label of the line that ends here.
    };
    using Outline = InlineVector<Corner, 2 * Face<3, T>::capacity>;
    std::array<Outline, 2> outlines;
    Outline* source = outlines.data();
    Outline* target = source + 1;

    std::uint32_t previous = corner_label(face.corners.back().id, side);
    for (const FaceCorner<3, T>& corner : face.corners) {
        const std::uint32_t label = corner_label(corner.id, side);
        source->push_back({corner.position + shift, previous * label});
        previous = label;
    }
    for (const ClipPlane<3, T>& plane : planes) {
        target->clear();
        Vec<3, T> from = source->back().position;
        T at_start = plane.excess(from);
        for (const Corner& to : *source) {
            // A convex outline gains at most one corner from a plane, but rounding can make it slightly concave.
            if (target->size() + 2 > Outline::capacity()) break;
            const T at_end = plane.excess(to.position);
            const bool ends_inside = at_end <= plane.slack;
            if ((at_start <= plane.slack) != ends_inside) {
                const T crossing = math::clamp(at_start / (at_start - at_end), T(0), T(1));
                target->push_back({math::lerp(from, to.position, crossing), ends_inside ? plane.label : to.arriving});
            }
            if (ends_inside) target->push_back(to);
            from = to.position;
            at_start = at_end;
        }
        if (target->empty()) return;
        std::swap(source, target);
    }
    const Outline& outline = *source;
    for (std::size_t to = 0, from = outline.size() - 1; to < outline.size(); from = to++) {
        clipped.push_back(
            {.position = copy_of(outline[from].position), .id = outline[from].arriving + outline[to].arriving});
    }
}

template <int N, Scalar T>
GRAZE_INLINE void clip_face(const Face<N, T>& face, std::uint32_t side, const VecArg<N, T>& shift,
                            const ClipPlanes<N, T>& planes, ClippedFace<N, T>& clipped) {
    if constexpr (N == 3) {
        if (face.corners.size() > 2) return clip_polygon(face, side, shift, planes, clipped);
    }
    clip_line(face, side, shift, planes, clipped);
}

}  // namespace GRAZE_NAMESPACE::detail
