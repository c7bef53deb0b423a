#pragma once

#include <atomic>
#include <cstddef>
#include <graze/core/config.hpp>
#include <graze/detail/core/memory.hpp>
#include <new>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

/// A reference-counted pointer to an immutable value. It is never null: moving copies, so a moved-from shape still
/// works.
template <class T>
class Shared {
public:
    GRAZE_OWN_COPY Shared(T value, std::pmr::memory_resource* memory)
        : block_(::new(detail::allocate(memory, sizeof(Block), alignof(Block))) Block{std::move(value), memory}) {}

    Shared(const Shared& other) noexcept : block_(other.block_) {
        // Relaxed is enough, since `other` keeps the value alive meanwhile.
        block_->reference_count.fetch_add(1, std::memory_order_relaxed);
    }

    Shared& operator=(Shared other) noexcept {
        std::swap(block_, other.block_);
        return *this;
    }

    ~Shared() {
        // Acquire and release put every other owner's reads before the destruction.
        if (block_->reference_count.fetch_sub(1, std::memory_order_acq_rel) == 1) destroy(block_);
    }

    const T& operator*() const { return block_->value; }
    const T* operator->() const { return &block_->value; }

    /// The value for editing. It is copied first if it has other owners, who see no change.
    [[nodiscard]] T& unshared() {
        if (block_->reference_count.load(std::memory_order_acquire) != 1) *this = Shared(block_->value, block_->memory);
        return block_->value;
    }

private:
    struct Block {
        T value;
        std::pmr::memory_resource* memory;
        std::atomic<std::size_t> reference_count{1};
    };

    GRAZE_OWN_COPY GRAZE_NOINLINE static void destroy(Block* block) {
        std::pmr::memory_resource* memory = block->memory;
        block->~Block();
        detail::deallocate(memory, block, sizeof(Block), alignof(Block));
    }

    Block* block_;
};

}  // namespace GRAZE_NAMESPACE::detail
