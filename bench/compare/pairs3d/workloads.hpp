// Narrowphase queries on pairs of 3D shapes: float, one thread, nothing cached between calls.
//
// A contender is a struct of static functions; a workload is skipped where the function it needs is missing.
//   untimed  build(shape)        its own shape type
//            place(built, pose)  that shape in the world, under its own precomputed transform
//   timed    contact(a, b)       deepest point, normal and depth    returns the depth, or 0
//            manifold(a, b)      a patch of up to four points       returns the deepest depth, or 0
//            distance(a, b)      distance and both closest points   returns the distance
//            overlaps(a, b)      yes or no
//            sweep(a, move, b)   time, point and normal of impact   returns t in [0, 1], or 0 on a miss
//            hull_volume(points) builds a convex hull               returns its volume
// The relative transform is computed within the timed call, and answers come back in world space.
#pragma once

#include <array>
#include <cmath>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>
#include <vector>

#include "pairs3d/timing.hpp"

namespace pairs3d {

using compare::keep;
using compare::Rng;

// Shapes are about a metre across and surround their origin.
struct Sphere {
    float radius;
};
struct Capsule {
    float half_height, radius;
};  // along y
struct Box {
    glm::vec3 half_extents;
};
struct Triangle {
    std::array<glm::vec3, 3> points;
};
struct Hull {
    std::vector<glm::vec3> points;
};  // every point is a vertex
struct Pose {
    glm::vec3 position;
    glm::quat rotation;
};

enum class Layout {
    Near,     // as from a broadphase: bounds overlap, and half of the shapes do, most of them shallowly
    Stacked,  // b rests on a, almost flat, sunk in by up to 2 cm
    Apart,    // separated by up to 2 m
    Moving,   // separated; a moves roughly towards b and hits it about half of the time
};

inline constexpr int pair_count = 4096;
inline constexpr int shapes_per_side = 16;

// ---- Random shapes ----

inline glm::dvec3 random_vector(Rng& rng, double low, double high) {
    return {rng.uniform(low, high), rng.uniform(low, high), rng.uniform(low, high)};
}

inline glm::dvec3 random_in_ball(Rng& rng) {
    for (;;)
        if (const auto point = random_vector(rng, -1, 1); glm::length(point) <= 1) return point;
}

inline glm::dvec3 random_direction(Rng& rng) { return glm::normalize(random_in_ball(rng)); }

inline glm::dquat random_rotation(Rng& rng) {
    for (;;)
        if (const glm::dquat q{rng.uniform(-1, 1), random_vector(rng, -1, 1)}; glm::length(q) <= 1)
            return glm::normalize(q);
}

inline Sphere sphere(Rng& rng) { return {float(rng.uniform(0.3, 0.7))}; }
inline Capsule capsule(Rng& rng) { return {float(rng.uniform(0.3, 0.6)), float(rng.uniform(0.2, 0.4))}; }
inline Box box(Rng& rng) { return {random_vector(rng, 0.3, 0.7)}; }

inline Triangle triangle(Rng& rng) {
    Triangle result;
    for (int i = 0; i < 3; ++i) {
        const double angle = 2.1 * i + rng.uniform(-0.4, 0.4);
        result.points[i] = rng.uniform(0.6, 1.2) * glm::dvec3(std::cos(angle), 0, std::sin(angle));
    }
    return result;
}

/// A rock: a jittered golden-angle spiral on an ellipsoid.
template <int Vertices>
Hull hull(Rng& rng) {
    Hull result;
    const auto radii = random_vector(rng, 0.4, 0.8);
    for (int i = 0; i < Vertices; ++i) {
        const double y = 2 * (i + 0.5) / Vertices - 1, ring = std::sqrt(1 - y * y), angle = 2.39996 * i;
        const glm::dvec3 even(ring * std::cos(angle), y, ring * std::sin(angle));
        result.points.push_back(radii * glm::normalize(even + random_in_ball(rng) / std::sqrt(Vertices)));
    }
    return result;
}

// ---- Random poses ----

inline glm::dvec3 support(const Sphere& s, glm::dvec3 d) { return double(s.radius) * glm::normalize(d); }
inline glm::dvec3 support(const Capsule& c, glm::dvec3 d) {
    return support(Sphere{c.radius}, d) + glm::dvec3(0, std::copysign(c.half_height, d.y), 0);
}
inline glm::dvec3 support(const Box& b, glm::dvec3 d) { return glm::sign(d) * glm::dvec3(b.half_extents); }
inline glm::dvec3 support(const auto& polytope, glm::dvec3 d) {
    return std::ranges::max(polytope.points, {}, [&](glm::dvec3 point) { return glm::dot(point, d); });
}

/// How far along `direction` b sits when it touches a, given the support function of a - b: the least
/// dot(n, support(n)) over the plane dot(n, direction) = 1, found by the ellipsoid method. Never too small.
inline double touching_distance(const auto& difference, glm::dvec3 direction) {
    const auto side =
        glm::normalize(glm::cross(direction, std::abs(direction.x) < 0.7 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0)));
    const glm::dmat2x3 plane(side, glm::cross(direction, side));
    glm::dvec2 centre(0);
    glm::dmat2 ellipse(64);
    double least = INFINITY;
    for (int i = 0; i < 64; ++i) {
        const auto normal = direction + plane * centre, point = difference(normal);
        least = std::min(least, glm::dot(normal, point));
        const glm::dvec2 slope = point * plane;
        const double width_squared = glm::dot(slope, ellipse * slope);
        if (width_squared < 1e-10) break;
        const auto step = ellipse * slope / std::sqrt(width_squared);
        centre -= step / 3.0;
        ellipse = 4.0 / 3 * (ellipse - 2.0 / 3 * glm::outerProduct(step, step));
    }
    return least;
}

