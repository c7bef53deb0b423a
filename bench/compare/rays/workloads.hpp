// Mesh workloads: closest hits of single rays on two-sided triangles, capsule queries, and building the mesh.
// Times are nanoseconds per query (per triangle for `build`); checks are sums of the hits' t (a count for `overlap`).
//
// A contender is a class with
//     explicit Contender(const Mesh&);
//     float cast(const Ray&);                     t of the closest hit, 0 for a miss
//     float sweep(const Sweep&);                  optional; likewise, with t in [0, 1]
//     bool overlaps(glm::vec3 capsule_center);    optional
#pragma once

#include <cmath>

#include <glm/glm.hpp>
#include <limits>
#include <vector>

#include "harness.hpp"
#include "rays/meshes.hpp"

namespace compare::rays {

/// The upright capsule of a character: its segment reaches `capsule_half_height` above and below its centre.
constexpr float capsule_radius = 0.3f, capsule_half_height = 0.6f;

struct Ray {
    glm::vec3 origin, direction;  ///< The direction has unit length.
    float max_t;
};

struct Sweep {
    glm::vec3 center, translation;
};

inline glm::vec3 in_cube(Rng& rng, double half) {
    return {rng.uniform(-half, half), rng.uniform(-half, half), rng.uniform(-half, half)};
}

inline glm::vec3 on_sphere(Rng& rng) {
    const double y = rng.uniform(-1, 1), angle = rng.uniform(0, 6.283185307179586), ring = std::sqrt(1 - y * y);
    return {ring * std::cos(angle), y, ring * std::sin(angle)};
}

template <class Make>
auto generate(std::size_t count, Make make) {
    std::vector<decltype(make(count))> items;
    for (std::size_t i = 0; i < count; ++i) items.push_back(make(i));
    return items;
}

/// Capsule centres just above the level's floors, clear of every triangle.
inline std::vector<glm::vec3> standing_spots(const Mesh& level, Rng& rng, std::size_t count) {
    const glm::vec3 reach = glm::vec3(capsule_radius + 0.1f) + glm::vec3(0, capsule_half_height, 0);
    const auto forbidden = generate(level.triangle_count(), [&](std::size_t i) {
        const glm::vec3 a = level.corner(i, 0), b = level.corner(i, 1), c = level.corner(i, 2);
        return std::pair(glm::min(a, glm::min(b, c)) - reach, glm::max(a, glm::max(b, c)) + reach);
    });
    std::vector<glm::vec3> spots;
    while (spots.size() < count) {
        const std::size_t i = rng.next() % level.triangle_count();
        const glm::vec3 a = level.corner(i, 0), b = level.corner(i, 1), c = level.corner(i, 2);
        if (glm::normalize(glm::cross(b - a, c - a)).y < 0.7f) continue;
        const glm::vec3 spot = (a + b + c) / 3.0f + glm::vec3(0, reach.y + 0.2f, 0) + in_cube(rng, 0.1);
        const auto holds_spot = [&](const auto& box) { return glm::clamp(spot, box.first, box.second) == spot; };
        if (std::ranges::none_of(forbidden, holds_spot)) spots.push_back(spot);
    }
    return spots;
}

template <class Query, class Answer>
void time_queries(const Options& options, const std::string& workload, const std::vector<Query>& queries,
                  Answer answer) {
    if (!options.wants(workload)) return;
    measure(workload, double(queries.size()), [&] {
        double sum = 0;
        for (const Query& query : queries) sum += answer(query);
        return sum;
    });
}

/// Building and freeing; a few rays prove that the result is ready for use.
template <class Contender>
void time_build(const Options& options, const std::string& workload, const Mesh& mesh, const std::vector<Ray>& rays) {
    if (!options.wants(workload)) return;
    measure(workload, double(mesh.triangle_count()), [&] {
        Contender contender(mesh);
        double sum = 0;
        for (std::size_t i = 0; i < 100; ++i) sum += contender.cast(rays[i]);
        return sum;
    });
}

inline bool wants_any(const Options& options, std::initializer_list<const char*> names) {
    return std::ranges::count_if(names, [&](const char* name) { return options.wants(name); }) > 0;
}

constexpr std::size_t image_side = 256, ray_count = image_side * image_side;

/// A scanned object, 10 units long and centred on the origin, seen from outside.
template <class Contender>
void run_object(const Options& options) {
    if (!wants_any(options, {"ray/object-incoherent", "ray/object-coherent", "mesh/object-build"})) return;
    const Mesh& mesh = object_mesh();
    Rng rng{options.seed};
    const auto towards = [](glm::vec3 eye, glm::vec3 target) { return Ray{eye, glm::normalize(target - eye), 30}; };
    const auto scattered = generate(ray_count, [&](std::size_t) {
        const glm::vec3 eye = 12.0f * on_sphere(rng);
        return towards(eye, in_cube(rng, 3.5));
    });
    const glm::vec3 camera = glm::vec3(0, 0, 12) + in_cube(rng, 1);
    const auto pixels = generate(ray_count, [&](std::size_t i) {
        return towards(camera, {10.0 * double(i % image_side) / image_side - 5,
                                10.0 * std::floor(double(i) / image_side) / image_side - 5, 0});
    });

    Contender contender(mesh);
    const auto cast = [&](const Ray& ray) { return contender.cast(ray); };
    time_queries(options, "ray/object-incoherent", scattered, cast);
    time_queries(options, "ray/object-coherent", pixels, cast);
    time_build<Contender>(options, "mesh/object-build", mesh, scattered);
}

/// A game level in metres with y up, queried from where characters stand.
template <class Contender>
void run_level(const Options& options) {
    bool wanted = wants_any(options, {"ray/level-incoherent", "ray/level-short", "mesh/level-build"});
    if constexpr (requires { &Contender::sweep; }) {
        wanted = wants_any(options, {"mesh/level-capsule-sweep", "mesh/level-capsule-overlap"}) || wanted;
    }
    if (!wanted) return;
    const Mesh& mesh = level_mesh();
    Rng rng{options.seed};
    const std::vector<glm::vec3> spots = standing_spots(mesh, rng, 2048);
    const auto near_spot = [&](double jitter) {
        const glm::vec3 spot = spots[rng.next() % spots.size()];
        return spot + in_cube(rng, jitter);
    };
    const auto sight_lines = generate(ray_count, [&](std::size_t) { return Ray{near_spot(0.3), on_sphere(rng), 200}; });
    const auto feelers = generate(ray_count, [&](std::size_t) { return Ray{near_spot(0.3), on_sphere(rng), 2}; });
    const auto steps = generate(8192, [&](std::size_t) { return Sweep{near_spot(0.05), on_sphere(rng)}; });
    const auto stances = generate(8192, [&](std::size_t) { return near_spot(0.8); });

    Contender contender(mesh);
    const auto cast = [&](const Ray& ray) { return contender.cast(ray); };
    time_queries(options, "ray/level-incoherent", sight_lines, cast);
    time_queries(options, "ray/level-short", feelers, cast);
    if constexpr (requires { &Contender::sweep; }) {
        time_queries(options, "mesh/level-capsule-sweep", steps,
                     [&](const Sweep& step) { return contender.sweep(step); });
        time_queries(options, "mesh/level-capsule-overlap", stances,
                     [&](glm::vec3 center) { return contender.overlaps(center); });
    }
    time_build<Contender>(options, "mesh/level-build", mesh, sight_lines);
}

template <class Contender>
void run(const Options& options) {
    run_object<Contender>(options);
    run_level<Contender>(options);
}

}  // namespace compare::rays
