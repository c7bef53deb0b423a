// Runs each kind of call on a fiber, as an engine's job system would, and measures how much of the stack it takes. The
// shapes are the worst for that: curved ones sunk deep, and compounds that nest as far as they may.

#include <ucontext.h>

#include <algorithm>
#include <cstdio>
#include <graze/authoring/authoring.hpp>
#include <graze/deformable/deformable.hpp>
#include <graze/graze.hpp>
#include <graze/haptics/haptics.hpp>
#include <graze/io/io.hpp>
#include <graze/spaces/spaces.hpp>
#include <map>
#include <string>
#include <vector>

#include "matrix/props.hpp"

namespace {

using namespace graze;

constexpr std::size_t kilobyte = 1024;

class Gauge {
public:
    /// The stack is painted, and the call has used whatever it painted over.
    void run(const char* name, FunctionRef<void()> call) {
        ucontext_t caller;
        ucontext_t fiber;
        getcontext(&fiber);
        fiber.uc_stack.ss_sp = stack_.data();
        fiber.uc_stack.ss_size = stack_.size() * sizeof(paint);
        fiber.uc_link = &caller;
        job = call;
        makecontext(&fiber, +[] { job(); }, 0);
        swapcontext(&caller, &fiber);

        const auto deepest = std::ranges::find_if(stack_, [](std::uint64_t word) { return word != paint; });
        std::fill(deepest, stack_.end(), paint);
        most_[name] = std::max(most_[name], static_cast<std::size_t>(stack_.end() - deepest) * sizeof(paint));
    }

    /// Returns whether all calls fit.
    bool report(const char* space, std::size_t allowed_kilobytes) const {
        bool fits = true;
        for (const auto& [name, bytes] : most_) {
            std::printf("%-10s %-24s %3zu KB\n", space, name.c_str(), (bytes + kilobyte - 1) / kilobyte);
            fits = fits && bytes <= allowed_kilobytes * kilobyte;
        }
        return fits;
    }

private:
    static constexpr std::uint64_t paint = 0x5AC35AC35AC35AC3;
    static inline FunctionRef<void()> job;

    std::vector<std::uint64_t> stack_ = std::vector(192 * kilobyte / sizeof(paint), paint);
    std::map<std::string, std::size_t> most_;
};

template <int N, class T>
class Jobs {
public:
    Gauge run() {
        for (std::size_t kind = 0; kind < Props::kinds; ++kind)
            gauge_.run("building a shape", [&] { shapes_.push_back(props_.make(kind)); });
        shapes_.push_back(nest(shapes_[3]));
        shapes_.push_back(nest(shapes_[12]));
        for (const Any& shape : shapes_) {
            ask_one(shape);
            for (const Any& other : shapes_) ask_pair(shape, placed(other, props_.pose(300)));
        }
        World<N, T> world;
        play(world);
        ask_world(world);
        play_modules(world);
        WrappedWorld<N, T> wrapped(*Wrapping<N, T>::from_periods(side * T(12)));
        place_ = "wrapped: ";
        play(wrapped);
        PortalWorld<N, T> portals;
        *portals.add_portal(*Portal<N, T>::from_openings({up}, {up + side * T(2)}));
        place_ = "portals: ";
        play(portals);
        return gauge_;
    }

private:
    using V = Vec<N, T>;
    using Any = AnyShape<N, T>;
    using Props = test::Props<N, T>;

    static constexpr T time_step = T(1) / T(60);
    static constexpr auto ignore = [](const auto&... /*found*/) {};
    static inline const V side = math::unit_axis<V>(0);
    static inline const V up = math::unit_axis<V>(1);

    template <class Call>
    void measure(const char* name, const Call& call) {
        gauge_.run((place_ + name).c_str(), [&] { static_cast<void>(call()); });
    }

    Any nest(Any shape) {
        for (int level = shape.template get_if<ConvexHull<N, T>>() ? 0 : 1; level < Compound<N, T>::max_nesting;
             ++level) {
            const std::array<CompoundChild<N, T>, 2> children{
                {{shape, props_.pose(50, 50)},
                 {level % 2 == 0 ? shapes_[15] : shapes_[2], props_.pose(level % 5 == 0 ? 500 : 2000)}}};
            measure("building a shape", [&] { return shape = *Compound<N, T>::from_children(children); });
        }
        return shape;
    }

    void ask_one(const Any& shape) {
        const V point = props_.vector(-300, 300);
        measure("raycast", [&] { return raycast(Ray<N, T>{point + up * T(3), -up}, shape); });
        const std::vector<Ray<N, T>> rays(8, {point + up * T(3), -up});
        measure("raycast", [&] { for_each_hit(rays, shape, [](std::size_t, const Hit<N, T>&) {}); });
        measure("contains", [&] { return contains(shape, point); });
        measure("closest_point", [&] { return closest_point(shape, point); });
        measure("mass_properties", [&] { return mass_properties(shape); });
        measure("save and load", [&] { return load<Any>(save(shape)); });
    }