struct Placement {
    Pose a, b;
    glm::vec3 move;
};

inline Placement random_placement(Rng& rng, const auto& a, const auto& b, Layout layout) {
    const auto position = random_vector(rng, -10, 10);
    const auto turn_a = random_rotation(rng);
    auto turn_b = random_rotation(rng);
    auto direction = random_direction(rng);
    if (layout == Layout::Stacked) {
        const auto tilt = glm::angleAxis(0.01, direction);
        turn_b = turn_a * tilt * glm::angleAxis(rng.uniform(0, 6.28), glm::dvec3(0, 1, 0));
        direction = turn_a * glm::normalize(glm::dvec3(0, 1, 0) + 0.4 * random_in_ball(rng));
    }
    const auto difference = [&](glm::dvec3 n) {
        return turn_a * support(a, n * turn_a) - turn_b * support(b, -n * turn_b);
    };
    const double touching = touching_distance(difference, direction);
    const auto bounds_overlap = [&](double gap) {
        return std::ranges::all_of(std::array{0, 1, 2}, [&](int k) {
            const auto axis = std::copysign(1.0, direction[k]) * glm::dmat3(1)[k];
            return glm::dot(axis, direction * (touching + gap) - difference(axis)) < 0.05;
        });
    };

    const double u = rng.uniform(0, 1);
    double gap = 0;
    switch (layout) {
        case Layout::Near:
            gap = rng.next() % 2 ? -0.005 - 0.3 * u * u * u : 0.005 + 0.5 * u;
            while (gap > 0.01 && !bounds_overlap(gap)) gap /= 2;
            break;
        case Layout::Stacked: gap = -0.005 - 0.015 * u; break;
        case Layout::Apart: gap = 0.05 + 1.95 * u; break;
        case Layout::Moving: gap = 0.1 + 1.9 * u; break;
    }
    const glm::vec3 move = 1.6 * (direction + random_in_ball(rng));
    return {{position, glm::quat(turn_a)}, {position + direction * (touching + gap), glm::quat(turn_b)}, move};
}

// ---- The workloads ----

template <class A, class B>
struct Pair {
    A a;
    B b;
    glm::vec3 move;
};

template <class Contender>
void run_pairs(const compare::Options& options, const std::string& name, auto make_a, auto make_b, Layout layout,
               auto query) {
    Rng rng{options.seed};
    using BuiltA = decltype(Contender::build(make_a(rng)));
    using BuiltB = decltype(Contender::build(make_b(rng)));
    using Item = Pair<decltype(Contender::place(std::declval<const BuiltA&>(), Pose{})),
                      decltype(Contender::place(std::declval<const BuiltB&>(), Pose{}))>;
    if constexpr (std::is_invocable_v<decltype(query), Contender, const Item&>) {
        if (!options.wants(name)) return;
        std::vector<decltype(make_a(rng))> shapes_a;
        std::vector<decltype(make_b(rng))> shapes_b;
        std::vector<BuiltA> built_a;
        std::vector<BuiltB> built_b;
        for (int i = 0; i < shapes_per_side; ++i) {
            built_a.push_back(Contender::build(shapes_a.emplace_back(make_a(rng))));
            built_b.push_back(Contender::build(shapes_b.emplace_back(make_b(rng))));
        }
        std::vector<Item> pairs;
        for (int i = 0; i < pair_count; ++i) {
            const int a = i % shapes_per_side, b = i / shapes_per_side % shapes_per_side;
            const auto at = random_placement(rng, shapes_a[a], shapes_b[b], layout);
            pairs.push_back({Contender::place(built_a[a], at.a), Contender::place(built_b[b], at.b), at.move});
        }
        if constexpr (requires { Contender::contacts(pairs, std::vector<std::uint16_t>{}); }) {
            if (name.starts_with("batch"))
                return compare::measure_shuffled(name, pairs.size(),
                                                 [&](const auto& order) { return Contender::contacts(pairs, order); });
        }
        compare::measure_each(name, pairs, [&](const Item& pair) { return query(Contender{}, pair); });
    }
}

