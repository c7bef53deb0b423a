#include <cmath>
#include <graze/graze.hpp>
#include <vector>

#include "response/course.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/spaces.hpp"

using namespace graze;
using namespace test::course;

TEMPLATE_TEST_CASE("a character slides along a wall and gains no height", "[character]", SOLID_SPACES) {
    for (auto c : Course<TestType>::variants()) {
        const ColliderId floor = c.floor();
        const ColliderId wall = c.block(0, -1, 1, 9);
        c.put(-0.3 - skin, skin);
        for (int i = 1; i <= 10; ++i) {
            c.move(1, 0, 1, 1);
            CHECK_NEAR(c.at(), TestType::vec(-0.3 - skin, skin, i), c.allowed(1e-3));
            CHECK((c.step.grounded && c.step.ground.collider == floor));
            CHECK(std::ranges::count(c.step.hits, wall, [](const auto& hit) { return hit.collider; }) == 1);
        }
    }
}

TEMPLATE_TEST_CASE("a character crosses internal edges at full speed", "[character]", ALL_SPACES) {
    using C = Course<TestType>;
    using T = typename C::T;
    const auto tile = [](int x) { return Aabb<C::n, T>{TestType::vec(x, -1, -1), TestType::vec(x + 1, 0, 1)}; };
    std::vector<AnyShape<C::n, T>> floors{*Compound<C::n, T>::from_children(std::vector{tile(0), tile(1)}),
                                          *TileGrid<C::n, T>::from_cells({1, 1}, Vec<C::n, int>(glm::ivec3(2, 1, 1)),
                                                                         {.origin = TestType::vec(0, -1, -0.5)}),
                                          tile(0)};
    if constexpr (C::n == 2)
        floors.push_back(*Chain<2, T>::from_points({TestType::vec(0, 0), TestType::vec(1, 0), TestType::vec(2, 0)}));
    else floors.push_back(placed(*HeightField<3, T>::from_heights(std::vector<T>(9), 3, 3), {TestType::vec(0, 0, -1)}));
    std::size_t hits = 0;
    for (std::size_t kind = 0; kind < floors.size(); ++kind) {
        for (auto c : C::variants()) {
            CAPTURE(kind);
            c.options.step_height = T(0);
            c.add(floors[kind]);
            if (kind == 2) c.add(tile(1));
            c.put(0.401, -0.01);
            for (int i = 1; i <= 11; ++i) {
                c.move(0.1, -0.05);
                CHECK_NEAR(c.at(), TestType::vec(0.401 + 0.1 * i, skin), c.allowed(1e-3));
                CHECK(c.step.grounded);
                hits += c.step.hits.size();
                for (const auto& hit : c.step.hits)
                    CHECK_NEAR(hit.normal, c.frame.rotation * TestType::vec(0, 1), c.allowed(0.01));
            }
        }
    }
    CHECK(hits >= 140);
}

TEMPLATE_TEST_CASE("a character with a step height of 0.3 climbs 0.29 and stops at 0.31", "[character]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    auto courses = Course<TestType>::variants();
    courses.emplace_back(Sphere<TestType::dimension, T>{TestType::vec(0, 0.5), T(0.5)}, Pose<TestType::dimension, T>{});
    for (const auto& fresh : courses) {
        for (const auto& [height, speed] :
             {std::pair{0.29, 0.04}, {0.31, 0.04}, {0.29, 1.0}, {0.31, 1.0}, {0.2, 0.1}}) {
            CAPTURE(height, speed, &fresh - courses.data());
            auto c = fresh;
            c.floor();
            c.block(0.6, 0, 9, height);
            for (int i = 0; i < static_cast<int>(1 / speed); ++i) {
                c.move(speed, -0.02);
                CHECK(c.step.grounded);
                CHECK_NEAR(c.step.ground.normal, c.frame.rotation * TestType::vec(0, 1), c.allowed(0.01));
            }
            CHECK_NEAR(c.y(), (height < 0.3 ? height : 0) + skin, c.allowed(1e-3));
            CHECK((height < 0.3 ? c.x() > 0.95 : c.x() < 0.3));
        }
    }
}

