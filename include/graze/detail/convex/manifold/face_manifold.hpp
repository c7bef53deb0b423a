#pragma once

// The general way from a contact to its manifold. Each shape gives its supporting face along the normal. The one that
// is more square to the normal is the reference, the other is clipped to it, and the points that are within the margin
// are kept (Gregorius, "Robust Contact Creation for Physics Simulations", 2015).
//
// The normal stays the one of least depth, and is not snapped to the reference face.

#include <graze/detail/convex/manifold/face_clip.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
GRAZE_INLINE void add_single_point(const Separation<N, T>& contact, T margin, Manifold<N, T>& manifold) {
    add_point(manifold, contact.point_a, contact.point_b, contact.depth(margin), 0);
}

/// How squarely a face meets the normal; 0 if it has no area to clip against.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE T squareness(const Face<N, T>& face, const VecArg<N, T>& normal) {
    if constexpr (N == 3) {
        const auto& corners = face.corners;
        if (corners.size() < 3 || corners[0].position == corners[1].position ||
            corners[1].position == corners[2].position) {
            return T(0);
        }
    }
    return math::dot(face.normal, normal);
}

/// Leaves only the edge of a face that reaches furthest along `direction`.
template <Scalar T>
void keep_leading_edge(Face<3, T>& face, const VecArg<3, T>& direction) {
    std::array<FaceCorner<3, T>, 2> best{};
    T best_reach = -unbounded<T>;
    for (std::size_t to = 0, from = face.corners.size() - 1; to < face.corners.size(); from = to++) {
        const FaceCorner<3, T>& start = face.corners[from];
        const FaceCorner<3, T>& end = face.corners[to];
        const T reach = math::min(math::dot(start.position, direction), math::dot(end.position, direction));
        if (reach > best_reach && (start.position != end.position || to == 0)) {
            best = {start, end};
            best_reach = start.position != end.position ? reach : best_reach;
        }
    }
    face.corners.clear();
    for (const FaceCorner<3, T>& corner : best) face.corners.push_back(corner);
}

/// The edge of a cylinder is a line on its side, which curves away from that by this radius.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE T radius_behind_edge(const ConvexProxy<3, T>& proxy) {
    return proxy.kind == CoreKind::Cylinder && proxy.rigid ? proxy.half_extents.x : T(0);
}

/// Two edges that lie along each other, such as the cores of two capsules, meet at both ends of what they share.
/// False if they cross at an angle, and so meet in one point.
template <Scalar T>
GRAZE_NOINLINE bool add_parallel_edges(const ConvexProxy<3, T>& a, Face<3, T>& face_a, const ConvexProxy<3, T>& b,
                                       Face<3, T>& face_b, const Separation<3, T>& contact, T margin,
                                       Manifold<3, T>& manifold) {
    const Vec<3, T>& normal = contact.normal;
    keep_leading_edge(face_a, normal);
    keep_leading_edge(face_b, -normal);
    const Vec<3, T> start = face_a.corners[0].position;
    const Vec<3, T> edge = face_a.corners[1].position - start;
    const Vec<3, T> along = math::normalize(math::reject(edge, normal));
    const Vec<3, T> other = math::normalize(face_b.corners[1].position - face_b.corners[0].position);
    constexpr T nearly_parallel = constant<T>(0.996);  // 5 degrees
    if (math::abs(math::dot(along, other)) < nearly_parallel ||
        math::dot(along, math::normalize(edge)) < nearly_parallel)
        return false;

    ClipPlanes<3, T> ends;
    add_end_planes(face_a, 0, along, contact.tolerance, ends);
    ClippedFace<3, T> clipped;
    clip_line(face_b, 1, b.origin - a.origin, ends, clipped);
    if (clipped.empty() || math::max_abs(clipped[0].position - clipped[1].position) <= contact.tolerance) return false;

    const T behind_a = radius_behind_edge(a);
    const T behind = behind_a + radius_behind_edge(b);
    const T radius = a.radius + b.radius + behind;
    const T share_of_a = radius > T(0) ? (a.radius + behind_a) / radius : T(0);
    for (const ClipPoint<3, T>& end : clipped) {
        const Vec<3, T> core = start + edge * (math::dot(end.position - start, along) / math::dot(edge, along));
        const Vec<3, T> aside = math::reject(end.position - core, normal);
        const T stray = math::length(aside);
        if (stray > radius + contact.tolerance) continue;
        // Where the cores lie a little to one side of each other, their round surfaces meet lower down.
        const T rise = stray < radius ? math::sqrt(radius - stray) * math::sqrt(radius + stray) : T(0);
        const T depth = (rise - behind) - math::dot(end.position - core, normal);
        if (depth < -margin - contact.tolerance) continue;
        const Vec<3, T> on_a = a.origin + (core + ((aside + normal * rise) * share_of_a - normal * behind_a));
        add_point(manifold, on_a, on_a - normal * depth, math::max(depth, -margin), end.id);
    }
    // Edges that are not quite parallel may be deepest between the two ends.
    if (manifold.empty() || manifold.deepest().depth < -contact.distance - contact.tolerance) {
        add_single_point(contact, margin, manifold);
    }
    return true;
}

