#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <graze/core/config.hpp>
#include <new>
#include <type_traits>

namespace GRAZE_NAMESPACE {

/// Up to `Capacity` plain values, stored in place. Unused slots cost no initialisation.
template <class T, std::size_t Capacity>
    requires std::is_trivially_destructible_v<T>
class InlineVector {
public:
    using value_type = T;

    // Not defaulted, or `InlineVector{}` would zero every slot.
    InlineVector() {}  // NOLINT(modernize-use-equals-default)
    InlineVector(const InlineVector& other) { append(other); }
    InlineVector& operator=(const InlineVector& other) {
        if (this != &other) {
            clear();
            append(other);
        }
        return *this;
    }
    ~InlineVector() = default;

    [[nodiscard]] static constexpr std::size_t capacity() { return Capacity; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] bool full() const { return size_ == Capacity; }

    [[nodiscard]] T* data() { return items_; }
    [[nodiscard]] const T* data() const { return items_; }
    [[nodiscard]] T* begin() { return items_; }
    [[nodiscard]] const T* begin() const { return items_; }
    [[nodiscard]] T* end() { return items_ + size_; }
    [[nodiscard]] const T* end() const { return items_ + size_; }

    T& operator[](std::size_t index) { return items_[checked(index)]; }
    const T& operator[](std::size_t index) const { return items_[checked(index)]; }
    [[nodiscard]] T& front() { return (*this)[0]; }
    [[nodiscard]] const T& front() const { return (*this)[0]; }
    [[nodiscard]] T& back() { return (*this)[size_ - 1]; }
    [[nodiscard]] const T& back() const { return (*this)[size_ - 1]; }

    GRAZE_INLINE void push_back(const T& item) {
        GRAZE_ASSERT(!full(), "InlineVector is full");
        ::new (static_cast<void*>(items_ + size_++)) T(item);
    }
    template <class... Args>
        requires std::constructible_from<T, const Args&...>
    GRAZE_INLINE void emplace_back(const Args&... args) {
        GRAZE_ASSERT(!full(), "InlineVector is full");
        ::new (static_cast<void*>(items_ + size_++)) T(args...);
    }
    void pop_back() { size_ = static_cast<std::uint32_t>(checked(size_ - 1)); }
    void clear() { size_ = 0; }

    /// Keeps the first `count` items.
    void truncate(std::size_t count) {
        GRAZE_ASSERT(count <= size_, "truncate cannot grow an InlineVector");
        size_ = static_cast<std::uint32_t>(count);
    }

private:
    [[nodiscard]] std::size_t checked(std::size_t index) const {
        GRAZE_ASSERT(index < size_, "InlineVector index out of range");
        return index;
    }

    void append(const InlineVector& other) {
        for (const T& item : other) push_back(item);
    }

    std::uint32_t size_ = 0;
    union {
        // NOLINTNEXTLINE(modernize-avoid-c-arrays,readability-identifier-naming): std::array would construct every slot
        T items_[Capacity];
    };
};

}  // namespace GRAZE_NAMESPACE
