#include <algorithm>

#include "shapes/tile_palettes.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "yard.hpp"

namespace {

using namespace graze;

/// A yard whose ground is drawn in tiles.
template <class Space>
struct Level : test::Yard<Space> {
    static constexpr int n = Space::dimension;
    using T = typename Space::Scalar;
    using V = typename Space::Vec;
    using Any = AnyShape<n, T>;

    explicit Level(const std::vector<std::string_view>& rows, double friction = 0.5)
        : test::Yard<Space>({T(0), T(friction), T(friction)}),
          tiles(*this->world.add(test::Tiles<Space>::draw(rows), {.motion = Motion::Static})) {}

    /// A box, a ball, a capsule that lies flat, and two shapes of parts. Each reaches `radius` above and below its
    /// center.
    [[nodiscard]] std::vector<Any> bodies(double radius) const {
        const Aabb<n, T> upper{this->vec(-radius, 0, -radius), this->vec(radius, radius, radius)};
        std::vector<Any> all{this->box(radius, radius), this->sphere(radius),
                             Capsule<n, T>{this->vec(-radius, 0), this->vec(radius, 0), T(radius)},
                             *Compound<n, T>::from_children({{upper}, {upper, {.position = this->vec(0, -radius)}}})};
        if constexpr (n == 2) {
            all.emplace_back(*Polygon<2, T>::from_outline({this->vec(-radius, -radius), this->vec(radius, -radius),
                                                           this->vec(radius, radius), this->vec(-radius, radius)}));
        }
        return all;
    }

    /// It meets no other body.
    ColliderId launch(const Any& shape, glm::dvec3 position, glm::dvec3 velocity, bool continuous = false) {
        return this->add(shape, {.pose = {.position = V(position)}, .body = 1, .continuous = continuous},
                         {.velocity = V(velocity)});
    }

    ColliderId tiles;
};

/// Seeded bodies that tumble, from 2 cm to 2 m across, and never meet each other.
template <class Space>
struct Throws : test::Yard<Space> {
    static constexpr int n = Space::dimension;
    using T = typename Space::Scalar;
    using Grid = TileGrid<n, T>;

    struct Thrown {
        ColliderId id;
        double radius;
    };

    /// One layer of `tile`, with its top at y = 0, that reaches `reach` from the origin along x and z.
    void add_tiles(char tile, int reach) {
        const auto shapes = test::Tiles<Space>::palette();
        const typename Grid::Cell size(glm::ivec3(2 * reach, 1, 2 * reach));
        const std::vector<int> values(static_cast<std::size_t>(size.x * (n == 3 ? size.x : 1)), tile);
        *this->world.add(*Grid::from_cells(values, size, {.origin = this->vec(-reach, -1, -reach), .shapes = shapes}),
                         {.motion = Motion::Static});
    }

    /// An L, whose arm along the top reaches towards +x.
    [[nodiscard]] Compound<n, T> hook(double r) const {
        return *Compound<n, T>::from_children(
            {{Aabb<n, T>{this->vec(-r, r / 2, -r / 4), this->vec(r, r, r / 4)}},
             {Aabb<n, T>{this->vec(-r, -r, -r / 4), this->vec(-r / 2, r / 2, r / 4)}}});
    }

    /// One of the first `kinds` of shape, which is clear of `start` in the direction `away`.
    void add_body(std::size_t kinds, glm::dvec3 start, glm::dvec3 away, glm::dvec3 velocity) {
        const double r = 0.01 * std::pow(100, random.uniform(0, 1));
        const std::array<AnyShape<n, T>, 6> shapes{this->box(r, r),
                                                   this->box(r, r / 16),
                                                   this->sphere(r),
                                                   Capsule<n, T>{this->vec(-r, 0), this->vec(r, 0), T(r / 3)},
                                                   Capsule<n, T>{this->vec(-r, 0), this->vec(r, 0), T(r / 20)},
                                                   hook(r)};
        const Pose<n, T> pose{typename Space::Vec(start + away * (2 * r)), random.template rotation<n, T>()};
        BodyOptions<n, T> body{.velocity = typename Space::Vec(velocity)};
        if constexpr (n == 2) body.angular_velocity = T(random.uniform(-20, 20));
        else body.angular_velocity = Space::vec(random.uniform(-9, 9), random.uniform(-9, 9), random.uniform(-9, 9));
        const ColliderOptions<n, T> options{.pose = pose, .body = 1, .continuous = random.below(4) == 0};
        bodies.push_back({this->add(shapes[bodies.size() % kinds], options, body), r});
    }

