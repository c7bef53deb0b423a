#include <algorithm>
#include <graze/authoring/fit.hpp>
#include <graze/authoring/simplify_hull.hpp>
#include <limits>
#include <numbers>
#include <vector>

#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

// The checks are made in 3D and double, so they are compiled once.
using Cloud = std::vector<Vec3d>;

template <Vector V>
Vec3d widened(const V& v) {
    if constexpr (graze::detail::Vector2<V>) return {Vec2d(v), 0};
    else return Vec3d(v);
}

template <class Points>
Cloud all_widened(const Points& points) {
    Cloud cloud;
    for (const auto& point : points) cloud.push_back(widened(point));
    return cloud;
}

template <class V>
std::vector<V> narrowed(const Cloud& cloud) {
    return std::vector<V>(cloud.begin(), cloud.end());
}

template <class T>
constexpr double precision = std::same_as<T, float>    ? 2e-6
                             : std::same_as<T, double> ? 1e-12
                                                       : 2e-8;

/// Rotated and moved within the first `dimension` axes.
Cloud scattered(Cloud cloud, int dimension, test::Random& random, double scale) {
    const Rotation3d rotation =
        dimension == 2 ? Rotation3d(random.uniform(-3, 3), {0, 0, 1}) : random.rotation<3, double>();
    const Vec3d shift = random.vector<3, double>(-1, 1) * Vec3d(1, 1, dimension - 2);
    for (Vec3d& point : cloud) point = (rotation * point + shift) * scale;
    return cloud;
}

/// By turns: a lump, a lattice with many points on one sphere, a sphere's surface, a flat cloud and a line.
Cloud cloud_of_kind(int kind, std::size_t count, int dimension, test::Random& random) {
    Cloud cloud(count);
    for (Vec3d& point : cloud) {
        point = random.vector<3, double>(-1, 1) * Vec3d(1, kind % 5 == 4 ? 0 : 1, kind % 5 >= 3 ? 0 : dimension - 2);
        if (kind % 5 == 1) point = glm::round(point);
        if (kind % 5 == 2) point = glm::normalize(point);
    }
    return cloud;
}

double reach_from(const Cloud& cloud, const Vec3d& a, const Vec3d& b) {
    double reach = 0;
    for (const Vec3d& point : cloud) {
        const double t = a == b ? 0 : std::clamp(glm::dot(point - a, b - a) / glm::dot(b - a, b - a), 0.0, 1.0);
        reach = std::max(reach, glm::distance(point, a + (b - a) * t));
    }
    return reach;
}

/// The best of the circumcenters of all pairs, triples and quadruples.
double min_radius(const Cloud& cloud) {
    double least = reach_from(cloud, cloud[0], cloud[0]);
    const auto consider = [&](const Vec3d& center) {
        if (math::is_finite(center)) least = std::min(least, reach_from(cloud, center, center));
    };
    const auto half_square = [](const Vec3d& v) { return glm::dot(v, v) / 2; };
    for (std::size_t i = 0; i < cloud.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            const Vec3d u = cloud[j] - cloud[i];
            consider(cloud[i] + u / 2.0);
            for (std::size_t k = 0; k < j; ++k) {
                const Vec3d v = cloud[k] - cloud[i];
                const auto solve = [&](const Vec3d& w, double level) {
                    consider(cloud[i] +
                             Vec3d(half_square(u), half_square(v), level) * glm::inverse(glm::dmat3(u, v, w)));
                };
                solve(glm::cross(u, v), 0);
                for (std::size_t l = 0; l < k; ++l) solve(cloud[l] - cloud[i], half_square(cloud[l] - cloud[i]));
            }
        }
    }
    return least;
}

double reach_along(const Cloud& cloud, const Vec3d& direction) {
    double reach = -1e300;
    for (const Vec3d& point : cloud) reach = std::max(reach, glm::dot(point, direction));
    return reach;
}

