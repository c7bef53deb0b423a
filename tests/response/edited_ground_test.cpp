#include <graze/graze.hpp>
#include <vector>

#include "response/yard.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

enum class Soil : std::uint8_t { Tiles, Heights, Slabs };

/// Ground in 24 strips across x, whose tops start at y = 0, and a character that falls onto it. A copy is a snapshot.
template <class S>
struct Site : test::Yard<S> {
    static constexpr int n = S::dimension;
    using T = typename S::Scalar;

    Soil soil;
    ColliderId ground;
    CharacterStep<n, T> hero{};

    explicit Site(Soil kind)
        : soil(kind),
          ground(*this->world.add(shape_of(kind), {.pose = {S::vec(0, 0, -2)}, .motion = Motion::Static})) {}

    static AnyShape<n, T> shape_of(Soil kind) {
        if constexpr (n == 3) {
            if (kind == Soil::Heights) return *HeightField<3, T>::from_heights(std::vector(25 * 5, 0), 25, 5);
        }
        if (kind == Soil::Tiles) {
            auto grid = *TileGrid<n, T>::from_size(Vec<n, int>(glm::ivec3(24, 16, 4)), {.origin = S::vec(0, -4)});
            for (int i = 0; i < 24 * 4; ++i) grid.set(Vec<n, int>(glm::ivec3(i % 24, 3, i / 24)), 1);
            return grid;
        }
        std::vector<Aabb<n, T>> slabs;
        slabs.reserve(24);
        for (int x = 0; x < 24; ++x) slabs.push_back({S::vec(x, -0.25, 0), S::vec(x + 1, 0, 4)});
        return *Compound<n, T>::from_children(slabs);
    }

    /// Gives the strips from `first` up to `end` a new top. For tiles that is a whole number.
    void level(int first, int end, double top) {
        bool is_accepted = true;
        for (int x = first; x < end; ++x) {
            if (soil == Soil::Slabs)
                is_accepted &= this->world.set_child_pose(ground, static_cast<std::size_t>(x), {S::vec(0, top)});
            for (int i = 0; soil == Soil::Tiles && i < (n == 2 ? 16 : 64); ++i) {
                const bool is_solid = i % 16 < top + 4 && i % 16 >= std::min(top + 3, 3.0);
                is_accepted &=
                    this->world.set_tile(ground, Vec<n, int>(glm::ivec3(x, i % 16, i / 16)), is_solid ? 1 : 0);
            }
        }
        if constexpr (n == 3) {
            const auto columns = static_cast<std::size_t>(end - first) + 1;
            if (soil == Soil::Heights)
                is_accepted = this->world.set_heights(ground, {first, 0}, columns, std::vector(columns * 5, T(top)));
        }
        REQUIRE(is_accepted);
    }

    ColliderId add_crate(double x, double y = 0.25) {
        return this->add(this->box(0.25, 0.25), {.pose = {S::vec(x, y)}});
    }

    void move_hero(double across = 0, double rise = -0.1) {
        const Capsule<n, T> body{S::vec(0, 0.3), S::vec(0, 1.5), T(0.3)};
        hero = move_character(this->world, body, hero.position, S::vec(across, rise), {.state = hero.state});
    }

    [[nodiscard]] double surface_at(const Vec<n, T>& point) const {
        const Ray<n, T> ray{point * S::vec(1, 0, 1) + S::vec(0, 50), S::vec(0, -1)};
        return static_cast<double>(
            this->world.raycast(ray, [&](ColliderId id) { return id == ground; }).value().point.y);
    }
};

template <class S>
std::vector<Soil> soils_of() {
    if (S::dimension == 2) return {Soil::Tiles, Soil::Slabs};
    return {Soil::Tiles, Soil::Slabs, Soil::Heights};
}

}  // namespace

