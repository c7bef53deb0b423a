#pragma once

// What a mesh knows of each triangle besides its corners, by its slot: its place in the order of the tree.
//
// The parts are a permutation of the slots. A table of its inverse would be as large again, so the slot of a part is
// found by following the permutation round its cycle until it returns. One slot in eight holds a shortcut back to the
// previous such slot of its cycle, which makes that about 16 steps in a mesh of any size. See Munro, Raman, Raman and
// Rao, "Succinct Representations of Permutations and Functions" (2012).
//
//               +-------------- shortcut ---------------+
//               v                                       |
//         ---> [o] ---> o ---> slot ---> part ---> o ---> [o] --->

#include <cstddef>
#include <cstdint>
#include <graze/detail/bvh/bvh_links.hpp>
#include <graze/detail/core/packed_array.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

struct TriangleLabel {
    std::uint32_t part = 0;
    std::uint8_t edge_flags = 0;  ///< As in `Adjacency`.
};

class GRAZE_OWN_COPY MeshLabels {
public:
    explicit MeshLabels(std::pmr::memory_resource* memory)
        : labels_(memory), shortcuts_(memory), leaf_starts_(memory) {}

    /// `parts` is by slot, and `edge_flags` by part.
    MeshLabels(std::span<const std::uint32_t> parts, std::span<const std::uint8_t> edge_flags,
               std::span<const BvhLeaf> leaves, std::pmr::memory_resource* memory)
        : labels_(parts.size(), (std::uint64_t{parts.size()} << flag_bits) - 1, memory,
                  [&](std::size_t slot) { return std::uint64_t{parts[slot]} << flag_bits | edge_flags[parts[slot]]; }),
          shortcuts_(parts.size() / group_size + 1, parts.size() - 1, memory),
          leaf_starts_(parts.size() + 1, 1, memory),
          count_(static_cast<std::uint32_t>(parts.size())) {
        for (std::uint32_t group = 0; shortcut_slot(group) < count_; ++group) {
            std::uint32_t next = parts[shortcut_slot(group)];
            while (!has_shortcut(next)) next = parts[next];
            shortcuts_.set(next / group_size, shortcut_slot(group));
        }
        for (const BvhLeaf leaf : leaves) leaf_starts_.set(leaf.first, 1);
        leaf_starts_.set(count_, 1);
    }

    [[nodiscard]] GRAZE_INLINE std::size_t size() const { return count_; }
    [[nodiscard]] GRAZE_INLINE const void* address_of(std::uint32_t slot) const { return labels_.address_of(slot); }

    [[nodiscard]] GRAZE_INLINE TriangleLabel operator[](std::uint32_t slot) const {
        const std::uint64_t label = labels_[slot];
        return {static_cast<std::uint32_t>(label >> flag_bits), static_cast<std::uint8_t>(label % (1U << flag_bits))};
    }

    /// The part must be the one that is there.
    GRAZE_INLINE void set(std::uint32_t slot, TriangleLabel label) {
        labels_.set(slot, std::uint64_t{label.part} << flag_bits | label.edge_flags);
    }

    [[nodiscard]] std::uint32_t slot_of(std::uint32_t part) const {
        bool has_jumped = false;
        std::uint32_t slot = part;
        for (std::uint32_t step = 0; step < count_; ++step) {
            const std::uint32_t next = (*this)[slot].part;
            if (next == part) break;
            const bool jumps = !has_jumped && has_shortcut(slot);
            slot = jumps ? shortcuts_.narrow(slot / group_size) : next;
            has_jumped = has_jumped || jumps;
        }
        return slot;
    }

    [[nodiscard]] BvhLeaf leaf_of(std::uint32_t slot) const {
        std::uint32_t first = slot;
        std::uint32_t end = slot + 1;
        while (leaf_starts_[first] == 0) --first;
        while (leaf_starts_[end] == 0) ++end;
        return {first, end - first};
    }

private:
    template <class>
    friend struct Stored;

    static constexpr unsigned flag_bits = 6;
    static constexpr unsigned group_bits = 3;
    static constexpr std::uint32_t group_size = 1U << group_bits;

    /// A hash picks it. The permutation of a regular grid may keep to the odd slots, and would miss every eighth.
    [[nodiscard]] GRAZE_INLINE static std::uint32_t shortcut_slot(std::uint32_t group) {
        return group * group_size + (group * 0x9E3779B9U >> (32 - group_bits));
    }

    [[nodiscard]] GRAZE_INLINE static bool has_shortcut(std::uint32_t slot) {
        return shortcut_slot(slot / group_size) == slot;
    }

    PackedArray labels_;       ///< The part, above the edge flags.
    PackedArray shortcuts_;    ///< One for each group of slots.
    PackedArray leaf_starts_;  ///< A bit for each slot, and one past the end.
    std::uint32_t count_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