double width_along(const Cloud& cloud, const Vec3d& axis) {
    return reach_along(cloud, axis) + reach_along(cloud, -axis);
}

/// The best of the rectangles along any two points.
double min_area(const Cloud& cloud) {
    double least = width_along(cloud, {1, 0, 0}) * width_along(cloud, {0, 1, 0});
    for (const Vec3d& a : cloud) {
        for (const Vec3d& b : cloud) {
            const Vec3d side = math::normalize_or(b - a, Vec3d(1, 0, 0));
            least = std::min(least, width_along(cloud, side) * width_along(cloud, {-side.y, side.x, 0}));
        }
    }
    return least;
}

/// The area or volume of a box, after checking that it holds the cloud.
template <int N, class T>
double checked_size(const Obb<N, T>& box, const Cloud& cloud, double slack) {
    double size = 1;
    for (int i = 0; i < N; ++i) {
        const Vec3d axis = widened(box.rotation.matrix()[i]);
        const double half = double(box.half_extents[i]);
        CHECK(reach_along(cloud, axis) - glm::dot(widened(box.center), axis) <= half + slack);
        CHECK(reach_along(cloud, -axis) + glm::dot(widened(box.center), axis) <= half + slack);
        size *= 2 * half;
    }
    CHECK(double(math::determinant(box.rotation.matrix())) == Approx(1).epsilon(1e-5));
    return size;
}

/// The most and the least by which `a` reaches further than `b`, over many directions.
std::pair<double, double> lead_over(const Cloud& a, const Cloud& b, int dimension) {
    test::Random random(9);
    std::pair<double, double> lead{-1e300, 1e300};
    for (int i = 0; i < 500; ++i) {
        const Vec3d direction = glm::normalize(random.direction<3, double>() * Vec3d(1, 1, dimension - 2));
        const double ahead = reach_along(a, direction) - reach_along(b, direction);
        lead = {std::max(lead.first, ahead), std::min(lead.second, ahead)};
    }
    return lead;
}

}  // namespace

TEMPLATE_TEST_CASE("fitted shapes hold their points, and are as small as brute force finds", "[fit]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    test::Random random(1);
    for (int round = 0; round < 60; ++round) {
        CAPTURE(round);
        const double scale = std::array{0.1, 1.0, 1e5}[std::size_t(round % 3)];
        const auto points = narrowed<typename TestType::Vec>(
            scattered(cloud_of_kind(round, 1 + random.below(14), n, random), n, random, scale));
        const Cloud cloud = all_widened(points);
        const double slack = precision<typename TestType::Scalar> * scale;

        const auto sphere = *fit_sphere(points);
        CHECK(reach_from(cloud, widened(sphere.center), widened(sphere.center)) <= double(sphere.radius) + slack);
        CHECK(double(sphere.radius) <= min_radius(cloud) + slack);

        const double size = checked_size(*fit_box(points), cloud, slack);
        const double aligned =
            width_along(cloud, {1, 0, 0}) * width_along(cloud, {0, 1, 0}) * width_along(cloud, {0, 0, 1});
        CHECK(size <= (n == 2 ? min_area(cloud) : aligned) + 1e-5 * std::pow(scale, n));

        const auto capsule = *fit_capsule(points);
        CHECK(reach_from(cloud, widened(capsule.a), widened(capsule.b)) <= double(capsule.radius) + slack);
        CHECK(double(capsule.radius) <= double(sphere.radius) + slack);
    }
}