TEMPLATE_TEST_CASE("an edit wakes the bodies on it, and rising ground lifts them", "[solver][edits]", ALL_SPACES) {
    Site<TestType> site(GENERATE(from_range(soils_of<TestType>())));
    const bool edits_before_update = GENERATE(true, false);
    CAPTURE(site.soil, edits_before_update);
    const std::array stack{site.add_crate(4.5), site.add_crate(4.5, 0.75), site.add_crate(4.5, 1.25)};
    const ColliderId distant = site.add_crate(12.5);
    site.run(60);
    for (const double top : {1.0, 6.0, 5.0}) {
        CAPTURE(top);
        REQUIRE(site.solver.is_sleeping(stack[2]));
        if (!edits_before_update) site.world.update();
        site.level(3, 6, top);
        if (edits_before_update) site.world.update();
        site.solver.step(site.world, typename TestType::Scalar(1.0 / 60));
        CHECK((site.solver.is_sleeping(distant) && !site.solver.is_sleeping(stack[0])));
        CHECK(site.height(stack[0]) > top + 0.24);
        site.run(110);
        for (std::size_t i = 0; i < stack.size(); ++i) {
            const double height = top + 0.25 + 0.5 * static_cast<double>(i);
            CHECK_NEAR(site.height(stack[i]), height, 0.01);
            // A stack that is lifted stays as it was. The last edit drops it, and the landing jolts it.
            if (top != 5.0) CHECK_NEAR(site.position(stack[i]), TestType::vec(4.5, height), 0.03);
        }
    }
}

TEMPLATE_TEST_CASE("ground that keeps rising carries a body and a character", "[solver][edits]", test::Space3f,
                   test::Space3x) {
    Site<TestType> site(GENERATE(Soil::Heights, Soil::Slabs));
    const double speed = GENERATE(0.004, 0.02, 0.3);
    CAPTURE(site.soil, speed);
    const ColliderId crate = site.add_crate(4.5);
    site.hero.position = TestType::vec(6.5, 0.05);
    site.move_hero();
    site.run(5);
    for (int frame = 1; frame <= 60; ++frame) {
        site.level(3, 8, frame * speed);
        site.run(1);
        site.move_hero();
        REQUIRE(test::error(site.position(crate), TestType::vec(4.5, frame * speed + 0.25)) < 0.04);
        REQUIRE((site.hero.grounded && test::error(site.hero.position, TestType::vec(6.5, frame * speed)) < 0.02));
    }
}

TEMPLATE_TEST_CASE("rising ground lifts a character by more than its height", "[edits]", ALL_SPACES) {
    Site<TestType> site(GENERATE(from_range(soils_of<TestType>())));
    const double top = GENERATE(1.0, 7.0);
    const bool jumps = site.soil != Soil::Slabs && GENERATE(false, true);
    CAPTURE(site.soil, top, jumps);
    site.hero.position = TestType::vec(4.5, 0.05);
    site.move_hero();
    if (jumps) site.move_hero(0, 0.5);
    site.level(4, 5, top);
    site.move_hero();
    CHECK((site.hero.grounded && !site.hero.stuck));
    CHECK_NEAR(site.hero.position, TestType::vec(4.5, top), 0.02);
}

TEST_CASE("rising terrain leaves what is in a cave, and lifts no character through a roof", "[solver][edits]") {
    Site<test::Space3f> site(Soil::Heights);
    *site.world.add(Aabb3f{{0, -4, -2}, {9, -3, 2}}, {.motion = Motion::Static});
    *site.world.add(Aabb3f{{14, 2, -2}, {19, 3, 2}}, {.motion = Motion::Static});
    site.level(6, 7, -2.9);
    const ColliderId crate = site.add_crate(4.5, -2.75);
    site.hero.position = {3, -2.95F, 0};
    site.move_hero();
    site.run(5);
    site.level(2, 5, 1);
    site.run(5);
    site.move_hero();
    CHECK((site.height(crate) < -2.7 && site.hero.position.y < -2.9F));

    site.hero = {.position = {16.5F, 0.05F, 0}};
    site.move_hero();
    site.level(15, 18, 6);
    for (int i = 0; i < 3; ++i) site.move_hero();
    CHECK((site.hero.stuck && site.hero.position.y > 0 && site.hero.position.y < 0.2F));
}

