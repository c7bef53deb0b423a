// FCL in float, poses as matrices. Its default solver (libccd) is called directly, not through fcl::collide.
// The other one, GJKSolver_indep, is no faster and its EPA reports depths far too small.
#include <fcl/narrowphase/detail/gjk_solver_libccd.h>

#include "pairs3d/workloads.hpp"

namespace {

using namespace pairs3d;

fcl::Vector3f to_fcl(glm::vec3 v) { return {v.x, v.y, v.z}; }

/// FCL wants the faces too: every triple of points that has all the others behind it.
std::vector<int> faces_of(const std::vector<glm::vec3>& points) {
    std::vector<int> faces;
    const int count = int(points.size());
    for (int i = 0; i < count; ++i)
        for (int j = i + 1; j < count; ++j)
            for (int k = i + 1; k < count; ++k) {
                const glm::dvec3 a = points[i], b = points[j], c = points[k], normal = glm::cross(b - a, c - a);
                const auto behind = [&](glm::dvec3 point) { return glm::dot(normal, point - a) < 1e-13; };
                if (j != k && std::ranges::all_of(points, behind)) faces.insert(faces.end(), {3, i, j, k});
            }
    return faces;
}

template <class Shape>
struct Body {
    fcl::Transform3f transform;
    const Shape& shape;
};

const fcl::detail::GJKSolver_libccd<float> solver;
std::vector<fcl::ContactPoint<float>> patch;  // scratch space

struct Fcl {
    static fcl::Spheref build(const Sphere& s) { return {s.radius}; }
    static fcl::Capsulef build(const Capsule& c) { return {c.radius, 2 * c.half_height}; }
    static fcl::Boxf build(const Box& b) { return {2 * to_fcl(b.half_extents)}; }
    static fcl::TrianglePf build(const Triangle& t) {
        return {to_fcl(t.points[0]), to_fcl(t.points[1]), to_fcl(t.points[2])};
    }
    static fcl::Convexf build(const Hull& h) {
        const auto vertices = std::make_shared<std::vector<fcl::Vector3f>>();
        for (const auto& point : h.points) vertices->push_back(to_fcl(point));
        const auto faces = std::make_shared<std::vector<int>>(faces_of(h.points));
        return {vertices, int(faces->size() / 4), faces, true};
    }
    template <class Shape>
    static Body<Shape> place(const Shape& shape, const Pose& pose) {
        auto q = pose.rotation;
        if (std::is_same_v<Shape, fcl::Capsulef>)
            q *= glm::angleAxis(glm::half_pi<float>(), glm::vec3(1, 0, 0));  // FCL's lie along z
        return {Eigen::Translation3f(to_fcl(pose.position)) * Eigen::Quaternionf(q.w, q.x, q.y, q.z), shape};
    }

    static float contact(const auto& a, const auto& b) {
        patch.clear();
        if (!solver.shapeIntersect(a.shape, a.transform, b.shape, b.transform, &patch)) return 0;
        float depth = 0;
        for (const auto& point : patch) depth = std::max(depth, std::abs(point.penetration_depth));
        return depth;
    }
    static float contact(const Body<fcl::Capsulef>& a, const Body<fcl::Capsulef>& b) {
        return std::max(0.0f, -distance(a, b));
    }
    // Without a closed form, depths come from portal refinement, which only approximates the shortest way out.
    // On two hulls the sum is within 1%; on these it is not.
    static float contact(const Body<fcl::Capsulef>&, const auto&) = delete;
    static float contact(const Body<fcl::Boxf>&, const Body<fcl::TrianglePf>&) = delete;

    static float manifold(const Body<fcl::Boxf>& a, const Body<fcl::Boxf>& b) { return contact(a, b); }

    static float distance(const auto& a, const auto& b) {
        fcl::Vector3f on_a, on_b;
        float value = 0;
        solver.shapeDistance(a.shape, a.transform, b.shape, b.transform, &value, &on_a, &on_b);
        keep(on_a, on_b);
        return value;
    }
    static bool overlaps(const auto& a, const auto& b) {
        return solver.shapeIntersect(a.shape, a.transform, b.shape, b.transform, nullptr);
    }
};

}  // namespace

const compare::Entry entrant("fcl", [](const compare::Options& options) { run<Fcl>(options); });
