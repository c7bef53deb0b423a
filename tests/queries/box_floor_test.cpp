// Boxes that stand on the boxes of a compound, against a clipping of polygons in `double`.

#include <algorithm>
#include <cmath>
#include <graze/graze.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

/// Five planks edge to edge, whose tops make the square from -1 to 1 at y = 0.
template <class S>
auto planks(double middle_step = 0, std::uint32_t middle_material = 0) {
    using T = typename S::Scalar;
    std::vector<CompoundChild<3, T>> children;
    for (int i = -2; i <= 2; ++i) {
        children.push_back({.shape = Obb<3, T>{.half_extents = S::vec(1, 0.05, 0.2)},
                            .pose = {S::vec(0, (i == 0 ? middle_step : 0) - 0.05, 0.4 * i)},
                            .material = i == 0 ? middle_material : 0});
    }
    return *Compound<3, T>::from_children(children);
}

/// The part of a polygon that is over that square, once that is shrunk to `reach`.
std::vector<Vec3d> over_planks(std::vector<Vec3d> polygon, double reach) {
    for (const Vec3d& outward : {Vec3d(1, 0, 0), Vec3d(-1, 0, 0), Vec3d(0, 0, 1), Vec3d(0, 0, -1)}) {
        std::vector<Vec3d> kept;
        for (std::size_t i = 0; i < polygon.size(); ++i) {
            const Vec3d& next = polygon[(i + 1) % polygon.size()];
            const double from = glm::dot(polygon[i], outward) - reach;
            const double to = glm::dot(next, outward) - reach;
            if (from <= 0) kept.push_back(polygon[i]);
            if (from * to < 0) kept.push_back(glm::mix(polygon[i], next, from / (from - to)));
        }
        polygon = kept;
    }
    return polygon;
}

template <class T>
std::vector<Manifold<3, T>> manifolds_with_margin(const auto& floor, const auto& body, T margin) {
    std::vector<Manifold<3, T>> all;
    for_each_manifold(floor, body, [&](const Manifold<3, T>& found) { all.push_back(found); }, {.margin = margin});
    return all;
}

}  // namespace

TEMPLATE_TEST_CASE("a box on planks meets their plane, as deep as its sole is over them", "[compound]", SOLID_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    test::Random random(1);
    const auto floor = planks<S>();
    int tried = 0;
    for (int round = 0; round < 400; ++round) {
        const Vec<3, T> size = random.vector<3, T>(0.15, 0.6);
        const Pose<3, T> pose{
            S::vec(random.uniform(-1.2, 1.2), random.uniform(-0.008, 0.008), random.uniform(-1.2, 1.2)) +
                Vec<3, T>(T(0), size.y, T(0)),
            Rotation<3, T>(random.uniform<T>(0, 0.01), random.direction<3, T>()) *
                Rotation<3, T>(random.uniform<T>(0, 6), S::vec(0, 1))};
        std::vector<Vec3d> sole;
        for (const auto& signs : {S::vec(-1, -1, -1), S::vec(1, -1, -1), S::vec(1, -1, 1), S::vec(-1, -1, 1)})
            sole.emplace_back(pose.to_world(signs * size));
        if (over_planks(sole, 0.95).empty()) continue;
        double depth = -1;
        for (const Vec3d& corner : over_planks(sole, 1)) depth = std::max(depth, -corner.y);

        const Pose<3, T> frame = random.pose<3, T>(3);
        const Obb<3, T> box{.half_extents = size};
        const AnyShape<3, T> body = round % 2 == 0 ? AnyShape<3, T>(box) : *Compound<3, T>::from_children({{box}});
        const auto all = manifolds_with_margin(placed(floor, frame), placed(body, frame * pose), T(0.03));
        CAPTURE(round);
        REQUIRE(all.size() == 1);
        CHECK_NEAR(all[0].normal, frame.rotation * S::vec(0, 1), 1e-4);
        CHECK_NEAR(all[0].deepest().depth, depth, 1e-4);
        CHECK(all[0].points.size() >= 3);
        for (const ManifoldPoint<3, T>& point : all[0].points) {
            CHECK_NEAR(frame.to_local(point.point_a).y, 0, 1e-4);
            CHECK(math::max_abs(frame.to_local(point.point_a)) <= T(1.0001));
            CHECK_NEAR(pose.to_local(frame.to_local(point.point_b)).y, -size.y, 1e-4);
        }
        ++tried;
    }
    CHECK(tried > 300);
}

TEMPLATE_TEST_CASE("a box on planks minds their edge, a step in them and their materials", "[compound]", SOLID_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    const auto box_at = [](double x, double z) { return Obb<3, T>{S::vec(x, 0.29, z), S::vec(0.3, 0.3, 0.3)}; };

    // It is 1 cm down, and only 2 mm over the edge.
    const auto beside = manifolds_with_margin(planks<S>(), box_at(1.298, 0), T(0));
    REQUIRE(beside.size() == 1);
    CHECK_NEAR(beside[0].normal, S::vec(1, 0), 1e-5);
    CHECK_NEAR(beside[0].deepest().depth, 0.002, 1e-5);

    const auto at_step = manifolds_with_margin(planks<S>(0.08), box_at(0, 0.498), T(0));
    REQUIRE(at_step.size() == 2);
    CHECK_NEAR(at_step[0].normal, S::vec(0, 1), 1e-5);
    CHECK_NEAR(at_step[1].normal, S::vec(0, 0, 1), 1e-5);

    // Its corners are all on the planks to either side of the strip.
    const auto over_strip = manifolds_with_margin(planks<S>(0, 7), box_at(0, 0), T(0));
    REQUIRE(over_strip.size() == 2);
    CHECK(over_strip[0].material_a + over_strip[1].material_a == 7);
}

TEMPLATE_TEST_CASE("a box that overhangs the planks keeps points all round its center", "[compound]", SOLID_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    const Obb<3, T> box{.half_extents = S::vec(0.5, 0.2, 0.5)};
    const Rotation<3, T> tilt = Rotation<3, T>::from_angular(S::vec(1e-4, 0, -1e-4));
    test::Random random(2);
    for (int round = 0; round < 300; ++round) {
        const auto center = S::vec(random.uniform(-0.3, 0.3), 0.199, random.uniform(0.6, 0.8));
        const Pose<3, T> pose{center, tilt * Rotation<3, T>(random.uniform<T>(0, 6), S::vec(0, 1))};
        T overhang(-1);
        for (const auto& found : manifolds_with_margin(planks<S>(), placed(box, pose), T(0.02))) {
            for (const auto& point : found.points) overhang = math::max(overhang, point.point_a.z - center.z);
        }
        CAPTURE(round);
        CHECK(overhang > T(0.1));
    }
}