TEMPLATE_TEST_CASE("nothing is lost under ground that is dug and heaped, and rollback repeats it", "[solver][edits]",
                   test::Space3f, test::Space2x) {
    using S = TestType;
    Site<S> site(S::dimension == 3 ? Soil::Heights : Soil::Tiles);
    for (const double x : {-1.0, 24.0})
        *site.world.add(Aabb<S::dimension, typename S::Scalar>{S::vec(x, -9, -3), S::vec(x + 1, 30, 3)},
                        {.motion = Motion::Static});
    for (const double z : {-3.0, 2.0}) {
        if constexpr (S::dimension == 3)
            *site.world.add(Aabb3f{S::vec(0, -9, z), S::vec(24, 30, z + 1)}, {.motion = Motion::Static});
    }
    std::vector<ColliderId> bodies;
    bodies.reserve(6);
    for (int i = 0; i < 6; ++i)
        bodies.push_back(i % 2 == 0 ? site.add_crate(2.5 + 4 * i)
                                    : site.add(site.sphere(0.3), {.pose = {S::vec(2.5 + 4 * i, 0.3)}}));
    site.hero.position = S::vec(12, 0.05);
    const auto play = [](Site<S>& played, int frame) {
        test::Random random(static_cast<std::uint64_t>(frame));
        const int x = static_cast<int>(random.below(22));
        if (frame % 7 == 6)
            played.level(x, x + 2, played.soil == Soil::Tiles ? random.below(4) : random.uniform(-1, 2));
        played.run(1);
        played.move_hero(frame / 200 % 2 == 0 ? 0.05 : -0.05);
    };
    for (int frame = 0; frame < 2000; frame += 10) {
        CAPTURE(frame);
        Site<S> snapshot = site;
        for (int i = frame; i < frame + 10; ++i) play(site, i);
        for (const ColliderId id : bodies) REQUIRE(site.height(id) > site.surface_at(site.position(id)));
        REQUIRE(static_cast<double>(site.hero.position.y) > site.surface_at(site.hero.position) - 0.01);
        if (frame % 100 != 0) continue;
        const std::uint64_t expected = site.world.checksum() ^ site.solver.checksum();
        const CharacterStep hero = site.hero;
        site = snapshot;
        for (int i = frame; i < frame + 10; ++i) play(site, i);
        REQUIRE((site.world.checksum() ^ site.solver.checksum()) == expected);
        REQUIRE((site.hero.position == hero.position && site.hero.state == hero.state));
    }
}

TEMPLATE_TEST_CASE("a body whose child has moved gets the new center and inertia", "[solver][edits]", ALL_SPACES) {
    using Group = Compound<TestType::dimension, typename TestType::Scalar>;
    test::Yard<TestType> yard;
    yard.add_floor();
    const auto dumbbell = [&](double x) {
        return *Group::from_children({{yard.box(0.5, 0.5), {}}, {yard.box(0.5, 0.5), {yard.vec(x, 0)}}});
    };
    const ColliderId edited = yard.add(dumbbell(1), {.pose = {yard.vec(0, 0.5)}});
    const ColliderId fresh = yard.add(dumbbell(4), {.pose = {yard.vec(10, 0.5)}});
    yard.run(60);
    REQUIRE((yard.solver.is_sleeping(edited) && yard.world.set_child_pose(edited, 1, {yard.vec(4, 0)})));
    yard.run(1);
    CHECK_NEAR(yard.solver.body(edited).local_center, yard.vec(2, 0), 1e-5);
    CHECK(yard.solver.body(edited).local_inverse_inertia == yard.solver.body(fresh).local_inverse_inertia);
}

