#include <graze/graze.hpp>
#include <graze/queries/contact_batch.hpp>
#include <ranges>
#include <span>
#include <vector>

#include "specimens.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

namespace {

using namespace graze;

/// Shapes on a coarse grid are full of exact touches, parallel edges and collapsed extents.
template <int N, class T>
struct Shapes {
    Shapes(std::size_t count, bool on_grid, std::uint64_t seed) {
        test::Random random(seed);
        const auto vector = [&](double low, double high) {
            const auto v = random.vector<N, double>(low, high);
            return Vec<N, T>(on_grid ? glm::round(v * 2.0) / 2.0 : v);
        };
        for (std::size_t i = 0; i < count; ++i) {
            spheres.push_back({vector(-1, 1), vector(0, 0.8).x});
            capsules.push_back({vector(-1, 1), vector(-1, 1), vector(0, 0.5).x});
            boxes.push_back({vector(-1, 1), vector(0, 0.9), on_grid ? Rotation<N, T>() : random.rotation<N, T>()});
        }
    }

    std::vector<Sphere<N, T>> spheres;
    std::vector<Capsule<N, T>> capsules;
    std::vector<Obb<N, T>> boxes;
};

/// Returns how many of the pairs are in contact.
template <class A, class B, class T = ScalarOf<A>>
std::size_t check_batch(const std::vector<A>& a, const std::vector<B>& b, T margin) {
    constexpr int n = dimension_of<A>;
    const double allowed = std::same_as<T, double> ? 1e-11 : 2e-5;
    std::vector<std::optional<Contact<n, T>>> found(a.size());
    std::size_t next = 0;
    const auto keep = [&](std::size_t i, const Contact<n, T>& k) {
        REQUIRE(i >= next);
        found.at(i) = k;
        next = i + 1;
    };
    for_each_contact(a, b, keep, {.margin = margin});
    std::size_t compared = 0;

    for (std::size_t i = 0; i < a.size(); ++i) {
        CAPTURE(i);
        const auto expected = contact(a[i], b[i], {.margin = margin});
        REQUIRE(found[i].has_value() == expected.has_value());
        if (!expected) continue;
        ++compared;
        const Contact<n, T>& k = *found[i];
        CHECK_NEAR(k.depth, expected->depth, allowed);
        CHECK_NEAR(math::length(k.normal), 1, 1e-6);
        const auto overlap =
            detail::support(detail::proxy_of(a[i]), k.normal) - detail::support(detail::proxy_of(b[i]), -k.normal);
        CHECK_NEAR(math::dot(overlap, k.normal), k.depth, allowed);
        CHECK_NEAR(k.point_a - k.point_b, k.normal * k.depth, allowed);
        CHECK_NEAR(k.point, math::midpoint(k.point_a, k.point_b), allowed);
        CHECK_NEAR(distance(a[i], Sphere<n, T>{k.point_a}).value, 0, allowed);
        CHECK_NEAR(distance(b[i], Sphere<n, T>{k.point_b}).value, 0, allowed);
    }
    return compared;
}

}  // namespace

TEMPLATE_TEST_CASE("a batch finds the contacts of the single calls", "[batch]", test::Space2f, SOLID_SPACES) {
    using T = typename TestType::Scalar;
    for (const std::size_t count : {0U, 1U, 8U, 64U, 1501U}) {
        for (const bool on_grid : {false, true}) {
            const Shapes<TestType::dimension, T> first(count, on_grid, 1);
            const Shapes<TestType::dimension, T> second(count, on_grid, 2);
            for (const T margin : {T(0), T(0.5)}) {
                CAPTURE(count, on_grid, margin);
                const auto against_all = [&](const auto& shapes) {
                    const std::size_t fewest = std::min({check_batch(shapes, second.spheres, margin),
                                                         check_batch(shapes, second.capsules, margin),
                                                         check_batch(shapes, second.boxes, margin)});
                    if (count > 1000) CHECK(fewest >= 200);
                };
                against_all(first.spheres);
                against_all(first.capsules);
                against_all(first.boxes);
            }
        }
    }
}

TEMPLATE_TEST_CASE("a batch finds the depth of boxes whose edges are nearly parallel", "[batch]", float, double) {
    using T = TestType;
    test::Random random(9);
    std::vector<Obb<3, T>> first;
    std::vector<Obb<3, T>> second;
    for (int i = 0; i < 1000; ++i) {
        const Pose<3, T> pose = random.pose<3, T>(1);
        const Rotation<3, T> tilt(static_cast<T>(std::pow(10.0, random.uniform(-8, -1))), random.direction<3, T>());
        const Rotation<3, T> spin(i % 2 == 0 ? T(0) : random.uniform<T>(0, 3), Vec<3, T>(0, 1, 0));
        first.push_back({pose.position, random.vector<3, T>(0.3, 0.7), pose.rotation});
        second.push_back(
            {pose.to_world(random.vector<3, T>(-1, 1)), random.vector<3, T>(0.3, 0.7), pose.rotation * tilt * spin});
    }
    CHECK(check_batch(first, second, T(0)) > 700);
}

