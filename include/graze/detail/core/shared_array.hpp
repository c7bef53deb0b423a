#pragma once

#include <atomic>
#include <cstddef>
#include <cstring>
#include <graze/core/config.hpp>
#include <graze/detail/core/memory.hpp>
#include <new>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

/// An array of a fixed size that copies share until one of them is edited. It takes no memory while it is empty.
template <class Item>
class GRAZE_OWN_COPY SharedArray {
public:
    SharedArray() = default;

    SharedArray(std::size_t count, const Item& value, std::pmr::memory_resource* memory)
        : SharedArray(memory, count, false) {
        for (std::size_t i = 0; i < count; ++i) ::new (static_cast<void*>(items_ + i)) Item(value);
    }

    /// From plain items that need not be aligned.
    [[nodiscard]] static SharedArray from_bytes(const std::byte* bytes, std::size_t count,
                                                std::pmr::memory_resource* memory) {
        SharedArray result(memory, count, false);
        std::memcpy(static_cast<void*>(result.items_), bytes, count * sizeof(Item));
        return result;
    }

    /// Shows items that lie elsewhere, until it is edited.
    [[nodiscard]] static SharedArray borrowing(const Item* items, std::size_t count,
                                               std::pmr::memory_resource* memory) {
        SharedArray result(memory, count, true);
        result.items_ = const_cast<Item*>(items);  // NOLINT(cppcoreguidelines-pro-type-const-cast): an edit copies them
        return result;
    }

    SharedArray(const SharedArray& other) noexcept : items_(other.items_), header_(other.header_) {
        // Relaxed is enough, since `other` keeps the items alive meanwhile.
        if (!empty()) header_->reference_count.fetch_add(1, std::memory_order_relaxed);
    }

    SharedArray(SharedArray&& other) noexcept { swap(other); }

    SharedArray& operator=(SharedArray other) noexcept {
        swap(other);
        return *this;
    }

    // NOLINTNEXTLINE(misc-no-recursion): the nodes of a `SharedTable` hold arrays of nodes, a few levels deep
    ~SharedArray() {
        // Acquire and release put every other owner's reads before the destruction.
        if (!empty() && header_->reference_count.fetch_sub(1, std::memory_order_acq_rel) == 1) destroy();
    }

    [[nodiscard]] GRAZE_INLINE bool empty() const { return items_ == nullptr; }

    /// Null if it is empty.
    [[nodiscard]] GRAZE_INLINE const Item* data() const { return items_; }

    /// The items for editing, or null. They are copied first if they have other owners, who see no change.
    [[nodiscard]] GRAZE_INLINE Item* unshared() {
        if (!empty() && (header_->is_borrowed || header_->reference_count.load(std::memory_order_acquire) != 1))
            copy_items();
        return items_;
    }

    void swap(SharedArray& other) noexcept {
        Item* const items = items_;
        items_ = other.items_;
        other.items_ = items;
        std::swap(header_, other.header_);
    }

private:
    /// The items follow it, unless they are borrowed.
    struct alignas(16) Header {
        std::pmr::memory_resource* memory;
        std::size_t count;
        bool is_borrowed;
        std::atomic<std::size_t> reference_count{1};
    };

    /// The items are not yet constructed.
    SharedArray(std::pmr::memory_resource* memory, std::size_t count, bool is_borrowed)
        : header_(::new(detail::allocate(memory, bytes_for(count, is_borrowed), alignof(Header)))
                      Header{memory, count, is_borrowed}) {
        static_assert(alignof(Item) <= alignof(Header), "the items follow the header without padding");
        items_ = static_cast<Item*>(static_cast<void*>(header_ + 1));
    }

    static std::size_t bytes_for(std::size_t count, bool is_borrowed) {
        return sizeof(Header) + (is_borrowed ? 0 : count * sizeof(Item));
    }

    GRAZE_NOINLINE void copy_items() {
        SharedArray copy(header_->memory, header_->count, false);
        const Item* const source = items_;
        Item* const target = copy.items_;
        for (std::size_t i = 0, count = header_->count; i < count; ++i)
            ::new (static_cast<void*>(target + i)) Item(source[i]);
        swap(copy);
    }

    // NOLINTNEXTLINE(misc-no-recursion): as the destructor
    GRAZE_NOINLINE void destroy() {
        for (std::size_t i = 0; i < header_->count && !header_->is_borrowed; ++i) items_[i].~Item();
        detail::deallocate(header_->memory, header_, bytes_for(header_->count, header_->is_borrowed), alignof(Header));
    }

    Item* items_ = nullptr;
    Header* header_ = nullptr;
};

}  // namespace GRAZE_NAMESPACE::detail
