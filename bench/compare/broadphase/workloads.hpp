// Broadphase workloads: each frame, apply the edits and visit every pair of boxes that overlap exactly.
// Times are nanoseconds per box per frame (per query for `query`); checks are pairs per frame (hits per query).
//
// A contender is a class with
//     explicit Contender(const Scene<N>&);        inserts every box
//     std::size_t frame(const Scene<N>&);         applies `moved` and `replaced`, returns Tally::total()
//     void query(const Box<N>&, Tally&);          optional
#pragma once

#include <cmath>
#include <glm/glm.hpp>

#include "broadphase/replay.hpp"

namespace compare::broadphase {

template <int N>
struct Box {
    glm::vec<N, float> min, max;

    bool overlaps(const Box& other) const {
        bool result = true;
        for (int axis = 0; axis < N; ++axis)
            result &= bool(int{min[axis] <= other.max[axis]} & int{other.min[axis] <= max[axis]});
        return result;
    }
};

/// Counts answers and reads their ids, so that nobody gets away with counting alone.
class Tally {
public:
    void add(Id a, Id b = 0) { ++count_, mix_ += a ^ b; }
    std::size_t total() const {
        [[maybe_unused]] volatile Id keep = mix_;
        return count_;
    }

private:
    std::size_t count_ = 0;
    Id mix_ = 0;
};

struct Recipe {
    Id count;
    double moving = 0;       ///< The share that moves, by 5% of its size a frame.
    double replaced = 0;     ///< The share that is removed and inserted elsewhere each frame.
    bool clustered = false;  ///< Sizes from 0.3 to 30 in 16 far-apart clusters, in place of 0.5 to 1.5 spread evenly.
};

/// Boxes that fly straight and bounce off the walls of their region. Ids say nothing about position.
template <int N>
class Scene {
    using Vec = glm::vec<N, float>;

public:
    std::vector<Box<N>> boxes;
    std::vector<Id> moved, replaced;  ///< This frame's edits; no id is in both.

    Scene(const Recipe& recipe, std::uint64_t seed) : recipe_(recipe), rng_{seed} {
        const float half = 0.5f * float(std::pow(recipe.count * std::pow(2.0, N) / 3, 1.0 / N));  // 1.5 pairs a box
        for (int i = 0; i < (recipe.clustered ? 16 : 1); ++i) {
            const Vec center = recipe.clustered ? random_vec(-200, 200) : Vec(0);
            const Vec reach = recipe.clustered ? random_vec(3, 10) : Vec(half);
            regions_.push_back({center - reach, center + reach});
        }
        for (Id id = 0; id < recipe.count; ++id) {
            const Vec size = recipe.clustered ? power_law_size() * random_vec(0.8, 1.2) : random_vec(0.5, 1.5);
            boxes.push_back(place(id, size));
            if (rng_.uniform(0, 1) >= recipe.moving) continue;
            moved.push_back(id);
            velocities_.push_back(glm::normalize(random_vec(-1, 1)) * (0.05f * glm::dot(size, Vec(1)) / N));
        }
    }

    std::size_t size() const { return boxes.size(); }

    void step() {
        for (std::size_t i = 0; i < moved.size(); ++i) {
            Box<N>& box = boxes[moved[i]];
            const Box<N>& walls = region(moved[i]);
            const Vec next = 0.5f * (box.min + box.max) + velocities_[i];
            for (int axis = 0; axis < N; ++axis)
                if (next[axis] < walls.min[axis] || next[axis] > walls.max[axis]) velocities_[i][axis] *= -1;
            box = {box.min + velocities_[i], box.max + velocities_[i]};
        }
        replaced.clear();
        for (Id id = 0; recipe_.replaced > 0 && id < size(); ++id) {
            if (rng_.uniform(0, 1) >= recipe_.replaced || std::ranges::binary_search(moved, id)) continue;
            replaced.push_back(id);
            boxes[id] = place(id, random_vec(0.5, 1.5));
        }
    }

    /// A box of the given size, anywhere in the region of `id`.
    Box<N> place(Id id, Vec size) {
        const Vec center = glm::mix(region(id).min, region(id).max, random_vec(0, 1));
        return {center - 0.5f * size, center + 0.5f * size};
    }

private:
    const Box<N>& region(Id id) const { return regions_[id % regions_.size()]; }
    float power_law_size() { return float(0.3 / std::sqrt(rng_.uniform(1e-4, 1))); }
    Vec random_vec(double low, double high) {
        Vec result;
        for (int axis = 0; axis < N; ++axis) result[axis] = float(rng_.uniform(low, high));
        return result;
    }

    Recipe recipe_;
    Rng rng_;
    std::vector<Box<N>> regions_;
    std::vector<Vec> velocities_;
};

/// Runs the workloads of one dimension, except those whose names start with `too_slow`.
template <int N, class Contender>
void run(const Options& options, const char* too_slow = nullptr) {
    const std::string prefix = "broad" + std::to_string(N) + "/";
    const auto wants = [&](const char* name) {
        return (too_slow == nullptr || !std::string(name).starts_with(too_slow)) && options.wants(prefix + name);
    };
    const auto play = [&](const char* name, const Recipe& recipe) {
        if (wants(name))
            replay<Contender>(prefix + name, Scene<N>(recipe, options.seed), recipe.count > 10'000 ? 40 : 120);
    };
    play("moving-10k", {.count = 10'000, .moving = 1});
    play("moving-100k", {.count = 100'000, .moving = 1});
    if constexpr (N == 3) {
        play("resting-100k", {.count = 100'000, .moving = 0.05});
        play("mixed-10k", {.count = 10'000, .moving = 1, .clustered = true});
        play("churn-10k", {.count = 10'000, .replaced = 0.05});
    }
    if constexpr (requires { &Contender::query; }) {
        if (!wants("query-100k")) return;
        Scene<N> scene({.count = 100'000}, options.seed);
        const auto contender = std::make_unique<Contender>(scene);
        std::vector<Box<N>> probes(20'000);
        for (Box<N>& probe : probes) probe = scene.place(0, glm::vec<N, float>(2));
        measure(prefix + "query-100k", double(probes.size()), [&] {
            Tally hits;
            for (const Box<N>& probe : probes) contender->query(probe, hits);
            return double(hits.total()) / double(probes.size());
        });
    }
}

}  // namespace compare::broadphase
