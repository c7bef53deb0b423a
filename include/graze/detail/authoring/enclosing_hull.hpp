#pragma once

// Grows a simplified hull until it contains the original. Each face must move out to the original's support plane along
// its normal, and the face that needs the largest factor sets the scale.

#include <graze/detail/authoring/work_frame.hpp>
#include <graze/detail/builders/hull_builder.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Outward, and of unit length. `corners` are those of a solid, or of a flat polygon in order.
template <int N, Scalar W>
[[nodiscard]] Array<Vec<N, W>> side_normals(const Array<Vec<N, W>>& corners, const Vec<N, W>& center, bool is_flat) {
    Array<Vec<N, W>> normals(corners.memory());
    if (is_flat) {
        for (std::size_t i = 0; i < corners.size(); ++i) {
            const Vec<N, W> side = corners[(i + 1) % corners.size()] - corners[i];
            normals.push_back(math::normalize(math::reject(corners[i] - center, side)));
        }
    } else {
        const Polytope<N, W> solid = build_polytope<N, W>(corners, corners.memory());
        for (std::size_t face = 0; face < solid.face_count; ++face) normals.push_back(solid.normal(face));
    }
    return normals;
}

/// Scales `vertices` about their mean until their hull holds `original`.
template <int N, Scalar T>
void grow_to_hold(Array<Vec<N, T>>& vertices, const Polytope<N, T>& original) {
    using W = Working<T>;
    const WorkFrame<N, T> frame(original.vertices);
    const Array<Vec<N, W>> corners = frame.to_work(vertices, vertices.memory());
    const Array<Vec<N, W>> points = frame.to_work(original.vertices, vertices.memory());
    Vec<N, W> center(W(0));
    for (const Vec<N, W>& corner : corners) center += corner / W(corners.size());

    W scale(1);
    for (const Vec<N, W>& outward : side_normals<N, W>(corners, center, original.rank < 3)) {
        const W base = math::dot(center, outward);
        const W face_distance = project_onto<N, W>(corners, outward).high - base;
        if (face_distance > W(0))
            scale = math::max(scale, (project_onto<N, W>(points, outward).high - base) / face_distance);
    }
    for (std::size_t i = 0; i < corners.size(); ++i) {
        vertices[i] = frame.to_world(center + (corners[i] - center) * scale);
    }
}

}  // namespace GRAZE_NAMESPACE::detail
