#pragma once

// Surfaces in double, for building shapes of any scalar and for judging what is said about them.

#include <graze/deformable/deformable_mesh.hpp>
#include <numbers>

#include "deformable/oracle.hpp"
#include "deformable/sheet.hpp"
#include "support/random.hpp"

namespace test {

using Facet = std::array<glm::dvec3, 3>;

inline exact::Corners exactly(const Facet& facet) { return {facet[0], facet[1], facet[2]}; }

inline Facet moved_by(const Facet& facet, const glm::dvec3& offset) {
    return {facet[0] + offset, facet[1] + offset, facet[2] + offset};
}

/// As a scalar stores it.
template <graze::Scalar T>
Facet stored_as(const Facet& facet) {
    using V = graze::Vec<3, T>;
    return {glm::dvec3(V(facet[0])), glm::dvec3(V(facet[1])), glm::dvec3(V(facet[2]))};
}

/// A cloth of one triangle, with no motion.
template <graze::Scalar T>
graze::DeformableMesh<3, T> patch(const Facet& facet, double thickness) {
    return *graze::DeformableMesh<3, T>::from_triangles(facet, {0, 1, 2}, {.thickness = T(thickness)});
}

template <graze::Scalar T>
graze::DeformableMesh<3, T> patch(const Facet& from, const Facet& to, double thickness) {
    graze::DeformableMesh<3, T> cloth = patch<T>(from, thickness);
    *cloth.set_motion(from, to);
    return cloth;
}

struct Surface {
    std::vector<glm::dvec3> vertices;
    std::vector<std::uint32_t> indices;

    /// From -1 to 1 in x and z, facing up.
    static Surface ground(std::uint32_t side, const auto& height) {
        const auto place = [&](double u, double v) {
            return glm::dvec3(2 * v - 1, height(2 * v - 1, 2 * u - 1), 2 * u - 1);
        };
        return {sheet_vertices(side, place), sheet_indices(side)};
    }

    /// Facing outwards. Unless it `is_welded`, its seam and one pole are left as sines and cosines give them.
    static Surface ball(std::uint32_t side, double radius, bool is_welded) {
        const auto place = [&](double u, double v) {
            const double round = 2 * std::numbers::pi * (is_welded && u == 1 ? 0 : u);
            const double girth = is_welded && v == 1 ? 0 : std::sin(std::numbers::pi * v) + (is_welded ? 0 : 1e-7 * v);
            return glm::dvec3(girth * std::cos(round), std::cos(std::numbers::pi * v), girth * std::sin(round)) *
                   radius;
        };
        return {sheet_vertices(side, place), sheet_indices(side)};
    }

    /// With every `stride`th triangle facing the other way.
    [[nodiscard]] Surface flipped(std::size_t stride = 1) const {
        Surface other = *this;
        for (std::size_t i = 0; i < indices.size(); i += 3 * stride) std::swap(other.indices[i], other.indices[i + 1]);
        return other;
    }

    [[nodiscard]] std::size_t size() const { return indices.size() / 3; }

    [[nodiscard]] Facet operator[](std::size_t part) const {
        return {vertices[indices[3 * part]], vertices[indices[3 * part + 1]], vertices[indices[3 * part + 2]]};
    }

    template <graze::Scalar T>
    [[nodiscard]] graze::Mesh<3, T> mesh(const graze::MeshOptions& options = {}) const {
        return *graze::Mesh<3, T>::from_triangles(vertices, indices, options);
    }

    /// By brute force. It is `limit` if it is more.
    [[nodiscard]] double distance_to(const Facet& facet, double limit) const {
        const auto low = [](const Facet& f) { return glm::min(f[0], glm::min(f[1], f[2])); };
        const auto high = [](const Facet& f) { return glm::max(f[0], glm::max(f[1], f[2])); };
        const glm::dvec3 own_low = low(facet);
        const glm::dvec3 own_high = high(facet);
        for (std::size_t part = 0; part < size(); ++part) {
            const Facet other = (*this)[part];
            const glm::dvec3 gap = glm::max(low(other) - own_high, own_low - high(other));
            if (std::max({gap.x, gap.y, gap.z}) < limit)
                limit = std::min(limit, double(exact::triangle_triangle(exactly(facet), exactly(other))));
        }
        return limit;
    }
};

inline Facet random_facet(Random& random, const glm::dvec3& center, double size) {
    const auto corner = [&] { return center + random.vector<3, double>(-size, size); };
    return {corner(), corner(), corner()};
}

}  // namespace test
