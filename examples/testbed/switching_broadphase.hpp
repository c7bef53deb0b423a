#pragma once

#include <graze/broadphase/dynamic_bvh.hpp>
#include <graze/broadphase/orthant_tree.hpp>
#include <graze/broadphase/uniform_grid.hpp>
#include <variant>
#include <vector>

#include "testbed/simulation.hpp"
#include "testbed/stopwatch.hpp"

namespace testbed {

/// A world shows its broadphase only as const, so this is kept outside it.
struct PhaseControl {
    PhaseKind kind = PhaseKind::Bvh;
    double milliseconds = 0;
};

/// A `graze::Broadphase` that becomes another of graze's three at an update, and times itself.
template <int N>
class SwitchingBroadphase {
public:
    static constexpr int dimension = N;
    using scalar_type = float;
    using Box = graze::Aabb<N, float>;

    explicit SwitchingBroadphase(PhaseControl& control) : control_(&control) {}

    graze::ProxyId insert(const Box& box, std::uint32_t user) {
        const graze::ProxyId inner = std::visit([&](auto& phase) { return phase.insert(box, user); }, phase_);
        if (!inner) return {};
        entries_.push_back({box, user, inner});
        return {.index = static_cast<std::uint32_t>(entries_.size() - 1)};
    }

    void move(graze::ProxyId id, const Box& box) {
        Entry& entry = entries_[id.index];
        if (std::visit([&](auto& phase) { return phase.move(entry.inner, box); }, phase_)) entry.box = box;
    }

    void remove(graze::ProxyId id) {
        std::visit([&](auto& phase) { phase.remove(std::exchange(entries_[id.index].inner, {})); }, phase_);
    }

    void update() {
        const Stopwatch watch(control_->milliseconds);
        if (static_cast<std::size_t>(control_->kind) != phase_.index()) change_to(control_->kind);
        std::visit([](auto& phase) { phase.update(); }, phase_);
    }

    void for_each_moved_pair(auto&& visit) const {
        const Stopwatch watch(control_->milliseconds);
        std::visit([&](const auto& phase) { phase.for_each_moved_pair(visit); }, phase_);
    }

    void for_each_pair(auto&& visit) const {
        std::visit([&](const auto& phase) { phase.for_each_pair(visit); }, phase_);
    }

    void query(const Box& box, auto&& visit) const {
        std::visit([&](const auto& phase) { phase.query(box, visit); }, phase_);
    }

    void raycast(const graze::Ray<N, float>& ray, auto&& visit) const {
        std::visit([&](const auto& phase) { phase.raycast(ray, visit); }, phase_);
    }

    void for_each_cell(auto&& visit) const {
        std::visit([&](const auto& phase) { phase.for_each_cell(visit); }, phase_);
    }

private:
    struct Entry {
        Box box;
        std::uint32_t user;
        graze::ProxyId inner;  ///< Null once it is removed.
    };

    void change_to(PhaseKind kind) {
        if (kind == PhaseKind::Bvh) phase_ = graze::DynamicBvh<N, float>();
        else if (kind == PhaseKind::Grid) phase_ = graze::UniformGrid<N, float>();
        else phase_ = graze::OrthantTree<N, float>();
        for (Entry& entry : entries_) {
            if (entry.inner)
                entry.inner = std::visit([&](auto& phase) { return phase.insert(entry.box, entry.user); }, phase_);
        }
    }

    PhaseControl* control_;
    std::vector<Entry> entries_;
    std::variant<graze::DynamicBvh<N, float>, graze::UniformGrid<N, float>, graze::OrthantTree<N, float>> phase_;
};

}  // namespace testbed
