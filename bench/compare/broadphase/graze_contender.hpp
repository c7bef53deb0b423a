// Any of graze's broadphases, with its default settings.
#pragma once

#include <graze/graze.hpp>

#include "broadphase/workloads.hpp"

namespace compare::broadphase {

inline graze::Aabb2f to_graze(const Box<2>& box) { return {.min = box.min, .max = box.max}; }
inline graze::Aabb3f to_graze(const Box<3>& box) { return {.min = box.min, .max = box.max}; }

template <int N, class Broadphase>
class Graze {
public:
    explicit Graze(const Scene<N>& scene) {
        for (Id id = 0; id < scene.size(); ++id) proxies_.push_back(broadphase_.insert(to_graze(scene.boxes[id]), id));
        broadphase_.update();
    }

    std::size_t frame(const Scene<N>& scene) {
        for (Id id : scene.moved) broadphase_.move(proxies_[id], to_graze(scene.boxes[id]));
        for (Id id : scene.replaced) {
            broadphase_.remove(proxies_[id]);
            proxies_[id] = broadphase_.insert(to_graze(scene.boxes[id]), id);
        }
        broadphase_.update();
        Tally tally;
        broadphase_.for_each_pair([&](Id a, Id b) { tally.add(a, b); });
        return tally.total();
    }

    void query(const Box<N>& box, Tally& hits) {
        broadphase_.query(to_graze(box), [&](Id id) { hits.add(id); });
    }

private:
    Broadphase broadphase_;
    std::vector<graze::ProxyId> proxies_;
};

template <class Broadphase3, class Broadphase2>
void run_graze(const Options& options) {
    run<3, Graze<3, Broadphase3>>(options);
    run<2, Graze<2, Broadphase2>>(options);
}

}  // namespace compare::broadphase