TEMPLATE_TEST_CASE("a character steps onto a kerb that leans back, at any speed", "[character]", ALL_SPACES) {
    using C = Course<TestType>;
    for (const double run : {0.05, 0.15, 0.25}) {
        for (const double height : {0.29, 0.31}) {
            for (const double speed : {0.01, 0.05}) {
                for (auto c : C::variants()) {
                    CAPTURE(run, height, speed);
                    c.floor();
                    c.bank(run, height);
                    c.put(-0.35, skin);
                    c.move(speed, -0.01, static_cast<int>(0.7 / speed));
                    CHECK(c.step.grounded);
                    CHECK_NEAR(c.y(), skin + (height < 0.3 ? height : 0), c.allowed(1e-3));
                    CHECK(c.x() < 0.36 + run + 2 * skin);
                }
            }
        }
    }
}

TEMPLATE_TEST_CASE("a character keeps to stairs both ways, and leaves the ground at a cliff", "[character]",
                   ALL_SPACES) {
    for (auto c : Course<TestType>::variants()) {
        c.block(-1, -1, 9, 0);
        for (int i = 0; i < 4; ++i) c.block(0.5 + 0.25 * i, 0.2 * i, 9, 0.2 * (i + 1));
        c.block(-9, -2, 9, -1);
        c.move(0.5, 0, 4);
        CHECK_NEAR(c.at(), TestType::vec(2, 0.8 + skin), c.allowed(0.01));
        for (int i = 0; i < 20; ++i) {
            c.move(-0.1, 0);
            CHECK(c.step.grounded);
        }
        CHECK_NEAR(c.y(), skin, c.allowed(1e-3));
        c.move(-0.1, 0, 15);
        CHECK((!c.step.grounded && c.y() > -0.35));
    }
}

TEMPLATE_TEST_CASE("a character rests on 44 degrees and does not climb 46", "[character]", ALL_SPACES) {
    int variant = 0;
    for (auto c : Course<TestType>::variants()) {
        auto steep = c;
        c.floor(44 * degree);
        c.put(0, 1);
        c.move(0, -2);
        const auto rest = c.at();
        c.move(0, -0.1, variant++ == 2 ? 1000 : 10);
        CHECK((c.step.grounded && c.at() == rest));
        c.move(0.1, -0.1, 10);
        CHECK_NEAR(c.at(), rest + TestType::vec(1, std::tan(44 * degree)), c.allowed(2e-3));
        c.move(-0.1, 0, 10);
        CHECK_NEAR(c.at(), rest, c.allowed(2e-3));

        steep.floor();
        steep.floor(46 * degree);
        steep.put(-0.5, 0);
        steep.move(0.1, -0.01, 30);
        CHECK_NEAR(steep.y(), skin, c.allowed(1e-3));
        CHECK(steep.step.grounded);
        steep.put(1, 1.5);
        steep.move(0, -0.2, 3);
        CHECK((!steep.step.grounded && steep.x() < 0.9));
    }
}

TEMPLATE_TEST_CASE("a one-way platform holds only from above, also while it rises", "[character]", ALL_SPACES) {
    for (auto c : Course<TestType>::variants()) {
        const ColliderId platform = c.block(-1, -0.2, 1, 0, 2);
        c.put(-3, -0.1);
        c.move(0.5, 0, 6);
        CHECK_NEAR(c.at(), TestType::vec(0, -0.1), c.allowed(1e-3));
        c.move(0, -0.5, 6);
        c.move(0, 0.5, 8);
        CHECK_NEAR(c.y(), 0.9, c.allowed(1e-3));
        c.move(0, -5);
        CHECK_NEAR(c.y(), skin, c.allowed(1e-3));
        CHECK(c.step.grounded);

        c.move(0, 1.2);
        for (int i = 1; i <= 10; ++i) {
            c.shift(platform, 0, 0.5 * i);
            c.move(0.01, -0.1);
            CHECK(c.step.grounded == (i >= 2));
        }
        CHECK_NEAR(c.at(), TestType::vec(0.1, 5 + skin), c.allowed(1e-3));
        const auto dropped = move_character(c.world, c.shape, c.step.position, -c.options.up, c.options, {.mask = 1});
        CHECK_FALSE(dropped.grounded);
    }
}

