// graze. Shapes are put into world space before the clock starts, as the peers' matrices are.
#include <graze/graze.hpp>
#include <ranges>

#include "pairs3d/workloads.hpp"

namespace {

using namespace pairs3d;

glm::vec3 to_world(const Pose& pose, glm::vec3 point) { return pose.position + pose.rotation * point; }

struct Graze {
    static auto build(const auto& primitive) { return primitive; }
    static graze::ConvexHull3f build(const Hull& h) { return *graze::ConvexHull3f::from_points(h.points); }

    static graze::Sphere3f place(const Sphere& s, const Pose& pose) {
        return {.center = pose.position, .radius = s.radius};
    }
    static graze::Capsule3f place(const Capsule& c, const Pose& pose) {
        return {.a = to_world(pose, {0, -c.half_height, 0}),
                .b = to_world(pose, {0, c.half_height, 0}),
                .radius = c.radius};
    }
    static graze::Obb3f place(const Box& b, const Pose& pose) {
        return {.center = pose.position, .half_extents = b.half_extents, .rotation = pose.rotation};
    }
    static graze::Triangle3f place(const Triangle& t, const Pose& pose) {
        return {.a = to_world(pose, t.points[0]), .b = to_world(pose, t.points[1]), .c = to_world(pose, t.points[2])};
    }
    static auto place(const graze::ConvexHull3f& hull, const Pose& pose) {
        return graze::placed(hull, graze::Pose3f{.position = pose.position, .rotation = pose.rotation});
    }

    static float contact(const auto& a, const auto& b) {
        const auto hit = graze::contact(a, b);
        keep(hit);
        return hit ? hit->depth : 0;
    }
    template <class S>
    static double contacts(const std::vector<Pair<S, S>>& pairs, const std::vector<std::uint16_t>& order) {
        const auto side = [&](S Pair<S, S>::* member) {
            return order | std::views::transform([items = pairs.data(), member](std::uint16_t i) -> const S& {
                       return items[i].*member;
                   });
        };
        double sum = 0;
        graze::for_each_contact(side(&Pair<S, S>::a), side(&Pair<S, S>::b),
                                [&](std::size_t, const graze::Contact3f& hit) {
                                    keep(hit);
                                    sum += hit.depth;
                                });
        return sum;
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
    static bool overlaps(const auto& a, const auto& b) { return graze::overlaps(a, b); }
    static float sweep(const auto& a, glm::vec3 move, const auto& b) {
        const auto hit = graze::sweep(a, move, b);
        keep(hit);
        return hit ? hit->t : 0;
    }
    static float hull_volume(const std::vector<glm::vec3>& cloud) {
        return graze::mass_properties(*graze::ConvexHull3f::from_points(cloud)).volume;
    }
};

}  // namespace

const compare::Entry entrant("graze", [](const compare::Options& options) { run<Graze>(options); });
