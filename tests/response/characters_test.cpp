// Characters among each other, and among a solver's bodies.

#include <graze/graze.hpp>
#include <graze/threads/thread_pool.hpp>
#include <string_view>
#include <vector>

#include "response/yard.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

/// Characters of 80 kg and 0.6 by 1.8 m, with their feet at their positions. A copy is a snapshot.
template <class S>
struct Plaza : test::Yard<S> {
    static constexpr int n = S::dimension;
    using T = typename S::Scalar;
    using V = typename S::Vec;

    Plaza() { this->add_floor(); }

    void add_character(const V& position, const V& run = {}) {
        const Capsule<n, T> shape{S::vec(0, 0.3), S::vec(0, 1.5), T(0.3)};
        people.push_back({.shape = shape,
                          .collider = *this->world.add(shape, {.pose = {position}}),
                          .options = {.step_height = T(0.2)},
                          .step = {.position = position}});
        runs.push_back(run);
    }

    ColliderId add_crate(double x, double mass) {
        return this->add(this->box(0.4, 0.4), {.pose = {S::vec(x, 0.4)}}, {.mass = T(mass)});
    }

    void steer() {
        for (std::size_t i = 0; i < people.size(); ++i)
            people[i].velocity = runs[i] + S::vec(0, static_cast<double>(people[i].velocity.y) - 10.0 / 60);
    }

    void walk(int frames, Executor auto&& executor) {
        for (int frame = 0; frame < frames; ++frame) {
            steer();
            REQUIRE(move_characters(this->world, people, T(1.0 / 60), executor));
            this->world.update();
        }
    }

    void play(int frames) {
        for (int frame = 0; frame < frames; ++frame) {
            steer();
            REQUIRE(move_characters(this->world, this->solver, people, T(1.0 / 60)));
            this->run(1);
            for (const Character<n, T>& person : people) REQUIRE_FALSE(person.step.refused);
        }
    }

    [[nodiscard]] double x(std::size_t person = 0) const { return static_cast<double>(people[person].step.position.x); }
    [[nodiscard]] double x(ColliderId id) const { return static_cast<double>(this->position(id).x); }

    std::vector<Character<n, T>> people;
    std::vector<V> runs;
};

}  // namespace

TEMPLATE_TEST_CASE("characters that walk into each other stop, without jitter", "[character]", ALL_SPACES) {
    Plaza<TestType> plaza;
    const double speed = GENERATE(1.0, 6.0, 40.0);
    for (const double x : {-2.0, -1.0, 1.0, 2.0})
        plaza.add_character(TestType::vec(x, 0.01), TestType::vec(std::copysign(speed, -x), 0));
    plaza.walk(100, SerialExecutor{});
    const auto rest = plaza.people;
    for (int frame = 0; frame < 30; ++frame) {
        plaza.walk(1, SerialExecutor{});
        for (std::size_t i = 0; i < 4; ++i) CHECK(plaza.people[i].step.position == rest[i].step.position);
    }
    for (std::size_t i = 1; i < 4; ++i) CHECK_NEAR(plaza.x(i) - plaza.x(i - 1), 0.605, 0.005);
}

TEMPLATE_TEST_CASE("a wall pushes a whole queue", "[character]", ALL_SPACES) {
    using S = TestType;
    const double speed = GENERATE(0.02, 0.2, 2.0);
    Plaza<S> plaza;
    for (const double x : {1.4, 0.0, 0.7}) plaza.add_character(S::vec(x, 0.01));
    const ColliderId wall =
        *plaza.world.add(Aabb<S::dimension, typename S::Scalar>{S::vec(-0.5, 0, -2), S::vec(-0.4, 3, 2)});
    plaza.walk(2, SerialExecutor{});
    const int frames = std::max(static_cast<int>(1 / speed), 10);
    for (int frame = 1; frame <= frames; ++frame) {
        plaza.world.set_pose(wall, {S::vec(speed * frame, 0)});
        plaza.walk(1, SerialExecutor{});
    }
    CHECK_NEAR(plaza.x(1), speed * frames - 0.1, 0.02);
    CHECK_NEAR(plaza.x(2) - plaza.x(1), 0.6, 0.02);
    CHECK_NEAR(plaza.x(0) - plaza.x(2), 0.6, 0.02);
}