/// The two faces of a contact, one chosen to clip the other.
template <int N, Scalar T>
struct FacePair {
    const ConvexProxy<N, T>& reference;
    const Face<N, T>& reference_face;
    const ConvexProxy<N, T>& incident;
    const Face<N, T>& incident_face;
    bool reference_is_b;
    const Vec<N, T>& origin;  ///< What the reference face and the clipped points are relative to.
};

/// Drops the points that are out of reach or repeat their neighbor, gives the rest their depth, and returns the most.
template <int N, Scalar T>
GRAZE_INLINE T measure_depths(const FacePair<N, T>& faces, const VecArg<N, T>& normal, T margin, T tolerance,
                              ClippedFace<N, T>& clipped) {
    const Face<N, T>& face = faces.reference_face;
    const Vec<N, T> anchor = face.corners.empty() ? Vec<N, T>{} : face.corners[0].position;
    const Vec<N, T> slope = face.normal * (T(1) / math::dot(face.normal, normal));
    const T radius = faces.reference.radius + faces.incident.radius;
    const auto repeats = [&](const ClipPoint<N, T>& p, const ClipPoint<N, T>& q) {
        return math::max_abs(p.position - q.position) <= tolerance * T(2);
    };
    std::size_t kept = 0;
    T deepest = -unbounded<T>;
    for (const ClipPoint<N, T>& point : clipped) {
        const T depth = math::dot(anchor - point.position, slope) + radius;
        if (depth < -margin - tolerance || (kept > 0 && repeats(point, clipped[kept - 1]))) continue;
        deepest = math::max(deepest, depth);
        clipped[kept++] = {copy_of(point.position), depth, point.id};
    }
    clipped.truncate(kept > 2 && repeats(clipped[0], clipped[kept - 1]) ? kept - 1 : kept);
    return deepest;
}

