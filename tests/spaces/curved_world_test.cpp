#include <graze/spaces/curved/bounce.hpp>
#include <graze/spaces/curved/curved_world.hpp>
#include <limits>
#include <map>
#include <set>

#include "support/catch.hpp"
#include "support/near.hpp"
#include "trigonometry.hpp"

using namespace graze;
using test::Place;
using test::Real;

namespace {

template <class S>
using WorldOn = CurvedWorld<S::curvature, typename S::Scalar>;

template <class S>
typename S::Pose pose_within(test::Random& random, double out) {
    return typename S::Pose{S::at(random.uniform(0, out), random.uniform(0, 6.3))}.turned(
        random.uniform<typename S::Scalar>(0, 6));
}

}  // namespace

TEMPLATE_TEST_CASE("a curved world has the pairs of trigonometry, and an End for each Begin", "[curved]",
                   ALL_SURFACES) {
    using S = TestType;
    using T = typename S::Scalar;
    using Pair = std::pair<ColliderId, ColliderId>;
    test::Random random(1);
    WorldOn<S> world;
    std::map<ColliderId, double> radii;
    const auto options = [&] {
        return typename WorldOn<S>::Options{.pose = pose_within<S>(random, S::is_sphere ? 3.14 : 1.5),
                                            .motion = random.chance(0.3) ? Motion::Static : Motion::Moving,
                                            .sensor = random.chance(0.2),
                                            .user = 7,
                                            .layers = 1 + random.below(3),
                                            .mask = 1 + random.below(3),
                                            .body = random.below(4),
                                            .margin = T(random.chance(0.2) ? 0.125 : 0),
                                            .enabled = random.chance(0.9)};
    };
    std::map<Pair, bool> begun;
    std::size_t ends = 0;
    for (int frame = 0; frame < 25; ++frame) {
        for (auto next = radii.begin(); next != radii.end();) {
            const ColliderId id = next++->first;
            if (random.chance(0.2)) CHECK(world.set_pose(id, options().pose));
            else if (random.chance(0.1)) CHECK(world.set_options(id, options()));
            else if (random.chance(0.1)) CHECK((world.remove(id) && radii.erase(id) == 1 && !world.remove(id)));
        }
        while (radii.size() < 24) {
            const auto radius = random.uniform<T>(0.1, 0.6);
            radii[*world.add(typename S::Disc{.radius = radius}, options())] = double(radius);
        }
        world.update();

        std::map<Pair, bool> expected;
        for (const auto& [a, radius_a] : radii) {
            for (const auto& [b, radius_b] : radii) {
                const auto& one = world.options(a);
                const auto& other = world.options(b);
                const Real gap =
                    S::distance(S::place(one.pose.position), S::place(other.pose.position)) - radius_a - radius_b;
                if (a < b && one.enabled && other.enabled && (one.layers & other.mask) != 0 &&
                    (other.layers & one.mask) != 0 && (one.body == 0 || one.body != other.body) &&
                    (one.motion == Motion::Moving || other.motion == Motion::Moving) &&
                    gap <= double(std::max(one.margin, other.margin)))
                    expected[{a, b}] = one.sensor || other.sensor;
            }
        }
        for (const ContactEvent& event : world.events()) {
            if (event.kind == EventKind::Begin) CHECK(begun.emplace(Pair(event.a, event.b), event.sensor).second);
            else CHECK((begun.erase({event.a, event.b}) == 1 && event.user_b == 7 && ++ends > 0));
        }
        CHECK(begun == expected);
        for (const CurvedContact<T>& touch : world.contacts()) {
            const Real apart =
                S::distance(S::place(world.pose(touch.a).position), S::place(world.pose(touch.b).position));
            CHECK_NEAR(touch.depth, radii[touch.a] + radii[touch.b] - apart, S::allowed(2) * 8);
            CHECK((!expected.at({touch.a, touch.b}) && expected.erase({touch.a, touch.b}) == 1));
        }
        CHECK(std::ranges::all_of(expected, [](const auto& pair) { return pair.second; }));
    }
    CHECK(ends > 50);
}