    void drop(int count) {
        for (int i = 0; i < count; ++i) {
            add_body(6, {random.uniform(-1, 1), random.uniform(0, 1), random.uniform(-1, 1)}, {0, 1, 0},
                     {random.uniform(-4, 4), -std::pow(200, random.uniform(0, 1)), random.uniform(-3, 3)});
        }
    }

    test::Random random{7};
    std::vector<Thrown> bodies;
};

}  // namespace

TEMPLATE_TEST_CASE("bodies of any size land on one-way tiles at any speed", "[tile_shapes][solver]", ALL_SPACES) {
    const bool continuous = GENERATE(false, true);
    Level<TestType> level({"-=--"});
    std::vector<std::pair<ColliderId, double>> dropped;
    for (const double radius : {0.001, 0.02, 0.4}) {
        for (const double speed : {0.0, 7.0, 900.0}) {
            for (const auto& shape : level.bodies(radius))
                dropped.emplace_back(level.launch(shape, {speed == 7 ? 1.5 : 2, 1.6, 0}, {0, -speed, 0}, continuous),
                                     radius);
        }
    }
    level.run(70);
    for (const auto& [id, radius] : dropped) {
        CAPTURE(continuous, id.index, radius);
        CHECK_NEAR(level.height(id), 1 + radius, radius / 50 + 0.001);
    }
}

TEMPLATE_TEST_CASE("bodies pass one-way tiles from below, from the side and from within", "[tile_shapes][solver]",
                   ALL_SPACES) {
    const bool continuous = GENERATE(false, true);
    Level<TestType> level({"-==-"});
    struct Flight {
        ColliderId id;
        glm::dvec3 start;
        glm::dvec3 velocity;
    };
    std::vector<Flight> flights;
    // The last two rise until they are halfway through, and start there.
    const std::vector<std::pair<glm::dvec3, glm::dvec3>> paths{{{2, -0.5, 0}, {0.5, 9, 0}}, {{2, -0.5, 0}, {3, 400, 0}},
                                                               {{-0.6, 0.9, 0}, {6, 1, 0}}, {{9, 1, 0}, {-200, 0, 0}},
                                                               {{1, 0.55, 0}, {2, 3, 0}},   {{1, 1, 0}, {0, 0, 0}},
                                                               {{1, 1, 0}, {40, -30, 0}}};
    for (const auto& [start, velocity] : paths) {
        for (const auto& shape : level.bodies(0.25))
            flights.push_back({level.launch(shape, start, velocity, continuous), start, velocity});
    }
    for (int frame = 0; frame < 40; ++frame) {
        level.run(1);
        REQUIRE(level.solver.impacts().empty());
    }
    const double time = 40.0 / 60;
    for (const auto& [id, start, velocity] : flights) {
        CAPTURE(continuous, id.index);
        CHECK_NEAR(level.position(id),
                   typename TestType::Vec(start + velocity * time - glm::dvec3(0, 5 * time * time, 0)), 0.001);
    }
}

TEMPLATE_TEST_CASE("a body that jumps through one-way tiles lands on the highest that it clears",
                   "[tile_shapes][solver]", ALL_SPACES) {
    Level<TestType> level({"===", "---", "===", "###"});
    std::vector<ColliderId> jumpers;
    // Their bases rise from 1 to 3.6.
    for (const auto& shape : level.bodies(0.3))
        jumpers.push_back(level.launch(shape, {1.5, 1.3, 0}, {0, std::sqrt(52), 0}));
    level.run(100);
    for (const ColliderId id : jumpers) CHECK_NEAR(level.height(id), 3.3, 0.005);
}

