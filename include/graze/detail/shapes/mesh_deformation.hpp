#pragma once

// What a deformable `Mesh` keeps besides a rigid one's data, so that its vertices can be moved in place.

#include <graze/detail/core/array.hpp>
#include <graze/detail/core/shared.hpp>
#include <graze/detail/geometry/mesh_closure.hpp>
#include <graze/detail/shapes/mesh_hinges.hpp>
#include <graze/math/aabb.hpp>
#include <graze/math/pose.hpp>

namespace GRAZE_NAMESPACE::detail {

/// As the builder found it. It never changes, so snapshots share it.
struct MeshConnectivity {
    Array<std::uint32_t> indices;
    Array<MeshEdge> hinges;
    Closure closure;
};

template <Scalar T>
struct MeshDeformation {
    Shared<MeshConnectivity> connectivity;
    Array<Vec<3, T>> vertices;
    Array<Vec<3, T>> staged;         ///< New vertices wait here until they are checked.
    Array<std::uint8_t> edge_flags;  ///< By part. They wait here until they go into the labels.
    Array<Pose<3, T>> frames;        ///< By part. A character tells from these how the triangle beneath it has moved.
    Aabb<3, T> envelope;             ///< See `CompositeOps::envelope`.

    [[nodiscard]] GRAZE_INLINE IndexedTriangles<T> triangles() const { return {vertices, connectivity->indices}; }

    /// Bounds with room for a limb to swing in.
    [[nodiscard]] static Aabb<3, T> envelope_around(const Aabb<3, T>& bounds) {
        return bounds.padded(math::max_component(bounds.half_extents()) / T(4));
    }

    /// Each frame has its origin at the centroid, x along the first edge and z along the normal.
    void follow_triangles() {
        for (std::size_t part = 0; part < frames.size(); ++part) {
            const auto [a, b, c] = triangles().corners(part);
            const Vec<3, T> x = math::normalize_or(b - a, math::unit_axis<Vec<3, T>>(0));
            Vec<3, T> z = math::normalize(triangle_normal(b - a, c - a));
            if (z == Vec<3, T>{}) z = math::normalize(math::perpendicular(x));
            frames[part] = {a + ((b - a) + (c - a)) / T(3),
                            Rotation<3, T>::from_matrix(Mat<3, T>(x, math::cross(z, x), z))};
        }
    }
};

}  // namespace GRAZE_NAMESPACE::detail
