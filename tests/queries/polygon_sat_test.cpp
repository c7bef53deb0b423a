// The SAT of convex polygons, at every number of corners and under any scale, against brute force.

#include <algorithm>
#include <cmath>
#include <graze/graze.hpp>
#include <numeric>
#include <vector>

#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

namespace {

using namespace graze;

using WorldCorners = std::vector<glm::dvec2>;

/// The widest gap between the projections on the normal of any side of `a`, whichever way that is wound.
double widest_side_gap(const WorldCorners& a, const WorldCorners& b) {
    double widest = -1e30;
    for (std::size_t i = 0; a.size() > 1 && i < a.size(); ++i) {
        const glm::dvec2 edge = glm::normalize(a[(i + 1) % a.size()] - a[i]);
        const auto height = [&](const glm::dvec2& p) { return p.x * edge.y - p.y * edge.x; };
        const auto [low_a, high_a] = std::ranges::minmax(a, {}, height);
        const auto [low_b, high_b] = std::ranges::minmax(b, {}, height);
        widest = std::max({widest, height(low_b) - height(high_a), height(low_a) - height(high_b)});
    }
    return widest;
}

double least_corner_distance(const WorldCorners& a, const WorldCorners& b) {
    double least = 1e30;
    for (std::size_t i = 0; a.size() > 1 && i < a.size(); ++i) {
        const glm::dvec2 edge = a[(i + 1) % a.size()] - a[i];
        for (const glm::dvec2& p : b) {
            const double t = std::clamp(glm::dot(p - a[i], edge) / glm::dot(edge, edge), 0.0, 1.0);
            least = std::min(least, glm::distance(p, a[i] + edge * t));
        }
    }
    return least;
}

glm::dvec2 mean_corner(const WorldCorners& corners) {
    return std::accumulate(corners.begin(), corners.end(), glm::dvec2(0)) / static_cast<double>(corners.size());
}

/// Negative for a depth. `b` may be a point.
double polygon_gap(const WorldCorners& a, const WorldCorners& b) {
    const double gap = std::max(widest_side_gap(a, b), widest_side_gap(b, a));
    return gap <= 0 ? gap : std::min(least_corner_distance(a, b), least_corner_distance(b, a));
}

template <class T>
struct PolygonSample {
    AnyShape<2, T> shape;
    WorldCorners corners;
};

/// About a metre across. It is a rotated box or a triangle now and then, and scaled or mirrored half of the time.
template <class T>
PolygonSample<T> sample_polygon(test::Random& random, int count, double reach) {
    const Vec<2, T> center = random.vector<2, T>(-0.2, 0.2);
    const Pose<2, T> frame{center, random.rotation<2, T>()};
    const double width = random.uniform(0.15, 0.6);
    std::vector<Vec<2, T>> corners;
    for (int i = 0; i < count; ++i) {
        const double angle = (i + random.uniform(0, 0.6)) * 2 * math::pi<double> / count;
        corners.push_back(frame.to_world(Vec<2, T>(glm::dvec2(0.6 * std::cos(angle), width * std::sin(angle)))));
    }
    AnyShape<2, T> shape = *ConvexHull<2, T>::from_points(corners);
    if (count == 3 && random.chance(0.5)) shape = Triangle<2, T>{corners[0], corners[1], corners[2]};
    if (count == 4 && random.chance(0.7)) {
        const Vec<2, T> half = random.vector<2, T>(0.2, 0.5);
        const Pose<2, T> box{center, random.chance(0.5) ? frame.rotation : Rotation<2, T>{}};
        shape = Obb<2, T>{center, half, box.rotation};
        corners = {box.to_world(half), box.to_world({-half.x, half.y}), box.to_world(-half),
                   box.to_world({half.x, -half.y})};
    }
    Vec<2, T> scale(T(1));
    if (random.chance(0.5)) {
        scale = math::copysign(random.vector<2, T>(0.5, 1.5), random.vector<2, T>(-1, 1));
        shape = scaled(shape, scale);
    }
    const Pose<2, T> pose = random.pose<2, T>(reach);
    PolygonSample<T> sample{placed(shape, pose), {}};
    for (const Vec<2, T>& corner : corners) sample.corners.emplace_back(pose.to_world(corner * scale));
    return sample;
}

/// Runs `body(a, b, random)` on pairs that have every count of corners up to beyond the SAT's limit.
template <class T>
void for_each_polygon_pair(const auto& body) {
    test::Random random(5);
    for (int round = 0; round < 1360; ++round) {
        const int count_a = round < 250 ? 3 + round : 3 + round % 68;
        const int most_b = round % 21 == 0 ? 238 : round % 3 == 0 ? 62 : round % 3 == 1 ? 14 : 2;
        const int count_b = 3 + static_cast<int>(random.below(static_cast<std::size_t>(most_b)));
        CAPTURE(round, count_a, count_b);
        const bool swapped = random.chance(0.5);
        const PolygonSample<T> a = sample_polygon<T>(random, swapped ? count_b : count_a, 1.1);
        body(a, sample_polygon<T>(random, swapped ? count_a : count_b, 0), random);
    }
}

template <class T>
constexpr double polygon_slack = test::rounding<T>(1e-5);

}  // namespace

