#include <graze/graze.hpp>

#include "world/workloads.hpp"

using namespace compare;
using namespace compare::world;

namespace {

graze::Pose2f to_graze(const Pose<2>& pose) {
    return {.position = pose.position, .rotation = graze::Rotation2f(pose.rotation)};
}
graze::Pose3f to_graze(const Pose<3>& pose) { return {.position = pose.position, .rotation = pose.rotation}; }

template <int N>
class Graze {
    using Vec = glm::vec<N, float>;

public:
    explicit Graze(const Scene<N>& scene) {
        std::vector<graze::Result<graze::ConvexHull<N, float>>> hulls;  // An unused error where the shape is no hull.
        for (const Shape<N>& shape : scene.shapes)
            hulls.push_back(graze::ConvexHull<N, float>::from_points(shape.points));
        for (Id id = 0; id < scene.size(); ++id) {
            const auto add = [&](const auto& shape) {
                colliders_.push_back(*world_.add(shape, {.pose = to_graze(scene.poses[id])}));
            };
            const Shape<N>& shape = scene.shapes[scene.shape_of(id)];
            Vec half_segment(0);
            half_segment.y = shape.half_height;
            switch (shape.kind) {
                case Kind::Sphere: add(graze::Sphere<N, float>{.center = Vec(0), .radius = shape.radius}); break;
                case Kind::Box: add(graze::Obb<N, float>{.center = Vec(0), .half_extents = shape.half_extents}); break;
                case Kind::Hull: add(*hulls[scene.shape_of(id)]); break;
                case Kind::Capsule:
                    add(graze::Capsule<N, float>{.a = -half_segment, .b = half_segment, .radius = shape.radius});
                    break;
            }
        }
        world_.update();
    }

    std::size_t frame(const Scene<N>& scene) {
        for (Id id : scene.moved) world_.set_pose(colliders_[id], to_graze(scene.poses[id]));
        world_.update();
        std::size_t deep = 0;
        for (const auto& contact : world_.contacts()) {
            float depth = 0;
            for (const auto& manifold : contact.manifolds)
                for (const auto& point : manifold.points) depth = std::max(depth, point.depth);
            deep += depth > counted_depth;
        }
        return deep;
    }

private:
    std::conditional_t<N == 3, graze::World3f, graze::World2f> world_;
    std::vector<graze::ColliderId> colliders_;
};

}  // namespace

const compare::Entry entrant("graze", [](const compare::Options& options) {
    run<3, Graze<3>>(options);
    run<2, Graze<2>>(options);
});
