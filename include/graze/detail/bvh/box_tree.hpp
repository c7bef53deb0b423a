#pragma once

// An eight-wide BVH that is edited in place, in logarithmic time at worst, and whose copies share their nodes.
//
// It is an R-tree (Guttman, "R-Trees: A Dynamic Index Structure for Spatial Searching", 1984). A new box goes down into
// the child that it enlarges least. A full node splits in two, so the tree gets deeper only at the root, whatever the
// order of the boxes. That leaves nodes half empty and overlapping, so each node whose children have split or thinned
// out is listed, and `tidy` later deals its grandchildren out afresh by the surface area heuristic.
//
//          [ o    o    o    o ]                        [ o        o ]
//           /    /      \    \         tidy             /          \          (four lanes are drawn for eight)
//        [a c] [b d]  [e g]  [f]        ->         [a b c d]    [e f g]
//
// New boxes wait in a node outside the tree until there are eight. If they lie together, as those of a streamed chunk
// do, that node joins the tree whole, for an eighth of the work.

#include <bit>
#include <graze/detail/bvh/bvh_build.hpp>
#include <graze/detail/bvh/bvh_walk.hpp>
#include <graze/detail/bvh/tree_heuristics.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Items are numbers below `max_bvh_items`, each with one box. If the memory resource throws, the tree stays valid, and
/// the item that was being edited has its old box or is absent.
template <int N, Scalar T>
class BoxTree {
public:
    explicit BoxTree(std::pmr::memory_resource* memory)
        : nodes_(memory), untidy_(memory), thinned_(memory), scratch_(memory) {}

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }

    [[nodiscard]] GRAZE_INLINE bool contains(std::uint32_t item) const {
        return size_ > 0 && nodes_.position_of_item(item) != vacant;
    }

    /// The item must be in the tree.
    [[nodiscard]] Aabb<N, T> box_of(std::uint32_t item) const {
        const TreePosition position = nodes_.position_of_item(item);
        return nodes_[position / lane_count].box(position % lane_count);
    }

    /// Inserts or moves an item. An invalid box erases it.
    GRAZE_OWN_COPY void put(std::uint32_t item, const Aabb<N, T>& box) {
        if (!box.is_valid()) return erase(item);
        if (const TreePosition position = nodes_.position_of_item(item); position != vacant) {
            const std::uint32_t node = position / lane_count;
            if (node == root_ || node == arrivals_ || nodes_.bounds_in_parent(node).encloses(box)) {
                nodes_.writable(node).set(position % lane_count, planes_of(box), Nodes::link_to_item(item));
                return shrink_upwards(node);
            }
            repair(take_out(item));
        }
        if (arrivals_ != vacant && Nodes::vacant_lanes(nodes_[arrivals_]) == 0) admit_arrivals();
        if (arrivals_ == vacant) arrivals_ = nodes_.add_node();
        nodes_.set(arrivals_, nodes_.first_vacancy(arrivals_), planes_of(box), Nodes::link_to_item(item));
        ++size_;
    }

    /// The item may be absent. Its node is repaired by `tidy`, when a streamed chunk has usually taken the rest too.
    GRAZE_OWN_COPY void erase(std::uint32_t item) {
        const TreePosition position = nodes_.position_of_item(item);
        if (position == vacant) return;
        bool& is_listed = nodes_.marks(position / lane_count).has_lost_items;
        if (!is_listed) thinned_.push_back(position / lane_count);
        is_listed = true;
        take_out(item);
    }

    /// Erases an item, and leaves its node as it is. It allocates nothing if the item was put since the last copy.
    /// Returns the node that held it, or `vacant`.
    GRAZE_OWN_COPY std::uint32_t take_out(std::uint32_t item) {
        const TreePosition position = nodes_.position_of_item(item);
        if (position == vacant) return vacant;
        nodes_.writable(position / lane_count).vacate(position % lane_count);
        --size_;
        return position / lane_count;
    }

    /// Takes constant time, and keeps the memory.
    void clear() {
        nodes_.clear();
        untidy_.clear();
        thinned_.clear();
        root_ = vacant;
        arrivals_ = vacant;
        size_ = 0;
        max_depth_ = 0;
    }

    /// Finishes what edits have put off, and regroups below at most `count` nodes. Each takes about as long as building
    /// a tree of 64 boxes.
    GRAZE_OWN_COPY void tidy(std::size_t count) {
        while (!thinned_.empty()) {
            const std::uint32_t node = thinned_.back();
            nodes_.marks(node).has_lost_items = false;
            thinned_.pop_back();
            repair(node);
        }
        if (arrivals_ != vacant) admit_arrivals();
        while (count > 0 && !untidy_.empty()) {
            const std::uint32_t node = untidy_.back();
            nodes_.marks(node).is_untidy = false;
            untidy_.pop_back();
            // A node that has been freed since it was listed costs nothing.
            if (Nodes::vacant_lanes(nodes_[node]) == all_lanes) continue;
            regroup(node);
            --count;
        }
    }

    /// Builds the tree anew, as good and as small as it can be.
    GRAZE_OWN_COPY GRAZE_NOINLINE void rebuild() {
        Array<Entry> entries(nodes_.memory());
        entries.reserve(size_);
        for_each([&](std::uint32_t item, const Aabb<N, T>& box) {
            entries.push_back({planes_of(box), Nodes::link_to_item(item), 0});
        });
        Array<Block> built(nodes_.memory());
        const std::uint32_t root = BvhBuilder<N, T>::build(entries, built).link;
        BoxTree fresh(nodes_.memory());
        if (root != vacant) fresh.root_ = fresh.adopt(root, 1, built.data(), entries.data());
        fresh.size_ = size_;
        *this = std::move(fresh);
    }

    /// After this, and until the tree is copied, `refit` allocates nothing.
    void claim_all() {
        for (std::uint32_t node = 0; node < nodes_.slot_count(); ++node) nodes_.writable(node);
    }

    /// Gives every item the box `box_for(item)`, if that is valid, and keeps the topology.
    void refit(const std::invocable<std::uint32_t> auto& box_for) {
        for (const std::uint32_t root : {root_, arrivals_}) {
            if (root != vacant) nodes_.refit_under(root, box_for);
        }
    }

    /// Calls `visit(item)` for the boxes that touch `box`, until it returns false. False if it did.
    GRAZE_INLINE bool overlap(const Aabb<N, T>& box, std::predicate<std::uint32_t> auto&& visit) const {
        const OverlapProbe<N, T> probe(box);
        for (const std::uint32_t root : {root_, arrivals_}) {
            if (!walk_overlapping(view(root), probe, [&](BvhLeaf leaf) { return visit(leaf.first); })) return false;
        }
        return true;
    }

    /// Calls `limit = visit(item)` for a search along a path or near a box, and returns the last limit.
    GRAZE_INLINE T rank(const SearchProbe<N, T>& probe, T limit, std::invocable<std::uint32_t> auto&& visit) const {
        for (const std::uint32_t root : {root_, arrivals_})
            limit = walk_ranked(view(root), probe, limit, [&](BvhLeaf leaf, T /*limit*/) { return visit(leaf.first); });
        return limit;
    }

    /// Calls `visit(item, box)` for every item.
    void for_each(std::invocable<std::uint32_t, const Aabb<N, T>&> auto&& visit) const {
        for (std::uint32_t node = 0; node < nodes_.slot_count(); ++node) {
            for (std::size_t lane = 0; lane < lane_count; ++lane) {
                const std::uint32_t link = nodes_[node].items[lane];
                if (link != vacant && !is_node(link)) visit(BvhLeaf::of(link).first, nodes_[node].box(lane));
            }
        }
    }

    /// Calls `visit(box, depth)` for each node, until it returns false. False if it did.
    bool for_each_node(const std::predicate<const Aabb<N, T>&, int> auto& visit) const {
        return nodes_.visit_nodes(root_, 0, visit) && nodes_.visit_nodes(arrivals_, 0, visit);
    }

