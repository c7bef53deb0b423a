#pragma once

// All allocation goes through here.
//
// The libc++ of macOS before 14 and of iOS before 17 has the headers of `std::pmr`, but not its functions, and a
// program that imports one fails to load. So for those targets the default resource is null, which stands for `operator
// new`. For the same reason no class of graze derives from `memory_resource`.

#include <cstddef>
#include <graze/core/config.hpp>
#include <memory>
#include <memory_resource>
#include <new>
#include <type_traits>
#include <vector>

#if (defined(__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__) &&                                                      \
     __ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__ < 140000) ||                                                     \
    (defined(__ENVIRONMENT_IPHONE_OS_VERSION_MIN_REQUIRED__) &&                                                     \
     __ENVIRONMENT_IPHONE_OS_VERSION_MIN_REQUIRED__ < 170000) ||                                                    \
    (defined(__ENVIRONMENT_TV_OS_VERSION_MIN_REQUIRED__) && __ENVIRONMENT_TV_OS_VERSION_MIN_REQUIRED__ < 170000) || \
    (defined(__ENVIRONMENT_WATCH_OS_VERSION_MIN_REQUIRED__) && __ENVIRONMENT_WATCH_OS_VERSION_MIN_REQUIRED__ < 100000)
#define GRAZE_LACKS_PMR 1
#else
#define GRAZE_LACKS_PMR 0
#endif

namespace GRAZE_NAMESPACE::detail {

inline constexpr bool lacks_pmr = GRAZE_LACKS_PMR != 0;

[[nodiscard]] GRAZE_OWN_COPY inline std::pmr::memory_resource* default_memory() noexcept {
#if GRAZE_LACKS_PMR
    return nullptr;
#else
    return std::pmr::get_default_resource();
#endif
}

[[nodiscard]] GRAZE_OWN_COPY inline void* allocate(std::pmr::memory_resource* memory, std::size_t size,
                                                   std::size_t alignment) {
    if (lacks_pmr && memory == nullptr) return ::operator new(size, std::align_val_t{alignment});
    return memory->allocate(size, alignment);
}

GRAZE_OWN_COPY inline void deallocate(std::pmr::memory_resource* memory, void* block, std::size_t size,
                                      std::size_t alignment) {
    if (lacks_pmr && memory == nullptr) ::operator delete(block, std::align_val_t{alignment});
    else memory->deallocate(block, size, alignment);
}

/// What `std::pmr::polymorphic_allocator` is, for the targets that lack it.
template <class Item>
class ResourceAllocator {
public:
    using value_type = Item;

    ResourceAllocator(std::pmr::memory_resource* memory = default_memory()) noexcept : memory_(memory) {}

    template <class Other>
    ResourceAllocator(const ResourceAllocator<Other>& other) noexcept : memory_(other.resource()) {}

    [[nodiscard]] std::pmr::memory_resource* resource() const { return memory_; }

    [[nodiscard]] Item* allocate(std::size_t count) const {
        return static_cast<Item*>(detail::allocate(memory_, count * sizeof(Item), alignof(Item)));
    }

    void deallocate(Item* items, std::size_t count) const {
        detail::deallocate(memory_, items, count * sizeof(Item), alignof(Item));
    }

    /// A container within a container gets the same resource.
    template <class Made, class... Args>
    void construct(Made* place, Args&&... args) const {
        std::uninitialized_construct_using_allocator(place, *this, std::forward<Args>(args)...);
    }

    friend bool operator==(const ResourceAllocator&, const ResourceAllocator&) = default;

private:
    std::pmr::memory_resource* memory_;
};

/// `std::pmr::vector`, wherever that works.
template <class Item>
using ResourceVector =
    std::vector<Item, std::conditional_t<lacks_pmr, ResourceAllocator<Item>, std::pmr::polymorphic_allocator<Item>>>;

}  // namespace GRAZE_NAMESPACE::detail
