#pragma once

// Finds the pairs of a crowd whose members overlap but mostly may not pair, such as a burst of bullets at one muzzle.
//
// A broadphase knows only boxes, so it would report every two of them. This builds a BVH in which each subtree also
// carries the union of its layers and masks, and the body that all its colliders share. A search skips the subtrees
// in which nothing could pair with its collider.

#include <graze/detail/world/collider_table.hpp>

namespace GRAZE_NAMESPACE::detail {

/// What decides whether one collider, or any of several, may pair with another.
struct PairRule {
    std::uint64_t layers = 0;
    std::uint64_t mask = 0;
    std::uint32_t body = 0;  ///< 0 unless all have the same.
    bool is_scenery = false;

    [[nodiscard]] GRAZE_INLINE PairRule merged(const PairRule& other) const {
        return {layers | other.layers, mask | other.mask, body == other.body ? body : 0,
                is_scenery && other.is_scenery};
    }

    [[nodiscard]] GRAZE_INLINE bool may_pair_with(const PairRule& other) const {
        return (layers & other.mask) != 0 && (mask & other.layers) != 0 && (body == 0 || body != other.body) &&
               !(is_scenery && other.is_scenery);
    }
};

/// All its arrays are empty between searches.
template <int N, Scalar T>
class CrowdSearch {
public:
    using PairVisitor = FunctionRef<void(std::uint32_t, std::uint32_t)>;

    explicit CrowdSearch(std::pmr::memory_resource* memory)
        : entries_(memory), nodes_(memory), entry_rules_(memory), node_rules_(memory) {}

    void clear() {
        entries_.clear();
        nodes_.clear();
        entry_rules_.clear();
        node_rules_.clear();
    }

    void add(std::uint32_t index, const Aabb<N, T>& box) {
        if (box.is_valid()) entries_.push_back({planes_of(box), index, 0});
    }

    /// Visits each pair of those added that overlaps, may pair, and has an edited collider.
    GRAZE_OWN_COPY void find_pairs(const ColliderTable<N, T>& colliders, PairVisitor visit) {
        const std::uint32_t root = BvhBuilder<N, T>::build(entries_, nodes_).link;
        if (root == vacant) return;
        for (BoxEntry<N, T>& entry : entries_) {
            const Collider<N, T>& collider = colliders[entry.item];
            entry_rules_.push_back({collider.layers, collider.mask, collider.body, collider.is_scenery()});
            entry.note = colliders.is_edited(entry.item) ? 1 : 0;
        }
        node_rules_.resize(nodes_.size());
        const PairRule all = summarize(root);
        for (std::uint32_t own = 0; own < entries_.size(); ++own) {
            if (is_edited(own) && entry_rules_[own].may_pair_with(all))
                search(own, OverlapProbe<N, T>(entries_[own].box()), root, visit);
        }
        clear();
    }

private:
    [[nodiscard]] bool is_edited(std::uint32_t entry) const { return entries_[entry].note != 0; }

    GRAZE_OWN_COPY PairRule summarize(std::uint32_t link) {
        if (!is_node(link)) {
            const BvhLeaf leaf = BvhLeaf::of(link);
            PairRule all = entry_rules_[leaf.first];
            for (std::uint32_t i = 1; i < leaf.count; ++i) all = all.merged(entry_rules_[leaf.first + i]);
            return all;
        }
        PairRule all;
        for (std::size_t lane = 0; lane < lane_count && nodes_[link].items[lane] != vacant; ++lane) {
            const PairRule child = node_rules_[link][lane] = summarize(nodes_[link].items[lane]);
            all = lane == 0 ? child : all.merged(child);
        }
        return all;
    }

    void search(std::uint32_t own, const OverlapProbe<N, T>& probe, std::uint32_t link, PairVisitor visit) const {
        const PairRule& rule = entry_rules_[own];
        if (is_node(link)) {
            // A vacant lane is in no layer.
            for (unsigned hits = probe(nodes_[link]); hits != 0;) {
                const unsigned lane = pop_lane(hits);
                if (rule.may_pair_with(node_rules_[link][lane])) search(own, probe, nodes_[link].items[lane], visit);
            }
            return;
        }
        const BvhLeaf leaf = BvhLeaf::of(link);
        const Aabb<N, T> box = entries_[own].box();
        for (std::uint32_t other = leaf.first; other < leaf.first + leaf.count; ++other) {
            // Of two edited colliders, the earlier finds the pair.
            if ((own < other || !is_edited(other)) && box.intersects(entries_[other].box()) &&
                rule.may_pair_with(entry_rules_[other]))
                visit(entries_[own].item, entries_[other].item);
        }
    }

    Array<BoxEntry<N, T>> entries_;  // A note tells that the collider is edited.
    Array<BoxBlock<N, T>> nodes_;
    Array<PairRule> entry_rules_;
    Array<std::array<PairRule, lane_count>> node_rules_;
};

}  // namespace GRAZE_NAMESPACE::detail
