#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <graze/deformable/rigid_impacts.hpp>
#include <graze/graze.hpp>
#include <graze/spaces/wrapped/wrapped_world.hpp>
#include <vector>

#include "deformable/models.hpp"
#include "support/catch.hpp"
#include "support/near.hpp"
#include "support/spaces.hpp"

using namespace graze;
using test::Facet;
using test::moved_by;
using test::patch;
using test::Surface;

namespace {

template <class T>
std::optional<DeformableHit<3, T>> impact_of(const DeformableMesh<3, T>& cloth, const auto&... target) {
    std::optional<DeformableHit<3, T>> first;
    const auto keep = [&](const DeformableHit<3, T>& hit) {
        CHECK(!first);
        first = hit;
    };
    if constexpr (sizeof...(target) == 1) for_each_impact(cloth, target..., keep);
    else *for_each_impact(cloth, target..., keep);
    return first;
}

/// A triangle and a shape that both move, in double.
struct Encounter {
    Facet from;
    Facet to;
    Vec3d start;
    Vec3d end;
    glm::dquat attitude;
    Vec3d axis;
    double angle;

    static Encounter draw(test::Random& random, double angle, double size) {
        const Vec3d place = random.direction<3, double>() * 2.5;
        return {test::random_facet(random, place, size),
                test::random_facet(random, place * -random.uniform(0, 3) + random.vector<3, double>(-1, 1), size),
                random.vector<3, double>(-0.2, 0.2),
                random.vector<3, double>(-0.5, 0.5),
                glm::angleAxis(random.uniform(0, 3), random.direction<3, double>()),
                random.direction<3, double>(),
                angle};
    }

    [[nodiscard]] glm::dquat attitude_at(double t) const { return glm::angleAxis(angle * t, axis) * attitude; }

    template <class T>
    [[nodiscard]] Pose<3, T> pose_at(double t) const {
        const glm::dmat3 axes = glm::mat3_cast(attitude_at(t));
        using V = Vec<3, T>;
        return {V(mix(start, end, t)), Rotation<3, T>::from_matrix(Mat<3, T>(V(axes[0]), V(axes[1]), V(axes[2])))};
    }

    [[nodiscard]] Vec3d seen_at(double t, const Vec3d& point) const {
        return inverse(attitude_at(t)) * (point - mix(start, end, t));
    }

    [[nodiscard]] Facet seen_at(double t) const {
        const auto corner = [&](std::size_t i) { return seen_at(t, mix(from[i], to[i], t)); };
        return {corner(0), corner(1), corner(2)};
    }

    /// No point of the triangle is faster in the shape's frame.
    [[nodiscard]] double top_speed() const {
        double top = 0;
        for (std::size_t i = 0; i < 3; ++i) {
            const Vec3d first = from[i] - start;
            const Vec3d last = to[i] - end;
            top = std::max(top, distance(first, last) + angle * std::max(length(first), length(last)));
        }
        return top;
    }
};

}  // namespace

TEMPLATE_TEST_CASE("cloth misses no impact on a shape that moves and rotates", "[deformable]", ALL_SCALARS) {
    using T = TestType;
    using V = Vec<3, T>;
    struct Target {
        AnyShape<3, T> shape;
        Surface core;  ///< The shape is all that is within `radius` of this.
        double radius = 0;
    };
    const Surface blade{{{-1.5, 0, 0}, {1.5, 0, 0}, {0, 0.3, 0}, {0, 0.1, 0.01}}, {0, 1, 2, 0, 1, 3, 0, 2, 3, 1, 2, 3}};
    const Surface rod{{{-1.5, 0, 0}, {1, 0, 0}}, {0, 1, 1}};
    const Surface sheet = Surface::ground(3, [](double x, double z) { return 0.3 * x * z; });
    const std::vector<Target> targets{
        {Sphere<3, T>{V(Vec3d(0.5, 0, 0)), T(0.5)}, {{{0.5, 0, 0}}, {0, 0, 0}}, 0.5},
        {Capsule<3, T>{V(rod.vertices[0]), V(rod.vertices[1]), T(0.001)}, rod, 0.001},
        {*ConvexHull<3, T>::from_points(blade.vertices), blade},
        {sheet.mesh<T>(), sheet},
        {*Compound<3, T>::from_children({{rounded(blade.mesh<T>(), T(0.05))}}), blade, 0.05}};
    const double rounding = test::rounding<T>(2e-4);
    test::Random random(1);
    int hits = 0;
    int misses = 0;
    for (std::size_t round = 0; round < 60; ++round) {
        const Target& target = targets[round % targets.size()];
        const Encounter encounter =
            Encounter::draw(random, std::array{0.0, 0.3, 3.0}[round % 3], round % 4 == 0 ? 0.01 : 0.4);
        const auto gap_at = [&](double t) {
            return target.core.distance_to(encounter.seen_at(t), 100) - target.radius;
        };
        std::optional<DeformableHit<3, T>> hit;
        *for_each_impact(patch<T>(encounter.from, encounter.to, 0.5), target.shape, encounter.pose_at<T>(0),
                         encounter.pose_at<T>(1), [&](const DeformableHit<3, T>& found) { hit = found; });
        CAPTURE(round);
        // Each step is too short to close the gap, but for the last 1/100 before the impact.
        const double end = hit ? double(hit->t) : 1;
        double least = 1;
        for (double t = 0; t < end;) {
            const double gap = gap_at(t);
            least = std::min(least, gap);
            t += std::max(gap, 0.01) / encounter.top_speed();
        }
        CHECK(least > 0);
        ++(hit ? hits : misses);
        if (!hit) continue;
        CHECK(hit->converged);
        const double gap = gap_at(end);
        CHECK((gap <= rounding && (gap > 0 || end == 0)));
        const Facet there = encounter.seen_at(end);
        const Vec3d on_cloth = glm::dmat3(there[0], there[1], there[2]) * Vec3d(hit->barycentric_a);
        if (end > 0) CHECK_NEAR(encounter.seen_at(end, Vec3d(hit->point)), on_cloth, 2 * rounding);
    }
    CHECK(std::min(hits, misses) >= 12);
}