TEMPLATE_TEST_CASE("polygons of any size and scale have the gap that brute force finds", "[contact]", ALL_SCALARS) {
    using T = TestType;
    int touching = 0;
    int within_limit = 0;
    int by_sat = 0;
    for_each_polygon_pair<T>([&](const auto& a, const auto& b, test::Random& random) {
        const double gap = polygon_gap(a.corners, b.corners);
        const T margin = random.chance(0.5) ? T(0) : random.uniform<T>(0, 0.3);
        CHECK_NEAR(distance(a.shape, b.shape).value, std::max(gap, 0.0), polygon_slack<T>);
        const auto found = contact(a.shape, b.shape, {.margin = margin});
        const auto points = manifold(a.shape, b.shape, {.margin = margin});
        REQUIRE(found.has_value() == (gap <= static_cast<double>(margin)));
        REQUIRE(points.empty() == !found);
        CHECK(overlaps(a.shape, b.shape, {.margin = margin}) == found.has_value());

        const auto proxy_a = detail::proxy_of(a.shape).convex;
        const auto proxy_b = detail::proxy_of(b.shape).convex;
        within_limit += detail::needs_gjk(proxy_a, proxy_b) ? 0 : 1;
        detail::Separation<2, T> fast;
        if (detail::try_fast_path(proxy_a, proxy_b, margin, fast)) {
            ++by_sat;
            CHECK(static_cast<double>(fast.distance) <= gap + polygon_slack<T>);
        }
        if (!found) return;
        ++touching;
        CHECK_NEAR(found->depth, -gap, polygon_slack<T>);
        CHECK_NEAR(points.deepest().depth, -gap, polygon_slack<T>);
        CHECK_NEAR(found->point_a - found->point_b, found->normal * found->depth, polygon_slack<T>);
        CHECK_NEAR(polygon_gap(a.corners, {glm::dvec2(found->point_a)}), 0, polygon_slack<T>);
        CHECK_NEAR(polygon_gap(b.corners, {glm::dvec2(found->point_b)}), 0, polygon_slack<T>);
        for (const auto& point : points.points) {
            CHECK_NEAR(polygon_gap(a.corners, {glm::dvec2(point.point_a)}), 0, polygon_slack<T>);
            CHECK_NEAR(polygon_gap(b.corners, {glm::dvec2(point.point_b)}), 0, polygon_slack<T>);
        }
    });
    CHECK(touching > 500);
    CHECK(within_limit > (std::same_as<T, Fixed> ? 60 : 1200));
    CHECK(by_sat * 100 > within_limit * 97);
}

TEMPLATE_TEST_CASE("a circle is as far from a polygon of any size and scale as brute force finds", "[contact]", float,
                   double) {
    using T = TestType;
    int by_sat = 0;
    for_each_polygon_pair<T>([&](const auto& a, const auto& /*b*/, test::Random& random) {
        const Sphere<2, T> circle{random.vector<2, T>(-0.3, 0.3), T(0.4)};
        const double gap = polygon_gap(a.corners, {glm::dvec2(circle.center)}) - static_cast<double>(circle.radius);
        const auto found = contact(a.shape, circle);
        REQUIRE(found.has_value() == (gap <= 0));
        CHECK_NEAR(found ? -found->depth : distance(circle, a.shape).value, gap, polygon_slack<T>);
        if (found) CHECK_NEAR(polygon_gap(a.corners, {glm::dvec2(found->point_a)}), 0, polygon_slack<T>);
        detail::Separation<2, T> fast;
        by_sat += detail::try_fast_path(detail::proxy_of(a.shape).convex, detail::proxy_of(circle), T(1), fast) ? 1 : 0;
    });
    CHECK(by_sat > 1250);
}

