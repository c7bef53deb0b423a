// Wrapped worlds, curved shapes and portals, each against its plain counterpart in the same run.

#include <benchmark/benchmark.h>

#include <chrono>
#include <graze/graze.hpp>
#include <graze/spaces/spaces.hpp>
#include <vector>

#include "support/random.hpp"

namespace {

using namespace graze;

/// Runs the two in turn, so that a busy machine slows both. Each does `count` things.
void against_plain(benchmark::State& state, std::size_t count, const auto& ours, const auto& plain) {
    using Clock = std::chrono::steady_clock;
    std::chrono::duration<double> own{};
    std::chrono::duration<double> other{};
    while (state.KeepRunning()) {
        const auto start = Clock::now();
        for (std::size_t i = 0; i < count; ++i) benchmark::DoNotOptimize(ours(i));
        const auto middle = Clock::now();
        for (std::size_t i = 0; i < count; ++i) benchmark::DoNotOptimize(plain(i));
        own += middle - start;
        other += Clock::now() - middle;
    }
    const double total = static_cast<double>(state.iterations()) * static_cast<double>(count);
    state.counters["us"] = own.count() / total * 1e6;
    state.counters["times_plain"] = own / other;
}

/// 10,000 balls and boxes about a unit across in a cube of 40, which wraps on so many axes, and the same without.
struct Crowd {
    explicit Crowd(std::int64_t axes) : wrapped(*Wrapping3f::from_periods({40, axes > 1 ? 40 : 0, axes > 2 ? 40 : 0})) {
        for (int i = 0; i < 10000; ++i) {
            const AnyShape3f shape =
                i % 2 == 0 ? AnyShape3f(Sphere3f{.radius = 0.5F}) : AnyShape3f(Aabb3f{Vec3f(-0.4F), Vec3f(0.4F)});
            poses.push_back(random.pose<3, float>(20));
            poses.back().position += 20;
            sways.push_back(random.vector<3, float>(-0.5, 0.5));
            wrapped_ids.push_back(*wrapped.add(shape, {.pose = poses.back()}));
            plain_ids.push_back(*plain.add(shape, {.pose = poses.back()}));
            if (i < 1000) rays.push_back({random.vector<3, float>(0, 40), random.direction<3, float>(), 10});
        }
        wrapped.update();
        plain.update();
    }

    std::size_t step(auto& world, const std::vector<ColliderId>& ids, float time) const {
        const float phase = math::sin(time);
        for (std::size_t i = 0; i < ids.size(); ++i)
            world.set_pose(ids[i], {poses[i].position + sways[i] * phase, poses[i].rotation});
        world.update();
        return world.contacts().size();
    }

