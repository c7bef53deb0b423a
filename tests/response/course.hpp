#pragma once

#include <graze/graze.hpp>
#include <numbers>
#include <vector>

#include "support/near.hpp"

namespace test::course {

using namespace graze;

inline constexpr double degree = std::numbers::pi / 180;
inline constexpr double skin = 0.006;

/// A character 0.6 wide and 1.8 tall, with its feet at its position, in a scene that is described with y up.
template <class S>
struct Course {
    static constexpr int n = S::dimension;
    using T = typename S::Scalar;
    using V = typename S::Vec;

    static Rotation<n, T> about_z(double angle) {
        if constexpr (n == 2) return Rotation<2, T>(T(angle));
        else return {T(angle), S::vec(0, 0, 1)};
    }

    /// A capsule and a box, each upright at the origin and then tilted far from it.
    static std::vector<Course> variants() {
        const AnyShape<n, T> capsule = Capsule<n, T>{S::vec(0, 0.3), S::vec(0, 1.5), T(0.3)};
        const AnyShape<n, T> box = Aabb<n, T>{S::vec(-0.3, 0, -0.3), S::vec(0.3, 1.8, 0.3)};
        const Pose<n, T> level;
        const Pose<n, T> tilted{S::vec(100, 100, 100), about_z(2)};
        return {{capsule, level, "capsule"},
                {box, level, "box"},
                {capsule, tilted, "tilted capsule"},
                {box, tilted, "tilted box"}};
    }

    /// The same, and in 3D a cylinder.
    static std::vector<Course> all_shapes() {
        std::vector<Course> courses = variants();
        if constexpr (n == 3)
            courses.push_back({Cylinder<3, T>{S::vec(0, 0), S::vec(0, 1.8), T(0.3)}, courses[0].frame, "cylinder"});
        return courses;
    }

    Course(const AnyShape<n, T>& upright, const Pose<n, T>& where, const char* name = "")
        : shape_name(name),
          shape(placed(upright, {.rotation = where.rotation})),
          frame(where),
          options{.up = where.rotation * S::vec(0, 3), .step_height = T(0.3), .skin = T(skin), .one_way_layers = 2} {
        put(0, 0);
    }

    ColliderId add(const auto& part, std::uint64_t layers = 1, double angle = 0) {
        return *world.add(
            part, {.pose = frame * Pose<n, T>{.rotation = about_z(angle)}, .motion = Motion::Static, .layers = layers});
    }

    ColliderId block(double left, double bottom, double right, double top, std::uint64_t layers = 1, double angle = 0) {
        return add(Aabb<n, T>{S::vec(left, bottom, -20), S::vec(right, top, 20)}, layers, angle);
    }

    ColliderId floor(double angle = 0) { return block(-20, -1, 20, 0, 1, angle); }

    /// A kerb from x = 0 on, whose riser leans back by `run`.
    void bank(double run, double height) {
        std::vector<V> corners;
        for (const double z : {-5.0, 5.0})
            corners.insert(corners.end(),
                           {S::vec(0, 0, z), S::vec(run, height, z), S::vec(5, height, z), S::vec(5, 0, z)});
        add(*ConvexHull<n, T>::from_points(corners));
    }

    void shift(ColliderId id, double x, double y) {
        world.set_pose(id, {frame.to_world(S::vec(x, y)), frame.rotation});
    }
    void put(double x, double y) { step = {.position = frame.to_world(S::vec(x, y))}; }

    void move(double x, double y, int frames = 1, double z = 0) {
        for (int i = 0; i < frames; ++i) {
            options.state = step.state;
            step = move_character(world, shape, step.position, frame.rotation * S::vec(x, y, z), options);
        }
    }

    static double allowed(double in_float) { return rounding<T>(in_float); }

    [[nodiscard]] V at() const { return frame.to_local(step.position); }
    [[nodiscard]] double x() const { return static_cast<double>(at().x); }
    [[nodiscard]] double y() const { return static_cast<double>(at().y); }

    const char* shape_name;
    AnyShape<n, T> shape;
    Pose<n, T> frame;
    CharacterOptions<n, T> options;
    World<n, T> world;
    CharacterStep<n, T> step;
};

}  // namespace test::course
