#pragma once

// Where a contact or hit lies on an edge or corner, its normal is one of many. These find the faces that meet there.

#include <graze/core/function_ref.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/proxy/support.hpp>
#include <graze/detail/proxy/supporting_face.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Normals within about 0.8 degrees of each other are those of one plane.
template <Scalar T>
inline constexpr T cos_same_plane = constant<T>(0.9999);

/// How far the components of two unit normals may differ when both were computed from one plane.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE T same_normal_error() {
    return tolerance::length(T(8));
}

/// Whether all of a proxy lies behind the plane through `point`.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY bool is_behind(const ConvexProxy<N, T>& proxy, const VecArg<N, T>& point,
                                            const VecArg<N, T>& normal, T tolerance) {
    return proxy.kind != CoreKind::HalfSpace && math::dot(support(proxy, normal) - point, normal) <= tolerance;
}

/// A triangle in 3D or a segment in 2D: one face, with two sides.
template <int N, Scalar T>
[[nodiscard]] bool is_facet(const ConvexProxy<N, T>& proxy) {
    return proxy.kind == (N == 2 ? CoreKind::Segment : CoreKind::Triangle);
}

/// Calls `visit(normal)` for the faces of a solid part. A curved one offers just the face that looks along `towards`.
template <int N, Scalar T>
GRAZE_OWN_COPY void for_each_face_normal(const ConvexProxy<N, T>& part, const VecArg<N, T>& towards,
                                         const std::invocable<Vec<N, T>> auto& visit) {
    const bool is_box = part.kind == CoreKind::Box;
    if (is_box || part.kind == CoreKind::Hull) {
        const Mat<N, T> map = part.rigid ? part.axes : normal_map(part);
        for (int axis = 0; is_box && axis < 2 * N; ++axis)
            visit(math::normalize(at(map, axis / 2)) * T(axis % 2 == 0 ? 1 : -1));
        for (std::size_t face = 0; !is_box && face < part.hull().face_count; ++face)
            visit(math::normalize(math::multiply(map, part.hull().normal(face))));
    } else if (N == 2 && part.kind == CoreKind::Triangle) {
        if constexpr (N == 2) {
            const T winding =
                math::copysign(T(1), math::cross(math::rescaled(part.axes[0]), math::rescaled(part.axes[1])));
            for (const Vec<2, T>& edge : {part.axes[0], part.axes[1] - part.axes[0], -part.axes[1]})
                visit(math::normalize(math::perpendicular(-edge)) * winding);
        }
    } else if (part.kind > CoreKind::Hull) {
        visit(math::normalize_or(towards, math::unit_axis<Vec<N, T>>(1)));
    }
}

/// The normal of the face that looks most nearly along `direction`, if its plane holds `point`; else zero.
template <int N, Scalar T>
[[nodiscard]] Vec<N, T> face_normal_at(const ConvexProxy<N, T>& proxy, const VecArg<N, T>& point,
                                       const VecArg<N, T>& direction, T tolerance) {
    if (proxy.radius > T(0) || proxy.kind == CoreKind::Curved) return {};
    Face<N, T> face;
    find_face(proxy, direction, face);
    if (face.corners.empty()) return {};
    const T height = math::dot((point - proxy.origin) - face.corners[0].position, face.normal);
    return math::abs(height) <= tolerance ? face.normal : Vec<N, T>{};
}

/// The first face at `point` that `suits`, or zero. `normal` lies between those of the faces there. A facet is taken
/// from the side that `side` points to, and a solid's face in that direction is tried last.
template <int N, Scalar T>
[[nodiscard]] Vec<N, T> first_face_at(const ConvexProxy<N, T>& proxy, const VecArg<N, T>& point, VecArg<N, T> normal,
                                      const VecArg<N, T>& side, T tolerance,
                                      std::type_identity_t<FunctionRef<bool(const Vec<N, T>&)>> suits) {
    for (int attempt = is_facet(proxy) ? N : 0; attempt <= N; ++attempt) {
        const Vec<N, T> face = face_normal_at(proxy, point, attempt < N ? normal : side, tolerance);
        if (face != Vec<N, T>{} && suits(face)) return face;
        normal = math::normalize_or(math::reject(normal, face), side);
    }
    return {};
}
GRAZE_ENTRY_POINT(first_face_at);

}  // namespace GRAZE_NAMESPACE::detail
