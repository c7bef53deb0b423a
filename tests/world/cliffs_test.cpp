// What a world costs outside its steady state, in work and bytes.

#include <functional>
#include <graze/detail/world/world_access.hpp>
#include <graze/threads/thread_pool.hpp>
#include <thread>

#include "core/counting_resource.hpp"
#include "stage.hpp"

namespace {

using namespace graze;

ColliderId add_rock(auto& world, test::Random& random, double reach) {
    const Vec3f position = random.vector<3, float>(-reach, reach) * Vec3f(1, 0, 1);
    return *world.add(Obb3f{.half_extents = Vec3f(0.5F)}, {.pose = {position}, .motion = Motion::Static});
}

/// How many colliders some rays ask their filter about, and how many boxes they meet in the broadphase.
template <class World>
std::size_t work_of_rays(const World& world) {
    struct Counted {
        detail::SceneQueries<3, float> scene;
        std::size_t* count;
    };
    std::size_t count = 0;
    const auto filter = [&](ColliderId /*id*/) { return ++count > 0; };
    const auto borrowed = std::ref(filter);
    const Counted counted{detail::WorldAccess::queries(world, borrowed), &count};
    detail::SceneQueries<3, float> scene = counted.scene;
    scene.broadphase = &counted;
    scene.search_proxies = [](const void* erased, const detail::Search<3, float>& search,
                              detail::ColliderVisitor<float> visit) {
        const Counted& inner = *static_cast<const Counted*>(erased);
        inner.scene.search_proxies(inner.scene.broadphase, search, [&](std::uint32_t index) {
            ++*inner.count;
            return visit(index);
        });
    };
    test::Random random(2);
    for (int i = 0; i < 200; ++i)
        static_cast<void>(
            detail::scene_raycast(scene, {random.vector<3, float>(-15, 15), random.direction<3, float>(), 10}, false));
    return count;
}

/// The nodes that a box of no size enters, summed over the whole plain, in the tree of edited colliders.
double displaced_volume(const auto& world) {
    double sum = 0;
    detail::WorldAccess::colliders(world).index().displaced().for_each_node([&](const Aabb3f& box, int /*depth*/) {
        const Vec3f sides = box.max - box.min;
        sum += static_cast<double>(sides.x * sides.y * sides.z);
        return true;
    });
    return sum;
}

}  // namespace

TEMPLATE_TEST_CASE("a query after edits does about the work of one after the update", "[world]", test::Bvh3f,
                   test::Grid3f, test::Tree3f) {
    test::Random random(1);
    typename TestType::World world;
    std::vector<ColliderId> ids(2000);
    const auto check = [&] {
        const std::size_t before = work_of_rays(world);
        // A point lies in few nodes: a list of the edits would count as 250.
        CHECK(displaced_volume(world) < 12 * 31 * 31 * 31);
        world.update();
        CHECK(before > 50);
        CHECK(before <= 3 * work_of_rays(world));
    };
    for (ColliderId& id : ids) id = *world.add(Sphere3f{.radius = 0.5F}, {.pose = {random.vector<3, float>(-15, 15)}});
    check();
    for (const float step : {0.02F, 0.24F, 1.0F}) {
        for (const ColliderId id : ids)
            world.set_pose(id, {world.pose(id).position + random.direction<3, float>() * step});
        // Small moves cost no insertion.
        CHECK(detail::WorldAccess::colliders(world).index().displaced().empty() == (step < 0.25F));
        check();
    }
    for (const ColliderId id : std::span(ids).subspan(100)) world.teleport(id, {random.vector<3, float>(-15, 15)});
    check();
}

TEMPLATE_TEST_CASE("no frame of streaming rewrites much more than the median one", "[world]", test::Bvh3f, test::Grid3f,
                   test::Tree3f) {
    test::CountingResource memory;
    test::Random random(1);
    typename TestType::World world(&memory);
    std::vector<ColliderId> ids(8000);
    for (ColliderId& id : ids) id = add_rock(world, random, 130);
    world.update();
    // A snapshot makes the world copy each page that it writes, so the bytes that it takes measure its work.
    std::vector<std::size_t> written(400);
    for (std::size_t& bytes : written) {
        const typename TestType::World before = world;
        bytes = memory.bytes_in_use;
        for (int i = 0; i < 6; ++i) {
            ColliderId& id = ids[random.below(ids.size())];
            world.remove(std::exchange(id, add_rock(world, random, 130)));
        }
        world.update();
        bytes = memory.bytes_in_use - bytes;
    }
    std::ranges::sort(written);
    CHECK(written.front() > 0);
    CHECK(written.back() <= 3 * written[written.size() / 2]);
    CHECK(world.broadphase().movers().size() == 0);
}

