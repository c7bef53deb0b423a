#pragma once

// The face of a convex proxy that looks most nearly in a direction, for clipping into a manifold.

#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/geometry/support_scan.hpp>
#include <graze/detail/geometry/triangle_normal.hpp>
#include <graze/detail/proxy/disc.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Takes a core's outward normals to the world's, up to a positive factor.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Mat<N, T> normal_map(const ConvexProxy<N, T>& proxy) {
    const T largest = math::max_component(math::multiply(math::abs(proxy.axes), Vec<N, T>(T(1))));
    const Mat<N, T> m = proxy.axes / math::max(largest, tolerance::resolution<T>);
    // The cofactor matrix is the inverse transpose times the determinant, and needs no division. A mirror flips it.
    const T sign = math::copysign(T(1), math::determinant(m));
    if constexpr (N == 2) return Mat<2, T>(-math::perpendicular(m[1]), math::perpendicular(m[0])) * sign;
    else return Mat<3, T>(math::cross(m[1], m[2]), math::cross(m[2], m[0]), math::cross(m[0], m[1])) * sign;
}

template <int N, Scalar T>
GRAZE_INLINE void box_face(const ConvexProxy<N, T>& box, const VecArg<N, T>& direction, Face<N, T>& face) {
    Mat<N, T> normals = box.axes;
    if (!box.rigid) {
        const Mat<N, T> map = normal_map(box);
        normals = generate<Mat<N, T>>([&](int axis) { return math::normalize(at(map, axis)); });
    }
    const Vec<N, T> alignment = math::multiply_transposed(normals, direction);
    const std::array<T, 3> sides{alignment.x, alignment.y, at(alignment, N - 1)};
    const auto axis = static_cast<std::size_t>(math::largest_axis(math::abs(alignment)));
    const T side = math::copysign(T(1), sides[axis]);
    face.normal = at(normals, axis) * side;

    // A corner's id has one bit for each axis on whose positive side it lies.
    const std::array<Vec<N, T>, 3> arms{box.axes[0] * box.half_extents.x, box.axes[1] * box.half_extents.y,
                                        at(box.axes, N - 1) * at(box.half_extents, N - 1)};
    const Vec<N, T> center = arms[axis] * side;
    const std::uint32_t id = (side > T(0) ? 1U : 0U) << axis;
    const std::size_t u = (axis + 1) % N;
    if constexpr (N == 2) {
        face.corners.push_back({center - arms[u], id});
        face.corners.push_back({center + arms[u], id | 1U << u});
    } else {
        const std::size_t v = (axis + 2) % N;
        face.corners.push_back({center - arms[u] - arms[v], id});
        face.corners.push_back({center + arms[u] - arms[v], id | 1U << u});
        face.corners.push_back({center + arms[u] + arms[v], id | 1U << u | 1U << v});
        face.corners.push_back({center - arms[u] + arms[v], id | 1U << v});
    }
}

template <int N, Scalar T>
void segment_face(const VecArg<N, T>& from, const VecArg<N, T>& to, const VecArg<N, T>& direction, Face<N, T>& face) {
    face.corners.push_back({from, 0});
    face.corners.push_back({to, 1});
    if constexpr (N == 2) {
        const Vec<2, T> normal = math::normalize(math::perpendicular(to - from));
        face.normal = normal * math::copysign(T(1), math::dot(normal, direction));
    }
}

template <Scalar T>
void triangle_face(const ConvexProxy<2, T>& triangle, const VecArg<2, T>& direction, Face<2, T>& face) {
    const std::array<Vec<2, T>, 3> corners{Vec<2, T>{}, triangle.axes[0], triangle.axes[1]};
    const T winding = math::copysign(T(1), math::cross(math::rescaled(corners[1]), math::rescaled(corners[2])));
    std::uint32_t best = 0;
    T best_alignment(-2);
    for (std::uint32_t i = 0; i < 3; ++i) {
        const Vec<2, T> normal = math::normalize(math::perpendicular(corners[i] - corners[(i + 1) % 3])) * winding;
        if (const T alignment = math::dot(normal, direction); alignment > best_alignment) {
            best = i;
            best_alignment = alignment;
            face.normal = normal;
        }
    }
    face.corners.push_back({corners[best], best});
    face.corners.push_back({corners[(best + 1) % 3], (best + 1) % 3});
}

template <Scalar T>
void triangle_face(const ConvexProxy<3, T>& triangle, const VecArg<3, T>& direction, Face<3, T>& face) {
    face.corners.push_back({Vec<3, T>{}, 0});
    face.corners.push_back({triangle.axes[0], 1});
    face.corners.push_back({triangle.axes[1], 2});
    const Vec<3, T> normal = math::normalize(triangle_normal(triangle.axes[0], triangle.axes[1]));
    face.normal = normal * math::copysign(T(1), math::dot(normal, direction));
}