TEMPLATE_TEST_CASE("bodies slide over one-way and solid tiles without a snag", "[tile_shapes][solver]", ALL_SPACES) {
    const double speed = GENERATE(1.5, -11.0, 70.0);
    Level<TestType> level({"#==#--=-#-##=#"}, 0);
    std::vector<ColliderId> sliders;
    for (const double radius : {0.03, 0.4}) {
        for (const auto& shape : level.bodies(radius))
            sliders.push_back(level.launch(shape, {speed > 0 ? 0.9 : 13.1, 1 + radius * 0.995, 0}, {speed, 0, 0}));
    }
    for (int frame = 0; frame < std::min(12 * 60 / std::abs(speed), 180.0); ++frame) {
        level.run(1);
        for (const ColliderId id : sliders) {
            CAPTURE(speed, frame, id.index);
            REQUIRE(test::error(level.velocity(id).x, speed) < 0.001);
            REQUIRE(test::error(level.velocity(id).y, 0) < 0.05);
        }
    }
}

TEMPLATE_TEST_CASE("bodies slide down a slope of tiles as down one plane", "[tile_shapes][solver]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    Level<TestType> level({"     /", "    /#", "   r  ", "  r   ", " /    ", "/#    "}, 0);
    const double lean = std::sqrt(0.5);
    std::vector<ColliderId> sliders;
    for (const auto& shape : level.bodies(0.2)) {
        const Pose<TestType::dimension, T> pose{level.vec(5.5 - 0.2 * lean, 5.5 + 0.2 * lean),
                                                level.about_z(std::atan(1))};
        sliders.push_back(level.add(shape, {.pose = pose, .body = 1}));
    }
    level.run(84);
    for (const ColliderId id : sliders) CHECK_NEAR(level.velocity(id), level.vec(-7, -7), 0.01);
}

TEMPLATE_TEST_CASE("one-way tiles bear a stack, a heavy load and a plank that overhangs", "[tile_shapes][solver]",
                   ALL_SPACES) {
    using T = typename TestType::Scalar;
    Level<TestType> level({"----    -"});
    const auto put = [&](const auto& shape, double x, double y, double mass, double angle = 0) {
        return level.add(shape, {.pose = {level.vec(x, y), level.about_z(angle)}}, {.mass = T(mass)});
    };
    ColliderId top;
    for (int i = 0; i < 8; ++i) top = put(level.box(0.25, 0.25), 1, 1.25 + 0.5 * i, 1);
    put(level.box(0.25, 0.25), 3, 1.25, 1);
    const ColliderId heavy = put(level.box(0.25, 0.25), 3, 1.9, 100);
    const ColliderId plank = put(level.box(1.5, 0.02), 8.5, 1.4, 1, 0.15);
    level.run(150);
    CHECK_NEAR(level.height(top), 4.75, 0.03);
    CHECK_NEAR(level.height(heavy), 1.75, 0.03);
    CHECK_NEAR(level.height(plank), 1.02, 0.005);
}

TEMPLATE_TEST_CASE("no body that tumbles onto shaped tiles ends up in or under them", "[tile_shapes][solver]",
                   ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    Level<TestType> level({"\\        /", "#-=c_b--=#", "#  ###   #"});
    const auto& world = level.world;
    for (const double z : {-4.0, 3.0})
        *level.world.add(Aabb<n, T>{level.vec(-1, n == 2 ? 90 : 0, z), level.vec(11, 99, z + 1)},
                         {.motion = Motion::Static});
    for (const double x : {-1.0, 10.0})
        *level.world.add(Aabb<n, T>{level.vec(x, 0, -4), level.vec(x + 1, 99, 4)}, {.motion = Motion::Static});
    test::Random random(3);
    std::vector<ColliderId> bodies;
    for (int i = 0; i < 24; ++i) {
        const double size = random.uniform(0.02, 0.3);
        auto shapes = level.bodies(size);
        shapes.emplace_back(level.box(size, size / 16));
        const Pose<n, T> pose{level.vec(random.uniform(1, 9), random.uniform(4, 6)), random.rotation<n, T>()};
        const auto velocity = level.vec(random.uniform(-3, 3), random.uniform(-60, 0), random.uniform(-1, 1));
        bodies.push_back(
            level.add(shapes[random.below(shapes.size())], {.pose = pose, .body = 1}, {.velocity = velocity}));
    }
    level.run(200);
    for (const ColliderId id : bodies) {
        const glm::dvec2 center(world.pose(id).position);
        CAPTURE(id.index, center);
        CHECK(center.y > std::clamp(std::abs(center.x - 4.5) / 2 + 1.25, 1.5, 2.0));
    }
}

