#include <graze/graze.hpp>
#include <graze/io/io.hpp>
#include <limits>
#include <vector>

#include "core/counting_resource.hpp"
#include "deformable/models.hpp"
#include "response/yard.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/spaces.hpp"

using namespace graze;
using test::Surface;

namespace {

/// A floor 8 m square. Where x is positive it is at that height, and it slopes down to 0 at x = -1.
Surface stage(double height) {
    Surface floor = Surface::ground(9, [&](double x, double /*z*/) { return x >= 0 ? height : 0; });
    for (Vec3d& vertex : floor.vertices) vertex *= Vec3d(4, 1, 4);
    return floor;
}

}  // namespace

TEMPLATE_TEST_CASE("a mesh whose vertices were moved answers as a new one does", "[mesh]", ALL_SCALARS) {
    using T = TestType;
    Surface ball = Surface::ball(9, 1, true);
    std::vector<std::uint32_t> materials(ball.size(), 1);
    materials[20] = 2;
    Mesh<3, T> soft = ball.mesh<T>({.materials = materials, .deformable = true});
    const Mesh<3, T> snapshot = soft;
    for (Vec3d& p : ball.vertices) p = Vec3d(2 * p.x + p.y * p.y, p.y, std::min(p.z, 0.3) + 5);
    REQUIRE(soft.set_vertices(ball.vertices));
    const Mesh<3, T> fresh = ball.mesh<T>({.materials = materials});
    CHECK((bounds(soft) == bounds(fresh) && soft.is_closed()));
    CHECK(mass_properties(soft).volume == mass_properties(fresh).volume);
    CHECK(bounds(snapshot).max.y == T(1));
    CHECK(bounds(snapshot).max.z <= T(1));

    const auto flags_of = [](const Mesh<3, T>& mesh) {
        std::vector<std::uint8_t> flags(mesh.triangle_count());
        detail::search_parts<3, T>(detail::proxy_of(mesh), detail::overlapping(bounds(mesh)), [&](const auto& part) {
            flags[part.label.index] = part.adjacency.bits;
            return T(0);
        });
        return flags;
    };
    CHECK(flags_of(soft) == flags_of(fresh));
    CHECK(flags_of(soft) != flags_of(snapshot));
    test::Random random(1);
    int hits = 0;
    for (int round = 0; round < 100; ++round) {
        const Ray<3, T> ray{Vec<3, T>(Vec3d(0, 0, 5)) + random.vector<3, T>(-1, 1), random.direction<3, T>()};
        const auto hit = raycast(ray, soft);
        const auto expected = raycast(ray, fresh);
        REQUIRE(hit.has_value() == expected.has_value());
        CHECK(contains(soft, ray.origin) == contains(fresh, ray.origin));
        if (!hit) continue;
        ++hits;
        CHECK((hit->t == expected->t && hit->part == expected->part && hit->material == expected->material));
    }
    CHECK(hits > 50);

    ball.vertices[4 * 9].x += 0.1;  // One side of the seam.
    REQUIRE(soft.set_vertices(ball.vertices));
    CHECK(!soft.is_closed());
    CHECK(flags_of(soft) == flags_of(ball.mesh<T>({.materials = materials})));
}

TEMPLATE_TEST_CASE("a mesh that rises lifts the bodies and characters on it", "[world]", SOLID_SPACES) {
    using T = typename TestType::Scalar;
    const auto vec = TestType::vec;
    test::Yard<TestType> yard;
    const ColliderId floor = *yard.world.add(stage(0).mesh<T>({.deformable = true}), {.motion = Motion::Static});
    const ColliderId crate = yard.add(yard.box(0.25, 0.25), {.pose = {vec(2, 0.25, 2)}});
    const ColliderId pebble = yard.add(yard.sphere(0.02), {.pose = {vec(1.3, 0.02, -1.2)}});
    const ColliderId bystander = yard.add(yard.box(0.25, 0.25), {.pose = {vec(-3, 0.25, 0)}});
    const ColliderId cellar = yard.add(yard.box(0.25, 0.25), {.pose = {vec(2, -0.75, 0)}});
    *yard.world.add(HalfSpace<3, T>{vec(0, 1, 0), T(-1)}, {.motion = Motion::Static});
    const Capsule<3, T> body{vec(0, 0.3, 0), vec(0, 1.5, 0), T(0.3)};
    CharacterStep<3, T> hero{.position = vec(3, 0.05, -3)};
    const auto run = [&](int frames) {
        for (int frame = 0; frame < frames; ++frame) {
            hero = move_character(yard.world, body, hero.position, vec(0, -0.1, 0), {.state = hero.state});
            yard.run(1);
        }
    };
    run(70);
    REQUIRE(yard.solver.is_sleeping(crate));
    const World<3, T> snapshot = yard.world;
    const std::uint64_t checksum = snapshot.checksum();

    double height = 0;
    for (const double rise : {0.001, 0.03, 0.03, 0.3, 5.0, 0.1}) {
        // Two edits in one step add up.
        for (int edit = 0; edit < 2; ++edit)
            REQUIRE(yard.world.set_vertices(floor, stage(height += rise / 2).vertices));
        CHECK_NEAR(yard.world.raycast({vec(0.5, 9, 0.5), vec(0, -1, 0)}).value().point.y, height, 1e-5);
        run(1);
        CAPTURE(rise);
        CHECK_NEAR(yard.height(crate), height + 0.25, 0.01);
        CHECK_NEAR(yard.height(pebble), height + 0.02, 0.005);
        CHECK_NEAR(hero.position.y, height, 0.02);
        CHECK_NEAR(yard.height(cellar), -0.75, 0.01);
        CHECK(yard.solver.is_sleeping(bystander));
    }
    run(70);
    REQUIRE(yard.solver.is_sleeping(crate));
    yard.world.set_vertices(floor, stage(height - 0.2).vertices);
    run(30);
    CHECK_NEAR(yard.height(crate), height + 0.05, 0.01);
    CHECK(snapshot.checksum() == checksum);
    CHECK(snapshot.raycast({vec(0.5, 9, 0.5), vec(0, -1, 0)}).value().point.y == T(0));
}

