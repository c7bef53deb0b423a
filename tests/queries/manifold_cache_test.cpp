// Kept manifolds against fresh distances.

#include <algorithm>
#include <graze/graze.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

/// A box, or a hull with the same top and bottom, a unit tall.
template <class S>
AnyShape<S::dimension, typename S::Scalar> block(test::Random& random) {
    using T = typename S::Scalar;
    if (random.chance(0.5)) return Aabb<S::dimension, T>{S::vec(-0.5, -0.5, -0.5), S::vec(0.5, 0.5, 0.5)};
    std::vector<typename S::Vec> corners;
    corners.reserve(12);
    for (int i = 0; i < 12; ++i)
        corners.push_back(S::vec(random.uniform(-0.5, 0.5), i % 2 - 0.5, random.uniform(-0.5, 0.5)));
    return *ConvexHull<S::dimension, T>::from_points(corners);
}

template <int N, Scalar T>
void jog(Pose<N, T>& pose, test::Random& random, double size) {
    pose.position += random.vector<N, T>(-size, size);
    if constexpr (N == 2) pose.rotation = Rotation<2, T>(random.uniform<T>(-size, size)) * pose.rotation;
    else pose.rotation = Rotation<3, T>::from_angular(random.vector<3, T>(-size, size)) * pose.rotation;
}

}  // namespace

TEMPLATE_TEST_CASE("a kept manifold follows two shapes that tremble", "[manifold]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using T = typename TestType::Scalar;
    constexpr double allowance = 0.5 / 512;
    test::Random random(1);
    std::vector<double> errors;
    int kept = 0;
    ManifoldCache<n, T> cache;  // One for all, so that each pair meets a stale one.
    for (int round = 0; round < 30; ++round) {
        const auto a = block<TestType>(random);
        const auto b = block<TestType>(random);
        const T margin = T(round % 2 == 0 ? 0 : 0.01);
        Pose<n, T> at_a = random.pose<n, T>(3);
        Pose<n, T> at_b = at_a * Pose<n, T>{TestType::vec(random.uniform(-0.2, 0.2), 0.9995)};
        Vec<n, T> normal{};
        for (int frame = 0; frame < 40; ++frame) {
            CAPTURE(round, frame);
            jog(at_a, random, 1e-4);
            jog(at_b, random, 1e-4);
            const auto found = cache.manifold(placed(a, at_a), placed(b, at_b), margin);
            const T depth = -signed_distance(placed(a, at_a), placed(b, at_b)).value;
            if (found.empty()) {
                REQUIRE(static_cast<double>(depth + margin) < 2 * allowance);
                continue;
            }
            errors.push_back(static_cast<double>(math::abs(found.deepest().depth - depth)));
            REQUIRE(errors.back() < 2 * allowance);
            kept += std::exchange(normal, found.normal) == found.normal ? 1 : 0;
            for (const ManifoldPoint<n, T>& point : found.points) {
                REQUIRE(point.depth >= -margin);
                CHECK_NEAR(point.point_a - point.point_b, found.normal * point.depth, 1e-5);
            }
        }
    }
    CHECK(kept > 600);
    // A manifold that only stood still would be off by a hundred times this.
    std::sort(errors.begin(), errors.end());
    CHECK(errors[errors.size() * 3 / 4] < 2e-6);
}

TEST_CASE("a manifold cache notices another shape or margin at the same pose", "[manifold]") {
    const Aabb3d floor{{-5, -1, -5}, {5, 0, 5}};
    const auto spike = [](double length) {
        return *ConvexHull3d::from_points(std::vector<Vec3d>{{0, -length, 0}, {1, 1, 0}, {-1, 1, 1}, {-1, 1, -1}});
    };
    ManifoldCache3d cache;
    for (const double depth : {0.1, 0.2}) CHECK_NEAR(cache.manifold(floor, spike(depth)).deepest().depth, depth, 1e-12);
    for (const double depth : {0.1, 0.2}) {
        CHECK_NEAR(cache.manifold(floor, Obb3d{{}, Vec3d(depth)}).deepest().depth, depth, 1e-12);
        CHECK_NEAR(cache.manifold(floor, Sphere3d{{}, depth}).deepest().depth, depth, 1e-12);
    }
    const Obb3d above{{0, 1.1, 0}, Vec3d(1)};
    CHECK(cache.manifold(floor, above).empty());
    CHECK_NEAR(cache.manifold(floor, above, 0.2).deepest().depth, -0.1, 1e-12);
    CHECK(cache.manifold(floor, Obb3d{{0, std::numeric_limits<double>::quiet_NaN(), 0}, Vec3d(1)}, 0.2).empty());
}
