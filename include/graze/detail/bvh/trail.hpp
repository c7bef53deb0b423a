#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <graze/detail/bvh/bvh_links.hpp>

namespace GRAZE_NAMESPACE::detail {
inline namespace GRAZE_ISA {

/// A block of a BVH, and the lanes of it that a traversal has yet to follow.
struct Fork {
    std::uint32_t link;
    unsigned lanes;
};

/// The forks on a path down a BVH. It takes five bytes for a level, where a stack of links takes up to seven entries,
/// but it is slower to resume.
template <std::size_t Capacity = max_bvh_depth>
class Trail {
public:
    // NOLINTNEXTLINE(modernize-use-equals-default): not defaulted, so that the arrays cost no initialisation
    GRAZE_INLINE Trail() {}

    [[nodiscard]] GRAZE_INLINE std::size_t size() const { return size_; }

    GRAZE_INLINE void push(const Fork& fork) {
        links_[size_] = fork.link;
        lanes_[size_++] = static_cast<std::uint8_t>(fork.lanes);
    }

    GRAZE_INLINE Fork pop() {
        --size_;
        return {links_[size_], lanes_[size_]};
    }

    /// Returns the child in the first of the node's lanes, and keeps the others.
    GRAZE_INLINE std::uint32_t follow(const auto& nodes, Fork fork) {
        const unsigned lane = pop_lane(fork.lanes);
        if (fork.lanes != 0) push(fork);
        return nodes[fork.link].items[lane];
    }

private:
    std::array<std::uint32_t, Capacity> links_;
    std::array<std::uint8_t, Capacity> lanes_;
    std::size_t size_ = 0;
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