    test::Random random{1};
    WrappedWorld3f wrapped;
    World3f plain;
    std::vector<ColliderId> wrapped_ids;
    std::vector<ColliderId> plain_ids;
    std::vector<Pose3f> poses;
    std::vector<Vec3f> sways;
    std::vector<Ray3f> rays;
};

void wrapped_frame(benchmark::State& state) {
    Crowd crowd(state.range(0));
    float time = 0;
    against_plain(
        state, 1, [&](std::size_t) { return crowd.step(crowd.wrapped, crowd.wrapped_ids, time += 0.1F); },
        [&](std::size_t) { return crowd.step(crowd.plain, crowd.plain_ids, time); });
}

void wrapped_raycast(benchmark::State& state) {
    const Crowd crowd(3);
    against_plain(
        state, crowd.rays.size(), [&](std::size_t i) { return crowd.wrapped.raycast(crowd.rays[i]); },
        [&](std::size_t i) { return crowd.plain.raycast(crowd.rays[i]); });
}

void wrapped_sweep(benchmark::State& state) {
    const Crowd crowd(3);
    const auto cast = [&](const auto& world) {
        return [&](std::size_t i) {
            return world.sweep(Sphere3f{crowd.rays[i].origin, 0.2F}, crowd.rays[i].direction * 10.0F);
        };
    };
    against_plain(state, crowd.rays.size(), cast(crowd.wrapped), cast(crowd.plain));
}

/// Each cast goes through the first of four portals into the crowd. The plain one starts where that comes out.
void portal_cast(benchmark::State& state, bool is_ray) {
    const Crowd crowd(1);
    std::vector<Portal3f> portals;
    for (const float x : {10.0F, 15.0F, 20.0F, 25.0F})
        portals.push_back(*Portal3f::from_openings({{x, 20, -20}}, {{x, 20, -1}}, {2, 2}));
    const Pose3f through = portals[0].transform(PortalSide::A);
    const auto ray = [&](std::size_t i) { return Ray3f{{10, 20, -19}, crowd.sways[i] + Vec3f(0, 0, -2), 10}; };
    against_plain(
        state, 1000,
        [&](std::size_t i) {
            return is_ray ? raycast_through(crowd.plain, portals, ray(i))->t
                          : sweep_through(crowd.plain, portals, Sphere3f{ray(i).origin, 0.2F}, ray(i).direction * 10.0F)
                                ->t;
        },
        [&](std::size_t i) {
            const Ray3f beyond{through.to_world(ray(i).origin), through.rotation * ray(i).direction, 10};
            return is_ray ? crowd.plain.raycast(beyond)
                          : crowd.plain.sweep(Sphere3f{beyond.origin, 0.2F}, beyond.direction * 10.0F);
        });
}

/// 2,000 crates that never sleep, in layers on a floor 20 across. The walls of a plain world hold them in.
template <class W>
struct Heap {
    Heap(W empty, bool has_walls)
        : world(std::move(empty)),
          solver({.gravity = {0, -10, 0}, .material = {.kinetic_friction = 0.5F}, .time_to_sleep = unbounded<float>}) {
        const Aabb3f floor{{0, -1, 0}, {20, 0, 20}};
        *world.add(floor, {.motion = Motion::Static});
        for (const Aabb3f& wall : {Aabb3f{{-1, 0, 0}, {0, 9, 20}}, Aabb3f{{20, 0, 0}, {21, 9, 20}},
                                   Aabb3f{{0, 0, -1}, {20, 9, 0}}, Aabb3f{{0, 0, 20}, {20, 9, 21}}}) {
            if (has_walls) *world.add(wall, {.motion = Motion::Static});
        }
        test::Random random(2);
        for (int i = 0; i < 2000; ++i) {
            const Pose3f pose{Vec3f(i % 20, i / 400, i / 20 % 20) + Vec3f(0.5F), random.rotation<3, float>()};
            *solver.add(world, *world.add(Aabb3f{Vec3f(-0.35F), Vec3f(0.35F)}, {.pose = pose}));
        }
    }

    std::size_t step() {
        world.update();
        solver.step(world, 1.0F / 60);
        return solver.impacts().size();
    }