TEMPLATE_TEST_CASE("a curved world's queries find what a loop over its shapes does", "[curved]", ALL_SURFACES) {
    using S = TestType;
    using T = typename S::Scalar;
    test::Random random(2);
    const double range = S::is_sphere ? 3.14 : double(S::Space::max_distance) - 0.4;
    WorldOn<S> world;
    std::vector<ColliderId> ids;
    for (int i = 0; i < 30; ++i) {
        const std::array<CurvedAnyShape<S::curvature, T>, 3> shapes{
            typename S::Disc{.radius = T(i == 0 ? 1 : 0.2)},
            typename S::Capsule{.b = S::at(0.3L, 0), .radius = T(0.05)},
            *S::Polygon::from_outline({S::at(0.3L, 0), S::at(0.3L, 2), S::at(0.3L, 4)})};
        ids.push_back(*world.add(shapes[random.below(3) * std::size_t{i > 0}],
                                 {.pose = pose_within<S>(random, i % 2 == 0 ? range : 2)}));
    }
    const auto with_shape = [&](ColliderId id, const auto& use) {
        return std::visit([&](const auto& shape) { return use(placed(shape, world.pose(id))); }, world.shape(id));
    };
    int hits = 0;
    for (int i = 0; i < 40; ++i) {
        CAPTURE(i);
        const auto from = pose_within<S>(random, 2);
        const auto towards = S::Space::difference(from.position, world.pose(ids[random.below(30)]).position);
        const typename S::Ray ray{from.position, i % 2 == 0 ? towards : from.to_world({T(3), T(0), T(0)})};
        const typename S::Disc disc{from.position, T(0.1)};
        T first_ray = unbounded<T>;
        T first_sweep = unbounded<T>;
        std::vector<ColliderId> touching;
        for (const ColliderId id : ids) {
            with_shape(id, [&](const auto& shape) {
                if (const auto hit = raycast(ray, shape)) first_ray = std::min(first_ray, hit->t);
                if (const auto hit = sweep(disc, ray.direction, shape)) first_sweep = std::min(first_sweep, hit->t);
                if (overlaps(disc, shape)) touching.push_back(id);
            });
        }
        const auto seen = world.raycast(ray);
        const auto blocked = world.sweep(disc, ray.direction);
        CHECK((seen ? seen->t : unbounded<T>) == first_ray);
        CHECK((blocked ? blocked->t : unbounded<T>) == first_sweep);
        std::vector<ColliderId> found;
        world.for_each_overlap(disc, [&](ColliderId id) { found.push_back(id); });
        CHECK(found == touching);
        if (!seen) continue;
        ++hits;
        const auto next = world.raycast(ray, {.ignore = seen->collider});
        CHECK((!next || next->collider != seen->collider));
    }
    CHECK(hits >= 20);
}

TEMPLATE_TEST_CASE("friction on a curved surface obeys Coulomb's law", "[curved]", ALL_SURFACES) {
    using S = TestType;
    using T = typename S::Scalar;
    using Space = typename S::Space;
    const typename S::Pose at = typename S::Pose{S::at(0.8L, 1)}.turned(T(0.3));
    const typename S::Disc puck{at.position, T(0.1)};
    const typename S::Disc post{at.advanced(at.to_world({T(0.25), T(0), T(0)})).position, T(0.2)};
    // It comes at 1 along the normal and 2 across it, and the normal impulse is 1.5.
    for (const auto& [friction, across] : {std::pair(0.0, 2.0), {0.5, 1.25}, {3.0, 0.0}}) {
        CurvedBody<S::curvature, T> a{at.position, at.to_world({T(1), T(2), T(0)}), T(1)};
        CurvedBody<S::curvature, T> b{post.center};
        CHECK_NEAR(*bounce(a, b, *contact(puck, post), {.restitution = T(0.5), .friction = T(friction)}), 1.5, 1e-4);
        CHECK_NEAR(at.to_local(a.velocity), Vec3d(-0.5, across, 0), 1e-4);
        CHECK(Space::length(b.position, b.velocity) == T(0));
    }
}

TEST_CASE("a curved world refuses bad input by name, and stays as it was", "[curved]") {
    HyperbolicWorld2f world;
    const HyperbolicDisc2f disc{.radius = 0.1F};
    const HyperbolicPose2f rim = HyperbolicPose2f{}.advanced({6.9F, 0, 0});
    CHECK(world.add(HyperbolicDisc2f{.radius = -1}).error().message() == "the radius is negative");
    CHECK(world.add(disc, {.margin = -1}).error().message() == "the margin is not from 0 to max_radius");
    CHECK(world.add(disc, {.pose = {Vec3f(std::numeric_limits<float>::quiet_NaN())}}).error().code() ==
          ErrorCode::OutOfRange);
    CHECK(world.add(HyperbolicCapsule2f{.b = HyperbolicSpace2f::advance({0, 0, 1}, {1, 0, 0})}, {.pose = rim})
              .error()
              .message() == "point 1 is further from the origin than max_distance");
    const ColliderId id = *world.add(disc, {.pose = rim});
    CHECK_FALSE(world.set_pose(id, rim.advanced(rim.heading)));
    CHECK((world.size() == 1 && world.pose(id).position == rim.position));
    CHECK(world.raycast({.direction = {1, 0, 0}}).value_or(WorldHit3f{}).collider == id);
    CHECK_FALSE(world.raycast({.origin = Vec3f(0), .direction = {1, 0, 0}}));
}
