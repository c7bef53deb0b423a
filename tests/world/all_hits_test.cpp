// The queries that give many results, and the filters that see parts.

#include <graze/spaces/spaces.hpp>
#include <graze/threads/thread_pool.hpp>

#include "stage.hpp"

namespace {

using namespace graze;

auto shape_in(const auto& world, ColliderId id) { return placed(world.shape(id), world.pose(id)); }

void for_each_solid(const auto& world, const auto& visit) {
    world.for_each_collider([&](ColliderId id) {
        if (world.options(id).enabled && !world.options(id).sensor) visit(id, shape_in(world, id));
    });
}

/// Squares at y = 1, 2 and so on, of two triangles each, whose material is their height. They face up unless `flipped`.
Mesh3f storeys(const std::vector<bool>& flipped) {
    std::vector<Vec3f> corners;
    std::vector<std::uint32_t> indices;
    std::vector<std::uint32_t> materials;
    for (const bool is_flipped : flipped) {
        const auto first = static_cast<std::uint32_t>(corners.size());
        const std::uint32_t number = first / 4 + 1;
        const auto y = static_cast<float>(number);
        corners.insert(corners.end(), {{-2, y, -2}, {-2, y, 2}, {2, y, 2}, {2, y, -2}});
        const std::uint32_t left = first + (is_flipped ? 3 : 1);
        const std::uint32_t right = first + (is_flipped ? 1 : 3);
        indices.insert(indices.end(), {first, left, first + 2, first, first + 2, right});
        materials.insert(materials.end(), {number, number});
    }
    return *Mesh3f::from_triangles(corners, indices, {.materials = materials});
}

template <class T>
std::vector<double> crossings(const auto& world, const auto& ray, QueryFilter filter = {}) {
    filter.every_part = true;
    std::vector<double> times;
    const auto note = [&](const auto& hit) {
        times.push_back(std::round(static_cast<double>(T(hit.t)) * 1000) / 1000);
    };
    world.raycast_all(ray, note, filter);
    return times;
}

}  // namespace

TEMPLATE_TEST_CASE("all hits of a sweep and of a swing are those of brute force", "[world]", ALL_STAGES) {
    using T = typename TestType::Scalar;
    constexpr int n = TestType::dimension;
    using Hits = std::vector<std::pair<T, ColliderId>>;
    typename TestType::World world;
    test::Bustle<n, T> bustle(5, 24);
    test::Random& random = bustle.zoo.random;
    std::size_t total = 0;
    for (int round = 0; round < 12; ++round) {
        CAPTURE(round);
        bustle.step(world);
        if (round % 2 == 0) world.update();
        const Capsule<n, T> blade{{}, TestType::vec(1.5, 0), T(0.05)};
        const Pose<n, T> from = random.pose<n, T>(3);
        const Pose<n, T> to = random.pose<n, T>(3);
        const Vec<n, T> way = to.position - from.position;
        Hits swept;
        Hits swung;
        for_each_solid(world, [&](ColliderId id, const auto& shape) {
            if (const auto hit = sweep(placed(blade, from), way, shape)) swept.emplace_back(hit->t, id);
            if (const auto hit = time_of_impact(blade, from, to, shape, {}, {})) swung.emplace_back(hit->t, id);
        });
        std::ranges::sort(swept);
        std::ranges::sort(swung);

        Hits found;
        const auto note = [&](const WorldHit<n, T>& hit) { found.emplace_back(hit.t, hit.collider); };
        world.sweep_all(placed(blade, from), way, note);
        CHECK(std::exchange(found, {}) == swept);
        world.swing_all(blade, from, to, note);
        CHECK(std::exchange(found, {}) == swung);
        if (const auto first = world.swing(blade, from, to)) note(*first);
        CHECK(found == Hits(swung.begin(), swung.begin() + (swung.empty() ? 0 : 1)));
        total += swept.size() + swung.size();
    }
    CHECK(total >= 30);
}