TEMPLATE_TEST_CASE("a slope that is set under a body lifts it, and a one-way tile does not", "[tile_shapes][solver]",
                   ALL_SPACES) {
    using Cell = Vec<TestType::dimension, int>;
    Level<TestType> level({"     ", " _   ", "#####"}, 2);
    const auto put = [&](double x, double y) {
        return level.add(level.box(0.2, 0.2), {.pose = {.position = level.vec(x, y, 0.5)}}, {.fixed_rotation = true});
    };
    const ColliderId on_half = put(1.75, 1.7);
    const ColliderId on_floor = put(3.5, 1.2);
    level.run(40);
    level.world.set_tile(level.tiles, Cell(glm::ivec3(1, 1, 3)), '/');
    level.world.set_tile(level.tiles, Cell(glm::ivec3(3, 1, 3)), '=');
    level.run(2);
    CHECK_NEAR(level.height(on_half), 2.15, 0.01);
    CHECK_NEAR(level.height(on_floor), 1.2, 0.01);
}

TEMPLATE_TEST_CASE("a continuous collider strikes one-way tiles only from above", "[tile_shapes]", ALL_SPACES) {
    Level<TestType> level({"=="});
    const ColliderId bullet =
        *level.world.add(level.box(0.1, 0.1), {.pose = {.position = level.vec(1, -3)}, .continuous = true});
    level.world.update();
    level.world.set_pose(bullet, {level.vec(1, 3.1), level.about_z(std::atan(1) * 2)});
    level.world.update();
    CHECK(level.world.contacts().empty());
    level.world.set_pose(bullet, {level.vec(1, -4.9), level.about_z(std::atan(1) * 2)});
    level.world.update();
    REQUIRE(level.world.contacts().size() == 1);
    CHECK_NEAR(level.world.contacts()[0].time_of_impact, 0.25, 1e-4);
}

TEMPLATE_TEST_CASE("no body that tumbles onto one-way tiles falls through", "[tile_shapes][solver]", ALL_SPACES) {
    const char tile = GENERATE('=', '-');
    Throws<TestType> throws;
    throws.add_tiles(tile, 100);
    throws.drop(300);
    throws.run(80);
    for (const auto& [id, radius] : throws.bodies) {
        CAPTURE(tile, id.index, radius);
        CHECK(throws.height(id) > -radius / 2);
    }
}

TEMPLATE_TEST_CASE("one-way tiles leave alone a body that tumbles in from below or from the side",
                   "[tile_shapes][solver]", ALL_SPACES) {
    const char tile = GENERATE('=', '-');
    Throws<TestType> throws;
    Throws<TestType> unhindered;
    throws.add_tiles(tile, 20);
    for (Throws<TestType>* const each : {&throws, &unhindered}) {
        for (int i = 0; i < 120; ++i) {
            const double speed = std::pow(100, each->random.uniform(0, 1));
            each->add_body(5, {-20, -each->random.uniform(0.001, 0.1), 0}, {-1, 0, 0}, {speed + 2, 0, 0});
        }
        // The hook's arm may land from the side, so it only comes from below. All of these are still rising at the end.
        for (int i = 0; i < 120; ++i) {
            const double speed = std::pow(150, each->random.uniform(0, 1));
            each->add_body(6, {0, -1, 0}, {0, -1, 0}, {each->random.uniform(-8, 8), speed + 30, 1});
        }
    }
    throws.run(40);
    unhindered.run(40);
    for (std::size_t i = 0; i < throws.bodies.size(); ++i) {
        CAPTURE(tile, i);
        CHECK_NEAR(throws.velocity(throws.bodies[i].id), unhindered.velocity(unhindered.bodies[i].id), 0.001);
    }
}

