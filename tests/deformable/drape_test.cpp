#include <algorithm>
#include <graze/deformable/rigid_contacts.hpp>
#include <graze/graze.hpp>
#include <graze/spaces/wrapped/wrapped_world.hpp>
#include <limits>
#include <vector>

#include "deformable/models.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/spaces.hpp"

using namespace graze;
using test::Facet;
using test::moved_by;
using test::patch;
using test::Surface;

namespace {

template <class T>
std::vector<DeformableContact<3, T>> contacts_of(const DeformableMesh<3, T>& cloth, const auto&... target) {
    std::vector<DeformableContact<3, T>> found;
    for_each_contact(cloth, target..., [&](const DeformableContact<3, T>& contact) { found.push_back(contact); });
    return found;
}

template <class T>
DeformableContact<3, T> deepest_of(const std::vector<DeformableContact<3, T>>& contacts) {
    REQUIRE(!contacts.empty());
    return *std::ranges::max_element(contacts, {}, [](const auto& contact) { return contact.depth; });
}

/// A user's shape of triangles.
template <class T>
struct Tarpaulin {
    Surface surface;

    [[nodiscard]] Aabb<3, T> bounds() const { return {Vec<3, T>(T(-1)), Vec<3, T>(T(1))}; }

    void for_each_part(const Aabb<3, T>& /*region*/, auto&& visit) const {
        for (std::uint32_t part = 0; part < surface.size(); ++part) {
            const auto [a, b, c] = surface[part];
            if (!visit(Triangle<3, T>{Vec<3, T>(a), Vec<3, T>(b), Vec<3, T>(c)}, part, 0)) return;
        }
    }
};

Surface flat_ground(std::uint32_t side) {
    return Surface::ground(side, [](double /*x*/, double /*z*/) { return 0; });
}

const Facet level_patch{{{0.11, 0, 0.2}, {0.145, 0, 0.2}, {0.11, 0, 0.235}}};

}  // namespace

TEMPLATE_TEST_CASE("cloth that has sunk into a ball of triangles is pushed out", "[deformable]", ALL_SCALARS) {
    using T = TestType;
    using V = Vec<3, T>;
    const Surface ball = Surface::ball(13, 0.25, true);
    const Mesh<3, T> cracked = Surface::ball(13, 0.25, false).template mesh<T>();
    REQUIRE((ball.mesh<T>().is_closed() && !cracked.is_closed()));
    const std::vector<AnyShape<3, T>> shapes{
        ball.mesh<T>(),
        cracked,
        ball.flipped(3).mesh<T>(),
        ball.mesh<T>({.one_sided = true, .compact = true}),
        scaled(Surface::ball(13, 0.5, true).mesh<T>(), V(Vec3d(0.5, 0.5, -0.5))),
        *Compound<3, T>::from_children({{ball.mesh<T>()}, {Sphere<3, T>{V(T(1)), T(0.1)}}})};
    test::Random random(1);
    for (std::size_t round = 0; round < 540; ++round) {
        const AnyShape<3, T>& shape = shapes[round % shapes.size()];
        const double sink = std::array{0.001, 0.004, 0.05}[round / shapes.size() % 3];
        const Vec3d out = random.direction<3, double>();
        const Vec3d along = normalize(cross(out, random.direction<3, double>()));
        Facet facet{out * 0.3, out * 0.3 + along * 0.035, out * 0.3 + cross(out, along) * 0.035};
        const auto landing = sweep(Triangle<3, T>{V(facet[0]), V(facet[1]), V(facet[2])}, V(out * -0.1), shape);
        facet = moved_by(facet, out * -(0.1 * double(landing.value().t) + sink));
        const Facet sunk_before = moved_by(facet, out * (sink / 2));
        const auto contacts =
            contacts_of(round % 5 < 2 ? patch<T>(sunk_before, facet, 0.01) : patch<T>(facet, 0.01), shape);
        CAPTURE(round, sink);
        CHECK(
            std::ranges::all_of(contacts, [&](const auto& contact) { return dot(Vec3d(contact.normal), out) < -0.8; }));
        // The facets lean by up to 17 degrees against the way that it came.
        CHECK_NEAR(deepest_of(contacts).depth, 0.005 + sink, 0.1 * sink);
    }
}

