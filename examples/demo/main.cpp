// Drops shapes on a level and reports what touches. All use of the world and the solver is in scene.hpp.

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <graze/graze.hpp>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include "demo/model_file.hpp"
#include "demo/options.hpp"
#include "demo/scene.hpp"
#include "demo/snapshot.hpp"

namespace demo {
namespace {

class Stopwatch {
public:
    /// The milliseconds since the last lap.
    double lap() {
        const Clock::time_point start = std::exchange(last_, Clock::now());
        return std::chrono::duration<double, std::milli>(last_ - start).count();
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point last_ = Clock::now();
};

struct StageTimes {
    double move = 0;
    double collide = 0;
    double shoot = 0;
};

void print_frame(const Scene& scene, std::size_t frame, std::size_t frame_count) {
    std::size_t with_level = 0;
    std::size_t points = 0;
    for (const auto& contact : scene.world().contacts()) {
        if (contact.user_a == level_user || contact.user_b == level_user) ++with_level;
        for (const graze::Manifold3f& manifold : contact.manifolds) points += manifold.points.size();
    }
    const auto hits = std::ranges::count_if(scene.shots(), [](const Shot& shot) { return shot.hit_at.has_value(); });
    std::printf("frame %4zu of %zu: %6zu contacts (%zu with the level), %6zu points, %6td rays hit\n", frame,
                frame_count, scene.world().contacts().size(), with_level, points, hits);
    std::fflush(stdout);
}

StageTimes run_frames(Scene& scene, const Options& options) {
    StageTimes times;
    for (std::size_t frame = 1; frame <= options.frames; ++frame) {
        scene.aim(options.rays);
        Stopwatch watch;
        scene.move();
        times.move += watch.lap();
        scene.collide();
        times.collide += watch.lap();
        scene.shoot();
        times.shoot += watch.lap();
        const bool reports = frame == 1 || frame * 10 / options.frames > (frame - 1) * 10 / options.frames;
        if (reports) print_frame(scene, frame, options.frames);
    }
    return times;
}

std::string name_of(const Scene& scene, std::uint64_t user, std::uint32_t part) {
    if (user == level_user) return "triangle " + std::to_string(part) + " of the level";
    return shape_names.at(scene.bodies()[user].shape.index()) + (' ' + std::to_string(user));
}

void print_some_contacts(const Scene& scene) {
    std::printf("\nSome contacts of the last frame:\n");
    const auto& contacts = scene.world().contacts();
    for (std::size_t i = 0; i < contacts.size(); i += contacts.size() / 5 + 1) {
        for (const graze::Manifold3f& manifold : contacts[i].manifolds) {
            std::printf("  %s and %s, normal (%.3f, %.3f, %.3f)\n",
                        name_of(scene, contacts[i].user_a, manifold.part).c_str(),
                        name_of(scene, contacts[i].user_b, manifold.part).c_str(), manifold.normal.x, manifold.normal.y,
                        manifold.normal.z);
            for (const graze::ManifoldPoint3f& p : manifold.points) {
                std::printf("    point (%.5g, %.5g, %.5g), depth %.3g\n", p.point.x, p.point.y, p.point.z, p.depth);
            }
        }
    }
}

void print_times(const StageTimes& times, const Options& options) {
    const auto print = [&](const char* stage, double total) {
        std::printf("  %-44s %8.3f ms\n", stage, total / static_cast<double>(options.frames));
    };
    std::printf("\nTime per frame, on one thread with %s:\n", graze::engine_instruction_set<3, float>());
    print("solve contacts and move the shapes (step)", times.move);
    print("find pairs and manifolds (update)", times.collide);
    print("shoot rays (raycast)", times.shoot);
}

void run(const Options& options) {
    const Level level = options.mesh ? load_model(*options.mesh) : make_level();
    Stopwatch watch;
    Scene scene(level, options.shapes);
    std::printf("%zu shapes and %zu rays in a level of %zu triangles; set up in %.1f ms; instruction set: %s\n\n",
                options.shapes, options.rays, level.triangle_count(), watch.lap(),
                graze::engine_instruction_set<3, float>());
    const StageTimes times = run_frames(scene, options);
    print_some_contacts(scene);
    print_times(times, options);

    std::ofstream file(options.svg);
    if (file) write_svg(file, level, snapshot(scene));
    if (!file.flush()) {
        throw std::runtime_error("cannot write " + options.svg + ": " + std::generic_category().message(errno));
    }
    std::printf("\nThe picture is in %s\n", options.svg.c_str());
}

}  // namespace
}  // namespace demo

int main(int argc, char** argv) {
    try {
        const demo::Options options = demo::parse_options({argv + 1, argv + argc});
        if (options.help) std::fputs(demo::usage, stdout);
        else demo::run(options);
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "graze_demo: %s\n", error.what());
        return 1;
    }
}