TEMPLATE_TEST_CASE("passengers who crowd against the back of a car stay in it", "[character]", ALL_SPACES) {
    using S = TestType;
    using Box = Aabb<S::dimension, typename S::Scalar>;
    const auto way = GENERATE(S::vec(0.05, 0), S::vec(0.7, 0), S::vec(0, 0.3));
    Plaza<S> plaza;
    const std::array car{*plaza.world.add(Box{S::vec(-2, 0, -2), S::vec(2, 1, 2)}),
                         *plaza.world.add(Box{S::vec(-2.1, 0, -2), S::vec(-2, 4, 2)})};
    for (const double x : {0.0, -0.65, 0.65}) plaza.add_character(S::vec(x, 1.01), S::vec(-2, 0));
    plaza.walk(2, SerialExecutor{});
    for (int frame = 1; frame <= 70; ++frame) {
        for (const ColliderId part : car) plaza.world.set_pose(part, {way * typename S::Scalar(frame)});
        plaza.walk(1, SerialExecutor{});
    }
    for (const auto& [person, x] : {std::pair(1U, -1.694), {0U, -1.088}, {2U, -0.482}}) {
        const auto& step = plaza.people[person].step;
        CHECK_NEAR(step.position - way * typename S::Scalar(70), S::vec(x, 1.006), 0.01);
        CHECK_NEAR(step.carried, way, 1e-3);
        CHECK_NEAR(step.ground_velocity, way * typename S::Scalar(60), 0.01);
    }
}

TEST_CASE("a crowd never overlaps, and has the same bits on any threads", "[character][threads]") {
    using S = test::Space3f;
    Plaza<S> serial;
    for (int i = 0; i < 64; ++i) serial.add_character(S::vec(i % 8 - 3.5, 0.01, std::floor(i / 8.0) - 3.5));
    Plaza<S> threaded = serial;
    ThreadPool pool(3);
    for (int frame = 0; frame < 150; ++frame) {
        for (std::size_t i = 0; i < 64; ++i)
            serial.runs[i] = math::normalize(serial.people[i].step.position * Vec3f(-1, 0, -1)) * 3.0F;
        threaded.runs = serial.runs;
        serial.walk(1, SerialExecutor{});
        threaded.walk(1, pool);
        float nearest = 9;
        for (std::size_t i = 0; i < 64; ++i) {
            const CharacterStep3f& step = serial.people[i].step;
            REQUIRE((step.grounded && !step.stuck && step.position.y < 0.01F));
            for (std::size_t j = 0; j < i; ++j)
                nearest = std::min(nearest, glm::distance(step.position, serial.people[j].step.position));
        }
        REQUIRE(nearest > 0.5999F);
        REQUIRE(serial.world.checksum() == threaded.world.checksum());
    }
    // Sixty-four discs need a circle of 2.7 m.
    for (const Character3f& person : serial.people) CHECK(glm::length(person.step.position) < 3.5F);
}

TEMPLATE_TEST_CASE("a character pushes a crate as far as its strength allows", "[character][solver]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    // Static friction is 0.6, so 400 N move up to 66 kg.
    for (const double mass : {0.2, 2.0, 40.0, 100.0}) {
        CAPTURE(mass);
        Plaza<TestType> plaza;
        plaza.add_character(TestType::vec(-0.8, 0.01), TestType::vec(2, 0));
        plaza.people[0].strength = T(400);
        const ColliderId crate = plaza.add_crate(0, mass);
        for (int frame = 0; frame < 180; ++frame) {
            plaza.play(1);
            REQUIRE(plaza.velocity(crate).x < T(2.2));
            REQUIRE(plaza.x(crate) - plaza.x() > 0.66);
        }
        CHECK((mass < 66 ? plaza.x(crate) > 4.5 : plaza.x(crate) < 0.02));
        CHECK_NEAR(plaza.height(crate), 0.4, 0.01);
    }
}

TEMPLATE_TEST_CASE("a character weighs on a see-saw", "[character][solver]", ALL_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    for (const double mass : {55.0, 110.0}) {
        CAPTURE(mass);
        Plaza<S> plaza;
        *plaza.world.add(Aabb<S::dimension, T>{S::vec(-0.05, 0, -1), S::vec(0.05, 0.3, 1)}, {.motion = Motion::Static});
        const ColliderId plank = plaza.add(Aabb<S::dimension, T>{S::vec(-2.5, -0.05, -0.6), S::vec(2.5, 0.05, 0.6)},
                                           {.pose = {S::vec(0, 0.35)}}, {.mass = T(30)});
        const ColliderId weight = plaza.add(plaza.box(0.3, 0.3), {.pose = {S::vec(2, 0.7)}}, {.mass = T(mass)});
        plaza.add_character(S::vec(-2, 0.41));
        plaza.play(180);
        const CharacterStep<S::dimension, T>& step = plaza.people[0].step;
        CHECK((step.grounded && step.ground.collider == plank));
        CHECK((mass < 80 ? plaza.height(weight) > 0.9 : plaza.height(weight) < 0.5));
        CHECK_NEAR(plaza.x(), -2, 0.1);
    }
}

