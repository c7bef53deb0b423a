#include <graze/response/move_characters.hpp>

#include "io/forgery.hpp"
#include "response/yard.hpp"
#include "support/catch.hpp"

using namespace graze;
using namespace test::samples;

TEMPLATE_TEST_CASE("a loaded world goes on as the original does, whenever it was saved", "[io][solver]", ALL_SPACES) {
    using S = TestType;
    auto original = Game<S>::start(16, GENERATE(0.0, 0.001));
    // Each is loaded over whatever it held, and on another broadphase.
    auto gridded = Game<S, UniformGrid<S::dimension, typename S::Scalar>>::start(3);
    Game<S, OrthantTree<S::dimension, typename S::Scalar>> chained;
    std::size_t asleep = 0;
    for (int phase = 0; phase < 600; ++phase) {
        CAPTURE(phase);
        if (phase % 100 == 0) REQUIRE(load(save(original.world, original.solver), gridded.world, gridded.solver));
        if (phase % 7 == 0) {
            const Buffer bytes = save(original.world, original.solver);
            REQUIRE((save(gridded.world, gridded.solver) == bytes));
            const auto loaded = load(bytes, chained.world, chained.solver);
            INFO((loaded ? "" : loaded.error().message()));
            REQUIRE((loaded && *loaded == original.world.size()));
            REQUIRE(chained.checksum() == original.checksum());
        }
        original.advance(phase);
        gridded.advance(phase);
        chained.advance(phase);
        const std::uint64_t expected = original.checksum();
        REQUIRE((gridded.checksum() == expected && chained.checksum() == expected));
        original.world.for_each_collider([&](ColliderId id) { asleep += original.solver.is_sleeping(id) ? 1U : 0U; });
    }
    CHECK(asleep > 100);
}

TEST_CASE("a loaded world takes the same step, also with no update before that", "[io][solver]") {
    const Aabb2f plank{{-0.5F, -0.1F}, {0.5F, 0.1F}};
    for (int trial = 0; trial < 60; ++trial) {
        test::Random random(static_cast<std::uint64_t>(trial));
        Game<test::Space2f> original;
        *original.world.add(plank, {.pose = {{0, -1.5F}}});
        const ColliderId lift = *original.world.add(plank, {.pose = {{trial % 3 == 0 ? 1.5F : 30, 0}}});
        *original.solver.add(
            original.world, *original.world.add(plank),
            {.velocity = {0, random.uniform<float>(-20, -5)}, .angular_velocity = random.uniform<float>(5, 30)});
        for (int frame = 0; frame < 20; ++frame) {
            if (trial % 2 == 0 || frame % 2 == 0) original.world.update();
            original.world.set_pose(lift, {original.world.pose(lift).position + Vec2f(0, -0.03F)});
            Game<test::Space2f> loaded;
            REQUIRE(load(save(original.world, original.solver), loaded.world, loaded.solver));
            original.advance(2);
            loaded.advance(2);
            REQUIRE(loaded.checksum() == original.checksum());
        }
    }
}

TEST_CASE("a world is saved without its level, and a failed load changes nothing", "[io]") {
    const Mesh3f level = ring<float>(500);
    World3f world;
    const ColliderId ground = *world.add(scaled(level, 3), {.motion = Motion::Static});
    const ColliderId ball = *world.add(Sphere3f{{4.5F, 3, 0}, 1}, {.user = 5});
    world.update();
    ShapeNames3f names;
    names.add(1, level);
    const Buffer bytes = save(world, names);
    CHECK(bytes.size() < 3000);

    auto game = Game<test::Space3f>::start(3);
    const std::uint64_t before = game.checksum();
    CHECK(load(bytes, game.world).error().code() == ErrorCode::UnknownKey);
    CHECK(load(bytes, game.world, game.solver, names).error().code() == ErrorCode::WrongType);
    CHECK(load(std::span(bytes).first(100), game.world, names).error().code() == ErrorCode::Truncated);
    CHECK(load(save(level), game.world).error().code() == ErrorCode::WrongType);
    CHECK(try_save(world, game.solver).error().message() == "the solver has bodies of another world");
    CHECK(game.checksum() == before);

    REQUIRE(load(bytes, game.world, names));
    CHECK(game.world.checksum() == world.checksum());
    CHECK((game.world.events().size() == 1 && game.world.contacts()[0].a == ground && game.world.user(ball) == 5));
    REQUIRE(load(save(World3f()), game.world));
    CHECK(game.world.size() == 0);
}

TEST_CASE("a wall that moved before the save pushes a character after the load", "[io][character]") {
    World2f world;
    const ColliderId wall = *world.add(Aabb2f{{-1.1F, -5}, {-1, 5}});
    const Circle2f body{.radius = 0.5F};
    const CharacterState2f state = move_character(world, body, {}, {}).state;
    world.set_pose(wall, {{6, 0}});
    World2f loaded;
    REQUIRE(load(save(world), loaded));
    CHECK(move_character(loaded, body, {}, {}, {.state = state}).position.x > 5.5F);
}

TEMPLATE_TEST_CASE("forged bytes of a world are refused, or are safe to use", "[io][solver]", ALL_SPACES) {
    test::Random random(1);
    const Buffer original = small_world<TestType>();
    std::array<int, 2> counts{};
    for (int round = 0; round < 300; ++round) {
        Buffer bytes = original;
        alter(bytes, random.next(), static_cast<std::uint8_t>(random.next()), static_cast<std::uint8_t>(random.next()));
        ++counts[try_forged_world<TestType>(bytes) ? 1 : 0];
    }
    CHECK(std::ranges::min(counts) > 20);
}

TEMPLATE_TEST_CASE("a character's grip on a crate is saved with the solver", "[io][solver]", ALL_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    test::Yard<S> yard;
    yard.add_floor();
    const ColliderId crate = yard.add(yard.box(0.4, 0.4), {.pose = {S::vec(0, 0.4)}}, {.mass = T(15)});
    const Capsule<S::dimension, T> shape{S::vec(0, 0.3), S::vec(0, 1.5), T(0.3)};
    const auto place = S::vec(0.6, 0.8);
    std::vector<Character<S::dimension, T>> people{
        {.shape = shape, .collider = *yard.world.add(shape, {.pose = {place}}), .step = {.position = place}}};
    for (int frame = 0; frame < 10; ++frame) {
        people[0].velocity = S::vec(0, -3);
        REQUIRE(move_characters(yard.world, yard.solver, people, T(1.0 / 60)));
        test::Yard<S> loaded;
        REQUIRE(load(save(yard.world, yard.solver), loaded.world, loaded.solver));
        yard.run(1);
        loaded.run(1);
        REQUIRE(loaded.solver.checksum() == yard.solver.checksum());
    }
    CHECK(people[0].step.ground.collider == crate);
}