    void ask_pair(const Any& a, const Any& b) {
        const Pose<N, T> afar = props_.pose(3000);
        const Pose<N, T> still{};
        measure("overlaps", [&] { return overlaps(a, b); });
        measure("contact", [&] { return contact(a, b); });
        measure("for_each_manifold", [&] { for_each_manifold(a, b, ignore); });
        measure("distance", [&] { return distance(placed(a, afar), b); });
        measure("sweep", [&] { return sweep(placed(a, afar), -afar.position, b); });
        measure("sweep", [&] { return sweep(a, side, b, {.allow_escape = true}); });
        measure("time_of_impact", [&] { return time_of_impact(a, afar, still, b, still, still); });
    }

    /// Each shape stands still, and is also thrown in among the others.
    template <class AnyWorld>
    void play(AnyWorld& world) {
        Solver<N, T> solver({.gravity = up * T(-10)});
        for (std::size_t i = 0; i < shapes_.size(); ++i) {
            const V place = side * T(static_cast<int>(i % 3)) * T(2);
            measure("add", [&] { return world.add(shapes_[i], {.pose = {place}, .motion = Motion::Static}); });
            if (i >= 11 && i != 14 && i != 16) continue;
            const ColliderId id = *world.add(shapes_[i], {.pose = {place + up}, .continuous = i % 3 == 0});
            measure("add", [&] { return solver.add(world, id, {.velocity = props_.vector(-30000, 30000)}); });
        }
        // So many that a query cannot list them all at once.
        for (int i = 0; i < 300; ++i)
            *world.add(Sphere<N, T>{}, {.pose = {up + props_.vector(-200, 200)}, .motion = Motion::Static, .mask = 0});
        for (int frame = 0; frame < 2; ++frame) {
            measure("update", [&] { world.update(); });
            measure("step", [&] { return solver.step(world, time_step); });
        }
        for (const std::size_t kind : {1U, 2U, 14U}) {
            for (const V& start : {up, up * T(3), side * T(-2)}) {
                measure("move_character", [&] {
                    return move_character(world, shapes_[kind], start, (side - up) * T(2), {.step_height = T(0.3)});
                });
            }
        }
        if constexpr (std::same_as<AnyWorld, World<N, T>>) {
            std::vector<Character<N, T>> people{{.shape = shapes_[14], .collider = *world.add(shapes_[14])}};
            people[0].velocity = side * T(9);
            measure("move_characters", [&] { return move_characters(world, solver, people, time_step); });
            measure("save and load", [&] { return load(save(world, solver), world, solver); });
        }
    }

    void ask_world(const World<N, T>& world) {
        const std::vector<Ray<N, T>> rays(40, {up * T(3), -up});
        const auto by_part = [](ColliderId /*id*/, std::uint32_t part, std::uint32_t /*material*/) {
            return part != 1;
        };
        measure("world: rays", [&] { return world.raycast(rays[0], by_part); });
        measure("world: rays", [&] { world.raycast_all(rays[0], ignore, {.every_part = true}); });
        measure("world: rays", [&] { world.for_each_hit(rays, ignore); });
        std::array<Neighbor<N, T>, 3> nearest;
        measure("world: nearest", [&] { return world.nearest(up * T(3), nearest); });
        for (const Any& shape : shapes_) {
            const std::vector<Any> many(20, shape);
            measure("world: overlaps", [&] { world.for_each_overlap(shape, ignore, by_part); });
            measure("world: overlaps", [&] { world.for_each_overlap(many, ignore); });
            measure("world: for_each_contact", [&] { world.for_each_contact(shape, ignore); });
            measure("world: sweeps", [&] { world.sweep_all(shape, side, {.allow_escape = true}, ignore, by_part); });
            measure("world: sweeps", [&] { return world.swing(shape, {up * T(3)}, props_.pose(300)); });
            measure("character_fits", [&] { return character_fits(world, shapes_[14], props_.vector(0, 2000)); });
        }
    }

    void play_modules(const World<N, T>& world) {
        std::vector<V> points(60);
        for (V& point : points) point = props_.vector(-1000, 1000);
        std::vector<V> speeds(points.size(), up * T(-20));
        measure("move_particles", [&] { return move_particles(world, points, speeds, time_step, {.radius = T(0.1)}); });
        measure("authoring", [&] { return fit_box(points); });
        if constexpr (std::floating_point<T>) {
            HapticProxy<N, T> stylus = *HapticProxy<N, T>::from_options({.radius = T(0.1), .smoothing = T(0.1)});
            for (const V& point : points) measure("haptics", [&] { return stylus.step(world, point, time_step); });
        }
        if constexpr (N == 3 && std::floating_point<T>) {
            auto cloth = *DeformableMesh<3, T>::from_triangles(points, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
            std::vector<V> fallen = points;
            for (V& point : fallen) point -= up;
            *cloth.set_motion(points, fallen);
            measure("cloth", [&] { return for_each_contact(cloth, world, ClothOptions{}, ignore); });
            measure("cloth", [&] { return for_each_impact(cloth, world, ClothOptions{}, ignore); });
            measure("cloth", [&] { for_each_self_impact(cloth, ignore); });
        }
    }

    Gauge gauge_;
    std::string place_;
    Props props_;
    std::vector<Any> shapes_;
};

}  // namespace

int main() {
    const std::array fits{
        Jobs<3, float>().run().report("3D float", 48), Jobs<2, double>().run().report("2D double", 48),
        Jobs<3, double>().run().report("3D double", 96), Jobs<3, Fixed>().run().report("3D Fixed", 96)};
    return std::ranges::count(fits, false) == 0 ? 0 : 1;
}
