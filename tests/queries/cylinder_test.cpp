// The analytic tests of cylinders, against a search over directions that shares no code with them.

#include <algorithm>
#include <cmath>
#include <graze/graze.hpp>
#include <numbers>
#include <vector>

#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

using namespace graze;

namespace {

enum class BodyKind : std::uint8_t { Sphere, Capsule, Triangle, Box, Cylinder };

/// A shape about its own origin, with its axis along z. A triangle is half of the rectangle of `size`.
struct Body {
    BodyKind kind;
    Vec3d size;
    Pose3d pose{};

    /// How far it reaches along a unit direction.
    [[nodiscard]] double reach(const Vec3d& direction) const {
        const Vec3d d = pose.rotation.unrotate(direction);
        const Vec3d along = d * size;
        const double center = glm::dot(pose.position, direction);
        switch (kind) {
            case BodyKind::Sphere: return center + size.x;
            case BodyKind::Capsule: return center + size.x + std::abs(along.z);
            case BodyKind::Triangle: return center + std::max(-along.x - along.y, std::abs(along.x - along.y));
            case BodyKind::Box: return center + std::abs(along.x) + std::abs(along.y) + std::abs(along.z);
            default: return center + size.x * std::hypot(d.x, d.y) + std::abs(along.z);
        }
    }

    /// How far a point is outside it, at least.
    [[nodiscard]] double excess(const Vec3d& point) const {
        const Vec3d p = pose.to_local(point);
        const Vec3d past = glm::abs(p) - size;
        switch (kind) {
            case BodyKind::Sphere: return glm::length(p) - size.x;
            case BodyKind::Capsule: return std::hypot(p.x, p.y, std::max(past.z, 0.0)) - size.x;
            case BodyKind::Triangle:
                return std::max(
                    {std::abs(p.z), past.x, past.y, (p.x * size.y + p.y * size.x) / std::hypot(size.x, size.y)});
            case BodyKind::Box: return std::max({past.x, past.y, past.z});
            default: return std::max(std::hypot(p.x, p.y) - size.x, past.z);
        }
    }

    template <class T>
    [[nodiscard]] AnyShape<3, T> shape() const {
        const auto at = [&](double x, double y, double z) { return Vec<3, T>(pose.to_world(size * Vec3d(x, y, z))); };
        const auto radius = static_cast<T>(size.x);
        switch (kind) {
            case BodyKind::Sphere: return Sphere<3, T>{at(0, 0, 0), radius};
            case BodyKind::Capsule: return Capsule<3, T>{at(0, 0, -1), at(0, 0, 1), radius};
            case BodyKind::Triangle: return Triangle<3, T>{at(-1, -1, 0), at(1, -1, 0), at(-1, 1, 0)};
            case BodyKind::Box:
                return Obb<3, T>{at(0, 0, 0), Vec<3, T>(size),
                                 Rotation<3, T>::from_angular(Vec<3, T>(pose.rotation.angular()))};
            default: return Cylinder<3, T>{at(0, 0, -1), at(0, 0, 1), radius};
        }
    }
};

double gap_between(const Body& a, const Body& b, const Vec3d& axis) { return -a.reach(axis) - b.reach(-axis); }

struct FoundAxis {
    Vec3d axis{};
    double gap = -1e9;
};

/// The widest gap that climbing from random axes finds. The signed distance is no less.
FoundAxis search_axes(const Body& a, const Body& b, test::Random& random) {
    FoundAxis best;
    for (int start = 0; start < 4; ++start) {
        FoundAxis own;
        for (double step = 4; step > 1e-7; step *= 0.96) {
            const Vec3d axis = glm::normalize(own.axis + random.direction<3, double>() * step);
            if (const double gap = gap_between(a, b, axis); gap > own.gap) own = {axis, gap};
        }
        if (own.gap > best.gap) best = own;
    }
    return best;
}

/// Near or in `a`. Two in three stand or lie square to it, of which half are then tilted a little.
Body neighbor_of(const Body& a, BodyKind kind, int round, test::Random& random) {
    Body b{kind, round % 5 == 0 ? a.size : random.vector<3, double>(0.1, 0.7)};
    Rotation3d rotation = random.rotation<3, double>();
    if (round % 3 != 0) {
        const double tilt = round % 3 == 1 ? 0 : std::pow(10.0, random.uniform(-6, -1));
        rotation = Rotation3d(tilt, random.direction<3, double>()) * Rotation3d(round * 0.7, Vec3d(0, 0, 1)) *
                   Rotation3d(round % 2 * std::numbers::pi / 2, Vec3d(1, 0, 0));
    }
    b.pose = a.pose * Pose3d{random.direction<3, double>() * random.uniform(0, 1.2), rotation};
    if (round % 4 == 0) return b;
    const FoundAxis found = search_axes(a, b, random);
    b.pose.position += found.axis * (random.uniform(-0.03, 0.01) - found.gap);
    return b;
}

}  // namespace

