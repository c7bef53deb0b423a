#include <cmath>
#include <utility>

#include "shapes/mesh_soup.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

using namespace graze;
using namespace test::meshes;
using detail::Internals;

TEMPLATE_TEST_CASE("no ray leaves a closed mesh through a corner or an edge", "[mesh]", ALL_SCALARS) {
    using T = TestType;
    const double size = GENERATE(0.001, 1.0, 5000.0);
    const bool round = GENERATE(false, true);
    const Vec3d center = Vec3d(100, -31, 7) * size;
    const Soup<T> soup = cube<T>(7, [&](Vec3d p) { return center + (round ? glm::normalize(p) : p) * size; });
    const Mesh<3, T> mesh = soup.mesh();
    test::Random random(3);
    int leaks = 0;
    for (std::size_t i = 0; i < soup.corners.size(); ++i) {
        const Vec<3, T> origin(center + random.vector<3, double>(-0.5, 0.5) * (i % 5 == 0 ? 0 : size));
        const Vec<3, T> next = soup.corners[i / 3 * 3 + (i + 1) % 3];
        for (const Vec<3, T>& target : {soup.corners[i], math::midpoint(soup.corners[i], next)}) {
            const auto hit = Internals::of(mesh).raycast({origin, target - origin});
            leaks += !hit || !hit->back_face || std::abs(double(hit->t) - 1) > 1e-3;
        }
    }
    CHECK(leaks == 0);
}

TEMPLATE_TEST_CASE("rays meet ties, flat triangles and their own plane", "[mesh]", ALL_SCALARS) {
    using T = TestType;
    const std::vector<std::uint32_t> materials{10, 11, 12, 13};
    const auto mesh = *Mesh<3, T>::from_triangles(
        {vec<T>(-1, 0, -1), vec<T>(-1, 0, 1), vec<T>(1, 0, 1), vec<T>(1, 0, -1), vec<T>(4, 0, 0), vec<T>(6, 0, 0)},
        {4, 4, 4, 4, 5, 5, 0, 1, 2, 0, 2, 3}, {.materials = materials});
    const auto cast = [&](Vec<3, T> origin, Vec<3, T> direction, T max_t = unbounded<T>) {
        const auto hit = Internals::of(mesh).raycast({origin, direction, max_t});
        if (!hit) return std::pair(-1.0, 0U);
        CHECK(hit->material == hit->part + 10);
        CHECK(double(math::length(hit->normal)) == Approx(1));
        CHECK(math::dot(hit->normal, direction) <= T(0));
        return std::pair(double(hit->t), hit->part);
    };
    const Vec<3, T> down = vec<T>(-0.0, -2, 0);
    CHECK(cast(vec<T>(0.3, 2, 0.3), down, T(1)) == std::pair(1.0, 2U));
    CHECK(cast(vec<T>(0.3, 2, -0.3), down) == std::pair(1.0, 3U));
    CHECK(cast(vec<T>(0.3, 2, -0.3), down, T(0.99)).first < 0);
    CHECK(cast(vec<T>(4, 2, 0), down) == std::pair(1.0, 0U));
    CHECK(cast(vec<T>(5, 2, 0), down) == std::pair(1.0, 1U));
    CHECK(cast(vec<T>(7, 2, 0), down).first < 0);
    CHECK(cast(vec<T>(-3, 0, 0.5), vec<T>(1, 0, 0)) == std::pair(2.0, 2U));
    CHECK(cast(vec<T>(-3, 0, 1.5), vec<T>(1, 0, 0)).first < 0);
    CHECK(cast(vec<T>(0.5, 0, -0.25), vec<T>(0, 0, 0)) == std::pair(0.0, 3U));
    CHECK(cast(vec<T>(0.5, 0.01, -0.25), vec<T>(0, 0, 0)).first < 0);

    const auto lone = detail::ray_triangle<T>({vec<T>(1, -12000, 1), vec<T>(0, 1, 0)}, vec<T>(0, 0, 0),
                                              vec<T>(0, 0, 1000), vec<T>(1000, 0, 0));
    REQUIRE(lone);
    CHECK((lone->t == T(12000) && lone->back_face));
}

TEMPLATE_TEST_CASE("a ray that starts on a floor hits it at once", "[mesh]", ALL_SCALARS) {
    using T = TestType;
    const Mesh<3, T> mesh = cube<T>(3, [](Vec3d p) { return p * 37.0; }).mesh();
    test::Random random(9);
    int misses = 0;
    for (int round = 0; round < 500; ++round) {
        const Vec<3, T> origin = vec<T>(random.uniform(-30, 30), 37, random.uniform(-30, 30));
        const Vec<3, T> direction = vec<T>(random.uniform(-1, 1), -random.uniform(0.01, 1), random.uniform(-1, 1));
        misses += !Internals::of(mesh).raycast({origin, direction, T(0.001)});
    }
    CHECK(misses == 0);
}
