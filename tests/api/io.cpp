#include <graze/io/io.hpp>

#include "api.hpp"

namespace api {

using namespace graze;

void use_io() {
    const Mesh3f mesh = *Mesh3f::from_triangles({{0, 0, 0}, {0, 0, 4}, {4, 0, 0}}, {0, 1, 2});
    const std::vector<std::byte> bytes = save(mesh);
    const LoadOptions<3, float> options{.names = nullptr, .trusted = true, .memory = std::pmr::get_default_resource()};
    EXPECT(load<Mesh3f>(bytes)->triangle_count() == 1 && view<AnyShape3f>(bytes, options) && try_save(mesh));
    for (const ErrorCode code :
         {ErrorCode::Truncated, ErrorCode::Damaged, ErrorCode::NewerVersion, ErrorCode::UnknownKey})
        EXPECT(code != ErrorCode::WrongType);
    EXPECT(load<Sphere3f>(bytes).error().code() == ErrorCode::WrongType);

    ShapeNames<3, float> names(std::pmr::get_default_resource());
    EXPECT(names.add(1, mesh) && save(mesh, names).size() < bytes.size());
    World3f world;
    Solver3f solver;
    *world.add(mesh);
    EXPECT(load(save(world, solver, names), world, solver, names) && *load(save(world), world) == 1);
    EXPECT(try_save(world) && try_save(world, solver));
}

}  // namespace api