TEMPLATE_TEST_CASE("cloth that has passed through a floor is pushed back to its side", "[deformable]", ALL_SCALARS) {
    using T = TestType;
    using V = Vec<3, T>;
    const Surface ground = flat_ground(5);
    const Aabb<3, T> plank{V(Vec3d(-1, -1e-3, -1)), V(Vec3d(1, 1e-3, 1))};
    const Pose<3, T> corner{V(Vec3d(-1, 0, -1))};
    struct Floor {
        AnyShape<3, T> shape;
        double half_height = 0;
        bool holds_from_below = true;
    };
    const std::vector<Floor> floors{
        {ground.mesh<T>()},
        {ground.mesh<T>({.one_sided = true}), 0, false},
        {rounded(ground.mesh<T>(), T(1e-3)), 1e-3},
        {placed(*HeightField<3, T>::from_heights(std::vector(9, 0), 3, 3), corner)},
        {Tarpaulin<T>{flat_ground(3)}},
        {Triangle<3, T>{V(Vec3d(-2, 0, -1)), V(Vec3d(2, 0, -1)), V(Vec3d(0, 0, 3))}},
        {plank, 1e-3},
        {*Compound<3, T>::from_children({{plank}, {ground.mesh<T>(), {V(Vec3d(0, 0, 2))}}}), 1e-3},
        {*Compound<3, T>::from_children({{ground.mesh<T>()}, {plank, {V(Vec3d(0, 0, 1.3))}}})},
        {*TileGrid<3, T>::from_cells({1, 1, 1, 1}, {2, 1, 2}, {.cell_size = V(Vec3d(1, 2e-3, 1)), .origin = plank.min}),
         1e-3}};
    for (std::size_t i = 0; i < floors.size(); ++i) {
        for (const double side : {1.0, -1.0}) {
            for (const double fall : {0.007, 0.02, 30.0}) {
                CAPTURE(i, side, fall);
                const Facet from = moved_by(level_patch, {0, side * 0.005, 0});
                const auto contacts =
                    contacts_of(patch<T>(from, moved_by(from, {0.01, -side * fall, 0}), 0.01), floors[i].shape);
                if (side < 0 && !floors[i].holds_from_below) {
                    CHECK(std::ranges::none_of(contacts, [](const auto& contact) { return contact.normal.y > T(0); }));
                    continue;
                }
                Vec3d weights(0);
                for (const DeformableContact<3, T>& contact : contacts) {
                    CHECK_NEAR(contact.normal, Vec3d(0, -side, 0), 1e-3);
                    CHECK_NEAR(contact.depth, fall + floors[i].half_height, test::rounding<T>(1e-4));
                    weights = max(weights, Vec3d(contact.barycentric_a));
                }
                CHECK(std::min({weights.x, weights.y, weights.z}) > 0.7);  // Each vertex is held.
            }
        }
    }
}

TEMPLATE_TEST_CASE("cloth on a rough mesh gets a few contacts, and the deepest", "[deformable]", ALL_SCALARS) {
    using T = TestType;
    test::Random random(2);
    const Surface ground =
        Surface::ground(17, [&](double x, double /*z*/) { return 0.2 * x * x + random.uniform(0, 0.03); });
    const Mesh<3, T> mesh = ground.mesh<T>();
    int touching = 0;
    for (int round = 0; round < 24; ++round) {
        Facet facet = test::random_facet(random, random.vector<3, double>(-0.6, 0.6), 0.2);
        for (Vec3d& corner : facet) corner.y = 0.2 * corner.x * corner.x + random.uniform(0.035, 0.08);
        const double distance = ground.distance_to(facet, 0.05);
        const auto cloth = patch<T>(facet, 0.1);
        // The leaves of a bare mesh are read directly, and those of a scaled one part by part.
        const auto contacts =
            round % 2 == 0 ? contacts_of(cloth, mesh) : contacts_of(cloth, scaled(mesh, Vec<3, T>(T(1))));
        CAPTURE(round);
        CHECK(contacts.empty() == (distance == 0.05));
        if (contacts.empty()) continue;
        ++touching;
        CHECK(contacts.size() <= 6);
        CHECK_NEAR(deepest_of(contacts).depth, 0.05 - distance, test::rounding<T>(1e-5));
        for (const DeformableContact<3, T>& contact : contacts) {
            const auto [a, b, c] = test::exactly(ground[contact.part_b]);
            CHECK(test::exact::point_triangle(Vec3d(contact.point_b), a, b, c) < test::rounding<T>(1e-5));
        }
    }
    CHECK(touching >= 20);
}