TEMPLATE_TEST_CASE("fits find the box or capsule that points came from", "[fit]", ALL_SPACES) {
    using V = typename TestType::Vec;
    constexpr int n = TestType::dimension;
    test::Random random(2);
    for (int round = 0; round < 4; ++round) {
        CAPTURE(round);
        Cloud box = cloud_of_kind(0, 200, n, random);
        for (int i = 0; i < 8; ++i) box.push_back(Vec3d(i & 2, i * 2 & 2, i / 2 & 2) - 1.0);
        for (Vec3d& point : box) point *= Vec3d(3, 1, n == 3 ? 2 : 0);
        box = scattered(box, n, random, 1);
        CHECK(checked_size(*fit_box(narrowed<V>(box)), box, 1e-5) == Approx(n == 3 ? 48 : 12).epsilon(1e-4));

        Cloud capsule_points = cloud_of_kind(2, 400, n, random);
        for (Vec3d& point : capsule_points) point.x += point.x > 0 ? 2 : -2;
        const auto capsule = *fit_capsule(narrowed<V>(scattered(capsule_points, n, random, 1)));
        CHECK(double(capsule.radius) == Approx(1).epsilon(0.01));
        CHECK(double(math::distance(capsule.a, capsule.b)) == Approx(4).epsilon(0.01));
    }
}

TEMPLATE_TEST_CASE("order and repeats make no difference to a fit", "[fit]", ALL_SPACES) {
    test::Random random(3);
    const auto clean = narrowed<typename TestType::Vec>(cloud_of_kind(0, 30, TestType::dimension, random));
    std::vector untidy(clean.rbegin(), clean.rend());
    untidy.insert(untidy.end(), clean.begin(), clean.begin() + 9);
    CHECK(fit_sphere(untidy)->center == fit_sphere(clean)->center);
    CHECK(fit_box(untidy)->half_extents == fit_box(clean)->half_extents);
    CHECK(fit_capsule(untidy)->a == fit_capsule(clean)->a);
}

TEST_CASE("fits refuse bad points", "[fit]") {
    CHECK(fit_sphere(std::vector<Vec3f>()).error().code() == ErrorCode::EmptyInput);
    const std::vector<Vec3f> points{{0, 0, 0}, {0, std::numeric_limits<float>::quiet_NaN(), 0}};
    CHECK(fit_box(points).error().message() == "point 1 is NaN or infinite");
    CHECK(fit_capsule(std::vector<Vec2x>{{2e6_fx, 0_fx}}).error().code() == ErrorCode::OutOfRange);
}

TEMPLATE_TEST_CASE("a simplified hull keeps to its budget, inside or around the original", "[simplify]", ALL_SPACES) {
    constexpr int n = TestType::dimension;
    using Hull = ConvexHull<n, typename TestType::Scalar>;
    test::Random random(4);
    for (const int rank : {2, n}) {
        const Hull hull = *Hull::from_points(
            narrowed<typename TestType::Vec>(scattered(cloud_of_kind(2, 600, rank, random), n, random, 1)));
        const Cloud original = all_widened(hull.vertices());
        for (const std::size_t budget : {4U, 9U, 40U}) {
            CAPTURE(rank, budget);
            const Cloud inner = all_widened(simplify_hull(hull, budget)->vertices());
            CHECK(inner.size() == budget);
            CHECK(std::ranges::all_of(inner, [&](const Vec3d& v) { return std::ranges::count(original, v) == 1; }));
            // Taking the furthest point is within twice the best spacing, and so four times the best error.
            const double count = double(budget);
            const double best = rank == 2 ? 1 - std::cos(std::numbers::pi / count) : 2.42 / count;
            CHECK(lead_over(original, inner, n).first <= 4 * best);

            const Cloud outer = all_widened(simplify_hull(hull, budget, {.enclose = true})->vertices());
            CHECK(outer.size() <= budget);
            CHECK(lead_over(outer, original, n).second >= -10 * precision<typename TestType::Scalar>);
            if (budget == 40) CHECK(lead_over(outer, original, n).first <= 8 * best);
        }
        CHECK(simplify_hull(hull, 600)->vertices().data() == hull.vertices().data());
        CHECK(simplify_hull(hull, 0).error().code() == ErrorCode::BadArgument);
        CHECK_FALSE(simplify_hull(hull, 2));
    }
}
