// Whole collision frames without a solver: set the poses, run the broadphase, make a manifold for each touching pair.
// Times are nanoseconds per body per frame; the check is the pairs per frame that are deeper than `counted_depth`.
//
// A contender is a class with
//     explicit Contender(const Scene<N>&);    adds every body, as a dynamic one
//     std::size_t frame(const Scene<N>&);     applies `moved`, goes through all contacts, returns the deep pairs
#pragma once

#include <cmath>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>
#include <type_traits>

#include "broadphase/replay.hpp"

namespace compare::world {

constexpr float counted_depth = 1e-3f;

enum class Kind { Sphere, Box, Hull, Capsule };  // No capsules in 2D: Box2D 2.4 has none.

template <int N>
struct Shape {
    Kind kind;
    float radius = 0;                          ///< Sphere and capsule.
    float half_height = 0;                     ///< Half the capsule's segment, which lies along y.
    glm::vec<N, float> half_extents{};         ///< Box.
    std::vector<glm::vec<N, float>> points{};  ///< Hull: 16 points, or 8 in 2D, all of them corners.
};

template <int N>
struct Pose {
    glm::vec<N, float> position;
    std::conditional_t<N == 3, glm::quat, float> rotation;  ///< Radians in 2D.
};

struct Recipe {
    Id count;
    double moving;
    /// A pile is a lattice whose bodies jostle in place by 1% of their size a frame: shallow, lasting contacts.
    /// A swarm flies through itself by 5% a frame: deep, passing contacts.
    bool swarm = false;
};

/// Bodies about one unit across; those that move also spin. Ids say nothing about position.
template <int N>
class Scene {
    using Vec = glm::vec<N, float>;

public:
    std::vector<Shape<N>> shapes;  ///< A small set, shared by the bodies.
    std::vector<Pose<N>> poses;
    std::vector<Id> moved;

    Scene(const Recipe& recipe, std::uint64_t seed) : swarm_(recipe.swarm), rng_{seed} {
        for (int i = 0; i < 96; ++i) shapes.push_back(random_shape(Kind(i % (N + 1))));
        const Id side = Id(std::ceil(std::pow(recipe.count, 1.0 / N) - 1e-6));
        half_width_ = 0.5f * float(side) * (swarm_ ? 1.3f : 1.0f);
        std::vector<Id> cells = all_ids(recipe.count);
        for (Id id = 0; id < recipe.count; ++id) {
            std::swap(cells[id], cells[id + rng_.next() % (recipe.count - id)]);
            Vec home = random_vec(-half_width_, half_width_);
            for (Id axis = 0, cell = cells[id]; !swarm_ && axis < N; ++axis, cell /= side)
                home[axis] = float(cell % side) - half_width_;
            paths_.push_back({home, random_direction(), uniform(0, 100), random_rotation(), random_direction()});
            poses.push_back(pose_now(paths_.back()));
            if (uniform(0, 1) < recipe.moving) moved.push_back(id);
        }
    }

    std::size_t size() const { return poses.size(); }
    std::size_t shape_of(Id id) const { return id % shapes.size(); }

    void step() {
        ++time_;
        for (Id id : moved) poses[id] = pose_now(paths_[id]);
    }

private:
    struct Path {
        Vec home, heading;
        float phase;
        decltype(Pose<N>::rotation) rotation;
        Vec spin_axis;
    };

    Pose<N> pose_now(const Path& path) const {
        Vec position =
            path.home + path.heading * (swarm_ ? 0.05f * time_ : 0.1f * std::sin(0.15f * time_ + path.phase));
        if (swarm_)
            position =
                half_width_ - glm::abs(glm::mod(position + half_width_, 4 * half_width_) - 2 * half_width_);  // bounce
        const float turned = (swarm_ ? 0.03f : 0.01f) * time_;
        if constexpr (N == 3) return {position, glm::normalize(glm::angleAxis(turned, path.spin_axis) * path.rotation)};
        else return {position, path.rotation + turned * path.spin_axis.x};
    }

    Shape<N> random_shape(Kind kind) {
        if (kind == Kind::Sphere) return {.kind = kind, .radius = uniform(0.45, 0.55)};
        if (kind == Kind::Capsule)
            return {.kind = kind, .radius = uniform(0.3, 0.4), .half_height = uniform(0.25, 0.35)};
        if (kind == Kind::Box) return {.kind = kind, .half_extents = random_vec(0.35, 0.45)};
        Shape<N> hull{.kind = kind};
        while (hull.points.size() < (N == 3 ? 16 : 8)) {
            const Vec point = 0.58f * random_direction();
            if (std::ranges::none_of(hull.points,
                                     [&](Vec other) { return glm::distance(point, other) < 0.1f * N - 0.02f; }))
                hull.points.push_back(point);
        }
        return hull;
    }

    auto random_rotation() {
        const float angle = uniform(0, 6.2831853);
        if constexpr (N == 3) return glm::angleAxis(angle, random_direction());
        else return angle;
    }
    Vec random_direction() { return glm::normalize(random_vec(-1, 1)); }
    Vec random_vec(double low, double high) {
        Vec result;
        for (int axis = 0; axis < N; ++axis) result[axis] = uniform(low, high);
        return result;
    }
    float uniform(double low, double high) { return float(rng_.uniform(low, high)); }

    bool swarm_;
    Rng rng_;
    float half_width_ = 0, time_ = 0;
    std::vector<Path> paths_;
};

template <int N, class Contender>
void run(const Options& options) {
    const auto play = [&](const char* name, const Recipe& recipe) {
        const std::string workload = "world" + std::to_string(N) + "/" + name;
        if (options.wants(workload))
            replay<Contender>(workload, Scene<N>(recipe, options.seed), 42);  // one full jostle
    };
    play("pile-10k", {.count = 10'000, .moving = 1});
    play("swarm-10k", {.count = 10'000, .moving = 1, .swarm = true});
    if constexpr (N == 3) play("resting-10k", {.count = 10'000, .moving = 0.05});
}

}  // namespace compare::world
