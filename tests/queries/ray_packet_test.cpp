// Rays that go through a mesh in packets find what they would find alone.

#include <graze/graze.hpp>

#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

constexpr int side = 24;

/// Terraces of unit squares with walls that hang down from their edges, so that rays along the grid meet many ties.
template <class T>
Mesh<3, T> terraces(const MeshOptions& options) {
    std::vector<Vec<3, T>> corners;
    std::vector<std::size_t> indices;
    const auto add_square = [&](const Vec<3, T>& start, const Vec<3, T>& u, const Vec<3, T>& v) {
        for (const std::size_t i : {0U, 1U, 2U, 0U, 2U, 3U}) indices.push_back(corners.size() + i);
        corners.insert(corners.end(), {start, start + u, start + u + v, start + v});
    };
    for (int cell = 0; cell < side * side; ++cell) {
        const int row = cell / side;
        const int level = (cell % side / 3 + row / 5) % 3;
        const Vec<3, T> start(cell % side, level, row);
        add_square(start, {0, 0, 1}, {1, 0, 0});
        if (cell % 2 == 0) add_square(start, {0, 0, 1}, {0, -2, 0});
    }
    return *Mesh<3, T>::from_triangles(corners, indices, options);
}

/// Runs of rays: the pixels of a camera, rays along the grid, cones, and scattered ones, with a few that are no rays.
template <class T>
std::vector<Ray<3, T>> runs_of_rays(test::Random& random) {
    using V = Vec<3, T>;
    std::vector<Ray<3, T>> rays;
    for (int run = 0; run < 240; ++run) {
        const V eye = random.vector<3, T>(-2, side + 2) * V(1, 0.3, 1);
        const V aim = random.vector<3, T>(0, side) * V(1, 0.1, 1) - eye;
        for (int i = 0, count = 8 + run % 21; i < count; ++i) {
            const V step(T(i) / 4, 0, 0);
            if (run % 6 == 0) rays.push_back({V(run % 17, 5, run % side) + step, {0, -1, 0}});
            else if (run % 6 == 1) rays.push_back({V(run % 17, 4, run % side) + step, {1, -1, 0}, T(3)});
            else if (run % 6 == 2) rays.push_back({eye, aim + step / T(4), std::numeric_limits<T>::infinity()});
            else if (run % 12 == 3) rays.push_back({random.vector<3, T>(0, side), {0, -1, 0}});
            else rays.push_back({eye, (aim + random.vector<3, T>(-0.5, 0.5)) * T(1 + i), random.uniform<T>(0, 1)});
        }
        if (run % 30 == 4) rays.push_back({V(1, 0, 1), V(0)});
        if (run % 30 == 5) rays.push_back({eye, V(std::numeric_limits<T>::quiet_NaN())});
    }
    return rays;
}

template <class T>
void compare_with_single_rays(const std::vector<Ray<3, T>>& rays, const auto& shape) {
    std::vector<std::optional<Hit<3, T>>> found(rays.size());
    for_each_hit(rays, shape, [&](std::size_t i, const Hit<3, T>& hit) { found[i] = hit; });

    const detail::ShapeProxy<3, T> proxy = detail::proxy_of(shape);
    detail::PacketRays<3, T> packets(rays, proxy);
    std::size_t packed_hits = 0;
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const auto alone = raycast(rays[i], shape);
        CAPTURE(i);
        REQUIRE(found[i].has_value() == alone.has_value());
        packed_hits += packets.has(i) && alone ? 1U : 0U;
        if (!alone) continue;
        REQUIRE(std::tuple(found[i]->part, found[i]->back_face) == std::tuple(alone->part, alone->back_face));
        // Multiply-adds may be fused differently.
        CHECK_NEAR(found[i]->point, alone->point, 256 * std::numeric_limits<T>::epsilon());
        CHECK_NEAR(found[i]->normal, alone->normal, 4 * std::numeric_limits<T>::epsilon());
    }
    CHECK(packed_hits > rays.size() / 16);
}

}  // namespace

TEMPLATE_TEST_CASE("rays in packets hit what single rays hit", "[raycast]", float, double) {
    using T = TestType;
    test::Random random(5);
    std::vector<Ray<3, T>> rays = runs_of_rays<T>(random);
    compare_with_single_rays(rays, terraces<T>({}));
    compare_with_single_rays(rays, terraces<T>({.one_sided = true}));
    compare_with_single_rays(rays, AnyShape<3, T>(terraces<T>({.compact = true})));

    const Vec<3, T> mirror(-2, 1, 0.5);
    const Vec<3, T> offset(3, -1, 8);
    for (Ray<3, T>& ray : rays) ray = {ray.origin * mirror + offset, ray.direction * mirror, ray.max_t};
    compare_with_single_rays(rays, placed(scaled(terraces<T>({}), mirror), {.position = offset}));
}