TEMPLATE_TEST_CASE("a character stands on one one-way tile with its head in another", "[character]", ALL_SPACES) {
    using C = Course<TestType>;
    for (auto c : C::variants()) {
        c.add(*TileGrid<C::n, typename C::T>::from_cells({1, 0, 1}, Vec<C::n, int>(glm::ivec3(1, 3, 1)),
                                                         {.origin = TestType::vec(-0.5, -1, -0.5)}),
              2);
        c.put(0, 0.5);
        c.move(0.02, -0.2, 5);
        CHECK_NEAR(c.at(), TestType::vec(0.1, skin), c.allowed(1e-3));
    }
}

TEMPLATE_TEST_CASE("a platform carries a character, and a wall brushes it off", "[character]", ALL_SPACES) {
    for (auto c : Course<TestType>::variants()) {
        const ColliderId platform = c.block(-3, -0.2, 3, 0);
        c.block(2, -9, 3, 9);
        c.move(0, 0);
        for (int i = 1; i <= 10; ++i) {
            const double height = i <= 5 ? 0.5 * i : 5 - 0.5 * i;
            c.shift(platform, 0.25 * i, height);
            c.move(0, -0.01);
            CHECK_NEAR(c.at(), TestType::vec(std::min(0.25 * i, 1.7 - skin), height + skin), c.allowed(1e-3));
            CHECK((c.step.grounded && !c.step.stuck));
        }
        CHECK_NEAR(c.step.carried, c.frame.rotation * TestType::vec(0, -0.5), c.allowed(1e-3));
        c.world.remove(platform);
        c.move(0, -0.01);
        CHECK_FALSE(c.step.grounded);
    }
}

TEMPLATE_TEST_CASE("a turntable takes a character round", "[character]", SOLID_SPACES) {
    using T = typename TestType::Scalar;
    auto c = Course<TestType>::variants()[1];
    const ColliderId table = c.floor();
    c.put(2, 0);
    c.move(0, 0);
    for (int i = 1; i <= 9; ++i) {
        c.world.set_pose(table, {.rotation = {T(10 * i * degree), c.options.up}});
        c.move(0, -0.1);
    }
    CHECK_NEAR(c.at(), TestType::vec(0, skin, -2), c.allowed(1e-3));
    CHECK_NEAR(c.step.turned.angular(), TestType::vec(0, 10 * degree), c.allowed(1e-4));
}

TEMPLATE_TEST_CASE("a character stops in a V-shaped gap without jitter", "[character]", ALL_SPACES) {
    for (auto c : Course<TestType>::variants()) {
        c.floor(65 * degree);
        c.floor(-70 * degree);
        c.put(0.2, 3);
        c.move(0, -0.5, 10);
        const auto rest = c.at();
        for (int i = 0; i < 20; ++i) {
            c.move(i < 10 ? 0 : 0.1, -0.5);
            CHECK_NEAR(c.at(), rest, c.allowed(1e-4));
            CHECK((c.step.grounded && !c.step.stuck));
        }
    }
}

TEMPLATE_TEST_CASE("a character leaves an overlap, and when squeezed is stuck but stays in the level", "[character]",
                   ALL_SPACES) {
    for (auto c : Course<TestType>::variants()) {
        c.block(-20, -0.01, 20, 0);
        c.block(1, -1, 1.01, 9);
        c.put(0.8, -0.1);
        c.move(0, 0);
        CHECK_NEAR(c.at(), TestType::vec(0.7 - skin, skin), c.allowed(1e-3));
        CHECK((c.step.grounded && !c.step.stuck));

        for (const bool from_above : {false, true}) {
            auto squeezed = c;
            squeezed.put(from_above ? -9 : 0.5, 0);
            const ColliderId press = from_above ? squeezed.block(-20, 2, 0, 9) : squeezed.block(-9, -5, 0, 9);
            for (int i = 1; i <= 20; ++i) {
                squeezed.shift(press, from_above ? 0 : 0.11 * i, from_above ? -0.11 * i : 0);
                squeezed.move(0, -0.2);
                CAPTURE(from_above, i);
                CHECK(squeezed.step.stuck == (i >= (from_above ? 2 : 4)));
                CHECK((squeezed.x() < 0.7 && squeezed.y() > 0));
            }
        }
    }
}

