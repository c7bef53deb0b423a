// What fits, fits: doors, corridors, shafts and corners. And a character goes no further than it was asked to.

#include <graze/graze.hpp>
#include <string>
#include <vector>

#include "response/course.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/spaces.hpp"

using namespace graze;
using namespace test::course;

namespace {

/// A box of 16 pixels among tiles of 16. As on a screen, y points down.
template <class S>
struct PixelGame {
    static constexpr int n = S::dimension;
    using T = typename S::Scalar;

    /// In 3D the map is one tile deep, between walls.
    PixelGame(const std::vector<std::string>& rows, double x, double y) : step{.position = S::vec(x, y)} {
        const Vec<n, int> size(glm::ivec3(rows[0].size(), rows.size(), 3));
        const std::array shapes{TileShape<n, T>::slope('<').flipped(1),
                                TileShape<n, T>::slope('>').flipped(0).flipped(1)};
        auto grid = *TileGrid<n, T>::from_size(
            size, {.cell_size = S::vec(16, 16, 16), .origin = S::vec(0, 0, -24), .shapes = shapes});
        for (std::size_t row = 0; row < rows.size(); ++row) {
            for (std::size_t i = 0; i < rows[0].size() * (n == 2 ? 1 : 3); ++i) {
                const glm::ivec3 cell(i % rows[0].size(), row, i / rows[0].size());
                const char tile = n == 3 && cell.z != 1 ? '#' : rows[row][i % rows[0].size()];
                if (tile != '.') grid.set(Vec<n, int>(cell), static_cast<std::uint16_t>(tile));
            }
        }
        *world.add(grid, {.motion = Motion::Static});
    }

    void move(double x, double y, int frames = 1) {
        for (int i = 0; i < frames; ++i) {
            options.state = step.state;
            step = move_character(world, box, step.position, S::vec(x, y), options);
            REQUIRE_FALSE(step.stuck);
        }
    }

    Aabb<n, T> box{S::vec(-8, -16, -8), S::vec(8, 0, 8)};
    CharacterOptions<n, T> options{.up = S::vec(0, -1)};
    World<n, T> world;
    CharacterStep<n, T> step;
};

}  // namespace

TEMPLATE_TEST_CASE("a character passes a door with a sill", "[character]", ALL_SPACES) {
    for (const auto& fresh : Course<TestType>::all_shapes()) {
        for (const auto& [sill, spare] : {std::pair{0.02, 0.28}, {0.02, 0.02}, {0.1, 0.05}, {0.25, 0.02}}) {
            for (const double speed : {0.01, 0.04, 0.5}) {
                CAPTURE(fresh.shape_name, sill, spare, speed);
                auto c = fresh;
                c.floor();
                c.block(0.4, 0, 0.7, sill);
                c.block(0.4, sill + 1.8 + spare, 0.7, 5);
                c.put(0, skin);
                c.move(speed, -0.003, static_cast<int>(2 / speed));
                CHECK(c.x() > 1.3);
                CHECK(c.step.grounded);
            }
        }
    }
}

TEMPLATE_TEST_CASE("a character goes no further than it was asked to at any bank", "[character]", ALL_SPACES) {
    using C = Course<TestType>;
    for (const auto& fresh : C::all_shapes()) {
        for (const double run : {0.0, 0.1, 0.27}) {
            for (const double speed : {0.025, 0.2}) {
                CAPTURE(fresh.shape_name, run, speed);
                auto c = fresh;
                c.floor();
                c.bank(run, 0.29);
                c.put(-0.4, skin);
                for (int i = 0; i < static_cast<int>(1.4 / speed); ++i) {
                    const double before = c.x();
                    c.move(speed, -0.003);
                    CHECK(c.x() - before <= speed + c.allowed(1e-3));
                }
                CHECK_NEAR(c.y(), 0.29 + skin, c.allowed(1e-3));
            }
        }
    }
}

TEMPLATE_TEST_CASE("a box of 16 pixels enters a corridor and a shaft of 16", "[character]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    const std::optional<T> gap = GENERATE(std::optional<T>{}, T(0), T(0.5));
    const double speed = GENERATE(0.25, 1.0, 4.0);
    CAPTURE(gap.value_or(T(-1)), speed);
    PixelGame<TestType> game({"....####",  //
                              ".......#",  //
                              "######.#",  //
                              "######.#",  //
                              "########"},
                             24, 31);
    game.options.skin = gap;
    game.move(speed, 1, static_cast<int>(90 / speed) + 50);
    CHECK_NEAR(game.step.position, TestType::vec(104, 64), static_cast<double>(gap.value_or(T(0.16))) + 0.01);
    CHECK(game.step.grounded);

    // And out again: up the shaft, and back along the corridor.
    game.move(0, -4, 12);
    CHECK(game.step.at_ceiling);
    game.move(-speed, -0.01, static_cast<int>(32 / speed));
    CHECK(game.step.position.x < T(75));
}