    W world;
    Solver3f solver;
};

void against_plain_heap(benchmark::State& state, auto& ours) {
    Heap<World3f> plain({}, true);
    for (int frame = 0; frame < 180; ++frame) benchmark::DoNotOptimize(ours.step() + plain.step());
    against_plain(state, 1, [&](std::size_t) { return ours.step(); }, [&](std::size_t) { return plain.step(); });
}

void wrapped_step(benchmark::State& state) {
    Heap heap(WrappedWorld3f(*Wrapping3f::from_periods({20, 0, 20})), false);
    against_plain_heap(state, heap);
}

/// Each portal leads from the wall at x = 0 to that at z = 0, and the heap lies in all of them.
void portal_step(benchmark::State& state) {
    Heap<PortalWorld3f> heap({}, true);
    for (std::int64_t i = 0; i < state.range(0); ++i) {
        const auto along = static_cast<float>(4 + 4 * i);
        const Pose3f west{{0, 1.5F, along}, Rotation3f(math::pi<float> / 2, {0, 1, 0})};
        *heap.world.add_portal(*Portal3f::from_openings(west, {{along, 1.5F, 0}}, {1.5F, 1.5F}));
    }
    against_plain_heap(state, heap);
}

enum class Outline : std::uint8_t { Disc, Capsule, Pentagon };

/// Contacts between neighbors, of which about half touch, and rays at them. The flat shapes have the same numbers.
template <Curvature K, Outline Kind, bool IsRay>
void curved_query(benchmark::State& state) {
    using Space = CurvedSpace<K, float>;
    const auto lifted = [](const Vec2f& point) { return Space::advance(Space::origin(), {point, 0}); };
    const auto make = [&](const Pose2f& pose) {
        std::vector<Vec2f> flat;
        std::vector<Vec3f> curved;
        for (const float corner : {0.0F, 1.0F, 2.0F, 3.0F, 4.0F}) {
            flat.push_back(pose.to_world(Rotation2f(corner * 1.2566F) * Vec2f(0.1F, 0)));
            curved.push_back(lifted(flat.back()));
        }
        if constexpr (Kind == Outline::Disc)
            return std::pair(CurvedDisc<K, float>{curved[0], 0.1F}, Sphere2f{flat[0], 0.1F});
        else if constexpr (Kind == Outline::Capsule)
            return std::pair(CurvedCapsule<K, float>{curved[0], curved[2], 0.05F}, Capsule2f{flat[0], flat[2], 0.05F});
        else return std::pair(*CurvedPolygon<K, float>::from_outline(curved), *ConvexHull2f::from_points(flat));
    };
    test::Random random(2);
    std::vector<decltype(make({}))> shapes;
    shapes.reserve(1001);
    for (int i = 0; i <= 1000; ++i) shapes.push_back(make(random.pose<2, float>(0.17)));
    const CurvedRay<K, float> ray{lifted({-0.5F, 0}), Space::difference(lifted({-0.5F, 0}), Space::origin())};
    against_plain(
        state, 1000,
        [&](std::size_t i) {
            if constexpr (IsRay) return raycast(ray, shapes[i].first);
            else return contact(shapes[i].first, shapes[i + 1].first);
        },
        [&](std::size_t i) {
            if constexpr (IsRay) return raycast(Ray2f{{-0.5F, 0}, {0.5F, 0}}, shapes[i].second);
            else return contact(shapes[i].second, shapes[i + 1].second);
        });
}

BENCHMARK(wrapped_frame)->Arg(1)->Arg(3)->Unit(benchmark::kMillisecond);
BENCHMARK(wrapped_step)->Unit(benchmark::kMillisecond);
BENCHMARK(portal_step)->Arg(1)->Arg(4)->Unit(benchmark::kMillisecond);
BENCHMARK(wrapped_raycast);
BENCHMARK(wrapped_sweep);
BENCHMARK_CAPTURE(portal_cast, ray, true);
BENCHMARK_CAPTURE(portal_cast, sweep, false);
BENCHMARK(curved_query<Curvature::Spherical, Outline::Disc, false>)->Name("curved_contact/sphere/discs");
BENCHMARK(curved_query<Curvature::Spherical, Outline::Capsule, false>)->Name("curved_contact/sphere/capsules");
BENCHMARK(curved_query<Curvature::Spherical, Outline::Pentagon, false>)->Name("curved_contact/sphere/pentagons");
BENCHMARK(curved_query<Curvature::Spherical, Outline::Pentagon, true>)->Name("curved_raycast/sphere/pentagon");
BENCHMARK(curved_query<Curvature::Hyperbolic, Outline::Disc, false>)->Name("curved_contact/hyperbolic/discs");
BENCHMARK(curved_query<Curvature::Hyperbolic, Outline::Capsule, false>)->Name("curved_contact/hyperbolic/capsules");
BENCHMARK(curved_query<Curvature::Hyperbolic, Outline::Pentagon, false>)->Name("curved_contact/hyperbolic/pentagons");
BENCHMARK(curved_query<Curvature::Hyperbolic, Outline::Pentagon, true>)->Name("curved_raycast/hyperbolic/pentagon");

}  // namespace