/// Points fill an ellipsoid; about one in eight ends up on the hull.
template <class Contender>
void run_hull_building(const compare::Options& options, const std::string& name) {
    if constexpr (requires { Contender::hull_volume; }) {
        if (!options.wants(name)) return;
        Rng rng{options.seed};
        std::vector<std::vector<glm::vec3>> clouds(32, std::vector<glm::vec3>(1000));
        for (auto& cloud : clouds) {
            const auto radii = random_vector(rng, 0.4, 0.8);
            for (auto& point : cloud) point = radii * random_in_ball(rng);
        }
        compare::measure_each(name, clouds, Contender::hull_volume);
    }
}

template <class Contender>
void run(const compare::Options& options) {
    const auto contact = [](auto c, const auto& p) -> decltype(c.contact(p.a, p.b)) { return c.contact(p.a, p.b); };
    const auto manifold = [](auto c, const auto& p) -> decltype(c.manifold(p.a, p.b)) { return c.manifold(p.a, p.b); };
    const auto distance = [](auto c, const auto& p) -> decltype(c.distance(p.a, p.b)) { return c.distance(p.a, p.b); };
    const auto overlaps = [](auto c, const auto& p) -> decltype(c.overlaps(p.a, p.b)) { return c.overlaps(p.a, p.b); };
    const auto sweep = [](auto c, const auto& p) -> decltype(c.sweep(p.a, p.move, p.b)) {
        return c.sweep(p.a, p.move, p.b);
    };
    const auto pairs = [&](auto... arguments) { run_pairs<Contender>(options, arguments...); };
    using enum Layout;

    pairs("contact3/sphere-sphere", sphere, sphere, Near, contact);
    pairs("contact3/sphere-box", sphere, box, Near, contact);
    pairs("contact3/capsule-capsule", capsule, capsule, Near, contact);
    pairs("contact3/capsule-box", capsule, box, Near, contact);
    pairs("contact3/box-box", box, box, Near, contact);
    pairs("contact3/box-triangle", box, triangle, Near, contact);
    pairs("contact3/capsule-hull16", capsule, hull<16>, Near, contact);
    pairs("contact3/hull16-hull16", hull<16>, hull<16>, Near, contact);
    pairs("contact3/hull64-hull64", hull<64>, hull<64>, Near, contact);
    pairs("contact3/hull200-hull200", hull<200>, hull<200>, Near, contact);
    pairs("manifold3/box-box", box, box, Near, manifold);
    pairs("manifold3/box-box-stacked", box, box, Stacked, manifold);
    pairs("manifold3/hull16-hull16", hull<16>, hull<16>, Near, manifold);
    pairs("distance3/box-box", box, box, Apart, distance);
    pairs("distance3/hull16-hull16", hull<16>, hull<16>, Apart, distance);
    pairs("distance3/hull64-hull64", hull<64>, hull<64>, Apart, distance);
    pairs("overlap3/box-box", box, box, Near, overlaps);
    pairs("overlap3/hull16-hull16", hull<16>, hull<16>, Near, overlaps);
    pairs("sweep3/capsule-box", capsule, box, Moving, sweep);
    pairs("sweep3/hull16-hull16", hull<16>, hull<16>, Moving, sweep);
    // A contender without batches makes single calls.
    pairs("batch3/sphere-sphere", sphere, sphere, Near, contact);
    pairs("batch3/capsule-capsule", capsule, capsule, Near, contact);
    pairs("batch3/box-box", box, box, Near, contact);
    run_hull_building<Contender>(options, "hull3/build-1000");
}

}  // namespace pairs3d