TEMPLATE_TEST_CASE("the contacts of a shape and of a collider are those of brute force", "[world]", ALL_STAGES) {
    using T = typename TestType::Scalar;
    constexpr int n = TestType::dimension;
    typename TestType::World world;
    test::Bustle<n, T> bustle(6, 24);
    bustle.static_fraction = 0;
    std::size_t total = 0;
    for (int round = 0; round < 12; ++round) {
        CAPTURE(round);
        bustle.step(world);
        const Sphere<n, T> ball{bustle.zoo.random.template vector<n, T>(-2, 2), T(1)};
        const T margin = T(round % 3) / T(8);
        std::vector<std::pair<ColliderId, T>> expected;
        std::vector<std::pair<ColliderId, std::uint32_t>> expected_parts;
        for_each_solid(world, [&](ColliderId id, const auto& shape) {
            for_each_manifold(ball, shape,
                              [&](const Manifold<n, T>& each) { expected.emplace_back(id, each.deepest().depth); },
                              {.margin = margin});
            for_each_overlapping_part(
                shape, ball, [&](std::uint32_t part, std::uint32_t) { expected_parts.emplace_back(id, part); });
        });
        std::size_t count = 0;
        world.for_each_contact(ball, margin, [&](ColliderId id, const Manifold<n, T>& each) {
            CHECK(id == expected.at(count).first);
            CHECK_NEAR(each.deepest().depth, expected.at(count++).second, test::allowance<T>(true));
        });
        CHECK(count == expected.size());
        std::vector<std::pair<ColliderId, std::uint32_t>> parts;
        world.for_each_overlapping_part(
            ball, [&](ColliderId id, std::uint32_t part, std::uint32_t) { parts.emplace_back(id, part); });
        CHECK(parts == expected_parts);
        total += count;

        world.update();
        for (const ColliderId id : bustle.ids) {
            std::set<const WorldContact<n, T>*> own;
            world.for_each_contact(id, [&](const WorldContact<n, T>& each) { CHECK(own.insert(&each).second); });
            for (const auto& each : world.contacts()) CHECK(own.contains(&each) == (each.a == id || each.b == id));
        }
    }
    CHECK(total >= 15);
}

TEMPLATE_TEST_CASE("a shape that lies across separate static colliders has no ghost contacts", "[world]", ALL_STAGES) {
    using T = typename TestType::Scalar;
    constexpr int n = TestType::dimension;
    typename TestType::World world;
    for (int x = -2; x < 2; ++x)
        REQUIRE(world.add(Aabb<n, T>{TestType::vec(x, -1, -1), TestType::vec(x + 1, 0, 1)},
                          {.motion = Motion::Static, .material = 7}));
    // It reaches less far over the seam than it has sunk in.
    const Aabb<n, T> crate{TestType::vec(-0.9, -0.05, -0.5), TestType::vec(0.01, 1, 0.5)};
    int count = 0;
    world.for_each_contact(crate, [&](ColliderId, const Manifold<n, T>& each) {
        CHECK_NEAR(each.normal, TestType::vec(0, -1), 1e-6);
        CHECK_NEAR(each.deepest().depth, 0.05, 1e-6);
        CHECK(each.material == 7);
        ++count;
    });
    CHECK(count >= 1);
    world.for_each_contact(crate, T(-1), [](ColliderId, const Manifold<n, T>&) { FAIL("a negative margin"); });
}