TEMPLATE_TEST_CASE("a crowd that may not pair takes the memory of the same colliders apart", "[world]", test::Bvh3f,
                   test::Grid3f, test::Tree3f) {
    ThreadPool pool(GENERATE(1U, 2U));
    const auto bytes_for = [&](ColliderOptions3f options, float spacing) {
        test::CountingResource memory;
        typename TestType::World world(&memory);
        for (int i = 0; i < 1500; ++i) {
            options.pose.position.x = static_cast<float>(i) * spacing;
            *world.add(Sphere3f{.radius = 1}, options);
        }
        world.update(pool);
        CHECK(world.contacts().empty());
        return memory.bytes_in_use;
    };
    for (const ColliderOptions3f& options : {ColliderOptions3f{.layers = 2, .mask = 1},
                                             {.body = 1},
                                             {.motion = Motion::Static},
                                             {.motion = Motion::Static, .sensor = true, .mask = 0}})
        CHECK(bytes_for(options, 0) < bytes_for(options, 3) * 3 / 2);
}

TEST_CASE("a broadphase is asked for few of the pairs of a crowd", "[world]") {
    static std::size_t asked = 0;
    struct Counting : DynamicBvh3f {
        void for_each_moved_pair(const std::function<bool(std::uint64_t, std::uint64_t)>& visit) const {
            DynamicBvh3f::for_each_moved_pair(
                [&](std::uint64_t a, std::uint64_t b) { return ++asked > 0 && visit(a, b); });
        }
    };
    World<3, float, Counting> world;
    for (int i = 0; i < 2000; ++i) *world.add(Sphere3f{.radius = 1}, {.layers = 2, .mask = 1});
    *world.add(Sphere3f{.radius = 1});
    world.update();
    CHECK(world.contacts().size() == 2000);
    CHECK((asked > 2000 && asked < 2000 * 30));
}

TEMPLATE_TEST_CASE("a crowd has the contacts of brute force", "[world]", EACH_BROADPHASE) {
    const double static_fraction = GENERATE(0.1, 0.6);
    test::Random random(5);
    ThreadPool pool(2);
    typename TestType::World world;
    World3f reference;
    std::vector<ColliderId> ids(260);
    for (ColliderId& id : ids) {
        const bool is_target = random.chance(0.03);
        const ColliderOptions3f options{.pose = {random.vector<3, float>(-1, 1)},
                                        .motion = random.chance(static_fraction) ? Motion::Static : Motion::Moving,
                                        .layers = is_target ? 1U : 2U,
                                        .mask = is_target ? 3U : 1U,
                                        .body = random.below(3)};
        id = *world.add(Sphere3f{.radius = 1}, options);
        *reference.add(Sphere3f{.radius = 1}, options);
    }
    for (int frame = 0; frame < 3; ++frame) {
        world.update(pool);
        reference.update();
        std::size_t expected = 0;
        for (const ColliderId a : ids) {
            for (const ColliderId b : std::span(ids).first(a.index)) {
                const auto& colliders = detail::WorldAccess::colliders(world);
                const float gap = glm::distance(world.pose(a).position, world.pose(b).position);
                expected += gap < 2 && colliders[a.index].may_pair_with(colliders[b.index]) ? 1U : 0U;
            }
        }
        CHECK(expected > 200);
        CHECK(world.contacts().size() == expected);
        CHECK(world.checksum() == reference.checksum());
        for (const ColliderId id : std::span(ids).first(130)) {
            const Pose3f pose{random.vector<3, float>(-1, 1)};
            world.set_pose(id, pose);
            reference.set_pose(id, pose);
        }
    }
}