TEMPLATE_TEST_CASE("the internal edges of a floor give cloth no sideways normals", "[deformable]", ALL_SCALARS) {
    using T = TestType;
    const Mesh<3, T> floor = flat_ground(41).mesh<T>();
    test::Random random(3);
    for (int round = 0; round < 40; ++round) {
        Facet from = test::random_facet(random, random.vector<3, double>(-0.5, 0.5), 0.1);
        for (Vec3d& corner : from) corner.y = random.uniform(0.001, 0.019);
        const Facet to = moved_by(from, {0.2, round % 2 == 0 ? 0 : -0.02, 0.1});
        const auto contacts = contacts_of(patch<T>(from, to, 0.04), floor);
        CAPTURE(round);
        CHECK(contacts.size() == 3);
        for (const DeformableContact<3, T>& contact : contacts) CHECK_NEAR(contact.normal, Vec3d(0, -1, 0), 1e-3);
    }
}

TEMPLATE_TEST_CASE("cloth in a crease is held by both sides", "[deformable]", ALL_SCALARS) {
    using T = TestType;
    const Mesh<3, T> trough =
        Surface::ground(21, [](double x, double /*z*/) { return std::abs(x); }).template mesh<T>();
    const Facet upright{{{0.001, 0, 0.03}, {0, 0.1, 0}, {0, 0.1, 0.1}}};
    const Facet above = moved_by(upright, {0.01, 0.05, 0});
    for (const double height : {0.005, -0.002, -0.03}) {
        const Facet end = moved_by(upright, {0, height, 0});
        for (const auto& cloth : {patch<T>(above, end, 0.02), patch<T>(end, 0.02)}) {
            const auto contacts = contacts_of(cloth, trough);
            for (const double side : {1.0, -1.0}) {
                CAPTURE(height, side);
                const auto wall = std::ranges::find_if(contacts, [&](const DeformableContact<3, T>& contact) {
                    return test::error(contact.normal, normalize(Vec3d(side, -1, 0))) < 1e-3 &&
                           contact.barycentric_a.x > T(0.99);
                });
                REQUIRE(wall != contacts.end());
                CHECK_NEAR(wall->depth, 0.01 - (height - side * 0.001) / std::sqrt(2), test::rounding<T>(1e-5));
            }
        }
    }
}

TEST_CASE("cloth stays inside a room, and comes up out of terrain", "[deformable]") {
    const Surface ball = Surface::ball(13, 1, true);
    const auto lining = patch<float>({{{0, -0.98, 0}, {0.01, -0.98, 0}, {0, -0.98, 0.01}}}, 0.1);
    const auto normal_y = [](const DeformableMesh3f& cloth, const auto& shape, const ClothOptions& options) {
        float y = 0;
        *for_each_contact(cloth, shape, {}, {}, [&](const DeformableContact3f& found) { y = found.normal.y; }, options);
        return y;
    };
    CHECK(normal_y(lining, ball.flipped().mesh<float>(), {}) < -0.9F);
    CHECK(normal_y(lining, ball.mesh<float>(), {}) > 0.9F);
    CHECK(normal_y(lining, ball.mesh<float>(), {.solid_meshes = false}) < -0.9F);

    const auto terrain = *HeightField3f::from_heights({0, 0, 0, 0}, 2, 2);
    const auto sunk = patch<float>(moved_by(level_patch, {0, -0.001, 0}), 0.01);
    CHECK(normal_y(sunk, terrain, {}) == -1);
    CHECK(normal_y(sunk, terrain, {.solid_meshes = false}) == 1);
    CHECK(contacts_of(patch<float>(moved_by(level_patch, {0, -1, 0}), 0.01), terrain).empty());
}

