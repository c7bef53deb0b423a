// Narrowphase queries on pairs of 2D shapes: float, one thread, nothing cached between calls.
//
// A contender is a struct of static functions, as in pairs3d; a workload is skipped where its function is missing.
//   untimed  build(shape), place(built, pose)
//   timed    manifold(a, b)          normal and up to two points       returns the deepest depth, or 0
//            distance(a, b)          distance and both closest points  returns the distance
//            sweep(a, move, b)       time, point and normal of impact  returns t in [0, 1], or 0 on a miss
//            contains(built, point)  yes or no, for a concave outline
// The relative transform is computed within the timed call, and answers come back in world space.
#pragma once

#include <cmath>
#include <glm/glm.hpp>
#include <numbers>
#include <vector>

#include "pairs3d/timing.hpp"

namespace pairs2d {

using compare::keep;
using compare::Rng;

// Convex shapes are about a metre across and surround their origin.
struct Circle {
    float radius;
};
struct Box {
    glm::vec2 half_extents;
};
struct Polygon {
    std::vector<glm::vec2> points;
};  // convex, counter-clockwise
struct Outline {
    std::vector<glm::vec2> points;
};  // concave, counter-clockwise
struct Pose {
    glm::vec2 position;
    float angle;
};

enum class Layout {
    Near,    // as from a broadphase: bounds overlap, and half of the shapes do, most of them shallowly
    Apart,   // separated by up to 2 m
    Moving,  // separated; a moves roughly towards b and hits it about half of the time
};

inline constexpr int pair_count = 4096;
inline constexpr int shapes_per_side = 16;
inline constexpr double tau = 2 * std::numbers::pi;

// ---- Random shapes ----

inline glm::dvec2 random_vector(Rng& rng, double low, double high) {
    return {rng.uniform(low, high), rng.uniform(low, high)};
}
inline glm::dvec2 unit(double angle) { return {std::cos(angle), std::sin(angle)}; }

inline Circle circle(Rng& rng) { return {float(rng.uniform(0.3, 0.7))}; }
inline Box box(Rng& rng) { return {random_vector(rng, 0.3, 0.7)}; }

inline Polygon polygon8(Rng& rng) {
    Polygon result;
    const auto radii = random_vector(rng, 0.4, 0.8);
    for (int i = 0; i < 8; ++i) result.points.push_back(radii * unit(tau * (i + rng.uniform(-0.3, 0.3)) / 8));
    return result;
}

/// An island within [-10, 10]: rough bays and headlands, twisted so that its centre does not see all of it.
inline Outline coast(Rng& rng, int vertices) {
    Outline result;
    const auto phase = random_vector(rng, 0, tau);
    for (int i = 0; i < vertices; ++i) {
        const double angle = tau * i / vertices;
        const double radius = 7 + 2 * std::sin(5 * angle + phase.x) + 0.8 * std::sin(23 * angle + phase.y);
        result.points.push_back((radius + rng.uniform(-0.03, 0.03)) * unit(angle + 0.1 * radius));
    }
    return result;
}

// ---- Random poses ----

inline glm::dvec2 support(const Circle& c, glm::dvec2 d) { return double(c.radius) * glm::normalize(d); }
inline glm::dvec2 support(const Box& b, glm::dvec2 d) { return glm::sign(d) * glm::dvec2(b.half_extents); }
inline glm::dvec2 support(const Polygon& p, glm::dvec2 d) {
    return std::ranges::max(p.points, {}, [&](glm::dvec2 point) { return glm::dot(point, d); });
}

/// How far along `direction` b sits when it touches a, given the support function of a - b: the least
/// dot(n, support(n)) over the line dot(n, direction) = 1, found by bisection.
inline double touching_distance(const auto& difference, glm::dvec2 direction) {
    const glm::dvec2 side(-direction.y, direction.x);
    auto normal = direction;
    for (double step = 4; step > 1e-5; step /= 2)
        normal -= std::copysign(step, glm::dot(side, difference(normal))) * side;
    return glm::dot(normal, difference(normal));
}

struct Placement {
    Pose a, b;
    glm::vec2 move;
};

inline Placement random_placement(Rng& rng, const auto& a, const auto& b, Layout layout) {
    const auto position = random_vector(rng, -10, 10), angles = random_vector(rng, 0, tau);
    const glm::dmat2 turn_a(unit(angles.x), unit(angles.x + tau / 4)), turn_b(unit(angles.y), unit(angles.y + tau / 4));
    const auto direction = unit(rng.uniform(0, tau));
    const auto difference = [&](glm::dvec2 n) {
        return turn_a * support(a, n * turn_a) - turn_b * support(b, -n * turn_b);
    };
    const double touching = touching_distance(difference, direction);
    const auto overlap_along = [&](int k, double gap) {
        const auto axis = std::copysign(1.0, direction[k]) * glm::dmat2(1)[k];
        return glm::dot(axis, direction * (touching + gap) - difference(axis)) < 0.05;
    };

    const double u = rng.uniform(0, 1);
    double gap = 0;
    switch (layout) {
        case Layout::Near:
            gap = rng.next() % 2 ? -0.005 - 0.3 * u * u * u : 0.005 + 0.5 * u;
            while (gap > 0.01 && !(overlap_along(0, gap) && overlap_along(1, gap))) gap /= 2;
            break;
        case Layout::Apart: gap = 0.05 + 1.95 * u; break;
        case Layout::Moving: gap = 0.1 + 1.9 * u; break;
    }
    const glm::vec2 move = 1.6 * (direction + random_vector(rng, -0.9, 0.9));
    return {{position, float(angles.x)}, {position + direction * (touching + gap), float(angles.y)}, move};
}

// ---- The workloads ----

template <class A, class B>
struct Pair {
    A a;
    B b;
    glm::vec2 move;
};

template <class Contender>
void run_pairs(const compare::Options& options, const std::string& name, auto make_a, auto make_b, Layout layout,
               auto query) {
    if (!options.wants(name)) return;
    Rng rng{options.seed};
    std::vector<decltype(make_a(rng))> shapes_a;
    std::vector<decltype(make_b(rng))> shapes_b;
    std::vector<decltype(Contender::build(shapes_a[0]))> built_a;
    std::vector<decltype(Contender::build(shapes_b[0]))> built_b;
    for (int i = 0; i < shapes_per_side; ++i) {
        built_a.push_back(Contender::build(shapes_a.emplace_back(make_a(rng))));
        built_b.push_back(Contender::build(shapes_b.emplace_back(make_b(rng))));
    }
    std::vector<Pair<decltype(Contender::place(built_a[0], {})), decltype(Contender::place(built_b[0], {}))>> pairs;
    for (int i = 0; i < pair_count; ++i) {
        const int a = i % shapes_per_side, b = i / shapes_per_side % shapes_per_side;
        const auto at = random_placement(rng, shapes_a[a], shapes_b[b], layout);
        pairs.push_back({Contender::place(built_a[a], at.a), Contender::place(built_b[b], at.b), at.move});
    }
    compare::measure_each(name, pairs, query);
}

template <class Contender>
void run_contains(const compare::Options& options, const std::string& name) {
    if (!options.wants(name)) return;
    Rng rng{options.seed};
    const auto outline = Contender::build(coast(rng, 1000));
    std::vector<glm::vec2> points(4096);
    for (auto& point : points) point = random_vector(rng, -9, 9);
    compare::measure_each(name, points, [&](glm::vec2 point) { return Contender::contains(outline, point); });
}

template <class Contender>
void run(const compare::Options& options) {
    if constexpr (requires(Circle c) { Contender::build(c); }) {
        const auto manifold = [](const auto& p) { return Contender::manifold(p.a, p.b); };
        const auto distance = [](const auto& p) { return Contender::distance(p.a, p.b); };
        const auto sweep = [](const auto& p) { return Contender::sweep(p.a, p.move, p.b); };
        const auto pairs = [&](auto... arguments) { run_pairs<Contender>(options, arguments...); };
        using enum Layout;

        pairs("manifold2/circle-circle", circle, circle, Near, manifold);
        pairs("manifold2/circle-polygon8", circle, polygon8, Near, manifold);
        pairs("manifold2/box-box", box, box, Near, manifold);
        pairs("manifold2/polygon8-polygon8", polygon8, polygon8, Near, manifold);
        pairs("distance2/polygon8-polygon8", polygon8, polygon8, Apart, distance);
        pairs("sweep2/polygon8-polygon8", polygon8, polygon8, Moving, sweep);
    }
    if constexpr (requires(Outline o) { Contender::build(o); })
        run_contains<Contender>(options, "contains2/outline1000");
}

}  // namespace pairs2d