private:
    using Nodes = TreeNodes<N, T>;
    using Block = BoxBlock<N, T>;
    using Entry = BoxEntry<N, T>;
    using Planes = BoxPlanes<N, T>;

    [[nodiscard]] GRAZE_INLINE BvhView<N, T, const typename Nodes::Blocks&> view(std::uint32_t root) const {
        return {nodes_.blocks(), root};
    }

    /// For a node that has lost items, and that may since have been freed.
    GRAZE_OWN_COPY void repair(std::uint32_t node) {
        if (size_ == 0) return clear();
        if (!nodes_.has_parent(node)) return;
        const unsigned vacancies = Nodes::vacant_lanes(nodes_[node]);
        if (vacancies != all_lanes && std::popcount(vacancies) > max_tidy_vacancies) dissolve(node);
        shrink_upwards(node);
        // This leaves room for the items of the next node that dissolves.
        if (arrivals_ != vacant && std::popcount(Nodes::vacant_lanes(nodes_[arrivals_])) < max_tidy_vacancies - 1)
            admit_arrivals();
    }

    /// Sends the items of a node that has thinned out back to the arrivals, as far as there is room.
    GRAZE_OWN_COPY void dissolve(std::uint32_t node) {
        if (arrivals_ == vacant) arrivals_ = nodes_.add_node();
        Block& block = nodes_.writable(node);
        for (std::size_t lane = 0; lane < lane_count && nodes_.first_vacancy(arrivals_) < lane_count; ++lane) {
            if (is_node(block.items[lane]) || block.items[lane] == vacant) continue;
            nodes_.set(arrivals_, nodes_.first_vacancy(arrivals_), planes_of(block.box(lane)), block.items[lane]);
            block.vacate(lane);
        }
    }

    GRAZE_OWN_COPY GRAZE_NOINLINE void admit_arrivals() {
        // No order of edits is known to get this deep, but the stacks of the queries depend on it.
        if (max_depth_ + lane_count >= max_bvh_depth) return rebuild();
        if (root_ == vacant) {
            root_ = std::exchange(arrivals_, vacant);
            max_depth_ = 1;
            return;
        }
        nodes_.claim(arrivals_);
        Block& block = nodes_.writable(arrivals_);
        if (Nodes::vacant_lanes(block) == 0 && lie_together(block) && nodes_.is_branch(root_)) {
            insert(block.bounds(), arrivals_);
            list_untidy(nodes_.position_of_node(std::exchange(arrivals_, vacant)) / lane_count);
            return;
        }
        for (unsigned rest = ~Nodes::vacant_lanes(block) & all_lanes; rest != 0;) {
            const unsigned lane = pop_lane(rest);
            insert(planes_of(block.box(lane)), block.items[lane]);
            block.vacate(lane);
        }
        nodes_.free_node(std::exchange(arrivals_, vacant));
    }

    /// Puts an item beside other items, or a node of items beside other such nodes.
    GRAZE_OWN_COPY void insert(const Planes& box, std::uint32_t link) {
        // Bounds grow on the way down, so that a parent encloses its children wherever this is interrupted.
        for (std::uint32_t node = root_;;) {
            const unsigned vacancies = Nodes::vacant_lanes(nodes_[node]);
            const std::size_t lane = vacancies == all_lanes ? 0 : cheapest_lane(nodes_[node], vacancies, box);
            const std::uint32_t child = nodes_[node].items[lane];
            if (is_node(child) && (!is_node(link) || nodes_.is_branch(child))) {
                enlarge(node, lane, box);
                node = child;
            } else if (vacancies != 0) {
                return nodes_.set(node, static_cast<std::size_t>(std::countr_zero(vacancies)), box, link);
            } else {
                node = split(node);
            }
        }
    }

    GRAZE_INLINE void enlarge(std::uint32_t node, std::size_t lane, const Planes& box) {
        // A node that need not change stays shared with the tree's copies.
        if (nodes_[node].box(lane).encloses(Nodes::box_with(box))) return;
        Block& block = nodes_.writable(node);
        block.set(lane, planes_of(block.box(lane).merged(Nodes::box_with(box))), block.items[lane]);
    }

    /// Splits a full node, and first its full ancestors. Returns the parent of both halves.
    GRAZE_OWN_COPY GRAZE_NOINLINE std::uint32_t split(std::uint32_t node) {
        if (node == root_) {
            nodes_.claim(node);
            const std::uint32_t root = nodes_.add_node();
            nodes_.set(root, 0, nodes_[node].bounds(), node);
            root_ = root;
            ++max_depth_;
        }
        if (const std::uint32_t above = nodes_.position_of_node(node) / lane_count;
            Nodes::vacant_lanes(nodes_[above]) == 0)
            split(above);

        const TreePosition position = nodes_.position_of_node(node);
        const std::uint32_t parent = position / lane_count;
        list_untidy(parent);
        Block& above = nodes_.writable(parent);
        Block& block = nodes_.writable(node);
        const unsigned leaving = lanes_to_split_off(block);
        for (unsigned rest = leaving; rest != 0;) nodes_.claim(block.items[pop_lane(rest)]);
        const std::uint32_t sibling = nodes_.add_node();

        const auto free_lane = nodes_.first_vacancy(parent);
        for (unsigned rest = leaving; rest != 0;) {
            const unsigned lane = pop_lane(rest);
            nodes_.set(sibling, lane, planes_of(block.box(lane)), block.items[lane]);
            block.vacate(lane);
        }
        above.set(position % lane_count, block.bounds(), node);
        nodes_.set(parent, free_lane, nodes_[sibling].bounds(), sibling);
        return parent;
    }

    /// Fits the ancestors of a node to what it holds now, and frees those that are empty.
    GRAZE_OWN_COPY void shrink_upwards(std::uint32_t node) {
        if (node == arrivals_) return;
        while (node != root_) {
            const TreePosition position = nodes_.position_of_node(node);
            const std::uint32_t parent = position / lane_count;
            const unsigned vacancies = Nodes::vacant_lanes(nodes_[node]);
            if (std::popcount(vacancies) > max_tidy_vacancies) list_untidy(parent);
            if (vacancies == all_lanes) {
                nodes_.claim(node);
                nodes_.writable(parent).vacate(position % lane_count);
                nodes_.free_node(node);
            } else {
                const Planes bounds = nodes_[node].bounds();
                if (bounds == planes_of(nodes_[parent].box(position % lane_count))) return;
                nodes_.writable(parent).set(position % lane_count, bounds, node);
            }
            node = parent;
        }
        shorten();
    }

    /// Drops roots that hold nothing but one node.
    GRAZE_OWN_COPY void shorten() {
        for (;;) {
            const unsigned occupied = ~Nodes::vacant_lanes(nodes_[root_]) & all_lanes;
            const auto lane = static_cast<std::size_t>(std::countr_zero(occupied));
            if (!std::has_single_bit(occupied) || !is_node(nodes_[root_].items[lane])) return;
            const std::uint32_t child = nodes_[root_].items[lane];
            nodes_.claim(root_);
            nodes_.writable(root_).vacate(lane);
            nodes_.free_node(std::exchange(root_, child));
            --max_depth_;
        }
    }

    GRAZE_INLINE void list_untidy(std::uint32_t node) {
        bool& is_listed = nodes_.marks(node).is_untidy;
        if (!is_listed) untidy_.push_back(node);
        is_listed = true;
    }

    /// Deals the grandchildren of a node out among as few children as possible, unless that makes the tree worse.
    /// Nothing gets deeper.
    GRAZE_OWN_COPY void regroup(std::uint32_t node) {
        Regrouping<N, T> groups(nodes_, node);
        if (!groups.find_better(scratch_)) return;
        groups.apply(nodes_);
        if (node != root_ && std::popcount(Nodes::vacant_lanes(nodes_[node])) > max_tidy_vacancies)
            list_untidy(nodes_.position_of_node(node) / lane_count);
    }

    /// Copies a subtree that `BvhBuilder` made, and returns its node.
    GRAZE_OWN_COPY std::uint32_t adopt(std::uint32_t link, std::size_t depth, const Block* built,
                                       const Entry* entries) {
        const std::uint32_t node = nodes_.add_node();
        max_depth_ = std::max(max_depth_, depth);
        if (is_node(link)) {
            for (std::size_t lane = 0; lane < lane_count && built[link].items[lane] != vacant; ++lane) {
                const std::uint32_t child = adopt(built[link].items[lane], depth + 1, built, entries);
                nodes_.set(node, lane, planes_of(built[link].box(lane)), child);
            }
        } else {
            const BvhLeaf leaf = BvhLeaf::of(link);
            for (std::size_t lane = 0; lane < leaf.count; ++lane)
                nodes_.set(node, lane, entries[leaf.first + lane].planes, entries[leaf.first + lane].item);
        }
        return node;
    }

    /// A split leaves this many. A node with more has thinned out.
    static constexpr int max_tidy_vacancies = lane_count / 2;

    Nodes nodes_;
    Array<std::uint32_t> untidy_;  // These two list the nodes with each mark.
    Array<std::uint32_t> thinned_;
    Array<Block> scratch_;  // Empty between calls.
    std::uint32_t root_ = vacant;
    std::uint32_t arrivals_ = vacant;  // The node outside the tree, if any.
    std::size_t size_ = 0;
    std::size_t max_depth_ = 0;  // No path from the root has more nodes.
};

}  // namespace GRAZE_NAMESPACE::detail