TEMPLATE_TEST_CASE("a snapshot takes memory for what has changed", "[memory]", test::Bvh3f, test::Grid3f,
                   test::Tree3f) {
    test::CountingResource memory;
    test::Random random(1);
    typename TestType::World world(&memory);
    std::vector<ColliderId> balls;
    for (int i = 0; i < 10000; ++i) {
        add_rock(world, random, 150);
        if (i % 1000 == 0) balls.push_back(*world.add(Sphere3f{.radius = 2}));
    }
    const auto step = [&](float x) {
        for (const ColliderId id : balls) world.set_pose(id, {{x, 0, static_cast<float>(id.index) / 100}});
        world.update();
    };
    step(0);
    step(1);
    const std::size_t whole = memory.bytes_in_use;
    CHECK(whole < 10000 * 250);

    typename TestType::World snapshot = world;
    CHECK(memory.bytes_in_use - whole < whole / 50);
    std::size_t warm = 0;
    for (int frame = 0; frame < 8; ++frame) {
        if (frame == 4) warm = memory.allocations;
        snapshot = world;
        step(0);
        const std::uint64_t first = world.contacts().size();
        world = snapshot;
        step(0);
        CHECK(world.contacts().size() == first);
        step(1);
    }
    CHECK(memory.allocations == warm);
    CHECK(memory.bytes_in_use - whole < whole / 8);
}

TEST_CASE("copies of a world go their own ways on different threads", "[determinism][threads]") {
    World3f world;
    test::Bustle<3, float> bustle(9, 100);
    bustle.kinds = 7;
    bustle.static_fraction = 0.6;
    bustle.step(world);
    world.update();
    const auto play = [](World3f& own, test::Bustle<3, float> edits) {
        World3f saved = own;
        for (int frame = 0; frame < 10; ++frame) {
            edits.step(own);
            own.update();
            saved = own;
        }
    };
    World3f copy = world;
    std::thread other(play, std::ref(copy), bustle);
    play(world, bustle);
    other.join();
    CHECK(world.checksum() == copy.checksum());
}

TEMPLATE_TEST_CASE("a world that grows on an arena wastes a bounded part of it", "[memory]", test::Bvh3f, test::Grid3f,
                   test::Tree3f) {
    const Motion motion = GENERATE(Motion::Moving, Motion::Static);
    const auto bytes_for = [&](int adds_per_update) {
        test::CountingResource memory;
        std::pmr::monotonic_buffer_resource arena(&memory);
        typename TestType::World world(&arena);
        for (int i = 1; i <= 6000; ++i) {
            *world.add(Sphere3f{.radius = 1}, {.pose = {Vec3f(i % 80, 0, i / 80) * 3.0F}, .motion = motion});
            if (i % adds_per_update == 0) world.update();
        }
        return memory.bytes_in_use;
    };
    CHECK(bytes_for(6000) < 6000 * 800);
    CHECK(bytes_for(50) < 6000 * 1200);
}

TEMPLATE_TEST_CASE("a world's broadphase shows its scenery too", "[world]", test::Bvh3f, test::Grid3f) {
    typename TestType::World world;
    for (int i = 0; i < 40; ++i) {
        *world.add(Sphere3f{{static_cast<float>(i), 0, 0}, 0.6F},
                   {.motion = i % 4 < 2 ? Motion::Static : Motion::Moving});
    }
    world.update();
    const auto boxes = world.broadphase();
    std::size_t count = 0;
    const auto tally = [&](auto... /*users*/) { ++count; };
    const auto counted = [&] { return std::exchange(count, 0); };
    CHECK((boxes.size() == 40 && boxes.movers().size() == 20));
    boxes.for_each_pair(tally);
    CHECK(counted() == 39);
    boxes.query({{0, 0, 0}, {3, 0, 0}}, tally);
    CHECK(counted() == 4);
    boxes.raycast({{0, 0, 0}, {1, 0, 0}, 7}, tally);
    CHECK(counted() == 8);
    boxes.sweep({{0, 0, 0}, {1, 0, 0}}, {4, 0, 0}, tally);
    CHECK(counted() == 6);
    boxes.nearest(Vec3f(10, 0, 0), 2, tally);
    CHECK(counted() == 5);
    boxes.for_each_pair([&](std::uint64_t /*a*/, std::uint64_t /*b*/) { return ++count < 15; });
    CHECK(counted() == 15);
}
