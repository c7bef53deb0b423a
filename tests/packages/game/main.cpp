// What `cmake/run packages` builds by each way of taking graze in: a ball that has sunk a quarter into the ground.

#include <cstdio>
#include <graze/graze.hpp>

#if defined(GAME_BRINGS_GLM) && !defined(GLM_OF_THE_GAME)
#error "graze did not link the game's own GLM target"
#endif

int main() {
    using namespace graze;
    World2f world;
    *world.add(Aabb2f{.min = {-9, -1}, .max = {9, 0}}, {.motion = Motion::Static});
    *world.add(Circle2f{.radius = 1}, {.pose = {.position = {2, 0.75F}}});
    world.update();
    if (world.contacts().size() != 1 || world.contacts()[0].manifolds.size() != 1) return 1;

    const Manifold2f& patch = world.contacts()[0].manifolds[0];
    if (math::distance(patch.normal, Vec2f(0, 1)) > 1e-5F) return 1;
    if (math::distance(patch.deepest().point, Vec2f(2, -0.125F)) > 1e-5F) return 1;
    std::printf("graze %d.%d.%d: a contact %.4f deep\n", GRAZE_VERSION_MAJOR, GRAZE_VERSION_MINOR, GRAZE_VERSION_PATCH,
                static_cast<double>(patch.deepest().depth));
    return 0;
}