TEMPLATE_TEST_CASE("the tip of a slope does not catch a box that fits", "[character]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    const std::optional<T> gap = GENERATE(std::optional<T>{}, T(0));
    const std::vector<std::vector<std::string>> maps{{"...#####", "........", "..<#####", "########"},
                                                     {"########", "........", "##><####", "########"},
                                                     {"###.....", "........", "###>....", "########"}};
    for (std::size_t i = 0; i < maps.size(); ++i) {
        CAPTURE(i, gap.has_value());
        PixelGame<TestType> game(maps[i], 8, i == 0 ? 48 : 32);
        game.options.skin = gap;
        game.move(1.5, 0.4, 60);
        CHECK(game.step.position.x > T(90));
    }
    PixelGame<TestType> shaft({".....", "##.<#", "##.##", "#####"}, 40, 8);
    shaft.options.skin = gap;
    shaft.move(0, 1, 50);
    CHECK_NEAR(shaft.step.position, TestType::vec(40, 48), 0.17);
}

TEMPLATE_TEST_CASE("without a skin a character rests on whole pixels", "[character]", ALL_SPACES) {
    PixelGame<TestType> game({"#####", "#...#", "#...#", "#...#", "#####"}, 40, 41.3);
    game.options.skin = typename TestType::Scalar(0);
    game.move(1.37, 0.91, 40);
    CHECK(game.step.position == TestType::vec(56, 64));
    CHECK((game.step.grounded && game.step.on_wall));
    game.move(-2, 3, 5);
    CHECK(game.step.position == TestType::vec(46, 64));
    game.move(-3.3, -2.7, 20);
    CHECK(game.step.position == TestType::vec(24, 32));
}

TEMPLATE_TEST_CASE("the skin does not stand a character on a corner that it clears", "[character]", ALL_SPACES) {
    for (const auto& fresh : Course<TestType>::all_shapes()) {
        for (const double clearance : {0.001, 0.005}) {
            CAPTURE(fresh.shape_name, clearance);
            auto c = fresh;
            c.block(0.3 + clearance, -30, 2, 0);
            c.put(0, 1);
            for (int i = 0; i < 60; ++i) {
                c.move(0, -0.05);
                CHECK_FALSE(c.step.grounded);
            }
            CHECK_NEAR(c.y(), -2, 0.02);
        }
    }
}

TEMPLATE_TEST_CASE("corner correction slips a jump past a ledge that it clips", "[character]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    for (const double clip : {1.0, 3.0, 5.0}) {
        for (const double correction : {0.0, 4.0}) {
            CAPTURE(clip, correction);
            const bool passes = clip < correction;
            PixelGame<TestType> jump({"....", "....", "..##", "....", "....", "####"}, 24 + clip, 80);
            jump.options.skin = T(0);
            jump.options.corner_correction = T(correction);
            jump.move(0, -5, 10);
            CHECK(jump.step.at_ceiling == !passes);
            CHECK_NEAR(jump.step.position, passes ? TestType::vec(24, 30) : TestType::vec(24 + clip, 64), 0.01);

            // Its feet clip the top of the ledge that it leaps for.
            PixelGame<TestType> leap({"....", "....", "..##", "...."}, 16, 32 + clip);
            leap.options = jump.options;
            leap.move(4, 0, 5);
            CHECK_NEAR(leap.step.position, passes ? TestType::vec(36, 32) : TestType::vec(24, 32 + clip), 0.01);
        }
    }
}

TEMPLATE_TEST_CASE("a character can tell whether it has room to stand up", "[character]", ALL_SPACES) {
    for (auto c : Course<TestType>::all_shapes()) {
        CAPTURE(c.shape_name);
        c.floor();
        c.block(1, 1.79, 3, 4);
        c.block(3, 1.81, 5, 4);
        c.block(5, 1, 7, 1.2, 2);
        c.block(9, -9, 19, 9);
        const auto fits = [&](double x) {
            return character_fits(c.world, c.shape, c.frame.to_world(TestType::vec(x, skin)), c.options);
        };
        CHECK((fits(0) && !fits(2) && fits(4) && fits(6) && !fits(14)));
        CHECK_FALSE(character_fits(c.world, c.shape, c.step.position, {.up = TestType::vec(0, 0)}));
    }
}
