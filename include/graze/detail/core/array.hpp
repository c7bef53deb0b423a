#pragma once

#include <cstddef>
#include <cstring>
#include <graze/core/config.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/detail/core/stored.hpp>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

/// A growable array on a memory resource. Unlike `std::pmr::vector`, a copy keeps its source's resource, and it can
/// grow without initialising. Assignment keeps the target's resource and reuses its capacity.
///
/// It copies with its own loops. A world has dozens of element types, and for each the algorithms of `<memory>` would
/// add some twenty function templates to every file that makes a world.
template <class T>
class Array {
public:
    using value_type = T;

    Array() = default;
    explicit Array(std::pmr::memory_resource* memory) : memory_(memory) {}
    Array(std::size_t count, const T& value, std::pmr::memory_resource* memory) : memory_(memory) {
        resize(count, value);
    }
    Array(const Array& other) : memory_(other.memory_) { append(other.items_, other.size_); }
    Array(Array&& other) noexcept : memory_(other.memory_) { swap(other); }

    Array& operator=(const Array& other) {
        if (this == &other) return *this;
        clear();
        append(other.items_, other.size_);
        return *this;
    }
    Array& operator=(Array&& other) noexcept {
        // Memory must go back to the resource that it came from, so a buffer cannot move to another one.
        if (memory_ == other.memory_) swap(other);
        else *this = static_cast<const Array&>(other);
        return *this;
    }

    ~Array() {
        clear();
        release();
    }

    [[nodiscard]] std::pmr::memory_resource* memory() const { return memory_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t capacity() const { return capacity_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }

    [[nodiscard]] T* data() { return items_; }
    [[nodiscard]] const T* data() const { return items_; }
    [[nodiscard]] T* begin() { return items_; }
    [[nodiscard]] const T* begin() const { return items_; }
    [[nodiscard]] T* end() { return items_ + size_; }
    [[nodiscard]] const T* end() const { return items_ + size_; }

    T& operator[](std::size_t index) { return items_[checked(index)]; }
    const T& operator[](std::size_t index) const { return items_[checked(index)]; }
    [[nodiscard]] GRAZE_OWN_COPY T& back() { return (*this)[size_ - 1]; }
    [[nodiscard]] GRAZE_OWN_COPY const T& back() const { return (*this)[size_ - 1]; }

    /// Raises the capacity to exactly `count` items, if it is less.
    void reserve(std::size_t count) {
        if (count > capacity_) reallocate(count);
    }

    /// Ensures the capacity for `count` more items, growing geometrically.
    GRAZE_INLINE void reserve_more(std::size_t count) {
        if (size_ + count > capacity_) grow(size_ + count);
    }

    void shrink_to_fit() {
        if (size_ < capacity_) reallocate(size_);
    }

    /// `item` may lie in this array.
    GRAZE_INLINE T& push_back(const T& item) {
        if (size_ == capacity_) [[unlikely]]
            return grow_and_push(item);
        return *::new (static_cast<void*>(items_ + size_++)) T(item);
    }

    void pop_back() { truncate(checked(size_ - 1)); }
    void clear() { truncate(0); }

    /// Keeps the first `count` items.
    void truncate(std::size_t count) {
        GRAZE_ASSERT(count <= size_, "truncate cannot grow an Array");
        if constexpr (!std::is_trivially_destructible_v<T>) {
            for (std::size_t i = count; i < size_; ++i) items_[i].~T();
        }
        size_ = count;
    }

    /// `value` must not lie in this array.
    GRAZE_OWN_COPY void resize(std::size_t count, const T& value = T{}) {
        if (count < size_) truncate(count);
        reserve_more(count - size_);
        const std::size_t old_size = size_;
        T* const items = items_;
        for (std::size_t i = old_size; i < count; ++i) ::new (static_cast<void*>(items + i)) T(value);
        size_ = count;
    }

    /// Sets the size and leaves the bytes as they are, including any written into the spare capacity.
    GRAZE_INLINE void resize_for_overwrite(std::size_t count)
        requires std::is_trivially_destructible_v<T>
    {
        if (count > capacity_) grow(count);
        size_ = count;
    }

    /// `items` must not lie in this array.
    void append(std::span<const T> items) { append(items.data(), items.size()); }

    /// `items` must not lie in this array.
    void assign(std::span<const T> items) {
        clear();
        append(items);
    }

    /// Shows items that lie elsewhere. From then on it must only be read, moved or copied.
    void borrow(std::span<const T> items)
        requires std::is_trivially_copyable_v<T>
    {
        release();
        items_ = const_cast<T*>(items.data());  // NOLINT(cppcoreguidelines-pro-type-const-cast): it is never written
        size_ = items.size();
        capacity_ = 0;
    }

    void swap(Array& other) noexcept {
        T* const items = items_;
        items_ = other.items_;
        other.items_ = items;
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
        std::swap(memory_, other.memory_);
    }

private:
    GRAZE_OWN_COPY void append(const T* items, std::size_t count) {
        reserve_more(count);
        if constexpr (std::is_trivially_copyable_v<T>) {
            if (count > 0)
                std::memcpy(static_cast<void*>(items_ + size_), static_cast<const void*>(items), count * sizeof(T));
            size_ += count;
        } else {
            for (std::size_t i = 0; i < count; ++i, ++size_) ::new (static_cast<void*>(items_ + size_)) T(items[i]);
        }
    }

    [[nodiscard]] std::size_t checked(std::size_t index) const {
        GRAZE_ASSERT(index < size_, "Array index out of range");
        return index;
    }

    GRAZE_OWN_COPY GRAZE_NOINLINE void grow(std::size_t needed) {
        const std::size_t geometric = capacity_ + capacity_ / 2;
        reallocate(needed > geometric ? needed : geometric);
    }

    GRAZE_OWN_COPY GRAZE_NOINLINE T& grow_and_push(const T& item) {
        // Growing frees the buffer that `item` may lie in.
        T copy = item;
        grow(size_ + 1);
        return *::new (static_cast<void*>(items_ + size_++)) T(std::move(copy));
    }

    GRAZE_OWN_COPY void reallocate(std::size_t count) {
        T* items =
            count > 0 ? static_cast<T*>(detail::allocate(memory_, count * sizeof(T), best_alignment<T>)) : nullptr;
        if constexpr (std::is_trivially_copyable_v<T>) {
            if (count > 0 && size_ > 0)
                std::memcpy(static_cast<void*>(items), static_cast<const void*>(items_), size_ * sizeof(T));
        } else {
            for (std::size_t i = 0; i < size_; ++i) {
                ::new (static_cast<void*>(items + i)) T(static_cast<T&&>(items_[i]));
            }
            for (std::size_t i = 0; i < size_; ++i) items_[i].~T();
        }
        release();
        items_ = items;
        capacity_ = count;
    }

    GRAZE_OWN_COPY void release() {
        if (capacity_ > 0)
            detail::deallocate(memory_, static_cast<void*>(items_), capacity_ * sizeof(T), best_alignment<T>);
    }

    T* items_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
    std::pmr::memory_resource* memory_ = default_memory();
};

}  // namespace GRAZE_NAMESPACE::detail