TEMPLATE_TEST_CASE("a light crate on ice does not drive itself under a character", "[character][solver]", ALL_SPACES) {
    using S = TestType;
    Plaza<S> plaza;
    plaza.solver.set_material(0, {});
    const ColliderId crate = plaza.add_crate(0, 5);
    plaza.add_character(S::vec(0.25, 0.806));
    plaza.play(300);
    CHECK(plaza.people[0].step.ground.collider == crate);
    CHECK(std::abs(plaza.x(crate)) < 0.2);
}

TEMPLATE_TEST_CASE("a character on the edge of a crate does not squeeze it along", "[character][solver]", ALL_SPACES) {
    using S = TestType;
    // All the weight is over the crate's corner, so a much lighter one would rightly tip over.
    for (const double mass : {6.0, 15.0}) {
        for (const double overhang : {0.15, 0.23}) {
            Plaza<S> plaza;
            const ColliderId crate = plaza.add_crate(0, mass);
            plaza.add_character(S::vec(0.4 + overhang, 0.85));
            plaza.play(600);
            CAPTURE(mass, overhang);
            CHECK(plaza.people[0].step.ground.collider == crate);
            CHECK_NEAR(plaza.x(crate), 0, 0.01);
        }
    }
}

TEST_CASE("debris underfoot does not fling a character", "[character][solver]") {
    using S = test::Space3f;
    Plaza<S> plaza;
    plaza.add_character(S::vec(0, 0.01), S::vec(3, 0));
    for (int i = 1; i < 9; ++i) plaza.add(plaza.box(0.05, 0.05), {.pose = {S::vec(0.7 * i, 0.05, 0.05)}}, {.mass = 2});
    for (int frame = 0; frame < 120; ++frame) {
        const Vec3f before = plaza.people[0].step.position;
        plaza.play(1);
        REQUIRE(glm::length((plaza.people[0].step.position - before) * Vec3f(1, 0, 1)) < 0.075F);
    }
    CHECK(plaza.x() > 4);
}

TEMPLATE_TEST_CASE("a boulder knocks a character back, and a pebble does not", "[character][solver]", ALL_SPACES) {
    using T = typename TestType::Scalar;
    for (const double mass : {0.1, 400.0}) {
        CAPTURE(mass);
        Plaza<TestType> plaza;
        plaza.add_character(TestType::vec(0, 0.01));
        const ColliderId ball = plaza.add(plaza.sphere(0.7), {.pose = {TestType::vec(-2, 0.7)}},
                                          {.mass = T(mass), .velocity = TestType::vec(6, 0)});
        for (int frame = 0; frame < 90; ++frame) {
            plaza.play(1);
            REQUIRE(plaza.x() - plaza.x(ball) > 0.9);
            REQUIRE((plaza.people[0].step.grounded && !plaza.people[0].step.stuck));
        }
        CHECK((mass > 1 ? plaza.x() > 2 : plaza.x() < 0.05));
    }
}

TEMPLATE_TEST_CASE("a character among bodies rolls back to the same bits", "[character][solver]", ALL_SPACES) {
    Plaza<TestType> plaza;
    plaza.add_character(TestType::vec(-3, 0.01), TestType::vec(3, 0));
    plaza.add_character(TestType::vec(3, 0.01), TestType::vec(-2, 0));
    for (const double x : {-1.0, 0.0, 1.0}) plaza.add_crate(x, 10);
    for (int round = 0; round < 10; ++round) {
        Plaza<TestType> again = plaza;
        plaza.play(15);
        again.play(15);
        REQUIRE((plaza.world.checksum() == again.world.checksum() && plaza.x() == again.x()));
    }
    CHECK(plaza.x(std::size_t{1}) - plaza.x() > 2.9);  // Three crates are between them still.
}

TEST_CASE("move_characters refuses bad input, and moves the rest", "[character]") {
    Plaza<test::Space2f> plaza;
    for (const float x : {0.0F, 2.0F, 4.0F}) plaza.add_character({x, 0.01F}, {6, 0});
    plaza.steer();
    CHECK_FALSE(move_characters(plaza.world, plaza.people, 0));
    CHECK(plaza.x() == 0);
    plaza.people[0].options.step_height = -1;
    plaza.people[1].mass = 0;
    CHECK(move_characters(plaza.world, plaza.solver, plaza.people, 0.1F));
    CHECK((plaza.x(0) == 0 && std::string_view(plaza.people[0].step.refusal).starts_with("step_height")));
    CHECK((plaza.x(1) == 2 && std::string_view(plaza.people[1].step.refusal).starts_with("mass")));
    CHECK_NEAR(plaza.x(2), 4.6, 1e-5);
}
