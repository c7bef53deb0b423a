#include <graze/threads/thread_pool.hpp>

#include "core/counting_resource.hpp"
#include "counting_new.hpp"
#include "stage.hpp"

using namespace graze;

TEMPLATE_TEST_CASE("steady frames, queries and snapshots allocate nothing", "[memory]", test::Bvh3f, test::Grid3f,
                   test::Tree3f) {
    test::CountingResource memory;
    ThreadPool pool(GENERATE(1U, 2U));
    {
        typename TestType::World world(&memory);
        test::Churn<3, float> churn(8, 200);
        churn.continuous_share = GENERATE(0.0, 0.02);
        churn.step(world);
        typename TestType::World snapshot = world;
        std::array<Neighbor3f, 4> room;
        std::size_t found = 0;

        const auto sway = [&] {
            for (const float step : {0.25F, 0.25F, -0.25F, -0.25F}) {
                for (std::size_t i = 0; i < churn.ids.size(); i += 2) {
                    const Pose3f pose = world.pose(churn.ids[i]);
                    world.set_pose(churn.ids[i], {pose.position + step, pose.rotation});
                }
                world.update(pool);
                snapshot = world;
                world = snapshot;
                world.raycast_all({{-9, 0, 0}, {1, 0, 0}}, [&](const WorldHit3f&) { ++found; });
                world.for_each_overlap(Sphere3f{.radius = 2}, [&](ColliderId) { ++found; });
                found += world.nearest({0, 0, 0}, room).size() +
                         (world.sweep(Sphere3f{{-9, 0, 0}, 1}, {20, 0, 0}) ? 1U : 0U);
            }
        };
        // The counting resource itself draws on the global `new`.
        const std::size_t elsewhere = test::global_allocations() - memory.allocations;
        for (int i = 0; i < 3; ++i) sway();
        const std::size_t warm = memory.allocations;
        for (int i = 0; i < 5; ++i) sway();
        const std::size_t stray = test::global_allocations() - memory.allocations - elsewhere;
        CHECK(stray == 0);
        CHECK(memory.allocations == warm);
        CHECK(found > 0);
        CHECK(world.contacts().size() > 50);
    }
    CHECK(memory.bytes_in_use == 0);
}