TEMPLATE_TEST_CASE("a hull that is scaled twice, however extremely, is the hull of its scaled corners", "[contact]",
                   float, double) {
    using T = TestType;
    test::Random random(8);
    for (int round = 0; round < 400; ++round) {
        CAPTURE(round);
        const T unit = std::array{T(1), T(0x1p-24), T(0x1p24)}[static_cast<std::size_t>(round % 3)];
        const auto factors = [&] { return math::copysign(random.vector<2, T>(0.6, 1.5), random.vector<2, T>(-1, 1)); };
        const Vec<2, T> first = factors() * unit;
        const Vec<2, T> second = factors();
        std::array<Vec<2, T>, 11> corners;
        for (Vec<2, T>& corner : corners) corner = (random.direction<2, T>() + T(2)) / unit;
        const auto hull = *ConvexHull<2, T>::from_points(corners);
        const Pose<2, T> pose = random.pose<2, T>(1);
        const auto shape = placed(scaled(scaled(std::cref(hull), first), second), pose);
        WorldCorners expected;
        for (const Vec<2, T>& corner : hull.vertices()) expected.emplace_back(pose.to_world(corner * first * second));
        const Sphere<2, T> circle{Vec<2, T>(mean_corner(expected)) + random.vector<2, T>(-1.5, 1.5), T(0.4)};
        const auto found = contact(shape, circle, {.margin = T(9)});
        REQUIRE(found);
        CHECK_NEAR(-found->depth, polygon_gap(expected, {glm::dvec2(circle.center)}) - 0.4, polygon_slack<T>);
    }
}

TEMPLATE_TEST_CASE("a swept polygon of any size and scale stops where it touches", "[sweep]", float, double) {
    using T = TestType;
    int hits = 0;
    for_each_polygon_pair<T>([&](const auto& a, const auto& b, test::Random& /*random*/) {
        if (polygon_gap(a.corners, b.corners) < 0.01) return;
        const Vec<2, T> translation(mean_corner(b.corners) - mean_corner(a.corners));
        const auto hit = sweep(a.shape, translation, b.shape);
        REQUIRE(hit);
        ++hits;
        WorldCorners moved = a.corners;
        for (glm::dvec2& corner : moved) corner += glm::dvec2(translation * hit->t);
        CHECK_NEAR(polygon_gap(moved, b.corners), 0, polygon_slack<T>);
        CHECK(math::dot(hit->normal, translation) <= T(0));
    });
    CHECK(hits > 500);
}

TEMPLATE_TEST_CASE("a box that is stretched along its own axes collides as the box of that size", "[contact]",
                   ALL_SPACES) {
    using T = typename TestType::Scalar;
    constexpr int n = TestType::dimension;
    const Aabb<n, T> unit{TestType::vec(0, -0.5, 0.25), TestType::vec(1, 0.5, 0.75)};
    const auto stretched = scaled(unit, TestType::vec(-2, 0.5, 3));
    const Aabb<n, T> expected{TestType::vec(-2, -0.25, 0.75), TestType::vec(0, 0.25, 2.25)};
    CHECK(detail::proxy_of(stretched).rigid);
    test::Random random(6);
    for (int round = 0; round < 50; ++round) {
        const Obb<n, T> other{expected.center() + random.vector<n, T>(-0.3, 0.3), random.vector<n, T>(0.2, 0.5),
                              random.rotation<n, T>()};
        const auto found = contact(stretched, other);
        const auto erased = contact(scaled(AnyShape<n, T>(unit), stretched.scale), other);
        const auto reference = contact(expected, other);
        REQUIRE((found && erased && reference));
        CHECK((found->depth == reference->depth && erased->depth == reference->depth));
    }
}