TEMPLATE_TEST_CASE("batches of rays and of overlaps give what single calls do", "[world][threads]", ALL_STAGES) {
    using T = typename TestType::Scalar;
    constexpr int n = TestType::dimension;
    ThreadPool pool(3);
    // Few enough to be listed, and too many.
    for (const std::size_t size : {std::size_t{20}, std::size_t{200}}) {
        typename TestType::World world;
        test::Bustle<n, T> bustle(7, size, 2);
        bustle.kinds = 4;
        bustle.step(world);
        world.update();
        bustle.step(world);
        std::vector<Ray<n, T>> rays;
        std::vector<Sphere<n, T>> balls;
        for (int i = 0; i < 700; ++i) {
            const Vec<n, T> place = bustle.zoo.random.template vector<n, T>(-5, 5);
            rays.push_back({place, bustle.zoo.random.template direction<n, T>(), i % 50 == 0 ? unbounded<T> : T(6)});
            balls.push_back({place, T(0.5)});
        }
        if constexpr (std::floating_point<T>)
            rays[3].origin.x = balls[3].center.x = std::numeric_limits<T>::quiet_NaN();

        using Found = std::vector<std::vector<ColliderId>>;
        std::array<Found, 3> hit{Found(700), Found(700), Found(700)};
        std::array<Found, 3> touched = hit;
        for (std::size_t i = 0; i < rays.size(); ++i) {
            if (const auto first = world.raycast(rays[i])) hit[0][i] = {first->collider};
            world.for_each_overlap(balls[i], [&](ColliderId id) { touched[0][i].push_back(id); });
        }
        world.for_each_hit(rays, [&](std::size_t i, const auto& at) { hit[1][i].push_back(at.collider); });
        world.for_each_hit(pool, rays,
                           [&](std::size_t i, const auto& at, std::size_t) { hit[2][i].push_back(at.collider); });
        world.for_each_overlap(balls, [&](std::size_t i, ColliderId id) { touched[1][i].push_back(id); });
        world.for_each_overlap(pool, balls,
                               [&](std::size_t i, ColliderId id, std::size_t) { touched[2][i].push_back(id); });
        for (const std::array<Found, 3>& found : {hit, touched}) {
            CHECK((found[1] == found[0] && found[2] == found[0]));
            CHECK(std::ranges::count_if(found[0], [](const auto& ids) { return !ids.empty(); }) >= 10);
        }
        int calls = 0;
        world.for_each_overlap(balls, [&](std::size_t, ColliderId) { return ++calls < 3; });
        CHECK(calls == 3);
    }
}

TEST_CASE("a ray crosses each surface once, on the edges of triangles too", "[world]") {
    World3f world;
    REQUIRE(world.add(storeys(std::vector<bool>(150, false))));
    REQUIRE(world.add(Aabb3f{{-1, 2.25F, -1}, {1, 2.5F, 1}}));
    std::vector<double> expected{1, 2, 2.25};
    while (expected.size() < 151) expected.push_back(static_cast<double>(expected.size()));
    for (const Vec3f origin : {Vec3f(0.3F, 0, -0.4F), Vec3f(0.5F, 0, 0.5F), Vec3f(0)})
        CHECK(crossings<float>(world, Ray3f{origin, {0, 1, 0}}) == expected);
    CHECK(crossings<float>(world, Ray3f{{}, {0, 1, 0}}, {.back_faces = false}) == std::vector{2.25});

    WrappedWorld3f wrapped(*Wrapping3f::from_periods({0, 10, 0}));
    REQUIRE(wrapped.add(storeys({false, true})));
    CHECK(crossings<float>(wrapped, Ray3f{{}, {0, 1, 0}, 15}) == std::vector<double>{1, 2, 11, 12});
    CHECK(crossings<float>(wrapped, Ray3f{{}, {0, 1, 0}, 15}, {.back_faces = false}) == std::vector<double>{2, 12});
}

