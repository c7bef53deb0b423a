// A world and its solver when the memory resource throws, and after a crowd.

#include "core/counting_resource.hpp"
#include "core/failing_resource.hpp"
#include "world/stage.hpp"

namespace {

using namespace graze;
using Pairs = std::set<std::pair<ColliderId, ColliderId>>;

void follow_events(const auto& world, Pairs& open) {
    for (const ContactEvent& event : world.events()) {
        if (event.kind == EventKind::Begin) REQUIRE(open.emplace(event.a, event.b).second);
        else REQUIRE(open.erase({event.a, event.b}) == 1);
    }
}

Pairs contacts_of(const auto& world) {
    Pairs pairs;
    for (const auto& contact : world.contacts()) {
        for (const auto& manifold : contact.manifolds) REQUIRE_FALSE(manifold.empty());
        pairs.emplace(contact.a, contact.b);
    }
    return pairs;
}

/// Balls that rain on a floor, a lift and each other; the fast ones are swept.
struct Rain {
    explicit Rain(std::pmr::memory_resource* memory)
        : world(memory), solver({.gravity = {0, -10, 0}, .material = {0.3F, 0.5F, 0.5F}, .memory = memory}) {
        REQUIRE(world.add(Aabb3f{{-9, -1, -9}, {9, 0, 9}}, {.motion = Motion::Static}));
        const ColliderId lift = *world.add(Aabb3f{{2, 0, -1}, {4, 0.2F, 1}});
        ids.push_back(*solver.add(world, lift, {.mass = 0, .velocity = {0, 0.5F, 0}}));
    }

    World3f world;
    Solver3f solver;
    std::vector<ColliderId> ids;
};

}  // namespace

TEMPLATE_TEST_CASE("an update that runs out of memory may be made again, with edits in between", "[world][throws]",
                   EACH_BROADPHASE) {
    test::FailingResource memory;
    typename TestType::World world(&memory);
    typename TestType::World reference;
    std::array bustles{test::Bustle<3, float>(8, 30, 0.6), test::Bustle<3, float>(8, 30, 0.6)};
    std::array<Pairs, 2> open;
    std::size_t failures = 0;
    for (std::uint32_t frame = 0; frame < 12; ++frame) {
        CAPTURE(frame);
        // A snapshot and no spare room make nearly every write allocate.
        world.shrink_to_fit();
        const auto snapshot = world;
        bustles[0].step(world);
        bustles[1].step(reference);
        const auto allowed = [&](ColliderId a, ColliderId b) { return (a.index + b.index + frame) % 5 != 0; };
        const auto update = [&](auto& which) { frame % 4 < 2 ? which.update() : which.update(allowed); };
        for (std::size_t skipped = 0;; skipped = (skipped + 1) % 3, ++failures) {
            memory.fail_after(skipped + failures / 400);
            try {
                update(world);
                memory.never_fail();
                break;
            } catch (const std::bad_alloc&) {
                contacts_of(world);
                const std::size_t which = failures % bustles[0].ids.size();
                const Pose3f pose = world.pose(bustles[0].ids[which]) *
                                    Pose3f{{failures / bustles[0].ids.size() % 2 == 0 ? 0.3F : -0.3F, 0, 0}};
                REQUIRE(world.teleport(bustles[0].ids[which], pose));
                REQUIRE(reference.teleport(bustles[1].ids[which], pose));
            }
        }
        update(reference);
        follow_events(world, open[0]);
        follow_events(reference, open[1]);
        REQUIRE(open[0] == open[1]);
        REQUIRE(contacts_of(world) == contacts_of(reference));
    }
    CHECK(failures > 100);
    CHECK(open[1].size() > 5);
}

TEST_CASE("a step that runs out of memory is undone, and may be taken again", "[solver][throws]") {
    test::FailingResource memory;
    Rain failing(&memory);
    Pairs open;
    std::size_t failures = 0;
    const auto persist = [&](const auto& job) { failures += test::persist(memory, job, [] {}); };
    for (int frame = 0; frame < 40; ++frame) {
        CAPTURE(frame);
        const Vec3f place(static_cast<float>(frame % 5) - 0.01F * static_cast<float>(frame), 1.5F, 0);
        ColliderId id;
        persist([&] {
            id = *failing.world.add(Sphere3f{.radius = 0.2F}, {.pose = {place}, .continuous = frame % 7 == 0});
        });
        persist([&] { *failing.solver.add(failing.world, id, {.velocity = {0, frame % 3 == 0 ? -30 : -4, 0}}); });
        failing.ids.push_back(id);
        persist([&] { failing.solver.apply_force(id, {3, 0, 0}); });
        persist([&] { failing.world.shrink_to_fit(); });
        persist([&] { failing.solver.shrink_to_fit(); });
        persist([&] { failing.world.update(); });
        follow_events(failing.world, open);
        REQUIRE(open == contacts_of(failing.world));

        Rain reference = failing;
        const Rain snapshot = failing;
        reference.solver.step(reference.world, 1.0F / 60);
        persist([&] { failing.solver.step(failing.world, 1.0F / 60); });
        REQUIRE(failing.solver.size() == failing.ids.size());
        for (const ColliderId each : failing.ids) {
            CHECK_NEAR(failing.world.pose(each).position, reference.world.pose(each).position, 1e-5);
            CHECK(failing.solver.body(each).pose == failing.world.pose(each));
        }
    }
    CHECK(failures > 1000);
}

TEST_CASE("a crowd in one spot takes memory in proportion to its contacts, and gives it back", "[solver]") {
    test::CountingResource memory;
    Rain rain(&memory);
    World3f& world = rain.world;
    constexpr std::size_t count = 150;
    for (std::size_t i = 0; i < count; ++i) {
        const ColliderId id = *world.add(Sphere3f{.radius = 0.5F}, {.pose = {{static_cast<float>(i) / 1000, 5, 0}}});
        rain.ids.push_back(*rain.solver.add(world, id));
    }
    world.update();
    constexpr std::size_t pair_count = count * (count - 1) / 2;
    REQUIRE(world.contacts().size() == pair_count + 1);  // The lift stands on the floor.
    rain.solver.step(world, 1.0F / 60);
    const std::size_t crowded = memory.bytes_in_use;
    CHECK(crowded < 2500 * pair_count);

    for (std::size_t i = 3; i < rain.ids.size(); ++i) world.teleport(rain.ids[i], {{static_cast<float>(i) * 2, 9, 0}});
    for (int frame = 0; frame < 10; ++frame) {
        world.update();
        rain.solver.step(world, 1.0F / 60);
    }
    const std::array checksums{world.checksum(), rain.solver.checksum()};
    world.shrink_to_fit();
    rain.solver.shrink_to_fit();
    CHECK(checksums == std::array{world.checksum(), rain.solver.checksum()});
    CHECK(memory.bytes_in_use < crowded / 50);
    world.update();
    CHECK(contacts_of(world) == Pairs{{rain.ids[1], rain.ids[2]}});
    CHECK(world.events().empty());
}