TEMPLATE_TEST_CASE("no axis separates a cylinder and its neighbor more than their contact's", "[cylinder]",
                   test::Space3f, test::Space3d) {
    using T = typename TestType::Scalar;
    const double allowed = test::rounding<T>(5e-6);
    constexpr int rounds = 300;
    test::Random random(17);
    for (const BodyKind kind :
         {BodyKind::Sphere, BodyKind::Capsule, BodyKind::Triangle, BodyKind::Box, BodyKind::Cylinder}) {
        int answered = 0;
        int declined = 0;
        for (int round = 0; round < rounds; ++round) {
            CAPTURE(kind, round);
            const Body a{BodyKind::Cylinder, random.vector<3, double>(0.2, 0.7), random.pose<3, double>(1)};
            const Body b = neighbor_of(a, kind, round, random);
            detail::Separation<3, T> found;
            if (!detail::try_fast_path(detail::proxy_of(a.shape<T>()).convex, detail::proxy_of(b.shape<T>()).convex,
                                       T(9), found)) {
                // Cylinders that are deep in each other are left to EPA.
                const bool is_deep = kind == BodyKind::Cylinder && -found.distance > std::min(a.size.x, b.size.x) / 8;
                declined += is_deep ? 0 : 1;
                continue;
            }
            ++answered;
            CHECK_NEAR(found.distance, gap_between(a, b, Vec3d(found.normal)), allowed);
            CHECK(search_axes(a, b, random).gap <= found.distance + allowed);
            CHECK(a.excess(Vec3d(found.point_a)) <= allowed);
            CHECK(b.excess(Vec3d(found.point_b)) <= allowed);
            CHECK_NEAR(found.point_b - found.point_a, found.normal * found.distance, allowed);
        }
        CHECK(answered >= rounds * 2 / 3);
        CHECK(declined <= rounds / 50);
    }
}

TEMPLATE_TEST_CASE("a cylinder at rest has its exact depth and normal", "[cylinder]", SOLID_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    using Any = AnyShape<3, T>;
    constexpr double depth = 1.0 / 64;
    // The top of each is at y = 0, and holds the origin.
    const std::vector<Any> grounds{Aabb<3, T>{S::vec(-2, -1, -2), S::vec(2, 0, 2)},
                                   Aabb<3, T>{S::vec(-0.1, -1, -0.1), S::vec(0.1, 0, 0.1)},
                                   Triangle<3, T>{S::vec(-0.1, 0, -0.1), S::vec(-0.1, 0, 3), S::vec(3, 0, -0.1)},
                                   Cylinder<3, T>{S::vec(0, -1), S::vec(0, 0), T(0.5)},
                                   Cylinder<3, T>{S::vec(0, -0.5, -1), S::vec(0, -0.5, 1), T(0.5)},
                                   Cylinder<3, T>{S::vec(-1, -0.5), S::vec(1, -0.5), T(0.5)},
                                   Capsule<3, T>{S::vec(-1, -0.5), S::vec(1, -0.5), T(0.5)},
                                   Sphere<3, T>{S::vec(0, -0.5), T(0.5)}};
    for (const double x : {0.0, 0.25, -0.375}) {
        const Any standing = Cylinder<3, T>{S::vec(x, -depth), S::vec(x, 1), T(0.5)};
        const Any lying = Cylinder<3, T>{S::vec(x - 0.5, 0.5 - depth), S::vec(x + 0.5, 0.5 - depth), T(0.5)};
        for (std::size_t i = 0; i < grounds.size() * 2; ++i) {
            CAPTURE(x, i);
            const Any& body = i % 2 == 0 ? standing : lying;
            const auto found = manifold(grounds[i / 2], body);
            REQUIRE_FALSE(found.empty());
            // `Fixed` finds most of these by EPA, which only converges on the normal of a round side.
            CHECK_NEAR(found.normal, S::vec(0, 1), (std::same_as<T, Fixed> ? 1e-3 : test::rounding<T>(2e-7)));
            CHECK_NEAR(found.deepest().depth, depth, test::rounding<T>(1e-6));
            CHECK_NEAR(contact(body, grounds[i / 2])->depth, depth, test::rounding<T>(1e-6));
        }
    }
}