TEMPLATE_TEST_CASE("the solver follows the options of its colliders", "[solver][edits]", ALL_SPACES) {
    test::Yard<TestType> yard;
    const ColliderId floor = yard.add_floor();
    const ColliderId lower = yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(0, 0.5)}});
    const ColliderId upper = yard.add(yard.box(0.5, 0.5), {.pose = {yard.vec(0, 1.5)}});
    const std::array halves{*yard.world.add(yard.box(0.5, 0.5), {.pose = {yard.vec(5, 0.5)}, .body = 1}),
                            *yard.world.add(yard.box(0.5, 0.5), {.pose = {yard.vec(7, 0.5)}, .body = 1})};
    *yard.solver.add(yard.world, halves);
    yard.run(60);
    const auto change = [&](ColliderId id, const auto& edit) {
        auto options = yard.world.options(id);
        edit(options);
        REQUIRE(yard.world.set_options(id, options));
        yard.run(20);
    };
    change(upper, [](auto& options) { options.user = 5; });
    CHECK(yard.solver.is_sleeping(upper));

    change(halves[0], [](auto& options) { options.body = 2; });
    CHECK((!yard.solver.contains(halves[0]) && yard.solver.contains(halves[1])));
    CHECK_NEAR(yard.position(halves[1]), yard.vec(7, 0.5), 0.01);

    change(lower, [](auto& options) { options.motion = Motion::Static; });
    CHECK_FALSE(yard.solver.contains(lower));
    yard.run(60);
    CHECK((yard.solver.is_sleeping(upper) && yard.height(upper) > 1.48));

    change(lower, [](auto& options) { options.sensor = true; });
    yard.run(90);
    CHECK_NEAR(yard.height(upper), 0.5, 0.01);
    change(floor, [](auto& options) { options.mask = 2; });
    CHECK(yard.height(upper) < 0.1);
}

TEST_CASE("ground that comes in chunks lifts what is at their seams", "[solver][edits]") {
    using Yard = test::Yard<test::Space3f>;
    const auto field = *HeightField3f::from_heights(std::vector(25, 0), 5, 5);
    const auto voxels = *TileGrid3f::from_size({4, 2, 4}, {.origin = {0, -1, 0}});
    for (const bool is_voxels : {false, true}) {
        for (const float x : {3.6F, 3.9F, 3.98F, 4.0F, 4.02F, 4.3F}) {
            Yard yard;
            std::vector<ColliderId> chunks;
            for (const Vec3f corner : {Vec3f(0), Vec3f(4, 0, 0), Vec3f(0, 2, 0), Vec3f(4, 2, 0)}) {
                const ColliderOptions3f options{.pose = {corner}, .motion = Motion::Static};
                if (is_voxels) chunks.push_back(*yard.world.add(voxels, options));
                else if (corner.y == 0) chunks.push_back(*yard.world.add(field, options));
            }
            const auto raise = [&](int height) {
                for (const ColliderId chunk : chunks) {
                    yard.world.set_heights(chunk, {0, 0}, 5, std::vector(25, height));
                    const auto base = static_cast<int>(yard.world.pose(chunk).position.y);
                    for (int i = 0; i < 32; ++i)
                        yard.world.set_tile(chunk, {i % 4, i / 16, i / 4 % 4}, base + i / 16 <= height ? 1 : 0);
                }
            };
            raise(0);
            const ColliderId ball = yard.add(yard.sphere(0.2), {.pose = {{x, 0.2F, 1}}}, {.velocity = {0, 0, 1}});
            CharacterStep3f hero{.position = {x, 0.01F, 3}};
            for (int frame = 0; frame < 30; ++frame) {
                if (frame == 5) raise(is_voxels ? 1 : 3);
                if (frame == 15) raise(3);
                yard.run(1);
                hero = move_character(yard.world, Capsule3f{{0, 0.3F, 0}, {0, 0.6F, 0}, 0.3F}, hero.position,
                                      {0, -0.05F, 0}, {.state = hero.state});
            }
            CAPTURE(is_voxels, x);
            CHECK_NEAR(yard.height(ball), 3.2, 0.01);
            CHECK_NEAR(hero.position, Vec3f(x, 3, 3), 0.02);
        }
    }
}

