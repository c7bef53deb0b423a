// graze. Shapes are put into world space before the clock starts, as the peers' transforms are.
#include <graze/graze.hpp>

#include "pairs2d/workloads.hpp"

namespace {

using namespace pairs2d;

struct Graze {
    static Circle build(const Circle& c) { return c; }
    static Box build(const Box& b) { return b; }
    static graze::ConvexHull2f build(const Polygon& p) { return *graze::ConvexHull2f::from_points(p.points); }
    static graze::Polygon2f build(const Outline& o) { return *graze::Polygon2f::from_outline(o.points); }

    static graze::Sphere2f place(const Circle& c, const Pose& pose) {
        return {.center = pose.position, .radius = c.radius};
    }
    static graze::Obb2f place(const Box& b, const Pose& pose) {
        return {.center = pose.position, .half_extents = b.half_extents, .rotation = graze::Rotation2f(pose.angle)};
    }
    static auto place(const graze::ConvexHull2f& hull, const Pose& pose) {
        return graze::placed(hull, graze::Pose2f{.position = pose.position, .rotation = graze::Rotation2f(pose.angle)});
    }

    static float manifold(const auto& a, const auto& b) {
        const auto patch = graze::manifold(a, b);
        keep(patch);
        float depth = 0;
        for (const auto& point : patch.points) depth = std::max(depth, point.depth);
        return depth;
    }
    static float distance(const auto& a, const auto& b) {
        const auto result = graze::distance(a, b);
        keep(result);
        return result.value;
    }
    static float sweep(const auto& a, glm::vec2 move, const auto& b) {
        const auto hit = graze::sweep(a, move, b);
        keep(hit);
        return hit ? hit->t : 0;
    }
    static bool contains(const graze::Polygon2f& outline, glm::vec2 point) { return graze::contains(outline, point); }
};

}  // namespace

const compare::Entry entrant("graze", [](const compare::Options& options) { run<Graze>(options); });