TEST_CASE("a batch finds no contact for a box with a NaN in any one extent", "[batch]") {
    test::Random random(10);
    std::array<std::vector<Obb3f>, 2> boxes;
    for (std::size_t i = 0; i < 240; ++i) {
        for (auto& side : boxes)
            side.push_back({random.vector<3, float>(-0.4, 0.4), Vec3f(0.5F), random.rotation<3, float>()});
        boxes[i % 2].back().half_extents[static_cast<int>(i % 3)] = std::numeric_limits<float>::quiet_NaN();
    }
    int contacts = 0;
    for_each_contact(boxes[0], boxes[1], [&](std::size_t /*i*/, auto& /*contact*/) { ++contacts; });
    CHECK(contacts == 0);
}

TEST_CASE("a batch takes spans of any shapes, and stops when told to", "[batch]") {
    const std::vector<Sphere3f> spheres(100, Sphere3f{.radius = 1});
    const std::vector<Aabb3f> boxes(100, Aabb3f{.max = {1, 1, 1}});
    const std::vector<Triangle3f> faces(100, Triangle3f{.b = {1, 0, 0}, .c = {0, 1, 0}});
    std::size_t visits = 0;
    const auto until_70 = [&](std::size_t i, const Contact3f& /*contact*/) {
        ++visits;
        return i < 70;
    };
    for_each_contact(std::span(spheres), std::span(boxes), until_70);
    CHECK(visits == 71);
    for_each_contact(spheres, faces, until_70);
    CHECK(visits == 142);
}

TEMPLATE_TEST_CASE("a batch of points or rays gives the answers of the single calls", "[batch]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    for (std::size_t kind = 0; kind < test::Zoo<n, T>::kinds; ++kind) {
        test::Zoo<n, T> zoo(kind);
        const auto specimen = zoo.make(kind);
        CAPTURE(specimen.name);
        std::vector<Vec<n, T>> points;
        std::vector<Ray<n, T>> rays;
        while (points.size() < 75) {
            // Besides a point anywhere, one on the surface; and rays that end there, graze it, or stand still.
            const Vec<n, T> anywhere = zoo.random.template vector<n, T>(-2, 2);
            const Vec<n, T> nearest = closest_point(specimen.shape, anywhere);
            const Vec<n, T> along = math::perpendicular(nearest - anywhere);
            points.insert(points.end(), {anywhere, nearest, zoo.random.template vector<n, T>(-0.7, 0.7)});
            rays.insert(rays.end(), {{anywhere, nearest - anywhere, T(1)},
                                     {nearest - along, along},
                                     {nearest, {}},
                                     {anywhere, zoo.random.template direction<n, T>()}});
        }
        std::vector<std::size_t> expected;
        std::vector<std::size_t> found;
        for (std::size_t i = 0; i < points.size(); ++i) {
            if (contains(specimen.shape, points[i])) expected.push_back(i);
        }
        const std::size_t contained = expected.size();
        for (std::size_t i = 0; i < rays.size(); ++i) {
            if (raycast(rays[i], specimen.shape)) expected.push_back(i);
        }
        for_each_contained(specimen.shape, points, [&](std::size_t i) { found.push_back(i); });
        for_each_hit(rays, specimen.shape, [&](std::size_t i, const Hit<n, T>& hit) {
            found.push_back(i);
            CHECK(hit.t == raycast(rays[i], specimen.shape)->t);
        });
        CHECK(found == expected);
        CHECK(contained >= 20);
        CHECK(expected.size() - contained >= 30);
    }
}

TEST_CASE("a batch of points or rays may be empty, hold a NaN, or be stopped", "[batch]") {
    const float nan = std::numeric_limits<float>::quiet_NaN();
    const Aabb3f box{{-1, -1, -1}, {1, 1, 1}};
    const std::vector<Vec3f> points{{nan, 0, 0}, {0, nan, 0}, {0, 0, nan}, {0, 0, 0}, {1, 1, 1}};
    const std::vector<Ray3f> rays{{{nan, 0, 0}, {1, 0, 0}}, {{-5, 0, 0}, {1, 0, 0}}, {{0, 0, 0}, {1, 0, 0}}};
    std::vector<std::size_t> found;
    const auto stop = [&](std::size_t i, auto&&...) { return found.push_back(i), false; };
    for_each_contained(box, {}, stop);
    for_each_contained(box, points, stop);
    for_each_contained(Sphere3f{{nan, 0, 0}, 1}, std::vector{Vec3f(100, 50, 7)}, stop);
    for_each_hit({}, box, stop);
    for_each_hit(rays, box, stop);
    CHECK(found == std::vector<std::size_t>{3, 1});
}
