#include "rays/meshes.hpp"

#include <cmath>
#include <cstdlib>
#include <numbers>

#include "demo/model_file.hpp"

namespace compare::rays {
namespace {

demo::Level lumpy_ball() {
    constexpr std::uint32_t steps = 186;
    demo::Level ball;
    for (std::uint32_t ring = 0; ring <= steps; ++ring) {
        for (std::uint32_t spoke = 0; spoke < steps; ++spoke) {
            const double down = std::numbers::pi * (ring + 0.5) / (steps + 1);  // Jolt refuses the slivers at a pole.
            const double round = 2 * std::numbers::pi * spoke / steps;
            const glm::dvec3 way(std::sin(down) * std::cos(round), std::cos(down), std::sin(down) * std::sin(round));
            ball.vertices.emplace_back(way * (4 + std::sin(7 * way.x) * std::sin(5 * way.y + 3 * way.z)));
            const std::uint32_t here = ring * steps + spoke;
            const std::uint32_t next = ring * steps + (spoke + 1) % steps;
            if (ring < steps)
                ball.indices.insert(ball.indices.end(), {here, next, here + steps, next, next + steps, here + steps});
        }
    }
    return ball;
}

Mesh load_or(const char* name, demo::Level (*generate)()) {
    const char* folder = std::getenv("GRAZE_DATA_DIR");
    return {folder != nullptr && *folder != '\0' ? demo::load_model(std::filesystem::path(folder) / "meshes" / name)
                                                 : generate()};
}

}  // namespace

const Mesh& object_mesh() {
    static const Mesh mesh = load_or("object.obj", lumpy_ball);
    return mesh;
}

const Mesh& level_mesh() {
    static const Mesh mesh = load_or("level.obj", demo::make_level);
    return mesh;
}

}  // namespace compare::rays
