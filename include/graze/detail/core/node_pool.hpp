#pragma once

#include <graze/detail/core/array.hpp>
#include <set>

namespace GRAZE_NAMESPACE::detail {

/// The nodes of one set, all of one size. A sweep makes and drops one at every event, and would otherwise fill an
/// arena.
class GRAZE_OWN_COPY NodePool {
public:
    explicit NodePool(std::pmr::memory_resource* memory) : memory_(memory) {}
    NodePool(const NodePool&) = delete;
    NodePool& operator=(const NodePool&) = delete;

    ~NodePool() {
        while (free_ != nullptr) deallocate(memory_, std::exchange(free_, free_->next), size_, alignment);
    }

    [[nodiscard]] void* take(std::size_t size) {
        if (size == size_ && free_ != nullptr) return std::exchange(free_, free_->next);
        return allocate(memory_, size, alignment);
    }

    /// A debugging library also asks for other things than nodes, and those are not kept.
    void give_back(void* node, std::size_t size) {
        if (free_ == nullptr && size >= sizeof(Free)) size_ = size;
        if (size == size_) free_ = ::new (node) Free{free_};
        else deallocate(memory_, node, size, alignment);
    }

private:
    static constexpr std::size_t alignment = alignof(std::max_align_t);

    struct Free {
        Free* next;
    };

    std::pmr::memory_resource* memory_;
    Free* free_ = nullptr;
    std::size_t size_ = 0;
};

template <class Item>
struct NodeAllocator {
    using value_type = Item;

    NodeAllocator(NodePool* nodes) : pool(nodes) {}

    template <class Other>
    NodeAllocator(const NodeAllocator<Other>& other) : pool(other.pool) {}

    [[nodiscard]] Item* allocate(std::size_t count) const {
        return static_cast<Item*>(pool->take(count * sizeof(Item)));
    }
    void deallocate(Item* items, std::size_t count) const { pool->give_back(items, count * sizeof(Item)); }

    friend bool operator==(const NodeAllocator&, const NodeAllocator&) = default;

    NodePool* pool;
};

/// Its pool must outlive it.
template <class Key, class Less>
using PooledSet = std::set<Key, Less, NodeAllocator<Key>>;

}  // namespace GRAZE_NAMESPACE::detail