TEST_CASE("no small or thin body falls through a mesh that heaves", "[world]") {
    const auto sea = [](double time) {
        Surface surface = Surface::ground(13, [&](double x, double z) {
            const double bank = 6 * std::pow(std::max(std::abs(x), std::abs(z)), 10);
            return bank + 0.5 * std::sin(12 * time) * std::sin(5 * x + time) * std::cos(4 * z);
        });
        for (Vec3d& vertex : surface.vertices) vertex *= Vec3d(8, 1, 8);
        return surface;
    };
    test::Yard<test::Space3f> yard;
    const ColliderId floor = *yard.world.add(sea(0).mesh<float>({.deformable = true}), {.motion = Motion::Static});
    test::Random random(2);
    std::vector<ColliderId> bodies;
    for (int i = 0; i < 18; ++i) {
        const auto shape = i % 2 == 0 ? yard.box(0.02, 0.02) : yard.box(0.25, 0.01);
        bodies.push_back(yard.add(shape, {.pose = {Vec3f(i % 6 - 2, 1, i / 6), random.rotation<3, float>()}}));
    }
    int beneath = 0;
    for (int frame = 0; frame < 200; ++frame) {
        yard.world.set_vertices(floor, sea(frame / 60.0).vertices);
        yard.run(1);
        for (const ColliderId body : bodies)
            beneath += raycast(Ray3f{yard.position(body), {0, 1, 0}}, yard.world.shape(floor)) ? 1 : 0;
    }
    CHECK(beneath == 0);
}

TEST_CASE("moving a collider's vertices allocates nothing in a steady frame", "[world]") {
    test::CountingResource memory;
    World3f world(&memory);
    const ColliderId floor = *world.add(stage(0).mesh<float>({.memory = &memory, .deformable = true}));
    *world.add(Sphere3f{{2, 0.5F, 2}, 0.5F});
    std::size_t allocations = 0;
    for (int frame = 0; frame < 12; ++frame) {
        if (frame == 6) allocations = memory.allocations;
        world.set_vertices(floor, stage(frame % 2 == 0 ? 0.1 : -3).vertices);
        world.update();
        CHECK(world.contacts().size() == (frame % 2 == 0 ? 1U : 0U));
    }
    CHECK(memory.allocations == allocations);
}

TEST_CASE("a deformable mesh refuses bad vertices, and is saved only by name", "[world]") {
    Surface floor = stage(0);
    const Mesh3f soft = floor.mesh<float>({.deformable = true});
    World3f world;
    const ColliderId id = *world.add(soft);
    const ColliderId rigid = *world.add(floor.mesh<float>());
    const std::uint64_t checksum = world.checksum();
    CHECK(!world.set_vertices(rigid, floor.vertices));
    CHECK(!world.set_vertices(ColliderId{}, floor.vertices));
    CHECK(!world.set_vertices(id, {{0, 0, 0}}));
    floor.vertices.back().y = std::numeric_limits<double>::quiet_NaN();
    CHECK(!world.set_vertices(id, floor.vertices));
    floor.vertices.back().y = 0;
    floor.vertices.emplace_back(0);
    CHECK(!world.set_vertices(id, floor.vertices));
    CHECK(world.checksum() == checksum);
    CHECK(Mesh3f::from_triangles(floor.vertices, floor.indices, {.compact = true, .deformable = true})
              .error()
              .message() == "a mesh cannot be both compact and deformable");

    CHECK(try_save(world).error().message() == "a deformable mesh can be saved only under a key in ShapeNames");
    ShapeNames3f names;
    names.add(1, soft);
    World3f loaded;
    REQUIRE(load(save(world, names), loaded, names));
    CHECK(!loaded.set_vertices(rigid, stage(1).vertices));
    CHECK((loaded.set_vertices(id, stage(1).vertices) && world.set_vertices(id, stage(1).vertices)));
    CHECK(loaded.checksum() == world.checksum());
    CHECK(loaded.checksum() != checksum);
}
