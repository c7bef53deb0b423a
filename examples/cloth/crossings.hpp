#pragma once

// The judges of the simulations. They try every two triangles, and use none of the module's queries. Cloth against
// itself gets exact predicates, and cloth against the world textbook formulas in double.

#include <algorithm>
#include <array>
#include <graze/deformable/deformable_mesh.hpp>
#include <graze/detail/math/predicates.hpp>
#include <vector>

namespace cloth {

/// Whether the edge from `p` to `q` goes through the triangle, its boundary included, or ends on it.
inline bool pierces(const glm::vec3& p, const glm::vec3& q, const glm::vec3& a, const glm::vec3& b,
                    const glm::vec3& c) {
    using graze::detail::orientation;
    if (orientation(a, b, c, p) == orientation(a, b, c, q)) return false;
    const auto [least, most] = std::minmax({orientation(p, q, a, b), orientation(p, q, b, c), orientation(p, q, c, a)});
    return least >= 0 || most <= 0;
}

/// How often an edge pierces a triangle with which it shares no vertex. Neighbors that fold through each other count.
inline int count_crossings(const graze::DeformableMesh3f& mesh) {
    const auto points = mesh.vertices();
    int count = 0;
    for (std::uint32_t first = 0; first < mesh.triangle_count(); ++first) {
        const auto [a, b, c] = mesh.triangle(first);
        for (std::uint32_t second = 0; second < mesh.triangle_count(); ++second) {
            for (std::size_t i = 0; i < 3; ++i) {
                const std::uint32_t p = mesh.triangle(second)[i];
                const std::uint32_t q = mesh.triangle(second)[(i + 1) % 3];
                if (p == a || p == b || p == c || q == a || q == b || q == c) continue;
                count += pierces(points[p], points[q], points[a], points[b], points[c]) ? 1 : 0;
            }
        }
    }
    return count;
}

using Corners = std::array<glm::dvec3, 3>;

inline Corners corners_of(const graze::DeformableMesh3f& mesh, std::uint32_t part) {
    const auto [a, b, c] = mesh.triangle(part);
    return {mesh.vertices()[a], mesh.vertices()[b], mesh.vertices()[c]};
}

inline bool passes_through(const glm::dvec3& p, const glm::dvec3& q, const Corners& face) {
    const auto volume = [](const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c, const glm::dvec3& d) {
        return dot(cross(b - a, c - a), d - a);
    };
    const auto& [a, b, c] = face;
    if ((volume(a, b, c, p) > 0) == (volume(a, b, c, q) > 0)) return false;
    const auto [least, most] = std::minmax({volume(p, q, a, b), volume(p, q, b, c), volume(p, q, c, a)});
    return least >= 0 || most <= 0;
}

/// How often the cloth and a level pierce each other, or a vertex has passed through the level since `before`.
inline int count_crossings(const graze::DeformableMesh3f& before, const graze::DeformableMesh3f& mesh,
                           const std::vector<Corners>& level) {
    int count = 0;
    for (std::uint32_t part = 0; part < mesh.triangle_count(); ++part) {
        const Corners old = corners_of(before, part);
        const Corners own = corners_of(mesh, part);
        for (const Corners& face : level) {
            for (std::size_t i = 0; i < 3; ++i) {
                const bool crosses = passes_through(own[i], own[(i + 1) % 3], face) ||
                                     passes_through(face[i], face[(i + 1) % 3], own) ||
                                     passes_through(old[i], own[i], face);
                count += crosses ? 1 : 0;
            }
        }
    }
    return count;
}

/// The least distance from the cloth to an upright segment, judged at 15 points of each triangle.
inline double distance_to_spine(const graze::DeformableMesh3f& mesh, const glm::dvec3& foot, double length) {
    double least = 1e9;
    for (std::uint32_t part = 0; part < mesh.triangle_count(); ++part) {
        const auto [a, b, c] = corners_of(mesh, part);
        for (int i = 0; i <= 4; ++i) {
            for (int j = 0; i + j <= 4; ++j) {
                const glm::dvec3 offset = a + (b - a) * (i / 4.0) + (c - a) * (j / 4.0) - foot;
                least = std::min(least, distance(offset, glm::dvec3(0, std::clamp(offset.y, 0.0, length), 0)));
            }
        }
    }
    return least;
}

}  // namespace cloth
