// 20,000 bullets against 50 targets: a world's batches, its single queries, and a plain loop over the targets. And the
// update of a crowd in one spot.

#include <benchmark/benchmark.h>

#include <graze/graze.hpp>
#include <vector>

#include "support/random.hpp"

namespace {

using namespace graze;

struct Battle {
    Battle() {
        test::Random random(1);
        while (targets.size() < 50) *world.add(targets.emplace_back(Sphere3f{random.vector<3, float>(-20, 20), 2}));
        world.update();
        while (bullets.size() < 20000) {
            bullets.push_back({random.vector<3, float>(-20, 20), 0.1F});
            paths.push_back({bullets.back().center, random.direction<3, float>(), 1});
        }
    }

    World3f world;
    std::vector<Sphere3f> targets;
    std::vector<Sphere3f> bullets;
    std::vector<Ray3f> paths;
};

/// `find(battle, hits)` counts the hits.
void bullets(benchmark::State& state, void (*find)(const Battle&, int&)) {
    const Battle battle;
    int hits = 0;
    while (state.KeepRunning()) {
        hits = 0;
        find(battle, hits);
        benchmark::DoNotOptimize(hits);
    }
    state.counters["hits"] = hits;
}

void overlap_in_loop(const Battle& battle, int& hits) {
    for (const Sphere3f& bullet : battle.bullets) {
        for (const Sphere3f& target : battle.targets) {
            if (overlaps(bullet, target)) benchmark::DoNotOptimize(++hits);
        }
    }
}

void overlap_singly(const Battle& battle, int& hits) {
    for (const Sphere3f& bullet : battle.bullets) battle.world.for_each_overlap(bullet, [&](ColliderId) { ++hits; });
}

void overlap_in_batch(const Battle& battle, int& hits) {
    battle.world.for_each_overlap(battle.bullets, [&](std::size_t, ColliderId) { ++hits; });
}

void cast_in_loop(const Battle& battle, int& hits) {
    for (const Ray3f& path : battle.paths) {
        const auto is_hit = [&](const Sphere3f& target) { return raycast(path, target).has_value(); };
        hits += std::ranges::any_of(battle.targets, is_hit) ? 1 : 0;
    }
}

void cast_singly(const Battle& battle, int& hits) {
    for (const Ray3f& path : battle.paths) hits += battle.world.raycast(path) ? 1 : 0;
}

void cast_in_batch(const Battle& battle, int& hits) {
    battle.world.for_each_hit(battle.paths, [&](std::size_t, const WorldHit3f&) { ++hits; });
}

void crowd_in_one_spot(benchmark::State& state) {
    World3f crowd;
    for (std::int64_t i = 0; i < state.range(0); ++i) *crowd.add(Sphere3f{.radius = 0.5F});
    while (state.KeepRunning()) {
        World3f world = crowd;
        world.update();
        state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(world.contacts().size()));
    }
}

}  // namespace

BENCHMARK_CAPTURE(bullets, overlap_in_loop, overlap_in_loop)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(bullets, overlap_singly, overlap_singly)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(bullets, overlap_in_batch, overlap_in_batch)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(bullets, cast_in_loop, cast_in_loop)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(bullets, cast_singly, cast_singly)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(bullets, cast_in_batch, cast_in_batch)->Unit(benchmark::kMicrosecond);
BENCHMARK(crowd_in_one_spot)->Arg(100)->Arg(1000)->Unit(benchmark::kMillisecond);
