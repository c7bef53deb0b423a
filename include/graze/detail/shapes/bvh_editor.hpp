#pragma once

// Moves the items of a built BVH one at a time, in logarithmic time.
//
// A refit alone would leave an item among neighbors that it has long left, and the tree would get ever looser. So the
// item is taken out and put in again, as in an R-tree: it goes down to the leaf that suits it best, a
// block that overflows is split in two, and one that empties is freed. The boxes above both places are refitted.

#include <algorithm>
#include <graze/detail/bvh/bvh.hpp>
#include <graze/detail/proxy/placement.hpp>

namespace GRAZE_NAMESPACE::detail {

/// It belongs to one tree, and is copied with that. A "place" is eight times the index of a block, plus a lane.
template <int N, Scalar T>
class BvhEditor {
public:
    GRAZE_OWN_COPY explicit BvhEditor(std::pmr::memory_resource* memory)
        : item_places_(memory), leaf_places_(memory), node_places_(memory) {}

    /// Takes all the memory that the next `move` needs.
    void prepare(Bvh<N, T>& tree, std::size_t item_count) {
        if (item_places_.empty()) {
            leaf_places_.resize(tree.leaves_.size(), vacant);
            node_places_.resize(tree.nodes_.size(), vacant);
            item_places_.resize(item_count, vacant);
            height_ = find_places(tree, tree.root_.link);
            free_unreached(tree);
        }
        tree.leaves_.reserve_more(1);
        leaf_places_.reserve_more(1);
        tree.nodes_.reserve_more(height_ + 1);
        node_places_.reserve_more(height_ + 1);
    }

    void move(Bvh<N, T>& tree, std::uint32_t item, const Aabb<N, T>& box) {
        take_out(tree, item);
        Choice best{tree.root_.link};
        if (is_node(best.leaf)) choose(tree, best.leaf, box, T(0), best);
        put_in(tree, best.leaf, {planes_of(box), item, 0});
    }

private:
    using Block = BoxBlock<N, T>;
    using Entry = BoxEntry<N, T>;

    static constexpr std::uint32_t lanes = lane_count;

    static std::uint32_t leaf_link(std::uint32_t index) { return BvhLeaf{index * lanes, lanes}.link(); }
    static std::uint32_t index_of(std::uint32_t link) { return is_node(link) ? link : BvhLeaf::of(link).block(); }

    static Block& block_of(Bvh<N, T>& tree, std::uint32_t link) {
        return (is_node(link) ? tree.nodes_ : tree.leaves_)[index_of(link)];
    }

    static std::size_t count_in(const Block& block) {
        return lane_count - static_cast<std::size_t>(std::count(block.items.begin(), block.items.end(), vacant));
    }

    /// Where a block hangs in its parent; `vacant` for the root. That of a free block is the link of the next.
    std::uint32_t& place_of(std::uint32_t link) {
        return (is_node(link) ? node_places_ : leaf_places_)[index_of(link)];
    }

    void note_place(std::uint32_t link, std::uint32_t lane, std::uint32_t held) {
        (is_node(link) ? place_of(held) : item_places_[held]) = index_of(link) * lanes + lane;
    }

    /// Returns the most nodes on a path down from `link`.
    // NOLINTNEXTLINE(misc-no-recursion): a tree is at most `max_bvh_depth` deep
    std::size_t find_places(Bvh<N, T>& tree, std::uint32_t link) {
        std::size_t height = 0;
        for (std::uint32_t lane = 0; lane < lanes; ++lane) {
            const std::uint32_t held = block_of(tree, link).items[lane];
            if (held == vacant) continue;
            note_place(link, lane, held);
            if (is_node(link)) height = std::max(height, find_places(tree, held) + 1);
        }
        return height;
    }

    /// A tree that was edited before it was saved has blocks that are not in use.
    void free_unreached(const Bvh<N, T>& tree) {
        const std::uint32_t root = tree.root_.link;
        for (std::uint32_t index = 0; index < tree.nodes_.size(); ++index) {
            if (node_places_[index] == vacant && index != root) free_block(index);
        }
        for (std::uint32_t index = 0; index < tree.leaves_.size(); ++index) {
            if (leaf_places_[index] == vacant && (is_node(root) || index != index_of(root)))
                free_block(leaf_link(index));
        }
    }

    /// The sum of the half sides, which unlike an area cannot overflow. A half-space counts as a very large box.
    static T girth(const Aabb<N, T>& box) {
        return math::dot(math::min(box.half_extents(), Vec<N, T>(max_diameter<T>)), Vec<N, T>(T(1)));
    }

    /// The state of a search for the best leaf.
    struct Choice {
        std::uint32_t leaf;
        T cost = unbounded<T>;
        int nodes_left = 32;  ///< Among boxes that all overlap, the search would otherwise visit the whole tree.
    };

    /// A search by branch and bound. A leaf costs what the nodes above it would grow by. Its own growth counts for
    /// less, since that slows fewer queries, and so does its size, or a vast leaf would take in everything.
    // NOLINTNEXTLINE(misc-no-recursion): a tree is at most `max_bvh_depth` deep
    static void choose(const Bvh<N, T>& tree, std::uint32_t link, const Aabb<N, T>& box, T inherited, Choice& best) {
        const Block& node = tree.nodes_[link];
        std::array<T, lane_count> costs;
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            costs[lane] = unbounded<T>;
            if (node.items[lane] == vacant) continue;
            const T grown = girth(node.box(lane).merged(box));
            const T growth = grown - girth(node.box(lane));
            costs[lane] = inherited + (is_node(node.items[lane]) ? growth : (growth + grown / T(2)) / T(16));
        }
        --best.nodes_left;
        for (;;) {
            T& least = *std::min_element(costs.begin(), costs.end());
            if (least >= best.cost || (best.nodes_left < 0 && best.cost < unbounded<T>)) return;
            const std::uint32_t child = node.items[static_cast<std::size_t>(&least - costs.data())];
            const T cost = std::exchange(least, unbounded<T>);
            if (is_node(child)) choose(tree, child, box, cost, best);
            else best = {child, cost, best.nodes_left};
        }
    }