TEST_CASE("thin things ride ground that creeps up, and marbles land on a child that rises", "[solver][edits]") {
    test::Yard<test::Space3f> yard;
    const ColliderId field =
        *yard.world.add(*HeightField3f::from_heights(std::vector(81, 0), 9, 9), {.motion = Motion::Static});
    const ColliderId sheet = yard.add(yard.box(2, 0.002), {.pose = {{4, 0.01F, 4}}});
    const ColliderId lift = *yard.world.add(*Compound3f::from_children({{yard.box(2, 0.025)}}), {.pose = {{20, 0, 0}}});
    std::vector<ColliderId> marbles;
    marbles.reserve(20);
    for (int i = 0; i < 20; ++i)
        marbles.push_back(yard.add(yard.sphere(0.02), {.pose = {yard.vec(19 + 0.1 * i, 0.5 + 0.013 * i)}}));
    for (int frame = 1; frame <= 90; ++frame) {
        yard.world.set_heights(field, {0, 0}, 9, std::vector(81, 0.002 * frame));
        yard.world.set_child_pose(lift, 0, {yard.vec(0, frame / 60.0)});
        yard.run(1);
    }
    CHECK_NEAR(yard.height(sheet), 0.182, 0.002);
    for (const ColliderId marble : marbles) CHECK_NEAR(yard.height(marble), 1.545, 0.005);
}

TEST_CASE("an edit lifts nothing from under a hole or from beyond the edge", "[solver][edits]") {
    test::Yard<test::Space3f> yard;
    yard.add_floor();
    auto roof = *HeightField3f::from_heights(std::vector(81, 3), 9, 9);
    roof.set_hole({4, 4}, true);
    const ColliderId field = *yard.world.add(roof, {.motion = Motion::Static});
    const std::array crates{yard.add(yard.box(0.4, 0.4), {.pose = {{4.8F, 0.4F, 4.5F}}}),
                            yard.add(yard.box(0.4, 0.4), {.pose = {{8.2F, 0.4F, 4.5F}}})};
    yard.run(5);
    std::vector heights(81, 3.0F);
    heights[10] = 0;
    heights[80] = 3.01F;
    REQUIRE(yard.world.set_heights(field, {0, 0}, 9, heights));
    yard.run(2);
    for (const ColliderId crate : crates) CHECK_NEAR(yard.height(crate), 0.4, 0.01);
}

TEST_CASE("moving a child leaves alone what rests elsewhere on the level", "[solver][edits]") {
    test::Yard<test::Space3f> yard;
    const ColliderId floor = yard.add_floor();
    const ColliderId turret =
        *yard.world.add(*Compound3f::from_children({{yard.box(0.5, 0.5)}}), {.pose = {{0, 0.5F, 0}}});
    const ColliderId crate = yard.add(yard.box(0.5, 0.5), {.pose = {{9, 0.5F, 0}}});
    yard.run(90);
    REQUIRE(yard.world.set_child_pose(turret, 0, {{0, 1, 0}}));
    yard.world.update();
    CHECK(yard.world.is_sleeping(crate));
    REQUIRE(yard.world.events().size() == 1);
    CHECK((yard.world.events()[0].a == floor && yard.world.events()[0].b == turret));
}

TEST_CASE("a shift of the origin neither hides a lost floor nor lengthens the arm of a blow", "[solver]") {
    test::Yard<test::Space3f> yard;
    const ColliderId floor = yard.add_floor();
    const ColliderId crate = yard.add(yard.box(0.5, 0.5), {.pose = {{0, 0.5F, 0}}});
    const ColliderId drifter = yard.add(yard.box(0.5, 0.5), {.pose = {{0, 50, 0}}}, {.gravity_scale = 0});
    yard.run(90);
    REQUIRE(yard.solver.is_sleeping(crate));
    yard.world.remove(floor);
    yard.solver.apply_impulse(drifter, {0, 1, 0}, yard.position(drifter) + Vec3f(0.5F, 0, 0));
    yard.world.shift_origin({1000, 0, 0});
    yard.solver.apply_impulse(drifter, {0, 1, 0}, yard.position(drifter) + Vec3f(0.5F, 0, 0));
    yard.solver.apply_force(drifter, {0, 60, 0}, yard.position(drifter) + Vec3f(0.5F, 0, 0));
    yard.run(30);
    CHECK(yard.height(crate) < 0);
    // Three impulses of 1 at an arm of 1/2, on an inertia of 1/6.
    CHECK_NEAR(yard.solver.body(drifter).angular_velocity, Vec3f(0, 0, 9), 0.01);
}
