#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <graze/detail/core/array.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// Unsigned numbers of one width in bits, end to end. With a width of zero they are all 0, and take no memory.
class GRAZE_OWN_COPY PackedArray {
public:
    /// A number of this width lies within two words, wherever it starts.
    static constexpr unsigned max_width = 33;

    explicit PackedArray(std::pmr::memory_resource* memory) : words_(memory) {}

    /// `count` zeros, each of which may become as large as `largest`.
    PackedArray(std::size_t count, std::uint64_t largest, std::pmr::memory_resource* memory)
        : words_(memory), width_(static_cast<unsigned>(std::bit_width(largest))) {
        GRAZE_ASSERT(width_ <= max_width, "the numbers are too wide to pack");
        // The last number is read as two words, like any other.
        if (width_ > 0) words_.resize(word_of(count) + 2, 0);
    }

    /// The numbers `value(0)`, `value(1)` and so on. This is faster than setting each.
    GRAZE_INLINE PackedArray(std::size_t count, std::uint64_t largest, std::pmr::memory_resource* memory,
                             const auto& value)
        : PackedArray(count, largest, memory) {
        std::uint64_t pair = 0;
        for (std::size_t i = 0; i < count && !empty(); ++i) {
            pair |= std::uint64_t{value(i)} << shift_of(i);
            store(word_of(i), pair);
            // A number may end with the second word, and a shift by all 64 bits would be undefined.
            const auto half_shift = static_cast<unsigned>(word_of(i + 1) - word_of(i)) * (word_bits / 2);
            pair = pair >> half_shift >> half_shift;
        }
    }

    /// A copy of `values`, at the width of the largest.
    [[nodiscard]] static PackedArray of(std::span<const std::uint32_t> values, std::pmr::memory_resource* memory) {
        std::uint32_t all_bits = 0;
        for (const std::uint32_t value : values) all_bits |= value;
        return {values.size(), all_bits, memory, [&](std::size_t i) { return values[i]; }};
    }

    /// Whether the width is zero.
    [[nodiscard]] GRAZE_INLINE bool empty() const { return width_ == 0; }

    [[nodiscard]] GRAZE_INLINE std::uint64_t operator[](std::size_t index) const {
        return empty() ? 0 : pair_at(word_of(index)) >> shift_of(index) & mask();
    }

    /// For an array whose numbers fit 32 bits.
    [[nodiscard]] GRAZE_INLINE std::uint32_t narrow(std::size_t index) const {
        return static_cast<std::uint32_t>((*this)[index]);
    }

    GRAZE_INLINE void set(std::size_t index, std::uint64_t value) {
        GRAZE_ASSERT(value <= mask(), "the number is too wide for its array");
        if (empty()) return;
        const std::size_t word = word_of(index);
        store(word, (pair_at(word) & ~(mask() << shift_of(index))) | value << shift_of(index));
    }

    /// Where a number starts, for prefetching. The array must not be empty.
    [[nodiscard]] GRAZE_INLINE const void* address_of(std::size_t index) const { return &words_[word_of(index)]; }

private:
    template <class>
    friend struct Stored;

    static constexpr unsigned word_bits = 32;

    [[nodiscard]] GRAZE_INLINE std::uint64_t mask() const { return (std::uint64_t{1} << width_) - 1; }

    [[nodiscard]] GRAZE_INLINE std::size_t word_of(std::uint64_t index) const {
        return static_cast<std::size_t>(index * width_ / word_bits);
    }

    [[nodiscard]] GRAZE_INLINE unsigned shift_of(std::uint64_t index) const {
        return static_cast<unsigned>(index * width_ % word_bits);
    }

    [[nodiscard]] GRAZE_INLINE std::uint64_t pair_at(std::size_t word) const {
        const std::uint32_t* pair = &words_[word + 1] - 1;
        return pair[0] | std::uint64_t{pair[1]} << word_bits;
    }

    GRAZE_INLINE void store(std::size_t word, std::uint64_t pair) {
        words_[word] = static_cast<std::uint32_t>(pair);
        words_[word + 1] = static_cast<std::uint32_t>(pair >> word_bits);
    }

    Array<std::uint32_t> words_;
    unsigned width_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