/// Sets the normal of the hull's best face, and returns that face.
template <int N, Scalar T>
GRAZE_INLINE std::size_t choose_hull_face(const ConvexProxy<N, T>& proxy, const VecArg<N, T>& direction,
                                          VecArg<N, T>& normal) {
    const Polytope<N, T>& hull = proxy.hull();
    if (proxy.rigid) {
        const std::size_t best = furthest_index(hull.normal_blocks.data(), hull.face_count,
                                                math::multiply_transposed(proxy.axes, direction));
        normal = math::multiply(proxy.axes, hull.normal(best));
        return best < hull.face_count ? best : 0;
    }
    const Mat<N, T> map = normal_map(proxy);
    std::size_t best = 0;
    for (std::size_t i = 0; i < hull.face_count; ++i) {
        const Vec<N, T> candidate = math::normalize(math::multiply(map, hull.normal(i)));
        if (i == 0 || math::dot(candidate - normal, direction) > T(0)) {
            best = i;
            normal = candidate;
        }
    }
    return best;
}

template <int N, Scalar T>
void hull_face(const ConvexProxy<N, T>& proxy, const VecArg<N, T>& direction, Face<N, T>& face) {
    const Polytope<N, T>& hull = proxy.hull();
    const auto add = [&](std::size_t vertex) {
        face.corners.push_back({math::multiply(proxy.axes, hull.vertices[vertex]), static_cast<std::uint32_t>(vertex)});
    };
    if (hull.face_count == 0) {
        for (std::size_t i = 0; i < hull.vertices.size() && i < 2; ++i) add(i);
        return;
    }
    const std::size_t best = choose_hull_face(proxy, direction, face.normal);
    if constexpr (N == 2) {
        add(best);
        add(best + 1 < hull.vertices.size() ? best + 1 : 0);
    } else {
        // Of a face with too many corners, some that are evenly spread span nearly the same manifold.
        const auto corners = hull.corners(best);
        const std::size_t step = (corners.size() + Face<3, T>::capacity - 1) / Face<3, T>::capacity;
        for (std::size_t i = 0; i < corners.size(); i += step) add(corners[i]);
    }
}

/// A cap, or the line of the side, in the cylinder's own frame.
template <Scalar T>
void cylinder_face(const VecArg<3, T>& half_extents, const VecArg<3, T>& direction, Face<3, T>& face) {
    if (direction.z * direction.z < half<T>) {
        const Vec<2, T> side = math::normalize(Vec<2, T>(direction)) * half_extents.x;
        face.corners.push_back({Vec<3, T>(side, -half_extents.z), 16});
        face.corners.push_back({Vec<3, T>(side, half_extents.z), 17});
    } else {
        const Vec<3, T> normal(T(0), T(0), math::copysign(T(1), direction.z));
        Disc<T>{normal * half_extents.z, normal, half_extents.x}.outline(direction.z > T(0) ? 0 : 8, face);
    }
}

template <int N, Scalar T>
void curved_face(const ConvexProxy<N, T>& proxy, const VecArg<N, T>& direction, Face<N, T>& face) {
    if (proxy.kind == CoreKind::Curved && proxy.ops->face == nullptr) return;
    const Vec<N, T> local = math::normalize(math::multiply_transposed(proxy.axes, direction));
    if (proxy.kind == CoreKind::Curved) proxy.ops->face(proxy.data, local, face);
    else if constexpr (N == 3) cylinder_face<T>(proxy.half_extents, local, face);
    for (FaceCorner<N, T>& corner : face.corners) corner.position = math::multiply(proxy.axes, corner.position);
    face.normal = math::normalize(math::multiply(proxy.rigid ? proxy.axes : normal_map(proxy), face.normal));
}

/// In `Fixed`, a map that squashes a core leaves few digits of the normals of its narrow faces, which then lean along
/// them. Such a normal is found again from the corners.
template <int N, Scalar T>
GRAZE_INLINE void mend_squashed_normal([[maybe_unused]] const ConvexProxy<N, T>& proxy,
                                       [[maybe_unused]] Face<N, T>& face) {
    if constexpr (N == 3 && std::same_as<T, Fixed>) {
        const auto& corners = face.corners;
        if (proxy.rigid || corners.size() < 3) return;
        const Vec3x u = corners[corners.size() / 3].position - corners[0].position;
        const Vec3x v = corners[2 * corners.size() / 3].position - corners[0].position;
        const Fixed lean = math::max(math::abs(math::dot(u, face.normal)), math::abs(math::dot(v, face.normal)));
        if (lean <= tolerance::length(math::max(math::max_abs(u), math::max_abs(v)))) return;
        const Vec3x normal = math::normalize_or(triangle_normal(u, v), face.normal);
        face.normal = math::dot(normal, face.normal) < Fixed(0) ? -normal : normal;
    }
}

/// Fills an empty `face` for a unit `direction`, relative to the proxy's origin. It stays empty where the core is
/// round.
template <int N, Scalar T>
void find_face(const ConvexProxy<N, T>& proxy, const VecArg<N, T>& direction, Face<N, T>& face) {
    switch (proxy.kind) {
        case CoreKind::Segment: return segment_face(Vec<N, T>{}, proxy.axes[0], direction, face);
        case CoreKind::Triangle: return triangle_face(proxy, direction, face);
        case CoreKind::Box: box_face(proxy, direction, face); return mend_squashed_normal(proxy, face);
        case CoreKind::Hull: hull_face(proxy, direction, face); return mend_squashed_normal(proxy, face);
        case CoreKind::Cylinder:
        case CoreKind::Curved: return curved_face(proxy, direction, face);
        default: return;
    }
}
GRAZE_ENTRY_POINT(find_face);

}  // namespace GRAZE_NAMESPACE::detail
