#pragma once

// The table of the pages of a large shape. It is a radix tree with path copying: a copy shares all of it, and an edit
// copies only the nodes above one item.

#include <cstddef>
#include <graze/detail/core/shared_array.hpp>

namespace GRAZE_NAMESPACE::detail {

template <class Item>
class GRAZE_OWN_COPY SharedTable {
public:
    SharedTable() = default;

    /// `count` default items. Until they are edited they share one node on each level.
    SharedTable(std::size_t count, std::pmr::memory_resource* memory) {
        root_.items = SharedArray<Item>(count < fan_out ? count : fan_out, Item{}, memory);
        while (count > fan_out) {
            count = (count + fan_out - 1) / fan_out;
            root_ = {.children = SharedArray<Node>(count < fan_out ? count : fan_out, root_, memory)};
            shift_ += fan_out_bits;
        }
    }

    [[nodiscard]] GRAZE_INLINE const Item& operator[](std::size_t index) const {
        const Node* node = &root_;
        for (unsigned shift = shift_; shift != 0; shift -= fan_out_bits)
            node = node->children.data() + (index >> shift) % fan_out;
        return node->items.data()[index % fan_out];
    }

    /// The item for editing. After one such call, the next for that index allocates nothing until the table is copied.
    [[nodiscard]] Item& unshared(std::size_t index) {
        Node* node = &root_;
        for (unsigned shift = shift_; shift != 0; shift -= fan_out_bits)
            node = node->children.unshared() + (index >> shift) % fan_out;
        return node->items.unshared()[index % fan_out];
    }

private:
    static constexpr unsigned fan_out_bits = 4;  // A node that an edit copies is then half a KiB.
    static constexpr std::size_t fan_out = std::size_t{1} << fan_out_bits;

    /// One of the two is empty.
    // NOLINTNEXTLINE(misc-no-recursion): each level has a 16th of the nodes of the next
    struct Node {
        SharedArray<Node> children{};
        SharedArray<Item> items{};
    };

    Node root_{};
    unsigned shift_ = 0;  // Of an index, for the root's child.
};

}  // namespace GRAZE_NAMESPACE::detail
