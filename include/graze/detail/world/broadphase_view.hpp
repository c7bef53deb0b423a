#pragma once

#include <graze/broadphase/layered_broadphase.hpp>
#include <graze/detail/world/collider_index.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A world's broadphase and its scenery, borrowed, with the const calls of one broadphase that held them both.
template <int N, Scalar T, BuiltInBroadphase Phase>
class BroadphaseView {
public:
    static constexpr int dimension = N;
    using scalar_type = T;

    BroadphaseView(const Phase& movers, const BoxTree<N, T>& scenery) : movers_(&movers), scenery_(&scenery) {}

    /// The broadphase itself. It holds all but the static colliders that are no sensors.
    [[nodiscard]] const Phase& movers() const { return *movers_; }

    [[nodiscard]] std::size_t size() const { return movers_->size() + scenery_->size(); }

    void for_each_pair(UserPairVisitor auto&& visit) const {
        bool goes_on = true;
        const auto report = [&](std::uint64_t a, std::uint64_t b) { return goes_on = call_with_users(visit, a, b); };
        movers_->for_each_pair(report);
        scenery_->for_each([&](std::uint32_t a, const Aabb<N, T>& box) {
            if (goes_on) scenery_->overlap(box, [&](std::uint32_t b) { return b <= a || report(a, b); });
            if (goes_on) movers_->query(box, [&](std::uint64_t b) { return report(a, b); });
        });
    }

    void query(const Aabb<N, T>& box, UserVisitor auto&& visit) const {
        const auto report = [&](std::uint64_t user) { return call_with_users(visit, user); };
        if (all_at_most(box.min, box.max) && scenery_->overlap(box, report)) movers_->query(box, report);
    }

    void raycast(const Ray<N, T>& ray, UserVisitor auto&& visit) const { search(search_along(ray), visit); }

    void sweep(const Aabb<N, T>& box, const Vec<N, T>& translation, UserVisitor auto&& visit) const {
        search({SearchKind::Along, box, translation, T(1)}, visit);
    }

    void nearest(const Aabb<N, T>& box, T max_distance, UserVisitor auto&& visit) const {
        search({.kind = SearchKind::Nearest, .box = box, .limit = max_distance}, visit);
    }

    void nearest(const Vec<N, T>& point, T max_distance, UserVisitor auto&& visit) const {
        nearest(Aabb<N, T>{point, point}, max_distance, visit);
    }

    void for_each_cell(std::invocable<const Aabb<N, T>&, int> auto&& visit) const {
        const auto on_cell = [&](const Aabb<N, T>& cell, int depth) { return visit_and_continue(visit, cell, depth); };
        if (scenery_->for_each_node(on_cell)) movers_->for_each_cell(on_cell);
    }

private:
    void search(Search<N, T> rest, UserVisitor auto& visit) const {
        const auto report = [&](std::uint64_t user) { return rest.limit = call_ranked(visit, user, rest.limit); };
        search_tree<N, T>(*scenery_, rest, report);
        BroadphaseAccess::search(*movers_, rest, report);
    }

    const Phase* movers_;
    const BoxTree<N, T>* scenery_;
};

/// A user's own broadphase is shown as it is, so that its own calls can be reached.
template <int N, Scalar T, Broadphase<N, T> Phase>
[[nodiscard]] decltype(auto) show_broadphase(const Phase& movers, [[maybe_unused]] const BoxTree<N, T>& scenery) {
    if constexpr (BuiltInBroadphase<Phase>) return BroadphaseView<N, T, Phase>(movers, scenery);
    else return movers;
}

}  // namespace GRAZE_NAMESPACE::detail