TEMPLATE_TEST_CASE("a character does not sink into a ledge that is buried in what squeezes it", "[character]",
                   ALL_SPACES) {
    for (auto c : Course<TestType>::variants()) {
        c.block(0.3 + skin, -9, 1, 9);
        c.block(-9, -9, -0.16, 9);
        c.block(-1, -1, -0.17, 0);
        c.put(0, 0.2);
        c.move(0, -0.2, 10);
        CHECK((c.step.stuck && c.y() > -0.1));
    }
}

TEMPLATE_TEST_CASE("any convex shape walks, in any unit", "[character]", ALL_SPACES) {
    using C = Course<TestType>;
    using T = typename C::T;
    using S = TestType;
    std::vector<AnyShape<C::n, T>> shapes{
        *ConvexHull<C::n, T>::from_points(
            {S::vec(0, 0), S::vec(0.3, 1, 0.3), S::vec(-0.3, 1, 0.3), S::vec(0, 1.2, -0.3)}),
        scaled(Sphere<C::n, T>{S::vec(0, 1), T(1)}, S::vec(0.3, 0.8, 0.3))};
    if constexpr (C::n == 3) shapes.push_back(Cylinder<3, T>{S::vec(0, 0), S::vec(0, 1.8), T(0.3)});
    for (std::size_t kind = 0; kind < shapes.size(); ++kind) {
        for (const double unit : {0.02, 1.0, 100.0}) {
            CAPTURE(kind, unit);
            C c(scaled(shapes[kind], typename C::V(T(unit))), {});
            c.options = {.step_height = T(0.3 * unit)};
            const auto add = [&](double left, double top) {
                c.add(Aabb<C::n, T>{S::vec(left, -1, -9) * T(unit), S::vec(9, top, 9) * T(unit)});
            };
            add(-9, 0);
            add(0.5, 0.2);
            add(2, 5);
            c.move(0.1 * unit, -0.05 * unit, 25, 0.02 * unit);
            CHECK_NEAR(c.at() / T(unit), S::vec(1.7 - skin, 0.2 + skin, 0.5), c.allowed(0.01));
            CHECK(c.step.grounded);
        }
    }
}

TEMPLATE_TEST_CASE("the mover refuses bad input, and passes what its filter hides", "[character]", ALL_SPACES) {
    using C = Course<TestType>;
    using T = typename C::T;
    static_assert(std::is_trivially_destructible_v<CharacterState<C::n, T>>);
    auto c = C::variants()[0];
    const ColliderId wall = c.block(1, -9, 2, 9);
    const auto ahead = TestType::vec(3, 0);
    const auto is_refused = [&](const auto& shape, const typename C::V& displacement,
                                const CharacterOptions<C::n, T>& options) {
        const auto step = move_character(c.world, shape, {}, displacement, options);
        return step.refused && step.position == typename C::V{};
    };
    CHECK_FALSE(is_refused(c.shape, ahead, {}));
    CHECK(is_refused(c.shape, typename C::V(T(std::nan(""))), {}));
    CHECK(is_refused(c.shape, ahead, {.up = TestType::vec(0, 0)}));
    CHECK(is_refused(c.shape, ahead, {.step_height = T(-1)}));
    CHECK(is_refused(c.shape, ahead, {.max_slope = T(45)}));
    CHECK(is_refused(Sphere<C::n, T>{.radius = T(-1)}, ahead, {}));
    CHECK(is_refused(*TileGrid<C::n, T>::from_size(Vec<C::n, int>(1)), ahead, {}));

    CHECK(move_character(c.world, c.shape, {}, ahead, {}, {.ignore = wall}).position == ahead);
    CHECK(move_character(c.world, c.shape, {}, ahead, {}, [&](ColliderId id) { return id != wall; }).position == ahead);
}
