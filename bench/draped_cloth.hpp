#pragma once

// A cloth that lies on a mesh. It is laid by rays and sweeps, so it is the same whatever the cloth's own queries say.

#include <algorithm>
#include <graze/graze.hpp>
#include <vector>

#include "deformable/sheet.hpp"

namespace bench {

struct DrapedCloth {
    std::vector<glm::vec3> vertices;
    std::vector<std::uint32_t> indices;
};

/// The first `count` triangles of a square sheet that are over the mesh and less steep than 60 degrees. They are
/// lowered until `gap` is left, which sinks them in if it is negative.
inline DrapedCloth drape(const graze::Mesh3f& mesh, std::uint32_t side, std::size_t count, float gap) {
    const graze::Aabb3f box = bounds(mesh);
    const float width = graze::math::max_component(box.max - box.min);
    std::vector<glm::vec3> laid;
    for (const glm::dvec3& place : test::sheet_vertices(side, [](double u, double v) { return glm::dvec3(u, 0, v); })) {
        const graze::Ray3f down{glm::vec3(box.min.x, box.max.y + 1, box.min.z) + glm::vec3(place) * width, {0, -1, 0}};
        const auto hit = raycast(down, mesh);
        laid.push_back(hit ? hit->point : down.origin + glm::vec3(0, width, 0));
    }
    DrapedCloth cloth{laid, {}};
    const std::vector<std::uint32_t> all = test::sheet_indices(side);
    for (std::size_t i = 0; i < all.size() && cloth.indices.size() < 3 * count; i += 3) {
        const graze::Triangle3f face{laid[all[i]], laid[all[i + 1]], laid[all[i + 2]]};
        if (face.a.y > box.max.y || std::abs(normalize(cross(face.b - face.a, face.c - face.a)).y) < 0.5F) continue;
        const auto hit = sweep(placed(face, {.position = {0, 0.2F, 0}}), {0, -0.3F, 0}, mesh);
        if (!hit || hit->started_inside) continue;
        for (const std::uint32_t vertex : {all[i], all[i + 1], all[i + 2]}) {
            cloth.vertices[vertex].y = std::max(cloth.vertices[vertex].y, laid[vertex].y + 0.2F - 0.3F * hit->t);
            cloth.indices.push_back(vertex);
        }
    }
    for (glm::vec3& vertex : cloth.vertices) vertex.y += gap;
    return cloth;
}

}  // namespace bench
