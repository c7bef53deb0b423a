#include <graze/graze.hpp>

#include "rays/workloads.hpp"

using namespace compare::rays;

namespace {

graze::Capsule3f capsule_at(glm::vec3 center) {
    const glm::vec3 half(0, capsule_half_height, 0);
    return {.a = center - half, .b = center + half, .radius = capsule_radius};
}

class Graze {
public:
    explicit Graze(const Mesh& mesh) : mesh_(*graze::Mesh3f::from_triangles(mesh.vertices, mesh.indices)) {}

    float cast(const Ray& ray) const {
        const auto hit =
            graze::raycast(graze::Ray3f{.origin = ray.origin, .direction = ray.direction, .max_t = ray.max_t}, mesh_);
        return hit ? hit->t : 0;
    }

    float sweep(const Sweep& step) const {
        const auto hit = graze::sweep(capsule_at(step.center), step.translation, mesh_);
        return hit ? hit->t : 0;
    }

    bool overlaps(glm::vec3 center) const { return graze::overlaps(capsule_at(center), mesh_); }

private:
    graze::Mesh3f mesh_;
};

}  // namespace

const compare::Entry entrant("graze", [](const compare::Options& options) { run<Graze>(options); });