TEMPLATE_TEST_CASE("a sphere leaves a cylinder by its cap, side or rim", "[cylinder]", SOLID_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    const Cylinder<3, T> cylinder{S::vec(0, -2), S::vec(0, 2), T(1)};
    const auto check = [&](const auto& center, double depth, const auto& normal) {
        const auto found = contact(cylinder, Sphere<3, T>{center, T(1)});
        REQUIRE(found);
        CHECK_NEAR(found->depth, depth, test::rounding<T>(1e-6));
        CHECK_NEAR(found->normal, normal, test::rounding<T>(1e-6));
    };
    check(S::vec(0, 2.5), 0.5, S::vec(0, 1));
    check(S::vec(0.5, -1.75), 1.25, S::vec(0, -1));
    check(S::vec(0.3, 1, 0.4), 1.5, S::vec(0.6, 0, 0.8));
    check(S::vec(0, -2.4, 1.3), 0.5, S::vec(0, -0.8, 0.6));
    const auto on_axis = contact(cylinder, Sphere<3, T>{{}, T(1)});
    REQUIRE(on_axis);
    CHECK_NEAR(on_axis->depth, 2, test::rounding<T>(1e-6));
    CHECK_NEAR(on_axis->normal.y, 0, 0);
}

TEMPLATE_TEST_CASE("collapsed and stretched cylinders keep their depths", "[cylinder]", SOLID_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    using Any = AnyShape<3, T>;
    const Cylinder<3, T> unit{S::vec(0, -1), S::vec(0, 1), T(1)};
    const Any box = Aabb<3, T>{S::vec(-4, -4, -4), S::vec(4, 0.125, 4)};
    const Any drum = Cylinder<3, T>{S::vec(0, -4), S::vec(0, 0.125), T(4)};
    for (const Any& ground : {box, drum}) {
        const auto depth_of = [&](const Any& shape) { return contact(ground, shape).value().depth; };
        CHECK_NEAR(depth_of(Cylinder<3, T>{{}, {}, T(1)}), 0.125, test::rounding<T>(1e-5));
        CHECK_NEAR(depth_of(Cylinder<3, T>{{}, S::vec(1, 1), T(0)}), 0.125, test::rounding<T>(1e-5));
        CHECK_NEAR(depth_of(Cylinder<3, T>{}), 0.125, test::rounding<T>(1e-5));
        CHECK_NEAR(depth_of(scaled(unit, T(-0.5))), 0.625, test::rounding<T>(1e-5));
        CHECK_NEAR(depth_of(scaled(unit, S::vec(1, 0.25, 2))), 0.375, test::rounding<T>(1e-5));
        CHECK_NEAR(depth_of(rounded(unit, T(0.25))), 1.375, test::rounding<T>(1e-5));
    }
}

TEMPLATE_TEST_CASE("barrels that lie along each other a little askew meet at both ends", "[cylinder]", SOLID_SPACES) {
    using S = TestType;
    using T = typename S::Scalar;
    const Cylinder<3, T> lower{S::vec(0, 0, -0.5), S::vec(0, 0, 0.5), T(0.3)};
    for (const double stray : {0.0, 0.001, 0.01, 0.03}) {
        for (const double radius : {0.3, 0.1}) {
            const double height = 0.3 + radius - 0.01;
            const auto ends = std::array{S::vec(-stray, height, -0.4), S::vec(stray, height, 0.4)};
            for (const auto& found : {manifold(lower, Cylinder<3, T>{ends[0], ends[1], T(radius)}),
                                      manifold(lower, Capsule<3, T>{ends[0], ends[1], T(radius)})}) {
                // Seen along the axes, they are two circles that lie `stray` aside.
                const double depth = std::sqrt((0.3 + radius) * (0.3 + radius) - stray * stray) - height;
                CAPTURE(stray, radius);
                for (const double end : {-0.4, 0.4}) {
                    CHECK(std::any_of(found.points.begin(), found.points.end(), [&](const auto& point) {
                        return std::abs(static_cast<double>(point.point.z) - end) < 0.01 &&
                               std::abs(static_cast<double>(point.depth) - depth) < 1e-4;
                    }));
                }
                CHECK_NEAR(found.deepest().depth, 0.01, 1e-4);
            }
        }
    }
}