    void refit_above(Bvh<N, T>& tree, std::uint32_t link) {
        for (std::uint32_t place = place_of(link); place != vacant; place = place_of(link)) {
            tree.nodes_[place / lanes].set(place % lanes, block_of(tree, link).bounds(), link);
            link = place / lanes;
        }
        tree.root_ = {link, block_of(tree, link).bounds()};
    }

    void free_block(std::uint32_t link) {
        place_of(link) = std::exchange(is_node(link) ? free_node_ : free_leaf_, link);
    }

    std::uint32_t take_block(Bvh<N, T>& tree, bool is_inner) {
        std::uint32_t& first_free = is_inner ? free_node_ : free_leaf_;
        std::uint32_t link = first_free;
        if (link == vacant) {
            Array<Block>& blocks = is_inner ? tree.nodes_ : tree.leaves_;
            const auto index = static_cast<std::uint32_t>(blocks.size());
            link = is_inner ? index : leaf_link(index);
            blocks.push_back(Block::empty());
            (is_inner ? node_places_ : leaf_places_).push_back(vacant);
        }
        first_free = std::exchange(place_of(link), vacant);
        block_of(tree, link) = Block::empty();
        return link;
    }

    void take_out(Bvh<N, T>& tree, std::uint32_t item) {
        std::uint32_t link = leaf_link(item_places_[item] / lanes);
        block_of(tree, link).vacate(item_places_[item] % lanes);
        while (place_of(link) != vacant && count_in(block_of(tree, link)) == 0) {
            const std::uint32_t place = place_of(link);
            free_block(link);
            link = place / lanes;
            tree.nodes_[link].vacate(place % lanes);
        }
        refit_above(tree, link);
        while (is_node(tree.root_.link) && count_in(tree.nodes_[tree.root_.link]) == 1) {
            const auto& children = tree.nodes_[tree.root_.link].items;
            free_block(std::exchange(tree.root_.link, *std::min_element(children.begin(), children.end())));
            place_of(tree.root_.link) = vacant;
            --height_;
        }
    }

    /// The block must have a vacant lane.
    void add(Bvh<N, T>& tree, std::uint32_t link, const Entry& entry) {
        Block& block = block_of(tree, link);
        std::uint32_t lane = 0;
        while (block.items[lane] != vacant) ++lane;
        block.set(lane, entry.planes, entry.item);
        note_place(link, lane, entry.item);
    }

    /// The tree grows only at its root, and each new level takes four times the edits of the one before. So it stays
    /// within `max_bvh_depth`, of which a builder uses little more than half.
    void put_in(Bvh<N, T>& tree, std::uint32_t link, Entry entry) {
        while (count_in(block_of(tree, link)) == lane_count) {
            const std::uint32_t sibling = split(tree, link, entry);
            entry = {block_of(tree, sibling).bounds(), sibling, 0};
            if (place_of(link) == vacant) {
                const std::uint32_t root = take_block(tree, true);
                add(tree, root, {{}, link, 0});
                ++height_;
            }
            const std::uint32_t place = place_of(link);
            tree.nodes_[place / lanes].set(place % lanes, block_of(tree, link).bounds(), link);
            link = place / lanes;
        }
        add(tree, link, entry);
        refit_above(tree, link);
    }

    /// Shares the entries of a full block, and one more, with a new block, which it returns.
    std::uint32_t split(Bvh<N, T>& tree, std::uint32_t link, const Entry& extra) {
        std::array<Entry, lane_count + 1> entries;
        const Block& full = block_of(tree, link);
        // Ties go by lane, since the numbers of blocks differ in a tree that was saved and loaded.
        for (std::uint32_t lane = 0; lane < lanes; ++lane)
            entries[lane] = {planes_of(full.box(lane)), full.items[lane], lane};
        entries.back() = {extra.planes, extra.item, lanes};

        auto best = entries;
        std::size_t best_count = 0;
        T least = unbounded<T>;
        for (std::size_t axis = 0; axis < Block::axis_count; ++axis) {
            std::sort(entries.begin(), entries.end(), [&](const Entry& a, const Entry& b) {
                return std::pair(a.half_center(axis), a.note) < std::pair(b.half_center(axis), b.note);
            });
            for (const std::size_t count : {lane_count / 2, lane_count / 2 + 1}) {
                std::array sides{Aabb<N, T>::nothing(), Aabb<N, T>::nothing()};
                for (std::size_t i = 0; i < entries.size(); ++i) {
                    Aabb<N, T>& side = sides[i < count ? 0 : 1];
                    side = side.merged(entries[i].box());
                }
                const T cost = girth(sides[0]) + girth(sides[1]);
                if (cost >= least) continue;
                least = cost;
                best = entries;
                best_count = count;
            }
        }
        const std::uint32_t sibling = take_block(tree, is_node(link));
        block_of(tree, link) = Block::empty();
        for (std::size_t i = 0; i < best.size(); ++i) add(tree, i < best_count ? link : sibling, best[i]);
        return sibling;
    }

    Array<std::uint32_t> item_places_;  // All three are empty until the first edit.
    Array<std::uint32_t> leaf_places_;
    Array<std::uint32_t> node_places_;
    std::uint32_t free_leaf_ = vacant;
    std::uint32_t free_node_ = vacant;
    std::size_t height_ = 0;  // No path from the root has more nodes.
};

}  // namespace GRAZE_NAMESPACE::detail
