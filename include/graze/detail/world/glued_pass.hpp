#pragma once

// The part of an update that seams and portals add. The narrowphase has tested each pair in real space. This finds the
// pairs that also meet through a seam or a portal, or that an opening cuts, and tests those again in each sighting.

#include <graze/detail/core/scratch.hpp>
#include <graze/detail/world/scene_queries.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Null for a plain world.
template <int N, Scalar T>
struct GluedScene {
    Gluing<N, T> gluing{};
    const SceneQueries<N, T>* scene = nullptr;  ///< It sees sensors too.
};

/// What all sightings of a pair come to.
template <int N, Scalar T>
struct GluedPair {
    std::uint32_t a;  ///< The lower index.
    std::uint32_t b;
    PairVerdict<T> verdict;
    std::span<const Manifold<N, T>> manifolds;  ///< The deepest first.
    std::span<const Pose<N, T>> frames;
};

template <int N, Scalar T>
class GluedPass {
public:
    explicit GluedPass(std::pmr::memory_resource* memory) : pairs_(memory), manifolds_(memory), frames_(memory) {}

    /// Hands out such pairs that have an edited collider, in the order of their indices.
    GRAZE_NOINLINE void run(const ColliderTable<N, T>& colliders, const ContactGraph<N, T>& graph,
                            const GluedScene<N, T>& glued, FunctionRef<void(const GluedPair<N, T>&)> apply) {
        pairs_.clear();
        for (const std::uint32_t index : colliders.edited()) {
            if (colliders[index].is_present()) find_pairs(colliders, glued, index);
        }
        std::sort(pairs_.begin(), pairs_.end(), [](const Pair& x, const Pair& y) { return x.key() < y.key(); });
        for (std::size_t i = 0; i < pairs_.size(); ++i) {
            const Pair& pair = pairs_[i];
            if (i > 0 && pair.a == pairs_[i - 1].a && pair.b == pairs_[i - 1].b) continue;
            const PairVerdict<T> verdict = collide(colliders, graph, glued.gluing, pair);
            apply({pair.a, pair.b, verdict, manifolds_, frames_});
        }
    }

private:
    struct Pair {
        std::uint32_t a;
        std::uint32_t b;
        std::uint32_t observer;

        [[nodiscard]] std::array<std::uint32_t, 3> key() const { return {a, b, observer}; }
    };

    /// The view must not hang on which of the two has moved, or the manifolds would change as they fall asleep.
    [[nodiscard]] static std::uint32_t observer_for(const ColliderTable<N, T>& colliders, std::uint32_t own,
                                                    const Sighting<N, T>& other) {
        if (other.better_view != BetterView::Either) return other.better_view == BetterView::Own ? own : other.index;
        const auto rank = [&](std::uint32_t index) {
            return std::tuple(bool{colliders[index].is_static}, colliders[index].bounding_radius, index);
        };
        return rank(own) < rank(other.index) ? own : other.index;
    }

    void find_pairs(const ColliderTable<N, T>& colliders, const GluedScene<N, T>& glued, std::uint32_t own) {
        const Collider<N, T>& collider = colliders[own];
        // The floor that it starts on may be across a seam, and decides which of its plain hits are internal edges.
        const bool travels = collider.continuous && colliders.start_pose(own) != collider.pose;
        Observer<N, T> observer = observer_of(collider);
        observer.skips_plain = !travels;

        const auto find = [&](const Search<N, T>& search, FunctionRef<void(std::uint32_t)> visit) {
            glued.scene->search(search, [&](std::uint32_t index) {
                if (search_key(search, proxy_bounds(colliders, index))) visit(index);
                return search.limit;
            });
        };
        const std::size_t first = pairs_.size();
        bool is_glued = false;
        const auto add = [&](const Sighting<N, T>& other) {
            if (other.index == own || !collider.may_pair_with(colliders[other.index])) return;
            is_glued = is_glued || !other.is_plain();
            if (!other.is_plain() || (travels && colliders[other.index].is_static))
                pairs_.push_back(
                    {std::min(own, other.index), std::max(own, other.index), observer_for(colliders, own, other)});
        };
        glued.gluing.look({colliders, observer, {.box = proxy_bounds(colliders, own)}, find, add});
        if (!is_glued) pairs_.truncate(first);
    }

    /// Where a continuous collider runs into several sightings, only the earliest count.
    [[nodiscard]] PairVerdict<T> collide(const ColliderTable<N, T>& colliders, const ContactGraph<N, T>& graph,
                                         const Gluing<N, T>& gluing, const Pair& pair) {
        manifolds_.clear();
        frames_.clear();
        PairVerdict<T> first;
        const bool is_seen_from_a = pair.observer == pair.a;
        const auto test = [&](const Sighting<N, T>& sighting) {
            const std::size_t count = manifolds_.size();
            const Pose<N, T> frame = is_seen_from_a ? sighting.frame : sighting.frame.inverse();
            const auto add = [&](const Manifold<N, T>& manifold) {
                manifolds_.push_back(is_seen_from_a ? manifold : carried(frame, manifold));
                frames_.push_back(frame);
            };
            PairCache<N, T> cache;
            const PairVerdict<T> verdict =
                collide_pair(colliders, graph, pair.a, pair.b, cache, add, {gluing, &sighting});
            if (!verdict.touches || (first.touches && verdict.time_of_impact > first.time_of_impact))
                return keep_range(0, count);
            if (verdict.time_of_impact < first.time_of_impact) keep_range(count, manifolds_.size());
            first = verdict;
        };
        for_each_sighting_of(gluing, colliders, pair.observer, is_seen_from_a ? pair.b : pair.a, test);
        sort_by_depth();
        return first;
    }

    void keep_range(std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; begin > 0 && i < end; ++i) {
            manifolds_[i - begin] = manifolds_[i];
            frames_[i - begin] = frames_[i];
        }
        manifolds_.truncate(end - begin);
        frames_.truncate(end - begin);
    }

    /// An insertion sort, since each sighting's are in order already, and ties must keep theirs.
    void sort_by_depth() {
        for (std::size_t next = 1; next < manifolds_.size(); ++next) {
            for (std::size_t i = next; i > 0 && manifolds_[i].deepest().depth > manifolds_[i - 1].deepest().depth;
                 --i) {
                std::swap(manifolds_[i], manifolds_[i - 1]);
                std::swap(frames_[i], frames_[i - 1]);
            }
        }
    }

    Scratch<Pair> pairs_;
    Scratch<Manifold<N, T>> manifolds_;
    Scratch<Pose<N, T>> frames_;
};

}  // namespace GRAZE_NAMESPACE::detail