TEMPLATE_TEST_CASE("a ray crosses a run of tiles once, and a filter sees through some", "[world]", ALL_STAGES) {
    using T = typename TestType::Scalar;
    constexpr int n = TestType::dimension;
    constexpr std::uint32_t water = 2;
    typename TestType::World world;
    Vec<n, int> size(1);
    size.x = 8;
    REQUIRE(world.add(*TileGrid<n, T>::from_cells({0, 2, 2, 1, 1, 0, 1, 0}, size), {.motion = Motion::Static}));
    const Ray<n, T> ray{TestType::vec(0, 0.5, 0.5), TestType::vec(1, 0)};
    CHECK(crossings<T>(world, ray) == std::vector<double>{1, 6});

    const auto dry = [](ColliderId, std::uint32_t, std::uint32_t material) { return material != water; };
    const Sphere<n, T> swimmer{TestType::vec(1.75, 0.5, 0.5), T(0.25)};
    for (const T start : {T(0), T(1.5)}) {
        const auto hit = world.raycast({ray.at(start), ray.direction}, dry);
        REQUIRE(hit);
        CHECK((hit->part == 3 && !hit->started_inside));
        CHECK_NEAR(hit->t + start, 3, 1e-6);
        CHECK_NEAR(hit->normal, -ray.direction, 1e-6);
    }
    CHECK_NEAR(world.sweep(swimmer, TestType::vec(2, 0), {}, dry).value().t, 0.5, 1e-5);
    world.for_each_overlap(swimmer, [](ColliderId) { FAIL("only water is there"); }, dry);
    world.for_each_containing(swimmer.center, [](ColliderId) { FAIL("only water is there"); }, dry);
    std::array<Neighbor<n, T>, 1> buffer;
    CHECK_NEAR(world.nearest(swimmer.center, buffer, unbounded<T>, dry)[0].distance, 1.25, 1e-5);
    int count = 0;
    const auto check_bank = [&](ColliderId, const Manifold<n, T>& each) {
        CHECK_NEAR(each.normal * each.deepest().depth, TestType::vec(0.15, 0), 1e-5);
        ++count;
    };
    world.for_each_contact(Sphere<n, T>{TestType::vec(2.9, 0.5, 0.5), T(0.25)}, check_bank, dry);
    CHECK(count == 1);
}

TEST_CASE("filters choose triangles by their index, material and side", "[world]") {
    World3f world;
    const ColliderId tower = *world.add(storeys({false, false, true, true}), {.pose = {{0, 0, 1}}});
    const ColliderId lone = *world.add(Triangle3f{{-2, 0.5F, -2}, {0, 0.5F, 4}, {2, 0.5F, -2}}, {.material = 9});
    const Ray3f up{{0.25F, 0, 0.5F}, {0, 1, 0}};
    const Sphere3f ball{up.origin, 0.25F};
    CHECK(world.raycast(up)->collider == lone);
    CHECK(world.raycast(up, {.back_faces = false})->t == 3);
    CHECK_NEAR(world.sweep(ball, {0, 5, 0}, {}, {.back_faces = false})->t, 0.55, 1e-5);
    CHECK(world.raycast({{0.25F, 9, 0.5F}, {0, -1, 0}}, {.back_faces = false})->t == 7);

    for (const std::uint32_t wanted : {2U, 4U}) {
        const auto only = [&](ColliderId id, std::uint32_t part, std::uint32_t material) {
            CHECK(material == (id == tower ? part / 2 + 1 : 9));
            return material == wanted;
        };
        CHECK_NEAR(world.raycast(up, only)->t, wanted, 1e-6);
        CHECK_NEAR(world.sweep(ball, {0, 5, 0}, {}, only)->t * 5, wanted - 0.25, 1e-5);
        int count = 0;
        world.for_each_triangle({Vec3f(-9), Vec3f(9)}, [&](auto&&...) { ++count; }, only);
        CHECK(count == 2);
    }
}

TEST_CASE("a swung blade meets what its arc does, and not what its chord does", "[world]") {
    World2f world;
    const ColliderId on_arc = *world.add(Circle2f{Rotation2f(1) * Vec2f(1.9F, 0), 0.01F});
    REQUIRE(world.add(Circle2f{Rotation2f(1) * Vec2f(1.2F, 0), 0.01F}));
    const Segment2f blade{{1.5F, 0}, {2, 0}};
    int count = 0;
    world.swing_all(blade, {}, {.rotation = Rotation2f(2)}, [&](const WorldHit2f& hit) {
        CHECK(hit.collider == on_arc);
        CHECK_NEAR(hit.t * 2, 1 - std::asin(0.01 / 1.9), 1e-4);
        ++count;
    });
    CHECK(count == 1);
}
