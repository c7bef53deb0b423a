// Edits in place, each with the update that follows it. With the argument 1, a snapshot is taken before each.

#include <benchmark/benchmark.h>

#include <cmath>
#include <graze/graze.hpp>
#include <vector>

#include "support/random.hpp"

namespace {

using namespace graze;

void run_edits(benchmark::State& state, World3f& world, const auto& edit) {
    test::Random random(1);
    world.update();
    World3f snapshot;
    while (state.KeepRunning()) {
        if (state.range(0) != 0) snapshot = world;
        if (!edit(random)) state.SkipWithError("the edit was refused");
        world.update();
    }
}

/// In a grid of 2^30 cells.
void edit_tile(benchmark::State& state) {
    World3f world;
    const ColliderId id = *world.add(*TileGrid3f::from_size({1024, 1024, 1024}), {.motion = Motion::Static});
    run_edits(state, world, [&](test::Random& random) {
        const glm::ivec3 cell(random.below(1024), random.below(8), random.below(1024));
        return world.set_tile(id, cell, static_cast<std::uint16_t>(1 + random.below(1000)));
    });
}

/// 16 by 16 samples, in a field of 4096 by 4096.
void edit_crater(benchmark::State& state) {
    constexpr std::size_t side = 4096;
    constexpr std::size_t width = 16;
    World3f world;
    const ColliderId id = *world.add(*HeightField3f::from_heights(std::vector(side * side, 0.0F), side, side),
                                     {.motion = Motion::Static});
    std::vector<float> bowl(width * width);
    run_edits(state, world, [&](test::Random& random) {
        const auto depth = random.uniform<float>(1, 3);
        for (std::size_t i = 0; i < bowl.size(); ++i) {
            const Vec2f offset = Vec2f(glm::ivec2(i % width, i / width)) / 7.5F - 1.0F;
            bowl[i] = depth * std::min(glm::dot(offset, offset) - 1, 0.0F);
        }
        return world.set_heights(id, {random.below(side - width), random.below(side - width)}, width, bowl);
    });
}

/// One of 10,000 children jumps to anywhere among the others.
void edit_child(benchmark::State& state) {
    test::Random scatter(2);
    std::vector<CompoundChild3f> children(10'000, {Aabb3f{Vec3f(0), Vec3f(1)}});
    for (CompoundChild3f& child : children) child.pose = scatter.pose<3, float>(50);
    World3f world;
    const ColliderId id = *world.add(*Compound3f::from_children(children), {.motion = Motion::Static});
    run_edits(state, world, [&](test::Random& random) {
        const std::uint32_t child = random.below(children.size());
        return world.set_child_pose(id, child, random.pose<3, float>(50));
    });
}

BENCHMARK(edit_tile)->ArgName("snapshot")->Arg(0)->Arg(1)->Unit(benchmark::kMicrosecond);
BENCHMARK(edit_crater)->ArgName("snapshot")->Arg(0)->Arg(1)->Unit(benchmark::kMicrosecond);
BENCHMARK(edit_child)->ArgName("snapshot")->Arg(0)->Arg(1)->Unit(benchmark::kMicrosecond);

}  // namespace
