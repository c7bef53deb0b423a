// A world outside its steady state: the worst frame while scenery streams, queries between edits and an update, bursts
// of colliders that may not pair, and snapshots. Times are of the processor, so that other programs do not show.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <graze/graze.hpp>
#include <vector>

#include "core/counting_resource.hpp"
#include "support/random.hpp"

namespace {

using namespace graze;

using GridWorld = World<3, float, UniformGrid3f>;
using OctreeWorld = World<3, float, Octree3f>;

double microseconds(const auto& job) {
    const std::clock_t start = std::clock();
    job();
    return static_cast<double>(std::clock() - start) * 1e6 / CLOCKS_PER_SEC;
}

/// The least of a few runs, since a disturbance only ever adds time.
double best_microseconds(const auto& job) {
    double best = microseconds(job);
    for (int run = 0; run < 4; ++run) best = std::min(best, microseconds(job));
    return best;
}

/// Unit boxes strewn over a plain, one to every nine square units, and balls that roll among them.
struct Plain {
    Plain(std::size_t statics, std::size_t movers, std::pmr::memory_resource* memory = std::pmr::get_default_resource())
        : world(memory), reach(1.5 * std::sqrt(static_cast<double>(statics))) {
        while (balls.size() < movers) balls.push_back(*world.add(Sphere3f{.radius = 0.5F}, {.pose = {anywhere()}}));
        while (boxes.size() < statics) boxes.push_back(add_box());
        for (int frame = 0; frame < 2; ++frame) step(0);
    }

    Vec3f anywhere() { return random.vector<3, float>(-reach, reach) * Vec3f(1, 0, 1); }

    ColliderId add_box() {
        return *world.add(Obb3f{.half_extents = Vec3f(0.5F)}, {.pose = {anywhere()}, .motion = Motion::Static});
    }

    void step(std::size_t streamed) {
        for (std::size_t i = 0; i < streamed; ++i) {
            ColliderId& id = boxes[random.below(boxes.size())];
            world.remove(id);
            id = add_box();
        }
        for (const ColliderId id : balls) world.set_pose(id, {world.pose(id).position + Vec3f(0.01F, 0, 0)});
        world.update();
    }