TEMPLATE_TEST_CASE("a compound hangs on one-way tiles only if none of it is in them", "[tile_shapes][solver]",
                   ALL_SPACES) {
    const char tile = GENERATE('=', '-');
    Throws<TestType> throws;
    throws.add_tiles(tile, 4);
    const auto put = [&](double x) {
        return throws.add(throws.hook(1), {.pose = {.position = throws.vec(x, -0.4)}, .body = 1},
                          {.fixed_rotation = true});
    };
    const ColliderId beside = put(-3.7);
    const ColliderId flush = put(-3.5);
    const ColliderId within = put(0.75);
    throws.run(60);
    CHECK_NEAR(throws.height(beside), -0.5, 0.01);
    CHECK_NEAR(throws.height(flush), -0.5, 0.01);
    CHECK_NEAR(throws.height(within), -5.4, 0.01);
}

TEMPLATE_TEST_CASE("a body that is teleported into one-way tiles drops through", "[tile_shapes][solver]", ALL_SPACES) {
    Level<TestType> level({"=="});
    const ColliderId id = level.launch(level.box(0.25, 0.25), {1, 1.25, 0}, {});
    level.run(10);
    level.world.teleport(id, {.position = level.vec(1, 1.1)});
    level.run(60);
    CHECK_NEAR(level.height(id), -3.9, 0.01);
}

TEMPLATE_TEST_CASE("bodies on one-way tiles replay from a snapshot bit for bit", "[tile_shapes][solver]", ALL_SPACES) {
    Throws<TestType> throws;
    throws.add_tiles('-', 100);
    throws.drop(60);
    for (int round = 0; round < 10; ++round) {
        const auto world = throws.world;
        const auto solver = throws.solver;
        throws.run(5);
        const std::pair first(throws.world.checksum(), throws.solver.checksum());
        throws.run(3);
        throws.world = world;
        throws.solver = solver;
        throws.run(5);
        REQUIRE(std::pair(throws.world.checksum(), throws.solver.checksum()) == first);
    }
}

TEMPLATE_TEST_CASE("no body of a pile is forced through one-way tiles that rise and fall", "[tile_shapes][solver]",
                   ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    test::Random random(5);
    for (int round = 0; round < (n == 2 ? 8 : 1); ++round) {
        Throws<TestType> yard;
        const ColliderId lift = *yard.world.add(test::Tiles<TestType>::draw({round % 2 == 0 ? "======" : "------"}));
        for (int wall = 0; wall < 2 * (n - 1); ++wall) {
            glm::dvec3 low(0, -9, -3);
            glm::dvec3 high(6, 99, 3);
            (wall % 2 == 0 ? high : low)[wall / 2 * 2] = (wall < 2 ? 3 : 0) + (wall % 2 == 0 ? -1 : 1);
            *yard.world.add(Aabb<n, T>{Vec<n, T>(low), Vec<n, T>(high)}, {.motion = Motion::Static});
        }
        double height = 1.2;
        for (int i = 0; i < 30; ++i) {
            const double r = 0.01 * std::pow(30, random.uniform(0, 1));
            const std::array<AnyShape<n, T>, 4> shapes{yard.box(r, r), yard.box(r, r / 16), yard.hook(r),
                                                       Capsule<n, T>{yard.vec(-r, 0), yard.vec(r, 0), T(r / 20)}};
            const Pose<n, T> pose{yard.vec(random.uniform(2.6, 3.4), height + 2 * r), random.rotation<n, T>()};
            height += 4 * r;
            yard.bodies.push_back({yard.add(shapes.at(random.below(4)), {.pose = pose},
                                            {.velocity = yard.vec(random.uniform(-2, 2), random.uniform(-30, 0))}),
                                   r});
        }
        double top = 1;
        for (int frame = 0; frame < 100; ++frame) {
            top = std::cos(frame / 15.0);
            yard.world.set_pose(lift, {.position = yard.vec(0, top - 1)});
            yard.run(1);
        }
        for (const auto& [id, radius] : yard.bodies) {
            CAPTURE(round, id.index, radius);
            CHECK(yard.height(id) > top - radius);
        }
    }
}