TEMPLATE_TEST_CASE("a blade that is clear at both ends of its swing hits cloth in a world", "[deformable]",
                   ALL_SCALARS) {
    using T = TestType;
    using V = Vec<3, T>;
    const auto judge = [](auto world, const Vec3d& place) {
        const ColliderId blade = *world.add(Segment<3, T>{{}, V(Vec3d(2, 0, 0))}, {.user = 7, .material = 3});
        *world.add(HalfSpace<3, T>{V(Vec3d(0, 0, 1)), T(-1)}, {.motion = Motion::Static});
        world.update();
        world.set_pose(blade, {.rotation = Rotation<3, T>(T(2), V(Vec3d(0, 0, 1)))});
        world.update();
        const auto cloth = patch<T>(moved_by({{{1, 1, -0.1}, {1, 1, 0.1}, {1, 1.2, 0}}}, place), 0.01);
        const DeformableHit<3, T> hit = impact_of(cloth, world).value();
        CHECK((hit.collider == blade && hit.user == 7 && hit.material == 3 && hit.part_a == 0));
        CHECK_NEAR(hit.t, std::numbers::pi / 8, test::rounding<T>(1e-4));
        CHECK_NEAR(hit.point, Vec3d(1, 1, 0) + place, test::rounding<T>(1e-4));
        CHECK_NEAR(hit.normal, normalize(Vec3d(-1, 1, 0)), 1e-3);
        for (int substep = 0; substep < 4; ++substep) {
            double t = -1;
            *for_each_impact(cloth, world, {.substep = substep, .substep_count = 4},
                             [&](const auto& found) { t = double(found.t); });
            CHECK_NEAR(t, substep == 1 ? std::numbers::pi / 2 - 1 : -1, test::rounding<T>(4e-4));
        }
        CHECK(*for_each_impact(cloth, world, {}, [](const auto& /*hit*/) {}, {.ignore = blade}) == 0);
        world.update();
        CHECK(!impact_of(cloth, world));
    };
    judge(World<3, T>(), {0, 0, 0});
    judge(WrappedWorld<3, T>(*Wrapping<3, T>::from_periods(V(Vec3d(10, 10, 0)))), {10, -10, 0});
}

TEMPLATE_TEST_CASE("cloth that slides close over a surface has no impact until it touches", "[deformable]",
                   ALL_SCALARS) {
    using T = TestType;
    using V = Vec<3, T>;
    const Surface ground = Surface::ground(9, [](double /*x*/, double /*z*/) { return 0; });
    const Facet from{{{-0.9, 1e-4, 0}, {-0.8, 1e-4, 0}, {-0.9, 1e-4, 0.1}}};
    const auto glider = patch<T>(from, moved_by(from, {1.5, 0, 0.3}), 0);
    const Pose<3, T> turned{.rotation = Rotation<3, T>(T(3), V(Vec3d(0, 1, 0)))};
    CHECK(!impact_of(glider, ground.mesh<T>(), Pose<3, T>{}, turned));
    CHECK(!impact_of(glider, HalfSpace<3, T>{V(Vec3d(0, 1, 0)), T(0)}, Pose<3, T>{}, turned));

    // It rocks by 90 degrees, 1 mm over a ball at the nearest.
    const auto tilted = [](double slope) { return Facet{{{-1, -slope, -1}, {1, slope, -1}, {0, 0, 1}}}; };
    CHECK(!impact_of(patch<T>(tilted(-1), tilted(1), 0), Sphere<3, T>{V(Vec3d(0, -0.011 * std::sqrt(2), 0)), T(0.01)}));

    const auto diver = patch<T>(from, moved_by(from, {0, -4e-4, 0}), 0);
    const auto riser = patch<T>(moved_by(from, {0, -4e-4, 0}), from, 0);
    const Mesh<3, T> one_sided = ground.mesh<T>({.one_sided = true});
    CHECK_NEAR(impact_of(diver, one_sided).value().t, 0.25, test::rounding<T>(0.02));
    CHECK(!impact_of(riser, one_sided));
    CHECK(impact_of(riser, ground.mesh<T>()).value().back_face);
    CHECK(impact_of(diver, Sphere<3, T>{.radius = T(2)}).value().started_inside);
}
