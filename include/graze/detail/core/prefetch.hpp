#pragma once

#include <cstddef>
#include <cstdint>
#include <graze/core/config.hpp>

namespace GRAZE_NAMESPACE::detail {

/// In bytes, on most processors. Where lines are longer, some hints are merely redundant.
inline constexpr std::size_t cache_line_size = 64;

/// Addresses to prefetch are computed as integers, since forming a pointer outside an array is undefined.
[[nodiscard]] GRAZE_INLINE std::uintptr_t address_of(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

/// Hints that `Size` bytes will soon be read. The address need not be valid.
template <std::size_t Size>
GRAZE_INLINE void prefetch_bytes([[maybe_unused]] std::uintptr_t address) {
#if defined(__GNUC__) || defined(__clang__)
    GRAZE_UNROLL
    for (std::size_t offset = 0; offset < Size; offset += cache_line_size) {
        __builtin_prefetch(reinterpret_cast<const void*>(address + offset));  // NOLINT(performance-no-int-to-ptr)
    }
#endif
}

/// The same for `items[index]`, which need not exist.
template <class T>
GRAZE_INLINE void prefetch_item(const T* items, std::size_t index) {
    prefetch_bytes<sizeof(T)>(address_of(items) + index * sizeof(T));
}

/// Makes 0 of an index whose bits are all set, without a branch.
[[nodiscard]] GRAZE_INLINE std::uint32_t or_first(std::uint32_t index) {
    return index + static_cast<std::uint32_t>(index == UINT32_MAX);
}

}  // namespace GRAZE_NAMESPACE::detail
