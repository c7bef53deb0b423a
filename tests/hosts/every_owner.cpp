// Compiled, and no more: one of each thing that allocates, without a memory resource.

#include <graze/authoring/authoring.hpp>
#include <graze/deformable/deformable.hpp>
#include <graze/graze.hpp>
#include <graze/io/io.hpp>
#include <graze/spaces/spaces.hpp>

bool use_every_owner(const std::vector<graze::Vec2f>& points, const graze::Mesh3f& mesh) {
    using namespace graze;
    const auto polygon = *Polygon2f::from_outline(points);
    const std::array shapes{TileShape2f::slope(2)};
    const auto tiles = *TileGrid2f::from_size({2, 2}, {.shapes = shapes});
    WrappedWorld2f wrapped;
    World2f world;
    Solver2f solver;
    world.set_tile(*world.add(tiles), {0, 0}, 1);
    world.update();
    wrapped.update();
    solver.step(world, 0.01F);
    return load(save(world, solver), world, solver) && subtract(polygon, Sphere2f{}) &&
           !split_polygon(polygon).empty() && !merge_tiles(tiles).empty() && decompose(mesh) &&
           ParticleGrid2f().build(points, 1) && SphericalWorld2f().size() == 0;
}