TEMPLATE_TEST_CASE("a collider that moves through cloth takes it along", "[deformable]", ALL_SCALARS) {
    using T = TestType;
    using V = Vec<3, T>;
    World<3, T> world;
    const ColliderId lift = *world.add(flat_ground(3).mesh<T>(), {.pose = {V(Vec3d(0, -1, 0))}});
    world.update();
    world.set_pose(lift, {V(Vec3d(0, 3, 0))});
    world.update();
    const auto cloth = patch<T>(level_patch, level_patch, 0.01);
    const DeformableContact<3, T> contact = deepest_of(contacts_of(cloth, world));
    CHECK((contact.crossing && contact.collider == lift));
    CHECK_NEAR(contact.point_b.y, 3, test::rounding<T>(1e-5));
    CHECK_NEAR(contact.normal, Vec3d(0, -1, 0), 1e-5);
    for (int substep = 0; substep < 3; ++substep) {
        double depth = 0;
        *for_each_contact(cloth, world, {.substep = substep, .substep_count = 3},
                          [&](const auto& found) { depth = double(found.depth); });
        CHECK_NEAR(depth, substep == 0 ? 0.005 + 1.0 / 3 : 0, test::rounding<T>(1e-5));
    }
    CHECK(contacts_of(patch<T>(level_patch, 0.01), world).empty());
    world.update();
    CHECK(contacts_of(cloth, world).empty());

    // The chord of a point's path in the frame of the drum would cut through that.
    const ColliderId drum = *world.add(Cylinder<3, T>{V(Vec3d(0, 0, -1)), V(Vec3d(0, 0, 1)), T(0.5)},
                                       {.pose = {V(Vec3d(0.12, -0.504, 0))}});
    world.set_pose(drum, {world.pose(drum).position, Rotation<3, T>(T(1), V(Vec3d(0, 0, 1)))});
    world.update();
    CHECK_NEAR(deepest_of(contacts_of(cloth, world)).depth, 0.001, 1e-4);
}

TEST_CASE("cloth meets sensors that the filter asks for, and colliders across a seam", "[deformable]") {
    const auto users_met = [](const auto& world, const Vec3d& place, const auto& filter) {
        std::vector<std::uint64_t> users;
        const auto note = [&](const DeformableContact3f& contact) {
            CHECK_NEAR(contact.point_b, place + level_patch[0], 0.05);
            if (users.empty() || users.back() != contact.user) users.push_back(contact.user);
        };
        const Facet facet = moved_by(level_patch, place);
        for_each_contact(patch<float>(facet, facet, 0.01), world, note, filter);
        return users;
    };
    using Users = std::vector<std::uint64_t>;
    const auto judge = [&](auto world, const Vec3d& place) {
        for (std::uint64_t user = 0; user < 4; ++user)
            *world.add(Sphere3f{.radius = 0.5F},
                       {.pose = {{0.12F, -0.5F, 0.21F}}, .sensor = user % 2 == 0, .user = user});
        const ColliderId lift = *world.add(flat_ground(3).mesh<float>(), {.pose = {{0, -0.02F, 0}}, .user = 4});
        world.update();
        CHECK(users_met(world, place, QueryFilter{}) == Users{1, 3});
        CHECK(users_met(world, place, QueryFilter{.sensors = true}) == Users{0, 1, 2, 3});
        world.set_pose(lift, {{0, 0.02F, 0}});
        world.update();
        CHECK(users_met(world, place, [&](ColliderId id) { return id == lift; }) == Users{4});
    };
    judge(World3f(), {0, 0, 0});
    for (const double x : {0.0, 10.0, -20.0}) judge(WrappedWorld3f(*Wrapping3f::from_periods({10, 0, 10})), {x, 0, 10});
}

TEST_CASE("cloth refuses a bad substep or pose", "[deformable]") {
    const auto cloth = patch<float>(level_patch, 0.01);
    const auto refusal = [&](const Pose3f& to, const ClothOptions& options) {
        return for_each_contact(
                   cloth, Sphere3f{}, {}, to, [](const DeformableContact3f&) {}, options)
            .error()
            .message();
    };
    CHECK(refusal({}, {.substep_count = 0}) == "substep_count is less than 1");
    CHECK(refusal({}, {.substep = 1}) == "substep is not from 0 to substep_count - 1");
    CHECK(refusal({Vec3f(std::numeric_limits<float>::quiet_NaN())}, {}) == "a pose has a NaN or an infinity");
    CHECK(refusal({Vec3f(1e20F)}, {}) == "a pose is beyond max_coordinate");
    CHECK(!for_each_contact(cloth, World3f(), {.substep = -1}, [](const DeformableContact3f&) {}));
}
