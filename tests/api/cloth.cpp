// Cloth against rigid shapes and worlds, and meshes that deform as colliders.

#include <graze/deformable/deformable.hpp>
#include <vector>

#include "api.hpp"

namespace api {

void use_cloth_in_worlds() {
    using namespace graze;
    const std::vector<Vec3f> above{{0, 1, 0}, {1, 1, 0}, {0, 1, 1}};
    const std::vector<Vec3f> below{{0, -1, 0}, {1, -1, 0}, {0, -1, 1}};
    DeformableMesh3f cloth = *DeformableMesh3f::from_triangles(above, {0, 1, 2});
    *cloth.set_motion(above, below);

    Mesh3f floor = *Mesh3f::from_triangles({{-9, 5, -9}, {0, 5, 9}, {9, 5, -9}}, {0, 1, 2}, {.deformable = true});
    EXPECT(floor.set_vertices({{-9, 0, -9}, {0, 0, 9}, {9, 0, -9}}));
    World3f world;
    static_assert(ClothWorld<World3f, float>);
    const ColliderId id = *world.add(floor);
    EXPECT(world.set_vertices(id, {{-8, 0, -8}, {0, 0, 8}, {8, 0, -8}}));

    const ClothOptions options{.substep = 0, .substep_count = 1, .solid_meshes = true};
    std::vector<DeformableHit<3, float>> hits;
    const auto keep = [&](const DeformableHit3f& hit) { hits.push_back(hit); };
    for_each_impact(cloth, floor, keep);
    for_each_impact(cloth, world, keep, {.mask = 1});
    EXPECT(*for_each_impact(cloth, floor, Pose3f{}, Pose3f{}, keep, options) == 1);
    EXPECT(*for_each_impact(cloth, world, options, keep) == 1);
    EXPECT(hits.size() == 4 && is_near(hits.back().t, 0.5F) && hits.back().collider == id);
    EXPECT(hits.back().barycentric_a != Vec3f(0));

    const auto judge = [](const DeformableContact3f& contact) {
        EXPECT(contact.crossing && is_near(contact.depth, 1));
    };
    EXPECT(*for_each_contact(cloth, floor, Pose3f{}, Pose3f{}, judge, options) >= 3);
    EXPECT(*for_each_contact(cloth, world, options, judge) >= 3);
}

}  // namespace api