    World3f world;
    double reach;
    test::Random random{1};
    std::vector<ColliderId> boxes;
    std::vector<ColliderId> balls;
};

/// A frame is its edits and its update. The same frames are played three times, and each counts with its best time.
void streaming(benchmark::State& state) {
    const auto count = static_cast<std::size_t>(state.range(0));
    std::vector<double> times(2500, unbounded<double>);
    for ([[maybe_unused]] auto run : state) {
        Plain plain(count, count / 2000);
        for (double& time : times) time = std::min(time, microseconds([&] { plain.step(count * 3 / 20000); }));
    }
    std::ranges::sort(times);
    state.counters["median_us"] = times[times.size() / 2];
    state.counters["worst_us"] = times.back();
}
BENCHMARK(streaming)->Arg(200000)->Arg(2000000)->Iterations(3)->Unit(benchmark::kMillisecond);

void snapshots(benchmark::State& state) {
    test::CountingResource memory;
    Plain plain(static_cast<std::size_t>(state.range(0)), 10, &memory);
    const std::size_t whole = memory.bytes_in_use;
    World3f snapshot = plain.world;
    plain.step(0);
    state.counters["bytes_per_static"] = static_cast<double>(whole) / static_cast<double>(state.range(0));
    state.counters["snapshot_bytes"] = static_cast<double>(memory.bytes_in_use - whole);
    state.counters["copy_us"] = best_microseconds([&] { benchmark::DoNotOptimize(World3f(plain.world)); });
    // Saving, a frame, rolling back, and the frame again.
    for ([[maybe_unused]] auto run : state) {
        snapshot = plain.world;
        plain.step(0);
        plain.world = snapshot;
        plain.step(0);
    }
}
BENCHMARK(snapshots)->Arg(20000)->Arg(200000)->Unit(benchmark::kMicrosecond);

enum class Edit : std::uint8_t { Add, Nudge, Stride, Teleport };

/// The balls of a cloud are edited, all but ten: that is the worst case, since queries must still search the
/// broadphase. A stride is nearly the longest move that counts as small.
template <class World, Edit Kind>
void queries_after_edits(benchmark::State& state) {
    const double reach = 1.2 * std::cbrt(static_cast<double>(state.range(0)));
    test::Random random(1);
    const auto anywhere = [&] { return random.vector<3, float>(-reach, reach); };
    World world;
    std::vector<ColliderId> ids(static_cast<std::size_t>(state.range(0)));
    std::vector<Ray3f> rays(4000);
    for (Ray3f& ray : rays) ray = {anywhere(), random.direction<3, float>(), 10};
    double edits = microseconds([&] {
        for (ColliderId& id : ids) id = *world.add(Sphere3f{.radius = 0.5F}, {.pose = {anywhere()}});
    });
    if constexpr (Kind != Edit::Add) {
        world.update();
        const Vec3f step(Kind == Edit::Nudge ? 0.03F : 0.24F, 0, 0);
        edits = microseconds([&] {
            for (const ColliderId id : std::span(ids).subspan(10))
                world.set_pose(id, {Kind == Edit::Teleport ? anywhere() : world.pose(id).position + step});
        });
    }
    const auto shoot = [&] {
        for (const Ray3f& ray : rays) benchmark::DoNotOptimize(world.raycast(ray));
    };
    const double before = best_microseconds(shoot);
    world.update();
    state.counters["before_over_after"] = before / best_microseconds(shoot);
    state.counters["edit_ns"] = edits * 1000 / static_cast<double>(ids.size());
    for ([[maybe_unused]] auto run : state) shoot();
}

void usual_and_tenfold(benchmark::internal::Benchmark* run) { run->Arg(10000)->Arg(100000)->Iterations(3); }

BENCHMARK(queries_after_edits<World3f, Edit::Add>)->Apply(usual_and_tenfold);
BENCHMARK(queries_after_edits<World3f, Edit::Nudge>)->Apply(usual_and_tenfold);
BENCHMARK(queries_after_edits<World3f, Edit::Stride>)->Apply(usual_and_tenfold);
BENCHMARK(queries_after_edits<World3f, Edit::Teleport>)->Apply(usual_and_tenfold);
BENCHMARK(queries_after_edits<GridWorld, Edit::Stride>)->Apply(usual_and_tenfold);
BENCHMARK(queries_after_edits<GridWorld, Edit::Teleport>)->Apply(usual_and_tenfold);
BENCHMARK(queries_after_edits<OctreeWorld, Edit::Stride>)->Apply(usual_and_tenfold);
BENCHMARK(queries_after_edits<OctreeWorld, Edit::Teleport>)->Apply(usual_and_tenfold);

/// Each character sets its pose right after its move, against all setting theirs at the end of the frame.
void characters(benchmark::State& state) {
    const Capsule3f person{{0, 0.4F, 0}, {0, 1.4F, 0}, 0.4F};
    World3f world;
    *world.add(Aabb3f{{-500, -1, -500}, {500, 0, 500}}, {.motion = Motion::Static});
    std::vector<ColliderId> ids(static_cast<std::size_t>(state.range(0)));
    for (std::size_t i = 0; i < ids.size(); ++i)
        ids[i] = *world.add(person, {.pose = {Vec3f(i % 200 * 2, 0.01F, i / 200 * 2)}});
    world.update();
    std::vector<Pose3f> poses(ids.size());
    const auto frame = [&](bool at_once) {
        for (std::size_t i = 0; i < ids.size(); ++i) {
            const Vec3f from = world.pose(ids[i]).position;
            poses[i] = {move_character(world, person, from, {0.07F, -0.01F, 0}, {}, {.ignore = ids[i]}).position};
            if (at_once) world.set_pose(ids[i], poses[i]);
        }
        world.set_poses(ids, poses);
        world.update();
    };
    const double at_once = best_microseconds([&] { frame(true); });
    state.counters["at_once_over_at_end"] = at_once / best_microseconds([&] { frame(false); });
    for ([[maybe_unused]] auto run : state) frame(true);
}
BENCHMARK(characters)->Arg(4000)->Arg(40000)->Iterations(2)->Unit(benchmark::kMillisecond);

/// Bullets that their masks keep apart fly from one muzzle, against the same bullets side by side.
template <class World>
void burst(benchmark::State& state) {
    const auto fire = [&](float spacing) {
        World world;
        std::vector<ColliderId> ids;
        for (int i = 0; i < state.range(0); ++i) {
            const Pose3f pose{Vec3f(i % 200, 0, i / 200) * spacing};
            ids.push_back(*world.add(Sphere3f{.radius = 0.5F}, {.pose = pose, .layers = 2, .mask = 1}));
        }
        for (int frame = 0; frame < 4; ++frame) {
            world.update();
            for (const ColliderId id : ids) world.set_pose(id, {world.pose(id).position + Vec3f(0, 0.1F, 0)});
        }
    };
    state.counters["over_apart"] = best_microseconds([&] { fire(0); }) / best_microseconds([&] { fire(2); });
    for ([[maybe_unused]] auto run : state) fire(0);
}
BENCHMARK(burst<World3f>)->Arg(3000)->Arg(30000)->Iterations(2)->Unit(benchmark::kMillisecond);
BENCHMARK(burst<GridWorld>)->Arg(3000)->Arg(30000)->Iterations(2)->Unit(benchmark::kMillisecond);
BENCHMARK(burst<OctreeWorld>)->Arg(3000)->Arg(30000)->Iterations(2)->Unit(benchmark::kMillisecond);

}  // namespace