template <int N, Scalar T>
GRAZE_INLINE void add_clipped_faces(const FacePair<N, T>& faces, const Separation<N, T>& contact, T lateral_tolerance,
                                    T margin, Manifold<N, T>& manifold) {
    const auto& [reference, reference_face, incident, incident_face, reference_is_b, origin] = faces;
    const Vec<N, T> normal = reference_is_b ? -contact.normal : contact.normal;
    ClipPlanes<N, T> planes;
    if (!reference_face.corners.empty())
        add_side_planes(reference_face, reference_is_b ? 1 : 0, normal, lateral_tolerance, planes);
    ClippedFace<N, T> clipped;
    clip_face(incident_face, reference_is_b ? 0 : 1, incident.origin - origin, planes, clipped);

    // The faces that look most nearly along the normal need not hold the deepest point.
    if (measure_depths(faces, normal, margin, contact.tolerance, clipped) <
        -contact.distance - contact.tolerance * T(2)) {
        if (clipped.empty()) return add_single_point(contact, margin, manifold);
        const Vec<N, T> on_incident = (reference_is_b ? contact.point_a : contact.point_b) - origin;
        clipped.push_back({.position = on_incident + normal * incident.radius, .depth = -contact.distance});
    }
    reduce<N, T>(clipped, normal, contact.tolerance);
    for (const ClipPoint<N, T>& point : clipped) {
        const Vec<N, T> on_incident = origin + (point.position - normal * incident.radius);
        const Vec<N, T> on_reference = on_incident + normal * point.depth;
        add_point(manifold, reference_is_b ? on_incident : on_reference, reference_is_b ? on_reference : on_incident,
                  math::max(point.depth, -margin), point.id);
    }
}

/// Adds the points of a contact between proxies that are within `margin`.
template <int N, Scalar T>
GRAZE_NOINLINE void add_face_points(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b,
                                    const Separation<N, T>& contact, T margin, Manifold<N, T>& manifold) {
    Face<N, T> face_a;
    Face<N, T> face_b;
    find_face(a, contact.normal, face_a);
    find_face(b, -contact.normal, face_b);
    const bool plane_a = a.kind == CoreKind::HalfSpace;
    const bool plane_b = b.kind == CoreKind::HalfSpace;
    if (plane_a) face_a.normal = a.plane_normal();
    if (plane_b) face_b.normal = b.plane_normal();
    if ((!plane_a && face_a.corners.size() < 2) || (!plane_b && face_b.corners.size() < 2) || (plane_a && plane_b)) {
        return add_single_point(contact, margin, manifold);
    }

    // A half-space has no corners to be clipped, so it must be the reference. No cosine reaches 2.
    const T square_a = plane_a ? T(2) : squareness(face_a, contact.normal);
    const T square_b = plane_b ? T(2) : squareness(face_b, -contact.normal);
    // Depths are measured along the normal, so a face that is tilted by over 75 degrees would magnify their errors.
    constexpr T min_squareness = constant<T>(0.25);
    constexpr T reference_bias = constant<T>(0.001);
    if (math::max(square_a, square_b) > min_squareness) {
        const T size_a = half_size(a);
        const T size_b = half_size(b);
        const bool lopsided = !plane_a && !plane_b && is_lopsided(size_a, size_b);
        // `a` keeps the role unless `b` is clearly better, so that parallel faces do not take turns. But a face that
        // dwarfs the other comes first, since clipping it would leave only its rounding.
        const bool use_b = square_b > square_a + (lopsided && size_b > size_a ? -reference_bias : reference_bias);
        const ConvexProxy<N, T>& reference = use_b ? b : a;
        const ConvexProxy<N, T>& incident = use_b ? a : b;
        Face<N, T>& reference_face = use_b ? face_b : face_a;
        const T lateral = tolerance::placement(lopsided ? size_a + size_b : T(0), math::max_abs(b.origin));
        // Seen from the smaller shape's origin, its corners keep their digits.
        const bool is_rebased = lopsided && use_b == (size_b > size_a);
        if (is_rebased) {
            for (FaceCorner<N, T>& corner : reference_face.corners)
                corner.position += reference.origin - incident.origin;
        }
        const Vec<N, T>& origin = is_rebased ? incident.origin : reference.origin;
        return add_clipped_faces<N, T>({reference, reference_face, incident, use_b ? face_a : face_b, use_b, origin},
                                       contact, math::max(contact.tolerance, lateral), margin, manifold);
    }
    if constexpr (N == 3) {
        if (add_parallel_edges(a, face_a, b, face_b, contact, margin, manifold)) return;
    }
    add_single_point(contact, margin, manifold);
}

}  // namespace GRAZE_NAMESPACE::detail
