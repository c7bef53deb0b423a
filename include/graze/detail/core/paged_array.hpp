#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <graze/detail/core/array.hpp>
#include <graze/detail/core/page_pool.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A sparse, copy-on-write array without an end. Every item is `T{Blank...}` until it is written, and only pages that
/// were written take memory. Growing moves no item.
///
/// Copies share their pages until one of them writes, so a copy costs a pointer for each page, and an assignment
/// touches only the pages that differ. Those that it drops are used again by the next writes of any copy, so that a
/// steady cycle of writing and assigning allocates nothing. Copies are independent, and may be used on different
/// threads.
///
/// As with `Array`, a copy keeps its source's resource, and assignment keeps the target's. Pages are not shared across
/// resources. Copying a `T` must not throw.
template <class T, auto... Blank>
class PagedArray {
public:
    /// A few kilobytes: a write copies little, and the table of pages still stays in the cache.
    /// An item that few indices have may ask for less.
    static constexpr std::size_t page_size = []() -> std::size_t {
        if constexpr (requires { T::page_size; }) return T::page_size;
        else return sizeof(T) <= 32 ? 256 : std::bit_floor(8192 / sizeof(T));
    }();

    explicit PagedArray(std::pmr::memory_resource* memory)
        : pages_(memory), pool_(sizeof(Page), alignof(Page), memory) {}
    PagedArray(const PagedArray& other) : PagedArray(other.memory()) { share(other); }
    PagedArray(PagedArray&& other) noexcept : PagedArray(other.memory()) { swap(other); }

    PagedArray& operator=(const PagedArray& other) {
        if (this == &other) return *this;
        if (memory() == other.memory()) share(other);
        else copy_items(other);
        return *this;
    }
    PagedArray& operator=(PagedArray&& other) noexcept {
        if (memory() == other.memory()) swap(other);
        else copy_items(other);
        return *this;
    }

    ~PagedArray() { drop_pages_from(0, Dropped::Deallocate); }

    [[nodiscard]] std::pmr::memory_resource* memory() const { return pages_.memory(); }

    /// If not, no item that has been written needs claiming.
    [[nodiscard]] bool has_copies() const { return pool_.has_other_members(); }

    /// The item must have been written. The reference lasts until the array is next written or assigned to.
    [[nodiscard]] GRAZE_INLINE const T& operator[](std::size_t index) const {
        const Page* const page = pages_[index / page_size];
        GRAZE_ASSERT(page != nullptr, "this item of a PagedArray was never written");
        return page->items[index % page_size];
    }

    /// Any item.
    [[nodiscard]] GRAZE_INLINE T get(std::size_t index) const {
        const Page* const page = find_page(index / page_size);
        return page != nullptr ? page->items[index % page_size] : T{Blank...};
    }

    /// Null for an item whose page has never been written.
    [[nodiscard]] GRAZE_INLINE const T* find(std::size_t index) const {
        const Page* const page = find_page(index / page_size);
        return page != nullptr ? &page->items[index % page_size] : nullptr;
    }

    /// Any item, for writing. This may allocate, unless it has been called for the item since the array was last copied
    /// or assigned to. The reference lasts until then.
    GRAZE_INLINE T& writable(std::size_t index) {
        Page* page = find_page(index / page_size);
        if (page == nullptr || page->is_shared()) [[unlikely]]
            page = own_page(index / page_size);
        return page->items[index % page_size];
    }

    /// The same, and a little faster, for an item that has been written.
    GRAZE_INLINE T& rewritable(std::size_t index) {
        Page* page = pages_[index / page_size];
        if (page->is_shared()) [[unlikely]]
            page = own_page(index / page_size);
        return page->items[index % page_size];
    }

    /// Makes these items writable.
    void claim(std::span<const std::uint32_t> indices) {
        std::size_t last_number = SIZE_MAX;
        for (const std::uint32_t index : indices) {
            if (std::exchange(last_number, index / page_size) != index / page_size) writable(index);
        }
    }

    /// The same as `writable`, for an item that is known to need no allocation.
    GRAZE_INLINE T& claimed(std::size_t index) {
        GRAZE_ASSERT(!pages_[index / page_size]->is_shared(), "this item of a PagedArray was not claimed");
        return pages_[index / page_size]->items[index % page_size];
    }

    /// Makes the pages beyond the last, up to `count` items, so that writing those later need not allocate.
    void extend(std::size_t count) {
        while (pages_.size() * page_size < count) writable(pages_.size() * page_size);
    }

    /// Calls `visit(index, item)` in order, for the items that were written and the blank ones on their pages.
    void for_each(std::invocable<std::size_t, const T&> auto&& visit) const {
        for (std::size_t number = 0; number < pages_.size(); ++number) {
            for (std::size_t i = 0; pages_[number] != nullptr && i < page_size; ++i)
                visit(number * page_size + i, (*this)[number * page_size + i]);
        }
    }

    GRAZE_OWN_COPY void shrink_to_fit() {
        pool_.shrink_to_fit();
        pages_.shrink_to_fit();
    }

    void swap(PagedArray& other) noexcept {
        pages_.swap(other.pages_);
        pool_.swap(other.pool_);
    }

private:
    struct Page {
        alignas(best_alignment<T>) std::array<T, page_size> items;
        std::atomic<std::size_t> owner_count{1};

        /// Acquiring puts the reads of former owners before the writes of the last.
        [[nodiscard]] GRAZE_INLINE bool is_shared() const { return owner_count.load(std::memory_order_acquire) != 1; }
    };

    enum class Dropped : bool { Deallocate, Keep };

    [[nodiscard]] GRAZE_INLINE Page* find_page(std::size_t number) const {
        return number < pages_.size() ? pages_[number] : nullptr;
    }

    GRAZE_OWN_COPY GRAZE_NOINLINE Page* own_page(std::size_t number) {
        if (number >= pages_.size()) pages_.resize(number + 1, nullptr);
        Page* const shared = pages_[number];
        void* const storage = pool_.take();
        Page* const page = shared != nullptr ? ::new (storage) Page{shared->items} : ::new (storage) Page;
        if (shared == nullptr) {
            const T blank{Blank...};
            for (T& item : page->items) item = blank;
        }
        drop(shared, Dropped::Keep);
        return pages_[number] = page;
    }

    GRAZE_OWN_COPY void drop(Page* page, Dropped fate) {
        if (page == nullptr || page->owner_count.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
        page->~Page();
        if (fate == Dropped::Keep) pool_.keep(page);
        else pool_.deallocate(page);
    }

    GRAZE_OWN_COPY void drop_pages_from(std::size_t first, Dropped fate) {
        for (; pages_.size() > first; pages_.pop_back()) drop(pages_.back(), fate);
    }

    GRAZE_OWN_COPY void share(const PagedArray& other) {
        // The pages of an unrelated array would pile up in the pool, since nothing there has made room for them.
        const Dropped fate = pool_.is_joined_with(other.pool_) ? Dropped::Keep : Dropped::Deallocate;
        const std::size_t count = other.pages_.size();
        drop_pages_from(count, fate);
        pages_.resize(count, nullptr);
        Page** const own = pages_.data();
        Page* const* const others = other.pages_.data();
        for (std::size_t number = 0; number < count; ++number) {
            Page* const page = others[number];
            if (own[number] == page) continue;
            // Relaxed is enough, since `other` keeps the page alive meanwhile.
            if (page != nullptr) page->owner_count.fetch_add(1, std::memory_order_relaxed);
            drop(std::exchange(own[number], page), fate);
        }
        pool_.join(other.pool_);
    }

    GRAZE_OWN_COPY void copy_items(const PagedArray& other) {
        drop_pages_from(other.pages_.size(), Dropped::Keep);
        for (std::size_t number = 0; number < other.pages_.size(); ++number) {
            if (const Page* const page = other.pages_[number]) {
                for (std::size_t i = 0; i < page_size; ++i) writable(number * page_size + i) = page->items[i];
            } else if (number < pages_.size()) {
                drop(std::exchange(pages_[number], nullptr), Dropped::Keep);
            }
        }
    }

    Array<Page*> pages_;  // Null for a page that was never written.
    PagePool pool_;
};

}  // namespace GRAZE_NAMESPACE::detail
